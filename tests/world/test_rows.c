/* Tables in formulas, and layers with `each`. */
#include "rig.h"

#include <string.h>

#include "../show/show_support.h"
#include "../table/tables.h"
#include "table/compare.h"
#include "world/tables.h"

#define MENU "Name,Shelf,Price (£)\nTea,1,2.5\nPie,2,4\nJam,1,3\nBun,1,1\nHam,2,6\n"
#define LABEL "sprite = { text = '{name}'; }; "

/* A show of one scene on a 400x200 stage, with the table `menu` and the counter `n`. */
static Rig *shop(const char *csv, const char *scene)
{
    g_autofree char *text = g_strdup_printf("stage = { size = (400, 200); }; tables = { menu = "
                                            "'%s'; }; counters = { n = 1; language = 0; };"
                                            "scenes = { shop = { %s }; };",
                                            scratch_write("menu.csv", csv), scene);
    return rig_new(text);
}

static void rewrite(Rig *rig, const char *before_csv, const char *csv)
{
    g_autoptr(Table) before = tables_parse("menu.csv", before_csv);
    g_autoptr(Table) now = tables_parse("menu.csv", csv);
    g_autofree int *earlier_rows = table_match_rows(before, now);
    world_set_table(rig->world, 0, now, earlier_rows);
    rig->snapshot = world_snapshot(rig->world);
}

/* What a layer's objects say, in drawing order. Valid until the next call. */
static const char *texts(const Rig *rig, int layer)
{
    static char all[LIMIT_TEXT_BYTES];
    *all = '\0';
    for (int i = 0; i < rig_count(rig, layer); i++) {
        char text[LIMIT_TEXT_BYTES];
        const Figure figure = rig_figure(rig, layer, i);
        world_format_text(rig->world, &figure, text);
        g_strlcat(all, i ? " " : "", sizeof all);
        g_strlcat(all, text, sizeof all);
    }
    return all;
}

TEST(a_formula_reads_cells_and_counts)
{
    g_autoptr(Rig) rig =
        shop("code;Title 0;Title 1;price\n007;Cat;Chat;2,50\n{n};Dog;;1\n",
             "layers = ({ sprite = { text = '{menu[n].code}|{menu[n].TITLE}|{menu[n].price * "
             "3}|{count(menu)}'; }; });");
    assert_string_equal(texts(rig, 0), "007|Cat|7.5|2");
    rig_send(rig, "set language 1");
    assert_string_equal(texts(rig, 0), "007|Chat|7.5|2");
    rig_send(rig, "set n {menu[2].price + 1}");
    assert_string_equal(texts(rig, 0), "{n}|Dog|3|2");
    rig_send(rig, "set n 3");
    assert_string_equal(texts(rig, 0), "||0|2");
}

TEST(a_grid_has_no_gaps_and_pages_wrap)
{
    g_autoptr(Rig) rig =
        shop(MENU, "layers = ({ name = 'list'; each = 'menu'; where = '{price != 4}';"
                   "  grid = (3, 1); page = '{n}'; area = (100, 0, 300, 100);"
                   "  sprite = { text = '{name}{row}'; }; },"
                   "{ sprite = { text = '{count(list)} {list.name}'; }; });");
    assert_string_equal(texts(rig, 0), "Tea1 Jam3 Bun4");
    assert_string_equal(texts(rig, 1), "4 Tea");
    assert_at(rig_figure(rig, 0, 1), 250, 50);
    rig_send(rig, "set n 2");
    assert_string_equal(texts(rig, 0), "Ham5");
    assert_at(rig_figure(rig, 0, 0), 150, 50);
    rig_send(rig, "set n 3");
    assert_string_equal(texts(rig, 0), "Tea1 Jam3 Bun4");
    rig_send(rig, "set n 0");
    assert_string_equal(texts(rig, 0), "Ham5");
}

TEST(a_name_is_a_counter_of_the_object_then_a_column_then_one_of_the_show)
{
    g_autoptr(Rig) rig =
        shop("n,x,k\n5,60,7\n",
             "layers = ({ each = 'menu'; counters = { k = 9; };"
             "  at = ('{x}', '{n}'); on_tap = 'add n {n}'; sprite = { text = '{k} {n}'; }; },"
             "{ sprite = { text = '{n}'; }; });");
    assert_string_equal(texts(rig, 0), "9 5");
    assert_at(rig_figure(rig, 0, 0), 60, 5);
    assert_string_equal(texts(rig, 1), "1");
    rig_tap(rig, 60, 5);
    assert_string_equal(texts(rig, 1), "6");
}

TEST(rows_that_stay_keep_their_objects_and_states)
{
    g_autoptr(Rig) rig = shop(
        MENU, "on_enter = 'add starts 1'; layers = ({ each = 'menu'; grid = (4, 2);"
              "  where = '{shelf <= n}'; states = { plain = { " LABEL "on_tap = 'state picked'; };"
              "  picked = { sprite = { text = '{name}={price}'; }; }; }; });");
    rig_tap(rig, 150, 50);
    assert_string_equal(texts(rig, 0), "Tea Jam=3 Bun");
    const uint64_t jam = rig_figure(rig, 0, 1).id;
    rig_send(rig, "set n 2");
    assert_string_equal(texts(rig, 0), "Tea Pie Jam=3 Bun Ham");
    assert_at(rig_figure(rig, 0, 2), 250, 50);
    assert_at(rig_figure(rig, 0, 4), 50, 150);
    rewrite(rig, MENU, "price,shelf,name\n9,1,Jam\n1,1,Egg\n2.5,1,Tea\n");
    assert_string_equal(texts(rig, 0), "Jam=9 Egg Tea");
    assert_int_equal(rig_figure(rig, 0, 0).id, jam);
    assert_at(rig_figure(rig, 0, 0), 50, 50);
    assert_int_equal(rig_counter(rig, "starts"), 1);
}

TEST(a_removed_object_leaves_its_cell_empty)
{
    g_autoptr(Rig) rig =
        shop(MENU, "on_change = ('{count(list) == 4}', 'add seen 1'); layers = ({ name = 'list';"
                   "  each = 'menu'; grid = (5, 1); " LABEL "on_tap = 'remove'; });");
    rig_tap(rig, 120, 100);
    assert_int_equal(rig_counter(rig, "seen"), 1);
    rewrite(rig, MENU, MENU);
    assert_string_equal(texts(rig, 0), "Tea Jam Bun Ham");
    assert_at(rig_figure(rig, 0, 1), 200, 100);
}

TEST(a_count_is_fresh_within_a_list_of_actions)
{
    g_autoptr(Rig) rig =
        shop(MENU, "on_tap = ('set n 2', 'set found {count(list)}');"
                   "layers = ({ name = 'list'; each = 'menu'; where = '{shelf == n}'; });");
    rig_tap(rig, 1, 1);
    assert_int_equal(rig_counter(rig, "found"), 2);
}

TEST(a_shuffle_is_fair_and_rows_follow_it)
{
    enum {
        ROUNDS = 1000
    };
    int tea_at[5] = {0};
    g_autoptr(Rig) rig = shop(MENU, "layers = ({ each = 'menu'; grid = (5, 1);"
                                    "  sprite = { text = '{name}{menu[row].name == name}'; }; });");
    const uint64_t tea = rig_figure(rig, 0, 0).id;
    for (int round = 0; round < ROUNDS; round++) {
        rig_send(rig, "shuffle menu");
        const int place = (int)(strstr(texts(rig, 0), "Tea1") - texts(rig, 0)) / 5;
        assert_null(strchr(texts(rig, 0), '0'));
        assert_int_equal(rig_figure(rig, 0, place).id, tea);
        assert_at(rig_figure(rig, 0, place), 40 + 80 * place, 100);
        tea_at[place]++;
    }
    for (int place = 0; place < 5; place++)
        assert_in_range(tea_at[place], 150, 250);
    g_autofree char *order = g_strconcat(texts(rig, 0), " Egg1", NULL);
    rewrite(rig, MENU, "name\nEgg\nTea\nPie\nJam\nBun\nHam\n");
    rig_send(rig, "set n 1");
    assert_true(g_str_has_prefix(order, texts(rig, 0)));
}

TEST(arrivals_take_the_rows_in_turn)
{
    g_autoptr(Rig) rig =
        shop(MENU, "layers = ({ type = 'rain'; each = 'menu'; where = '{shelf == n}'; " LABEL
                   "  rate = 1; speed = 1; gravity = 0; },"
                   "{ type = 'crowd'; each = 'menu'; where = '{shelf == n}'; " LABEL
                   "  count = 3; filled = true; interval = 100; });");
    rig_run_to(rig, 3.5);
    assert_string_equal(texts(rig, 0), "Tea Jam Bun Tea");
    rig_send(rig, "set n 2");
    assert_string_equal(rig_figure(rig, 1, 0).state->name, "leave");
    rig_run_to(rig, 6.5);
    assert_string_equal(texts(rig, 0), "Pie Ham Pie");
    assert_int_equal(rig_count(rig, 1), 0);
    rewrite(rig, MENU, "name,shelf\nHam,2\n");
    assert_string_equal(texts(rig, 0), "Ham");
    rig_send(rig, "set n 3");
    rig_run_to(rig, 10);
    assert_int_equal(rig_count(rig, 0), 0);
}

TEST(what_is_spawned_reads_the_same_row)
{
    g_autofree char *text = g_strdup_printf(
        "tables = { menu = '%s'; }; actors = { tag = { sprite = { text = '{name} {row}'; }; }; };"
        "scenes = { shop = { layers = ({ each = 'menu'; grid = (2, 1); area = (0, 0, 400, "
        "200); " LABEL "on_tap = 'spawn tag'; }); }; };",
        scratch_write("menu.csv", MENU));
    g_autoptr(Rig) rig = rig_new(text);
    rig_tap(rig, 300, 100);
    assert_string_equal(texts(rig, 0), "Tea Pie Pie 2");
}

TEST(pages_turn_with_time_fade_and_sleep_between)
{
    g_autoptr(Rig) rig = shop(MENU, "layers = ({ each = 'menu'; page = '{1 + floor(elapsed / 6)}';"
                                    "  transition = '{n}'; " LABEL "on_tap = 'set n {row}'; });");
    assert_near(rig_figure(rig, 0, 0).alpha, 1);
    assert_true(rig->snapshot.steady_until_usec > 5900 * USEC_PER_MSEC);
    rig_run_to(rig, 6.5);
    assert_string_equal(texts(rig, 0), "Tea Pie");
    assert_near(rig_figure(rig, 0, 0).alpha, 0.875);
    assert_near(rig_figure(rig, 0, 1).alpha, 0.5);
    rig_run_to(rig, 7);
    assert_string_equal(texts(rig, 0), "Pie");
    assert_true(rig->snapshot.steady_until_usec > 11900 * USEC_PER_MSEC);
    rig_run_to(rig, 31.5);
    assert_string_equal(texts(rig, 0), "Tea");
}

/* Each is 100 px wide, with 20 between. */
#define TICKER                                                                                     \
    "type = 'ticker'; each = 'menu'; speed = '{n * 60}'; spacing = 20; sprite = { text = "         \
    "'{name}'; size "                                                                              \
    "= (100, 20); }; "

TEST(a_ticker_runs_its_rows_end_to_end_for_ever)
{
    g_autoptr(Rig) rig = shop(MENU, "layers = ({ " TICKER "}, { " TICKER "from = 'left'; });");
    assert_string_equal(texts(rig, 0), "Tea Pie Jam Bun");
    assert_at(rig_figure(rig, 0, 0), 50, 100);
    assert_at(rig_figure(rig, 1, 1), 230, 100);
    /* The five take ten seconds to go by. */
    rig_run_to(rig, 607);
    assert_string_equal(texts(rig, 0), "Bun Ham Tea Pie");
    for (int i = 0; i < 4; i++) {
        assert_float_equal(rig_figure(rig, 0, i).at.x, -10 + 120 * i, 0.1);
        assert_float_equal(rig_figure(rig, 1, i).at.x, 410 - 120 * i, 0.1);
    }
}

TEST(a_ticker_does_not_jump_when_its_rows_change)
{
    g_autoptr(Rig) rig = shop(MENU, "layers = ({ " TICKER "});");
    rewrite(rig, MENU, "name\nEgg\nPie\nBun\n");
    assert_string_equal(texts(rig, 0), "Pie Bun");
    assert_at(rig_figure(rig, 0, 0), 170, 100);
    assert_at(rig_figure(rig, 0, 1), 410, 100);
    rewrite(rig, "name\nEgg\nPie\nBun\n", "name\n");
    rig_run_to(rig, 1);
    assert_true(rig->snapshot.steady_until_usec > 100 * USEC_PER_SEC);
    rewrite(rig, "name\n", MENU);
    assert_int_equal(rig_count(rig, 0), 1);
    assert_at(rig_figure(rig, 0, 0), 450, 100);
}

TEST(an_overlay_keeps_its_rows_from_scene_to_scene)
{
    g_autoptr(Rig) rig = rig_new(
        "tables = { t = ({ name = 'a'; }, { name = 'b'; }, { name = 'c'; }); };"
        "overlay = ({ each = 't'; where = '{row > elapsed}'; " LABEL "});"
        "scenes = { one = { duration = 2.5; }; two = { layers = ({ each = 't'; " LABEL "}); }; };");
    rig_run_to(rig, 2.4);
    assert_string_equal(texts(rig, 0), "c");
    const uint64_t id = rig_figure(rig, 0, 0).id;
    rig_run_to(rig, 2.6);
    assert_string_equal(texts(rig, 1), "a b c");
    assert_int_equal(rig_figure(rig, 1, 2).id, id);
}

TEST(an_empty_table_may_fill_later)
{
    g_autoptr(Rig) rig = shop(
        "", "layers = ({ each = 'menu'; where = '{shelf == 2}'; grid = (2, 2); page = '{n}'; " LABEL
            "});");
    assert_int_equal(rig_count(rig, 0), 0);
    rewrite(rig, "", MENU);
    assert_string_equal(texts(rig, 0), "Pie Ham");
}

static char *random_stock(Random *random)
{
    GString *csv = g_string_new("name,shelf\n");
    const uint32_t first = random_below(random, 26);
    for (uint32_t i = 0; i < 26; i++) {
        if (random_below(random, 3))
            g_string_append_printf(csv, "%c,%u\n", 'a' + (first + 3 * i) % 26,
                                   random_below(random, 2));
    }
    return g_string_free(csv, false);
}

TEST(after_any_changes_the_grid_is_as_a_fresh_one)
{
    static const char scene[] =
        "layers = ({ each = 'menu'; where = '{shelf == n % 2}'; grid = (2, 2);"
        "  page = '{floor(n / 2)}'; transition = 0.5; " LABEL "});";
    Random random = {1};
    g_autofree char *csv = random_stock(&random);
    g_autoptr(Rig) rig = shop(csv, scene);
    for (int round = 1; round <= 40; round++) {
        g_autofree char *before = csv;
        g_autofree char *choice = g_strdup_printf("set n %u", random_below(&random, 9));
        csv = random_stock(&random);
        rig_send(rig, choice);
        rig_run_to(rig, round - 0.75);
        rewrite(rig, before, csv);
        rig_run_to(rig, round);

        g_autoptr(Rig) fresh = shop(csv, scene);
        rig_send(fresh, choice);
        g_autofree char *expected = g_strdup(texts(fresh, 0));
        assert_string_equal(texts(rig, 0), expected);
        for (int i = 0; i < rig_count(rig, 0); i++)
            assert_at(rig_figure(rig, 0, i), rig_figure(fresh, 0, i).at.x,
                      rig_figure(fresh, 0, i).at.y);
    }
}

TEST(mistakes_are_found_at_load)
{
    static const char *const cases[][2] = {
        {"{ each = 'menus'; }", "did you mean \"menu\""},
        {"{ each = 'menu'; sprite = { text = '{prise}'; }; }", "did you mean \"price\""},
        {"{ sprite = { text = '{menu[1].prise}'; }; }", "did you mean \"price\""},
        {"{ sprite = { text = '{menus[1].price}'; }; }", "did you mean \"menu\""},
        {"{ each = 'menu'; }, { sprite = { text = '{price}'; }; }", "there is no row here"},
        {"{ sprite = { text = '{price}'; }; }", "each = \"menu\""},
        {"{ each = 'menu'; sprite = { text = '{name * 2}'; }; }",
         "menu.csv:2: the show reads \"name\" as a number"},
        {"{ each = 'menu'; where = '{random(0, 1)}'; }", "random()"},
        {"{ each = 'menu'; where = '{hp > 0}'; }", "needs an object"},
        {"{ each = 'menu'; page = '{price}'; }", "price"},
        {"{ each = 'menu'; count = 3; }", "\"count\""},
        {"{ each = 'menu'; grid = (2, 2); at = (0, 0); }", "\"area\""},
        {"{ each = 'menu'; grid = (300, 300); }", "65536"},
        {"{ grid = (2, 2); }", "needs \"each\""},
        {"{ on_tap = 'shuffle menus'; }", "did you mean \"menu\""},
    };
    scratch_write("menu.csv", MENU);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf(
            "tables = { menu = 'menu.csv'; }; scenes = { a = { layers = (%s); }; };", cases[i][0]);
        assert_contains(show_test_refusal(text), cases[i][1]);
    }
}

TEST(a_grid_may_be_worked_out_as_its_scene_begins)
{
    g_autoptr(Rig) rig =
        rig_new("tables = { t = ({ a = 1; }, { a = 2; }, { a = 3; }); };"
                "counters = { spare = 0; };"
                "scenes = { s = { layers = ({ each = 't'; sprite = 'dot'; area = (0, 0, 600, 100);"
                "                             grid = ('{count(t) - spare}', 1); }); }; };");
    assert_int_equal(rig_count(rig, 0), 3);
    assert_at(rig_figure(rig, 0, 2), 500, 50);
    rig_send(rig, "set spare 9");
    rig_send(rig, "scene s");
    assert_int_equal(rig_count(rig, 0), 1);
    assert_at(rig_figure(rig, 0, 0), 300, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_formula_reads_cells_and_counts),
        cmocka_unit_test(a_grid_has_no_gaps_and_pages_wrap),
        cmocka_unit_test(a_name_is_a_counter_of_the_object_then_a_column_then_one_of_the_show),
        cmocka_unit_test(rows_that_stay_keep_their_objects_and_states),
        cmocka_unit_test(a_removed_object_leaves_its_cell_empty),
        cmocka_unit_test(a_count_is_fresh_within_a_list_of_actions),
        cmocka_unit_test(a_shuffle_is_fair_and_rows_follow_it),
        cmocka_unit_test(arrivals_take_the_rows_in_turn),
        cmocka_unit_test(what_is_spawned_reads_the_same_row),
        cmocka_unit_test(pages_turn_with_time_fade_and_sleep_between),
        cmocka_unit_test(a_ticker_runs_its_rows_end_to_end_for_ever),
        cmocka_unit_test(a_ticker_does_not_jump_when_its_rows_change),
        cmocka_unit_test(an_overlay_keeps_its_rows_from_scene_to_scene),
        cmocka_unit_test(an_empty_table_may_fill_later),
        cmocka_unit_test(after_any_changes_the_grid_is_as_a_fresh_one),
        cmocka_unit_test(mistakes_are_found_at_load),
        cmocka_unit_test(a_grid_may_be_worked_out_as_its_scene_begins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
