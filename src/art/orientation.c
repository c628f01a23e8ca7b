#include "art/orientation.h"

#include <string.h>

#define EXIF_ORIENTATION 0x0112
#define EXIF_ENTRY_BYTES 12

Orientation orientation_from_tag(uint32_t value)
{
    static const Orientation by_value[] = {
        [2] = {.flip_x = true},
        [3] = {.flip_x = true, .flip_y = true},
        [4] = {.flip_y = true},
        [5] = {.transposed = true},
        [6] = {.transposed = true, .flip_x = true},
        [7] = {.transposed = true, .flip_x = true, .flip_y = true},
        [8] = {.transposed = true, .flip_y = true},
    };
    return by_value[value < G_N_ELEMENTS(by_value) ? value : 1];
}

/* A number in a TIFF structure's own byte order; 0 if it lies outside. */
static uint32_t tiff_read(const uint8_t *tiff, size_t length, uint64_t offset, int bytes)
{
    uint32_t value = 0;
    for (int i = 0; i < bytes && offset + bytes <= length; i++)
        value = value << 8 | tiff[offset + (tiff[0] == 'M' ? i : bytes - 1 - i)];
    return value;
}

Orientation orientation_from_exif(const uint8_t *tiff, size_t length)
{
    const uint64_t directory = tiff_read(tiff, length, 4, 4);
    for (uint64_t i = 0; i < tiff_read(tiff, length, directory, 2); i++) {
        const uint64_t entry = directory + 2 + i * EXIF_ENTRY_BYTES;
        if (tiff_read(tiff, length, entry, 2) == EXIF_ORIENTATION)
            return orientation_from_tag(tiff_read(tiff, length, entry + 8, 2));
    }
    return (Orientation){0};
}

void orientation_place_row(Orientation orientation, Picture *upright, int index,
                           const uint32_t *row)
{
    const ptrdiff_t right = orientation.flip_x ? -1 : 1;
    const ptrdiff_t down = orientation.flip_y ? -upright->width : upright->width;
    const ptrdiff_t step = orientation.transposed ? down : right;
    const int length = orientation.transposed ? upright->height : upright->width;
    uint32_t *start = picture_at(upright, orientation.flip_x ? upright->width - 1 : 0,
                                 orientation.flip_y ? upright->height - 1 : 0) +
                      index * (orientation.transposed ? right : down);
    if (step == 1) {
        memcpy(start, row, sizeof *row * length);
        return;
    }
    for (int i = 0; i < length; i++)
        start[i * step] = row[i];
}

Picture *orientation_apply(Orientation orientation, Picture *stored)
{
    if (orientation_is_upright(orientation))
        return stored;
    const Size size = orientation_size(orientation, (Size){stored->width, stored->height});
    Picture *upright = picture_new(size.width, size.height);
    for (int y = 0; y < stored->height; y++)
        orientation_place_row(orientation, upright, y, picture_at(stored, 0, y));
    picture_free(stored);
    return upright;
}
