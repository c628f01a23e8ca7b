/* A playing show's files are removed and overwritten, and its helpers are killed. */
#include <signal.h>
#include <unistd.h>

#include "../art/art_support.h"
#include "../sound/tone.h"
#include "kiosk.h"

#define PAGE(name, file)                                                                           \
    name " = { layers = ({ sprite = { file = '" file "'; size = (200, 100); }; }); };"
#define PAGES SMALL_STAGE "scenes = { home = {}; " PAGE("page", "page.png") "};"

static const char *in_folder(const Kiosk *kiosk, const char *name)
{
    g_autofree char *path = g_build_filename(kiosk->folder, name, NULL);
    return g_intern_string(path);
}

/* In place, as cp does it. */
static void put_file(const Kiosk *kiosk, const char *name, const char *from, size_t percent)
{
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(from, &bytes, &size, NULL));
    FILE *const file = fopen(in_folder(kiosk, name), "w");
    fwrite(bytes, 1, size * percent / 100, file);
    assert_int_equal(fclose(file), 0);
}

static const char *green(void)
{
    return art_save("green.png", LIST("gg", "gg"));
}

static uint32_t middle_pixel(const Kiosk *kiosk)
{
    const char *const path = scratch_path("shot.png");
    assert_int_equal(CTL(kiosk, "screenshot", path).status, 0);
    g_autoptr(Clip) clip = art_open((ClipSpec){.paths = LIST(path)});
    g_autoptr(Picture) picture = art_paint(clip, 0, 1);
    return *picture_at(picture, picture->width / 2, picture->height / 2);
}

static void await_fault(const Kiosk *kiosk, const char *part)
{
    await(strstr(kiosk_status(kiosk, "/art/faults"), part));
    assert_string_equal(kiosk_status(kiosk, "/art/state"), "failing");
}

/* Returns how many there were. */
static int signal_helpers(const Kiosk *kiosk, int signal_number)
{
    g_autofree char *tasks = g_strdup_printf("/proc/%d/task", kiosk->pid);
    g_autoptr(GDir) folder = g_dir_open(tasks, 0, NULL);
    int count = 0;
    for (const char *task; (task = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(tasks, task, "children", NULL);
        g_autofree char *children = NULL;
        g_file_get_contents(path, &children, NULL, NULL);
        long pid;
        for (char *next = children; next && (pid = strtol(next, &next, 10)) > 0; count++)
            kill((pid_t)pid, signal_number);
    }
    return count;
}

static void a_picture_costs_only_itself_until_it_returns(void **state)
{
    Kiosk *const kiosk = *state;
    put_file(kiosk, "page.png", green(), 100);
    kiosk_start(kiosk, PAGES);
    unlink(in_folder(kiosk, "page.png"));
    await_fault(kiosk, "page.png");
    put_file(kiosk, "page.png", green(), 60);
    await_fault(kiosk, "cut short");
    assert_int_equal(CTL(kiosk, "send", "scene page").status, 0);
    assert_int_equal(middle_pixel(kiosk), COLOR_BLACK);

    put_file(kiosk, "page.png", green(), 100);
    await(middle_pixel(kiosk) == ART_GREEN);
    kiosk_await(kiosk, "/art/state", "ok");
    /* What is on the screen stays there. */
    put_file(kiosk, "page.png", green(), 0);
    await_fault(kiosk, "is empty");
    assert_int_equal(middle_pixel(kiosk), ART_GREEN);
}

static void a_tileset_costs_only_its_map(void **state)
{
    Kiosk *const kiosk = *state;
    put_file(kiosk, "tile.png", green(), 100);
    kiosk_start(kiosk, SMALL_STAGE "scenes = { home = {}; town = { layers = ({ type = 'map'; "
                                   "cells = ('g'); tiles = { g = { file = 'tile.png'; size = 100; "
                                   "}; }; }); }; };");
    put_file(kiosk, "tile.png", green(), 60);
    assert_int_equal(CTL(kiosk, "send", "scene town").status, 0);
    await_fault(kiosk, "tile.png");
    put_file(kiosk, "tile.png", green(), 100);
    await(middle_pixel(kiosk) == ART_GREEN);
    kiosk_await(kiosk, "/art/state", "ok");
}

static void a_bad_sound_does_not_stop_a_boot_but_refuses_a_reload(void **state)
{
    Kiosk *const kiosk = *state;
    put_file(kiosk, "ding.wav", green(), 100);
    kiosk_start(kiosk, STILL_SHOW "sounds = { ding = 'ding.wav'; };");
    await_fault(kiosk, "ding.wav");
    assert_string_equal(kiosk_status(kiosk, "/scene"), "shop");
    assert_contains(CTL(kiosk, "reload").err, "ding.wav");
    put_file(kiosk, "ding.wav", tone_write((Tone){TONE_WAV, 8000, 1, 0.1, 500, 0.5, 0}), 100);
    kiosk_await(kiosk, "/art/state", "ok");
    assert_int_equal(CTL(kiosk, "reload").status, 0);
}

static void a_font_that_is_overwritten_is_named_and_stops_nothing(void **state)
{
    Kiosk *const kiosk = *state;
    const char *const font =
        run_program((const char *[]){"fc-match", "-f", "%{file}", "Sans", NULL}).out;
    put_file(kiosk, "own.ttf", font, 100);
    kiosk_start(kiosk, SMALL_STAGE "scenes = { a = { every = (0.02, 'add n 1'); layers = ({ sprite "
                                   "= { text = '{n}'; font = 'own.ttf 30'; }; }); }; };");
    put_file(kiosk, "own.ttf", font, 0);
    await_fault(kiosk, "own.ttf");
    kiosk_await_frames(kiosk, 3);
    put_file(kiosk, "own.ttf", font, 100);
    kiosk_await(kiosk, "/art/state", "ok");
}

static void a_reload_proves_a_picture_that_no_scene_has_come_to(void **state)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, STILL_SHOW);
    g_autofree char *bytes = NULL;
    size_t size;
    g_file_get_contents(green(), &bytes, &size, NULL);
    memset((char *)memmem(bytes, size, "IDAT", 4) + 6, 0xff, 4);
    g_file_set_contents(in_folder(kiosk, "page.png"), bytes, (gssize)size, NULL);
    kiosk_write(kiosk, PAGES);
    const Outcome outcome = CTL(kiosk, "reload");
    assert_contains(outcome.err, "page.png");
    assert_int_equal(outcome.status, 1);
    assert_string_equal(kiosk_status(kiosk, "/scene"), "shop");
}

static void killing_the_helpers_never_stops_the_show(void **state)
{
    Kiosk *const kiosk = *state;
    put_file(kiosk, "page.png", green(), 100);
    /* With so small a budget, the pages are baked again and again. */
    g_autoptr(GString) show =
        g_string_new("stage = { size = (200, 100); art_megabytes = 16; }; scenes = {");
    for (int i = 0; i < 20; i++)
        g_string_append_printf(show,
                               "s%d = { duration = 0.02; on_enter = 'add turns 1'; layers = ({ "
                               "sprite = { file = 'page.png'; size = %d; }; }, { sprite = { text "
                               "= '{turns}'; }; at = (20, 20); }); };",
                               i, 600 + i);
    kiosk_start(kiosk, g_string_append(show, "};")->str);
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    for (int killed = 0; killed < 20; g_usleep(g_rand_int_range(random, 0, 80000)))
        killed += signal_helpers(kiosk, killed % 2 ? SIGKILL : SIGTERM);
    const int64_t turns = kiosk_number(kiosk, "/counters/turns");
    await(kiosk_number(kiosk, "/counters/turns") > turns + 20);
    kiosk_await(kiosk, "/art/state", "ok");
    await(middle_pixel(kiosk) == ART_GREEN);
}

static void diorama_links_no_decoder(void **state G_GNUC_UNUSED)
{
    const Outcome outcome = run_program((const char *[]){"ldd", diorama_path(), NULL});
    assert_contains(outcome.out, "libglib");
    for (const char *const *name =
             LIST("rsvg", "pango", "cairo", "icu", "jpeg", "webp", "heif", "sndfile", "libxml");
         *name; name++) {
        if (strstr(outcome.out, *name))
            fail_msg("diorama links %s", *name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KIOSK_TEST(a_picture_costs_only_itself_until_it_returns),
        KIOSK_TEST(a_tileset_costs_only_its_map),
        KIOSK_TEST(a_bad_sound_does_not_stop_a_boot_but_refuses_a_reload),
        KIOSK_TEST(a_font_that_is_overwritten_is_named_and_stops_nothing),
        KIOSK_TEST(a_reload_proves_a_picture_that_no_scene_has_come_to),
        KIOSK_TEST(killing_the_helpers_never_stops_the_show),
        cmocka_unit_test(diorama_links_no_decoder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
