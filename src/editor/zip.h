/* A whole show as one file. */
#pragma once

#include "editor/blobs.h"

/* With the files of each template whose art the show borrows, so that it plays anywhere. */
bool zip_write(int fd, const char *blobs, Tree *tree, const char *templates, GError **error);

/*
 * The show may be in a folder of the zip. What no show can use is left out, as is whatever the
 * installed templates supply; a link, or a name that leads outside, is refused.
 */
Tree *zip_read(const char *path, const char *blobs, const char *templates, GError **error);
