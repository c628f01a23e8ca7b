/* Paints one frame of a clip, in the helper. */
#pragma once

#include "art/cutout.h"
#include "art/source_decoder.h"

/* Cut out first and scaled afterwards, so that its neighbours on a sheet never bleed into it. */
Picture *cutout_paint(const CutoutOrder *order, SourceDecoder *decoder, GError **error);
