#include "show/keys.h"

#include <string.h>

#include "show/source.h"
#include "show/values.h"

/* The likeliest home of a misplaced key comes first. */
const KeyTable *const key_tables[] = {
    &sprite_keys,   &animate_keys, &layer_keys, &motion_keys, &scene_keys,
    &state_keys,    &actor_keys,   &hit_keys,   &top_keys,    &stage_keys,
    &camera_keys,   &display_keys, &touch_keys, &sound_keys,  &hours_keys,
    &campaign_keys, &prize_keys,   &part_keys,  &swipe_keys,  NULL,
};

static bool applies(const Key *key, int variant)
{
    return !key->only || variant == ANY_VARIANT || key->only & BIT(variant);
}

static const Key *find_for_variant(const KeyTable *table, const char *name, int variant)
{
    for (const Key *key = table->keys; key < table->keys + table->count; key++) {
        if (g_ascii_strcasecmp(key->name, name) == 0 && applies(key, variant))
            return key;
    }
    return NULL;
}

const Key *keys_find(const KeyTable *table, const char *name)
{
    return find_for_variant(table, name, ANY_VARIANT);
}

static const Node *initial_node(Loader *loader, const Key *key)
{
    const Node *node = g_hash_table_lookup(loader->initial_nodes, key);
    if (node)
        return node;
    g_autofree char *text = g_strdup_printf("%s = %s;", key->name, key->initial);
    node = source_parse(loader->scratch, "defaults", text, strlen(text), loader->problems)->items;
    g_hash_table_insert(loader->initial_nodes, (void *)key, (void *)node);
    return node;
}

void keys_set_defaults(Loader *loader, const KeyTable *table, int variant, void *target)
{
    for (const Key *key = table->keys; key < table->keys + table->count; key++) {
        if (key->initial && key->read && applies(key, variant))
            key->read(loader, initial_node(loader, key), key, (char *)target + key->offset);
    }
}

static char *describe_home(const char *name)
{
    for (const KeyTable *const *table = key_tables; *table; table++) {
        if (keys_find(*table, name))
            return g_strdup_printf(" (it is a key of %s)", (*table)->what);
    }
    return g_strdup("");
}

static bool refuse_unknown(Loader *loader, const Node *node, const Reading *readings, int count)
{
    Choices choices = {.nearest.typed = node->key};
    for (int i = 0; i < count && loader->mistake_count < LIMIT_MISTAKES; i++) {
        const KeyTable *table = readings[i].table;
        for (int j = 0; j < table->count; j++) {
            if (find_for_variant(table, table->keys[j].name, readings[i].variant) ==
                &table->keys[j])
                choices_offer(&choices, table->keys[j].name);
        }
    }
    g_autofree char *name = quote_excerpt(node->key);
    g_autofree char *home = describe_home(node->key);
    g_autofree char *list = choices_list(&choices);
    const char *what = readings[0].table->what;
    loader_doubt(loader, node);
    /* A real key in the wrong place is seldom a slip for one that is spelt quite differently. */
    if (choices.nearest.best && (!*home || choices.nearest.best_distance <= 1))
        return loader_fail(loader, node->origin, "unknown key %s in %s%s; did you mean \"%s\"?",
                           name, what, home, choices.nearest.best);
    return loader_fail(loader, node->origin, "unknown key %s in %s%s; use %s", name, what, home,
                       list);
}

static bool refuse_variant(Loader *loader, const Node *node, const Reading *reading)
{
    const KeyTable *table = reading->table;
    Choices owners = {0};
    for (int i = 0; table->variants[i]; i++) {
        if (find_for_variant(table, node->key, i))
            choices_offer(&owners, table->variants[i]);
    }
    g_autofree char *list = choices_list(&owners);
    return loader_fail(loader, node->origin, "\"%s\" is not a key of %s %s %s; it goes with %s",
                       node->key, table->what, table->variant_phrase,
                       table->variants[reading->variant], list);
}

static bool read_member(Loader *loader, const Node *node, Reading *readings, int count)
{
    for (Reading *reading = readings; reading < readings + count; reading++) {
        const Key *key = find_for_variant(reading->table, node->key, reading->variant);
        if (!key && keys_find(reading->table, node->key))
            return refuse_variant(loader, node, reading);
        if (!key)
            continue;
        const uint64_t bit = BIT(key - reading->table->keys);
        if (reading->given & bit)
            return loader_fail(loader, node->origin, "\"%s\" is written twice; remove one",
                               key->name);
        reading->given |= bit;
        node = node_single(node);
        if (!key->read || (key->cancels && node_is_empty(node)))
            return true;
        const Key *const outer = loader->key;
        loader->key = key;
        const bool valid = key->read(loader, node, key, (char *)reading->target + key->offset);
        loader->key = outer;
        return valid;
    }
    return refuse_unknown(loader, node, readings, count);
}

bool keys_read_all(Loader *loader, const Node *group, Reading *readings, int count)
{
    if (group->type != NODE_GROUP)
        return loader_expected(loader, group, "%s in braces, { key = value; }",
                               readings[0].table->what);
    bool valid = true;
    for (int i = 0; i < group->count; i++)
        valid &= read_member(loader, &group->items[i], readings, count);
    return valid;
}

bool keys_read(Loader *loader, const Node *group, const KeyTable *table, void *target)
{
    return keys_read_all(loader, group, &(Reading){table, target, ANY_VARIANT, 0}, 1);
}

int keys_read_type(Loader *loader, const Node *group, const KeyTable *table, int fallback)
{
    const Node *type = node_get(group, "type");
    int variant = ANY_VARIANT;
    if (type) {
        read_word(loader, type, &(Key){.words = table->variants}, &variant);
        return variant;
    }
    /* With `type` itself mistyped, the keys that depend on it are not further mistakes. */
    for (int i = 0; group->type == NODE_GROUP && i < group->count; i++) {
        Nearest nearest = {.typed = group->items[i].key};
        nearest_offer(&nearest, "type");
        if (nearest.best && nearest.best_distance <= 1)
            return ANY_VARIANT;
    }
    return fallback;
}

bool keys_require(Loader *loader, const Node *group, const KeyTable *table, const char *name,
                  const char *example)
{
    return node_get(group, name) ||
           loader_fail(loader, group->origin, "%s needs \"%s\", like %s = %s;", table->what, name,
                       name, example);
}

void keys_overlay(const KeyTable *table, uint64_t given, void *target, const void *source)
{
    for (int i = 0; i < table->count; i++) {
        const Key *key = &table->keys[i];
        if (given & BIT(i))
            memcpy((char *)target + key->offset, (const char *)source + key->offset, key->size);
    }
}
