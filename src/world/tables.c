#include "world/tables.h"

#include "world/internal.h"

int tables_capacity(const Show *show, int table)
{
    const TableSpec *const spec = &show->tables[table];
    return spec->source.path ? LIMIT_TABLE_ROWS : spec->first->row_count;
}

static void bind(TableState *state, const TableSpec *spec, Table *table)
{
    table_ref(table);
    table_unref(state->table);
    state->table = table;
    for (int i = 0; i < spec->use_count; i++)
        state->columns[i] = table_find_column(table, spec->uses[i].name);
}

static void find_places(TableState *state)
{
    for (int place = 0; place < state->table->row_count; place++)
        state->places[state->rows[place]] = place;
}

void tables_init(World *world)
{
    const Show *const show = world->show;
    world->tables = g_new0(TableState, show->table_count);
    world->later_rows = g_new(int, show->table_count ? LIMIT_TABLE_ROWS : 0);
    for (int i = 0; i < show->table_count; i++) {
        TableState *const state = &world->tables[i];
        state->columns = g_new(const Column *, show->tables[i].use_count);
        state->rows = g_new(int, tables_capacity(show, i));
        state->places = g_new(int, tables_capacity(show, i));
        bind(state, &show->tables[i], show->tables[i].first);
        for (int row = 0; row < state->table->row_count; row++)
            state->rows[row] = state->places[row] = row;
    }
}

void tables_finish(World *world)
{
    for (int i = 0; i < world->show->table_count; i++) {
        table_unref(world->tables[i].table);
        g_free(world->tables[i].columns);
        g_free(world->tables[i].rows);
        g_free(world->tables[i].places);
    }
    g_free(world->tables);
    g_free(world->later_rows);
}

void tables_shuffle(World *world, int table)
{
    TableState *const state = &world->tables[table];
    world->actions_left -= state->table->row_count;
    for (int place = state->table->row_count - 1; place > 0; place--) {
        const int other = (int)random_below(&world->random, (uint32_t)place + 1);
        const int row = state->rows[place];
        state->rows[place] = state->rows[other];
        state->rows[other] = row;
    }
    state->is_shuffled = true;
    find_places(state);
    world_note_change(world, READS_TABLES);
    rows_reorder(world, table);
}

/* A shuffled table keeps its order, and new rows join it at the end. */
static void order_rows(TableState *state, int old_count, const int *earlier_rows,
                       const int *later_rows)
{
    int count = 0;
    for (int place = 0; state->is_shuffled && place < old_count; place++) {
        if (later_rows[state->rows[place]] >= 0)
            state->rows[count++] = later_rows[state->rows[place]];
    }
    for (int row = 0; row < state->table->row_count; row++) {
        if (!state->is_shuffled || earlier_rows[row] < 0)
            state->rows[count++] = row;
    }
    find_places(state);
}

void world_set_table(World *world, int index, Table *table, const int *earlier_rows)
{
    TableState *const state = &world->tables[index];
    const int old_count = state->table->row_count;
    for (int row = 0; row < old_count; row++)
        world->later_rows[row] = -1;
    for (int row = 0; row < table->row_count; row++) {
        if (earlier_rows[row] >= 0)
            world->later_rows[earlier_rows[row]] = row;
    }
    world_begin_turn(world);
    bind(state, &world->show->tables[index], table);
    order_rows(state, old_count, earlier_rows, world->later_rows);
    world_note_change(world, READS_TABLES);
    rows_renumber(world, index, world->later_rows);
    world_end_turn(world);
}

static Value read_cell(const World *world, int table, int row, const Column *column)
{
    return *table_cell(world->tables[table].table, row, column,
                       world_language(world, column->language_count));
}

/* Only an action sent from outside reads a column that the show itself does not. */
static const Column *find_column(const World *world, int table, Name name, bool any)
{
    const TableSpec *const spec = &world->show->tables[table];
    for (int i = 0; i < spec->use_count; i++) {
        if (spec->uses[i].written == name)
            return world->tables[table].columns[i];
    }
    return any ? table_find_column(world->tables[table].table, name) : NULL;
}

Value tables_read_cell(const World *world, const Lookup *lookup, int64_t place, const char **fault)
{
    const TableState *const state = &world->tables[lookup->index];
    const Column *const column = find_column(world, lookup->index, lookup->member, true);
    if (column && place >= 1 && place <= state->table->row_count)
        return read_cell(world, lookup->index, state->rows[place - 1], column);
    *fault = column || !state->table->row_count ? "the table has no such row"
                                                : "the table has no such column";
    return value_text("");
}

bool tables_read_named(const World *world, int table, int row, Name name, Value *value)
{
    const Column *const column = find_column(world, table, name, false);
    if (!column && g_ascii_strcasecmp(name, "row") != 0)
        return false;
    *value = column ? read_cell(world, table, row, column)
                    : value_whole(world->tables[table].places[row] + 1);
    return true;
}
