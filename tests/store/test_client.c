/* What a show asks of the store, from the touch to the disk and back to the frame. */
#include <errno.h>
#include <string.h>

#include "booth.h"

#define TEXT(text) "layers = ({ sprite = { text = '" text "'; }; });"
#define RESULT TEXT("{prize} {prize_code}")
#define POOL(pool, more)                                                                           \
    "prizes = { " pool " = ({ name = 'coffee'; stock = 9; " more " },"                             \
    " { name = 'nothing'; weight = 0; }); };"
#define COFFEE(more) POOL("lucky", more)
#define PLAY "play = { on_tap = 'draw lucky'; };"
#define SIMPLE(won) COFFEE("scene = 'won';") "scenes = { " PLAY " won = { " RESULT won " }; };"
#define STAYING COFFEE("") "scenes = { play = { on_tap = 'draw lucky'; " RESULT " }; };"
#define SPENT "wins WHERE returned_at ISNULL"
#define SHOWN "wins WHERE shown"

#define BOOTH(show)                                                                                \
    g_auto(Booth) booth = {0};                                                                     \
    booth_open(&booth, show);                                                                      \
    booth_pass(&booth, 0.2)

static const char *play(Booth *booth, double seconds)
{
    booth_touch(booth, 1);
    booth_pass(booth, seconds);
    return booth_code(booth);
}

TEST(a_win_follows_its_visitor_until_it_is_shown)
{
#define WON_AFTER(spin)                                                                            \
    "spin = { duration = 2; on_end = 'scene won'; " spin " };"                                     \
    "won = { duration = 5; on_end = 'scene after'; " RESULT " }; after = { " RESULT " }; };"
    const char *const shows[] = {
        COFFEE("scene = 'spin';") "scenes = { " PLAY WON_AFTER(""),
        COFFEE("") "scenes = { play = { on_tap = ('scene spin', 'draw lucky'); };" WON_AFTER(""),
        COFFEE("") "scenes = { play = { on_tap = 'scene spin'; };" WON_AFTER(
            "on_enter = 'draw lucky';"),
        COFFEE("scene = 'spin';") "scenes = { " PLAY WON_AFTER(
            "layers = ({ sprite = { text = '{prize_code}'; }; at = (9000, 0); });"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shows); i++) {
        BOOTH(shows[i]);
        play(&booth, 1);
        assert_int_equal(booth_count(&booth, SHOWN), 0);
        assert_int_equal(player_engagement(booth.player), PLAYER_IN_ROUND);
        booth_pass(&booth, 2);
        assert_true(*booth_code(&booth));
        assert_int_equal(booth_count(&booth, SHOWN), 1);
        booth_pass(&booth, 6);
        assert_string_equal(booth_scene(&booth), "after");
        assert_string_equal(booth.text, "  ");
        assert_int_equal(booth_count(&booth, SPENT), 1);
    }
}

TEST(a_win_that_is_walked_away_from_goes_back)
{
    const char *const shows[] = {
        COFFEE("scene = 'box';") "scenes = { play = { on_tap = 'draw lucky'; " RESULT " };"
                                 "box = { idle = 9; on_tap = 'scene won'; }; won = { " RESULT
                                 " }; };",
        COFFEE("scene = 'box';") "scenes = { " PLAY
                                 "box = { on_tap = 'scene won'; }; won = { " RESULT " }; };",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shows); i++) {
        BOOTH(shows[i]);
        assert_string_equal(play(&booth, i ? 121 : 10), "");
        assert_int_equal(booth_count(&booth, "wins WHERE returned_at"), 1);
        assert_int_equal(booth_count(&booth, SHOWN), 0);
    }
}

TEST(a_text_counts_only_once_it_says_the_prize_and_is_uncovered)
{
    const char *const shows[] = {
        COFFEE("scene = 'won';") "counters = { open = 0; }; scenes = { " PLAY
                                 "won = { on_tap = 'set open 1'; " TEXT(
                                     "{if(open, prize_code, 7)}") " }; };",
        COFFEE("scene = 'won';") "scenes = { " PLAY "won = { layers = ({ sprite = { text = "
                                 "'{prize_code}'; }; }, { sprite = { pixels = 'w'; palette = { w = "
                                 "'gray'; }; size = 900; };"
                                 " scratch = 200; }); }; };",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shows); i++) {
        BOOTH(shows[i]);
        play(&booth, 2);
        assert_int_equal(booth_count(&booth, SHOWN), 0);
        play(&booth, 1);
        assert_int_equal(booth_count(&booth, SHOWN), 1);
    }
}

TEST(a_result_may_be_told_without_words)
{
    const char *const shows[] = {
        COFFEE("scene = 'cup';") "scenes = { " PLAY "cup = { idle = 2; }; other = { " RESULT
                                 " }; };",
        COFFEE("") "scenes = { " PLAY " };",
        COFFEE("scene = 'spin';") "scenes = { " PLAY
                                  "spin = { duration = 1; on_end = 'if {prize.index == 1} scene "
                                  "cup'; on_tap = 'scene other'; };"
                                  "cup = { idle = 2; }; other = { " RESULT " }; };",
        "prizes = { lucky = ({ name = 'big'; stock = 1; scene = 'which'; }, { name = 'no'; weight "
        "= 0; });"
        " big = ({ name = 'tv'; scene = 'won'; }); };"
        "scenes = { " PLAY "which = { on_enter = 'draw big'; }; won = { idle = 2; " RESULT " }; };",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shows); i++) {
        BOOTH(shows[i]);
        play(&booth, 200);
        assert_true(booth_count(&booth, SHOWN) > 0);
        assert_int_equal(booth_count(&booth, "wins WHERE NOT shown"), 0);
    }
}

TEST(a_touch_draws_once_and_not_over_a_fresh_prize)
{
    BOOTH(STAYING);
    booth_touch(&booth, 5);
    booth_pass(&booth, 4);
    const char *first = booth_code(&booth);
    assert_string_equal(play(&booth, 1.5), first);
    assert_int_equal(booth_count(&booth, "wins"), 1);
    assert_string_not_equal(play(&booth, 100), first);
    assert_int_equal(booth_count(&booth, SHOWN), 2);
    assert_true(*booth_code(&booth));
    booth_pass(&booth, 21);
    assert_string_equal(booth_code(&booth), "");
}

TEST(only_a_lit_screen_shows_a_win)
{
    BOOTH(SIMPLE("duration = 5;"));
    booth.dark = true;
    play(&booth, 6);
    assert_int_equal(booth_count(&booth, "wins WHERE returned_at AND NOT shown"), 1);

    booth.dark = false;
    player_set_paused(booth.player, true, booth.now_usec);
    booth_send(&booth, "draw lucky");
    booth_pass(&booth, 1);
    player_end_visit(booth.player);
    assert_int_equal(booth_count(&booth, "wins WHERE returned_at AND NOT shown"), 2);
}

TEST(a_reload_waits_for_a_winner_and_keeps_their_code)
{
    BOOTH(SIMPLE("idle = 40;"));
    const char *code = play(&booth, 20);
    assert_int_equal(player_engagement(booth.player), PLAYER_IN_ROUND);
    booth_reload(&booth, "prizes = { spring = ({ name = 'tea'; }); };"
                         "scenes = { play = { }; won = { idle = 40; " RESULT " }; };");
    booth_pass(&booth, 1);
    assert_string_equal(booth_code(&booth), code);
    assert_contains(booth.text, "coffee");
    booth_pass(&booth, 40);
    assert_int_equal(player_engagement(booth.player), PLAYER_FREE);
}

TEST(a_reload_draws_and_records_nothing_again)
{
    const char *show = COFFEE("") "counters = { score = 4; }; scenes = { play = { " RESULT
                                  " on_enter = ('record score', 'draw lucky');"
                                  " cues = (2, 'record score'); }; };";
    BOOTH(show);
    const char *code = booth_code(&booth);
    for (int i = 0; i < 4; i++) {
        booth_reload(&booth, show);
        booth_pass(&booth, i % 2 ? 3 : 1);
    }
    assert_string_equal(booth_code(&booth), code);
    assert_int_equal(booth_count(&booth, "wins"), 1);
    assert_int_equal(booth_count(&booth, "scores"), 2);
}

TEST(a_restart_gives_a_winner_their_code_back_but_nobody_else)
{
    const char *show = SIMPLE("idle = 600;");
    BOOTH(show);
    const char *code = play(&booth, 300);
    booth_stop(&booth);
    /* The television is slow to wake. */
    booth_start(&booth, show);
    booth.dark = true;
    booth_pass(&booth, 20);
    assert_string_equal(booth_scene(&booth), "play");
    booth.dark = false;
    booth_pass(&booth, 1);
    booth_pass(&booth, 1);
    assert_string_equal(booth_code(&booth), code);

    booth_stop(&booth);
    booth_pass(&booth, 61);
    booth_start(&booth, show);
    booth_pass(&booth, 1);
    assert_string_equal(booth_scene(&booth), "play");
    assert_int_equal(booth_count(&booth, SPENT " AND shown"), 1);
}

TEST(a_full_disk_gives_the_unlimited_prize_and_forgets_no_sighting)
{
    BOOTH(STAYING);
    booth_touch(&booth, 1);
    booth_settle(&booth);
    booth_set_disk(false, ENOSPC);
    booth_pass(&booth, 6);
    play(&booth, 1);
    assert_string_equal(booth.text, " nothing ");
    assert_contains(booth_status(&booth), "the disk is full");

    booth_set_disk(false, 0);
    booth_pass(&booth, 6);
    assert_int_equal(booth_count(&booth, SHOWN), 1);
    assert_contains(booth_status(&booth), "\"ok\"");
}

/* If any call waited for the disk, this would never end. */
TEST(a_draw_that_is_stored_too_late_goes_back)
{
    BOOTH(STAYING);
    booth_set_disk(true, 0);
    play(&booth, 9);
    assert_string_equal(booth.text, "  ");
    booth_pass(&booth, 2);
    assert_string_equal(booth.text, " nothing ");
    assert_contains(booth_status(&booth), "does not answer");
    play(&booth, 1);
    assert_string_equal(booth.text, " nothing ");

    booth_set_disk(false, 0);
    booth_pass(&booth, 1);
    assert_int_equal(booth_count(&booth, "wins"), 1);
    assert_int_equal(booth_count(&booth, SPENT), 0);
    assert_true(*play(&booth, 1));
}

TEST(a_receipt_plays_once)
{
    BOOTH(COFFEE("scene = 'won';") "scenes = { play = { on_line = 'draw lucky once {line}';"
                                   " on_refused = 'scene used'; };"
                                   " won = { idle = 2; " RESULT " }; used = { idle = 2; }; };");
    const char *const scans[][2] = {{"007", "won"}, {"007", "used"}, {"7", "won"}};
    for (size_t i = 0; i < G_N_ELEMENTS(scans); i++) {
        player_line(booth.player, scans[i][0], booth.now_usec);
        booth_pass(&booth, 1);
        assert_string_equal(booth_scene(&booth), scans[i][1]);
        booth_pass(&booth, 2);
    }
    assert_int_equal(booth_count(&booth, "wins"), 2);
}

#define SCORES                                                                                     \
    "counters = { score = 0; who = ''; }; scenes = { a = { on_tap = 'record score {who}';" TEXT(   \
        "{score.1.name}{score.1} {score.2.name}{score.2} {score.10}") " }; };"

static void record(Booth *booth, const char *score, const char *who)
{
    g_autofree char *set_score = g_strconcat("set score ", score, NULL);
    g_autofree char *set_who = g_strdup_printf("set who '%s'", who);
    booth_send(booth, set_score);
    booth_send(booth, set_who);
    play(booth, 0.1);
}

TEST(scores_and_their_names_last_until_midnight)
{
    BOOTH(SCORES);
    for (int i = 0; i < 10; i++)
        record(&booth, "3", "X");
    record(&booth, "7.5", "Zoë");
    record(&booth, "3", "Y");
    assert_string_equal(booth.text, " Zoë7.5 X3 3");
    assert_int_equal(booth_count(&booth, "scores"), 11);

    /* One is entered before the stored ones have arrived. */
    booth_stop(&booth);
    booth_set_disk(true, 0);
    booth_start(&booth, SCORES);
    booth_pass(&booth, 0.1);
    record(&booth, "7.5", "Al");
    booth_set_disk(false, 0);
    booth_reload(&booth, SCORES);
    booth_pass(&booth, 1);
    assert_string_equal(booth.text, " Zoë7.5 Al7.5 3");

    booth_jump_clock(SECONDS_PER_DAY);
    booth_pass(&booth, 61);
    assert_string_equal(booth.text, "   ");
}

#define POLL(keep)                                                                                 \
    "counters = { votes = 0; last = ''; lost = 0; runs = 0; }; keep = (" keep ");"                 \
    "scenes = { a = { on_enter = 'add runs 1'; on_tap = ('add votes 0.5', 'add lost 1');" TEXT(    \
        "{votes} {last} {lost} {runs}") " }; };"

TEST(kept_counters_outlast_a_stop_and_lose_under_a_minute_to_a_power_cut)
{
    const char *show = POLL("'votes', 'last', 'runs'");
    BOOTH(show);
    booth_send(&booth, "set last '007'");
    play(&booth, 1);
    assert_int_equal(booth_count(&booth, "counters"), 0);
    booth_stop(&booth);
    booth_start(&booth, show);
    booth_pass(&booth, 0.1);
    assert_string_equal(booth.text, " 0.5 007 0 2");

    booth_set_disk(false, ENOSPC);
    play(&booth, 40);
    booth_set_disk(false, 0);
    booth_reload(&booth, POLL("'votes', 'last', 'runs', 'lost'"));
    booth_pass(&booth, 59);
    booth_kill(&booth);
    booth_start(&booth, POLL("'votes', 'last', 'runs', 'lost'"));
    booth_pass(&booth, 0.1);
    assert_string_equal(booth.text, " 1 007 1 4");
}

TEST(rounds_and_taps_are_written_in_batches_by_the_hour)
{
    BOOTH(COFFEE(
        "") "scenes = { ready = { duration = 3; }; round = { duration = 30; }; rest = { }; };");
    play(&booth, 4);
    play(&booth, 590);
    assert_int_equal(booth_count(&booth, "plays"), 0);
    booth_pass(&booth, 3600);
    assert_int_equal(booth_count(&booth, "plays WHERE (hour, rounds, taps) = (12, 1, 2)"), 1);
    assert_true(player_next_frame_usec(booth.player) == USEC_NEVER);
    play(&booth, 1);
    booth_stop(&booth);
    assert_int_equal(booth_count(&booth, "plays WHERE (hour, rounds, taps) = (13, 0, 1)"), 1);
}

TEST(a_show_that_stores_nothing_needs_no_store)
{
    const StoreClientOptions options = {shop_folder(), .rehearsal = true};
    g_autoptr(Show) plain = shop_show("");
    StoreClient *client = store_client_new(&options);
    store_client_set_show(client, plain, 0);
    assert_string_equal(booth_status(&(Booth){.store = client}), "{ \"state\": \"unused\" }");
    store_client_free(client);
    assert_false(g_file_test(options.state_dir, G_FILE_TEST_EXISTS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_win_follows_its_visitor_until_it_is_shown),
        cmocka_unit_test(a_win_that_is_walked_away_from_goes_back),
        cmocka_unit_test(a_text_counts_only_once_it_says_the_prize_and_is_uncovered),
        cmocka_unit_test(a_result_may_be_told_without_words),
        cmocka_unit_test(a_touch_draws_once_and_not_over_a_fresh_prize),
        cmocka_unit_test(only_a_lit_screen_shows_a_win),
        cmocka_unit_test(a_reload_waits_for_a_winner_and_keeps_their_code),
        cmocka_unit_test(a_reload_draws_and_records_nothing_again),
        cmocka_unit_test(a_restart_gives_a_winner_their_code_back_but_nobody_else),
        cmocka_unit_test(a_full_disk_gives_the_unlimited_prize_and_forgets_no_sighting),
        cmocka_unit_test(a_draw_that_is_stored_too_late_goes_back),
        cmocka_unit_test(a_receipt_plays_once),
        cmocka_unit_test(scores_and_their_names_last_until_midnight),
        cmocka_unit_test(kept_counters_outlast_a_stop_and_lose_under_a_minute_to_a_power_cut),
        cmocka_unit_test(rounds_and_taps_are_written_in_batches_by_the_hour),
        cmocka_unit_test(a_show_that_stores_nothing_needs_no_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
