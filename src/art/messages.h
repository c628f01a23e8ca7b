/* The shapes of what art/remote.c asks the helper, and of what art/service.c answers. */
#pragma once

#include "art/text.h"

/* What the helper needs beside the picture in hand: its libraries, fonts and stacks. */
#define DECODER_OWN_MEGABYTES 128

/* An Original: its kind, path, show folder, and content if it is written in the show. */
#define ADDRESS_TYPE "(iayayay)"
/* Size, whether it is vector and opaque, the least pixels that decoding it takes, the time of each
 * frame, links and flaws. */
#define HEADER_TYPE "(iibbtaxaayaay)"
/* The painter that asks: its serial and its scale. */
#define PAINTER_TYPE "(uddb)"
/* The size of the picture, whose pixels follow. */
#define PICTURE_TYPE "(ii)"

/* A text and its TypesetOrder. The answer's data is a Typeset, and then any images. */
#define TYPESET_ORDER_TYPE "(ayibb)"

/* A style and a string. Floating. */
GVariant *text_pack(const TextStyle *style, const char *string);
/* Returns the string. It and the style's strings belong to `packed`. */
const char *text_unpack(GVariant *packed, TextStyle *style);
