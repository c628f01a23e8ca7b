#include "player/text_sizes.h"

#include "art/remote.h"

#define MOST_REMEMBERED 4096

struct TextSizes {
    ArtPainter *painter; /* NULL until it is needed */
    GHashTable *extents; /* by the sprite's index and the text */
};

TextSizes *text_sizes_new(void)
{
    TextSizes *const sizes = g_new0(TextSizes, 1);
    sizes->extents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return sizes;
}

void text_sizes_free(TextSizes *sizes)
{
    if (!sizes)
        return;
    g_clear_pointer(&sizes->painter, art_painter_free);
    g_hash_table_unref(sizes->extents);
    g_free(sizes);
}

Extent text_sizes_measure(TextSizes *sizes, const Sprite *sprite, const char *text)
{
    char key[VALUE_NUMBER_BYTES + LIMIT_TEXT_BYTES];
    char *const words = key + g_snprintf(key, VALUE_NUMBER_BYTES, "%d ", sprite->index);
    text_copy(words, LIMIT_TEXT_BYTES, text);
    const Extent *const known = g_hash_table_lookup(sizes->extents, key);
    if (known)
        return *known;
    if (!sizes->painter)
        sizes->painter = art_painter_new((ArtScale){1, 1, true});
    if (g_hash_table_size(sizes->extents) == MOST_REMEMBERED)
        g_hash_table_remove_all(sizes->extents);
    Extent extent = sprite->size;
    remote_text_measure(&sprite->style, words, sizes->painter, &extent, NULL);
    g_hash_table_insert(sizes->extents, g_strdup(key), g_memdup2(&extent, sizeof extent));
    return extent;
}
