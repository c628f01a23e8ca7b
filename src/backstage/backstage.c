#include "backstage/backstage.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "backstage/jukebox.h"
#include "backstage/ledger.h"
#include "base/clock.h"

struct Backstage {
    const Show *show; /* the ledger keeps it alive */
    Ledger *ledger;
    Jukebox *jukebox;
    int timer_fd;
    int64_t timer_usec; /* what it is set to */
    int epoll_fd;       /* the timer and the ledger's descriptor, as one */
};

static bool watch(int epoll_fd, int fd)
{
    return epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN}) == 0;
}

Backstage *backstage_new(const BackstageOptions *options)
{
    Backstage *backstage = g_new0(Backstage, 1);
    backstage->ledger = ledger_new(options);
    backstage->jukebox = jukebox_new(!options->rehearsal);
    backstage->timer_usec = USEC_NEVER;
    backstage->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    backstage->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (!watch(backstage->epoll_fd, backstage->timer_fd) ||
        !watch(backstage->epoll_fd, ledger_fd(backstage->ledger)))
        g_error("cannot make a timer: %s", g_strerror(errno));
    return backstage;
}

void backstage_free(Backstage *backstage)
{
    if (!backstage)
        return;
    jukebox_free(backstage->jukebox);
    ledger_free(backstage->ledger, g_get_monotonic_time());
    close(backstage->epoll_fd);
    close(backstage->timer_fd);
    g_free(backstage);
}

/* Setting the timer also makes it unreadable again. */
static void follow_deadline(Backstage *backstage)
{
    const int64_t deadline_usec = MIN(ledger_deadline_usec(backstage->ledger), USEC_NEVER);
    if (deadline_usec == backstage->timer_usec)
        return;
    backstage->timer_usec = deadline_usec;
    struct itimerspec setting = {0};
    if (deadline_usec != USEC_NEVER) {
        /* Zero would stop it. */
        const int64_t wait_usec = MAX(deadline_usec - g_get_monotonic_time(), 1);
        setting.it_value.tv_sec = (time_t)(wait_usec / USEC_PER_SEC);
        setting.it_value.tv_nsec = (long)(wait_usec % USEC_PER_SEC) * 1000;
    }
    timerfd_settime(backstage->timer_fd, 0, &setting, NULL);
}

void backstage_set_show(Backstage *backstage, Show *show, SoundBank *bank)
{
    backstage->show = show;
    ledger_set_show(backstage->ledger, show, g_get_monotonic_time());
    jukebox_set_bank(backstage->jukebox, bank);
    follow_deadline(backstage);
}

void backstage_handle(Backstage *backstage, const Event *event)
{
    if (event->kind == EVENT_PLAY)
        jukebox_play(backstage->jukebox, event->index);
    else if (event->kind == EVENT_SCENE)
        jukebox_set_music(backstage->jukebox, backstage->show->scenes[event->index].music);
    ledger_handle(backstage->ledger, event, g_get_monotonic_time());
    follow_deadline(backstage);
}

void backstage_note_seen(Backstage *backstage)
{
    ledger_note_seen(backstage->ledger, g_get_monotonic_time());
    follow_deadline(backstage);
}

int backstage_fd(const Backstage *backstage)
{
    return backstage->epoll_fd;
}

void backstage_poll(Backstage *backstage, World *world)
{
    ledger_poll(backstage->ledger, world, g_get_monotonic_time());
    follow_deadline(backstage);
}

void backstage_set_muted(Backstage *backstage, bool muted)
{
    jukebox_set_muted(backstage->jukebox, muted);
}

void backstage_describe(Backstage *backstage, json_object *status)
{
    json_object_object_add(status, "store", ledger_describe(backstage->ledger));
    json_object_object_add(status, "sound", jukebox_describe(backstage->jukebox));
}
