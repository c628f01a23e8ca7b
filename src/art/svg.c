#include "art/svg.h"

#include <librsvg/rsvg.h>
#include <string.h>

#include "art/canvas.h"
#include "art/svg_cost.h"
#include "base/error.h"

#define CSS_DPI 96
/* Far past what can be drawn, yet safe to compute with. */
#define MAX_NATURAL_SIDE 1e6

struct Svg {
    RsvgHandle *handle;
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

Svg *svg_new(const Source *source, GError **error)
{
    /* Not g_file_new_for_path, which would load the desktop's network file systems. */
    g_autoptr(GFile) base =
        source->path ? g_vfs_get_file_for_path(g_vfs_get_local(), source->path) : NULL;
    g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_bytes(source->bytes);
    g_autoptr(GError) cause = NULL;
    /* An embedded photograph can pass the XML parser's own limits, which guard against entities. */
    const bool may_have_entities = memmem(source->data, source->length, "<!ENTITY", 8) ||
                                   memchr(source->data, 0, source->length);
    RsvgHandle *handle = rsvg_handle_new_from_stream_sync(
        stream, base, may_have_entities ? RSVG_HANDLE_FLAGS_NONE : RSVG_HANDLE_FLAG_UNLIMITED, NULL,
        &cause);
    if (!handle) {
        pass_on(cause, error);
        return NULL;
    }
    rsvg_handle_set_dpi(handle, CSS_DPI);
    Svg *svg = g_new(Svg, 1);
    svg->handle = handle;
    svg->viewport = find_viewport(handle);
    svg->size = (Size){whole_pixels(svg->viewport.width), whole_pixels(svg->viewport.height)};
    return svg;
}

void svg_free(Svg *svg)
{
    if (!svg)
        return;
    g_object_unref(svg->handle);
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
    if (!rsvg_handle_render_document(svg->handle, canvas, &svg->viewport, &cause)) {
        pass_on(cause, error);
        return NULL;
    }
    return g_steal_pointer(&picture);
}

static bool probe(Source *source, GError **error)
{
    g_autoptr(Svg) svg = svg_cost(source, error) ? svg_new(source, error) : NULL;
    if (!svg)
        return false;
    source->size = svg->size;
    return source_add_patch(source, (Patch){.area = {0, 0, svg->size.width, svg->size.height}},
                            error);
}

const Codec codec_svg = {.name = "SVG", .probe = probe};
