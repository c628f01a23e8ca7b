#include "show/table_lookups.h"

#include "show/read_tables.h"

/* A table with no header yet may turn out to have whatever nothing else explains. */
static bool may_have(const Loader *loader, int table, Name name)
{
    return tables_have_column(loader, table, name) ||
           (tables_lack_header(loader, table) && g_ascii_strcasecmp(name, "row") != 0 &&
            !lookups_is_defined(loader, name));
}

/* What is spawned has the row of whatever spawned it, on any layer. */
static bool is_in_scope(const Scope *scope, const Each *each)
{
    const Actor *const actor = scope->actor;
    if (scope->use->written)
        return false;
    if (!actor)
        return scope->use->rows == each || !scope->use->objectless;
    return actor->each == each || actor->spawned;
}

static bool gives(const Loader *loader, const Each *each, Name name)
{
    return g_ascii_strcasecmp(name, "row") == 0 || may_have(loader, each->table, name);
}

bool table_lookups_row_has(const Scope *scope, Name name)
{
    for (int i = 0; i < scope->loader->show.each_count; i++) {
        const Each *const each = &scope->loader->show.eaches[i];
        if (is_in_scope(scope, each) && gives(scope->loader, each, name))
            return true;
    }
    return false;
}

bool table_lookups_some_row_has(const Loader *loader, Name name)
{
    for (int i = 0; i < loader->show.each_count; i++) {
        const Each *const each = &loader->show.eaches[i];
        if (gives(loader, each, name))
            return true;
    }
    return false;
}

uint64_t table_lookups_reads(const Loader *loader)
{
    const int language = catalog_find(&loader->counters, "language");
    return READS_TABLES | (language < 0 ? 0 : READS_COUNTER(language));
}

bool table_lookups_resolve(Loader *loader, const Formula *formula, Lookup *lookup)
{
    const int table = catalog_find(&loader->tables, lookup->name);
    if (table < 0)
        return false;
    lookup->index = table;
    if (lookup->kind == LOOKUP_COUNT) {
        lookup->meaning = MEANING_ROW_COUNT;
    } else if (tables_lack_header(loader, table) ||
               tables_have_column(loader, table, lookup->member)) {
        g_autofree char *column = table_column_name(lookup->member);
        lookup->meaning = MEANING_CELL;
        lookup->member = loader_name(loader, column);
        tables_use_column(loader, table, lookup->member, formula_counts_on(formula, lookup));
    }
    return true;
}

void table_lookups_note(const Scope *scope, const Lookup *lookup)
{
    const bool is_member = lookup->kind == LOOKUP_MEMBER || lookup->kind == LOOKUP_SUM;
    const Name name = is_member ? lookup->member : lookup->name;
    const bool is_sure =
        !is_member && (scope->use->rows || (scope->actor && !scope->actor->spawned));
    if (!lookup->own || (!is_member && !scope->actor && !scope->use->rows) ||
        (!is_member && scope->actor && actor_counter_index(scope->actor, name) >= 0))
        return;
    for (int i = 0; i < scope->loader->show.each_count; i++) {
        const Each *const each = &scope->loader->show.eaches[i];
        if ((is_member || is_in_scope(scope, each)) && may_have(scope->loader, each->table, name))
            tables_use_column(scope->loader, each->table, name,
                              is_sure && formula_counts_on(scope->use->formula, lookup));
    }
}

static bool refuse_missing_column(Loader *loader, Origin origin, int table, const char *name)
{
    Choices choices = {.nearest.typed = name};
    g_autofree char *where = g_strconcat(" in ", loader->show.tables[table].first->path, NULL);
    tables_offer_columns(loader, table, &choices);
    return loader_unknown(loader, origin, "column", where, &choices);
}

bool table_lookups_refuse_cell(const Scope *scope, const Lookup *lookup)
{
    Loader *const loader = scope->loader;
    const Origin origin = scope->use->node->origin;
    const int table = catalog_require(loader, &loader->tables, lookup->name, origin);
    return table >= 0 && refuse_missing_column(loader, origin, table, lookup->member);
}

bool table_lookups_refuse_column(const Scope *scope, Name name, const Nearest *counter)
{
    Loader *const loader = scope->loader;
    const Origin origin = scope->use->node->origin;
    const Each *const each = scope->use->rows ?: scope->actor ? scope->actor->each : NULL;
    Choices columns = {.nearest.typed = name};
    if (each)
        tables_offer_columns(loader, each->table, &columns);
    if (columns.count &&
        (!counter->best ||
         (columns.nearest.best && columns.nearest.best_distance <= counter->best_distance)))
        return refuse_missing_column(loader, origin, each->table, name);
    for (int i = 0; i < loader->show.table_count; i++) {
        const char *const table = loader->show.tables[i].name;
        if (tables_have_column(loader, i, name))
            return loader_fail(loader, origin,
                               "\"%s\" is a column, but there is no row here; write %s[1].%s, or "
                               "read it in a layer with each = \"%s\";",
                               name, table, name, table);
    }
    return true;
}
