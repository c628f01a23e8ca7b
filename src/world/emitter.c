/* Brings a layer's own objects on: placed, arriving as a crowd, or raining. */
#include "world/internal.h"
#include "world/ticker.h"

/* A filled layer is made to look as if it had run for at most this long. */
#define LONGEST_PAST_USEC (600 * USEC_PER_SEC)
/* Objects that begin together start this far apart in their clips, at most. */
#define STAGGER_USEC (10 * USEC_PER_SEC)
/* Keeps rounding from tipping a dealt lot over to the next actor. */
#define LOT_MARGIN 1e-5F

static const Emitter *emitter_of(const World *world, int layer)
{
    return &world->scene->layers[layer].emitter;
}

/* Whether objects go on arriving, as in a crowd or rain. */
static bool streams(const World *world, int layer)
{
    return world->written_scene->layers[layer].emitter.interval_usec < USEC_NEVER;
}

/* `lot` is from 0 to 1. */
static const Actor *choose_actor(const World *world, const Emitter *emitter, float lot)
{
    float total = 0;
    for (int i = 0; i < emitter->cast_count; i++)
        total += settle_float(world, NULL, emitter->cast[i].weight, NULL);
    float ticket = total * lot;
    int chosen = 0;
    for (; chosen + 1 < emitter->cast_count; chosen++) {
        const float weight = settle_float(world, NULL, emitter->cast[chosen].weight, NULL);
        if (ticket < weight)
            break;
        ticket -= weight;
    }
    return emitter->cast[chosen].actor;
}

/* On a whole pixel where there is one, which keeps a crowd's depths few and quick to sort. */
static float scatter(World *world, float low, float high)
{
    const float anywhere = random_in(&world->random, (Range){low, high});
    return CLAMP(rintf(anywhere), low, high);
}

static Point choose_place(World *world, Object *object, const State *state, Placement placement)
{
    const Emitter *const emitter = emitter_of(world, object->layer);
    if (placement == PLACE_AT_POINT) {
        const bool on_path = state->motion && state->motion->type == MOTION_PATH;
        return on_path && !emitter->at_given
                   ? settle_point(world, object, state->motion->path.points[0], NULL)
                   : emitter->at;
    }

    const Box area = emitter->area;
    const Box outline = object_outline(object, state);
    const Limits inside = limits_inside(area, outline);
    const float x = scatter(world, inside.low.x, inside.high.x);
    if (placement == PLACE_ABOVE_AREA)
        return (Point){x, area.y - outline.y - outline.height};
    if (placement == PLACE_BELOW_AREA)
        return (Point){x, area.y + area.height - outline.y};
    return (Point){x, scatter(world, inside.low.y, inside.high.y)};
}

/* The layer's numbers that may differ for each object. */
static void settle_for(World *world, Object *object)
{
    const Emitter *const written = &world->written_scene->layers[object->layer].emitter;
    Emitter *const emitter = settled_emitter(world, object->layer);
    emitter->at = settle_point(world, object, written->at, NULL);
    emitter->area = settle_box(world, object, written->area);
    emitter->scale = settle_range(world, object, written->scale);
    emitter->spin = settle_range(world, object, written->spin);
}

typedef struct {
    float lot;
    bool settled; /* as one that has been there a while */
    int row;      /* as Object.row */
    const Point *at;
} Arrival;

/* Returns NULL past the limit. */
static Object *bring_on(World *world, int layer, Arrival arrival)
{
    const bool settled = arrival.settled;
    const Emitter *const emitter = emitter_of(world, layer);
    const Actor *const actor = choose_actor(world, emitter, arrival.lot);
    Object *const object = object_new(world, actor, layer, false);
    if (!object)
        return NULL;
    const State *const state = (settled ? actor_find_state(actor, emitter->settled_state) : NULL)
                                   ?: &actor->states[actor->start];
    const bool falls = state->motion && state->motion->type == MOTION_FALL;
    const bool rains = emitter->placement >= PLACE_ABOVE_AREA;
    const Placement placement = settled && rains && !falls ? PLACE_INSIDE_AREA : emitter->placement;
    object->row = arrival.row;
    object->entering = state;
    object_start_counters(world, object);
    if (world->show->deferred)
        settle_for(world, object);
    object->entering = NULL;
    object->scale = random_in(&world->random, emitter->scale);
    object->spin = random_in(&world->random, emitter->spin);
    object_begin(world, object, state,
                 arrival.at ? *arrival.at : choose_place(world, object, state, placement));
    return object;
}

/* NULL too if the layer takes rows, and none passes. */
static Object *emit(World *world, int layer, float lot, bool settled)
{
    const Each *const each = world->scene->layers[layer].each;
    const int row = each ? rows_take_next(world, layer) + 1 : 0;
    return each && !row ? NULL : bring_on(world, layer, (Arrival){lot, settled, row, NULL});
}

static Object *emit_any(World *world, int layer, bool settled)
{
    return emit(world, layer, random_fraction(&world->random), settled);
}

/* So that a flock does not flap in step. */
static void stagger(World *world, Object *object)
{
    const Sprite *const sprite = object->state->sprite;
    if (sprite && sprite->loop) {
        object->clip_start_usec -= random_below(&world->random, STAGGER_USEC);
        object->frame_end_usec = INT64_MIN;
    }
    if (object->mover.type == MOTION_WANDER)
        object->mover.next_drift_usec -= random_below(&world->random, 50 * USEC_PER_MSEC);
}

Object *emitter_place_row(World *world, int layer, int row, const Point *at)
{
    Object *const object =
        bring_on(world, layer, (Arrival){random_fraction(&world->random), false, row + 1, at});
    if (object && emitter_of(world, layer)->placement == PLACE_INSIDE_AREA)
        stagger(world, object);
    return object;
}

static void fill_area(World *world, int layer)
{
    const Emitter *const emitter = emitter_of(world, layer);
    /* Placed things are never replaced, so they are dealt in proportion, not left to luck. */
    const bool deals = !streams(world, layer);
    const float first_lot = random_in(&world->random, (Range){LOT_MARGIN, 1 - LOT_MARGIN});
    for (int i = 0; i < emitter->count; i++) {
        Object *const object =
            deals ? emit(world, layer, ((float)i + first_lot) / (float)emitter->count,
                         emitter->filled)
                  : emit_any(world, layer, emitter->filled);
        if (!object)
            return;
        if (emitter->count > 1)
            stagger(world, object);
    }
}

static int64_t find_lifetime_usec(const World *world, const Object *object)
{
    if (object->mover.type != MOTION_FALL)
        return MIN(object->state->duration_usec, STAGGER_USEC);
    const Box region = layer_region(world, object->layer);
    const Box outline = object_outline(object, object->state);
    int64_t low_usec = 0;
    for (int64_t high_usec = LONGEST_PAST_USEC; high_usec - low_usec > USEC_PER_MSEC;) {
        const int64_t age_usec = (low_usec + high_usec) / 2;
        Mover trial = object->mover;
        const Point at = mover_place(&trial, world->now_usec + age_usec);
        const Box bounds = {at.x + outline.x, at.y + outline.y, outline.width, outline.height};
        if (mover_has_escaped(&trial, bounds, region, world->now_usec + age_usec))
            high_usec = age_usec;
        else
            low_usec = age_usec;
    }
    return low_usec;
}

/* Spreads objects over their flights, oldest first: `count` if it is capped, else by the rate. */
static void fill_sky(World *world, int layer)
{
    const Emitter *const emitter = emitter_of(world, layer);
    double flown = 1;
    for (int i = 0; i < emitter->count && flown > 0; i++) {
        Object *const object = emit_any(world, layer, true);
        if (!object)
            return;
        const double lifetime_usec = (double)MAX(find_lifetime_usec(world, object), 1);
        const double share = emitter->count < LIMIT_OBJECTS
                                 ? 1.0 / emitter->count
                                 : (double)emitter->interval_usec / lifetime_usec;
        object_backdate(world, object, (int64_t)(MAX(flown - share / 2, 0) * lifetime_usec));
        flown -= share;
    }
}

static void schedule_at(World *world, int layer, int64_t time_usec)
{
    const int owner = OWNER_FIRST_LAYER + layer;
    world->layers[layer].arrival_usec = time_usec;
    agenda_set(&world->agenda, (Appointment){time_usec, RANK_OF_OWNER(owner), owner});
}

static void schedule(World *world, int layer)
{
    world->layers[layer].arrival_share = 1;
    schedule_at(world, layer, world->now_usec + MAX(emitter_of(world, layer)->interval_usec, 1));
}

static void settle_flow(World *world, int layer, int64_t *until_usec)
{
    const Emitter *const written = &world->written_scene->layers[layer].emitter;
    Emitter *const emitter = settled_emitter(world, layer);
    emitter->count = (int)settle_count(world, NULL, written->count, until_usec);
    emitter->interval_usec = settle_usec(world, NULL, written->interval_usec, until_usec);
}

/* The share of the wait that is left stays, so that a changing rate adds up to the right number. */
static void change_pace(World *world, int layer, int64_t old_interval_usec)
{
    LayerState *const state = &world->layers[layer];
    const int64_t interval_usec = emitter_of(world, layer)->interval_usec;
    if (old_interval_usec < USEC_NEVER)
        state->arrival_share =
            (double)(state->arrival_usec - world->now_usec) / (double)old_interval_usec;
    schedule_at(world, layer,
                interval_usec >= USEC_NEVER
                    ? USEC_NEVER
                    : world->now_usec + llround(state->arrival_share * (double)interval_usec));
}

void emitters_follow_formulas(World *world, int64_t *until_usec)
{
    for (int i = 0; i < world->scene->layer_count; i++) {
        const int64_t interval_usec = emitter_of(world, i)->interval_usec;
        if (!world->layers[i].is_flowing)
            continue;
        settle_flow(world, i, until_usec);
        if (emitter_of(world, i)->interval_usec != interval_usec)
            change_pace(world, i, interval_usec);
    }
}

void emitter_carry_on(World *world, int layer, int64_t interval_usec)
{
    if (!world->layers[layer].is_flowing)
        return;
    settle_flow(world, layer, NULL);
    change_pace(world, layer, interval_usec);
}

static void admit_to_crowd(World *world, int layer)
{
    const Emitter *const emitter = emitter_of(world, layer);
    const ObjectList *const crowd = &world->layers[layer].lists[false];
    if (crowd->first && crowd->first->state->name == emitter->leaving_state)
        return;
    const bool was_over = crowd->count > emitter->count;
    const Object *const newcomer =
        was_over || !emitter->count ? NULL : emit_any(world, layer, false);
    /* Those who are there as the scene begins are placed once all its layers are. */
    if (newcomer && !newcomer->removed && world->scene->layers[layer].mind &&
        world->now_usec > world->scene_start_usec)
        crowd_place_newest(world, layer);
    if (crowd->count <= emitter->count)
        return;

    Object *const oldest = layer_oldest(&world->layers[layer]);
    const State *const leaving = actor_find_state(oldest->actor, emitter->leaving_state);
    /* A tap may have called the leaver back: it is sent again once it has settled. */
    const bool has_settled =
        oldest->state->name == emitter->settled_state || oldest->state->duration_usec >= USEC_NEVER;
    if (leaving && (!was_over || has_settled))
        object_enter_state(world, oldest, leaving);
}

void emitter_keep_appointment(World *world, int layer)
{
    const Emitter *const emitter = emitter_of(world, layer);
    schedule(world, layer);
    if (emitter->leaving_state)
        admit_to_crowd(world, layer);
    else if (world->layers[layer].lists[false].count < emitter->count)
        emit_any(world, layer, false);
}

void emitter_start(World *world, int layer)
{
    const Emitter *const emitter = emitter_of(world, layer);
    if (!emitter->cast_count || !emitter->count)
        return;
    if (emitter->placement == PLACE_IN_LINE) {
        ticker_run(world, layer);
        return;
    }
    settle_flow(world, layer, NULL);
    if (world->scene->layers[layer].each && !streams(world, layer)) {
        rows_start(world, layer);
        return;
    }
    world->layers[layer].is_flowing = streams(world, layer);
    /* At a rate of 0, the first arrives as soon as that rises. */
    if (streams(world, layer) && emitter->interval_usec >= USEC_NEVER && !emitter->filled)
        return;
    if (!emitter->filled && streams(world, layer)) {
        emitter_keep_appointment(world, layer);
        return;
    }
    if (emitter->placement >= PLACE_ABOVE_AREA)
        fill_sky(world, layer);
    else
        fill_area(world, layer);
    schedule(world, layer);
}
