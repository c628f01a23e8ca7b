/* What can be judged of an actor only once it is merged. */
#pragma once

#include "show/loader.h"

typedef enum {
    CHECK_AS_IT_IS,
    CHECK_FOR_ANY_LAYER, /* nothing uses it yet, so it may count on a crowd's states */
    CHECK_NOTHING,
} CastCheck;

/* Checks the states that it names, and counts it against LIMIT_CAST_SIZE. `start` may be NULL. */
void cast_check(Loader *loader, const Actor *actor, const Node *start, Origin origin,
                CastCheck how);
