/* Large boxes, which are drawn in pieces. */
#include "../support/support.h"

#include "base/random.h"
#include "player/boxes.h"
#include "render/renderer.h"

#define SIDE 640

static void begin_list(DrawList *list)
{
    list->item_count = list->group_count = 0;
    list->stage = (Rect){0, 0, SIDE, SIDE};
    list->background = 0xff204060;
    draw_list_begin_group(list, list->stage);
}

static Picture *capture(const DrawList *list, Rotation rotation)
{
    g_autoptr(Renderer) renderer = renderer_new((Panel){{SIDE, SIDE}, rotation}, 1);
    renderer_plan(renderer, list);
    return renderer_capture(renderer);
}

TEST(the_pieces_make_the_whole_box)
{
    Random random = {1};
    Boxes *boxes = boxes_new();
    DrawList list;
    draw_list_init(&list);
    int in_pieces = 0;
    for (int i = 0; i < 100; i++) {
        const BoxLooks looks = {
            {(Color)random_next(&random) | (i % 3 ? 0 : COLOR_BLACK), (Color)random_next(&random),
             (float)random_below(&random, 3) * 4.5F, (float)random_below(&random, 6) * 12.3F},
            {1 + (int)random_below(&random, SIDE), 1 + (int)random_below(&random, SIDE)},
            1,
            (Rotation)(i % 4)};
        DrawItem item = {.at = {320, 300.25F},
                         .pivot = {(float)looks.size.width / 2, (float)looks.size.height / 2},
                         .scale = 1,
                         .tint = i % 5 ? 0xffffffff : 0x80ffc0ff};
        boxes_begin_frame(boxes);
        begin_list(&list);
        boxes_add(boxes, &list, &looks, item);
        in_pieces += list.item_count > 1;
        g_autoptr(Picture) pieced = capture(&list, looks.rotation);

        begin_list(&list);
        item.image = boxes_image(boxes, &looks);
        draw_list_add(&list, item);
        g_autoptr(Picture) whole = capture(&list, looks.rotation);
        assert_memory_equal(pieced->pixels, whole->pixels, sizeof(uint32_t) * SIDE * SIDE);
    }
    assert_in_range(in_pieces, 50, 99);
    draw_list_finish(&list);
    boxes_free(boxes);
}

TEST(a_crowd_of_large_boxes_all_fit_in_the_list)
{
    Boxes *boxes = boxes_new();
    DrawList list;
    draw_list_init(&list);
    begin_list(&list);
    const BoxLooks looks = {.style = {.color = COLOR_BLACK}, .size = {SIDE, SIDE}, .scale = 1};
    for (int i = 0; i < LIMIT_OBJECTS; i++)
        boxes_add(boxes, &list, &looks, (DrawItem){.scale = 1});
    assert_in_range(list.item_count, LIMIT_OBJECTS, DRAW_LIST_MAX_ITEMS - 1);
    draw_list_finish(&list);
    boxes_free(boxes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pieces_make_the_whole_box),
        cmocka_unit_test(a_crowd_of_large_boxes_all_fit_in_the_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
