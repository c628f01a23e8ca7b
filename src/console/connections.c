#include "console/connections.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <systemd/sd-daemon.h>

#define MAX_CONNECTIONS 160
#define MAX_FROM_ONE_ADDRESS 64
/* A connection that neither sends nor takes anything for this long is closed. */
#define SILENCE_SECONDS 60
#define IDLE_SECONDS 300

static struct {
    GSocketService *service;
    SoupServer *server;
    GTlsCertificate *certificate;
    GSocketAddress *address;
    bool on_demand;
    GPtrArray *open; /* GSocket, until it is found closed */
    int64_t used_usec;
} connections;

static GInetAddress *host_of(GSocket *socket)
{
    return g_inet_socket_address_get_address(g_object_get_data(G_OBJECT(socket), "peer"));
}

static void forget_closed(void)
{
    if (connections.open->len)
        connections.used_usec = g_get_monotonic_time();
    for (unsigned i = connections.open->len; i-- > 0;) {
        if (g_socket_is_closed(connections.open->pdata[i]))
            g_ptr_array_remove_index(connections.open, i);
    }
}

static bool has_room_for(GSocket *socket)
{
    forget_closed();
    int same = 0;
    for (unsigned i = 0; i < connections.open->len; i++)
        same += g_inet_address_equal(host_of(connections.open->pdata[i]), host_of(socket));
    return connections.open->len < MAX_CONNECTIONS && same < MAX_FROM_ONE_ADDRESS;
}

static gboolean on_incoming(GSocketService *service G_GNUC_UNUSED, GSocketConnection *connection,
                            GObject *source G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    GSocket *socket = g_socket_connection_get_socket(connection);
    GSocketAddress *peer = g_socket_get_remote_address(socket, NULL);
    g_object_set_data_full(G_OBJECT(socket), "peer", peer, g_object_unref);
    if (!peer || !has_room_for(socket))
        return true;
    g_socket_set_timeout(socket, SILENCE_SECONDS);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, true, NULL);
    /* No client shows a certificate, so the system's list of authorities need not be loaded. */
    g_autoptr(GIOStream) secure =
        g_initable_new(g_tls_backend_get_server_connection_type(g_tls_backend_get_default()), NULL,
                       NULL, "base-io-stream", connection, "certificate", connections.certificate,
                       "database", NULL, "require-close-notify", false, NULL);
    if (secure &&
        soup_server_accept_iostream(connections.server, secure, connections.address, peer, NULL))
        g_ptr_array_add(connections.open, g_object_ref(socket));
    return true;
}

static bool take_passed_socket(GSocketListener *listener, GError **error)
{
    g_autoptr(GSocket) socket = g_socket_new_from_fd(SD_LISTEN_FDS_START, error);
    return socket && (connections.address = g_socket_get_local_address(socket, error)) &&
           g_socket_listener_add_socket(listener, socket, NULL, error);
}

bool connections_start(SoupServer *server, GTlsCertificate *certificate, GSocketAddress *address,
                       GError **error)
{
    connections.service = g_socket_service_new();
    connections.server = server;
    connections.certificate = certificate;
    connections.on_demand = sd_listen_fds(true) > 0;
    connections.open = g_ptr_array_new_with_free_func(g_object_unref);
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
    g_clear_object(&connections.service);
    g_clear_object(&connections.address);
    g_clear_pointer(&connections.open, g_ptr_array_unref);
}

GInetSocketAddress *connections_address(void)
{
    return G_INET_SOCKET_ADDRESS(connections.address);
}

bool connections_are_idle(void)
{
    forget_closed();
    return connections.on_demand &&
           g_get_monotonic_time() - connections.used_usec > (int64_t)IDLE_SECONDS * G_USEC_PER_SEC;
}
