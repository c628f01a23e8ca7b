/* Drop-in folders, paths, and files as people save them. */
#include <sys/stat.h>
#include <unistd.h>

#include "../art/art_support.h"
#include "../world/rig.h"
#include "show_support.h"

static Show *load(const char *path)
{
    g_autoptr(Problems) problems = problems_new();
    Show *show = show_load(path, problems);
    assert_string_equal(show_test_join(problems), "");
    return show;
}

static const Clip *first_clip(const Show *show, int scene)
{
    return show->scenes[scene].layers[0].emitter.cast[0].actor->states[0].sprite->clip;
}

TEST(drop_ins_replace_entries_whole_and_settings_singly)
{
    const char *path = show_test_write(
        "a/x.conf",
        "stage = { size = (80, 40); fps = 30; }; display = { rotate = 90; };"
        "counters = { kept = 1; changed = 2; }; sprites = { logo = 'gone.png'; };"
        "scenes = { one = { layers = { sprite = 'logo'; }; }; two = { duration = 5; }; };");
    art_save("a/x.conf.d/logo.png", LIST("rgb"));
    show_test_write("a/x.conf.d/20-b.conf", "stage = { fps = 20; }; start = 'three';");
    show_test_write("a/x.conf.d/10-a.conf",
                    "stage = { fps = 10; }; display = { connector = 'DSI-1'; };"
                    "counters = { changed = 3; }; sprites = { logo = 'logo.png'; };"
                    "scenes = { three = { }; two = { background = 'red'; }; };");
    scratch_write("a/x.conf.d/30.conf~", "nonsense");
    scratch_write("a/x.conf.d/._40.conf", "nonsense");
    scratch_write("a/x.conf.d/50-empty.conf", "");

    g_autoptr(Show) show = load(path);
    assert_int_equal(show->stage.size.width, 80);
    assert_near(show->stage.fps, 20);
    assert_int_equal(show->display.rotation, ROTATION_90);
    assert_string_equal(show->display.connector, "DSI-1");
    assert_int_equal(show->counters[show_find_counter(show, "kept")].start.whole, 1);
    assert_int_equal(show->counters[show_find_counter(show, "changed")].start.whole, 3);
    assert_near(first_clip(show, 0)->frames[0].size.width, 3);
    assert_int_equal(show->scenes[1].background, ART_RED);
    assert_int_equal(show->scenes[1].duration_usec, USEC_NEVER);
    assert_int_equal(show->start, 2);
}

TEST(a_syntax_error_ends_only_its_own_file_and_causes_no_false_alarms)
{
    const char *path = show_test_write("b/x.conf", "start = 'later';\nstage = { fps = 0; };");
    show_test_write("b/x.conf.d/1.conf", "\nscenes = { later = { duration = (1,); }; };");
    show_test_write("b/x.conf.d/2.conf", "\n\nsound = { volum = 1; };");
    const Outcome outcome = RUN_DIORAMA("check", path);
    g_auto(GStrv) lines = g_strsplit(outcome.err, "\n", -1);
    assert_int_equal(outcome.status, 1);
    assert_int_equal(g_strv_length(lines), 4);
    assert_contains(lines[0], "x.conf:2: \"fps\"");
    assert_contains(lines[1], "1.conf:2: a list cannot end with a comma");
    assert_contains(lines[2], "2.conf:3: unknown key \"volum\"");
}

TEST(a_pattern_is_taken_in_natural_order)
{
    art_save("c [1]/art/w10.png", LIST("rrr"));
    art_save("c [1]/art/w2.png", LIST("rr"));
    art_save("c [1]/art/w1.png", LIST("r"));
    scratch_write("c [1]/art/._w1.png", "left by macOS");
    g_autoptr(Show) show = load(show_test_write(
        "c [1]/x.conf", "scenes = { a = { layers = { sprite = { files = 'art/*.png'; }; }; }; };"));
    const Clip *clip = first_clip(show, 0);
    assert_int_equal(clip->frame_count, 3);
    for (int i = 0; i < 3; i++)
        assert_near(clip->frames[i].size.width, i + 1);
}

TEST(marks_and_line_ends_change_nothing)
{
    static const char *const forms[][2] = {{"", "\n"}, {"\xef\xbb\xbf", "\r\n"}, {"", "\r"}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GString) text = g_string_new("# a note\nscenes = { a = { layers = { sprite = { "
                                               "text = 'é\nb'; }; }; }; };\n# the end");
        g_string_replace(text, "\n", forms[i][1], 0);
        g_string_prepend(text, forms[i][0]);
        g_autoptr(Show) show = load(show_test_write("d.conf", text->str));
        assert_string_equal(show->sprites[0]->samples[0], "é\nb");
        g_string_append(g_string_append(text, forms[i][1]), "stge = 1;");
        assert_contains(show_test_refusal(text->str), "test.conf:5: ");
    }
}

TEST(what_is_no_show_is_named)
{
    const char *wide = scratch_path("wide.conf");
    assert_true(g_file_set_contents(wide, "\xff\xfe#\0", 4, NULL));
    assert_contains(RUN_DIORAMA("check", wide).err, "save the file as UTF-8");
    assert_contains(RUN_DIORAMA("check", scratch_path("gone.conf")).err, "gone.conf: No such file");
    assert_contains(RUN_DIORAMA("check", "/dev/null").err, "not a file");
    assert_int_equal(RUN_DIORAMA("check", "one", "two").status, 2);
}

/* Root reads anything, unless it gives up its capabilities. */
static Outcome run_unprivileged(const char *program, const char *first, const char *second)
{
    const char *const command[] = {
        "setpriv", "--bounding-set=-all", "--inh-caps=-all", program, first, second, NULL};
    return run_program(getuid() == 0 ? command : command + 3);
}

TEST(art_that_may_not_be_read_is_not_called_missing)
{
    art_save("f/art/w1.png", LIST("r"));
    const char *path = show_test_write(
        "f/x.conf", "sprites = { a = 'art/w1.png';\nb = 'art/w*.png'; }; scenes = { a = { }; };");
    const char *folder = scratch_path("f/art");
    assert_int_equal(chmod(folder, 0), 0);
    const bool is_barred = run_unprivileged("ls", "--", folder).status == 2;
    const Outcome outcome = run_unprivileged(diorama_path(), "check", path);
    assert_int_equal(chmod(folder, 0700), 0);
    if (!is_barred)
        skip();
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "art/w1.png: Permission denied; make it");
    assert_contains(outcome.err, "art: Permission denied; make it");
}

TEST(only_check_minds_characters_that_no_font_has)
{
    const char *path = show_test_write(
        "e.conf", "scenes = { a = { layers = { sprite = { text = ('Fine',\n'\u0378'); }; }; }; };");
    assert_contains(RUN_DIORAMA("check", path).err,
                    "e.conf:2: no installed font has \"\u0378\" (U+0378)");
    assert_int_equal(RUN_DIORAMA("render", path).status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drop_ins_replace_entries_whole_and_settings_singly),
        cmocka_unit_test(a_syntax_error_ends_only_its_own_file_and_causes_no_false_alarms),
        cmocka_unit_test(a_pattern_is_taken_in_natural_order),
        cmocka_unit_test(marks_and_line_ends_change_nothing),
        cmocka_unit_test(what_is_no_show_is_named),
        cmocka_unit_test(art_that_may_not_be_read_is_not_called_missing),
        cmocka_unit_test(only_check_minds_characters_that_no_font_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
