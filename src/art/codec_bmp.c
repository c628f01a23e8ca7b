#include <gdk-pixbuf/gdk-pixbuf.h>
#include <string.h>

#include "art/source.h"
#include "base/error.h"

enum {
    HEADER_LENGTH_AT = 14,
    WIDTH_AT = 18,
    SMALLEST_HEADER_END = 26,
    OS2_HEADER_BYTES = 12
};
enum {
    PIXELS_AT = 10,
    DEPTH_AT = 28,
    COMPRESSION_AT = 30,
    PACKED_BYTES_AT = 34,
    HEADER_END = 54
};
enum {
    COMPRESSION_RLE8 = 1,
    COMPRESSION_RLE4 = 2
};

static uint32_t read_number(const Source *source, size_t offset, size_t bytes)
{
    uint32_t value = 0;
    memcpy(&value, source->data + offset, bytes);
    return GUINT32_FROM_LE(value);
}

/* A negative height means that the top row comes first. */
static int read_side(const Source *source, size_t offset, size_t bytes)
{
    return MIN(llabs((int32_t)read_number(source, offset, bytes)), INT_MAX / 2);
}

/* The decoder would leave the rows that are missing black. */
static bool is_cut_short(const Source *source)
{
    if (source->length < HEADER_END)
        return true;
    const uint32_t compression = read_number(source, COMPRESSION_AT, 4);
    const double row_bits = (double)source->size.width * read_number(source, DEPTH_AT, 2);
    const double bytes = compression == COMPRESSION_RLE8 || compression == COMPRESSION_RLE4
                             ? read_number(source, PACKED_BYTES_AT, 4)
                             : ceil(row_bits / 32) * 4 * source->size.height;
    return read_number(source, PIXELS_AT, 4) + bytes > (double)source->length;
}

static bool probe(Source *source, GError **error)
{
    if (source->length < SMALLEST_HEADER_END)
        return error_set(error, SOURCE_CUT_SHORT);
    const size_t bytes = read_number(source, HEADER_LENGTH_AT, 4) == OS2_HEADER_BYTES ? 2 : 4;
    source->size =
        (Size){read_side(source, WIDTH_AT, bytes), read_side(source, WIDTH_AT + bytes, bytes)};
    if (bytes == 4 && is_cut_short(source))
        return error_set(error, SOURCE_CUT_SHORT);
    return source_add_still(source, error);
}

static Picture *decode(const Source *source, G_GNUC_UNUSED const Patch *patch,
                       G_GNUC_UNUSED Size enough, GError **error)
{
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type("bmp", error);
    if (!loader || !gdk_pixbuf_loader_write(loader, source->data, source->length, error) ||
        !gdk_pixbuf_loader_close(loader, error))
        return NULL;
    const GdkPixbuf *pixbuf = gdk_pixbuf_loader_get_pixbuf(loader);
    if (!pixbuf || gdk_pixbuf_get_width(pixbuf) != source->size.width ||
        gdk_pixbuf_get_height(pixbuf) != source->size.height) {
        error_set(error, "it is damaged");
        return NULL;
    }
    Picture *picture = picture_new(source->size.width, source->size.height);
    const size_t stride = gdk_pixbuf_get_rowstride(pixbuf);
    for (int y = 0; y < picture->height; y++)
        pixels_from_bytes(picture_at(picture, 0, y), gdk_pixbuf_read_pixels(pixbuf) + y * stride,
                          gdk_pixbuf_get_n_channels(pixbuf), picture->width);
    pixels_premultiply(picture->pixels, (size_t)picture->width * picture->height);
    return picture;
}

const Codec codec_bmp = {"BMP", probe, decode};
