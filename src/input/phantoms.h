/* Learns which spots of a panel are pressed in a way that no finger presses. */
#pragma once

#include "base/clock.h"
#include "base/touch.h"

/* A finger stays down for longer than this. */
#define PHANTOM_BRIEF_USEC (32 * USEC_PER_MSEC)
#define PHANTOM_SPOTS 128

typedef enum {
    SPOT_UNUSED,
    SPOT_WATCHED,
    SPOT_IGNORED,
} SpotState;

/* Brief presses and lasting ones never share a spot, so a finger can press where a flicker is. */
typedef struct {
    SpotState state;
    bool is_brief;
    Point at;
    float scatter;   /* how far from `at` its presses land, on average */
    float suspicion; /* it is ignored from 1 */
    int presses, steady_presses;
    int64_t pressed_usec, lifted_usec, interval_usec, usual_interval_usec;
} Spot;

/* Starts as zeros. */
typedef struct {
    Spot spots[PHANTOM_SPOTS];
    Spot everywhere; /* the brief presses that no ignored spot accounts for */
} Phantoms;

typedef enum {
    VERDICT_FINGER,
    VERDICT_FINGER_IF_IT_LASTS,
    VERDICT_PHANTOM,
} Verdict;

Verdict phantoms_judge(const Phantoms *phantoms, Point at, int64_t now_usec);
/*
 * Takes each press that has ended where it began, whether or not it counted. `may_be_brief` is for
 * devices whose honest clicks can take no time. Returns a spot that is ignored from now, or NULL.
 */
const Spot *phantoms_note(Phantoms *phantoms, Point at, int64_t pressed_usec, int64_t lifted_usec,
                          bool may_be_brief);
bool spot_is_ignored(const Spot *spot, int64_t now_usec);
