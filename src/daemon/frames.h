/*
 * Decides when to draw: as fast as the screen and the show's cap allow, and never while still. It
 * reads no clock and touches no device.
 */
#pragma once

#include "player/player.h"

typedef struct Frames Frames;

/* How the screen stands at one moment. */
typedef struct {
    const Panel *panel;     /* NULL if there is no screen */
    const Surface *surface; /* NULL while it cannot take a frame */
    int64_t period_usec;
    bool is_blank;    /* it needs a frame, even an unchanged one */
    bool has_refresh; /* a frame waits for the next one, however early it is drawn */
} FrameTarget;

typedef enum {
    FRAME_NOT_DUE,
    FRAME_STEPPED, /* the show moved on, with nothing to present */
    FRAME_DRAWN,   /* the surface must be presented */
} FrameOutcome;

Frames *frames_new(void);
void frames_free(Frames *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frames, frames_free)

/* May be NULL. A player runs on unseen while there is no screen, or it is baked for another. */
void frames_set_player(Frames *frames, Player *player);
/* Something has happened that may change the picture. */
void frames_wake(Frames *frames, int64_t now_usec);
/* While a finger moves, frames start as late as is safe, so that they show where it is by then. */
void frames_note_touch(Frames *frames, const Touch *touch);

/* Does what is due. `damage` is set for FRAME_DRAWN. */
FrameOutcome frames_run(Frames *frames, const FrameTarget *target, int64_t now_usec,
                        Damage *damage);
/* The work of a frames_run that did something ended at this time. */
void frames_note_done(Frames *frames, FrameOutcome outcome, int64_t now_usec);
/* When to run again, unless something happens first. May be USEC_NEVER. */
int64_t frames_next_usec(const Frames *frames, const FrameTarget *target);

/* The frame last drawn reached the screen at this time. */
void frames_note_shown(Frames *frames, int64_t time_usec);
/* The screen can take another. */
void frames_note_ready(Frames *frames, int64_t now_usec);

/* For a long time, each frame has taken over a second, or none could be made for this screen. */
bool frames_are_stalled(const Frames *frames, int64_t now_usec);

/* Adds `frames`, `late_frames` and the times of recent frames and touches to a status object. */
void frames_describe(const Frames *frames, json_object *status);
