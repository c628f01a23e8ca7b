/*
 * A peer with all that a good programmer would build round it for dumb buffers: sprites converted
 * ahead of time, a cached shadow, and a copy of what changed to the output.
 */
#pragma once

#include "base/surface.h"
#include "peer.h"
#include "render/draw_list.h"

typedef struct Rival Rival;

/* Without `dirty_rectangles` it repaints and copies everything, which some loads favour. */
Rival *rival_new(const Peer *peer, Panel panel, bool dirty_rectangles);
void rival_free(Rival *rival);

/* Places and converts the sprites. This is not timed, though the same work is for Diorama. */
void rival_plan(Rival *rival, const DrawList *list);
/* Into one of two surfaces that take turns. Returns the bytes written to it. */
int64_t rival_draw(Rival *rival, const Surface *surface);
