#pragma once

#include "map/tilemap.h"
#include "show/actor.h"

typedef enum {
    PLACE_AT_POINT,
    PLACE_INSIDE_AREA, /* at random, wholly inside */
    PLACE_IN_LINE,     /* end to end: a ticker */
    PLACE_ABOVE_AREA,  /* at random along the edge, just outside */
    PLACE_BELOW_AREA,
} Placement;

typedef struct {
    const Actor *actor;
    float weight;
} CastMember;

typedef struct {
    float velocity; /* px a second, to the right */
    float spacing;
} Ticker;

/* What brings a layer's own objects on. `place`, `crowd` and `rain` are settings of this. */
typedef struct {
    const CastMember *cast;
    int cast_count; /* 0 for a map */
    Placement placement;
    Point at;
    bool at_given; /* if not, an object with a path starts at the path's first point */
    Box area;
    int count;
    /* The first arrives at once. USEC_NEVER: all `count` are there from the start, and no more. */
    int64_t interval_usec;
    /* Start as if it had been running for a long time. */
    bool filled;
    /* The state that a filled crowd starts in; NULL for the actor's first. */
    Name settled_state;
    /* Where one more than `count` sends the oldest. NULL: nobody arrives while it is full. */
    Name leaving_state;
    Range spin; /* degrees a second */
    Range scale;
    Ticker ticker;
} Emitter;

typedef enum {
    CAMERA_FIXED,
    CAMERA_FOLLOW,
    CAMERA_PATH,
    CAMERA_DRAG,
} CameraType;

typedef struct {
    CameraType type;
    Point at;   /* the map pixel at the view's centre, until something moves it */
    int follow; /* a layer's index */
    Path path;
    float speed;
} Camera;

typedef enum {
    FINGER_IGNORE,
    FINGER_GATHER,
    FINGER_SCATTER,
} FingerResponse;

/* What the walkers of a crowd heed. */
typedef struct {
    float spacing;      /* 0: by their size */
    const int *avoided; /* indexes of layers */
    int avoided_count;
    FingerResponse finger;
} Mind;

typedef struct {
    Name name; /* may be NULL */
    Origin origin;
    Box viewport; /* on the stage; the whole of it by default, or the viewport of its world */
    bool high_detail;
    bool by_depth; /* lower objects cover higher ones */
    Emitter emitter;
    const Each *each; /* NULL for none */
    const Mind *mind; /* NULL if they heed nothing */
    int world;        /* the index of the map layer that it stands on, or -1 */

    const TileMap *map;
    int map_index; /* among all the map layers of the show */
    Camera camera;
} Layer;

typedef struct {
    int code; /* KEY_* or BTN_* */
    Actions actions;
} KeyBinding;

typedef struct {
    Actions left, right, up, down;
} Swipes;

typedef struct {
    Name name;
    Color background;
    const Layer *layers;
    int layer_count;
    int64_t duration_usec, idle_usec; /* USEC_NEVER for none */
    int64_t transition_usec;
    int music; /* an index in Show.sounds, or -1 */
    Timers cues, every;
    /* Defaults are filled in: on_end goes to the next scene, and on_idle to the start. */
    Actions on_enter, on_end, on_idle, on_tap, on_line;
    Actions on_refused;
    Swipes on_swipe;
    Watchers on_change;
    const KeyBinding *keys;
    int key_count;
} Scene;
