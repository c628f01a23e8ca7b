/* The pairs template, played by someone who can see through the cards. */
#include "take.h"

#define PAIRS take_template("pairs")
#define CARDS 18

static const char *const animals[] = {"Fox",  "Panda",   "Frog",  "Owl",   "Cat",    "Pig",
                                      "Lion", "Penguin", "Koala", "Tiger", "Rabbit", "Monkey"};

/* Each pair's cards are together. */
static void find_cards(const Take *take, Point cards[CARDS])
{
    int count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(animals); i++) {
        TakeObject card;
        for (int copy = 0; (card = take_object_saying(take, animals[i], copy)).id; copy++) {
            assert_true(copy < 2 && count < CARDS && copy == count % 2);
            assert_string_equal(card.state, "down");
            cards[count++] = (Point){(float)card.x, (float)card.y};
        }
    }
    assert_int_equal(count, CARDS);
}

static void add_tap(GString *options, double time, Point at)
{
    g_string_append_printf(options, " --tap %g,%g,%g", time, at.x, at.y);
}

TEST(a_miss_turns_back_and_all_pairs_win_a_fresh_deal)
{
    Point cards[CARDS] = {0}, next_cards[CARDS] = {0};
    find_cards(take_play(PAIRS, "--at 0"), cards);
    g_autoptr(GString) taps = g_string_new(NULL);
    /* Neither the same card again nor a third one counts. */
    add_tap(taps, 1, cards[0]);
    add_tap(taps, 1.25, cards[0]);
    add_tap(taps, 1.5, cards[2]);
    add_tap(taps, 1.75, cards[1]);
    const Take *const missed = take_play(PAIRS, "%s --fps 4 --at 3", taps->str);
    find_cards(missed, next_cards);
    assert_int_equal(take_counter(missed, "turns"), 1);

    for (int i = 0; i < CARDS; i++)
        add_tap(taps, 3 + i * 0.5, cards[i]);
    assert_int_equal(
        take_count_text(take_play(PAIRS, "%s --fps 4 --at 13", taps->str), "In 10 turns"), 1);
    g_string_append(taps, " --at 21");
    const Take *const again = take_play(PAIRS, "%s --fps 4", taps->str);
    assert_string_equal(take_route(again), "game won game");
    find_cards(again, next_cards);
    assert_memory_not_equal(cards, next_cards, sizeof cards);
    take_assert_same_at_any_rate(PAIRS, taps->str);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_miss_turns_back_and_all_pairs_win_a_fresh_deal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
