/* What a show makes of lines, of clear objects and of contacts that are cancelled. */
#include "../support/support.h"

#include <json.h>

#define STAGE "stage = { size = (100, 100); }; counters = { n = 0; text = ''; };"
#define BLOCK "sprite = { pixels = 'r'; palette = { r = 'red'; }; size = (20, 20); };"

static const char *write_show(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    return scratch_write("show.conf", quoted);
}

static const char *counter_of(Outcome outcome, const char *name)
{
    assert_int_equal(outcome.status, 0);
    json_object *dump = json_tokener_parse(outcome.out);
    const char *value = g_intern_string(json_object_get_string(
        json_object_object_get(json_object_object_get(dump, "counters"), name)));
    json_object_put(dump);
    return value;
}

#define COUNTER(name, show, ...)                                                                   \
    counter_of(RUN_DIORAMA("render", show, "--dump", "-", __VA_ARGS__), name)

TEST(a_line_keeps_its_text_and_acts_as_a_number)
{
    const char *show =
        write_show(STAGE "scenes = { s = {"
                         "on_line = ('set text {text & line}', 'add n {line * 2}'); }; };");
    assert_string_equal(COUNTER("text", show, "--line", "0,007", "--line", "0,{n},é'"),
                        "007{n},é'");
    assert_string_equal(COUNTER("n", show, "--line", "0,007"), "14");
    const char *const bad[] = {"1", "x,7", "1, ", "1,a\tb"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        const Outcome outcome = RUN_DIORAMA("render", show, "--line", bad[i]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, "--line");
    }
}

TEST(a_line_lasts_until_another_on_line_takes_one)
{
    const char *show = write_show(STAGE "scenes = { wait = { on_line = 'scene play'; };"
                                        "play = { on_tap = 'set text {line}'; }; };");
    assert_string_equal(COUNTER("text", show, "--at", "3", "--line", "1,mine", "--line", "2,yours",
                                "--tap", "3,5,5"),
                        "mine");
}

TEST(a_clear_object_takes_taps_only_as_an_invisible_button)
{
    static const char *const cases[][2] = {
        {BLOCK "animate = { alpha = 0; };", "10"},
        {BLOCK "animate = { alpha = ((0, 1), (0.5, 0)); repeat = false; }; hit = 'box';", "10"},
        {BLOCK "animate = { tint = '#ffffff00'; };", "10"},
        {"sprite = { text = 'Hi'; }; animate = { alpha = 0; };", "10"},
        {BLOCK "animate = { alpha = 0; }; hit = { slop = 5; };", "10"},
        {BLOCK "animate = { alpha = 0.01; };", "1"},
        {BLOCK "animate = { alpha = 0; }; hit = 'box';", "1"},
        {BLOCK "animate = { alpha = 0; }; hit = { shape = 'pixels'; };", "1"},
        {"hit = { radius = 9; };", "1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strdup_printf(STAGE "scenes = { s = { layers = ({" BLOCK "on_tap = 'add n 10'; },"
                                  "{ %s on_tap = 'add n 1'; }); }; };",
                            cases[i][0]);
        assert_string_equal(COUNTER("n", write_show(text), "--at", "1", "--tap", "1,50,50"),
                            cases[i][1]);
    }
}

/* A finger goes from one point to another, and `ending` follows. */
static const char *write_stroke(const char *ending)
{
    g_autofree char *text = g_strconcat("N: Glass\nA: 2f 0 1\nA: 35 0 99\nA: 36 0 99\nA: 39 0 9\n"
                                        "E: 0 3 39 1\nE: 0 3 35 20\nE: 0 3 36 50\nE: 0 0 0 0\n"
                                        "E: 0.1 3 35 80\nE: 0.1 0 0 0\n",
                                        ending, NULL);
    return scratch_write("stroke.evemu", text);
}

TEST(a_finger_that_is_lost_neither_swipes_nor_drops)
{
    static const char *const shows[] = {
        STAGE "scenes = { s = { on_swipe = { right = 'add n 1'; }; }; };",
        STAGE "actors = { home = {" BLOCK "}; }; scenes = { s = { layers = ("
              "{ actor = 'home'; at = (80, 50); }, { at = (20, 50); motion = 'drag';" BLOCK
              "on_drop = { home = 'add n 1'; }; on_release = 'add n 10'; }); }; };",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shows); i++) {
        const char *show = write_show(shows[i]);
        assert_string_equal(COUNTER("n", show, "--at", "1", "--touch",
                                    write_stroke("E: 0.2 3 39 -1\nE: 0.2 0 0 0")),
                            "1");
        assert_string_equal(
            COUNTER("n", show, "--at", "1", "--touch", write_stroke("E: 0.2 0 3 0")),
            i ? "10" : "0");
    }
}

TEST(a_show_idles_despite_a_stuck_contact)
{
    const char *show = write_show(STAGE "scenes = { s = { idle = 10; on_idle = 'add n 1'; }; };");
    assert_string_equal(COUNTER("n", show, "--at", "100", "--touch", write_stroke("")), "0");
    assert_string_equal(COUNTER("n", show, "--at", "101", "--touch", write_stroke("")), "1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_keeps_its_text_and_acts_as_a_number),
        cmocka_unit_test(a_line_lasts_until_another_on_line_takes_one),
        cmocka_unit_test(a_clear_object_takes_taps_only_as_an_invisible_button),
        cmocka_unit_test(a_finger_that_is_lost_neither_swipes_nor_drops),
        cmocka_unit_test(a_show_idles_despite_a_stuck_contact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
