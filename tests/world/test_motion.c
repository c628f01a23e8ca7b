/* Paths, followers, riders, cameras and contacts. */
#include "rig.h"

#define LAYERS(layers)                                                                             \
    "stage = { size = (800, 600); }; scenes = { s = { layers = (" layers "); }; };"

TEST(a_path_is_walked_at_its_speed_and_may_loop)
{
    g_autoptr(Rig) rig = rig_new(LAYERS(
        "{ motion = { type = 'path'; points = ((0, 0), (30, 0), (30, 40)); speed = 10; }; },"
        "{ motion = { type = 'path'; points = ((0, 0), (30, 0), (30, 40)); speed = 10; repeat = "
        "true; }; },"
        "{ at = (0, 20); motion = { type = 'path'; points = ((0, 0), (30, 0)); speed = 10; }; }"));
    rig_run_to(rig, 4);
    assert_at(rig_figure(rig, 0, 0), 30, 10);
    assert_at(rig_figure(rig, 2, 0), 20, 0);
    rig_run_to(rig, 12 + 9.5);
    assert_at(rig_figure(rig, 0, 0), 30, 40);
    assert_at(rig_figure(rig, 1, 0), 15, 20);
}

TEST(a_follower_goes_to_the_newest_finger_and_stays_on_lifting)
{
    g_autoptr(Rig) rig = rig_new(
        LAYERS("{ sprite = 'block'; at = (0, 0); motion = { type = 'follow'; speed = 100; }; },"
               "{ sprite = 'block'; motion = { type = 'follow'; area = (0, 500, 400, 0); }; }"));
    rig_press(rig, 1, 600, 0);
    assert_at(rig_figure(rig, 1, 0), 390, 500);
    rig_run_to(rig, 1);
    assert_at(rig_figure(rig, 0, 0), 100, 0);
    rig_press(rig, 2, 100, 50);
    rig_run_to(rig, 2);
    assert_at(rig_figure(rig, 0, 0), 100, 50);
    assert_at(rig_figure(rig, 1, 0), 100, 500);
    world_finger_move(rig->world, 2, (Point){100, 550});
    world_finger_up(rig->world, 1);
    rig_run_to(rig, 3);
    world_finger_up(rig->world, 2);
    rig_run_to(rig, 9);
    assert_at(rig_figure(rig, 0, 0), 100, 150);
}

TEST(a_follower_that_a_tap_wakes_may_finish_its_trip)
{
    g_autoptr(Rig) rig = rig_new(
        "scenes = { s = { on_tap = 'state pilot steer'; layers = ({ name = 'pilot'; at = (0, 0);"
        " states = { rest = {}; steer = { motion = { type = 'follow'; speed = 100; finish = true; "
        "}; }; };"
        "}); }; };");
    rig_tap(rig, 300, 0);
    rig_run_to(rig, 2);
    assert_at(rig_figure(rig, 0, 0), 200, 0);
    rig_run_to(rig, 9);
    assert_at(rig_figure(rig, 0, 0), 300, 0);
}

TEST(a_spawned_wanderer_keeps_to_its_layers_viewport)
{
    g_autoptr(Rig) rig =
        rig_new("actors = { ant = { sprite = 'block'; motion = { type = 'wander'; speed = 500; }; "
                "}; };" LAYERS("{ viewport = (300, 0, 100, 100); on_enter = 'spawn ant'; }"));
    for (int tenth = 0; tenth < 100; tenth++) {
        rig_run_to(rig, tenth / 10.0);
        assert_in_range(lrintf(rig_figure(rig, 0, 1).at.x), 10, 90);
    }
}

TEST(a_rider_stays_with_its_spawner_and_goes_with_it)
{
    g_autoptr(Rig) rig =
        rig_new("actors = { note = { motion = { type = 'ride'; }; animate = { dy = -30; }; "
                "on_enter = 'spawn pin'; };"
                "           pin = { motion = { type = 'ride'; }; }; };" LAYERS(
                    "{ at = (0, 100); motion = { type = 'fall'; velocity = (10, 0); };"
                    "  cues = ((1, 'spawn note'), (5, 'remove')); }"));
    rig_run_to(rig, 3);
    assert_at(rig_figure(rig, 0, 1), 30, 70);
    assert_at(rig_figure(rig, 0, 2), 30, 70);
    rig_run_to(rig, 5);
    assert_int_equal(rig_count(rig, 0), 0);
}

TEST(a_state_without_a_motion_flies_on)
{
    g_autoptr(Rig) rig = rig_new(
        LAYERS("{ at = (0, 0); states = { fly = { motion = { type = 'fall'; gravity = (0, 2); };"
               "  duration = 1; on_end = 'state hurt'; }; hurt = { duration = 1; on_end = 'state "
               "fly'; }; }; }"));
    rig_run_to(rig, 5);
    assert_at(rig_figure(rig, 0, 0), 0, 25);
}

#define MAP(camera)                                                                                \
    "{ name = 'town'; type = 'map'; cells = ('gg', 'gg'); cell = (1000, 1000);"                    \
    "  tiles = { g = 'dot'; }; camera = { " camera " }; }"

static void assert_camera_at(const Rig *rig, float x, float y)
{
    assert_near(layer_view_offset(&rig->snapshot.layers[0]).x, 400 - x);
    assert_near(layer_view_offset(&rig->snapshot.layers[0]).y, 300 - y);
}

TEST(a_camera_follows_to_the_edge_and_stays_when_its_subject_goes)
{
    g_autoptr(Rig) rig = rig_new(
        LAYERS(MAP("follow = 'hero';") ", { name = 'hero'; world = 'town'; at = (100, 1000);"
                                       "motion = { type = 'fall'; velocity = (100, 0); };"
                                       "cues = ((8, 'remove')); }"));
    assert_camera_at(rig, 400, 1000);
    rig_run_to(rig, 5);
    assert_camera_at(rig, 600, 1000);
    rig_run_to(rig, 20);
    assert_camera_at(rig, 900, 1000);
}

TEST(a_camera_takes_a_path_or_is_dragged)
{
    g_autoptr(Rig) touring = rig_new(LAYERS(MAP("path = ((500, 500), (900, 500)); speed = 100;")));
    rig_run_to(touring, 1);
    assert_camera_at(touring, 600, 500);

    g_autoptr(Rig) dragged = rig_new(LAYERS(MAP("drag = true;")));
    rig_press(dragged, 1, 400, 0);
    world_finger_move(dragged->world, 1, (Point){300, 900});
    rig_run_to(dragged, 1);
    assert_camera_at(dragged, 1100, 300);
}

TEST(high_detail_layers_can_be_shed_or_left_out)
{
    g_autoptr(Rig) rig =
        rig_new(LAYERS("{ sprite = 'dot'; detail = 'high'; }, { sprite = 'dot'; }"));
    assert_int_equal(rig->snapshot.figure_count, 2);
    world_shed_detail(rig->world, true);
    rig_run_to(rig, 1);
    assert_int_equal(rig->snapshot.figure_count, 1);

    g_autoptr(Rig) low = rig_new("stage = { detail = 'low'; }; scenes = { s = { layers = ("
                                 "{ sprite = 'dot'; detail = 'high'; }); }; };");
    assert_int_equal(world_status(low->world).object_count, 0);
}

TEST(a_contact_acts_once_on_both_sides_even_if_one_is_removed)
{
    g_autoptr(Rig) rig = rig_new(
        "actors = { wall = { sprite = 'block'; on_collide = { shot = ('add walls 1', 'remove'); "
        "ghost = 'add ghosts 1'; }; };"
        "  shot = { sprite = 'dot'; on_collide = { wall = ('add shots 1', 'remove'); }; };"
        "  ghost = { sprite = 'block'; }; };" LAYERS(
            "{ actor = 'wall'; at = (100, 100); },"
            "{ actor = 'ghost'; motion = { type = 'path'; points = ((0, 100), (200, 100)); speed = "
            "200; repeat = true; }; },"
            "{ actor = 'shot'; at = (100, 0); motion = { type = 'fall'; velocity = (0, 30); }; }"));
    rig_run_to(rig, 2.9);
    assert_int_equal(rig_counter(rig, "ghosts"), 3);
    assert_int_equal(rig_counter(rig, "shots"), 0);
    rig_run_to(rig, 10);
    assert_int_equal(rig_counter(rig, "walls"), 1);
    assert_int_equal(rig_counter(rig, "shots"), 1);
    assert_int_equal(rig_counter(rig, "ghosts"), 3);
}

static bool touches_ring(const char *keys)
{
    g_autofree char *text = g_strdup_printf(
        "actors = { hoop = { sprite = 'ring'; }; };" LAYERS(
            "{ actor = 'hoop'; at = (100, 100); }, { on_collide = { hoop = 'add n 1'; }; %s }"),
        keys);
    g_autoptr(Rig) rig = rig_new(text);
    rig_run_to(rig, 1);
    return rig_counter(rig, "n");
}

TEST(contacts_are_between_shapes_not_boxes)
{
    assert_false(touches_ring("sprite = 'dot'; at = (100, 100);"));
    assert_true(touches_ring("sprite = 'dot'; at = (110, 100);"));
    assert_true(
        touches_ring("sprite = 'dot'; at = (100, 100); hit = { shape = 'circle'; radius = 8; };"));
    assert_false(touches_ring("sprite = 'block'; at = (124, 124); animate = { angle = 45; };"));
    assert_true(touches_ring("sprite = 'block'; at = (127, 100); animate = { angle = 45; };"));
}

TEST(the_grid_finds_just_the_pairs_that_trying_them_all_does)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        g_autofree char *text = g_strdup_printf(
            "actors = { small = { sprite = 'block'; hit = { shape = 'circle'; radius = 7; };"
            "  on_collide = { small = 'add pairs 1'; large = 'add pairs 1'; }; };"
            "  large = { sprite = 'packet'; hit = { shape = 'circle'; radius = 45; }; }; };" LAYERS(
                "{ actor = 'small'; count = %d; area = (0, 0, 800, %d); }, { actor = 'large'; "
                "count = 9; }"),
            1 + (int)seed * 20, (int)seed * 30);
        g_autoptr(Rig) rig = rig_new_seeded(text, seed);
        rig_run_to(rig, 0.05);
        int pairs = 0;
        for (int i = 0; i < rig_count(rig, 0); i++) {
            for (int j = 0; j < rig->snapshot.figure_count; j++) {
                const Figure *const a = &rig->snapshot.figures[i], *const b =
                                                                       &rig->snapshot.figures[j];
                pairs += i != j &&
                         hypotf(a->at.x - b->at.x, a->at.y - b->at.y) < 7 + b->state->hit.radius;
            }
        }
        assert_int_equal(rig_counter(rig, "pairs"), pairs);
    }
}

#define BUSY                                                                                       \
    "actors = { bit = { sprite = 'dot'; duration = 0.7; on_end = 'remove';"                        \
    "    motion = { type = 'fall'; velocity = ((20, 90), 0); gravity = (0, 50); }; };"             \
    "  drop = { sprite = 'ring'; on_gone = 'add missed 1'; on_tap = ('burst bit 5', 'remove');"    \
    "    on_collide = { man = ('add wet 1', 'burst bit 3', 'remove'); }; };"                       \
    "  man = { sprite = 'walker'; every = (0.37, 'spawn bit'); }; };" LAYERS(                      \
        "{ type = 'crowd'; actor = 'man'; count = 6; interval = 0.13; },"                          \
        "{ type = 'rain'; actor = 'drop'; rate = 17; spin = (-90, 90); drift = (-50, 50); },"      \
        "{ sprite = 'block'; motion = { type = 'follow'; speed = 130; }; }")

static Rig *play_in_strides(uint64_t seed, uint32_t longest_stride_usec)
{
    Rig *const rig = rig_new_seeded(BUSY, seed);
    Random strides = {longest_stride_usec};
    int64_t now_usec = 0;
    for (int second = 1; second <= 8; second++) {
        while (now_usec < second * USEC_PER_SEC) {
            now_usec += 1 + random_below(&strides, longest_stride_usec);
            now_usec = MIN(now_usec, second * USEC_PER_SEC);
            rig_run_to(rig, usec_to_seconds(now_usec));
        }
        rig_press(rig, (uint32_t)second % 3, (float)second * 90, 100);
    }
    return rig;
}

TEST(how_often_a_world_is_looked_at_changes_nothing)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        g_autoptr(Rig) seldom = play_in_strides(seed, 900000);
        g_autoptr(Rig) often = play_in_strides(seed, 9000);
        assert_true(rig_counter(seldom, "wet") > 0);
        assert_int_equal(rig_counter(seldom, "wet"), rig_counter(often, "wet"));
        assert_int_equal(rig_counter(seldom, "missed"), rig_counter(often, "missed"));
        assert_int_equal(seldom->snapshot.figure_count, often->snapshot.figure_count);
        for (int i = 0; i < seldom->snapshot.figure_count; i++) {
            const Figure *const a = &seldom->snapshot.figures[i], *const b =
                                                                      &often->snapshot.figures[i];
            assert_true(a->id == b->id && a->frame == b->frame && a->mirrored == b->mirrored);
            assert_true(a->at.x == b->at.x && a->at.y == b->at.y && a->angle == b->angle);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_is_walked_at_its_speed_and_may_loop),
        cmocka_unit_test(a_follower_goes_to_the_newest_finger_and_stays_on_lifting),
        cmocka_unit_test(a_follower_that_a_tap_wakes_may_finish_its_trip),
        cmocka_unit_test(a_spawned_wanderer_keeps_to_its_layers_viewport),
        cmocka_unit_test(a_rider_stays_with_its_spawner_and_goes_with_it),
        cmocka_unit_test(a_state_without_a_motion_flies_on),
        cmocka_unit_test(a_camera_follows_to_the_edge_and_stays_when_its_subject_goes),
        cmocka_unit_test(a_camera_takes_a_path_or_is_dragged),
        cmocka_unit_test(high_detail_layers_can_be_shed_or_left_out),
        cmocka_unit_test(a_contact_acts_once_on_both_sides_even_if_one_is_removed),
        cmocka_unit_test(contacts_are_between_shapes_not_boxes),
        cmocka_unit_test(the_grid_finds_just_the_pairs_that_trying_them_all_does),
        cmocka_unit_test(how_often_a_world_is_looked_at_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
