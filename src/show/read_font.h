#pragma once

#include "show/keys.h"

ValueReader read_font; /* TextStyle: its font, with a size, and the file if one is named */

/* Gives a style the show's fonts, and the default font if it has none. */
void font_complete(Loader *loader, TextStyle *style);
