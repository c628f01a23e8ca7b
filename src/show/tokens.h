/* Cuts a configuration file into libconfig's tokens, so that its traps can be named. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    TOKEN_END,
    TOKEN_MARK, /* one of = : ; , { } ( ) [ ] */
    TOKEN_STRING,
    TOKEN_INTEGER,
    TOKEN_DECIMAL,
    TOKEN_BOOL,
    TOKEN_WORD,  /* anything else up to the next space or mark */
    TOKEN_FAULT, /* `fault` says what is wrong */
} TokenKind;

typedef struct {
    TokenKind kind;
    int line;
    const char *text; /* not terminated */
    int length;
    double number;
    const char *fault;
} Token;

/* Start from `(Tokenizer){.next = text, .line = 1}`. Lines end with LF. */
typedef struct {
    const char *next;
    int line;
    /* The first comment since this was cleared that looks like a colour without its quotes. */
    Token color;
    /* The last string that ran over several lines, as one does when a quote is missing. */
    int long_string_first_line, long_string_last_line;
} Tokenizer;

Token tokenizer_next(Tokenizer *tokenizer);

extern const char token_unclosed_quote[];
