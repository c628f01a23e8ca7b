/* The daemon's states, and how long a change waits for a visitor. */
#include "../support/support.h"

#include "base/clock.h"
#include "daemon/patience.h"
#include "daemon/state.h"

TEST(a_day_goes_through_its_states)
{
    static const struct {
        Conditions conditions;
        DaemonState next;
    } day[] = {
        {{.open = true}, STATE_BROKEN},
        {{.open = true, .has_show = true}, STATE_PLAYING},
        {{.has_show = true, .has_visitor = true}, STATE_CLOSING},
        {{.has_show = true, .has_visitor = true}, STATE_CLOSING},
        {{.open = true, .has_show = true, .has_visitor = true}, STATE_PLAYING},
        {{.has_show = true, .has_visitor = true}, STATE_CLOSING},
        {{.has_show = true}, STATE_CLOSED},
        /* A prize drawn at night lights nothing up, and nor does a show that breaks. */
        {{.has_show = true, .has_visitor = true}, STATE_CLOSED},
        {{.has_show = false}, STATE_CLOSED},
        {{.has_show = true, .calibrating = true}, STATE_CALIBRATING},
        {{.has_show = true, .has_visitor = true}, STATE_CLOSED},
        {{.open = true}, STATE_BROKEN},
        {{.calibrating = true, .stopping = true}, STATE_STOPPING},
        {{.open = true, .has_show = true}, STATE_STOPPING},
    };
    DaemonState now = STATE_STARTING;
    for (size_t i = 0; i < G_N_ELEMENTS(day); i++) {
        now = state_next(now, day[i].conditions);
        if (now != day[i].next)
            fail_msg("step %zu leads to state %d, not %d", i, now, day[i].next);
    }
}

TEST(a_show_is_never_played_unless_there_is_one_and_it_may_be)
{
    for (DaemonState from = STATE_STARTING; from <= STATE_STOPPING; from++) {
        for (int bits = 0; bits < 64; bits++) {
            const Conditions given = {bits & 1, bits & 2, bits & 4, bits & 8, bits & 16, bits & 32};
            const DaemonState next = state_next(from, given);
            assert_int_equal(state_next(next, given), next);
            if (!state_plays_show(next))
                continue;
            assert_true(given.has_show && !given.calibrating && !given.stopping);
            assert_true(given.open || (given.has_visitor && state_plays_show(from)));
        }
    }
}

static bool holds(PlayerEngagement engagement, int prize_seconds, int now_seconds)
{
    return patience_holds(engagement, 0, prize_seconds * USEC_PER_SEC, now_seconds * USEC_PER_SEC);
}

TEST(a_round_gets_a_minute_and_a_late_prize_another)
{
    assert_false(holds(PLAYER_FREE, 0, 0));
    assert_true(holds(PLAYER_IN_ROUND, -1000, 59));
    assert_false(holds(PLAYER_IN_ROUND, -1000, 60));
    assert_true(holds(PLAYER_IN_ROUND, 59, 118));
    assert_false(holds(PLAYER_IN_ROUND, 59, 119));
    assert_false(holds(PLAYER_IN_ROUND, 119, 120));
    assert_true(holds(PLAYER_DRAWING_PRIZE, 0, 1000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_day_goes_through_its_states),
        cmocka_unit_test(a_show_is_never_played_unless_there_is_one_and_it_may_be),
        cmocka_unit_test(a_round_gets_a_minute_and_a_late_prize_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
