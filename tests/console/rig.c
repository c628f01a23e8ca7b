#include "rig.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json_text.h"
#include "console/gate.h"

#define READY "The console is at https://127.0.0.1:"

static const char *keep(char *text)
{
    static GSList *kept;
    kept = g_slist_prepend(kept, text);
    return text;
}

static const char *path_of(const Rig *rig, const char *name)
{
    return keep(g_build_filename(rig->kiosk->folder, name, NULL));
}

const char *rig_output(const Rig *rig)
{
    char *text = NULL;
    assert_true(g_file_get_contents(path_of(rig, "console.log"), &text, NULL, NULL));
    return keep(text);
}

static void die_with_the_test(void *data G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void start_console(Rig *rig)
{
    const char *argv[] = {diorama_path(), "console",  rig->kiosk->config, "--listen",
                          "127.0.0.1:0",  "--state",  rig->state,         "--name",
                          "till.example", "--socket", rig->kiosk->socket, NULL};
    /* So that no test can set this machine's clock. */
    g_autofree char *no_bus = g_strconcat("unix:path=", path_of(rig, "no-bus"), NULL);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "DBUS_SYSTEM_BUS_ADDRESS", no_bus, true);
    const int log = open(path_of(rig, "console.log"),
                         O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    assert_true(g_spawn_async_with_fds(NULL, (char **)argv, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                       die_with_the_test, NULL, &rig->pid, -1, log, log, NULL));
    close(log);
    await(strstr(rig_output(rig), READY));
    rig->port = (int)g_ascii_strtoll(strstr(rig_output(rig), READY) + strlen(READY), NULL, 10);
}

static int stop_console(const Rig *rig)
{
    int status = 0;
    kill(rig->pid, SIGTERM);
    waitpid(rig->pid, &status, 0);
    const bool is_clean = status == 0 && !strstr(rig_output(rig), "CRITICAL");
    if (!is_clean)
        print_error("%s", rig_output(rig));
    return !is_clean;
}

void rig_restart_console(Rig *rig)
{
    assert_int_equal(stop_console(rig), 0);
    start_console(rig);
}

const char *rig_admit(const Rig *rig, Role role)
{
    g_autofree char *link =
        people_invite(rig->people, &(Invitation){role, role_name(role), .seconds = 600}, NULL);
    return keep(people_join(rig->people, link, NULL));
}

int rig_set_up(void **state)
{
    Rig *rig = *state = g_new0(Rig, 1);
    if (kiosk_set_up((void **)&rig->kiosk) != 0)
        return -1;
    rig->state = path_of(rig, "console");
    kiosk_start(rig->kiosk, PRIZE_SHOW);
    start_console(rig);
    rig->people = people_open(rig->state, NULL);
    rig->manager = rig_admit(rig, ROLE_MANAGER);
    rig->till = rig_admit(rig, ROLE_TILL);
    await(strstr(kiosk_ask(rig->kiosk, "prizes {\"do\": \"list\"}"), "sorry"));
    return 0;
}

int rig_tear_down(void **state)
{
    g_autofree Rig *rig = *state;
    people_free(rig->people);
    const int status = stop_console(rig);
    return kiosk_tear_down((void **)&rig->kiosk) | status;
}

const char *rig_win(const Rig *rig, const char *pool)
{
    const int events = kiosk_connect(rig->kiosk, "events\n");
    kiosk_read_line(events);
    assert_string_equal(kiosk_ask(rig->kiosk, keep(g_strconcat("send draw ", pool, NULL))), "{}");
    const char *line;
    await(strstr(line = kiosk_read_line(events), "\"prize\""));
    close(events);
    const char *code = reply_part((Reply){.body = line}, "/code");
    /* A win that has not been on the screen would be void as soon as another was drawn. */
    await(strstr(RUN_DIORAMA("prizes", "export", "--state", rig->kiosk->state).out,
                 keep(g_strconcat(code, ",yes", NULL))));
    return code;
}

int rig_open_socket(const Rig *rig)
{
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const struct sockaddr_in address = {AF_INET, htons((uint16_t)rig->port),
                                        .sin_addr = {htonl(INADDR_LOOPBACK)}};
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    assert_int_equal(connect(fd, (const struct sockaddr *)&address, sizeof address), 0);
    return fd;
}

gnutls_session_t rig_connect(const Rig *rig)
{
    static gnutls_certificate_credentials_t credentials;
    if (!credentials)
        gnutls_certificate_allocate_credentials(&credentials);
    gnutls_session_t session;
    gnutls_init(&session, GNUTLS_CLIENT | GNUTLS_NO_SIGNAL);
    gnutls_set_default_priority(session);
    gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials);
    const int fd = rig_open_socket(rig);
    gnutls_transport_set_int(session, fd);
    gnutls_record_set_timeout(session, KIOSK_PATIENCE_SECONDS * 1000);
    assert_int_equal(gnutls_handshake(session), 0);
    return session;
}

void rig_hang_up(gnutls_session_t session)
{
    close(gnutls_transport_get_int(session));
    gnutls_deinit(session);
}

void rig_send(const Rig *rig, gnutls_session_t session, Ask ask)
{
    const char *headers = ask.headers ?: "";
    if (!ask.body_size) {
        ask.body = keep(g_strdelimit(g_strdup(ask.body ?: ""), "'", '"'));
        ask.body_size = strlen(ask.body);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s %s HTTP/1.1\r\n%s", ask.method, ask.path, headers);
    if (!strstr(headers, "Host:"))
        g_string_append_printf(text, "Host: 127.0.0.1:%d\r\n", rig->port);
    if (!strstr(headers, "Content-Length:") && !strstr(headers, "chunked"))
        g_string_append_printf(text, "Content-Length: %zu\r\n", ask.body_size);
    if (ask.token)
        g_string_append_printf(text, "Cookie: other=1; " SESSION_COOKIE "=%s\r\n", ask.token);
    g_string_append_len(g_string_append(text, "\r\n"), ask.body, (gssize)ask.body_size);
    /* It may be refused before it is all sent. */
    ssize_t sent = 1;
    for (size_t done = 0; done < text->len && sent > 0; done += sent)
        sent = gnutls_record_send(session, text->str + done, text->len - done);
}

/* 0 until the headers are whole. */
static size_t size_of_reply(const char *text)
{
    const char *end = strstr(text, "\r\n\r\n"), *length = strstr(text, "Content-Length: ");
    return end ? end + 4 - text + (length ? g_ascii_strtoull(strchr(length, ' '), NULL, 10) : 0)
               : 0;
}

Reply rig_receive(gnutls_session_t session)
{
    GString *text = g_string_new(NULL);
    for (size_t size = 0; !size || text->len < size; size = size ?: size_of_reply(text->str)) {
        char bytes[16384];
        const ssize_t count = gnutls_record_recv(session, bytes, sizeof bytes);
        if (count <= 0 && count != GNUTLS_E_AGAIN) {
            g_string_free(text, true);
            return (Reply){.headers = "", .body = "no answer"};
        }
        g_string_append_len(text, bytes, MAX(count, 0));
    }
    char *end = strstr(text->str, "\r\n\r\n");
    end[2] = '\0';
    const Reply reply = {(unsigned)g_ascii_strtoull(strchr(text->str, ' '), NULL, 10), text->str,
                         end + 4, text->len - (end + 4 - text->str)};
    keep(g_string_free(text, false));
    return reply;
}

Reply rig_ask(const Rig *rig, Ask ask)
{
    gnutls_session_t session = rig_connect(rig);
    rig_send(rig, session, ask);
    const Reply reply = rig_receive(session);
    rig_hang_up(session);
    return reply;
}

const char *reply_part(Reply reply, const char *pointer)
{
    g_autoptr(json_object) body = json_tokener_parse(reply.body);
    json_object *part = NULL;
    json_pointer_get(body, pointer, &part);
    return keep(g_strdup(json_object_get_string(part) ?: "null"));
}

const char *reply_token(Reply reply)
{
    assert_contains(reply.headers, SESSION_COOKIE "=");
    const char *token = strstr(reply.headers, SESSION_COOKIE "=") + sizeof SESSION_COOKIE;
    return keep(g_strndup(token, strcspn(token, ";")));
}
