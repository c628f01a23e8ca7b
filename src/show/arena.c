#include "show/arena.h"

#include <string.h>

typedef struct {
    void *object;
    GDestroyNotify destroy;
} Owned;

struct Arena {
    GArray *owned;
    GHashTable *strings;
};

Arena *arena_new(void)
{
    Arena *arena = g_new(Arena, 1);
    arena->owned = g_array_new(FALSE, FALSE, sizeof(Owned));
    arena->strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return arena;
}

void arena_free(Arena *arena)
{
    if (!arena)
        return;
    for (guint i = arena->owned->len; i > 0; i--) {
        const Owned *owned = &g_array_index(arena->owned, Owned, i - 1);
        owned->destroy(owned->object);
    }
    g_array_unref(arena->owned);
    g_hash_table_unref(arena->strings);
    g_free(arena);
}

void *arena_adopt(Arena *arena, void *object, GDestroyNotify destroy)
{
    const Owned owned = {object, destroy};
    if (object)
        g_array_append_val(arena->owned, owned);
    return object;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    return arena_adopt(arena, g_malloc0_n(count, size), g_free);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size)
{
    return arena_adopt(arena, g_memdup2(items, count * size), g_free);
}

const char *arena_intern(Arena *arena, const char *string)
{
    const char *known = arena_find_interned(arena, string);
    if (known)
        return known;
    char *copy = g_strdup(string);
    g_hash_table_add(arena->strings, copy);
    return copy;
}

const char *arena_find_interned(const Arena *arena, const char *string)
{
    return g_hash_table_lookup(arena->strings, string);
}

GHashTable *arena_new_table(Arena *arena)
{
    return arena_adopt(arena, g_hash_table_new(g_str_hash, g_str_equal),
                       (GDestroyNotify)g_hash_table_unref);
}

GPtrArray *arena_new_list(Arena *arena)
{
    return arena_adopt(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}
