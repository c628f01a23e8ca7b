#include "show/syntax.h"

#include <math.h>
#include <string.h>

#include "show/bounds.h"
#include "show/node.h"
#include "show/tokens.h"

#define SUBGROUP_MEMBERS 256

typedef enum {
    WANT_NAME,      /* in a group, between settings */
    WANT_EQUALS,    /* after a name */
    WANT_VALUE,     /* after =, an opening bracket or a comma in a list */
    WANT_SEPARATOR, /* after a value */
} Want;

/* A bracket that is open. The file itself is the first, with no bracket. */
typedef struct {
    char bracket;
    int line;
    int count;
    TokenKind item_kind;
    GHashTable *name_lines; /* kept for the next group at this depth */
} Level;

typedef struct {
    const char *file;
    Problems *problems;
    Tokenizer tokenizer;
    Token token, previous, name;
    Token lost_color; /* stood where a value was due */
    Want want;
    Level levels[LIMIT_NESTING + 1];
    int depth;
    GString *output;
    GArray *lines;
} Screen;

static bool is_mark(const Token *token, const char *marks)
{
    return token->kind == TOKEN_MARK && strchr(marks, *token->text);
}

static bool in_group(const Screen *screen)
{
    return screen->depth == 0 || screen->levels[screen->depth].bracket == '{';
}

static char closer_of(char bracket)
{
    return bracket == '{' ? '}' : bracket == '(' ? ')' : ']';
}

static char *quote_token(const Token *token)
{
    if (token->kind == TOKEN_END)
        return g_strdup("the end of the file");
    const int quotes = token->kind == TOKEN_STRING;
    g_autofree char *text = g_strndup(token->text + quotes, token->length - 2 * quotes);
    return quote_excerpt(text);
}

/* A lost quote shows only later on, so it takes the blame for whatever went wrong then. */
G_GNUC_PRINTF(3, 4) static bool refuse(Screen *screen, int line, const char *format, ...)
{
    const Token *color = &screen->lost_color;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (color->text)
        problems_add(screen->problems, (Origin){screen->file, color->line},
                     "a colour needs quotes, as # starts a comment; write \"%.*s\"", color->length,
                     color->text);
    else if (screen->tokenizer.long_string_last_line == screen->token.line &&
             screen->token.kind != TOKEN_END)
        problems_add(screen->problems,
                     (Origin){screen->file, screen->tokenizer.long_string_first_line},
                     "%s (what starts here runs on to line %d, where: %s)", token_unclosed_quote,
                     screen->token.line, message);
    else
        problems_add(screen->problems, (Origin){screen->file, line}, "%s", message);
    return false;
}

static bool refuse_token(Screen *screen, const char *expected)
{
    g_autofree char *found = quote_token(&screen->token);
    const int line = screen->token.kind == TOKEN_END ? screen->previous.line : screen->token.line;
    return refuse(screen, line, "syntax error: expected %s, but found %s", expected, found);
}

/* What word processors and East Asian keyboards put in place of the plain marks. */
static bool check_lookalikes(Screen *screen)
{
    static const char *const lookalikes[][2] = {
        {"“", "\""}, {"”", "\""}, {"„", "\""}, {"‘", "\""}, {"'", "\""}, {"，", ","}, {"；", ";"},
        {"（", "("}, {"）", ")"}, {"＝", "="}, {"：", "="}, {"−", "-"},  {"–", "-"},  {"　", " "},
    };
    const Token *token = &screen->token;
    for (size_t i = 0; token->kind == TOKEN_WORD && i < G_N_ELEMENTS(lookalikes); i++) {
        const char *odd = lookalikes[i][0], *plain = lookalikes[i][1];
        if (!memmem(token->text, token->length, odd, strlen(odd)))
            continue;
        if (*plain == '"')
            return refuse(screen, token->line, "%s does not work as a quote; use a plain \"", odd);
        return refuse(screen, token->line, "\"%s\" is not understood; type a plain \"%s\"", odd,
                      plain);
    }
    return true;
}

/* Text pasted from a page or a terminal brings these along. */
static bool check_invisibles(Screen *screen)
{
    const Token *token = &screen->token;
    for (int i = 0; token->kind == TOKEN_WORD && i < token->length; i++) {
        const gunichar letter = g_utf8_get_char_validated(token->text + i, token->length - i);
        if (g_unichar_validate(letter) && (!g_unichar_isprint(letter) || g_unichar_isspace(letter)))
            return refuse(screen, token->line,
                          "this line has an invisible character (U+%04X); type it again", letter);
    }
    return true;
}

static bool is_name(const Token *token)
{
    if (token->kind != TOKEN_WORD || (!g_ascii_isalpha(*token->text) && *token->text != '*'))
        return false;
    for (int i = 1; i < token->length; i++) {
        if (!g_ascii_isalnum(token->text[i]) && !strchr("-_*", token->text[i]))
            return false;
    }
    return strncmp(token->text, SYNTAX_SUBGROUP_PREFIX, strlen(SYNTAX_SUBGROUP_PREFIX)) != 0;
}

static bool refuse_name(Screen *screen)
{
    const Token *token = &screen->token;
    g_autofree char *found = quote_token(token);
    if (token->kind == TOKEN_MARK)
        return refuse_token(screen, "a setting, like name = value;");
    if (is_mark(&screen->previous, ",") && token->kind != TOKEN_WORD)
        return refuse(screen, token->line,
                      "syntax error: %s follows a comma; several values need brackets, like "
                      "(1, 2), and a fraction needs a point, like 0.5",
                      found);
    if (token->kind == TOKEN_STRING)
        return refuse(screen, token->line,
                      "syntax error: expected a name, but found %s in quotes; write name = value; "
                      "and look for a stray quote",
                      found);
    return refuse(screen, token->line,
                  "syntax error: %s cannot be a name; start with a letter from a to z, and go on "
                  "with such letters, digits, - and _",
                  found);
}

static bool take_name(Screen *screen)
{
    const Token *token = &screen->token;
    Level *level = &screen->levels[screen->depth];
    if (!is_name(token))
        return refuse_name(screen);
    if (!level->name_lines)
        level->name_lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *name = g_strndup(token->text, token->length);
    const int first_line = GPOINTER_TO_INT(g_hash_table_lookup(level->name_lines, name));
    if (first_line)
        return refuse(screen, token->line,
                      "\"%s\" is written twice, first on line %d; remove or rename the duplicate",
                      name, first_line);

    if (level->count > 0 && level->count % SUBGROUP_MEMBERS == 0)
        g_string_append_printf(screen->output, "%s " SYNTAX_SUBGROUP_PREFIX "%d={",
                               level->count > SUBGROUP_MEMBERS ? "}" : "", level->count);
    level->count++;
    g_string_append_c(screen->output, ' ');
    g_string_append(screen->output, name);
    g_hash_table_insert(level->name_lines, g_steal_pointer(&name), GINT_TO_POINTER(token->line));
    screen->name = *token;
    screen->want = WANT_EQUALS;
    return true;
}

static bool take_equals(Screen *screen)
{
    if (!is_mark(&screen->token, "=:"))
        return refuse(screen, screen->name.line,
                      "syntax error: expected = and a value after \"%.*s\"", screen->name.length,
                      screen->name.text);
    g_string_append_c(screen->output, '=');
    screen->want = WANT_VALUE;
    return true;
}

static bool take_closer(Screen *screen)
{
    const Token *token = &screen->token;
    Level *level = &screen->levels[screen->depth];
    const char closer = closer_of(level->bracket);
    if (screen->depth == 0 && token->kind != TOKEN_END)
        return refuse(screen, token->line,
                      "syntax error: this %c closes nothing; remove it, or "
                      "look for one too many above",
                      *token->text);
    if (screen->depth > 0 && token->kind == TOKEN_END)
        return refuse(screen, level->line, "syntax error: the %c here is never closed; add a %c",
                      level->bracket, closer);
    if (screen->depth > 0 && *token->text != closer)
        return refuse(screen, token->line,
                      "syntax error: expected %c to close the %c of line %d, but found %c", closer,
                      level->bracket, level->line, *token->text);
    if (!in_group(screen) && is_mark(&screen->previous, ","))
        return refuse(screen, screen->previous.line,
                      "a list cannot end with a comma; remove the trailing comma before the %c",
                      closer);

    if (in_group(screen) && level->count > SUBGROUP_MEMBERS)
        g_string_append_c(screen->output, '}');
    if (level->name_lines)
        g_hash_table_remove_all(level->name_lines);
    if (screen->depth > 0) {
        g_string_append_c(screen->output, closer == '}' ? '}' : ')');
        screen->depth--;
    }
    screen->want = WANT_SEPARATOR;
    return true;
}

static bool take_opener(Screen *screen)
{
    if (screen->depth == LIMIT_NESTING)
        return refuse(screen, screen->token.line,
                      "brackets are nested past the limit of %d deep; close some", LIMIT_NESTING);
    Level *level = &screen->levels[++screen->depth];
    *level = (Level){*screen->token.text, screen->token.line, .name_lines = level->name_lines};
    g_string_append_c(screen->output, in_group(screen) ? '{' : '(');
    screen->want = in_group(screen) ? WANT_NAME : WANT_VALUE;
    return true;
}

static bool check_array_item(Screen *screen)
{
    Level *level = &screen->levels[screen->depth];
    if (level->count++ == 0)
        level->item_kind = screen->token.kind;
    if (screen->token.kind == TOKEN_MARK)
        return refuse(screen, screen->token.line,
                      "[ ] cannot hold groups or lists; use round brackets ( ) in its place");
    if (screen->token.kind != level->item_kind)
        return refuse(screen, screen->token.line,
                      "[ ] cannot mix kinds of value, not even 1 and 2.5; use round brackets "
                      "(parentheses), like (1, 2.5)");
    return true;
}

static bool refuse_bare_word(Screen *screen)
{
    const Token *token = &screen->token;
    g_autofree char *found = quote_token(token);
    Tokenizer ahead = screen->tokenizer;
    const Token next = tokenizer_next(&ahead);
    if (is_mark(&next, "=") && !in_group(screen))
        return refuse(screen, token->line,
                      "syntax error: the setting %s is inside the list of line %d; put { } round "
                      "it, or close the list first",
                      found, screen->levels[screen->depth].line);
    if (is_mark(&next, "="))
        return refuse(screen, screen->name.line,
                      "syntax error: \"%.*s\" has no value after its =", screen->name.length,
                      screen->name.text);
    if (strchr("0123456789+-.", *token->text))
        return refuse(screen, token->line,
                      "syntax error: %s is not a number; write numbers without a unit, sizes like "
                      "(800, 480), and text in quotes",
                      found);
    g_autofree char *word = g_ascii_strdown(token->text, token->length);
    if (g_strv_contains((const char *[]){"yes", "no", "on", "off", NULL}, word))
        return refuse(screen, token->line, "syntax error: write true or false, not %s", word);
    return refuse(screen, token->line,
                  "syntax error: only numbers, true and false go without quotes; write %s", found);
}

static void write_number(GString *output, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    const bool fits_int = fabs(number) <= G_MAXINT32 && number == trunc(number);
    g_string_append(output,
                    g_ascii_formatd(digits, sizeof digits, fits_int ? "%.0f" : "%.17e", number));
}

static bool take_value(Screen *screen)
{
    const Token *token = &screen->token;
    if (token->kind == TOKEN_WORD)
        return refuse_bare_word(screen);
    if (token->kind == TOKEN_END || (token->kind == TOKEN_MARK && !is_mark(token, "{([")))
        return refuse_token(screen, "a value");
    if (screen->levels[screen->depth].bracket == '[' && !check_array_item(screen))
        return false;

    const int line = in_group(screen) ? screen->name.line : token->line;
    g_array_append_val(screen->lines, line);
    if (token->kind == TOKEN_MARK)
        return take_opener(screen);
    if (token->kind == TOKEN_INTEGER || token->kind == TOKEN_DECIMAL)
        write_number(screen->output, token->number);
    else
        g_string_append_len(screen->output, token->text, token->length);
    screen->want = WANT_SEPARATOR;
    return true;
}

static bool take_separator(Screen *screen)
{
    const Token *token = &screen->token;
    const Level *level = &screen->levels[screen->depth];
    if (token->kind == TOKEN_STRING && screen->previous.kind == TOKEN_STRING) {
        /* Strings side by side are one. */
        g_string_append_len(screen->output, token->text, token->length);
    } else if (in_group(screen)) {
        screen->want = WANT_NAME;
        return is_mark(token, ";,") || take_name(screen);
    } else if (is_mark(token, ",")) {
        g_string_append_c(screen->output, ',');
        screen->want = WANT_VALUE;
    } else {
        g_autofree char *found = quote_token(token);
        return refuse(screen, screen->previous.line,
                      "syntax error: expected a comma, or %c to close the list of line %d, but "
                      "found %s",
                      closer_of(level->bracket), level->line, found);
    }
    return true;
}

static bool take_token(Screen *screen)
{
    const Token *token = &screen->token;
    if (token->kind == TOKEN_FAULT)
        return refuse(screen, token->line, "%s", token->fault);
    if (!check_lookalikes(screen) || !check_invisibles(screen))
        return false;
    if (screen->want == WANT_EQUALS)
        return take_equals(screen);
    if (screen->want == WANT_VALUE && in_group(screen))
        return take_value(screen);
    if (token->kind == TOKEN_END || is_mark(token, "})]"))
        return take_closer(screen);
    if (screen->want == WANT_NAME)
        return is_mark(token, ";") || take_name(screen);
    return screen->want == WANT_VALUE ? take_value(screen) : take_separator(screen);
}

static void read_token(Screen *screen)
{
    screen->previous = screen->token;
    screen->tokenizer.color.text = NULL;
    screen->token = tokenizer_next(&screen->tokenizer);

    /* In a list, "#add more here" is an honest comment, but "#add)" is not. */
    const Token *color = &screen->tokenizer.color;
    if (screen->want == WANT_VALUE && color->text && !screen->lost_color.text &&
        (in_group(screen) || strspn(color->text + color->length, ",)]") > 0))
        screen->lost_color = *color;
}

char *syntax_screen(const char *file, const char *text, GArray *lines, Problems *problems)
{
    Screen screen = {.file = file,
                     .problems = problems,
                     .tokenizer = {.next = text, .line = 1},
                     .output = g_string_new(NULL),
                     .lines = lines};
    bool valid;
    do {
        read_token(&screen);
        valid = take_token(&screen);
    } while (valid && screen.token.kind != TOKEN_END);

    for (size_t i = 0; i < G_N_ELEMENTS(screen.levels); i++)
        g_clear_pointer(&screen.levels[i].name_lines, g_hash_table_unref);
    return g_string_free(screen.output, !valid);
}
