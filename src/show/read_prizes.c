#include <string.h>

#include "show/read_text.h"
#include "show/sections.h"
#include "show/values.h"

static bool read_labels(Loader *loader, const Node *node, const Key *key, void *field)
{
    Prize *prize = field;
    const char *const *strings;
    if (!read_strings(loader, node, key, &strings))
        return false;
    const char **labels = ARENA_NEW(loader->keep, const char *, node_length(node));
    for (int i = 0; strings[i]; i++) {
        if (strlen(strings[i]) > LIMIT_TEXT_BYTES)
            return loader_expected(loader, node, "within the limit of %d bytes", LIMIT_TEXT_BYTES);
        labels[i] = loader_name(loader, strings[i]);
        text_check_characters(loader, NULL, node_item(node, i));
    }
    text_note_languages(loader, node);
    prize->labels = labels;
    prize->label_count = node_length(node);
    return true;
}

static const Key keys[] = {
    {"name", read_string, FIELD(Prize, name), .required = true,
     ABOUT(TEXT, "Its name in the records. Unique in its pool")},
    {"label", read_labels, .many = BY_LANGUAGE, .otherwise = "the name",
     ABOUT(TEXT, "What `{prize}` shows")},
    {"weight", read_double, FIELD(Prize, weight), 0, LIMIT_WEIGHT, .initial = "1",
     ABOUT(NUMBER, "Its share of the draws")},
    {"stock", read_int64, FIELD(Prize, stock), 0, LIMIT_WHOLE_NUMBER, .otherwise = "unlimited",
     ABOUT(WHOLE, "How many there are in all")},
    {"per_day", read_int64, FIELD(Prize, per_day), 0, LIMIT_WHOLE_NUMBER, .otherwise = "unlimited",
     ABOUT(WHOLE, "How many may go in a day")},
    {"paced", read_bool, FIELD(Prize, paced), .initial = "false",
     ABOUT(BOOLEAN, "Spreads `per_day` over the opening hours")},
    {"scene", read_scene_name, FIELD(Prize, scene), .refers = "scene", .otherwise = "stay",
     ABOUT(NAME, "Shown once the result is safely stored")},
};

const KeyTable prize_keys = {.name = "prize", .what = "a prize", KEYS(keys)};

static bool read_prize(Loader *loader, const Node *node, GHashTable *names, Prize *prize)
{
    *prize = (Prize){.labels = &prize->name,
                     .label_count = 1,
                     .stock = PRIZE_UNLIMITED,
                     .per_day = PRIZE_UNLIMITED,
                     .scene = -1};
    keys_set_defaults(loader, &prize_keys, ANY_VARIANT, prize);
    if (!keys_read(loader, node, &prize_keys, prize) ||
        !keys_require(loader, node, &prize_keys, "name", "\"coffee\""))
        return false;
    if (!g_hash_table_add(names, (char *)prize->name))
        return loader_fail(loader, node_get(node, "name")->origin,
                           "\"%s\" is in the pool \"%s\" twice; give each prize its own name",
                           prize->name, node->key);
    return !prize->paced ||
           keys_require(loader, node, &(KeyTable){.what = "a paced prize"}, "per_day", "40");
}

static void read_pool(Loader *loader, const Entry *entry, PrizePool *pool)
{
    const int count = node_length(entry->node);
    Prize *prizes = ARENA_NEW(loader->keep, Prize, count);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    bool valid = true, possible = false;
    *pool = (PrizePool){entry->name, prizes, count, -1};
    for (int i = 0; i < count; i++) {
        valid &= read_prize(loader, node_item(entry->node, i), names, &prizes[i]);
        possible |= prizes[i].weight > 0;
        if (pool->fallback < 0 && prizes[i].stock == PRIZE_UNLIMITED &&
            prizes[i].per_day == PRIZE_UNLIMITED)
            pool->fallback = i;
    }
    if (valid && pool->fallback < 0)
        loader_fail(
            loader, entry->node->origin,
            "the pool \"%s\" needs an unlimited entry, with no \"stock\" or \"per_day\", for "
            "when the rest run out; add { name = \"nothing\"; }",
            entry->name);
    else if (valid && !possible)
        loader_fail(loader, entry->node->origin,
                    "every \"weight\" in the pool \"%s\" is 0; raise one", entry->name);
}

void read_pools(Loader *loader)
{
    const int count = catalog_count(&loader->pools);
    PrizePool *pools = ARENA_NEW(loader->keep, PrizePool, count);
    for (int i = 0; i < count; i++)
        read_pool(loader, catalog_entry(&loader->pools, i), &pools[i]);
    loader->show.pools = pools;
    loader->show.pool_count = count;
}
