/* The world's side of a win. */
#pragma once

#include "world/world.h"

#define MAX_CODE_BYTES 64

typedef struct {
    bool held;
    const PrizePool *pool; /* both NULL if a reload has taken the prize out */
    const Prize *prize;
    int place; /* in its pool, from 1 */
    char name[LIMIT_TEXT_BYTES], label[LIMIT_TEXT_BYTES], code[MAX_CODE_BYTES];
    bool limited;

    PrizeParts seen;
    bool glimpsed; /* a frame had a scene that may have told the result by a formula */
    int64_t awarded_usec;
    int64_t protected_usec; /* until then, no touch draws over it */
} Award;

typedef struct {
    Award award;
    uint64_t serial; /* rises with each award */

    bool pending;
    bool begun; /* world_advance has yet to say so */
    int64_t drawn_usec;
    int drawn_in; /* the scene that asked, or -1 */

    bool awarding; /* a prize's scene is being entered */
    bool refusing; /* on_refused is running */
    int draws_in_a_row;
    bool insisting; /* a draw now is not a visitor's doing, and the show waits on it */
    bool idling;    /* on_idle has asked for another scene */
} Draws;

/* `once` may be NULL. */
void prize_request_draw(World *world, int pool, const char *once);
/* Before an action's change of scene. On false, that does not happen. */
bool prize_follow(World *world, int scene);
/* When the visitor will be taken to have left; see prize_let_go. */
int64_t prize_expiry_usec(const World *world);
void prize_let_go(World *world);
/* Before the first scene. Returns the one to begin in, which is `scene` unless the win needs one.
 */
int prize_inherit(World *world, const World *predecessor, int scene);
/* Of the scene that is showing. */
SceneReach prize_reach(const World *world);
bool prize_is_in_own_scene(const World *world);
/* In the language of the moment; empty while there is no win. */
const char *prize_label(const World *world);
/* Someone is waiting for their result, or reading it. */
bool prize_engages(const World *world);
/* Some part of it that lies ahead has yet to be in a frame. */
bool prize_is_owed(const World *world);
