#include <string.h>

#include "art/loader_private.h"
#include "art/messages.h"
#include "art/remote.h"
#include "base/error.h"
#include "base/file.h"

/* Two thousand frames of 1080p. Proving more would hold up a reload for minutes. */
#define MAX_PIXELS_IN_A_FILE 4e9

struct ArtLoader {
    uint64_t budget_bytes;
    char *show_folder;
    ArtPainter *painter, *borrowed_painter;
    GHashTable *originals, *atlases; /* by canonical path */
    GHashTable *clips;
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
        .painter = art_painter_new((ArtScale){1, 1, true}),
        .originals = table_by_string((GDestroyNotify)original_unref),
        .atlases = table_by_string((GDestroyNotify)atlas_free),
        .clips = table_by_string((GDestroyNotify)clip_free),
    };
    return loader;
}

void art_loader_free(ArtLoader *loader)
{
    if (!loader)
        return;
    g_hash_table_unref(loader->clips);
    g_hash_table_unref(loader->atlases);
    g_hash_table_unref(loader->originals);
    art_painter_free(loader->painter);
    g_free(loader->show_folder);
    g_free(loader);
}

void art_loader_set_show_folder(ArtLoader *loader, const char *folder)
{
    g_free(loader->show_folder);
    loader->show_folder = g_strdup(folder);
}

void art_loader_borrow_painter(ArtLoader *loader, ArtPainter *painter)
{
    loader->borrowed_painter = painter;
}

ArtPainter *art_loader_painter(ArtLoader *loader)
{
    return loader->painter;
}

static char *make_key(const Original *original, uint64_t version)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sum, g_variant_get_data(original->address),
                      (gssize)g_variant_get_size(original->address));
    g_checksum_update(sum, (const guchar *)&version, sizeof version);
    for (char **link = original->links; link && *link; link++) {
        version = file_version(*link);
        g_checksum_update(sum, (const guchar *)&version, sizeof version);
    }
    return g_strdup(g_checksum_get_string(sum));
}

/* `size` is for pixels, which have no header to read. */
static Original *open_original(ArtLoader *loader, OriginalKind kind, const char *path,
                               const void *content, size_t length, Size size, GError **error)
{
    const uint64_t version = path ? file_version(path) : 0;
    g_autoptr(Original) original = g_atomic_rc_box_new(Original);
    *original = (Original){
        .kind = kind,
        .path = g_strdup(path),
        .address = g_variant_ref_sink(
            g_variant_new("(i^ay^ay@ay)", kind, path ?: "", loader->show_folder ?: "",
                          g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, content, length, 1))),
        .size = size,
        .frame_count = 1,
        .decoder_megabytes = (int)(loader->budget_bytes >> 20) + DECODER_OWN_MEGABYTES,
    };
    if (kind != ORIGINAL_PIXELS &&
        !remote_probe(original, loader->borrowed_painter ?: loader->painter, error))
        return NULL;
    if (!art_loader_admit(loader, original_name(original), (double)original->decoded_pixels, error))
        return NULL;
    if (!original->vector &&
        (double)original->size.width * original->size.height * original->frame_count >
            MAX_PIXELS_IN_A_FILE) {
        error_set(error,
                  "%s: has %d frames of %d×%d, which is past the limit of %g million pixels in "
                  "all; make it shorter or smaller",
                  path, original->frame_count, original->size.width, original->size.height,
                  MAX_PIXELS_IN_A_FILE / 1e6);
        return NULL;
    }
    original->key = make_key(original, version);
    return g_steal_pointer(&original);
}

Original *art_loader_file(ArtLoader *loader, const char *path, GError **error)
{
    g_autofree char *key = g_canonicalize_filename(path, NULL);
    Original *original = g_hash_table_lookup(loader->originals, key);
    if (!original) {
        original = open_original(loader, ORIGINAL_FILE, path, NULL, 0, (Size){0}, error);
        if (original)
            g_hash_table_insert(loader->originals, g_steal_pointer(&key), original);
    }
    return original;
}

Original *art_loader_open_svg(ArtLoader *loader, const char *markup, GError **error)
{
    return open_original(loader, ORIGINAL_SVG, NULL, markup, strlen(markup) + 1, (Size){0}, error);
}

Original *art_loader_open_pixels(ArtLoader *loader, const Picture *picture)
{
    return open_original(loader, ORIGINAL_PIXELS, NULL, picture->pixels,
                         sizeof(uint32_t) * picture->width * picture->height,
                         (Size){picture->width, picture->height}, NULL);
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

GPtrArray *art_loader_list_files(ArtLoader *loader)
{
    GPtrArray *const paths = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, loader->originals);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const Original *const original = value;
        g_ptr_array_add(paths, original->path);
        for (char **link = original->links; *link; link++)
            g_ptr_array_add(paths, *link);
    }
    return paths;
}

bool art_loader_admit(const ArtLoader *loader, const char *name, double pixels, GError **error)
{
    const double bytes = pixels * sizeof(uint32_t);
    return bytes <= (double)loader->budget_bytes ||
           error_set(error,
                     "%s: would take %.0f MB by itself, and the limit is %g MB; make it "
                     "smaller or raise stage.art_megabytes",
                     name, ceil(bytes / (1 << 20)), (double)loader->budget_bytes / (1 << 20));
}
