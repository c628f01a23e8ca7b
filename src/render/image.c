#include "render/image_private.h"

#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "render/kernels.h"

/* The pairs of a larger image would not stay in a processor's cache. */
#define MAX_PAIRED_PIXELS (256 * 256)

static Image *wrap(Raster raster, Rect part, GDestroyNotify release, void *memory)
{
    static atomic_uint_fast64_t images_made;
    Image *image = g_new0(Image, 1);
    image->raster = raster;
    image->memory = memory;
    image->release = release;
    image->left = part.x;
    image->top = part.y;
    image->name = random_next(&(Random){atomic_fetch_add(&images_made, 1)});
    atomic_init(&image->references, 1);
    return image;
}

/* Its border is left to clear. */
static Image *allocate(Rect part, bool opaque)
{
    const Size size = {part.width, part.height};
    const size_t bytes = raster_bytes(size, opaque);
    const bool huge = bytes >= MEMORY_HUGE_PAGE_BYTES;
    void *const memory =
        g_aligned_alloc(1, bytes, huge ? MEMORY_HUGE_PAGE_BYTES : CACHE_LINE_BYTES);
    if (huge)
        memory_prefer_huge_pages(memory, bytes);
    return wrap(raster_lay_out(memory, size, opaque), part, g_aligned_free, memory);
}

Image *image_new_in(void *memory, Size size, Rect part, Rotation rotation, GDestroyNotify release,
                    void *release_data)
{
    const Rect turned = rect_turn(part, size, rotation);
    Image *image = wrap(raster_in(memory, (Size){turned.width, turned.height}, true), turned,
                        release, release_data);
    image->size = size;
    image->silhouette = raster_find_silhouette(&image->raster);
    return image;
}

size_t image_opaque_bytes(Size size)
{
    return raster_bytes(size, true);
}

uint32_t *image_pixels(Image *image, int *stride)
{
    *stride = image->raster.stride;
    return image->raster.pixels;
}

Image *image_new(Rect part, bool opaque)
{
    Image *image = allocate(part, opaque);
    raster_clear_border(&image->raster);
    return image;
}

static void find_masks(Image *image)
{
    if (image->raster.masks)
        kernels_choose()->find_masks(&image->raster);
    image->silhouette = raster_find_silhouette(&image->raster);
}

/* The smallest part of a picture that holds all that is not clear. */
static Rect find_content(const Picture *picture)
{
    Rect content = {0};
    for (int y = 0; y < picture->height; y++) {
        const uint32_t *row = picture->pixels + (size_t)y * picture->width;
        int left = 0;
        int right = picture->width;
        while (left < right && !row[left])
            left++;
        while (left < right && !row[right - 1])
            right--;
        if (left < right)
            content = rect_union(content, (Rect){left, y, right - left, 1});
    }
    return content;
}

static Raster view_of(const Picture *picture, Rect part)
{
    return (Raster){.pixels = picture->pixels + (size_t)part.y * picture->width + part.x,
                    .width = part.width,
                    .height = part.height,
                    .stride = picture->width};
}

static void copy_turned(const Raster *to, const Raster *from, Rotation rotation)
{
    if (rotation == ROTATION_0) {
        for (int y = 0; y < to->height; y++)
            memcpy(raster_row(to, y), raster_row(from, y), to->width * sizeof *to->pixels);
        return;
    }
    const ptrdiff_t down = from->stride;
    const ptrdiff_t last_row = (from->height - 1) * down;
    const struct {
        ptrdiff_t first, step_x, step_y;
    } walks[] = {[ROTATION_90] = {last_row, -down, 1},
                 [ROTATION_180] = {last_row + from->width - 1, -1, -down},
                 [ROTATION_270] = {from->width - 1, down, -1}};
    /* In strips, so that the rows being read stay in the cache. */
    for (int left = 0; left < to->width; left += TILE_WIDTH) {
        const int right = MIN(to->width, left + TILE_WIDTH);
        for (int y = 0; y < to->height; y++) {
            const ptrdiff_t first = walks[rotation].first + y * walks[rotation].step_y;
            uint32_t *row = raster_row(to, y);
            for (int x = left; x < right; x++)
                row[x] = from->pixels[first + x * walks[rotation].step_x];
        }
    }
}

/* Spoils `from`. */
static void move_rows(const Raster *to, const Raster *from)
{
    const size_t row_bytes = from->stride * sizeof *from->pixels;
    const int step = (int)(MEMORY_STEP_BYTES / row_bytes) + 1;
    for (int y = 0; y < to->height; y++) {
        if (y > 0 && y % step == 0)
            memory_discard(raster_row(from, y - step), step * row_bytes);
        memcpy(raster_row(to, y), raster_row(from, y), to->width * sizeof *to->pixels);
    }
}

Image *image_bake(Picture *picture, Rotation rotation)
{
    const Size size = {picture->width, picture->height};
    const Rect content = find_content(picture);
    const Raster view = view_of(picture, content);
    Image *image = allocate(rect_turn(content, size, rotation), kernels_choose()->is_opaque(&view));
    image->size = size;
    if (rotation == ROTATION_0)
        move_rows(&image->raster, &view);
    else
        copy_turned(&image->raster, &view, rotation);
    picture_free(picture);
    raster_clear_border(&image->raster);
    find_masks(image);
    return image;
}

Picture *image_cut(const Image *image, Rect part, Rotation rotation)
{
    const Rotation back = (ROTATION_270 + 1 - rotation) % (ROTATION_270 + 1);
    const Rect stored = {image->left, image->top, image->raster.width, image->raster.height};
    const Rect turned = rect_intersect(rect_turn(part, image->size, rotation), stored);
    Picture *picture = picture_new(part.width, part.height);
    if (rect_is_empty(turned))
        return picture;

    Rect upright = rect_turn(turned, size_turn(image->size, rotation), back);
    upright.x -= part.x;
    upright.y -= part.y;
    const Raster to = view_of(picture, upright);
    const Raster from = {.pixels =
                             raster_row(&image->raster, turned.y - stored.y) + turned.x - stored.x,
                         .width = turned.width,
                         .height = turned.height,
                         .stride = image->raster.stride};
    copy_turned(&to, &from, back);
    return picture;
}

static uint32_t mean_of_four(const uint32_t *upper, const uint32_t *lower)
{
    const uint32_t four[] = {upper[0], upper[1], lower[0], lower[1]};
    uint32_t even = 0x00020002;
    uint32_t odd = 0x00020002;
    for (int i = 0; i < 4; i++) {
        even += four[i] & 0x00ff00ff;
        odd += four[i] >> 8 & 0x00ff00ff;
    }
    return (even >> 2 & 0x00ff00ff) | (odd << 6 & 0xff00ff00);
}

static Image *halve(const Image *image)
{
    const Raster *from = &image->raster;
    /* Pairs are counted from the untrimmed corner, so an odd margin starts in the border. */
    const int odd_x = image->left % 2;
    const int odd_y = image->top % 2;
    Image *half =
        image_new((Rect){image->left / 2, image->top / 2, divide_up(from->width + odd_x, 2),
                         divide_up(from->height + odd_y, 2)},
                  false);
    for (int y = 0; y < half->raster.height; y++) {
        const uint32_t *upper = raster_row(from, 2 * y - odd_y) - odd_x;
        uint32_t *row = raster_row(&half->raster, y);
        for (int x = 0; x < half->raster.width; x++, upper += 2)
            row[x] = mean_of_four(upper, upper + from->stride);
    }
    find_masks(half);
    return half;
}

Image *image_half(Image *image)
{
    if (!image->half) {
        Image *made = halve(image);
        /* Another thread may have made it meanwhile. */
        if (!atomic_compare_exchange_strong(&image->half, &(Image *){NULL}, made))
            image_unref(made);
    }
    return image->half;
}

const uint64_t *image_pairs(Image *image)
{
    const Raster *const raster = &image->raster;
    if (!image->pairs && raster->width * raster->height <= MAX_PAIRED_PIXELS) {
        uint64_t *made = raster_pairs(raster);
        if (!atomic_compare_exchange_strong(&image->pairs, &(uint64_t *){NULL}, made))
            g_free(made);
    }
    return image->pairs;
}

Image *image_ref(Image *image)
{
    atomic_fetch_add(&image->references, 1);
    return image;
}

void image_unref(Image *image)
{
    while (image && atomic_fetch_sub(&image->references, 1) == 1) {
        Image *half = image->half;
        image->release(image->memory);
        g_free(image->pairs);
        g_free(image);
        image = half;
    }
}

size_t image_bytes(const Image *image)
{
    const Raster *raster = &image->raster;
    return raster_bytes((Size){raster->width, raster->height}, !raster->masks);
}

Size image_size(const Image *image)
{
    return image->size;
}
