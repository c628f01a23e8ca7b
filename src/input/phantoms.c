/*
 * A finger stays down for a while, never lands twice on quite the same place, keeps time badly and
 * tires. Each press adds to its spot's suspicion by how many of these it lacks.
 *
 *   UNUSED   a press                 -> WATCHED
 *   WATCHED  suspicion reaches 1     -> IGNORED
 *   WATCHED, IGNORED  it goes quiet  -> UNUSED
 *
 * Known gap: lasting phantoms that land all over the panel are taken for visitors.
 */
#include "input/phantoms.h"

#include <glib.h>
#include <stdlib.h>

/* In fractions of the panel. */
#define SPOT_RADIUS 0.015F
#define EXACT_SCATTER 0.0025F
#define NEAR_MISS_RADIUS 0.06F

/* Averages follow about this many presses. */
#define AVERAGED_PRESSES 16
#define STEADY_USEC (3 * USEC_PER_MSEC)
#define STEADY_PER_THOUSAND 3

/* A spot is quiet when this many of its usual intervals have passed, within these bounds. */
#define QUIET_INTERVALS 8
#define WATCHED_QUIET_USEC (10 * USEC_PER_SEC)
#define IGNORED_QUIET_USEC (60 * USEC_PER_SEC)
#define LONGEST_QUIET_USEC (3600 * USEC_PER_SEC)

#define BRIEF_PRESSES_ANYWHERE 100
/* Of presses on exactly one place, added up. */
#define LONGEST_PRESSING_USEC (600 * USEC_PER_SEC)

/* How many presses like its last one make a spot ignored. */
static int presses_allowed(const Spot *spot)
{
    const bool is_exact = spot->scatter <= EXACT_SCATTER;
    if (spot->is_brief && is_exact)
        return spot->steady_presses ? 1 : 8;
    if (spot->is_brief)
        return 16;
    /* A person drumming often matches one interval, but seldom two. */
    if (spot->steady_presses >= 2)
        return is_exact ? 60 : 600;
    return spot->scatter <= EXACT_SCATTER / 2 ? 150 : 1200;
}

static bool is_quiet(const Spot *spot, int64_t now_usec)
{
    int64_t least_usec = IGNORED_QUIET_USEC;
    if (spot->state == SPOT_WATCHED)
        least_usec = spot->is_brief || spot->presses == 1 ? LONGEST_QUIET_USEC : WATCHED_QUIET_USEC;
    return now_usec - spot->lifted_usec >
           CLAMP(QUIET_INTERVALS * spot->usual_interval_usec, least_usec, LONGEST_QUIET_USEC);
}

bool spot_is_ignored(const Spot *spot, int64_t now_usec)
{
    return spot->state == SPOT_IGNORED && !is_quiet(spot, now_usec);
}

Verdict phantoms_judge(const Phantoms *phantoms, Point at, int64_t now_usec)
{
    bool must_last = spot_is_ignored(&phantoms->everywhere, now_usec);
    for (const Spot *spot = phantoms->spots; spot < phantoms->spots + PHANTOM_SPOTS; spot++) {
        if (!spot_is_ignored(spot, now_usec) || point_distance(spot->at, at) > SPOT_RADIUS)
            continue;
        if (!spot->is_brief)
            return VERDICT_PHANTOM;
        must_last = true;
    }
    return must_last ? VERDICT_FINGER_IF_IT_LASTS : VERDICT_FINGER;
}

static void forget_if_quiet(Spot *spot, int64_t now_usec)
{
    if (spot->state != SPOT_UNUSED && is_quiet(spot, now_usec))
        *spot = (Spot){0};
}

/* The spot that a press belongs to, which may replace the least suspect one. */
static Spot *find_spot(Phantoms *phantoms, Point at, bool is_brief, int64_t now_usec)
{
    Spot *found = NULL, *spare = phantoms->spots;
    for (Spot *spot = phantoms->spots; spot < phantoms->spots + PHANTOM_SPOTS; spot++) {
        forget_if_quiet(spot, now_usec);
        if (spot->suspicion < spare->suspicion ||
            (spot->suspicion == spare->suspicion && spot->lifted_usec < spare->lifted_usec))
            spare = spot;
        if (spot->state != SPOT_UNUSED && spot->is_brief == is_brief &&
            point_distance(spot->at, at) <= SPOT_RADIUS &&
            (!found || spot->suspicion > found->suspicion))
            found = spot;
    }
    if (!found)
        *spare = (Spot){.is_brief = is_brief, .at = at};
    return found ?: spare;
}

/* Presses that scatter round a spot show that it is a button. */
static void excuse_neighbours(Phantoms *phantoms, const Spot *pressed)
{
    for (Spot *spot = phantoms->spots; spot < phantoms->spots + PHANTOM_SPOTS; spot++) {
        if (spot != pressed && spot->state == SPOT_WATCHED &&
            (spot->is_brief || !pressed->is_brief) && spot->scatter > EXACT_SCATTER &&
            point_distance(spot->at, pressed->at) <= NEAR_MISS_RADIUS)
            spot->suspicion /= 2;
    }
}

static void add_press(Spot *spot, Point at, int64_t pressed_usec, int64_t lifted_usec)
{
    if (spot->presses) {
        const int64_t interval_usec = pressed_usec - spot->pressed_usec;
        const bool is_steady =
            spot->presses > 1 && llabs(interval_usec - spot->interval_usec) <=
                                     MAX(STEADY_USEC, interval_usec / 1000 * STEADY_PER_THOUSAND);
        spot->steady_presses = is_steady ? MIN(spot->steady_presses + 1, AVERAGED_PRESSES) : 0;
        spot->interval_usec = interval_usec;
        spot->usual_interval_usec += (interval_usec - spot->usual_interval_usec) / spot->presses;
        spot->scatter += (point_distance(spot->at, at) - spot->scatter) / (float)spot->presses;
    }
    spot->presses = MIN(spot->presses + 1, AVERAGED_PRESSES);
    spot->at.x += (at.x - spot->at.x) / (float)spot->presses;
    spot->at.y += (at.y - spot->at.y) / (float)spot->presses;
    spot->pressed_usec = pressed_usec;
    spot->lifted_usec = lifted_usec;
}

/* Returns whether that has made it ignored. */
static bool suspect(Spot *spot, float amount)
{
    const SpotState before = spot->state;
    spot->suspicion = MIN(spot->suspicion + amount, 1);
    spot->state = spot->suspicion < 1 ? SPOT_WATCHED : SPOT_IGNORED;
    return spot->state == SPOT_IGNORED && before != SPOT_IGNORED;
}

const Spot *phantoms_note(Phantoms *phantoms, Point at, int64_t pressed_usec, int64_t lifted_usec,
                          bool may_be_brief)
{
    const int64_t length_usec = lifted_usec - pressed_usec;
    const bool is_brief = length_usec < PHANTOM_BRIEF_USEC;
    Spot *const spot = find_spot(phantoms, at, is_brief, pressed_usec);
    excuse_neighbours(phantoms, spot);
    add_press(spot, at, pressed_usec, lifted_usec);
    float amount = 1 / (float)presses_allowed(spot);
    if (spot->presses > 1 && spot->scatter <= EXACT_SCATTER / 2 && length_usec > USEC_PER_SEC)
        amount = MAX(amount, (float)length_usec / LONGEST_PRESSING_USEC);
    if (suspect(spot, amount))
        return spot;

    Spot *const everywhere = &phantoms->everywhere;
    forget_if_quiet(everywhere, pressed_usec);
    if (!is_brief && everywhere->state == SPOT_WATCHED)
        everywhere->suspicion /= 2;
    if (!is_brief || may_be_brief || spot->state == SPOT_IGNORED)
        return NULL;
    everywhere->is_brief = true;
    add_press(everywhere, at, pressed_usec, lifted_usec);
    return suspect(everywhere, 1.0F / BRIEF_PRESSES_ANYWHERE) ? everywhere : NULL;
}
