#include "art/painter_private.h"
#include "art/painter_state.h"

typedef struct {
    PangoContext *context;
    Glyphs *glyphs;
} PainterFonts;

static PangoContext *new_context(void)
{
    /* The default font map belongs to one thread, and painters move between threads. */
    g_autoptr(PangoFontMap) map = pango_cairo_font_map_new();
    PangoContext *const context = pango_font_map_create_context(map);
    pango_cairo_context_set_resolution(context, 72);
    /* With any other direction, "left" would mean right for Arabic and Hebrew. */
    pango_context_set_base_dir(context, PANGO_DIRECTION_NEUTRAL);

    /* Nothing is fitted to the pixel grid, so a text has one size and shape on every screen. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(context, false);
    return context;
}

static void free_fonts(void *data)
{
    PainterFonts *const fonts = data;
    glyphs_free(fonts->glyphs);
    g_object_unref(fonts->context);
    g_free(fonts);
}

static PainterFonts *fonts_of(ArtPainter *painter)
{
    if (!painter->fonts) {
        const PainterFonts fonts = {new_context(), glyphs_new(painter->scale)};
        painter->fonts = g_memdup2(&fonts, sizeof fonts);
        painter->free_fonts = free_fonts;
    }
    return painter->fonts;
}

PangoContext *art_painter_fonts(ArtPainter *painter)
{
    return fonts_of(painter)->context;
}

Glyphs *art_painter_glyphs(ArtPainter *painter)
{
    return fonts_of(painter)->glyphs;
}
