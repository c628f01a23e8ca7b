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

static Look look_of(const BoxStyle *style, Size size, float scale)
{
    const bool outlined = style->outline >> 24 && style->outline_width > 0;
    return (Look){
        .fill = pixel_premultiply(style->color),
        .outline = pixel_premultiply(style->outline),
        .outline_width = outlined ? MAX(1, roundf(style->outline_width * scale)) : 0,
        .radius = MIN(style->radius * scale, (float)MIN(size.width, size.height) / 2),
    };
}

int box_margin(const BoxStyle *style, Size size, float scale)
{
    const Look look = look_of(style, size, scale);
    return (int)ceilf(MAX(look.radius, look.outline_width));
}

/* Of the rows or columns from `first`, the earliest that is known to be like the one `at`. */
static int first_alike(int at, int first, int length, int margin)
{
    const int inset = MIN(at, length - 1 - at);
    if (inset >= margin)
        return MAX(margin, first);
    return inset >= first ? inset : at;
}

Picture *box_paint_part(const BoxStyle *style, Size size, float scale, Rect part)
{
    const Look look = look_of(style, size, scale);
    const int margin = box_margin(style, size, scale);
    Picture *picture = picture_new(part.width, part.height);
    for (int y = part.y; y < part.y + part.height; y++) {
        uint32_t *row = picture_at(picture, 0, y - part.y);
        const int like_y = first_alike(y, part.y, size.height, margin);
        if (like_y < y) {
            memcpy(row, picture_at(picture, 0, like_y - part.y), part.width * sizeof *row);
            continue;
        }
        const int down = MIN(MIN(y, size.height - 1 - y), margin);
        for (int x = part.x; x < part.x + part.width; x++) {
            const int like_x = first_alike(x, part.x, size.width, margin);
            row[x - part.x] = like_x < x
                                  ? row[like_x - part.x]
                                  : pixel_at(&look, MIN(MIN(x, size.width - 1 - x), margin), down);
        }
    }
    return picture;
}
