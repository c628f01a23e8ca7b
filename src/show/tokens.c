#include "show/tokens.h"

#include <math.h>
#include <string.h>

#define MARKS "=:;,{}()[]"
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define NO_BREAK_SPACE "\xc2\xa0"
#define MAX_NUMBER_LENGTH 400

const char token_unclosed_quote[] = "a quote on this line is never closed; end the text with \"";

static void advance_to(Tokenizer *tokenizer, const char *end)
{
    for (; tokenizer->next < end; tokenizer->next++)
        tokenizer->line += *tokenizer->next == '\n';
}

static Token fault_here(const Tokenizer *tokenizer, const char *fault)
{
    return (Token){.kind = TOKEN_FAULT, .line = tokenizer->line, .fault = fault};
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void note_color(Tokenizer *tokenizer)
{
    const char *text = tokenizer->next;
    const int digits = (int)strspn(text + 1, HEX_DIGITS);
    if (!tokenizer->color.text && (digits == 3 || digits == 6 || digits == 8) &&
        !g_ascii_isalnum(text[1 + digits]))
        tokenizer->color = (Token){.line = tokenizer->line, .text = text, .length = 1 + digits};
}

/* Just past the end of a block comment. NULL if there is none before another comment starts. */
static const char *find_comment_end(const char *text)
{
    for (text += 2; *text; text++) {
        if (starts_with(text, "*/"))
            return text + 2;
        /* Only after a blank, as a pattern for files may have the same two marks. */
        if (g_ascii_isspace(*text) && starts_with(text + 1, "/*") && text[3] != '/')
            break;
    }
    return NULL;
}

/* Returns false at a comment that never ends. */
static bool skip_blanks(Tokenizer *tokenizer)
{
    for (;;) {
        const char *text = tokenizer->next;
        if (g_ascii_isspace(*text)) {
            advance_to(tokenizer, text + 1);
        } else if (starts_with(text, NO_BREAK_SPACE)) {
            tokenizer->next += strlen(NO_BREAK_SPACE);
        } else if (*text == '#' || starts_with(text, "//")) {
            if (*text == '#')
                note_color(tokenizer);
            tokenizer->next = strchrnul(text, '\n');
        } else if (starts_with(text, "/*")) {
            const char *end = find_comment_end(text);
            if (!end)
                return false;
            advance_to(tokenizer, end);
        } else {
            return true;
        }
    }
}

static const char *escape_fault(const char *escape)
{
    if (escape[1] == 'u' && strspn(escape + 2, HEX_DIGITS) >= 4)
        return "\\u codes are not understood; type the character itself, or \\\\ for a backslash";
    if (g_ascii_strncasecmp(escape, "\\x00", 4) == 0)
        return "a text cannot hold \\x00; remove it";
    return NULL;
}

static Token read_string(Tokenizer *tokenizer)
{
    Token token = {.kind = TOKEN_STRING, .line = tokenizer->line, .text = tokenizer->next};
    const char *end = token.text + 1;
    const char *fault = NULL;
    for (; *end != '"'; end++) {
        if (!*end)
            return fault_here(tokenizer, token_unclosed_quote);
        if (*end == '\\' && end[1]) {
            fault = fault ?: escape_fault(end);
            end++;
        }
    }
    if (fault)
        return fault_here(tokenizer, fault);
    advance_to(tokenizer, ++end);
    token.length = (int)(end - token.text);
    if (tokenizer->line == token.line)
        return token;

    /* It ended at what was meant to open the next text; a colour's would pass for a comment. */
    if (*end == '#' || g_ascii_isalnum(*end))
        return (Token){.kind = TOKEN_FAULT, .line = token.line, .fault = token_unclosed_quote};
    if (tokenizer->long_string_last_line != token.line)
        tokenizer->long_string_first_line = token.line;
    tokenizer->long_string_last_line = tokenizer->line;
    return token;
}

/* Always in base ten, unless it starts with 0x: versions of libconfig disagree about 010. */
static void classify_number(Token *token)
{
    char digits[MAX_NUMBER_LENGTH + 1];
    char *end;
    if (token->length > MAX_NUMBER_LENGTH)
        return;
    memcpy(digits, token->text, token->length);
    digits[token->length] = '\0';
    token->number = g_ascii_strtod(digits, &end);
    if (end == digits || (*end && strcmp(end, "L") != 0 && strcmp(end, "LL") != 0))
        return;
    if (isfinite(token->number)) {
        token->kind = strpbrk(digits, ".eE") ? TOKEN_DECIMAL : TOKEN_INTEGER;
    } else {
        token->kind = TOKEN_FAULT;
        token->fault = "this number is far too large; write a smaller one";
    }
}

static bool ends_word(const char *text)
{
    return !*text || g_ascii_isspace(*text) || strchr(MARKS "\"#", *text) ||
           starts_with(text, "//") || starts_with(text, "/*") || starts_with(text, NO_BREAK_SPACE);
}

static bool token_is(const Token *token, const char *word)
{
    return (size_t)token->length == strlen(word) &&
           g_ascii_strncasecmp(token->text, word, token->length) == 0;
}

static Token read_word(Tokenizer *tokenizer)
{
    Token token = {.kind = TOKEN_WORD, .line = tokenizer->line, .text = tokenizer->next};
    while (!ends_word(tokenizer->next))
        tokenizer->next++;
    token.length = (int)(tokenizer->next - token.text);
    if (token_is(&token, "true") || token_is(&token, "false"))
        token.kind = TOKEN_BOOL;
    else if (strchr("0123456789+-.", *token.text))
        classify_number(&token);
    else if (token_is(&token, "@include"))
        return fault_here(tokenizer, "@include is not supported; put the other file in the .d "
                                     "folder, as every X.conf.d/*.conf is read after X.conf");
    return token;
}

Token tokenizer_next(Tokenizer *tokenizer)
{
    if (!skip_blanks(tokenizer))
        return fault_here(tokenizer,
                          "the comment that starts here is never closed; end it with */");
    const char first = *tokenizer->next;
    if (!first)
        return (Token){.kind = TOKEN_END, .line = tokenizer->line, .text = ""};
    if (first == '"')
        return read_string(tokenizer);
    if (!strchr(MARKS, first))
        return read_word(tokenizer);
    return (Token){
        .kind = TOKEN_MARK, .line = tokenizer->line, .text = tokenizer->next++, .length = 1};
}
