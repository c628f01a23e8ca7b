/* The show's counters, and those that each object has. Each has room of its own for a text. */
#include <string.h>

#include "world/internal.h"
#include "world/tally.h"

struct OwnCounter {
    Value value;
    char room[LIMIT_OWN_TEXT_BYTES + 1];
};

/* A cell or a line that is put in a counter of numbers becomes one, unless it is a code like 007.
 */
static Value convert(Value value, FormulaType type, char number[VALUE_NUMBER_BYTES])
{
    if (type == FORMULA_TEXT)
        return value_text(value_spell(value, number));
    const bool is_code = value.text && value.text[0] == '0' && g_ascii_isdigit(value.text[1]);
    if (type == FORMULA_NUMBER && value.kind != VALUE_TEXT && !is_code)
        value.text = NULL;
    return value;
}

/* Returns whether that changed it. */
static bool store(World *world, Value *held, Value value, const Counter *counter, char *room,
                  size_t room_bytes)
{
    char number[VALUE_NUMBER_BYTES];
    value = convert(value, counter->type, number);
    if (value_same(*held, value))
        return false;
    if (value.text && strlen(value.text) >= room_bytes)
        world_drop(world, "the length of a counter's text");
    *held = value_keep(value, room, room_bytes);
    return true;
}

void world_set_counter(World *world, int counter, Value value)
{
    const Counter *const known = &world->show->counters[counter];
    if (!store(world, &world->counters[counter], value, known,
               world->counter_texts + (size_t)counter * LIMIT_TEXT_BYTES, LIMIT_TEXT_BYTES))
        return;
    world_note_change(world, READS_COUNTER(counter));
    if (known->kept)
        world_report(
            world,
            (Event){.kind = EVENT_KEEP, .name = known->name, .amount = world->counters[counter]});
}

void counters_init(World *world)
{
    const Show *const show = world->show;
    world->counters = g_new(Value, show->counter_count + 1);
    world->counter_texts = g_malloc_n(show->counter_count + 1, LIMIT_TEXT_BYTES);
    world->own_counters = g_new(OwnCounter, (size_t)show->most_own_counters * LIMIT_OBJECTS);
    for (int i = 0; i < show->counter_count; i++)
        world->counters[i] = show->counters[i].start;
}

void counters_finish(World *world)
{
    g_free(world->counters);
    g_free(world->counter_texts);
    g_free(world->own_counters);
}

static OwnCounter *counters_of(const World *world, const Object *object)
{
    return &world->own_counters[(object - world->objects) * world->show->most_own_counters];
}

/* A kept counter goes with its row's first cell, so that rows may come, go and change places. */
static const char *row_key(const World *world, const Object *object)
{
    const Table *const table = world->tables[world->scene->layers[object->layer].each->table].table;
    return table_cell(table, object->row - 1, &table->columns[0], 0)->text;
}

static Value read_own(const World *world, const Object *object, int index)
{
    const int tally = object->actor->counters.items[index].tally;
    Value value = counters_of(world, object)[index].value;
    if (tally && object->row)
        tally_read(world->counters[tally - 1].text, row_key(world, object), &value);
    return value;
}

static void keep_for_row(World *world, const Object *object, int tally, Value number)
{
    char changed[LIMIT_TEXT_BYTES];
    if (!tally_write(world->counters[tally].text, row_key(world, object), number, changed))
        world_drop(world, "the length of a counter's text");
    world_set_counter(world, tally, value_text(changed));
}

static void set_own(World *world, Object *object, int index, Value value)
{
    OwnCounter *const own = &counters_of(world, object)[index];
    store(world, &own->value, value, &object->actor->counters.items[index], own->room,
          sizeof own->room);
}

void object_start_counters(World *world, Object *object)
{
    const Counters counters = object->actor->counters;
    for (int i = 0; i < counters.count; i++)
        counters_of(world, object)[i].value = counters.items[i].start;
    object->hp = 0;
    for (int i = 0; i < counters.count; i++) {
        if (counters.items[i].start_formula)
            set_own(world, object, i,
                    world_evaluate(world, object, counters.items[i].start_formula, NULL));
    }
    object->hp = settle_count(world, object, object->actor->hp, NULL);
    object->every = settle_actor_every(world, object);
}

bool object_read(const World *world, const Object *object, Name name, Value *value)
{
    /* A `where` is given a row with no actor. */
    const int index = object->actor ? actor_counter_index(object->actor, name) : -1;
    if (index >= 0)
        *value = read_own(world, object, index);
    return index >= 0 ||
           (object->row && tables_read_named(world, world->scene->layers[object->layer].each->table,
                                             object->row - 1, name, value));
}

void counters_assign(World *world, Object *object, const Lookup *target, Value value)
{
    const int own = object && target->own ? actor_counter_index(object->actor, target->name) : -1;
    const int tally = own >= 0 && object->row ? object->actor->counters.items[own].tally : 0;
    if (tally)
        keep_for_row(world, object, tally - 1, value);
    else if (own >= 0)
        set_own(world, object, own, value);
    else if (target->meaning == MEANING_COUNTER)
        world_set_counter(world, target->index, value);
    else if (target->meaning == MEANING_HP && object)
        object->hp = MAX(value_nearest_whole(value), 0);
}

void world_list_values(const World *world, const Figure *figure, ValueVisitor *visit, void *data)
{
    const Object *const object = &world->objects[figure->slot];
    const Actor *const actor = object->actor;
    if (actor->hp_given)
        visit(data, "hp", value_whole(object->hp));
    if (object->row) {
        const int table = world->scene->layers[object->layer].each->table;
        visit(data, "row", value_whole(world->tables[table].places[object->row - 1] + 1));
    }
    for (int i = 0; i < actor->counters.count; i++)
        visit(data, actor->counters.items[i].name, read_own(world, object, i));
}
