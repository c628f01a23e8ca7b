/* Versions of a real file, on a clock of the test's own. */
#include "tables.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/random.h"
#include "table/compare.h"
#include "table/follower.h"

#define MENU "name,size,price\nTea,s,2.50\nCake,l,3.25\nSoup,m,4.75\n"

typedef struct {
    TableSpec spec;
    TableFollower follower;
    int64_t now_usec;
} Till;

static void till_start(Till *till, const char *text)
{
    static const ColumnUse uses[] = {{.name = "name"}, {.name = "price", .as_number = true}};
    *till = (Till){
        .spec = {.source.path = scratch_write("menu.csv", text), .uses = uses, .use_count = 2}};
    till->spec.fingerprint = table_source_fingerprint(&till->spec.source);
    till->spec.first = table_source_read(&till->spec.source, NULL);
    table_follower_init(&till->follower, &till->spec);
}

static void till_finish(Till *till)
{
    table_follower_finish(&till->follower);
    table_unref(till->spec.first);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Till, till_finish)

/* Returns the good table once that long has passed. */
static const char *wait_for(Till *till, double seconds)
{
    for (const int64_t end_usec = till->now_usec + usec_from_seconds(seconds);
         till->now_usec < end_usec; till->now_usec += 100 * USEC_PER_MSEC)
        table_unref(table_follower_look(&till->follower, till->now_usec));
    return tables_spell(till->follower.good, "name price");
}

static const char *save(Till *till, const char *text, double seconds)
{
    /* A file's times are too coarse to tell apart saves that come this fast. */
    till->follower.read = till->follower.seen = 0;
    scratch_write("menu.csv", text);
    return wait_for(till, seconds);
}

TEST(a_whole_change_is_taken_at_once)
{
    g_auto(Till) till;
    till_start(&till, MENU);
    assert_string_equal(save(&till, "price,name\n3.25,Cake\n5,Soup\n", 0.2), "Cake|3.25;Soup|5");
    assert_null(till.follower.problem);
}

TEST(a_broken_file_leaves_the_last_good_table)
{
    static const char *const cases[][2] = {
        {"", "is blank"},
        {"name,size,pri", "no column \"price\""},
        {"name,size,price", "half-written"},
        {"name,size,price\nTea,s,2.50\nCa", "half-written"},
        {"name,size,price\nTea,s,2.50\nCake,l,3", "half-written"},
        {"name,size,price\nTea,s,2.50\nCake,l,3.25\nSoup,m,4.", "half-written"},
        {"name,size,price\n\"Tea,s,2\n", "quote"},
        {"name,size,price\nTea,s,#REF!\n", "menu.csv:2: the show reads \"price\" as a number"},
    };
    g_auto(Till) till;
    till_start(&till, MENU);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_string_equal(save(&till, cases[i][0], 10), "Tea|2.50;Cake|3.25;Soup|4.75");
        assert_contains(till.follower.problem, cases[i][1]);
    }
    remove(till.spec.source.path);
    assert_string_equal(wait_for(&till, 10), "Tea|2.50;Cake|3.25;Soup|4.75");
    assert_contains(till.follower.problem, "No such file");
    save(&till, MENU, 0.2);
    assert_null(till.follower.problem);
}

TEST(rows_that_are_really_deleted_go_within_two_seconds)
{
    g_auto(Till) till;
    till_start(&till, MENU);
    assert_string_equal(save(&till, "name,size,price\nTea,s,2.50\nCake,l,3.25", 1.7),
                        "Tea|2.50;Cake|3.25");
    assert_string_equal(save(&till, "name,size,price\n", 1.2), "Tea|2.50;Cake|3.25");
    assert_string_equal(wait_for(&till, 0.5), "");
    assert_null(till.follower.problem);
}

TEST(a_till_that_keeps_saving_can_still_drop_a_row)
{
    g_auto(Till) till;
    till_start(&till, MENU);
    save(&till, "name,size,price\nTea,s,1\n", 1);
    save(&till, "name,size,price\nTea,s,2\n", 1);
    assert_string_equal(save(&till, "name,size,price\nTea,s,3\n", 0.2), "Tea|3");
}

TEST(a_short_file_is_not_taken_while_its_writer_has_it_open)
{
    g_auto(Till) till;
    till_start(&till, MENU);
    till.follower.writer = WRITER_BUSY;
    assert_string_equal(save(&till, "name,size,price\n", 60), "Tea|2.50;Cake|3.25;Soup|4.75");
    till.follower.writer = WRITER_DONE;
    assert_string_equal(wait_for(&till, 0.1), "");
}

TEST(a_file_cut_at_any_byte_for_a_second_is_never_seen)
{
    g_auto(Till) till;
    till_start(&till, MENU);
    for (size_t length = 0; length < strlen(MENU); length++) {
        g_autofree char *cut = g_strndup(MENU, length);
        assert_string_equal(save(&till, cut, 1.2), "Tea|2.50;Cake|3.25;Soup|4.75");
        save(&till, MENU, 0.2);
    }
}

static void assert_matches(const char *before_text, const char *now_text, const int *expected)
{
    g_autoptr(Table) before = tables_parse("a.csv", before_text);
    g_autoptr(Table) now = tables_parse("a.csv", now_text);
    g_autofree int *matches = table_match_rows(before, now);
    assert_memory_equal(matches, expected, now->row_count * sizeof *matches);
}

TEST(a_row_is_known_by_its_cells_or_its_key)
{
    assert_matches(MENU, "name,price\nPie,2.50\nSoup,9\nTea,2.50\n", (int[]){-1, 2, 0});
    assert_matches("no,kind,name\n1,hot,Tea\n2,hot,Soup\n", "no,kind,name\n1,hot,Soup\n",
                   (int[]){1});
    assert_matches("name,id\nTea,1\nPie,2\n", "name,id\nTart,2\nTea,3\n", (int[]){1, -1});
    assert_matches("face\ncat\ndog\ncat\n", "face\ndog\ncat\ncat\ncat\n", (int[]){1, 0, 2, -1});
}

TEST(rows_are_known_again_however_they_are_moved_and_repriced)
{
    enum {
        COUNT = 30
    };
    for (uint64_t seed = 1; seed <= 100; seed++) {
        Random random = {seed};
        g_autoptr(GString) before = g_string_new("price,name\n");
        g_autoptr(GString) now = g_string_new("name,price\n");
        int expected[COUNT] = {0}, count = 0;
        for (int i = 0; i < COUNT; i++) {
            const int item = (i * 7 + (int)seed) % (2 * COUNT);
            g_string_append_printf(before, "%u,item %d\n", random_below(&random, 3), i);
            if (random_below(&random, 4) == 0)
                continue;
            g_string_append_printf(now, "item %d,%u\n", item, random_below(&random, 3));
            expected[count++] = item < COUNT ? item : -1;
        }
        assert_matches(before->str, now->str, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_change_is_taken_at_once),
        cmocka_unit_test(a_broken_file_leaves_the_last_good_table),
        cmocka_unit_test(rows_that_are_really_deleted_go_within_two_seconds),
        cmocka_unit_test(a_till_that_keeps_saving_can_still_drop_a_row),
        cmocka_unit_test(a_short_file_is_not_taken_while_its_writer_has_it_open),
        cmocka_unit_test(a_file_cut_at_any_byte_for_a_second_is_never_seen),
        cmocka_unit_test(a_row_is_known_by_its_cells_or_its_key),
        cmocka_unit_test(rows_are_known_again_however_they_are_moved_and_repriced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
