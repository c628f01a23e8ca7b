#include "show/emitter.h"

#include "base/clock.h"
#include "show/cast.h"
#include "show/read_deferred.h"

/* In heights of the area: a shower crosses it in 2 to 3 s, and a fountain is up for about 3. */
#define SHOWER_SPEED ((Range){0.15F, 0.3F})
#define SHOWER_GRAVITY 0.15F
#define FOUNTAIN_REACH ((Range){0.65F, 0.95F})
#define FOUNTAIN_GRAVITY 0.7F

enum {
    FROM_TOP,
    FROM_BOTTOM,
};

enum {
    FROM_RIGHT,
    FROM_LEFT,
};

static bool given(const LayerSpec *spec, const char *key)
{
    return node_get(spec->node, key) != NULL;
}

static Motion rain_motion(Loader *loader, const LayerSpec *spec, float height)
{
    const bool fountain = spec->from == FROM_BOTTOM;
    const float usual_gravity = height * (fountain ? FOUNTAIN_GRAVITY : SHOWER_GRAVITY);
    const Range gravity =
        given(spec, "gravity") ? spec->gravity : (Range){usual_gravity, usual_gravity};
    const float pull = deferred_in_float(gravity.low) < 0 ? gravity.low : usual_gravity;
    Range speed = {height * SHOWER_SPEED.low, height * SHOWER_SPEED.high};
    if (given(spec, "speed"))
        speed = spec->speed;
    else if (fountain && pull > 0)
        speed = (Range){sqrtf(2 * pull * height * FOUNTAIN_REACH.low),
                        sqrtf(2 * pull * height * FOUNTAIN_REACH.high)};
    return (Motion){MOTION_FALL, .velocity_x = spec->drift, .gravity_y = gravity,
                    .velocity_y = fountain ? (Range){deferred_multiply(loader, speed.high, -1),
                                                     deferred_multiply(loader, speed.low, -1)}
                                           : speed};
}

static float ticker_velocity(Loader *loader, const LayerSpec *spec)
{
    return spec->from == FROM_LEFT ? spec->ticker_speed
                                   : deferred_multiply(loader, spec->ticker_speed, -1);
}

static const MotionSpec *preset_motion(Loader *loader, const LayerSpec *spec, float height)
{
    MotionSpec preset = motion_defaults(loader, MOTION_WANDER);
    preset.motion.speed = spec->speed;
    if (spec->type == LAYER_RAIN)
        preset.motion = rain_motion(loader, spec, height);
    if (spec->type == LAYER_TICKER)
        preset.motion = (Motion){MOTION_FALL, .velocity_x = {ticker_velocity(loader, spec),
                                                             ticker_velocity(loader, spec)}};
    return spec->type == LAYER_PLACE ? NULL : arena_copy(loader->keep, &preset, 1, sizeof preset);
}

static void cast_emitter(Loader *loader, const LayerSpec *spec, const Part *part, Emitter *emitter)
{
    static const WeightedActor layer_alone = {-1, 1};
    const WeightedActors weighted_actors =
        spec->weighted_actors.count ? spec->weighted_actors : (WeightedActors){&layer_alone, 1};
    CastMember *cast = ARENA_NEW(loader->keep, CastMember, weighted_actors.count);
    emitter->cast = cast;
    for (int i = 0; i < weighted_actors.count; i++) {
        const WeightedActor *weighted_actor = &weighted_actors.items[i];
        if (weighted_actor->species < 0 && weighted_actor != &layer_alone)
            continue;
        const Actor *actor = cast_on_layer(loader, weighted_actor->species, part);
        if (actor && weighted_actor->weight != 0)
            cast[emitter->cast_count++] = (CastMember){actor, weighted_actor->weight};
    }
}

/* A crowd keeps below the top tenth. */
static Box usual_area(Loader *loader, const LayerSpec *spec, Extent space)
{
    if (spec->type != LAYER_CROWD)
        return (Box){0, 0, space.width, space.height};
    if (deferred_in_float(space.height) < 0)
        return (Box){0, space.height / 10, space.width, space.height - space.height / 10};
    return (Box){0, deferred_multiply(loader, space.height, 0.1F), space.width,
                 deferred_multiply(loader, space.height, 0.9F)};
}

void emitter_make(Loader *loader, const LayerSpec *spec, Extent space, Emitter *emitter)
{
    if (spec->type == ANY_VARIANT)
        return;
    *emitter = (Emitter){
        .placement = PLACE_INSIDE_AREA,
        .at = given(spec, "at") ? spec->at
                                : (Point){deferred_multiply(loader, space.width, 0.5F),
                                          deferred_multiply(loader, space.height, 0.5F)},
        .at_given = given(spec, "at"),
        .area = given(spec, "area") ? spec->area : usual_area(loader, spec, space),
        .count = spec->type == LAYER_RAIN && !given(spec, "count") ? LIMIT_OBJECTS : spec->count,
        .interval_usec = USEC_NEVER,
        .filled = spec->filled,
        .spin = spec->spin,
        .scale = spec->type == LAYER_RAIN ? spec->scale : (Range){1, 1},
    };
    if (spec->type == LAYER_CROWD) {
        emitter->interval_usec =
            given(spec, "rate") ? deferred_interval_usec(loader, spec->rate) : spec->interval_usec;
        if (given(spec, "rate") && given(spec, "interval"))
            loader_fail(loader, spec->node->origin,
                        "a crowd has both \"rate\" and \"interval\"; remove one");
        emitter->settled_state = loader_name(loader, CROWD_SETTLED_STATE);
        emitter->leaving_state = loader_name(loader, CROWD_LEAVING_STATE);
    } else if (spec->type == LAYER_RAIN) {
        emitter->placement = spec->from == FROM_BOTTOM ? PLACE_BELOW_AREA : PLACE_ABOVE_AREA;
        emitter->interval_usec = deferred_interval_usec(loader, spec->rate);
    } else if (spec->type == LAYER_TICKER) {
        emitter->placement = PLACE_IN_LINE;
        emitter->count = 1;
        emitter->ticker = (Ticker){ticker_velocity(loader, spec), spec->ticker_spacing};
    } else if (emitter->at_given || given(spec, "grid") ||
               (!given(spec, "count") && !given(spec, "area"))) {
        emitter->placement = PLACE_AT_POINT;
    }

    const float height = emitter->area.height ?: space.height;
    const Part part = {
        &spec->actor, emitter->area, spec->type == LAYER_CROWD,
        preset_motion(loader, spec, isnan(height) ? (float)loader->show.stage.size.height : height),
        spec->rows};
    cast_emitter(loader, spec, &part, emitter);
}
