#include "daemon/control.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alarm.h"
#include "base/error.h"
#include "base/json_text.h"
#include "base/log.h"

/* Well within the usual limit of 1,024 descriptors. */
#define MAX_CLIENTS 256
#define MAX_SUBSCRIBERS 32
#define MAX_BACKLOG_BYTES (256 << 10)
#define MAX_WRITE_BYTES (256 << 10)
/* To send a request; and to take each piece of the answer, which may be pinning a screenshot. */
#define ASKING_USEC (10 * USEC_PER_SEC)
#define TAKING_USEC (2 * USEC_PER_SEC)

typedef enum {
    CLIENT_ASKING,
    CLIENT_WAITING,
    CLIENT_TAKING,
    CLIENT_SUBSCRIBED,
    CLIENT_GONE,
} ClientState;

struct Client {
    Control *control;
    ClientState state;
    int fd;
    sd_event_source *source;
    Alarm *patience;
    GString *text;   /* the request as it comes, and then what is yet to be sent */
    GBytes *payload; /* follows the text */
    size_t payload_sent;
};

struct Control {
    sd_event *loop;
    RequestHandler *handler;
    void *data;
    sd_event_source *source;
    GPtrArray *clients; /* oldest first */
    unsigned subscribers;
};

Client *client_ref(Client *client)
{
    return g_rc_box_acquire(client);
}

static void clear_client(void *data)
{
    const Client *client = data;
    g_string_free(client->text, true);
}

void client_unref(Client *client)
{
    g_rc_box_release_full(client, clear_client);
}

GPtrArray *clients_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)client_unref);
}

bool client_is_connected(const Client *client)
{
    return client->state != CLIENT_GONE;
}

static void hang_up(void *data)
{
    Client *client = data;
    client->control->subscribers -= client->state == CLIENT_SUBSCRIBED;
    client->state = CLIENT_GONE;
    sd_event_source_disable_unref(client->source);
    alarm_free(client->patience);
    close(client->fd);
    g_clear_pointer(&client->payload, g_bytes_unref);
    g_ptr_array_remove(client->control->clients, client);
}

static void queue_line(Client *client, const char *line)
{
    g_string_append_c(g_string_append(client->text, line), '\n');
    sd_event_source_set_io_events(client->source, EPOLLOUT);
}

void client_answer(Client *client, json_object *answer, GBytes *payload)
{
    if (client->state == CLIENT_WAITING) {
        client->state = CLIENT_TAKING;
        client->payload = payload ? g_bytes_ref(payload) : NULL;
        queue_line(client, json_line(answer));
        alarm_set(client->patience, g_get_monotonic_time() + TAKING_USEC);
    }
    json_object_put(answer);
}

static void answer_with(Client *client, const char *key, const char *text)
{
    json_object *answer = json_object_new_object();
    if (text)
        json_add_text(answer, key, text);
    client_answer(client, answer, NULL);
}

void client_succeed(Client *client, const char *message)
{
    answer_with(client, "message", message);
}

void client_fail(Client *client, const char *error)
{
    answer_with(client, "error", error);
}

void client_subscribe(Client *client)
{
    if (client->control->subscribers == MAX_SUBSCRIBERS) {
        client_fail(client, "too many programs are following the events already");
        return;
    }
    client->control->subscribers++;
    client->state = CLIENT_SUBSCRIBED;
    queue_line(client, "{}");
}

static void take_request(Client *client, int file_fd)
{
    g_autofree char *line = g_strndup(client->text->str, strcspn(client->text->str, "\n"));
    const bool has_nul = strlen(line) < client->text->len && !client->text->str[strlen(line)];
    g_string_truncate(client->text, 0);
    client->state = CLIENT_WAITING;
    alarm_set(client->patience, USEC_NEVER);
    sd_event_source_set_io_events(client->source, 0);

    Request request = {.file_fd = file_fd};
    g_autoptr(GError) error = NULL;
    if (has_nul)
        client_fail(client, "a request must be a line of text");
    else if (!request_parse(line, &request, &error))
        client_fail(client, error->message);
    else
        client->control->handler(client->control->data, client, &request);
}

/* The one regular file that came with a message, or -1. Any other could block whoever used it. */
static int take_file(struct msghdr *message)
{
    const struct cmsghdr *header = CMSG_FIRSTHDR(message);
    int fd = -1;
    struct stat status;
    if (header && header->cmsg_type == SCM_RIGHTS)
        memcpy(&fd, CMSG_DATA(header), sizeof fd);
    if (fd < 0 || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)))
        return fd;
    close(fd);
    return -1;
}

/* Each of these returns whether to keep the connection. */
static bool receive(Client *client)
{
    char bytes[MAX_REQUEST_BYTES];
    FileMessage file;
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, sizeof bytes - client->text->len},
                             .msg_iovlen = 1,
                             .msg_control = &file,
                             .msg_controllen = CMSG_LEN(sizeof(int))};
    const ssize_t size = recvmsg(client->fd, &message, MSG_CMSG_CLOEXEC);
    if (size <= 0)
        return size < 0 && errno == EAGAIN;
    const int file_fd = take_file(&message);
    g_string_append_len(client->text, bytes, size);
    if (memchr(bytes, '\n', size) || client->text->len == MAX_REQUEST_BYTES)
        take_request(client, file_fd);
    if (file_fd >= 0)
        close(file_fd);
    return true;
}

static bool transmit(Client *client)
{
    size_t payload_size = 0;
    const char *payload = client->payload ? g_bytes_get_data(client->payload, &payload_size) : "";
    const bool is_text = client->text->len > 0;
    const size_t size = is_text ? client->text->len : payload_size - client->payload_sent;
    const ssize_t sent =
        send(client->fd, is_text ? client->text->str : payload + client->payload_sent,
             MIN(size, MAX_WRITE_BYTES), MSG_NOSIGNAL);
    if (sent < 0)
        return errno == EAGAIN;
    if (is_text)
        g_string_erase(client->text, 0, sent);
    else
        client->payload_sent += sent;

    const bool has_more = client->text->len > 0 || client->payload_sent < payload_size;
    if (client->state == CLIENT_TAKING)
        alarm_set(client->patience, g_get_monotonic_time() + TAKING_USEC);
    else if (!has_more)
        sd_event_source_set_io_events(client->source, 0);
    return has_more || client->state == CLIENT_SUBSCRIBED;
}

static int on_client(sd_event_source *source G_GNUC_UNUSED, int fd G_GNUC_UNUSED, uint32_t events,
                     void *data)
{
    Client *client = data;
    /* A request counts even if its sender did not wait for the answer. */
    const bool keep =
        client->state == CLIENT_ASKING ? receive(client) : events == EPOLLOUT && transmit(client);
    if (!keep)
        hang_up(client);
    return 0;
}

/* NULL if none of the oldest `count` is in one of `states`, which has a bit for each. */
static Client *find_oldest(const Control *control, unsigned states, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        Client *client = control->clients->pdata[i];
        if (states & 1U << client->state)
            return client;
    }
    return NULL;
}

/* Nobody can be locked out. Silent ones give way first, but a newcomer has time to speak. */
static void make_room(Control *control)
{
    if (control->clients->len == MAX_CLIENTS)
        hang_up(find_oldest(control, 1U << CLIENT_ASKING, MAX_CLIENTS / 2)
                    ?: find_oldest(control, ~(1U << CLIENT_SUBSCRIBED), MAX_CLIENTS));
}

void control_add_client(Control *control, int fd)
{
    make_room(control);
    Client *client = g_rc_box_new(Client);
    *client = (Client){.control = control,
                       .fd = fd,
                       .patience = alarm_new(control->loop, hang_up, client),
                       .text = g_string_new(NULL)};
    g_ptr_array_add(control->clients, client);
    alarm_set(client->patience, g_get_monotonic_time() + ASKING_USEC);
    if (sd_event_add_io(control->loop, &client->source, fd, EPOLLIN, on_client, client) < 0)
        hang_up(client);
}

static int on_connection(sd_event_source *source G_GNUC_UNUSED, int fd,
                         uint32_t events G_GNUC_UNUSED, void *control)
{
    const int client_fd = accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (client_fd >= 0)
        control_add_client(control, client_fd);
    return 0;
}

Control *control_new(sd_event *loop, RequestHandler *handler, void *data)
{
    Control *control = g_new(Control, 1);
    *control = (Control){.loop = loop, .handler = handler, .data = data, .clients = clients_new()};
    return control;
}

bool control_listen(Control *control, int fd, GError **error)
{
    const int own_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    int result =
        sd_event_add_io(control->loop, &control->source, own_fd, EPOLLIN, on_connection, control);
    if (result >= 0)
        result = sd_event_source_set_io_fd_own(control->source, true);
    return result >= 0 || error_set(error, "cannot serve the socket: %s", g_strerror(-result));
}

void control_free(Control *control)
{
    if (!control)
        return;
    while (control->clients->len) {
        Client *client = control->clients->pdata[0];
        if (client->state != CLIENT_ASKING && client->text->len)
            transmit(client);
        hang_up(client);
    }
    g_ptr_array_unref(control->clients);
    sd_event_source_disable_unref(control->source);
    g_free(control);
}

bool control_has_subscribers(const Control *control)
{
    return control->subscribers > 0;
}

void control_publish(Control *control, const char *line)
{
    for (unsigned i = control->clients->len; i-- > 0;) {
        Client *client = control->clients->pdata[i];
        if (client->state != CLIENT_SUBSCRIBED)
            continue;
        queue_line(client, line);
        if (client->text->len > MAX_BACKLOG_BYTES) {
            log_warning("a program that follows the events was not reading them, and was cut off");
            hang_up(client);
        }
    }
}
