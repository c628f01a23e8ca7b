/*
 * A show on one panel, with its sounds. Its art is baked a scene at a time, ahead of need, and let
 * go of again, so that a show of any length plays in the same memory. One thread uses it at a time.
 */
#pragma once

#include "player/framing.h"
#include "player/slot.h"
#include "sound/sound_bank.h"
#include "world/world.h"

typedef struct BakedShow BakedShow;

/* Decodes no picture. Refers to `show`. Returns NULL exactly when it adds to `problems`. */
BakedShow *baked_show_new(Show *show, Panel panel, Problems *problems);
void baked_show_free(BakedShow *baked);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BakedShow, baked_show_free)

/*
 * Tries every picture, text, map and sound on this panel, but for those that the show which is
 * playing already has, and sees that each scene fits the budget. Returns whether all is well.
 */
bool baked_show_prove(BakedShow *baked, Problems *problems);
/* Waits until what a scene holds is baked. */
void baked_show_preload(BakedShow *baked, const Scene *scene);
/* On a screen: from now on it bakes the next scenes ahead, and tries the rest in the background. */
void baked_show_go_live(BakedShow *baked, const Scene *scene);

typedef enum {
    FAULTS_OF_FILES, /* those that `check` would find */
    FAULTS_ALL,      /* also of what live sprites now say, and files that have gone */
} Faults;

/* What is not being drawn or played, and why. Has whatever has changed on the disk tried again. */
void baked_show_list_faults(BakedShow *baked, Faults which, Problems *problems);

Show *baked_show_show(const BakedShow *baked);
Panel baked_show_panel(const BakedShow *baked);
const Framing *baked_show_framing(const BakedShow *baked);
SoundBank *baked_show_sounds(const BakedShow *baked);

/* Those that are playing: see player/videos.h. */
struct Videos *baked_show_videos(const BakedShow *baked);

typedef struct {
    const Sprite *sprite;
    char *path;
    Origin origin;
} NamedVideo;

/* Of NamedVideo: each that a sprite names, or that its table did when the show was loaded. */
GArray *baked_show_list_videos(const BakedShow *baked);

/* Whether going to this scene means first letting go of all art, even the last frame's. */
bool baked_show_must_make_room(BakedShow *baked, const Scene *scene);
void baked_show_make_room(BakedShow *baked);

/*
 * Asks for a frame's art, and returns whether it is all there. If not, ask again later, or call
 * baked_show_wait. The images of the frame before last until baked_show_end_frame.
 */
bool baked_show_begin_frame(BakedShow *baked, const World *world, const Snapshot *snapshot);
/* After this the frame goes on without whatever has not come by that monotonic time. */
void baked_show_wait(BakedShow *baked, int64_t deadline_usec);
/* Each is NULL where there is nothing to draw. */
const BakedFrame *baked_show_frame(BakedShow *baked, const World *world, const Figure *figure);
MapView *baked_show_map(const BakedShow *baked, const Layer *layer);
/* Returns false if the frame lacked something that may yet come. */
bool baked_show_end_frame(BakedShow *baked);
