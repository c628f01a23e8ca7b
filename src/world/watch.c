#include "world/watch.h"

#include "world/internal.h"

static void test_again_by(World *world, int64_t until_usec)
{
    const int64_t step_usec = step_foreseen_usec(world, until_usec);
    if (step_usec >= world->watch.due_usec)
        return;
    world->watch.due_usec = step_usec;
    agenda_set(&world->agenda, (Appointment){step_usec, RANK_OF_OWNER(OWNER_WATCH), OWNER_WATCH});
}

/* Returns whether any test has become true. */
static bool run_tests(World *world, Object *object, Watchers watchers, uint32_t *truths)
{
    const uint32_t serial = object ? object->state_serial : 0;
    int64_t until_usec = USEC_NEVER;
    bool fired = false;
    for (int i = 0; i < watchers.count; i++) {
        if (object && (object->removed || object->state_serial != serial))
            break;
        const uint32_t bit = UINT32_C(1) << i;
        const bool held = *truths & bit;
        const bool holds = world_holds(world, object, watchers.items[i].test, &until_usec);
        *truths = holds ? *truths | bit : *truths & ~bit;
        if (holds && !held) {
            actions_run(world, object, watchers.items[i].actions);
            fired = true;
        }
    }
    test_again_by(world, until_usec);
    return fired;
}

void watch_note_object(World *world, Object *object)
{
    if (!object->state->on_change.count || object->is_waiting)
        return;
    object->is_waiting = true;
    object->next_waiting = world->watch.waiting;
    world->watch.waiting = object;
}

static void note_every_object(World *world)
{
    for (int i = 0; i < world->scene->layer_count; i++) {
        for (int spawned = 0; spawned < 2 && world->layers[i].has_watchers; spawned++) {
            for (Object *object = world->layers[i].lists[spawned].first; object;
                 object = object->next)
                watch_note_object(world, object);
        }
    }
}

/* In the order in which they were noted. */
static Object *take_waiting(Watch *watch)
{
    Object *first = NULL;
    while (watch->waiting) {
        Object *const object = watch->waiting;
        watch->waiting = object->next_waiting;
        object->next_waiting = first;
        first = object;
    }
    return first;
}

/* Returns whether the actions that it ran call for another. */
static bool run_round(World *world)
{
    Watch *const watch = &world->watch;
    if (watch->changed & world->show->watched_reads)
        note_every_object(world);
    watch->changed = 0;
    bool fired = false;
    for (Object *next = take_waiting(watch), *object; (object = next);) {
        next = object->next_waiting;
        object->is_waiting = false;
        fired |= run_tests(world, object, object->state->on_change, &object->truths);
    }
    fired |= run_tests(world, NULL, world->scene->on_change, &watch->scene_truths);
    if (world->show->deferred) {
        int64_t until_usec = USEC_NEVER;
        emitters_follow_formulas(world, &until_usec);
        test_again_by(world, until_usec);
    }
    return fired;
}

void watch_run(World *world)
{
    Watch *const watch = &world->watch;
    const bool is_idle = !watch->waiting && !world->scene->on_change.count &&
                         !world->show->deferred && !world->show->watched_reads;
    if (world->depth || watch->paused || is_idle)
        return;
    watch->paused = true;
    for (int round = 1; run_round(world); round++) {
        if (round > LIMIT_ACTION_DEPTH) {
            world_drop(world, "actions " G_STRINGIFY(LIMIT_ACTION_DEPTH) " deep");
            for (Object *object = take_waiting(watch); object; object = object->next_waiting)
                object->is_waiting = false;
            watch->changed = 0;
            break;
        }
    }
    watch->paused = false;
}

void watch_pause(World *world)
{
    world->watch = (Watch){.due_usec = USEC_NEVER, .paused = true};
}

void watch_begin_scene(World *world)
{
    world->watch.paused = false;
    world->watch.changed = UINT64_MAX;
    watch_run(world);
}

void watch_again(World *world)
{
    test_again_by(world, world->now_usec);
}

void watch_end_turn(World *world)
{
    watch_run(world);
    /* The turn that the tests have to themselves sets off no other, or nothing would ever sleep. */
    if (world->show->watched_reads & READS_REST && !world->watch.was_quiet)
        watch_again(world);
    world->watch.was_quiet = false;
}

void watch_keep_appointment(World *world)
{
    const int actions_left = world->actions_left;
    agenda_cancel(&world->agenda, OWNER_WATCH);
    world->watch.due_usec = USEC_NEVER;
    world->watch.changed = UINT64_MAX;
    watch_run(world);
    world->watch.was_quiet = world->actions_left == actions_left;
}
