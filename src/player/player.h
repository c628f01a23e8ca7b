/*
 * The one frame loop, behind `run`, `render`, `bench` and `preview`. For each frame:
 *
 *     if (player_prepare(player, now)) {
 *         player_draw(player, &surface, &damage);
 *         ... show the surface ...
 *         player_presented(player, when_it_reached_the_glass, late);
 *     }
 *     ... wait for input, store_client_fd() or player_next_frame_usec() ...
 *
 * Times are on the caller's clock, which never goes back. One thread makes all the calls.
 */
#pragma once

#include <json.h>

#include "base/surface.h"
#include "base/touch.h"
#include "player/baked_show.h"
#include "render/renderer.h"
#include "sound/sound_player.h"
#include "store/client.h"

typedef struct {
    const char *scene; /* to start in; NULL for the show's own */
    uint64_t seed;
    int threads;        /* 0: one for each core */
    bool rehearsal;     /* on a virtual clock, where show time never slips */
    bool has_own_clock; /* its times pass as the monotonic clock's do, but from another start */
    /* For a rehearsal: the local clock at show time 0, as in local_clock.h. NULL: the real one. */
    const int64_t *clock_usec;
    /* Both outlive the player. Without a store no draw is answered, and without sound it is mute.
     */
    StoreClient *store;
    SoundPlayer *sound;
    EventHandler *on_event; /* may be NULL; gets the kinds that are in the event stream */
    void *event_data;
} PlayerOptions;

typedef struct Player Player;

/* Takes `baked`, even on failure, and waits for the first scene's art. Show time 0 is `now_usec`.
 */
Player *player_new(BakedShow *baked, const PlayerOptions *options, int64_t now_usec,
                   GError **error);
void player_free(Player *player);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Player, player_free)

/*
 * Runs the show up to `now_usec` and lays out its frame. Returns whether that needs drawing. While
 * the frame's art is not ready, the last one stays and show time waits.
 */
bool player_prepare(Player *player, int64_t now_usec);
/* May be called with no change to draw, to fill a surface of age 0. `damage` may be NULL. */
void player_draw(Player *player, const Surface *surface, Damage *damage);
/* The frame last drawn is on the glass. `late`: it missed the refresh that it was meant for. */
void player_presented(Player *player, int64_t time_usec, bool late);
/* A frame that reaches the glass on time, but is not drawn. Only a rehearsal counts it as seen. */
void player_skim(Player *player, int64_t now_usec);
/* When to prepare again: in the past while things move, USEC_NEVER if only input can change it. */
int64_t player_next_frame_usec(const Player *player);
/* For when the store's descriptor is readable: takes its answers, and lets no show time pass. */
void player_poll(Player *player, int64_t now_usec);
/* Takes in the tables that have changed, as each frame does. Not for a rehearsal. */
void player_follow_tables(Player *player, int64_t now_usec);
/* Readable when there are some. */
int player_tables_fd(const Player *player);

void player_touch(Player *player, const Touch *touch);
/* The same, at a stage pixel. */
void player_finger(Player *player, TouchPhase phase, uint32_t finger, Point at, int64_t time_usec);
/* A finger that lands on a stage pixel and lifts again. */
void player_tap(Player *player, Point at, int64_t time_usec);
/* The stage pixel that is so many percent across and down the upright screen. */
Point player_stage_at(const Player *player, Point percent);
void player_key(Player *player, int code, int64_t time_usec);
void player_line(Player *player, const char *line, int64_t time_usec);
bool player_send(Player *player, const char *action, int64_t time_usec, GError **error);
/* To the scene `step` places on, wrapping round. */
void player_skip_scene(Player *player, int step, int64_t time_usec);
/* Makes a scene the show's start, for a campaign (-1: its own again). Goes there if `go`. */
void player_set_start(Player *player, int scene, bool go, int64_t time_usec);
/* While paused, no show time passes and nothing counts as seen. Actions and answers still apply. */
void player_set_paused(Player *player, bool paused, int64_t now_usec);

typedef enum {
    PLAYER_FREE,
    PLAYER_IN_ROUND, /* someone is playing a timed round, or looking at their prize */
    PLAYER_DRAWING_PRIZE,
} PlayerEngagement;

PlayerEngagement player_engagement(const Player *player);
/* Whether a win is waiting for a frame to show it, so that none may be left out. */
bool player_owes_prize(const Player *player);
/* Nobody is there any more. A win goes from the screen, and back to stock if it was never seen. */
void player_end_visit(Player *player);

/*
 * Takes `baked` and returns the one it replaces, for the caller to free. With the same Show
 * (a new panel) everything plays on. With another, counters carry over and the scene of the same
 * name, or else the start, begins again; that must not be done while a prize is being drawn.
 */
BakedShow *player_adopt(Player *player, BakedShow *baked, int64_t now_usec);

/* As baked_show_list_faults. */
void player_list_faults(const Player *player, Faults which, Problems *problems);
const BakedShow *player_baked_show(const Player *player);
const Scene *player_scene(const Player *player);
int player_object_count(const Player *player);
/* The frame last prepared. Its groups are the scene's layers, in order. */
const DrawList *player_draw_list(const Player *player);
const Renderer *player_renderer(const Player *player);
/* The frame last prepared, as the panel shows it. */
Picture *player_capture(Player *player);
/* Paints the outline of everything that can be tapped or collide over such a capture. */
void player_mark_hit_shapes(const Player *player, Picture *capture);

/* time, scene, counters and objects, as of the frame last prepared. */
json_object *player_dump(const Player *player);
/* scene, time, counters, objects (a count), dropped, detail, store and sound. */
json_object *player_status(const Player *player);
/* One entry of the event stream. */
json_object *player_describe_event(const Event *event);
