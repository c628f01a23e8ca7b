/* Puts the show, a notice in its place or nothing on the screen, a frame at a time. */
#pragma once

#include "daemon/daemon.h"

/* Each is called from the event loop, never from inside a playback_ call, but for `on_event`. */
typedef struct {
    /* The show has moved on, when the next frame is furthest away. */
    void (*on_step)(void *data);
    /* A screen has come, changed or gone. */
    void (*on_panel)(void *data);
    EventHandler *on_event; /* must not call back */
    void *data;
} PlaybackHandlers;

typedef struct Playback Playback;

/* Finds a screen that suits `show`, which may be NULL. `store` and `sound` are borrowed. */
Playback *playback_new(sd_event *loop, const DaemonOptions *options, const Show *show,
                       StoreClient *store, SoundPlayer *sound, PlaybackHandlers handlers);
void playback_free(Playback *playback);

/* Takes the first show, which begins in `scene` (NULL: its start) when playback_play is called. */
bool playback_begin(Playback *playback, BakedShow *baked, const char *scene, GError **error);
/* Takes another show, or the same for another panel. Returns the old one, for the caller to free.
 */
BakedShow *playback_replace(Playback *playback, BakedShow *baked);

/* What is on the screen. The show stands still, and is silent, but for the first. */
void playback_play(Playback *playback);
/* Takes `notice`, which may be NULL. */
void playback_show_notice(Playback *playback, Player *notice);
void playback_switch_off(Playback *playback);

/* Something has happened that may change the picture. */
void playback_wake(Playback *playback);
/* Gives it to the show's player, which must exist, and wakes. */
void playback_touch(Playback *playback, const Touch *touch);
/* When a change made now will have reached the screen. */
int64_t playback_settled_usec(const Playback *playback);

/* Each is NULL until a show has begun. */
Player *playback_player(const Playback *playback);
Show *playback_show(const Playback *playback);
/* NULL while there is no screen. */
const Panel *playback_panel(const Playback *playback);
/* There is a screen, and the show is baked for it. */
bool playback_fits_screen(const Playback *playback);
/* Frames are due, and have not been reaching the screen. */
bool playback_is_stalled(const Playback *playback);

/* What is on the screen, or would be if that were on; NULL if there is nothing. */
Picture *playback_capture(Playback *playback);
/* The show's own fields, the frames' figures and `display`. */
json_object *playback_status(Playback *playback);
