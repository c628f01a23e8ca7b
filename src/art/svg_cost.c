#include "art/svg_cost.h"

#include <gio/gio.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"

#define MAX_SVG_BYTES (64 << 20)
/* Each element takes about a kilobyte once it is parsed. */
#define MAX_TAGS 200000
/* Far past any budget, and safe to add to. */
#define MAX_INNER_PIXELS ((uint64_t)1 << 40)
#define BLANKS " \t\r\n"

/* Stops one byte past the limit. */
static bool unzip(Source *source, GError **error)
{
    g_autoptr(GInputStream) packed = g_memory_input_stream_new_from_bytes(source->bytes);
    g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_autoptr(GInputStream) stream = g_converter_input_stream_new(packed, G_CONVERTER(gzip));
    g_autofree char *text = g_malloc(MAX_SVG_BYTES + 1);
    gsize length;
    if (!g_input_stream_read_all(stream, text, MAX_SVG_BYTES + 1, &length, NULL, NULL) ||
        length == 0 || *text == '\x1f')
        return error_set(error, "it is damaged");
    g_bytes_unref(source->bytes);
    source->bytes = g_bytes_new_take(g_realloc(g_steal_pointer(&text), length), length);
    source->data = g_bytes_get_data(source->bytes, &source->length);
    return true;
}

/* What an href holds, or names beside the SVG. NULL if that is nothing readable. */
static GBytes *fetch(const Source *source, const char *link)
{
    const char *encoded = g_str_has_prefix(link, "data:") ? strstr(link, "base64,") : NULL;
    if (encoded) {
        gsize length;
        /* Inkscape breaks its lines so. */
        g_auto(GStrv) lines = g_strsplit(encoded + strlen("base64,"), "&#10;", -1);
        g_autofree char *joined = g_strjoinv("", lines);
        guchar *data = g_base64_decode(joined, &length);
        return g_bytes_new_take(data, length);
    }
    g_autofree char *name =
        g_uri_unescape_string(link + (g_str_has_prefix(link, "file:") ? strlen("file:") : 0), NULL);
    if (!source->path || !name)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(source->path);
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    return file_read(path, MAX_FILE_BYTES, NULL);
}

static uint64_t count_inner_pixels(const Source *source)
{
    g_autofree char *text = g_strndup((const char *)source->data, source->length);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    uint64_t pixels = 0;
    for (char *next = text; next && (next = strstr(next, "href"));) {
        next += strlen("href");
        next += strspn(next, BLANKS "=");
        if (*next != '"' && *next != '\'')
            continue;
        const char quote[] = {*next++, '\0'};
        char *link = strsep(&next, quote);
        g_autoptr(GBytes) bytes =
            *link != '#' && g_hash_table_add(seen, link) ? fetch(source, link) : NULL;
        if (bytes)
            pixels = MIN(pixels + source_count_pixels(bytes), MAX_INNER_PIXELS);
    }
    return pixels;
}

bool svg_cost(Source *source, GError **error)
{
    if (source->length == 0)
        return error_set(error, "it is empty");
    if (source->data[0] == 0x1f && !unzip(source, error))
        return false;
    size_t tags = 0;
    for (size_t i = 0; i < source->length; i++)
        tags += source->data[i] == '<';
    if (source->length > MAX_SVG_BYTES || tags > MAX_TAGS)
        return error_set(error, "it is past the limit of %d MB or %d tags; save it as a PNG",
                         MAX_SVG_BYTES >> 20, MAX_TAGS);
    source->inner_pixels = count_inner_pixels(source);
    return true;
}
