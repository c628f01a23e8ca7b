/* Which objects a finger scratches, and where their scratches are kept. */
#include "world/internal.h"

struct ScratchPool {
    uint64_t serial;
    int used;
    ObjectRef owners[LIMIT_SCRATCHED];
    Scratches scratches[LIMIT_SCRATCHED];
};

ScratchPool *scratch_pool_new(void)
{
    ScratchPool *const pool = g_new(ScratchPool, 1);
    pool->serial = 0;
    pool->used = 0;
    return pool;
}

static Scratches *take_scratches(World *world, const Object *object)
{
    ScratchPool *const pool = world->scratch_pool;
    int index = 0;
    while (index < pool->used && object_from_ref(world, pool->owners[index]))
        index++;
    if (index == LIMIT_SCRATCHED) {
        world_drop(world, G_STRINGIFY(LIMIT_SCRATCHED) " scratched objects");
        return NULL;
    }
    pool->used = MAX(pool->used, index + 1);
    pool->owners[index] = object_ref(world, object);
    pool->scratches[index].sprite = NULL;
    return &pool->scratches[index];
}

/* Returns whether the stroke, in stage pixels, came near it. */
static bool rub(World *world, Object *object, Point from, Point to)
{
    const State *const state = object->state;
    const Shape shape = object_shape(world, object, layer_offset(world, object->layer));
    const float radius = state->scratch_radius;
    const Box swept = {MIN(from.x, to.x) - radius, MIN(from.y, to.y) - radius,
                       fabsf(to.x - from.x) + 2 * radius, fabsf(to.y - from.y) + 2 * radius};
    if (shape.scale * shape.outline.width * shape.outline.height <= 0 ||
        !object_is_visible(world, object) || !box_overlaps(swept, shape_sprite_bounds(&shape)))
        return false;
    Scratches *const scratches = object->scratches ?: take_scratches(world, object);
    if (!scratches)
        return true;
    object->scratches = scratches;

    const bool fresh = scratches->sprite != state_first_sprite(state);
    if (fresh)
        scratches_init(scratches, state_first_sprite(state), &shape, radius / shape.scale);
    if (scratches_rub(scratches, shape_to_sprite(&shape, from), shape_to_sprite(&shape, to),
                      radius / shape.scale) ||
        fresh)
        scratches->serial = ++world->scratch_pool->serial;
    return true;
}

void rubbing_stroke(World *world, Finger *finger, Point from)
{
    if (!finger->rubs || world->now_usec < world->transition_end_usec)
        return;
    for (int i = 0; i < world->scene->layer_count; i++) {
        if (!world_layer_is_shown(world, i) || !finger_is_in(world, finger, i))
            continue;
        FOR_EACH_OBJECT (object, &world->layers[i]) {
            if (object->state->scratch_radius > 0 && rub(world, object, from, finger->at))
                finger->swipes = false;
        }
    }
}

double object_scratched(const Object *object)
{
    const Scratches *const scratches = object->scratches;
    return scratches ? (double)scratches->gone_count / MAX(scratches->solid_count, 1) : 0;
}

const Scratches *world_scratches_of(const World *world, const Figure *figure)
{
    return world->objects[figure->slot].scratches;
}
