/*
 * Keeps what the helper has typeset for texts that change, and the images of their glyphs. A text
 * that differs from an earlier one only in its digits seldom needs the helper at all.
 */
#pragma once

#include "art/text.h"

/* One thread uses it at a time. */
typedef struct Typesetter Typesetter;

/* It starts afresh once its glyphs take more than `max_bytes`. */
Typesetter *typesetter_new(size_t max_bytes);
void typesetter_free(Typesetter *typesetter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Typesetter, typesetter_free)
/* For when fonts have changed. */
void typesetter_forget(Typesetter *typesetter);
size_t typesetter_bytes(const Typesetter *typesetter);

/* Styles are known by their addresses. A result lasts until either is next called. */
const Typeset *typesetter_find(Typesetter *typesetter, const TextStyle *style, const char *text);
/* NULL if the helper fails, or if the glyphs are too large to keep. */
const Typeset *typesetter_ask(Typesetter *typesetter, const TextStyle *style, const char *text,
                              ArtPainter *painter);
