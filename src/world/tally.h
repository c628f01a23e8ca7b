/*
 * Numbers by key, written as one text with a line "KEY<tab>NUMBER" for each. Being the text of a
 * counter, they outlast scenes, reloads and restarts as any counter does.
 */
#pragma once

#include "base/limits.h"
#include "formula/value.h"

/* Returns false if the key has none. */
bool tally_read(const char *tally, const char *key, Value *number);

/* The key comes first in `changed`. Returns false if the stalest had to go to make room. */
bool tally_write(const char *tally, const char *key, Value number, char changed[LIMIT_TEXT_BYTES]);
