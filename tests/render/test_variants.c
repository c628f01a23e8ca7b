/* The cache of warped images, as entries come, go stale and are moved together. */
#include "../support/support.h"

#include <string.h>

#include "base/random.h"
#include "render/image_private.h"
#include "render/kernels.h"

#define SIDE 100
#define SIZES 100
#define BUDGET_BYTES (6 << 20)

static Image *speckled_image(Random *random)
{
    Picture *picture = picture_new(SIDE, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++)
        picture->pixels[i] = (uint32_t)random_next(random) | COLOR_BLACK;
    return image_bake(picture, ROTATION_0);
}

static Warp warp_of_size(Image *image, int size)
{
    const DrawItem item = {.image = image, .scale = 1.01F + (float)size / (2 * SIZES)};
    Warp warp;
    assert_true(warp_for_item(&warp, &item, warp_rounded_axis(&item), ROTATION_0, true));
    return warp;
}

static const Variant *use(Variants *variants, Image *image, int size)
{
    const Warp warp = warp_of_size(image, size);
    const uint64_t key = random_next(&(Random){size});
    return variants_find(variants, key) ?: variants_offer(variants, key, &warp, TINT_NONE);
}

static void assert_whole(const Variant *variant, Image *image, int size)
{
    const Warp warp = warp_of_size(image, size);
    g_autoptr(Image) fresh = image_new(warp.bounds, false);
    const Raster *const wanted = &fresh->raster;
    kernels_choose()->warp(wanted, &warp, TINT_NONE);
    kernels_choose()->find_masks(wanted);
    assert_non_null(variant);
    for (int y = 0; y < wanted->height; y++)
        assert_memory_equal(raster_row(&variant->raster, y), raster_row(wanted, y),
                            wanted->width * sizeof *wanted->pixels);
    assert_memory_equal(variant->raster.masks, wanted->masks,
                        2 * wanted->height * sizeof *wanted->masks);
}

/* Half of the sizes fit at a time, so each new half needs the room of some that went before. */
static void what_stays_in_use_is_kept_whole_and_the_rest_makes_room(G_GNUC_UNUSED void **state)
{
    Random random = {1};
    g_autoptr(Image) image = speckled_image(&random);
    Variants *variants = variants_new(BUDGET_BYTES);
    for (int round = 0; round < 4; round++) {
        bool wanted[SIZES], cached[SIZES] = {false};
        for (int size = 0; size < SIZES; size++)
            wanted[size] = random_below(&random, 2);
        for (int frame = 0; frame < 150; frame++) {
            variants_begin_frame(variants);
            for (int size = 0; size < SIZES; size++) {
                const bool found = wanted[size] && use(variants, image, size);
                assert_true(found || !cached[size]);
                cached[size] = found;
            }
        }
        for (int size = 0; size < SIZES; size++)
            if (wanted[size])
                assert_whole(use(variants, image, size), image, size);
    }
    variants_free(variants);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_stays_in_use_is_kept_whole_and_the_rest_makes_room)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
