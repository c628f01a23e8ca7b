#include "art/source_cache.h"

#include <string.h>

#include "art/original.h"
#include "base/file.h"

/* Beside the one in use. */
#define MAX_KEPT_BYTES (16 << 20)
#define MAX_KEPT_SOURCES 64

typedef struct {
    char *key;
    uint64_t version;
    SourceDecoder *decoder;
    uint64_t bytes;
} Kept;

struct SourceCache {
    GQueue kept; /* the latest first */
};

Source *source_open_address(GVariant *address, Size pixels_size, GError **error)
{
    int kind;
    const char *path, *folder;
    g_autoptr(GVariant) content = NULL;
    g_variant_get(address, "(i^&ay^&ay@ay)", &kind, &path, &folder, &content);
    if (kind == ORIGINAL_PIXELS) {
        Source *const source = source_new_from_picture(&(Picture){
            pixels_size.width, pixels_size.height, (uint32_t *)g_variant_get_data(content)});
        source->blocky = true;
        return source;
    }
    if (kind == ORIGINAL_SVG)
        return source_new_from_svg(g_variant_get_bytestring(content), *folder ? folder : NULL,
                                   error);
    g_autoptr(GBytes) bytes = file_map(path, MAX_FILE_BYTES, error);
    return bytes ? source_open(path, bytes, *folder ? folder : NULL, error) : NULL;
}

static void kept_free(void *data)
{
    Kept *const kept = data;
    source_decoder_free(kept->decoder);
    g_free(kept->key);
    g_free(kept);
}

SourceCache *source_cache_new(void)
{
    return g_new0(SourceCache, 1);
}

void source_cache_free(SourceCache *cache)
{
    g_queue_clear_full(&cache->kept, kept_free);
    g_free(cache);
}

/* Takes out the one with this key, and lets go of the oldest of the rest. */
static Kept *take(SourceCache *cache, const char *key)
{
    Kept *found = NULL;
    uint64_t bytes = 0;
    int count = 0;
    for (GList *link = cache->kept.head, *next; link; link = next) {
        Kept *const kept = link->data;
        next = link->next;
        if (g_str_equal(kept->key, key))
            found = kept;
        else if ((bytes += kept->bytes) > MAX_KEPT_BYTES || ++count > MAX_KEPT_SOURCES)
            kept_free(kept);
        else
            continue;
        g_queue_delete_link(&cache->kept, link);
    }
    return found;
}

SourceDecoder *source_cache_get(SourceCache *cache, const char *key, GVariant *address, Size size,
                                GError **error)
{
    const char *path;
    g_variant_get_child(address, 1, "^&ay", &path);
    const uint64_t version = file_version(path);
    Kept *kept = take(cache, key);
    if (kept && kept->version != version)
        g_clear_pointer(&kept, kept_free);
    if (!kept) {
        g_autoptr(Source) source = source_open_address(address, size, error);
        if (!source)
            return NULL;
        /* An SVG is kept as a tree, some ten times the size of its markup. */
        const uint64_t bytes = source->codec == &codec_svg
                                   ? 10 * source->length
                                   : (uint64_t)source->size.width * source->size.height * 4;
        kept = g_new(Kept, 1);
        *kept = (Kept){g_strdup(key), version, source_decoder_new(source), bytes};
    }
    g_queue_push_head(&cache->kept, kept);
    return kept->decoder;
}

void source_cache_drop_latest(SourceCache *cache)
{
    kept_free(g_queue_pop_head(&cache->kept));
}
