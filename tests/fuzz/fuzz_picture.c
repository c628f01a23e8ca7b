/* Any bytes as a picture file, decoded in this process so that the fuzzer sees the codecs. */
#include "art/source_decoder.h"

#define MAX_PIXELS (1 << 18)
#define MAX_FRAMES_TRIED 20

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool decode(SourceDecoder *decoder, int frame, GError **error)
{
    const Source *source = source_decoder_source(decoder);
    if (source->codec != &codec_svg)
        return source_decoder_frame(decoder, frame, (Size){9, 7}, error);
    const Rect whole = {0, 0, source->size.width, source->size.height};
    g_autoptr(Picture) picture = source_decoder_paint_svg(decoder, whole, (Size){9, 7}, error);
    return picture;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Source) source = source_open(NULL, bytes, NULL, &error);
    g_assert(!source != !error);
    if (!source ||
        source->inner_pixels + (uint64_t)source->size.width * source->size.height > MAX_PIXELS)
        return 0;
    SourceDecoder *decoder = source_decoder_new(source);
    for (int i = 0; !error && i < (int)MIN(source->patches->len, MAX_FRAMES_TRIED); i++) {
        const Rect area = source_patch(source, i)->area;
        if ((int64_t)area.width * area.height > MAX_PIXELS)
            break;
        const bool decoded = decode(decoder, i, &error);
        g_assert(!decoded != !error);
    }
    source_decoder_free(decoder);
    return 0;
}
