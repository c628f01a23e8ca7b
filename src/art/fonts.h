/* The installed fonts together with a show's own, which win over those of the same name. */
#pragma once

#include <pango/pangocairo.h>
#include <stdbool.h>
#include <stdint.h>

/* One thread uses it at a time. */
typedef struct Fonts Fonts;

Fonts *fonts_new(void);
void fonts_free(Fonts *fonts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fonts, fonts_free)

/* Takes in the fonts in and below `folder`, which may be NULL, and notices any that changed. */
void fonts_use_folder(Fonts *fonts, const char *folder);
/* Appends a copy of the path of each file and folder that it has taken in. */
void fonts_list_files(const Fonts *fonts, GPtrArray *paths);
/* Adds a font under another family's name. `weight` is as in CSS, or 0 for its own. */
bool fonts_add(Fonts *fonts, GBytes *bytes, const char *family, int weight, bool italic);
/* Whether it is there, is a generic name, or has a stand-in of the same measurements. */
bool fonts_have_family(Fonts *fonts, const char *family);

/* Reads "Archivo Black Italic 48"; with a `file`, its family is that file's. It may be NULL. */
PangoFontDescription *fonts_describe(Fonts *fonts, const char *font, const char *file);
/* Why another font would be drawn in its place, and the cure; else NULL. */
char *fonts_find_flaw(Fonts *fonts, const char *font, const char *file);

/* Lays out in pixels, unhinted. Borrowed until the next call of any of the above. */
PangoContext *fonts_context(Fonts *fonts);
/* Tells apart fonts that may look different, in any process. */
uint64_t fonts_identify(PangoFont *font);
