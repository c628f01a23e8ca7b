#include "editor/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/error.h"
#include "editor/disk.h"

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

typedef struct {
    const char *blobs, *templates;
    char *main_file; /* the least deep file that can be a show's main one */
    int main_rank, files;
    int64_t bytes;
    Tree *tree;
} Import;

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

static bool is_hidden(const char *name)
{
    return *name == '.' || strstr(name, "/.") || g_str_has_prefix(name, "__MACOSX/");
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
    if (is_hidden(name))
        return true;
    int rank = g_str_has_suffix(name, SHOW_FILE) ? 0 : 1;
    for (const char *letter = name; *letter; letter++)
        rank += 2 * (*letter == '/');
    if (g_str_has_suffix(name, ".conf") && (!import->main_file || rank < import->main_rank)) {
        g_free(import->main_file);
        import->main_file = g_strdup(name);
        import->main_rank = rank;
    }
    import->bytes += CLAMP(archive_entry_size(entry), 0, G_MAXUINT32);
    return blobs_check_totals(++import->files, import->bytes, error);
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
    const char *const slash = strrchr(import->main_file, '/');
    const size_t top = slash ? slash + 1 - import->main_file : 0;
    if (is_hidden(name) || strncmp(name, import->main_file, top) != 0)
        return true;
    g_autofree char *path =
        tree_rename_main(name, import->main_file, SHOW_FILE) ?: g_strdup(name + top);
    if (g_str_has_prefix(path, TEMPLATES_LINK "/")) {
        g_autofree char *installed = g_strconcat(import->templates, strchr(path, '/'), NULL);
        if (g_file_test(installed, G_FILE_TEST_IS_REGULAR))
            return true;
    }
    if (!tree_path_kind(path))
        return true;
    g_autofree char *id = tree_check_path(path, error) ? unpack(import, zip, entry, error) : NULL;
    tree_set(import->tree, path, id);
    return id != NULL;
}

Tree *zip_read(const char *path, const char *blobs, const char *templates, GError **error)
{
    g_autoptr(Tree) tree = tree_new();
    Import import = {blobs, templates, .tree = tree};
    const bool read =
        read_entries(path, &import, survey_entry, error) &&
        (import.main_file ||
         refuse(error, REFUSAL_INVALID, "The zip holds no show: it has no " SHOW_FILE ".")) &&
        disk_check_room(blobs, import.bytes, error) &&
        read_entries(path, &import, unpack_entry, error);
    g_free(import.main_file);
    return read ? g_steal_pointer(&tree) : NULL;
}
