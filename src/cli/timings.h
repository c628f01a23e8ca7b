/* Times frames, for `diorama bench` and the benchmark. */
#pragma once

#include "player/player.h"

/* From a steady clock. */
double timings_now_ms(void);
GArray *timings_new(void);
void timings_add(GArray *timings, double ms);
/* Sorts `timings`. 0 if there are none. */
double timings_percentile(GArray *timings, double percent);

/* Two off-screen buffers that take turns, as a display's do. */
typedef struct {
    Surface surfaces[2];
    unsigned draws;
} Buffers;

void buffers_init(Buffers *buffers, Size size, PixelFormat format);
void buffers_finish(Buffers *buffers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buffers, buffers_finish)
/* The one to draw into now, with its age. */
const Surface *buffers_next(Buffers *buffers);

typedef struct {
    GArray *frame, *prepare; /* of every frame */
    GArray *draw;            /* of those that changed */
    int most_objects;
} FrameTimings;

int64_t timings_frame_usec(int frame, double fps);
/* Plays a rehearsal from its start. The first frames, which fill the buffers, are not counted. */
FrameTimings frame_timings_measure(Player *player, int frames, double fps, PixelFormat format);
void frame_timings_finish(FrameTimings *timings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FrameTimings, frame_timings_finish)
