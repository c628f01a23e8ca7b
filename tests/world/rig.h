/* A world made from the text of a show, for tests to play and look at. */
#pragma once

#include "../support/support.h"

#include "base/clock.h"
#include "world/world.h"

typedef struct {
    Show *show;
    World *world;
    GArray *events;
    Snapshot snapshot; /* as of the last rig_ call */
} Rig;

/*
 * In `text`, ' stands for ". These sprites are always there: `dot` (1x1), `block` (20x20), `ring`
 * (30x30, with its middle third clear), `walker` (49x83, 8 frames of 60 ms) and `packet` (60x80).
 */
Show *rig_load(const char *text);
Rig *rig_new(const char *text);
Rig *rig_new_seeded(const char *text, uint64_t seed);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

void rig_run_to(Rig *rig, double seconds);
/* A finger that lands on what the world looks like now, and stays down. */
void rig_press(Rig *rig, uint32_t finger, float x, float y);
void rig_tap(Rig *rig, float x, float y);
void rig_send(Rig *rig, const char *action);

int rig_count(const Rig *rig, int layer);
/* In drawing order. */
Figure rig_figure(const Rig *rig, int layer, int index);
const char *rig_text(const Rig *rig, int layer);
int64_t rig_counter(const Rig *rig, const char *name);
int rig_event_count(const Rig *rig, EventKind kind);
const char *rig_scene(const Rig *rig);

#define assert_near(value, expected) assert_float_equal((value), (expected), 0.01)
#define assert_at(figure, expected_x, expected_y)                                                  \
    do {                                                                                           \
        assert_near((figure).at.x, expected_x);                                                    \
        assert_near((figure).at.y, expected_y);                                                    \
    } while (0)
