/* `diorama render`, and what all the commands share, as a user calls them. */
#include "../world/rig.h"

static const char *show(void)
{
    return scratch_write(
        "show.conf",
        "stage = { size = (200, 100); };\n"
        "scenes = { shop = { duration = 2; on_end = \"emit over\"; layers = (\n"
        "  { name = \"gift\"; at = (50, 40); on_tap = \"add score 1\";\n"
        "    sprite = { pixels = \"r\"; palette = { r = \"red\"; }; size = (20, 20); }; }\n"
        "); }; };\n");
}

static void assert_json(const char *text, const char *expected)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(expected), "'", '"');
    assert_string_equal(text, quoted);
}

TEST(dumps_the_last_frame)
{
    assert_json(
        RUN_DIORAMA("render", show(), "--at", "0.1", "--tap", "0.1,50,40", "--dump", "-").out,
        "{ 'time': 0.1, 'scene': 'shop', 'counters': { 'score': 1 }, 'objects': [ { 'id': 1, "
        "'layer': 'gift', 'actor': null, 'state': 'default', 'frame': 0, 'x': 50, 'y': 40, "
        "'alpha': 1, 'angle': 0, 'scale': 1, 'mirrored': false, 'values': { } } ] }\n");
}

TEST(streams_events_in_time_order)
{
    assert_json(RUN_DIORAMA("render", show(), "--at", "3", "--send", "1.5,emit hello", "--tap",
                            "0.25,-5,0", "--tap", "0,50,40", "--events", "-")
                    .out,
                "{ 'time': 0, 'event': 'scene', 'name': 'shop' }\n"
                "{ 'time': 0, 'event': 'tap', 'x': 50, 'y': 40, 'id': 1 }\n"
                "{ 'time': 0.25, 'event': 'tap', 'x': -5, 'y': 0, 'id': null }\n"
                "{ 'time': 1, 'event': 'second', 'time_left': 1 }\n"
                "{ 'time': 1.5, 'event': 'emit', 'name': 'hello' }\n"
                "{ 'time': 2, 'event': 'second', 'time_left': 0 }\n"
                "{ 'time': 2, 'event': 'end', 'name': 'shop' }\n"
                "{ 'time': 2, 'event': 'emit', 'name': 'over' }\n");
}

static const char *dump_of_drags(const char *at, const char *fps)
{
    const char *const path = scratch_write(
        "drag.conf",
        "stage = { size = (200, 100); };\n"
        "scenes = { s = { idle = 1; on_idle = \"add rests 1\"; on_tap = \"add taps 1\";\n"
        "  layers = ({ at = (0, 0); motion = \"follow\";\n"
        "    sprite = { pixels = \"r\"; palette = { r = \"red\"; }; }; }); }; };\n");
    return RUN_DIORAMA("render", path, "--at", at, "--fps", fps, "--drag", "0.5,10,20,110,70,2",
                       "--drag", "1,150,90,150,90,0.25", "--dump", "-")
        .out;
}

TEST(each_drag_is_a_finger_that_goes_straight_and_lifts)
{
    assert_contains(dump_of_drags("1.2", "60"), "\"x\": 150, \"y\": 90");
    assert_contains(dump_of_drags("1.5", "60"), "\"x\": 60, \"y\": 45");
    assert_string_equal(dump_of_drags("1.77", "24"), dump_of_drags("1.77", "144"));
    assert_contains(dump_of_drags("3.4", "60"), "\"rests\": 0");
    const char *const ended = dump_of_drags("3.5", "60");
    assert_contains(ended, "\"x\": 110, \"y\": 70");
    assert_contains(ended, "\"rests\": 1");
    assert_contains(ended, "\"taps\": 2");

    const char *const bad[] = {"1,2,3,4,5", "1,2,3,4,5,-1", "1,2,x,4,5,6", "0,1,1,2,2,3601"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        const Outcome outcome = RUN_DIORAMA("render", show(), "--drag", bad[i]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, "--drag");
    }
}

TEST(writes_pictures_as_the_panel_shows_them)
{
    const char *const png = scratch_path("frame.PNG");
    assert_int_equal(RUN_DIORAMA("render", show(), "--rotate", "90", "-o", png).status, 0);
    assert_string_equal(
        run_program((const char *[]){"identify", "-format", "%wx%h %@", png, NULL}).out,
        "100x200 20x20+50+40");

    const char *const gif = scratch_path("run.gif");
    assert_int_equal(
        RUN_DIORAMA("render", show(), "--at", "1", "--size", "80x60", "-o", gif).status, 0);
    assert_contains(run_program((const char *[]){"identify", gif, NULL}).out, "GIF 80x60");
}

TEST(leaving_out_unwatched_frames_changes_no_result)
{
    const char *const config = scratch_write(
        "busy.conf", "stage = { size = (200, 100); };\n"
                     "scenes = { a = { duration = 7; layers = ({ type = \"rain\"; rate = 40;\n"
                     "  sprite = { text = \"{score}\"; font = \"Sans 30\"; };\n"
                     "  on_tap = (\"add score 1\", \"remove\"); }); };\n"
                     "  b = { transition = 2; background = \"teal\"; }; };\n");
    GChecksum *results[2];
    for (int every_frame = 0; every_frame < 2; every_frame++) {
        const char *const png = scratch_path("busy.png");
        const Outcome outcome =
            RUN_DIORAMA("render", config, "--at", "8", "--tap", "2.004,100,50", "--tap", "4,60,30",
                        "--tap", "4.5,150,70", "--events", "-", "--dump", "-", "-o", png,
                        every_frame ? "--fps=60" : NULL);
        g_autoptr(GMappedFile) file = g_mapped_file_new(png, false, NULL);
        assert_null(strstr(outcome.out, "\"score\": 0"));
        results[every_frame] = g_checksum_new(G_CHECKSUM_SHA256);
        g_checksum_update(results[every_frame], (const guchar *)outcome.out, -1);
        g_checksum_update(results[every_frame], (const guchar *)g_mapped_file_get_contents(file),
                          (gssize)g_mapped_file_get_length(file));
    }
    assert_string_equal(g_checksum_get_string(results[0]), g_checksum_get_string(results[1]));
    g_checksum_free(results[0]);
    g_checksum_free(results[1]);
}

TEST(bad_usage_exits_with_2)
{
    static const char *const mistakes[][2] = {
        {"--at", "-1"},     {"--at", "nan"},   {"--fps", "0"},      {"--tap", "1,2"},
        {"--send", "1"},    {"-o", "x.bmp"},   {"--rotate", "45"},  {"--size", "0x5"},
        {"--threads", "0"}, {"--seed", "1.5"}, {"--nonsense", "1"}, {"extra", "words"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        const Outcome outcome = RUN_DIORAMA("render", show(), mistakes[i][0], mistakes[i][1]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, mistakes[i][0]);
    }
    assert_contains(RUN_DIORAMA("rendr").err, "did you mean \"render\"");
}

TEST(bad_input_exits_with_1_and_overwrites_nothing)
{
    const char *const kept = scratch_write("events.json", "precious");
    const Outcome scene = RUN_DIORAMA("render", show(), "--scene", "shpo", "--events", kept);
    assert_int_equal(scene.status, 1);
    assert_contains(scene.err, "did you mean \"shop\"");
    assert_int_equal(
        RUN_DIORAMA("render", show(), "--send", "9,add scroe 1", "--events", kept).status, 1);
    assert_int_equal(RUN_DIORAMA("render", show(), "--dump", "/dev/full").status, 1);
    assert_string_equal(run_program((const char *[]){"cat", kept, NULL}).out, "precious");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dumps_the_last_frame),
        cmocka_unit_test(streams_events_in_time_order),
        cmocka_unit_test(each_drag_is_a_finger_that_goes_straight_and_lifts),
        cmocka_unit_test(writes_pictures_as_the_panel_shows_them),
        cmocka_unit_test(leaving_out_unwatched_frames_changes_no_result),
        cmocka_unit_test(bad_usage_exits_with_2),
        cmocka_unit_test(bad_input_exits_with_1_and_overwrites_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
