/* Reads what each name in a formula stands for; see show/meaning.h. */
#include "world/internal.h"

/* Places are rounded as a dump rounds them, so that a text shows 0.1 and not its nearest float. */
#define PLACE_STEPS_PER_PIXEL 1000
#define LONGEST_CLOCK_SLEEP_SECONDS 3600

/* An index, or -1. */
static int find_layer(const World *world, Name name)
{
    for (int i = 0; i < world->scene->layer_count; i++) {
        if (world->scene->layers[i].name == name)
            return i;
    }
    return -1;
}

static int count_layer(World *world, int layer)
{
    if (layer < 0)
        return 0;
    return world->scene->layers[layer].each ? rows_count(world, layer)
                                            : world->layers[layer].lists[false].count;
}

/* The object whose value is asked for, or NULL. */
static Object *find_owner(const Asker *asker, const Lookup *lookup)
{
    if (lookup->kind == LOOKUP_NAME)
        return asker->object;
    if (lookup->of_other)
        return asker->world->other;
    const int layer = find_layer(asker->world, lookup->name);
    Object *oldest = layer < 0 ? NULL : asker->world->layers[layer].lists[false].first;
    while (oldest && (oldest->removed || oldest->departs))
        oldest = oldest->next;
    return oldest;
}

/* As in a spreadsheet, a sum passes over texts. */
static Value sum_layer(const World *world, const Lookup *lookup)
{
    const int layer = find_layer(world, lookup->name);
    Value sum = value_whole(0);
    for (const Object *object = layer < 0 ? NULL : world->layers[layer].lists[false].first; object;
         object = object->next) {
        Value value = value_whole(object->hp);
        if (!object->removed && !object->departs &&
            (!lookup->own || object_read(world, object, lookup->member, &value)))
            sum = value_add(sum, value);
    }
    return sum;
}

static Value sum_column(Evaluation *evaluation, const Lookup *lookup)
{
    const World *const world = ((const Asker *)evaluation->data)->world;
    Value sum = value_whole(0);
    for (int place = 1; place <= world->tables[lookup->index].table->row_count; place++)
        sum = value_add(sum, tables_read_cell(world, lookup, place, &evaluation->fault));
    return sum;
}

static Value read_clock(int64_t usec)
{
    Value seconds = value_number(usec_to_seconds(usec));
    seconds.rate = 1;
    return seconds;
}

static Value read_place(Evaluation *evaluation, Object *object, Meaning meaning)
{
    const Asker *const asker = evaluation->data;
    const World *const world = asker->world;
    int64_t until_usec = USEC_NEVER;
    *asker->scratch = evaluation->scratch;
    const Box box = object_measure(asker->world, object, meaning >= MEANING_WIDTH, &until_usec);
    const float sides[] = {box.x, box.y, box.width, box.height};
    evaluation->steady_seconds =
        MIN(evaluation->steady_seconds, usec_to_seconds(until_usec - world->now_usec));
    return value_number(rint((double)sides[meaning - MEANING_X] * PLACE_STEPS_PER_PIXEL) /
                        PLACE_STEPS_PER_PIXEL);
}

static Value read_prize(const World *world, Meaning meaning)
{
    const Award *const award = &world->draws.award;
    if (meaning == MEANING_PRIZE_INDEX)
        return value_whole(award->place);
    if (meaning == MEANING_PRIZE_CODE)
        return value_text(award->code);
    return value_text(meaning == MEANING_PRIZE_NAME ? award->name : prize_label(world));
}

static Value read_high_score(const World *world, const Lookup *lookup)
{
    const HighScores *const best = &world->high_scores[lookup->index];
    if (lookup->rank > best->count)
        return value_text("");
    const Score *const score = &best->ranks[lookup->rank - 1];
    return lookup->meaning == MEANING_SCORE_NAME ? value_text(score->name) : score->value;
}

Value lookup_read(Evaluation *evaluation, const Lookup *lookup, int64_t row)
{
    const Asker *const asker = evaluation->data;
    const World *const world = asker->world;
    const Meaning meaning = lookup->meaning;
    Object *const owner = (lookup->own && meaning != MEANING_LAYER_SUM) || meaning >= MEANING_HP
                              ? find_owner(asker, lookup)
                              : NULL;
    Value own;
    if (owner && lookup->own && object_read(world, owner, lookup->member ?: lookup->name, &own))
        return own;

    switch (meaning) {
    case MEANING_UNKNOWN:
        if (owner)
            evaluation->fault = "the object has no such value";
        return value_whole(0);
    case MEANING_COUNTER:
        return world->counters[lookup->index];
    case MEANING_HIGH_SCORE:
    case MEANING_SCORE_NAME:
        return read_high_score(world, lookup);
    case MEANING_CELL:
        return tables_read_cell(world, lookup, row, &evaluation->fault);
    case MEANING_COLUMN_SUM:
        return sum_column(evaluation, lookup);
    case MEANING_LAYER_SUM:
        return sum_layer(world, lookup);
    case MEANING_ROW_COUNT:
        return value_whole(world->tables[lookup->index].table->row_count);
    case MEANING_LAYER_COUNT:
        *asker->scratch = evaluation->scratch;
        return value_whole(count_layer(asker->world, find_layer(world, lookup->name)));
    case MEANING_TIME_LEFT:
        return value_whole(scene_seconds_left(world));
    case MEANING_ELAPSED:
        return read_clock(world->now_usec - world->scene_start_usec);
    case MEANING_NOW:
        /* The clock may be put forward or back. */
        evaluation->steady_seconds = MIN(evaluation->steady_seconds, LONGEST_CLOCK_SLEEP_SECONDS);
        return read_clock(world->now_usec + world->clock_usec);
    case MEANING_LINE:
        return value_written(world->line, '.');
    case MEANING_PRIZE:
    case MEANING_PRIZE_CODE:
    case MEANING_PRIZE_NAME:
    case MEANING_PRIZE_INDEX:
        return read_prize(world, meaning);
    case MEANING_HP:
        return value_whole(owner ? owner->hp : 0);
    case MEANING_SCRATCHED:
        return value_number(owner ? object_scratched(owner) : 0);
    case MEANING_X:
    case MEANING_Y:
    case MEANING_WIDTH:
    case MEANING_HEIGHT:
        return owner ? read_place(evaluation, owner, meaning) : value_whole(0);
    }
    g_assert_not_reached();
}
