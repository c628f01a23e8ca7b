/* SDL2's software blitter, plain and run-length encoded; its software renderer turns and scales. */
#include <SDL.h>

#include "peer.h"

typedef struct {
    SDL_Surface *shadow;
    SDL_Renderer *renderer;
} Canvas;

typedef struct {
    SDL_Surface *surface;
    SDL_Surface *encoded; /* may be NULL; re-encoding at each change of opacity would be slow */
    SDL_Texture *texture;
} Sprite;

static void *open_canvas(const Raster *shadow)
{
    Canvas *canvas = g_new(Canvas, 1);
    canvas->shadow =
        SDL_CreateRGBSurfaceWithFormatFrom(shadow->pixels, shadow->width, shadow->height, 32,
                                           shadow->stride * 4, SDL_PIXELFORMAT_XRGB8888);
    canvas->renderer = SDL_CreateSoftwareRenderer(canvas->shadow);
    return canvas;
}

static void close_canvas(void *data)
{
    Canvas *canvas = data;
    SDL_DestroyRenderer(canvas->renderer);
    SDL_FreeSurface(canvas->shadow);
    g_free(canvas);
}

/* SDL2 blends only pixels that are not premultiplied. */
static SDL_Surface *convert(const Raster *raster, bool opaque)
{
    SDL_Surface *surface = SDL_CreateRGBSurfaceWithFormat(0, raster->width, raster->height, 32,
                                                          opaque ? SDL_PIXELFORMAT_XRGB8888
                                                                 : SDL_PIXELFORMAT_ARGB8888);
    for (int y = 0; y < raster->height; y++) {
        uint32_t *row = (uint32_t *)surface->pixels + y * surface->pitch / 4;
        for (int x = 0; x < raster->width; x++) {
            const uint32_t pixel = raster_row(raster, y)[x];
            const uint32_t alpha = pixel >> 24;
            row[x] = alpha << 24;
            for (int shift = 0; alpha && shift < 24; shift += 8)
                row[x] |= ((pixel >> shift & 0xff) * 255 + alpha / 2) / alpha << shift;
        }
    }
    return surface;
}

static void *load_sprite(void *data, const Raster *raster, bool warped)
{
    const Canvas *canvas = data;
    Sprite *sprite = g_new0(Sprite, 1);
    sprite->surface = convert(raster, !raster->masks && !warped);
    if (warped) {
        sprite->texture = SDL_CreateTextureFromSurface(canvas->renderer, sprite->surface);
        SDL_SetTextureScaleMode(sprite->texture, SDL_ScaleModeLinear);
    }
    return sprite;
}

static void *load_encoded_sprite(void *data, const Raster *raster, bool warped)
{
    Sprite *sprite = load_sprite(data, raster, warped);
    if (raster->masks && !warped) {
        sprite->encoded = convert(raster, false);
        SDL_SetSurfaceRLE(sprite->encoded, 1);
    }
    return sprite;
}

static void free_sprite(void *data)
{
    Sprite *sprite = data;
    if (sprite->texture)
        SDL_DestroyTexture(sprite->texture);
    SDL_FreeSurface(sprite->encoded);
    SDL_FreeSurface(sprite->surface);
    g_free(sprite);
}

static void draw_warped(const Canvas *canvas, const PeerItem *item)
{
    const Sprite *sprite = item->sprite;
    const PeerMatrix m = item->matrix;
    const double determinant = m.xx * m.yy - m.xy * m.yx;
    const double scale = 1 / sqrt(fabs(determinant));
    const double u = item->raster->width / 2.0 - m.x0;
    const double v = item->raster->height / 2.0 - m.y0;
    const double width = item->raster->width * scale;
    const double height = item->raster->height * scale;
    const SDL_Rect place = {(int)lround((u * m.yy - v * m.xy) / determinant - width / 2),
                            (int)lround((v * m.xx - u * m.yx) / determinant - height / 2),
                            (int)lround(width), (int)lround(height)};
    SDL_SetTextureAlphaMod(sprite->texture, item->opacity);
    SDL_RenderCopyEx(canvas->renderer, sprite->texture, NULL, &place,
                     atan2(-m.yx, m.yy) * 180 / G_PI, NULL,
                     determinant < 0 ? SDL_FLIP_HORIZONTAL : SDL_FLIP_NONE);
    SDL_RenderFlush(canvas->renderer);
}

static void draw(void *data, const PeerItem *items, int count)
{
    const Canvas *canvas = data;
    for (const PeerItem *item = items; item < items + count; item++) {
        const Sprite *sprite = item->sprite;
        SDL_Rect place = {.x = item->x, .y = item->y};
        if (item->warped) {
            draw_warped(canvas, item);
        } else if (sprite->encoded && item->opacity == 0xff) {
            SDL_BlitSurface(sprite->encoded, NULL, canvas->shadow, &place);
        } else {
            SDL_SetSurfaceAlphaMod(sprite->surface, item->opacity);
            SDL_BlitSurface(sprite->surface, NULL, canvas->shadow, &place);
        }
    }
}

const Peer peer_sdl = {"SDL2", open_canvas, close_canvas, load_sprite, free_sprite, draw};
const Peer peer_sdl_rle = {"SDL2",      open_canvas, close_canvas, load_encoded_sprite,
                           free_sprite, draw};
