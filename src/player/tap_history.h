/* What could be tapped in the last few frames, and when each was on the glass. */
#pragma once

#include "world/world.h"

/* A touch can be read some frames after it landed. */
#define TAP_HISTORY_FRAMES 6

typedef struct {
    TapFrame taps;
    int64_t time_usec;
} ShownFrame;

typedef struct {
    ShownFrame shown[TAP_HISTORY_FRAMES]; /* newest first */
    TapFrame drawn;                       /* on its way to the glass, if `in_flight` */
    TapFrame prepared;
    bool in_flight, has_prepared;
} TapHistory;

void tap_history_init(TapHistory *history);
void tap_history_finish(TapHistory *history);

/* When the show that the frames point into goes. */
void tap_history_forget(TapHistory *history);

/* To fill in with the next frame. */
TapFrame *tap_history_prepare(TapHistory *history);
/* The prepared frame has been drawn. */
void tap_history_draw(TapHistory *history);
/* The frame last drawn has reached the glass. */
void tap_history_present(TapHistory *history, int64_t time_usec);
/* The prepared frame looks just like the one last drawn, so it stands in for it. */
void tap_history_keep_picture(TapHistory *history, int64_t time_usec);

const TapFrame *tap_history_at(const TapHistory *history, int64_t time_usec);
/* The frame last prepared, however far it has got. */
const TapFrame *tap_history_latest(const TapHistory *history);
