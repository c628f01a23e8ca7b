/*
 * PNG, still or animated. libpng knows only stills, so each frame of an animation is handed to it
 * as a file of its own. Gamma without a profile is ignored, so that colours match the show's.
 */
#include <png.h>
#include <string.h>
#include <zlib.h>

#include "art/orientation.h"
#include "art/profile.h"
#include "art/source.h"
#include "base/error.h"

enum {
    SIGNATURE_BYTES = 8,
    CHUNK_OVERHEAD = 12, /* length, type and checksum */
    IHDR_DATA = 16,
    IHDR_END = 33,
    FCTL_BYTES = 26,
    SEQUENCE_BYTES = 4,
    IHDR_COLOR_TYPE = 25,
    MAX_PROFILE_BYTES = 4 << 20,
};

typedef struct {
    size_t offset, end;
    const uint8_t *type, *data;
    uint32_t length;
} Chunk;

/* Steps to the chunk that starts at `chunk->end`, if all of it is there. */
static bool next_chunk(const Source *source, Chunk *chunk)
{
    const size_t offset = chunk->end;
    if (source->length < offset + CHUNK_OVERHEAD)
        return false;
    const uint8_t *start = source->data + offset;
    const uint32_t length = png_get_uint_32(start);
    if (length > source->length - offset - CHUNK_OVERHEAD)
        return false;
    *chunk = (Chunk){offset, offset + CHUNK_OVERHEAD + length, start + 4, start + 8, length};
    return true;
}

static bool chunk_is(const Chunk *chunk, const char *type)
{
    return memcmp(chunk->type, type, 4) == 0;
}

/* Among those that come before the pixels. */
static bool find_chunk(const Source *source, const char *type, Chunk *chunk)
{
    *chunk = (Chunk){.end = IHDR_END};
    while (next_chunk(source, chunk) && !chunk_is(chunk, "IDAT")) {
        if (chunk_is(chunk, type))
            return true;
    }
    return false;
}

static Orientation find_orientation(const Source *source)
{
    Chunk exif;
    return find_chunk(source, "eXIf", &exif) ? orientation_from_exif(exif.data, exif.length)
                                             : (Orientation){0};
}

static Profile *find_profile(const Source *source)
{
    Chunk chunk;
    if (find_chunk(source, "cICP", &chunk) && chunk.length >= 2)
        return profile_from_codes(chunk.data[0], chunk.data[1]);
    if (!find_chunk(source, "iCCP", &chunk))
        return NULL;
    /* A name and its NUL, and a byte for the kind of compression. */
    const size_t start = strnlen((const char *)chunk.data, chunk.length) + 2;
    g_autofree uint8_t *icc = g_malloc(MAX_PROFILE_BYTES);
    uLongf length = MAX_PROFILE_BYTES;
    if (start > chunk.length || uncompress(icc, &length, chunk.data + start, chunk.length - start))
        return NULL;
    return profile_from_icc(icc, length, SAMPLES_RGB);
}

static int read_distance(const uint8_t *data)
{
    return MIN(png_get_uint_32(data), INT_MAX / 2);
}

static bool add_frame(Source *source, const Chunk *control, GError **error)
{
    const uint8_t *data = control->data;
    if (control->length != FCTL_BYTES || data[24] > DISPOSAL_RESTORE)
        return error_set(error, "a frame's header is damaged");
    const int ticks_per_second = png_get_uint_16(data + 22) ?: 100;
    const Patch patch = {
        .area = {read_distance(data + 12), read_distance(data + 16), read_distance(data + 4),
                 read_distance(data + 8)},
        .duration_usec = (int64_t)png_get_uint_16(data + 20) * G_USEC_PER_SEC / ticks_per_second,
        .disposal = data[24],
        .blend = data[25],
        .offset = control->end,
    };
    if (rect_is_empty(patch.area) || patch.area.x + patch.area.width > source->size.width ||
        patch.area.y + patch.area.height > source->size.height)
        return error_set(error, "a frame lies outside the picture");
    return source_add_patch(source, patch, error);
}

static bool probe(Source *source, GError **error)
{
    Chunk chunk = {.end = SIGNATURE_BYTES};
    if (!next_chunk(source, &chunk) || !chunk_is(&chunk, "IHDR") || chunk.end != IHDR_END)
        return error_set(error, "its header is damaged or cut short");
    source->size = (Size){read_distance(chunk.data), read_distance(chunk.data + 4)};

    bool animated = false;
    while (!chunk_is(&chunk, "IEND")) {
        if (!next_chunk(source, &chunk))
            return error_set(error, SOURCE_CUT_SHORT);
        animated |= chunk_is(&chunk, "acTL");
        if (animated && chunk_is(&chunk, "fcTL") && !add_frame(source, &chunk, error))
            return false;
    }
    if (source->patches->len > 0)
        return true;
    const Orientation orientation = find_orientation(source);
    source->size = orientation_size(orientation, source->size);
    source->opaque = !(source->data[IHDR_COLOR_TYPE] & PNG_COLOR_MASK_ALPHA) &&
                     !find_chunk(source, "tRNS", &chunk);
    source->plain = orientation_is_upright(orientation) && !find_chunk(source, "iCCP", &chunk) &&
                    !find_chunk(source, "cICP", &chunk);
    return source_add_still(source, error);
}

/* The checksum is left blank. */
static void append_idat(GByteArray *file, const uint8_t *data, uint32_t length)
{
    uint8_t head[] = {0, 0, 0, 0, 'I', 'D', 'A', 'T'};
    png_save_uint_32(head, length);
    g_byte_array_append(file, head, sizeof head);
    g_byte_array_append(file, data, length);
    g_byte_array_append(file, (const uint8_t[4]){0}, 4);
}

static GBytes *frame_as_still(const Source *source, const Patch *patch)
{
    GByteArray *file = g_byte_array_append(g_byte_array_new(), source->data, IHDR_END);
    png_save_uint_32(file->data + IHDR_DATA, patch->area.width);
    png_save_uint_32(file->data + IHDR_DATA + 4, patch->area.height);

    Chunk chunk = {.end = IHDR_END};
    while (next_chunk(source, &chunk) && !chunk_is(&chunk, "IDAT")) {
        if (chunk_is(&chunk, "PLTE") || chunk_is(&chunk, "tRNS"))
            g_byte_array_append(file, source->data + chunk.offset, chunk.end - chunk.offset);
    }
    chunk.end = patch->offset;
    while (next_chunk(source, &chunk) && !chunk_is(&chunk, "fcTL")) {
        if (chunk_is(&chunk, "IDAT"))
            append_idat(file, chunk.data, chunk.length);
        else if (chunk_is(&chunk, "fdAT") && chunk.length >= SEQUENCE_BYTES)
            append_idat(file, chunk.data + SEQUENCE_BYTES, chunk.length - SEQUENCE_BYTES);
    }
    return g_byte_array_free_to_bytes(file);
}

static void read_bytes(png_structp png, uint8_t *bytes, size_t count)
{
    if (byte_reader_read(png_get_io_ptr(png), bytes, count) < count)
        png_error(png, SOURCE_CUT_SHORT);
}

static void on_error(png_structp png, const char *message)
{
    error_set(png_get_error_ptr(png), "it is damaged (%s)", message);
    png_longjmp(png, 1);
}

static void on_warning(G_GNUC_UNUSED png_structp png, G_GNUC_UNUSED const char *message)
{
}

static void read_pixels(png_structp png, png_infop info, const Profile *profile, Picture *picture)
{
    /* Skips every chunk that holds no pixels; some would be costly to inflate. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    const bool has_alpha = (png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA) ||
                           png_get_valid(png, info, PNG_INFO_tRNS);
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_bgr(png);
    png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    for (int pass = 1; pass <= passes; pass++) {
        for (int y = 0; y < picture->height; y++) {
            uint32_t *row = picture_at(picture, 0, y);
            png_read_row(png, (uint8_t *)row, NULL);
            if (pass == passes)
                profile_apply(profile, SAMPLES_RGB, row, picture->width);
            if (has_alpha && pass == passes)
                pixels_premultiply(row, picture->width);
        }
    }
}

static bool read_still(ByteReader *reader, bool has_checksums, const Profile *profile,
                       Picture *picture, GError **error)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    if (setjmp(png_jmpbuf(png))) {
        png_destroy_read_struct(&png, &info, NULL);
        return false;
    }
    png_set_read_fn(png, reader, read_bytes);
    if (!has_checksums)
        png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    read_pixels(png, info, profile, picture);
    png_destroy_read_struct(&png, &info, NULL);
    return true;
}

static Picture *decode(const Source *source, const Patch *patch, G_GNUC_UNUSED Size enough,
                       GError **error)
{
    const bool is_frame = patch->offset > 0;
    g_autoptr(GBytes) file = is_frame ? frame_as_still(source, patch) : g_bytes_ref(source->bytes);
    const Orientation orientation = is_frame ? (Orientation){0} : find_orientation(source);
    const Size stored =
        orientation_size(orientation, (Size){patch->area.width, patch->area.height});
    g_autoptr(Picture) picture = picture_new(stored.width, stored.height);
    g_autoptr(Profile) profile = find_profile(source);
    ByteReader reader = {.bytes = file};
    if (!read_still(&reader, !is_frame, profile, picture, error))
        return NULL;
    return orientation_apply(orientation, g_steal_pointer(&picture));
}

const Codec codec_png = {"PNG", probe, decode};
