#include "art/typesetter.h"

#include <string.h>

#include "art/remote.h"

#define MAX_TYPESET_BYTES (2 << 20)

/* What is kept for one style. */
typedef struct {
    /* By their text with every digit made 0; NULL where that does not tell how it is laid out. */
    GHashTable *by_pattern;
    GHashTable *by_text;
    int shrink_steps; /* of the latest */
} Shelf;

struct Typesetter {
    GHashTable *shelves;    /* by a style's content, so that like texts share one */
    GHashTable *by_address; /* the same, for speed */
    Typeset *shifted;       /* the latest result, if it is a copy */
    GHashTable *images;     /* by key */
    size_t image_bytes, max_image_bytes, typeset_bytes;
};

static void shelf_free(void *data)
{
    Shelf *const shelf = data;
    g_hash_table_unref(shelf->by_pattern);
    g_hash_table_unref(shelf->by_text);
    g_free(shelf);
}

Typesetter *typesetter_new(size_t max_bytes)
{
    const Typesetter typesetter = {
        .shelves = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                         shelf_free),
        .by_address = g_hash_table_new(NULL, NULL),
        .images = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .max_image_bytes = max_bytes};
    return g_memdup2(&typesetter, sizeof typesetter);
}

void typesetter_free(Typesetter *typesetter)
{
    if (!typesetter)
        return;
    g_hash_table_unref(typesetter->shelves);
    g_hash_table_unref(typesetter->images);
    g_hash_table_unref(typesetter->by_address);
    g_free(typesetter->shifted);
    g_free(typesetter);
}

static void forget_typesets(Typesetter *typesetter)
{
    g_hash_table_remove_all(typesetter->shelves);
    g_hash_table_remove_all(typesetter->by_address);
    typesetter->typeset_bytes = 0;
}

void typesetter_forget(Typesetter *typesetter)
{
    forget_typesets(typesetter);
    g_hash_table_remove_all(typesetter->images);
    typesetter->image_bytes = 0;
}

size_t typesetter_bytes(const Typesetter *typesetter)
{
    return typesetter->image_bytes + typesetter->typeset_bytes;
}

static void find_pattern(const char *text, char pattern[LIMIT_TEXT_BYTES])
{
    const size_t length = strnlen(text, LIMIT_TEXT_BYTES - 1);
    for (size_t i = 0; i < length; i++)
        pattern[i] = (char)(text[i] >= '0' && text[i] <= '9' ? '0' : text[i]);
    pattern[length] = '\0';
}

static Shelf *find_shelf(Typesetter *typesetter, const TextStyle *style)
{
    Shelf *shelf = g_hash_table_lookup(typesetter->by_address, style);
    if (shelf)
        return shelf;
    g_autoptr(GVariant) order = remote_order_text(style, "");
    g_autoptr(GBytes) content = g_variant_get_data_as_bytes(order);
    shelf = g_hash_table_lookup(typesetter->shelves, content);
    if (!shelf) {
        shelf = g_new0(Shelf, 1);
        shelf->by_pattern = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        shelf->by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        g_hash_table_insert(typesetter->shelves, g_steal_pointer(&content), shelf);
    }
    g_hash_table_insert(typesetter->by_address, (void *)style, shelf);
    return shelf;
}

const Typeset *typesetter_find(Typesetter *typesetter, const TextStyle *style, const char *text)
{
    const Shelf *const shelf = find_shelf(typesetter, style);
    char pattern[LIMIT_TEXT_BYTES];
    find_pattern(text, pattern);
    const Typeset *const typeset = g_hash_table_lookup(shelf->by_pattern, pattern)
                                       ?: g_hash_table_lookup(shelf->by_text, text);
    if (!typeset || !typeset->shift_count)
        return typeset;
    g_free(typesetter->shifted);
    return typesetter->shifted = typeset_shift(typeset, text);
}

static void keep_image(void *data, const GlyphImage *image)
{
    Typesetter *const typesetter = data;
    if (g_hash_table_contains(typesetter->images, &image->key))
        return;
    g_hash_table_add(typesetter->images, g_memdup2(image, glyph_image_bytes(image)));
    typesetter->image_bytes += glyph_image_bytes(image);
}

/* Turns the glyphs' keys into images. Returns false if one is missing. */
static bool find_images(const Typesetter *typesetter, Typeset *typeset)
{
    for (int i = 0; i < typeset->glyph_count; i++) {
        PlacedGlyph *const glyph = &typeset->glyphs[i];
        glyph->image = g_hash_table_lookup(typesetter->images, &glyph->key);
        if (!glyph->image)
            return false;
    }
    return true;
}

static Typeset *fetch(Typesetter *typesetter, const TextStyle *style, const char *text,
                      TypesetOrder order, ArtPainter *painter)
{
    for (;; order.with_images = true) {
        g_autofree Typeset *typeset =
            remote_typeset(style, text, order, painter, keep_image, typesetter);
        if (!typeset || find_images(typesetter, typeset))
            return g_steal_pointer(&typeset);
        if (order.with_images)
            return NULL;
        order.likely_steps = typeset->shrink_steps;
    }
}

const Typeset *typesetter_ask(Typesetter *typesetter, const TextStyle *style, const char *text,
                              ArtPainter *painter)
{
    if (typesetter->image_bytes > typesetter->max_image_bytes)
        typesetter_forget(typesetter);
    if (typesetter->typeset_bytes > MAX_TYPESET_BYTES)
        forget_typesets(typesetter);
    char pattern[LIMIT_TEXT_BYTES];
    find_pattern(text, pattern);
    Shelf *const shelf = find_shelf(typesetter, style);
    const TypesetOrder order = {.likely_steps = shelf->shrink_steps,
                                .any_digits = !g_hash_table_contains(shelf->by_pattern, pattern),
                                .with_images = typesetter->image_bytes == 0};
    Typeset *const typeset = fetch(typesetter, style, text, order, painter);
    if (!typeset)
        return NULL;
    shelf->shrink_steps = typeset->shrink_steps;
    g_hash_table_insert(shelf->by_pattern, g_strdup(pattern), typeset->any_digits ? typeset : NULL);
    if (!typeset->any_digits)
        g_hash_table_insert(shelf->by_text, g_strdup(text), typeset);
    typesetter->typeset_bytes += typeset_bytes(typeset) + 2 * strlen(text);
    return typesetter_find(typesetter, style, text);
}
