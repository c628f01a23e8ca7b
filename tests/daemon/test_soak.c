/*
 * Nothing may grow. `make check` runs a sketch of this; with DIORAMA_SOAK=1 it is seven simulated
 * days and a thousand live reloads at 1080p, and late frames count too.
 */
#include "rig.h"

#include <malloc.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"
#include "player/player.h"

#define HOUR_USEC (3600 * USEC_PER_SEC)
#define STEP_USEC (250 * USEC_PER_MSEC)
#define SLACK_KB 1024

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define MEMORY_IS_MEASURABLE false
#else
#define MEMORY_IS_MEASURABLE true
#endif

static const char game[] =
    "stage = { size = (320, 240); };\n"
    "prizes = { lucky = ({ name = \"tea\"; label = \"Tea\"; weight = 1; stock = 1000000;"
    "  scene = \"won\"; }, { name = \"none\"; label = \"No\"; weight = 1; scene = \"won\"; }); };\n"
    "sprites = { box = { pixels = \"a\"; palette = { a = \"red\"; }; size = (40, 40); }; };\n"
    "actors = { spark = { sprite = \"box\"; animate = { scale = ((0, 1), (0.5, 0)); };"
    "  on_end = \"remove\"; }; };\n"
    "scenes = {\n"
    "  attract = { on_tap = \"scene round\"; transition = 0.5; layers = ("
    "    { type = \"crowd\"; sprite = \"box\"; count = 8; }); };\n"
    "  round = { duration = 30; on_enter = (\"set score 0\", \"add rounds 1\");"
    "    on_end = (\"record score\", \"draw lucky\"); layers = ("
    "    { type = \"rain\"; sprite = \"box\"; rate = 4; spin = (-90, 90);"
    "      on_tap = (\"add score 1\", \"add hits 1\", \"burst spark 4\", \"remove\"); },"
    "    { sprite = { text = \"{score} of {hits}, {time_left}\"; }; }); };\n"
    "  won = { duration = 20; layers = ({ sprite = { qr = \"{prize_code}\"; size = (99, 99); }; },"
    "    { sprite = { text = \"{prize} {score.1}\"; }; }); };\n"
    "};\n";

typedef struct {
    int64_t memory_kb, threads, descriptors;
} Footprint;

static bool is_full(void)
{
    return g_getenv("DIORAMA_SOAK") != NULL;
}

static Footprint footprint_of(GPid pid)
{
    return (Footprint){rig_process_figure(pid, "RssAnon"), rig_process_figure(pid, "Threads"),
                       rig_count_descriptors(pid)};
}

static void assert_flat(Footprint before, Footprint after)
{
    print_message("memory %d -> %d kB, threads %d -> %d, descriptors %d -> %d\n",
                  (int)before.memory_kb, (int)after.memory_kb, (int)before.threads,
                  (int)after.threads, (int)before.descriptors, (int)after.descriptors);
    assert_in_range(after.threads, 1, before.threads);
    assert_in_range(after.descriptors, 1, before.descriptors);
    if (MEMORY_IS_MEASURABLE)
        assert_in_range(after.memory_kb, 1, before.memory_kb + SLACK_KB);
}

/* A tap every two seconds or so, and real pixels now and then. */
static void play(Player *player, Random *random, int64_t from_usec, int64_t to_usec)
{
    static uint32_t pixels[240][320];
    const Surface surface = {pixels, {320, 240}, sizeof pixels[0], PIXEL_FORMAT_XRGB8888, 1};
    for (int64_t now_usec = from_usec; now_usec < to_usec; now_usec += STEP_USEC) {
        if (random_below(random, 8) == 0)
            player_tap(player,
                       (Point){random_fraction(random) * 320, random_fraction(random) * 240},
                       now_usec);
        if (random_below(random, 20)) {
            player_skim(player, now_usec);
        } else if (player_prepare(player, now_usec)) {
            player_draw(player, &surface, NULL);
            player_presented(player, now_usec, false);
        }
    }
    malloc_trim(0);
}

static int64_t counter(const Player *player, const char *name)
{
    json_object *status = player_status(player);
    const int64_t value = json_object_get_int64(
        json_object_object_get(json_object_object_get(status, "counters"), name));
    json_object_put(status);
    return value;
}

static void days_of_play_leave_nothing_behind(void **state G_GNUC_UNUSED)
{
    const int64_t length_usec = is_full() ? HOUR_USEC * 24 * 7 : HOUR_USEC / 6;
    const int64_t warm_up_usec = is_full() ? HOUR_USEC * 24 : HOUR_USEC / 12;
    /* Part of the way through, a 32-bit count of milliseconds since boot would wrap. */
    const int64_t start_usec = (INT64_C(1) << 32) * USEC_PER_MSEC - length_usec;
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load_text("game.conf", game, problems);
    problems_print(problems);
    assert_non_null(show);
    const PlayerOptions options = {.state_dir = scratch_path("days"), .rehearsal = true};
    g_autoptr(Player) player = player_new(
        production_new(show, (Panel){.size = {320, 240}}, problems), &options, start_usec, NULL);

    Random random = {1};
    play(player, &random, start_usec, start_usec + warm_up_usec);
    const Footprint before = footprint_of(getpid());
    play(player, &random, start_usec + warm_up_usec, start_usec + warm_up_usec + length_usec);
    assert_flat(before, footprint_of(getpid()));

    const int64_t rounds = counter(player, "rounds"), hits = counter(player, "hits");
    print_message("%d rounds, %d hits\n", (int)rounds, (int)hits);
    const int64_t seconds = (warm_up_usec + length_usec) / USEC_PER_SEC;
    assert_in_range(rounds, seconds / 58, seconds / 50 + 1);
    assert_true(hits > rounds / 2);
}

/* Every other one is bad, in the syntax, in a key or in its art. */
static void reload(const Rig *rig, const char *show, int count)
{
    static const char *const mistakes[] = {
        "counters = { a = (1,); };", "countres = {};",
        "sprites = { lost = { file = \"lost.png\"; }; }; start = \"lost\";"};
    for (int i = 0; i < count; i++) {
        const bool is_good = i % 2;
        g_autofree char *text = g_strdup_printf(
            "%s\n%s # %d\n", show, is_good ? "" : mistakes[i % G_N_ELEMENTS(mistakes)], i);
        rig_write(rig, text);
        assert_contains(rig_ask(rig, "reload"), is_good ? "Reloaded" : "\"error\"");
    }
    /* The last show but one is freed before this is refused. */
    rig_write(rig, "=");
    rig_ask(rig, "reload");
    rig_ask(rig, "tap -1 -1");
}

static double late_frames_without_reloads(const Rig *rig, int64_t usec)
{
    const double before = rig_number(rig, "/late_frames");
    g_usleep(usec);
    return rig_number(rig, "/late_frames") - before;
}

static void reloads_leave_nothing_behind(void **state)
{
    Rig *rig = *state;
    g_autofree char *show = NULL;
    g_autofree char *art = g_build_filename(rig->folder, "art", NULL);
    assert_true(g_file_get_contents(source_path("conf/crowd/diorama.conf"), &show, NULL, NULL));
    assert_int_equal(symlink(source_path("conf/crowd/art"), art), 0);
    rig_start(rig, show,
              &(RigOptions){.arguments = {is_full() ? "--size=1920x1080" : "--size=320x180"}});

    reload(rig, show, is_full() ? 50 : 6);
    const Footprint before = footprint_of(rig->pid);
    const double frames = rig_number(rig, "/frames"), late = rig_number(rig, "/late_frames");
    const int64_t start_usec = g_get_monotonic_time();
    reload(rig, show, is_full() ? 1000 : 12);
    const int64_t usec = g_get_monotonic_time() - start_usec;
    assert_flat(before, footprint_of(rig->pid));
    if (!is_full())
        return;

    const double late_with = rig_number(rig, "/late_frames") - late;
    print_message("%.0f of %.0f frames were late in %.0f s of reloads\n", late_with,
                  rig_number(rig, "/frames") - frames, usec_to_seconds(usec));
    const double late_without = late_frames_without_reloads(rig, usec);
    print_message("%.0f were late in as long with none\n", late_without);
    /* The machine has hiccups of its own, which come by chance: allow three deviations. */
    assert_true(late_with - late_without <= 3 * sqrt(late_with + late_without));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(days_of_play_leave_nothing_behind),
        RIG_TEST(reloads_leave_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
