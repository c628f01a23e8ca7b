#include "show/lookups.h"

#include <string.h>

#include "show/references.h"
#include "show/table_lookups.h"

typedef struct {
    const char *name, *member;
    Meaning meaning;
    FormulaType type;
    uint64_t reads;
    bool reserved;
} Builtin;

#define READS_PLACE (READS_TIME | READS_REST)

static const Builtin builtins[] = {
    {"time_left", NULL, MEANING_TIME_LEFT, FORMULA_NUMBER, READS_REST, true},
    {"elapsed", NULL, MEANING_ELAPSED, FORMULA_NUMBER, READS_TIME, false},
    {"now", NULL, MEANING_NOW, FORMULA_NUMBER, READS_TIME, false},
    {"line", NULL, MEANING_LINE, FORMULA_ANY, READS_REST, false},
    {"prize", NULL, MEANING_PRIZE, FORMULA_TEXT, READS_REST, true},
    {"prize_code", NULL, MEANING_PRIZE_CODE, FORMULA_TEXT, READS_REST, true},
    {"prize", "name", MEANING_PRIZE_NAME, FORMULA_TEXT, READS_REST, false},
    {"prize", "index", MEANING_PRIZE_INDEX, FORMULA_NUMBER, READS_REST, false},
    {"hp", NULL, MEANING_HP, FORMULA_NUMBER, 0, true},
    {"scratched", NULL, MEANING_SCRATCHED, FORMULA_NUMBER, READS_REST, false},
    {"x", NULL, MEANING_X, FORMULA_NUMBER, READS_PLACE, false},
    {"y", NULL, MEANING_Y, FORMULA_NUMBER, READS_PLACE, false},
    {"width", NULL, MEANING_WIDTH, FORMULA_NUMBER, READS_PLACE, false},
    {"height", NULL, MEANING_HEIGHT, FORMULA_NUMBER, READS_PLACE, false},
};

/* In any letter case. NULL if there is none such. */
static const Builtin *find_builtin(const char *name, const char *member)
{
    for (const Builtin *builtin = builtins; builtin < builtins + G_N_ELEMENTS(builtins);
         builtin++) {
        if (g_ascii_strcasecmp(name, builtin->name) == 0 &&
            g_ascii_strcasecmp(member ?: "", builtin->member ?: "") == 0)
            return builtin;
    }
    return NULL;
}

bool lookups_is_reserved(const char *name)
{
    const Builtin *const builtin = find_builtin(name, NULL);
    return builtin && builtin->reserved;
}

/* The index of a counter that is defined, or -1. */
static int find_counter(const Loader *loader, Name name)
{
    const int index = catalog_find(&loader->counters, name);
    return index >= 0 && catalog_entry(&loader->counters, index)->node &&
                   !counter_get(loader, index)->is_tally
               ? index
               : -1;
}

bool lookups_is_defined(const Loader *loader, Name name)
{
    return find_counter(loader, name) >= 0 || find_builtin(name, NULL);
}

static bool some_actor_has(const Loader *loader, Name name)
{
    return g_hash_table_contains(loader->show.own_names, name);
}

static bool some_object_has(const Loader *loader, Name name)
{
    return some_actor_has(loader, name) || table_lookups_some_row_has(loader, name);
}

/* Whether the object that works the formula out has a value of this name, and of what type. */
static bool has_own(const Scope *scope, Name name, FormulaType *type)
{
    *type = FORMULA_ANY;
    if (!scope->actor)
        return (!scope->use->objectless && some_actor_has(scope->loader, name)) ||
               table_lookups_row_has(scope, name);
    const int index = actor_counter_index(scope->actor, name);
    if (index >= 0)
        *type = scope->actor->counters.items[index].type;
    return index >= 0 || table_lookups_row_has(scope, name);
}

void lookups_define_written(const Scope *scope)
{
    FormulaType type;
    if (!scope->use->written)
        return;
    const Name name = scope->use->formula->lookups[0]->name;
    const Builtin *const builtin = find_builtin(name, NULL);
    if (!has_own(scope, name, &type) && !(builtin && builtin->meaning == MEANING_HP))
        counter_define(scope->loader, name, scope->use->node);
}

/* Each of these returns its share of Formula.reads. */

static uint64_t resolve_builtin(Lookup *lookup, const Builtin *builtin)
{
    lookup->meaning = builtin ? builtin->meaning : MEANING_UNKNOWN;
    return builtin ? builtin->reads : 0;
}

static uint64_t resolve_name(const Loader *loader, Lookup *lookup)
{
    uint64_t reads = 0;
    lookup->own = some_object_has(loader, lookup->name);
    lookup->index = find_counter(loader, lookup->name);
    if (lookup->index >= 0) {
        lookup->meaning = MEANING_COUNTER;
        reads = READS_COUNTER(lookup->index);
    } else {
        reads = resolve_builtin(lookup, find_builtin(lookup->name, NULL));
    }
    const int tally = catalog_find(&loader->counters, lookup->name);
    if (tally >= 0 && counter_get(loader, tally)->is_tally)
        reads |= READS_COUNTER(tally);
    if (table_lookups_some_row_has(loader, lookup->name))
        reads |= table_lookups_reads(loader);
    return reads | (lookup->own || lookup->meaning >= MEANING_HP ? READS_OWN : 0);
}

static uint64_t resolve_member(Loader *loader, const FormulaUse *use, Lookup *lookup)
{
    const Builtin *builtin = find_builtin(lookup->name, lookup->member);
    if (builtin)
        return resolve_builtin(lookup, builtin);
    builtin = find_builtin(lookup->member, NULL);
    lookup->own = some_object_has(loader, lookup->member);
    lookup->of_other = use->has_other && g_ascii_strcasecmp(lookup->name, "other") == 0;
    return READS_REST |
           resolve_builtin(lookup, builtin && builtin->meaning >= MEANING_HP ? builtin : NULL);
}

static uint64_t resolve_rank(Loader *loader, const FormulaUse *use, Lookup *lookup)
{
    if (lookup->rank < 1 || lookup->rank > HIGH_SCORE_RANKS ||
        (lookup->member && g_ascii_strcasecmp(lookup->member, "name") != 0))
        return 0;
    lookup->meaning = lookup->member ? MEANING_SCORE_NAME : MEANING_HIGH_SCORE;
    lookup->index = counter_refer(loader, lookup->name, use->node);
    if (lookup->index >= 0)
        counter_get(loader, lookup->index)->recorded = true;
    return READS_REST;
}

static uint64_t resolve_sum(Loader *loader, const FormulaUse *use, Lookup *lookup)
{
    if (table_lookups_resolve(loader, use->formula, lookup)) {
        lookup->meaning = lookup->meaning == MEANING_UNKNOWN ? MEANING_UNKNOWN : MEANING_COLUMN_SUM;
        return table_lookups_reads(loader);
    }
    lookup->own = some_object_has(loader, lookup->member);
    if (lookup->own || g_ascii_strcasecmp(lookup->member, "hp") == 0)
        lookup->meaning = MEANING_LAYER_SUM;
    return READS_REST;
}

static uint64_t resolve(Loader *loader, const FormulaUse *use, Lookup *lookup)
{
    switch (lookup->kind) {
    case LOOKUP_NAME:
        return resolve_name(loader, lookup);
    case LOOKUP_MEMBER:
        return resolve_member(loader, use, lookup);
    case LOOKUP_RANK:
        return resolve_rank(loader, use, lookup);
    case LOOKUP_COUNT:
        if (table_lookups_resolve(loader, use->formula, lookup))
            return READS_TABLES;
        lookup->meaning = MEANING_LAYER_COUNT;
        return READS_REST;
    case LOOKUP_SUM:
        return resolve_sum(loader, use, lookup);
    case LOOKUP_CELL:
        table_lookups_resolve(loader, use->formula, lookup);
        return table_lookups_reads(loader);
    }
    g_assert_not_reached();
}

static bool names_layer(const Lookup *lookup)
{
    return lookup->meaning == MEANING_LAYER_COUNT || lookup->meaning == MEANING_LAYER_SUM ||
           (lookup->kind == LOOKUP_MEMBER && !lookup->of_other &&
            (lookup->own || lookup->meaning >= MEANING_HP));
}

void lookups_resolve(Loader *loader, const FormulaUse *use)
{
    Formula *const formula = use->formula;
    loader->scene = use->scene;
    for (int i = 0; i < formula->lookup_count && !use->repeated; i++) {
        Lookup *const lookup = formula->lookups[i];
        formula->reads |= resolve(loader, use, lookup);
        loader->show.reads_clock |= lookup->meaning == MEANING_NOW;
        if (names_layer(lookup))
            layer_refer(loader, lookup->name, NULL, use->node);
    }
    loader->scene = -1;
    if (use->watched)
        loader->show.watched_reads |= formula->reads;
}

static FormulaType type_of(void *data, const Lookup *lookup)
{
    const Scope *const scope = data;
    FormulaType type = FORMULA_ANY;
    if (lookup->kind == LOOKUP_NAME ? has_own(scope, lookup->name, &type) : lookup->own)
        return type;
    if (lookup->meaning == MEANING_COUNTER)
        return counter_get(scope->loader, lookup->index)->type;
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++) {
        if ((int)builtins[i].meaning == lookup->meaning)
            return builtins[i].type;
    }
    return FORMULA_ANY;
}

static bool is_known(const Scope *scope, const char *name)
{
    FormulaType type;
    return has_own(scope, loader_name(scope->loader, name), &type) ||
           lookups_is_defined(scope->loader, name);
}

static void offer_names(const Scope *scope, Choices *choices)
{
    const Loader *const loader = scope->loader;
    for (int i = 0; scope->actor && i < scope->actor->counters.count; i++)
        choices_offer(choices, scope->actor->counters.items[i].name);
    for (int i = 0; loader_wants_choices(loader) && i < catalog_count(&loader->counters); i++) {
        if (catalog_entry(&loader->counters, i)->node)
            choices_offer(choices, catalog_entry(&loader->counters, i)->name);
    }
    /* Any short word is near x. */
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++) {
        if (builtins[i].name[1])
            nearest_offer(&choices->nearest, builtins[i].name);
    }
}

static bool refuse_name(const Scope *scope, Name name)
{
    Loader *const loader = scope->loader;
    const Node *const node = scope->use->node;
    if (loader_doubts(loader, name))
        return false;
    for (const char *dash = name; (dash = strchr(dash, '-')); dash++) {
        g_autofree char *before = g_strndup(name, dash - name);
        if (is_known(scope, before))
            return loader_fail(loader, node->origin,
                               "unknown name \"%s\"; a - may be part of a name, so to subtract put "
                               "spaces round it: %s - %s",
                               name, before, dash + 1);
    }
    if (some_actor_has(loader, name))
        return loader_fail(loader, node->origin,
                           "\"%s\" belongs to the objects of another layer or actor; give that "
                           "layer a name, and write LAYER.%s",
                           name, name);
    Choices choices = {.nearest.typed = name};
    offer_names(scope, &choices);
    if (!table_lookups_refuse_column(scope, name, &choices.nearest))
        return false;
    if (choices.nearest.best)
        return loader_unknown(loader, node->origin, "counter", "", &choices);
    return counter_refuse_unknown(loader, name, node->origin);
}

static bool check_name(const Scope *scope, const Lookup *lookup)
{
    FormulaType type;
    if (has_own(scope, lookup->name, &type))
        return true;
    if (lookup->meaning == MEANING_UNKNOWN)
        return refuse_name(scope, lookup->name);
    if (lookup->meaning >= MEANING_HP && scope->use->objectless)
        return formulas_refuse(scope->loader, scope->use->node,
                               "\"%s\" needs an object, and there is none here; write it on a "
                               "layer or an actor, or read LAYER.%s",
                               lookup->name, lookup->name);
    return !scope->use->written || lookup->meaning == MEANING_COUNTER ||
           lookup->meaning == MEANING_HP || refuse_name(scope, lookup->name);
}

static bool refuse_member(const Scope *scope, const Lookup *lookup)
{
    Loader *const loader = scope->loader;
    const Origin origin = scope->use->node->origin;
    if (loader_doubts(loader, lookup->member))
        return false;
    if (strchr(lookup->member, '-'))
        return loader_fail(loader, origin,
                           "unknown value {%s.%s}; to subtract, put spaces round the -",
                           lookup->name, lookup->member);
    if (g_ascii_strcasecmp(lookup->name, "prize") == 0)
        return loader_fail(loader, origin,
                           "unknown value {prize.%s}; write {prize}, {prize.name}, {prize.index} "
                           "or {prize_code}",
                           lookup->member);
    return loader_fail(loader, origin,
                       "unknown value {%s.%s}; write {LAYER.hp}, the same with x, y, width, height "
                       "or a value of its objects, or a high score from {%s.1} to {%s.%d}",
                       lookup->name, lookup->member, lookup->name, lookup->name, HIGH_SCORE_RANKS);
}

static bool check_lookup(const Scope *scope, const Lookup *lookup)
{
    Loader *const loader = scope->loader;
    const Origin origin = scope->use->node->origin;
    table_lookups_note(scope, lookup);
    if (lookup->kind == LOOKUP_NAME)
        return check_name(scope, lookup);
    if (lookup->meaning != MEANING_UNKNOWN || lookup->own)
        return true;
    if (lookup->kind == LOOKUP_MEMBER)
        return refuse_member(scope, lookup);
    if (lookup->kind == LOOKUP_SUM && catalog_find(&loader->tables, lookup->name) < 0)
        return loader_fail(loader, origin,
                           "there is no \"%s\" to sum in \"%s\"; name a table and a column, or a "
                           "layer and a counter of its objects",
                           lookup->member, lookup->name);
    if (lookup->kind == LOOKUP_RANK)
        return loader_fail(loader, origin,
                           "unknown value {%s.%d%s%s}; write a high score from {%s.1} to {%s.%d}, "
                           "or who made it, like {%s.1.name}",
                           lookup->name, lookup->rank, lookup->member ? "." : "",
                           lookup->member ?: "", lookup->name, lookup->name, HIGH_SCORE_RANKS,
                           lookup->name);
    return table_lookups_refuse_cell(scope, lookup);
}

void lookups_check(const Scope *scope)
{
    const FormulaUse *const use = scope->use;
    bool valid = true;
    for (int i = 0; i < use->formula->lookup_count; i++)
        valid &= check_lookup(scope, use->formula->lookups[i]);
    g_autoptr(GError) error = NULL;
    if (valid && !formula_check(use->formula, use->wanted, type_of, (void *)scope, &error))
        formulas_refuse(scope->loader, use->node, "%s", error->message);
    else if (valid && use->assigned_to &&
             type_of((void *)scope, use->assigned_to) == FORMULA_NUMBER &&
             !formula_check(use->formula, FORMULA_NUMBER, type_of, (void *)scope, NULL))
        formulas_refuse(scope->loader, use->node,
                        "this gives text, but \"%s\" holds a number; for text, start it with "
                        "counters = { %s = \"\"; };",
                        use->assigned_to->name, use->assigned_to->name);
}
