/* The matrix of a turned, scaled and mirrored item, against exact arithmetic. */
#include "../support/support.h"

#include "base/random.h"
#include "render/image_private.h"
#include "render/warp.h"

/* Rounding the matrix lets like items share a variant, and may move a pixel this far. */
#define TOLERANCE_PIXELS 0.2

typedef struct {
    double x, y;
} Place;

static Image *solid_image(Size size, Rotation rotation)
{
    Picture *picture = picture_new(size.width, size.height);
    for (int i = 0; i < size.width * size.height; i++)
        picture->pixels[i] = COLOR_WHITE;
    return image_bake(picture, rotation);
}

static Place turn_place(Place place, Size size, int quarters)
{
    for (; quarters > 0; quarters--, size = (Size){size.height, size.width})
        place = (Place){size.height - place.y, place.x};
    return place;
}

/* Where a point of the upright image lands, from the corner of its unturned, unscaled place. */
static Place land(const DrawItem *item, Place from)
{
    const double flip = item->mirrored ? -1 : 1;
    const double x = flip * (from.x - item->pivot.x) * item->scale;
    const double y = (from.y - item->pivot.y) * item->scale;
    const double angle = item->angle * G_PI / 180;
    const double pivot_x =
        item->mirrored ? image_size(item->image).width - (double)item->pivot.x : item->pivot.x;
    return (Place){pivot_x + x * cos(angle) - y * sin(angle),
                   item->pivot.y + x * sin(angle) + y * cos(angle)};
}

/* Coordinates count from the centre of the first pixel; places from its corner. */
static double look_up(WarpAxis axis, Place drawn, int halvings)
{
    const double fixed =
        (double)axis.origin + axis.per_x * (drawn.x - 0.5) + axis.per_y * (drawn.y - 0.5);
    return ldexp(fixed / WARP_ONE + 0.5, halvings);
}

static void check_corners(const DrawItem *item, Rotation rotation)
{
    const Size size = image_size(item->image);
    Warp warp;
    assert_true(warp_for_item(&warp, item, warp_rounded_axis(item), rotation, true));
    for (int i = 0; i < 4; i++) {
        const Place corner = {i & 1 ? size.width : 0, i & 2 ? size.height : 0};
        const Place drawn = turn_place(land(item, corner), size, rotation);
        const Place wanted = turn_place(corner, size, rotation);
        const double error = hypot(look_up(warp.u, drawn, warp.halvings) - wanted.x,
                                   look_up(warp.v, drawn, warp.halvings) - wanted.y);
        if (error * item->scale > TOLERANCE_PIXELS)
            fail_msg("at %g degrees, scale %g and rotation %d, a corner is %g pixels out",
                     item->angle, item->scale, rotation, error * item->scale);
    }
}

static void corners_land_where_they_should(G_GNUC_UNUSED void **state)
{
    Random random = {1};
    for (int round = 0; round < 400; round++) {
        const Size size = {8 + (int)random_below(&random, 90), 8 + (int)random_below(&random, 90)};
        g_autoptr(Image) image = solid_image(size, round % 4);
        DrawItem item = {.image = image, .mirrored = round & 4};
        item.pivot.x = random_in(&random, (Range){-10, (float)size.width + 10});
        item.pivot.y = random_in(&random, (Range){-10, (float)size.height + 10});
        item.angle = round & 8 ? 0 : random_in(&random, (Range){-720, 720});
        item.scale = random_in(&random, (Range){0.15F, 3});
        check_corners(&item, round % 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(corners_land_where_they_should)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
