#include "preview/watch.h"

#include <sys/stat.h>

#include "base/clock.h"

#define LOOK_EVERY_USEC (100 * USEC_PER_MSEC)

void watch_finish(Watch *watch)
{
    g_strfreev(watch->paths);
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return (hash ^ value) * UINT64_C(0x100000001b3);
}

/* By its names, since its time also changes whenever an editor makes a swap or backup file. */
static uint64_t fingerprint_folder(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    uint64_t hash = 0;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (name[0] != '.' && name[0] != '#' && !g_str_has_suffix(name, "~"))
            hash += g_str_hash(name);
    }
    return hash;
}

static uint64_t fingerprint(GStrv paths)
{
    uint64_t hash = 0;
    for (; paths && *paths; paths++) {
        struct stat status;
        if (stat(*paths, &status) < 0)
            hash = mix(hash, 1);
        else if (S_ISDIR(status.st_mode))
            hash = mix(hash, fingerprint_folder(*paths));
        else
            hash =
                mix(mix(mix(hash, status.st_ctim.tv_sec), status.st_ctim.tv_nsec), status.st_size);
    }
    return hash;
}

void watch_mark(Watch *watch)
{
    watch->loaded = watch->seen = fingerprint(watch->paths);
}

void watch_set_paths(Watch *watch, const char *const *paths)
{
    const bool saved_meanwhile = fingerprint(watch->paths) != watch->loaded;
    g_strfreev(watch->paths);
    watch->paths = g_strdupv((GStrv)paths);
    if (!saved_meanwhile)
        watch_mark(watch);
}

bool watch_changed(Watch *watch, int64_t now_usec)
{
    if (now_usec < watch->next_look_usec)
        return false;
    const uint64_t before = watch->seen;
    watch->seen = fingerprint(watch->paths);
    watch->next_look_usec = now_usec + LOOK_EVERY_USEC;
    return watch->seen != watch->loaded && watch->seen == before;
}
