/* The menu template, and the manual's slideshow. */
#include "take.h"

#include <json.h>
#include <string.h>

#define MORNING "--now '2027-02-06 09:05' --size 480x270 "

/* What a layer shows, in drawing order: each text or the name of each file, with | between. */
static const char *shown(const char *show, const char *seconds, const char *layer)
{
    const Outcome outcome = RUN_DIORAMA("render", show, "--now", "2027-02-06 09:05", "--size",
                                        "160x90", "--fps", "2", "--at", seconds, "--dump", "-");
    assert_string_equal(outcome.err, "");
    json_object *dump = json_tokener_parse(outcome.out);
    json_object *objects = json_object_object_get(dump, "objects");
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < json_object_array_length(objects); i++) {
        json_object *object = json_object_array_get_idx(objects, i);
        json_object *parts = json_object_object_get(object, "parts");
        if (strcmp(json_object_get_string(json_object_object_get(object, "layer")), layer) != 0)
            continue;
        for (size_t j = 0; j < (parts ? json_object_array_length(parts) : 1); j++) {
            json_object *part = parts ? json_object_array_get_idx(parts, j) : object;
            const char *file = json_object_get_string(json_object_object_get(part, "file"));
            const char *text = json_object_get_string(json_object_object_get(part, "text"));
            g_string_append_printf(all, "%s%s", all->len ? "|" : "",
                                   text ?: strrchr(file, '/') + 1);
        }
    }
    json_object_put(dump);
    return g_intern_string(all->str);
}

TEST(it_shows_prices_the_time_and_each_photo_in_turn)
{
    const char *menu = take_template("menu");
    assert_contains(shown(menu, "0", "first"), "Pressed this morning|3.00");
    assert_contains(shown(menu, "0", "rest"),
                    "Cheese scone|With chive butter|Sold out|Tomato soup");
    assert_string_equal(shown(menu, "6.5", "photo"), "Butter croissant.svg|Cloudy lemonade.svg");
    assert_string_equal(shown(menu, "20", "caption"), "Strawberry cake");
    assert_string_equal(shown(menu, "26", "photo"), "Butter croissant.svg");
    assert_int_equal(take_count_text(take_play(menu, MORNING "--fps 1 --at 61"), "09:06"), 1);
}

TEST(it_is_the_same_at_any_frame_rate)
{
    take_assert_same_at_any_rate(take_template("menu"), MORNING "--at 24.5");
}

TEST(the_owner_s_own_export_fills_a_second_page_whatever_its_groups)
{
    assert_int_equal(RUN_DIORAMA("new", "menu", scratch_path("mine")).status, 0);
    scratch_write(
        "mine/menu.csv",
        "\ufeffTill 2\r\n\r\nNAME;GROUP;NOTE;PRICE;SOLD OUT\r\nTea;Hot drinks;Green;2 €;\r\n"
        "a;Food;;1;\r\nb;Food;;1;\r\n"
        "c;Food;;1;\r\nd;Food;;1;\r\ne;Food;;1;\r\nf;Food;;1;\r\nPie;Pastry;Hot;4,5;FALSE\r\n");
    assert_string_equal(shown(scratch_path("mine/diorama.conf"), "11", "first"), "Tea|Green|2.00");
    assert_string_equal(shown(scratch_path("mine/diorama.conf"), "11", "rest"), "Pie|Hot|4.50");
}

TEST(the_ticker_is_never_short_of_words)
{
    for (int seconds = 0; seconds <= 40; seconds += 8) {
        const Take *take = take_film(take_template("menu"), MORNING "--fps 1 --at %d", seconds);
        int gap = 0;
        for (int x = 0; x < 480; x++) {
            bool has_ink = false;
            for (int y = 252; y < 266; y++)
                has_ink |= take_pixel(take, x, y) != 0xd9573f;
            gap = has_ink ? 0 : gap + 1;
            assert_in_range(gap, 0, 24);
        }
    }
}

static void paint(const char *name, const char *color)
{
    g_autofree char *svg =
        g_strdup_printf("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 9'>"
                        "<rect width='16' height='9' fill='%s'/></svg>",
                        color);
    scratch_write(name, svg);
}

TEST(the_manual_s_slideshow_takes_under_ten_lines)
{
    g_autofree char *page = NULL;
    assert_true(g_file_get_contents(source_path("docs/tables.md"), &page, NULL, NULL));
    char *example = strstr(strstr(page, "## A slideshow"), "```conf\n") + strlen("```conf\n");
    *strstr(example, "\n```") = '\0';
    g_auto(GStrv) lines = g_strsplit(example, "\n", -1);
    assert_in_range(g_strv_length(lines), 1, 9);

    const char *show = scratch_write("slides/diorama.conf", example);
    paint("slides/photos/10.svg", "blue");
    paint("slides/photos/2.svg", "red");
    scratch_write("slides/photos/Thumbs.db", "not a picture");
    assert_int_equal(RUN_DIORAMA("check", show).status, 0);
    assert_int_equal(take_pixel(take_film(show, "--size 64x36 --at 5.9"), 32, 18), 0xff0000);
    const uint32_t both = take_pixel(take_film(show, "--size 64x36 --at 6.5"), 32, 18);
    assert_in_range(both >> 16, 100, 130);
    assert_in_range(both & 0xff, 120, 135);
    assert_int_equal(take_pixel(take_film(show, "--size 64x36 --at 7"), 32, 18), 0x0000ff);
    assert_int_equal(take_pixel(take_film(show, "--size 64x36 --at 13"), 32, 18), 0xff0000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_shows_prices_the_time_and_each_photo_in_turn),
        cmocka_unit_test(it_is_the_same_at_any_frame_rate),
        cmocka_unit_test(the_owner_s_own_export_fills_a_second_page_whatever_its_groups),
        cmocka_unit_test(the_ticker_is_never_short_of_words),
        cmocka_unit_test(the_manual_s_slideshow_takes_under_ten_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
