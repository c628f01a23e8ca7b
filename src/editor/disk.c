#include "editor/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/error.h"

#define WINDOW_BYTES (2 << 20)
#define CHUNK_BYTES (128 << 10)
#define SPARE_MEGABYTES 64

bool disk_fail(const char *path, GError **error)
{
    return error_set(error, "%s: %s", path, g_strerror(errno));
}

bool disk_append(int fd, int64_t *size, const void *data, size_t length)
{
    const int64_t window = *size / WINDOW_BYTES * WINDOW_BYTES;
    for (size_t done = 0; done < length;) {
        const ssize_t count = TEMP_FAILURE_RETRY(write(fd, (char *)data + done, length - done));
        if (count < 0)
            return false;
        done += count;
        *size += count;
    }
    if (*size < window + WINDOW_BYTES)
        return true;
    sync_file_range(fd, window, 0, SYNC_FILE_RANGE_WRITE);
    if (window > 0) {
        sync_file_range(fd, 0, window, SYNC_FILE_RANGE_WAIT_BEFORE);
        posix_fadvise(fd, 0, window, POSIX_FADV_DONTNEED);
    }
    return true;
}

bool disk_read_chunks(const char *path, ChunkHandler *handler, void *data, GError **error)
{
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return disk_fail(path, error);
    g_autofree char *chunk = g_malloc(CHUNK_BYTES);
    bool going = true;
    for (ssize_t length; going && (length = TEMP_FAILURE_RETRY(read(fd, chunk, CHUNK_BYTES)));)
        going = length < 0 ? disk_fail(path, error) : handler(data, chunk, length, error);
    close(fd);
    return going;
}

typedef struct {
    const char *path;
    int fd;
    int64_t size;
} Copy;

static bool copy_chunk(void *data, const void *chunk, size_t length, GError **error)
{
    Copy *const copy = data;
    return disk_append(copy->fd, &copy->size, chunk, length) || disk_fail(copy->path, error);
}

bool disk_copy(const char *from, const char *to, mode_t mode, GError **error)
{
    Copy copy = {to, open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), 0};
    if (copy.fd < 0)
        return disk_fail(to, error);
    fchmod(copy.fd, mode);
    const bool copied = disk_read_chunks(from, copy_chunk, &copy, error);
    close(copy.fd);
    return copied;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    remove(path);
    return 0;
}

void disk_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void disk_prune(const char *top, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (strlen(folder) > strlen(top) && rmdir(folder) == 0)
        disk_prune(top, folder);
}

bool disk_check_room(const char *folder, int64_t bytes, GError **error)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) < 0)
        return disk_fail(folder, error);
    const int64_t spare = (int64_t)disk.f_bavail * (int64_t)disk.f_frsize - (SPARE_MEGABYTES << 20);
    return bytes <= spare ||
           refuse(error, REFUSAL_TOO_LARGE,
                  "The kiosk's disk has room for only %d MB more. Use smaller or fewer files.",
                  (int)(MAX(spare, 0) >> 20));
}
