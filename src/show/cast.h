/* Makes Actors from what is written: state beats actor beats layer beats preset. */
#pragma once

#include "show/read_actor.h"

#define CROWD_ARRIVING_STATE "arrive"
#define CROWD_SETTLED_STATE "walk"
#define CROWD_LEAVING_STATE "leave"

/* What a layer gives to each actor on it. */
typedef struct {
    const ActorSpec *written; /* on the layer itself */
    Box area;
    bool crowd;
    const MotionSpec *preset_motion; /* a crowd's wander or a rain's fall; may be NULL */
    const Each *each;
} Part;

/* The named actor of that index, or with -1 the layer's own keys alone, as it plays on a layer. */
const Actor *cast_on_layer(Loader *loader, int species, const Part *part);

/* Fills in Show.actors, once every layer has been cast. */
void cast_named_actors(Loader *loader);
