/* The crowd with all its defaults, on its original stage. */
#include "rig.h"

#define CROWD(keys)                                                                                \
    "stage = { size = (800, 400); };"                                                              \
    "scenes = { s = { layers = ({ type = 'crowd'; sprite = 'walker'; " keys " }); }; };"

static bool find(const Rig *rig, uint64_t id, Figure *found)
{
    for (int i = 0; i < rig_count(rig, 0); i++) {
        *found = rig_figure(rig, 0, i);
        if (found->id == id)
            return true;
    }
    return false;
}

TEST(one_arrives_at_once_and_then_one_each_half_second)
{
    g_autoptr(Rig) rig = rig_new(CROWD(""));
    for (int arrived = 1; arrived <= 50; arrived++) {
        rig_run_to(rig, (arrived - 1) * 0.5);
        assert_int_equal(rig_count(rig, 0), arrived);
        rig_run_to(rig, arrived * 0.5 - 0.001);
        assert_int_equal(rig_count(rig, 0), arrived);
    }
}

TEST(an_arrival_fades_in_while_dropping_and_only_then_walks)
{
    g_autoptr(Rig) rig = rig_new(CROWD(""));
    const Figure first = rig_figure(rig, 0, 0);
    assert_near(first.alpha, 0);
    rig_run_to(rig, 0.125);
    assert_near(rig_figure(rig, 0, 0).alpha, 0.5);
    assert_at(rig_figure(rig, 0, 0), first.at.x, first.at.y + 5);
    assert_string_equal(rig_figure(rig, 0, 0).state->name, "arrive");
    rig_run_to(rig, 0.25);
    assert_near(rig_figure(rig, 0, 0).alpha, 1);
    assert_at(rig_figure(rig, 0, 0), first.at.x, first.at.y + 10);
    assert_string_equal(rig_figure(rig, 0, 0).state->name, "walk");
}

TEST(it_walks_at_40_facing_its_way_and_drifts_each_50_ms)
{
    g_autoptr(Rig) rig = rig_new(CROWD("interval = 1000;"));
    rig_run_to(rig, 0.25);
    Figure before = rig_figure(rig, 0, 0);
    int steady = 0, leftward = 0;
    for (int tick = 1; tick <= 6000; tick++) {
        rig_run_to(rig, 0.25 + tick * 0.01);
        const Figure now = rig_figure(rig, 0, 0);
        assert_near(fabsf(now.at.y - before.at.y), tick % 5 == 0);
        assert_true(fabsf(now.at.x - before.at.x) < 0.401);
        if (now.mirrored == before.mirrored && fabsf(now.at.x - before.at.x) > 0.399) {
            assert_int_equal(now.mirrored, now.at.x < before.at.x);
            steady++;
            leftward += now.mirrored;
        }
        before = now;
    }
    assert_true(steady > 5900);
    assert_in_range(leftward, 1000, 5000);
}

TEST(legs_last_from_1_to_2_and_a_half_seconds)
{
    /* Going any way, every new leg shows as a turn; the area is too large for an edge to matter. */
    g_autoptr(Rig) rig = rig_new(
        "scenes = { s = { layers = ({ sprite = 'dot'; at = (0, 0); motion = {"
        "type = 'wander'; directions = 'any'; area = (-9000, -9000, 18000, 18000); }; }); }; };");
    Point before = {0, 0}, heading = {0, 0};
    int shortest = INT_MAX, longest = 0;
    for (int tick = 1, turned = 0; tick <= 6000; tick++) {
        rig_run_to(rig, tick * 0.05);
        const Point at = rig_figure(rig, 0, 0).at;
        const Point way = {at.x - before.x, at.y - before.y};
        if (tick > 1 && hypotf(way.x - heading.x, way.y - heading.y) > 0.001 && tick > turned + 1) {
            shortest = MIN(shortest, tick - turned);
            longest = MAX(longest, tick - turned);
            turned = tick;
        }
        before = at;
        heading = way;
    }
    assert_in_range(shortest, 19, 22);
    assert_in_range(longest, 48, 51);
}

TEST(all_stay_wholly_inside_below_the_top_tenth_and_lower_ones_are_in_front)
{
    for (uint64_t seed = 0; seed < 3; seed++) {
        g_autoptr(Rig) rig = rig_new_seeded(CROWD(""), seed);
        for (int tick = 0; tick < 900; tick++) {
            rig_run_to(rig, tick * 0.07);
            for (int i = 0; i < rig_count(rig, 0); i++) {
                const Figure walker = rig_figure(rig, 0, i);
                const Figure behind = rig_figure(rig, 0, MAX(i - 1, 0));
                const float drop = g_str_equal(walker.state->name, "arrive") ? 10 : 0;
                assert_true(walker.at.x >= 24.5F && walker.at.x <= 775.5F);
                assert_true(walker.at.y - 83 >= 40 - drop && walker.at.y <= 400);
                assert_true(behind.at.y < walker.at.y ||
                            (behind.at.y == walker.at.y && behind.id <= walker.id));
            }
        }
    }
}

TEST(the_oldest_stops_topples_about_its_feet_and_goes)
{
    g_autoptr(Rig) rig = rig_new(CROWD(""));
    Figure start, halfway;
    rig_run_to(rig, 25);
    assert_int_equal(rig_count(rig, 0), 51);
    assert_true(find(rig, 1, &start));
    assert_string_equal(start.state->name, "leave");
    assert_near(start.state->anchor.y, 1);
    rig_run_to(rig, 25.25);
    assert_true(find(rig, 1, &halfway));
    assert_at(halfway, start.at.x, start.at.y);
    assert_near(halfway.angle, 45);
    assert_near(halfway.alpha, 0.5);
    rig_run_to(rig, 25.5);
    assert_false(find(rig, 1, &halfway));
}

TEST(nobody_arrives_while_one_leaves)
{
    g_autoptr(Rig) rig = rig_new(CROWD("count = 5; interval = 0.05;"));
    int most = 0;
    for (int tick = 0; tick < 1000; tick++) {
        int leaving = 0;
        rig_run_to(rig, tick * 0.01);
        for (int i = 0; i < rig_count(rig, 0); i++)
            leaving += g_str_equal(rig_figure(rig, 0, i).state->name, "leave");
        assert_int_equal(leaving, rig_count(rig, 0) == 6);
        most = MAX(most, rig_count(rig, 0));
    }
    assert_int_equal(most, 6);
}

TEST(the_walk_cycle_runs_on_through_arriving_and_leaving)
{
    g_autoptr(Rig) rig = rig_new(CROWD("count = 1;"));
    for (int picture = 0; picture < 16; picture++) {
        Figure first;
        rig_run_to(rig, 0.03 + picture * 0.06);
        assert_true(find(rig, 1, &first));
        assert_int_equal(first.frame, picture % 8);
    }
}

TEST(a_leaver_that_is_called_back_does_not_block_the_crowd)
{
    g_autoptr(Rig) rig = rig_new(CROWD("name = 'people'; count = 2;"));
    Figure first;
    rig_run_to(rig, 1.1);
    rig_send(rig, "state people walk");
    rig_run_to(rig, 2.1);
    assert_false(find(rig, 1, &first));
    assert_true(find(rig, 4, &first));
}

TEST(a_filled_crowd_starts_whole_walking_and_out_of_step)
{
    g_autoptr(Rig) rig = rig_new(CROWD("filled = true;"));
    unsigned frames_seen = 0;
    assert_int_equal(rig_count(rig, 0), 50);
    for (int i = 0; i < 50; i++) {
        assert_string_equal(rig_figure(rig, 0, i).state->name, "walk");
        frames_seen |= 1U << rig_figure(rig, 0, i).frame;
    }
    assert_int_equal(frames_seen, 0xff);
}

TEST(panels_play_side_by_side_each_with_its_own_origin)
{
    g_autoptr(Rig) rig =
        rig_new("stage = { size = (1600, 400); }; scenes = { s = { layers = ("
                "{ type = 'crowd'; sprite = 'walker'; viewport = (0, 0, 800, 400); },"
                "{ type = 'crowd'; sprite = 'walker'; viewport = (800, 0, 800, 400); }); }; };");
    rig_run_to(rig, 10);
    for (int layer = 0; layer < 2; layer++) {
        assert_int_equal(rig_count(rig, layer), 21);
        assert_near(layer_view_offset(&rig->snapshot.layers[layer]).x, 800 * layer);
        for (int i = 0; i < 21; i++)
            assert_in_range(rig_figure(rig, layer, i).at.x, 24, 776);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_arrives_at_once_and_then_one_each_half_second),
        cmocka_unit_test(an_arrival_fades_in_while_dropping_and_only_then_walks),
        cmocka_unit_test(it_walks_at_40_facing_its_way_and_drifts_each_50_ms),
        cmocka_unit_test(legs_last_from_1_to_2_and_a_half_seconds),
        cmocka_unit_test(all_stay_wholly_inside_below_the_top_tenth_and_lower_ones_are_in_front),
        cmocka_unit_test(the_oldest_stops_topples_about_its_feet_and_goes),
        cmocka_unit_test(nobody_arrives_while_one_leaves),
        cmocka_unit_test(the_walk_cycle_runs_on_through_arriving_and_leaving),
        cmocka_unit_test(a_leaver_that_is_called_back_does_not_block_the_crowd),
        cmocka_unit_test(a_filled_crowd_starts_whole_walking_and_out_of_step),
        cmocka_unit_test(panels_play_side_by_side_each_with_its_own_origin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
