#include "show/loops.h"

#include "show/values.h"

/* A longer trail is followed on later, from where it was left. */
#define MAX_TRAIL 256

/* A scene, or a state of an actor. A spawned actor has no scene. */
typedef struct {
    const Scene *scene;
    const Actor *actor;
    const State *state;
} Place;

typedef struct {
    bool done;
    int64_t reached_usec;
    int depth; /* of the actions that entering it nests */
} Visit;

typedef struct {
    Loader *loader;
    GHashTable *visits;
    int trail;
} Search;

static int visit(Search *search, Place place, int64_t now_usec, const Action *cause);

static Place start_of(const Scene *scene, const Actor *actor)
{
    return (Place){scene, actor, &actor->states[actor->start]};
}

/* The actor that is sure to be on a layer when its scene starts, or NULL. */
static const Actor *sure_actor(const Layer *layer)
{
    const Emitter *emitter = &layer->emitter;
    return emitter->cast_count == 1 && emitter->count > 0 ? emitter->cast[0].actor : NULL;
}

static int visit_state(Search *search, const Scene *scene, const Actor *actor, int64_t now_usec,
                       const Action *action)
{
    const int index = actor ? actor_state_index(actor, action->name) : -1;
    return index < 0
               ? 0
               : visit(search, (Place){scene, actor, &actor->states[index]}, now_usec, action);
}

/* Returns how deep the action nests others. */
static int follow(Search *search, Place place, int64_t now_usec, const Action *action)
{
    const Show *show = &search->loader->show;
    const bool sure_burst = action->verb == VERB_BURST && formula_constant(action->amount) &&
                            value_double(*formula_constant(action->amount)) >= 1;
    if (action->verb == VERB_SPAWN || sure_burst)
        return 1 + visit(search, start_of(NULL, &show->actors[action->index]), now_usec, action);
    if (action->verb == VERB_STATE)
        return 1 + visit_state(search, place.scene, place.actor, now_usec, action);
    if (action->verb == VERB_SCENE && action->index >= 0)
        visit(search, (Place){.scene = &show->scenes[action->index]}, now_usec, action);
    for (int i = 0; action->verb == VERB_LAYER_STATE && place.scene && i < place.scene->layer_count;
         i++) {
        const Layer *layer = &place.scene->layers[i];
        if (layer->name == action->layer)
            return 1 + visit_state(search, place.scene, sure_actor(layer), now_usec, action);
    }
    return 0;
}

/* Follows what a list is sure to do. Returns whether the object or scene is sure to stay after. */
static bool follow_list(Search *search, Place place, int64_t now_usec, const Actions *actions,
                        int *depth)
{
    const Action *last_state = NULL, *last_scene = NULL;
    bool may_go = false;
    for (int i = 0; i < actions->count; i++) {
        const Action *action = &actions->items[i], *outcome = action_outcome(action);
        const bool writes = outcome->verb == VERB_SET || outcome->verb == VERB_ADD;
        if (outcome->verb == VERB_STATE) {
            last_state = action;
        } else if (outcome->verb == VERB_SCENE) {
            last_scene = action;
        } else if (outcome->verb == VERB_REMOVE ||
                   (writes && outcome->target->lookups[0]->meaning == MEANING_HP)) {
            may_go = true;
        } else {
            const int nested = follow(search, place, now_usec, action);
            *depth = MAX(*depth, nested);
        }
    }
    if (last_state && !may_go) {
        const int nested = follow(search, place, now_usec, last_state);
        *depth = MAX(*depth, nested);
    }
    if (last_scene)
        follow(search, place, now_usec, last_scene);
    return !last_state && !last_scene && !may_go;
}

static int explore(Search *search, Place place, int64_t now_usec)
{
    const State *state = place.state;
    const Scene *scene = place.scene;
    g_assert(state || scene);
    const Timers *cues = state ? &state->cues : &scene->cues;
    const int64_t duration_usec = state ? state->duration_usec : scene->duration_usec;
    int depth = 0, later_depth = 0;
    bool stays =
        follow_list(search, place, now_usec, state ? &state->on_enter : &scene->on_enter, &depth);
    for (int i = 0; !state && stays && i < scene->layer_count; i++) {
        if (sure_actor(&scene->layers[i]))
            visit(search, start_of(scene, sure_actor(&scene->layers[i])), now_usec, NULL);
    }
    for (int i = 0; stays && i < cues->count; i++) {
        const Timer *cue = &cues->items[i];
        if (cue->time_usec < LIMIT_MIN_PERIOD_USEC && cue->time_usec <= duration_usec)
            stays =
                follow_list(search, place, now_usec + cue->time_usec, &cue->actions, &later_depth);
    }
    if (stays && duration_usec < LIMIT_MIN_PERIOD_USEC)
        follow_list(search, place, now_usec + duration_usec,
                    state ? &state->on_end : &scene->on_end, &later_depth);
    return depth;
}

static void refuse_loop(Search *search, Place place, const Action *cause)
{
    g_autofree char *what =
        cause->verb == VERB_SPAWN || cause->verb == VERB_BURST
            ? g_strdup_printf("actor \"%s\"", place.actor->name)
            : g_strdup_printf("%s \"%s\"", place.state ? "state" : "scene",
                              place.state ? place.state->name : place.scene->name);
    loader_fail(search->loader, cause->origin,
                "this leads straight back to the %s, in an endless instant loop; add an \"if\", or "
                "let each round last at least the limit of %g ms",
                what, MIN_PERIOD_SECONDS * 1000);
}

static int visit(Search *search, Place place, int64_t now_usec, const Action *cause)
{
    const void *key = place.state ? (const void *)place.state : place.scene;
    Visit *record = g_hash_table_lookup(search->visits, key);
    if (record && !record->done && cause && now_usec - record->reached_usec < LIMIT_MIN_PERIOD_USEC)
        refuse_loop(search, place, cause);
    if (record || search->trail == MAX_TRAIL)
        return record ? record->depth : 0;

    record = g_new0(Visit, 1);
    record->reached_usec = now_usec;
    g_hash_table_insert(search->visits, (void *)key, record);
    search->trail++;
    record->depth = explore(search, place, now_usec);
    search->trail--;
    record->done = true;
    if (place.state && record->depth == LIMIT_ACTION_DEPTH + 1)
        loader_fail(search->loader, place.state->on_enter.items[0].origin,
                    "from here actions set one another off past the limit of %d deep; give a state "
                    "on the way a \"duration\", and go on from its \"on_end\"",
                    LIMIT_ACTION_DEPTH);
    return record->depth;
}

static void visit_actor(Search *search, const Scene *scene, const Actor *actor)
{
    for (int i = 0; i < actor->state_count; i++)
        visit(search, (Place){scene, actor, &actor->states[i]}, 0, NULL);
}

void loops_check(Loader *loader)
{
    const Show *show = &loader->show;
    g_autoptr(GHashTable) visits = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Search search = {loader, visits, 0};
    /* Scenes go first, as a loop through one closes only with the action that names it. */
    for (int i = 0; i < show->scene_count; i++)
        visit(&search, (Place){.scene = &show->scenes[i]}, 0, NULL);
    for (int index = 0; index < show->scene_count; index++) {
        const Scene *scene = &show->scenes[index];
        for (int i = 0; i < scene->layer_count; i++) {
            const Emitter *emitter = &scene->layers[i].emitter;
            for (int j = 0; j < emitter->cast_count; j++)
                visit_actor(&search, scene, emitter->cast[j].actor);
        }
    }
    for (int i = 0; i < show->actor_count; i++)
        visit_actor(&search, NULL, &show->actors[i]);
}
