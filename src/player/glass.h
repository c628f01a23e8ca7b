/* What could be tapped in the last few frames, and when each was on the glass. */
#pragma once

#include "world/world.h"

/* A touch can be read some frames after it landed. */
#define GLASS_HISTORY 6

typedef struct {
    TapFrame taps;
    int64_t time_usec;
} GlassFrame;

typedef struct {
    GlassFrame shown[GLASS_HISTORY]; /* newest first */
    TapFrame drawn;                  /* on its way to the glass, if `in_flight` */
    TapFrame prepared;
    bool in_flight, has_prepared;
} Glass;

void glass_init(Glass *glass);
void glass_finish(Glass *glass);

/* When the show that the frames point into goes. */
void glass_forget(Glass *glass);

/* To fill in with the next frame. */
TapFrame *glass_prepare(Glass *glass);
/* The prepared frame has been drawn. */
void glass_draw(Glass *glass);
/* The frame last drawn has reached the glass. */
void glass_present(Glass *glass, int64_t time_usec);
/* The prepared frame looks just like the one last drawn, so it stands in for it. */
void glass_keep_picture(Glass *glass, int64_t time_usec);

const TapFrame *glass_at(const Glass *glass, int64_t time_usec);
/* The frame last prepared, however far it has got. */
const TapFrame *glass_latest(const Glass *glass);
