#include "sync/service.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/log.h"
#include "base/thread.h"
#include "store/schema.h"
#include "store/sync_socket.h"

#define NEWS_USEC (5 * USEC_PER_SEC)
/* While there is trouble it tries more often, at first. */
#define RETRY_USEC USEC_PER_SEC
#define RETRYING_USEC (60 * USEC_PER_SEC)
/* For work that nobody is waiting for. */
#define PATIENCE_USEC (10 * USEC_PER_SEC)
/* A win is stored, and a frame later is shown. The two go together. */
#define GATHER_USEC (40 * USEC_PER_MSEC)
/* For a question to arrive, or an answer to be taken. */
#define SOCKET_USEC USEC_PER_SEC

typedef struct {
    int fd;
    json_object *question;
} Asker;

typedef struct {
    Member *member;
    int askers[2]; /* a pipe of Askers, for the thread that talks to the server */
    int changes_fd;

    pthread_mutex_t lock;
    const char *state;
    char *trouble; /* NULL while all is well */
    bool has_namesake, has_tried;
} Service;

/* Takes `answer`. */
static void send_answer(Asker asker, json_object *answer)
{
    sync_socket_write(asker.fd, answer, g_get_monotonic_time() + SOCKET_USEC);
    close(asker.fd);
    json_object_put(answer);
    json_object_put(asker.question);
}

static json_object *refusal(const char *why)
{
    json_object *answer = json_object_new_object();
    json_add_text(answer, "error", why);
    return answer;
}

/* `error` is NULL if the exchange worked. */
static void note_outcome(Service *service, const GError *error)
{
    const Standing *standing = member_standing(service->member);
    const char *state = error ? "offline" : standing->awaited ? "recovering" : "online";
    g_autofree char *trouble =
        error ? g_strdup(error->message)
        : standing->awaited
            ? g_strdup_printf("the group's server has lost data, and waits to hear again from %s. "
                              "Switch those kiosks on, or for one that has gone for good, run "
                              "\"diorama prizes forget NAME\"",
                              standing->awaited)
            : NULL;
    pthread_mutex_lock(&service->lock);
    if (g_strcmp0(trouble, service->trouble) != 0 && trouble)
        log_warning("shared prizes are left out: %s", trouble);
    else if (g_strcmp0(trouble, service->trouble) != 0)
        log_info("the group's server is in reach");
    if (standing->has_namesake && !service->has_namesake)
        log_warning("another kiosk of the group has this name, so reports cannot tell them apart");
    g_free(service->trouble);
    service->trouble = g_steal_pointer(&trouble);
    service->state = state;
    service->has_namesake = standing->has_namesake;
    service->has_tried = true;
    pthread_mutex_unlock(&service->lock);
}

static json_object *exchange(Service *service, ExchangeKind kind, json_object *question,
                             int64_t deadline_usec)
{
    g_autoptr(GError) error = NULL;
    json_object *answer = member_exchange(service->member, kind, question, deadline_usec, &error);
    note_outcome(service, error);
    if (!answer)
        return refusal(error->message);
    json_add_text(answer, "trouble",
                  service->trouble
                      ?: member_standing(service->member)->behind
                         ? "this kiosk is still catching up with its group"
                         : NULL);
    return answer;
}

static void answer_asker(Service *service, Asker asker)
{
    const int64_t deadline_usec = json_integer_of(asker.question, "deadline");
    /* Whoever asked has given up, and may already have taken it back. */
    if (g_get_monotonic_time() >= deadline_usec)
        send_answer(asker, refusal("the server does not answer"));
    else if (g_str_equal(json_text_of(asker.question, "do"), "refresh"))
        send_answer(asker, exchange(service, EXCHANGE_WITH_NEWS, NULL, deadline_usec));
    else
        send_answer(asker, exchange(service, EXCHANGE_IF_NEEDED, asker.question, deadline_usec));
}

static bool is_offline(const Service *service)
{
    return g_str_equal(service->state, "offline");
}

static void *talk_to_server(void *data)
{
    Service *service = data;
    int64_t news_usec = 0, send_usec = USEC_NEVER, well_usec = g_get_monotonic_time();
    for (;;) {
        const int64_t now_usec = g_get_monotonic_time();
        const int64_t wait_usec = MAX(MIN(news_usec, send_usec) - now_usec, 0);
        struct pollfd fds[] = {{service->askers[0], POLLIN, 0}, {service->changes_fd, POLLIN, 0}};
        poll(fds, G_N_ELEMENTS(fds), (int)((wait_usec + USEC_PER_MSEC - 1) / USEC_PER_MSEC));
        char events[4096];
        if (read(service->changes_fd, events, sizeof events) > 0 && !is_offline(service))
            send_usec = MIN(send_usec, g_get_monotonic_time() + GATHER_USEC);
        Asker asker;
        if (read(service->askers[0], &asker, sizeof asker) == sizeof asker)
            answer_asker(service, asker);
        if (wait_usec == 0) {
            const ExchangeKind kind =
                now_usec >= news_usec ? EXCHANGE_WITH_NEWS : EXCHANGE_IF_NEEDED;
            json_object_put(exchange(service, kind, NULL, g_get_monotonic_time() + PATIENCE_USEC));
            news_usec = kind == EXCHANGE_WITH_NEWS ? g_get_monotonic_time() + NEWS_USEC : news_usec;
            send_usec = USEC_NEVER;
        }
        if (!service->trouble)
            well_usec = now_usec;
        else if (now_usec < well_usec + RETRYING_USEC)
            news_usec = MIN(news_usec, g_get_monotonic_time() + RETRY_USEC);
        if (!is_offline(service) && member_standing(service->member)->behind)
            news_usec = 0;
    }
    return NULL;
}

static json_object *describe(const Service *service)
{
    json_object *status = json_object_new_object();
    json_add_text(status, "state", service->state);
    json_add_text(status, "trouble", service->trouble);
    if (service->has_namesake)
        json_add_text(status, "warning", "another kiosk of the group has this name");
    return status;
}

static void take_question(Service *service, int listen_fd)
{
    Asker asker = {.fd = accept4(listen_fd, NULL, NULL, SOCK_CLOEXEC)};
    if (asker.fd < 0)
        return;
    asker.question = sync_socket_read(asker.fd, g_get_monotonic_time() + SOCKET_USEC);
    json_object *answer = NULL;
    pthread_mutex_lock(&service->lock);
    if (!asker.question)
        answer = refusal("that is not a question");
    else if (g_str_equal(json_text_of(asker.question, "do"), "status"))
        answer = describe(service);
    else if (service->has_tried && is_offline(service))
        answer = refusal(service->trouble);
    else if (write(service->askers[1], &asker, sizeof asker) < 0)
        answer = refusal("too many questions are waiting for the server");
    pthread_mutex_unlock(&service->lock);
    if (answer)
        send_answer(asker, answer);
}

/* The lock is held until the program ends. Gives the socket, or -1. */
static int open_folder(const char *folder, GError **error)
{
    g_autofree char *store = g_build_filename(folder, STORE_FILE_NAME, NULL);
    g_autofree char *lock = g_build_filename(folder, "sync.lock", NULL);
    g_autofree char *socket = g_build_filename(folder, SYNC_SOCKET_NAME, NULL);
    if (!schema_create_file(store, error)) {
        g_prefix_error(error, "%s: ", store);
        return -1;
    }
    const int lock_fd = open(lock, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0660);
    const int fd =
        lock_fd >= 0 && flock(lock_fd, LOCK_EX | LOCK_NB) == 0 ? sync_socket_listen(folder) : -1;
    if (fd < 0)
        error_set(error, "%s: %s", folder,
                  errno == EWOULDBLOCK ? "another \"diorama sync\" is serving it"
                                       : g_strerror(errno));
    return fd >= 0 && schema_give_to_service(lock, error) && schema_give_to_service(socket, error)
               ? fd
               : -1;
}

bool service_run(const char *folder, Member *member, GError **error)
{
    /* Its thread outlives this call. */
    static Service service = {.lock = PTHREAD_MUTEX_INITIALIZER, .state = "offline"};
    service.member = member;
    service.trouble = g_strdup("connecting to the server");
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGINT);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    /* Whoever may use the store may ask. */
    umask(0007);

    struct pollfd fds[] = {{open_folder(folder, error), POLLIN, 0},
                           {signalfd(-1, &endings, SFD_CLOEXEC), POLLIN, 0}};
    if (fds[0].fd < 0)
        return false;
    /* A transaction ends by deleting its journal, and a restore by a rename. */
    service.changes_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (inotify_add_watch(service.changes_fd, folder, IN_DELETE | IN_MOVED_TO) < 0 ||
        pipe2(service.askers, O_NONBLOCK | O_CLOEXEC) < 0)
        return error_set(error, "%s: cannot be watched: %s", folder, g_strerror(errno));
    thread_start_detached(talk_to_server, &service);
    sd_notify(false, "READY=1");
    while (poll(fds, G_N_ELEMENTS(fds), -1) < 0 || !fds[1].revents)
        take_question(&service, fds[0].fd);
    return true;
}
