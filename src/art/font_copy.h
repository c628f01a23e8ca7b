/*
 * A font in a file of the process's own. The libraries open fonts by path and map them, so they
 * would crash on one that is overwritten; and HarfBuzz reads neither WOFF nor WOFF2.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int fd;
    char *path; /* never given to another copy */
} FontCopy;

/* From TrueType, OpenType, a collection, WOFF or WOFF2. NULL if it is not a whole font. */
FontCopy *font_copy_new(GBytes *bytes);
void font_copy_free(FontCopy *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FontCopy, font_copy_free)
