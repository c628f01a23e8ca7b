#include "world/ticker.h"

#include "world/seating.h"

/* Less overlap than this is rounding. */
#define SLACK 0.5F
/* The next is brought on this early, so that no frame between two steps finds a gap. */
#define LEAD_SECONDS 0.1F

/* Distances run from the edge at which objects leave, towards the one at which they come on. */
typedef struct {
    float origin, direction;
} Line;

typedef struct {
    float near, far;
} Stretch;

static Stretch stretch_of(World *world, Object *object, Line line)
{
    const float width = object_measure(world, object, true, &(int64_t){USEC_NEVER}).width;
    const float left =
        mover_place(&object->mover, world->now_usec).x - object->state->anchor.x * width;
    const float near = line.direction > 0 ? left - line.origin : line.origin - left - width;
    return (Stretch){near, near + width};
}

static void shift(World *world, Object *object, float distance)
{
    const Point at = mover_place(&object->mover, world->now_usec);
    seating_move_home(world, object, (Point){at.x + distance, at.y});
}

static Object *bring_on(World *world, int layer, Point at)
{
    const bool takes_rows = world->scene->layers[layer].each != NULL;
    const int row = takes_rows ? rows_take_next(world, layer) : -1;
    return takes_rows && row < 0 ? NULL : emitter_place_row(world, layer, row, &at);
}

/* Removes those that have left, and makes room for any that grew. Returns where the next goes. */
static float tidy(World *world, int layer, Line line, float next)
{
    const float spacing = world->scene->layers[layer].emitter.ticker.spacing;
    bool is_first = true;
    for (Object *object = world->layers[layer].lists[false].first; object; object = object->next) {
        if (object->removed)
            continue;
        const Stretch stretch = stretch_of(world, object, line);
        const float overlap = is_first || next - stretch.near < SLACK ? 0 : next - stretch.near;
        if (overlap > 0)
            shift(world, object, overlap * line.direction);
        next = stretch.far + overlap + spacing;
        is_first = false;
        if (stretch.far + overlap < 0) {
            actions_run(world, object, object->state->on_gone);
            object_remove(world, object);
        }
    }
    return next;
}

void ticker_run(World *world, int layer)
{
    const Emitter *const emitter = &world->scene->layers[layer].emitter;
    const Box area = emitter->area;
    const bool runs_left = emitter->ticker.velocity < 0;
    const Line line = {runs_left ? area.x : area.x + area.width, runs_left ? 1 : -1};
    const float end = area.width + fabsf(emitter->ticker.velocity) * LEAD_SECONDS;
    /* It starts full. Later, nothing may appear out of nowhere. */
    const float least = world->now_usec == world->scene_start_usec ? 0 : area.width;
    const float after_last = tidy(world, layer, line, least);
    float next = MAX(after_last, least);
    for (int i = 0; next < end && i < LIMIT_BURST; i++) {
        Object *const object =
            bring_on(world, layer, (Point){line.origin, area.y + area.height / 2});
        if (!object || object->removed)
            return;
        const Stretch stretch = stretch_of(world, object, line);
        shift(world, object, (next - stretch.near) * line.direction);
        next += stretch.far - stretch.near + emitter->ticker.spacing;
    }
}
