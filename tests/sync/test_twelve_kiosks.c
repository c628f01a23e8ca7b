/*
 * Twelve kiosks draw and redeem at once, each a process with the daemon's store client and the real
 * `diorama sync`, while programs are killed, links are cut and the server crashes. Each writes what
 * its visitors and its cashier were told in one journal, which is then held against the server.
 *
 * DIORAMA_SEED chooses the faults and what the kiosks do; how they interleave is up to the machine.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "branch.h"
#include "store/client_internal.h"
#include "store/redeem.h"
#include "world/world.h"

#define KIOSKS 12
/* Of rising stock, so that some prize is about to run out at every stage. */
#define SHARED_PRIZES 20
#define FAULT_EVERY_DRAWS 25
#define RESTARTS 5

typedef enum {
    SHOWN,
    SHOWN_AGAIN,
    UNSHOWN,
    REFUSED,
    REDEEMED,
    ENTRY_KINDS
} EntryKind;

typedef struct {
    EntryKind kind;
    int kiosk, prize;
    int key; /* 0 for none */
    Code code;
} Entry;

static int draw_count(void)
{
    return g_getenv("DIORAMA_LONG_TESTS") || g_getenv("DIORAMA_FULL_TESTS") ? 10000 : 400;
}

static int stock_of(int prize)
{
    return 1 + (prize + 1) * draw_count() / 600;
}

/* The shared prizes come first, and the last of them has only a daily limit. */
static char *make_pools(void)
{
    GString *text = g_string_new("lucky = (");
    for (int i = 0; i < SHARED_PRIZES; i++)
        g_string_append_printf(text, "{ name = \"p%d\"; shared = true; %s = %d; },", i,
                               i < SHARED_PRIZES - 1 ? "stock" : "per_day", stock_of(i));
    g_string_append_printf(text,
                           "{ name = \"p%d\"; stock = %d; }, { name = \"p%d\"; weight = 5; });",
                           SHARED_PRIZES, stock_of(1), SHARED_PRIZES + 1);
    return g_string_free(text, false);
}

typedef struct {
    int number, journal_fd;
    Random random;
    StoreClient *client;
    World *world;
    Store *till;
    bool answered;
    Entry result;
} Play;

static void on_event(void *data, const Event *event)
{
    Play *play = data;
    store_client_handle(play->client, event, g_get_monotonic_time());
    play->answered |= event->kind == EVENT_PRIZE || event->kind == EVENT_PRIZE_GONE;
    if (event->kind == EVENT_PRIZE) {
        assert_true(event->code && code_parse(event->code, &play->result.code));
        play->result.prize = (int)g_ascii_strtoll(event->name + 1, NULL, 10);
    }
}

static void serve_store(Play *play)
{
    poll(&(struct pollfd){store_client_fd(play->client), POLLIN, 0}, 1, 100);
    store_client_poll(play->client, play->world, g_get_monotonic_time());
}

static void write_entry(const Play *play, Entry entry)
{
    entry.kiosk = play->number;
    assert_int_equal(write(play->journal_fd, &entry, sizeof entry), sizeof entry);
}

/* As on a screen, the visitor has seen it before the store hears so. */
static void end_visit(Play *play, EntryKind kind)
{
    play->result.kind = *play->result.code.text ? kind : REFUSED;
    write_entry(play, play->result);
    if (play->result.kind <= SHOWN_AGAIN)
        on_event(play, &(Event){.kind = EVENT_PRIZE_SEEN});
    world_end_visit(play->world);
}

static int entry_count(int journal_fd)
{
    return (int)(lseek(journal_fd, 0, SEEK_END) / (off_t)sizeof(Entry));
}

/* Keys and codes are recent ones, so that kiosks race for them. */
static void draw(Play *play)
{
    const int key = random_below(&play->random, 5) ? 0 : 1 + entry_count(play->journal_fd) / 8;
    g_autofree char *once = key ? g_strdup_printf("receipt %d", key) : NULL;
    play->result = (Entry){.key = key};
    play->answered = false;
    on_event(play, &(Event){.kind = EVENT_DRAW, .name = "shop", .text = once});
    while (!play->answered)
        serve_store(play);
    end_visit(play, random_below(&play->random, 10) ? SHOWN : UNSHOWN);
}

static void redeem(Play *play)
{
    const int place = (entry_count(play->journal_fd) - 30) / 20 * 20;
    Entry entry;
    if (pread(play->journal_fd, &entry, sizeof entry, place * (off_t)sizeof entry) <= 0 ||
        entry.kind != SHOWN)
        return;
    g_autoptr(GDateTime) local = g_date_time_new_now_local();
    const Moment now = moment_now(local);
    g_autofree char *redeemed = store_redeem(play->till, entry.code.text, &now, NULL);
    if (redeemed)
        write_entry(play, (Entry){REDEEMED, .code = entry.code});
}

/* The arguments are its folder, its number, a seed and the journal. */
static int be_a_kiosk(char **arguments)
{
    g_autofree char *pools = make_pools();
    g_autoptr(Show) show = shop_show(pools);
    g_autoptr(StoreClient) client =
        store_client_new(&(StoreClientOptions){.state_dir = arguments[0]});
    g_autoptr(Store) till = store_new(arguments[0], STORE_WRITE);
    Play play = {(int)g_ascii_strtoll(arguments[1], NULL, 10),
                 open(arguments[3], O_RDWR | O_APPEND | O_CLOEXEC),
                 {g_ascii_strtoull(arguments[2], NULL, 10)},
                 client,
                 .till = till};
    store_client_set_show(client, show, g_get_monotonic_time());
    store_client_set_lit(client, true);
    g_autoptr(World) world = play.world =
        world_new(show, &(WorldOptions){.on_event = on_event, .event_data = &play});
    while (!client->wins.reopened)
        serve_store(&play);
    if (play.answered)
        end_visit(&play, SHOWN_AGAIN);
    g_autofree char *closing = g_strconcat(arguments[3], ".closed", NULL);
    while (!g_file_test(closing, G_FILE_TEST_EXISTS)) {
        draw(&play);
        if (random_below(&play.random, 8) == 0)
            redeem(&play);
        /* Or else a kiosk that is cut off, with nothing to wait for, would make most draws. */
        if (!g_str_equal(json_object_get_string(json_object_object_get(client->group, "state"))
                             ?: "",
                         "online"))
            g_usleep(100000);
    }
    return 0;
}

typedef struct {
    Random random;
    const char *journal;
    Branch *branches[KIOSKS];
    GPid players[KIOSKS];
    int kills, cuts, restarts;
} Trial;

static void start_player(Trial *trial, int kiosk)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *number = g_strdup_printf("%d", kiosk);
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, random_next(&trial->random));
    trial->players[kiosk] = spawn_logged((const char *[]){program, trial->branches[kiosk]->folder,
                                                          number, seed, trial->journal, NULL},
                                         scratch_path("players.log"));
}

static void end_player(Trial *trial, int kiosk, int signal_number)
{
    int status;
    kill(trial->players[kiosk], signal_number);
    waitpid(trial->players[kiosk], &status, 0);
    if (status != signal_number)
        fail_msg("a kiosk ended by itself: %s",
                 run_program((const char *[]){"tail", scratch_path("players.log"), NULL}).out);
}

/* A link stays broken until the next fault but one. */
static void make_fault(Trial *trial, Relay **broken)
{
    const int kiosk = (int)random_below(&trial->random, KIOSKS);
    const uint32_t fault = random_below(&trial->random, 8);
    Branch *branch = trial->branches[kiosk];
    if (*broken)
        relay_set(g_steal_pointer(broken), RELAY_PASS);
    if (fault >= 4) {
        relay_set(*broken = branch->relay, RELAY_CUT + fault - 4);
        trial->cuts++;
        return;
    }
    trial->kills++;
    if (fault != 0) {
        end_player(trial, kiosk, SIGKILL);
        start_player(trial, kiosk);
    }
    if (fault <= 1) {
        branch_stop(branch, SIGKILL);
        branch_start(branch);
    }
}

static GArray *read_journal(const Trial *trial, int *counts)
{
    g_autofree char *bytes = NULL;
    gsize size;
    assert_true(g_file_get_contents(trial->journal, &bytes, &size, NULL));
    GArray *entries = g_array_new(false, false, sizeof(Entry));
    g_array_append_vals(entries, bytes, size / sizeof(Entry));
    memset(counts, 0, ENTRY_KINDS * sizeof *counts);
    for (unsigned i = 0; i < entries->len; i++)
        counts[g_array_index(entries, Entry, i).kind]++;
    return entries;
}

static int draws_made(const Trial *trial)
{
    int counts[ENTRY_KINDS];
    g_usleep(10000);
    g_array_unref(read_journal(trial, counts));
    return counts[SHOWN] + counts[UNSHOWN];
}

static void play_with_faults(Trial *trial)
{
    Relay *broken[2] = {0};
    const int steps = draw_count() / FAULT_EVERY_DRAWS;
    const int restarts = draw_count() < 1000 ? 1 : RESTARTS;
    for (int step = 1; step <= steps; step++) {
        await(draws_made(trial) >= step * FAULT_EVERY_DRAWS);
        make_fault(trial, &broken[step % 2]);
        if ((int)random_below(&trial->random, steps - step + 1) < restarts - trial->restarts) {
            postgres_stop();
            postgres_start();
            trial->restarts++;
        }
    }
}

/* Loads the journal into the server's database, as `told`. */
static void load_journal(const GArray *entries)
{
    static const char *const kinds[] = {"shown", "again", "unshown", "refused", "redeemed"};
    g_autoptr(GString) sql =
        g_string_new("CREATE TABLE told (kind, kiosk, key, once, code) AS VALUES");
    for (unsigned i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        g_string_append_printf(sql, "%s('%s', %d, 'p%d', %d, '%s' COLLATE \"C\")", i ? "," : "",
                               kinds[entry->kind], entry->kiosk, entry->prize, entry->key,
                               entry->code.text);
    }
    g_string_append(sql, "; CREATE VIEW seen AS SELECT DISTINCT code, key, kiosk FROM told"
                         " WHERE kind IN ('shown', 'again'); ANALYZE");
    postgres_sql(branches_database(), sql->str);
}

static void assert_none(const char *fault, const char *from)
{
    g_autofree char *sql = g_strdup_printf("SELECT count(*) FROM (SELECT FROM %s) AS faults", from);
    const int64_t count = branches_number(sql);
    if (count)
        fail_msg("%s, %d times", fault, (int)count);
}

static void check_invariants(void)
{
    for (int i = 0; i <= SHARED_PRIZES; i++) {
        g_autofree char *excess = g_strdup_printf(
            "seen WHERE key = 'p%d' GROUP BY %s HAVING count(*) > %d", i,
            i < SHARED_PRIZES ? "key" : "kiosk", stock_of(i < SHARED_PRIZES ? i : 1));
        assert_none("a stock was exceeded", excess);
    }
    assert_none("a code was repeated",
                "told WHERE kind IN ('shown', 'unshown') GROUP BY code HAVING count(*) > 1");
    assert_none("a win was shown at two kiosks", "seen GROUP BY code HAVING count(*) > 1");
    assert_none("a code was outside its kiosk's slot", "diorama.wins WHERE code_slot != kiosk");
    assert_none("a code was redeemed twice",
                "told WHERE kind = 'redeemed' GROUP BY code HAVING count(*) > 1");
    assert_none("a redemption was forgotten", "told JOIN diorama.wins USING (code)"
                                              " WHERE kind = 'redeemed' AND redeemed_at ISNULL");
    assert_none("a shown win was lost", "seen WHERE NOT EXISTS (SELECT FROM diorama.wins WHERE"
                                        " (code, key) = (seen.code, seen.key) AND NOT returned)");
    assert_none("an unseen win stayed spent", "diorama.wins WHERE NOT returned AND NOT EXISTS"
                                              " (SELECT FROM seen WHERE code = wins.code)");
    assert_none("a key won two shared prizes",
                "told WHERE kind = 'shown' AND once > 0"
                " AND key IN (SELECT key FROM diorama.prizes WHERE shared)"
                " GROUP BY once HAVING count(*) > 1");
    assert_none("a total was wrong",
                "diorama.prizes"
                " WHERE won != (SELECT count(*) FROM seen WHERE key = prizes.key)");
}

static void close_all(Trial *trial)
{
    scratch_write("journal.closed", "");
    for (int i = 0; i < KIOSKS; i++) {
        relay_set(trial->branches[i]->relay, RELAY_PASS);
        end_player(trial, i, 0);
    }
    for (int i = 0; i < KIOSKS; i++) {
        /* With every player gone, there is no need to wait until its requests look dead. */
        shop_sql(trial->branches[i]->folder, "UPDATE group_requests SET confirmed = 0"
                                             " WHERE confirmed ISNULL");
        branch_settle(trial->branches[i]);
    }
}

TEST(twelve_kiosks_keep_every_promise_whatever_fails)
{
    Trial trial = {{g_ascii_strtoull(g_getenv("DIORAMA_SEED") ?: "1", NULL, 10)},
                   .journal = scratch_write("journal", "")};
    print_message("Seed %" G_GUINT64_FORMAT "\n", trial.random.state);
    g_autofree char *pools = make_pools();
    for (int i = 0; i < KIOSKS; i++)
        trial.branches[i] = branch_new((char[]){(char)('a' + i), 0}, NULL, pools);
    /* All at once, on a database with no schema. */
    for (int i = 0; i < KIOSKS; i++)
        branch_start(trial.branches[i]);
    for (int i = 0; i < KIOSKS; i++) {
        branch_settle(trial.branches[i]);
        assert_null(strstr(branch_log(trial.branches[i]), "ERROR"));
    }
    for (int i = 0; i < KIOSKS; i++)
        start_player(&trial, i);
    play_with_faults(&trial);
    close_all(&trial);

    int counts[ENTRY_KINDS];
    g_autoptr(GArray) entries = read_journal(&trial, counts);
    load_journal(entries);
    const int64_t shared = branches_number("SELECT sum(won) FROM diorama.prizes WHERE shared");
    const int64_t gone = branches_number("SELECT count(*) FROM diorama.prizes WHERE won = stock");
    print_message("%d draws, %d shared prizes, %d stocks used up, %d wins shown again, %d keys "
                  "refused, %d redeemed\n%d kills, %d cut links, %d lost replies, %d restarts\n",
                  counts[SHOWN] + counts[UNSHOWN], (int)shared, (int)gone, counts[SHOWN_AGAIN],
                  counts[REFUSED], counts[REDEEMED], trial.kills, trial.cuts, relay_replies_lost(),
                  trial.restarts);
    check_invariants();
    assert_true(shared > 0 && (gone >= SHARED_PRIZES / 2 || draw_count() < 1000));
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return be_a_kiosk(argv + 1);
    const struct CMUnitTest tests[] = {
        GROUP_TEST(twelve_kiosks_keep_every_promise_whatever_fails),
    };
    return cmocka_run_group_tests(tests, branches_set_up, NULL);
}
