#pragma once

#include "show/read_actor.h"

typedef enum {
    LAYER_PLACE,
    LAYER_CROWD,
    LAYER_RAIN,
    LAYER_TICKER,
    LAYER_MAP,
} LayerType;

typedef struct {
    int species;
    float weight;
} WeightedActor;

typedef struct {
    const WeightedActor *items;
    int count;
} WeightedActors;

typedef struct {
    Camera camera;
    bool at_given, drag;
    const Node *follow;
} CameraSpec;

/* A layer as written. Whether a key was given is asked of `node`. */
typedef struct {
    const Node *node;
    int type; /* a LayerType, or ANY_VARIANT if that is mistyped */
    bool valid;
    ActorSpec actor;

    Name name, world;
    WeightedActors weighted_actors;
    Box viewport;
    int detail;

    Point at;
    Box area;
    int count;
    bool filled;
    int64_t interval_usec;
    double rate;
    int from;
    Range speed, gravity, drift, spin, scale;

    Mind mind;
    const Node *avoid;

    float ticker_speed, ticker_spacing;
    const Node *each, *where, *page;
    Size grid;
    int64_t transition_usec;
    const Each *rows; /* made from those */

    const char *file;
    TileCells cells;
    CameraSpec camera;
} LayerSpec;

/* Fills in a scene's layers. */
bool read_layers(Loader *loader, const Node *node, Scene *scene);
