/* This instruction set's kernels, as described in kernels.h. */
#pragma once

#include "render/simd/vector.h"

bool SIMD(kernel_is_opaque)(const Raster *raster);
void SIMD(kernel_find_masks)(const Raster *raster);
void SIMD(kernel_warp)(const Raster *to, const Warp *warp, uint32_t tint);
/* Copies some spans and blends others into a tile whose corner is the warp's pixel (x, y). */
void SIMD(kernel_warp_spans)(const Warp *warp, int x, int y, Spans copied, Spans blended,
                             Tile *tile);
/* The same where warp_only_scales. Each of spans_to_visit(`copied`) is filled whole. */
void SIMD(kernel_scale_spans)(const Warp *warp, int x, int y, Spans copied, Spans blended,
                              Tile *tile);
void SIMD(kernel_cull)(Culler *culler, int first, int end);
void SIMD(kernel_fetch)(const Culler *culler, int index);
void SIMD(kernel_paint)(const Culler *culler, int index, Tile *tile, int ahead);
void SIMD(kernel_mix)(Tile *tile, const Tile *other, int share);
