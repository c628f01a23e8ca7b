/* Publishing is killed at every system call in turn, and the folder is read as anybody would. */
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../support/support.h"
#include "editor/disk.h"
#include "editor/swap.h"
#include "show/show.h"

#define KILLS 200
#define SHOW "tables = { t = \"t.csv\"; }; scenes = { first = {}; };"

static const char *const files[][3] = {
    {"diorama.conf", SHOW " # old", SHOW " # new"},
    {"diorama.conf.d/more.conf", "tables = { a = \"../gone.csv\"; };",
     "tables = { a = \"../data/deep/come.csv\"; b = \"../kept.csv\"; };"},
    {"t.csv", "n\nold\n", "n\nnew\n"},
    {"gone.csv", "n\n1\n", NULL},
    {"come.csv", NULL, "n\n2\n"},
    {"kept.csv", "n\n3\n", "n\n3\n"},
    {"data/deep/come.csv", NULL, "n\n4\n"},
    {"data/.hidden", "5", "5"},
    {"past/only.csv", "n\n6\n", NULL},
};

static char *folder;

static bool allow(void *data G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

static bool forbid(void *data G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return false;
}

/* Makes the old show, and returns the changes that give the new one. */
static GHashTable *begin(void)
{
    GHashTable *const changes = g_hash_table_new(g_str_hash, g_str_equal);
    disk_remove(folder);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(folder, files[i][0], NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        if (files[i][1] && g_mkdir_with_parents(parent, 0755) == 0)
            assert_true(g_file_set_contents(path, files[i][1], -1, NULL));
        static const char *sources[G_N_ELEMENTS(files)];
        sources[i] = sources[i] ?: files[i][2] ? scratch_write(files[i][0], files[i][2]) : NULL;
        if (g_strcmp0(files[i][1], files[i][2]) != 0)
            g_hash_table_insert(changes, (void *)files[i][0], (void *)sources[i]);
    }
    return changes;
}

/* Fails unless the show is whole. */
static bool is_new(void)
{
    bool all_old = true, all_new = true;
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(folder, files[i][0], NULL);
        g_autofree char *text = NULL;
        g_file_get_contents(path, &text, NULL, NULL);
        all_old = all_old && g_strcmp0(text, files[i][1]) == 0;
        all_new = all_new && g_strcmp0(text, files[i][2]) == 0;
    }
    assert_true(all_old || all_new);
    g_autofree char *config = g_build_filename(folder, "diorama.conf", NULL);
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load(config, problems);
    if (!show)
        fail_msg("%s", (const char *)problems->pdata[0]);
    return all_new;
}

static void assert_plain(void)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        assert_false(*name == '.' || g_file_test(path, G_FILE_TEST_IS_SYMLINK));
    }
}

/* Returns whether it was killed before it had finished. */
static bool swap_until(GHashTable *changes, int system_calls)
{
    int status;
    const pid_t child = fork();
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0)
            _exit(!swap_files(folder, changes, allow, NULL, NULL));
        _exit(1);
    }
    waitpid(child, &status, 0);
    if (!WIFSTOPPED(status))
        skip(); /* under an emulator */
    for (int stops = 0; stops < 2 * system_calls && WIFSTOPPED(status); stops++) {
        ptrace(PTRACE_SYSCALL, child, NULL, NULL);
        waitpid(child, &status, 0);
    }
    if (!WIFSTOPPED(status))
        return false;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return true;
}

TEST(every_kill_leaves_a_whole_show)
{
    int kills = 0, new_count = 0;
    for (int calls = 0; kills < KILLS || calls; calls++) {
        g_autoptr(GHashTable) changes = begin();
        if (!swap_until(changes, calls)) {
            assert_true(is_new());
            assert_plain();
            calls = -1;
            continue;
        }
        const bool was_new = is_new();
        assert_true(swap_settle(folder, NULL));
        assert_int_equal(is_new(), was_new);
        assert_plain();
        kills++;
        new_count += was_new;
    }
    print_message("%d kills, of which %d left the new show\n", kills, new_count);
    assert_in_range(new_count, 1, kills - 1);
}

TEST(a_swap_that_is_called_off_changes_nothing)
{
    g_autoptr(GHashTable) changes = begin();
    assert_false(swap_files(folder, changes, forbid, NULL, NULL));
    assert_false(is_new());
    assert_plain();
}

int main(void)
{
    /* In memory, as each swap waits for the whole disk. */
    char made[] = "/dev/shm/diorama-swap-XXXXXX";
    folder = g_mkdtemp(made) ?: (char *)scratch_path("show");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kill_leaves_a_whole_show),
        cmocka_unit_test(a_swap_that_is_called_off_changes_nothing),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    disk_remove(folder);
    return failures;
}
