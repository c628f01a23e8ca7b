#include "show/problems.h"

#include <stdio.h>
#include <string.h>

Problems *problems_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

/* By file, then line. A name that has ended comes first, so X.conf is before X.conf.d/. */
static int compare_problems(const char *a, const char *b)
{
    size_t same = 0;
    while (a[same] && a[same] == b[same])
        same++;
    if ((a[same] == ':') != (b[same] == ':'))
        return a[same] == ':' ? -1 : 1;
    return strverscmp(a, b);
}

static void insert_in_order(Problems *problems, char *problem)
{
    guint low = 0, high = problems->len;
    while (low < high) {
        const guint middle = low + (high - low) / 2;
        const int order = compare_problems(problem, problems->pdata[middle]);
        if (order == 0) {
            g_free(problem);
            return;
        }
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    g_ptr_array_insert(problems, (int)low, problem);
}

void problems_add(Problems *problems, Origin origin, const char *format, ...)
{
    g_autoptr(GString) text = g_string_new(origin.file);
    if (origin.line > 0)
        g_string_append_printf(text, ":%d", origin.line);
    if (origin.file)
        g_string_append(text, ": ");

    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);

    /* It quotes the user's text, which must not break the line or steer a terminal. */
    for (char *letter = text->str; *letter; letter++) {
        if (g_ascii_iscntrl(*letter))
            *letter = ' ';
    }
    insert_in_order(problems, g_utf8_make_valid(text->str, -1));
}

void problems_print(const Problems *problems)
{
    for (guint i = 0; i < problems->len; i++)
        fprintf(stderr, "%s\n", (const char *)problems->pdata[i]);
}

char *problems_join(const Problems *problems, unsigned most)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(problems->len, most); i++)
        g_string_append_printf(text, "%s%s", i ? "\n" : "", (const char *)problems->pdata[i]);
    if (problems->len > most)
        g_string_append_printf(text, "\nand %u more, which \"diorama check\" lists",
                               problems->len - most);
    return g_string_free(text, problems->len == 0);
}
