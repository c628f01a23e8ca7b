/* Tiny videos that ffmpeg makes, and what ffmpeg itself reads in them. */
#pragma once

#include "../support/support.h"
#include "art/picture.h"

/* One second at ten frames a second, each frame unlike the others. */
#define PATTERN "-f lavfi -i testsrc2=320x192:r=10:d=1 "
#define H264 " -c:v libx264 -preset veryfast -pix_fmt yuv420p "

/* Runs ffmpeg with these arguments, split as a shell would, to make a scratch file. */
const char *clip_make(const char *name, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Every frame of a video or a picture after `filter`, one under another. */
Picture *clip_decode(const char *path, const char *filter, int width);
/* The mean difference in levels between a picture and the one at `index` in such a strip. */
double clip_difference(const Picture *picture, const Picture *strip, int index);
/* A copy with only this share of its bytes, or with some in its middle overwritten. */
const char *clip_cut(const char *path, const char *name, double share);
const char *clip_damage(const char *path, const char *name);
