/* TIFF: the first page. */
#include <stdio.h>
#include <string.h>
#include <tiffio.h>

#include "art/orientation.h"
#include "art/profile.h"
#include "art/source.h"
#include "base/error.h"

typedef struct {
    ByteReader bytes;
    TIFF *tiff;
    char message[1024]; /* the first error; libtiff asks for this much room */
} Reader;

static void reader_finish(Reader *reader)
{
    if (reader->tiff)
        TIFFClose(reader->tiff);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_finish)

static tmsize_t on_read(thandle_t reader, void *bytes, tmsize_t count)
{
    return (tmsize_t)byte_reader_read(reader, bytes, count);
}

static toff_t on_size(thandle_t reader)
{
    return g_bytes_get_size(((ByteReader *)reader)->bytes);
}

static toff_t on_seek(thandle_t data, toff_t offset, int whence)
{
    ByteReader *reader = data;
    offset += whence == SEEK_CUR ? reader->offset : whence == SEEK_END ? on_size(data) : 0;
    return reader->offset = MIN(offset, on_size(data));
}

static int on_close(G_GNUC_UNUSED thandle_t reader)
{
    return 0;
}

/* Beside saving a copy, this avoids libtiff 4.5.0's refusal of small uncompressed tiles. */
static int on_map(thandle_t reader, void **data, toff_t *size)
{
    *data = (void *)g_bytes_get_data(((ByteReader *)reader)->bytes, NULL);
    *size = on_size(reader);
    return true;
}

static void on_unmap(G_GNUC_UNUSED thandle_t reader, G_GNUC_UNUSED void *data,
                     G_GNUC_UNUSED toff_t size)
{
}

G_GNUC_PRINTF(4, 0)
static int on_message(G_GNUC_UNUSED TIFF *tiff, void *data, G_GNUC_UNUSED const char *module,
                      const char *format, va_list arguments)
{
    Reader *reader = data;
    if (reader && !*reader->message)
        g_vsnprintf(reader->message, sizeof reader->message, format, arguments);
    return true;
}

static bool fail(const Reader *reader, GError **error)
{
    return error_set(error, "%s; export it again, or as a PNG or JPEG",
                     *reader->message ? reader->message : "it is damaged");
}

static bool reader_init(Reader *reader, const Source *source, GError **error)
{
    *reader = (Reader){.bytes.bytes = source->bytes};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_message, reader);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_message, NULL);
    reader->tiff = TIFFClientOpenExt("file", "r", &reader->bytes, on_read, on_read, on_seek,
                                     on_close, on_size, on_map, on_unmap, options);
    TIFFOpenOptionsFree(options);
    return (reader->tiff && TIFFRGBAImageOK(reader->tiff, reader->message)) || fail(reader, error);
}

static Orientation find_orientation(TIFF *tiff)
{
    uint16_t tag = ORIENTATION_TOPLEFT;
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &tag);
    return orientation_from_tag(tag);
}

static bool probe(Source *source, GError **error)
{
    g_auto(Reader) reader;
    if (!reader_init(&reader, source, error))
        return false;
    uint32_t width = 0, height = 0;
    TIFFGetField(reader.tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(reader.tiff, TIFFTAG_IMAGELENGTH, &height);
    source->size = orientation_size(find_orientation(reader.tiff),
                                    (Size){MIN(width, INT_MAX), MIN(height, INT_MAX)});
    return source_add_still(source, error);
}

/* Takes the place of libtiff's own conversion of CMYK, which knows nothing of profiles. */
static void put_inks(TIFFRGBAImage *image, uint32_t *to, G_GNUC_UNUSED uint32_t x,
                     G_GNUC_UNUSED uint32_t y, uint32_t width, uint32_t height, int32_t from_skew,
                     int32_t to_skew, unsigned char *from)
{
    for (; height > 0; height--, to += to_skew, from += from_skew * image->samplesperpixel) {
        for (uint32_t i = 0; i < width; i++, from += image->samplesperpixel)
            memcpy(to++, from, sizeof *to);
    }
}

/* libtiff gives the bytes R, G, B and A, premultiplied. */
static void convert(TIFF *tiff, Samples samples, Picture *picture)
{
    uint32_t length = 0;
    void *icc = NULL;
    TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &length, &icc);
    g_autoptr(Profile) profile = profile_from_icc(icc, length, samples);
    const size_t count = (size_t)picture->width * picture->height;
    if (samples == SAMPLES_RGB)
        pixels_from_bytes(picture->pixels, (const uint8_t *)picture->pixels, 4, count);
    profile_apply(profile, samples, picture->pixels, count);
    pixels_limit_to_alpha(picture->pixels, count);
}

static Picture *decode(const Source *source, G_GNUC_UNUSED const Patch *patch,
                       G_GNUC_UNUSED Size enough, GError **error)
{
    g_auto(Reader) reader;
    TIFFRGBAImage image;
    if (!reader_init(&reader, source, error))
        return NULL;
    if (!TIFFRGBAImageBegin(&image, reader.tiff, true, reader.message)) {
        fail(&reader, error);
        return NULL;
    }
    const bool inks =
        image.photometric == PHOTOMETRIC_SEPARATED && image.isContig && image.bitspersample == 8;
    if (inks)
        image.put.contig = put_inks;
    /* libtiff can flip but not transpose, so the rows are taken as they are stored. */
    image.req_orientation = image.orientation;
    g_autoptr(Picture) picture = picture_new((int)image.width, (int)image.height);
    const bool read = TIFFRGBAImageGet(&image, picture->pixels, image.width, image.height);
    TIFFRGBAImageEnd(&image);
    if (!read) {
        fail(&reader, error);
        return NULL;
    }
    convert(reader.tiff, inks ? SAMPLES_INKS : SAMPLES_RGB, picture);
    return orientation_apply(find_orientation(reader.tiff), g_steal_pointer(&picture));
}

const Codec codec_tiff = {"TIFF", probe, decode};
