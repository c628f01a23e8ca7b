/* What texts can show: counters, high scores and the prize. */

#include "world/internal.h"

void values_record(World *world, int counter)
{
    HighScores *const best = &world->high_scores[counter];
    const int64_t value = value_nearest_whole(world->counters[counter]);
    int rank = MIN(best->count, HIGH_SCORE_RANKS - 1);
    if (best->count < HIGH_SCORE_RANKS || value > best->values[rank]) {
        best->count = rank + 1;
        for (; rank > 0 && best->values[rank - 1] < value; rank--)
            best->values[rank] = best->values[rank - 1];
        best->values[rank] = value;
    }
    world_report(world, (Event){.kind = EVENT_RECORD,
                                .index = counter,
                                .name = world->show->counters[counter].name,
                                .value = value});
}

void world_set_high_scores(World *world, int counter, const int64_t *scores, int count)
{
    HighScores *const best = &world->high_scores[counter];
    best->count = MIN(count, HIGH_SCORE_RANKS);
    for (int i = 0; i < best->count; i++)
        best->values[i] = scores[i];
}

void values_request_draw(World *world, int pool)
{
    if (world->draw_pending)
        return;
    /* A prize's scene that draws again by itself would empty the shop. */
    world->draws_in_a_row = world->awarding ? world->draws_in_a_row + 1 : 0;
    if ((world->awarding && world->award.pool == &world->show->pools[pool]) ||
        world->draws_in_a_row >= LIMIT_ACTION_DEPTH) {
        world_drop(world, "one draw from a pool at a time");
        return;
    }
    world->draw_pending = world->draw_begun = true;
    world_report(world, (Event){.kind = EVENT_DRAW, .index = pool});
}

void world_award(World *world, int pool, int prize, const char *code)
{
    Award *const award = &world->award;
    award->pool = &world->show->pools[pool];
    award->prize = &award->pool->prizes[prize];
    g_strlcpy(award->code, code ?: "", sizeof award->code);
    world->draw_pending = false;

    world_begin_turn(world);
    world_report(world, (Event){.kind = EVENT_PRIZE,
                                .pool = award->pool->name,
                                .name = award->prize->name,
                                .code = code});
    if (award->prize->scene >= 0) {
        world->awarding = true;
        scene_enter(world, award->prize->scene);
    }
    world_end_turn(world);
    world->awarding = false;
}

static void inherit_award(World *world, const Award *old)
{
    for (int i = 0; i < world->show->pool_count; i++) {
        const PrizePool *const pool = &world->show->pools[i];
        for (int j = 0; j < pool->prize_count; j++) {
            if (g_str_equal(pool->name, old->pool->name) &&
                g_str_equal(pool->prizes[j].name, old->prize->name)) {
                world->award = *old;
                world->award.pool = pool;
                world->award.prize = &pool->prizes[j];
            }
        }
    }
}

void values_inherit(World *world, const World *predecessor)
{
    for (int i = 0; i < world->show->counter_count; i++) {
        const int old = show_find_counter(predecessor->show, world->show->counters[i].name);
        if (old >= 0) {
            /* A counter that an edit has turned from text to numbers, or back, starts afresh. */
            const FormulaType was = predecessor->show->counters[old].type,
                              is = world->show->counters[i].type;
            if ((was == FORMULA_TEXT) == (is == FORMULA_TEXT))
                world_set_counter(world, i, predecessor->counters[old]);
            world->high_scores[i] = predecessor->high_scores[old];
        }
    }
    if (predecessor->award.pool)
        inherit_award(world, &predecessor->award);
}
