/* A column pass and then a row pass. pixman's filters are scalar, and visit the square of the taps.
 */
#include "art/resample.h"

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

/* One direction of a Scaling. */
typedef struct {
    double step; /* source pixels to a target pixel */
    int taps;
    int start, length; /* of the whole source */
} Axis;

static Axis axis_make(double ratio, bool smooth, int start, int length)
{
    const int taps = !smooth || ratio == 1 ? 1 : ratio > 1 ? 2 : (int)ceil(4 / ratio - 1e-9);
    return (Axis){1 / ratio, MIN(taps, length), start, length};
}

static double axis_centre(const Axis *axis, int target)
{
    return (target + 0.5) * axis->step - 0.5;
}

static int axis_first_tap(const Axis *axis, int target)
{
    /* A centre that falls exactly between two pixels must always tip the same way. */
    const int first = (int)floor(axis_centre(axis, target) - axis->taps / 2.0 + 1e-7) + 1;
    return CLAMP(first, axis->start, axis->start + axis->length - axis->taps);
}

static float axis_weight(const Axis *axis, int target, int source)
{
    const double centre = axis_centre(axis, target);
    if (axis->taps == 1)
        return 1;
    if (axis->step > 1)
        return catmull_rom((float)((source - centre) / axis->step));
    return (float)MAX(
        0, 1 - fabs(source - CLAMP(centre, axis->start, axis->start + axis->length - 1)));
}

/* For `count` target pixels. Its inputs count from the first that those use. */
static Filter filter_make(Axis axis, int first_target, int count)
{
    const int taps = axis.taps, origin = axis_first_tap(&axis, first_target);
    const Filter filter = {taps, g_new0(int, count), g_new0(float, (size_t)count *taps)};
    for (int i = 0; i < count; i++) {
        const int first = axis_first_tap(&axis, first_target + i);
        float *weights = filter.weights + (size_t)i * taps;
        float total = 0;
        filter.first[i] = first - origin;
        for (int tap = 0; tap < taps; tap++)
            total += weights[tap] = axis_weight(&axis, first_target + i, first + tap);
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

static void sum_rows(const Channels *columns, const Filter *across, int width, uint32_t *row)
{
    const float *weight = across->weights;
    const int taps = across->taps;
    for (int x = 0; x < width; x++) {
        const Channels *column = columns + across->first[x];
        Channels sum = {0};
        for (int tap = 0; tap < taps; tap++)
            sum += column[tap] * *weight++;
        row[x] = pack(sum);
    }
}

/* Four channels of 16 bits, of which each has a value from 0 to 255. */
static uint64_t spread(uint32_t pixel)
{
    return (pixel & 0xff00ffU) | (uint64_t)(pixel & 0xff00ff00U) << 24;
}

/* `share` is the second's, out of 256. */
static uint64_t mix_two(uint64_t first, uint64_t second, uint32_t share)
{
    return (first * (256 - share) + second * share + 0x0080008000800080) >> 8 & 0x00ff00ff00ff00ff;
}

/* Two taps never overshoot, so whole numbers will do, at twice the speed. */
static void blend_pairs(const Picture *source, const Filter *across, const Filter *down,
                        Picture *result)
{
    g_autofree uint64_t *columns = g_new0(uint64_t, source->width);
    g_autofree uint32_t *shares = g_new0(uint32_t, result->width);
    for (int x = 0; x < result->width; x++)
        shares[x] = (uint32_t)lrintf(across->weights[2 * x + 1] * 256);
    for (int y = 0; y < result->height; y++) {
        const uint32_t *upper = picture_at(source, 0, down->first[y]),
                       *lower = upper + source->width;
        const uint32_t share = (uint32_t)lrintf(down->weights[2 * y + 1] * 256);
        for (int x = 0; x < source->width; x++)
            columns[x] = mix_two(spread(upper[x]), spread(lower[x]), share);
        uint32_t *row = picture_at(result, 0, y);
        for (int x = 0, width = result->width; x < width; x++) {
            const uint64_t *pair = columns + across->first[x];
            const uint64_t mixed = mix_two(pair[0], pair[1], shares[x]);
            row[x] = (uint32_t)(mixed | mixed >> 24);
        }
    }
}

static void blend_pixels(const Picture *source, const Filter *across, const Filter *down,
                         Picture *result)
{
    Channels *columns = g_aligned_alloc(source->width + 3, sizeof(Channels), sizeof(Channels));
    for (int y = 0; y < result->height; y++) {
        sum_columns(source, down, y, columns);
        sum_rows(columns, across, result->width, picture_at(result, 0, y));
    }
    g_aligned_free(columns);
}

static void pick_pixels(const Picture *source, const Filter *across, const Filter *down,
                        Picture *result)
{
    const int width = result->width;
    for (int y = 0; y < result->height; y++) {
        const uint32_t *from = picture_at(source, 0, down->first[y]);
        uint32_t *to = picture_at(result, 0, y);
        if (y > 0 && down->first[y] == down->first[y - 1]) {
            memcpy(to, to - width, sizeof *to * width);
            continue;
        }
        for (int x = 0; x < width; x++)
            to[x] = from[across->first[x]];
    }
}

static Axis axis_across(const Scaling *scaling)
{
    return axis_make(scaling->x, scaling->smooth, scaling->bounds.x, scaling->bounds.width);
}

static Axis axis_down(const Scaling *scaling)
{
    return axis_make(scaling->y, scaling->smooth, scaling->bounds.y, scaling->bounds.height);
}

Rect scaling_source(const Scaling *scaling, Rect target)
{
    const Axis across = axis_across(scaling), down = axis_down(scaling);
    const int x = axis_first_tap(&across, target.x), y = axis_first_tap(&down, target.y);
    return (Rect){x, y, axis_first_tap(&across, target.x + target.width - 1) + across.taps - x,
                  axis_first_tap(&down, target.y + target.height - 1) + down.taps - y};
}

Picture *scaling_apply(const Scaling *scaling, const Picture *source, Rect target)
{
    Picture *result = picture_new(target.width, target.height);
    g_auto(Filter) across = filter_make(axis_across(scaling), target.x, target.width);
    g_auto(Filter) down = filter_make(axis_down(scaling), target.y, target.height);
    if (across.taps == 1 && down.taps == 1)
        pick_pixels(source, &across, &down, result);
    else if (across.taps == 2 && down.taps == 2)
        blend_pairs(source, &across, &down, result);
    else
        blend_pixels(source, &across, &down, result);
    return result;
}

/* Smoothly, or else not shrinking: the first pixel is then always among those used. */
static Picture *scale_whole(const Picture *picture, Size size, bool smooth)
{
    const Scaling scaling = {(double)size.width / picture->width,
                             (double)size.height / picture->height, smooth,
                             picture_bounds(picture)};
    return scaling_apply(&scaling, picture, (Rect){0, 0, size.width, size.height});
}

Picture *resample(const Picture *picture, Size size, bool smooth)
{
    const Size least = {MIN(size.width, picture->width), MIN(size.height, picture->height)};
    if (smooth || (least.width == picture->width && least.height == picture->height))
        return scale_whole(picture, size, smooth);
    g_autoptr(Picture) shrunk = scale_whole(picture, least, true);
    return scale_whole(shrunk, size, false);
}
