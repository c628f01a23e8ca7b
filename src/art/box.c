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

/* Paints the columns of `part` in a row that is `width` long. */
static void paint_row(const Look *look, int y, int margin, int width, Rect part, uint32_t *row)
{
    const uint32_t middle = pixel_at(look, margin, y);
    for (int i = 0; i < part.width; i++) {
        const int x = MIN(part.x + i, width - 1 - part.x - i);
        row[i] = x < margin ? pixel_at(look, x, y) : middle;
    }
}

Picture *box_paint_part(const BoxStyle *style, Size size, float scale, Rect part)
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
    Picture *picture = picture_new(part.width, part.height);
    for (int i = 0, above = -1; i < part.height; i++) {
        const int like = MIN(MIN(part.y + i, size.height - 1 - part.y - i), margin);
        uint32_t *row = picture_at(picture, 0, i);
        if (like == above)
            memcpy(row, row - part.width, part.width * sizeof *row);
        else
            paint_row(&look, like, margin, size.width, part, row);
        above = like;
    }
    return picture;
}

Picture *box_paint(const BoxStyle *style, Size size, float scale)
{
    return box_paint_part(style, size, scale, (Rect){0, 0, size.width, size.height});
}
