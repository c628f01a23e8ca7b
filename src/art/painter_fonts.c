#include "art/painter_private.h"
#include "art/painter_state.h"

typedef struct {
    Fonts *fonts;
    Glyphs *glyphs;
} PainterFonts;

static void free_fonts(void *data)
{
    PainterFonts *const fonts = data;
    glyphs_free(fonts->glyphs);
    fonts_free(fonts->fonts);
    g_free(fonts);
}

static PainterFonts *fonts_of(ArtPainter *painter)
{
    if (!painter->fonts) {
        const PainterFonts fonts = {fonts_new(), glyphs_new(painter->scale)};
        painter->fonts = g_memdup2(&fonts, sizeof fonts);
        painter->free_fonts = free_fonts;
    }
    return painter->fonts;
}

Fonts *art_painter_fonts(ArtPainter *painter)
{
    return fonts_of(painter)->fonts;
}

Glyphs *art_painter_glyphs(ArtPainter *painter)
{
    return fonts_of(painter)->glyphs;
}
