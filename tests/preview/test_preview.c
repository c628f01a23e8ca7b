/* The real window on a private X server, worked with xdotool and read back from the screen. */
#include <gio/gio.h>
#include <signal.h>
#include <stdio.h>

#include "../art/art_support.h"

#define PATIENCE_USEC (30 * G_USEC_PER_SEC)
#define XDOTOOL(...) assert_int_equal(run_program(LIST("xdotool", __VA_ARGS__)).status, 0)

static GSubprocess *server, *preview;
static const char *config;
static char window[32];

static const char show_format[] =
    "stage = { size = (200, 200); };\n"
    "scenes = {\n"
    "  first = { background = \"%s\"; on_key = { KEY_ENTER = \"scene third\"; };\n"
    "    layers = ({ sprite = { file = \"%s\"; size = (40, 40); }; at = (150, 150); on_tap = "
    "\"scene second\"; }); };\n"
    "  second = { background = \"#ff0\"; on_key = { KEY_A = \"scene third\"; };\n"
    "    layers = ({ sprite = { pixels = \"r\"; palette = { r = \"#f00\"; }; size = (30, 30); }; "
    "motion = { type = \"follow\"; }; }); };\n"
    "  third = { background = \"#0ff\"; layers = (); };\n"
    "  brief = { background = \"#f0f\"; duration = 0.1; layers = (); };\n"
    "};\n";

static void save_show(const char *background, const char *picture)
{
    g_autofree char *text = g_strdup_printf(show_format, background, picture);
    config = scratch_write("show/diorama.conf", text);
}

static void stop(GSubprocess **process)
{
    g_subprocess_send_signal(*process, SIGTERM);
    g_subprocess_wait(*process, NULL, NULL);
    g_object_unref(g_steal_pointer(process));
}

static int start_server(G_GNUC_UNUSED void **state)
{
    server = g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "Xvfb", "-displayfd", "1",
                              "-screen", "0", "640x480x24", "-nolisten", "tcp", "-noreset", NULL);
    assert_non_null(server);
    g_autoptr(GDataInputStream) lines =
        g_data_input_stream_new(g_subprocess_get_stdout_pipe(server));
    g_autofree char *number = g_data_input_stream_read_line(lines, NULL, NULL, NULL);
    assert_non_null(number);
    g_autofree char *display = g_strconcat(":", number, NULL);
    g_setenv("DISPLAY", display, true);
    g_unsetenv("WAYLAND_DISPLAY");
    g_unsetenv("SDL_VIDEODRIVER");
    g_setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", true);
    return 0;
}

static int stop_server(G_GNUC_UNUSED void **state)
{
    stop(&server);
    return 0;
}

/* xdotool cannot search by a title in UTF-8, but it can read one. */
static void await_title(const char *pattern)
{
    const int64_t deadline_usec = g_get_monotonic_time() + PATIENCE_USEC;
    for (;; g_usleep(30000)) {
        const char *title = run_program(LIST("xdotool", "getwindowname", window)).out;
        if (g_regex_match_simple(pattern, title, 0, 0))
            return;
        if (g_get_monotonic_time() > deadline_usec)
            fail_msg("the title stays %s", title);
    }
}

static void open_window(const char *option)
{
    preview = g_subprocess_new(G_SUBPROCESS_FLAGS_NONE, NULL, diorama_path(), "preview", config,
                               option, NULL);
    const Outcome found = run_program(LIST("timeout", "30", "xdotool", "search", "--sync",
                                           "--onlyvisible", "--class", "diorama-preview"));
    assert_int_equal(found.status, 0);
    g_strlcpy(window, found.out, sizeof window);
    g_strchomp(window);
    await_title("Diorama .F1");
    XDOTOOL("mousemove", "--window", window, "5", "5", "windowfocus", "--sync", window);
}

static int save_good_show(G_GNUC_UNUSED void **state)
{
    art_save("show/button.png", LIST("g"));
    save_show("#00f", "button.png");
    return 0;
}

static int close_window(G_GNUC_UNUSED void **state)
{
    g_subprocess_send_signal(preview, SIGTERM);
    const bool clean = g_subprocess_wait_check(preview, NULL, NULL);
    g_object_unref(preview);
    return clean ? 0 : -1;
}

static Picture *grab(void)
{
    const char *path = scratch_path("window.png");
    assert_int_equal(run_program(LIST("import", "-silent", "-window", window, path)).status, 0);
    g_autoptr(Clip) clip = art_open((ClipSpec){.paths = LIST(path)});
    return art_paint(clip, 0, 1);
}

/* Waits until a pixel of the window is near `color`. */
static void await_pixel(int x, int y, uint32_t color)
{
    const int64_t deadline_usec = g_get_monotonic_time() + PATIENCE_USEC;
    for (;; g_usleep(30000)) {
        g_autoptr(Picture) picture = grab();
        const uint32_t seen =
            x < picture->width && y < picture->height ? *picture_at(picture, x, y) : 0;
        if (art_difference(&seen, &color, 1) < 32)
            return;
        if (g_get_monotonic_time() > deadline_usec)
            fail_msg("(%d, %d) stays %08x, not %08x", x, y, seen, color);
    }
}

static void the_mouse_is_a_finger_and_keys_reach_the_show(G_GNUC_UNUSED void **state)
{
    open_window(NULL);
    await_pixel(150, 150, ART_GREEN);
    XDOTOOL("mousemove", "--window", window, "150", "150", "click", "1");
    await_pixel(5, 5, 0xffffff00);
    XDOTOOL("mousedown", "1", "mousemove", "--window", window, "30", "60");
    await_pixel(30, 60, ART_RED);
    XDOTOOL("mouseup", "1", "key", "a");
    await_title("^third");
    XDOTOOL("key", "F5");
    await_title("^first");
    XDOTOOL("key", "Return");
    await_pixel(5, 5, 0xff00ffff);
}

static void saving_reloads_and_a_mistake_lies_over_the_picture(G_GNUC_UNUSED void **state)
{
    open_window("--size=400x400");
    art_save("show/button.png", LIST("r"));
    await_pixel(300, 300, ART_RED);
    save_show("#fff", "later.png");
    await_pixel(2, 2, 0xffa01818);
    await_pixel(2, 398, ART_BLUE);
    art_save("show/later.png", LIST("g"));
    await_pixel(2, 2, COLOR_WHITE);
    await_pixel(300, 300, ART_GREEN);
    const char *drop_in = scratch_write("show/diorama.conf.d/1.conf",
                                        "scenes = { first = { background = \"#0ff\"; }; };");
    await_pixel(300, 300, 0xff00ffff);
    assert_int_equal(remove(drop_in), 0);
    await_pixel(300, 300, ART_GREEN);
}

static void a_broken_show_opens_and_can_be_mended(G_GNUC_UNUSED void **state)
{
    save_show("no colour", "button.png");
    open_window("--size=300x300");
    await_pixel(2, 2, 0xffa01818);
    save_show("#00f", "button.png");
    await_pixel(2, 2, ART_BLUE);
}

static void the_stage_and_the_finger_follow_a_resize(G_GNUC_UNUSED void **state)
{
    open_window(NULL);
    XDOTOOL("windowmove", window, "0", "0", "windowsize", "--sync", window, "600", "400");
    await_pixel(50, 200, COLOR_BLACK);
    await_pixel(400, 300, ART_GREEN);
    XDOTOOL("mousemove", "--window", window, "400", "300", "click", "1");
    await_title("^second");
}

static void typing_sends_lines(G_GNUC_UNUSED void **state)
{
    config = scratch_write("show/diorama.conf",
                           "stage = { size = (200, 200); };\n"
                           "scenes = { a = { on_line = \"if {line == 'Ab-7'} scene b\"; };\n"
                           "           b = { background = \"#0ff\"; }; };\n");
    open_window(NULL);
    XDOTOOL("key", "A", "b", "x", "BackSpace", "minus", "7", "Return");
    await_pixel(5, 5, 0xff00ffff);
}

static void the_function_keys_pause_step_and_inspect(G_GNUC_UNUSED void **state)
{
    open_window(NULL);
    await_pixel(150, 150, ART_GREEN);
    g_autoptr(Picture) plain = grab();
    XDOTOOL("key", "F3", "key", "F6");
    await_title("^first .paused");
    XDOTOOL("key", "F2");
    await_pixel(2, 198, 0xff0d0d46);
    XDOTOOL("key", "F2");
    await_pixel(2, 198, ART_BLUE);
    g_autoptr(Picture) marked = grab();
    assert_true(art_difference(plain->pixels, marked->pixels, 200 * 200) > 100);

    XDOTOOL("key", "F8", "sleep", "0.3");
    await_title("^brief .paused");
    XDOTOOL("key", "--repeat", "8", "F7");
    await_title("^first .paused");
    XDOTOOL("key", "F6", "key", "F9");
    await_title("^second -");
}

static void it_says_what_is_missing(G_GNUC_UNUSED void **state)
{
    Outcome outcome = run_program(
        LIST("env", "-u", "DISPLAY", "-u", "XDG_RUNTIME_DIR", diorama_path(), "preview", config));
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "no desktop");
    outcome = RUN_DIORAMA("preview", "absent.conf");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "absent.conf");
    assert_contains(RUN_DIORAMA("preview", config, "--scene", "fifth").err, "fifth");
    assert_int_equal(RUN_DIORAMA("preview", "--size", "big").status, 2);

    if (g_file_test(PKGLIBEXECDIR "/diorama-preview", G_FILE_TEST_EXISTS))
        return;
    const char *alone = scratch_path("bin/diorama");
    assert_int_equal(run_program(LIST("cp", diorama_path(), alone)).status, 0);
    assert_contains(run_program(LIST("env", "-u", "DIORAMA_HELPER_DIR", alone, "preview")).err,
                    "Install the package diorama-preview");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_mouse_is_a_finger_and_keys_reach_the_show,
                                        save_good_show, close_window),
        cmocka_unit_test_setup_teardown(saving_reloads_and_a_mistake_lies_over_the_picture,
                                        save_good_show, close_window),
        cmocka_unit_test_setup_teardown(a_broken_show_opens_and_can_be_mended, save_good_show,
                                        close_window),
        cmocka_unit_test_setup_teardown(the_stage_and_the_finger_follow_a_resize, save_good_show,
                                        close_window),
        cmocka_unit_test_teardown(typing_sends_lines, close_window),
        cmocka_unit_test_setup_teardown(the_function_keys_pause_step_and_inspect, save_good_show,
                                        close_window),
        cmocka_unit_test_setup(it_says_what_is_missing, save_good_show),
    };
    return cmocka_run_group_tests(tests, start_server, stop_server);
}
