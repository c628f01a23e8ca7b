/* Input: the tap rule, the fingers that are down, and keys. */
#include <string.h>

#include "world/internal.h"

static bool fills_stage(const World *world, Box viewport)
{
    const Size stage = world->show->stage.size;
    return viewport.width >= (float)stage.width && viewport.height >= (float)stage.height;
}

/* A finger belongs to the panel that it landed in, so that two people can play side by side. */
const Finger *newest_finger_in(const World *world, int layer)
{
    const Box viewport = world->scene->layers[layer].viewport;
    for (int i = world->finger_count - 1; i >= 0; i--) {
        if (fills_stage(world, viewport) || box_contains(viewport, world->fingers[i].landed))
            return &world->fingers[i];
    }
    return NULL;
}

void followers_aim(World *world, int layer)
{
    const Finger *const finger = newest_finger_in(world, layer);
    const Box viewport = world->scene->layers[layer].viewport;
    Point target = {0, 0};
    if (finger) {
        const Point offset = layer_offset(world, layer);
        target = (Point){CLAMP(finger->at.x, viewport.x, viewport.x + viewport.width) - offset.x,
                         CLAMP(finger->at.y, viewport.y, viewport.y + viewport.height) - offset.y};
    }
    FOR_EACH_OBJECT (object, &world->layers[layer]) {
        if (object->mover.type == MOTION_FOLLOW && (finger || !object->mover.motion->finish))
            mover_aim(&object->mover, finger ? &target : NULL, world->now_usec);
    }
}

static void fingers_changed(World *world)
{
    scene_note_input(world);
    for (int i = 0; i < world->scene->layer_count; i++) {
        if (world->layers[i].stepped_count)
            followers_aim(world, i);
    }
}

static Object *pick(const World *world, const TapFrame *seen, Point at)
{
    Object *near_miss = NULL;
    for (int i = seen->target_count - 1; i >= 0; i--) {
        const Target *const target = &seen->targets[i];
        if (near_miss && target->layer != near_miss->layer)
            break;
        Object *const object = world_find_object(world, &target->figure);
        if (!object || !object->state->on_tap.count || object->state->hit.shape == HIT_NONE ||
            !box_contains(world->scene->layers[target->layer].viewport, at))
            continue;
        const Shape shape = shape_of(&target->figure, target->size, (Point){0, 0});
        const float slop = target->figure.state->hit.slop;
        if (shape_reaches(&shape, at, 0))
            return object;
        if (!near_miss && slop > 0 && shape_reaches(&shape, at, slop))
            near_miss = object;
    }
    return near_miss;
}

static Finger *find_finger(World *world, uint32_t id)
{
    for (int i = 0; i < world->finger_count; i++) {
        if (world->fingers[i].id == id)
            return &world->fingers[i];
    }
    return NULL;
}

static void forget_finger(World *world, Finger *finger)
{
    const Finger *const end = &world->fingers[--world->finger_count];
    memmove(finger, finger + 1, (size_t)(end - finger) * sizeof *finger);
}

void world_finger_down(World *world, uint32_t finger, Point at, const TapFrame *seen)
{
    Finger *const stale = find_finger(world, finger);
    if (stale || world->finger_count == MAX_FINGERS)
        forget_finger(world, stale ?: world->fingers);
    world->fingers[world->finger_count++] = (Finger){finger, at, at};

    /* A tap aimed at a scene that has since gone must not press something in the new one. */
    const bool counts =
        seen->scene_serial == world->scene_serial && world->now_usec >= world->transition_end_usec;
    Object *const object = counts ? pick(world, seen, at) : NULL;
    world_begin_turn(world);
    fingers_changed(world);
    world_report(world, (Event){.kind = EVENT_TAP, .at = at, .id = object ? object->id : 0});
    if (counts)
        actions_run(world, object, object ? object->state->on_tap : world->scene->on_tap);
    /* The tap may have made a follower, and may lift before the next step. */
    fingers_changed(world);
    world_end_turn(world);
}

void world_finger_move(World *world, uint32_t finger, Point at)
{
    Finger *const moved = find_finger(world, finger);
    if (!moved)
        return;
    world_begin_turn(world);
    cameras_drag(world, moved, at);
    moved->at = at;
    fingers_changed(world);
    world_end_turn(world);
}

void world_finger_up(World *world, uint32_t finger)
{
    Finger *const lifted = find_finger(world, finger);
    if (!lifted)
        return;
    world_begin_turn(world);
    forget_finger(world, lifted);
    fingers_changed(world);
    world_end_turn(world);
}

void world_key(World *world, int code)
{
    world_begin_turn(world);
    scene_note_input(world);
    for (int i = 0; i < world->scene->key_count; i++) {
        if (world->scene->keys[i].code == code)
            actions_run(world, NULL, world->scene->keys[i].actions);
    }
    world_end_turn(world);
}
