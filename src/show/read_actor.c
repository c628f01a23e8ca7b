#include "show/read_actor.h"

#include "show/read_action.h"
#include "show/read_parts.h"
#include "show/values.h"

static const Key hit_key_list[] = {
    {"shape", read_word, FIELD(Hit, shape), .words = WORDS("pixels", "box", "circle", "none"),
     .otherwise = "`pixels`; `box` for text and QR codes; `circle` if there is a `radius`",
     ABOUT(WORD, "`pixels` leaves out those under an eighth opaque")},
    {"radius", read_float, FIELD(Hit, radius), 0.001, LIMIT_DISTANCE, .unit = "px",
     .otherwise = "half the sprite's longer side", OR_FORMULA,
     ABOUT(NUMBER, "Of a circle round the sprite's middle")},
    {"slop", read_float, FIELD(Hit, slop), 0, LIMIT_PICTURE_SIDE, .unit = "px", .initial = "0",
     OR_FORMULA, ABOUT(NUMBER, "How near a miss still counts as a tap")},
};

const KeyTable hit_keys = {.name = "hit", .what = "\"hit\"", KEYS(hit_key_list)};

static bool read_hit(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    HitSpec *spec = field;
    spec->shape_given = node->string || node_get(node, "shape");
    if (node->string)
        return read_word(loader, node, &hit_key_list[0], &spec->hit.shape);
    return keys_read(loader, node, &hit_keys, &spec->hit);
}

static bool read_duration(Loader *loader, const Node *node, const Key *key, void *field)
{
    Duration *duration = field;
    duration->given = read_seconds(loader, node, key, &duration->usec);
    return duration->given;
}

static bool read_actions_by_actor(Loader *loader, const Node *node, const Key *key, void *field)
{
    if (node->type != NODE_GROUP)
        return loader_expected(loader, node, "a group of actors, like { bullet = \"remove\"; }");
    Collision *items = ARENA_NEW(loader->keep, Collision, node->count);
    Collisions *collisions = field;
    bool valid = true;
    collisions->items = items;
    for (int i = 0; i < node->count; i++) {
        const Node *member = &node->items[i];
        Collision collision = {
            .species = catalog_require(loader, &loader->actors, member->key, member->origin)};
        valid &= read_actions(loader, member, key, &collision.actions) && collision.species >= 0;
        if (collision.species >= 0 && collision.actions.count > 0)
            items[collisions->count++] = collision;
    }
    return valid;
}

static bool read_collisions(Loader *loader, const Node *node, const Key *key, void *field)
{
    const Collisions *collisions = field;
    const bool valid = read_actions_by_actor(loader, node, key, field);
    for (int i = 0; i < collisions->count; i++)
        loader->named_actors[collisions->items[i].species].collides = true;
    return valid;
}

static bool read_drops(Loader *loader, const Node *node, const Key *key, void *field)
{
    const Collisions *drops = field;
    const bool valid = read_actions_by_actor(loader, node, key, field);
    for (int i = 0; i < drops->count; i++)
        loader->named_actors[drops->items[i].species].dropped_on = true;
    return valid;
}

static const Key state_key_list[] = {
    [STATE_SPRITE] = {"sprite", read_sprite, FIELD(StateSpec, sprite), .cancels = true,
                      .otherwise = "invisible",
                      ABOUT(SPRITE, "What it shows. Entering a state restarts the clip, unless the "
                                    "state before had the same looping one")},
    [STATE_PARTS] = {"parts", read_parts, FIELD(StateSpec, sprite), .cancels = true,
                     .table = &part_keys, .many = AS_LIST,
                     ABOUT(GROUP, "In place of `sprite`: several, from back to front, that move, "
                                  "turn, scale, fade and are tapped as one")},
    [STATE_MOTION] = {"motion", read_motion, FIELD(StateSpec, motion), .table = &motion_keys,
                      .otherwise = "the motion it had",
                      ABOUT(GROUP, "How it moves. A type's name alone will do")},
    [STATE_ANIMATE] = {"animate", read_animation, FIELD(StateSpec, animation), .cancels = true,
                       .table = &animate_keys, ABOUT(GROUP, "How its looks change with time")},
    [STATE_DURATION] = {"duration", read_duration, FIELD(StateSpec, duration), .cancels = true,
                        .max = LIMIT_SECONDS, .unit = "seconds",
                        .otherwise = "until its unrepeated tracks and its non-looping clip have "
                                     "ended; with neither, for ever, or 0.3 for a `return`",
                        OR_FORMULA, ABOUT(NUMBER, "When `on_end` runs")},
    [STATE_CUES] = {"cues", read_cues, FIELD(StateSpec, cues), .many = AS_LIST, OR_FORMULA,
                    ABOUT(TIMER, "Actions at those times in the state")},
    [STATE_EVERY] = {"every", read_every, FIELD(StateSpec, every), .many = AS_LIST, OR_FORMULA,
                     ABOUT(TIMER, "Actions again and again, 0.01 s apart or more. An actor's runs "
                                  "on across states, and is silent in a state that has its own")},
    [STATE_HIT] = {"hit", read_hit, FIELD(StateSpec, hit), .cancels = true, .table = &hit_keys,
                   .otherwise = "its pixels",
                   ABOUT(
                       GROUP,
                       "What taps and contacts are tested against. A shape's name alone will do")},
    [STATE_ON_ENTER] = {"on_enter", read_actions, FIELD(StateSpec, on_enter),
                        ABOUT(ACTIONS, "On entering the state")},
    [STATE_ON_END] = {"on_end", read_actions, FIELD(StateSpec, on_end),
                      ABOUT(ACTIONS, "When its duration is up")},
    [STATE_ON_TAP] = {"on_tap", read_actions, FIELD(StateSpec, on_tap),
                      ABOUT(ACTIONS, "When it is tapped")},
    [STATE_ON_DESTROYED] = {"on_destroyed", read_actions, FIELD(StateSpec, on_destroyed),
                            ABOUT(
                                ACTIONS,
                                "Once, when `hp` reaches 0. It is not removed unless they say so")},
    [STATE_ON_GONE] = {"on_gone", read_actions, FIELD(StateSpec, on_gone),
                       ABOUT(ACTIONS, "When it has fallen off its layer's space for good, or its "
                                      "path has ended outside it. It is then removed")},
    [STATE_ON_COLLIDE] =
        {"on_collide", read_collisions, FIELD(StateSpec, collisions), .has_other = true,
         .cancels = true, .many = BY_NAME, .refers = "actor",
         ABOUT(ACTIONS, "Once for each contact with an object of that actor, in "
                        "any layer. Both sides' actions run, and read the other as `other.NAME`")},
    [STATE_ON_CHANGE] =
        {"on_change", read_watchers, FIELD(StateSpec, on_change), .many = AS_LIST,
         ABOUT(WATCHER,
               "Actions for each time that the test becomes true, or is true at the start")},
    [STATE_VISIBLE] =
        {"visible", read_live_formula, FIELD(StateSpec, visible), .cancels = true,
         .otherwise = "always",
         ABOUT(FORMULA, "While this is false it is not drawn, is not tapped and does not collide")},
    [STATE_ON_DROP] = {"on_drop", read_drops, FIELD(StateSpec, drops), .has_other = true,
                       .cancels = true, .many = BY_NAME, .refers = "actor",
                       ABOUT(ACTIONS, "When it is [dragged](#dragging) and let go with the finger "
                                      "over an object of that actor")},
    [STATE_ON_RELEASE] = {"on_release", read_actions, FIELD(StateSpec, on_release),
                          ABOUT(ACTIONS, "When it is dragged and let go anywhere else")},
    [STATE_SCRATCH] = {"scratch", read_float, FIELD(StateSpec, scratch_radius), 1,
                       LIMIT_PICTURE_SIDE, .cancels = true, .unit = "px", OR_FORMULA,
                       ABOUT(NUMBER,
                             "Fingers [rub the sprite away](#scratching), this far round each")},
};

const KeyTable state_keys = {.name = "state", .what = "a state", KEYS(state_key_list)};

/* `parts` and `sprite` are two ways to write one thing, and each overrides the other. */
static bool note_given(Loader *loader, const Node *group, uint64_t given, StateSpec *spec)
{
    const uint64_t both = BIT(STATE_SPRITE) | BIT(STATE_PARTS);
    spec->given = given & BIT(STATE_PARTS) ? given ^ both : given;
    return (given & both) != both ||
           loader_fail(
               loader, node_get(group, "parts")->origin,
               "there are both \"sprite\" and \"parts\" here; make the sprite one of the parts");
}

static bool read_states(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    if (node->type != NODE_GROUP)
        return loader_expected(loader, node, "a group of named states, like { idle = { ... }; }");
    if (node->count > LIMIT_STATES)
        return loader_expected(loader, node, "within the limit of %d states", LIMIT_STATES);
    StateSpec *states = ARENA_NEW(loader->scratch, StateSpec, node->count);
    bool valid = true;
    for (int i = 0; i < node->count; i++) {
        Reading reading = {&state_keys, &states[i], ANY_VARIANT, 0};
        valid &= keys_read_all(loader, node_single(&node->items[i]), &reading, 1);
        states[i].name = loader_name(loader, node->items[i].key);
        valid &= note_given(loader, node_single(&node->items[i]), reading.given, &states[i]);
    }
    *(StateSpecs *)field = (StateSpecs){states, node->count};
    return valid;
}

static const Key actor_key_list[] = {
    {"states", read_states, FIELD(ActorSpec, states), .cancels = true, .table = &state_keys,
     .many = BY_NAME, .otherwise = "one, named `default`", ABOUT(GROUP, "The states")},
    {"start", read_name_node, FIELD(ActorSpec, start), .cancels = true, .refers = "state",
     .otherwise = "the first; in a crowd, `arrive`", ABOUT(NAME, "The state to begin in")},
    {"hp", read_int64, FIELD(ActorSpec, hp), 0, LIMIT_WHOLE_NUMBER, .cancels = true, .initial = "1",
     OR_FORMULA, ABOUT(WHOLE, "Hit points. Each object has its own, and they stop at 0")},
    {"counters", read_own_counters, FIELD(ActorSpec, counters), -LIMIT_WHOLE_NUMBER,
     LIMIT_WHOLE_NUMBER, .cancels = true, .many = BY_NAME,
     ABOUT(VALUE, "Counters of which each object has its own, with their starting values")},
};

const KeyTable actor_keys = {
    .name = "actor", .also = &state_keys, .what = "an actor", KEYS(actor_key_list)};

bool read_actor(Loader *loader, const Node *group, const Reading *other, ActorSpec *spec)
{
    Reading readings[] = {other ? *other : (Reading){0},
                          {&actor_keys, spec, ANY_VARIANT, 0},
                          {&state_keys, &spec->shared, ANY_VARIANT, 0}};
    const int first = other ? 0 : 1;
    *spec = (ActorSpec){.origin = group->origin, .hp_given = node_get(group, "hp")};
    keys_set_defaults(loader, &actor_keys, ANY_VARIANT, spec);
    const int first_formula = (int)loader->formulas->len;
    const bool valid = keys_read_all(loader, group, readings + first, 3 - first);

    spec->formulas = formulas_since(loader, first_formula);
    return note_given(loader, group, readings[2].given, &spec->shared) && valid;
}

void read_named_actors(Loader *loader)
{
    const int count = catalog_count(&loader->actors);
    ActorSpec *specs = ARENA_NEW(loader->scratch, ActorSpec, count);
    loader->named_actors = ARENA_NEW(loader->keep, Actor, count);
    loader->show.actors = loader->named_actors;
    loader->show.actor_count = count;
    for (int i = 0; i < count; i++) {
        Entry *entry = catalog_entry(&loader->actors, i);
        entry->value = &specs[i];
        read_actor(loader, entry->node, NULL, &specs[i]);
    }
}
