#include <glib-unix.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>

#include "cli/command.h"
#include "console/certificate.h"
#include "console/connections.h"
#include "console/invite.h"
#include "console/route.h"

#define IDLE_SECONDS 300
#define IDLE_CHECK_SECONDS 5
/* Left to itself, glibc keeps a heap for each thread, and what a picture once took. */
#define MALLOC_ARENAS 1
#define MALLOC_MAPPED_BYTES (256 << 10)

static gboolean quit(void *loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

static gboolean quit_if_idle(void *loop)
{
    gint64 seconds = IDLE_SECONDS;
    g_ascii_string_to_signed(g_getenv("DIORAMA_IDLE_SECONDS") ?: "", 10, 1, G_MAXINT, &seconds,
                             NULL);
    return connections_are_idle((int)seconds) ? quit(loop) : G_SOURCE_CONTINUE;
}

static void empty_uploads(const char *state_dir)
{
    g_autofree char *folder = g_build_filename(state_dir, UPLOADS, NULL);
    g_mkdir_with_parents(folder, 0700);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        unlink(path);
    }
}

/* A full disk stops new links, but not the tills. */
static void announce(People *people)
{
    g_autofree char *origin = invite_origin(connections_address());
    g_autoptr(GError) error = NULL;
    if (!people_set_origin(people, origin, &error) || !invite_print_first(people, origin, &error))
        command_fail(error);
    printf("The console is at %s\n", origin);
    fflush(stdout);
    sd_notify(0, "READY=1");
}

static bool serve(const Console *console, GError **error)
{
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, false);
    g_unix_signal_add(SIGTERM, quit, loop);
    g_unix_signal_add(SIGINT, quit, loop);
    g_timeout_add_seconds(IDLE_CHECK_SECONDS, quit_if_idle, loop);
    empty_uploads(console->state_dir);

    const RouteGroup *const *group = route_groups;
    while (*group && (!(*group)->start || (*group)->start(console, error)))
        group++;
    const bool started = !*group;
    if (started) {
        announce(console->people);
        g_main_loop_run(loop);
    }
    connections_stop();
    while (group-- > route_groups) {
        if ((*group)->stop)
            (*group)->stop();
    }
    return started;
}

static GSocketAddress *parse_address(const char *text)
{
    g_autoptr(GSocketConnectable) parsed = g_network_address_parse(text, 443, NULL);
    if (!parsed)
        return NULL;
    const char *host = g_network_address_get_hostname(G_NETWORK_ADDRESS(parsed));
    return g_inet_socket_address_new_from_string(
        g_ascii_strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host,
        g_network_address_get_port(G_NETWORK_ADDRESS(parsed)));
}

static bool run(const ConsoleOptions *options, GSocketAddress *address, GError **error)
{
    g_autoptr(People) people = people_open(options->state_dir, error);
    g_autoptr(GTlsCertificate) certificate =
        people ? certificate_load(options->state_dir, error) : NULL;
    if (!certificate)
        return false;
    const Console console = {options->config, options->state_dir, options->socket, options->names,
                             people};
    if (connections_start(&console, certificate, address, error))
        return serve(&console, error);
    g_prefix_error(error, "cannot listen; try another --listen, such as 0.0.0.0:8443: ");
    return false;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_set_prgname("diorama");
    signal(SIGPIPE, SIG_IGN);
    mallopt(M_ARENA_MAX, MALLOC_ARENAS);
    mallopt(M_MMAP_THRESHOLD, MALLOC_MAPPED_BYTES);
    argv[0] = (char *)"console";
    g_auto(ConsoleOptions) options = {0};
    if (!console_parse(&options, argc, argv))
        return EXIT_USAGE;
    g_autoptr(GSocketAddress) address = parse_address(options.listen ?: DEFAULT_LISTEN);
    if (!address)
        return command_misuse(
            "--listen takes an address and a port, such as 0.0.0.0:8443, not \"%s\"",
            options.listen);
    g_autoptr(GError) error = NULL;
    return (options.invites ? invite_run : run)(&options, address, &error) ? EXIT_SUCCESS
                                                                           : command_fail(error);
}
