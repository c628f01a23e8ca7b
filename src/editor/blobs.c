#include "editor/blobs.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "editor/disk.h"

#define INCOMING "incoming"
#define MAX_WORDS_BYTES (4 << 20)
#define ROOM_STEP_BYTES (16 << 20)

struct BlobWriter {
    char *blobs, *path;
    int fd;
    int64_t size;
    GChecksum *checksum;
};

BlobWriter *blob_writer_new(const char *blobs, GError **error)
{
    g_autofree char *path = g_build_filename(blobs, INCOMING, "XXXXXX", NULL);
    const int fd = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0) {
        disk_fail(path, error);
        return NULL;
    }
    BlobWriter *const writer = g_new(BlobWriter, 1);
    *writer = (BlobWriter){g_strdup(blobs), g_steal_pointer(&path), fd, 0,
                           g_checksum_new(G_CHECKSUM_SHA256)};
    return writer;
}

bool blob_writer_add(BlobWriter *writer, const void *data, size_t length, GError **error)
{
    const int64_t size = writer->size + (int64_t)length;
    if (size > (int64_t)LIMIT_SHOW_FILE_MEGABYTES << 20)
        return refuse(error, REFUSAL_TOO_LARGE, "A file is past the limit of %d MB.",
                      LIMIT_SHOW_FILE_MEGABYTES);
    if (size / ROOM_STEP_BYTES != writer->size / ROOM_STEP_BYTES &&
        !disk_check_room(writer->blobs, ROOM_STEP_BYTES, error))
        return false;
    g_checksum_update(writer->checksum, data, (gssize)length);
    return disk_append(writer->fd, &writer->size, data, length) || disk_fail(writer->path, error);
}

static char *keep(const char *blobs, GChecksum *checksum, const char *from, int fd, GError **error)
{
    const char *const id = g_checksum_get_string(checksum);
    g_autofree char *path = blobs_path(blobs, id);
    if (access(path, F_OK) == 0 || (fsync(fd) == 0 && link(from, path) == 0))
        return g_strdup(id);
    disk_fail(path, error);
    return NULL;
}

char *blob_writer_finish(BlobWriter *writer, GError **error)
{
    return keep(writer->blobs, writer->checksum, writer->path, writer->fd, error);
}

void blob_writer_free(BlobWriter *writer)
{
    if (!writer)
        return;
    close(writer->fd);
    unlink(writer->path);
    g_checksum_free(writer->checksum);
    g_free(writer->path);
    g_free(writer->blobs);
    g_free(writer);
}

bool blobs_open(const char *blobs, GError **error)
{
    g_autofree char *incoming = g_build_filename(blobs, INCOMING, NULL);
    disk_remove(incoming);
    return g_mkdir_with_parents(incoming, 0700) == 0 || disk_fail(incoming, error);
}

char *blobs_add_text(const char *blobs, const char *text, GError **error)
{
    g_autoptr(BlobWriter) writer = blob_writer_new(blobs, error);
    return writer && blob_writer_add(writer, text, strlen(text), error)
               ? blob_writer_finish(writer, error)
               : NULL;
}

static bool hash_chunk(void *checksum, const void *chunk, size_t length,
                       GError **error G_GNUC_UNUSED)
{
    g_checksum_update(checksum, chunk, (gssize)length);
    return true;
}

static bool add_chunk(void *writer, const void *chunk, size_t length, GError **error)
{
    return blob_writer_add(writer, chunk, length, error);
}

/* Most are here already, and reading twice wears a card less than writing once. */
char *blobs_add_file(const char *blobs, const char *path, GError **error)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    if (!disk_read_chunks(path, hash_chunk, checksum, error))
        return NULL;
    if (blobs_size(blobs, g_checksum_get_string(checksum)) >= 0)
        return g_strdup(g_checksum_get_string(checksum));
    g_autoptr(BlobWriter) writer = blob_writer_new(blobs, error);
    return writer && disk_read_chunks(path, add_chunk, writer, error)
               ? blob_writer_finish(writer, error)
               : NULL;
}

char *blobs_adopt(const char *blobs, const char *path, int fd, GError **error)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    char *const id = disk_read_chunks(path, hash_chunk, checksum, error)
                         ? keep(blobs, checksum, path, fd, error)
                         : NULL;
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    return id;
}

char *blobs_path(const char *blobs, const char *id)
{
    return g_build_filename(blobs, id, NULL);
}

int64_t blobs_size(const char *blobs, const char *id)
{
    g_autofree char *path = blobs_path(blobs, id);
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

static bool read_text(const char *blobs, const char *id, const char *name, char **text,
                      GError **error)
{
    if (!id)
        return refuse(error, REFUSAL_MISSING, "The show has no file \"%s\".", name);
    if (blobs_size(blobs, id) > LIMIT_EDITED_TEXT_BYTES)
        return refuse(error, REFUSAL_TOO_LARGE,
                      "%s is past the limit of %d kB for editing here. Download it, change it and "
                      "add it again.",
                      name, LIMIT_EDITED_TEXT_BYTES >> 10);
    g_autofree char *path = blobs_path(blobs, id);
    gsize size;
    return g_file_get_contents(path, text, &size, error) &&
           (g_utf8_validate_len(*text, size, NULL) ||
            refuse(error, REFUSAL_INVALID, "%s is not UTF-8 text. Save it as UTF-8.", name));
}

char *blobs_read_text(const char *blobs, Tree *tree, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    return read_text(blobs, tree_get(tree, path), path, &text, error) ? g_steal_pointer(&text)
                                                                      : NULL;
}

char *blobs_read_words(const char *blobs, Tree *tree)
{
    GString *const words = g_string_new(NULL);
    g_auto(GStrv) paths = tree_paths(tree);
    for (char **path = paths; *path && words->len < MAX_WORDS_BYTES; path++) {
        const bool has_words =
            g_strv_contains((const char *[]){"show", "table", NULL}, tree_path_kind(*path));
        g_autofree char *text = has_words ? blobs_read_text(blobs, tree, *path, NULL) : NULL;
        g_string_append(words, text ?: "");
    }
    return g_string_free(words, false);
}

bool blobs_check_totals(int files, int64_t bytes, GError **error)
{
    return (files <= LIMIT_SHOW_FILES && bytes <= (int64_t)LIMIT_SHOW_MEGABYTES << 20) ||
           refuse(error, REFUSAL_TOO_LARGE,
                  "The show is past the limit of %d files or %d MB. Remove some files.",
                  LIMIT_SHOW_FILES, LIMIT_SHOW_MEGABYTES);
}

bool blobs_check_tree(const char *blobs, Tree *tree, GError **error)
{
    int64_t bytes = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, tree);
    for (void *path, *id; g_hash_table_iter_next(&each, &path, &id);) {
        bytes += blobs_size(blobs, id);
        for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
            g_autofree char *folder = g_strndup(path, slash - (char *)path);
            if (tree_get(tree, folder))
                return refuse(error, REFUSAL_INVALID,
                              "\"%s\" cannot be both a file and a folder. Rename one.", folder);
        }
    }
    return blobs_check_totals((int)g_hash_table_size(tree), bytes, error);
}

void blobs_sweep(const char *blobs, GHashTable *wanted)
{
    g_autoptr(GDir) dir = g_dir_open(blobs, 0, NULL);
    for (const char *id; dir && (id = g_dir_read_name(dir));) {
        g_autofree char *path = blobs_path(blobs, id);
        if (!g_hash_table_contains(wanted, id) && !g_str_equal(id, INCOMING))
            unlink(path);
    }
}
