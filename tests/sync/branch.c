#include "branch.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "store/group.h"

static GPtrArray *branches;
static const char *database;

int branches_set_up(void **state G_GNUC_UNUSED)
{
    /* Only programs are killed here, so nothing need wait for a disk. */
    g_setenv("TMPDIR", "/dev/shm", true);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *zone = g_strdup_printf("NOON%+d", g_date_time_get_hour(now) - 12);
    g_setenv("TZ", zone, true);
    g_autofree char *credentials = g_path_get_dirname(
        scratch_write("credentials/password", "\uFEFF" POSTGRES_PASSWORD "\r\n"));
    g_setenv("CREDENTIALS_DIRECTORY", credentials, true);
    postgres_create("fsync = off");
    return 0;
}

static void free_branch(void *data)
{
    Branch *branch = data;
    branch_stop(branch, SIGTERM);
    store_free(branch->store);
    show_unref(branch->show);
    g_free(branch);
}

int branches_begin(void **state G_GNUC_UNUSED)
{
    branches = g_ptr_array_new_with_free_func(free_branch);
    database = postgres_new_database();
    return 0;
}

int branches_end(void **state G_GNUC_UNUSED)
{
    g_ptr_array_unref(branches);
    return 0;
}

const char *branches_database(void)
{
    return database;
}

int64_t branches_number(const char *sql)
{
    return g_ascii_strtoll(postgres_sql(database, sql), NULL, 10);
}

void branch_load(Branch *branch, const char *pools)
{
    g_autofree char *text = g_strdelimit(g_strdup(pools), "'", '"');
    g_clear_pointer(&branch->show, show_unref);
    branch->show = shop_show(text);
    assert_int_equal(shop_set_pools(branch->store, branch->show), 0);
}

Branch *branch_new(const char *name, const char *folder, const char *pools)
{
    Branch *branch = g_new0(Branch, 1);
    *branch = (Branch){g_intern_string(name), folder ?: shop_folder(), .relay = relay_new()};
    g_autofree char *uri = g_strdup_printf("postgresql://kiosk@127.0.0.1:%d/%s?sslmode=disable",
                                           relay_port(branch->relay), database);
    branch->uri = g_intern_string(uri);
    branch->store = store_new(branch->folder, STORE_CREATE);
    branch_load(branch, pools);
    g_ptr_array_add(branches, branch);
    return branch;
}

static void die_with_the_test(void *data G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

GPid spawn_logged(const char *const *argv, const char *log)
{
    const int fd = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    GPid pid;
    assert_true(g_spawn_async_with_fds(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                                       die_with_the_test, NULL, &pid, -1, fd, fd, NULL));
    close(fd);
    return pid;
}

void branch_start(Branch *branch)
{
    g_autofree char *log = g_strconcat(branch->folder, ".log", NULL);
    branch->pid =
        spawn_logged((const char *[]){diorama_path(), "sync", "--name", branch->name, "--state",
                                      branch->folder, "--database", branch->uri, NULL},
                     log);
}

const char *branch_log(const Branch *branch)
{
    g_autofree char *path = g_strconcat(branch->folder, ".log", NULL);
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return g_intern_string(text);
}

void branch_stop(Branch *branch, int signal_number)
{
    if (branch->pid && kill(branch->pid, signal_number) == 0)
        waitpid(branch->pid, NULL, 0);
    branch->pid = 0;
}

const char *branch_status(Branch *branch, const char *field)
{
    g_autoptr(json_object) status = group_status(branch->store, NULL);
    return g_intern_string(json_text_of(status, field));
}

void branch_await(Branch *branch, const char *state)
{
    const int64_t deadline_usec = g_get_monotonic_time() + KIOSK_PATIENCE_SECONDS * USEC_PER_SEC;
    for (; !g_str_equal(branch_status(branch, "state"), state); g_usleep(5000)) {
        if (g_get_monotonic_time() > deadline_usec)
            fail_msg("%s was never %s: %s", branch->name, state, branch_log(branch));
    }
}

static bool is_up_to_date(Branch *branch)
{
    g_autofree char *caveat = group_refresh(branch->store);
    return !caveat;
}

void branch_settle(Branch *branch)
{
    branch_await(branch, "online");
    await(is_up_to_date(branch));
}

Branch *branch_join(const char *name, const char *pools)
{
    Branch *branch = branch_new(name, NULL, pools);
    branch_start(branch);
    branch_settle(branch);
    return branch;
}

void branch_cut(Branch *branch)
{
    relay_set(branch->relay, RELAY_CUT);
    await(!is_up_to_date(branch));
}

/* A restart spares the wait for its next try. */
void branch_mend(Branch *branch)
{
    branch_stop(branch, SIGKILL);
    relay_set(branch->relay, RELAY_PASS);
    branch_start(branch);
    branch_settle(branch);
}

static Moment this_moment(void)
{
    g_autoptr(GDateTime) local = g_date_time_new_now_local();
    return moment_now(local);
}

Drawn branch_draw(Branch *branch, const char *once)
{
    Win win;
    const DrawRequest request = {branch->show, 0, this_moment(), 1, .once = once};
    g_autoptr(GError) error = NULL;
    if (!store_draw(branch->store, &request, &win, &error))
        fail_msg("%s", error->message);
    return (Drawn){
        g_intern_string(*win.code.text ? branch->show->pools[0].prizes[win.prize].name : ""),
        g_intern_string(win.code.text)};
}

void branch_close(Branch *branch, Drawn drawn, bool shown)
{
    WinNews news = {.shown = shown};
    const Moment now = this_moment();
    assert_true(code_parse(drawn.code, &news.code));
    assert_true(store_note_win(branch->store, &news, &now, NULL));
}

int branch_draw_all(Branch *branch)
{
    for (int count = 0;; count++) {
        const Drawn drawn = branch_draw(branch, NULL);
        branch_close(branch, drawn, true);
        if (g_str_equal(drawn.name, "nothing"))
            return count;
        assert_in_range(count, 0, 1000);
    }
}
