#include "sync/server.h"

#include <libpq-fe.h>
#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "sync/migration.h"

#define OWN_CERTIFICATE SYNC_CONFIG_FOLDER "/server.crt"
#define PUBLIC_CERTIFICATES "/etc/ssl/certs/ca-certificates.crt"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PQconninfoOption, PQconninfoFree)

struct Server {
    char *uri, *password;
    bool unverified;
    PGconn *connection; /* NULL unless it is ready */
};

static const char *option_of(const PQconninfoOption *options, const char *keyword)
{
    while (!g_str_equal(options->keyword, keyword))
        options++;
    return options->val;
}

Server *server_new(const char *uri, const char *password, GError **error)
{
    /* libpq's own message could quote a password. */
    g_autoptr(PQconninfoOption) options = PQconninfoParse(uri, NULL);
    if (!options || !*uri) {
        error_set(error, "--database takes a URI, such as postgresql://USER@HOST/DATABASE");
        return NULL;
    }
    if (option_of(options, "password") || option_of(options, "sslpassword")) {
        error_set(error, "every user of this computer can read a password in --database; put it "
                         "in " SYNC_CONFIG_FOLDER "/password, the service's credential");
        return NULL;
    }
    const char *mode = option_of(options, "sslmode");
    Server *server = g_new(Server, 1);
    *server = (Server){g_strdup(uri), g_strdup(password), mode && !g_str_has_prefix(mode, "verify"),
                       NULL};
    return server;
}

void server_free(Server *server)
{
    if (!server)
        return;
    PQfinish(server->connection);
    g_free(server->uri);
    g_free(server->password);
    g_free(server);
}

bool server_is_unverified(const Server *server)
{
    return server->unverified;
}

bool server_is_connected(const Server *server)
{
    return server->connection != NULL;
}

static const char *cure_for(const char *message)
{
    static const char *const cures[][2] = {
        {"does not match host name", "Name the server in the URI as its certificate does"},
        {"certificate", "If the certificate is the server's own, copy it to " OWN_CERTIFICATE
                        ". Check this kiosk's date too"},
        {"does not support SSL", "Turn on ssl in the server's postgresql.conf"},
        {"password", "Check the user in the URI, and " SYNC_CONFIG_FOLDER "/password"},
        {"too many clients", "Raise max_connections, or put PgBouncer before the server"},
        {"connection slots", "Raise max_connections, or put PgBouncer before the server"},
        {"permission denied", "Make this user the owner of the database"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cures); i++) {
        if (strstr(message, cures[i][0]))
            return cures[i][1];
    }
    return NULL;
}

/* Disconnects. `message` may be the connection's own, and only its first line is kept. */
static bool fail(Server *server, const char *message, GError **error)
{
    const char *cure = cure_for(message);
    error_set(error, "%.*s%s%s", (int)strcspn(message, "\n"), message, cure ? ". " : "",
              cure ?: "");
    g_clear_pointer(&server->connection, PQfinish);
    return false;
}

static bool wait_for(Server *server, short events, int64_t deadline_usec, GError **error)
{
    const int64_t left_usec = deadline_usec - g_get_monotonic_time();
    struct pollfd socket = {PQsocket(server->connection), events, 0};
    return (left_usec > 0 && poll(&socket, 1, (int)(left_usec / USEC_PER_MSEC) + 1) != 0) ||
           fail(server, "the server does not answer", error);
}

static bool await_result(Server *server, int64_t deadline_usec, GError **error)
{
    for (int unsent; (unsent = PQflush(server->connection)) || PQisBusy(server->connection);) {
        if (unsent >= 0 && !wait_for(server, POLLIN | (unsent ? POLLOUT : 0), deadline_usec, error))
            return false;
        if (unsent < 0 || !PQconsumeInput(server->connection))
            return fail(server, PQerrorMessage(server->connection), error);
    }
    return true;
}

/* The first value of the last statement, for g_free. With no `parameter` there may be several. */
static char *query(Server *server, const char *sql, const char *parameter, int64_t deadline_usec,
                   GError **error)
{
    if (!(parameter ? PQsendQueryParams(server->connection, sql, 1, NULL, &parameter, NULL, NULL, 0)
                    : PQsendQuery(server->connection, sql))) {
        fail(server, PQerrorMessage(server->connection), error);
        return NULL;
    }
    /* A value counts only once the commit that follows it has succeeded. */
    g_autofree char *value = g_strdup("");
    while (await_result(server, deadline_usec, error)) {
        g_autoptr(PGresult) result = PQgetResult(server->connection);
        if (!result)
            return g_steal_pointer(&value);
        if (*PQresultErrorMessage(result)) {
            fail(server, PQresultErrorMessage(result), error);
            return NULL;
        }
        if (PQntuples(result) > 0) {
            g_free(value);
            value = g_strdup(PQgetvalue(result, 0, 0));
        }
    }
    return NULL;
}

static void ignore_notice(void *data G_GNUC_UNUSED, const char *message G_GNUC_UNUSED)
{
}

/* Given any, libpq would verify the server even where the URI says not to. */
static const char *trusted_certificates(const Server *server)
{
    if (server->unverified || g_getenv("PGSSLROOTCERT"))
        return NULL;
    return g_file_test(OWN_CERTIFICATE, G_FILE_TEST_EXISTS) ? OWN_CERTIFICATE : PUBLIC_CERTIFICATES;
}

static bool open_connection(Server *server, int64_t deadline_usec, GError **error)
{
    const char *certificates = trusted_certificates(server);
    /* The URI overrides what comes before it. Kerberos would take the place of TLS. */
    const char *const keywords[] = {"sslmode",          "sslrootcert", "gssencmode",
                                    "application_name", "password",    "dbname",
                                    "client_encoding",  NULL};
    const char *const values[] = {"verify-full",    certificates, "disable", "diorama-sync",
                                  server->password, server->uri,  "UTF8",    NULL};
    server->connection = PQconnectStartParams(keywords, values, true);
    PQsetNoticeProcessor(server->connection, ignore_notice, NULL);
    PostgresPollingStatusType step = PGRES_POLLING_WRITING;
    for (; step != PGRES_POLLING_OK; step = PQconnectPoll(server->connection)) {
        if (PQstatus(server->connection) == CONNECTION_BAD)
            return fail(server, PQerrorMessage(server->connection), error);
        if (!wait_for(server, step == PGRES_POLLING_READING ? POLLIN : POLLOUT, deadline_usec,
                      error))
            return false;
    }
    PQsetnonblocking(server->connection, true);
    return true;
}

bool server_connect(Server *server, int64_t deadline_usec, GError **error)
{
    if (server->connection)
        return true;
    if (!open_connection(server, deadline_usec, error))
        return false;
    g_autofree char *script = migration_script();
    g_autofree char *format = query(server, script, NULL, deadline_usec, error);
    if (format && g_ascii_strtoll(format, NULL, 10) != SERVER_FORMAT)
        return fail(server, "the database is from a newer Diorama; upgrade this kiosk", error);
    return format != NULL;
}

json_object *server_exchange(Server *server, json_object *call, int64_t deadline_usec,
                             GError **error)
{
    json_add_integer(call, "format", SERVER_FORMAT);
    g_autofree char *text =
        g_utf8_make_valid(json_object_to_json_string_ext(call, JSON_C_TO_STRING_PLAIN), -1);
    g_autofree char *reply =
        query(server, "CALL diorama.exchange($1, NULL)", text, deadline_usec, error);
    json_object *parsed = reply ? json_tokener_parse(reply) : NULL;
    if (reply && !parsed)
        fail(server, "the server's answer makes no sense", error);
    return parsed;
}
