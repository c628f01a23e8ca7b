#include "show_support.h"

#include <string.h>

const char *show_test_path(void)
{
    static const char *path;
    if (path)
        return path;
    g_autoptr(Picture) dot = picture_new(4, 2);
    for (int i = 0; i < 8; i++)
        dot->pixels[i] = i % 4 < 2 ? COLOR_CLEAR : COLOR_WHITE;
    assert_true(picture_save_png(dot, scratch_path("dot.png"), NULL));
    scratch_write("pop.wav", "");
    path = scratch_path("test.conf");
    return path;
}

static Show *load(const char *text, Problems *problems)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    return show_load_text(show_test_path(), quoted, problems);
}

const char *show_test_write(const char *name, const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    return scratch_write(name, quoted);
}

const char *show_test_join(const Problems *problems)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *folder =
        g_strndup(show_test_path(), strlen(show_test_path()) - strlen("test.conf"));
    for (guint i = 0; i < problems->len; i++)
        g_string_append_printf(text, "%s%s", i ? "\n" : "", (const char *)problems->pdata[i]);
    g_string_replace(text, folder, "", 0);
    return g_intern_string(text->str);
}

const Show *show_test_load(const char *text)
{
    static Show *show;
    g_autoptr(Problems) problems = problems_new();
    show_unref(show);
    show = load(text, problems);
    if (!show)
        fail_msg("%.300s\n%s", text, show_test_join(problems));
    assert_int_equal(problems->len, 0);
    return show;
}

const char *show_test_refusal(const char *text)
{
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = load(text, problems);
    if (show)
        fail_msg("this loaded: %.300s", text);
    return show_test_join(problems);
}
