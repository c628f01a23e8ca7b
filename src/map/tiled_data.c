#include "map/tiled_data.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

typedef enum {
    COMPRESSION_NONE,
    COMPRESSION_ZLIB,
    COMPRESSION_GZIP,
    COMPRESSION_ZSTD,
} Compression;

/* Added to zlib's window bits, this accepts a zlib or a gzip header. */
#define ZLIB_EITHER_HEADER 32

static bool read_csv(const char *text, uint32_t *gids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *end;
        const double gid = g_ascii_strtod(text, &end);
        if (end == text || !(gid >= 0 && gid <= UINT32_MAX) || gid != floor(gid))
            return false;
        gids[i] = (uint32_t)gid;
        for (text = end; g_ascii_isspace(*text); text++)
            continue;
        text += *text == ',';
    }
    while (g_ascii_isspace(*text))
        text++;
    return *text == '\0';
}

static bool inflate_exactly(const guchar *packed, size_t packed_size, void *out, size_t size)
{
    z_stream stream = {
        .next_in = packed, .avail_in = (uInt)packed_size, .next_out = out, .avail_out = (uInt)size};
    if (inflateInit2(&stream, MAX_WBITS + ZLIB_EITHER_HEADER) != Z_OK)
        return false;
    const bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    inflateEnd(&stream);
    return whole;
}

static bool read_base64(const char *text, Compression compression, uint32_t *gids, size_t count)
{
    const size_t size = count * sizeof(*gids);
    gsize packed_size;
    g_autofree guchar *packed = g_base64_decode(text, &packed_size);
    switch (compression) {
    case COMPRESSION_NONE:
        if (packed_size != size)
            return false;
        memcpy(gids, packed, size);
        break;
    case COMPRESSION_ZLIB:
    case COMPRESSION_GZIP:
        if (!inflate_exactly(packed, packed_size, gids, size))
            return false;
        break;
    case COMPRESSION_ZSTD:
        if (ZSTD_decompress(gids, size, packed, packed_size) != size)
            return false;
        break;
    }
    for (size_t i = 0; i < count; i++)
        gids[i] = GUINT32_FROM_LE(gids[i]);
    return true;
}

uint32_t *tiled_data_decode(TiledNode layer, TiledNode holder, size_t count)
{
    const bool base64 = tiled_word(layer, "encoding", TILED_WORDS("csv", "base64"));
    const Compression compression =
        tiled_word(layer, "compression", TILED_WORDS("none", "zlib", "gzip", "zstd"));
    const char *text = tiled_text(holder, "data", "");
    g_autofree uint32_t *gids = g_new(uint32_t, count + 1);
    if (base64 ? read_base64(text, compression, gids, count) : read_csv(text, gids, count))
        return g_steal_pointer(&gids);
    tiled_fail(layer, "the layer's data is damaged: it should hold exactly %zu tile numbers",
               count);
    return NULL;
}
