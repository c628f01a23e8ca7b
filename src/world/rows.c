#include "world/rows.h"

#include "world/seating.h"
#include "world/ticker.h"

static const Each *each_of(const World *world, int layer)
{
    return world->scene->layers[layer].each;
}

static RowLayer *state_of(const World *world, int layer)
{
    return &world->rows.layers[each_of(world, layer)->index];
}

void rows_init(World *world)
{
    const Show *const show = world->show;
    world->rows = (Rows){.due_usec = USEC_NEVER};
    if (!show->each_count)
        return;
    world->rows.layers = g_new0(RowLayer, show->each_count);
    world->rows.spare_seats = g_new(Seat, LIMIT_OBJECTS);
    world->rows.seats_by_row = g_new0(int, LIMIT_TABLE_ROWS);
    for (int i = 0; i < show->each_count; i++) {
        const Each *const each = &show->eaches[i];
        const int capacity = tables_capacity(show, each->table);
        world->rows.layers[i] = (RowLayer){
            .passing = g_new(int, capacity),
            .passes = g_new(bool, capacity),
            .seats = g_new(Seat, each->arrives ? 0 : MIN(each->page_rows, capacity)),
        };
    }
}

void rows_finish(World *world)
{
    for (int i = 0; i < world->show->each_count; i++) {
        g_free(world->rows.layers[i].passing);
        g_free(world->rows.layers[i].passes);
        g_free(world->rows.layers[i].seats);
    }
    g_free(world->rows.layers);
    g_free(world->rows.spare_seats);
    g_free(world->rows.seats_by_row);
}

void rows_reset(World *world, int layer)
{
    RowLayer *const state = state_of(world, layer);
    *state = (RowLayer){state->passing, state->passes, .is_stale = true,
                        .start_usec = world->now_usec, .seats = state->seats};
}

static RowLayer *rows_filter(World *world, int layer)
{
    const Each *const each = each_of(world, layer);
    RowLayer *const state = state_of(world, layer);
    if (!state->is_stale || state->is_filtering)
        return state;
    const TableState *const table = &world->tables[each->table];
    Object row_alone = {.layer = layer};
    int count = 0;
    state->is_filtering = true;
    state->due_usec = USEC_NEVER;
    for (int place = 0; place < table->table->row_count; place++) {
        const int row = table->rows[place];
        row_alone.row = row + 1;
        state->passes[row] =
            !each->where || world_holds(world, &row_alone, each->where, &state->due_usec);
        if (!state->passes[row])
            continue;
        state->needs_seating |= count >= state->passing_count || state->passing[count] != row;
        state->passing[count++] = row;
    }
    state->needs_seating |= count != state->passing_count;
    state->passing_count = count;
    state->is_filtering = state->is_stale = false;
    return state;
}

int rows_count(World *world, int layer)
{
    const RowLayer *const state = rows_filter(world, layer);
    const int present = world->layers[layer].lists[false].count - state->departing_count;
    int count = state->passing_count;
    for (int i = 0; present < state->seat_count && i < state->seat_count; i++) {
        const Seat *const seat = &state->seats[i];
        count -= seat->row >= 0 && !state->is_filtering && state->passes[seat->row] &&
                 !seat->is_new && !object_from_ref(world, seat->object);
    }
    return count;
}

int rows_take_next(World *world, int layer)
{
    RowLayer *const state = rows_filter(world, layer);
    const int *const places = world->tables[each_of(world, layer)->table].places;
    if (state->passing_count == 0)
        return -1;
    int low = 0;
    for (int high = state->passing_count; low < high;) {
        const int middle = (low + high) / 2;
        if (places[state->passing[middle]] < state->next_place)
            low = middle + 1;
        else
            high = middle;
    }
    const int row = state->passing[low % state->passing_count];
    state->next_place = places[row] + 1;
    return row;
}

void rows_note_change(World *world, uint64_t reads)
{
    for (int i = 0; i < world->show->each_count; i++) {
        const Each *const each = &world->show->eaches[i];
        RowLayer *const state = &world->rows.layers[i];
        state->is_stale |= each->where && each->where->reads & reads;
        if (each->page && each->page->reads & reads)
            state->page_due_usec = 0;
    }
}

void rows_reorder(World *world, int table)
{
    for (int i = 0; i < world->show->each_count; i++) {
        if (world->show->eaches[i].table == table) {
            world->rows.layers[i].is_stale = true;
            world->rows.layers[i].next_place = 0;
        }
    }
}

void rows_renumber(World *world, int table, const int *later_rows)
{
    for (int layer = 0; layer < world->scene->layer_count; layer++) {
        if (!each_of(world, layer) || each_of(world, layer)->table != table)
            continue;
        RowLayer *const state = state_of(world, layer);
        state->is_stale = state->needs_seating = true;
        for (Seat *seat = state->seats; seat < state->seats + state->seat_count; seat++)
            seat->row = seat->row < 0 ? -1 : later_rows[seat->row];
        FOR_EACH_OBJECT (object, &world->layers[layer]) {
            object->row = object->row ? later_rows[object->row - 1] + 1 : 0;
            if (!object->row)
                object_remove(world, object);
        }
    }
}

/* Walkers leave in their own way. */
static void dismiss_arrivals(World *world, int layer, const RowLayer *state)
{
    const Name leaving_name = world->scene->layers[layer].emitter.leaving_state;
    for (Object *object = world->layers[layer].lists[false].first; object; object = object->next) {
        if (object->removed || state->passes[object->row - 1])
            continue;
        const State *const leaving = actor_find_state(object->actor, leaving_name);
        if (!leaving)
            object_remove(world, object);
        else if (object->written_state != leaving)
            object_enter_state(world, object, leaving);
    }
}

static void turn_page(World *world, const Each *each, RowLayer *state)
{
    const int page_count = MAX((state->passing_count + each->page_rows - 1) / each->page_rows, 1);
    state->page_due_usec = USEC_NEVER;
    if (!each->page)
        return;
    const Value wanted = value_floor(world_number(world, NULL, each->page, &state->page_due_usec));
    const int page = (int)value_double(
        value_remainder(value_add(wanted, value_whole(-1)), value_whole(page_count)));
    state->needs_seating |= page != state->page;
    state->page = CLAMP(page, 0, page_count - 1);
}

static bool update_layer(World *world, int layer)
{
    const Each *const each = each_of(world, layer);
    RowLayer *const state = rows_filter(world, layer);
    if (state->needs_seating || state->page_due_usec == 0)
        turn_page(world, each, state);
    if (!state->needs_seating)
        return false;
    state->needs_seating = false;
    if (each->arrives) {
        dismiss_arrivals(world, layer, state);
        if (world->scene->layers[layer].emitter.placement == PLACE_IN_LINE)
            ticker_run(world, layer);
        return true;
    }
    const int first = state->page * each->page_rows;
    if (each->page_rows == LIMIT_OBJECTS && !each->page && state->passing_count > LIMIT_OBJECTS)
        world_drop(world, G_STRINGIFY(LIMIT_OBJECTS) " live objects");
    seating_update(world, layer, first, MIN(state->passing_count - first, each->page_rows));
    return true;
}

void rows_start(World *world, int layer)
{
    update_layer(world, layer);
}

static bool is_played(const World *world, int layer)
{
    const Layer *const spec = &world->scene->layers[layer];
    return spec->each && (!spec->high_detail || world->show->stage.detail != DETAIL_LOW);
}

void rows_look_again_by(World *world, int64_t due_usec)
{
    if (due_usec >= world->rows.due_usec)
        return;
    world->rows.due_usec = due_usec;
    agenda_set(&world->agenda, (Appointment){due_usec, RANK_OF_OWNER(OWNER_ROWS), OWNER_ROWS});
}

/* Returns whether any objects came, went or moved. */
static bool update_layers(World *world)
{
    bool changed = false;
    int64_t due_usec = USEC_NEVER;
    for (int i = 0; i < world->scene->layer_count; i++) {
        if (!is_played(world, i))
            continue;
        const RowLayer *const state = state_of(world, i);
        changed |= update_layer(world, i);
        const int64_t steady_usec = MIN(state->due_usec, state->page_due_usec);
        const int64_t step_usec = step_foreseen_usec(world, steady_usec);
        const int64_t departure_usec = seating_see_off(world, i);
        due_usec = MIN(due_usec, MIN(step_usec, departure_usec));
    }
    rows_look_again_by(world, due_usec);
    return changed;
}

void rows_end_turn(World *world)
{
    for (int round = 0; world->show->each_count && world->next_scene < 0; round++) {
        rows_note_change(world, READS_REST);
        if (!update_layers(world))
            return;
        world->watch.changed |= READS_REST;
        watch_run(world);
        if (round == LIMIT_ACTION_DEPTH) {
            world_drop(world, "actions " G_STRINGIFY(LIMIT_ACTION_DEPTH) " deep");
            rows_look_again_by(world, step_after_usec(world->now_usec));
            return;
        }
    }
}

void rows_keep_appointment(World *world)
{
    agenda_cancel(&world->agenda, OWNER_ROWS);
    world->rows.due_usec = USEC_NEVER;
    rows_note_change(world, READS_TIME);
}
