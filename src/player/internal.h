/* The player's state, for the files that make it up. */
#pragma once

#include "player/auto_detail.h"
#include "player/composer.h"
#include "player/player.h"
#include "player/tap_history.h"
#include "player/text_sizes.h"
#include "table/watcher.h"

struct Player {
    PlayerOptions options;
    BakedShow *baked;
    World *world;
    TableWatcher *tables; /* NULL in a rehearsal, which must repeat */
    Renderer *renderer;
    Composer composer;
    TapHistory tap_history;
    AutoDetail auto_detail;
    TextSizes *text_sizes;

    int64_t now_usec;   /* the latest time that the caller has given */
    int64_t epoch_usec; /* the caller's time at show time 0; it moves on when show time slips */
    int64_t due_usec;   /* the show time at which the next frame is wanted */
    int64_t clock_usec; /* as last given to world_set_clock */
    bool planned;       /* the renderer has the composer's list */
    bool paused;
    bool lacks_video;           /* the last frame was skimmed without decoding any */
    int64_t waiting_since_usec; /* for art, on the monotonic clock; 0 when it is not */
    uint64_t art_waits;
    bool overloaded; /* the last frame's simulation did not fit its budget */
    uint64_t overloaded_frames;
    int64_t work_usec; /* on simulation and drawing, since that was last looked at */
    const char *logged_limit;
};

/* Has the videos' sound follow show time, and stop while that does. */
void player_tell_soundtracks(Player *player);

/* In show_time.c. */
void player_catch_up(Player *player, int64_t now_usec);
