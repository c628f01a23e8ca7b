#include "art/box.h"

#include <string.h>

typedef struct {
    uint32_t fill, outline; /* premultiplied */
    float outline_width, radius;
} Look;

static uint32_t coverage(float depth)
{
    return (uint32_t)(CLAMP(depth + 0.5F, 0, 1) * 0xff + 0.5F);
}

/* `x` and `y` count from the nearest corner. */
static uint32_t pixel_at(const Look *look, int x, int y)
{
    const float across = look->radius - ((float)x + 0.5F), down = look->radius - ((float)y + 0.5F);
    const float depth =
        look->radius -
        (across > 0 && down > 0 ? sqrtf(across * across + down * down) : MAX(across, down));
    const uint32_t outer = coverage(depth), inner = coverage(depth - look->outline_width);
    /* Rounding down keeps the sum of the two within a channel. */
    const uint32_t ring = outer - inner - (inner > 0 && outer > inner);
    return pixel_multiply(look->fill, inner) + pixel_multiply(look->outline, ring);
}

static void paint_row(const Look *look, int y, int margin, uint32_t *row, int width)
{
    const int ends = MIN(margin, (width + 1) / 2);
    const uint32_t middle = pixel_at(look, ends, y);
    for (int x = 0; x < ends; x++)
        row[x] = row[width - 1 - x] = pixel_at(look, x, y);
    for (int x = ends; x < width - ends; x++)
        row[x] = middle;
}

Picture *box_paint(const BoxStyle *style, Size size, float scale)
{
    const bool outlined = style->outline >> 24 && style->outline_width > 0;
    const Look look = {
        .fill = pixel_premultiply(style->color),
        .outline = pixel_premultiply(style->outline),
        .outline_width = outlined ? MAX(1, roundf(style->outline_width * scale)) : 0,
        .radius = MIN(style->radius * scale, (float)MIN(size.width, size.height) / 2),
    };
    /* Further in than this, each row and column is like the one before. */
    const int margin = (int)ceilf(MAX(look.radius, look.outline_width));
    Picture *picture = picture_new(size.width, size.height);
    for (int y = 0; y < size.height; y++) {
        const int like = MIN(MIN(y, size.height - 1 - y), margin);
        uint32_t *row = picture_at(picture, 0, y);
        if (like == y)
            paint_row(&look, y, margin, row, size.width);
        else
            memcpy(row, picture_at(picture, 0, like), size.width * sizeof *row);
    }
    return picture;
}
