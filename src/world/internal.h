/* The world's state, and what its parts ask of each other. */
#pragma once

#include "base/limits.h"
#include "world/agenda.h"
#include "world/mover.h"
#include "world/prize.h"
#include "world/rows.h"
#include "world/settle.h"
#include "world/tables.h"
#include "world/watch.h"
#include "world/world.h"

/* Owners in the agenda. Objects come first, by slot. */
#define OWNER_FIRST_LAYER LIMIT_OBJECTS
#define OWNER_ROWS (OWNER_FIRST_LAYER + LIMIT_LAYERS)
#define OWNER_WATCH (OWNER_ROWS + 1)
#define OWNER_SCENE (OWNER_WATCH + 1)
/* At one instant objects act, oldest first, then layers, rows, on_change and the scene. */
#define RANK_OF_OWNER(owner) (UINT64_MAX - OWNER_SCENE + (owner))

/* What every frame needs comes first. */
typedef struct Object {
    uint64_t id; /* 0 once its slot is free */
    struct Object *next;
    const State *state;
    int64_t frame_end_usec; /* `frame` holds until then */
    int frame;
    float scale, angle, spin;
    bool fades_in, departs; /* in its layer's transition; one that departs takes no part */
    Scratches *scratches;   /* NULL until it is first rubbed */
    Mover mover;

    const Actor *actor;
    struct Object *previous, *next_doomed;
    struct Object *parent; /* the one that spawned it, while parent_id matches */
    uint64_t parent_id;
    int64_t birth_usec, state_start_usec, clip_start_usec;
    int64_t timed_usec; /* its timers have run up to here */
    int64_t hp;
    Point home;            /* where it was placed */
    float home_scale;      /* and at what size */
    Point turn;            /* a burst's share of the circle, as a unit vector */
    uint32_t state_serial; /* rises each time that it enters a state */
    int next_cue;
    int layer;
    int row; /* in its table's file, from 1; 0 for none */
    int64_t departure_usec;
    int first_contact, contact_count; /* those of the last step */
    /* `state` and its motion may be settled copies. These say which they are. */
    const State *written_state;
    const Motion *written_motion;
    const State *entering;       /* while formulas that may ask for its size are worked out */
    Timers every;                /* its actor's */
    struct Object *next_waiting; /* see Watch */
    uint32_t truths; /* a bit for each of its state's on_change tests that held when last run */
    bool is_waiting;
    bool is_measured; /* its place or size is being worked out from formulas */
    uint8_t ride_depth;
    bool spawned, removed, has_riders;
} Object;

/* Oldest first. */
typedef struct {
    Object *first, *last;
    int count; /* not counting those that are removed but not yet swept */
} ObjectList;

typedef struct {
    ObjectList lists[2]; /* by Object.spawned */
    int stepped_count;   /* objects whose motion needs the fixed steps */
    int collider_count;
    bool has_watchers;    /* some object has been in a state with an on_change */
    bool has_parts;       /* or in one with parts */
    bool is_flowing;      /* it is a crowd or rain, and has begun */
    int64_t arrival_usec; /* the next */
    double arrival_share; /* of an interval that is still to wait, while none arrive */
    bool lost_a_carrier;  /* an object with riders was removed */
    Point camera;         /* where it was last left */
} LayerState;

/* The layer's own objects, then the spawned ones, with those that are removed but not swept. */
#define FOR_EACH_OBJECT(object, layer_state)                                                       \
    for (Object *object = (layer_state)->lists[0].first ?: (layer_state)->lists[1].first; object;  \
         object = object->next ?: (object->spawned ? NULL : (layer_state)->lists[1].first))

/* Names an object that may since have gone. All 0 names none. */
typedef struct {
    uint64_t id;
    int slot;
} ObjectRef;

typedef struct {
    uint32_t id;
    Point landed, at;
    uint64_t scene_serial; /* of the scene that it landed in */
    ObjectRef held;
    Point grip;        /* from the held object's anchor, before scaling */
    float dragged;     /* how far it has moved that object */
    bool swipes, rubs; /* whether it still may */
    bool is_cancelled;
} Finger;

/* A scene that a reload has begun again draws and records nothing that it has already. */
typedef struct {
    int64_t start_usec, end_usec;
    int64_t last_age_usec; /* the scene's, at its last draw or record */
} Replay;

#define NO_REPLAY ((Replay){-1, -1, 0})

typedef struct OwnCounter OwnCounter;
typedef struct Contacts Contacts;
typedef struct Crowds Crowds;
typedef struct ScratchPool ScratchPool;
typedef struct SnapshotBuffer SnapshotBuffer;

struct World {
    const Show *show;
    EventHandler *on_event;
    void *event_data;
    Random random;
    int64_t now_usec;
    int64_t stepped_usec; /* the steps up to here have run, or were not needed */
    bool stirred;         /* something happened that the next step has to look at */
    Agenda agenda;

    Object *objects;
    Object *free_objects, *doomed;
    int slots_used, object_count;
    uint64_t last_id;

    const Scene *scene; /* a settled copy; see settle.h */
    const Scene *written_scene;
    Copies *copies;
    LayerState *layers;
    uint64_t scene_serial;
    int64_t scene_start_usec, transition_end_usec, idle_usec;
    int64_t scene_timed_usec; /* the scene's timers have run up to here */
    int next_scene_cue;
    int next_scene;                                       /* asked for by actions; -1 for none */
    bool goes_back;                                       /* it was asked for as `scene back` */
    int earlier_scenes[LIMIT_SCENES_BACK], earlier_count; /* oldest first */
    int start_scene;
    /* Scenes that set each other off a moment apart would hold up the clock as surely as a loop. */
    int flurry_changes;
    int64_t flurry_end_usec;
    bool detail_shed;
    uint64_t thinned_serial; /* the scene_serial for which `spawn_ceiling` holds */
    int spawn_ceiling;

    Finger fingers[LIMIT_FINGERS]; /* oldest first */
    int finger_count;
    int64_t last_input_usec;
    char line[LIMIT_LINE_BYTES + 1]; /* the last that an on_line took */

    Value *counters; /* changed only by world_set_counter */
    char *counter_texts;
    OwnCounter *own_counters;
    Evaluator *evaluator;
    Watch watch;
    Extent (*measure_text)(void *data, const Sprite *sprite, const char *text);
    int measuring_depth;
    TableState *tables;
    int *later_rows; /* room for world_set_table */
    Rows rows;
    Object *other; /* what other.NAME reads, while the actions of a meeting run */
    int64_t clock_usec;
    HighScores *high_scores;
    Draws draws;
    Replay replay;

    int depth;        /* of actions within actions */
    int actions_left; /* at this instant */
    uint64_t dropped;
    const char *last_limit;

    Contacts *contacts;
    Crowds *crowds;
    ScratchPool *scratch_pool;
    SnapshotBuffer *snapshot_buffer;
};

/* world.c */
void world_report(World *world, Event event);
void world_drop(World *world, const char *limit);
/* `reads` is as Formula.reads. */
void world_note_change(World *world, uint64_t reads);
/* Around each thing that happens. Ending it frees the removed objects and changes scene. */
void world_begin_turn(World *world);
void world_end_turn(World *world);

static inline bool world_layer_is_shown(const World *world, int layer)
{
    return !(world->detail_shed && world->scene->layers[layer].high_detail);
}

/* The object that a figure was taken from, or NULL if that has been removed. */
Object *world_find_object(const World *world, const Figure *figure);

/* pool.c. A new object is NULL past the limit, and has no state until object_begin. */
Object *object_new(World *world, const Actor *actor, int layer, bool spawned);
void object_remove(World *world, Object *object);
void pool_sweep(World *world);
ObjectRef object_ref(const World *world, const Object *object);
/* NULL if it has been removed. */
Object *object_from_ref(const World *world, ObjectRef ref);
Object *layer_oldest(const LayerState *layer);

/* object.c */
void object_begin(World *world, Object *object, const State *state, Point at);
void object_enter_state(World *world, Object *object, const State *written);
/* Makes it as it would be had it begun that long ago, without acting on what it missed. */
void object_backdate(World *world, Object *object, int64_t age_usec);
void object_keep_appointment(World *world, Object *object);
void object_spawn(World *world, Object *parent, const Actor *actor, int count);
const State *actor_find_state(const Actor *actor, Name name);
/* The box that its sprite takes up about the anchor, whichever way it faces. */
Box object_outline(const Object *object, const State *state);
Limits object_limits(const World *world, const Object *object, const State *state,
                     const Motion *motion);

static inline bool motion_needs_steps(MotionType type)
{
    return type == MOTION_FALL || type == MOTION_PATH || type == MOTION_FOLLOW;
}

/* pose.c */
float object_angle(const Object *object, int64_t now_usec);
float object_scale(const Object *object, int64_t now_usec);
/* Returns the time until which the figure will hold. */
int64_t object_pose(const World *world, Object *object, Figure *figure);
Shape object_shape(const World *world, Object *object, Point offset);
/* Which frame of a clip that began at `start_usec` shows. Lowers `*until_usec` to when it ends. */
int sprite_frame_at(const Sprite *sprite, int64_t now_usec, int64_t start_usec,
                    int64_t *until_usec);

/* live.c. Each lowers `*until_usec` to when time alone may change its answer. */
bool object_is_visible(const World *world, Object *object);
/* `state` is the object's, or one of its parts. */
bool state_shows(const World *world, Object *object, const State *state, int64_t *until_usec);
/* Its state's tracks, with the live ones worked out into `keys`. */
void object_settle_live_tracks(const World *world, Object *object, Track tracks[TRACK_COUNT],
                               Keyframe keys[TRACK_COUNT], int64_t *until_usec);
/* For a figure whose state has_live_sprite. */
void object_pose_live_sprite(const World *world, Object *object, Figure *figure,
                             int64_t *until_usec);
/* Its anchor's place and, if `sized`, its width and height, for a formula. */
Box object_measure(World *world, Object *object, bool sized, int64_t *until_usec);
/* Returns false if the part is not visible. */
bool object_pose_part(const World *world, Object *object, const Figure *whole, const State *part,
                      Figure *figure, int64_t *until_usec);

/* counters.c */
void counters_init(World *world);
void counters_finish(World *world);
void counters_assign(World *world, Object *object, const Lookup *target, Value value);
/* For a new object, before anything reads them. */
void object_start_counters(World *world, Object *object);
/* Returns false if it has no value of that name. */
bool object_read(const World *world, const Object *object, Name name, Value *value);

/* timers.c: for timers that count from `start_usec`. `object` is NULL for a scene's. */
int64_t cues_next_usec(Timers cues, int next_cue, int64_t start_usec);
int64_t every_next_usec(Timers every, int64_t start_usec, int64_t after_usec);
/* The cues from `*next_cue` on that are due by `age_usec`, which it then counts as done. */
Timers cues_take_due(Timers cues, int *next_cue, int64_t age_usec);
void cues_run(World *world, Object *object, Timers cues);
void every_run_due(World *world, Object *object, Timers every, int64_t start_usec);

/* actions.c. `object` may be NULL. */
void actions_run(World *world, Object *object, Actions actions);
/* `other` is what they read as other.NAME. */
void actions_run_meeting(World *world, Object *object, Object *other, Actions actions);

/* emitter.c */
void emitter_start(World *world, int layer);
/* `row` is from 0. Without `at`, it goes where the layer says. NULL past the limit. */
Object *emitter_place_row(World *world, int layer, int row, const Point *at);
void emitter_keep_appointment(World *world, int layer);
/* For a layer of the overlay, in a new scene. */
void emitter_carry_on(World *world, int layer, int64_t interval_usec);
/* Takes up any change in a live `count`, `rate` or `interval`. */
void emitters_follow_formulas(World *world, int64_t *until_usec);

/* scene.c */
void scene_enter(World *world, int scene);
/* For the end of the turn. `scene` is as in a VERB_SCENE. */
void scene_request(World *world, int scene);
void scene_keep_appointment(World *world);
void scene_schedule(World *world);
/* Someone is there: idling starts again from now. */
void scene_note_input(World *world);
int64_t scene_seconds_left(const World *world);

/* camera.c */
/* Fills in `pin` and `camera`. Returns whether the camera is moving by itself. */
bool layer_find_view(const World *world, int layer, LayerView *view);
Point layer_offset(const World *world, int layer);
/* Where the layer's objects live, in its own pixels: its map, or else its viewport. */
Box layer_region(const World *world, int layer);
/* Leaves the cameras that follow a layer where they now are. */
void cameras_hold(World *world, int followed_layer);
/* Returns whether any moved. */
bool cameras_drag(World *world, const Finger *finger, Point to);

/* fingers.c */
bool finger_is_in(const World *world, const Finger *finger, int layer);
/* In the layer's own pixels, and no further out than its viewport. */
Point finger_in_layer(const World *world, const Finger *finger, int layer);
const Finger *newest_finger_in(const World *world, int layer);
void followers_aim(World *world, int layer);

/* drag.c */
Object *drag_held_by(const World *world, const Finger *finger);
/* A finger has landed on an object, which takes it if it can be dragged and has a hand free. */
void drag_take(World *world, Finger *finger, Object *object);
void drag_follow(World *world, Finger *finger);
/* `lifted` is no longer among the world's fingers. */
void drag_release(World *world, const Finger *lifted);
/* Takes it from its fingers, with no actions. */
void drag_let_go(World *world, const Object *object);

/* rubbing.c. Free the pool with g_free. */
ScratchPool *scratch_pool_new(void);
void rubbing_stroke(World *world, Finger *finger, Point from);
double object_scratched(const Object *object);

/* crowd.c, for layers with a Mind. Free it with g_free. */
Crowds *crowds_new(void);
void crowd_steer(World *world, int layer);
/* These move walkers that have not been seen yet to where there is room. */
void crowd_place_newest(World *world, int layer);
void crowd_place_all(World *world, int layer);

/* contacts.c */
Contacts *contacts_new(const Show *show);
void contacts_free(Contacts *contacts);
void contacts_step(World *world);

/* step.c. The next step is at USEC_NEVER while nothing needs one. */
int64_t step_next_usec(const World *world);
/* The time of the first step after that one, whether it is needed or not. */
int64_t step_after_usec(int64_t time_usec);
/* The step at which to look at what a formula said would hold until then. */
int64_t step_foreseen_usec(const World *world, int64_t until_usec);
void step_run(World *world);

/* snapshot.c */
SnapshotBuffer *snapshot_buffer_new(void);
void snapshot_buffer_free(SnapshotBuffer *snapshot_buffer);

/* records.c */
void records_enter_score(World *world, int counter, const char *name);
void records_load_kept(World *world, GHashTable *kept);
void records_inherit(World *world, const World *predecessor);
/* Before `scene` is entered again, having got as far as `age_usec`. */
void replay_begin(World *world, const Scene *scene, int64_t age_usec, bool had_ended);
void replay_enter_scene(World *world);
/* Notes a draw or a record, and returns whether it is to be left out. */
bool replay_repeats(World *world);
