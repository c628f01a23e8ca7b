#include "show/loader.h"

#include <string.h>

#include "show/bounds.h"
#include "show/references.h"

/* Past this many mistakes, each further one is reported without a search for the nearest word. */
#define MISTAKES_WITH_CHOICES 50

void catalog_init(Catalog *catalog, Arena *arena, const char *kind)
{
    catalog->kind = kind;
    catalog->entries =
        arena_adopt(arena, g_array_new(FALSE, FALSE, sizeof(Entry)), (GDestroyNotify)g_array_unref);
    catalog->positions = arena_new_table(arena);
}

void loader_init(Loader *loader, Arena *keep, Problems *problems)
{
    Arena *scratch = arena_new();
    *loader = (Loader){
        .keep = keep,
        .scratch = scratch,
        .problems = problems,
        .scene = -1,
        .doubtful_words = arena_new_table(scratch),
        .references = arena_adopt(scratch, g_array_new(FALSE, FALSE, sizeof(Reference)),
                                  (GDestroyNotify)g_array_unref),
        .show.own_names =
            arena_adopt(keep, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref),
        .formulas = arena_new_list(scratch),
        .deferred = arena_new_list(keep),
        .formula_gifts = arena_new_list(scratch),
        .plain_formulas = arena_new_table(scratch),
        .cast_actors = arena_new_list(scratch),
        .opened_sprites = arena_new_list(scratch),
        .sprites_by_recipe = arena_new_table(scratch),
        .maps_by_path = arena_new_table(scratch),
        .initial_nodes =
            arena_adopt(scratch, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref),
        .listings = arena_new_table(scratch),
        .seen = arena_new_table(scratch),
        .flaws = arena_adopt(keep, problems_new(), (GDestroyNotify)g_ptr_array_unref),
        .files = arena_new_table(scratch),
    };
    catalog_init(&loader->counters, scratch, "counter");
    catalog_init(&loader->sprites, scratch, "sprite");
    catalog_init(&loader->actors, scratch, "actor");
    catalog_init(&loader->scenes, scratch, "scene");
    catalog_init(&loader->pools, scratch, "prize pool");
    catalog_init(&loader->tables, scratch, "table");
    catalog_init(&loader->sounds, scratch, "sound");
}

void loader_finish(Loader *loader)
{
    g_clear_pointer(&loader->art, art_loader_free);
    g_clear_pointer(&loader->video_helper, helper_free);
    g_clear_pointer(&loader->scratch, arena_free);
}

ArtPainter *loader_painter(Loader *loader)
{
    /* The names of colours are read before there is any art to open. */
    if (!loader->art)
        loader->art = art_loader_new(0);
    return art_loader_painter(loader->art);
}

Name loader_name(Loader *loader, const char *name)
{
    return (loader->finished_names ? arena_find_interned(loader->finished_names, name) : NULL)
               ?: arena_intern(loader->keep, name);
}

Sprite *loader_sprite(Loader *loader, const char *recipe, Origin origin)
{
    Sprite *sprite = g_hash_table_lookup(loader->sprites_by_recipe, recipe);
    if (sprite)
        return sprite;
    sprite = ARENA_NEW(loader->keep, Sprite, 1);
    *sprite = (Sprite){.index = -1, .origin = origin};
    g_hash_table_insert(loader->sprites_by_recipe, (char *)arena_intern(loader->scratch, recipe),
                        sprite);
    g_ptr_array_add(loader->opened_sprites, sprite);
    return sprite;
}

bool loader_first_time(Loader *loader, const char *key)
{
    return g_hash_table_add(loader->seen, (char *)arena_intern(loader->scratch, key));
}

bool loader_fail(Loader *loader, Origin origin, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (loader->mistake_count < LIMIT_MISTAKES)
        problems_add(loader->problems, origin, "%s", message);
    else if (loader->mistake_count == LIMIT_MISTAKES)
        problems_add(loader->problems, origin, "there are more than %d mistakes; mend these first",
                     LIMIT_MISTAKES);
    loader->mistake_count++;
    return false;
}

bool loader_expected(Loader *loader, const Node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *expected = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *found = node_describe(node);
    if (node->count > 0)
        loader_doubt(loader, node);
    return loader_fail(loader, node->origin, "\"%s\" must be %s, not %s", node->key, expected,
                       found);
}

void loader_doubt_text(Loader *loader, const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, " \t\r\n\"'=:;,{}()[]<>!");
        if (length > 0) {
            g_autofree char *word = g_strndup(text, length);
            g_hash_table_add(loader->doubtful_words, (char *)arena_intern(loader->scratch, word));
        }
        text += MAX(length, 1);
    }
}

void loader_doubt(Loader *loader, const Node *node)
{
    if (node->string)
        loader_doubt_text(loader, node->string);
    for (int i = 0; i < node->count; i++) {
        if (node->type == NODE_GROUP)
            loader_doubt_text(loader, node->items[i].key);
        loader_doubt(loader, &node->items[i]);
    }
}

bool loader_doubts(const Loader *loader, const char *word)
{
    return loader->doubts_everything || g_hash_table_contains(loader->doubtful_words, word);
}

void choices_offer(Choices *choices, const char *word)
{
    for (int i = 0; i < choices->count && choices->count <= CHOICES_LISTED; i++) {
        if (strcmp(choices->words[i], word) == 0)
            return;
    }
    if (choices->nearest.typed)
        nearest_offer(&choices->nearest, word);
    if (choices->count < CHOICES_LISTED)
        choices->words[choices->count] = word;
    choices->count++;
}

char *choices_list(const Choices *choices)
{
    GString *list = g_string_new(NULL);
    for (int i = 0; i < MIN(choices->count, CHOICES_LISTED); i++) {
        if (i > 0)
            g_string_append(list, i == choices->count - 1 ? " or " : ", ");
        g_string_append(list, choices->words[i]);
    }
    if (choices->count > CHOICES_LISTED)
        g_string_append(list, "...");
    return g_string_free(list, FALSE);
}

bool loader_wants_choices(const Loader *loader)
{
    return loader->mistake_count < MISTAKES_WITH_CHOICES;
}

bool loader_unknown(Loader *loader, Origin origin, const char *kind, const char *where,
                    const Choices *choices)
{
    /* Whatever cast the doubt was reported, so the show is refused all the same. */
    if (loader_doubts(loader, choices->nearest.typed))
        return false;
    g_autofree char *name = quote_excerpt(choices->nearest.typed);
    g_autofree char *list = choices_list(choices);
    if (choices->nearest.best)
        return loader_fail(loader, origin, "unknown %s %s%s; did you mean \"%s\"?", kind, name,
                           where, choices->nearest.best);
    if (choices->count > 0)
        return loader_fail(loader, origin, "unknown %s %s%s; use %s", kind, name, where, list);
    return loader_fail(loader, origin, "unknown %s %s%s; define it first", kind, name, where);
}

int catalog_find(const Catalog *catalog, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(catalog->positions, name)) - 1;
}

int catalog_put(Catalog *catalog, Name name, const Node *node)
{
    const int index = catalog_find(catalog, name);
    if (index >= 0) {
        catalog_entry(catalog, index)->node = node;
        return index;
    }
    const Entry entry = {.name = name, .node = node};
    g_array_append_val(catalog->entries, entry);
    g_hash_table_insert(catalog->positions, (char *)name, GINT_TO_POINTER(catalog_count(catalog)));
    return catalog_count(catalog) - 1;
}

int catalog_require(Loader *loader, const Catalog *catalog, const char *name, Origin origin)
{
    const int index = catalog_find(catalog, name);
    if (index >= 0 || loader_doubts(loader, name))
        return index;
    Choices choices = {.nearest.typed = name};
    for (int i = 0; loader_wants_choices(loader) && i < catalog_count(catalog); i++)
        choices_offer(&choices, catalog_entry(catalog, i)->name);
    loader_unknown(loader, origin, catalog->kind, "", &choices);
    return -1;
}
