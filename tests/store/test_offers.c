/* No edit refills a prize, and none that is plain is refused. */
#include "shop.h"

#define POOL(name, entries) name " = (" entries ", { name = 'nothing'; weight = 0; });"
#define PRIZE(name) "{ name = '" name "'; stock = 3; }"
#define LABELLED(name, label) "{ name = '" name "'; label = '" label "'; stock = 3; }"
#define LUCKY(entries) POOL("lucky", entries)
#define NONE(pool) pool " = ({ name = 'nothing'; });"
#define HELD_BACK (-1)

typedef struct {
    const char *pools;
    int won; /* from all of its pools, until they run out */
} Edit;

static Show *load(const char *pools)
{
    g_autofree char *text = g_strdelimit(g_strdup(pools), "'", '"');
    return shop_show(text);
}

static void play(const Edit *edits)
{
    g_autoptr(Store) store = store_new(NULL, STORE_CREATE);
    for (const Edit *edit = edits; edit->pools; edit++) {
        g_autoptr(Show) show = load(edit->pools);
        g_autoptr(Problems) doubts = problems_new();
        store_vet_pools(store, show, doubts);
        assert_int_equal(shop_set_pools(store, show), doubts->len);
        int won = 0;
        for (DrawRequest request = {show, .now = SHOP_NOON}; request.pool < show->pool_count;) {
            Win win;
            assert_true(store_draw(store, &request, &win, NULL));
            if (win.prize == show->pools[request.pool].fallback)
                request.pool++;
            else
                assert_in_range(++won, 1, 100);
        }
        if (won != MAX(edit->won, 0) || (doubts->len > 0) != (edit->won == HELD_BACK))
            fail_msg("%d were won, with %u doubts, from %s", won, doubts->len, edit->pools);
    }
}

#define PLAY(...) play((const Edit[]){__VA_ARGS__, {0}})

TEST(a_prize_is_its_name_in_any_pool_and_any_case)
{
    PLAY({LUCKY(PRIZE("coffee")), 3}, {NONE("lucky"), 0}, {NONE("spring"), 0},
         {POOL("spring", PRIZE("coffee")), 0}, {NONE("spring"), 0},
         {POOL("spring", LABELLED("Coffee ", "Hot")), 0},
         {LUCKY("{ name = 'coffee'; stock = 1; }"), 0},
         {LUCKY("{ name = 'coffee'; stock = 4; }"), 1});
    PLAY({LUCKY(PRIZE("caf\u00e9")), 3}, {POOL("b", LABELLED("CAFE\u0301", "Hot")), 0});
}

TEST(pools_share_a_prize_and_its_strictest_limits)
{
    PLAY({POOL("kids", PRIZE("coffee")) POOL("adults", PRIZE("Coffee")), 3},
         {POOL("all", PRIZE("coffee")), 0});
    PLAY({LUCKY(PRIZE("coffee")), 3}, {LUCKY(PRIZE("coffee")) POOL("copy", PRIZE("coffee")), 0},
         {POOL("copy", PRIZE("coffee")), 0});
    PLAY({POOL("a", "{ name = 'tv'; }") POOL("b", "{ name = 'tv'; stock = 9; }")
              POOL("c", "{ name = 'tv'; per_day = 2; }"),
          2});
}

TEST(a_rename_keeps_the_wins)
{
    PLAY({LUCKY(LABELLED("coffee", "Hot")), 3}, {LUCKY(LABELLED("latte", "Hot")), 0},
         {POOL("spring", LABELLED("mocha", "Hot")), 0}, {LUCKY(LABELLED("coffee", "Warm")), 0},
         {LUCKY("{ name = 'brew'; was = 'Latte'; stock = 3; }"), 0});
    /* Onto a name that has wins of its own. */
    PLAY({LUCKY("{ name = 'tea'; stock = 1; }"), 1}, {LUCKY(LABELLED("coffee", "Hot")), 3},
         {LUCKY("{ name = 'tea'; label = 'Hot'; stock = 5; }"), 1});
}

TEST(a_new_name_and_label_start_from_zero)
{
    PLAY({LUCKY(PRIZE("coffee")), 3}, {LUCKY(PRIZE("tea")), 3},
         {LUCKY(LABELLED("coffee2", "A large coffee")), 3},
         {LUCKY(LABELLED("off10", "10% off")), 3}, {LUCKY(LABELLED("off20", "20% off")), 3},
         {LUCKY(LABELLED("off20", "20% off") "," LABELLED("more20", "20% off")), 3});
}

TEST(what_might_be_a_rename_is_held_back_until_it_is_settled)
{
    PLAY({LUCKY(PRIZE("cofee")), 3}, {LUCKY(PRIZE("coffee")), HELD_BACK},
         {POOL("b", PRIZE("coffee")), HELD_BACK}, {LUCKY(PRIZE("free-cofee")), HELD_BACK},
         {LUCKY("{ name = 'coffee'; was = 'cofee'; stock = 4; }"), 1}, {LUCKY(PRIZE("coffee")), 0});
    PLAY({LUCKY(LABELLED("cofee", "Free cofee")), 3},
         {LUCKY(LABELLED("coffee", "Free coffee")), HELD_BACK});
    PLAY({POOL("a", PRIZE("cofee")) POOL("b", PRIZE("cofee")), 3},
         {POOL("a", PRIZE("coffee")) POOL("b", PRIZE("cofee")), HELD_BACK});
    PLAY({LUCKY(LABELLED("coffee", "Hot")), 3}, {NONE("lucky"), 0},
         {LUCKY(LABELLED("latte", "Hot")), HELD_BACK});
    PLAY({LUCKY(LABELLED("pen", "Gift") "," LABELLED("mug", "Gift")), 6},
         {LUCKY(LABELLED("cup", "Gift") "," LABELLED("biro", "Gift")), HELD_BACK});
    PLAY({LUCKY(LABELLED("coffee", "Hot")), 3}, {LUCKY(LABELLED("latte", "Hot")), 0},
         {LUCKY(LABELLED("latte", "Hot") "," PRIZE("coffee")), HELD_BACK});
}

TEST(only_the_doubtful_prize_is_held_back)
{
    g_autoptr(Store) store = store_new(NULL, STORE_CREATE);
    g_autoptr(Show) before = load(LUCKY(PRIZE("cofee")));
    g_autoptr(Show) after = load(LUCKY(PRIZE("coffee") "," PRIZE("tea")));
    shop_draw(store, before, SHOP_NOON);
    g_autoptr(Problems) doubts = problems_new();
    assert_true(store_set_pools(store, after, doubts, NULL));
    assert_contains(doubts->pdata[0], "shop.conf:2: ");
    assert_contains(doubts->pdata[0], "add was = \"cofee\";");
    assert_int_equal(shop_draw_all(store, after, SHOP_NOON), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prize_is_its_name_in_any_pool_and_any_case),
        cmocka_unit_test(pools_share_a_prize_and_its_strictest_limits),
        cmocka_unit_test(a_rename_keeps_the_wins),
        cmocka_unit_test(a_new_name_and_label_start_from_zero),
        cmocka_unit_test(what_might_be_a_rename_is_held_back_until_it_is_settled),
        cmocka_unit_test(only_the_doubtful_prize_is_held_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
