#include "editor/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/error.h"
#include "editor/disk.h"
#include "editor/import.h"

#define CHUNK_BYTES (64 << 10)
/* Folders, and what a Mac adds beside each file, count too. */
#define MAX_ENTRIES (4 * LIMIT_SHOW_FILES)

typedef struct archive ZipReader, ZipWriter;
typedef struct archive_entry ZipEntry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipReader, archive_read_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipWriter, archive_write_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipEntry, archive_entry_free)

typedef struct {
    int fd;
    int64_t size;
} Output;

static la_ssize_t write_output(ZipWriter *zip, void *data, const void *bytes, size_t length)
{
    Output *const output = data;
    if (disk_append(output->fd, &output->size, bytes, length))
        return (la_ssize_t)length;
    archive_set_error(zip, errno, "%s", g_strerror(errno));
    return -1;
}

static bool fail_to_write(ZipWriter *zip, GError **error)
{
    return error_set(error, "the zip: %s", archive_error_string(zip) ?: "cannot be written");
}

static bool write_chunk(void *zip, const void *chunk, size_t length, GError **error)
{
    return archive_write_data(zip, chunk, length) >= 0 || fail_to_write(zip, error);
}

static bool add_file(ZipWriter *zip, const char *name, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return disk_fail(path, error);
    g_autoptr(ZipEntry) entry = archive_entry_new();
    archive_entry_set_pathname_utf8(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, status.st_size);
    archive_entry_set_mtime(entry, status.st_mtime, 0);
    return (archive_write_header(zip, entry) >= ARCHIVE_WARN || fail_to_write(zip, error)) &&
           disk_read_chunks(path, write_chunk, zip, error);
}

static bool add_installed(ZipWriter *zip, const char *name, const char *path, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    if (!dir)
        return add_file(zip, name, path, error);
    for (const char *entry; (entry = g_dir_read_name(dir));) {
        g_autofree char *inner_name = g_build_filename(name, entry, NULL);
        g_autofree char *inner_path = g_build_filename(path, entry, NULL);
        if (!add_installed(zip, inner_name, inner_path, error))
            return false;
    }
    return true;
}

bool zip_write(int fd, const char *blobs, Tree *tree, const char *templates, GError **error)
{
    Output output = {fd, 0};
    g_autoptr(ZipWriter) zip = archive_write_new();
    archive_write_set_format_zip(zip);
    /* Nearly all of a large show is compressed already. */
    archive_write_set_options(zip, "zip:compression=store");
    archive_write_set_bytes_in_last_block(zip, 1);
    if (archive_write_open(zip, &output, NULL, write_output, NULL) != ARCHIVE_OK)
        return fail_to_write(zip, error);
    g_auto(GStrv) names = tree_paths(tree);
    for (char **name = names; *name; name++) {
        g_autofree char *path = blobs_path(blobs, tree_get(tree, *name));
        if (!add_file(zip, *name, path, error))
            return false;
    }
    g_autofree char *words = blobs_read_words(blobs, tree);
    g_autoptr(GDir) dir = g_dir_open(templates, 0, NULL);
    for (const char *entry; dir && (entry = g_dir_read_name(dir));) {
        g_autofree char *name = g_strconcat(TEMPLATES_LINK "/", entry, "/", NULL);
        g_autofree char *path = g_build_filename(templates, entry, NULL);
        if (strstr(words, name) && !add_installed(zip, name, path, error))
            return false;
    }
    return archive_write_close(zip) == ARCHIVE_OK || fail_to_write(zip, error);
}

typedef bool EntryHandler(Import *import, ZipReader *zip, ZipEntry *entry, const char *name,
                          GError **error);

static bool refuse_damaged(ZipReader *zip, GError **error)
{
    return refuse(error, REFUSAL_INVALID, "That is not a zip file that can be read (%s).",
                  archive_error_string(zip) ?: "it is damaged");
}

static bool read_entries(const char *path, Import *import, EntryHandler *handler, GError **error)
{
    g_autoptr(ZipReader) zip = archive_read_new();
    archive_read_support_format_zip_seekable(zip);
    if (archive_read_open_filename(zip, path, CHUNK_BYTES) != ARCHIVE_OK)
        return refuse_damaged(zip, error);
    ZipEntry *entry;
    for (int count = 0, result; (result = archive_read_next_header(zip, &entry)) != ARCHIVE_EOF;) {
        if (result < ARCHIVE_WARN)
            return refuse_damaged(zip, error);
        if (++count > MAX_ENTRIES)
            return blobs_check_totals(count, 0, error);
        const char *const written = archive_entry_pathname(entry) ?: "\xff";
        g_autofree char *name =
            g_strdelimit(g_strdup(written + (g_str_has_prefix(written, "./") ? 2 : 0)), "\\", '/');
        if (archive_entry_filetype(entry) != AE_IFDIR && !g_str_has_suffix(name, "/") &&
            !handler(import, zip, entry, name, error))
            return false;
    }
    return true;
}

/* Everything that can be refused is, before anything is unpacked. */
static bool survey_entry(Import *import, ZipReader *zip G_GNUC_UNUSED, ZipEntry *entry,
                         const char *name, GError **error)
{
    if (!g_utf8_validate(name, -1, NULL))
        return refuse(error, REFUSAL_INVALID,
                      "A name in the zip is not UTF-8. Rename it with plain letters.");
    if (archive_entry_filetype(entry) != AE_IFREG || *name == '/' ||
        g_str_has_prefix(name, "../") || strstr(name, "/../"))
        return refuse(error, REFUSAL_INVALID,
                      "\"%s\" in the zip is a link, or leads outside the show's folder.", name);
    return import_survey(import, name, CLAMP(archive_entry_size(entry), 0, G_MAXUINT32), error);
}

static char *unpack(const Import *import, ZipReader *zip, ZipEntry *entry, GError **error)
{
    g_autoptr(BlobWriter) writer = blob_writer_new(import->blobs, error);
    g_autofree char *chunk = g_malloc(CHUNK_BYTES);
    int64_t left = archive_entry_size(entry);
    for (la_ssize_t length; writer && (length = archive_read_data(zip, chunk, CHUNK_BYTES));) {
        left -= length;
        if (length < 0 || left < 0 ? !refuse_damaged(zip, error)
                                   : !blob_writer_add(writer, chunk, length, error))
            return NULL;
    }
    return writer ? blob_writer_finish(writer, error) : NULL;
}

static bool unpack_entry(Import *import, ZipReader *zip, ZipEntry *entry, const char *name,
                         GError **error)
{
    g_autofree char *path = import_place(import, name);
    if (!path)
        return true;
    g_autofree char *id = tree_check_path(path, error) ? unpack(import, zip, entry, error) : NULL;
    tree_set(import->tree, path, id);
    return id != NULL;
}

Tree *zip_read(const char *path, const char *blobs, const char *templates, GError **error)
{
    g_auto(Import) import = {blobs, templates, .tree = tree_new()};
    return read_entries(path, &import, survey_entry, error) &&
                   import_end_survey(&import, "zip", error) &&
                   read_entries(path, &import, unpack_entry, error)
               ? g_steal_pointer(&import.tree)
               : NULL;
}
