#include "render/warp.h"

#include <string.h>

#include "render/hash.h"
#include "render/image_private.h"

#define MAX_SCALE 4096.0
#define MAX_BOUND_PIXELS 0x1p28
/* Below these scales, a halved image is sampled instead. The second only bounds the arithmetic. */
#define MIN_SMOOTH_SCALE (2.0 / 3)
#define MIN_CRISP_SCALE (1.0 / 16)
/* What is larger gains nothing from sharing variants, and zooms better in small steps. */
#define MAX_SPRITE_REACH 256
/* In pixels of the source: more than a float's rounding can come to. */
#define FOOTPRINT_MARGIN 0.125

typedef struct {
    double x, y;
} Vector;

ItemAxis warp_rounded_axis(const DrawItem *item)
{
    const Size size = item->image->size;
    const double reach_x = MAX(fabsf(item->pivot.x), fabsf((float)size.width - item->pivot.x));
    const double reach_y = MAX(fabsf(item->pivot.y), fabsf((float)size.height - item->pivot.y));
    const double reach = ceil(sqrt(reach_x * reach_x + reach_y * reach_y));
    /* Upright, only one of the two is rounded, so wider steps move a pixel no farther. */
    const double steps =
        !item->angle && reach <= MAX_SPRITE_REACH ? ceil(2 * G_SQRT2 * reach) : 4 * reach;
    const double scale = CLAMP(item->scale, -MAX_SCALE, MAX_SCALE);
    const Point unit = item->angle ? point_from_angle(fmodf(item->angle, 360)) : (Point){1, 0};
    return (ItemAxis){rint(scale * unit.x * steps) / steps, rint(scale * unit.y * steps) / steps};
}

static Vector turn_pivot(Vector pivot, Size size, Rotation rotation)
{
    const Vector far = {size.width - pivot.x, size.height - pivot.y};
    const Vector turned[] = {pivot, {far.y, pivot.x}, far, {pivot.y, far.x}};
    return turned[rotation];
}

/* `per_pixel` is the source's change for each pixel drawn; at `pivot` it is `at_pivot`. */
static WarpAxis make_axis(Vector per_pixel, Vector pivot, double at_pivot)
{
    WarpAxis axis = {.per_x = (int32_t)rint(per_pixel.x * WARP_ONE),
                     .per_y = (int32_t)rint(per_pixel.y * WARP_ONE)};
    axis.origin = (int64_t)rint((at_pivot - 0.5) * WARP_ONE + axis.per_x * (0.5 - pivot.x) +
                                axis.per_y * (0.5 - pivot.y));
    return axis;
}

static bool is_whole(WarpAxis axis)
{
    return (axis.origin | axis.per_x | axis.per_y) % WARP_ONE == 0;
}

static int limit_far(double pixels)
{
    return (int)CLAMP(pixels, -MAX_BOUND_PIXELS, MAX_BOUND_PIXELS);
}

static double inverse_area(const Warp *warp)
{
    return 1 / ((double)warp->u.per_x * warp->v.per_y - (double)warp->u.per_y * warp->v.per_x);
}

/* Where the middle of the source's raster is drawn. */
static Vector find_centre(const Warp *warp)
{
    const Image *source = warp->source;
    const WarpAxis u = warp->u;
    const WarpAxis v = warp->v;
    const Vector middle = {
        (source->left + (source->raster.width - 1) / 2.0) * WARP_ONE - (double)u.origin,
        (source->top + (source->raster.height - 1) / 2.0) * WARP_ONE - (double)v.origin};
    const double inverse = inverse_area(warp);
    return (Vector){(middle.x * v.per_y - middle.y * u.per_y) * inverse,
                    (middle.y * u.per_x - middle.x * v.per_x) * inverse};
}

/* Maps the corners of the source back through the warp as it was rounded. */
static Rect find_bounds(const Warp *warp)
{
    const Image *source = warp->source;
    const WarpAxis u = warp->u;
    const WarpAxis v = warp->v;
    const double fringe = warp->filtered ? 1 : 0.501;
    const Vector half = {((source->raster.width - 1) / 2.0 + fringe) * WARP_ONE,
                         ((source->raster.height - 1) / 2.0 + fringe) * WARP_ONE};
    const double inverse = inverse_area(warp);
    const Vector centre = find_centre(warp);
    const Vector reach = {(half.x * abs(v.per_y) + half.y * abs(u.per_y)) * fabs(inverse),
                          (half.y * abs(u.per_x) + half.x * abs(v.per_x)) * fabs(inverse)};
    const int left = limit_far(ceil(centre.x - reach.x));
    const int top = limit_far(ceil(centre.y - reach.y));
    return (Rect){left, top, limit_far(floor(centre.x + reach.x) + 1) - left,
                  limit_far(floor(centre.y + reach.y) + 1) - top};
}

bool warp_for_item(Warp *warp, const DrawItem *item, ItemAxis axis, Rotation rotation, bool smooth)
{
    const double squared = axis.x * axis.x + axis.y * axis.y;
    if (!(squared > 0))
        return false;

    *warp = (Warp){.source = item->image};
    const double least = smooth ? MIN_SMOOTH_SCALE : MIN_CRISP_SCALE;
    double shrink = 1;
    for (; squared < least * least * shrink * shrink; shrink /= 2, warp->halvings++)
        warp->source = image_half(warp->source);

    const Size size = item->image->size;
    const Vector pivot = {item->pivot.x, item->pivot.y};
    const Vector from = turn_pivot(pivot, size, rotation);
    const Vector to =
        item->mirrored ? turn_pivot((Vector){size.width - pivot.x, pivot.y}, size, rotation) : from;
    /* On a panel that lies on its side, the screen's left and right are up and down. */
    const double flip_u = item->mirrored && rotation % 2 == 0 ? -1 : 1;
    const double flip_v = item->mirrored && rotation % 2 == 1 ? -1 : 1;
    const Vector back = {axis.x * shrink / squared, axis.y * shrink / squared};
    warp->u = make_axis((Vector){flip_u * back.x, flip_u * back.y}, to, from.x * shrink);
    warp->v = make_axis((Vector){flip_v * -back.y, flip_v * back.x}, to, from.y * shrink);
    warp->filtered = smooth && !(is_whole(warp->u) && is_whole(warp->v));
    warp->bounds = find_bounds(warp);
    return !rect_is_empty(warp->bounds);
}

/* Where the source's coordinate on that axis is within `reach` of `middle`. */
static Band band_of(WarpAxis axis, int x, int y, double middle, double reach)
{
    /* A band that lies along the rows is one that crosses them very slowly. */
    const double per_x = axis.per_x ?: 0x1p-16;
    const double start = (middle * WARP_ONE - (double)warp_axis_at(axis, -x, -y)) / per_x;
    return (Band){(float)start, (float)(-axis.per_y / per_x),
                  (float)(reach * WARP_ONE / fabs(per_x))};
}

static Footprint footprint_of(const Warp *warp, int x, int y, Rect part, double fringe)
{
    const Vector half = {(part.width - 1) / 2.0, (part.height - 1) / 2.0};
    return (Footprint){
        .bands = {band_of(warp->u, x, y, warp->source->left + part.x + half.x, half.x + fringe),
                  band_of(warp->v, x, y, warp->source->top + part.y + half.y, half.y + fringe)}};
}

void warp_place(Warp *warp, int x, int y)
{
    const Raster *const raster = &warp->source->raster;
    const Silhouette *const silhouette = &warp->source->silhouette;
    const Vector centre = find_centre(warp);
    const double scale = WARP_ONE / sqrt((double)warp->u.per_x * warp->u.per_x +
                                         (double)warp->u.per_y * warp->u.per_y);
    /* A filter reads pixels up to one away on each axis. */
    const double diagonal = G_SQRT2 + FOOTPRINT_MARGIN;
    warp->shown =
        footprint_of(warp, x, y, (Rect){0, 0, raster->width, raster->height}, 1 + FOOTPRINT_MARGIN);
    warp->opaque = footprint_of(warp, x, y, silhouette->core, -FOOTPRINT_MARGIN);
    warp->shown.centre = warp->opaque.centre =
        (Point){(float)(centre.x + x), (float)(centre.y + y)};
    warp->shown.radius = (float)((silhouette->outer_radius + diagonal) * scale);
    warp->opaque.radius = (float)(MAX(0, silhouette->inner_radius - diagonal) * scale);
}

bool warp_is_identity(const Warp *warp)
{
    return !warp->halvings && warp->u.per_x == WARP_ONE && warp->v.per_y == WARP_ONE &&
           !warp->u.per_y && !warp->v.per_x && !warp->u.origin && !warp->v.origin;
}

uint64_t warp_hash(const DrawItem *item, ItemAxis axis, bool smooth)
{
    const struct {
        ItemAxis axis;
        Point pivot;
    } numbers = {axis, item->pivot};
    uint64_t bits[3];
    memcpy(bits, &numbers, sizeof bits);
    const uint64_t hash = hash_add_pair(item->image->name, item->mirrored, smooth);
    return hash_add(hash_add(hash_add(hash, bits[0]), bits[1]), bits[2]);
}
