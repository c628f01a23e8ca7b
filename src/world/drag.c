/* Objects that fingers hold: moved by one, pinched by two, and dropped when the last lifts. */
#include "world/internal.h"

/* In stage pixels. Less is no movement, and no distance between two fingers. */
#define LEAST_DISTANCE 1.0F

typedef struct {
    Finger *fingers[2];
    int count;
} Holders;

Object *drag_held_by(const World *world, const Finger *finger)
{
    Object *const object = object_from_ref(world, finger->held);
    return object && object->mover.type == MOTION_DRAG ? object : NULL;
}

static Holders holders_of(World *world, const Object *object)
{
    Holders holders = {0};
    for (int i = 0; i < world->finger_count && holders.count < 2; i++) {
        if (world->fingers[i].held.id == object->id)
            holders.fingers[holders.count++] = &world->fingers[i];
    }
    return holders;
}

void drag_let_go(World *world, const Object *object)
{
    const Holders holders = holders_of(world, object);
    for (int i = 0; i < holders.count; i++)
        holders.fingers[i]->held = (ObjectRef){0};
}

/* From here on, each finger stays on the spot of the object that it is now on. */
static void take_grips(World *world, const Object *object)
{
    const Holders holders = holders_of(world, object);
    for (int i = 0; i < holders.count; i++) {
        const Point at = finger_in_layer(world, holders.fingers[i], object->layer);
        holders.fingers[i]->grip =
            point_scale(point_subtract(at, object->mover.origin), 1 / object->scale);
    }
}

void drag_take(World *world, Finger *finger, Object *object)
{
    if (object->removed || object->mover.type != MOTION_DRAG || object->scale <= 0)
        return;
    const Holders holders = holders_of(world, object);
    const Range zoom = object->mover.motion->zoom;
    if (holders.count)
        finger->swipes = holders.fingers[0]->swipes = false;
    if (holders.count < (zoom.low < zoom.high ? 2 : 1)) {
        finger->held = object_ref(world, object);
        take_grips(world, object);
    }
}

static void pinch(World *world, Object *object, const Holders *holders)
{
    const Finger *const first = holders->fingers[0], *const second = holders->fingers[1];
    const float gripped = point_length(point_subtract(first->grip, second->grip));
    if (gripped * object->scale < LEAST_DISTANCE) {
        take_grips(world, object);
        return;
    }
    const Motion *const motion = object->mover.motion;
    const float spread =
        point_length(point_subtract(finger_in_layer(world, first, object->layer),
                                    finger_in_layer(world, second, object->layer)));
    object->scale = CLAMP(spread / gripped, object->home_scale * motion->zoom.low,
                          object->home_scale * motion->zoom.high);
    object->mover.limits = object_limits(world, object, object->state, motion);
}

void drag_follow(World *world, Finger *finger)
{
    Object *const object = drag_held_by(world, finger);
    if (!object)
        return;
    const Holders holders = holders_of(world, object);
    if (holders.count == 2)
        pinch(world, object, &holders);
    Point at = {0, 0};
    for (int i = 0; i < holders.count; i++) {
        const Point anchor =
            point_subtract(finger_in_layer(world, holders.fingers[i], object->layer),
                           point_scale(holders.fingers[i]->grip, object->scale));
        at = point_add(at, point_scale(anchor, 1 / (float)holders.count));
    }
    finger->dragged += mover_put(&object->mover, at);
    finger->swipes &= finger->dragged < LEAST_DISTANCE;
}

static const Actions *drop_actions(const Object *dropped, const Object *other)
{
    for (int i = 0; i < dropped->state->drop_count; i++) {
        if (dropped->state->drops[i].species == other->actor->species)
            return &dropped->state->drops[i].actions;
    }
    return NULL;
}

/* The topmost object under `at` that the dropped one has actions for. */
static Object *find_landing(World *world, const Object *dropped, Point at)
{
    const Snapshot snapshot = world_snapshot(world);
    Object *near_miss = NULL;
    for (const LayerView *view = snapshot.layers + snapshot.view_count; view-- > snapshot.layers;) {
        if (!box_contains(world->scene->layers[view->layer].viewport, at))
            continue;
        for (int i = view->first + view->count - 1; i >= view->first; i--) {
            const Figure *const figure = &snapshot.figures[snapshot.order[i]];
            Object *const other = world_find_object(world, figure);
            if (!other || other == dropped || !drop_actions(dropped, other))
                continue;
            const Shape shape = shape_of(figure, figure_size(figure), layer_view_offset(view));
            if (figure_is_under(figure, &shape, at))
                return other;
            const float slop = figure->state->hit.slop;
            if (!near_miss && slop > 0 && shape_reaches(&shape, at, slop))
                near_miss = other;
        }
    }
    return near_miss;
}

void drag_release(World *world, const Finger *lifted)
{
    Object *const object = drag_held_by(world, lifted);
    if (!object)
        return;
    if (holders_of(world, object).count) {
        take_grips(world, object);
        return;
    }
    Object *const other = object->state->drop_count && !lifted->is_cancelled
                              ? find_landing(world, object, lifted->at)
                              : NULL;
    actions_run_meeting(world, object, other,
                        other ? *drop_actions(object, other) : object->state->on_release);
}
