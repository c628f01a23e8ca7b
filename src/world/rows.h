/*
 * Layers with `each`. Which rows pass `where` is worked out when that is next asked, and only if
 * something that it reads has changed. Objects follow at the end of the turn.
 */
#pragma once

#include "world/evaluator.h"

typedef struct Seat Seat;

typedef struct {
    int *passing; /* rows, in the table's order */
    bool *passes; /* by row */
    int passing_count;
    bool is_stale, is_filtering;
    int64_t due_usec; /* when time alone may change `where` */

    int64_t start_usec;
    bool needs_seating;
    int64_t page_due_usec;
    int page; /* from 0 */
    Seat *seats;
    int seat_count;
    int departing_count;
    int next_place; /* of the row that the next arrival takes, or of one before it */
} RowLayer;

typedef struct {
    RowLayer *layers; /* by Each.index */
    Seat *spare_seats;
    int *seats_by_row; /* plus 1; all 0 between uses */
    int64_t due_usec;
} Rows;

void rows_init(World *world);
void rows_finish(World *world);

/* As its scene begins, before any layer has objects. */
void rows_reset(World *world, int layer);
/* Makes the objects of a layer that places them. */
void rows_start(World *world, int layer);
/* `reads` is as Formula.reads. */
void rows_note_change(World *world, uint64_t reads);
void rows_reorder(World *world, int table);
/* `later_rows` gives each old row's new number, or -1. */
void rows_renumber(World *world, int table, const int *later_rows);
/* Brings objects into line with rows. */
void rows_end_turn(World *world);
void rows_look_again_by(World *world, int64_t due_usec);
void rows_keep_appointment(World *world);

/* The rows that pass, less those whose placed objects have been removed. */
int rows_count(World *world, int layer);
/* For an arrival in a crowd or rain; -1 if no row passes. */
int rows_take_next(World *world, int layer);
