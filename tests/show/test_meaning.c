/* Defaults, precedence, and the different ways to write one thing. */
#include <linux/input-event-codes.h>

#include "../world/rig.h"
#include "show_support.h"

static const Layer *first_layer(const char *text)
{
    return &show_test_load(text)->scenes[0].layers[0];
}

static const State *first_state(const char *text)
{
    const Actor *actor = first_layer(text)->emitter.cast[0].actor;
    return &actor->states[actor->start];
}

TEST(the_defaults_of_a_show)
{
    const Show *show = show_test_load("scenes = { z = { }; a = { }; };");
    assert_int_equal(show->stage.size.width, 1920);
    assert_int_equal(show->stage.size.height, 1080);
    assert_int_equal(show->stage.fit, FIT_CONTAIN);
    assert_int_equal(show->stage.detail, DETAIL_AUTO);
    assert_int_equal(show->stage.art_megabytes, 256);
    assert_true(show->stage.smooth);
    assert_false(show->display.rotation_given);
    assert_near(show->sound.volume, 1);
    assert_string_equal(show->scenes[show->start].name, "z");
    assert_int_equal(show->scenes[0].background, COLOR_BLACK);
    assert_int_equal(show->scenes[0].duration_usec, USEC_NEVER);
    assert_int_equal(show->scenes[1].on_end.items[0].index, 0);
}

TEST(the_defaults_of_layers)
{
    const Emitter *place = &first_layer(WITH_LAYERS("{ }"))->emitter;
    assert_at(*place, 400, 200);
    assert_int_equal(place->count, 1);
    assert_int_equal(place->cast[0].actor->hp, 1);

    const Emitter *crowd = &first_layer(WITH_LAYERS("{ type = 'crowd'; }"))->emitter;
    assert_int_equal(crowd->count, 50);
    assert_int_equal(crowd->interval_usec, 500000);
    assert_memory_equal(&crowd->area, (&(Box){0, 40, 800, 360}), sizeof(Box));
    assert_near(crowd->cast[0].actor->states[0].anchor.y, 1);

    const Emitter *rain = &first_layer(WITH_LAYERS("{ type = 'rain'; }"))->emitter;
    assert_int_equal(rain->interval_usec, 250000);
    assert_near(rain->cast[0].actor->states[0].motion->gravity_y.low, 0.15 * 400);
}

TEST(the_defaults_of_sprites_and_hits)
{
    const State *picture = first_state(WITH_LAYERS("{ sprite = 'dot.png'; on_tap = 'remove'; }"));
    assert_int_equal(picture->hit.shape, HIT_PIXELS);
    assert_true(picture->sprite->loop);
    assert_near(picture->anchor.x, 0.5);
    assert_near(picture->anchor.y, 0.5);
    assert_int_equal(first_state(WITH_LAYERS("{ sprite = { text = 'a'; }; }"))->hit.shape, HIT_BOX);
    assert_near(first_state(WITH_LAYERS("{ sprite = { qr = 'a'; }; }"))->sprite->size.width, 256);
    assert_near(first_state(WITH_LAYERS("{ sprite = { file = 'dot.png'; size = (40, 0); }; }"))
                    ->sprite->size.height,
                20);
}

TEST(a_state_lasts_until_its_tracks_and_its_clip_have_ended)
{
    static const struct {
        const char *text;
        int64_t usec;
    } cases[] = {
#define CLIP(keys) "sprite = { file = 'dot.png'; cell = (1, 2); " keys " };"
        {WITH_LAYERS("{" CLIP("") "}"), USEC_NEVER},
        {WITH_LAYERS("{" CLIP("loop = false;") "}"), 250000},
        {WITH_LAYERS("{" CLIP("loop = false; fps = 2;") "animate = { dx = (1, 5); }; }"), 2000000},
        {WITH_LAYERS("{" CLIP("loop = false;") "animate = { dx = ((0, 0), (3, 5)); }; }"), 3000000},
        {WITH_LAYERS("{" CLIP("loop = false;") "duration = 7; }"), 7000000},
        {WITH_LAYERS("{ animate = { dx = 5; }; }"), USEC_NEVER},
        {WITH_LAYERS("{ animate = { dx = ((0, 0), (3, 5)); repeat = true; }; }"), USEC_NEVER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(first_state(cases[i].text)->duration_usec, cases[i].usec);
}

/* What a tap sets `by` to, with these keys on the state, the actor and the layer. */
static int64_t tapped_by(const char *on_state, const char *on_actor, const char *on_layer)
{
    g_autofree char *text =
        g_strdup_printf("counters = { by = 0; }; actors = { a = { sprite = 'block'; %s states = { "
                        "s = { %s }; }; }; };"
                        "scenes = { main = { layers = { actor = 'a'; at = (50, 50); %s }; }; };",
                        on_actor, on_state, on_layer);
    g_autoptr(Rig) rig = rig_new(text);
    rig_tap(rig, 50, 50);
    return rig_counter(rig, "by");
}

TEST(state_beats_actor_beats_layer_and_empty_brackets_cancel)
{
    const char *one = "on_tap = 'set by 1';", *two = "on_tap = 'set by 2';";
    const char *three = "on_tap = 'set by 3';", *cancel = "on_tap = ();";
    assert_int_equal(tapped_by(one, two, three), 1);
    assert_int_equal(tapped_by("", two, three), 2);
    assert_int_equal(tapped_by("", "", three), 3);
    assert_int_equal(tapped_by(cancel, two, three), 0);
    assert_int_equal(tapped_by("", cancel, three), 0);
    assert_int_equal(tapped_by("sprite = ();", two, three), 0);
}

TEST(a_layer_beats_its_preset_and_gives_nothing_to_the_spawned)
{
    g_autoptr(Rig) rig = rig_new(
        "actors = { child = { sprite = 'dot'; }; }; scenes = { main = { layers = ("
        " { type = 'crowd'; sprite = 'walker'; count = 1; filled = true; interval = 99; motion = "
        "'still'; },"
        " { sprite = 'block'; animate = { alpha = 0.5; }; on_enter = 'spawn child'; }); }; };");
    const Point start = rig_figure(rig, 0, 0).at;
    rig_run_to(rig, 3);
    assert_at(rig_figure(rig, 0, 0), start.x, start.y);
    assert_int_equal(rig_count(rig, 1), 2);
    assert_near(rig_figure(rig, 1, 0).alpha, 0.5);
    assert_near(rig_figure(rig, 1, 1).alpha, 1);
}

TEST(the_every_of_a_state_silences_that_of_its_actor)
{
    g_autoptr(Rig) rig =
        rig_new("scenes = { main = { layers = { every = (1, 'add outer 1'); states = {"
                " a = { duration = 2.5; on_end = 'state b'; };"
                " b = { duration = 2; on_end = 'state c'; every = (0.8, 'add inner 1'); }; c = { "
                "}; }; }; }; };");
    rig_run_to(rig, 5.1);
    assert_int_equal(rig_counter(rig, "outer"), 3);
    assert_int_equal(rig_counter(rig, "inner"), 2);
}

TEST(colours)
{
    static const struct {
        const char *text;
        Color color;
    } cases[] = {
        {"#f80", 0xffff8800},          {"#FF8801", 0xffff8801},
        {"#11223344", 0x44112233},     {"Green", 0xff008000},
        {"rebeccapurple", 0xff663399}, {"grey", 0xff808080},
        {"maroon", 0xff800000},        {"transparent", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strdup_printf("scenes = { a = { background = '%s'; }; };", cases[i].text);
        assert_int_equal(show_test_load(text)->scenes[0].background, cases[i].color);
    }
}

TEST(one_thing_written_in_different_ways)
{
    static const char *const ways[] = {
        WITH_LAYERS("{ type = 'rain'; count = 10; area = (0, 0, 8, 9); on_tap = 'add n 2'; }"),
        WITH_LAYERS(
            "{ type = 'RAIN'; count = 10.0; area = [0, 0, 8, 9]; on_tap = ('ADD n 2.0'); }"),
        WITH_LAYERS("{ Type: ('Rain'), COUNT: 010, area: (0, .0, 8e0, +9), on_tap: [' add\u00a0 "
                    "n\u3000+2'] }"),
        WITH_LAYERS(
            "/* { files = 'a/*.png'; } */ { type = 'ra' 'in'; // note\n count = (0xA); # note\n"
            "area = (0, 0, 8L, 9.); on_tap = (('add n 2')); }"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        const Emitter *emitter = &first_layer(ways[i])->emitter;
        assert_int_equal(emitter->placement, PLACE_ABOVE_AREA);
        assert_int_equal(emitter->count, 10);
        assert_memory_equal(&emitter->area, (&(Box){0, 0, 8, 9}), sizeof(Box));
        assert_int_equal(
            formula_constant(emitter->cast[0].actor->states[0].on_tap.items[0].amount)->whole, 2);
    }
}

TEST(devices_and_keys)
{
    const Show *show =
        show_test_load("display = { mode = '800x480@59.9'; rotate = 270.0; };"
                       "touch = { calibration = '0 -1 1 1 0 0'; };"
                       "scenes = { a = { on_key = { key_enter = 'emit go'; }; }; };");
    assert_int_equal(show->display.mode.height, 480);
    assert_near(show->display.refresh_hz, 59.9);
    assert_int_equal(show->display.rotation, ROTATION_270);
    assert_near(show->touch.calibration.m[1], -1);
    assert_int_equal(show->scenes[0].keys[0].code, KEY_ENTER);
}

static bool is_open(const Show *show, int february_day, int hour, int minute)
{
    g_autoptr(GDateTime) time = g_date_time_new_utc(2027, 2, february_day, hour, minute, 0);
    return hours_is_open(&show->hours, time);
}

static bool has_campaign(const Show *show, int february_day)
{
    g_autoptr(GDateTime) time = g_date_time_new_utc(2027, 2, february_day, 23, 59, 0);
    return hours_campaign(&show->hours, time) != NULL;
}

TEST(hours_run_past_midnight_and_campaigns_include_both_days)
{
    /* The first is a Monday. */
    const Show *show = show_test_load(
        "scenes = { a = { }; }; hours = { open = ('Mon-Fri 09:00-18:00', 'sun\u00a010:00-02:00');"
        " campaigns = { from = '2027-02-06'; to = '2027-02-20'; start = 'a'; }; };");
    assert_true(is_open(show, 1, 9, 0));
    assert_false(is_open(show, 5, 18, 0));
    assert_false(is_open(show, 6, 12, 0));
    assert_true(is_open(show, 8, 1, 59));
    assert_false(is_open(show, 8, 2, 0));
    for (int day = 1; day <= 28; day++)
        assert_int_equal(has_campaign(show, day), day >= 6 && day <= 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_defaults_of_a_show),
        cmocka_unit_test(the_defaults_of_layers),
        cmocka_unit_test(the_defaults_of_sprites_and_hits),
        cmocka_unit_test(a_state_lasts_until_its_tracks_and_its_clip_have_ended),
        cmocka_unit_test(state_beats_actor_beats_layer_and_empty_brackets_cancel),
        cmocka_unit_test(a_layer_beats_its_preset_and_gives_nothing_to_the_spawned),
        cmocka_unit_test(the_every_of_a_state_silences_that_of_its_actor),
        cmocka_unit_test(colours),
        cmocka_unit_test(one_thing_written_in_different_ways),
        cmocka_unit_test(devices_and_keys),
        cmocka_unit_test(hours_run_past_midnight_and_campaigns_include_both_days),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
