#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch_dir;
static pid_t scratch_owner;

static const char *keep(char *string)
{
    const char *kept = g_intern_string(string);
    g_free(string);
    return kept;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner)
        nftw(scratch_dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!scratch_dir) {
        scratch_dir = g_dir_make_tmp("diorama-test-XXXXXX", NULL);
        assert_non_null(scratch_dir);
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    const char *path = keep(g_build_filename(scratch_dir, name, NULL));
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    return path;
}

const char *scratch_write(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    /* Without the sync that replacing a file would cost. */
    unlink(path);
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
    return path;
}

const char *source_path(const char *name)
{
    return keep(g_canonicalize_filename(name, g_getenv("DIORAMA_SOURCE_DIR")));
}

const char *sample_path(const char *name)
{
    const char *samples = source_path("../shared/samples");
    if (!g_file_test(samples, G_FILE_TEST_IS_DIR))
        skip();
    return keep(g_build_filename(samples, name, NULL));
}

const char *diorama_path(void)
{
    return keep(g_build_filename(g_getenv("DIORAMA_BUILD_DIR") ?: "build", "diorama", NULL));
}

Outcome run_program(const char *const *argv)
{
    char *out, *err;
    int status;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err,
                      &status, &error))
        fail_msg("%s", error->message);
    return (Outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), keep(out),
                     keep(err)};
}
