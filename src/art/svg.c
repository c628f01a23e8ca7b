#include "art/svg.h"

#include <librsvg/rsvg.h>
#include <string.h>

#include "art/canvas.h"
#include "art/svg/limits.h"
#include "art/svg/mend.h"
#include "base/error.h"

#define CSS_DPI 96
/* Far past what can be drawn, yet safe to compute with. */
#define MAX_NATURAL_SIDE 1e6

struct Svg {
    RsvgHandle *handle;
    Fonts *fonts; /* NULL if it has no text */
    RsvgRectangle viewport;
    Size size; /* the viewport in whole pixels */
};

static double length_in_pixels(RsvgLength length)
{
    static const double per_unit[] = {
        [RSVG_UNIT_PX] = 1,
        [RSVG_UNIT_EM] = 12,
        [RSVG_UNIT_EX] = 6,
        [RSVG_UNIT_IN] = CSS_DPI,
        [RSVG_UNIT_CM] = CSS_DPI / 2.54,
        [RSVG_UNIT_MM] = CSS_DPI / 25.4,
        [RSVG_UNIT_PT] = CSS_DPI / 72.0,
        [RSVG_UNIT_PC] = CSS_DPI / 6.0,
    };
    return length.unit < G_N_ELEMENTS(per_unit) ? length.length * per_unit[length.unit] : 0;
}

/* Its width and height; failing those, its viewBox; failing that, what it draws. */
static RsvgRectangle find_viewport(RsvgHandle *handle)
{
    gboolean has_width, has_height, has_box;
    RsvgLength width, height;
    RsvgRectangle box = {0};
    rsvg_handle_get_intrinsic_dimensions(handle, &has_width, &width, &has_height, &height, &has_box,
                                         &box);
    RsvgRectangle viewport = {.width = has_width ? length_in_pixels(width) : 0,
                              .height = has_height ? length_in_pixels(height) : 0};
    if (viewport.width > 0 && viewport.height > 0)
        return viewport;
    if (has_box && box.width > 0 && box.height > 0) {
        const double scale = MAX(viewport.width / box.width, viewport.height / box.height) ?: 1;
        return (RsvgRectangle){.width = box.width * scale, .height = box.height * scale};
    }
    const RsvgRectangle browser_default = {.width = 300, .height = 150};
    RsvgRectangle ink = {0}, logical;
    rsvg_handle_get_geometry_for_layer(handle, NULL, &browser_default, &ink, &logical, NULL);
    return (RsvgRectangle){.width = ink.x + ink.width, .height = ink.y + ink.height};
}

static int whole_pixels(double length)
{
    return length > 0 ? lround(CLAMP(length, 1, MAX_NATURAL_SIDE)) : 0;
}

static bool pass_on(GError *cause, GError **error)
{
    return error_set(error, "%s", g_strchomp(cause->message));
}

/* librsvg draws text with its thread's default font map. With NULL, that is put back. */
static void lend_fonts(Fonts *fonts)
{
    PangoFontMap *map = fonts ? pango_context_get_font_map(fonts_context(fonts)) : NULL;
    pango_cairo_font_map_set_default((PangoCairoFontMap *)map);
}

static Svg *open_svg(const Source *source, Source *probed, GError **error)
{
    g_autoptr(Svg) svg = g_new0(Svg, 1);
    g_autoptr(GBytes) markup = svg_mend(source, probed, &svg->fonts, error);
    if (!markup)
        return NULL;
    /* Not g_file_new_for_path, which would load the desktop's network file systems. */
    g_autoptr(GFile) base =
        source->path ? g_vfs_get_file_for_path(g_vfs_get_local(), source->path) : NULL;
    g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_bytes(markup);
    g_autoptr(GError) cause = NULL;
    /* What was rewritten has passed the limits already, and may since have gained photographs. */
    const bool limited = markup == source->bytes && svg_may_have_entities(markup);
    svg->handle = rsvg_handle_new_from_stream_sync(
        stream, base, limited ? RSVG_HANDLE_FLAGS_NONE : RSVG_HANDLE_FLAG_UNLIMITED, NULL, &cause);
    if (!svg->handle) {
        pass_on(cause, error);
        return NULL;
    }
    rsvg_handle_set_dpi(svg->handle, CSS_DPI);
    lend_fonts(svg->fonts);
    svg->viewport = find_viewport(svg->handle);
    lend_fonts(NULL);
    svg->size = (Size){whole_pixels(svg->viewport.width), whole_pixels(svg->viewport.height)};
    return g_steal_pointer(&svg);
}

Svg *svg_new(const Source *source, GError **error)
{
    return open_svg(source, NULL, error);
}

void svg_free(Svg *svg)
{
    if (!svg)
        return;
    g_clear_object(&svg->handle);
    fonts_free(svg->fonts);
    g_free(svg);
}

Picture *svg_paint(const Svg *svg, Rect area, Size size, GError **error)
{
    g_autoptr(Picture) picture = picture_new(size.width, size.height);
    g_autoptr(cairo_t) canvas = canvas_new(picture);
    g_autoptr(GError) cause = NULL;
    cairo_scale(canvas, (double)size.width / area.width, (double)size.height / area.height);
    cairo_translate(canvas, -area.x, -area.y);
    cairo_scale(canvas, svg->size.width / svg->viewport.width,
                svg->size.height / svg->viewport.height);
    lend_fonts(svg->fonts);
    const bool drawn = rsvg_handle_render_document(svg->handle, canvas, &svg->viewport, &cause);
    lend_fonts(NULL);
    if (!drawn) {
        pass_on(cause, error);
        return NULL;
    }
    return g_steal_pointer(&picture);
}

static bool probe(Source *source, GError **error)
{
    g_autoptr(Svg) svg = svg_limits_check(source, error) ? open_svg(source, source, error) : NULL;
    if (!svg)
        return false;
    source->size = svg->size;
    if (svg->fonts)
        fonts_list_files(svg->fonts, source->links);
    return source_add_still(source, error);
}

const Codec codec_svg = {.name = "SVG", .probe = probe};
