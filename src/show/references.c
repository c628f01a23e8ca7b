#include "show/references.h"

#include <string.h>

#include "show/lookups.h"

bool counter_check_name(Loader *loader, const char *name, Origin origin)
{
    g_autofree char *quoted = quote_excerpt(name);
    if (lookups_is_reserved(name))
        return loader_fail(loader, origin, "%s is built in and is not a counter; use another name",
                           quoted);
    if (!*name || strchr("0123456789+-", *name) || strpbrk(name, " \t\n.,;:{}()<>=!\""))
        return loader_fail(loader, origin,
                           "%s cannot be a counter's name; start with a letter, and go on with "
                           "letters, digits, - and _",
                           quoted);
    return true;
}

Counter *counter_get(const Loader *loader, int index)
{
    return catalog_entry(&loader->counters, index)->value;
}

static int counter_mention(Loader *loader, const char *name, Origin origin)
{
    int index = catalog_find(&loader->counters, name);
    if (index >= 0 || !counter_check_name(loader, name, origin))
        return index;
    Counter *counter = ARENA_NEW(loader->scratch, Counter, 1);
    counter->name = loader_name(loader, name);
    index = catalog_put(&loader->counters, counter->name, NULL);
    catalog_entry(&loader->counters, index)->value = counter;
    return index;
}

int counter_define(Loader *loader, const char *name, const Node *where)
{
    const int index = counter_mention(loader, name, where->origin);
    if (index >= 0)
        catalog_entry(&loader->counters, index)->node = where;
    return index;
}

int counter_refer(Loader *loader, const char *name, const Node *where)
{
    const Reference reference = {where->origin,
                                 .counter = counter_mention(loader, name, where->origin)};
    if (reference.counter >= 0)
        g_array_append_val(loader->references, reference);
    return reference.counter;
}

void layer_refer(Loader *loader, Name layer, Name state, const Node *where)
{
    const Reference reference = {where->origin, -1, loader->scene, layer, state};
    g_array_append_val(loader->references, reference);
}

bool counter_refuse_unknown(Loader *loader, const char *name, Origin origin)
{
    return loader_fail(
        loader, origin,
        "unknown counter \"%s\"; set it in some action, or write counters = { %s = 0; };", name,
        name);
}

static void check_counter(Loader *loader, const Reference *reference)
{
    const Entry *wanted = catalog_entry(&loader->counters, reference->counter);
    if (wanted->node || loader_doubts(loader, wanted->name))
        return;
    Choices choices = {.nearest.typed = wanted->name};
    for (int i = 0; loader_wants_choices(loader) && i < catalog_count(&loader->counters); i++) {
        const Entry *entry = catalog_entry(&loader->counters, i);
        if (entry->node)
            choices_offer(&choices, entry->name);
    }
    if (choices.nearest.best)
        loader_unknown(loader, reference->origin, "counter", "", &choices);
    else
        counter_refuse_unknown(loader, wanted->name, reference->origin);
}

/* What is known of the layers with one name, in one scene or in all. */
typedef struct {
    GHashTable *states;
    bool unreadable; /* so that its states are unknown */
} LayerFacts;

typedef struct {
    Loader *loader;
    GHashTable *facts; /* by facts_key */
    GHashTable *spawned_states;
} LayerIndex;

static const char *facts_key(Loader *loader, int scene, Name layer)
{
    g_autofree char *key = g_strdup_printf("%d %s", scene, layer);
    return arena_intern(loader->scratch, key);
}

static void add_states(GHashTable *states, const Actor *actor)
{
    for (int i = 0; i < actor->state_count; i++)
        g_hash_table_add(states, (char *)actor->states[i].name);
}

static void index_layer(LayerIndex *index, int scene, const Layer *layer)
{
    Arena *scratch = index->loader->scratch;
    const char *key = facts_key(index->loader, scene, layer->name);
    LayerFacts *facts = g_hash_table_lookup(index->facts, key);
    if (!facts) {
        facts = ARENA_NEW(scratch, LayerFacts, 1);
        facts->states = arena_new_table(scratch);
        g_hash_table_insert(index->facts, (char *)key, facts);
    }
    facts->unreadable |= layer->emitter.cast_count == 0 && !layer->map;
    for (int i = 0; i < layer->emitter.cast_count; i++)
        add_states(facts->states, layer->emitter.cast[i].actor);
}

static void index_layers(LayerIndex *index)
{
    const Show *show = &index->loader->show;
    index->facts = arena_new_table(index->loader->scratch);
    index->spawned_states = arena_new_table(index->loader->scratch);
    for (int i = 0; i < show->scene_count; i++) {
        for (int j = 0; j < show->scenes[i].layer_count; j++) {
            const Layer *layer = &show->scenes[i].layers[j];
            if (layer->name) {
                index_layer(index, i, layer);
                index_layer(index, -1, layer);
            }
        }
    }
    for (int i = 0; i < show->actor_count; i++) {
        if (show->actors[i].spawned)
            add_states(index->spawned_states, &show->actors[i]);
    }
}

static void refuse_layer(Loader *loader, const Reference *reference)
{
    const Show *show = &loader->show;
    Choices choices = {.nearest.typed = reference->layer};
    for (int i = 0; loader_wants_choices(loader) && i < show->scene_count; i++) {
        for (int j = 0; j < show->scenes[i].layer_count; j++) {
            const Name name = show->scenes[i].layers[j].name;
            if (name && (reference->scene < 0 || reference->scene == i))
                choices_offer(&choices, name);
        }
    }
    loader_unknown(loader, reference->origin, "layer name",
                   reference->scene < 0 ? "" : " in this scene", &choices);
}

static void check_layer(LayerIndex *index, const Reference *reference)
{
    Loader *loader = index->loader;
    if (loader_doubts(loader, reference->layer))
        return;
    if (!index->facts)
        index_layers(index);
    const LayerFacts *facts =
        g_hash_table_lookup(index->facts, facts_key(loader, reference->scene, reference->layer));
    if (!facts) {
        refuse_layer(loader, reference);
        return;
    }
    if (!reference->state || facts->unreadable ||
        g_hash_table_contains(facts->states, reference->state) ||
        g_hash_table_contains(index->spawned_states, reference->state))
        return;

    Choices choices = {.nearest.typed = reference->state};
    g_autofree char *where = g_strdup_printf(" in the layer \"%s\"", reference->layer);
    GHashTableIter states;
    g_hash_table_iter_init(&states, facts->states);
    for (void *name; loader_wants_choices(loader) && g_hash_table_iter_next(&states, &name, NULL);)
        choices_offer(&choices, name);
    loader_unknown(loader, reference->origin, "state", where, &choices);
}

void references_check(Loader *loader)
{
    LayerIndex index = {.loader = loader};
    for (guint i = 0; i < loader->references->len; i++) {
        const Reference *reference = &g_array_index(loader->references, Reference, i);
        if (reference->counter >= 0)
            check_counter(loader, reference);
        else
            check_layer(&index, reference);
    }
}
