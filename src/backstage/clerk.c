#include "backstage/clerk.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "store/stock.h"

typedef struct {
    Errand *first, *last;
} Tray;

struct Clerk {
    Store *store;
    bool rehearsal;
    Random seeded;
    int done_fd;
    atomic_bool any_done;
    bool started;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    /* Under the lock. */
    Tray waiting, done;
    bool quit;
};

static void tray_add(Tray *tray, Errand *errand)
{
    errand->next = NULL;
    *(tray->first ? &tray->last->next : &tray->first) = errand;
    tray->last = errand;
}

void errand_free(Errand *errand)
{
    g_clear_pointer(&errand->show, show_unref);
    g_clear_pointer(&errand->scores, g_array_unref);
    g_free(errand->failure);
    g_free(errand);
}

static void draw(Clerk *clerk, Errand *errand, GDateTime *local, GError **error)
{
    /* A throw-away rehearsal gives the same result at any time of day. */
    const bool timeless = clerk->rehearsal && !store_path(clerk->store);
    const DrawRequest request = {
        .show = errand->show,
        .pool = errand->win.pool,
        .now = moment_now(local),
        .day_progress = timeless ? 1 : hours_day_progress(&errand->show->hours, local),
        .seeded = clerk->rehearsal ? &clerk->seeded : NULL,
    };
    store_draw(clerk->store, &request, &errand->win, error);
}

static void carry_out(Clerk *clerk, Errand *errand)
{
    Store *store = clerk->store;
    g_autoptr(GError) error = NULL;
    g_autoptr(GDateTime) local = g_date_time_new_now_local();
    const Moment now = moment_now(local);
    switch (errand->kind) {
    case ERRAND_SET_POOLS:
        store_set_pools(store, errand->show, &error);
        break;
    case ERRAND_FIND_UNSHOWN:
        store_find_unshown(store, errand->show, &now, &errand->win, &error);
        break;
    case ERRAND_DRAW:
        draw(clerk, errand, local, &error);
        break;
    case ERRAND_MARK_SHOWN:
        store_mark_shown(store, errand->win.id, &error);
        break;
    case ERRAND_LOAD_SCORES:
        errand->scores = store_scores(store, errand->day, &error);
        break;
    case ERRAND_ADD_SCORE:
        store_add_score(store, errand->day, errand->score, &error);
        break;
    case ERRAND_ADD_ACTIVITY:
        store_add_activity(store, errand->day, errand->activity, &error);
        break;
    }
    errand->failure = error ? g_strdup(error->message) : NULL;
    errand->volatile_file_system = store_volatile_file_system(store);

    pthread_mutex_lock(&clerk->lock);
    tray_add(&clerk->done, errand);
    clerk->any_done = true;
    eventfd_write(clerk->done_fd, 1);
    pthread_mutex_unlock(&clerk->lock);
}

/* NULL when it is time to stop. */
static Errand *wait_for_errand(Clerk *clerk)
{
    pthread_mutex_lock(&clerk->lock);
    while (!clerk->waiting.first && !clerk->quit)
        pthread_cond_wait(&clerk->wake, &clerk->lock);
    Errand *errand = clerk->waiting.first;
    if (errand)
        clerk->waiting.first = errand->next;
    pthread_mutex_unlock(&clerk->lock);
    return errand;
}

static void *run(void *data)
{
    for (Errand *errand; (errand = wait_for_errand(data));)
        carry_out(data, errand);
    return NULL;
}

Clerk *clerk_new(const char *state_dir, bool rehearsal, uint64_t seed)
{
    Clerk *clerk = g_new0(Clerk, 1);
    clerk->store = store_new(state_dir, STORE_CREATE);
    clerk->rehearsal = rehearsal;
    /* A stream apart from the world's, which starts from the same seed. */
    clerk->seeded.state = random_next(&(Random){~seed});
    clerk->done_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (clerk->done_fd < 0)
        g_error("cannot make an eventfd: %s", g_strerror(errno));
    pthread_mutex_init(&clerk->lock, NULL);
    pthread_cond_init(&clerk->wake, NULL);
    return clerk;
}

void clerk_free(Clerk *clerk)
{
    pthread_mutex_lock(&clerk->lock);
    clerk->quit = true;
    pthread_cond_signal(&clerk->wake);
    pthread_mutex_unlock(&clerk->lock);
    if (clerk->started)
        pthread_join(clerk->thread, NULL);

    for (Errand *errand = clerk_collect(clerk), *next; errand; errand = next) {
        next = errand->next;
        errand_free(errand);
    }
    pthread_cond_destroy(&clerk->wake);
    pthread_mutex_destroy(&clerk->lock);
    close(clerk->done_fd);
    store_free(clerk->store);
    g_free(clerk);
}

const char *clerk_store_path(const Clerk *clerk)
{
    return store_path(clerk->store);
}

const Errand *clerk_send(Clerk *clerk, Errand errand)
{
    Errand *copy = g_memdup2(&errand, sizeof errand);
    if (copy->show)
        show_ref(copy->show);
    if (clerk->rehearsal) {
        carry_out(clerk, copy);
        return copy;
    }
    if (!clerk->started) {
        if (pthread_create(&clerk->thread, NULL, run, clerk) != 0)
            g_error("cannot start the store's thread");
        pthread_setname_np(clerk->thread, "store");
        clerk->started = true;
    }
    pthread_mutex_lock(&clerk->lock);
    tray_add(&clerk->waiting, copy);
    pthread_cond_signal(&clerk->wake);
    pthread_mutex_unlock(&clerk->lock);
    return copy;
}

Errand *clerk_collect(Clerk *clerk)
{
    if (!clerk->any_done)
        return NULL;
    eventfd_t count;
    pthread_mutex_lock(&clerk->lock);
    Errand *done = g_steal_pointer(&clerk->done.first);
    clerk->any_done = false;
    eventfd_read(clerk->done_fd, &count);
    pthread_mutex_unlock(&clerk->lock);
    return done;
}

int clerk_fd(const Clerk *clerk)
{
    return clerk->done_fd;
}
