/* Input: the tap rule, the fingers that are down, swipes, keys and lines. */
#include <string.h>

#include "world/internal.h"

/* Of the stage's shorter side. */
#define LEAST_SWIPE 0.08F

static bool fills_stage(const World *world, Box viewport)
{
    const Size stage = world->show->stage.size;
    return viewport.width >= (float)stage.width && viewport.height >= (float)stage.height;
}

/* A finger belongs to the panel that it landed in, so that two people can play side by side. */
bool finger_is_in(const World *world, const Finger *finger, int layer)
{
    const Box viewport = world->scene->layers[layer].viewport;
    return fills_stage(world, viewport) || box_contains(viewport, finger->landed);
}

Point finger_in_layer(const World *world, const Finger *finger, int layer)
{
    const Box viewport = world->scene->layers[layer].viewport;
    const Point within = {CLAMP(finger->at.x, viewport.x, viewport.x + viewport.width),
                          CLAMP(finger->at.y, viewport.y, viewport.y + viewport.height)};
    return point_subtract(within, layer_offset(world, layer));
}

const Finger *newest_finger_in(const World *world, int layer)
{
    for (int i = world->finger_count - 1; i >= 0; i--) {
        if (finger_is_in(world, &world->fingers[i], layer))
            return &world->fingers[i];
    }
    return NULL;
}

void followers_aim(World *world, int layer)
{
    const Finger *const finger = newest_finger_in(world, layer);
    const Point target = finger ? finger_in_layer(world, finger, layer) : (Point){0, 0};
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

static bool takes_fingers(const Object *object)
{
    const Figure now = {.state = object->state, .draggable = object->mover.type == MOTION_DRAG};
    return figure_takes_fingers(&now) && object->state->hit.shape != HIT_NONE;
}

/* Nobody can mean to press what has faded away, unless it was made as an invisible button. */
static bool is_out_of_sight(const Figure *figure)
{
    const Track *const alpha = &figure->state->tracks[TRACK_ALPHA];
    if (figure->state->hit.is_written && alpha->key_count == 1 && alpha->keys[0].value == 0)
        return false;
    return (figure->state->sprite || figure->state->parts) &&
           (figure->alpha <= 0 || figure->tint >> 24 == 0);
}

static Object *pick(const World *world, const TapFrame *seen, Point at)
{
    Object *near_miss = NULL;
    for (int i = seen->target_count - 1; i >= 0; i--) {
        const Target *const target = &seen->targets[i];
        if (near_miss && target->layer != near_miss->layer)
            break;
        Object *const object = world_find_object(world, &target->figure);
        if (!object || !takes_fingers(object) || is_out_of_sight(&target->figure) ||
            !object_is_visible(world, object) ||
            !box_contains(world->scene->layers[target->layer].viewport, at))
            continue;
        const Shape shape = shape_of(&target->figure, target->size, (Point){0, 0});
        const float slop = target->figure.state->hit.slop;
        if (figure_is_under(&target->figure, &shape, at))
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
    world_finger_cancel(world, finger);
    if (world->finger_count == LIMIT_FINGERS)
        world_finger_cancel(world, world->fingers[0].id);

    /* A tap aimed at a scene that has since gone must not press something in the new one. */
    const bool counts =
        seen->scene_serial == world->scene_serial && world->now_usec >= world->transition_end_usec;
    Object *const object = counts ? pick(world, seen, at) : NULL;
    Finger *const landed = &world->fingers[world->finger_count++];
    *landed = (Finger){.id = finger,
                       .landed = at,
                       .at = at,
                       .scene_serial = seen->scene_serial,
                       .swipes = !object || !object->state->on_tap.count,
                       .rubs = !object || object->state->scratch_radius > 0};
    world_begin_turn(world);
    fingers_changed(world);
    world_report(world, (Event){.kind = EVENT_TAP, .at = at, .id = object ? object->id : 0});
    if (counts)
        actions_run(world, object, object ? object->state->on_tap : world->scene->on_tap);
    if (object)
        drag_take(world, landed, object);
    rubbing_stroke(world, landed, at);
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
    const Point from = moved->at;
    if (!drag_held_by(world, moved) && cameras_drag(world, moved, at))
        moved->swipes = false;
    moved->at = at;
    drag_follow(world, moved);
    rubbing_stroke(world, moved, from);
    fingers_changed(world);
    world_end_turn(world);
}

static void swipe(World *world, const Finger *lifted)
{
    const Size stage = world->show->stage.size;
    const Swipes *const swipes = &world->scene->on_swipe;
    const Point way = point_subtract(lifted->at, lifted->landed);
    if (!lifted->swipes || lifted->is_cancelled || lifted->scene_serial != world->scene_serial ||
        point_length(way) < LEAST_SWIPE * (float)MIN(stage.width, stage.height))
        return;
    if (fabsf(way.x) >= fabsf(way.y))
        actions_run(world, NULL, way.x < 0 ? swipes->left : swipes->right);
    else
        actions_run(world, NULL, way.y < 0 ? swipes->up : swipes->down);
}

void world_finger_up(World *world, uint32_t finger)
{
    Finger *const lifted = find_finger(world, finger);
    if (!lifted)
        return;
    world_begin_turn(world);
    const Finger last = *lifted;
    forget_finger(world, lifted);
    fingers_changed(world);
    drag_release(world, &last);
    swipe(world, &last);
    world_end_turn(world);
}

void world_finger_cancel(World *world, uint32_t finger)
{
    Finger *const lost = find_finger(world, finger);
    if (!lost)
        return;
    lost->is_cancelled = true;
    world_finger_up(world, finger);
}

void world_line(World *world, const char *line)
{
    world_begin_turn(world);
    scene_note_input(world);
    /* A scan in the middle of someone's game must not replace the one that began it. */
    if (world->scene->on_line.count)
        text_copy(world->line, sizeof world->line, line);
    actions_run(world, NULL, world->scene->on_line);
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
