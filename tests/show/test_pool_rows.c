/* Prizes from a spreadsheet. */
#include "../support/support.h"

#include "show/show.h"
#include "table/follower.h"

static const char *write_show(const char *csv, const char *pool)
{
    g_autofree char *text =
        g_strdup_printf("tables = { gifts = \"gifts.csv\"; };"
                        "prizes = { lucky = %s; }; counters = { language = 0; };"
                        "scenes = { s = { }; won = { }; lost = { }; };",
                        pool);
    scratch_write("gifts.csv", csv);
    return scratch_write("show.conf", text);
}

TEST(each_row_is_a_prize_and_the_entry_fills_its_empty_cells)
{
    const char *path =
        write_show("\xef\xbb\xbfName;Label_0;Label_1;Weight;STOCK;Per day;Paced;Scene;Picture\r\n"
                   "007;Tea {hot};Thé;2,5;10;4;TRUE;;tea.png\r\n"
                   "none;Sorry;;;;;;lost;\r\n",
                   "({ name = \"first\"; }, { each = \"gifts\"; scene = \"won\"; weight = 7; })");
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load(path, problems);
    problems_print(problems);
    assert_non_null(show);
    assert_int_equal(show->pools[0].prize_count, 3);
    const Prize *tea = &show->pools[0].prizes[1], *none = tea + 1;
    assert_string_equal(tea->name, "007");
    assert_string_equal(tea->labels[0], "Tea {hot}");
    assert_string_equal(tea->labels[1], "Thé");
    assert_true(tea->weight == 2.5 && tea->stock == 10 && tea->per_day == 4 && tea->paced);
    assert_int_equal(tea->scene, show_find_scene(show, "won"));
    assert_string_equal(none->labels[1], "Sorry");
    assert_true(none->weight == 7 && none->stock == PRIZE_UNLIMITED && !none->paced);
    assert_int_equal(none->scene, show_find_scene(show, "lost"));

    /* What a wheel shows must stay what is drawn, so both change together, at a reload. */
    assert_null(show->tables[0].source.path);
    assert_true(g_strv_contains(show->files, scratch_path("gifts.csv")));
}

TEST(weights_may_be_percentages)
{
    const char *path =
        write_show("Name;Weight;Stock\r\ntea;2,5 %;3\r\nnone;97.50%;\r\n", "{ each = \"gifts\"; }");
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load(path, problems);
    assert_non_null(show);
    assert_true(show->pools[0].prizes[0].weight == 2.5 && show->pools[0].prizes[1].weight == 97.5);
}

TEST(a_mistake_is_refused_with_its_line_in_the_spreadsheet)
{
    static const char *const cases[][2] = {
        {"name,stock\nnone,\ntea,lots\n", "gifts.csv:3: \"stock\" must be a number or an empty"},
        {"name,stock\nnone,\ntea,5%\n", "gifts.csv:3: \"stock\" must be a number"},
        {"name;stock;weight\nnone;;1,250%\n", "gifts.csv:2: \"weight\" must be a number"},
        {"name,stock,paced\nnone,,x\n", "gifts.csv:2: \"paced\" must be yes, no"},
        {"name,stock\nnone,\ntea,-1\n", "gifts.csv:3: \"stock\" must be"},
        {"name,stock\nnone,\ntea,1\ntea,2\n",
         "gifts.csv:4: \"tea\" is in the pool \"lucky\" twice"},
        {"name,stock\nnone,\n,5\n", "gifts.csv:3: a prize needs \"name\""},
        {"name,stok,per_day\ntea,1,\nnone,,\n", "did you mean \"stock\"?"},
        {"name,quantity\ntea,1\nnone,\n", "add a column \"stock\""},
        {"name,stock,Stock\ntea,,1\nnone,,\n", "stock"},
        {"name,stock\ntea,1\n", "needs an unlimited entry"},
        {"name,stock\n", "needs an unlimited entry"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Outcome outcome =
            RUN_DIORAMA("check", write_show(cases[i][0], "{ each = \"gifts\"; }"));
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.err, cases[i][1]);
    }
    assert_contains(RUN_DIORAMA("check", write_show("name\n", "{ each = \"gift\"; }")).err,
                    "did you mean \"gifts\"?");
    assert_contains(RUN_DIORAMA("check", write_show("name\n", "{ each = 3; }")).err,
                    "\"each\" must be");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_is_a_prize_and_the_entry_fills_its_empty_cells),
        cmocka_unit_test(weights_may_be_percentages),
        cmocka_unit_test(a_mistake_is_refused_with_its_line_in_the_spreadsheet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
