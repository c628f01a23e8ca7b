#include "show/read_tables.h"

#include <string.h>

#include "show/bounds.h"
#include "show/paths.h"
#include "table/builder.h"

static const char *const example = "a file like \"menu.csv\", a folder like \"photos/*\", or rows "
                                   "like ({ name = \"Tea\"; }, { name = \"Cake\"; })";

static TableSpec *spec_of(const Loader *loader, int table)
{
    return (TableSpec *)&loader->show.tables[table];
}

static bool add_written_cell(Loader *loader, TableBuilder *builder, const char *header,
                             const Node *node)
{
    char room[VALUE_NUMBER_BYTES];
    if (node->type == NODE_GROUP || node->type == NODE_LIST)
        return loader_expected(loader, node, "a text, a number, or a list of those by language");
    const int place = table_builder_find_header(builder, header);
    if (node->type == NODE_STRING)
        table_builder_set_typed(builder, place, node->string);
    else if (node->type == NODE_BOOL)
        table_builder_set_typed(builder, place, node->number ? "true" : "false");
    else
        table_builder_set_number(builder, place, value_spell(value_number(node->number), room),
                                 node->number);
    return true;
}

static bool add_written_row(Loader *loader, TableBuilder *builder, const Node *row)
{
    if (row->type != NODE_GROUP)
        return loader_expected(loader, row, "%s", example);
    bool valid = true;
    table_builder_add_row(builder, row->origin.line);
    for (int i = 0; i < row->count; i++) {
        const Node *member = node_single(&row->items[i]);
        for (int language = 0; language < node_length(member); language++) {
            g_autofree char *header = g_strdup_printf("%s_%d", member->key, language);
            valid &=
                add_written_cell(loader, builder, member->type == NODE_LIST ? header : member->key,
                                 node_item(member, language));
        }
    }
    return valid;
}

static Table *read_written(Loader *loader, const Node *node, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(node->origin.file);
    g_autoptr(TableBuilder) builder = table_builder_new(TABLE_WRITTEN, node->origin.file, folder);
    bool valid = true;
    for (int i = 0; i < node_length(node); i++)
        valid &= add_written_row(loader, builder, node_item(node, i));
    return valid ? table_builder_end(builder, '.', error) : NULL;
}

static bool find_source(Loader *loader, const Node *node, TableSource *source)
{
    g_autofree char *last = g_path_get_basename(node->string);
    const bool has_pattern = strpbrk(last, "*?") != NULL;
    g_autofree char *prefix = has_pattern ? g_path_get_dirname(node->string) : NULL;
    Node named = *node;
    named.string = prefix ?: node->string;
    g_autofree char *wanted = paths_resolve(node->origin, named.string);
    if (loader->table_stamps)
        table_stamps_add(loader->table_stamps, wanted);
    source->path = paths_find(loader, &named);
    if (!source->path)
        return false;
    /* A change to it needs no reload. */
    g_hash_table_remove(loader->files, source->path);
    if (!has_pattern && !g_file_test(source->path, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *base = g_path_get_dirname(node->origin.file);
    source->pattern = loader_name(loader, has_pattern ? last : "*");
    source->base = loader_name(loader, base);
    source->prefix = loader_name(loader, strcmp(named.string, ".") == 0 ? "" : named.string);
    return true;
}

static void read_table(Loader *loader, const Node *node, TableSpec *spec)
{
    g_autoptr(GError) error = NULL;
    if (node->type != NODE_STRING) {
        spec->first = read_written(loader, node, &error);
    } else if (find_source(loader, node, &spec->source)) {
        spec->fingerprint = table_source_fingerprint(&spec->source);
        spec->first = table_source_read(&spec->source, &error);
    }
    if (error)
        loader_fail(loader, spec->source.path ? node->origin : (Origin){0}, "%s", error->message);
    if (!spec->first)
        return;
    arena_adopt(loader->keep, spec->first, (GDestroyNotify)table_unref);
    if (spec->first->left_out && loader->thorough)
        loader_fail(loader, node->origin,
                    "%s/%s is left out of the table, as its name is not UTF-8; rename it",
                    spec->source.path, spec->first->left_out);
}

void read_tables(Loader *loader)
{
    const int count = catalog_count(&loader->tables);
    loader->show.tables = ARENA_NEW(loader->keep, TableSpec, count);
    loader->show.table_count = count;
    for (int i = 0; i < count; i++) {
        Entry *entry = catalog_entry(&loader->tables, i);
        entry->value = arena_adopt(loader->keep, g_array_new(false, false, sizeof(ColumnUse)),
                                   (GDestroyNotify)g_array_unref);
        spec_of(loader, i)->name = entry->name;
        if (i < LIMIT_TABLES)
            read_table(loader, entry->node, spec_of(loader, i));
        else if (i == LIMIT_TABLES)
            loader_fail(
                loader, entry->node->origin,
                "this table is past the limit of %d; join some, and pick rows with \"where\"",
                LIMIT_TABLES);
    }
}

void tables_freeze(Loader *loader, int table)
{
    TableSource *source = &spec_of(loader, table)->source;
    if (source->path)
        g_hash_table_add(loader->files, (char *)source->path);
    *source = (TableSource){0};
}

bool tables_have_column(const Loader *loader, int table, const char *typed)
{
    const Table *first = spec_of(loader, table)->first;
    g_autofree char *name = table_column_name(typed);
    return first && table_find_column(first, name);
}

bool tables_lack_header(const Loader *loader, int table)
{
    const Table *first = spec_of(loader, table)->first;
    return !first || first->column_count + first->row_count == 0;
}

void tables_offer_columns(const Loader *loader, int table, Choices *choices)
{
    const Table *first = spec_of(loader, table)->first;
    for (int i = 0; first && i < first->column_count; i++)
        choices_offer(choices, first->columns[i].name);
}

void tables_use_column(Loader *loader, int table, const char *typed, bool as_number)
{
    if (loader->finished_names)
        return;
    GArray *uses = catalog_entry(&loader->tables, table)->value;
    g_autofree char *plain = table_column_name(typed);
    const ColumnUse use = {loader_name(loader, plain), as_number, loader_name(loader, typed)};
    guint index = 0;
    while (index < uses->len && g_array_index(uses, ColumnUse, index).written != use.written)
        index++;
    if (index == uses->len)
        g_array_append_val(uses, use);
    g_array_index(uses, ColumnUse, index).as_number |= as_number;
    spec_of(loader, table)->uses = (const ColumnUse *)uses->data;
    spec_of(loader, table)->use_count = (int)uses->len;
}

void tables_check(Loader *loader)
{
    for (int i = 0; i < loader->show.table_count; i++) {
        const TableSpec *spec = spec_of(loader, i);
        for (int use = 0; spec->first && use < spec->use_count; use++) {
            g_autoptr(GError) error = NULL;
            if (!table_check_use(spec->first, spec->uses[use], &error))
                loader_fail(loader, (Origin){0}, "%s", error->message);
        }
    }
}
