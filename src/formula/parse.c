/* Text to a tree of terms, by recursive descent. After a mistake the parser only unwinds. */
#include <string.h>

#include "base/error.h"
#include "base/nearest.h"
#include "formula/term.h"

typedef struct {
    Formula *formula;
    GPtrArray *lookups;
    const char *at;
    int nesting;
    char *mistake; /* the first */
} Parser;

/* Loosest first. */
typedef enum {
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARE,
    LEVEL_JOIN,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_SIGN,
} Level;

/* One that starts another comes after it. */
static const struct {
    const char *mark;
    Level level;
    TermKind kind;
} operators[] = {
    {"or", LEVEL_OR, TERM_OR},           {"and", LEVEL_AND, TERM_AND},
    {"<=", LEVEL_COMPARE, TERM_AT_MOST}, {">=", LEVEL_COMPARE, TERM_AT_LEAST},
    {"==", LEVEL_COMPARE, TERM_EQUAL},   {"!=", LEVEL_COMPARE, TERM_UNEQUAL},
    {"<", LEVEL_COMPARE, TERM_LESS},     {">", LEVEL_COMPARE, TERM_MORE},
    {"&", LEVEL_JOIN, TERM_JOIN},        {"+", LEVEL_SUM, TERM_ADD},
    {"-", LEVEL_SUM, TERM_SUBTRACT},     {"*", LEVEL_PRODUCT, TERM_MULTIPLY},
    {"/", LEVEL_PRODUCT, TERM_DIVIDE},   {"%", LEVEL_PRODUCT, TERM_REMAINDER},
};

static const struct {
    const char *name, *arguments;
    TermKind kind;
    int fewest, most;
} functions[] = {
    {"if", "test, a, b", TERM_IF, 3, 3},
    {"choose", "place, first, second", TERM_CHOOSE, 2, G_MAXINT},
    {"min", "a, b", TERM_MIN, 1, G_MAXINT},
    {"max", "a, b", TERM_MAX, 1, G_MAXINT},
    {"round", "number", TERM_ROUND, 1, 2},
    {"floor", "number", TERM_FLOOR, 1, 1},
    {"abs", "number", TERM_ABS, 1, 1},
    {"len", "text", TERM_LEN, 1, 1},
    {"left", "text, letters", TERM_LEFT, 2, 2},
    {"number", "text", TERM_NUMBER, 1, 1},
    {"random", "low, high", TERM_RANDOM, 2, 2},
    {"count", "TABLE or LAYER", TERM_LOOKUP, 1, 1},
    {"sum", "TABLE.column or LAYER.name", TERM_LOOKUP, 1, 1},
};

/* What people bring from other languages and from word processors. */
static const struct {
    const char *typed, *cure;
} habits[] = {
    {"&&", "and"}, {"||", "or"}, {"<>", "!="}, {"=>", ">="}, {"=<", "<="}, {"=", "=="},
    {"!", "not"},  {";", ","},   {"\"", "'"},  {"‘", "'"},   {"’", "'"},   {"“", "'"},
    {"”", "'"},    {"×", "*"},   {"÷", "/"},   {"−", "-"},   {"–", "-"},
};

static void *keep(Parser *parser, void *block)
{
    g_ptr_array_add(parser->formula->blocks, block);
    return block;
}

static Term *new_term(Parser *parser, TermKind kind, const char *start, Term *first)
{
    Term *const term = keep(parser, g_new(Term, 1));
    *term = (Term){kind, first, .start = (int)(start - parser->formula->text),
                   .end = (int)(parser->at - parser->formula->text)};
    return term;
}

static Term *new_constant(Parser *parser, const char *start, Value value)
{
    Term *const term = new_term(parser, TERM_CONSTANT, start, NULL);
    term->constant = value;
    return term;
}

/* Returns a term to stand in for what could not be read. */
G_GNUC_PRINTF(2, 3) static Term *fail(Parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!parser->mistake)
        parser->mistake = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    parser->at += strlen(parser->at);
    return new_constant(parser, parser->at, value_whole(0));
}

static const char *skip_spaces(const char *text)
{
    while (g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return text;
}

static bool starts_name(const char *text)
{
    return *text == '_' || g_unichar_isalpha(g_utf8_get_char(text));
}

static const char *skip_name(const char *text)
{
    for (gunichar c; (c = g_utf8_get_char(text)); text = g_utf8_next_char(text)) {
        if (!g_unichar_isalnum(c) && !g_unichar_ismark(c) && c != '_' && c != '-')
            break;
    }
    return text;
}

static int find_habit(const char *text)
{
    for (size_t i = 0;
         i < G_N_ELEMENTS(habits) && !g_str_has_prefix(text, "==") && !g_str_has_prefix(text, "!=");
         i++) {
        if (g_str_has_prefix(text, habits[i].typed))
            return (int)i;
    }
    return -1;
}

/* Passes a mark, or a whole word in any letter case, if that comes next. */
static bool accept(Parser *parser, const char *mark)
{
    const char *const next = skip_spaces(parser->at);
    const size_t length = strlen(mark);
    if (g_ascii_strncasecmp(next, mark, length) != 0 || find_habit(next) >= 0 ||
        (starts_name(mark) && skip_name(next) != next + length))
        return false;
    parser->at = next + length;
    return true;
}

static Term *fail_expecting(Parser *parser, const char *wanted)
{
    const char *const next = skip_spaces(parser->at);
    const int habit = find_habit(next);
    if (habit >= 0)
        return fail(parser, "write %s in place of %s", habits[habit].cure, habits[habit].typed);
    if (!*next || *next == '}')
        return fail(parser, "it ends too soon; add %s", wanted);
    const char *const end = MAX(skip_name(next), g_utf8_next_char(next));
    return fail(parser, "\"%.*s\" is out of place; write %s there", (int)(end - next), next,
                wanted);
}

static void expect(Parser *parser, const char *mark)
{
    if (accept(parser, mark))
        return;
    g_autofree char *wanted = g_strdup_printf("an operator or %s", mark);
    fail_expecting(parser, wanted);
}

static const char *take_name(Parser *parser)
{
    const char *const start = skip_spaces(parser->at);
    parser->at = skip_name(start);
    if (parser->at == start)
        fail_expecting(parser, "a name");
    return keep(parser, g_strndup(start, skip_name(start) - start));
}

static Term *parse_level(Parser *parser, Level level);

static Term *parse_nested(Parser *parser, Level level)
{
    if (parser->nesting == LIMIT_FORMULA_NESTING)
        return fail(parser, "it is nested past the limit of %d deep; keep a part in a counter",
                    LIMIT_FORMULA_NESTING);
    parser->nesting++;
    Term *const term = parse_level(parser, level);
    parser->nesting--;
    return term;
}

/* The format, if a colon comes next, runs up to `closer`. */
static Term *parse_format(Parser *parser, Term *term, const char *closer)
{
    if (!accept(parser, ":"))
        return term;
    const size_t length = strcspn(parser->at, closer);
    const char *const text = keep(parser, g_strndup(parser->at, length));
    g_autoptr(GError) error = NULL;
    parser->at += length;
    Term *const formatted =
        new_term(parser, TERM_FORMAT, parser->formula->text + term->start, term);
    return format_parse(text, &formatted->format, &error) ? formatted
                                                          : fail(parser, "%s", error->message);
}

static Term *parse_number(Parser *parser)
{
    const char *const start = parser->at;
    parser->at += *start == '-';
    parser->at += strspn(parser->at, "0123456789.");
    g_autofree char *digits = g_strndup(start, parser->at - start);
    Value number = value_written(digits, '.');
    if (number.kind == VALUE_TEXT)
        return fail(parser, "%.40s is not a number of up to 18 digits; put a code in 'quotes'",
                    digits);
    number.text = NULL;
    return new_constant(parser, start, number);
}

/* Two quotes inside it are one. */
static Term *parse_quoted(Parser *parser)
{
    const char *const start = parser->at++;
    g_autoptr(GString) text = g_string_new(NULL);
    for (; *parser->at != '\'' || *++parser->at == '\''; parser->at++) {
        if (!*parser->at)
            return fail(parser, "a text has no closing quote; add ', and write '' for one inside");
        g_string_append_c(text, *parser->at);
    }
    return new_constant(parser, start, value_text(keep(parser, g_strdup(text->str))));
}

static Term *new_lookup(Parser *parser, const char *start, Lookup lookup, Term *row)
{
    Term *const term = new_term(parser, TERM_LOOKUP, start, row);
    Lookup *const kept = keep(parser, g_memdup2(&lookup, sizeof lookup));
    g_ptr_array_add(parser->lookups, kept);
    term->lookup = kept;
    return term;
}

static Term *parse_lookup(Parser *parser, const char *start, const char *name)
{
    Lookup lookup = {LOOKUP_NAME, .name = name};
    Term *row = NULL;
    if (accept(parser, "[")) {
        lookup.kind = LOOKUP_CELL;
        row = parse_nested(parser, LEVEL_OR);
        expect(parser, "]");
        if (*parser->at != '.')
            return fail(parser, "a cell needs its column, like %s[1].name", name);
    } else if (*parser->at == '.' && g_ascii_isdigit(parser->at[1])) {
        char *end;
        const guint64 rank = g_ascii_strtoull(parser->at + 1, &end, 10);
        lookup.kind = LOOKUP_RANK;
        lookup.rank = (int)MIN(rank, G_MAXINT);
        parser->at = end;
    } else if (*parser->at == '.') {
        lookup.kind = LOOKUP_MEMBER;
    }
    if (*parser->at == '.') {
        parser->at++;
        lookup.member = take_name(parser);
    }
    return new_lookup(parser, start, lookup, row);
}

static Term *refuse_function(Parser *parser, const char *name)
{
    Nearest nearest = {.typed = name};
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        nearest_offer(&nearest, functions[i].name);
        g_string_append_printf(list, "%s%s", i ? ", " : "", functions[i].name);
    }
    if (strchr(name, '-'))
        return fail(parser, "unknown function \"%s\"; to subtract, put spaces round the -", name);
    if (nearest.best)
        return fail(parser, "unknown function \"%s\"; did you mean \"%s\"?", name, nearest.best);
    return fail(parser, "unknown function \"%s\"; use one of %s", name, list->str);
}

static Term *parse_call(Parser *parser, const char *start, const char *name)
{
    size_t i = 0;
    while (i < G_N_ELEMENTS(functions) && g_ascii_strcasecmp(name, functions[i].name) != 0)
        i++;
    if (i == G_N_ELEMENTS(functions))
        return refuse_function(parser, name);
    if (functions[i].kind == TERM_LOOKUP) {
        const bool sums = g_str_equal(functions[i].name, "sum");
        Lookup lookup = {sums ? LOOKUP_SUM : LOOKUP_COUNT, .name = take_name(parser)};
        if (sums && accept(parser, "."))
            lookup.member = take_name(parser);
        if ((sums && !lookup.member) || !accept(parser, ")"))
            return fail(parser, "write %s(%s)", functions[i].name, functions[i].arguments);
        return new_lookup(parser, start, lookup, NULL);
    }

    Term *first = NULL;
    int count = 0;
    for (Term **last = &first; count ? accept(parser, ",") : *skip_spaces(parser->at) != ')';
         last = &(*last)->next, count++)
        *last = parse_nested(parser, LEVEL_OR);
    expect(parser, ")");
    if (count < functions[i].fewest || count > functions[i].most)
        return fail(parser, "write %s(%s)", functions[i].name, functions[i].arguments);
    parser->formula->is_random |= functions[i].kind == TERM_RANDOM;
    return new_term(parser, functions[i].kind, start, first);
}

static Term *parse_operand(Parser *parser)
{
    const char *const start = parser->at = skip_spaces(parser->at);
    const char *const digits = start + (*start == '-');
    if (g_ascii_isdigit(digits[*digits == '.']))
        return parse_number(parser);
    if (*start == '\'')
        return parse_quoted(parser);
    if (accept(parser, "-"))
        return new_term(parser, TERM_NEGATE, start, parse_nested(parser, LEVEL_SIGN));
    if (accept(parser, "+"))
        return parse_nested(parser, LEVEL_SIGN);
    if (accept(parser, "(")) {
        Term *const inner = parse_format(parser, parse_nested(parser, LEVEL_OR), ")}");
        expect(parser, ")");
        return inner;
    }
    if (!starts_name(start))
        return fail_expecting(parser, "a number, a name or a 'text'");
    const char *const name = take_name(parser);
    return accept(parser, "(") ? parse_call(parser, start, name)
                               : parse_lookup(parser, start, name);
}

/* With nothing to deny after it, `not` is a counter's name. */
static Term *parse_not(Parser *parser)
{
    const char *const start = skip_spaces(parser->at);
    if (accept(parser, "not") && !strchr("}):,.<>=!&*/%", *skip_spaces(parser->at)))
        return new_term(parser, TERM_NOT, start, parse_nested(parser, LEVEL_NOT));
    parser->at = start;
    return parse_level(parser, LEVEL_COMPARE);
}

static bool accept_operator(Parser *parser, Level level, TermKind *kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (operators[i].level == level && accept(parser, operators[i].mark)) {
            *kind = operators[i].kind;
            return true;
        }
    }
    return false;
}

static Term *parse_level(Parser *parser, Level level)
{
    if (level == LEVEL_NOT)
        return parse_not(parser);
    if (level == LEVEL_SIGN)
        return parse_operand(parser);
    const char *const start = skip_spaces(parser->at);
    Term *left = parse_level(parser, level + 1);
    TermKind kind;
    for (int count = 0; accept_operator(parser, level, &kind); count++) {
        if (level == LEVEL_COMPARE && count > 0)
            return fail(parser, "comparisons do not chain; write a < b and b < c");
        left->next = parse_level(parser, level + 1);
        left = new_term(parser, kind, start, left);
    }
    return left;
}

/* Up to the next {formula} or the end, with doubled braces made single. */
static Term *parse_words(Parser *parser)
{
    const char *const start = parser->at;
    g_autoptr(GString) words = g_string_new(NULL);
    for (const char *at; *(at = parser->at) && (*at != '{' || at[1] == '{');) {
        g_string_append_c(words, *at);
        parser->at += strchr("{}", *at) && at[1] == *at ? 2 : 1;
    }
    return new_constant(parser, start, value_text(keep(parser, g_strdup(words->str))));
}

static Term *parse_piece(Parser *parser)
{
    if (*parser->at != '{' || parser->at[1] == '{')
        return parse_words(parser);
    if (!strchr(parser->at, '}') || *skip_spaces(parser->at + 1) == '}')
        return fail(parser, "a { starts no value; write {name} for a counter, or {{ for a brace");
    parser->at++;
    Term *const term = parse_format(parser, parse_level(parser, LEVEL_OR), "}");
    expect(parser, "}");
    return term;
}

static Term *parse_pieces(Parser *parser)
{
    Term *const first = parse_piece(parser);
    for (Term *last = first; *parser->at; last = last->next)
        last->next = parse_piece(parser);
    return first->next ? new_term(parser, TERM_JOIN, parser->formula->text, first) : first;
}

static Term *parse_whole(Parser *parser)
{
    Term *const term = parse_format(parser, parse_level(parser, LEVEL_OR), "");
    return *skip_spaces(parser->at) ? fail_expecting(parser, "an operator") : term;
}

static Formula *parse(const char *text, Term *(*parse_root)(Parser *parser), GError **error)
{
    if (strlen(text) > LIMIT_TEXT_BYTES || !g_utf8_validate(text, -1, NULL)) {
        error_set(error, "it must be UTF-8 text within the limit of %d bytes", LIMIT_TEXT_BYTES);
        return NULL;
    }
    g_autoptr(Formula) formula = g_new0(Formula, 1);
    Parser parser = {formula, .lookups = g_ptr_array_new()};
    formula->blocks = g_ptr_array_new_with_free_func(g_free);
    formula->text = parser.at = keep(&parser, g_strdup(text));
    formula->root = parse_root(&parser);
    formula->lookup_count = (int)parser.lookups->len;
    formula->lookups = keep(&parser, g_ptr_array_free(parser.lookups, FALSE));
    if (!parser.mistake)
        return g_steal_pointer(&formula);
    error_set(error, "%s", (const char *)keep(&parser, parser.mistake));
    return NULL;
}

Formula *formula_parse(const char *text, GError **error)
{
    return parse(text, parse_whole, error);
}

Formula *formula_parse_text(const char *text, GError **error)
{
    return parse(text, parse_pieces, error);
}

void formula_free(Formula *formula)
{
    if (!formula)
        return;
    g_ptr_array_unref(formula->blocks);
    g_free(formula);
}

const char *formula_find_end(const char *text)
{
    for (bool quoted = false; *text; text++) {
        quoted ^= *text == '\'';
        if (*text == '}' && !quoted)
            return text;
    }
    return NULL;
}
