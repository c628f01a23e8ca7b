/* Pictures whose `file` is a formula. */
#include <unistd.h>

#include "../art/art_support.h"
#include "base/clock.h"
#include "player/player.h"

#define STAGE "stage = { size = (60, 20); }; counters = { current = 1; taps = 0; };"
#define SLIDES                                                                                     \
    STAGE "tables = { t = 'data/t.csv'; }; scenes = { a = { layers = ({ sprite = { file = "        \
          "'{t[current].photo}'; size = (60, 20); }; on_tap = 'add taps 1'; }); }; };"
#define GRID                                                                                       \
    STAGE                                                                                          \
    "tables = { t = 'data/*.png'; }; scenes = { a = { layers = ({ each = 't'; grid = (2, 1); "     \
    "page = '{current}'; sprite = { file = '{file}'; size = (30, 20); }; }); }; };"

static const char *write_show(const char *text)
{
    art_save("data/1.png", LIST("r"));
    art_save("data/2.png", LIST("g"));
    art_save("data/3.png", LIST("b.", "bb"));
    scratch_write("data/t.csv", "name,photo\nA,1.png\nB,2.PNG\nC,3.png\nD,\n");
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    return scratch_write("show.conf", quoted);
}

static Player *play(const char *text, bool rehearsal)
{
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load(write_show(text), problems);
    if (!show)
        fail_msg("%s", (const char *)problems->pdata[0]);
    return player_new(baked_show_new(show, (Panel){{60, 20}, ROTATION_0}, problems),
                      &(PlayerOptions){.rehearsal = rehearsal, .threads = 1}, 0, NULL);
}

static uint32_t pixel_after(Player *player, const char *action, int x)
{
    assert_true(player_send(player, action, 0, NULL));
    player_skim(player, 0);
    g_autoptr(Picture) picture = player_capture(player);
    return *picture_at(picture, x, 19);
}

static int64_t status_number(const Player *player, const char *pointer)
{
    json_object *const status = player_status(player), *value = NULL;
    assert_int_equal(json_pointer_get(status, pointer, &value), 0);
    const int64_t number = json_object_get_int64(value);
    json_object_put(status);
    return number;
}

TEST(it_follows_its_formula_and_is_hit_as_a_box)
{
    g_autoptr(Player) player = play(SLIDES, true);
    assert_int_equal(pixel_after(player, "set current 1", 0), ART_RED);
    assert_int_equal(pixel_after(player, "set current 2", 0), ART_GREEN);
    assert_int_equal(pixel_after(player, "set current 4", 0), COLOR_BLACK);
    assert_int_equal(pixel_after(player, "set current 3", 0), ART_BLUE);
    player_tap(player, (Point){59, 1}, 0);
    assert_int_equal(status_number(player, "/counters/taps"), 1);
}

TEST(a_file_that_is_replaced_is_new_when_it_next_comes_round)
{
    g_autoptr(Player) player = play(SLIDES, true);
    assert_int_equal(pixel_after(player, "set current 1", 0), ART_RED);
    assert_int_equal(pixel_after(player, "set current 2", 0), ART_GREEN);
    art_save("data/1.png", LIST("bbb"));
    assert_int_equal(pixel_after(player, "set current 1", 0), ART_BLUE);
}

static void assert_next_is_baked_ahead(const char *show)
{
    g_autoptr(Player) player = play(show, false);
    const size_t first = art_cache_bytes();
    pixel_after(player, "set current 1", 0);
    for (int tries = 0; art_cache_bytes() <= first && tries < 60000; tries++)
        g_usleep(1000);
    player_send(player, "set current 2", 0, NULL);
    assert_true(player_prepare(player, 0));
    assert_int_equal(status_number(player, "/art/waits"), 0);
}

TEST(the_next_row_and_the_next_page_are_baked_ahead)
{
    assert_next_is_baked_ahead(SLIDES);
    assert_next_is_baked_ahead(GRID);
}

TEST(a_grid_shows_a_folder_a_page_at_a_time)
{
    g_autoptr(Player) player = play(GRID, true);
    assert_int_equal(pixel_after(player, "set current 1", 0), ART_RED);
    assert_int_equal(pixel_after(player, "set current 1", 59), ART_GREEN);
    assert_int_equal(pixel_after(player, "set current 2", 0), ART_BLUE);
    assert_int_equal(pixel_after(player, "set current 2", 59), COLOR_BLACK);
}

TEST(check_proves_the_files_that_a_table_names)
{
    const char *const config = write_show(SLIDES);
    assert_int_equal(RUN_DIORAMA("check", config).status, 0);
    unlink(scratch_path("data/3.png"));
    scratch_write("data/2.png", "words");
    const Outcome outcome = RUN_DIORAMA("check", config);
    assert_contains(outcome.err, "t.csv:3: ");
    assert_contains(outcome.err, "t.csv:4: ");
    assert_contains(outcome.err, "3.png: No such file");
    assert_int_equal(outcome.status, 1);
}

TEST(a_name_may_be_put_together_and_a_file_may_have_braces)
{
    art_save("{1}.png", LIST("b"));
    g_autoptr(Player) player = play(
        STAGE "scenes = { a = { layers = ({ sprite = { file = '{1}.png'; size = (60, 20); }; }, "
              "{ sprite = 'data/{current}.png'; at = (0.5, 19.5); }); }; };",
        true);
    assert_int_equal(pixel_after(player, "set current 2", 0), ART_GREEN);
    assert_int_equal(pixel_after(player, "set current 9", 0), ART_BLUE);
    g_autoptr(Problems) problems = problems_new();
    player_list_faults(player, FAULTS_ALL, problems);
    assert_int_equal(problems->len, 1);
    assert_contains(problems->pdata[0], "data/9.png: No such file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_its_formula_and_is_hit_as_a_box),
        cmocka_unit_test(a_file_that_is_replaced_is_new_when_it_next_comes_round),
        cmocka_unit_test(a_grid_shows_a_folder_a_page_at_a_time),
        cmocka_unit_test(check_proves_the_files_that_a_table_names),
        cmocka_unit_test(a_name_may_be_put_together_and_a_file_may_have_braces),
        cmocka_unit_test(the_next_row_and_the_next_page_are_baked_ahead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
