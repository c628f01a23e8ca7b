#include "console/invite.h"

#include <errno.h>
#include <grp.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <poll.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "daemon/asking.h"

#define HTTPS_PORT 443
#define LINK_SECONDS (24 * 3600)
/* Any passer-by can use a link on the screen, so a kiosk that nobody sets up stops offering it. */
#define SCREEN_SECONDS 1800
#define HIDDEN_SECONDS 120

char *invite_origin(GInetSocketAddress *address)
{
    GInetAddress *host = g_inet_socket_address_get_address(address);
    const int port = g_inet_socket_address_get_port(address);
    g_autofree char *name = g_inet_address_get_is_any(host)
                                ? g_strconcat(g_get_host_name(), ".local", NULL)
                                : g_inet_address_to_string(host);
    return g_uri_join(G_URI_FLAGS_NONE, "https", NULL, name, port == HTTPS_PORT ? -1 : port, "",
                      NULL, NULL);
}

static char *new_token(People *people, bool is_first, int seconds, GError **error)
{
    const Invitation invitation = {ROLE_MANAGER, "Manager", .is_first = is_first,
                                   .seconds = seconds};
    return people_invite(people, &invitation, error);
}

static bool print_link(People *people, const char *origin, bool is_first, GError **error)
{
    g_autofree char *token = new_token(people, is_first, LINK_SECONDS, error);
    if (token)
        printf("To sign in as a manager, open this link. It works once:\n%s" JOIN_PATH "%s\n",
               origin, token);
    return token != NULL;
}

bool invite_print_first(People *people, const char *origin, GError **error)
{
    return people_have_manager(people) || print_link(people, origin, true, error);
}

/* Not every phone finds a .local name. */
static char *describe_network(void)
{
    struct ifaddrs *all = NULL;
    char *words = NULL;
    getifaddrs(&all);
    for (const struct ifaddrs *one = all; one && !words; one = one->ifa_next) {
        if (!one->ifa_addr || one->ifa_addr->sa_family != AF_INET || one->ifa_flags & IFF_LOOPBACK)
            continue;
        g_autoptr(GInetAddress) address = g_inet_address_new_from_bytes(
            (const guint8 *)&((const struct sockaddr_in *)one->ifa_addr)->sin_addr,
            G_SOCKET_FAMILY_IPV4);
        g_autofree char *text = g_inet_address_to_string(address);
        words = g_strdup_printf("Your phone must be on the same network. If the name is not found, "
                                "put %s in its place.",
                                text);
    }
    freeifaddrs(all);
    return words ?: g_strdup("This kiosk is not on a network yet.");
}

/* The daemon shows it for as long as we stay connected, and answers if the screen is touched. */
static bool show_on_screen(People *people, const char *origin, const char *socket, GError **error)
{
    if (people_have_manager(people)) {
        puts("There is a manager already, so nothing is shown. Leave out --screen for a link.");
        return true;
    }
    g_autofree char *token = new_token(people, true, SCREEN_SECONDS, error);
    g_autofree char *shown = NULL;
    g_autoptr(FILE) stream = NULL;
    for (int hidden_seconds = 0; token && people_invitation_stands(people, token); sleep(1)) {
        g_autofree char *network = describe_network();
        g_autofree char *request =
            g_strconcat("show-link ", origin, JOIN_PATH, token, " ", network, NULL);
        if (stream && poll(&(struct pollfd){fileno(stream), POLLIN, 0}, 1, 0) > 0)
            hidden_seconds = HIDDEN_SECONDS;
        if (hidden_seconds || g_strcmp0(request, shown) != 0)
            g_clear_pointer(&stream, fclose);
        if (hidden_seconds) {
            hidden_seconds--;
        } else if (!stream) {
            /* Only at first is a missing daemon a mistake, and not one that is restarting. */
            stream = asking_send(socket, request, -1, 0, shown ? NULL : error);
            if (!stream && !shown)
                return false;
            g_free(shown);
            shown = g_steal_pointer(&request);
        }
    }
    return token != NULL;
}

/* Root must leave no file there that the service cannot write, and follow no link of its. */
static bool become_owner(const char *folder, GError **error)
{
    struct stat status;
    if (stat(folder, &status) < 0)
        return error_set(error, "%s: %s; give the --state that the console runs with", folder,
                         g_strerror(errno));
    if (geteuid() != 0 || status.st_uid == 0)
        return true;
    const struct passwd *owner = getpwuid(status.st_uid);
    return ((owner ? initgroups(owner->pw_name, status.st_gid) : setgroups(0, NULL)) == 0 &&
            setgid(status.st_gid) == 0 && setuid(status.st_uid) == 0) ||
           error_set(error, "%s: cannot act as its owner: %s", folder, g_strerror(errno));
}

bool invite_run(const ConsoleOptions *options, GSocketAddress *address, GError **error)
{
    if (!become_owner(options->state_dir, error))
        return false;
    g_autoptr(People) people = people_open(options->state_dir, error);
    if (!people)
        return false;
    g_autofree char *origin = options->listen ? NULL : people_origin(people);
    if (!origin)
        origin = invite_origin(G_INET_SOCKET_ADDRESS(address));
    return options->on_screen ? show_on_screen(people, origin, options->socket, error)
                              : print_link(people, origin, false, error);
}
