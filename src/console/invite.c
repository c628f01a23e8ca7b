#include "console/invite.h"

#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

#define HTTPS_PORT 443
#define LINK_SECONDS (24 * 3600)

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

static char *new_token(People *people, bool is_first, GError **error)
{
    const Invitation invitation = {ROLE_MANAGER, "Manager", .is_first = is_first,
                                   .seconds = LINK_SECONDS};
    return people_invite(people, &invitation, error);
}

static bool print_link(People *people, const char *origin, bool is_first, GError **error)
{
    g_autofree char *token = new_token(people, is_first, error);
    if (token)
        printf("To sign in as a manager, open this link. It works once:\n%s" JOIN_PATH "%s\n",
               origin, token);
    return token != NULL;
}

bool invite_print_first(People *people, const char *origin, GError **error)
{
    return people_have_manager(people) || print_link(people, origin, true, error);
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
    return (setgroups(0, NULL) == 0 && setgid(status.st_gid) == 0 && setuid(status.st_uid) == 0) ||
           error_set(error, "%s: cannot act as its owner: %s", folder, g_strerror(errno));
}

bool invite_run(const ConsoleOptions *options, GError **error)
{
    if (!become_owner(options->state_dir, error))
        return false;
    g_autoptr(People) people = people_open(options->state_dir, error);
    if (!people)
        return false;
    g_autofree char *origin = options->listen ? NULL : people_origin(people);
    if (!origin)
        origin = invite_origin(G_INET_SOCKET_ADDRESS(options->address));
    return print_link(people, origin, false, error);
}
