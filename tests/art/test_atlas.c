#include "art_support.h"

/* The JSON here is written with single quotes, and saved with double ones. */
#define AT(x) "'frame': {'x': " #x ", 'y': 0, 'w': 1, 'h': 1}"
#define HASH                                                                                       \
    "'frames': {'walk_10.png': {" AT(0) "}, 'walk_9.png': {" AT(1) "}, 'idle.png': {" AT(2) "}}"
#define ARRAY                                                                                      \
    "'frames': [{" AT(0) ", 'duration': 5}, {" AT(1) ", 'duration': 20.0}, {" AT(                  \
        2) ", 'duration': '300'}, {" AT(3) "}]"

static const char *paths[2];

static ClipSpec atlas(const char *json, const char *tag)
{
    g_autofree char *text = g_strdelimit(g_strdup(json), "'", '"');
    paths[0] = scratch_write("art/hero.json", text);
    return (ClipSpec){.paths = paths, .tag = tag};
}

static int save_sheets(G_GNUC_UNUSED void **state)
{
    art_save("art/hero.png", LIST("rgb.", "gr..", "bb.."));
    art_save("art/other.png", LIST("bbr"));
    art_save("sheets/far.png", LIST("ggr"));
    return 0;
}

static void frames_come_in_the_order_written(G_GNUC_UNUSED void **state)
{
    assert_string_equal(art_spell_clip(atlas("{" HASH "}", NULL)), "r g b");
    assert_string_equal(art_spell_clip(atlas("\ufeff{\r\n" ARRAY "}\r\n", NULL)), "r g b .");
}

static void durations_count_unless_fps_is_given(G_GNUC_UNUSED void **state)
{
    ClipSpec spec = atlas("{" ARRAY "}", NULL);
    g_autoptr(Clip) own = art_open(spec);
    assert_int_equal(own->frames[0].end_usec, 5000);
    assert_int_equal(own->frames[2].end_usec, 325000);
    assert_int_equal(own->frames[3].end_usec, 387500);
    spec.fps = 10;
    g_autoptr(Clip) paced = art_open(spec);
    assert_int_equal(paced->frames[3].end_usec, 400000);
}

static void tags_play_in_their_direction(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"'from': 1, 'to': 2", "g b"},
        {"'from': 0, 'to': 2, 'direction': 'Reverse'", "b g r"},
        {"'from': 0, 'to': 3, 'direction': 'pingpong'", "r g b . b g"},
        {"'from': 0, 'to': 2, 'direction': 'pingpong_reverse'", "b g r g"},
        {"'from': 1, 'to': 1, 'direction': 'pingpong'", "g"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *json = g_strdup_printf(
            "{" ARRAY ", 'meta': {'frameTags': [{'name': 'go', %s}]}}", cases[i][0]);
        assert_string_equal(art_spell_clip(atlas(json, "go")), cases[i][1]);
    }
}

static void a_tag_names_an_animation_or_frames(G_GNUC_UNUSED void **state)
{
    const char *json =
        "{" HASH ", 'animations': {'blink': ['idle.png', 'walk_9.png', 'idle.png']}}";
    assert_string_equal(art_spell_clip(atlas(json, "blink")), "b g b");
    assert_string_equal(art_spell_clip(atlas(json, "idle.png")), "b");
    assert_string_equal(art_spell_clip(atlas(json, "walk_9")), "g");
    assert_string_equal(art_spell_clip(atlas(json, "walk")), "g r");
    assert_contains(art_refusal(atlas(json, "walk_1")), "no such animation or frame");
    assert_contains(art_refusal(atlas(json, "Blnik")), "did you mean \"blink\"?");
    assert_contains(art_refusal(atlas(json, "zzz")), "has \"blink\", \"walk_10.png\"");
}

static void trimmed_and_rotated_frames_are_restored(G_GNUC_UNUSED void **state)
{
    ClipSpec spec =
        atlas("{'frames': [{'frame': {'x': 0, 'y': 0, 'w': 3, 'h': 2}, 'rotated': true, "
              "'spriteSourceSize': {'x': 1, 'y': 1}, 'sourceSize': {'w': 4, 'h': 4}}]}",
              NULL);
    assert_string_equal(art_spell_clip(spec), "..../.grb/.rgb/....");
    spec.cell = (Size){2, 2};
    assert_string_equal(art_spell_clip(spec), "../.g ../rb .r/.. gb/..");
}

static void the_picture_is_found_beside_the_json(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"other.png", "b b r"},
        {"C:\\\\Users\\\\Art\\\\other.png", "b b r"},
        {"/home/artist/game/other.png", "b b r"},
        {"../export/other.png", "b b r"},
        {"..\\\\sheets\\\\far.png", "g g r"},
        {"", "r g b"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *json = g_strdup_printf("{" HASH ", 'meta': {'image': '%s'}}", cases[i][0]);
        assert_string_equal(art_spell_clip(atlas(json, NULL)), cases[i][1]);
    }
    assert_string_equal(
        art_spell_clip(atlas(
            "{'textures': [{'image': 'other.png', 'frames': [{" AT(0) "}]}, {" HASH "}]}", NULL)),
        "b r g b");
}

static void mistakes_are_named(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"{\n\n'frames' 3}", "hero.json:3: is not valid JSON"},
        {"", "is not valid JSON"},
        {"\xff\xfe{", "save it as UTF-8"},
        {"[1]", "has no \"frames\""},
        {"{'frames': []}", "has no frames"},
        {"{'frames': {'a': 3}}", "frame 0 (\"a\"): needs a \"frame\""},
        {"{'frames': [{" AT(4) "}]}", "hero.png, which is 4×3"},
        {"{'frames': [{" AT(1e99) "}]}", "\"x\" is 1e99"},
        {"{" HASH ", 'meta': {'image': 'lost.png'}}", "art/lost.png: No such file"},
        {"{" HASH ", 'animations': {'go': ['run']}}", "lists the frame \"run\""},
        {"{" HASH ", 'meta': {'frameTags': [{'name': 'go', 'to': 3}]}}", "from 0 to 2"},
        {"{" HASH ", 'meta': {'frameTags': [{'name': 'go', 'direction': 'up'}]}}",
         "direction \"up\""},
        {"{'frames': {'go': {" AT(0) ", 'sourceSize': {'w': 16384, 'h': 16384}}}}",
         "art_megabytes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(art_refusal(atlas(cases[i][0], "go")), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_come_in_the_order_written),
        cmocka_unit_test(durations_count_unless_fps_is_given),
        cmocka_unit_test(tags_play_in_their_direction),
        cmocka_unit_test(a_tag_names_an_animation_or_frames),
        cmocka_unit_test(trimmed_and_rotated_frames_are_restored),
        cmocka_unit_test(the_picture_is_found_beside_the_json),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, save_sheets, NULL);
}
