/* Crowds with a mind: spacing, obstacles and fingers, and that their walk looks natural. */
#include "rig.h"

#define FPS 60
#define MOST_WALKERS 512

static Rig *crowd_new(uint64_t seed, const char *layers_behind, const char *keys)
{
    g_autofree char *text =
        g_strdup_printf("scenes = { s = { layers = ({ name = 'nothing'; count = 0; }, %s"
                        "{ type = 'crowd'; sprite = 'walker'; filled = true; interval = 1000; %s }"
                        "); }; };",
                        layers_behind, keys);
    return rig_new_seeded(text, seed);
}

static int crowd_layer(const Rig *rig)
{
    return rig->snapshot.scene->layer_count - 1;
}

static int walker_count(const Rig *rig)
{
    return rig_count(rig, crowd_layer(rig));
}

static Figure walker(const Rig *rig, int index)
{
    return rig_figure(rig, crowd_layer(rig), index);
}

static float distance(Point a, Point b)
{
    return point_length(point_subtract(a, b));
}

static float least_gap(const Rig *rig)
{
    const int count = walker_count(rig);
    Point places[MOST_WALKERS];
    float least = INFINITY;
    for (int i = 0; i < count; i++) {
        places[i] = walker(rig, i).at;
        for (int j = 0; j < i; j++)
            least = MIN(least, distance(places[i], places[j]));
    }
    return least;
}

static int count_within(const Rig *rig, Point middle, float radius)
{
    int count = 0;
    for (int i = 0; i < walker_count(rig); i++)
        count += distance(walker(rig, i).at, middle) < radius;
    return count;
}

/* How a crowd walked, over some seconds. */
typedef struct {
    float least_gap, mean_speed, top_speed;
    int backward_steps, trespasses;
    double quickest_turn;  /* seconds between one walker's turning round twice */
    double jerks_a_minute; /* of one walker: going the opposite way to a frame before */
} Gait;

typedef struct {
    Figure figure;
    Point step;
    double turned;
} Trail;

static Gait watch(Rig *rig, double seconds, Box forbidden)
{
    Gait gait = {.least_gap = INFINITY, .quickest_turn = INFINITY};
    Trail trails[MOST_WALKERS] = {0};
    const double start = usec_to_seconds(rig->snapshot.time_usec);
    int steps = 0;
    for (int frame = 1; frame <= seconds * FPS; frame++) {
        const double now = start + (double)frame / FPS;
        rig_run_to(rig, now);
        if (frame % 12 == 0)
            gait.least_gap = MIN(gait.least_gap, least_gap(rig));
        for (int i = 0; i < walker_count(rig); i++) {
            const Figure figure = walker(rig, i);
            Trail *const trail = &trails[figure.slot];
            gait.trespasses += box_contains(forbidden, figure.at);
            if (trail->figure.id != figure.id) {
                *trail = (Trail){figure, .turned = -INFINITY};
                continue;
            }
            const Point step = point_subtract(figure.at, trail->figure.at);
            const bool turns = figure.mirrored != trail->figure.mirrored;
            steps++;
            gait.mean_speed += point_length(step) * FPS;
            gait.top_speed = MAX(gait.top_speed, point_length(step) * FPS);
            gait.backward_steps += !turns && (figure.mirrored ? step.x : -step.x) > 0.01;
            gait.jerks_a_minute += point_dot(step, trail->step) < -0.01;
            if (turns)
                gait.quickest_turn = MIN(gait.quickest_turn, now - trail->turned);
            *trail = (Trail){figure, step, turns ? now : trail->turned};
        }
    }
    gait.mean_speed /= (float)steps;
    gait.jerks_a_minute *= 60.0 * FPS / steps;
    return gait;
}

static void assert_natural(Gait gait, float speed)
{
    assert_int_equal(gait.backward_steps, 0);
    assert_int_equal(gait.trespasses, 0);
    assert_true(gait.quickest_turn > 0.6);
    assert_true(gait.top_speed < 1.51 * speed);
    assert_true(gait.jerks_a_minute < 15);
}

TEST(walkers_keep_their_spacing_and_keep_walking)
{
    g_autoptr(Rig) rig = crowd_new(1, "", "count = 80; spacing = 70; speed = 90;");
    assert_true(least_gap(rig) > 65);
    const Gait gait = watch(rig, 20, (Box){0});
    assert_natural(gait, 90);
    assert_true(gait.least_gap > 0.8 * 70);
    assert_true(gait.mean_speed > 0.6 * 90);
}

TEST(a_crowd_too_large_for_its_spacing_spreads_out_and_still_walks)
{
    g_autoptr(Rig) rig = crowd_new(1, "", "count = 200; spacing = 500; area = (0, 0, 849, 483);");
    watch(rig, 2, (Box){0});
    const Gait gait = watch(rig, 8, (Box){0});
    assert_natural(gait, 40);
    assert_true(gait.least_gap > 22);
    assert_true(gait.mean_speed > 10);
}

TEST(newcomers_arrive_where_there_is_room)
{
    g_autoptr(Rig) rig =
        rig_new("scenes = { s = { layers = ({ name = 'pond'; at = (960, 600);"
                "    sprite = { pixels = 'b'; palette = { b = 'blue'; }; size = (1200, 500); }; },"
                "  { type = 'crowd'; sprite = 'walker'; interval = 0.1; spacing = 60; avoid = "
                "'pond'; }); }; };");
    const Gait gait = watch(rig, 12, (Box){360, 360, 1200, 480});
    assert_int_equal(gait.trespasses, 0);
    assert_true(gait.least_gap > 40);
    assert_in_range(walker_count(rig), 50, 51);
}

static const char pond[] =
    "{ name = 'pond'; at = (960, 600);"
    "  sprite = { pixels = 'b'; palette = { b = 'blue'; }; size = 300; }; },";

TEST(they_walk_round_an_obstacle_to_reach_a_finger)
{
    g_autoptr(Rig) rig = crowd_new(
        2, pond, "count = 25; speed = 120; spacing = 40; avoid = 'pond'; finger = 'gather';");
    rig_press(rig, 1, 1400, 600);
    assert_natural(watch(rig, 15, (Box){810, 450, 300, 300}), 120);
    assert_int_equal(count_within(rig, (Point){1400, 600}, 220), 25);
}

TEST(they_pass_an_obstacle_on_the_side_that_is_open)
{
    g_autoptr(Rig) rig = crowd_new(3, pond,
                                   "count = 10; speed = 120; avoid = 'pond'; finger = 'gather';"
                                   "area = (0, 400, 1920, 500);");
    rig_press(rig, 1, 1500, 500);
    assert_natural(watch(rig, 15, (Box){810, 450, 300, 300}), 120);
    assert_int_equal(count_within(rig, (Point){1500, 500}, 150), 10);
}

TEST(what_is_not_visible_is_not_in_the_way)
{
    g_autoptr(Rig) rig =
        crowd_new(1, "{ name = 'stall'; hit = { radius = 300; }; visible = '{elapsed < 2}'; },",
                  "count = 100; speed = 120; avoid = 'stall';");
    rig_run_to(rig, 1.9);
    assert_int_equal(count_within(rig, (Point){960, 540}, 300), 0);
    rig_run_to(rig, 15);
    assert_true(count_within(rig, (Point){960, 540}, 300) > 5);
}

TEST(they_get_out_of_the_way_of_what_moves)
{
    g_autoptr(Rig) rig = crowd_new(
        1,
        "{ name = 'cart'; hit = { radius = 120; };"
        "  motion = { type = 'path'; points = ((-200, 600), (960, 600)); speed = 200; }; },",
        "count = 200; speed = 90; avoid = 'cart';");
    rig_run_to(rig, 8);
    assert_int_equal(count_within(rig, (Point){960, 600}, 120), 0);
}

TEST(they_gather_round_a_finger_stand_still_and_then_stroll_on)
{
    g_autoptr(Rig) rig =
        crowd_new(1, "", "count = 25; speed = 120; spacing = 60; finger = 'gather';");
    const Point finger = {900, 600};
    rig_press(rig, 1, finger.x, finger.y);
    const Gait coming = watch(rig, 12, (Box){0});
    assert_natural(coming, 120);
    assert_true(coming.least_gap > 0.7 * 60);
    assert_int_equal(count_within(rig, finger, 300), 25);

    const Gait waiting = watch(rig, 4, (Box){0});
    assert_true(waiting.least_gap > 0.8 * 60);
    assert_true(waiting.mean_speed < 2);
    int resting = 0;
    for (int i = 0; i < 25; i++)
        resting += walker(rig, i).frame == 0;
    assert_true(resting > 22);
    for (int i = 0; i < 25; i++) {
        if (fabsf(walker(rig, i).at.x - finger.x) > 20)
            assert_int_equal(walker(rig, i).mirrored, walker(rig, i).at.x > finger.x);
    }

    world_finger_up(rig->world, 1);
    assert_true(watch(rig, 15, (Box){0}).mean_speed > 70);
    assert_true(count_within(rig, finger, 300) < 15);
}

TEST(with_no_spacing_given_they_still_make_no_pile)
{
    g_autoptr(Rig) rig = crowd_new(1, "", "count = 200; speed = 200; finger = 'gather';");
    rig_press(rig, 1, 300, 500);
    rig_press(rig, 2, 1600, 20);
    assert_natural(watch(rig, 8, (Box){0}), 200);
    const Gait waiting = watch(rig, 2, (Box){0});
    assert_true(waiting.least_gap > 20);
    assert_true(waiting.mean_speed < 5);
    assert_true(count_within(rig, (Point){300, 500}, 250) > 60);
    assert_true(count_within(rig, (Point){1600, 190}, 300) > 40);
}

TEST(they_scatter_from_a_finger_and_come_back)
{
    g_autoptr(Rig) rig = crowd_new(1, "", "count = 150; speed = 100; finger = 'scatter';");
    const Point finger = {960, 620};
    assert_true(count_within(rig, finger, 280) > 12);
    rig_press(rig, 1, finger.x, finger.y);
    assert_natural(watch(rig, 5, (Box){0}), 100);
    assert_int_equal(count_within(rig, finger, 280), 0);
    world_finger_up(rig->world, 1);
    rig_run_to(rig, 25);
    assert_true(count_within(rig, finger, 280) > 8);
}

TEST(a_crowd_with_no_ground_stays_in_place)
{
    g_autoptr(Rig) rig = crowd_new(1, pond,
                                   "count = 30; spacing = 50; avoid = 'pond'; finger = 'scatter';"
                                   "area = (960, 600, 0, 0); speed = (0, 50);");
    rig_press(rig, 1, 960, 600);
    rig_run_to(rig, 3);
    assert_int_equal(count_within(rig, (Point){960, 600}, 0.01F), 30);
}

static Rig *random_crowd(uint64_t seed, Box *obstacle, float *speed)
{
    Random random = {seed};
    const int side = 40 + (int)random_below(&random, 300);
    const int x = 200 + (int)random_below(&random, 1500);
    const int y = 200 + (int)random_below(&random, 800);
    const int count = 5 + (int)random_below(&random, 60);
    const int spacing = 10 + (int)random_below(&random, 80);
    *speed = (float)(30 + random_below(&random, 200));
    *obstacle = (Box){(float)x, (float)y, (float)side, (float)side};
    g_autofree char *behind = g_strdup_printf(
        "{ name = 'thing'; at = (%d, %d); sprite = { pixels = 'b'; palette = { b = 'blue'; };"
        "  size = %d; anchor = (0, 0); }; },",
        x, y, side);
    g_autofree char *keys = g_strdup_printf(
        "count = %d; spacing = %d; speed = %g; avoid = ('thing', 'nothing'); finger = '%s';"
        "motion = { type = 'wander'; directions = '%s'; };",
        count, spacing, *speed, seed % 2 ? "gather" : "scatter", seed % 3 ? "sideways" : "any");
    return crowd_new(seed, behind, keys);
}

TEST(any_crowd_walks_naturally_and_alike_at_any_frame_rate)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        Box obstacle;
        float speed;
        g_autoptr(Rig) watched = random_crowd(seed, &obstacle, &speed);
        g_autoptr(Rig) unwatched = random_crowd(seed, &obstacle, &speed);
        print_message("seed %d\n", (int)seed);
        assert_natural(watch(watched, 4, obstacle), speed);
        rig_run_to(unwatched, 4);
        rig_press(watched, 1, 150.0F * (float)seed, 700);
        rig_press(unwatched, 1, 150.0F * (float)seed, 700);
        assert_natural(watch(watched, 5, obstacle), speed);
        rig_run_to(unwatched, 9);
        for (int i = 0; i < walker_count(watched); i++) {
            const Figure one = walker(watched, i), other = walker(unwatched, i);
            assert_true(one.at.x == other.at.x && one.at.y == other.at.y);
            assert_true(one.frame == other.frame && one.mirrored == other.mirrored);
            assert_true(box_contains((Box){24, 190, 1872, 891}, one.at));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walkers_keep_their_spacing_and_keep_walking),
        cmocka_unit_test(a_crowd_too_large_for_its_spacing_spreads_out_and_still_walks),
        cmocka_unit_test(newcomers_arrive_where_there_is_room),
        cmocka_unit_test(they_walk_round_an_obstacle_to_reach_a_finger),
        cmocka_unit_test(they_pass_an_obstacle_on_the_side_that_is_open),
        cmocka_unit_test(what_is_not_visible_is_not_in_the_way),
        cmocka_unit_test(they_get_out_of_the_way_of_what_moves),
        cmocka_unit_test(they_gather_round_a_finger_stand_still_and_then_stroll_on),
        cmocka_unit_test(with_no_spacing_given_they_still_make_no_pile),
        cmocka_unit_test(they_scatter_from_a_finger_and_come_back),
        cmocka_unit_test(a_crowd_with_no_ground_stays_in_place),
        cmocka_unit_test(any_crowd_walks_naturally_and_alike_at_any_frame_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
