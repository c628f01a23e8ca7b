#include "console/connections.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/clock.h"
#include "console/dispatch.h"

#define MAX_CONNECTIONS 160
#define MAX_FROM_ONE_ADDRESS 64
/* A connection that neither sends nor takes anything for this long is closed. */
#define SILENCE_SECONDS 60

/*
 * Each has a server of its own. libsoup 3.2 never lets go of a connection that ends between two
 * requests, and the only way to make it is to disconnect its whole server.
 */
typedef struct {
    GSocket *socket;
    GSocketAddress *peer;
    SoupServer *server;
    int64_t answered_usec; /* USEC_NEVER unless it is between two requests */
} Connection;

static struct {
    GSocketService *service;
    const Console *console;
    GTlsCertificate *certificate;
    GSocketAddress *address;
    bool on_demand;
    GPtrArray *open;
    int64_t used_usec;
} connections;

static void connection_free(void *data)
{
    g_autofree Connection *connection = data;
    /* First, or saying goodbye could wait for a client that does not read. */
    g_socket_shutdown(connection->socket, true, true, NULL);
    g_signal_handlers_disconnect_by_data(connection->server, connection);
    soup_server_disconnect(connection->server);
    g_object_unref(connection->server);
    g_object_unref(connection->peer);
    g_object_unref(connection->socket);
}

static bool is_over(const Connection *connection, int64_t now_usec)
{
    if (g_socket_is_closed(connection->socket))
        return true;
    struct pollfd hung_up = {g_socket_get_fd(connection->socket), POLLRDHUP, 0};
    return connection->answered_usec != USEC_NEVER &&
           (now_usec - connection->answered_usec > SILENCE_SECONDS * USEC_PER_SEC ||
            poll(&hung_up, 1, 0) > 0);
}

static void sweep(void)
{
    const int64_t now_usec = g_get_monotonic_time();
    if (connections.open->len)
        connections.used_usec = now_usec;
    for (unsigned i = connections.open->len; i-- > 0;) {
        if (is_over(connections.open->pdata[i], now_usec))
            g_ptr_array_remove_index(connections.open, i);
    }
}

static GInetAddress *host_of(GSocketAddress *address)
{
    return g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(address));
}

static bool has_room_for(GSocketAddress *peer)
{
    sweep();
    int same = 0;
    for (unsigned i = 0; i < connections.open->len; i++) {
        const Connection *other = connections.open->pdata[i];
        same += g_inet_address_equal(host_of(other->peer), host_of(peer));
    }
    return connections.open->len < MAX_CONNECTIONS && same < MAX_FROM_ONE_ADDRESS;
}

/* libsoup ends a connection after one request unless its server listens, if only to nothing. */
static void enable_keep_alive(SoupServer *server)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return;
    close(ends[1]);
    g_autoptr(GSocket) dead_end = g_socket_new_from_fd(ends[0], NULL);
    soup_server_listen_socket(server, dead_end, 0, NULL);
}

static void note_request(Connection *connection)
{
    connection->answered_usec = USEC_NEVER;
}

static void note_answer(Connection *connection)
{
    connection->answered_usec = g_get_monotonic_time();
}

static gboolean on_incoming(GSocketService *service G_GNUC_UNUSED, GSocketConnection *plain,
                            GObject *source G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    GSocket *socket = g_socket_connection_get_socket(plain);
    g_autoptr(GSocketAddress) peer = g_socket_get_remote_address(socket, NULL);
    if (!peer || !has_room_for(peer))
        return true;
    g_socket_set_timeout(socket, SILENCE_SECONDS);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, true, NULL);
    /* No client shows a certificate, so the system's list of authorities need not be loaded. */
    g_autoptr(GIOStream) secure =
        g_initable_new(g_tls_backend_get_server_connection_type(g_tls_backend_get_default()), NULL,
                       NULL, "base-io-stream", plain, "certificate", connections.certificate,
                       "database", NULL, "require-close-notify", false, NULL);
    if (!secure)
        return true;

    SoupServer *server = dispatch_new_server(connections.console);
    Connection *connection = g_new(Connection, 1);
    *connection =
        (Connection){g_object_ref(socket), g_object_ref(peer), server, g_get_monotonic_time()};
    g_ptr_array_add(connections.open, connection);
    g_signal_connect_swapped(server, "request-started", G_CALLBACK(note_request), connection);
    g_signal_connect_swapped(server, "request-finished", G_CALLBACK(note_answer), connection);
    g_signal_connect_swapped(server, "request-aborted", G_CALLBACK(note_answer), connection);
    enable_keep_alive(server);
    soup_server_accept_iostream(server, secure, connections.address, peer, NULL);
    return true;
}

static bool take_passed_socket(GSocketListener *listener, GError **error)
{
    g_autoptr(GSocket) socket = g_socket_new_from_fd(SD_LISTEN_FDS_START, error);
    return socket && (connections.address = g_socket_get_local_address(socket, error)) &&
           g_socket_listener_add_socket(listener, socket, NULL, error);
}

bool connections_start(const Console *console, GTlsCertificate *certificate,
                       GSocketAddress *address, GError **error)
{
    connections.service = g_socket_service_new();
    connections.console = console;
    connections.certificate = certificate;
    connections.on_demand = sd_listen_fds(true) > 0;
    connections.open = g_ptr_array_new_with_free_func(connection_free);
    connections.used_usec = g_get_monotonic_time();
    g_signal_connect(connections.service, "incoming", G_CALLBACK(on_incoming), NULL);
    GSocketListener *listener = G_SOCKET_LISTENER(connections.service);
    g_socket_listener_set_backlog(listener, MAX_CONNECTIONS);
    if (connections.on_demand)
        return take_passed_socket(listener, error);
    return g_socket_listener_add_address(listener, address, G_SOCKET_TYPE_STREAM,
                                         G_SOCKET_PROTOCOL_TCP, NULL, &connections.address, error);
}

void connections_stop(void)
{
    g_socket_service_stop(connections.service);
    dispatch_finish();
    g_clear_object(&connections.service);
    g_clear_object(&connections.address);
    g_clear_pointer(&connections.open, g_ptr_array_unref);
}

GInetSocketAddress *connections_address(void)
{
    return G_INET_SOCKET_ADDRESS(connections.address);
}

bool connections_are_idle(int seconds)
{
    sweep();
    return connections.on_demand &&
           g_get_monotonic_time() - connections.used_usec > seconds * USEC_PER_SEC;
}
