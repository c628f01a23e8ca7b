/* The videos that a baked show is playing. Each has a stream for as long as frames show it. */
#pragma once

#include <json.h>

#include "player/baked_show.h"
#include "video/stream.h"

typedef struct Videos Videos;

/* Refers to `baked`. */
Videos *videos_new(BakedShow *baked);
void videos_free(Videos *videos);

/* How a sprite plays the file at `path`, which is borrowed. */
VideoSpec videos_spec(const BakedShow *baked, const Sprite *sprite, const char *path);

/* For a frame that is unlikely to be looked at: until this is undone, nothing is decoded for it. */
void videos_set_idle(Videos *videos, bool idle);

/* The steps of a frame, as in baked_show.h. Each `written` is what a live `file` says, or NULL. */
void videos_need(Videos *videos, const World *world, const Figure *figure, const char *written);
/* For every figure with a live `file`, video or not, so that a video starts when it is named. */
void videos_note_file(Videos *videos, const World *world, const Sprite *sprite,
                      const char *written);
/* Has one begin to decode that a live `file` is likely to name next. */
void videos_foresee(Videos *videos, const Sprite *sprite, const char *written);
/* Returns whether the frame can go ahead. On a screen, only a video's first frame holds it up. */
bool videos_fetch(Videos *videos, int64_t time_usec);
void videos_wait(Videos *videos, int64_t deadline_usec);
const BakedFrame *videos_frame(Videos *videos, const World *world, const Figure *figure,
                               const char *written);
void videos_end_frame(Videos *videos);

/* The show time until which the last frame's pictures hold. */
int64_t videos_steady_until_usec(const Videos *videos);
/* Borrowed, and set to run from show time 0 at the monotonic time `epoch_usec`. */
Soundtracks videos_soundtracks(const Videos *videos, int64_t epoch_usec);

bool videos_are_playing(const Videos *videos);
void videos_list_faults(const Videos *videos, Problems *problems);
size_t videos_bytes(const Videos *videos);
/* How long frames have waited for them, in all. */
int64_t videos_waited_usec(const Videos *videos);
/* For each: file, decoder, and frames shown. */
json_object *videos_describe(const Videos *videos);
