/*
 * `on_change`. Tests are run after each whole action list, but an object's only if it acted or a
 * counter that such tests read has changed. Time and places are looked at on the fixed step, and
 * only on a step at which they may have changed the answer.
 */
#pragma once

#include "world/evaluator.h"

typedef struct {
    uint64_t changed;      /* as Formula.reads, since all the objects were last tested */
    Object *waiting;       /* to be tested, linked by next_waiting */
    uint32_t scene_truths; /* a bit for each of the scene's tests that held when last run */
    int64_t due_usec;
    bool paused;
    bool was_quiet; /* this turn has only run tests, and none came true */
} Watch;

/* While a scene is put together, its tests would see half of it. */
void watch_pause(World *world);
void watch_begin_scene(World *world);
/* Its state or its own values may have changed. */
void watch_note_object(World *world, Object *object);
/* Runs the tests that are waiting, unless that is in the middle of an action list. */
void watch_run(World *world);
void watch_end_turn(World *world);
void watch_keep_appointment(World *world);
/* Something changed that the world cannot foresee, such as the clock: test all at the next step. */
void watch_again(World *world);
