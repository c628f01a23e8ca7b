/* What the window shows: the show's frame, with its mistakes and the operator's aids on top. */
#pragma once

#include "preview/draft.h"
#include "preview/overlay.h"
#include "preview/window.h"

typedef struct {
    SDL_Window *window;
    bool show_keys, show_hit_shapes, show_times;
    bool stale; /* to be shown again even if the frame is the same */
    Picture *frame;
    Overlay mistakes, aids;
    struct {
        int64_t since_usec, total_usec, worst_usec;
        int frames;
        char summary[128];
    } times;
} View;

void view_init(View *view, SDL_Window *window);
void view_finish(View *view);

/* Plays the show up to `show_usec` and brings the window up to date. */
void view_update(View *view, const Draft *draft, int64_t show_usec, bool paused);
