#include "art/messages.h"

#include <string.h>

/*
 * A style as it lies in memory, and then each string with its NUL. A tuple of its fields would cost
 * as much as drawing a short label.
 */

#define STRINGS_OF(style)                                                                          \
    {                                                                                              \
        &(style)->font, &(style)->font_file, &(style)->font_folder                                 \
    }

GVariant *text_pack(const TextStyle *style, const char *string)
{
    TextStyle plain = *style;
    const char **const fields[] = STRINGS_OF(&plain);
    GString *const bytes = g_string_set_size(g_string_sized_new(256), sizeof plain);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        g_string_append_c(g_string_append(bytes, g_steal_pointer(fields[i]) ?: ""), '\0');
    g_string_append_c(g_string_append(bytes, string), '\0');
    memcpy(bytes->str, &plain, sizeof plain);
    g_autoptr(GBytes) packed = g_string_free_to_bytes(bytes);
    return g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, packed, true);
}

const char *text_unpack(GVariant *packed, TextStyle *style)
{
    const char *next = g_variant_get_data(packed);
    memcpy(style, next, sizeof *style);
    next += sizeof *style;
    const char **const fields[] = STRINGS_OF(style);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); next += strlen(next) + 1, i++)
        *fields[i] = *next ? next : NULL;
    return next;
}
