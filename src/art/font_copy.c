#include "art/font_copy.h"

#include <ft2build.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>
#include FT_FREETYPE_H
#include FT_TRUETYPE_TABLES_H

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(FT_Library, FT_Done_FreeType, NULL)

/* FreeType unpacks a web font as it opens it, and table 0 is the whole of the result. */
static GBytes *unpack(GBytes *bytes)
{
    g_auto(FT_Library) library = NULL;
    FT_Face face;
    FT_ULong length = 0;
    if (FT_Init_FreeType(&library) ||
        FT_New_Memory_Face(library, g_bytes_get_data(bytes, NULL), (FT_Long)g_bytes_get_size(bytes),
                           0, &face) ||
        FT_Load_Sfnt_Table(face, 0, 0, NULL, &length) ||
        /* It leaves out the tables that a file cut short has lost, and opens what remains. */
        !(FT_IS_SCALABLE(face) || FT_HAS_FIXED_SIZES(face)))
        return NULL;
    g_autofree FT_Byte *font = g_malloc(length);
    if (FT_Load_Sfnt_Table(face, 0, 0, font, &length))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&font), length);
}

/* Cairo remembers fonts by path and descriptors are reused, so a serial is spelled in dots. */
static char *unique_path(int fd)
{
    static atomic_uint copies_made;
    GString *path = g_string_new("/proc/self/fd");
    for (unsigned serial = ++copies_made; serial; serial /= 2)
        g_string_append(path, serial % 2 ? "/." : "/../fd");
    g_string_append_printf(path, "/%d", fd);
    return g_string_free(path, false);
}

FontCopy *font_copy_new(GBytes *bytes)
{
    g_autoptr(GBytes) font = unpack(bytes);
    const int fd = font ? memfd_create("font", MFD_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    g_autoptr(FontCopy) copy = g_new(FontCopy, 1);
    *copy = (FontCopy){fd, unique_path(fd)};
    size_t length;
    const void *data = g_bytes_get_data(font, &length);
    return write(fd, data, length) == (ssize_t)length ? g_steal_pointer(&copy) : NULL;
}

void font_copy_free(FontCopy *copy)
{
    if (!copy)
        return;
    close(copy->fd);
    g_free(copy->path);
    g_free(copy);
}
