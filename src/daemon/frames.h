/* Decides when to draw: as fast as the screen and the show's cap allow, and never while still. */
#pragma once

#include "display/display.h"
#include "player/player.h"

typedef struct Frames Frames;

/* `after_step` is called whenever the show has moved on, when the next frame is furthest away. */
Frames *frames_new(sd_event *loop, Display *display, void (*after_step)(void *data), void *data);
void frames_free(Frames *frames);

/* NULL pauses. A player runs on unseen while there is no screen, or it is baked for another. */
void frames_set_player(Frames *frames, Player *player);
/* Something has happened that may change the picture. */
void frames_wake(Frames *frames);
/* A still scene sleeps, and its clock with it. This brings it up to now, for a status. */
void frames_catch_up(Frames *frames);
/* When a change made now will have reached the glass. */
int64_t frames_settled_usec(const Frames *frames);

/* For the display's handlers of the same names. */
void frames_on_shown(Frames *frames, int64_t time_usec);
void frames_on_ready(Frames *frames);

/* Whether the player's art is baked for the screen that is there. */
bool frames_are_visible(const Frames *frames);
/* Frames are due, and have not been reaching the glass. */
bool frames_are_stalled(const Frames *frames);

/* Adds `frames`, `late_frames` and the times of recent frames to a status object. */
void frames_describe(const Frames *frames, json_object *status);
