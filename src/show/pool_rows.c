#include "show/pool_rows.h"

#include <string.h>

#include "base/nearest.h"
#include "show/read_tables.h"
#include "show/values.h"
#include "table/number.h"

/* Odds are often kept as percentages. Weights are only shares, so 30% may as well be 30. */
static bool read_percentage(const char *text, double *weight)
{
    if (!g_str_has_suffix(text, "%"))
        return false;
    g_autofree char *digits = g_strndup(text, strlen(text) - 1);
    CellNumber number;
    if (!cell_number_parse(digits, '.', &number) || number.is_ambiguous)
        return false;
    *weight = number.value;
    return true;
}

static bool takes_text(const Key *key)
{
    return key->takes == TAKES_TEXT || key->takes == TAKES_NAME;
}

static Node node_of_cell(const Key *key, const Cell *cell, Origin origin)
{
    double weight;
    if (g_str_equal(key->name, "weight") && read_percentage(cell->text, &weight))
        return (Node){NODE_NUMBER, .key = key->name, .origin = origin, .number = weight};
    if (takes_text(key) || !cell_is_number(cell))
        return (Node){NODE_STRING, .key = key->name, .origin = origin, .string = cell->text};
    return (Node){key->takes == TAKES_BOOLEAN ? NODE_BOOL : NODE_NUMBER, .key = key->name,
                  .origin = origin, .number = value_double(*cell)};
}

/* Returns false if the row says nothing of use for that key. */
static bool read_cells(Loader *loader, const Table *table, int row, const Key *key, Origin origin,
                       Node *member)
{
    const Column *column = table_find_column(table, key->name);
    if (!column || !*table_cell(table, row, column, 0)->text)
        return false;
    const int count = key->many == BY_LANGUAGE ? MAX(column->language_count, 1) : 1;
    Node *items = ARENA_NEW(loader->scratch, Node, count);
    for (int language = 0; language < count; language++)
        items[language] = node_of_cell(key, table_cell(table, row, column, language), origin);
    /* The usual advice, to drop the quotes, means nothing in a spreadsheet. */
    if (items[0].string && !takes_text(key))
        return loader_fail(loader, origin, "\"%s\" must be %s or an empty cell, not \"%s\"",
                           key->name, key->takes == TAKES_BOOLEAN ? "yes, no" : "a number",
                           items[0].string);
    *member = count == 1 ? items[0] : (Node){NODE_LIST, count, key->name, origin, .items = items};
    return true;
}

/* The row's cells, and then the entry's own keys for those that it leaves empty. */
static Node group_of_row(Loader *loader, const Table *table, int row, const Node *entry)
{
    const Origin origin =
        table->lines[row] ? (Origin){table->path, table->lines[row]} : entry->origin;
    Node *members = ARENA_NEW(loader->scratch, Node, prize_keys.count + entry->count);
    Node group = {NODE_GROUP, 0, entry->key, origin, .items = members};
    for (int i = 0; i < prize_keys.count; i++)
        group.count +=
            read_cells(loader, table, row, &prize_keys.keys[i], origin, &members[group.count]);
    for (int i = 0; i < entry->count; i++) {
        if (!node_get(&group, entry->items[i].key))
            members[group.count++] = entry->items[i];
    }
    return group;
}

/* A column that is passed over would give its prizes away without limit, or by the wrong odds. */
static bool check_columns(Loader *loader, const Table *table, const Node *entry)
{
    static const char *const vital[] = {"stock", "per_day", "weight"};
    const Origin origin = node_get(entry, "each")->origin;
    for (size_t i = 0; i < G_N_ELEMENTS(vital); i++) {
        Nearest nearest = {.typed = vital[i]};
        for (int column = 0; column < table->column_count; column++)
            nearest_offer(&nearest, table->columns[column].name);
        if (nearest.best && nearest.best_distance <= 2 && !table_find_column(table, vital[i]))
            return loader_fail(loader, origin, "%s has a column \"%s\"; did you mean \"%s\"?",
                               table->path, nearest.best, vital[i]);
    }
    if (table_find_column(table, "stock") || table_find_column(table, "per_day") ||
        node_get(entry, "stock") || node_get(entry, "per_day"))
        return true;
    return loader_fail(loader, origin,
                       "%s does not say how many prizes there are; add a column \"stock\" or "
                       "\"per_day\", and leave it empty where there is no limit",
                       table->path);
}

static const Table *find_table(Loader *loader, const Node *entry)
{
    const Node *name;
    if (!read_name_node(loader, node_single(node_get(entry, "each")), &(Key){0}, &name))
        return NULL;
    const int index = catalog_require(loader, &loader->tables, name->string, name->origin);
    if (index < 0 || !loader->show.tables[index].first)
        return NULL;
    tables_freeze(loader, index);
    for (int i = 0; i < prize_keys.count; i++) {
        if (tables_have_column(loader, index, prize_keys.keys[i].name))
            tables_use_column(loader, index, prize_keys.keys[i].name, false);
    }
    const Table *table = loader->show.tables[index].first;
    return check_columns(loader, table, entry) ? table : NULL;
}

const Node *pool_rows_expand(Loader *loader, const Node *pool)
{
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Node));
    for (int i = 0; i < node_length(pool); i++) {
        const Node *entry = node_item(pool, i);
        if (entry->type != NODE_GROUP || !node_get(entry, "each")) {
            g_array_append_vals(groups, entry, 1);
            continue;
        }
        const Table *table = find_table(loader, entry);
        if (!table)
            return NULL;
        for (int row = 0; row < table->row_count; row++) {
            const Node group = group_of_row(loader, table, row, entry);
            g_array_append_val(groups, group);
        }
    }
    const int count = (int)groups->len;
    const Node list = {NODE_LIST, count, pool->key, pool->origin,
                       .items = arena_copy(loader->scratch, groups->data, count, sizeof(Node))};
    return arena_copy(loader->scratch, &list, 1, sizeof list);
}
