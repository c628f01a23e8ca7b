#include "art/source.h"

#include <string.h>

#include "base/error.h"
#include "base/limits.h"

#define MAX_FLAWS 10

static bool has_at(const Source *source, size_t offset, const char *magic)
{
    return source->length >= offset + strlen(magic) &&
           memcmp(source->data + offset, magic, strlen(magic)) == 0;
}

/* What people take for pictures; NULL if it is none of them. */
static const char *other_format(const Source *source)
{
    static const struct {
        size_t offset;
        const char *magic, *name;
    } formats[] = {
        {0, "%PDF", "a PDF or Illustrator file"},
        {0, "%!PS", "PostScript"},
        {0, "\xc5\xd0\xd3\xc6", "PostScript"},
        {0, "8BPS", "a Photoshop file"},
        {0, "\xff\x0a", "JPEG XL"},
        {4, "JXL ", "JPEG XL"},
        {4, "ftypqt", "a video"},
        {4, "ftypisom", "a video"},
        {4, "ftypmp4", "a video"},
        {0, "<!DOCTYPE html", "a web page"},
        {0, "<!doctype html", "a web page"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (has_at(source, formats[i].offset, formats[i].magic))
            return formats[i].name;
    }
    return NULL;
}

static const Codec *recognise(const Source *source)
{
    if (has_at(source, 0, "\x89PNG"))
        return &codec_png;
    if (has_at(source, 0, "\xff\xd8\xff"))
        return &codec_jpeg;
    if (has_at(source, 0, "GIF8"))
        return &codec_gif;
    if (has_at(source, 0, "RIFF") && has_at(source, 8, "WEBP"))
        return &codec_webp;
    if (has_at(source, 4, "ftyp") && !other_format(source))
        return &codec_heif;
    if (has_at(source, 0, "BM"))
        return &codec_bmp;
    if (has_at(source, 0, "II*") || has_at(source, 0, "II+") ||
        (has_at(source, 0, "MM") && (has_at(source, 3, "*") || has_at(source, 3, "+"))))
        return &codec_tiff;
    if (other_format(source))
        return NULL;
    /* Markup comes plain, as UTF-16 or gzipped. */
    if ((source->length > 0 && memmem(source->data, source->length, "<svg", 4)) ||
        has_at(source, 0, "<?xml") || has_at(source, 0, "\xff\xfe<") ||
        has_at(source, 0, "\x1f\x8b"))
        return &codec_svg;
    return NULL;
}

static Source *source_new(const char *path, GBytes *bytes)
{
    Source *source = g_atomic_rc_box_new0(Source);
    source->path = g_strdup(path);
    source->bytes = bytes;
    source->data = g_bytes_get_data(bytes, &source->length);
    source->patches = g_array_new(false, false, sizeof(Patch));
    source->links = g_ptr_array_new_with_free_func(g_free);
    source->flaws = g_ptr_array_new_with_free_func(g_free);
    return source;
}

static bool check_sides(const Source *source, Size size, GError **error)
{
    if (size.width > LIMIT_PICTURE_SIDE || size.height > LIMIT_PICTURE_SIDE)
        return error_set(error, "%s: is %d×%d pixels, and the limit is %d a side",
                         source_name(source), size.width, size.height, LIMIT_PICTURE_SIDE);
    return true;
}

static bool probe(Source *source, GError **error)
{
    if (!source->codec->probe(source, error)) {
        source_blame(source, error);
        return false;
    }
    if (source->patches->len == 0 || source->size.width < 1 || source->size.height < 1)
        return error_set(error, "%s: this %s holds no picture", source_name(source),
                         source->codec->name);
    if (source->codec == &codec_svg) /* Only the size that it is drawn at matters. */
        return true;
    for (guint i = 0; i < source->patches->len; i++) {
        const Rect area = source_patch(source, i)->area;
        if (!check_sides(source, (Size){area.width, area.height}, error))
            return false;
    }
    return check_sides(source, source->size, error);
}

Source *source_open(const char *path, GBytes *bytes, const char *show_folder, GError **error)
{
    g_autoptr(Source) source = source_new(path, g_bytes_ref(bytes));
    source->show_folder = g_strdup(show_folder);
    source->codec = recognise(source);
    if (source->codec)
        return probe(source, error) ? g_steal_pointer(&source) : NULL;
    const char *name = source_name(source), *format = other_format(source);
    if (source->length == 0)
        error_set(error, "%s: is empty", name);
    else if (format)
        error_set(error, "%s: is %s; export the picture as a PNG, JPEG or SVG", name, format);
    else
        error_set(error,
                  "%s: is not a PNG, JPEG, GIF, WebP, HEIC, AVIF, TIFF, BMP or SVG picture; save "
                  "it as one of those",
                  name);
    return NULL;
}

Source *source_new_from_svg(const char *markup, const char *show_folder, GError **error)
{
    char *text = g_strchug(g_strdup(markup));
    g_autoptr(Source) source = source_new(NULL, g_bytes_new_take(text, strlen(text)));
    source->codec = &codec_svg;
    source->show_folder = g_strdup(show_folder);
    return probe(source, error) ? g_steal_pointer(&source) : NULL;
}

static Picture *decode_raw(const Source *source, G_GNUC_UNUSED const Patch *patch,
                           G_GNUC_UNUSED Size enough, G_GNUC_UNUSED GError **error)
{
    Picture *picture = picture_new(source->size.width, source->size.height);
    memcpy(picture->pixels, source->data, source->length);
    return picture;
}

Source *source_new_from_picture(const Picture *picture)
{
    static const Codec raw = {.name = "picture", .decode = decode_raw};
    const size_t length = sizeof(uint32_t) * picture->width * picture->height;
    Source *source = source_new(NULL, g_bytes_new(picture->pixels, length));
    source->codec = &raw;
    source->size = (Size){picture->width, picture->height};
    source_add_patch(source, (Patch){.area = picture_bounds(picture)}, NULL);
    return source;
}

Source *source_ref(Source *source)
{
    return g_atomic_rc_box_acquire(source);
}

static void source_finish(void *data)
{
    Source *source = data;
    g_free(source->path);
    g_free(source->show_folder);
    g_ptr_array_unref(source->links);
    g_ptr_array_unref(source->flaws);
    g_bytes_unref(source->bytes);
    g_array_unref(source->patches);
}

void source_unref(Source *source)
{
    if (source)
        g_atomic_rc_box_release_full(source, source_finish);
}

const char *source_name(const Source *source)
{
    if (source->path)
        return source->path;
    return source->codec == &codec_svg ? "svg" : "pixels";
}

void source_blame(const Source *source, GError **error)
{
    g_prefix_error(error, "%s: cannot read this %s: ", source_name(source), source->codec->name);
}

bool source_add_patch(Source *source, Patch patch, GError **error)
{
    if (source->patches->len == MAX_CLIP_FRAMES)
        return error_set(error, "it has more than the limit of %d frames", MAX_CLIP_FRAMES);
    /* Animations are made to look right in browsers, which all slow down such short frames. */
    if (patch.duration_usec <= 10000)
        patch.duration_usec = 100000;
    g_array_append_val(source->patches, patch);
    return true;
}

bool source_add_still(Source *source, GError **error)
{
    return source_add_patch(
        source, (Patch){.area = {0, 0, source->size.width, source->size.height}}, error);
}

void source_add_flaw(Source *source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *flaw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (source->flaws->len < MAX_FLAWS &&
        !g_ptr_array_find_with_equal_func(source->flaws, flaw, g_str_equal, NULL))
        g_ptr_array_add(source->flaws, g_steal_pointer(&flaw));
}

size_t byte_reader_read(ByteReader *reader, uint8_t *bytes, size_t count)
{
    size_t length;
    const uint8_t *data = g_bytes_get_data(reader->bytes, &length);
    count = MIN(count, length - reader->offset);
    memcpy(bytes, data + reader->offset, count);
    reader->offset += count;
    return count;
}
