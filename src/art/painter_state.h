/* A painter's fields, for the files that make it up. */
#pragma once

#include "art/painter.h"
#include "base/helper.h"

struct ArtPainter {
    ArtScale scale;
    GHashTable *shared;
    unsigned serial; /* tells its helper when to look at the fonts afresh */
    int patience_seconds;
    Helper *helper;
    /* Behind a pointer, so that only the helper links the libraries for text. */
    void *fonts;
    GDestroyNotify free_fonts;
};

/* Started at the first request. */
Helper *art_painter_helper(ArtPainter *painter);
