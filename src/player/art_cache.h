/*
 * The baked art of the whole process, by content, so that two shows share whatever they have in
 * common. Art that somebody holds is baked, on threads that come and go with the work, and stays.
 * Art that nobody holds is kept only while there is little of it. Any thread may call these.
 */
#pragma once

#include "player/recipe.h"

typedef struct Art Art;

/* Takes `recipe`. Bakes nothing. */
Art *art_get(Recipe recipe);
void art_unref(Art *art);

typedef enum {
    URGENCY_NOW,        /* a frame waits for it */
    URGENCY_SCENE,      /* the scene that is playing may want it at any moment */
    URGENCY_AHEAD,      /* a scene that may come next */
    URGENCY_PROOF,      /* it is only to be tried */
    URGENCY_LATE_PROOF, /* and nobody waits to hear */
    URGENCY_COUNT,
} Urgency;

void art_hold(Art *art, Urgency urgency);
void art_release(Art *art);
/* For art that is held. */
void art_hurry(Art *art, Urgency urgency);

typedef enum {
    ART_PENDING,
    ART_READY,
    ART_FAILED,
} ArtState;

/* For art that is held. `baked` is borrowed for as long as it is. */
ArtState art_peek(Art *art, Baked *baked);
/* Until it is no longer pending, or until that monotonic time. */
void art_wait(Art *art, int64_t deadline_usec);
/* As art_hold and art_wait, but bakes it on this thread. */
void art_hold_and_bake(Art *art, ArtPainter *painter);

/*
 * Has it tried once, unless it has been. Nobody need wait for art that is `already_playing`: a
 * reload that keeps it makes nothing worse.
 */
void art_prove(Art *art, bool already_playing);
void art_wait_for_proof(Art *art);

/* Has it tried again if its file has changed, or if it failed for a reason that may have passed. */
void art_review(Art *art);
/* Why it last failed, for g_free; or NULL. */
char *art_fault(Art *art);

/* Whether it is for a live `file` that was not there when it was last tried. */
bool art_is_of_missing_live_file(Art *art);

/* For commands that have the machine to themselves: photographs are decoded side by side. */
void art_cache_use_all_cores(void);
/* For a show on a screen: baking gives way to drawing, faults are logged, and idle helpers end. */
void art_cache_work_in_background(void);
/* Of all the art that is baked now. */
size_t art_cache_bytes(void);
/* Adds to that, or takes from it, for art that is kept elsewhere. */
void art_cache_count(ptrdiff_t bytes);
