/*
 * What diorama asks of the helper diorama-art, which alone links the codecs and the libraries for
 * SVG and text. Each is as the function of the same name there, but can also fail for want of it.
 */
#pragma once

#include "art/cutout.h"
#include "art/text.h"

/* Fills in what the original's headers say. */
bool remote_probe(Original *original, ArtPainter *painter, GError **error);
Picture *remote_cutout_paint(const Cutout *cutout, Extent on_stage, ArtPainter *painter,
                             GError **error);

/* All that is needed to paint a text or a QR code, at any later time. Equal if they paint alike. */
GVariant *remote_order_text(const TextStyle *style, const char *string);
GVariant *remote_order_qr(const char *string, Extent size);
Picture *remote_paint(GVariant *order, ArtPainter *painter, GError **error);

Picture *remote_text_paint(const TextStyle *style, const char *string, ArtPainter *painter,
                           GError **error);
/* Its glyphs have keys in place of images. Each image that comes with it is lent to `take`. */
Typeset *remote_typeset(const TextStyle *style, const char *string, TypesetOrder order,
                        ArtPainter *painter, void (*take)(void *data, const GlyphImage *image),
                        void *data);
bool remote_text_measure(const TextStyle *style, const char *string, ArtPainter *painter,
                         Extent *size, GError **error);
char *remote_text_missing_characters(const TextStyle *style, const char *string,
                                     ArtPainter *painter);
char *remote_text_font_flaw(const TextStyle *style, ArtPainter *painter);

/* The size that a font's description gives; negative if it gives none. */
double remote_font_size(const char *font, ArtPainter *painter);
/* One of the colours that CSS and X11 name. */
bool remote_color_named(const char *name, ArtPainter *painter, Color *color);
