#include "relay.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/thread.h"
#include "postgres.h"

struct Relay {
    int fd, port;
    _Atomic RelayMode mode;
};

typedef struct {
    Relay *relay;
    int kiosk_fd;
} Link;

static atomic_int replies_lost;

static bool changes_the_server(const char *bytes, ssize_t count)
{
    return memmem(bytes, count, "\"wishes\"", 8) || memmem(bytes, count, "\"any\":", 6);
}

/* Returns whether the connection goes on. */
static bool pass_on(Relay *relay, int from_fd, int to_fd, bool is_reply, bool *doomed)
{
    char bytes[16384];
    const ssize_t count = read(from_fd, bytes, sizeof bytes);
    const RelayMode mode = relay->mode;
    if (count <= 0 || mode == RELAY_HANG)
        return count > 0;
    if (is_reply && *doomed) {
        relay->mode = mode == RELAY_LOSE_THEN_CUT ? RELAY_CUT : RELAY_PASS;
        replies_lost++;
        return false;
    }
    *doomed = !is_reply && mode >= RELAY_LOSE_THEN_PASS && changes_the_server(bytes, count);
    return send(to_fd, bytes, count, MSG_NOSIGNAL) == count;
}

static void *carry(void *data)
{
    g_autofree Link *link = data;
    const struct sockaddr_in server = {AF_INET, htons(postgres_port()),
                                       .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct pollfd ends[] = {{link->kiosk_fd, POLLIN, 0},
                            {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), POLLIN, 0}};
    bool is_open = link->relay->mode != RELAY_CUT &&
                   connect(ends[1].fd, (const struct sockaddr *)&server, sizeof server) == 0;
    for (int i = 0; i < 2; i++)
        setsockopt(ends[i].fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    for (bool doomed = false, hung = false; is_open;) {
        poll(ends, 2, 50);
        const RelayMode mode = link->relay->mode;
        /* TCP would not lose bytes in mid-stream. */
        is_open = mode != RELAY_CUT && !(hung && mode != RELAY_HANG);
        hung = mode == RELAY_HANG;
        for (int i = 0; i < 2 && is_open; i++)
            is_open = !ends[i].revents || pass_on(link->relay, ends[i].fd, ends[!i].fd, i, &doomed);
    }
    close(ends[0].fd);
    close(ends[1].fd);
    return NULL;
}

static void *accept_all(void *data)
{
    Relay *relay = data;
    for (int fd; (fd = accept4(relay->fd, NULL, NULL, SOCK_CLOEXEC)) >= 0;)
        thread_start_detached(carry, g_memdup2(&(Link){relay, fd}, sizeof(Link)));
    return NULL;
}

Relay *relay_new(void)
{
    Relay *relay = g_new0(Relay, 1);
    relay->fd = listen_on_loopback(&relay->port);
    thread_start_detached(accept_all, relay);
    return relay;
}

int relay_port(const Relay *relay)
{
    return relay->port;
}

void relay_set(Relay *relay, RelayMode mode)
{
    relay->mode = mode;
}

int relay_replies_lost(void)
{
    return replies_lost;
}
