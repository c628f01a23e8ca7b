/* `diorama ctl metrics`. tests/system/test_fleet.py gives them to Prometheus's own programs. */
#include "kiosk.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#define TEA "{ name = 'Tea'; weight = 1e9; stock = 5; }"
#define NOTHING "{ name = 'nothing'; weight = 1e-9; }"

static const char *metrics(const Kiosk *kiosk)
{
    const Outcome outcome = CTL(kiosk, "metrics");
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

static bool has(const Kiosk *kiosk, const char *part)
{
    return strstr(metrics(kiosk), part) != NULL;
}

static double value_of(const char *text, const char *name)
{
    g_autofree char *start = g_strdup_printf("\ndiorama_%s ", name);
    assert_contains(text, start);
    return g_ascii_strtod(strstr(text, start) + strlen(start), NULL);
}

static void assert_file_says_up(const char *path, int up)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_int_equal(value_of(text, "up"), up);
    assert_int_equal(strstr(text, "diorama_screen_on") != NULL, up);
}

TEST(they_follow_the_status_in_base_units)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, STILL_SHOW);
    CTL(kiosk, "send", "add score -3");
    CTL(kiosk, "volume", "60");
    const char *text = metrics(kiosk);
    assert_contains(text, "# TYPE diorama_frames_total counter\n");
    assert_contains(text, "# TYPE diorama_screen_on gauge\ndiorama_screen_on 1\n");
    assert_contains(text, "\ndiorama_scene_info{scene=\"shop\"} 1\n");
    assert_contains(text, "\ndiorama_show_value{counter=\"score\"} -3\n");
    assert_contains(text, "\ndiorama_volume_ratio 0.6\n");
    assert_int_equal(value_of(text, "state{state=\"playing\"}"), 1);
    assert_int_equal(value_of(text, "state{state=\"closed\"}"), 0);
    assert_int_equal(value_of(text, "store_failing") + value_of(text, "store_unreadable"), 0);
    await(fabs(value_of(metrics(kiosk), "frame_p99_seconds") * 1000 -
               g_ascii_strtod(kiosk_status(kiosk, "/frame_ms_p99"), NULL)) < 1e-6);
    assert_true(value_of(metrics(kiosk), "frame_p99_seconds") > 0);
}

TEST(a_broken_show_and_a_refused_reload_are_told_apart)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, "nonsense");
    assert_true(has(kiosk, "\ndiorama_state{state=\"error\"} 1\n"));
    assert_false(has(kiosk, "diorama_scene_info"));
    kiosk_write(kiosk, STILL_SHOW);
    CTL(kiosk, "reload");
    assert_int_equal(value_of(metrics(kiosk), "last_reload_failed"), 0);
    kiosk_write(kiosk, "nonsense");
    CTL(kiosk, "reload");
    const char *text = metrics(kiosk);
    assert_int_equal(value_of(text, "state{state=\"playing\"}"), 1);
    assert_int_equal(value_of(text, "last_reload_failed"), 1);
    assert_int_equal(value_of(text, "reloads_total"), 1);
}

TEST(a_prize_of_two_pools_is_counted_once)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk,
                "prizes = { a = (" TEA ", " NOTHING ");"
                "  b = ({ name = 'TEA'; weight = 1; stock = 5; }, " NOTHING "); };" STILL_SHOW);
    CTL(kiosk, "send", "draw a");
    await(has(kiosk, "gauge\ndiorama_prize_left{prize=\"Tea\"} 4\n# HELP"));
    assert_true(has(kiosk, "gauge\ndiorama_prize_stock{prize=\"Tea\"} 5\n# HELP"));
    assert_true(has(kiosk, "gauge\ndiorama_prize_won{prize=\"Tea\"} 1\n"
                           "diorama_prize_won{prize=\"nothing\"} 0\n# HELP"));
}

TEST(a_name_stays_inside_its_label)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk,
                "prizes = { a = ({ name = '55\\' télé\\\\\\n} 1'; weight = 1; }); };" STILL_SHOW);
    await(has(kiosk, "\ndiorama_prize_won{prize=\"55\\\" télé\\\\\\n} 1\"} 0\n"));
}

TEST(only_a_kiosk_with_shared_prizes_can_be_cut_off)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, "prizes = { a = (" TEA ", " NOTHING "); };" STILL_SHOW);
    assert_false(has(kiosk, "diorama_group"));
    kiosk_write(kiosk, "prizes = { a = ({ name = 'tv'; stock = 3; shared = true; }, " NOTHING
                       "); };" STILL_SHOW);
    assert_int_equal(CTL(kiosk, "reload").status, 0);
    await(has(kiosk, "\ndiorama_group_online 0\n"));
}

TEST(a_table_that_goes_bad_is_named)
{
    Kiosk *const kiosk = *state;
    g_autofree char *path = g_build_filename(kiosk->folder, "menu.json", NULL);
    assert_true(g_file_set_contents(path, "[{\"dish\": \"soup\"}]", -1, NULL));
    kiosk_start(kiosk, "tables = { menu = 'menu.json'; };" STILL_SHOW);
    assert_int_equal(value_of(metrics(kiosk), "table_failing{table=\"menu\"}"), 0);
    assert_true(g_file_set_contents(path, "[{", -1, NULL));
    await(value_of(metrics(kiosk), "table_failing{table=\"menu\"}") == 1);
}

TEST(a_damaged_store_leaves_the_other_figures)
{
    Kiosk *const kiosk = *state;
    g_autofree char *store = g_build_filename(kiosk->state, "diorama.db", NULL);
    assert_int_equal(g_mkdir_with_parents(store, 0700), 0);
    kiosk_start(kiosk, "prizes = { a = (" TEA ", " NOTHING "); };" STILL_SHOW);
    await(value_of(metrics(kiosk), "store_failing") == 1);
    const char *text = metrics(kiosk);
    assert_int_equal(value_of(text, "store_unreadable"), 1);
    assert_int_equal(value_of(text, "screen_on"), 1);
    assert_null(strstr(text, "diorama_prize"));
}

TEST(a_daemon_that_is_hung_or_gone_leaves_no_old_figures)
{
    Kiosk *const kiosk = *state;
    const char *const path = scratch_path("diorama.prom");
    kiosk_start(kiosk, STILL_SHOW);
    assert_int_equal(CTL(kiosk, "metrics", path).status, 0);
    assert_file_says_up(path, 1);
    struct stat first, second;
    stat(path, &first);

    kill(kiosk->pid, SIGSTOP);
    const Outcome hung = CTL(kiosk, "metrics", path);
    kill(kiosk->pid, SIGCONT);
    assert_int_equal(hung.status, 0);
    assert_file_says_up(path, 0);
    stat(path, &second);
    assert_int_not_equal(first.st_ino, second.st_ino);
    assert_int_equal(CTL(kiosk, "metrics", "/no/such/folder.prom").status, 1);

    kiosk_stop(kiosk, SIGTERM);
    const Outcome gone = CTL(kiosk, "metrics");
    assert_int_equal(gone.status, 1);
    assert_true(g_str_has_suffix(gone.out, "gauge\ndiorama_up 0\n"));
    assert_contains(gone.err, "not running");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KIOSK_TEST(they_follow_the_status_in_base_units),
        KIOSK_TEST(a_broken_show_and_a_refused_reload_are_told_apart),
        KIOSK_TEST(a_prize_of_two_pools_is_counted_once),
        KIOSK_TEST(a_name_stays_inside_its_label),
        KIOSK_TEST(only_a_kiosk_with_shared_prizes_can_be_cut_off),
        KIOSK_TEST(a_table_that_goes_bad_is_named),
        KIOSK_TEST(a_damaged_store_leaves_the_other_figures),
        KIOSK_TEST(a_daemon_that_is_hung_or_gone_leaves_no_old_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
