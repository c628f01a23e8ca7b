#include "art/original.h"

Original *original_ref(Original *original)
{
    return g_atomic_rc_box_acquire(original);
}

static void original_finish(void *data)
{
    Original *const original = data;
    g_free(original->path);
    g_variant_unref(original->address);
    g_free(original->key);
    g_free(original->durations_usec);
    g_strfreev(original->links);
    g_strfreev(original->flaws);
}

void original_unref(Original *original)
{
    if (original)
        g_atomic_rc_box_release_full(original, original_finish);
}

const char *original_name(const Original *original)
{
    return original->path ?: original->kind == ORIGINAL_SVG ? "svg" : "pixels";
}
