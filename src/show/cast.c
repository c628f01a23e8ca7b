#include "show/cast.h"

#include <string.h>

#include "base/clock.h"
#include "show/cast_check.h"
#include "show/read_parts.h"
#include "show/settle_room.h"

#define ARRIVAL_USEC 250000
#define LEAVING_USEC 500000
#define RETURN_USEC 300000

typedef enum {
    ROLE_ARRIVE,
    ROLE_LEAVE,
} CrowdRole;

/* What a crowd's arriving and leaving states do not take from the actor or the layer. */
#define KEPT_FROM_PRESET                                                                           \
    (BIT(STATE_MOTION) | BIT(STATE_ANIMATE) | BIT(STATE_DURATION) | BIT(STATE_ON_END))

typedef struct {
    Loader *loader;
    const Part *part;
    bool spawned;     /* it has no layer of its own */
    StateSpec shared; /* the actor's keys over the layer's */
    GArray *states;   /* StateSpec: the keys written in each, then all */
    /* The states that inherit one wandering share its copy. */
    const MotionSpec *last_wander;
    const Motion *last_wander_copy;
} Casting;

static void overlay(StateSpec *target, const StateSpec *source, uint64_t keys)
{
    keys_overlay(&state_keys, source->given & keys, target, source);
    target->given |= source->given & keys;
}

static void underlay(StateSpec *target, const StateSpec *source, uint64_t keys)
{
    overlay(target, source, keys & ~target->given);
}

static StateSpec *spec_at(const Casting *casting, int index)
{
    return &g_array_index(casting->states, StateSpec, index);
}

static int find_spec(const Casting *casting, Name name)
{
    for (int i = 0; i < (int)casting->states->len; i++) {
        if (spec_at(casting, i)->name == name)
            return i;
    }
    return -1;
}

static int find_or_add_spec(Casting *casting, const char *name)
{
    const StateSpec added = {.name = loader_name(casting->loader, name)};
    const int index = find_spec(casting, added.name);
    if (index < 0)
        g_array_append_val(casting->states, added);
    return index < 0 ? (int)casting->states->len - 1 : index;
}

static void give_motion(StateSpec *state, const MotionSpec *motion)
{
    underlay(state, &(StateSpec){.given = BIT(STATE_MOTION), .motion = motion}, UINT64_MAX);
}

static Actions one_action(Loader *loader, Verb verb, Name name, Origin origin)
{
    const Action action = {verb, .name = name, .origin = origin};
    return (Actions){arena_copy(loader->keep, &action, 1, sizeof action), 1};
}

static StateSpec crowd_preset(const Casting *casting, CrowdRole role, Name walking_state)
{
    static const MotionSpec still;
    static const Keyframe fade_in[] = {{0}, {ARRIVAL_USEC, .value = 1}};
    static const Keyframe drop[] = {{.value = -10}, {.time_usec = ARRIVAL_USEC}};
    static const Keyframe fade_out[] = {{.value = 1}, {.time_usec = LEAVING_USEC}};
    static const Keyframe topple[] = {{0}, {LEAVING_USEC, .value = 90}};
    const Origin origin = casting->part->written->origin;
    StateSpec preset = {.given = KEPT_FROM_PRESET, .motion = &still};
    Track *tracks = preset.animation.tracks;
    if (role == ROLE_ARRIVE) {
        tracks[TRACK_ALPHA] = (Track){fade_in, .key_count = 2};
        tracks[TRACK_DY] = (Track){drop, .key_count = 2};
        preset.duration = (Duration){true, ARRIVAL_USEC};
        preset.on_end = one_action(casting->loader, VERB_STATE, walking_state, origin);
    } else {
        tracks[TRACK_ALPHA] = (Track){fade_out, .key_count = 2};
        tracks[TRACK_ANGLE] = (Track){topple, .key_count = 2};
        preset.duration = (Duration){true, LEAVING_USEC};
        preset.on_end = one_action(casting->loader, VERB_REMOVE, NULL, origin);
    }
    return preset;
}

static bool has_tracks(const Animation *animation)
{
    for (int kind = 0; kind < TRACK_COUNT; kind++) {
        if (animation->tracks[kind].key_count > 0)
            return true;
    }
    return false;
}

static int64_t implied_duration_usec(const StateSpec *spec)
{
    State looks = {.sprite = spec->sprite.sprite};
    memcpy(looks.tracks, spec->animation.tracks, sizeof looks.tracks);
    int64_t end_usec = state_implied_usec(&looks);
    for (int i = 0; i < spec->sprite.part_count; i++)
        end_usec = MAX(end_usec,
                       state_implied_usec(&(State){.sprite = spec->sprite.parts[i].sprite.sprite}));
    const bool returns = spec->motion && spec->motion->motion.type == MOTION_RETURN;
    return end_usec ?: returns ? RETURN_USEC : USEC_NEVER;
}

/* Whatever the actor says, a crowd must still arrive and leave. */
static void complete_passage(const Casting *casting, StateSpec *state, StateSpec preset)
{
    const StateSpec *shared = &casting->shared;
    const bool times_itself = state->given & (BIT(STATE_SPRITE) | BIT(STATE_ANIMATE));
    const bool cancelled = shared->given & BIT(STATE_ANIMATE) && !has_tracks(&shared->animation);
    for (int kind = 0; kind < TRACK_COUNT; kind++) {
        if (cancelled || shared->animation.tracks[kind].key_count > 0)
            preset.animation.tracks[kind] = shared->animation.tracks[kind];
    }
    underlay(state, &preset, ~BIT(STATE_DURATION));
    if (!times_itself || implied_duration_usec(state) == USEC_NEVER)
        underlay(state, &preset, BIT(STATE_DURATION));
    state->given |= BIT(STATE_DURATION);
}

/*
 * Adds the states that the actor does not replace, and returns the one to start in. An actor
 * whose sprites are all in states of its own walks in the first of those.
 */
static int add_crowd_states(Casting *casting)
{
    const int own_count = (int)casting->states->len;
    const int arrive = find_or_add_spec(casting, CROWD_ARRIVING_STATE);
    const int walk = find_or_add_spec(casting, CROWD_SETTLED_STATE);
    const int leave = find_or_add_spec(casting, CROWD_LEAVING_STATE);
    int walking = walk;
    for (int i = 0; walk >= own_count && !casting->shared.sprite.sprite && i < own_count; i++) {
        if (i != arrive && i != leave) {
            overlay(spec_at(casting, walk), spec_at(casting, i), UINT64_MAX);
            walking = i;
            break;
        }
    }
    const Name walking_name = spec_at(casting, walking)->name;
    complete_passage(casting, spec_at(casting, arrive),
                     crowd_preset(casting, ROLE_ARRIVE, walking_name));
    complete_passage(casting, spec_at(casting, leave), crowd_preset(casting, ROLE_LEAVE, NULL));
    if (!casting->shared.sprite.sprite) {
        underlay(spec_at(casting, arrive), spec_at(casting, walk), BIT(STATE_SPRITE));
        underlay(spec_at(casting, leave), spec_at(casting, walk), BIT(STATE_SPRITE));
    }
    if (!casting->shared.motion) {
        give_motion(spec_at(casting, walk), casting->part->preset_motion);
        give_motion(spec_at(casting, walking), casting->part->preset_motion);
    }
    return arrive;
}

/* Only wandering depends on the layer. */
static const Motion *bind_motion(Casting *casting, const MotionSpec *spec)
{
    const Part *part = casting->part;
    if (!spec || spec->motion.type != MOTION_WANDER)
        return spec ? &spec->motion : NULL;
    if (spec == casting->last_wander)
        return casting->last_wander_copy;
    Motion *motion = arena_copy(casting->loader->keep, &spec->motion, 1, sizeof *motion);
    if (!motion->confined) {
        motion->confined = true;
        motion->in_layer_area = casting->spawned;
        motion->area = part->area;
    }
    if (part->crowd && !spec->speed_given)
        motion->speed = part->preset_motion->motion.speed;
    if (spec == (casting->shared.motion ?: part->preset_motion)) {
        casting->last_wander = spec;
        casting->last_wander_copy = motion;
    }
    return motion;
}

static Hit resolve_hit(const HitSpec *spec, const SpriteUse *use)
{
    const Sprite *const sprite = use->sprite;
    Hit hit = spec->hit;
    hit.is_written = spec->shape_given || hit.radius != 0;
    if (!spec->shape_given && hit.radius != 0)
        hit.shape = HIT_CIRCLE;
    if (use->parts)
        return hit;
    if (!sprite && !(hit.shape == HIT_CIRCLE && hit.radius != 0))
        hit.shape = HIT_NONE;
    if (sprite && hit.shape == HIT_PIXELS && sprite->kind != SPRITE_CLIP)
        hit.shape = HIT_BOX;
    if (sprite && hit.radius == 0)
        hit.radius = MAX(sprite->size.width, sprite->size.height) / 2;
    return hit;
}

static State make_state(Casting *casting, const StateSpec *spec)
{
    const Point usual_anchor = {0.5F, casting->part->crowd ? 1 : 0.5F};
    State state = {
        .name = spec->name,
        .anchor = spec->sprite.anchor_given ? spec->sprite.anchor : usual_anchor,
        .motion = bind_motion(casting, spec->motion),
        .has_tracks = has_tracks(&spec->animation),
        .duration_usec = spec->duration.given ? spec->duration.usec : implied_duration_usec(spec),
        .duration_is_implied = !spec->duration.given,
        .cues = spec->cues,
        .every = spec->every,
        .hides_actor_every = spec->given & BIT(STATE_EVERY),
        .hit = resolve_hit(&spec->hit, &spec->sprite),
        .on_enter = spec->on_enter,
        .on_end = spec->on_end,
        .on_tap = spec->on_tap,
        .on_destroyed = spec->on_destroyed,
        .on_gone = spec->on_gone,
        .on_change = spec->on_change,
        .visible = spec->visible,
        .is_live = spec->visible || (spec->sprite.sprite && sprite_is_live(spec->sprite.sprite)),
        .collisions = spec->collisions.items,
        .collision_count = spec->collisions.count,
        .on_release = spec->on_release,
        .drops = spec->drops.items,
        .drop_count = spec->drops.count,
        .scratch_radius = spec->scratch_radius,
    };
    for (int kind = 0; kind < TRACK_COUNT; kind++) {
        state.tracks[kind] = spec->animation.tracks[kind];
        state.has_live_tracks |= state.tracks[kind].is_live;
    }
    if (spec->sprite.parts)
        parts_attach(casting->loader, &spec->sprite, &state);
    else
        state_set_sprite(&state, spec->sprite.sprite, spec->sprite.live_color);
    return state;
}

static void gather_states(Casting *casting, const ActorSpec *own, const ActorSpec *layer)
{
    overlay(&casting->shared, &layer->shared, UINT64_MAX);
    overlay(&casting->shared, &own->shared, UINT64_MAX);
    g_array_append_vals(casting->states, own->states.items, own->states.count);
    for (int i = 0; i < layer->states.count; i++) {
        const int index = find_or_add_spec(casting, layer->states.items[i].name);
        underlay(spec_at(casting, index), &layer->states.items[i], UINT64_MAX);
    }
    if (casting->states->len == 0 && !casting->part->crowd)
        find_or_add_spec(casting, "default");
}

/* The layer's, then the actor's, which replace those of the same name. */
static Counters merge_counters(Loader *loader, const ActorSpec *own, const ActorSpec *layer)
{
    const Actor alone = {.counters = own->counters};
    Counter *const merged =
        ARENA_NEW(loader->keep, Counter, own->counters.count + layer->counters.count);
    int count = 0;
    for (int i = 0; i < layer->counters.count; i++) {
        if (actor_counter_index(&alone, layer->counters.items[i].name) < 0)
            merged[count++] = layer->counters.items[i];
    }
    for (int i = 0; i < own->counters.count; i++)
        merged[count++] = own->counters.items[i];
    if (count > LIMIT_OWN_COUNTERS)
        loader_fail(loader, layer->origin,
                    "with its actor's, this layer is past the limit of %d counters; use fewer",
                    LIMIT_OWN_COUNTERS);
    loader->show.most_own_counters = MAX(loader->show.most_own_counters, count);
    return (Counters){merged, count};
}

static void cast(Loader *loader, int species, const Part *part, bool spawned, Actor *actor)
{
    static const ActorSpec nothing;
    const Entry *entry = species < 0 ? NULL : catalog_entry(&loader->actors, species);
    const ActorSpec *own = entry ? entry->value : &nothing, *layer = part->written;
    g_autoptr(GArray) specs = g_array_new(FALSE, FALSE, sizeof(StateSpec));
    Casting casting = {.loader = loader, .part = part, .spawned = spawned, .states = specs};
    gather_states(&casting, own, layer);

    const Node *start = own->start ?: layer->start;
    const int usual_start = part->crowd ? add_crowd_states(&casting) : 0;
    const int named_start = start ? find_spec(&casting, loader_name(loader, start->string)) : -1;
    actor->start = named_start < 0 ? usual_start : named_start;
    if (part->preset_motion && !casting.shared.motion)
        give_motion(spec_at(&casting, actor->start), part->preset_motion);

    const Origin origin = entry ? own->origin : layer->origin;
    State *states = ARENA_NEW(loader->keep, State, specs->len);
    for (int i = 0; i < (int)specs->len; i++) {
        underlay(spec_at(&casting, i), &casting.shared, ~BIT(STATE_EVERY));
        states[i] = make_state(&casting, spec_at(&casting, i));
        settle_room_add_state(loader, &states[i], origin);
    }
    actor->name = entry ? entry->name : NULL;
    actor->species = species;
    actor->each = part->each;
    actor->states = states;
    actor->state_count = (int)specs->len;
    actor->hp = own->hp_given ? own->hp : layer->hp;
    actor->hp_given = own->hp_given || layer->hp_given;
    actor->counters = merge_counters(loader, own, layer);
    if (!spawned || actor->spawned) {
        formulas_give(loader, own->formulas, actor);
        formulas_give(loader, layer->formulas, actor);
    }
    actor->every = casting.shared.every;
    settle_room_add_timers(loader, actor->every, origin);
    g_ptr_array_add(loader->cast_actors, actor);
    /* Unless it is spawned, a named actor is judged as its layers complete it. */
    cast_check(loader, actor, start, origin,
               spawned && !actor->spawned ? (own->used ? CHECK_NOTHING : CHECK_FOR_ANY_LAYER)
                                          : CHECK_AS_IT_IS);
}

const Actor *cast_on_layer(Loader *loader, int species, const Part *part)
{
    if (loader->cast_size > LIMIT_CAST_SIZE)
        return NULL;
    Actor *actor = ARENA_NEW(loader->keep, Actor, 1);
    if (species >= 0)
        ((ActorSpec *)catalog_entry(&loader->actors, species)->value)->used = true;
    cast(loader, species, part, false, actor);
    return actor;
}

void cast_named_actors(Loader *loader)
{
    const Size stage = loader->show.stage.size;
    const Part alone = {&(ActorSpec){.hp = 1}, .area = {0, 0, stage.width, stage.height}};
    for (int i = 0; i < loader->show.actor_count && loader->cast_size <= LIMIT_CAST_SIZE; i++)
        cast(loader, i, &alone, true, &loader->named_actors[i]);
}
