/* Short ways for the tests of src/art to open and paint. */
#pragma once

#include "../support/support.h"
#include "art/clip.h"

#define ART_RED 0xffff0000U
#define ART_GREEN 0xff00ff00U
#define ART_BLUE 0xff0000ffU
#define ART_BUDGET (256 << 20)

#define LIST(...) ((const char *[]){__VA_ARGS__, NULL})

/* Each uses a loader of its own. */
Clip *art_open(ClipSpec spec);
/* Why the clip cannot be opened or painted; fails the test if it can. Lives until the next call. */
const char *art_refusal(ClipSpec spec);

Picture *art_paint(const Clip *clip, int frame, float scale);
/* Saves rows of r, g, b and . (clear) as a PNG in the scratch folder. */
const char *art_save(const char *name, const char *const *rows);
/* A picture in the same letters, its rows joined by "/". Lives until the next call. */
const char *art_spell(const Picture *picture);
/* Every frame spelled, joined by spaces. Lives until the next call. */
const char *art_spell_clip(ClipSpec spec);

/* The largest difference in any channel. */
int art_difference(const uint32_t *a, const uint32_t *b, size_t count);
/* Runs reference.py. */
void art_reference(const char *verb, const char *folder, const char *const *files);

/*
 * For fuzzers: saves `data` at `path`, then opens it with each of `tags` and with none. Every frame
 * must be painted or else refused with a reason.
 */
void art_try_file(ClipSource source, const char *path, const uint8_t *data, size_t size,
                  const char *const *tags);
