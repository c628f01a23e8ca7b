#include "art/svg/limits.h"

#include <gio/gio.h>
#include <string.h>

#include "base/error.h"

#define MAX_SVG_BYTES (64 << 20)
/* Each element takes about a kilobyte once it is parsed. */
#define MAX_TAGS 200000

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

bool svg_limits_check(Source *source, GError **error)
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
    return true;
}
