#include "../support/support.h"

#include <libevdev/libevdev.h>
#include <string.h>

#include "base/random.h"
#include "input/keyboard.h"

static Keymap *load(const char *settings)
{
    return keymap_load(settings ? scratch_write("keyboard", settings) : scratch_path("absent"));
}

/* "+LEFTSHIFT A -LEFTSHIFT" holds one key round another; "wait" and "lost" befall the keyboard. */
static const char *lines_of(Keymap *keymap, const char *script)
{
    g_autoptr(Keyboard) keyboard = keyboard_new(keymap, false);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_auto(GStrv) steps = g_strsplit(script, " ", -1);
    int64_t time_usec = 0;
    for (char **step = steps; *step; step++) {
        time_usec += g_str_equal(*step, "wait") ? LINE_STALE_USEC : USEC_PER_SEC;
        if (g_str_equal(*step, "lost"))
            keyboard_note_lost_keys(keyboard, time_usec);
        if (g_ascii_islower(**step))
            continue;
        g_autofree char *name = g_strconcat("KEY_", *step + strspn(*step, "+-"), NULL);
        const int code = libevdev_event_code_from_name(EV_KEY, name);
        assert_true(code > 0);
        for (int pressed = **step != '-'; pressed >= (**step == '+'); pressed--) {
            const char *const line = keyboard_put(keyboard, code, pressed, time_usec);
            if (line)
                g_string_append_printf(lines, "[%s]", line);
        }
    }
    return g_intern_string(lines->str);
}

TEST(keys_make_lines)
{
    static const char *const cases[][2] = {
        {"0 0 7 ENTER", "[007]"},
        {"A ENTER B TAB C KPENTER D", "[a][b][c]"},
        {"A ENTER ENTER TAB SPACE ENTER", "[a]"},
        {"A +LEFTCTRL M J -LEFTCTRL B +LEFTSHIFT TAB", "[a][b]"},
        {"+LEFTSHIFT A 2 -LEFTSHIFT B +RIGHTSHIFT MINUS ENTER", "[A@b_]"},
        {"CAPSLOCK A 1 +LEFTSHIFT B -LEFTSHIFT CAPSLOCK C ENTER", "[A1bc]"},
        {"KP1 KPDOT NUMLOCK KP2 KPMINUS ENTER", "[1.2-]"},
        {"+LEFTALT KP0 KP6 KP5 -LEFTALT +LEFTALT KP2 KP3 KP3 -LEFTALT +LEFTALT KP1 KP3 -LEFTALT",
         "[Aé]"},
        {"SPACE A SPACE B SPACE ENTER", "[a b]"},
        {"BACKSPACE A B BACKSPACE F1 UP DELETE C ENTER", "[ac]"},
        {"1 +LEFTCTRL RIGHTBRACE -LEFTCTRL 2 ENTER", "[12]"},
        {"A ESC B ENTER", "[b]"},
        {"1 2 wait 3 4 ENTER", "[34]"},
        {"1 2 wait ENTER", ""},
        {"1 lost 2 ENTER 3 ENTER", "[3]"},
        {"1 lost wait 3 ENTER", "[3]"},
        {"-LEFTSHIFT +LEFTSHIFT +LEFTSHIFT -LEFTSHIFT A ENTER", "[a]"},
    };
    g_autoptr(Keymap) keymap = load(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(lines_of(keymap, cases[i][0]), cases[i][1]);
}

TEST(the_systems_layout_is_used)
{
    g_autoptr(Keymap) german =
        load("# XKBLAYOUT=\"fr\"\r\nXKBMODEL=\"pc105\"\r\nXKBLAYOUT=\"de\"\r\nXKBVARIANT=\"\"\r\n");
    assert_string_equal(lines_of(german, "Y Z SEMICOLON +RIGHTALT Q -RIGHTALT ENTER"), "[zyö@]");
    assert_string_equal(lines_of(german, "EQUAL E GRAVE SPACE GRAVE GRAVE GRAVE X ENTER"),
                        "[é^^^x]");
    assert_string_equal(lines_of(german, "A SEMICOLON BACKSPACE ENTER GRAVE wait A ENTER"),
                        "[a][a]");
    g_autoptr(Keymap) dvorak = load("XKBLAYOUT=fr\nXKBLAYOUT=us # mine\nXKBVARIANT='dvorak'");
    assert_string_equal(lines_of(dvorak, "S D ENTER"), "[oe]");
    assert_null(load("XKBLAYOUT=nowhere"));

    g_setenv("XKB_DEFAULT_LAYOUT", "fr", true);
    g_autoptr(Keymap) french = load("XKBLAYOUT=de\nXKBVARIANT=neo");
    g_unsetenv("XKB_DEFAULT_LAYOUT");
    assert_string_equal(lines_of(french, "Q +LEFTSHIFT 1 ENTER"), "[a1]");
}

TEST(a_line_past_the_limit_is_dropped_whole)
{
    for (int length = LIMIT_LINE_BYTES; length <= LIMIT_LINE_BYTES + 1; length++) {
        g_autofree char *text = g_strnfill(length, '7');
        Line line = {0};
        for (int i = 0; i < length; i++)
            line_type(&line, '7', 0);
        const char *const expected = length == LIMIT_LINE_BYTES ? text : NULL;
        assert_int_equal(line_clean(text, NULL), length == LIMIT_LINE_BYTES);
        assert_int_equal(g_strcmp0(line_type(&line, '\r', 0), expected), 0);
        line_type(&line, '8', 0);
        assert_string_equal(line_type(&line, '\r', 0), "8");
    }
}

TEST(a_given_line_is_what_a_scanner_could_send)
{
    char line[] = " 01\035é,{x} \r\n";
    assert_true(line_clean(line, NULL));
    assert_string_equal(line, "01é,{x}");
    const char *const bad[] = {"", " \n", "a\nb", "a\tb", "\xff", "\001"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *text = g_strdup(bad[i]);
        assert_false(line_clean(text, &error));
        assert_contains(error->message, "a line");
    }
}

TEST(any_keys_give_only_clean_lines)
{
    g_autoptr(Keymap) keymap = load("XKBLAYOUT=de");
    g_autoptr(Keyboard) keyboard = keyboard_new(keymap, true);
    Random random = {1};
    int lines = 0;
    for (int i = 0; i < 100000; i++) {
        const int code = (int)random_below(&random, i % 10 ? KEY_DELETE : 2 * KEY_CNT);
        const char *const line = keyboard_put(keyboard, code, random_below(&random, 3) == 0, i);
        if (!line)
            continue;
        g_autofree char *clean = g_strdup(line);
        assert_true(line_clean(clean, NULL));
        assert_string_equal(line, clean);
        lines++;
    }
    assert_true(lines > 100);
}

int main(void)
{
    g_unsetenv("XKB_DEFAULT_LAYOUT");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_make_lines),
        cmocka_unit_test(the_systems_layout_is_used),
        cmocka_unit_test(a_line_past_the_limit_is_dropped_whole),
        cmocka_unit_test(a_given_line_is_what_a_scanner_could_send),
        cmocka_unit_test(any_keys_give_only_clean_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
