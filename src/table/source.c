#include "table/source.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/file.h"
#include "base/file_name.h"
#include "table/builder.h"
#include "table/read_csv.h"
#include "table/read_json.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

static const char *const picture_endings[] = {"png",  "jpg",  "jpeg", "jfif", "gif",
                                              "svg",  "svgz", "webp", "heic", "heif",
                                              "avif", "tif",  "tiff", "bmp",  NULL};

bool table_source_includes(const TableSource *source, const char *name)
{
    if (!source->pattern) {
        const char *slash = strrchr(source->path, '/');
        return strcmp(slash ? slash + 1 : source->path, name) == 0;
    }
    /* Folders gather Thumbs.db and half-done downloads, so "any ending" means any picture's or
     * video's. */
    return file_name_matches(source->pattern, name) &&
           (!g_str_has_suffix(source->pattern, "*") ||
            file_name_has_ending(name, picture_endings) || file_name_is_video(name));
}

static uint64_t fingerprint_status(const struct stat *status)
{
    const uint64_t parts[] = {status->st_ino, (uint64_t)status->st_size,
                              (uint64_t)status->st_ctim.tv_sec, (uint64_t)status->st_ctim.tv_nsec};
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = (hash ^ parts[i] ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return hash;
}

/* A file of no bytes is one whose copying has only begun. */
static bool is_row(const TableSource *source, DIR *folder, const char *name, struct stat *status)
{
    return table_source_includes(source, name) && fstatat(dirfd(folder), name, status, 0) == 0 &&
           S_ISREG(status->st_mode) && status->st_size > 0;
}

uint64_t table_source_fingerprint(const TableSource *source)
{
    struct stat status;
    if (!source->pattern)
        return stat(source->path, &status) == 0 ? fingerprint_status(&status) : 0;
    g_autoptr(DIR) folder = opendir(source->path);
    uint64_t hash = folder != NULL;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (is_row(source, folder, entry->d_name, &status))
            hash += fingerprint_status(&status) ^ g_str_hash(entry->d_name);
    }
    return hash;
}

typedef struct {
    char *name;
    char *key; /* sorts as a file manager does: in any letter case, and 2 before 10 */
} Listed;

static void clear_listed(void *listed)
{
    g_free(((Listed *)listed)->name);
    g_free(((Listed *)listed)->key);
}

static int compare_listed(const void *a, const void *b)
{
    const Listed *first = a, *second = b;
    return strverscmp(first->key, second->key) ?: strcmp(first->name, second->name);
}

static Table *tabulate(const TableSource *source, const GArray *files, GError **error)
{
    g_autoptr(TableBuilder) builder = table_builder_new(TABLE_FOLDER, source->path, source->base);
    const int file_place = table_builder_add_header(builder, "file");
    const int name_place = table_builder_add_header(builder, "name");
    for (guint i = 0; i < files->len; i++) {
        const char *name = g_array_index(files, Listed, i).name;
        const char *dot = strrchr(name, '.');
        g_autofree char *path = g_build_filename(source->prefix, name, NULL);
        g_autofree char *stem = g_strndup(name, dot ? (size_t)(dot - name) : strlen(name));
        table_builder_add_row(builder, 0);
        table_builder_set_text(builder, file_place, path);
        table_builder_set_typed(builder, name_place, stem);
    }
    return table_builder_end(builder, '.', error);
}

static Table *read_folder(const TableSource *source, GError **error)
{
    g_autoptr(DIR) folder = opendir(source->path);
    if (!folder) {
        error_set(error, "%s: %s", source->path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(Listed));
    g_array_set_clear_func(files, clear_listed);
    g_autofree char *left_out = NULL;
    for (const struct dirent *entry; files->len <= LIMIT_TABLE_ROWS && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        const bool is_taken = is_row(source, folder, name, &(struct stat){0});
        if (is_taken && g_utf8_validate(name, -1, NULL))
            g_array_append_vals(files, &(Listed){g_strdup(name), g_utf8_casefold(name, -1)}, 1);
        else if (is_taken && !left_out)
            left_out = g_utf8_make_valid(name, -1);
    }
    g_array_sort(files, compare_listed);
    Table *table = tabulate(source, files, error);
    if (table)
        table->left_out = g_steal_pointer(&left_out);
    return table;
}

Table *table_source_read(const TableSource *source, GError **error)
{
    if (source->pattern)
        return read_folder(source, error);
    g_autoptr(GBytes) bytes = file_read(source->path, LIMIT_TABLE_BYTES, error);
    if (!bytes)
        return NULL;
    const char *text = g_bytes_get_data(bytes, NULL) ?: "";
    const size_t length = g_bytes_get_size(bytes);
    return length && file_name_has_ending(source->path, (const char *[]){"json", NULL})
               ? table_parse_json(source->path, text, length, error)
               : table_parse_csv(source->path, text, length, error);
}

TableStamps *table_stamps_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void table_stamps_add(TableStamps *stamps, const char *path)
{
    const uint64_t stamp = table_source_fingerprint(&(TableSource){.path = path});
    g_hash_table_insert(stamps, g_strdup(path), g_memdup2(&stamp, sizeof stamp));
}

bool table_stamps_refresh(TableStamps *stamps)
{
    bool changed = false;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, stamps);
    for (void *path, *stamp; g_hash_table_iter_next(&iterator, &path, &stamp);) {
        const uint64_t now = table_source_fingerprint(&(TableSource){.path = path});
        changed |= now != *(uint64_t *)stamp;
        *(uint64_t *)stamp = now;
    }
    return changed;
}
