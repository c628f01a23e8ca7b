/* What can be told of a formula without working it out. */
#include "base/error.h"
#include "formula/term.h"

typedef struct {
    LookupTyper *type_of;
    void *data;
    const Term *misplaced; /* the first text where a number is needed */
} Checker;

static FormulaType check(Checker *checker, const Term *term);

static void need_number(Checker *checker, const Term *term)
{
    if (check(checker, term) == FORMULA_TEXT && !checker->misplaced)
        checker->misplaced = term;
}

static bool takes_text(const Term *term, const Term *operand)
{
    switch (term->kind) {
    case TERM_JOIN:
    case TERM_LESS ... TERM_MORE:
    case TERM_LEN:
    case TERM_NUMBER:
        return true;
    case TERM_LEFT:
        return operand == term->first;
    default:
        return false;
    }
}

/* It gives one of the operands after its first. */
static bool is_choice(const Term *term)
{
    return term->kind == TERM_IF || term->kind == TERM_CHOOSE;
}

static FormulaType check(Checker *checker, const Term *term)
{
    if (is_choice(term)) {
        need_number(checker, term->first);
        FormulaType type = check(checker, term->first->next);
        for (const Term *other = term->first->next->next; other; other = other->next)
            type = check(checker, other) == type ? type : FORMULA_ANY;
        return type;
    }
    for (const Term *operand = term->first; operand; operand = operand->next) {
        if (takes_text(term, operand))
            check(checker, operand);
        else
            need_number(checker, operand);
    }
    switch (term->kind) {
    case TERM_CONSTANT:
        return term->constant.kind == VALUE_TEXT ? FORMULA_TEXT : FORMULA_NUMBER;
    case TERM_LOOKUP:
        return checker->type_of(checker->data, term->lookup);
    case TERM_FORMAT:
        return FORMULA_ANY;
    case TERM_JOIN:
    case TERM_LEFT:
        return FORMULA_TEXT;
    default:
        return FORMULA_NUMBER;
    }
}

bool formula_check(const Formula *formula, FormulaType wanted, LookupTyper *type_of, void *data,
                   GError **error)
{
    Checker checker = {type_of, data, NULL};
    if (wanted == FORMULA_NUMBER)
        need_number(&checker, formula->root);
    else
        check(&checker, formula->root);
    const Term *const text = checker.misplaced;
    return !text || error_set(error,
                              "%.*s is text, but a number is needed; join texts with &, test one "
                              "with == or len(), or read its digits with number()",
                              text->end - text->start, formula->text + text->start);
}

const Value *formula_constant(const Formula *formula)
{
    return formula->root->kind == TERM_CONSTANT ? &formula->root->constant : NULL;
}

static const Value *find_outcome(const Term *term, bool (*accept)(Value value))
{
    for (const Term *other = is_choice(term) ? term->first->next : NULL; other;
         other = other->next) {
        const Value *const refused = find_outcome(other, accept);
        if (refused)
            return refused;
    }
    return term->kind == TERM_CONSTANT && !accept(term->constant) ? &term->constant : NULL;
}

const Value *formula_find_outcome(const Formula *formula, bool (*accept)(Value value))
{
    return find_outcome(formula->root, accept);
}

static bool counts_on(const Term *term, const Lookup *lookup)
{
    const bool tests = is_choice(term) || term->kind == TERM_AND || term->kind == TERM_OR ||
                       term->kind == TERM_NOT;
    for (const Term *operand = term->first; operand; operand = tests ? NULL : operand->next) {
        const bool is_it = operand->kind == TERM_LOOKUP && operand->lookup == lookup;
        if ((is_it && !tests && !takes_text(term, operand)) || counts_on(operand, lookup))
            return true;
    }
    return false;
}

bool formula_counts_on(const Formula *formula, const Lookup *lookup)
{
    return counts_on(formula->root, lookup);
}
