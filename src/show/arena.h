/* Many allocations with one lifetime. */
#pragma once

#include <glib.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Zeroed. NULL for a count of 0. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);

/* Returns `object`, which is destroyed with the arena, the newest first. */
void *arena_adopt(Arena *arena, void *object, GDestroyNotify destroy);

/* Equal strings give the same pointer. */
const char *arena_intern(Arena *arena, const char *string);
/* NULL if it was never interned. Changes nothing, so any thread may ask. */
const char *arena_find_interned(const Arena *arena, const char *string);

/* A table with strings for keys, and a list of pointers. Neither owns what it holds. */
GHashTable *arena_new_table(Arena *arena);
GPtrArray *arena_new_list(Arena *arena);
