/*
 * Looking is what finds a change, as that also works on a network share. inotify only says when to
 * look at once, and whether the writer has finished.
 */
#include "table/watcher.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/worker.h"
#include "table/compare.h"

#define QUIET_LOOK_MSEC 1000
#define BUSY_LOOK_MSEC 100
#define OTHER_EVENTS (IN_CREATE | IN_MODIFY | IN_DELETE | IN_MOVED_FROM)
#define ENDING_EVENTS (IN_CLOSE_WRITE | IN_MOVED_TO)

typedef struct {
    int index;
    TableFollower follower;
    int wd;            /* inotify's, of its folder */
    int *earlier_rows; /* set while a change has still to be handed over */
    char *problem;     /* the follower's, as of the last hand-over */
} Followed;

/* The worker has it while a job runs, and the caller's thread between jobs. */
typedef struct {
    TableWatcher *watcher;
    Followed *tables;
    int count;
    int inotify_fd, stop_fd;
    void *owner;
    GDestroyNotify release;
} Following;

struct TableWatcher {
    Worker *worker;
    TableChangeHandler *handler;
    void *data;
    Following *following; /* NULL while there is nothing to follow */
};

TableWatcher *table_watcher_new(TableChangeHandler *handler, void *data)
{
    TableWatcher *watcher = g_new(TableWatcher, 1);
    *watcher = (TableWatcher){worker_new("tables", WORKER_BACKGROUND), handler, data, NULL};
    return watcher;
}

static void note_event(Followed *table, const struct inotify_event *event)
{
    TableFollower *follower = &table->follower;
    if (event->mask & (IN_Q_OVERFLOW | IN_IGNORED))
        follower->writer = WRITER_UNKNOWN;
    else if (event->wd == table->wd && event->len &&
             table_source_includes(&follower->spec->source, event->name))
        follower->writer = event->mask & IN_MODIFY       ? WRITER_BUSY
                           : event->mask & ENDING_EVENTS ? WRITER_DONE
                                                         : WRITER_UNKNOWN;
}

static void read_events(Following *following)
{
    char bytes[4096] __attribute__((aligned(__alignof__(struct inotify_event))));
    for (ssize_t length; (length = read(following->inotify_fd, bytes, sizeof bytes)) > 0;) {
        for (const char *at = bytes; at < bytes + length;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            for (int i = 0; i < following->count; i++)
                note_event(&following->tables[i], event);
            at += sizeof *event + event->len;
        }
    }
}

/* Returns whether there is news. */
static bool look_at(const Following *following, Followed *table)
{
    TableFollower *follower = &table->follower;
    const TableSource *source = &follower->spec->source;
    /* Again each time, since the folder may have been replaced. */
    g_autofree char *folder = source->pattern ? NULL : g_path_get_dirname(source->path);
    table->wd = inotify_add_watch(following->inotify_fd, folder ?: source->path,
                                  OTHER_EVENTS | ENDING_EVENTS);
    g_autoptr(Table) before = table_follower_look(follower, g_get_monotonic_time());
    if (before)
        table->earlier_rows = table_match_rows(before, follower->good);
    return before || g_strcmp0(follower->problem, table->problem) != 0;
}

/* Returns false when it is time to stop. */
static bool wait_to_look(Following *following)
{
    bool is_unsettled = false;
    for (int i = 0; i < following->count; i++)
        is_unsettled |= table_follower_is_unsettled(&following->tables[i].follower);
    struct pollfd fds[] = {{following->stop_fd, POLLIN, 0}, {following->inotify_fd, POLLIN, 0}};
    /* However busy the folder is, looks are this far apart. */
    poll(fds, 1, BUSY_LOOK_MSEC);
    if (!is_unsettled)
        poll(fds, 2, QUIET_LOOK_MSEC - BUSY_LOOK_MSEC);
    return !fds[0].revents;
}

static void wait_for_news(void *job)
{
    Following *following = job;
    for (bool has_news = false; !has_news;) {
        read_events(following);
        for (int i = 0; i < following->count; i++)
            has_news |= look_at(following, &following->tables[i]);
        if (!has_news && !wait_to_look(following))
            return;
    }
}

static void hand_over(const TableWatcher *watcher, Followed *table)
{
    const TableFollower *follower = &table->follower;
    if (table->earlier_rows)
        watcher->handler(watcher->data, table->index, follower->good, table->earlier_rows);
    g_clear_pointer(&table->earlier_rows, g_free);
    if (follower->problem && !follower->doubted &&
        g_strcmp0(follower->problem, table->problem) != 0)
        log_warning("%s; the last good table stays", follower->problem);
    g_free(table->problem);
    table->problem = g_strdup(follower->problem);
}

static void wait_again(void *job)
{
    if (wait_to_look(job))
        wait_for_news(job);
}

static void take_news(void *job)
{
    Following *following = job;
    if (following != following->watcher->following)
        return;
    for (int i = 0; i < following->count; i++)
        hand_over(following->watcher, &following->tables[i]);
    worker_submit(following->watcher->worker, wait_again, take_news, following);
}

/* On the worker, as closing an inotify descriptor can take longer than a frame. */
static void clear_following(void *job)
{
    Following *following = job;
    for (int i = 0; i < following->count; i++) {
        table_follower_finish(&following->tables[i].follower);
        g_free(following->tables[i].earlier_rows);
        g_free(following->tables[i].problem);
    }
    g_free(following->tables);
    if (following->inotify_fd >= 0)
        close(following->inotify_fd);
    close(following->stop_fd);
    following->release(following->owner);
}

static void stop_watching(TableWatcher *watcher)
{
    Following *following = g_steal_pointer(&watcher->following);
    if (!following)
        return;
    eventfd_write(following->stop_fd, 1);
    worker_submit(watcher->worker, clear_following, g_free, following);
}

void table_watcher_free(TableWatcher *watcher)
{
    if (!watcher)
        return;
    stop_watching(watcher);
    worker_free(watcher->worker);
    g_free(watcher);
}

void table_watcher_follow(TableWatcher *watcher, const TableSpec *specs, int count, void *owner,
                          GDestroyNotify release)
{
    stop_watching(watcher);
    Following following = {watcher, g_new0(Followed, count), .owner = owner, .release = release};
    for (int i = 0; i < count; i++) {
        if (!specs[i].source.path)
            continue;
        Followed *table = &following.tables[following.count++];
        table->index = i;
        table_follower_init(&table->follower, &specs[i]);
    }
    if (following.count == 0) {
        g_free(following.tables);
        release(owner);
        return;
    }
    following.inotify_fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    following.stop_fd = eventfd(0, EFD_CLOEXEC);
    if (following.stop_fd < 0)
        g_error("cannot make an eventfd: %s", g_strerror(errno));
    watcher->following = g_memdup2(&following, sizeof following);
    worker_submit(watcher->worker, wait_for_news, take_news, watcher->following);
}

int table_watcher_fd(const TableWatcher *watcher)
{
    return worker_fd(watcher->worker);
}

void table_watcher_poll(TableWatcher *watcher)
{
    worker_collect(watcher->worker);
}

json_object *table_watcher_describe(const TableWatcher *watcher)
{
    json_object *description = json_object_new_object();
    for (int i = 0; watcher->following && i < watcher->following->count; i++) {
        const Followed *table = &watcher->following->tables[i];
        g_autofree char *state =
            table->problem ? g_strconcat("keeping the last good table: ", table->problem, NULL)
                           : NULL;
        json_object_object_add(description, table->follower.spec->name,
                               json_object_new_string(state ?: "ok"));
    }
    return description;
}
