#include "show/read_each.h"

#include "show/deferred.h"
#include "show/formulas.h"

static void refuse_strays(Loader *loader, const LayerSpec *spec)
{
    for (const char *const *key = WORDS("where", "grid", "page", "transition"); *key; key++) {
        const Node *const node = node_get(spec->node, *key);
        if (node)
            loader_fail(loader, node->origin,
                        "\"%s\" needs \"each\" on its layer; name a table, like each = \"menu\";",
                        *key);
    }
}

static bool is_deferred(Size grid)
{
    return deferred_in_count(grid.width) >= 0 || deferred_in_count(grid.height) >= 0;
}

static void check_placing(Loader *loader, const LayerSpec *spec)
{
    const Node *const count = node_get(spec->node, "count"), *const at = node_get(spec->node, "at");
    const Node *const grid = node_get(spec->node, "grid");
    if (count)
        loader_fail(loader, count->origin,
                    "with \"each\" there is an object for each row, so take out \"count\"; to show "
                    "fewer, use \"where\" or \"grid\"");
    if (at && grid)
        loader_fail(loader, at->origin,
                    "a \"grid\" fills the layer's \"area\"; write that in place of \"at\"");
    if (grid && !is_deferred(spec->grid) &&
        spec->grid.width * (int64_t)spec->grid.height > LIMIT_OBJECTS)
        loader_expected(loader, grid, "within the limit of %d cells", LIMIT_OBJECTS);
}

static const Formula *read_formula(Loader *loader, const Node *node, const Each *rows)
{
    static const Key objectless = {.objectless = true};
    if (!node)
        return NULL;
    const Key *const outer = loader->key;
    loader->key = &objectless;
    const Formula *const formula =
        formulas_read_number(loader, (FormulaUse){.node = node, .live = true, .rows = rows});
    loader->key = outer;
    return formula;
}

const Each *read_each(Loader *loader, const LayerSpec *spec)
{
    if (!node_get(spec->node, "each"))
        refuse_strays(loader, spec);
    const int table = spec->each ? catalog_require(loader, &loader->tables, spec->each->string,
                                                   spec->each->origin)
                                 : -1;
    if (table < 0) {
        /* Its columns cannot be told from mistakes. */
        if (node_get(spec->node, "each"))
            loader_doubt(loader, spec->node);
        return NULL;
    }
    Show *const show = &loader->show;
    if (show->each_count == LIMIT_EACH_LAYERS) {
        loader_fail(loader, spec->each->origin,
                    "this layer is past the limit of %d with \"each\"; let one scene serve for "
                    "several, and pick its rows with \"where\"",
                    LIMIT_EACH_LAYERS);
        loader_doubt(loader, spec->node);
        return NULL;
    }
    if (spec->type == LAYER_PLACE)
        check_placing(loader, spec);
    if (!show->eaches)
        show->eaches = ARENA_NEW(loader->keep, Each, LIMIT_EACH_LAYERS);

    Each *const each = (Each *)&show->eaches[show->each_count];
    *each = (Each){
        .index = show->each_count++,
        .table = table,
        .arrives = spec->type != LAYER_PLACE,
        .where = read_formula(loader, spec->where, each),
        .page = read_formula(loader, spec->page, NULL),
        .grid = spec->grid,
        .transition_usec = spec->transition_usec,
    };
    each->page_rows = is_deferred(spec->grid) ? LIMIT_OBJECTS
                      : spec->grid.width      ? spec->grid.width * spec->grid.height
                      : spec->page            ? 1
                                              : LIMIT_OBJECTS;
    return each;
}
