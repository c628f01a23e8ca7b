#include "art/painter_private.h"
#include "base/error.h"
#include "base/limits.h"

/* 256 MB, or eight 4K screens. */
#define MAX_ENLARGED_PIXELS (64 << 20)

struct ArtPainter {
    ArtScale scale;
    GHashTable *decoders; /* by Source */
    GHashTable *shelf;
    PangoContext *fonts;
    Glyphs *glyphs;
};

ArtPainter *art_painter_new(ArtScale scale)
{
    ArtPainter *painter = g_new0(ArtPainter, 1);
    painter->scale = scale;
    painter->decoders =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_decoder_free);
    painter->shelf =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    painter->glyphs = glyphs_new(scale);
    return painter;
}

void art_painter_free(ArtPainter *painter)
{
    if (!painter)
        return;
    g_hash_table_unref(painter->decoders);
    g_hash_table_unref(painter->shelf);
    glyphs_free(painter->glyphs);
    g_clear_object(&painter->fonts);
    g_free(painter);
}

ArtScale art_painter_scale(const ArtPainter *painter)
{
    return painter->scale;
}

GHashTable *art_painter_shelf(ArtPainter *painter)
{
    return painter->shelf;
}

void art_painter_trim(ArtPainter *painter)
{
    g_hash_table_remove_all(painter->shelf);
    g_hash_table_remove_all(painter->decoders);
}

SourceDecoder *art_painter_decoder(ArtPainter *painter, Source *source)
{
    SourceDecoder *decoder = g_hash_table_lookup(painter->decoders, source);
    if (!decoder) {
        decoder = source_decoder_new(source);
        g_hash_table_insert(painter->decoders, source, decoder);
    }
    return decoder;
}

PangoContext *art_painter_fonts(ArtPainter *painter)
{
    if (painter->fonts)
        return painter->fonts;
    /* The default font map belongs to one thread, and painters move between threads. */
    g_autoptr(PangoFontMap) map = pango_cairo_font_map_new();
    painter->fonts = pango_font_map_create_context(map);
    pango_cairo_context_set_resolution(painter->fonts, 72);
    /* With any other direction, "left" would mean right for Arabic and Hebrew. */
    pango_context_set_base_dir(painter->fonts, PANGO_DIRECTION_NEUTRAL);

    /* Nothing is fitted to the pixel grid, so a text has one size and shape on every screen. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(painter->fonts, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(painter->fonts, false);
    return painter->fonts;
}

Glyphs *art_painter_glyphs(ArtPainter *painter)
{
    return painter->glyphs;
}

bool art_painter_measure(const ArtPainter *painter, Extent extent, Size *size, GError **error)
{
    const float width = fmaxf(1, roundf(extent.width * painter->scale.x));
    const float height = fmaxf(1, roundf(extent.height * painter->scale.y));
    /* Up to its size on the stage, it has been judged against the show's own budget. */
    const float max_pixels = fmaxf(MAX_ENLARGED_PIXELS, ceilf(extent.width) * ceilf(extent.height));
    if (width > LIMIT_PICTURE_SIDE || height > LIMIT_PICTURE_SIDE || width * height > max_pixels)
        return error_set(error,
                         "would be %.0f×%.0f pixels on this screen, and the limit is %d a side and "
                         "%d million in all; give it a smaller size",
                         width, height, LIMIT_PICTURE_SIDE, MAX_ENLARGED_PIXELS / 1000000);
    *size = (Size){(int)width, (int)height};
    return true;
}
