/* Where objects are kept. Removal only marks, so that actions can run while a list is walked. */
#include "world/internal.h"

/* Thinning leaves a layer this many spawned objects: so few are never what is slow. */
#define MIN_THINNED 64

static Object *take_slot(World *world)
{
    Object *const recycled = world->free_objects;
    if (recycled) {
        world->free_objects = recycled->next;
        return recycled;
    }
    return world->slots_used < LIMIT_OBJECTS ? &world->objects[world->slots_used++] : NULL;
}

Object *object_new(World *world, const Actor *actor, int layer, bool spawned)
{
    if (spawned && world->thinned_serial == world->scene_serial &&
        world->layers[layer].lists[true].count >= MIN_THINNED &&
        world->object_count >= world->spawn_ceiling) {
        world_drop(world, "objects that this machine can keep up with");
        return NULL;
    }
    Object *const object = take_slot(world);
    if (!object) {
        world_drop(world, G_STRINGIFY(LIMIT_OBJECTS) " live objects");
        return NULL;
    }
    ObjectList *const list = &world->layers[layer].lists[spawned];
    *object = (Object){
        .id = ++world->last_id,
        .actor = actor,
        .previous = list->last,
        .scale = 1,
        .turn = {1, 0},
        .birth_usec = world->now_usec,
        .hp = actor->hp,
        .layer = layer,
        .spawned = spawned,
    };
    *(list->last ? &list->last->next : &list->first) = object;
    list->last = object;
    list->count++;
    world->layers[layer].collider_count += actor->collides;
    world->object_count++;
    return object;
}

Object *layer_oldest(const LayerState *layer)
{
    FOR_EACH_OBJECT (object, layer) {
        if (!object->removed)
            return object;
    }
    return NULL;
}

void object_remove(World *world, Object *object)
{
    if (object->removed)
        return;
    LayerState *const layer = &world->layers[object->layer];
    if (!object->previous)
        cameras_hold(world, object->layer);
    object->removed = true;
    object->next_doomed = world->doomed;
    world->doomed = object;
    layer->lists[object->spawned].count--;
    layer->stepped_count -= motion_needs_steps(object->mover.type);
    layer->collider_count -= object->actor->collides;
    layer->lost_a_carrier |= object->has_riders;
    world->object_count--;
    agenda_cancel(&world->agenda, (int)(object - world->objects));
}

/* A rider is newer than what it rides, so one pass also catches the riders of riders. */
static void remove_stranded_riders(World *world, LayerState *layer)
{
    for (Object *object = layer->lists[true].first; object; object = object->next) {
        if (object->mover.type == MOTION_RIDE && object->parent && object->parent->removed)
            object_remove(world, object);
    }
    layer->lost_a_carrier = false;
}

void pool_sweep(World *world)
{
    while (world->doomed) {
        LayerState *const layer = &world->layers[world->doomed->layer];
        if (layer->lost_a_carrier)
            remove_stranded_riders(world, layer);

        Object *const object = world->doomed;
        ObjectList *const list = &layer->lists[object->spawned];
        world->doomed = object->next_doomed;
        *(object->previous ? &object->previous->next : &list->first) = object->next;
        *(object->next ? &object->next->previous : &list->last) = object->previous;
        object->id = 0;
        object->next = world->free_objects;
        world->free_objects = object;
    }
}

void world_thin_out(World *world, double fraction)
{
    const int before = world->object_count;
    for (int i = 0; i < world->scene->layer_count; i++) {
        const ObjectList *const list = &world->layers[i].lists[true];
        const int kept = MAX((int)(list->count * fraction), MIN_THINNED);
        for (Object *object = list->last; list->count > kept; object = object->previous)
            object_remove(world, object);
    }
    pool_sweep(world);
    if (world->object_count == before)
        return;
    world->dropped += (uint64_t)(before - world->object_count);
    world->thinned_serial = world->scene_serial;
    world->spawn_ceiling = world->object_count;
}

ObjectRef object_ref(const World *world, const Object *object)
{
    return (ObjectRef){object->id, (int)(object - world->objects)};
}

Object *object_from_ref(const World *world, ObjectRef ref)
{
    if (!ref.id || ref.slot >= world->slots_used)
        return NULL;
    Object *const object = &world->objects[ref.slot];
    return object->id == ref.id && !object->removed ? object : NULL;
}

Object *world_find_object(const World *world, const Figure *figure)
{
    return object_from_ref(world, (ObjectRef){figure->id, figure->slot});
}

const Actor *world_actor_of(const World *world, const Figure *figure)
{
    return world->objects[figure->slot].actor;
}
