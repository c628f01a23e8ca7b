/* `diorama bench`, as an operator runs it. No assertion depends on how fast this machine is. */
#include "../support/support.h"

#include <json.h>

#include "render/kernels.h"

#define DOT                                                                                        \
    "sprite = { svg = \"<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'>"           \
    "<circle cx='20' cy='20' r='19' fill='#d21'/></svg>\"; }; "

/* One walker, and a layer that costs hundreds of times as much. */
static const char *write_show(int fps, int packets)
{
    g_autofree char *text = g_strdup_printf(
        "stage = { size = (320, 200); fps = %d; };\n"
        "scenes = { street = { layers = (\n"
        "  { " DOT "},\n"
        "  { type = \"crowd\"; " DOT "count = 1; filled = true; speed = 200; },\n"
        "  { name = \"storm\"; type = \"rain\"; " DOT "count = %d; rate = %d; filled = true;\n"
        "    spin = (90, 200); animate = { alpha = ((0, 0.2), (9, 0.4)); }; }\n"
        "); }; };\n",
        fps, packets, packets);
    return scratch_write("show.conf", text);
}

static json_object *member(json_object *object, const char *key)
{
    json_object *value = NULL;
    if (!json_object_object_get_ex(object, key, &value))
        fail_msg("there is no \"%s\"", key);
    return value;
}

static double number(json_object *object, const char *key)
{
    return json_object_get_double(member(object, key));
}

static void json_has_the_figures_and_ranks_the_layers(G_GNUC_UNUSED void **state)
{
    const Outcome outcome = RUN_DIORAMA("bench", write_show(60, 200), "--json", "--frames", "36",
                                        "--threads", "2", "--size", "160x100");
    assert_int_equal(outcome.status, 0);
    json_object *report = json_tokener_parse(outcome.out);
    assert_true(number(report, "draw_ms_median") > 0);
    assert_true(number(report, "frame_ms_median") >= number(report, "draw_ms_median"));
    assert_true(number(report, "frame_ms_p99") >= number(report, "frame_ms_median"));
    assert_in_range(number(report, "objects"), 100, 300);
    assert_int_equal(number(report, "threads"), 2);
    assert_int_equal(number(report, "width"), 160);
    assert_int_equal(number(report, "frames_drawn"), 36);
    assert_string_equal(json_object_get_string(member(report, "simd")), kernels_choose()->name);
    assert_int_equal(json_object_get_boolean(member(report, "holds_fps")),
                     number(report, "frame_ms_p99") <= 1000.0 / 60);

    json_object *layers = member(report, "layers");
    assert_int_equal(json_object_array_length(layers), 2);
    json_object *first = json_object_array_get_idx(layers, 0);
    json_object *second = json_object_array_get_idx(layers, 1);
    assert_true(number(first, "draw_ms_median") >= number(second, "draw_ms_median"));
    /* On a busy machine, either may have taken longer. */
    json_object *storm = number(first, "layer") == 3 ? first : second;
    json_object *walker = storm == first ? second : first;
    assert_int_equal(number(storm, "layer"), 3);
    assert_in_range(number(storm, "pictures"), 100, 300);
    assert_int_equal(number(walker, "layer"), 2);
    assert_int_equal(number(walker, "pictures"), 1);
    json_object_put(report);
}

static void words_give_a_verdict_and_name_the_costliest_layer(G_GNUC_UNUSED void **state)
{
    const char *show = write_show(30, 200);
    const Outcome outcome = RUN_DIORAMA("bench", show, "--frames", "36");
    assert_int_equal(outcome.status, 0);
    assert_true(g_str_has_prefix(outcome.out, "This show holds 30 frames a second here") ||
                g_str_has_prefix(outcome.out, "This show does not hold 30 frames a second here"));
    g_autofree char *layer = g_strdup_printf("layer \"storm\" of scene \"street\" (%s:5)", show);
    assert_contains(outcome.out, layer);
    /* Whichever heads the table. */
    assert_true(g_regex_match_simple("costs most is (layer .+)\\.\n\n.+\n +[0-9.]+ ms  \\1, up to",
                                     outcome.out, 0, 0));
}

static void a_still_show_draws_nothing(G_GNUC_UNUSED void **state)
{
    const char *show = scratch_write("still.conf", "stage = { size = (320, 200); };\n"
                                                   "scenes = { a = { layers = ({ " DOT "}); }; };");
    assert_contains(RUN_DIORAMA("bench", show).out, "nothing on the screen moved");
    json_object *report = json_tokener_parse(RUN_DIORAMA("bench", show, "--json").out);
    assert_int_equal(number(report, "frames_drawn"), 0);
    json_object_put(report);
}

static void mistakes_are_named(G_GNUC_UNUSED void **state)
{
    const Outcome no_frames = RUN_DIORAMA("bench", write_show(60, 1), "--frames", "0");
    assert_int_equal(no_frames.status, 2);
    assert_contains(no_frames.err, "--frames");
    const Outcome broken = RUN_DIORAMA("bench", scratch_write("bad.conf", "\nstaeg = {};"));
    assert_int_equal(broken.status, 1);
    assert_contains(broken.err, "bad.conf:2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_has_the_figures_and_ranks_the_layers),
        cmocka_unit_test(words_give_a_verdict_and_name_the_costliest_layer),
        cmocka_unit_test(a_still_show_draws_nothing),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
