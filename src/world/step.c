/* The fixed step: what depends on where things are, and so cannot be put in the agenda. */
#include "world/internal.h"
#include "world/steering.h"
#include "world/ticker.h"

/* The first after `time_usec` of the moments that come so many times a second. */
static int64_t next_beat_usec(int64_t time_usec, int per_second)
{
    const int64_t beat = ((time_usec + 1) * per_second + USEC_PER_SEC - 1) / USEC_PER_SEC;
    return beat * USEC_PER_SEC / per_second;
}

G_STATIC_ASSERT(WORLD_STEPS_PER_SECOND % STEERINGS_PER_SECOND == 0);

int64_t step_after_usec(int64_t time_usec)
{
    return next_beat_usec(time_usec, WORLD_STEPS_PER_SECOND);
}

int64_t step_foreseen_usec(const World *world, int64_t until_usec)
{
    /* A time that was foreseen from a rate may be out by a rounding. */
    return until_usec >= USEC_NEVER
               ? USEC_NEVER
               : step_after_usec(MAX(until_usec - USEC_PER_MSEC, world->now_usec));
}

int64_t step_next_usec(const World *world)
{
    bool steers = false;
    for (int i = 0; i < world->scene->layer_count; i++) {
        if (world->layers[i].stepped_count || world->layers[i].collider_count)
            return next_beat_usec(world->stepped_usec, WORLD_STEPS_PER_SECOND);
        steers |= world->scene->layers[i].mind != NULL;
    }
    return steers ? next_beat_usec(world->stepped_usec, STEERINGS_PER_SECOND) : USEC_NEVER;
}

/* A placed thing that slides out along a path may be called back, unless its show says not. */
static bool has_finished_its_path(const World *world, const Object *object)
{
    const Emitter *const emitter = &world->written_scene->layers[object->layer].emitter;
    return object->mover.type == MOTION_PATH && !mover_is_moving(&object->mover, world->now_usec) &&
           (object->state->on_gone.count || object->spawned || emitter->interval_usec < USEC_NEVER);
}

static bool is_gone(const World *world, Object *object, Box region)
{
    const bool falls = object->mover.type == MOTION_FALL;
    if ((!falls && !has_finished_its_path(world, object)) ||
        box_contains(region, mover_place(&object->mover, world->now_usec)))
        return false;
    const Shape shape = object_shape(world, object, (Point){0, 0});
    const Box bounds = shape_sprite_bounds(&shape);
    return falls ? mover_has_escaped(&object->mover, bounds, region, world->now_usec)
                 : !box_overlaps(bounds, region);
}

static void see_off(World *world, int layer)
{
    const Box region = layer_region(world, layer);
    const uint64_t newest_id = world->last_id;
    const bool is_ticker = world->scene->layers[layer].emitter.placement == PLACE_IN_LINE;
    if (is_ticker)
        ticker_run(world, layer);
    FOR_EACH_OBJECT (object, &world->layers[layer]) {
        if (!object->removed && object->id <= newest_id && (!is_ticker || object->spawned) &&
            is_gone(world, object, region)) {
            actions_run(world, object, object->state->on_gone);
            object_remove(world, object);
        }
    }
}

void step_run(World *world)
{
    const bool steers =
        next_beat_usec(world->now_usec - 1, STEERINGS_PER_SECOND) == world->now_usec;
    bool has_colliders = false;
    world->stepped_usec = world->now_usec;
    world->stirred = false;
    for (int i = 0; i < world->scene->layer_count; i++) {
        has_colliders |= world->layers[i].collider_count > 0;
        /* The ground may have moved under a resting finger, or a follower been born. */
        if (world->layers[i].stepped_count && world->finger_count)
            followers_aim(world, i);
        if (steers && world->scene->layers[i].mind)
            crowd_steer(world, i);
    }
    if (has_colliders)
        contacts_step(world);
    for (int i = 0; i < world->scene->layer_count; i++) {
        if (world->layers[i].stepped_count)
            see_off(world, i);
    }
}
