/* One frame, back to front, in upright screen pixels. */
#pragma once

#include "base/color.h"
#include "base/limits.h"
#include "render/image.h"

/* Every object, and room for the chunks and animated tiles of maps. */
#define DRAW_LIST_MAX_ITEMS (2 * LIMIT_OBJECTS)

/*
 * The image is mirrored, scaled and turned about its pivot, in that order, and the pivot lands on
 * `at`. With no angle and a scale of 1, the image's corner is rounded to a whole pixel.
 */
typedef struct {
    Image *image;
    Point at;
    Point pivot; /* in the image's pixels */
    float angle; /* degrees clockwise */
    float scale;
    Color tint; /* multiplies the image; its alpha is the item's opacity */
    bool mirrored;
} DrawItem;

/* A run of items that share a clip: one layer, or what a finger has lifted out of one. */
typedef struct {
    Rect clip;
    int first, count;
} DrawGroup;

typedef struct DrawList {
    Rect stage;       /* black outside this */
    Color background; /* inside it, under everything; opaque */
    bool smooth;      /* false: turn and scale with crisp pixels */
    DrawItem *items;
    int item_count;
    DrawGroup groups[LIMIT_LAYERS + LIMIT_FINGERS];
    int group_count;
    /* A hint: this many groups at the back will not change while the scene lasts. */
    int still_group_count;
    /* A cross-fade: the frame is `fade` (0 to 1) of this list and the rest of that one. */
    const struct DrawList *fading_out;
    float fade;
} DrawList;

/* Pages that are never used cost nothing, so a list has room for the limit from the start. */
static inline void draw_list_init(DrawList *list)
{
    *list = (DrawList){.items = g_new(DrawItem, DRAW_LIST_MAX_ITEMS)};
}

static inline void draw_list_finish(DrawList *list)
{
    g_free(list->items);
}

static inline void draw_list_begin_group(DrawList *list, Rect clip)
{
    list->groups[list->group_count++] = (DrawGroup){.clip = clip, .first = list->item_count};
}

/* Adds to the last group. A full list drops the item. */
static inline void draw_list_add(DrawList *list, DrawItem item)
{
    if (list->item_count == DRAW_LIST_MAX_ITEMS)
        return;
    list->items[list->item_count++] = item;
    list->groups[list->group_count - 1].count++;
}
