#include "show/formulas.h"

#include <string.h>

#include "show/kept_rows.h"
#include "show/lookups.h"
#include "show/references.h"
#include "show/values.h"

typedef struct {
    FormulaSpan span;
    const Actor *actor;
} Gift;

static FormulaUse *use_at(const Loader *loader, int index)
{
    return loader->formulas->pdata[index];
}

bool formulas_refuse(Loader *loader, const Node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *written = node_describe(node);
    return loader_fail(loader, node->origin, "%s in \"%s\": %s", written, node->key, message);
}

static void add_use(Loader *loader, FormulaUse use)
{
    use.scene = loader->scene;
    g_ptr_array_add(loader->formulas, arena_copy(loader->scratch, &use, 1, sizeof use));
}

static Formula *parse(Loader *loader, const char *text, bool is_text, const Node *node)
{
    g_autoptr(GError) error = NULL;
    Formula *const formula = (is_text ? formula_parse_text : formula_parse)(text, &error);
    if (!formula) {
        formulas_refuse(loader, node, "%s", error->message);
        return NULL;
    }
    arena_adopt(loader->keep, formula, (GDestroyNotify)formula_free);
    formula->file = node->origin.file;
    formula->line = node->origin.line;
    formula->index = loader->finished_names ? -1 : loader->show.formula_count++;
    for (int i = 0; i < formula->lookup_count; i++) {
        Lookup *const lookup = formula->lookups[i];
        lookup->name = loader_name(loader, lookup->name);
        lookup->member = lookup->member ? loader_name(loader, lookup->member) : NULL;
    }
    return formula;
}

static const Formula *put_to_use(Loader *loader, Formula *formula, FormulaUse use)
{
    if (!formula)
        return NULL;
    if (use.live && formula->is_random) {
        formulas_refuse(loader, use.node,
                        "random() cannot be used in a formula that is live; keep the number in a "
                        "counter, with an action like \"set roll {random(1, 6)}\"");
        return NULL;
    }
    use.formula = formula;
    use.objectless = loader->key && loader->key->objectless;
    use.has_other = loader->key && loader->key->has_other;
    add_use(loader, use);
    return formula;
}

const Formula *formulas_read(Loader *loader, const char *text, FormulaUse use)
{
    /* Actions repeat the same few counters and numbers, and those cannot go wrong as they run. */
    Formula *const formula = (Formula *)g_hash_table_lookup(loader->plain_formulas, text)
                                 ?: parse(loader, text, false, use.node);
    if (formula && (use.written || (formula_constant(formula) && !formula_constant(formula)->text)))
        g_hash_table_insert(loader->plain_formulas, (char *)formula->text, formula);
    return put_to_use(loader, formula, use);
}

const Formula *formulas_read_text(Loader *loader, FormulaUse use)
{
    if (strlen(use.node->string) > LIMIT_TEXT_BYTES) {
        loader_expected(loader, use.node, "within the limit of %d bytes", LIMIT_TEXT_BYTES);
        return NULL;
    }
    return put_to_use(loader, parse(loader, use.node->string, true, use.node), use);
}

bool node_has_formula(const Node *node)
{
    return node->string && strchr(node->string, '{');
}

const Formula *formulas_read_number(Loader *loader, FormulaUse use)
{
    const Node *const node = use.node;
    use.wanted = FORMULA_NUMBER;
    if (node->type == NODE_NUMBER || node->type == NODE_BOOL) {
        char digits[2 * VALUE_NUMBER_BYTES];
        const double number = CLAMP(node->number, -LIMIT_WHOLE_NUMBER, LIMIT_WHOLE_NUMBER);
        return formulas_read(loader, g_ascii_formatd(digits, sizeof digits, "%.9f", number), use);
    }
    g_autofree char *text = g_strstrip(g_strdup(node->string ?: ""));
    const char *const end = *text == '{' ? formula_find_end(text) : NULL;
    if (*text != '{' || (end && end[1])) {
        loader_expected(loader, node, "one formula, all of it in braces, like \"{score + 1}\"");
        return NULL;
    }
    return put_to_use(loader, parse(loader, text, true, node), use);
}

bool read_live_formula(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    const Formula *const formula =
        formulas_read_number(loader, (FormulaUse){.node = node, .live = true});
    *(const Formula **)field = formula;
    return formula != NULL;
}

bool read_counter_start(Loader *loader, const Node *node, Counter *counter)
{
    static const Key bounds = {.min = -LIMIT_WHOLE_NUMBER, .max = LIMIT_WHOLE_NUMBER};
    if (node->string) {
        counter->type = FORMULA_TEXT;
        counter->start = value_text(loader_name(loader, node->string));
        return strlen(node->string) < LIMIT_TEXT_BYTES ||
               loader_expected(loader, node, "within the limit of %d bytes", LIMIT_TEXT_BYTES - 1);
    }
    double number = node->number;
    if (node->type != NODE_BOOL && node->type != NODE_NUMBER)
        return loader_expected(loader, node, "a number, or a text in quotes");
    counter->type = FORMULA_NUMBER;
    counter->start = value_number(number);
    return node->type == NODE_BOOL || read_double(loader, node, &bounds, &number);
}

static bool read_own_counter(Loader *loader, const Node *node, Counter *counter)
{
    counter->name = loader_name(loader, node->key);
    g_hash_table_add(loader->show.own_names, (char *)counter->name);
    if (!counter_check_name(loader, counter->name, node->origin))
        return false;
    if (node_has_formula(node))
        return (counter->start_formula = formulas_read_text(loader, (FormulaUse){.node = node}));
    if (node->string && strlen(node->string) > LIMIT_OWN_TEXT_BYTES)
        return loader_expected(loader, node, "within the limit of %d bytes", LIMIT_OWN_TEXT_BYTES);
    return read_counter_start(loader, node, counter);
}

bool read_own_counters(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    if (node->type != NODE_GROUP)
        return loader_expected(loader, node, "a group of starting values, like { lives = 3; }");
    if (node->count > LIMIT_OWN_COUNTERS)
        return loader_expected(loader, node, "within the limit of %d counters", LIMIT_OWN_COUNTERS);
    Counter *const counters = ARENA_NEW(loader->keep, Counter, node->count);
    bool valid = true;
    for (int i = 0; i < node->count; i++)
        valid &= read_own_counter(loader, node_single(&node->items[i]), &counters[i]);
    *(Counters *)field = (Counters){counters, node->count};
    return valid;
}

FormulaSpan formulas_since(const Loader *loader, int first)
{
    return (FormulaSpan){first, (int)loader->formulas->len};
}

void formulas_repeat(Loader *loader, FormulaSpan span)
{
    for (int i = span.first; i < span.end; i++) {
        FormulaUse use = *use_at(loader, i);
        use.repeated = true;
        add_use(loader, use);
    }
}

void formulas_give(Loader *loader, FormulaSpan span, const Actor *actor)
{
    if (span.first < span.end)
        g_ptr_array_add(loader->formula_gifts,
                        arena_copy(loader->scratch, &(Gift){span, actor}, 1, sizeof(Gift)));
}

static Value read_start(Evaluation *evaluation, const Lookup *lookup, int64_t row G_GNUC_UNUSED)
{
    const Loader *const loader = evaluation->data;
    const int index = catalog_find(&loader->counters, lookup->name);
    return lookup->kind == LOOKUP_NAME && index >= 0 ? counter_get(loader, index)->start
                                                     : value_whole(0);
}

const char *formulas_sample(Loader *loader, const Formula *formula)
{
    char room[VALUE_NUMBER_BYTES];
    g_autofree char *scratch = g_malloc(FORMULA_SCRATCH_BYTES);
    Evaluation evaluation = {read_start, loader, .scratch = scratch,
                             .scratch_end = scratch + FORMULA_SCRATCH_BYTES};
    return loader_name(loader, value_spell(formula_evaluate(formula, &evaluation), room));
}

/* Visits each use once for each actor that has it, and the rest once with none. */
static void visit_uses(Loader *loader, void (*visit)(const Scope *scope))
{
    g_autofree bool *given = g_new0(bool, loader->formulas->len + 1);
    for (guint i = 0; i < loader->formula_gifts->len; i++) {
        const Gift *const gift = loader->formula_gifts->pdata[i];
        for (int j = gift->span.first; j < gift->span.end; j++) {
            given[j] = !use_at(loader, j)->objectless;
            if (given[j] && loader->mistake_count <= LIMIT_MISTAKES)
                visit(&(Scope){loader, use_at(loader, j), gift->actor});
        }
    }
    for (int i = 0; i < (int)loader->formulas->len; i++) {
        if (!given[i])
            visit(&(Scope){loader, use_at(loader, i), NULL});
    }
}

void formulas_finish(Loader *loader)
{
    if (!loader->finished_names) {
        visit_uses(loader, lookups_define_written);
        kept_rows_link(loader);
    }
    for (int i = 0; i < (int)loader->formulas->len; i++)
        lookups_resolve(loader, use_at(loader, i));
    visit_uses(loader, lookups_check);
}
