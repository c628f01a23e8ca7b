#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/strings.h"
#include "cli/command.h"
#include "cli/sync.h"
#include "sync/service.h"

#define MAX_PASSWORD_BYTES 4096

/* The first line of the credential; NULL with no error if there is none. */
static char *read_password(GError **error)
{
    const char *folder = g_getenv("CREDENTIALS_DIRECTORY");
    g_autofree char *path = folder ? g_build_filename(folder, "password", NULL) : NULL;
    g_autoptr(GBytes) bytes = path ? file_read(path, MAX_PASSWORD_BYTES, error) : NULL;
    if (!bytes)
        return NULL;
    const char *text = string_skip_mark(g_bytes_get_data(bytes, NULL) ?: "");
    return g_strndup(text, strcspn(text, "\r\n"));
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_set_prgname("diorama");
    g_auto(SyncOptions) options = {0};
    if (!sync_parse(&options, argc, argv))
        return EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    g_autofree char *password = read_password(&error);
    if (error)
        return command_fail(error);
    g_autoptr(Server) server = server_new(options.database, password, &error);
    if (!server)
        return command_misuse("%s", error->message);
    if (server_is_unverified(server))
        log_warning("the URI's sslmode does not verify the server, so anybody on the network could "
                    "pose as it and learn the password and the codes");

    g_autoptr(Store) store = store_new(options.state_dir, STORE_CREATE);
    g_autoptr(Member) member = member_new(options.name, store, server);
    if (!service_run(options.state_dir, member, &error))
        return command_fail(error);
    /* An exchange may be held up for seconds, and can be cut off at any point. */
    _exit(EXIT_SUCCESS);
}
