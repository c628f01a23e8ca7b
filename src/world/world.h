/*
 * The simulation: a show, time and inputs in; snapshots and events out. It has no clock and does
 * no I/O, and it allocates only in world_new. Timers fire at their exact times; contacts, followers
 * and departures are looked at on fixed steps. So a seed and its inputs give one show, however
 * often it is advanced or looked at.
 */
#pragma once

#include "world/event.h"
#include "world/figure.h"
#include "world/outside.h"
#include "world/scratches.h"

#define WORLD_STEPS_PER_SECOND 120

typedef struct {
    uint64_t seed;
    int scene; /* to begin in */
    /* May be NULL. Its time, counters, fingers and prize carry over. */
    const World *predecessor;
    int64_t clock_usec; /* see world_set_clock */
    GHashTable *kept;   /* the stored Value of each kept counter, by name; may be NULL */
    EventHandler *on_event;
    /* The size of a live text, for `width` and `height`. May be NULL. */
    Extent (*measure_text)(void *data, const Sprite *sprite, const char *text);
    void *event_data; /* for both */
} WorldOptions;

/* `show` must outlive it. */
World *world_new(const Show *show, const WorldOptions *options);
void world_free(World *world);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(World, world_free)

/* Returns false if it stopped early because a prize draw began: answer that, and call again. */
bool world_advance(World *world, int64_t time_usec);
/*
 * For a show that cannot keep up: leaves out the fixed steps until then. Timers still fire, but a
 * brief contact may be missed, so the show is no longer the one that its seed gives.
 */
void world_skip_steps(World *world, int64_t until_usec);
/*
 * For one that is far past keeping up: removes the newest of what actions have spawned, to leave
 * that fraction, and allows no more than so many objects for the rest of the scene.
 */
void world_thin_out(World *world, double fraction);

/* Something that could be tapped, as it stood in a frame. */
typedef struct {
    Figure figure; /* in stage pixels */
    Extent size;
    int layer;
} Target;

/* What one frame has of the win in hand. */
typedef struct {
    uint64_t serial;
    PrizeParts parts;
    bool glimpse;
} PrizeSighting;

typedef struct {
    uint64_t scene_serial;
    Target *targets; /* in drawing order */
    int target_count;
    PrizeSighting prize;
} TapFrame;

/* Inputs happen at the world's own time, in stage pixels. `seen` is what was on the glass. */
void world_finger_down(World *world, uint32_t finger, Point at, const TapFrame *seen);
void world_finger_move(World *world, uint32_t finger, Point at);
void world_finger_up(World *world, uint32_t finger);
/* A lift that nobody made. It neither swipes nor drops on anything. */
void world_finger_cancel(World *world, uint32_t finger);
void world_key(World *world, int code);
void world_line(World *world, const char *line);
void world_perform(World *world, const Action *action);

/* What to add to the show's time to get the local clock's, counted from the start of 1970. */
void world_set_clock(World *world, int64_t clock_usec);
/* A text is copied. */
void world_set_counter(World *world, int counter, Value value);

/* Where idling leads; -1 for the show's own start. */
void world_set_start(World *world, int scene);
/* For `detail = "auto"`: high-detail layers play on, but unseen and untouchable. */
void world_shed_detail(World *world, bool shed);

typedef struct {
    int layer;
    bool shown;
    Box viewport;
    /* The layer's pixel `camera` is at the stage's pixel `pin`. */
    Point pin, camera;
    int first, count; /* in Snapshot.order */
} LayerView;

typedef struct {
    const Scene *scene; /* as written, so its numbers and colours may be deferred */
    Color background;
    uint64_t scene_serial; /* rises each time that a scene begins */
    int64_t time_usec;
    /* Until then, and barring input, the world will look like this. */
    int64_t steady_until_usec;
    float fade; /* below 1 during a transition */
    /* One for each layer, and then one for each object that is lifted out of its layer by a finger.
     */
    const LayerView *layers;
    int view_count;
    const Figure *figures;
    const uint32_t *order; /* indexes of figures, in drawing order */
    int figure_count;
} Snapshot;

/* Valid until the world is next changed or looked at. */
Snapshot world_snapshot(World *world);

typedef bool FigureTest(void *data, const World *world, const Figure *figure);

/* `is_drawn` says whether a text's picture is there to be drawn. */
PrizeSighting world_find_prize(const World *world, const Snapshot *snapshot, FigureTest *is_drawn,
                               void *data);
/* That frame is on a lit screen. */
void world_note_seen(World *world, PrizeSighting sighting);
/* The visitor has gone: so has their win, and a draw that is under way needs no answer. */
void world_end_visit(World *world);

static inline Point layer_view_offset(const LayerView *view)
{
    return (Point){view->pin.x - view->camera.x, view->pin.y - view->camera.y};
}

/* What a text or QR figure of the last snapshot says. `text` has room for LIMIT_TEXT_BYTES. */
void world_format_text(const World *world, const Figure *figure, char *text);
/* When a figure of the last snapshot began its clip or video. */
int64_t world_clip_start_usec(const World *world, const Figure *figure);
/* What has been rubbed off a `scratched` figure of the last snapshot. */
const Scratches *world_scratches_of(const World *world, const Figure *figure);
const Actor *world_actor_of(const World *world, const Figure *figure);
/* Each value that the figure's object has of its own. */
typedef void ValueVisitor(void *data, Name name, Value value);
void world_list_values(const World *world, const Figure *figure, ValueVisitor *visit, void *data);

/* Something that went wrong in a formula, which gave 0 or an empty text instead. */
typedef struct {
    const Formula *formula; /* NULL in an action from outside */
    const char *what;
} Fault;

/* Gives each formula's first, once. Returns false when there are no more. */
bool world_take_fault(World *world, Fault *fault);

typedef struct {
    int64_t time_usec;
    int scene;
    int object_count;
    const Value *counters;
    uint64_t dropped;       /* objects, actions and contacts past a limit */
    const char *last_limit; /* the one last passed, in words */
    bool in_round;          /* someone is playing a timed scene, or is being shown a prize */
    bool drawing_prize;
    bool owes_prize; /* some part of a win has yet to be in a frame */
    bool detail_shed;
} WorldStatus;

WorldStatus world_status(const World *world);
