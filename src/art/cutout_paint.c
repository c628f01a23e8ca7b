#include "art/cutout_paint.h"

#include "art/resample.h"

/* Past this many times what is shown, a picture is cropped before it is scaled. */
#define MAX_COVER_EXCESS 3

static bool is_whole(const Cutout *cutout, Size whole)
{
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

static Picture *paint_pixels(const CutoutOrder *order, SourceDecoder *decoder, Size size,
                             bool smooth, GError **error)
{
    const Cutout *cutout = &order->cutout;
    const Source *source = source_decoder_source(decoder);
    const bool whole = is_whole(cutout, source->size);
    const Picture *sheet =
        source_decoder_frame(decoder, cutout->original_frame, whole ? size : source->size, error);
    if (!sheet)
        return NULL;
    if (!whole)
        return fit(cut(cutout, sheet), size, smooth);
    if (!order->shares_source)
        return fit(source_decoder_take_frame(decoder), size, smooth);
    return resample(sheet, size, smooth);
}

static Picture *paint_stretched(const CutoutOrder *order, SourceDecoder *decoder, GError **error)
{
    const Cutout *cutout = &order->cutout;
    const Source *source = source_decoder_source(decoder);
    if (source->codec == &codec_svg) {
        const Rect area = {-cutout->content.x, -cutout->content.y, cutout->size.width,
                           cutout->size.height};
        return source_decoder_paint_svg(decoder, area, order->size, error);
    }
    if (source->blocky && order->smooth) {
        const Size blocks = {(int)ceilf(order->on_stage.width), (int)ceilf(order->on_stage.height)};
        return fit(paint_pixels(order, decoder, blocks, false, error), order->size, true);
    }
    return paint_pixels(order, decoder, order->size, order->smooth, error);
}

/* Trims whole pixels of the original from both ends, and leaves at least `needed`. */
static void trim_side(int *side, int *content_start, float needed)
{
    const int trimmed = MAX(0, (int)(((float)*side - needed) / 2));
    *side -= 2 * trimmed;
    *content_start -= trimmed;
}

Picture *cutout_paint(const CutoutOrder *order, SourceDecoder *decoder, GError **error)
{
    if (order->cutout.fit == FIT_STRETCH)
        return paint_stretched(order, decoder, error);
    CutoutOrder inner = *order;
    Cutout *cutout = &inner.cutout;
    const Extent space = order->on_stage;
    const float across = space.width / (float)cutout->size.width;
    const float down = space.height / (float)cutout->size.height;
    const float scale = cutout->fit == FIT_COVER ? MAX(across, down) : MIN(across, down);
    if (scale > MAX_COVER_EXCESS * MIN(across, down)) {
        trim_side(&cutout->size.width, &cutout->content.x, space.width / scale);
        trim_side(&cutout->size.height, &cutout->content.y, space.height / scale);
    }
    inner.on_stage =
        (Extent){(float)cutout->size.width * scale, (float)cutout->size.height * scale};
    inner.size =
        (Size){MAX(1, lroundf((float)order->size.width * inner.on_stage.width / space.width)),
               MAX(1, lroundf((float)order->size.height * inner.on_stage.height / space.height))};
    g_autoptr(Picture) whole = paint_stretched(&inner, decoder, error);
    if (!whole)
        return NULL;
    Picture *picture = picture_new(order->size.width, order->size.height);
    picture_blend(picture, whole, (picture->width - whole->width) / 2,
                  (picture->height - whole->height) / 2);
    return picture;
}
