/* JPEG, turned upright as it is decoded, and decoded no larger than is needed. */
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jerror.h>
#include <jpeglib.h>

#include "art/source.h"
#include "base/error.h"

#define EXIF_MARKER (JPEG_APP0 + 1)
#define EXIF_PREFIX_BYTES 6
#define EXIF_ORIENTATION 0x0112
#define EXIF_ENTRY_BYTES 12
/* Encoders write about ten. Each one costs a pass over the whole picture. */
#define MAX_SCANS 100

/* How the stored rows and columns map to upright ones: first transposed, then flipped. */
typedef struct {
    bool transposed, flip_x, flip_y;
} Orientation;

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf failed;
    GError **error;
    Orientation orientation;
    Picture *picture;
} Reader;

static void on_error(j_common_ptr jpeg)
{
    Reader *reader = (Reader *)jpeg;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    error_set(reader->error, "%s",
              jpeg->err->msg_code == JWRN_JPEG_EOF ? SOURCE_CUT_SHORT : message);
    longjmp(reader->failed, 1);
}

/* libjpeg merely warns of these, and fills in what was lost with grey. */
static void on_message(j_common_ptr jpeg, G_GNUC_UNUSED int level)
{
    const int code = jpeg->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
        code == JWRN_MUST_RESYNC)
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg)
{
    Reader *reader = (Reader *)jpeg;
    if (reader->jpeg.input_scan_number > MAX_SCANS) {
        error_set(reader->error, "it has more than %d progressive scans", MAX_SCANS);
        longjmp(reader->failed, 1);
    }
}

/* A number in a TIFF structure's own byte order; 0 if it lies outside. */
static uint32_t tiff_read(const uint8_t *tiff, size_t length, uint64_t offset, int bytes)
{
    uint32_t value = 0;
    for (int i = 0; i < bytes && offset + bytes <= length; i++)
        value = value << 8 | tiff[offset + (tiff[0] == 'M' ? i : bytes - 1 - i)];
    return value;
}

static Orientation find_orientation(jpeg_saved_marker_ptr marker)
{
    static const Orientation by_value[] = {
        [2] = {.flip_x = true},
        [3] = {.flip_x = true, .flip_y = true},
        [4] = {.flip_y = true},
        [5] = {.transposed = true},
        [6] = {.transposed = true, .flip_x = true},
        [7] = {.transposed = true, .flip_x = true, .flip_y = true},
        [8] = {.transposed = true, .flip_y = true},
    };
    for (; marker; marker = marker->next) {
        if (marker->data_length < EXIF_PREFIX_BYTES || memcmp(marker->data, "Exif", 4) != 0)
            continue;
        const uint8_t *tiff = marker->data + EXIF_PREFIX_BYTES;
        const size_t length = marker->data_length - EXIF_PREFIX_BYTES;
        const uint64_t directory = tiff_read(tiff, length, 4, 4);
        for (uint32_t i = 0; i < tiff_read(tiff, length, directory, 2); i++) {
            const uint64_t entry = directory + 2 + i * EXIF_ENTRY_BYTES;
            const uint32_t value = tiff_read(tiff, length, entry + 8, 2);
            if (tiff_read(tiff, length, entry, 2) == EXIF_ORIENTATION &&
                value < G_N_ELEMENTS(by_value))
                return by_value[value];
        }
    }
    return by_value[1];
}

static Size upright_output_size(Reader *reader)
{
    jpeg_calc_output_dimensions(&reader->jpeg);
    const int width = reader->jpeg.output_width;
    const int height = reader->jpeg.output_height;
    return reader->orientation.transposed ? (Size){height, width} : (Size){width, height};
}

static bool read_header(Reader *reader, const Source *source)
{
    reader->jpeg.err = jpeg_std_error(&reader->errors);
    reader->errors.error_exit = on_error;
    reader->errors.emit_message = on_message;
    reader->progress.progress_monitor = on_progress;
    if (setjmp(reader->failed))
        return false;
    jpeg_create_decompress(&reader->jpeg);
    reader->jpeg.progress = &reader->progress;
    jpeg_mem_src(&reader->jpeg, source->data, source->length);
    jpeg_save_markers(&reader->jpeg, EXIF_MARKER, UINT16_MAX);
    jpeg_read_header(&reader->jpeg, true);
    reader->orientation = find_orientation(reader->jpeg.marker_list);
    return true;
}

static void reader_finish(Reader *reader)
{
    jpeg_destroy_decompress(&reader->jpeg);
    picture_free(reader->picture);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_finish)

static bool probe(Source *source, GError **error)
{
    g_auto(Reader) reader = {.error = error};
    if (!read_header(&reader, source))
        return false;
    /* Coded data never holds the end marker, so its absence shows without decoding. */
    if (!memmem(reader.jpeg.src->next_input_byte, reader.jpeg.src->bytes_in_buffer, "\xff\xd9", 2))
        return error_set(error, SOURCE_CUT_SHORT);
    source->size = upright_output_size(&reader);
    return source_add_patch(
        source, (Patch){.area = {0, 0, source->size.width, source->size.height}}, error);
}

/* Halves the picture while enough is left, which skips most of the work of decoding. */
static Size choose_reduction(Reader *reader, Size whole, Size enough)
{
    int divisor = 8;
    /* A size that does not divide is padded, which would shift the picture by part of a pixel. */
    while (divisor > 1 && (whole.width / divisor < enough.width || whole.width % divisor ||
                           whole.height / divisor < enough.height || whole.height % divisor))
        divisor /= 2;
    reader->jpeg.scale_num = 1;
    reader->jpeg.scale_denom = divisor;
    return upright_output_size(reader);
}

/* Adobe's convention, which all follow: each ink is stored inverted. */
static void convert_inks(uint32_t *row, int width)
{
    for (int x = 0; x < width; x++) {
        const uint32_t inks = GUINT32_SWAP_LE_BE(row[x]);
        row[x] = pixel_multiply(inks >> 8, inks & 0xff) | 0xff000000;
    }
}

static void place_row(Picture *picture, Orientation orientation, int index, const uint32_t *row)
{
    const ptrdiff_t right = orientation.flip_x ? -1 : 1;
    const ptrdiff_t down = orientation.flip_y ? -picture->width : picture->width;
    const ptrdiff_t step = orientation.transposed ? down : right;
    const int length = orientation.transposed ? picture->height : picture->width;
    uint32_t *start = picture_at(picture, orientation.flip_x ? picture->width - 1 : 0,
                                 orientation.flip_y ? picture->height - 1 : 0) +
                      index * (orientation.transposed ? right : down);
    if (step == 1) {
        memcpy(start, row, sizeof *row * length);
        return;
    }
    for (int i = 0; i < length; i++)
        start[i * step] = row[i];
}

static void read_rows(Reader *reader)
{
    struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    const bool inks = jpeg->out_color_space == JCS_CMYK;
    if (!inks)
        jpeg->out_color_space = JCS_EXT_BGRA;
    jpeg_start_decompress(jpeg);
    JSAMPARRAY rows =
        jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, jpeg->output_width * 4, 1);
    uint32_t *row = (uint32_t *)rows[0];
    for (JDIMENSION y = 0; y < jpeg->output_height; y++) {
        jpeg_read_scanlines(jpeg, rows, 1);
        if (inks)
            convert_inks(row, jpeg->output_width);
        place_row(reader->picture, reader->orientation, y, row);
    }
}

static bool read_picture(Reader *reader, Size whole, Size enough)
{
    const Size size = choose_reduction(reader, whole, enough);
    reader->picture = picture_new(size.width, size.height);
    if (setjmp(reader->failed))
        return false;
    read_rows(reader);
    return true;
}

static Picture *decode(const Source *source, G_GNUC_UNUSED const Patch *patch, Size enough,
                       GError **error)
{
    g_auto(Reader) reader = {.error = error};
    if (!read_header(&reader, source) || !read_picture(&reader, source->size, enough))
        return NULL;
    return g_steal_pointer(&reader.picture);
}

const Codec codec_jpeg = {"JPEG", probe, decode};
