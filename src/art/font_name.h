/* Where a show's own fonts are. This needs no library. */
#pragma once

#include <glib.h>
#include <string.h>

#include "base/file_name.h"

/* The length of the path in "fonts/brand.ttf Bold 48"; 0 if it starts with none. */
static inline size_t font_name_path_length(const char *font)
{
    static const char *const extensions[] = {".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2"};
    for (const char *dot = font; (dot = strchr(dot, '.')); dot++) {
        const size_t length = strcspn(dot, " ,");
        for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
            if (length == strlen(extensions[i]) && !g_ascii_strncasecmp(dot, extensions[i], length))
                return dot - font + length;
        }
    }
    return 0;
}

/* NULL if the show has none. */
static inline char *font_folder_find(const char *show_folder)
{
    g_autofree char *written = g_build_filename(show_folder, "fonts", NULL);
    g_autofree char *folder = file_name_find(written);
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&folder) : NULL;
}
