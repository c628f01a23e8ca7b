/* Diorama and its peers draw the same frames of one load, taking turns. */
#pragma once

#include "loads.h"
#include "peer.h"

typedef struct {
    double median_ms, p99_ms;
    double neighbour_ms; /* its median, if there is one: the other core may be slower */
    double cpu_ms;       /* the mean, on all threads */
    double megabytes;    /* written to the screen in a frame */
    double error;        /* the mean difference of a channel from Diorama's picture, out of 255 */
} Result;

typedef struct {
    const char *name;
    const Peer *peer; /* NULL for Diorama */
    bool dirty_rectangles;
    const char *simd;
    int threads;
    bool has_neighbour; /* another renderer is busy on another core meanwhile */
    Result result;
} Entrant;

/*
 * Fills in each result. The first entrant must be Diorama. Returns the median time that the
 * simulation took to make a draw list.
 */
double race_run(const Load *load, const LoadArt *art, Entrant *entrants, int count, int frames);
