/*
 * Decides when the next frame may begin. On a screen with a real refresh that is as soon as a flip
 * completes. SPI panels, framebuffers and virtual cards complete at once, and are held to a beat.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t period_usec;
    int64_t beat_usec; /* when the current frame was due to begin */
    unsigned last_refresh_count;
    bool by_flips;
} Pacer;

/* Any `refresh_hz` that no real screen has means 60. */
void pacer_init(Pacer *pacer, double refresh_hz);
void pacer_begin_frame(Pacer *pacer, int64_t now_usec);
/* Returns when the next frame may begin, which may be in the past. */
int64_t pacer_end_frame(Pacer *pacer, int64_t flip_usec, unsigned refresh_count);
