/* Writes an animated, looping GIF a frame at a time. */
#pragma once

#include "art/picture.h"

typedef struct GifWriter GifWriter;

GifWriter *gif_writer_new(const char *path, Size size, GError **error);
/* Without gif_writer_finish, whatever was at `path` stays as it was. */
void gif_writer_free(GifWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GifWriter, gif_writer_free)

/* `frame` is opaque and shows from `time_usec` until the next one. */
bool gif_writer_add(GifWriter *writer, const Picture *frame, int64_t time_usec, GError **error);
bool gif_writer_finish(GifWriter *writer, int64_t end_usec, GError **error);
