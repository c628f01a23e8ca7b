#include "world/seating.h"

static RowLayer *state_of(const World *world, const Layer *layer)
{
    return &world->rows.layers[layer->each->index];
}

static Point cell_centre(const Layer *layer, int cell)
{
    const Box area = layer->emitter.area;
    const Size grid = layer->each->grid;
    const int column = cell % grid.width, line = cell / grid.width;
    return (Point){area.x + area.width * ((float)column + 0.5F) / (float)grid.width,
                   area.y + area.height * ((float)line + 0.5F) / (float)grid.height};
}

void seating_move_home(World *world, Object *object, Point home)
{
    Mover *const mover = &object->mover;
    object->home = home;
    drag_let_go(world, object);
    if (mover->type == MOTION_RETURN)
        mover->target = limits_confine(&mover->limits, home);
    else if (mover->motion)
        mover_start(mover, mover->motion, home, object->turn, world->now_usec);
    else
        mover->origin = home;
}

static void put_on_top(ObjectList *list, Object *object)
{
    if (!object->next)
        return;
    *(object->previous ? &object->previous->next : &list->first) = object->next;
    object->next->previous = object->previous;
    object->previous = list->last;
    object->next = NULL;
    list->last->next = object;
    list->last = object;
}

/* One that has not yet been seen goes at once. */
static void dismiss(World *world, Object *object)
{
    const Layer *const layer = &world->scene->layers[object->layer];
    if (!layer->each->transition_usec || object->birth_usec == world->now_usec) {
        object_remove(world, object);
        return;
    }
    object->departs = true;
    object->departure_usec = world->now_usec;
    state_of(world, layer)->departing_count++;
    drag_let_go(world, object);
}

/* Fills the spare seats with the rows from `first` on, and hands on the objects that stay. */
static void reseat(World *world, int index, int first, int count)
{
    const Layer *const layer = &world->scene->layers[index];
    const RowLayer *const state = state_of(world, layer);
    Seat *const seats = world->rows.spare_seats;
    int *const seats_by_row = world->rows.seats_by_row;
    /* An `area` that is a formula may go by the number of rows. */
    const Box was = layer->emitter.area;
    const Box area = settle_box(world, NULL, world->written_scene->layers[index].emitter.area);
    const bool area_moved =
        area.x != was.x || area.y != was.y || area.width != was.width || area.height != was.height;
    settled_emitter(world, index)->area = area;
    for (int i = 0; i < count; i++) {
        seats[i] = (Seat){state->passing[first + i], .is_new = true};
        seats_by_row[seats[i].row] = i + 1;
    }
    for (int old = 0; old < state->seat_count; old++) {
        const Seat seat = state->seats[old];
        const int cell = seat.row < 0 ? -1 : seats_by_row[seat.row] - 1;
        Object *const object = object_from_ref(world, seat.object);
        if (cell >= 0)
            seats[cell] = seat;
        if (object && cell < 0)
            dismiss(world, object);
        else if (object && (cell != old || area_moved) && layer->each->grid.width)
            seating_move_home(world, object, cell_centre(layer, cell));
    }
    for (int i = 0; i < count; i++)
        seats_by_row[seats[i].row] = 0;
}

void seating_update(World *world, int index, int first, int count)
{
    const Layer *const layer = &world->scene->layers[index];
    RowLayer *const state = state_of(world, layer);
    reseat(world, index, first, count);
    state->seat_count = count;
    for (int i = 0; i < count; i++)
        state->seats[i] = world->rows.spare_seats[i];
    /* Their slots are wanted for the new ones. */
    if (world->slots_used + count > LIMIT_OBJECTS)
        pool_sweep(world);

    for (int i = 0; i < count; i++) {
        Seat *const seat = &state->seats[i];
        Object *object = object_from_ref(world, seat->object);
        if (seat->is_new) {
            const Point centre = layer->each->grid.width ? cell_centre(layer, i) : (Point){0, 0};
            object = emitter_place_row(world, index, seat->row,
                                       layer->each->grid.width ? &centre : NULL);
            seat->object = object ? object_ref(world, object) : (ObjectRef){0};
            seat->is_new = false;
            if (object)
                object->fades_in =
                    layer->each->transition_usec && world->now_usec > state->start_usec;
        } else if (object) {
            put_on_top(&world->layers[index].lists[false], object);
        }
    }
}

int64_t seating_see_off(World *world, int index)
{
    const Layer *const layer = &world->scene->layers[index];
    RowLayer *const state = state_of(world, layer);
    int64_t next_usec = USEC_NEVER;
    int count = 0;
    /* They are at the front of the list, as all the others have been put on top since. */
    for (Object *object = world->layers[index].lists[false].first;
         object && (object->departs || object->removed); object = object->next) {
        const int64_t end_usec = object->departure_usec + layer->each->transition_usec;
        if (end_usec <= world->now_usec)
            object_remove(world, object);
        if (!object->removed) {
            next_usec = MIN(next_usec, end_usec);
            count++;
        }
    }
    state->departing_count = count;
    return next_usec;
}

int64_t seating_fade(const World *world, const Object *object, float *alpha)
{
    const float length = (float)world->scene->layers[object->layer].each->transition_usec;
    const float arrived =
        object->fades_in ? (float)(world->now_usec - object->birth_usec) / length : 1;
    const float gone =
        object->departs ? (float)(world->now_usec - object->departure_usec) / length : 0;
    /* What goes holds up at first, so that little shows through from behind both. */
    *alpha *= MIN(arrived, 1) * MAX(1 - gone * gone * gone, 0);
    return arrived < 1 || object->departs ? world->now_usec : USEC_NEVER;
}
