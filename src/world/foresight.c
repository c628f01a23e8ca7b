#include "world/foresight.h"

#include "world/internal.h"

typedef struct {
    Asker asker; /* first, as lookup_read takes the whole for it */
    int step;
} ShiftedAsker;

static int wrap(int64_t index, int count)
{
    return (int)((index % count + count) % count);
}

static Value read_shifted(Evaluation *evaluation, const Lookup *lookup, int64_t place)
{
    const ShiftedAsker *const shifted = evaluation->data;
    const World *const world = shifted->asker.world;
    const int count =
        lookup->meaning == MEANING_CELL ? world->tables[lookup->index].table->row_count : 0;
    if (count > 0 && shifted->step)
        place = wrap(place % count - 1 + shifted->step, count) + 1;
    return lookup_read(evaluation, lookup, place);
}

/* The row that takes this one's place `step` pages or arrivals on, from 0; or -1. */
static int find_later_row(const World *world, const Each *each, int row, int step)
{
    const RowLayer *const state = &world->rows.layers[each->index];
    const int *const places = world->tables[each->table].places;
    if (state->passing_count == 0 || state->is_stale || (each->arrives ? step < 0 : !each->page))
        return -1;
    int index = 0;
    for (int high = state->passing_count; index < high;) {
        const int middle = (index + high) / 2;
        if (places[state->passing[middle]] < places[row])
            index = middle + 1;
        else
            high = middle;
    }
    const int page_rows = each->arrives ? 1 : each->page_rows;
    const int page_count = (state->passing_count + page_rows - 1) / page_rows;
    const int later = wrap(index / page_rows + step, page_count) * page_rows + index % page_rows;
    return later < state->passing_count ? state->passing[later] : -1;
}

const char *world_foresee_text(const World *world, const Figure *figure, int step, char *scratch)
{
    Object object = world->objects[figure->slot];
    const Each *const each = object.row ? world->scene->layers[object.layer].each : NULL;
    if (each && !(object.row = find_later_row(world, each, object.row - 1, step) + 1))
        return NULL;
    char *nested_scratch;
    ShiftedAsker shifted = {{(World *)world, &object, &nested_scratch}, each ? 0 : step};
    Evaluation evaluation = {read_shifted, &shifted, .scratch = scratch + VALUE_NUMBER_BYTES,
                             .scratch_end = scratch + FORMULA_SCRATCH_BYTES};
    return value_spell(formula_evaluate(figure->state->sprite->texts[0], &evaluation), scratch);
}
