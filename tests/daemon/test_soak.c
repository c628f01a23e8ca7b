/* A long life: memory, descriptors and threads must stay flat. */
#include "../world/rig.h"
#include "kiosk.h"

#include <malloc.h>
#include <unistd.h>

#include "base/random.h"
#include "player/player.h"

#define DAY_USEC (86400 * USEC_PER_SEC)
#define VISIT_USEC (8 * USEC_PER_SEC)
#define FRAME_USEC (USEC_PER_SEC / 4)

/* Sanitizers keep freed memory for a while. They report leaks themselves, and need fewer turns. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define MEMORY_IS_PLAIN false
#define RELOADS 100
#define VISIT_GAP_USEC (7200 * USEC_PER_SEC)
#else
#define MEMORY_IS_PLAIN true
#define RELOADS 1000
#define VISIT_GAP_USEC (900 * USEC_PER_SEC)
#endif
#define WARMING_RELOADS (RELOADS / 5)

#define GAME                                                                                       \
    SMALL_STAGE                                                                                    \
    "prizes = { pool = ({ name = 'tea'; weight = 1; stock = 100; scene = 'won'; },"                \
    "                   { name = 'none'; weight = 1; scene = 'won'; }); };"                        \
    "actors = { plus = { sprite = { text = '+1'; }; duration = 0.5; on_end = 'remove'; }; };"      \
    "scenes = {"                                                                                   \
    " wait = { on_tap = 'scene round'; layers = ({ sprite = { text = 'Best {score.1}'; }; }); };"  \
    " round = { duration = 5; transition = 0.3; on_enter = 'set score 0';"                         \
    "  on_end = ('add rounds 1', 'record score', 'draw pool'); layers = ("                         \
    "  { type = 'rain'; rate = 20; spin = (-90, 90); sprite = " RED_BLOCK ";"                      \
    "    on_tap = ('add score 1', 'add taken 1', 'spawn plus', 'remove'); },"                      \
    "  { sprite = { text = '{taken} {time_left}'; }; }); };"                                       \
    " won = { idle = 10; layers = ({ sprite = { qr = '{prize_code}'; size = (80, 80); }; }); };"   \
    "};"

static int count_entries(pid_t pid, const char *folder)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, folder);
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    int count = 0;
    while (g_dir_read_name(entries))
        count++;
    return count;
}

static void visit(Player *player, Random *random, int64_t start_usec)
{
    static uint32_t pixels[200 * 100];
    for (int64_t now_usec = start_usec; now_usec < start_usec + VISIT_USEC;
         now_usec += FRAME_USEC) {
        if (player_prepare(player, now_usec)) {
            player_draw(player, &(Surface){pixels, {200, 100}, 800, PIXEL_FORMAT_XRGB8888, 1},
                        NULL);
            player_presented(player, now_usec, false);
        }
        player_tap(player, (Point){(float)random_below(random, 200), 50}, now_usec);
    }
}

static int64_t counter_of(const Player *player, const char *name)
{
    json_object *const status = player_status(player);
    const int64_t value = json_object_get_int64(
        json_object_object_get(json_object_object_get(status, "counters"), name));
    json_object_put(status);
    return value;
}

/* The week spans day 49.7, where a count of milliseconds in 32 bits would wrap. */
TEST(a_week_of_visitors_leaves_nothing_behind)
{
    g_autoptr(Show) show = rig_load(GAME);
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(StoreClient) store = store_client_new(&(StoreClientOptions){.rehearsal = true});
    g_autoptr(Player) player =
        player_new(baked_show_new(show, (Panel){{200, 100}, ROTATION_0}, problems),
                   &(PlayerOptions){.threads = 2, .rehearsal = true, .store = store}, 0, NULL);
    Random random = {1};
    size_t bytes = 0;
    int descriptors = 0, threads = 0;
    for (int64_t day = 46; day < 53; day++) {
        for (int64_t time_usec = 0; time_usec < DAY_USEC; time_usec += VISIT_GAP_USEC)
            visit(player, &random, day * DAY_USEC + time_usec);
        print_message("day %d: %zu kB\n", (int)day, mallinfo2().uordblks / 1024);
        if (day == 47) {
            bytes = mallinfo2().uordblks;
            descriptors = count_entries(getpid(), "fd");
            threads = count_entries(getpid(), "task");
        }
    }
    assert_int_equal(counter_of(player, "rounds"), 7 * DAY_USEC / VISIT_GAP_USEC);
    assert_true(counter_of(player, "taken") > counter_of(player, "rounds"));
    assert_in_range(count_entries(getpid(), "fd"), 0, descriptors);
    assert_in_range(count_entries(getpid(), "task"), 0, threads);
    if (MEMORY_IS_PLAIN)
        assert_in_range(mallinfo2().uordblks, 0, bytes + (256 << 10));
}

TEST(a_thousand_reloads_leave_nothing_behind)
{
    Kiosk *const kiosk = *state;
    /* A good reload is answered two refreshes on, so a fast screen saves time. */
    static const char *const shows[] = {
        "display = { mode = '200x100@500'; };" GAME,
        GAME "/* never closed",
        "display = { mode = '200x100@500'; };" MOVING_SHOW,
        SMALL_STAGE "scenes = { a = { layers = (" GIFT ", { sprite = 'gone.png'; }); }; };",
    };
    kiosk_start(kiosk, shows[0]);
    int64_t kilobytes = 0;
    int descriptors = 0, threads = 0;
    for (int i = 0; i < RELOADS; i++) {
        kiosk_write(kiosk, shows[i % G_N_ELEMENTS(shows)]);
        assert_contains(kiosk_ask(kiosk, "reload"), i % 2 ? "\"error\"" : "Reloaded");
        kiosk_notices(kiosk);
        if (i % WARMING_RELOADS == WARMING_RELOADS - 1)
            print_message("%d reloads: %d kB\n", i + 1, (int)kiosk_vital(kiosk, "RssAnon"));
        if (i == WARMING_RELOADS - 1) {
            kilobytes = kiosk_vital(kiosk, "RssAnon");
            descriptors = count_entries(kiosk->pid, "fd");
            threads = count_entries(kiosk->pid, "task");
        }
    }
    assert_int_equal(kiosk_number(kiosk, "/reloads"), RELOADS / 2);
    assert_int_equal(kiosk_number(kiosk, "/failed_reloads"), RELOADS / 2);
    await(count_entries(kiosk->pid, "fd") <= descriptors);
    await(count_entries(kiosk->pid, "task") <= threads);
    if (MEMORY_IS_PLAIN)
        assert_in_range(kiosk_vital(kiosk, "RssAnon"), 0, kilobytes + 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_week_of_visitors_leaves_nothing_behind),
        KIOSK_TEST(a_thousand_reloads_leave_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
