#include "art/loader_private.h"
#include "base/error.h"

struct ArtLoader {
    uint64_t budget_bytes, spent_bytes;
    GHashTable *sources, *atlases; /* by canonical path */
    GHashTable *clips;
    GHashTable *credits; /* by Source: the pixels paid for it that no frame has used yet */
};

static GHashTable *table_by_string(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

ArtLoader *art_loader_new(uint64_t budget_bytes)
{
    ArtLoader *loader = g_new(ArtLoader, 1);
    *loader = (ArtLoader){
        .budget_bytes = budget_bytes,
        .sources = table_by_string((GDestroyNotify)source_unref),
        .atlases = table_by_string((GDestroyNotify)atlas_free),
        .clips = table_by_string((GDestroyNotify)clip_free),
        .credits = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)source_unref, g_free),
    };
    return loader;
}

void art_loader_free(ArtLoader *loader)
{
    if (!loader)
        return;
    g_hash_table_unref(loader->credits);
    g_hash_table_unref(loader->clips);
    g_hash_table_unref(loader->atlases);
    g_hash_table_unref(loader->sources);
    g_free(loader);
}

Source *art_loader_source(ArtLoader *loader, const char *path, GError **error)
{
    g_autofree char *key = g_canonicalize_filename(path, NULL);
    Source *source = g_hash_table_lookup(loader->sources, key);
    if (!source) {
        source = source_new_from_file(path, error);
        if (source)
            g_hash_table_insert(loader->sources, g_steal_pointer(&key), source);
    }
    return source;
}

const Atlas *art_loader_atlas(ArtLoader *loader, const char *path, GError **error)
{
    g_autofree char *key = g_canonicalize_filename(path, NULL);
    Atlas *atlas = g_hash_table_lookup(loader->atlases, key);
    if (!atlas) {
        atlas = atlas_load(loader, path, error);
        if (atlas)
            g_hash_table_insert(loader->atlases, g_steal_pointer(&key), atlas);
    }
    return atlas;
}

GHashTable *art_loader_clips(ArtLoader *loader)
{
    return loader->clips;
}

static uint64_t decoded_pixels(const Source *source)
{
    const uint64_t canvas = (uint64_t)source->size.width * source->size.height;
    uint64_t pixels = source->inner_pixels;
    for (guint i = 0; i < source->patches->len && source->codec != &codec_svg; i++) {
        const Rect area = source_patch(source, i)->area;
        pixels += MAX(canvas, (uint64_t)area.width * area.height);
    }
    return pixels;
}

bool art_loader_spend(ArtLoader *loader, const char *name, uint64_t pixels, GError **error)
{
    const uint64_t total = loader->spent_bytes + pixels * sizeof(uint32_t);
    if (total > loader->budget_bytes)
        return error_set(
            error,
            "%s: brings the decoded art to %.0f MB or more, and the limit is %g MB; use "
            "smaller pictures or raise stage.art_megabytes",
            name, ceil((double)total / (1 << 20)), (double)loader->budget_bytes / (1 << 20));
    loader->spent_bytes = total;
    return true;
}

bool art_loader_charge(ArtLoader *loader, Source *source, uint64_t pixels, GError **error)
{
    const uint64_t *credit = g_hash_table_lookup(loader->credits, source);
    const uint64_t covered = credit ? *credit : decoded_pixels(source);
    if (!art_loader_spend(loader, source_name(source),
                          MAX(pixels, covered) - (credit ? covered : 0), error))
        return false;
    const uint64_t left = covered - MIN(pixels, covered);
    g_hash_table_insert(loader->credits, source_ref(source), g_memdup2(&left, sizeof left));
    return true;
}
