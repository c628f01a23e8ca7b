/*
 *   UP       closes                          -> LANDING
 *   LANDING  two samples agree, or time out  -> DOWN     lands on the later one
 *   LANDING  five samples disagree           -> DOWN     lands on the second, and moves
 *   LANDING  opens                           -> OPEN
 *   OPEN     closes                          -> LANDING
 *   OPEN     time out                        -> UP       lands on the best guess, and lifts
 *   DOWN     a sample far from the last      -> JUMPED
 *   JUMPED   one that agrees, or time out    -> DOWN     moves there
 *   JUMPED   another far one                 -> JUMPED   moves to the median of the three
 *   DOWN, JUMPED  opens                      -> UP       lifts where it was last believed
 *
 * Known gap: two wrong samples that agree with each other are believed.
 */
#include "input/settler.h"

#include <glib.h>

#include "input/filter.h"

/* In fractions of the panel. */
#define AGREE_DISTANCE 0.01F
#define JUMP_DISTANCE 0.04F
/* Longer than the slowest panels take between samples. One at rest may send no more. */
#define SAMPLE_USEC (50 * USEC_PER_MSEC)
/* So many that never agree come from a finger that landed on the move. */
#define STROKE_SAMPLES 5
/* However it chatters. */
#define LONGEST_LANDING_USEC (200 * USEC_PER_MSEC)

void settler_init(Settler *settler, TouchHandler *pass, void *data)
{
    *settler = (Settler){.pass = pass, .data = data, .deadline_usec = USEC_NEVER};
}

static void enter(Settler *settler, SettlerState state, int64_t deadline_usec)
{
    settler->state = state;
    settler->deadline_usec = deadline_usec;
}

static void believe(Settler *settler, Touch touch, Point at)
{
    settler->believed = touch.at = at;
    settler->pass(settler->data, &touch);
    enter(settler, touch.phase == TOUCH_UP ? SETTLER_UP : SETTLER_DOWN, USEC_NEVER);
}

static void await_landing(Settler *settler, SettlerState state, int64_t deadline_usec)
{
    enter(settler, state, MIN(deadline_usec, settler->landing.time_usec + LONGEST_LANDING_USEC));
}

static void on_close(Settler *settler, const Touch *touch)
{
    if (settler->state == SETTLER_UP)
        settler->landing = *touch;
    settler->samples = 1;
    await_landing(settler, SETTLER_LANDING, touch->time_usec + SAMPLE_USEC);
}

static float median(float a, float b, float c)
{
    return MAX(MIN(a, b), MIN(MAX(a, b), c));
}

static void on_landing_sample(Settler *settler, const Touch *touch)
{
    const Point last = settler->latest.at;
    if (++settler->samples == 2)
        settler->second = touch->at;
    if (point_distance(last, touch->at) <= AGREE_DISTANCE) {
        believe(settler, settler->landing, touch->at);
    } else if (settler->samples == STROKE_SAMPLES) {
        believe(settler, settler->landing, settler->second);
        believe(settler, *touch, touch->at);
    } else {
        /* Should it open now, this sample was the last, and no better than the first. */
        settler->landing.at = settler->samples > 2 ? last : touch->at;
        await_landing(settler, SETTLER_LANDING, touch->time_usec + SAMPLE_USEC);
    }
}

static void on_sample(Settler *settler, const Touch *touch)
{
    const Point last = settler->latest.at;
    if (settler->state == SETTLER_LANDING) {
        on_landing_sample(settler, touch);
    } else if (point_distance(last, touch->at) <= JUMP_DISTANCE) {
        believe(settler, *touch, touch->at);
    } else {
        if (settler->state == SETTLER_JUMPED)
            believe(settler, settler->latest,
                    (Point){median(settler->believed.x, last.x, touch->at.x),
                            median(settler->believed.y, last.y, touch->at.y)});
        enter(settler, SETTLER_JUMPED, touch->time_usec + SAMPLE_USEC);
    }
}

static void on_open(Settler *settler, const Touch *touch)
{
    if (settler->state != SETTLER_LANDING)
        believe(settler, *touch, settler->believed);
    else if (touch->cancelled)
        enter(settler, SETTLER_UP, USEC_NEVER);
    else
        await_landing(settler, SETTLER_OPEN, touch->time_usec + FILTER_BOUNCE_USEC);
}

void settler_put(Settler *settler, const Touch *touch)
{
    if (touch->phase == TOUCH_DOWN)
        on_close(settler, touch);
    else if (touch->phase == TOUCH_MOVE)
        on_sample(settler, touch);
    else
        on_open(settler, touch);
    settler->latest = *touch;
}

void settler_advance(Settler *settler, int64_t now_usec)
{
    if (settler->state == SETTLER_UP || settler->state == SETTLER_DOWN ||
        now_usec < settler->deadline_usec)
        return;
    if (settler->state == SETTLER_OPEN) {
        believe(settler, settler->landing, settler->landing.at);
        believe(settler, settler->latest, settler->landing.at);
    } else {
        believe(settler, settler->state == SETTLER_LANDING ? settler->landing : settler->latest,
                settler->latest.at);
    }
}

int64_t settler_held_since_usec(const Settler *settler)
{
    if (settler->state == SETTLER_LANDING || settler->state == SETTLER_OPEN)
        return settler->landing.time_usec;
    return settler->state == SETTLER_JUMPED ? settler->latest.time_usec : USEC_NEVER;
}
