/* A promotion in the real daemon: kills, a store that stalls or breaks, and staff at the till. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#include "../daemon/kiosk.h"
#include "shop.h"

#define PRIZES(kiosk, ...) RUN_DIORAMA("prizes", "--state", (kiosk)->state, __VA_ARGS__)
#define PROMOTION(more_for_won)                                                                    \
    SMALL_STAGE "prizes = { lucky = ({ name = 'coffee'; stock = 2; scene = 'won'; },"              \
                "                    { name = 'nothing'; weight = 0; scene = 'lost'; }); };"       \
                "scenes = { play = { layers = (" SPINNER "); }; lost = { };"                       \
                "           won = { background = 'white'; " more_for_won " }; };"

static int64_t count_wins(const Kiosk *kiosk, const char *condition)
{
    g_autofree char *sql = g_strconcat("SELECT count(*) FROM wins WHERE ", condition, NULL);
    return shop_sql(kiosk->state, sql);
}

static void draw(const Kiosk *kiosk, const char *expected_scene)
{
    assert_int_equal(CTL(kiosk, "send", "scene play").status, 0);
    assert_int_equal(CTL(kiosk, "send", "draw lucky").status, 0);
    kiosk_await(kiosk, "/scene", expected_scene);
    await(count_wins(kiosk, "NOT shown") == 0);
}

static void a_win_that_never_reached_the_screen_comes_back_once(void **state)
{
    Kiosk *kiosk = *state;
    kiosk_start(kiosk, PROMOTION("transition = 600;"));
    kiosk_ask(kiosk, "send draw lucky");
    kiosk_await(kiosk, "/scene", "won");
    kiosk_stop(kiosk, SIGKILL);
    assert_int_equal(count_wins(kiosk, "NOT shown"), 1);

    kiosk_start(kiosk, PROMOTION(""));
    kiosk_await(kiosk, "/scene", "won");
    await(count_wins(kiosk, "shown") == 1);
    assert_int_equal(CTL(kiosk, "send", "scene play").status, 0);
    await(shop_sql(kiosk->state, "SELECT count(*) FROM open_wins") == 0);
    kiosk_stop(kiosk, SIGKILL);

    kiosk_start(kiosk, NULL);
    kiosk_await_frames(kiosk, 10);
    assert_string_equal(kiosk_status(kiosk, "/scene"), "play");
    draw(kiosk, "won");
    draw(kiosk, "lost");
    assert_int_equal(count_wins(kiosk, "label = 'coffee'"), 2);
}

static void frames_go_on_while_a_draw_waits_for_the_store(void **state)
{
    Kiosk *kiosk = *state;
    kiosk_start(kiosk, PROMOTION(""));
    await(strstr(PRIZES(kiosk, "list").out, "coffee"));
    sqlite3 *rival;
    assert_int_equal(sqlite3_open(shop_file(kiosk->state), &rival), SQLITE_OK);
    await(sqlite3_exec(rival, "BEGIN EXCLUSIVE", NULL, NULL, NULL) == SQLITE_OK);

    kiosk_ask(kiosk, "send draw lucky");
    kiosk_await_frames(kiosk, 10);
    assert_string_equal(kiosk_status(kiosk, "/scene"), "play");
    sqlite3_close(rival);
    kiosk_await(kiosk, "/scene", "won");
}

static void a_restock_at_the_till_reaches_the_next_draw(void **state)
{
    Kiosk *kiosk = *state;
    kiosk_start(kiosk, PROMOTION(""));
    draw(kiosk, "won");
    draw(kiosk, "won");
    draw(kiosk, "lost");
    assert_contains(PRIZES(kiosk, "restock", "lucky", "coffee", "1").out, "1 left");
    draw(kiosk, "won");
    draw(kiosk, "lost");
}

static void prizes_come_back_when_a_damaged_store_is_moved_away(void **state)
{
    Kiosk *kiosk = *state;
    assert_int_equal(g_mkdir_with_parents(kiosk->state, 0700), 0);
    assert_true(g_file_set_contents(shop_file(kiosk->state), "This was a store.", -1, NULL));
    kiosk_start(kiosk, PROMOTION(""));
    kiosk_await(kiosk, "/store/state", "failing");
    assert_contains(kiosk_status(kiosk, "/store/error"), "is damaged");
    assert_contains(kiosk_log(kiosk), "is damaged");
    kiosk_ask(kiosk, "send draw lucky");
    kiosk_await(kiosk, "/scene", "lost");

    assert_int_equal(g_rename(shop_file(kiosk->state), scratch_path("damaged.db")), 0);
    draw(kiosk, "won");
    kiosk_await(kiosk, "/store/state", "ok");
}

#define SPELT(name)                                                                                \
    SMALL_STAGE "prizes = { lucky = ({ " name " stock = 1; scene = 'won'; },"                      \
                " { name = 'nothing'; weight = 0; scene = 'lost'; }); }; scenes = { play = { }; "  \
                "won = { }; lost = { }; };"

static void a_doubtful_edit_is_refused_or_at_boot_held_back(void **state)
{
    Kiosk *kiosk = *state;
    kiosk_start(kiosk, SPELT("name = 'cofee';"));
    draw(kiosk, "won");
    kiosk_ask(kiosk, "send scene play");
    kiosk_write(kiosk, SPELT("name = 'coffee';"));
    const Outcome refused = CTL(kiosk, "reload");
    assert_int_equal(refused.status, 1);
    assert_contains(refused.err, "add was = \"cofee\"");

    kiosk_stop(kiosk, SIGTERM);
    kiosk_start(kiosk, NULL);
    draw(kiosk, "lost");
    assert_contains(kiosk_status(kiosk, "/store/held_back/0"), "add was = \"cofee\"");
    kiosk_ask(kiosk, "send scene play");
    kiosk_write(kiosk, SPELT("name = 'coffee'; was = 'cofee';"));
    assert_int_equal(CTL(kiosk, "reload").status, 0);
    draw(kiosk, "lost");
    assert_null(strstr(kiosk_status(kiosk, "/store"), "held_back"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KIOSK_TEST(a_win_that_never_reached_the_screen_comes_back_once),
        KIOSK_TEST(frames_go_on_while_a_draw_waits_for_the_store),
        KIOSK_TEST(a_restock_at_the_till_reaches_the_next_draw),
        KIOSK_TEST(prizes_come_back_when_a_damaged_store_is_moved_away),
        KIOSK_TEST(a_doubtful_edit_is_refused_or_at_boot_held_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
