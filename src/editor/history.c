#include "editor/history.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/json_text.h"
#include "editor/disk.h"

#define MAX_VERSIONS 50
/* Of files that only earlier versions need. The two newest stay whatever their size. */
#define MAX_KEPT_BYTES (INT64_C(1) << 30)
#define MAX_RECORD_BYTES (4 << 20)

static char *path_of(const char *folder, int number)
{
    return g_strdup_printf("%s/%d.json", folder, number);
}

static json_object *read_record(const char *folder, int number)
{
    g_autofree char *path = path_of(folder, number);
    return json_text_read(path, MAX_RECORD_BYTES, NULL);
}

static int find_newest(const char *folder)
{
    int newest = 0;
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (g_str_has_suffix(name, ".json"))
            newest = MAX(newest, (int)strtol(name, NULL, 10));
    }
    return newest;
}

bool history_add(const char *folder, Tree *tree, const char *who, const char *note, GError **error)
{
    const int newest = find_newest(folder);
    g_autofree char *revision = tree_revision(tree);
    g_autoptr(json_object) last = read_record(folder, newest);
    if (!g_hash_table_size(tree) || g_strcmp0(json_text_of(last, "revision"), revision) == 0)
        return true;
    g_autoptr(json_object) record = json_object_new_object();
    json_add_integer(record, "number", newest + 1);
    json_add_integer(record, "time", g_get_real_time() / G_USEC_PER_SEC);
    json_object_object_add(record, "who", who ? json_object_new_string(who) : NULL);
    json_add_text(record, "note", note);
    json_add_text(record, "revision", revision);
    json_object_object_add(record, "files", tree_to_json(tree));
    g_autofree char *path = path_of(folder, newest + 1);
    return (g_mkdir_with_parents(folder, 0700) == 0 || disk_fail(folder, error)) &&
           g_file_set_contents_full(path, json_object_to_json_string(record), -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, error);
}

Tree *history_read(const char *folder, int number, GError **error)
{
    g_autoptr(json_object) record = read_record(folder, number);
    if (!record)
        g_set_error(error, REFUSAL, REFUSAL_MISSING, "That version is no longer kept.");
    return record ? tree_from_json(json_object_object_get(record, "files")) : NULL;
}

json_object *history_list(const char *folder)
{
    json_object *const list = json_object_new_array();
    const int newest = find_newest(folder);
    for (int number = newest; number > MAX(0, newest - MAX_VERSIONS); number--) {
        json_object *const record = read_record(folder, number);
        if (json_object_is_type(record, json_type_object)) {
            json_object_object_del(record, "files");
            json_object_array_add(list, record);
        }
    }
    return list;
}

/* Returns the bytes of those that were not wanted before. */
static int64_t want(const char *blobs, Tree *tree, GHashTable *wanted)
{
    int64_t bytes = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, tree);
    for (void *id; g_hash_table_iter_next(&each, NULL, &id);)
        bytes += g_hash_table_add(wanted, g_strdup(id)) ? blobs_size(blobs, id) : 0;
    return bytes;
}

void history_trim(const char *folder, const char *blobs, GHashTable *wanted)
{
    const int newest = find_newest(folder);
    int64_t bytes = 0;
    for (int number = newest; number > 0; number--) {
        const int age = newest - number;
        g_autofree char *path = path_of(folder, number);
        if (age >= MAX_VERSIONS || (age >= 2 && bytes > MAX_KEPT_BYTES)) {
            if (unlink(path) < 0)
                return;
            continue;
        }
        g_autoptr(Tree) tree = history_read(folder, number, NULL);
        bytes += tree ? want(blobs, tree, wanted) : 0;
    }
}
