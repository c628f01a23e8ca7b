/* The promotion, from the attract loop to the prize and back. */
#include "take.h"

/* The round runs from 4 s to 34 s. The taps in the corner say that someone is still there. */
#define START "--tap 1,540,1470 "
#define STAY START "--tap 14,1,1 --tap 24,1,1 "
#define SWITCH_LANGUAGE "540,1810"
#define DONE "540,1600"

static const char *show(void)
{
    return take_template("promo");
}

#define GOOD_ROUND STAY "--send '30,set score 10' "

/* The first seed with which a good round's draw leads to `scene`. */
static int seed_for(const char *scene)
{
    for (int seed = 1; seed <= 40; seed++) {
        const Take *take = take_play(show(), GOOD_ROUND "--seed %d --fps 2 --at 38", seed);
        if (g_str_equal(take_scene(take), scene))
            return seed;
    }
    fail_msg("no draw led to %s", scene);
    return 0;
}

static void with_nobody_there_it_attracts_and_draws_nothing(void **state G_GNUC_UNUSED)
{
    const Take *take = take_play(show(), "--at 50");
    assert_string_equal(take_route(take), "attract top_five attract top_five attract");
    assert_int_equal(take_event_count(take, "prize", NULL), 0);
}

static void a_good_round_ends_in_one_prize_with_a_code(void **state G_GNUC_UNUSED)
{
    const Take *take = take_play(show(),
                                 GOOD_ROUND "--seed %d --tap 37.5," DONE " --tap 42," DONE
                                            " --tap 43," DONE " --at 52",
                                 seed_for("won"));
    assert_string_equal(take_route(take),
                        "attract ready round drum_roll won initials top_five attract");
    assert_close(take_event(take, "scene", "round", 0).time, 4, 0.02);
    assert_close(take_event(take, "scene", "drum_roll", 0).time, 34, 0.02);
    /* The first touch of Done came too soon to count. */
    assert_close(take_event(take, "scene", "initials", 0).time, 42, 0.02);
    assert_int_equal(take_event_count(take, "prize", NULL), 1);
    assert_non_null(take_event(take, "prize", NULL, 0).code);
}

static void the_code_scans_and_redeems_in_either_language(void **state G_GNUC_UNUSED)
{
    g_autofree char *scanner = g_find_program_in_path("zbarimg");
    if (!scanner)
        skip();
    const int seed = seed_for("won");
    static const char *const languages[] = {"english", "chinese"};
    for (int i = 0; i < 2; i++) {
        const char *till = scratch_path(languages[i]);
        const Take *take = take_film(
            show(), GOOD_ROUND "--seed %d --state '%s' --size 800x480 --rotate 90 --at 40 %s", seed,
            till, i ? "--tap 0.5," SWITCH_LANGUAGE : "");
        assert_int_equal(take_counter(take, "language"), i);
        const char *code = take_event(take, "prize", NULL, 0).code;
        const char *const scan[] = {scanner, "-q", "--raw", "--nodbus", take_picture_path(), NULL};
        assert_contains(run_program(scan).out, code);
        assert_int_equal(RUN_DIORAMA("prizes", "redeem", code, "--state", till).status, 0);
    }
}

static void a_losing_draw_thanks_the_player(void **state G_GNUC_UNUSED)
{
    const Take *take = take_play(show(), GOOD_ROUND "--seed %d --at 43", seed_for("lost"));
    assert_string_equal(take_route(take), "attract ready round drum_roll lost initials");
    assert_int_equal(take_event_count(take, "prize", "nothing"), 1);
}

static void a_poor_round_draws_nothing(void **state G_GNUC_UNUSED)
{
    const Take *take = take_play(show(), STAY "--send '30,set score 9' --at 40");
    assert_string_equal(take_route(take), "attract ready round lost initials");
    assert_int_equal(take_event_count(take, "prize", NULL), 0);
}

static void walking_away_resets_it(void **state G_GNUC_UNUSED)
{
    const Take *take =
        take_play(show(), "--tap 0.5," SWITCH_LANGUAGE " " START "--send '5,set score 50' --at 25");
    assert_string_equal(take_route(take), "attract ready round attract");
    assert_int_equal(take_counter(take, "language"), 0);
    assert_int_equal(take_event_count(take, "prize", NULL), 0);
}

static int score_after_touching(const char *actor, int score)
{
    for (int second = 6; second < 18; second += 2) {
        const Take *before = take_play(show(), START "--at %d", second);
        for (int i = 0; i < take_count(before, actor); i++) {
            const TakeObject object = take_object(before, actor, i);
            if (object.y < 0 || object.y > 1900)
                continue;
            return take_counter(take_play(show(),
                                          START "--send '5,set score %d' --tap %d,%.0f,%.0f "
                                                "--at %d.25",
                                          score, second, object.x, object.y, second),
                                "score");
        }
    }
    fail_msg("no %s fell", actor);
    return 0;
}

static void packets_golden_packets_and_bombs_have_their_worth(void **state G_GNUC_UNUSED)
{
    assert_int_equal(score_after_touching("packet", 20), 21);
    assert_int_equal(score_after_touching("golden", 20), 25);
    assert_int_equal(score_after_touching("bomb", 20), 15);
    assert_int_equal(score_after_touching("bomb", 2), 0);
}

static void the_switch_changes_the_words_and_back(void **state G_GNUC_UNUSED)
{
    const char *still = "--scene top_five --size 135x240 --at 3";
    const Take *english = take_film(show(), "%s", still);
    const Take *chinese = take_film(show(), "%s --tap 1," SWITCH_LANGUAGE, still);
    const Take *back =
        take_film(show(), "%s --tap 1," SWITCH_LANGUAGE " --tap 2," SWITCH_LANGUAGE, still);
    assert_int_equal(take_counter(chinese, "language"), 1);
    assert_true(take_find_change(english, chinese).height > 150);
    assert_int_equal(take_find_change(english, back).height, 0);
}

static const char *top_five_after(const char *options)
{
    g_autofree char *line =
        g_strdup_printf("'%s' render '%s' --size 135x240 --fps 5 --dump - " STAY "%s",
                        diorama_path(), show(), options);
    g_auto(GStrv) argv = NULL;
    assert_true(g_shell_parse_argv(line, NULL, &argv, NULL));
    const char *const dump = run_program((const char *const *)argv).out;
    assert_contains(dump, "\"scene\": \"top_five\"");
    return dump;
}

#define SCORE_7 "--send '30,set score 7' "
#define TYPE_B_A_BACK_C_D_E                                                                        \
    "--tap 40,320,950 --tap 40.4,210,950 --tap 40.8,815,1290 --tap 41.2,430,950 --tap "            \
    "41.6,540,950 --tap 42,650,950 "

static void a_score_takes_first_place_in_the_top_five(void **state G_GNUC_UNUSED)
{
    const char *const signed_for =
        top_five_after(SCORE_7 TYPE_B_A_BACK_C_D_E "--tap 43," DONE " --at 44");
    assert_contains(signed_for, "\"text\": \"BCD\"");
    assert_contains(signed_for, "\"text\": \"7\"");
    assert_contains(top_five_after(SCORE_7 "--at 50"), "\"text\": \"7\"");
    assert_null(g_strrstr(top_five_after("--at 40"), "\"text\": \"0\""));
    take_assert_same_at_any_rate(show(), STAY SCORE_7 TYPE_B_A_BACK_C_D_E "--size 135x240 --at 43");
}

/* Objects are numbered as they are made. */
static int arrivals_between(int from, int to)
{
    int newest[2] = {0};
    for (int i = 0; i < 2; i++) {
        const Take *take = take_play(show(), STAY "--fps 2 --size 135x240 --at %d", i ? to : from);
        newest[i] = take_object(take, "packet", take_count(take, "packet") - 1).id;
    }
    return newest[1] - newest[0];
}

static void the_pace_rises(void **state G_GNUC_UNUSED)
{
    assert_in_range(arrivals_between(5, 13), 25, 31);
    assert_in_range(arrivals_between(25, 33), 41, 47);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_nobody_there_it_attracts_and_draws_nothing),
        cmocka_unit_test(a_good_round_ends_in_one_prize_with_a_code),
        cmocka_unit_test(the_code_scans_and_redeems_in_either_language),
        cmocka_unit_test(a_losing_draw_thanks_the_player),
        cmocka_unit_test(a_poor_round_draws_nothing),
        cmocka_unit_test(walking_away_resets_it),
        cmocka_unit_test(packets_golden_packets_and_bombs_have_their_worth),
        cmocka_unit_test(the_switch_changes_the_words_and_back),
        cmocka_unit_test(a_score_takes_first_place_in_the_top_five),
        cmocka_unit_test(the_pace_rises),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
