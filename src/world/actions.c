/* Runs a list of actions. Changes of state, removal and changes of scene wait for its end. */
#include "world/internal.h"

#define MAX_WAITING_LAYERS 16

typedef struct {
    World *world;
    Object *object;
    const State *next_state;
    bool remove;
    const Action *layer_states[MAX_WAITING_LAYERS]; /* the last for each layer */
    int layer_state_count;
} Run;

static Value number_of(const Run *run, const Formula *formula)
{
    return world_number(run->world, run->object, formula, NULL);
}

/* What `add` adds to is a counter, even where the object's row has a column of that name. */
static Value held_by(const Run *run, const Formula *target)
{
    const Lookup *const lookup = target->lookups[0];
    const bool is_own = run->object && (lookup->meaning == MEANING_HP ||
                                        actor_counter_index(run->object->actor, lookup->name) >= 0);
    return world_number(run->world, is_own ? run->object : NULL, target, NULL);
}

static void assign(const Run *run, const Action *action)
{
    const Value value =
        action->verb == VERB_ADD
            ? value_add(held_by(run, action->target), number_of(run, action->amount))
            : world_evaluate(run->world, run->object, action->amount, NULL);
    counters_assign(run->world, run->object, action->target->lookups[0], value);
}

static void change_layer_state(World *world, const Action *action)
{
    const uint64_t newest_id = world->last_id;
    for (int i = 0; i < world->scene->layer_count; i++) {
        if (world->scene->layers[i].name != action->layer)
            continue;
        FOR_EACH_OBJECT (object, &world->layers[i]) {
            const State *const state = actor_find_state(object->actor, action->name);
            if (world->actions_left-- <= 0)
                return;
            if (state && !object->removed && object->id <= newest_id)
                object_enter_state(world, object, state);
        }
    }
}

static void change_layer_states(Run *run)
{
    for (int i = 0; i < run->layer_state_count; i++)
        change_layer_state(run->world, run->layer_states[i]);
    run->layer_state_count = 0;
}

static void defer_layer_state(Run *run, const Action *action)
{
    if (run->layer_state_count == MAX_WAITING_LAYERS)
        change_layer_states(run);
    int i = 0;
    while (i < run->layer_state_count && run->layer_states[i]->layer != action->layer)
        i++;
    run->layer_states[i] = action;
    run->layer_state_count = MAX(run->layer_state_count, i + 1);

    const Object *const object = run->object;
    if (object && run->world->scene->layers[object->layer].name == action->layer &&
        actor_find_state(object->actor, action->name))
        run->next_state = NULL;
}

static void spawn(const Run *run, const Action *action)
{
    const int64_t count =
        action->verb == VERB_BURST ? value_nearest_whole(number_of(run, action->amount)) : 1;
    if (count > LIMIT_BURST)
        world_drop(run->world, G_STRINGIFY(LIMIT_BURST) " objects in a burst");
    if (run->object)
        object_spawn(run->world, run->object, &run->world->show->actors[action->index],
                     (int)CLAMP(count, 0, LIMIT_BURST));
}

/* NULL if it has none. */
static const char *spell_amount(const Run *run, const Action *action, char room[VALUE_NUMBER_BYTES])
{
    return action->amount
               ? value_spell(world_evaluate(run->world, run->object, action->amount, NULL), room)
               : NULL;
}

static void perform(Run *run, const Action *action)
{
    char number[VALUE_NUMBER_BYTES];
    World *const world = run->world;
    switch (action->verb) {
    case VERB_IF:
        if (world_holds(world, run->object, action->amount, NULL))
            perform(run, action->then);
        break;
    case VERB_STATE:
        if (run->object)
            run->next_state = actor_find_state(run->object->actor, action->name) ?: run->next_state;
        break;
    case VERB_LAYER_STATE:
        defer_layer_state(run, action);
        break;
    case VERB_REMOVE:
        run->remove = true;
        break;
    case VERB_SPAWN:
    case VERB_BURST:
        spawn(run, action);
        break;
    case VERB_SET:
    case VERB_ADD:
        assign(run, action);
        break;
    case VERB_SCENE:
        scene_request(world, action->index);
        break;
    case VERB_PLAY:
        world_report(world, (Event){.kind = EVENT_PLAY, .index = action->index});
        break;
    case VERB_EMIT:
        world_report(world, (Event){.kind = EVENT_EMIT, .name = action->name});
        break;
    case VERB_RECORD:
        records_enter_score(world, action->index, spell_amount(run, action, number) ?: "");
        break;
    case VERB_SHUFFLE:
        tables_shuffle(world, action->index);
        break;
    case VERB_DRAW:
        prize_request_draw(world, action->index, spell_amount(run, action, number));
        break;
    }
}

static void conclude(const Run *run, const State *struck_in, bool destroyed)
{
    Object *const object = run->object;
    if (run->next_state && !run->remove && !object->removed)
        object_enter_state(run->world, object, run->next_state);
    if (destroyed) {
        const Actions latest = object->state->on_destroyed;
        actions_run(run->world, object, latest.count ? latest : struck_in->on_destroyed);
    }
    if (run->remove)
        object_remove(run->world, object);
}

void actions_run(World *world, Object *object, Actions actions)
{
    if (!actions.count || (object && (object->removed || object->departs)))
        return;
    if (world->depth == LIMIT_ACTION_DEPTH) {
        world_drop(world, "actions " G_STRINGIFY(LIMIT_ACTION_DEPTH) " deep");
        return;
    }
    if (world->actions_left <= 0) {
        world_drop(world, "a million actions at one instant");
        return;
    }
    world->actions_left -= actions.count;

    Run run = {.world = world, .object = object};
    const State *const state = object ? object->state : NULL;
    const bool was_alive = object && object->hp > 0;
    world->depth++;
    for (int i = 0; i < actions.count; i++)
        perform(&run, &actions.items[i]);
    const bool destroyed = was_alive && object->hp == 0;
    change_layer_states(&run);
    if (object) {
        conclude(&run, state, destroyed);
        watch_note_object(world, object);
    }
    world->depth--;
    watch_run(world);
}

void actions_run_meeting(World *world, Object *object, Object *other, Actions actions)
{
    world->other = other;
    actions_run(world, object, actions);
    world->other = NULL;
}
