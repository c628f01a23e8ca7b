/* The short cuts in contacts give the answer of looking at every sample and pixel. */
#include "../support/support.h"
#include "base/random.h"
#include "world/shape.h"

#define MASK_COUNT 40

/* Discs, rings, blobs off the middle and specks, some wider than a word of the mask. */
static Mask *random_mask(Random *random, int kind)
{
    const int width = 1 + (int)random_below(random, 150);
    const int height = kind == 0 ? width : 1 + (int)random_below(random, 150);
    g_autoptr(Picture) picture = picture_new(width, height);
    const float shift = kind == 2 ? 0.3F : 0;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const float reach = hypotf(((float)x + 0.5F) / (float)width - 0.5F - shift,
                                       ((float)y + 0.5F) / (float)height - 0.5F);
            const bool set = kind == 3 ? random_below(random, 200) == 0
                                       : reach < 0.5F - shift && (kind != 1 || reach > 0.4F);
            *picture_at(picture, x, y) = set ? 0xffffffff : 0;
        }
    }
    return mask_new(picture);
}

static Shape random_shape(Random *random, Mask *const *masks)
{
    const Mask *const mask = masks[random_below(random, MASK_COUNT)];
    const HitShape kinds[] = {HIT_PIXELS, HIT_PIXELS, HIT_PIXELS, HIT_BOX, HIT_CIRCLE};
    const float excess = random_below(random, 4) ? 0 : random_in(random, (Range){-0.4F, 0.4F});
    const Extent size = {(float)mask->width + excess, (float)mask->height - excess};
    const Point anchor = {random_fraction(random), random_fraction(random)};
    Shape shape = {
        .kind = kinds[random_below(random, G_N_ELEMENTS(kinds))],
        .at = {random_in(random, (Range){900, 1020}), random_in(random, (Range){500, 620})},
        .turn = point_from_angle(random_below(random, 3) ? 0 : random_in(random, (Range){0, 360})),
        .scale = random_below(random, 2) ? 1 : random_in(random, (Range){0.3F, 3}),
        .mirrored = random_below(random, 2),
        .outline = {-anchor.x * size.width, -anchor.y * size.height, size.width, size.height},
        .radius = random_in(random, (Range){1, 60}),
    };
    const Point upright = {(shape.outline.x + size.width / 2) * (shape.mirrored ? -1.0F : 1.0F),
                           shape.outline.y + size.height / 2};
    const Point turned = point_turn(upright, shape.turn);
    shape.middle =
        (Point){shape.at.x + turned.x * shape.scale, shape.at.y + turned.y * shape.scale};
    shape.mask = shape.kind == HIT_PIXELS ? mask : NULL;
    return shape;
}

static bool share_any_sample(const Shape *a, const Shape *b)
{
    const Box first = shape_bounds(a), second = shape_bounds(b);
    const Point corner = {MAX(first.x, second.x), MAX(first.y, second.y)};
    const float width = MIN(first.x + first.width, second.x + second.width) - corner.x;
    const float height = MIN(first.y + first.height, second.y + second.height) - corner.y;
    const int columns = (int)CLAMP(ceilf(width), 1, 64), rows = (int)CLAMP(ceilf(height), 1, 64);
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            const Point sample = {corner.x + ((float)column + 0.5F) * (width / (float)columns),
                                  corner.y + ((float)row + 0.5F) * (height / (float)rows)};
            if (shape_reaches(a, sample, 0) && shape_reaches(b, sample, 0))
                return true;
        }
    }
    return false;
}

/* How far outside the circle the nearest set pixel is; negative if it is inside. */
static float gap_to_pixels(const Shape *circle, const Shape *shape)
{
    Point at = point_turn((Point){circle->middle.x - shape->at.x, circle->middle.y - shape->at.y},
                          (Point){shape->turn.x, -shape->turn.y});
    at = (Point){(shape->mirrored ? -at.x : at.x) / shape->scale - shape->outline.x,
                 at.y / shape->scale - shape->outline.y};
    float nearest = INFINITY;
    for (int y = 0; y < shape->mask->height; y++) {
        for (int x = 0; x < shape->mask->width; x++) {
            const float along = MAX(0, fabsf(at.x - (float)x - 0.5F) - 0.5F);
            const float across = MAX(0, fabsf(at.y - (float)y - 0.5F) - 0.5F);
            if (mask_test(shape->mask, x, y))
                nearest = MIN(nearest, along * along + across * across);
        }
    }
    return sqrtf(nearest) * shape->scale - circle->radius;
}

TEST(contacts_agree_with_a_search_of_everything)
{
    Random random = {1};
    Mask *masks[MASK_COUNT];
    for (int i = 0; i < MASK_COUNT; i++)
        masks[i] = random_mask(&random, i % 4);
    int answers[2] = {0};
    for (int trial = 0; trial < 12000; trial++) {
        const Shape a = random_shape(&random, masks), b = random_shape(&random, masks);
        if (!box_overlaps(shape_bounds(&a), shape_bounds(&b)) || !b.mask)
            continue;
        const float gap = a.kind == HIT_CIRCLE ? gap_to_pixels(&a, &b) : 0;
        /* A sprite's edge may cut its last pixels short. */
        if (a.kind == HIT_CIRCLE && gap < 0.01F && gap > -b.scale)
            continue;
        const bool right = a.kind == HIT_CIRCLE ? gap < 0 : share_any_sample(&a, &b);
        const Collider first = collider_of(&a), second = collider_of(&b);
        if (colliders_touch(&first, &second) != right || colliders_touch(&second, &first) != right)
            fail_msg("in trial %d they should %s", trial, right ? "touch" : "not touch");
        answers[right]++;
    }
    assert_true(answers[false] > 1000 && answers[true] > 1000);
    for (int i = 0; i < MASK_COUNT; i++)
        g_free(masks[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contacts_agree_with_a_search_of_everything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
