/* From the bytes of one configuration file to its tree. */
#pragma once

#include "show/arena.h"
#include "show/node.h"

/* The tree lives in `arena` and refers to `file`. Returns NULL after adding a problem. */
const Node *source_parse(Arena *arena, const char *file, const char *bytes, size_t size,
                         Problems *problems);
