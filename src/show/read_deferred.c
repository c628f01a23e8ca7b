#include "show/read_deferred.h"

bool defers(const Loader *loader, const Node *node)
{
    return loader->key && loader->key->formula && node_has_formula(node);
}

static Deferred *deferred_at(const Loader *loader, int index)
{
    return loader->deferred->pdata[index];
}

static int add(Loader *loader, Deferred deferred)
{
    if (!deferred.formula)
        return -1;
    if (loader->deferred->len == LIMIT_DEFERRED) {
        loader_fail(loader, (Origin){deferred.formula->file, deferred.formula->line},
                    "the show is past the limit of %d formulas in place of numbers and colours; "
                    "use fewer",
                    LIMIT_DEFERRED);
        return -1;
    }
    g_ptr_array_add(loader->deferred, arena_copy(loader->keep, &deferred, 1, sizeof deferred));
    loader->show.deferred = (const Deferred *const *)loader->deferred->pdata;
    return (int)loader->deferred->len - 1;
}

static FormulaUse use_of(const Loader *loader, const Node *node)
{
    return (FormulaUse){.node = node, .live = loader->key->formula == WORKED_OUT_LIVE};
}

int defer_number(Loader *loader, const Node *node, double min, double max)
{
    return add(loader, (Deferred){formulas_read_number(loader, use_of(loader, node)), min, max,
                                  .factor = 1});
}

static bool is_color(Value value)
{
    return value.text && color_parse(value.text, &(Color){0});
}

int defer_color(Loader *loader, const Node *node)
{
    const Formula *const formula = formulas_read_text(loader, use_of(loader, node));
    const Value *const wrong = formula ? formula_find_outcome(formula, is_color) : NULL;
    char room[VALUE_NUMBER_BYTES];
    if (!wrong)
        return add(loader, (Deferred){.formula = formula});
    formulas_refuse(loader, node, "'%s' is not a colour; write '#rrggbb' or a CSS name",
                    value_spell(*wrong, room));
    return -1;
}

float deferred_multiply(Loader *loader, float number, float factor)
{
    if (deferred_in_float(number) < 0)
        return number * factor;
    Deferred product = *deferred_at(loader, deferred_in_float(number));
    product.factor *= factor;
    const int index = add(loader, product);
    return index < 0 ? 0 : deferred_float(index);
}

int64_t deferred_interval_usec(Loader *loader, double rate)
{
    if (rate >= 0)
        return usec_from_seconds(1 / rate);
    const int index = deferred_in_count((int64_t)rate);
    deferred_at(loader, index)->is_rate = true;
    return DEFERRED_USEC + index;
}
