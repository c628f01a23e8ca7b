/* Crops, scales and turns a frame while it is still small, as luma and chroma; then colours it. */
#pragma once

#include <libavutil/frame.h>

#include "art/orientation.h"
#include "video/messages.h"

typedef struct Converter Converter;

Converter *converter_new(void);
void converter_free(Converter *converter);

/* Returns false if its pixels are of a kind that FFmpeg cannot convert. */
bool converter_run(Converter *converter, const AVFrame *frame, Orientation orientation,
                   const FrameOrder *order, uint32_t *pixels);
