#include "player/captions.h"

#include <pthread.h>
#include <stdatomic.h>

#include "art/remote.h"
#include "art/typesetter.h"
#include "base/thread.h"
#include "player/art_cache.h"
#include "render/hash.h"

#define MIN_TILED_PIXELS 30000
/* In one frame, so that the draw list has room for them. */
#define MAX_TILES 2048
#define FIRST_REST_USEC (2 * G_USEC_PER_SEC)

typedef enum {
    HELPER_AWAKE,
    HELPER_RESTING,
    HELPER_WAKING, /* a thread has the painter */
} HelperState;

struct Captions {
    ArtPainter *painter;
    Rotation rotation;
    Typesetter *typesetter;
    size_t counted_bytes; /* of the typesetter's, in the art cache's total */
    GPtrArray *tiled;     /* the captions that have tiles */
    int tiles_drawn;      /* in this frame */
    bool changed;         /* likewise */

    HelperState state;
    int64_t asked_usec, rest_after_usec;
    pthread_t waker;
    const TextStyle *waking_style;
    char *waking_text;
    atomic_bool woken;
};

Captions *captions_new(ArtScale scale, Rotation rotation, size_t max_glyph_bytes)
{
    Captions *const captions = g_new(Captions, 1);
    *captions = (Captions){.painter = art_painter_new(scale),
                           .rotation = rotation,
                           .typesetter = typesetter_new(max_glyph_bytes),
                           .tiled = g_ptr_array_new(),
                           .rest_after_usec = FIRST_REST_USEC};
    /* It is to last, so it should not be one that has grown by reading pictures. */
    art_painter_use_new_helper(captions->painter);
    return captions;
}

ArtPainter *captions_painter(Captions *captions)
{
    if (captions->state == HELPER_WAKING)
        pthread_join(captions->waker, NULL);
    /* Texts that keep coming back to it must not keep starting it. */
    if (captions->state != HELPER_AWAKE)
        captions->rest_after_usec *= 4;
    captions->state = HELPER_AWAKE;
    captions->asked_usec = g_get_monotonic_time();
    g_clear_pointer(&captions->waking_text, g_free);
    return captions->painter;
}

void captions_free(Captions *captions)
{
    /* Not left as a spare: its fonts may be older than the next show's. */
    art_painter_end_helper(captions_painter(captions));
    art_painter_free(captions->painter);
    art_cache_count(-(ptrdiff_t)captions->counted_bytes);
    typesetter_free(captions->typesetter);
    g_ptr_array_unref(captions->tiled);
    g_free(captions);
}

void captions_warm(Captions *captions, const TextStyle *style, const char *text)
{
    typesetter_ask(captions->typesetter, style, text, captions_painter(captions));
}

void captions_forget_fonts(Captions *captions)
{
    typesetter_forget(captions->typesetter);
}

size_t captions_bytes(const Captions *captions)
{
    return captions->counted_bytes;
}

void captions_end_frame(Captions *captions, bool may_rest)
{
    if (captions->state == HELPER_WAKING && captions->woken)
        captions_painter(captions);
    if (may_rest && captions->changed && captions->state == HELPER_AWAKE &&
        g_get_monotonic_time() - captions->asked_usec > captions->rest_after_usec) {
        art_painter_end_helper(captions->painter);
        captions->state = HELPER_RESTING;
    }
    const size_t bytes = typesetter_bytes(captions->typesetter);
    art_cache_count((ptrdiff_t)bytes - (ptrdiff_t)captions->counted_bytes);
    captions->counted_bytes = bytes;
    captions->tiles_drawn = 0;
    captions->changed = false;
}

/* Painting it has the helper load its fonts too. */
static void *wake_helper(void *data)
{
    Captions *const captions = data;
    picture_free(
        remote_text_paint(captions->waking_style, captions->waking_text, captions->painter, NULL));
    captions->woken = true;
    return NULL;
}

bool captions_are_ready_for(Captions *captions, const TextStyle *style, const char *text)
{
    if (captions->state == HELPER_AWAKE || typesetter_find(captions->typesetter, style, text))
        return true;
    if (captions->state == HELPER_WAKING)
        return captions->woken;
    captions->waking_style = style;
    captions->waking_text = g_strdup(text);
    captions->woken = false;
    if (thread_start(&captions->waker, wake_helper, captions))
        captions->state = HELPER_WAKING;
    return captions->state != HELPER_WAKING;
}

Caption *caption_new(Captions *captions)
{
    Caption *const caption = g_new(Caption, 1);
    *caption = (Caption){.owner = captions};
    return caption;
}

void caption_free(Caption *caption)
{
    if (!caption)
        return;
    if (caption->tiles)
        g_ptr_array_remove_fast(caption->owner->tiled, caption);
    for (int i = 0; caption->tiles && i < caption->columns * caption->rows; i++)
        image_unref(caption->tiles[i]);
    image_unref(caption->whole);
    art_cache_count(-(ptrdiff_t)caption->bytes);
    g_free(caption->tiles);
    g_free(caption->hashes);
    g_free(caption);
}

static Image *paint(const Caption *caption, const Typeset *typeset, const char *text, Rect part)
{
    return image_bake(typeset_paint(typeset, text, part), caption->owner->rotation);
}

static Rect tile_rect(const Caption *caption, int index)
{
    return rect_intersect((Rect){index % caption->columns * CAPTION_TILE.width,
                                 index / caption->columns * CAPTION_TILE.height, CAPTION_TILE.width,
                                 CAPTION_TILE.height},
                          (Rect){0, 0, caption->size.width, caption->size.height});
}

static void hash_tiles(Caption *caption, const Typeset *typeset, const char *text)
{
    const Size size = typeset->size;
    uint64_t look = hash_add(hash_add(typeset->color, typeset->outline), typeset->plate);
    look = hash_add(look, (uint64_t)((double)typeset->plate_radius * 0x1p32));
    for (int i = 0; i < caption->columns * caption->rows; i++) {
        const Rect tile = tile_rect(caption, i);
        caption->hashes[i] =
            hash_add_pair(hash_add_pair(look, tile.x, tile.y), size.width, size.height);
    }
    for (int i = 0; i < typeset->glyph_count; i++) {
        const PlacedGlyph *const glyph = &typeset->glyphs[i];
        if (!glyph_is_in(glyph, text))
            continue;
        const Rect ink = rect_intersect(glyph_bounds(glyph), (Rect){0, 0, size.width, size.height});
        const uint64_t hash = hash_add_pair(glyph->image->key, glyph->x, glyph->y);
        for (int row = ink.y / CAPTION_TILE.height; row * CAPTION_TILE.height < ink.y + ink.height;
             row++) {
            uint64_t *const hashes = caption->hashes + (size_t)row * caption->columns;
            for (int column = ink.x / CAPTION_TILE.width;
                 column * CAPTION_TILE.width < ink.x + ink.width; column++)
                hashes[column] = hash_add(hashes[column], hash);
        }
    }
}

/* What a text said in the last frame is still among these. */
static Image *share_tile(const Captions *captions, int index, uint64_t hash)
{
    for (guint i = 0; i < captions->tiled->len; i++) {
        const Caption *const other = captions->tiled->pdata[i];
        if (index < other->columns * other->rows && other->hashes[index] == hash)
            return image_ref(other->tiles[index]);
    }
    return NULL;
}

/* Returns their bytes. */
static size_t paint_tiles(Caption *caption, const Typeset *typeset, const char *text)
{
    const int count = caption->columns * caption->rows;
    caption->tiles = g_new(Image *, count);
    caption->hashes = g_new0(uint64_t, count);
    hash_tiles(caption, typeset, text);
    size_t bytes = 0;
    for (int i = 0; i < count; i++) {
        caption->tiles[i] = share_tile(caption->owner, i, caption->hashes[i])
                                ?: paint(caption, typeset, text, tile_rect(caption, i));
        bytes += image_bytes(caption->tiles[i]);
    }
    g_ptr_array_add(caption->owner->tiled, caption);
    return bytes;
}

static bool suits_tiles(const Caption *caption)
{
    return caption->size.width * caption->size.height >= MIN_TILED_PIXELS &&
           caption->owner->tiles_drawn + caption->columns * caption->rows <= MAX_TILES;
}

static bool paint_as_wanted(Caption *caption, const TextStyle *style, const char *text,
                            bool may_tile)
{
    Captions *const captions = caption->owner;
    const Typeset *const typeset =
        typesetter_find(captions->typesetter, style, text)
            ?: typesetter_ask(captions->typesetter, style, text, captions_painter(captions));
    if (!typeset)
        return false;
    const Size size = typeset->size;
    if (!caption->whole && !caption->tiles) {
        caption->size = size;
        caption->columns = (size.width + CAPTION_TILE.width - 1) / CAPTION_TILE.width;
        caption->rows = (size.height + CAPTION_TILE.height - 1) / CAPTION_TILE.height;
    } else if (size.width != caption->size.width || size.height != caption->size.height) {
        return false; /* Its font has changed. */
    }
    size_t bytes;
    if (may_tile && suits_tiles(caption)) {
        bytes = paint_tiles(caption, typeset, text);
    } else {
        caption->whole = paint(caption, typeset, text, (Rect){0, 0, size.width, size.height});
        bytes = image_bytes(caption->whole);
    }
    caption->bytes += bytes;
    art_cache_count((ptrdiff_t)bytes);
    captions->changed = true;
    return true;
}

bool caption_prepare(Caption *caption, const TextStyle *style, const char *text, bool may_tile,
                     bool *tiled)
{
    const bool painted = may_tile && suits_tiles(caption) ? !!caption->tiles : !!caption->whole;
    if (!painted && !paint_as_wanted(caption, style, text, may_tile))
        return false;
    *tiled = may_tile && suits_tiles(caption);
    caption->owner->tiles_drawn += *tiled ? caption->columns * caption->rows : 0;
    return true;
}
