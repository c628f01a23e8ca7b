/*
 * Works a formula out. A number that follows the clock carries its rate through sums and products,
 * so that whatever makes steps of it (floor, a comparison, a format) knows when the next is due.
 */
#include <math.h>
#include <string.h>

#include "formula/term.h"

/* A Value with no text, which is small enough to be returned in registers. */
typedef struct {
    ValueKind kind;
    float rate;
    int64_t bits;
} Number;

static Number reckon(const Term *term, Evaluation *run);
static Value evaluate_any(const Term *term, Evaluation *run);

ARITHMETIC Value evaluate(const Term *term, Evaluation *run)
{
    if (term->kind == TERM_CONSTANT)
        return term->constant;
    if (term->kind == TERM_LOOKUP && !term->first)
        return run->read(run, term->lookup, 0);
    if (term->kind < TERM_FIRST_NUMERIC)
        return evaluate_any(term, run);
    const Number number = reckon(term, run);
    return (Value){number.kind, number.rate, .whole = number.bits};
}

ARITHMETIC Value at_rate(Value value, double rate)
{
    value.rate = (float)rate;
    return value;
}

static void hold_for(Evaluation *run, double seconds)
{
    /* Written so that what is not a number counts as no time. */
    if (!(seconds >= run->steady_seconds))
        run->steady_seconds = seconds > 0 ? seconds : 0;
}

/* The result holds until `a` and `b` meet. */
ARITHMETIC void hold_until_meeting(Evaluation *run, Value a, Value b)
{
    if (a.rate == b.rate)
        return;
    const double seconds = (value_double(b) - value_double(a)) / ((double)a.rate - b.rate);
    if (!(seconds < 0))
        hold_for(run, seconds);
}

/* The result holds until `number` reaches `offset` past a multiple of `step`. */
ARITHMETIC void hold_until_step(Evaluation *run, Value number, double step, double offset)
{
    if (number.rate == 0 || run->steady_seconds == 0)
        return;
    const double steps = (value_double(number) - offset) / step;
    const double passed = steps - floor(steps);
    /* Within a rounding of a step it may be on either side, and a half may have gone either way. */
    const bool on_edge = passed == 0 ? offset != 0 : MIN(passed, 1 - passed) < 1e-9;
    hold_for(run,
             on_edge ? 0 : (number.rate > 0 ? 1 - passed : passed) * step / fabsf(number.rate));
}

ARITHMETIC Value as_number(Value value, Evaluation *run)
{
    if (G_UNLIKELY(value.kind == VALUE_TEXT)) {
        value = value_written(value.text, '.');
        if (value.kind == VALUE_TEXT && *value.text)
            run->fault = "a text is used as a number";
        if (value.kind == VALUE_TEXT)
            return value_whole(0);
    }
    value.text = NULL;
    return value;
}

ARITHMETIC Value number_of(const Term *term, Evaluation *run)
{
    char *const scratch = run->scratch;
    const Value number = as_number(evaluate(term, run), run);
    run->scratch = scratch;
    return number;
}

static int64_t whole_of(const Term *term, Evaluation *run)
{
    const Value number = number_of(term, run);

    hold_until_step(run, number, 1, 0);
    return value_nearest_whole(value_floor(number));
}

static bool holds(const Term *term, Evaluation *run)
{
    char *const scratch = run->scratch;
    const Value value = evaluate(term, run);
    run->scratch = scratch;
    hold_until_meeting(run, value, value_whole(0));
    return value_is_true(value);
}

static const char *text_of(const Term *term, Evaluation *run, char room[VALUE_NUMBER_BYTES])
{
    const Value value = evaluate(term, run);
    if (value.rate != 0)
        hold_for(run, 0);
    return value_spell(value, room);
}

/* Adds to the text of `length` bytes at `start`, as far as there is room. Returns the new length.
 */
static size_t append(Evaluation *run, char *start, size_t length, const char *text)
{
    const size_t room = MIN((size_t)(run->scratch_end - start), LIMIT_TEXT_BYTES);
    length += text_copy(start + length, room - length, text);
    /* The last byte is never given away, so there is always room for an empty text. */
    run->scratch = MIN(start + length + 1, run->scratch_end - 1);
    return length;
}

static Value join(const Term *term, Evaluation *run)
{
    char *const start = run->scratch;
    size_t length = 0;
    for (const Term *piece = term->first; piece; piece = piece->next) {
        char room[VALUE_NUMBER_BYTES];
        length = append(run, start, length, text_of(piece, run, room));
    }
    return value_text(start);
}

static Value take_left(const Term *term, Evaluation *run)
{
    char room[VALUE_NUMBER_BYTES];
    char *const start = run->scratch;
    append(run, start, 0, text_of(term->first, run, room));
    char *end = start;
    for (int64_t letters = whole_of(term->first->next, run); letters > 0 && *end; letters--)
        end = g_utf8_find_next_char(end, NULL);
    *end = '\0';
    return value_text(start);
}

static Value measure(const Term *term, Evaluation *run)
{
    char room[VALUE_NUMBER_BYTES];
    return value_whole(g_utf8_strlen(text_of(term->first, run, room), -1));
}

/* A cell that is blank, or says "ask us", has no decimals to show and stays as it is. */
G_GNUC_NO_INLINE static Value apply_format(const Term *term, Evaluation *run)
{
    const Format *const format = &term->format;
    char *const start = run->scratch;
    Value value = evaluate(term->first, run);
    if (value.kind == VALUE_TEXT && (value = value_written(value.text, '.')).kind == VALUE_TEXT)
        return value;
    value.text = NULL;
    if (format->time) {
        hold_until_step(run, value, format->period_seconds, 0);
    } else if (value.rate != 0) {
        const double step =
            pow(10, format->decimals < 0 ? -FORMAT_MAX_DECIMALS : -format->decimals);
        hold_until_step(run, value, step, step / 2);
    }
    char text[FORMAT_BYTES];
    format_apply(format, value, text);
    append(run, start, 0, text);
    return value_written(start, '.');
}

ARITHMETIC Value compare(const Term *term, Evaluation *run)
{
    char *const scratch = run->scratch;
    const Value a = evaluate(term->first, run);
    const Value b = evaluate(term->first->next, run);
    if (a.rate != b.rate)
        hold_until_meeting(run, a.kind == VALUE_TEXT ? value_written(a.text, '.') : a,
                           b.kind == VALUE_TEXT ? value_written(b.text, '.') : b);
    const int order = a.kind == VALUE_WHOLE && b.kind == VALUE_WHOLE
                          ? (a.whole > b.whole) - (a.whole < b.whole)
                          : value_compare(a, b);
    run->scratch = scratch;
    const TermKind kind = term->kind;
    if (order == 0)
        return value_whole(kind == TERM_EQUAL || kind == TERM_AT_MOST || kind == TERM_AT_LEAST);
    return value_whole(
        kind == TERM_UNEQUAL ||
        (order < 0 ? kind == TERM_LESS || kind == TERM_AT_MOST : kind >= TERM_AT_LEAST));
}

static Value choose(const Term *term, Evaluation *run)
{
    const Value place = number_of(term->first, run);
    hold_until_step(run, place, 1, 0);
    int64_t left = value_nearest_whole(value_floor(place));
    for (const Term *choice = term->first->next; choice && left > 0; choice = choice->next) {
        if (--left == 0)
            return evaluate(choice, run);
    }
    run->fault = "choose() has nothing in that place";
    return value_text("");
}

ARITHMETIC Value divide(TermKind kind, Value a, Value b, Evaluation *run)
{
    if (b.rate != 0)
        hold_for(run, 0);
    if (!value_is_true(b)) {
        run->fault = "a division by zero";
        return value_whole(0);
    }
    if (kind == TERM_DIVIDE)
        return at_rate(value_divide(a, b), a.rate / value_double(b));
    hold_until_step(run, value_double(b) < 0 ? at_rate(value_negate(a), -a.rate) : a,
                    fabs(value_double(b)), 0);
    return at_rate(value_remainder(a, b), a.rate);
}

ARITHMETIC Value calculate(const Term *term, Evaluation *run)
{
    const Value a = number_of(term->first, run);
    const Value b = number_of(term->first->next, run);
    switch (term->kind) {
    case TERM_ADD:
        return at_rate(value_add(a, b), a.rate + b.rate);
    case TERM_SUBTRACT:
        return at_rate(value_add(a, value_negate(b)), a.rate - b.rate);
    case TERM_MULTIPLY:
        if (a.rate != 0 && b.rate != 0)
            hold_for(run, 0);
        return at_rate(value_multiply(a, b), a.rate * value_double(b) + b.rate * value_double(a));
    default:
        return divide(term->kind, a, b, run);
    }
}

static Value pick_extreme(const Term *term, Evaluation *run)
{
    Value best = number_of(term->first, run);
    for (const Term *operand = term->first->next; operand; operand = operand->next) {
        const Value other = number_of(operand, run);
        hold_until_meeting(run, best, other);
        if ((value_compare(other, best) < 0) == (term->kind == TERM_MIN))
            best = other;
    }
    return best;
}

static Value round_off(const Term *term, Evaluation *run)
{
    const Value number = number_of(term->first, run);
    const int64_t asked = term->first->next ? whole_of(term->first->next, run) : 0;
    const int decimals = (int)CLAMP(asked, -FORMAT_MAX_DECIMALS, FORMAT_MAX_DECIMALS);
    if (number.rate != 0)
        hold_until_step(run, number, pow(10, -decimals), pow(10, -decimals) / 2);
    return value_round(number, decimals);
}

static Value transform(const Term *term, Evaluation *run)
{
    const Value number = number_of(term->first, run);
    if (term->kind == TERM_FLOOR) {
        hold_until_step(run, number, 1, 0);
        return value_floor(number);
    }
    if (term->kind == TERM_ABS)
        hold_until_meeting(run, number, value_whole(0));
    const bool negates =
        term->kind == TERM_NEGATE || (term->kind == TERM_ABS && value_double(number) < 0);
    return negates ? at_rate(value_negate(number), -number.rate) : number;
}

static Value draw(const Term *term, Evaluation *run)
{
    const int64_t a = whole_of(term->first, run);
    const int64_t b = whole_of(term->first->next, run);
    const uint64_t low = (uint64_t)MIN(a, b);
    const uint64_t choices = (uint64_t)MAX(a, b) - low + 1;
    const uint64_t bits = random_next(run->random);
    return value_whole((int64_t)(low + (choices ? bits % choices : bits)));
}

/* For a term that may give a text. */
static Value evaluate_any(const Term *term, Evaluation *run)
{
    const Term *const first = term->first;
    switch (term->kind) {
    case TERM_LOOKUP:
        return run->read(run, term->lookup, whole_of(first, run));
    case TERM_FORMAT:
        return apply_format(term, run);
    case TERM_JOIN:
        return join(term, run);
    case TERM_IF:
        return evaluate(holds(first, run) ? first->next : first->next->next, run);
    case TERM_CHOOSE:
        return choose(term, run);
    default:
        return take_left(term, run);
    }
}

ARITHMETIC Number pack(Value value)
{
    return (Number){value.kind, value.rate, value.whole};
}

/* For a term that always gives a number. */
static Number reckon(const Term *term, Evaluation *run)
{
    const Term *const first = term->first;
    switch (term->kind) {
    case TERM_OR:
        return pack(value_whole(holds(first, run) || holds(first->next, run)));
    case TERM_AND:
        return pack(value_whole(holds(first, run) && holds(first->next, run)));
    case TERM_NOT:
        return pack(value_whole(!holds(first, run)));
    case TERM_LESS ... TERM_MORE:
        return pack(compare(term, run));
    case TERM_ADD ... TERM_REMAINDER:
        return pack(calculate(term, run));
    case TERM_MIN:
    case TERM_MAX:
        return pack(pick_extreme(term, run));
    case TERM_ROUND:
        return pack(round_off(term, run));
    case TERM_LEN:
        return pack(measure(term, run));
    case TERM_RANDOM:
        return pack(draw(term, run));
    default:
        return pack(transform(term, run));
    }
}

Value formula_evaluate(const Formula *formula, Evaluation *evaluation)
{
    const Value value = evaluate(formula->root, evaluation);
    if (value.rate != 0)
        hold_for(evaluation, 0);
    return at_rate(value, 0);
}

Value formula_number(const Formula *formula, Evaluation *evaluation)
{
    const Value number = number_of(formula->root, evaluation);
    if (number.rate != 0)
        hold_for(evaluation, 0);
    return at_rate(number, 0);
}

bool formula_holds(const Formula *formula, Evaluation *evaluation)
{
    return holds(formula->root, evaluation);
}
