#include "base/file_name.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

/* Composed, with its extension in small letters. */
static char *plain_form(const char *name)
{
    char *plain = g_str_is_ascii(name) ? NULL : g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    plain = plain ?: g_strdup(name);
    for (char *letter = strrchr(plain, '.'); letter && *letter; letter++)
        *letter = g_ascii_tolower(*letter);
    return plain;
}

static bool equal_in_any_case(const char *a, const char *b)
{
    if (g_str_is_ascii(a) || !g_utf8_validate(a, -1, NULL) || !g_utf8_validate(b, -1, NULL))
        return g_ascii_strcasecmp(a, b) == 0;
    g_autofree char *folded_a = g_utf8_casefold(a, -1), *folded_b = g_utf8_casefold(b, -1);
    return g_str_equal(folded_a, folded_b);
}

static char *find_in_folder(const char *folder, const char *name)
{
    g_autofree char *wanted = plain_form(name), *best = NULL;
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    int best_likeness = 0, ties = 0;
    for (const char *other; dir && (other = g_dir_read_name(dir));) {
        g_autofree char *plain = plain_form(other);
        const int likeness = g_str_equal(name, other) + g_str_equal(wanted, plain) +
                             equal_in_any_case(wanted, plain);
        ties += likeness == best_likeness;
        if (likeness > best_likeness) {
            g_free(best);
            best = g_strdup(other);
            best_likeness = likeness;
            ties = 0;
        }
    }
    return best && ties == 0 ? g_steal_pointer(&best) : g_strdup(name);
}

char *file_name_find(const char *path)
{
    if (access(path, F_OK) == 0 || strlen(path) >= PATH_MAX)
        return g_strdup(path);
    const char *slash = strrchr(path, '/');
    if (!slash)
        return find_in_folder(".", path);
    g_autofree char *written = g_strndup(path, slash - path);
    g_autofree char *folder = *written ? file_name_find(written) : g_strdup("");
    g_autofree char *name = find_in_folder(*folder ? folder : "/", slash + 1);
    return g_strconcat(folder, "/", name, NULL);
}

bool file_name_matches(const char *pattern, const char *name)
{
    if (fnmatch(pattern, name, FNM_PERIOD) == 0)
        return true;
    g_autofree char *plain_pattern = plain_form(pattern), *plain_name = plain_form(name);
    return fnmatch(plain_pattern, plain_name, FNM_PERIOD) == 0;
}

bool file_name_has_ending(const char *name, const char *const *endings)
{
    const char *const dot = strrchr(name, '.');
    g_autofree char *ending = dot ? g_strchomp(g_ascii_strdown(dot + 1, -1)) : NULL;
    return ending && g_strv_contains(endings, ending);
}

bool file_name_is_video(const char *name)
{
    return file_name_has_ending(name, (const char *[]){"mp4", "m4v", "mov", "webm", "mkv", NULL});
}
