#include "art/decoder.h"

#include <string.h>

#include "art/svg.h"

struct Decoder {
    Source *source;
    Svg *svg;
    Picture *canvas;
    int frame;        /* on the canvas, if there is one */
    Picture *earlier; /* the canvas before that frame, if it is to be restored */
};

Decoder *decoder_new(Source *source)
{
    Decoder *decoder = g_new0(Decoder, 1);
    decoder->source = source_ref(source);
    return decoder;
}

static void rewind_decoder(Decoder *decoder)
{
    g_clear_pointer(&decoder->canvas, picture_free);
    g_clear_pointer(&decoder->earlier, picture_free);
}

void decoder_free(Decoder *decoder)
{
    if (!decoder)
        return;
    rewind_decoder(decoder);
    svg_free(decoder->svg);
    source_unref(decoder->source);
    g_free(decoder);
}

static void dispose(Decoder *decoder, const Patch *patch)
{
    const Rect area = rect_intersect(patch->area, picture_bounds(decoder->canvas));
    if (patch->disposal == DISPOSAL_RESTORE) {
        picture_free(decoder->canvas);
        decoder->canvas = g_steal_pointer(&decoder->earlier);
    } else if (patch->disposal == DISPOSAL_CLEAR && !rect_is_empty(area)) {
        for (int y = area.y; y < area.y + area.height; y++)
            memset(picture_at(decoder->canvas, area.x, y), 0, sizeof(uint32_t) * area.width);
    }
}

static void apply(Picture *canvas, const Patch *patch, const Picture *pixels)
{
    const Rect area = rect_intersect(patch->area, picture_bounds(canvas));
    for (int y = 0; y < area.height && area.width > 0; y++) {
        const uint32_t *from = picture_at(pixels, 0, y);
        uint32_t *to = picture_at(canvas, area.x, area.y + y);
        for (int x = 0; x < area.width; x++)
            to[x] = from[x] + (patch->blend ? pixel_multiply(to[x], ~from[x] >> 24) : 0);
    }
}

static bool advance(Decoder *decoder, Size enough, GError **error)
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
    apply(decoder->canvas, patch, pixels);
    return true;
}

const Picture *decoder_frame(Decoder *decoder, int frame, Size enough, GError **error)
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

Picture *decoder_take_frame(Decoder *decoder)
{
    Picture *frame = g_steal_pointer(&decoder->canvas);
    rewind_decoder(decoder);
    return frame;
}

Picture *decoder_paint_svg(Decoder *decoder, Rect area, Size size, GError **error)
{
    if (!decoder->svg)
        decoder->svg = svg_new(decoder->source, error);
    Picture *picture = decoder->svg ? svg_paint(decoder->svg, area, size, error) : NULL;
    if (!picture)
        source_blame(decoder->source, error);
    return picture;
}
