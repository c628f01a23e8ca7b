#include "postgres.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <libpq-fe.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../daemon/kiosk.h"

#define NOBODY 65534

static char *folder;
static int port;
static GPid server_pid;

int listen_on_loopback(int *free_port)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(fd, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(fd, SOMAXCONN), 0);
    assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &size), 0);
    *free_port = ntohs(address.sin_port);
    return fd;
}

int postgres_port(void)
{
    return port;
}

const char *postgres_path(const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

/* PostgreSQL refuses to run as root. */
static void become_its_user(void *data G_GNUC_UNUSED)
{
    if (geteuid() == 0 && (setgroups(0, NULL) < 0 || setgid(NOBODY) < 0 || setuid(NOBODY) < 0))
        _exit(EXIT_FAILURE);
    prctl(PR_SET_PDEATHSIG, SIGQUIT);
}

GPid postgres_spawn(const char *const *argv)
{
    g_auto(GStrv) words = g_strdupv((char **)argv);
    if (!g_path_is_absolute(argv[0])) {
        glob_t versions;
        if (glob("/usr/lib/postgresql/*/bin/postgres", 0, NULL, &versions))
            fail_msg("PostgreSQL is not installed; ./dev test installs it");
        g_autofree char *programs = g_path_get_dirname(versions.gl_pathv[versions.gl_pathc - 1]);
        g_free(words[0]);
        words[0] = g_build_filename(programs, argv[0], NULL);
        globfree(&versions);
    }
    g_autofree char *port_setting = g_strdup_printf("PGPORT=%d", port);
    g_autofree char *host_setting = g_strconcat("PGHOST=", folder, NULL);
    const char *environment[] = {"PATH=/usr/bin", "PGUSER=boss", host_setting, port_setting, NULL};
    const int log = open(postgres_path("log"), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    GPid pid;
    assert_true(g_spawn_async_with_fds(folder, words, (char **)environment,
                                       G_SPAWN_DO_NOT_REAP_CHILD, become_its_user, NULL, &pid, -1,
                                       log, log, NULL));
    close(log);
    return pid;
}

void postgres_run(const char *const *argv)
{
    int status;
    waitpid(postgres_spawn(argv), &status, 0);
    if (status)
        fail_msg("%s failed: %s", argv[0],
                 run_program((const char *[]){"tail", postgres_path("log"), NULL}).out);
}

static const char *address_of(const char *database)
{
    g_autofree char *text =
        g_strdup_printf("host='%s' port=%d user=boss dbname=%s", folder, port, database);
    return g_intern_string(text);
}

const char *postgres_sql(const char *database, const char *sql)
{
    PGconn *connection = PQconnectdb(address_of(database));
    PGresult *result = PQexec(connection, sql);
    if (!result || *PQresultErrorMessage(result))
        fail_msg("%s: %s", sql, PQerrorMessage(connection));
    const char *value = g_intern_string(PQntuples(result) ? PQgetvalue(result, 0, 0) : "");
    PQclear(result);
    PQfinish(connection);
    return value;
}

/* It refuses to start while the last one's children are still leaving. */
static bool is_serving(void)
{
    if (!server_pid || waitpid(server_pid, NULL, WNOHANG))
        server_pid = postgres_spawn((const char *[]){"postgres", "-D", "data", NULL});
    g_usleep(20000);
    return PQping(address_of("postgres")) == PQPING_OK;
}

void postgres_start(void)
{
    await(is_serving());
}

void postgres_stop(void)
{
    if (server_pid && kill(server_pid, SIGQUIT) == 0)
        waitpid(server_pid, NULL, 0);
    server_pid = 0;
}

static void remove_all(void)
{
    postgres_stop();
    g_spawn_sync(NULL, (char **)(const char *[]){"/bin/rm", "-rf", folder, NULL}, NULL, 0, NULL,
                 NULL, NULL, NULL, NULL, NULL);
}

static void make_certificate(const char *certificate, const char *key)
{
    postgres_run((const char *[]){"/usr/bin/openssl", "req", "-x509", "-nodes", "-newkey", "ec",
                                  "-pkeyopt", "ec_paramgen_curve:P-256", "-subj", "/CN=127.0.0.1",
                                  "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate,
                                  "-keyout", key, NULL});
}

void postgres_create(const char *settings)
{
    folder = g_mkdtemp(g_strdup("/tmp/diorama-postgres-XXXXXX"));
    assert_int_equal(geteuid() == 0 ? chown(folder, NOBODY, NOBODY) : 0, 0);
    atexit(remove_all);
    close(listen_on_loopback(&port));
    postgres_run((const char *[]){"initdb", "--no-sync", "--no-locale", "--encoding=UTF8",
                                  "--username=boss", "--auth-local=trust",
                                  "--auth-host=scram-sha-256", "data", NULL});
    make_certificate("server.crt", "server.key");
    make_certificate("other.crt", "other.key");
    FILE *file = fopen(postgres_path("data/postgresql.conf"), "ae");
    assert_non_null(file);
    fprintf(file,
            "listen_addresses = '127.0.0.1'\nunix_socket_directories = '%s'\nssl = on\n"
            "ssl_cert_file = '../server.crt'\nssl_key_file = '../server.key'\n%s\n",
            folder, settings);
    fclose(file);
    postgres_start();
    postgres_sql("postgres", "CREATE USER kiosk PASSWORD $$" POSTGRES_PASSWORD "$$");
}

const char *postgres_new_database(void)
{
    static int count;
    g_autofree char *name = g_strdup_printf("prizes%d", count++);
    g_autofree char *sql = g_strdup_printf("CREATE DATABASE %s OWNER kiosk", name);
    postgres_sql("postgres", sql);
    return g_intern_string(name);
}
