/* The code that a winner shows at the till, such as "K7M3P-XW94C". */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* No vowels, so no words, and nothing that is misread as another: 0 1 2 5 8 B G L Q S Z. */
#define CODE_ALPHABET "34679CDFHJKMNPRTVWXY"
#define CODE_SYMBOLS 10

typedef struct {
    char text[CODE_SYMBOLS + 2]; /* a dash in the middle; empty for none */
} Code;

Code code_from_bits(uint64_t bits);

/*
 * Each kiosk of a group has one of 8,000 slots, which the last three characters of its codes give
 * away only to those who know the group's secret. So two kiosks cannot issue one code, even with no
 * server to ask, and a code is no easier to guess.
 */
typedef struct {
    int number;
    char secret[40];
} CodeSlot;

/* `code`, with its end changed to put it in `slot`. */
Code code_in_slot(Code code, const CodeSlot *slot);

/* Takes any case, spaces, dashes and full-width letters. False if that cannot be a code. */
bool code_parse(const char *typed, Code *code);
