/* Seeded mixtures of honest play and of faulty panels, as the contacts that a decoder would give.
 */
#include "../support/support.h"

#include <string.h>

#include "base/random.h"
#include "input/filter.h"

#define MSEC USEC_PER_MSEC
#define SECONDS USEC_PER_SEC
#define SEEDS 25

/* What a panel will report, in any order, and then what the filter made of it. */
typedef struct {
    uint64_t seed;
    Random random;
    Sensor sensor;
    GArray *contacts, *touches;
    int64_t now_usec, longest_wait_usec; /* from a landing to its being passed on */
    const char *ignored;                 /* as of the last contact */
} Trial;

static void trial_finish(Trial *trial)
{
    g_array_unref(trial->contacts);
    g_array_unref(trial->touches);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_finish)

static Trial trial_new(uint64_t seed, Sensor sensor)
{
    return (Trial){.seed = seed,
                   .random = {seed},
                   .sensor = sensor,
                   .contacts = g_array_new(false, false, sizeof(Touch)),
                   .touches = g_array_new(false, false, sizeof(Touch))};
}

#define expect(trial, condition)                                                                   \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("seed %d, %d landings: %s", (int)(trial).seed, landings(&(trial), 0),         \
                     #condition);                                                                  \
    } while (0)

static int64_t msec_between(Trial *trial, float low, float high)
{
    return (int64_t)(random_in(&trial->random, (Range){low, high}) * MSEC);
}

static Point near(Trial *trial, Point at, float reach)
{
    const Range range = {-reach, reach};
    const float x = at.x + random_in(&trial->random, range);
    return (Point){x, at.y + random_in(&trial->random, range)};
}

static Point anywhere(Trial *trial)
{
    return near(trial, (Point){0.5F, 0.5F}, 0.3F);
}

static void add(Trial *trial, TouchPhase phase, uint32_t slot, Point at, int64_t time_usec)
{
    const Touch touch = {.phase = phase, .finger = slot, .at = at, .time_usec = time_usec};
    g_array_append_val(trial->contacts, touch);
}

/* With no sample but the first. Returns when it lifts. */
static int64_t add_press(Trial *trial, uint32_t slot, Point at, int64_t time_usec,
                         int64_t length_usec)
{
    add(trial, TOUCH_DOWN, slot, at, time_usec);
    add(trial, TOUCH_UP, slot, at, time_usec + length_usec);
    return time_usec + length_usec;
}

static int compare_times(const void *a, const void *b)
{
    const int64_t difference = ((const Touch *)a)->time_usec - ((const Touch *)b)->time_usec;
    return (difference > 0) - (difference < 0);
}

static void collect(void *data, const Touch *touch)
{
    Trial *const trial = data;
    g_array_append_vals(trial->touches, touch, 1);
    if (touch->phase == TOUCH_DOWN)
        trial->longest_wait_usec =
            MAX(trial->longest_wait_usec, trial->now_usec - touch->time_usec);
}

static void wake_until(Trial *trial, TouchFilter *filter, int64_t end_usec)
{
    for (int64_t due_usec; (due_usec = touch_filter_deadline_usec(filter)) < end_usec;) {
        trial->now_usec = MAX(trial->now_usec, due_usec);
        touch_filter_advance(filter, due_usec);
        assert_true(touch_filter_deadline_usec(filter) > due_usec);
    }
}

/* A live filter is woken when it asks; one that reads a recording is not. */
static void run(Trial *trial, bool is_live)
{
    g_autoptr(TouchFilter) filter = touch_filter_new("Panel", trial->sensor, 0, collect, trial);
    g_array_set_size(trial->touches, 0);
    trial->now_usec = trial->longest_wait_usec = 0;
    for (unsigned i = 0; i < trial->contacts->len; i++) {
        const Touch *const contact = &g_array_index(trial->contacts, Touch, i);
        if (is_live)
            wake_until(trial, filter, contact->time_usec);
        trial->now_usec = contact->time_usec;
        touch_filter_put(filter, contact);
    }
    if (is_live)
        wake_until(trial, filter, USEC_NEVER);
    touch_filter_advance(filter, USEC_NEVER);
    g_auto(GStrv) spots = touch_filter_ignored(filter, trial->now_usec);
    g_autofree char *ignored = g_strjoinv("; ", spots);
    trial->ignored = g_intern_string(ignored);
}

static const Touch *touch_at(const Trial *trial, int index)
{
    return &g_array_index(trial->touches, Touch,
                          index < 0 ? (int)trial->touches->len + index : index);
}

/* Both ways must give the same touches, in order, with each finger landing before it lifts. */
static void play(Trial *trial)
{
    g_array_sort(trial->contacts, compare_times);
    run(trial, false);
    g_autoptr(GArray) recorded = g_array_copy(trial->touches);
    run(trial, true);
    assert_int_equal(trial->touches->len, recorded->len);
    bool down[FILTER_MAX_CONTACTS] = {0};
    for (int i = 0; i < (int)recorded->len; i++) {
        const Touch *const touch = touch_at(trial, i);
        const Touch *const same = &g_array_index(recorded, Touch, i);
        assert_true(touch->phase == same->phase && touch->finger == same->finger &&
                    touch->time_usec == same->time_usec && !point_distance(touch->at, same->at));
        assert_true(i == 0 || touch->time_usec >= touch[-1].time_usec);
        assert_int_equal(down[touch->finger], touch->phase != TOUCH_DOWN);
        down[touch->finger] = touch->phase != TOUCH_UP;
    }
    assert_null(memchr(down, true, sizeof down));
}

static int landings(const Trial *trial, int64_t from_usec)
{
    int count = 0;
    for (int i = 0; i < (int)trial->touches->len; i++)
        count +=
            touch_at(trial, i)->phase == TOUCH_DOWN && touch_at(trial, i)->time_usec >= from_usec;
    return count;
}

static bool all_within(const Trial *trial, Point at, float reach)
{
    for (int i = 0; i < (int)trial->touches->len; i++) {
        if (point_distance(touch_at(trial, i)->at, at) > reach)
            return false;
    }
    return true;
}

TEST(drumming_on_one_button_all_counts)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        g_auto(Trial) trial = trial_new(seed, (Sensor)(seed % 3));
        /* From a wall-sized screen to a small one. */
        const float scatter = random_in(&trial.random, (Range){0.003F, 0.03F});
        const Point button = anywhere(&trial);
        int64_t time_usec = 0;
        for (int tap = 1; tap <= 2000; tap++) {
            time_usec = add_press(&trial, 0, near(&trial, button, scatter), time_usec,
                                  msec_between(&trial, 40, 80));
            time_usec += tap % 500 ? msec_between(&trial, 50, 80) : 15 * SECONDS;
        }
        play(&trial);
        expect(trial, landings(&trial, 0) == 2000 && !*trial.ignored);
        expect(trial,
               trial.longest_wait_usec <= (trial.sensor == SENSOR_RESISTIVE ? 90 * MSEC : 0));
    }
}

TEST(a_day_of_visitors_on_a_few_buttons_all_counts)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        g_auto(Trial) trial = trial_new(seed, SENSOR_MULTI_TOUCH);
        const Point buttons[] = {anywhere(&trial), anywhere(&trial)};
        int64_t time_usec = 0;
        for (int tap = 0; tap < 3000; tap++) {
            const bool is_graze = random_below(&trial.random, 30) == 0;
            time_usec = add_press(&trial, 0, near(&trial, buttons[tap % 7 == 0], 0.025F), time_usec,
                                  is_graze ? 17 * MSEC : msec_between(&trial, 50, 400));
            time_usec += msec_between(&trial, 60, 20000);
        }
        play(&trial);
        expect(trial, landings(&trial, 0) == 3000 && trial.longest_wait_usec == 0);
    }
}

TEST(double_taps_and_two_fingers_in_turn_are_not_bounces)
{
    g_auto(Trial) trial = trial_new(0, SENSOR_MULTI_TOUCH);
    const Point left = {0.4F, 0.5F}, right = {0.45F, 0.5F};
    add_press(&trial, 0, left, 0, 50 * MSEC);
    add_press(&trial, 0, left, 95 * MSEC, 50 * MSEC);
    add_press(&trial, 0, right, 150 * MSEC, 50 * MSEC);
    add_press(&trial, 0, left, 205 * MSEC, 50 * MSEC);
    play(&trial);
    expect(trial, landings(&trial, 0) == 4);
}

/* It may open at any moment, and close again in another slot. Returns when it lifts. */
static int64_t add_bouncing_press(Trial *trial, uint32_t first_slot, Point at, int64_t time_usec)
{
    for (uint32_t left = 2 + random_below(&trial->random, 4); left; left--) {
        const uint32_t slot =
            first_slot +
            (trial->sensor == SENSOR_MULTI_TOUCH ? random_below(&trial->random, 2) : 0);
        time_usec =
            add_press(trial, slot, near(trial, at, 0.005F), time_usec, msec_between(trial, 1, 90));
        time_usec += left > 1 ? msec_between(trial, 1, 39) : 0;
    }
    return time_usec;
}

TEST(a_press_that_bounces_is_one_press)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        g_auto(Trial) trial = trial_new(seed, (Sensor)(seed % 3));
        const int hands = trial.sensor == SENSOR_MULTI_TOUCH ? 2 : 1;
        for (int hand = 0; hand < hands; hand++) {
            const Point button = {0.3F + 0.4F * (float)hand, 0.5F};
            int64_t time_usec = 0;
            for (int tap = 0; tap < 100; tap++)
                time_usec =
                    add_bouncing_press(&trial, 2 * hand, near(&trial, button, 0.03F), time_usec) +
                    msec_between(&trial, 45, 500);
        }
        play(&trial);
        expect(trial, landings(&trial, 0) == 100 * hands);
    }
}

TEST(a_drag_that_drops_out_stays_one_finger)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        g_auto(Trial) trial = trial_new(seed, (Sensor)(seed % 3));
        const int steps = 25 + (int)random_below(&trial.random, 100), gap = steps / 2;
        for (int step = 0; step <= steps; step++) {
            const Point at = {0.1F + 0.8F * (float)step / (float)steps, 0.5F};
            if (step <= gap || step >= gap + 3)
                add(&trial,
                    step == 0 || step == gap + 3   ? TOUCH_DOWN
                    : step == gap || step == steps ? TOUCH_UP
                                                   : TOUCH_MOVE,
                    0, at, step * 10 * MSEC);
        }
        play(&trial);
        expect(trial, landings(&trial, 0) == 1 && touch_at(&trial, -1)->at.x > 0.85F);
    }
}

/* Its first samples, one in the middle and its last may each be far off. */
static int64_t add_resistive_contact(Trial *trial, Point at, int64_t time_usec, int64_t period_usec)
{
    const int light = 1 + (int)random_below(&trial->random, 2), count = 8;
    const Point way = point_from_angle(random_in(&trial->random, (Range){0, 360}));
    for (int i = 0; i < count; i++, time_usec += period_usec) {
        const bool is_spike = (i == 4 || i == count - 1) && random_below(&trial->random, 2);
        const float error = i < light ? 0.2F / (float)(i + 1) : is_spike ? 0.15F : 0;
        add(trial, i ? TOUCH_MOVE : TOUCH_DOWN, 0,
            near(trial, (Point){at.x + way.x * error, at.y + way.y * error}, 0.003F), time_usec);
    }
    add(trial, TOUCH_UP, 0, at, time_usec);
    return time_usec;
}

TEST(a_resistive_panels_light_samples_place_nothing)
{
    for (uint64_t seed = 0; seed < 8 * SEEDS; seed++) {
        g_auto(Trial) trial = trial_new(seed, SENSOR_RESISTIVE);
        const Point at = anywhere(&trial);
        const int64_t period_usec = msec_between(&trial, 2, 20);
        int64_t time_usec = add_resistive_contact(&trial, at, 0, period_usec);
        if (seed % 2)
            add_resistive_contact(&trial, at, time_usec + msec_between(&trial, 5, 35), period_usec);
        play(&trial);
        expect(trial, landings(&trial, 0) == 1 && all_within(&trial, at, 0.01F));
        expect(trial, touch_at(&trial, 0)->time_usec == 0);
        expect(trial, trial.longest_wait_usec <= 3 * period_usec);
    }
}

TEST(a_fast_stroke_on_a_resistive_panel_is_followed)
{
    g_auto(Trial) trial = trial_new(0, SENSOR_RESISTIVE);
    for (int step = 0; step <= 16; step++)
        add(&trial, step ? TOUCH_MOVE : TOUCH_DOWN, 0, (Point){0.1F + 0.05F * (float)step, 0.5F},
            step * 10 * MSEC);
    add(&trial, TOUCH_UP, 0, (Point){0.9F, 0.5F}, 170 * MSEC);
    play(&trial);
    expect(trial, landings(&trial, 0) == 1 && touch_at(&trial, 0)->at.x < 0.21F);
    expect(trial, touch_at(&trial, -1)->at.x > 0.84F);
}

TEST(a_finger_held_still_stays_down)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        g_auto(Trial) trial = trial_new(seed, (Sensor)(seed % 3));
        const Point at = anywhere(&trial);
        const bool trembles = seed % 2;
        const int64_t length_usec = (trembles ? 280 : 85) * SECONDS;
        add_press(&trial, 0, at, 0, length_usec);
        for (int64_t time_usec = 1; trembles && time_usec < length_usec; time_usec += SECONDS)
            add(&trial, TOUCH_MOVE, 0, near(&trial, at, 0.003F), time_usec);
        play(&trial);
        expect(trial, landings(&trial, 0) == 1 && !touch_at(&trial, -1)->cancelled);
        expect(trial, touch_at(&trial, -1)->time_usec == length_usec);
    }
}

TEST(a_stuck_contact_stops_counting_however_it_sticks)
{
    const Point at = {0.25F, 0.75F};
    for (uint64_t seed = 0; seed < 9; seed++) {
        g_auto(Trial) trial = trial_new(seed, (Sensor)(seed % 3));
        const bool trembles = seed / 3 == 1, flickers = seed / 3 == 2;
        add(&trial, TOUCH_DOWN, 0, at, 0);
        for (int64_t time_usec = SECONDS; time_usec < 1000 * SECONDS; time_usec += SECONDS) {
            if (trembles)
                add(&trial, TOUCH_MOVE, 0, near(&trial, at, 0.003F), time_usec);
            if (flickers) {
                add(&trial, TOUCH_UP, 0, at, time_usec);
                add(&trial, TOUCH_DOWN, 0, at, time_usec + 20 * MSEC);
            }
        }
        play(&trial);
        expect(trial, landings(&trial, 0) == 1 && touch_at(&trial, -1)->cancelled);
        expect(trial, touch_at(&trial, -1)->time_usec <= (seed < 3 ? 90 : 301) * SECONDS);
        assert_string_equal(trial.ignored, "a stuck contact 25% across and 75% down the panel");

        /* On a panel of one contact, the next visitor only moves it. */
        add(&trial, TOUCH_MOVE, 0, (Point){0.6F, 0.2F}, 2000 * SECONDS);
        add(&trial, TOUCH_UP, 0, (Point){0.6F, 0.2F}, 2000 * SECONDS + 90 * MSEC);
        play(&trial);
        expect(trial, landings(&trial, 2000 * SECONDS) == 1 && !*trial.ignored);
    }
}

typedef struct {
    float period_msec, period_jitter, length_msec, scatter;
    int most_taps;
} Ghost;

static const Ghost ghosts[] = {
    {12864, 0, 0, 0, 3},
    {200, 0, 20, 0.001F, 3},
    {600000, 0, 10, 0, 3},
    {5000, 0.9F, 17, 0, 8},
    {300, 0.5F, 10, 0.005F, 16},
    {200, 0, 60, 0, 65},
    {200, 0.005F, 100, 0.002F, 65},
    {12864, 0, 80, 0, 65},
    {2000, 0.9F, 80, 0, 151},
    {200, 0, 60, 0.005F, 620},
    {200, 0.3F, 60, 0.005F, 1201},
    {60000, 0.2F, 30000, 0, 22},
};

/* Returns when it ends. */
static int64_t add_ghost(Trial *trial, uint32_t slot, const Ghost *ghost, Point at,
                         int64_t time_usec)
{
    for (int i = 0; i < 100 + 2 * ghost->most_taps; i++) {
        add_press(trial, slot, near(trial, at, ghost->scatter), time_usec,
                  (int64_t)ghost->length_msec * MSEC);
        time_usec += msec_between(trial, ghost->period_msec * (1 - ghost->period_jitter),
                                  ghost->period_msec * (1 + ghost->period_jitter));
    }
    return time_usec;
}

TEST(a_spot_with_phantoms_is_ignored_until_it_goes_quiet)
{
    const Point at = {0.3F, 0.6F};
    for (uint64_t seed = 0; seed < 3 * G_N_ELEMENTS(ghosts); seed++) {
        g_auto(Trial) trial = trial_new(seed, (Sensor)(seed % 3));
        const Ghost *const ghost = &ghosts[seed / 3];
        const int64_t end_usec = add_ghost(&trial, 0, ghost, at, 0);
        play(&trial);
        expect(trial, landings(&trial, 0) <= ghost->most_taps);
        assert_string_equal(trial.ignored, "phantom touches 30% across and 60% down the panel");

        const int64_t quiet_usec =
            CLAMP(12 * (int64_t)ghost->period_msec * MSEC, 61 * SECONDS, 3601 * SECONDS);
        add_press(&trial, 0, at, end_usec + quiet_usec, (int64_t)ghost->length_msec * MSEC);
        play(&trial);
        expect(trial, landings(&trial, end_usec) == 1 && !*trial.ignored);
    }
}

TEST(visitors_play_on_beside_phantoms)
{
    for (uint64_t seed = 0; seed < G_N_ELEMENTS(ghosts); seed++) {
        g_auto(Trial) trial = trial_new(seed, SENSOR_MULTI_TOUCH);
        const int64_t end_usec = add_ghost(&trial, 1, &ghosts[seed], (Point){0.1F, 0.1F}, 0);
        add_ghost(&trial, 2, &ghosts[seed], (Point){0.9F, 0.1F}, 0);
        int taps = 0;
        int64_t time_usec = 0;
        for (; time_usec < end_usec && taps < 3000; taps++)
            time_usec = add_press(&trial, 0, anywhere(&trial), time_usec, 70 * MSEC) + 90 * MSEC;
        play(&trial);
        int counted = 0;
        for (int i = 0; i < (int)trial.touches->len; i++)
            counted +=
                touch_at(&trial, i)->phase == TOUCH_DOWN && touch_at(&trial, i)->at.y > 0.15F;
        expect(trial, counted == taps);
        expect(trial, landings(&trial, time_usec) <= 2 * ghosts[seed].most_taps);
        assert_contains(trial.ignored, "10% across");
        assert_contains(trial.ignored, "90% across");
    }
}

TEST(a_finger_counts_on_the_very_spot_of_a_brief_phantom)
{
    g_auto(Trial) trial = trial_new(0, SENSOR_MULTI_TOUCH);
    const Point at = {0.5F, 0.5F};
    add_ghost(&trial, 0, &ghosts[0], at, 0);
    add_press(&trial, 0, at, 500 * SECONDS, 60 * MSEC);
    play(&trial);
    expect(trial, landings(&trial, 100 * SECONDS) == 1 && trial.longest_wait_usec == 32 * MSEC);
}

TEST(noise_all_over_a_panel_leaves_only_the_fingers)
{
    for (uint64_t seed = 0; seed < 5; seed++) {
        g_auto(Trial) trial = trial_new(seed, SENSOR_MULTI_TOUCH);
        for (int64_t time_usec = 0; time_usec < 300 * SECONDS;
             time_usec += msec_between(&trial, 70, 400))
            add_press(&trial, 1, anywhere(&trial), time_usec, msec_between(&trial, 0, 25));
        for (int tap = 0; tap < 50; tap++)
            add_press(&trial, 0, near(&trial, (Point){0.9F, 0.9F}, 0.03F), (100 + tap) * SECONDS,
                      70 * MSEC);
        play(&trial);
        expect(trial, landings(&trial, 100 * SECONDS) == 50);
        assert_contains(trial.ignored, "all over the panel");
    }
}

TEST(any_contacts_give_well_formed_touches)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        g_auto(Trial) trial = trial_new(seed, (Sensor)(seed % 3));
        const uint32_t slots = trial.sensor != SENSOR_MULTI_TOUCH ? 1
                               : seed % 2                         ? 3
                                                                  : FILTER_MAX_CONTACTS;
        const float longest_gap_msec = (const float[]){0.01F, 30, 100, 100000}[seed % 4];
        bool down[FILTER_MAX_CONTACTS] = {0};
        int64_t time_usec = 0;
        for (int i = 0; i < 2000; i++) {
            const uint32_t slot = random_below(&trial.random, slots);
            const TouchPhase phase =
                !down[slot] ? TOUCH_DOWN : TOUCH_MOVE + random_below(&trial.random, 2);
            time_usec += 1 + msec_between(&trial, 0, longest_gap_msec);
            add(&trial, phase, slot, near(&trial, (Point){0.5F, 0.5F}, seed % 5 ? 0.4F : 0.03F),
                time_usec);
            down[slot] = phase != TOUCH_UP;
        }
        play(&trial);
        expect(trial, landings(&trial, 0) > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drumming_on_one_button_all_counts),
        cmocka_unit_test(a_day_of_visitors_on_a_few_buttons_all_counts),
        cmocka_unit_test(double_taps_and_two_fingers_in_turn_are_not_bounces),
        cmocka_unit_test(a_press_that_bounces_is_one_press),
        cmocka_unit_test(a_drag_that_drops_out_stays_one_finger),
        cmocka_unit_test(a_resistive_panels_light_samples_place_nothing),
        cmocka_unit_test(a_fast_stroke_on_a_resistive_panel_is_followed),
        cmocka_unit_test(a_finger_held_still_stays_down),
        cmocka_unit_test(a_stuck_contact_stops_counting_however_it_sticks),
        cmocka_unit_test(a_spot_with_phantoms_is_ignored_until_it_goes_quiet),
        cmocka_unit_test(visitors_play_on_beside_phantoms),
        cmocka_unit_test(a_finger_counts_on_the_very_spot_of_a_brief_phantom),
        cmocka_unit_test(noise_all_over_a_panel_leaves_only_the_fingers),
        cmocka_unit_test(any_contacts_give_well_formed_touches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
