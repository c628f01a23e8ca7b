#include "map/scaling.h"

#define WEIGHT_BITS 8
#define WEIGHT_ONE (1 << WEIGHT_BITS)

/* Four pixels. Each lane holds two channels, which are weighed one at a time. */
#define GROUP 4
typedef uint16_t Group __attribute__((vector_size(GROUP * 4), aligned(4), may_alias));

/* One direction. A target pixel is a weighted sum of `taps` source pixels in a row. */
typedef struct {
    double ratio;
    double radius; /* of a tent, in source pixels */
    int taps;
    int low, high; /* the first and last source pixel there is */
} Axis;

static Axis axis_new(double ratio, bool smooth, int start, int length)
{
    const bool blends = smooth && ratio != 1;
    const double radius = blends ? MAX(1, 0.5 + 0.5 / ratio) : 0.5;
    return (Axis){ratio, radius, (int)ceil(2 * radius), start, start + length - 1};
}

static double axis_centre(const Axis *axis, int target)
{
    return (target + 0.5) / axis->ratio - 0.5;
}

static int axis_first_tap(const Axis *axis, int target)
{
    return (int)floor(axis_centre(axis, target) - axis->radius) + 1;
}

static int axis_source(const Axis *axis, int target, int tap)
{
    const int source = axis_first_tap(axis, target) + tap;
    return CLAMP(source, axis->low, axis->high);
}

static double axis_tent(const Axis *axis, int target, int tap)
{
    const double distance = fabs(axis_first_tap(axis, target) + tap - axis_centre(axis, target));
    return MAX(axis->radius - distance, 1e-9);
}

/* They add up to exactly WEIGHT_ONE, so what is opaque stays opaque. */
static void axis_weights(const Axis *axis, int target, uint16_t *weights)
{
    double total = 0;
    for (int tap = 0; tap < axis->taps; tap++)
        total += axis_tent(axis, target, tap);
    double sum = 0;
    long given = 0;
    for (int tap = 0; tap < axis->taps; tap++) {
        sum += axis_tent(axis, target, tap);
        weights[tap] = (uint16_t)(lround(sum / total * WEIGHT_ONE) - given);
        given += weights[tap];
    }
}

static void make_axes(const Scaling *scaling, Axis *across, Axis *down)
{
    const Rect bounds = scaling->bounds;
    *across = axis_new(scaling->x, scaling->smooth, bounds.x, bounds.width);
    *down = axis_new(scaling->y, scaling->smooth, bounds.y, bounds.height);
}

Rect scaling_source(const Scaling *scaling, Rect target)
{
    Axis across;
    Axis down;
    make_axes(scaling, &across, &down);
    const int x = axis_source(&across, target.x, 0);
    const int y = axis_source(&down, target.y, 0);
    return (Rect){x, y, axis_source(&across, target.x + target.width - 1, across.taps - 1) + 1 - x,
                  axis_source(&down, target.y + target.height - 1, down.taps - 1) + 1 - y};
}

static Group load_short(const uint32_t *pixels, int count)
{
    Group group = {0};
    memcpy(&group, pixels, count * sizeof(*pixels));
    return group;
}

/* `out` becomes the weighted sum of `rows`. It has room for a group at least. */
static void mix_rows(const uint32_t *const *rows, const uint16_t *weights, int taps, int width,
                     uint32_t *out)
{
    for (int next = 0; next < width; next += GROUP) {
        const int x = MAX(0, MIN(next, width - GROUP));
        Group low = (Group){0} + WEIGHT_ONE / 2;
        Group high = low;
        for (int tap = 0; tap < taps; tap++) {
            const Group group =
                width >= GROUP ? *(const Group *)(rows[tap] + x) : load_short(rows[tap], width);
            low += (group & 0xff) * weights[tap];
            high += (group >> 8) * weights[tap];
        }
        *(Group *)(out + x) = low >> WEIGHT_BITS | (high & 0xff00);
    }
}

/* Scales the height of `source`, and swaps rows with columns, so that twice does both ways. */
static Picture *scale_and_transpose(const Axis *axis, const Picture *source, int start, int length)
{
    const int taps = axis->taps;
    g_assert(taps > 0);
    Picture *result = picture_new(length, source->width);
    g_autofree uint16_t *weights = g_new(uint16_t, taps);
    g_autofree const uint32_t **rows = g_new(const uint32_t *, taps);
    g_autofree uint32_t *mixed = g_new(uint32_t, MAX(source->width, GROUP));
    const int first_row = axis_source(axis, start, 0);
    for (int i = 0; i < length; i++) {
        axis_weights(axis, start + i, weights);
        for (int tap = 0; tap < taps; tap++)
            rows[tap] = source->pixels +
                        (size_t)(axis_source(axis, start + i, tap) - first_row) * source->width;
        const uint32_t *row = rows[0];
        if (taps > 1) {
            mix_rows(rows, weights, taps, source->width, mixed);
            row = mixed;
        }
        uint32_t *column = result->pixels + i;
        for (int x = 0, width = source->width; x < width; x++)
            column[(size_t)x * length] = row[x];
    }
    return result;
}

Picture *scaling_apply(const Scaling *scaling, Picture *source, Rect target)
{
    if (scaling->x == 1 && scaling->y == 1)
        return source;
    Axis across;
    Axis down;
    make_axes(scaling, &across, &down);
    g_autoptr(Picture) half = scale_and_transpose(&down, source, target.y, target.height);
    picture_free(source);
    return scale_and_transpose(&across, half, target.x, target.width);
}
