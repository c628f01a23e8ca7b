/* Damaged, threaded, vectorised frames equal a plain full repaint, over random moving scenes. */
#include "../support/support.h"

#include "base/random.h"
#include "oracle.h"
#include "render/kernels.h"
#include "render/renderer.h"

#define IMAGE_COUNT 8
#define MAX_BUFFERS 4
#define PADDING_BYTE 0xa5

typedef struct {
    Size max_size;
    int max_items; /* in a group */
    int max_image_side;
    int frames;
    int warped_in_100;
} Recipe;

typedef struct {
    Random random;
    Recipe recipe;
    Panel panel;
    Size screen;
    Image *images[IMAGE_COUNT];
    DrawList list, other;
} Scenario;

/* A renderer and the buffers that it draws into in turn. */
typedef struct {
    Renderer *renderer;
    int buffer_count, draws;
    uint8_t *memory[MAX_BUFFERS];
    Surface surfaces[MAX_BUFFERS];
} Subject;

static int pick(Scenario *scenario, int low, int high)
{
    return low + (int)random_below(&scenario->random, high - low + 1);
}

static bool chance(Scenario *scenario, int in_100)
{
    return pick(scenario, 0, 99) < in_100;
}

static float spread(Scenario *scenario, float low, float high)
{
    return random_in(&scenario->random, (Range){low, high});
}

static Color random_color(Scenario *scenario)
{
    return (Color)random_next(&scenario->random);
}

/* Opaque, a soft disc with clear margins, speckled, translucent, or now and then wholly clear. */
static Picture *random_picture(Scenario *scenario, int kind, Size size)
{
    Picture *picture = picture_new(size.width, size.height);
    const float radius = spread(scenario, 0.2F, 0.7F);
    for (int i = 0; i < size.width * size.height; i++) {
        const div_t at = div(i, size.width);
        const float distance = hypotf((float)at.rem / (float)size.width - 0.45F,
                                      (float)at.quot / (float)size.height - 0.55F);
        const int alphas[] = {255, (int)((radius - distance) * 4000), pick(scenario, -300, 900),
                              pick(scenario, 1, 254), 0};
        const uint32_t alpha = CLAMP(alphas[kind], 0, 255);
        picture->pixels[i] = alpha << 24;
        for (int shift = 0; shift < 24; shift += 8)
            picture->pixels[i] |= random_below(&scenario->random, alpha + 1) << shift;
    }
    return picture;
}

static Image *random_image(Scenario *scenario)
{
    const int kinds[] = {0, 0, 1, 1, 1, 1, 1, 2, 2, 3, 3, 4};
    const int side = scenario->recipe.max_image_side;
    const Size size = chance(scenario, 12)
                          ? scenario->screen
                          : (Size){pick(scenario, 1, side), pick(scenario, 1, side)};
    const int kind = kinds[pick(scenario, 0, G_N_ELEMENTS(kinds) - 1)];
    return oracle_bake(random_picture(scenario, kind, size), scenario->panel.rotation);
}

static DrawItem random_item(Scenario *scenario)
{
    const float scales[] = {0, 1e-9F, 0.01F, 0.5F, 2, 3, -1, 70, 1e30F, INFINITY, NAN, 1.0001F};
    const float angles[] = {90, 180, -90, 360, 45, 1e20F, 1e-9F, NAN};
    const float places[] = {-1e30F, 3e9F, -40000, 70000, INFINITY, NAN};
    Image *image = scenario->images[pick(scenario, 0, IMAGE_COUNT - 1)];
    const Size size = image_size(image);
    DrawItem item = {.image = image, .scale = 1, .tint = COLOR_WHITE};
    item.at.x = spread(scenario, -20, (float)scenario->screen.width + 20);
    item.at.y = spread(scenario, -20, (float)scenario->screen.height + 20);
    item.pivot.x = spread(scenario, -0.2F, 1.2F) * (float)size.width;
    item.pivot.y = (float)size.height / 2;
    item.mirrored = chance(scenario, 40);
    if (chance(scenario, 30))
        item.tint = random_color(scenario) | (chance(scenario, 50) ? COLOR_BLACK : 0);
    if (chance(scenario, scenario->recipe.warped_in_100))
        item.angle = chance(scenario, 30) ? angles[pick(scenario, 0, G_N_ELEMENTS(angles) - 1)]
                                          : spread(scenario, -400, 400);
    if (chance(scenario, scenario->recipe.warped_in_100))
        item.scale = chance(scenario, 30) ? scales[pick(scenario, 0, G_N_ELEMENTS(scales) - 1)]
                                          : spread(scenario, 0.1F, 2.5F);
    if (chance(scenario, 3))
        item.at.x = places[pick(scenario, 0, G_N_ELEMENTS(places) - 1)];
    return item;
}

static Rect random_clip(Scenario *scenario)
{
    const Size screen = scenario->screen;
    Rect clip = {0, 0, screen.width, screen.height};
    if (chance(scenario, 35)) {
        clip.x = pick(scenario, -9, screen.width / 2);
        clip.y = pick(scenario, -9, screen.height / 2);
        clip.width = pick(scenario, 0, screen.width + 20);
        clip.height = pick(scenario, 0, screen.height + 20);
    }
    return clip;
}

static void fill_list(Scenario *scenario, DrawList *list)
{
    *list = (DrawList){.items = list->items, .stage = random_clip(scenario)};
    list->background = random_color(scenario) | COLOR_BLACK;
    list->smooth = chance(scenario, 70);
    for (int groups = pick(scenario, 0, 4); groups > 0; groups--) {
        draw_list_begin_group(list, random_clip(scenario));
        for (int items = pick(scenario, 0, scenario->recipe.max_items); items > 0; items--)
            draw_list_add(list, random_item(scenario));
    }
    list->still_group_count = pick(scenario, 0, list->group_count);
}

/* Mostly keeps the promise about still groups, which is only a hint. */
static void move_items(Scenario *scenario)
{
    DrawList *list = &scenario->list;
    const int still = chance(scenario, 90) ? list->still_group_count : 0;
    const int first = still < list->group_count ? list->groups[still].first : list->item_count;
    const int restless_in_100 = chance(scenario, 20) ? 0 : pick(scenario, 1, 60);
    for (int i = first; i < list->item_count; i++) {
        DrawItem *item = &list->items[i];
        if (!chance(scenario, restless_in_100))
            continue;
        const int other = pick(scenario, first, i);
        const DrawItem before = *item;
        switch (pick(scenario, 0, 7)) {
        case 0:
            *item = random_item(scenario);
            break;
        case 1:
            *item = list->items[other];
            list->items[other] = before;
            break;
        case 2:
            item->tint = random_color(scenario);
            break;
        case 3:
            item->mirrored = !item->mirrored;
            break;
        default:
            item->at.x += spread(scenario, -3, 3);
            item->at.y += spread(scenario, -3, 3);
        }
    }
}

static void next_frame(Scenario *scenario)
{
    DrawList *list = &scenario->list;
    move_items(scenario);
    if (chance(scenario, 4))
        fill_list(scenario, list);
    if (chance(scenario, 4) && list->group_count)
        list->groups[list->group_count - 1].clip = random_clip(scenario);
    list->smooth ^= chance(scenario, 3);
    list->fading_out = chance(scenario, list->fading_out ? 50 : 6) ? &scenario->other : NULL;
    list->fade = (float)pick(scenario, 0, 10) / 10;
}

static Subject new_subject(Scenario *scenario, const char *simd)
{
    g_setenv("DIORAMA_SIMD", simd, true);
    Subject subject = {.renderer = renderer_new(scenario->panel, pick(scenario, 1, 4))};
    assert_string_equal(renderer_simd_name(subject.renderer), simd);
    subject.buffer_count = pick(scenario, 1, MAX_BUFFERS);
    Surface surface = {.size = scenario->panel.size,
                       .format =
                           chance(scenario, 30) ? PIXEL_FORMAT_RGB565 : PIXEL_FORMAT_XRGB8888};
    const bool aligned = chance(scenario, 50);
    const int offset = aligned ? 0 : pick(scenario, 0, 63);
    const int row_bytes = surface.size.width * pixel_format_bytes(surface.format);
    surface.stride_bytes = aligned ? (row_bytes + 63) / 64 * 64 : row_bytes + pick(scenario, 0, 70);
    const size_t bytes = offset + (size_t)surface.stride_bytes * surface.size.height;
    for (int i = 0; i < subject.buffer_count; i++) {
        subject.memory[i] =
            memset(g_aligned_alloc(1, (bytes + 63) / 64 * 64, 64), PADDING_BYTE, bytes);
        surface.pixels = subject.memory[i] + offset;
        subject.surfaces[i] = surface;
    }
    return subject;
}

static void check_surface(const Surface *surface, const Picture *expected, const char *label)
{
    const int bytes = pixel_format_bytes(surface->format);
    for (int y = 0; y < expected->height; y++) {
        const uint8_t *row = (uint8_t *)surface->pixels + (size_t)y * surface->stride_bytes;
        for (int x = 0; x < expected->width; x++) {
            uint32_t wanted = expected->pixels[y * expected->width + x];
            uint32_t found = 0;
            if (bytes == 2)
                wanted = (wanted >> 19 & 31) << 11 | (wanted >> 10 & 63) << 5 | (wanted >> 3 & 31);
            memcpy(&found, row + x * bytes, bytes);
            if (found != wanted)
                fail_msg("%s: pixel (%d, %d) is %08x, not %08x", label, x, y, found, wanted);
        }
        for (int i = expected->width * bytes; i < surface->stride_bytes; i++)
            if (row[i] != PADDING_BYTE)
                fail_msg("%s: the padding of row %d was written", label, y);
    }
}

static void check_damage(const Damage *damage, const Picture *before, const Picture *now,
                         const char *label)
{
    assert_in_range(damage->count, 0, DAMAGE_MAX_RECTS);
    const Rect panel = {0, 0, now->width, now->height};
    for (int i = 0; i < damage->count; i++) {
        const Rect inside = rect_intersect(damage->rects[i], panel);
        assert_memory_equal(&inside, &damage->rects[i], sizeof inside);
    }
    for (int i = 0; i < now->width * now->height; i++) {
        const Rect pixel = {i % now->width, i / now->width, 1, 1};
        bool told = before && before->pixels[i] == now->pixels[i];
        for (int r = 0; !told && r < damage->count; r++)
            told = !rect_is_empty(rect_intersect(damage->rects[r], pixel));
        if (!told)
            fail_msg("%s: the damage misses (%d, %d)", label, pixel.x, pixel.y);
    }
}

static void check_frame(Scenario *scenario, Subject *subject, const Picture *before,
                        const Picture *now, const char *label)
{
    const size_t frame_bytes = sizeof(uint32_t) * now->width * now->height;
    const bool changed = renderer_plan(subject->renderer, &scenario->list);
    if (!changed && (!before || memcmp(before->pixels, now->pixels, frame_bytes) != 0))
        fail_msg("%s: a change went unnoticed", label);
    if (chance(scenario, 10)) {
        g_autoptr(Picture) capture = renderer_capture(subject->renderer);
        assert_memory_equal(capture->pixels, now->pixels, frame_bytes);
    }
    if (!changed && chance(scenario, 50))
        return;

    Surface *surface = &subject->surfaces[subject->draws % subject->buffer_count];
    g_assert(surface->pixels);
    const bool known = subject->draws++ >= subject->buffer_count && chance(scenario, 95);
    surface->age = known ? subject->buffer_count : 0;
    if (!known)
        memset(surface->pixels, PADDING_BYTE, (size_t)surface->stride_bytes * now->height);
    Damage damage;
    renderer_draw(subject->renderer, surface, &damage);
    check_surface(surface, now, label);
    check_damage(&damage, before, now, label);
}

static void play(Scenario *scenario, uint64_t seed)
{
    Subject subjects[4];
    int count = 0;
    for (; kernels_available()[count]; count++)
        subjects[count] = new_subject(scenario, kernels_available()[count]->name);

    g_autoptr(Picture) before = NULL;
    for (int frame = 0; frame < scenario->recipe.frames; frame++) {
        Picture *now = oracle_paint(&scenario->list, scenario->panel);
        for (int i = 0; i < count; i++) {
            g_autofree char *label = g_strdup_printf("seed %d, frame %d, %s", (int)seed, frame,
                                                     renderer_simd_name(subjects[i].renderer));
            check_frame(scenario, &subjects[i], before, now, label);
        }
        g_clear_pointer(&before, picture_free);
        before = now;
        next_frame(scenario);
    }
    for (int i = 0; i < count; i++) {
        renderer_free(subjects[i].renderer);
        for (int buffer = 0; buffer < subjects[i].buffer_count; buffer++)
            g_aligned_free(subjects[i].memory[buffer]);
    }
}

/* DIORAMA_TEST_ROUNDS multiplies the number of seeds, for a longer search. */
static void try_recipe(Recipe recipe, uint64_t seeds)
{
    const char *rounds = g_getenv("DIORAMA_TEST_ROUNDS");
    seeds *= rounds ? g_ascii_strtoull(rounds, NULL, 10) : 1;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        Scenario scenario = {.random = {seed * 1000 + recipe.max_size.width}, .recipe = recipe};
        const Size most = recipe.max_size;
        scenario.panel.size.width = pick(&scenario, most.width * 2 / 3, most.width);
        scenario.panel.size.height = pick(&scenario, most.height * 2 / 3, most.height);
        scenario.panel.rotation = seed % 4;
        scenario.screen = panel_screen_size(scenario.panel);
        /* Images too have their masks found by each instruction set in turn. */
        for (int i = 0, set = 0; i < IMAGE_COUNT; i++) {
            g_setenv("DIORAMA_SIMD", kernels_available()[set]->name, true);
            set = kernels_available()[set + 1] ? set + 1 : 0;
            scenario.images[i] = random_image(&scenario);
        }
        draw_list_init(&scenario.list);
        draw_list_init(&scenario.other);
        fill_list(&scenario, &scenario.list);
        fill_list(&scenario, &scenario.other);
        play(&scenario, seed);
        draw_list_finish(&scenario.list);
        draw_list_finish(&scenario.other);
        oracle_forget_images();
    }
}

static void panels_smaller_than_a_tile(G_GNUC_UNUSED void **state)
{
    try_recipe((Recipe){{2, 2}, 4, 6, 8, 30}, 12);
    try_recipe((Recipe){{19, 35}, 6, 20, 10, 30}, 24);
}

static void turned_and_scaled_items(G_GNUC_UNUSED void **state)
{
    try_recipe((Recipe){{110, 90}, 6, 60, 12, 40}, 24);
}

static void crowds(G_GNUC_UNUSED void **state)
{
    try_recipe((Recipe){{170, 120}, 70, 50, 8, 0}, 8);
}

static void panels_wider_than_a_region(G_GNUC_UNUSED void **state)
{
    try_recipe((Recipe){{1700, 50}, 12, 300, 6, 4}, 4);
}

/* Slow enough to draw that every thread joins in, and too deep for one pass of the culler. */
static void heavy_frames(G_GNUC_UNUSED void **state)
{
    try_recipe((Recipe){{700, 400}, 40, 200, 5, 10}, 2);
    try_recipe((Recipe){{1500, 6}, 2500, 12, 3, 0}, 2);
}

static void long_runs_that_turn_over_the_cache(G_GNUC_UNUSED void **state)
{
    try_recipe((Recipe){{40, 40}, 5, 120, 250, 50}, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(panels_smaller_than_a_tile),
        cmocka_unit_test(turned_and_scaled_items),
        cmocka_unit_test(crowds),
        cmocka_unit_test(panels_wider_than_a_region),
        cmocka_unit_test(heavy_frames),
        cmocka_unit_test(long_runs_that_turn_over_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
