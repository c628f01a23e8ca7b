/* A take is one run of `diorama render`: its last frame's objects, its events and its picture. */
#pragma once

#include <json.h>

#include "../support/support.h"
#include "base/geometry.h"

/* Takes, and all that they point to, live until the test program ends. */
typedef struct Take Take;

/* The options are written as on a command line. The seed is 1 unless they give another. */
const Take *take_play(const char *show, const char *options, ...) G_GNUC_PRINTF(2, 3);
/* The same, and it keeps the last frame's picture. */
const Take *take_film(const char *show, const char *options, ...) G_GNUC_PRINTF(2, 3);
/* Fails unless the dump and the events are the same at 24, 60 and 144 frames a second. */
void take_assert_same_at_any_rate(const char *show, const char *options);

const char *take_template(const char *name);
/* A scratch copy of tests/shows/original/NAME.conf, with more settings in its drop-in folder. */
const char *take_extend_original(const char *name, const char *settings, ...) G_GNUC_PRINTF(2, 3);

const char *take_scene(const Take *take);
int take_counter(const Take *take, const char *name);

typedef struct {
    int id, frame;
    const char *state, *text; /* `text` is NULL for a picture */
    double x, y, alpha, scale, angle;
} TakeObject;

int take_count(const Take *take, const char *actor);
/* The `index`th of that actor's objects, in drawing order. */
TakeObject take_object(const Take *take, const char *actor, int index);
TakeObject take_object_with_id(const Take *take, int id);
/* The `index`th object that has a part with exactly that text. Its id is 0 if there is none. */
TakeObject take_object_saying(const Take *take, const char *text, int index);
/* How many objects of one part say exactly that. */
int take_count_text(const Take *take, const char *text);

typedef struct {
    double time;
    const char *name, *code; /* NULL where the event has none */
} TakeEvent;

/* A NULL `name` matches any. */
int take_event_count(const Take *take, const char *kind, const char *name);
TakeEvent take_event(const Take *take, const char *kind, const char *name, int index);
/* The scenes that it went through, with a space between each. */
const char *take_route(const Take *take);

/* cmocka 1.1 compares only floats. */
#define assert_close(value, expected, tolerance)                                                   \
    assert_float_equal((float)(value), (float)(expected), (float)(tolerance))

/* The file that holds the latest picture, until the next is taken. */
const char *take_picture_path(void);
/* Colours are 0xRRGGBB. */
Size take_picture_size(const Take *take);
uint32_t take_pixel(const Take *take, int x, int y);
int take_count_pixels(const Take *take, uint32_t color);
/* The smallest rectangle that holds every pixel of that colour. */
Rect take_find_color(const Take *take, uint32_t color);
/* The same for every pixel that differs between two pictures of one size. */
Rect take_find_change(const Take *before, const Take *after);
