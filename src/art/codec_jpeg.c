/* JPEG, turned upright as it is decoded, and decoded no larger than is needed. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jerror.h>
#include <jpeglib.h>

#include "art/orientation.h"
#include "art/profile.h"
#include "art/source.h"
#include "base/error.h"

#define EXIF_MARKER (JPEG_APP0 + 1)
#define EXIF_PREFIX_BYTES 6
#define ICC_MARKER (JPEG_APP0 + 2)
/* Encoders write about ten. Each one costs a pass over the whole picture. */
#define MAX_SCANS 100

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf failed;
    GError **error;
    Orientation orientation;
    JOCTET *icc;
    unsigned icc_length;
    Profile *profile;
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

static Orientation find_orientation(jpeg_saved_marker_ptr marker)
{
    for (; marker; marker = marker->next) {
        if (marker->data_length >= EXIF_PREFIX_BYTES && memcmp(marker->data, "Exif", 4) == 0)
            return orientation_from_exif(marker->data + EXIF_PREFIX_BYTES,
                                         marker->data_length - EXIF_PREFIX_BYTES);
    }
    return (Orientation){0};
}

static Size upright_output_size(Reader *reader)
{
    jpeg_calc_output_dimensions(&reader->jpeg);
    return orientation_size(reader->orientation, (Size){(int)reader->jpeg.output_width,
                                                        (int)reader->jpeg.output_height});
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
    jpeg_save_markers(&reader->jpeg, ICC_MARKER, UINT16_MAX);
    jpeg_read_header(&reader->jpeg, true);
    jpeg_read_icc_profile(&reader->jpeg, &reader->icc, &reader->icc_length);
    reader->orientation = find_orientation(reader->jpeg.marker_list);
    return true;
}

static void reader_finish(Reader *reader)
{
    jpeg_destroy_decompress(&reader->jpeg);
    free(reader->icc);
    profile_free(reader->profile);
    picture_free(reader->picture);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_finish)

static bool probe(Source *source, GError **error)
{
    g_auto(Reader) reader = {.error = error};
    if (!read_header(&reader, source))
        return false;
    source->size = upright_output_size(&reader);
    source->opaque = true;
    source->plain = !reader.icc && orientation_is_upright(reader.orientation) &&
                    reader.jpeg.out_color_space != JCS_CMYK;
    return source_add_still(source, error);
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

static void read_rows(Reader *reader)
{
    struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    /* Adobe's convention, which all follow: each ink is stored inverted. */
    const Samples samples = jpeg->out_color_space == JCS_CMYK ? SAMPLES_INVERTED_INKS : SAMPLES_RGB;
    if (samples == SAMPLES_RGB)
        jpeg->out_color_space = JCS_EXT_BGRA;
    reader->profile = profile_from_icc(reader->icc, reader->icc_length, samples);
    jpeg_start_decompress(jpeg);
    JSAMPARRAY rows =
        jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, jpeg->output_width * 4, 1);
    uint32_t *row = (uint32_t *)rows[0];
    for (JDIMENSION y = 0; y < jpeg->output_height; y++) {
        jpeg_read_scanlines(jpeg, rows, 1);
        profile_apply(reader->profile, samples, row, jpeg->output_width);
        orientation_place_row(reader->orientation, reader->picture, (int)y, row);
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
