/* This build and another `diorama` program play the same load, taking turns. */
#pragma once

#include "loads.h"

/* For each, the least of its turns' median frames: other work only ever adds to a time. */
typedef struct {
    double own_ms, other_ms;
} Against;

/* Exits if either cannot play it. */
Against against_run(const Load *load, const LoadArt *art, const char *other_program);
