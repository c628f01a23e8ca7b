/*
 * pixman enlarges quickly on every processor, but its filters for shrinking are scalar and visit
 * the square of the taps. So shrinking is done here, a column pass and then a row pass.
 */
#include "art/resample.h"

#include <pixman.h>
#include <string.h>

typedef float Channels __attribute__((vector_size(16)));
typedef int32_t WholeChannels __attribute__((vector_size(16)));
typedef uint8_t Bytes __attribute__((vector_size(16)));
typedef uint16_t Shorts __attribute__((vector_size(16)));

/* For each output position, the weights of `taps` inputs from `first` on. */
typedef struct {
    int taps;
    int *first;
    float *weights;
} Filter;

static float catmull_rom(float distance)
{
    const float x = fabsf(distance);
    if (x < 1)
        return (1.5f * x - 2.5f) * x * x + 1;
    return x < 2 ? ((2.5f - 0.5f * x) * x - 4) * x + 2 : 0;
}

static Filter filter_make(int from, int to)
{
    const double ratio = (double)from / to;
    const int taps = from == to ? 1 : MIN(from, (int)ceil(4 * ratio));
    const Filter filter = {taps, g_new(int, to), g_new(float, (size_t)to *taps)};
    for (int i = 0; i < to; i++) {
        const double centre = (i + 0.5) * ratio - 0.5;
        const int first = (int)floor(centre - taps / 2.0) + 1;
        float *weights = filter.weights + (size_t)i * taps;
        float total = 0;
        filter.first[i] = CLAMP(first, 0, from - taps);
        for (int tap = 0; tap < taps; tap++)
            total += weights[tap] = catmull_rom((float)((filter.first[i] + tap - centre) / ratio));
        for (int tap = 0; tap < taps; tap++)
            weights[tap] /= total;
    }
    return filter;
}

static void filter_finish(Filter *filter)
{
    g_free(filter->first);
    g_free(filter->weights);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Filter, filter_finish)

/* Adds four pixels, weighted, to four sums. */
static inline void add_four(Channels sums[4], Bytes pixels, float weight)
{
    const Shorts low = (Shorts)__builtin_shufflevector(pixels, (Bytes){0}, 0, 16, 1, 17, 2, 18, 3,
                                                       19, 4, 20, 5, 21, 6, 22, 7, 23);
    const Shorts high = (Shorts)__builtin_shufflevector(pixels, (Bytes){0}, 8, 24, 9, 25, 10, 26,
                                                        11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    const Shorts wide[4] = {
        __builtin_shufflevector(low, (Shorts){0}, 0, 8, 1, 9, 2, 10, 3, 11),
        __builtin_shufflevector(low, (Shorts){0}, 4, 12, 5, 13, 6, 14, 7, 15),
        __builtin_shufflevector(high, (Shorts){0}, 0, 8, 1, 9, 2, 10, 3, 11),
        __builtin_shufflevector(high, (Shorts){0}, 4, 12, 5, 13, 6, 14, 7, 15),
    };
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        sums[i] += __builtin_convertvector((WholeChannels)wide[i], Channels) * weight;
}

/* `sums` has room for the width, rounded up to four. */
static void sum_columns(const Picture *picture, const Filter *filter, int y, Channels *sums)
{
    const float *weights = filter->weights + (size_t)y * filter->taps;
    for (int x = 0; x < picture->width; x += 4) {
        const uint32_t *column = picture_at(picture, x, filter->first[y]);
        Channels four[4] = {{0}};
        for (int tap = 0; tap < filter->taps; tap++) {
            const uint32_t *from = column + (size_t)tap * picture->width;
            uint32_t last[4] = {0};
            Bytes pixels;
            if (G_UNLIKELY(x + 4 > picture->width))
                from = memcpy(last, from, sizeof *from * (picture->width - x));
            memcpy(&pixels, from, sizeof pixels);
            add_four(four, pixels, weights[tap]);
        }
        memcpy(sums + x, four, sizeof four);
    }
}

/* The filter overshoots at sharp edges, but a premultiplied colour may not exceed its alpha. */
static inline uint32_t pack(Channels sum)
{
    WholeChannels value = __builtin_convertvector(sum + 0.5f, WholeChannels);
    value &= value > 0;
    const int alpha = MIN(value[3], 0xff);
    const WholeChannels excess = value - alpha;
    value -= excess & (excess > 0);
    return (uint32_t)alpha << 24 | value[2] << 16 | value[1] << 8 | value[0];
}

static Picture *shrink(const Picture *picture, Size size)
{
    Picture *result = picture_new(size.width, size.height);
    g_auto(Filter) across = filter_make(picture->width, size.width);
    g_auto(Filter) down = filter_make(picture->height, size.height);
    Channels *columns = g_aligned_alloc(picture->width + 3, sizeof(Channels), sizeof(Channels));
    for (int y = 0; y < size.height; y++) {
        uint32_t *row = picture_at(result, 0, y);
        const float *weight = across.weights;
        sum_columns(picture, &down, y, columns);
        for (int x = 0; x < size.width; x++) {
            const Channels *column = columns + across.first[x];
            Channels sum = {0};
            for (int tap = 0; tap < across.taps; tap++)
                sum += column[tap] * *weight++;
            row[x] = pack(sum);
        }
    }
    g_aligned_free(columns);
    return result;
}

static pixman_image_t *wrap(const Picture *picture)
{
    return pixman_image_create_bits(PIXMAN_a8r8g8b8, picture->width, picture->height,
                                    picture->pixels, picture->width * 4);
}

static Picture *enlarge_smoothly(const Picture *picture, Size size)
{
    Picture *result = picture_new(size.width, size.height);
    pixman_image_t *from = wrap(picture);
    pixman_image_t *to = wrap(result);
    pixman_transform_t transform;
    pixman_transform_init_scale(&transform, lround(65536.0 * picture->width / size.width),
                                lround(65536.0 * picture->height / size.height));
    pixman_image_set_transform(from, &transform);
    pixman_image_set_filter(from, PIXMAN_FILTER_BILINEAR, NULL, 0);
    pixman_image_set_repeat(from, PIXMAN_REPEAT_PAD);
    pixman_image_composite32(PIXMAN_OP_SRC, from, NULL, to, 0, 0, 0, 0, 0, 0, size.width,
                             size.height);
    pixman_image_unref(from);
    pixman_image_unref(to);
    return result;
}

/* In whole numbers, as pixman's fixed point would make some pixels wider than others. */
static Picture *enlarge_crisply(const Picture *picture, Size size)
{
    Picture *result = picture_new(size.width, size.height);
    g_autofree int *columns = g_new(int, size.width);
    for (int x = 0; x < size.width; x++)
        columns[x] = (2 * x + 1) * picture->width / (2 * size.width);
    const uint32_t *before = NULL;
    for (int y = 0; y < size.height; y++) {
        const uint32_t *from =
            picture_at(picture, 0, (2 * y + 1) * picture->height / (2 * size.height));
        uint32_t *to = picture_at(result, 0, y);
        if (from == before)
            memcpy(to, to - size.width, sizeof *to * size.width);
        for (int x = 0; from != before && x < size.width; x++)
            to[x] = from[columns[x]];
        before = from;
    }
    return result;
}

Picture *resample(const Picture *picture, Size size, bool smooth)
{
    g_autoptr(Picture) shrunk = NULL;
    if (size.width < picture->width || size.height < picture->height) {
        picture = shrunk = shrink(
            picture, (Size){MIN(size.width, picture->width), MIN(size.height, picture->height)});
    }
    if (size.width > picture->width || size.height > picture->height)
        return smooth ? enlarge_smoothly(picture, size) : enlarge_crisply(picture, size);
    return shrunk ? g_steal_pointer(&shrunk) : picture_copy(picture);
}
