/*
 * Random edits, reloads, restarts, kills, clock jumps, closings, stalls and fingers, judged by a
 * model that knows only what each visitor was shown. DIORAMA_FULL_TESTS runs many more seeds.
 */
#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "booth.h"

#define STOCK 3
#define PENS_PER_DAY 4
#define PEN_PACE_SECONDS (SECONDS_PER_DAY / PENS_PER_DAY)
#define STEPS 60
/* Longer than anybody waits at a kiosk. */
#define AWAY_SECONDS 200

#define RESULT "layers = ({ sprite = { text = '{prize.name} {prize_code}'; }; });"
#define WON "won = { duration = 8; on_end = 'scene play'; " RESULT " };"

/* Each has the pool's name put in. */
static const struct {
    const char *prize_scene, *before, *after;
} flows[] = {
    {"", "play = { " RESULT " on_tap = 'draw ", "'; };"},
    {"scene = 'won';", "play = { on_tap = 'draw ", "'; };" WON},
    {"scene = 'spin';", "play = { on_tap = 'draw ",
     "'; }; spin = { duration = 2; on_end = 'scene won'; };" WON},
    {"scene = 'won';", "play = { on_tap = 'draw ", "'; }; won = { idle = 8; " RESULT " };"},
    {"", "play = { on_tap = 'scene won'; }; won = { idle = 8; " RESULT " on_enter = 'draw ",
     "'; };"},
};

/* However it is edited, it has one coffee. */
typedef struct {
    int pools[2]; /* numbers in their names; the second may be 0 for none */
    int name;
    bool has_coffee;
} Draft;

typedef struct {
    int visitor;
    bool is_coffee, is_pen;
    bool unsaved; /* seen while the disk took nothing, and then the power went */
    int64_t seen_usec;
} Sighting;

typedef struct {
    Booth booth; /* first, so that on_frame can find the rest */
    uint64_t seed;
    Random random;
    int flow;
    bool labelled, untrusted;
    Draft draft;

    GHashTable *seen; /* Sighting, by interned code */
    int visitor;
    bool disk_is_bad, clock_has_jumped;
    int64_t boot_usec;
    int pens_allowed, pens_since_boot;
} Model;

#define expect(model, condition)                                                                   \
    if (!(condition))                                                                              \
    fail_msg("seed %d: it is not so that %s", (int)(model)->seed, #condition)

static bool chance(Model *model, int one_in)
{
    return random_below(&model->random, one_in) == 0;
}

static const char *write_show(const Model *model, Draft draft)
{
    /* The last two are renames only by their label. */
    static const char *const names[] = {"coffee", "Coffee", "cofee", "COFFE", "latte", "mocha"};
    const char *scene = flows[model->flow].prize_scene;
    g_autoptr(GString) text = g_string_new("stage = { size = (320, 180); }; prizes = {");
    for (int i = 0; i < 2 && draft.pools[i]; i++) {
        g_string_append_printf(text, "pool%d = ({ name = 'nothing'; %s },", draft.pools[i], scene);
        if (draft.has_coffee)
            g_string_append_printf(text, "{ name = '%s'; %s weight = 3; stock = %d; %s },",
                                   names[draft.name], model->labelled ? "label = 'Hot';" : "",
                                   STOCK, scene);
        g_string_append_printf(text, "{ name = 'pen'; weight = 3; per_day = %d; paced = %s; %s });",
                               PENS_PER_DAY, model->untrusted ? "true" : "false", scene);
    }
    g_string_append_printf(text, "}; scenes = { %spool%d%s };", flows[model->flow].before,
                           draft.pools[1] ?: draft.pools[0], flows[model->flow].after);
    return g_intern_string(text->str);
}

static Draft edit(Model *model)
{
    Draft draft = model->draft;
    do {
        const int unused_pool = MAX(draft.pools[0], draft.pools[1]) + 1;
        switch (random_below(&model->random, 5)) {
        case 0:
            draft.has_coffee = !draft.has_coffee || chance(model, 3);
            break;
        case 1:
            draft.name = (int)random_below(&model->random, model->labelled ? 6 : 4);
            break;
        case 2:
            draft.pools[0] = unused_pool;
            break;
        case 3:
            draft.pools[1] = unused_pool;
            break;
        default:
            draft.pools[0] = draft.pools[1] ?: draft.pools[0];
            draft.pools[1] = 0;
        }
    } while (chance(model, 2));
    return draft;
}

static void watch(Booth *booth)
{
    Model *model = (Model *)booth;
    const char *code = booth_code(booth);
    if (!*code)
        return;
    Sighting *sighting = g_hash_table_lookup(model->seen, code);
    if (!sighting) {
        sighting = g_new(Sighting, 1);
        const bool is_pen = strstr(booth->text, "pen "), is_loss = strstr(booth->text, "nothing ");
        *sighting = (Sighting){model->visitor, !is_pen && !is_loss, is_pen, model->disk_is_bad,
                               booth->now_usec};
        g_hash_table_insert(model->seen, (char *)code, sighting);
        model->pens_since_boot += is_pen;
    }
    expect(model, sighting->visitor == model->visitor);
}

static bool is_held_by_a_scene(const Model *model)
{
    return *booth_code(&model->booth) && g_str_equal(booth_scene(&model->booth), "won");
}

static void pass(Model *model, double most_seconds)
{
    booth_pass(&model->booth, 0.1 * (1 + random_below(&model->random, (int)(most_seconds * 10))));
}

static void touch(Model *model)
{
    Booth *booth = &model->booth;
    const Sighting *showing = g_hash_table_lookup(model->seen, booth_code(booth));
    const bool is_fresh = showing && (showing->is_coffee || showing->is_pen) &&
                          booth->now_usec - showing->seen_usec < 4 * USEC_PER_SEC;
    const int64_t before = booth_count(booth, "wins");
    booth_touch(booth, 1 + (int)random_below(&model->random, 4));
    expect(model, booth_count(booth, "wins") <= before + !is_fresh);
}

/* Left alone, whoever draws sees the result. */
static void play_through(Model *model)
{
    booth_pass(&model->booth, 12);
    const unsigned before = g_hash_table_size(model->seen);
    touch(model);
    booth_pass(&model->booth, 3);
    expect(model, g_hash_table_size(model->seen) == before + 1);
}

static void reload(Model *model)
{
    Booth *booth = &model->booth;
    booth_pass(booth, 0.1);
    const char *code = booth_code(booth);
    const int64_t before = booth_count(booth, "wins");
    const Draft draft = edit(model);
    if (!booth_reload(booth, write_show(model, draft)))
        return;
    model->draft = draft;
    booth_pass(booth, 0.1);
    expect(model, booth_count(booth, "wins") == before);
    expect(model, !*code || booth_code(booth) == code);
}

static void start(Model *model)
{
    booth_start(&model->booth, write_show(model, model->draft));
    booth_pass(&model->booth, 0.3);
}

static void restart_cleanly(Model *model)
{
    booth_pass(&model->booth, 0.1);
    const char *code = booth_code(&model->booth);
    /* A prize that the show no longer has cannot be shown again, though its code stays good. */
    const Sighting *sighting = g_hash_table_lookup(model->seen, code);
    if (sighting && sighting->is_coffee && !model->draft.has_coffee)
        code = "";
    booth_stop(&model->booth);
    pass(model, 5);
    start(model);
    expect(model, !*code || booth_code(&model->booth) == code);
}

static void cut_power(Model *model)
{
    Booth *booth = &model->booth;
    booth_kill(booth);
    booth_set_disk(false, 0);
    model->disk_is_bad = false;
    const bool is_long = chance(model, 2);
    model->visitor += is_long;
    booth_pass(booth, is_long ? AWAY_SECONDS : 3);
    if (chance(model, 2)) {
        /* A Pi with no battery takes up the time at which it stopped. */
        if (model->untrusted && is_long)
            booth_jump_clock(-AWAY_SECONDS);
        booth_reboot();
        model->boot_usec = booth->now_usec;
        model->pens_since_boot = 0;
        model->pens_allowed = 2;
    }
    if (chance(model, 2))
        model->draft = edit(model);
    start(model);
}

/* As the daemon does it, though it may run out of patience with a winner. */
static void close_for_the_night(Model *model)
{
    Booth *booth = &model->booth;
    booth_pass(booth, 0.1);
    expect(model, !is_held_by_a_scene(model) || player_engagement(booth->player) != PLAYER_FREE);
    if (chance(model, 2))
        touch(model);
    player_set_paused(booth->player, true, booth->now_usec);
    player_end_visit(booth->player);
    booth->on_frame = NULL;
    const char *scene = booth_scene(booth);
    booth_pass(booth, 2);
    if (chance(model, 3))
        booth_send(booth, "scene play");
    else
        expect(model, booth_scene(booth) == scene);
    booth_pass(booth, 3000);
    model->visitor++;
    booth->on_frame = watch;
    player_set_paused(booth->player, false, booth->now_usec);
    booth_pass(booth, 0.1);
}

static void walk_away(Model *model)
{
    booth_pass(&model->booth, AWAY_SECONDS);
    model->visitor++;
}

static void break_disk(Model *model)
{
    const bool stalls = chance(model, 2);
    if (chance(model, 2))
        touch(model);
    booth_set_disk(stalls, stalls ? 0 : ENOSPC);
    model->disk_is_bad = true;
    booth_touch(&model->booth, 1);
    pass(model, 14);
    if (chance(model, 4)) {
        cut_power(model);
        return;
    }
    booth_set_disk(false, 0);
    model->disk_is_bad = false;
    booth_pass(&model->booth, 6);
}

static void unplug_screen(Model *model)
{
    model->booth.dark = true;
    touch(model);
    pass(model, 12);
    model->booth.dark = false;
    booth_pass(&model->booth, 0.1);
}

static void jump_clock(Model *model)
{
    booth_jump_clock((int64_t)random_below(&model->random, 4 * SECONDS_PER_DAY) -
                     2 * SECONDS_PER_DAY);
    model->clock_has_jumped = true;
    model->pens_allowed += PENS_PER_DAY;
}

static void touch_and_wait(Model *model)
{
    touch(model);
    pass(model, 6);
}

static void touch_and_cut_power(Model *model)
{
    touch(model);
    cut_power(model);
}

static bool store_has(Model *model, const char *code, const char *condition)
{
    g_autofree char *wins = g_strdup_printf("wins WHERE code = '%s' AND %s", code, condition);
    return booth_count(&model->booth, wins);
}

/* Once the last visitor has gone. */
static void audit(Model *model)
{
    Booth *booth = &model->booth;
    walk_away(model);
    int coffees = 0, honoured = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, model->seen);
    for (void *code, *data; g_hash_table_iter_next(&each, &code, &data);) {
        const Sighting *sighting = data;
        const bool is_honoured = store_has(model, code, "shown AND returned_at ISNULL");
        expect(model, is_honoured || sighting->unsaved);
        honoured += is_honoured;
        coffees += is_honoured && sighting->is_coffee;
    }
    expect(model, coffees <= STOCK);
    expect(model, booth_count(booth, "wins WHERE shown") == honoured);
    expect(model, booth_count(booth, "wins WHERE returned_at ISNULL") == honoured);
    expect(model, booth_count(booth, "wins WHERE day < 0") == 0);
    expect(model,
           model->clock_has_jumped || model->untrusted || !strstr(booth_status(booth), "doubted"));
    expect(model, booth_count(booth, "(SELECT 1 FROM wins WHERE label = 'pen' AND shown GROUP BY"
                                     " won_at / 86400 HAVING count(*) > " G_STRINGIFY(
                                         PENS_PER_DAY) ")") == 0);
}

static void move_store_away(Model *model)
{
    audit(model);
    assert_int_equal(g_unlink(shop_file(model->booth.folder)), 0);
    g_hash_table_remove_all(model->seen);
    model->pens_allowed++;
    booth_reload(&model->booth, write_show(model, model->draft));
    booth_pass(&model->booth, 0.1);
}

static void run(uint64_t seed)
{
    static void (*const steps[])(Model *) = {
        touch_and_wait,
        touch_and_wait,
        touch_and_wait,
        touch_and_wait,
        touch_and_wait,
        play_through,
        play_through,
        reload,
        reload,
        reload,
        restart_cleanly,
        cut_power,
        touch_and_cut_power,
        close_for_the_night,
        walk_away,
        break_disk,
        unplug_screen,
    };
    Model model = {.seed = seed,
                   .random = {seed},
                   .flow = (int)(seed % G_N_ELEMENTS(flows)),
                   .labelled = seed % 2,
                   .untrusted = seed % 3 == 0,
                   .draft = {{1, 0}, 0, true},
                   .seen = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                   .pens_allowed = 2};
    booth_open(&model.booth, write_show(&model, model.draft));
    booth_trust_clock(!model.untrusted);
    model.booth.on_frame = watch;
    booth_pass(&model.booth, 0.1);
    for (int i = 0; i < STEPS; i++) {
        if (chance(&model, 40))
            (chance(&model, 2) ? jump_clock : move_store_away)(&model);
        steps[random_below(&model.random, G_N_ELEMENTS(steps))](&model);
        const int64_t up_seconds = (model.booth.now_usec - model.boot_usec) / USEC_PER_SEC;
        expect(&model, !model.untrusted || model.pens_since_boot <=
                                               model.pens_allowed + up_seconds / PEN_PACE_SECONDS);
    }
    audit(&model);
    booth_stop(&model.booth);
    g_hash_table_unref(model.seen);
}

TEST(no_prize_is_refilled_spent_unseen_or_shown_to_another)
{
    for (int seed = 0; seed < shop_count(12, 300); seed++)
        run((uint64_t)seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_prize_is_refilled_spent_unseen_or_shown_to_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
