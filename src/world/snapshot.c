/* The whole stage at one moment, in drawing order. */
#include <string.h>

#include "world/depth_sort.h"
#include "world/internal.h"

/* Work that changes no picture is still done this often, or hours of it would fall on one frame. */
#define UNSEEN_WORK_USEC USEC_PER_SEC

struct SnapshotBuffer {
    Figure figures[LIMIT_OBJECTS];
    uint32_t order[LIMIT_OBJECTS];
    uint32_t spare_order[LIMIT_OBJECTS];
    int parts_left; /* the figures that objects leave free */
    Depth depths[LIMIT_OBJECTS], spare_depths[LIMIT_OBJECTS];
    LayerView layers[LIMIT_LAYERS + LIMIT_FINGERS];
    int64_t figures_steady_until_usec; /* as of the last snapshot */
};

SnapshotBuffer *snapshot_buffer_new(void)
{
    SnapshotBuffer *const snapshot_buffer = g_new(SnapshotBuffer, 1);
    snapshot_buffer->figures_steady_until_usec = USEC_NEVER;
    return snapshot_buffer;
}

void snapshot_buffer_free(SnapshotBuffer *snapshot_buffer)
{
    g_free(snapshot_buffer);
}

/* A wanderer's place is the sum of its steps so far. */
static void walk_unseen(const World *world, Object *object, int64_t *until_usec)
{
    if (object->mover.type != MOTION_WANDER)
        return;
    mover_place(&object->mover, world->now_usec);
    *until_usec = MIN(*until_usec, world->now_usec + UNSEEN_WORK_USEC);
}

static void add_objects(World *world, Snapshot *snapshot, const ObjectList *list, bool by_depth)
{
    SnapshotBuffer *const buffer = world->snapshot_buffer;
    const int first = snapshot->figure_count;
    int64_t steady_until_usec = snapshot->steady_until_usec;
    int next = first;
    for (Object *object = list->first; object; object = object->next) {
        if (G_UNLIKELY(object->state->is_live) &&
            !state_shows(world, object, object->state, &steady_until_usec)) {
            walk_unseen(world, object, &steady_until_usec);
            continue;
        }
        Figure *const figure = &buffer->figures[next];
        const int64_t until_usec = object_pose(world, object, figure);
        steady_until_usec = MIN(steady_until_usec, until_usec);
        if (by_depth)
            buffer->depths[next] = (Depth){depth_key(figure->at.y), (uint32_t)next};
        else
            buffer->order[next] = (uint32_t)next;
        next++;
    }
    if (by_depth)
        depth_sort(&buffer->depths[first], buffer->spare_depths, next - first,
                   &buffer->order[first]);
    snapshot->figure_count = next;
    snapshot->steady_until_usec = steady_until_usec;
}

/* Puts each object's parts straight after it, in a layer that is otherwise complete. */
static void add_parts(World *world, Snapshot *snapshot, int first)
{
    SnapshotBuffer *const buffer = world->snapshot_buffer;
    const int count = snapshot->figure_count - first;
    uint32_t *order = &buffer->order[first];
    memcpy(buffer->spare_order, order, count * sizeof *order);
    for (int i = 0; i < count; i++) {
        const Figure *const whole = &buffer->figures[buffer->spare_order[i]];
        *order++ = buffer->spare_order[i];
        for (int j = 0; j < whole->state->part_count; j++) {
            if (!buffer->parts_left) {
                world_drop(world, G_STRINGIFY(LIMIT_OBJECTS) " objects and parts");
                break;
            }
            if (object_pose_part(world, &world->objects[whole->slot], whole,
                                 &whole->state->parts[j], &buffer->figures[snapshot->figure_count],
                                 &snapshot->steady_until_usec)) {
                *order++ = (uint32_t)snapshot->figure_count++;
                buffer->parts_left--;
            }
        }
    }
}

static void add_layer(World *world, Snapshot *snapshot, int layer)
{
    LayerView *const view = &world->snapshot_buffer->layers[layer];
    const LayerState *const state = &world->layers[layer];
    *view = (LayerView){.layer = layer,
                        .viewport = world->scene->layers[layer].viewport,
                        .shown = world_layer_is_shown(world, layer),
                        .first = snapshot->figure_count};
    if (!view->shown) {
        FOR_EACH_OBJECT (object, state)
            walk_unseen(world, object, &snapshot->steady_until_usec);
        return;
    }
    if (layer_find_view(world, layer, view))
        snapshot->steady_until_usec = world->now_usec;
    add_objects(world, snapshot, &state->lists[false], world->scene->layers[layer].by_depth);
    add_objects(world, snapshot, &state->lists[true], false);
    if (state->has_parts)
        add_parts(world, snapshot, view->first);
    view->count = snapshot->figure_count - view->first;
}

static bool goes_with(const Object *object, const Object *carrier)
{
    while (object != carrier && object->mover.type == MOTION_RIDE && object->parent)
        object = object->parent;
    return object == carrier;
}

/* Moves a held object and its riders from their layer's view to one of their own, on top. */
static void lift(World *world, Snapshot *snapshot, const Object *held)
{
    SnapshotBuffer *const buffer = world->snapshot_buffer;
    LayerView *const view = &buffer->layers[held->layer];
    uint32_t *const order = &buffer->order[view->first];
    int lifted = 0;
    for (int i = view->count - 1; i >= 0; i--) {
        const uint32_t index = order[i];
        if (goes_with(&world->objects[buffer->figures[index].slot], held)) {
            memmove(&order[i], &order[i + 1], (size_t)(--view->count - i) * sizeof *order);
            order[view->count] = index;
            lifted++;
        }
    }
    if (!lifted)
        return;
    LayerView *const top = &buffer->layers[snapshot->view_count++];
    *top = *view;
    top->first += view->count;
    top->count = lifted;
}

Snapshot world_snapshot(World *world)
{
    Snapshot snapshot = {
        .scene = world->written_scene,
        .background = world->scene->background,
        .scene_serial = world->scene_serial,
        .time_usec = world->now_usec,
        .steady_until_usec = agenda_first(&world->agenda).time_usec,
        .fade = 1,
        .layers = world->snapshot_buffer->layers,
        .view_count = world->scene->layer_count,
        .figures = world->snapshot_buffer->figures,
        .order = world->snapshot_buffer->order,
    };
    world->snapshot_buffer->parts_left = LIMIT_OBJECTS - world->object_count;
    if (world->now_usec < world->transition_end_usec) {
        snapshot.fade = (float)(world->now_usec - world->scene_start_usec) /
                        (float)world->scene->transition_usec;
        snapshot.steady_until_usec = world->now_usec;
    }
    for (int i = 0; i < world->scene->layer_count; i++)
        add_layer(world, &snapshot, i);
    for (int i = 0; i < world->finger_count; i++) {
        const Object *const held = drag_held_by(world, &world->fingers[i]);
        if (held)
            lift(world, &snapshot, held);
    }

    /* What has just moved or come may be in a contact that only the next step will find. */
    const bool moved = world->snapshot_buffer->figures_steady_until_usec <= world->now_usec;
    world->snapshot_buffer->figures_steady_until_usec = snapshot.steady_until_usec;
    const int64_t step_usec =
        step_next_usec(world) + (moved || world->stirred ? 0 : UNSEEN_WORK_USEC);
    snapshot.steady_until_usec = MIN(snapshot.steady_until_usec, step_usec);
    return snapshot;
}
