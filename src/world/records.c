/* What outlives a run: high scores and kept counters. And what a reload must not do twice. */
#include "world/internal.h"

/* A timer that draws or records every so often is not held up for longer. */
#define MAX_REPLAY_USEC (60 * USEC_PER_SEC)

void replay_begin(World *world, const Scene *scene, int64_t age_usec, bool had_ended)
{
    const int64_t before_end_usec = had_ended ? scene->duration_usec : scene->duration_usec - 1;
    const int64_t most_usec =
        scene->duration_usec < USEC_NEVER ? MAX(before_end_usec, 0) : MAX_REPLAY_USEC;
    world->replay = (Replay){world->now_usec, world->now_usec + MIN(age_usec, most_usec),
                             MIN(age_usec, most_usec)};
}

void replay_enter_scene(World *world)
{
    if (world->now_usec != world->replay.start_usec)
        world->replay = NO_REPLAY;
}

bool replay_repeats(World *world)
{
    Replay *const replay = &world->replay;
    replay->last_age_usec = MAX(replay->last_age_usec, world->now_usec - world->scene_start_usec);
    return world->now_usec <= replay->end_usec;
}

void records_enter_score(World *world, int counter, const char *name)
{
    if (replay_repeats(world))
        return;
    const Score score = score_of(world->counters[counter], name);
    high_scores_enter(&world->high_scores[counter], &score);
    world->watch.changed |= READS_REST;
    world_report(world, (Event){.kind = EVENT_RECORD,
                                .name = world->show->counters[counter].name,
                                .amount = score.value,
                                .text = score.name});
}

void world_set_high_scores(World *world, int counter, const HighScores *best)
{
    world->high_scores[counter] = *best;
    watch_again(world);
}

/* A counter that an edit has turned from text to numbers, or back, starts afresh. */
static void carry_over(World *world, int counter, Value value, bool was_text)
{
    if (was_text == (world->show->counters[counter].type == FORMULA_TEXT))
        world_set_counter(world, counter, value);
}

void records_load_kept(World *world, GHashTable *kept)
{
    /* The store need not be told what it has just said. */
    EventHandler *const on_event = world->on_event;
    world->on_event = NULL;
    for (int i = 0; i < world->show->counter_count; i++) {
        const Counter *const counter = &world->show->counters[i];
        const Value *const value = counter->kept ? g_hash_table_lookup(kept, counter->name) : NULL;
        if (value)
            carry_over(world, i, *value, value->kind == VALUE_TEXT && counter->type != FORMULA_ANY);
    }
    world->on_event = on_event;
}

void world_restore_kept(World *world, GHashTable *kept)
{
    records_load_kept(world, kept);
    watch_again(world);
}

void records_inherit(World *world, const World *predecessor)
{
    for (int i = 0; i < world->show->counter_count; i++) {
        const int old = show_find_counter(predecessor->show, world->show->counters[i].name);
        if (old < 0)
            continue;
        carry_over(world, i, predecessor->counters[old],
                   predecessor->show->counters[old].type == FORMULA_TEXT);
        world->high_scores[i] = predecessor->high_scores[old];
    }
}
