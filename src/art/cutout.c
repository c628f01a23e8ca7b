#include "art/cutout.h"

#include "art/painter_private.h"
#include "art/resample.h"

Cutout cutout_whole(Source *source, int frame)
{
    return (Cutout){
        .source = source,
        .source_frame = frame,
        .size = source->size,
        .content = {0, 0, source->size.width, source->size.height},
        .duration_usec = source->patches->len > 1 ? source_patch(source, frame)->duration_usec : 0,
    };
}

static bool is_whole(const Cutout *cutout)
{
    const Size whole = cutout->source->size;
    const Rect content = cutout->content;
    return !cutout->turned && content.x == 0 && content.y == 0 && content.width == whole.width &&
           content.height == whole.height && cutout->size.width == whole.width &&
           cutout->size.height == whole.height;
}

static Picture *cut(const Cutout *cutout, const Picture *sheet)
{
    Picture *frame = picture_new(cutout->size.width, cutout->size.height);
    const Rect content = cutout->content;
    const Rect shown = rect_intersect(content, picture_bounds(frame));
    const int left = shown.x - content.x;
    const ptrdiff_t step = cutout->turned ? sheet->width : 1;
    for (int y = shown.y; y < shown.y + shown.height && shown.width > 0; y++) {
        const int top = y - content.y;
        const uint32_t *from =
            cutout->turned
                ? picture_at(sheet, cutout->x + content.height - 1 - top, cutout->y + left)
                : picture_at(sheet, cutout->x + left, cutout->y + top);
        uint32_t *to = picture_at(frame, shown.x, y);
        for (int x = 0; x < shown.width; x++)
            to[x] = from[x * step];
    }
    return frame;
}

/* Takes `picture`. */
static Picture *fit(Picture *picture, Size size, bool smooth)
{
    if (picture->width == size.width && picture->height == size.height)
        return picture;
    Picture *fitted = resample(picture, size, smooth);
    picture_free(picture);
    return fitted;
}

static Picture *paint_pixels(const Cutout *cutout, SourceDecoder *decoder, Size size, bool smooth,
                             GError **error)
{
    const Source *source = cutout->source;
    const bool whole = is_whole(cutout);
    const Picture *sheet =
        source_decoder_frame(decoder, cutout->source_frame, whole ? size : source->size, error);
    if (!sheet)
        return NULL;
    if (!whole)
        return fit(cut(cutout, sheet), size, smooth);
    if (source->uses == 1)
        return fit(source_decoder_take_frame(decoder), size, smooth);
    return resample(sheet, size, smooth);
}

Picture *cutout_paint(const Cutout *cutout, Extent on_stage, ArtPainter *painter, GError **error)
{
    Size size;
    if (!art_painter_measure(painter, on_stage, &size, error)) {
        g_prefix_error(error, "%s: ", source_name(cutout->source));
        return NULL;
    }
    SourceDecoder *decoder = art_painter_decoder(painter, cutout->source);
    const bool smooth = art_painter_scale(painter).smooth;
    if (cutout->source->codec == &codec_svg) {
        const Rect area = {-cutout->content.x, -cutout->content.y, cutout->size.width,
                           cutout->size.height};
        return source_decoder_paint_svg(decoder, area, size, error);
    }
    if (cutout->source->blocky && smooth) {
        const Size blocks = {(int)ceilf(on_stage.width), (int)ceilf(on_stage.height)};
        return fit(paint_pixels(cutout, decoder, blocks, false, error), size, true);
    }
    return paint_pixels(cutout, decoder, size, smooth, error);
}
