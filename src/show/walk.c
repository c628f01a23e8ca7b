#include "show/walk.h"

#include "base/clock.h"

typedef struct {
    const Show *show;
    const SceneVisitor *visitor;
    GHashTable *found; /* actors */
    GQueue waiting;
} Walk;

static void find_actor(Walk *walk, const Actor *actor)
{
    if (g_hash_table_add(walk->found, (void *)actor))
        g_queue_push_tail(&walk->waiting, (void *)actor);
}

static void walk_actions(Walk *walk, Actions actions)
{
    for (int i = 0; i < actions.count; i++) {
        const Action *action = action_outcome(&actions.items[i]);
        walk->visitor->on_action(walk->visitor->data, action);
        if (action->verb == VERB_SPAWN || action->verb == VERB_BURST)
            find_actor(walk, &walk->show->actors[action->index]);
    }
}

/* For a list of anything that has `actions`. */
#define WALK_EACH(walk, items, count)                                                              \
    for (int each = 0; each < (count); each++)                                                     \
    walk_actions(walk, (items)[each].actions)

static void walk_state(Walk *walk, const State *state)
{
    const Actions lists[] = {state->on_enter,     state->on_end,  state->on_tap,
                             state->on_destroyed, state->on_gone, state->on_release};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        walk_actions(walk, lists[i]);
    WALK_EACH(walk, state->cues.items, state->cues.count);
    WALK_EACH(walk, state->every.items, state->every.count);
    WALK_EACH(walk, state->on_change.items, state->on_change.count);
    WALK_EACH(walk, state->collisions, state->collision_count);
    WALK_EACH(walk, state->drops, state->drop_count);
    if (state->sprite)
        walk->visitor->on_sprite(walk->visitor->data, state->sprite);
    for (int i = 0; i < state->part_count; i++)
        walk->visitor->on_sprite(walk->visitor->data, state->parts[i].sprite);
}

static void walk_scene_actions(Walk *walk, const Scene *scene)
{
    const Actions lists[] = {scene->on_enter,    scene->on_tap,        scene->on_refused,
                             scene->on_line,     scene->on_swipe.left, scene->on_swipe.right,
                             scene->on_swipe.up, scene->on_swipe.down};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        walk_actions(walk, lists[i]);
    if (scene->duration_usec < USEC_NEVER)
        walk_actions(walk, scene->on_end);
    if (scene->idle_usec < USEC_NEVER)
        walk_actions(walk, scene->on_idle);
    WALK_EACH(walk, scene->cues.items, scene->cues.count);
    WALK_EACH(walk, scene->every.items, scene->every.count);
    WALK_EACH(walk, scene->on_change.items, scene->on_change.count);
    WALK_EACH(walk, scene->keys, scene->key_count);
}

void scene_walk(const Show *show, const Scene *scene, const SceneVisitor *visitor)
{
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    Walk walk = {show, visitor, found, G_QUEUE_INIT};
    walk_scene_actions(&walk, scene);
    for (int i = 0; i < scene->layer_count; i++) {
        const Emitter *emitter = &scene->layers[i].emitter;
        for (int j = 0; j < emitter->cast_count; j++)
            find_actor(&walk, emitter->cast[j].actor);
    }
    for (const Actor *actor; (actor = g_queue_pop_head(&walk.waiting));) {
        WALK_EACH(&walk, actor->every.items, actor->every.count);
        for (int i = 0; i < actor->state_count; i++)
            walk_state(&walk, &actor->states[i]);
    }
}
