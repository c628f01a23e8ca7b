/* What texts can show: counters, high scores and the prize. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "world/internal.h"

void values_record(World *world, int counter)
{
    HighScores *const best = &world->high_scores[counter];
    const int64_t value = world->counters[counter];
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
            world->counters[i] = predecessor->counters[old];
            world->high_scores[i] = predecessor->high_scores[old];
        }
    }
    if (predecessor->award.pool)
        inherit_award(world, &predecessor->award);
}

static int pick_language(const World *world, int choice_count)
{
    const int64_t language = world->show->language < 0 ? 0 : world->counters[world->show->language];
    return language >= 0 && language < choice_count ? (int)language : 0;
}

static int64_t layer_hp(const World *world, Name name)
{
    for (int i = 0; i < world->scene->layer_count; i++) {
        const Object *const oldest = world->layers[i].lists[false].first;
        if (world->scene->layers[i].name == name && oldest)
            return oldest->hp;
    }
    return 0;
}

#define NUMBER_BYTES 24

static const char *spell(int64_t value, char number[NUMBER_BYTES])
{
    snprintf(number, NUMBER_BYTES, "%" PRId64, value);
    return number;
}

static const char *part_text(const World *world, const Figure *figure, const TemplatePart *part,
                             char number[NUMBER_BYTES])
{
    const Prize *const prize = world->award.prize;
    switch (part->kind) {
    case PART_LITERAL:
        return part->text;
    case PART_COUNTER:
        return spell(world->counters[part->counter], number);
    case PART_HIGH_SCORE: {
        const HighScores *const best = &world->high_scores[part->counter];
        return part->rank < best->count ? spell(best->values[part->rank], number) : "";
    }
    case PART_TIME_LEFT:
        return spell(scene_seconds_left(world), number);
    case PART_OWN_HP:
        return spell(world->objects[figure->slot].hp, number);
    case PART_LAYER_HP:
        return spell(layer_hp(world, part->text), number);
    case PART_PRIZE:
        return prize ? prize->labels[pick_language(world, prize->label_count)] : "";
    case PART_PRIZE_CODE:
        return world->award.code;
    }
    g_assert_not_reached();
}

void world_format_text(const World *world, const Figure *figure, char *text)
{
    const Sprite *const sprite = figure->state->sprite;
    const Template *const template = &sprite->texts[pick_language(world, sprite->text_count)];
    size_t length = 0;
    text[0] = '\0';
    for (int i = 0; i < template->part_count && length < LIMIT_TEXT_BYTES; i++) {
        char number[NUMBER_BYTES];
        length += g_strlcpy(text + length, part_text(world, figure, &template->parts[i], number),
                            LIMIT_TEXT_BYTES - length);
    }
    const char *whole_characters_end;
    if (length >= LIMIT_TEXT_BYTES && !g_utf8_validate(text, -1, &whole_characters_end))
        text[whole_characters_end - text] = '\0';
}
