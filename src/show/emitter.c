#include "show/emitter.h"

#include "base/clock.h"
#include "show/cast.h"

/* In heights of the area: a shower crosses it in 2 to 3 s, and a fountain is up for about 3. */
#define SHOWER_SPEED ((Range){0.15F, 0.3F})
#define SHOWER_GRAVITY 0.15F
#define FOUNTAIN_REACH ((Range){0.65F, 0.95F})
#define FOUNTAIN_GRAVITY 0.7F

enum {
    FROM_TOP,
    FROM_BOTTOM,
};

static bool given(const LayerSpec *spec, const char *key)
{
    return node_get(spec->node, key) != NULL;
}

static Motion rain_motion(const LayerSpec *spec, float height)
{
    const bool fountain = spec->from == FROM_BOTTOM;
    const float usual_gravity = height * (fountain ? FOUNTAIN_GRAVITY : SHOWER_GRAVITY);
    const Range gravity =
        given(spec, "gravity") ? spec->gravity : (Range){usual_gravity, usual_gravity};
    Range speed = {height * SHOWER_SPEED.low, height * SHOWER_SPEED.high};
    if (given(spec, "speed"))
        speed = spec->speed;
    else if (fountain && gravity.low > 0)
        speed = (Range){sqrtf(2 * gravity.low * height * FOUNTAIN_REACH.low),
                        sqrtf(2 * gravity.low * height * FOUNTAIN_REACH.high)};
    return (Motion){MOTION_FALL, .velocity_x = spec->drift, .gravity_y = gravity,
                    .velocity_y = fountain ? (Range){-speed.high, -speed.low} : speed};
}

static const MotionSpec *preset_motion(Loader *loader, const LayerSpec *spec, float height)
{
    MotionSpec preset = motion_defaults(loader, MOTION_WANDER);
    preset.motion.speed = spec->speed;
    if (spec->type == LAYER_RAIN)
        preset.motion = rain_motion(spec, height);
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
        if (actor && weighted_actor->weight > 0)
            cast[emitter->cast_count++] = (CastMember){actor, weighted_actor->weight};
    }
}

void emitter_make(Loader *loader, const LayerSpec *spec, Extent space, Emitter *emitter)
{
    if (spec->type == ANY_VARIANT)
        return;
    const float sky = spec->type == LAYER_CROWD ? space.height / 10 : 0;
    *emitter = (Emitter){
        .placement = PLACE_INSIDE_AREA,
        .at = given(spec, "at") ? spec->at : (Point){space.width / 2, space.height / 2},
        .at_given = given(spec, "at"),
        .area = given(spec, "area") ? spec->area : (Box){0, sky, space.width, space.height - sky},
        .count = spec->type == LAYER_RAIN && !given(spec, "count") ? LIMIT_OBJECTS : spec->count,
        .interval_usec = USEC_NEVER,
        .filled = spec->filled,
        .spin = spec->spin,
        .scale = spec->type == LAYER_RAIN ? spec->scale : (Range){1, 1},
    };
    if (spec->type == LAYER_CROWD) {
        emitter->interval_usec = spec->interval_usec;
        emitter->settled_state = loader_name(loader, CROWD_SETTLED_STATE);
        emitter->leaving_state = loader_name(loader, CROWD_LEAVING_STATE);
    } else if (spec->type == LAYER_RAIN) {
        emitter->placement = spec->from == FROM_BOTTOM ? PLACE_BELOW_AREA : PLACE_ABOVE_AREA;
        emitter->interval_usec = usec_from_seconds(1 / spec->rate);
    } else if (emitter->at_given || given(spec, "grid") ||
               (!given(spec, "count") && !given(spec, "area"))) {
        emitter->placement = PLACE_AT_POINT;
    }

    const Part part = {&spec->actor, emitter->area, spec->type == LAYER_CROWD,
                       preset_motion(loader, spec, emitter->area.height ?: space.height),
                       spec->rows};
    cast_emitter(loader, spec, &part, emitter);
}
