#include "preview/overlay.h"

#include "art/remote.h"

#define MARGIN 12

void overlay_finish(Overlay *overlay)
{
    art_painter_free(overlay->painter);
    picture_free(overlay->band);
    g_free(overlay->text);
}

static Picture *paint_band(Overlay *overlay, int width)
{
    const TextStyle style = {
        .font = "Sans 16",
        .color = COLOR_WHITE,
        .align = TEXT_ALIGN_LEFT,
        .width = MAX(1, width - 2 * MARGIN),
    };
    if (!overlay->painter)
        overlay->painter = art_painter_new((ArtScale){1, 1, true});
    g_autoptr(Picture) letters =
        remote_text_paint(&style, overlay->text, overlay->painter, NULL) ?: picture_new(1, 1);
    Picture *band = picture_new(width, letters->height + 2 * MARGIN);
    picture_fill(band, picture_bounds(band), pixel_premultiply(overlay->background));
    picture_blend(band, letters, MARGIN, MARGIN);
    return band;
}

void overlay_draw(Overlay *overlay, const char *text, Picture *picture)
{
    if (g_strcmp0(text, overlay->text) != 0 || overlay->band->width != picture->width) {
        g_free(overlay->text);
        overlay->text = g_strdup(text);
        picture_free(overlay->band);
        overlay->band = paint_band(overlay, picture->width);
    }
    const int top = overlay->edge == OVERLAY_TOP ? 0 : picture->height - overlay->band->height;
    picture_blend(picture, overlay->band, 0, top);
}
