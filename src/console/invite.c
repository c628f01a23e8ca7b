#include "console/invite.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/asking.h"
#include "daemon/notices.h"
#include "editor/owner.h"

#define HTTPS_PORT 443
#define LINK_SECONDS (24 * 3600)
/* Any passer-by can use a link on the screen, so a kiosk that nobody sets up stops offering it. */
#define SCREEN_SECONDS 1800
#define HIDDEN_SECONDS 120
/* Long enough to learn why there is no link. A kiosk may well be meant to stay offline. */
#define OFFLINE_SECONDS 60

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

/* One of this machine's IPv4 addresses; NULL if it is on no network. */
static char *find_address(void)
{
    struct ifaddrs *all = NULL;
    char *text = NULL;
    getifaddrs(&all);
    for (const struct ifaddrs *one = all; one && !text; one = one->ifa_next) {
        if (!one->ifa_addr || one->ifa_addr->sa_family != AF_INET || one->ifa_flags & IFF_LOOPBACK)
            continue;
        g_autoptr(GInetAddress) address = g_inet_address_new_from_bytes(
            (const guint8 *)&((const struct sockaddr_in *)one->ifa_addr)->sin_addr,
            G_SOCKET_FAMILY_IPV4);
        text = g_inet_address_to_string(address);
    }
    freeifaddrs(all);
    return text;
}

/* The daemon shows a link for as long as we stay connected, and answers if it is touched. */
typedef struct {
    const char *socket;
    FILE *stream;
    char *shown; /* the last request; NULL before the first */
    int hidden_seconds;
} Notice;

static void notice_finish(Notice *notice)
{
    g_clear_pointer(&notice->stream, fclose);
    g_free(notice->shown);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Notice, notice_finish)

/* Once a second. A NULL `request` shows nothing. */
static bool notice_keep_up(Notice *notice, const char *request, GError **error)
{
    if (notice->stream && poll(&(struct pollfd){fileno(notice->stream), POLLIN, 0}, 1, 0) > 0)
        notice->hidden_seconds = HIDDEN_SECONDS;
    if (notice->hidden_seconds || g_strcmp0(request, notice->shown) != 0)
        g_clear_pointer(&notice->stream, fclose);
    if (notice->hidden_seconds) {
        notice->hidden_seconds--;
    } else if (request && !notice->stream) {
        /* Only at first is a missing daemon a mistake, and not one that is restarting. */
        notice->stream = asking_send(notice->socket, request, -1, 0, notice->shown ? NULL : error);
        if (!notice->stream && !notice->shown)
            return false;
        g_free(notice->shown);
        notice->shown = g_strdup(request);
    }
    return true;
}

/* Nobody could use a link yet, so there is none to photograph, and its time has not begun. */
static bool await_network(People *people, const char *origin, Notice *notice, GError **error)
{
    g_autofree char *request = g_strdup_printf(
        "show-link " NO_LINK_YET " Plug in a cable, or write the card again with the right Wi-Fi. "
        "The link to its console, at %s, will then appear here.",
        origin);
    for (int64_t seconds = 0; !people_have_manager(people); seconds++, sleep(1)) {
        g_autofree char *address = find_address();
        if (address)
            break;
        if (!notice_keep_up(notice, seconds < OFFLINE_SECONDS ? request : NULL, error))
            return false;
    }
    notice->hidden_seconds = 0;
    return true;
}

static bool show_on_screen(People *people, const char *origin, const char *socket, GError **error)
{
    g_auto(Notice) notice = {.socket = socket};
    if (strstr(origin, ".local") && !await_network(people, origin, &notice, error))
        return false;
    if (people_have_manager(people)) {
        puts("There is a manager already, so nothing is shown. Leave out --screen for a link.");
        return true;
    }
    g_autofree char *token = new_token(people, true, SCREEN_SECONDS, error);
    for (; token && people_invitation_stands(people, token); sleep(1)) {
        /* Not every phone finds a .local name. */
        g_autofree char *address = find_address();
        g_autofree char *request = g_strconcat("show-link ", origin, JOIN_PATH, token,
                                               " Use a phone on the same network. It will warn "
                                               "that it does not know this kiosk: choose to go on.",
                                               address ? " If the name is not found, put " : NULL,
                                               address, " in its place.", NULL);
        if (!notice_keep_up(&notice, request, error))
            return false;
    }
    return token != NULL;
}

bool invite_run(const ConsoleOptions *options, GSocketAddress *address, GError **error)
{
    if (!owner_become(options->state_dir, error))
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
