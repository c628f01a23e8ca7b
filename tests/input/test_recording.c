#include "../support/support.h"

#include <stdio.h>

#include "base/random.h"
#include "input/recording.h"

#define NO_KEYS "B: 01 00 00 00 00 00 00 00 00\n"
#define KEYS(mouse, tools)                                                                         \
    NO_KEYS NO_KEYS NO_KEYS NO_KEYS "B: 01 00 00 " mouse " 00 00 00 00 00\n"                       \
                                    "B: 01 " tools " 00 00 00 00 00 00\n"
#define XY "A: 00 0 99 0 0\nA: 01 0 99 0 0\n"
#define MT_XY "A: 35 0 99 0 0\nA: 36 0 99 0 0\n"
#define PANEL_B "N: Slots\n" KEYS("00", "00 04") XY MT_XY "A: 2f 0 9 0 0\nA: 39 0 65535 0 0\n"
#define PANEL_A "N: Lists\n" KEYS("00", "00 04") MT_XY "A: 30 0 255 0 0\nA: 39 0 9 0 0\n"
#define RESISTIVE "N: Film\n" KEYS("00", "00 04") "A: 00 200 299 0 0\nA: 01 -50 49 0 0\n"
#define MOUSE "N: Frame\n" KEYS("03", "00 00") XY
#define PEN "N: Pen\n" KEYS("00", "01 0c") XY
#define TOUCHPAD "N: Small Pad\n" KEYS("01", "20 04") XY

static const TouchSettings no_settings;

/* Writes "slot=1 x=5 ." as event lines; "." ends a frame of 100 ms, and ";" one of 10. */
static void append_events(GString *text, const char *script)
{
    static const struct {
        const char *word, *codes;
    } words[] = {{".", "0 0"},       {";", "0 0"},      {",", "0 2"},      {"dropped", "0 3"},
                 {"touch", "1 14a"}, {"left", "1 110"}, {"X", "3 0"},      {"Y", "3 1"},
                 {"Z", "3 2"},       {"RX", "3 3"},     {"force", "3 18"}, {"slot", "3 2f"},
                 {"size", "3 30"},   {"x", "3 35"},     {"y", "3 36"},     {"id", "3 39"},
                 {"key", "1 1c"}};
    g_auto(GStrv) steps = g_strsplit(script, " ", -1);
    double seconds = 0;
    for (char **step = steps; *step; step++) {
        g_auto(GStrv) parts = g_strsplit(*step, "=", 2);
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
            if (g_strcmp0(parts[0], words[i].word) == 0)
                g_string_append_printf(text, "E: %.6f %s %s\n", 1700000000 + seconds,
                                       words[i].codes, parts[1] ?: "0");
        seconds += g_str_equal(*step, ".") ? 0.1 : g_str_equal(*step, ";") ? 0.01 : 0;
    }
}

static GArray *parse(const char *text, const TouchSettings *settings, GError **error)
{
    return recording_parse("taps", text, strlen(text), settings, error);
}

/* Such as "down0(10,20) up0": fingers, and places in hundredths of the panel. */
static const char *decode(const char *device, const char *script, const TouchSettings *settings)
{
    g_autoptr(GString) text = g_string_new(device);
    append_events(text, script);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) touches = parse(text->str, settings, &error);
    if (!touches)
        return g_intern_string(error->message);
    g_autoptr(GString) story = g_string_new(NULL);
    for (unsigned i = 0; i < touches->len; i++) {
        const Touch *touch = &g_array_index(touches, Touch, i);
        /* A finger that is left down is cancelled in the end. */
        if (touch->time_usec > 60 * G_USEC_PER_SEC)
            break;
        g_string_append_printf(story, "%s%u", (const char *[]){"down", "move", "up"}[touch->phase],
                               touch->finger);
        if (touch->phase != TOUCH_UP)
            g_string_append_printf(story, "(%.0f,%.0f)", touch->at.x * 100, touch->at.y * 100);
        g_string_append_c(story, ' ');
    }
    return g_intern_string(g_strchomp(story->str));
}

static void each_kind_of_panel_gives_its_touches(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][3] = {
        /* The single-touch copy of a contact is not a second finger. */
        {PANEL_B, "id=1 x=10 y=20 touch=1 X=10 Y=20 . x=11 X=11 . id=-1 touch=0 .",
         "down0(10,20) move0(11,20) up0"},
        /* A slot keeps its place, and the device keeps its slot. */
        {PANEL_B, "slot=2 id=1 x=10 y=20 . id=-1 . id=2 y=30 .", "down2(10,20) up2 down2(10,30)"},
        {PANEL_B, "id=1 x=1 y=2 slot=1 id=2 x=3 y=4 . slot=0 id=-1 slot=1 id=-1 .",
         "down0(1,2) down1(3,4) up0 up1"},
        {PANEL_B, "id=1 x=1 y=2 . id=2 x=50 .", "down0(1,2) down1(50,2) up0"},
        {PANEL_B, "id=1 x=1 y=2 . id=1 x=3 .", "down0(1,2) move0(3,2)"},
        {PANEL_B, "id=1 x=-40 y=900 .", "down0(0,100)"},
        {PANEL_B, "slot=9999 id=1 x=1 y=2 . slot=-1 id=2 . slot=0 id=3 x=5 y=6 .", "down0(5,6)"},
        {PANEL_B, "id=1 x=1 y=2", ""},
        {PANEL_B, "id=1 x=1 y=2 . dropped slot=1 id=2 x=5 y=5 . x=6 . id=-1 . id=3 y=9 .",
         "down0(1,2) up0 down1(6,9)"},
        /* Contacts are told apart by where they are, not by their order. */
        {PANEL_A, "x=10 y=10 , . x=80 y=80 , x=11 y=10 , . x=81 y=80 , . , .",
         "down0(10,10) move0(11,10) down1(80,80) move1(81,80) up0 up1"},
        {PANEL_A, "x=10 y=10 , touch=1 . key=1 . touch=0 .", "down0(10,10) up0"},
        {PANEL_A, "x=10 y=10 size=5 , . x=10 y=10 size=0 , .", "down0(10,10) up0"},
        {PANEL_A, "x=10 y=10 size=0 , .", "down0(10,10)"},
        {PANEL_A, "x=10 y=10 , . dropped y=50 , . x=12 y=10 , . , . x=5 y=5 , .",
         "down0(10,10) up0 down0(5,5)"},
        {RESISTIVE, "touch=1 X=225 Y=0 . touch=0 . touch=1 .", "down0(25,50) up0 down0(25,50)"},
        {RESISTIVE, "touch=1 X=225 Y=0 . dropped . X=230 . touch=1 .",
         "down0(25,50) up0 down0(30,50)"},
        /* Only a resistive panel's first sample is doubted. */
        {RESISTIVE, "touch=1 X=290 Y=40 ; X=225 Y=0 ; touch=0 .", "down0(25,50) up0"},
        {MOUSE, "left=1 X=90 Y=90 ; X=25 Y=50 ; left=0 .", "down0(90,90) move0(25,50) up0"},
        {PEN, "touch=1 X=90 Y=90 ; X=25 Y=50 ; touch=0 .", "down0(90,90) move0(25,50) up0"},
        {PANEL_B, "id=1 x=10 y=20 ; id=-1 ; slot=1 id=2 x=10 y=20 . id=-1 .", "down0(10,20) up0"},
        {MOUSE, "X=5 Y=5 . X=6 . left=1 . Y=9 . left=0 . X=50 .", "down0(6,5) move0(6,9) up0"},
        {"N: Bare\n" XY "A: 18 0 255 0 0\n", "X=5 Y=6 force=80 . force=90 . force=0 .",
         "down0(5,6) up0"},
        {MOUSE "A: 02 0 999 0 0\nA: 03 0 999 0 0\n", "touch=1 Z=500 RX=250 .", "down0(50,25)"},
        {MOUSE "A: 02 0 999 0 0\nA: 03 0 999 0 0\n", "X=1 Y=2 Z=500 RX=250 touch=1 .",
         "down0(1,2)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(decode(cases[i][0], cases[i][1], &no_settings), cases[i][2]);
}

static void the_shows_settings_apply(void **state G_GNUC_UNUSED)
{
    const TouchSettings turned = {.calibration_given = true, .calibration = {{0, -1, 1, 1, 0, 0}}};
    assert_string_equal(decode(PANEL_B, "id=1 x=10 y=20 .", &turned), "down0(80,10)");
    assert_contains(decode(TOUCHPAD, "touch=1 X=1 Y=2 .", &no_settings), "is a touchpad");
    assert_string_equal(decode(TOUCHPAD, "touch=1 X=1 Y=2 .", &(TouchSettings){.device = "*pad"}),
                        "down0(1,2)");
}

static void times_start_at_zero_and_never_go_back(void **state G_GNUC_UNUSED)
{
    g_autoptr(GArray) touches =
        parse("\xef\xbb\xbf# saved on Windows\r\n" MOUSE "E: 500.5 0001 0110 0001\t# down\r\n"
              "E: 500.500020 0 0 0\r\n\r\nE: 500.75 1 110 0\rE: 500.75 0 0 0\n"
              "E: 7 3 0 50\nE: 7 1 110 1\nE: 7 0 0 0\nE: 7.5 1 110 0\nE: 7.5 0 0 0",
              &no_settings, NULL);
    const int64_t expected_usec[] = {0, 250000, 250000, 750000};
    assert_int_equal(touches->len, G_N_ELEMENTS(expected_usec));
    for (unsigned i = 0; i < touches->len; i++)
        assert_int_equal(g_array_index(touches, Touch, i).time_usec, expected_usec[i]);
}

static void mistakes_name_their_line(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"", "taps:1: no device is described"},
        {"# events only\nE: 0.1 3 0 5\n", "taps:2: no device is described"},
        {"N: Keys\r\nE: 0.1 1 1c 1\r\n", "taps:2: the device is not a touch screen"},
        {"A: 35 7 7\nA: 36 0 9\nE: 0 0 0 0\n", "taps:3: the device is not a touch screen"},
        {"N: x\nA: 35 0\n", "taps:2: expected \"A:"},
        {"N: x\nB: 01 zz\n", "taps:2: expected bytes"},
        {"version: 1\n", "taps:1: not a line of an evemu recording"},
        {MT_XY "E: 0,5 3 35 1\n", "taps:3: expected \"E:"},
        {MT_XY "E: nan 3 35 1\n", "taps:3: expected \"E:"},
        {MT_XY "E: 0 3 35 99999999999\n", "taps:3: expected \"E:"},
        {MT_XY "E: 0 3 35 1\nN: Another\n", "taps:4: a device is described after"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(decode(cases[i][0], "", &no_settings), cases[i][1]);

    g_autoptr(GError) error = NULL;
    assert_null(recording_parse("taps", "\xff\xfeN\0:\0", 6, &no_settings, &error));
    assert_contains(error->message, "UTF-8");
}

/* Returns how many fingers landed, having checked that each lands, moves and lifts in turn. */
static int count_landings(const GArray *touches)
{
    bool down[256] = {0};
    int landings = 0;
    for (unsigned i = 0; i < touches->len; i++) {
        const Touch *touch = &g_array_index(touches, Touch, i);
        assert_in_range(touch->finger, 0, G_N_ELEMENTS(down) - 1);
        assert_int_equal(down[touch->finger], touch->phase != TOUCH_DOWN);
        assert_true(box_contains((Box){0, 0, 1, 1}, touch->at));
        assert_true(i == 0 || touch->time_usec >= touch[-1].time_usec);
        down[touch->finger] = touch->phase != TOUCH_UP;
        landings += touch->phase == TOUCH_DOWN;
    }
    return landings;
}

static void any_events_give_well_formed_touches(void **state G_GNUC_UNUSED)
{
    static const char *const devices[] = {PANEL_A, PANEL_B, RESISTIVE, MOUSE};
    static const char *const words[] = {".",    ".",    ",", "dropped", "touch", "left", "X", "Y",
                                        "slot", "size", "x", "y",       "x",     "y",    "id"};
    for (uint64_t seed = 0; seed < 20; seed++) {
        Random random = {seed};
        g_autoptr(GString) script = g_string_new(NULL);
        for (int i = 0; i < 1000; i++) {
            const char *word = words[random_below(&random, G_N_ELEMENTS(words))];
            g_string_append_printf(script, "%s=%d ", word, (int)random_below(&random, 5) - 1);
        }
        g_autoptr(GString) text = g_string_new(devices[seed % G_N_ELEMENTS(devices)]);
        append_events(text, script->str);
        g_autoptr(GArray) touches = parse(text->str, &no_settings, NULL);
        assert_true(count_landings(touches) > 0);
    }
}

/* `range` is "low..high". */
static double fraction_of(const char *value, const char *range)
{
    const double low = (double)g_ascii_strtoll(range, NULL, 10);
    const double high = g_ascii_strtod(strstr(range, "..") + 2, NULL);
    return (g_ascii_strtod(value, NULL) - low) / (high - low + 1);
}

static void real_panels_match_their_table(void **state G_GNUC_UNUSED)
{
    g_autofree char *table = NULL;
    assert_true(g_file_get_contents(sample_path("touch/expected.tsv"), &table, NULL, NULL));
    g_auto(GStrv) rows = g_strsplit(g_strstrip(table), "\n", -1);
    assert_true(g_strv_length(rows) > 10);
    for (char **row = rows + 1; *row; row++) {
        g_auto(GStrv) cells = g_strsplit_set(*row, "\t,", -1);
        g_autofree char *name = g_build_filename("touch", cells[0], NULL);
        g_autoptr(GArray) touches = recording_load(sample_path(name), &no_settings, NULL);
        assert_non_null(touches);
        assert_int_equal(count_landings(touches), g_ascii_strtoll(cells[4], NULL, 10));
        assert_int_equal(g_array_index(touches, Touch, touches->len - 1).phase, TOUCH_UP);
        if (g_str_equal(cells[5], "?"))
            continue;
        const Point first = g_array_index(touches, Touch, 0).at;
        assert_float_equal(first.x, fraction_of(cells[5], cells[2]), 1e-6);
        assert_float_equal(first.y, fraction_of(cells[6], cells[3]), 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_panel_gives_its_touches),
        cmocka_unit_test(the_shows_settings_apply),
        cmocka_unit_test(times_start_at_zero_and_never_go_back),
        cmocka_unit_test(mistakes_name_their_line),
        cmocka_unit_test(any_events_give_well_formed_touches),
        cmocka_unit_test(real_panels_match_their_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
