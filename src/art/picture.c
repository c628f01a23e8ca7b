#include "art/picture.h"

#include <errno.h>
#include <png.h>
#include <string.h>

#include "base/error.h"

Picture *picture_new(int width, int height)
{
    Picture *picture = g_new(Picture, 1);
    *picture = (Picture){width, height, g_new0(uint32_t, (size_t)width * height)};
    return picture;
}

Picture *picture_copy(const Picture *picture)
{
    Picture *copy = g_memdup2(picture, sizeof *picture);
    copy->pixels = g_memdup2(picture->pixels, sizeof(uint32_t) * picture->width * picture->height);
    return copy;
}

void picture_free(Picture *picture)
{
    if (!picture)
        return;
    g_free(picture->pixels);
    g_free(picture);
}

typedef uint32_t FourPixels __attribute__((vector_size(16)));
typedef uint16_t EightChannels __attribute__((vector_size(16)));

/* Each of the two words holds a channel in each half. */
static FourPixels multiply_channels(FourPixels channels, FourPixels factors)
{
    const EightChannels product = (EightChannels)channels * (EightChannels)factors + 0x80;
    return (FourPixels)((product + (product >> 8)) >> 8);
}

void pixels_premultiply(uint32_t *pixels, size_t count)
{
    size_t done = 0;
    for (FourPixels four; done + 4 <= count; done += 4) {
        memcpy(&four, pixels + done, sizeof four);
        const FourPixels alpha = four >> 24 | four >> 24 << 16;
        four = multiply_channels(four & 0xff00ff, alpha) |
               multiply_channels((four >> 8 & 0xff) | 0xff0000, alpha) << 8;
        memcpy(pixels + done, &four, sizeof four);
    }
    for (; done < count; done++)
        pixels[done] = pixel_premultiply(pixels[done]);
}

void pixels_limit_to_alpha(uint32_t *pixels, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t pixel = pixels[i], alpha = pixel >> 24;
        if (alpha < 0xff)
            pixels[i] = alpha << 24 | MIN(pixel >> 16 & 0xff, alpha) << 16 |
                        MIN(pixel >> 8 & 0xff, alpha) << 8 | MIN(pixel & 0xff, alpha);
    }
}

void pixels_from_bytes(uint32_t *pixels, const uint8_t *bytes, int channels, size_t count)
{
    for (size_t i = 0; i < count; i++, bytes += channels)
        pixels[i] =
            (channels == 4 ? bytes[3] : 0xffU) << 24 | bytes[0] << 16 | bytes[1] << 8 | bytes[2];
}

void picture_fill(Picture *picture, Rect area, uint32_t pixel)
{
    area = rect_intersect(area, picture_bounds(picture));
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++)
            *picture_at(picture, x, y) = pixel;
    }
}

void picture_blend(Picture *picture, const Picture *over, int left, int top)
{
    const Rect area =
        rect_intersect((Rect){left, top, over->width, over->height}, picture_bounds(picture));
    for (int y = area.y; y < area.y + area.height && area.width > 0; y++) {
        const uint32_t *from = picture_at(over, area.x - left, y - top);
        uint32_t *to = picture_at(picture, area.x, y);
        for (int x = 0; x < area.width; x++)
            to[x] = from[x] + pixel_multiply(to[x], ~from[x] >> 24);
    }
}

static bool is_opaque(const Picture *picture)
{
    uint32_t all = UINT32_MAX;
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++)
        all &= picture->pixels[i];
    return all >> 24 == 0xff;
}

/* To the bytes R, G, B and, with four channels, A. */
static void unpack_row(const uint32_t *pixels, int width, int channels, uint8_t *bytes)
{
    for (int x = 0; x < width; x++) {
        const uint32_t alpha = pixels[x] >> 24;
        for (int shift = 16; shift >= 0; shift -= 8) {
            const uint32_t value = pixels[x] >> shift & 0xff;
            *bytes++ = alpha == 0xff || alpha == 0 ? value : (value * 0xff + alpha / 2) / alpha;
        }
        if (channels == 4)
            *bytes++ = alpha;
    }
}

static void write_rows(png_structp png, png_infop info, const Picture *picture, uint8_t *row)
{
    const bool opaque = is_opaque(picture);
    png_set_IHDR(png, info, picture->width, picture->height, 8,
                 opaque ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    /* Several times quicker than the defaults, for a slightly larger file. */
    png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_UP);
    png_set_compression_level(png, 1);
    png_write_info(png, info);
    for (int y = 0; y < picture->height; y++) {
        unpack_row(picture_at(picture, 0, y), picture->width, opaque ? 3 : 4, row);
        png_write_row(png, row);
    }
    png_write_end(png, info);
}

static void fail_silently(png_structp png, G_GNUC_UNUSED const char *message)
{
    png_longjmp(png, 1);
}

bool picture_write_png(const Picture *picture, FILE *stream)
{
    g_autofree uint8_t *row = g_malloc_n(picture->width, 4);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, fail_silently, NULL);
    png_infop info = png_create_info_struct(png);
    if (setjmp(png_jmpbuf(png))) {
        png_destroy_write_struct(&png, &info);
        return false;
    }
    png_init_io(png, stream);
    write_rows(png, info, picture, row);
    png_destroy_write_struct(&png, &info);
    return true;
}

bool picture_save_png(const Picture *picture, const char *path, GError **error)
{
    FILE *stream = fopen(path, "wbe");
    const bool written = stream && picture_write_png(picture, stream);
    if (!stream || fclose(stream) != 0 || !written)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    return true;
}
