/* The files that the helper has open, so that the next frame of a sheet or an animation is cheap.
 */
#pragma once

#include "art/source_decoder.h"

/* Opens an Original, by its address. */
Source *source_open_address(GVariant *address, Size pixels_size, GError **error);

typedef struct SourceCache SourceCache;

SourceCache *source_cache_new(void);
void source_cache_free(SourceCache *cache);

/* Borrowed until the next call. A file that has changed since the last is opened again. */
SourceDecoder *source_cache_get(SourceCache *cache, const char *key, GVariant *address, Size size,
                                GError **error);
/* Lets go of the one last got. */
void source_cache_drop_latest(SourceCache *cache);
