#include "show/read_actor.h"

#include "show/read_action.h"
#include "show/values.h"

static const Key hit_key_list[] = {
    {"shape", read_word, FIELD(Hit, shape), .words = WORDS("pixels", "box", "circle", "none")},
    {"radius", read_float, FIELD(Hit, radius), 0.001, LIMIT_DISTANCE},
    {"slop", read_float, FIELD(Hit, slop), 0, LIMIT_PICTURE_SIDE},
};

const KeyTable hit_keys = {.what = "\"hit\"", KEYS(hit_key_list)};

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

static bool read_collisions(Loader *loader, const Node *node, const Key *key, void *field)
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
        if (collision.species >= 0 && collision.actions.count > 0) {
            items[collisions->count++] = collision;
            loader->named_actors[collision.species].collides = true;
        }
    }
    return valid;
}

static const Key state_key_list[] = {
    [STATE_SPRITE] = {"sprite", read_sprite, FIELD(StateSpec, sprite), .cancels = true},
    [STATE_MOTION] = {"motion", read_motion, FIELD(StateSpec, motion)},
    [STATE_ANIMATE] = {"animate", read_animation, FIELD(StateSpec, animation), .cancels = true},
    [STATE_DURATION] = {"duration", read_duration, FIELD(StateSpec, duration), .cancels = true},
    [STATE_CUES] = {"cues", read_cues, FIELD(StateSpec, cues)},
    [STATE_EVERY] = {"every", read_every, FIELD(StateSpec, every)},
    [STATE_HIT] = {"hit", read_hit, FIELD(StateSpec, hit), .cancels = true},
    [STATE_ON_ENTER] = {"on_enter", read_actions, FIELD(StateSpec, on_enter)},
    [STATE_ON_END] = {"on_end", read_actions, FIELD(StateSpec, on_end)},
    [STATE_ON_TAP] = {"on_tap", read_actions, FIELD(StateSpec, on_tap)},
    [STATE_ON_DESTROYED] = {"on_destroyed", read_actions, FIELD(StateSpec, on_destroyed)},
    [STATE_ON_GONE] = {"on_gone", read_actions, FIELD(StateSpec, on_gone)},
    [STATE_ON_COLLIDE] = {"on_collide", read_collisions, FIELD(StateSpec, collisions),
                          .cancels = true},
};

const KeyTable state_keys = {.what = "a state", KEYS(state_key_list)};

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
        states[i].given = reading.given;
    }
    *(StateSpecs *)field = (StateSpecs){states, node->count};
    return valid;
}

static const Key actor_key_list[] = {
    {"states", read_states, FIELD(ActorSpec, states), .cancels = true},
    {"start", read_name_node, FIELD(ActorSpec, start), .cancels = true},
    {"hp", read_int64, FIELD(ActorSpec, hp), 0, LIMIT_WHOLE_NUMBER, .cancels = true},
};

const KeyTable actor_keys = {.what = "an actor", KEYS(actor_key_list)};

bool read_actor(Loader *loader, const Node *group, const Reading *other, ActorSpec *spec)
{
    Reading readings[] = {other ? *other : (Reading){0},
                          {&actor_keys, spec, ANY_VARIANT, 0},
                          {&state_keys, &spec->shared, ANY_VARIANT, 0}};
    const int first = other ? 0 : 1;
    *spec = (ActorSpec){.origin = group->origin, .hp_given = node_get(group, "hp"), .hp = 1};
    const bool valid = keys_read_all(loader, group, readings + first, 3 - first);
    spec->shared.given = readings[2].given;
    return valid;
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
