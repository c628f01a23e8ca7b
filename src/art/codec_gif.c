/* GIF. A patch starts at the extensions before its image, so it can be decoded on its own. */
#include <gif_lib.h>

#include "art/source.h"
#include "base/error.h"

typedef struct {
    ByteReader input;
    GifFileType *gif;
    int open_error;
    GraphicsControlBlock control;
} Reader;

static int read_bytes(GifFileType *gif, GifByteType *bytes, int count)
{
    return byte_reader_read(gif->UserData, bytes, count);
}

static bool reader_init(Reader *reader, const Source *source)
{
    reader->input.bytes = source->bytes;
    reader->gif = DGifOpen(&reader->input, read_bytes, &reader->open_error);
    return reader->gif;
}

static void reader_finish(Reader *reader)
{
    DGifCloseFile(reader->gif, NULL);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_finish)

static bool explain(const Reader *reader, GError **error)
{
    const int code = reader->gif ? reader->gif->Error : reader->open_error;
    if (code == D_GIF_ERR_READ_FAILED)
        return error_set(error, SOURCE_CUT_SHORT);
    return error_set(error, "it is damaged (%s)", GifErrorString(code) ?: "a frame is malformed");
}

static bool read_extension(Reader *reader)
{
    int code;
    GifByteType *block;
    if (!DGifGetExtension(reader->gif, &code, &block))
        return false;
    if (code == GRAPHICS_EXT_FUNC_CODE && block)
        DGifExtensionToGCB(block[0], block + 1, &reader->control);
    while (block) {
        if (!DGifGetExtensionNext(reader->gif, &block))
            return false;
    }
    return true;
}

/* Reads up to the next image's pixels, or to the end of the file. */
static bool seek_image(Reader *reader, bool *found)
{
    reader->control = (GraphicsControlBlock){.TransparentColor = NO_TRANSPARENT_COLOR};
    GifRecordType type = TERMINATE_RECORD_TYPE;
    /* Some encoders leave out the last byte, which marks the end. */
    if (reader->input.offset < g_bytes_get_size(reader->input.bytes)) {
        do {
            if (!DGifGetRecordType(reader->gif, &type))
                return false;
        } while (type == EXTENSION_RECORD_TYPE && read_extension(reader));
    }
    *found = type == IMAGE_DESC_RECORD_TYPE;
    return *found ? DGifGetImageDesc(reader->gif) : type == TERMINATE_RECORD_TYPE;
}

static bool skip_pixels(GifFileType *gif)
{
    GifByteType *block;
    do {
        if (!DGifGetCodeNext(gif, &block))
            return false;
    } while (block);
    return true;
}

static Patch describe_image(const Reader *reader, size_t offset)
{
    const GifImageDesc *image = &reader->gif->Image;
    const int mode = reader->control.DisposalMode;
    return (Patch){
        .area = {image->Left, image->Top, image->Width, image->Height},
        .duration_usec = (int64_t)reader->control.DelayTime * 10000,
        .blend = true,
        .disposal = mode == DISPOSE_BACKGROUND ? DISPOSAL_CLEAR
                    : mode == DISPOSE_PREVIOUS ? DISPOSAL_RESTORE
                                               : DISPOSAL_KEEP,
        .offset = offset,
    };
}

static bool probe(Source *source, GError **error)
{
    g_auto(Reader) reader = {0};
    if (!reader_init(&reader, source))
        return explain(&reader, error);
    source->size = (Size){reader.gif->SWidth, reader.gif->SHeight};
    for (;;) {
        const size_t offset = reader.input.offset;
        bool found;
        if (!seek_image(&reader, &found) || (found && !skip_pixels(reader.gif)))
            return explain(&reader, error);
        if (!found)
            return true;
        const Patch patch = describe_image(&reader, offset);
        if (rect_is_empty(patch.area))
            return error_set(error, "it is damaged (a frame has no size)");
        if (source->patches->len == 0) /* Some encoders understate the size. */
            source->size = (Size){MAX(source->size.width, patch.area.x + patch.area.width),
                                  MAX(source->size.height, patch.area.y + patch.area.height)};
        if (!source_add_patch(source, patch, error))
            return false;
    }
}

static void read_palette(const Reader *reader, uint32_t palette[256])
{
    const ColorMapObject *map = reader->gif->Image.ColorMap ?: reader->gif->SColorMap;
    for (int i = 0; i < 256; i++) {
        const GifColorType color = map && i < map->ColorCount ? map->Colors[i] : (GifColorType){0};
        palette[i] = i == reader->control.TransparentColor
                         ? 0
                         : 0xff000000 | color.Red << 16 | color.Green << 8 | color.Blue;
    }
}

static bool read_pixels(const Reader *reader, Picture *picture)
{
    /* The first pass is for a plain image, and the other four for an interlaced one. */
    static const struct {
        int first, step;
    } passes[] = {{0, 1}, {0, 8}, {4, 8}, {2, 4}, {1, 2}};
    const bool interlaced = reader->gif->Image.Interlace;
    g_autofree GifPixelType *line = g_malloc(picture->width);
    uint32_t palette[256];
    read_palette(reader, palette);

    for (int pass = interlaced; pass <= (interlaced ? 4 : 0); pass++) {
        for (int y = passes[pass].first; y < picture->height; y += passes[pass].step) {
            if (!DGifGetLine(reader->gif, line, picture->width))
                return false;
            uint32_t *row = picture_at(picture, 0, y);
            for (int x = 0; x < picture->width; x++)
                row[x] = palette[line[x]];
        }
    }
    return true;
}

static Picture *decode(const Source *source, const Patch *patch, G_GNUC_UNUSED Size enough,
                       GError **error)
{
    g_auto(Reader) reader = {0};
    g_autoptr(Picture) picture = picture_new(patch->area.width, patch->area.height);
    bool found;
    if (reader_init(&reader, source)) {
        reader.input.offset = patch->offset;
        if (seek_image(&reader, &found) && read_pixels(&reader, picture))
            return g_steal_pointer(&picture);
    }
    explain(&reader, error);
    return NULL;
}

const Codec codec_gif = {"GIF", probe, decode};
