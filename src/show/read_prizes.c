#include <string.h>

#include "show/pool_rows.h"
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
     ABOUT(TEXT,
           "What its wins and stock are counted under, in any letter case and in every pool")},
    {"was", read_string, FIELD(Prize, was), .otherwise = "none",
     ABOUT(TEXT, "A name that it had before, whose wins it keeps")},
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
    {"shared", read_bool, FIELD(Prize, shared), .initial = "false",
     ABOUT(BOOLEAN, "Makes `stock` and `per_day` those of a whole group of kiosks")},
    {"scene", read_scene_name, FIELD(Prize, scene), .refers = "scene", .otherwise = "stay",
     ABOUT(NAME, "Shown once the result is safely stored")},
    {"each", NULL, .refers = "table",
     ABOUT(NAME, "Makes this entry a prize for each row of that table")},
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
    g_autofree char *key = prize_key(prize->name);
    prize->key = loader_name(loader, key);
    prize->origin = node_get(node, "name")->origin;
    if (!g_hash_table_add(names, (char *)prize->name))
        return loader_fail(loader, prize->origin,
                           "\"%s\" is in the pool \"%s\" twice; give each prize its own name",
                           prize->name, node->key);
    return !prize->paced ||
           keys_require(loader, node, &(KeyTable){.what = "a paced prize"}, "per_day", "40");
}

static int64_t stricter(int64_t a, int64_t b)
{
    return a == PRIZE_UNLIMITED ? b : b == PRIZE_UNLIMITED ? a : MIN(a, b);
}

static void take_limits(Prize *prize, const Prize *from)
{
    prize->stock = stricter(prize->stock, from->stock);
    prize->per_day = stricter(prize->per_day, from->per_day);
    prize->paced |= from->paced;
    prize->shared |= from->shared;
}

/* `firsts` has each prize's first entry by its key, which gathers the limits of them all. */
static bool read_entries(Loader *loader, const Node *list, GHashTable *firsts, Prize *prizes)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    bool valid = true;
    for (int i = 0; i < node_length(list); i++) {
        if (!read_prize(loader, node_item(list, i), names, &prizes[i]))
            valid = false;
        else if (g_hash_table_contains(firsts, prizes[i].key))
            take_limits(g_hash_table_lookup(firsts, prizes[i].key), &prizes[i]);
        else
            g_hash_table_insert(firsts, (char *)prizes[i].key, &prizes[i]);
    }
    return valid;
}

static void settle_pool(Loader *loader, Origin origin, GHashTable *firsts, PrizePool *pool,
                        Prize *prizes)
{
    bool possible = false;
    for (int i = 0; i < pool->prize_count; i++) {
        take_limits(&prizes[i], g_hash_table_lookup(firsts, prizes[i].key));
        prizes[i].shared &= prize_is_limited(&prizes[i]);
        possible |= prizes[i].weight > 0;
        if (pool->fallback < 0 && !prize_is_limited(&prizes[i]))
            pool->fallback = i;
    }
    if (pool->fallback < 0)
        loader_fail(loader, origin,
                    "the pool \"%s\" needs an unlimited entry, with no \"stock\" or \"per_day\" in "
                    "any pool, for when the rest run out; add { name = \"nothing\"; }",
                    pool->name);
    else if (!possible)
        loader_fail(loader, origin, "every \"weight\" in the pool \"%s\" is 0; raise one",
                    pool->name);
}

void read_pools(Loader *loader)
{
    const int count = catalog_count(&loader->pools);
    PrizePool *pools = ARENA_NEW(loader->keep, PrizePool, count);
    Prize **valid = ARENA_NEW(loader->scratch, Prize *, count);
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < count; i++) {
        const Entry *entry = catalog_entry(&loader->pools, i);
        const Node *list = pool_rows_expand(loader, entry->node);
        const int prize_count = list ? node_length(list) : 0;
        Prize *prizes = ARENA_NEW(loader->keep, Prize, MAX(prize_count, 1));
        pools[i] = (PrizePool){entry->name, prizes, prize_count, -1};
        valid[i] = list && read_entries(loader, list, firsts, prizes) ? prizes : NULL;
    }
    for (int i = 0; i < count; i++) {
        if (valid[i])
            settle_pool(loader, catalog_entry(&loader->pools, i)->node->origin, firsts, &pools[i],
                        valid[i]);
    }
    loader->show.pools = pools;
    loader->show.pool_count = count;
}
