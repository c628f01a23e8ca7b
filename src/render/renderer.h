/* Turns draw lists into pixels, writing only what changed and never reading the screen. */
#pragma once

#include "base/surface.h"
#include "render/draw_list.h"

typedef struct Renderer Renderer;

/* `threads` counts the caller; 0 means one for each core. */
Renderer *renderer_new(Panel panel, int threads);
void renderer_free(Renderer *renderer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Renderer, renderer_free)

/*
 * Takes the next frame. Returns whether it differs from the one last drawn; if not, there is no
 * need to draw or flip. `list` and its images must stay as they are until the last renderer_draw
 * of this frame, and are not looked at again after that.
 */
bool renderer_plan(Renderer *renderer, const DrawList *list);

/* Brings `surface` up to the planned frame. `damage` may be NULL. */
void renderer_draw(Renderer *renderer, const Surface *surface, Damage *damage);

/* The whole planned frame as the panel shows it, opaque. Does not count as a draw. */
Picture *renderer_capture(Renderer *renderer);

int renderer_thread_count(const Renderer *renderer);
/* The instruction set of the kernels in use, such as "neon". */
const char *renderer_simd_name(const Renderer *renderer);
/* To surfaces, by every draw so far. */
int64_t renderer_bytes_written(const Renderer *renderer);
