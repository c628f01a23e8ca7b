/* Another library's way of drawing sprites into a shadow buffer in ordinary memory. */
#pragma once

#include "render/raster.h"

/* Maps a point on the panel to one in a sprite: x' = xx·x + xy·y + x0. Centres are at 0.5. */
typedef struct {
    double xx, xy, x0, yx, yy, y0;
} PeerMatrix;

/* A sprite to draw. It is already trimmed, mirrored, and turned to suit the panel. */
typedef struct {
    void *sprite; /* from load_sprite */
    const Raster *raster;
    Rect shown;
    int x, y; /* of its corner, unless it is warped */
    bool warped;
    PeerMatrix matrix;
    uint8_t opacity;
} PeerItem;

typedef struct {
    const char *name;
    /* `shadow` is XRGB8888. Returns the canvas that the other calls take. */
    void *(*open)(const Raster *shadow);
    void (*close)(void *canvas);
    /* Never timed. `raster` outlives the sprite, and has no masks if it is opaque. */
    void *(*load_sprite)(void *canvas, const Raster *raster, bool warped);
    void (*free_sprite)(void *sprite);
    void (*draw)(void *canvas, const PeerItem *items, int count);
} Peer;

extern const Peer peer_pixman, peer_cairo, peer_sdl, peer_sdl_rle;
