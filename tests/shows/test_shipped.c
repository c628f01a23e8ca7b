/* What holds for every show in conf/, and the tour of them. */
#include "take.h"

#include <glob.h>

#define TOUR "conf/diorama.conf"
#define TOUR_ROUTE "crowd rain aquarium town ball basket shooter promo"
#define TOUR_SECONDS 89

static void assert_passes_check(const char *show)
{
    const Outcome outcome = RUN_DIORAMA("check", show);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
}

static void each_template_passes_check_away_from_the_others(void **state G_GNUC_UNUSED)
{
    glob_t templates;
    assert_int_equal(glob(take_template("*"), 0, NULL, &templates), 0);
    for (size_t i = 0; i < templates.gl_pathc; i++) {
        g_autofree char *folder = g_path_get_dirname(templates.gl_pathv[i]);
        g_autofree char *name = g_strdup_printf("alone-%zu/show", i);
        const char *copy = scratch_path(name);
        const char *const cp[] = {"cp", "-r", "--no-preserve=mode", folder, copy, NULL};
        assert_int_equal(run_program(cp).status, 0);
        g_autofree char *show = g_build_filename(copy, "diorama.conf", NULL);
        assert_passes_check(show);
    }
    globfree(&templates);
}

static void each_plays_the_same_at_any_rate(void **state G_GNUC_UNUSED)
{
    /* Taps all over the stage, so that many of them hit something. */
    static const struct {
        const char *show;
        Size stage;
    } shows[] = {
        {"conf/aquarium/diorama.conf", {1920, 1080}},
        {"conf/ball/diorama.conf", {1920, 1080}},
        {"conf/basket/diorama.conf", {1920, 1080}},
        {"conf/crowd/diorama.conf", {1920, 1080}},
        {"conf/promo/diorama.conf", {1080, 1920}},
        {"conf/rain/diorama.conf", {1920, 1080}},
        {"conf/shooter/diorama.conf", {72, 128}},
        {"conf/town/diorama.conf", {1920, 1080}},
        {TOUR, {1920, 1080}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shows); i++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        g_autoptr(GString) options = g_string_new("--at 21");
        /* Each rate has a frame on the quarter second, so each tap meets the same picture. */
        for (int quarter = 1; quarter <= 80; quarter++) {
            const int x = g_rand_int_range(random, 0, shows[i].stage.width);
            const int y = g_rand_int_range(random, 0, shows[i].stage.height);
            g_string_append_printf(options, " --tap %.2f,%d,%d", quarter / 4.0, x, y);
        }
        take_assert_same_at_any_rate(source_path(shows[i].show), options->str);
    }
}

static void the_tour_passes_check(void **state G_GNUC_UNUSED)
{
    assert_passes_check(source_path(TOUR));
}

static void the_tour_goes_round_by_itself(void **state G_GNUC_UNUSED)
{
    const Take *take = take_play(source_path(TOUR), "--fps 2 --at %d", TOUR_SECONDS + 1);
    assert_string_equal(take_route(take), TOUR_ROUTE " crowd");
}

static void the_arrow_skips_through_the_tour(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) taps = g_string_new(NULL);
    for (int second = 1; second <= 8; second++)
        g_string_append_printf(taps, " --tap %d,1840,1000", second);
    const Take *take = take_play(source_path(TOUR), "--at 9%s", taps->str);
    assert_string_equal(take_route(take), TOUR_ROUTE " crowd");
}

static void the_tour_waits_for_someone_at_play(void **state G_GNUC_UNUSED)
{
    const Take *take = take_play(source_path(TOUR), "--fps 2 --tap 10,900,900 --at 23");
    assert_close(take_event(take, "scene", "rain", 0).time, 22, 0.01);
}

static void the_tour_has_no_prizes_to_give(void **state G_GNUC_UNUSED)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(source_path(TOUR), &text, NULL, NULL));
    assert_false(g_regex_match_simple("\\b(prizes|qr) *=", text, 0, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_template_passes_check_away_from_the_others),
        cmocka_unit_test(each_plays_the_same_at_any_rate),
        cmocka_unit_test(the_tour_passes_check),
        cmocka_unit_test(the_tour_goes_round_by_itself),
        cmocka_unit_test(the_arrow_skips_through_the_tour),
        cmocka_unit_test(the_tour_waits_for_someone_at_play),
        cmocka_unit_test(the_tour_has_no_prizes_to_give),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
