#include "art/source_decoder.h"

#include "art/svg.h"

struct SourceDecoder {
    Source *source;
    Svg *svg;
    Picture *canvas;
    int frame;        /* on the canvas, if there is one */
    Picture *earlier; /* the canvas before that frame, if it is to be restored */
};

SourceDecoder *source_decoder_new(Source *source)
{
    SourceDecoder *decoder = g_new0(SourceDecoder, 1);
    decoder->source = source_ref(source);
    return decoder;
}

static void rewind_decoder(SourceDecoder *decoder)
{
    g_clear_pointer(&decoder->canvas, picture_free);
    g_clear_pointer(&decoder->earlier, picture_free);
}

void source_decoder_free(SourceDecoder *decoder)
{
    if (!decoder)
        return;
    rewind_decoder(decoder);
    svg_free(decoder->svg);
    source_unref(decoder->source);
    g_free(decoder);
}

const Source *source_decoder_source(const SourceDecoder *decoder)
{
    return decoder->source;
}

static void dispose(SourceDecoder *decoder, const Patch *patch)
{
    if (patch->disposal == DISPOSAL_RESTORE) {
        picture_free(decoder->canvas);
        decoder->canvas = g_steal_pointer(&decoder->earlier);
    } else if (patch->disposal == DISPOSAL_CLEAR) {
        picture_fill(decoder->canvas, patch->area, 0);
    }
}

static bool advance(SourceDecoder *decoder, Size enough, GError **error)
{
    const Source *source = decoder->source;
    const int frame = decoder->canvas ? decoder->frame + 1 : 0;
    const Patch *patch = source_patch(source, frame);
    g_autoptr(Picture) pixels = source->codec->decode(source, patch, enough, error);
    if (!pixels)
        return false;
    decoder->frame = frame;

    if (source->patches->len == 1 && patch->area.width == source->size.width &&
        patch->area.height == source->size.height) {
        decoder->canvas = g_steal_pointer(&pixels);
        return true;
    }
    if (frame == 0)
        decoder->canvas = picture_new(source->size.width, source->size.height);
    else
        dispose(decoder, source_patch(source, frame - 1));
    if (patch->disposal == DISPOSAL_RESTORE)
        decoder->earlier = picture_copy(decoder->canvas);
    if (!patch->blend)
        picture_fill(decoder->canvas, patch->area, 0);
    picture_blend(decoder->canvas, pixels, patch->area.x, patch->area.y);
    return true;
}

const Picture *source_decoder_frame(SourceDecoder *decoder, int frame, Size enough, GError **error)
{
    const Size whole = decoder->source->size;
    const Picture *kept = decoder->canvas;
    if (kept && (frame < decoder->frame || kept->width < MIN(enough.width, whole.width) ||
                 kept->height < MIN(enough.height, whole.height)))
        rewind_decoder(decoder);
    while (!decoder->canvas || decoder->frame < frame) {
        if (!advance(decoder, enough, error)) {
            source_blame(decoder->source, error);
            return NULL;
        }
    }
    return decoder->canvas;
}

Picture *source_decoder_take_frame(SourceDecoder *decoder)
{
    Picture *frame = g_steal_pointer(&decoder->canvas);
    rewind_decoder(decoder);
    return frame;
}

Picture *source_decoder_paint_svg(SourceDecoder *decoder, Rect area, Size size, GError **error)
{
    if (!decoder->svg)
        decoder->svg = svg_new(decoder->source, error);
    Picture *picture = decoder->svg ? svg_paint(decoder->svg, area, size, error) : NULL;
    if (!picture)
        source_blame(decoder->source, error);
    return picture;
}
