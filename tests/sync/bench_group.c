/*
 * How many shared draws a server makes, and how long each takes. A simulated kiosk is a thread with
 * its own verified TLS connection, which makes the calls that `diorama sync` does, but has no
 * store. It is the worst case: every draw wins the one shared prize, and is then reported as shown.
 */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/thread.h"
#include "postgres.h"
#include "store/code.h"
#include "sync/server.h"

#define PHASE_USEC (8 * USEC_PER_SEC)
#define NEWS_USEC (5 * USEC_PER_SEC)
#define PATIENCE_USEC (60 * USEC_PER_SEC)
#define LIGHT_DRAWS_A_SECOND 100
/* PostgreSQL takes 100 connections unless it is told otherwise. */
#define MAX_DIRECT_KIOSKS 90

typedef struct {
    Server *server;
    int number;
    char *epoch;
    CodeSlot slot;
    int64_t request, cursor, news_usec;
    Random random;
    pthread_t thread;

    double mean_gap_usec; /* between its visitors; 0 for none */
    int64_t end_usec;
    GArray *waits_usec;
} Simulated;

/* `members` is JSON with ' for ". */
static json_object *call(Simulated *kiosk, const char *members)
{
    g_autofree char *text = g_strdup_printf(
        "{'id': 'k%d', 'name': 'k%d', 'session': 1, 'complete': true, 'utc_offset': 0, %s}",
        kiosk->number, kiosk->number, members);
    g_autoptr(json_object) sent = json_tokener_parse(g_strdelimit(text, "'", '"'));
    json_add_text(sent, "epoch", kiosk->epoch);
    json_add_integer(sent, "answered", kiosk->request);
    json_add_integer(sent, "request", ++kiosk->request);
    g_autoptr(GError) error = NULL;
    json_object *reply =
        server_exchange(kiosk->server, sent, g_get_monotonic_time() + PATIENCE_USEC, &error);
    if (!json_object_object_get(reply, "slot"))
        g_error("a call failed: %s", error ? error->message : "it was not taken");
    return reply;
}

static void hear_news(Simulated *kiosk)
{
    g_autofree char *members = g_strdup_printf("'cursor': %" G_GINT64_FORMAT, kiosk->cursor);
    g_autoptr(json_object) reply = call(kiosk, members);
    kiosk->cursor = json_integer_of(json_object_object_get(reply, "news"), "cursor");
    kiosk->news_usec = g_get_monotonic_time() + NEWS_USEC;
}

static void join(Simulated *kiosk, const char *uri)
{
    g_autoptr(GError) error = NULL;
    kiosk->server = server_new(uri, POSTGRES_PASSWORD, NULL);
    /* The pooler may still be starting. */
    for (int tries = 0;
         !server_connect(kiosk->server, g_get_monotonic_time() + PATIENCE_USEC, &error);
         g_usleep(100000)) {
        if (++tries == 50)
            g_error("%s", error->message);
        g_clear_error(&error);
    }
    g_autoptr(json_object) reply = call(kiosk, "'roster': {}");
    kiosk->epoch = g_strdup(json_text_of(reply, "epoch"));
    kiosk->slot.number = (int)json_integer_of(reply, "slot");
    g_strlcpy(kiosk->slot.secret, json_text_of(reply, "secret"), sizeof kiosk->slot.secret);
    json_object_put(call(kiosk, "'outbox': {'offers': [{'pool': 'lucky', 'key': 'tv', 'name': 'tv',"
                                " 'label': 'A TV', 'offered': true, 'shared': true,"
                                " 'stock': 1000000, 'per_day': 1000000}]}"));
}

/* The wait runs from when the visitor came, even if the kiosk was still busy then. */
static void draw(Simulated *kiosk, int64_t came_usec)
{
    const Code code = code_in_slot(code_from_bits(random_next(&kiosk->random)), &kiosk->slot);
    g_autofree char *win = g_strdup_printf("'code': '%s', 'won_at': %" G_GINT64_FORMAT
                                           ", 'pool': 'lucky', 'clock_day': 1, 'hour': 1",
                                           code.text, g_get_real_time() / USEC_PER_SEC);
    g_autofree char *ask = g_strdup_printf(
        "'ask': {'do': 'draw', 'clock': 0, 'progress': 1, 'win': {%s, 'key': 'nothing',"
        " 'name': 'nothing', 'label': 'Try again', 'limited': false}, 'wishes': [{'key': 'tv',"
        " 'name': 'tv', 'label': 'A TV', 'stock': 1000000, 'per_day': 1000000, 'paced': false}]}",
        win);
    g_autoptr(json_object) reply = call(kiosk, ask);
    const int64_t wait_usec = g_get_monotonic_time() - came_usec;
    g_array_append_val(kiosk->waits_usec, wait_usec);
    if (!g_str_equal(json_text_of(json_object_object_get(reply, "answer"), "key"), "tv"))
        g_error("a draw won nothing");
    g_autofree char *shown = g_strdup_printf(
        "'outbox': {'wins': [{%s, 'key': 'tv', 'name': 'tv', 'label': 'A TV', 'day': 1,"
        " 'limited': true, 'shown': true, 'returned': false}]}",
        win);
    json_object_put(call(kiosk, shown));
}

static int64_t next_visitor_usec(Simulated *kiosk, int64_t last_usec)
{
    return kiosk->mean_gap_usec == 0
               ? g_get_monotonic_time()
               : last_usec -
                     llround(log1pf(-random_fraction(&kiosk->random)) * kiosk->mean_gap_usec);
}

static void *play(void *data)
{
    Simulated *kiosk = data;
    kiosk->news_usec = g_get_monotonic_time() + random_below(&kiosk->random, NEWS_USEC);
    int64_t visitor_usec = next_visitor_usec(kiosk, g_get_monotonic_time());
    for (int64_t due_usec; (due_usec = MIN(visitor_usec, kiosk->news_usec)) < kiosk->end_usec;) {
        const int64_t idle_usec = due_usec - g_get_monotonic_time();
        if (idle_usec > 0)
            g_usleep(idle_usec);
        if (due_usec < visitor_usec) {
            hear_news(kiosk);
        } else {
            draw(kiosk, visitor_usec);
            visitor_usec = next_visitor_usec(kiosk, visitor_usec);
        }
    }
    return NULL;
}

static int compare_waits(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* With a `draws_a_second` of 0, flat out. */
static void run_phase(Simulated *kiosks, int count, int draws_a_second)
{
    const int64_t began_usec = g_get_monotonic_time();
    g_autoptr(GArray) waits = g_array_new(false, false, sizeof(int64_t));
    for (Simulated *kiosk = kiosks; kiosk < kiosks + count; kiosk++) {
        kiosk->mean_gap_usec = draws_a_second ? (double)count * USEC_PER_SEC / draws_a_second : 0;
        kiosk->end_usec = began_usec + PHASE_USEC;
        kiosk->waits_usec = g_array_new(false, false, sizeof(int64_t));
        assert_true(thread_start(&kiosk->thread, play, kiosk));
    }
    for (Simulated *kiosk = kiosks; kiosk < kiosks + count; kiosk++) {
        pthread_join(kiosk->thread, NULL);
        g_array_append_vals(waits, kiosk->waits_usec->data, kiosk->waits_usec->len);
        g_array_unref(kiosk->waits_usec);
    }
    g_array_sort(waits, compare_waits);
    printf("  %7.0f %8.1f", waits->len / usec_to_seconds(g_get_monotonic_time() - began_usec),
           1000 * usec_to_seconds(g_array_index(waits, int64_t, waits->len * 99 / 100)));
}

static GPid start_pooler(int *port)
{
    close(listen_on_loopback(port));
    g_autofree char *settings = g_strdup_printf(
        "[databases]\n* = host=%s port=%d\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\n"
        "unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\n"
        "max_client_conn = 1100\ndefault_pool_size = 10\nclient_tls_sslmode = require\n"
        "client_tls_cert_file = server.crt\nclient_tls_key_file = server.key\n",
        postgres_path(""), postgres_port(), *port);
    g_file_set_contents(postgres_path("pooler.ini"), settings, -1, NULL);
    g_file_set_contents(postgres_path("users"), "\"kiosk\" \"" POSTGRES_PASSWORD "\"\n", -1, NULL);
    return postgres_spawn((const char *[]){"/usr/sbin/pgbouncer", "pooler.ini", NULL});
}

static void run_group(int count, int port)
{
    g_autofree char *uri =
        g_strdup_printf("postgresql://kiosk@127.0.0.1:%d/%s?sslrootcert=%s", port,
                        postgres_new_database(), postgres_path("server.crt"));
    g_autofree Simulated *kiosks = g_new0(Simulated, count);
    for (int i = 0; i < count; i++) {
        kiosks[i] = (Simulated){.number = i, .random = {random_next(&(Random){i})}};
        join(&kiosks[i], uri);
    }
    for (int i = 0; i < count; i++)
        hear_news(&kiosks[i]);
    printf("%6d  %-9s", count, port == postgres_port() ? "direct" : "PgBouncer");
    run_phase(kiosks, count, 0);
    run_phase(kiosks, count, LIGHT_DRAWS_A_SECOND);
    puts("");
    fflush(stdout);
    for (int i = 0; i < count; i++) {
        server_free(kiosks[i].server);
        g_free(kiosks[i].epoch);
    }
}

/* The arguments are numbers of kiosks. */
int main(int argc, char **argv)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MIN(files.rlim_max, 8192);
    setrlimit(RLIMIT_NOFILE, &files);
    postgres_create("");
    int pooler_port;
    const GPid pooler = start_pooler(&pooler_port);

    puts("                           Flat out      At a tenth\n"
         "Kiosks  Link       Draws/s   p99 ms  Draws/s   p99 ms");
    static const char *const usual[] = {"10", "100", "1000", NULL};
    for (const char *const *word = argc > 1 ? (const char *const *)argv + 1 : usual; *word;
         word++) {
        const int count = CLAMP((int)g_ascii_strtoll(*word, NULL, 10), 1, 1000);
        run_group(count, count <= MAX_DIRECT_KIOSKS ? postgres_port() : pooler_port);
    }
    kill(pooler, SIGTERM);
    waitpid(pooler, NULL, 0);
    return 0;
}
