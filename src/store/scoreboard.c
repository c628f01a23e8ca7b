#include "store/scoreboard.h"

typedef struct {
    int64_t best[HIGH_SCORE_RANKS]; /* highest first */
    int count;
} Table;

Scoreboard *scoreboard_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
}

void scoreboard_free(Scoreboard *board)
{
    g_hash_table_unref(board);
}

void scoreboard_clear(Scoreboard *board)
{
    g_hash_table_remove_all(board);
}

bool scoreboard_enter(Scoreboard *board, Score score)
{
    Table *table = g_hash_table_lookup(board, score.counter);
    if (!table) {
        table = g_new0(Table, 1);
        g_hash_table_insert(board, (void *)score.counter, table);
    }
    if (table->count < HIGH_SCORE_RANKS)
        table->count++;
    else if (score.value <= table->best[HIGH_SCORE_RANKS - 1])
        return false;
    int rank = table->count - 1;
    for (; rank > 0 && table->best[rank - 1] < score.value; rank--)
        table->best[rank] = table->best[rank - 1];
    table->best[rank] = score.value;
    return true;
}

void scoreboard_publish(Scoreboard *board, const Show *show, World *world)
{
    static const Table empty;
    for (int i = 0; i < show->counter_count; i++) {
        if (!show->counters[i].recorded)
            continue;
        const Table *table = g_hash_table_lookup(board, show->counters[i].name) ?: &empty;
        world_set_high_scores(world, i, table->best, table->count);
    }
}
