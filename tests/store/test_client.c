/* The store's client, on a clock that the test sets and with a world that listens. */
#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "shop.h"
#include "store/client.h"

#define PATIENCE_MSEC 60000
#define SEC USEC_PER_SEC

enum {
    PLAY,
    COUNTDOWN,
    WON
};
enum {
    COFFEE,
    NOTHING
};

static const char promotion[] =
    "scenes = {\n"
    "  play = { duration = 30; on_end = (\"record score\", \"draw lucky\"); };\n"
    "  countdown = { duration = 3; };\n"
    "  won = { transition = 2; };\n"
    "};\n"
    "counters = { score = 0; };\n"
    "prizes = { lucky = ({ name = \"coffee\"; stock = 9; scene = \"won\"; },\n"
    "                    { name = \"nothing\"; weight = 0; }); };\n";

struct World {
    StoreClient *client;
    int64_t now_usec;
    int awards, prize;
    char code[32];
    int score_updates;
    char scores[256];
};

static void tell(World *world, Event event)
{
    store_client_handle(world->client, &event, world->now_usec);
}

void world_award(World *world, int pool G_GNUC_UNUSED, int prize, const char *code)
{
    world->awards++;
    world->prize = prize;
    g_strlcpy(world->code, code ?: "", sizeof world->code);
    tell(world, (Event){.kind = EVENT_PRIZE, .code = code});
}

void world_set_high_scores(World *world, int counter G_GNUC_UNUSED, const int64_t *scores,
                           int count)
{
    world->score_updates++;
    world->scores[0] = '\0';
    for (int i = 0; i < count; i++) {
        g_autofree char *score = g_strdup_printf("%s%d", i ? " " : "", (int)scores[i]);
        g_strlcat(world->scores, score, sizeof world->scores);
    }
}

static void load(World *world, const char *text)
{
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load_text("test.conf", text, problems);
    problems_print(problems);
    assert_non_null(show);
    store_client_set_show(world->client, show, world->now_usec);
    tell(world, (Event){.kind = EVENT_SCENE, .index = PLAY});
}

static World start(const char *folder, bool rehearsal, const char *text)
{
    World world = {.client = store_client_new(&(StoreClientOptions){folder, rehearsal, 1}),
                   .now_usec = SEC};
    load(&world, text);
    return world;
}

static void pass(World *world, int64_t usec)
{
    world->now_usec += usec;
    store_client_poll(world->client, world, world->now_usec);
}

static void stop(World *world)
{
    store_client_free(world->client);
}

static void hear_from_store(World *world)
{
    struct pollfd ready = {store_client_fd(world->client), POLLIN, 0};
    assert_int_equal(poll(&ready, 1, PATIENCE_MSEC), 1);
    pass(world, 0);
}

static void draw(World *world)
{
    const int before = world->awards;
    tell(world, (Event){.kind = EVENT_DRAW});
    while (world->awards == before)
        hear_from_store(world);
}

static void record(World *world, int score)
{
    tell(world, (Event){.kind = EVENT_RECORD, .name = "score", .value = score});
}

static void assert_status(const World *world, const char *words)
{
    json_object *status = store_client_describe(world->client);
    assert_contains(json_object_to_json_string(status), words);
    json_object_put(status);
}

static void a_rehearsal_answers_at_the_next_poll(void **state G_GNUC_UNUSED)
{
    World world = start(NULL, true, promotion);
    tell(&world, (Event){.kind = EVENT_DRAW});
    pass(&world, 0);
    assert_int_equal(world.awards, 1);
    assert_int_equal(strlen(world.code), CODE_SYMBOLS + 1);
    stop(&world);
}

static void a_win_is_shown_again_until_it_has_been_on_the_glass(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    World first = start(folder, false, promotion);
    draw(&first);
    store_client_note_seen(first.client, first.now_usec);
    pass(&first, SEC);
    stop(&first);

    /* This time the television is slow to wake, and then goes off again for a while. */
    World second = start(folder, false, promotion);
    while (!second.score_updates)
        hear_from_store(&second);
    assert_int_equal(second.awards, 0);
    store_client_note_seen(second.client, second.now_usec);
    while (!second.awards)
        hear_from_store(&second);
    assert_string_equal(second.code, first.code);
    pass(&second, 30 * SEC);
    store_client_note_seen(second.client, second.now_usec);
    pass(&second, 2 * SEC);
    assert_int_equal(shop_sql(folder, "SELECT shown FROM wins"), 0);
    assert_true(store_client_deadline_usec(second.client) < second.now_usec + SEC);
    pass(&second, SEC);
    while (!shop_sql(folder, "SELECT shown FROM wins"))
        hear_from_store(&second);
    stop(&second);

    World third = start(folder, true, promotion);
    pass(&third, 0);
    assert_int_equal(third.awards, 0);
    stop(&third);
}

static atomic_int disk_error;
static atomic_bool disk_stalled;

static int misbehave(bool writing)
{
    while (disk_stalled)
        g_usleep(1000);
    return writing ? disk_error : 0;
}

static void a_full_disk_gives_the_unlimited_prize_with_no_code(void **state G_GNUC_UNUSED)
{
    World world = start(shop_folder(), false, promotion);
    draw(&world);
    disk_error = ENOSPC;
    draw(&world);
    assert_int_equal(world.prize, NOTHING);
    assert_string_equal(world.code, "");
    assert_status(&world, "the disk is full");

    disk_error = 0;
    draw(&world);
    assert_int_equal(world.prize, COFFEE);
    assert_status(&world, "\"ok\"");
    stop(&world);
}

/* If any call waited for the disk, this would never end. */
static void a_stalled_disk_holds_up_nothing_but_the_prize(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    World world = start(folder, false, promotion);
    draw(&world);
    disk_stalled = true;
    record(&world, 5);
    load(&world, promotion);
    tell(&world, (Event){.kind = EVENT_DRAW});
    for (int frame = 0; frame < 9 * 60; frame++)
        pass(&world, SEC / 60);
    assert_string_equal(world.scores, "5");
    assert_int_equal(world.awards, 1);

    pass(&world, 2 * SEC);
    assert_int_equal(world.awards, 2);
    assert_int_equal(world.prize, NOTHING);
    assert_status(&world, "does not answer");
    tell(&world, (Event){.kind = EVENT_DRAW});
    pass(&world, 0);
    assert_int_equal(world.awards, 3);

    disk_stalled = false;
    hear_from_store(&world);
    draw(&world);
    assert_int_equal(world.awards, 4);
    assert_int_equal(world.prize, COFFEE);
    stop(&world);
    assert_int_equal(shop_sql(folder, "SELECT count(*) FROM wins"), 3);
}

static void scores_outlive_restarts_and_reloads(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    World first = start(folder, true, promotion);
    for (int score = 1; score <= 11; score++)
        record(&first, score % 2 ? score : 24 - score);
    record(&first, 1);
    stop(&first);
    assert_int_equal(shop_sql(folder, "SELECT count(*) FROM scores"), 11);

    /* One is entered before the stored ones have arrived. */
    disk_stalled = true;
    World second = start(folder, false, promotion);
    record(&second, 20);
    disk_stalled = false;
    draw(&second);
    assert_string_equal(second.scores, "22 20 20 18 16 14 11 9 7 5");
    second.scores[0] = '\0';
    load(&second, promotion);
    pass(&second, 0);
    assert_string_equal(second.scores, "22 20 20 18 16 14 11 9 7 5");
    stop(&second);
}

/* A zone in which it is now `hour` o'clock, counted from the midnight nearest to now in UTC. */
static void set_hour(int hour)
{
    const int utc_hour = (int)((g_get_real_time() / SEC / 3600 + 12) % 24) - 12;
    g_autofree char *zone = g_strdup_printf("TST%+d", utc_hour - hour);
    g_setenv("TZ", zone, true);
}

static void scores_and_counts_roll_over_with_the_date(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    set_hour(-2);
    World world = start(folder, false, promotion);
    record(&world, 50);
    tell(&world, (Event){.kind = EVENT_TAP});
    draw(&world);
    assert_string_equal(world.scores, "50");

    set_hour(1);
    pass(&world, 60 * SEC);
    assert_string_equal(world.scores, "");
    tell(&world, (Event){.kind = EVENT_TAP});
    stop(&world);
    assert_int_equal(shop_sql(folder, "SELECT count(*) FROM days WHERE taps = 1"), 2);
    set_hour(6);
}

static void play_scene(World *world, int scene, int taps, uint64_t hit)
{
    tell(world, (Event){.kind = EVENT_SCENE, .index = scene});
    for (int i = 0; i < taps; i++)
        tell(world, (Event){.kind = EVENT_TAP, .id = hit});
    tell(world, (Event){.kind = EVENT_END});
}

static void rounds_and_taps_are_written_in_batches(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    World world = start(folder, true, promotion);
    play_scene(&world, PLAY, 0, 0);
    play_scene(&world, COUNTDOWN, 2, 0);
    play_scene(&world, COUNTDOWN, 1, 77);
    play_scene(&world, PLAY, 30, 0);
    pass(&world, 590 * SEC);
    assert_int_equal(shop_sql(folder, "SELECT count(*) FROM days"), 0);
    pass(&world, 10 * SEC);
    assert_int_equal(shop_sql(folder, "SELECT rounds * 1000 + taps FROM days"), 2033);
    assert_true(store_client_deadline_usec(world.client) == USEC_NEVER);
    play_scene(&world, PLAY, 1, 0);
    stop(&world);
    assert_int_equal(shop_sql(folder, "SELECT rounds * 1000 + taps FROM days"), 3034);
}

static void a_show_with_no_prizes_or_scores_needs_no_store(void **state G_GNUC_UNUSED)
{
    static const char plain[] = "scenes = { only = { background = \"red\"; }; };";
    const char *folder = shop_folder();
    World idle = start(folder, false, plain);
    pass(&idle, 0);
    assert_true(store_client_deadline_usec(idle.client) == USEC_NEVER);
    stop(&idle);
    assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));

    World tapped = start(scratch_write("not-a-folder", ""), true, plain);
    tell(&tapped, (Event){.kind = EVENT_TAP});
    pass(&tapped, 600 * SEC);
    assert_status(&tapped, "{ \"state\": \"unused\" }");
    load(&tapped, promotion);
    pass(&tapped, 0);
    assert_status(&tapped, "failing");
    stop(&tapped);
}

int main(void)
{
    /* Far from midnight, whenever this runs. */
    set_hour(6);
    shop_hook_disk(misbehave);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rehearsal_answers_at_the_next_poll),
        cmocka_unit_test(a_win_is_shown_again_until_it_has_been_on_the_glass),
        cmocka_unit_test(a_full_disk_gives_the_unlimited_prize_with_no_code),
        cmocka_unit_test(a_stalled_disk_holds_up_nothing_but_the_prize),
        cmocka_unit_test(scores_outlive_restarts_and_reloads),
        cmocka_unit_test(scores_and_counts_roll_over_with_the_date),
        cmocka_unit_test(rounds_and_taps_are_written_in_batches),
        cmocka_unit_test(a_show_with_no_prizes_or_scores_needs_no_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
