/* What real cards do and QEMU's cannot be made to. */
#include <errno.h>

#include "base/clock.h"
#include "owner.h"

#define MODE(width, height, hz) fake_mode(width, height, hz, 0, 0)
#define PREFERRED(width, height, hz) fake_mode(width, height, hz, DRM_MODE_TYPE_PREFERRED, 0)

static FakeSocket plugged(uint32_t type, uint32_t number)
{
    return (FakeSocket){type, number, DRM_MODE_CONNECTED,
                        .modes = {PREFERRED(320, 200, 60), MODE(200, 120, 60)}};
}

static FakeSocket hdmi(uint32_t number)
{
    return plugged(DRM_MODE_CONNECTOR_HDMIA, number);
}

static FakeSocket unplugged(FakeSocket socket)
{
    socket.connection = DRM_MODE_DISCONNECTED;
    return socket;
}

static FakeCard *start_on(Owner *owner, FakeCard model)
{
    FakeCard *card = fake_card_add(0, model);
    owner_start(owner, DISPLAY_AUTO);
    owner_settle(owner);
    return card;
}

/* A few more frames, so that both buffers have to be right. */
static void assert_plays(Owner *owner, const FakeCard *card, int socket, int width)
{
    RUN_UNTIL(owner, display_panel(owner->display) &&
                         display_panel(owner->display)->size.width == width &&
                         fake_card_signal(card, socket).picture.size.width == width);
    for (int i = 0; i < 3; i++) {
        owner_animate(owner, 1);
        owner_settle(owner);
        owner_assert_shows(owner, fake_card_signal(card, socket).picture);
    }
}

static void lose_screen(Owner *owner, FakeSocket *socket)
{
    socket->connection = DRM_MODE_DISCONNECTED;
    display_rescan(owner->display);
    RUN_UNTIL(owner, !display_panel(owner->display));
}

static void plays_and_restores(Owner *owner, bool legacy)
{
    FakeCard *card = start_on(owner, (FakeCard){{hdmi(1)}, .legacy = legacy});
    assert_plays(owner, card, 0, 320);
    assert_int_equal(owner->last_age, 2);
    assert_int_equal(owner->panels, 1);
    assert_int_equal(card->modesets, 1);
    assert_int_equal(card->flips, 3);
    assert_string_equal(owner_status(owner, "connector"), "HDMI-A-1");

    card->next_commit_errno = EBUSY; /* so it takes a second try */
    display_set_power(owner->display, false);
    assert_null(display_surface(owner->display));
    RUN_UNTIL(owner, !fake_card_signal(card, 0).on);
    assert_string_equal(owner_status(owner, "state"), "off");
    assert_int_equal(owner_idle(owner, 10), 0);
    display_set_power(owner->display, true);
    assert_plays(owner, card, 0, 320);

    owner_stop(owner);
    assert_true(fake_card_signal(card, 0).shows_console);
    assert_int_equal(card->blackouts, 0);
    assert_int_equal(fake_card_object_count(card), 0);
    assert_false(fake_card_is_open(card));
}

static void atomic_card_plays_sleeps_and_is_restored(void **state)
{
    plays_and_restores(*state, false);
}

static void legacy_card_plays_sleeps_and_is_restored(void **state)
{
    plays_and_restores(*state, true);
}

static void the_consoles_cursor_and_rotation_are_not_inherited(void **state)
{
    const FakeCard *card = start_on(*state, (FakeCard){.sockets = {hdmi(1)}});
    assert_false(fake_card_signal(card, 0).has_cursor);
    assert_false(fake_card_signal(card, 0).turned);
}

static void a_still_scene_causes_nothing(void **state)
{
    Owner *owner = *state;
    const FakeCard *card = start_on(owner, (FakeCard){.sockets = {hdmi(1)}});
    assert_plays(owner, card, 0, 320);
    const FakeCard before = *card;
    owner_configure(owner);
    assert_int_equal(owner_idle(owner, 30), 0);
    assert_int_equal(card->probes, before.probes);

    /* Nor does an event that changes nothing. */
    display_rescan(owner->display);
    RUN_UNTIL(owner, card->probes > before.probes);
    assert_int_equal(owner_idle(owner, 10), 0);
    assert_int_equal(card->flips, before.flips);
    assert_int_equal(card->modesets, before.modesets);
    assert_int_equal(owner->panels, 1);
}

static void a_real_refresh_paces_frames(void **state)
{
    Owner *owner = *state;
    owner->options.tick_usec = 0;
    FakeCard *card = start_on(owner, (FakeCard){{hdmi(1)}, .real_vblank = true});
    owner_animate(owner, 2);
    owner_idle(owner, 10);
    assert_int_equal(card->flips, 1);
    assert_null(display_surface(owner->display));

    const int64_t vblank_usec = g_get_monotonic_time();
    fake_card_vblank(card, vblank_usec);
    RUN_UNTIL(owner, card->flips == 2);
    assert_int_equal(owner->shown_usec, vblank_usec);
    assert_int_equal(owner->period_usec, 16667);
    assert_string_equal(owner_status(owner, "pacing"), "flips");

    /* Everything else waits for the flip, and its time is never in the future. */
    display_set_power(owner->display, false);
    owner_idle(owner, 5);
    assert_true(fake_card_signal(card, 0).on);
    fake_card_vblank(card, g_get_monotonic_time() + 3600 * USEC_PER_SEC);
    RUN_UNTIL(owner, !fake_card_signal(card, 0).on);
    assert_true(owner->shown_usec <= g_get_monotonic_time());
}

static void a_small_panel_gets_rgb565_clips_and_a_timer(void **state)
{
    Owner *owner = *state;
    FakeSocket spi = {DRM_MODE_CONNECTOR_SPI, 1, DRM_MODE_CONNECTED,
                      .modes = {PREFERRED(240, 135, 60)}};
    spi.modes[0].clock = 1; /* as such drivers have it */
    const FakeCard *card = start_on(owner, (FakeCard){.sockets = {spi}});
    const int64_t start_usec = g_get_monotonic_time();
    assert_plays(owner, card, 0, 240);
    assert_true(g_get_monotonic_time() - start_usec > 2 * owner->period_usec);
    assert_int_equal(owner->period_usec, 16667);
    assert_string_equal(owner_status(owner, "pacing"), "timer");
    assert_int_equal(fake_card_signal(card, 0).picture.format, PIXEL_FORMAT_RGB565);
    assert_int_equal(card->clips.count, 1);
    assert_memory_equal(card->clips.rects, owner->changes, sizeof(Rect));
    assert_int_equal(fake_card_object_count(card), 4);
}

static void the_format_follows_the_card(void **state)
{
    Owner *owner = *state;
    const FakeCard models[] = {{{hdmi(1)}, .only_rgb565 = true},
                               {{hdmi(1)}, .preferred_depth = 16},
                               {{hdmi(1)}, .preferred_depth = 16, .legacy = true},
                               {{hdmi(1)}, .preferred_depth = 24}};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        FakeCard *card = start_on(owner, models[i]);
        assert_plays(owner, card, 0, 320);
        assert_string_equal(owner_status(owner, "format"), i < 3 ? "RGB565" : "XRGB8888");
        owner_stop(owner);
        fake_card_remove(card);
    }
}

static void cards_are_chosen_by_what_is_on_them(void **state)
{
    Owner *owner = *state;
    const FakeCard *gpu = fake_card_add(0, (FakeCard){0});
    const FakeCard *vc4 =
        fake_card_add(1, (FakeCard){.sockets = {plugged(DRM_MODE_CONNECTOR_WRITEBACK, 1),
                                                unplugged(hdmi(1)), hdmi(2)}});
    const FakeCard *dsi =
        fake_card_add(2, (FakeCard){.sockets = {plugged(DRM_MODE_CONNECTOR_DSI, 1)}});
    owner_start(owner, DISPLAY_DRM);
    assert_plays(owner, dsi, 0, 320);
    assert_false(fake_card_is_open(gpu) || fake_card_is_open(vc4));

    owner->settings.connector = "hdmi-a-2";
    owner_configure(owner);
    assert_plays(owner, vc4, 2, 320);
    assert_false(fake_card_signal(vc4, 0).on);
    assert_true(fake_card_signal(dsi, 0).shows_console);
    assert_false(fake_card_is_open(dsi));

    owner->settings.connector = "HDMI-1";
    owner_configure(owner);
    RUN_UNTIL(owner, owner->losses == 1);
    assert_contains(owner_status(owner, "reason"), "HDMI-A-1 is empty, HDMI-A-2 has a screen");
}

static void composite_is_used_until_something_is_plugged_in(void **state)
{
    Owner *owner = *state;
    const FakeSocket composite = {DRM_MODE_CONNECTOR_Composite, 1, DRM_MODE_UNKNOWNCONNECTION,
                                  .modes = {fake_mode(720, 480, 60, 0, DRM_MODE_FLAG_INTERLACE)}};
    FakeCard *card = start_on(owner, (FakeCard){.sockets = {unplugged(hdmi(1)), composite}});
    assert_plays(owner, card, 1, 720);
    card->sockets[0] = hdmi(1);
    display_rescan(owner->display);
    assert_plays(owner, card, 0, 320);
    assert_false(fake_card_signal(card, 1).on);
}

static void a_tv_that_wakes_slowly_keeps_its_mode(void **state)
{
    Owner *owner = *state;
    FakeCard *card = start_on(owner, (FakeCard){.sockets = {hdmi(1)}});
    const drmModeModeInfo while_waking[] = {MODE(1024, 768, 60), {0}};
    for (size_t i = 0; i < G_N_ELEMENTS(while_waking); i++) {
        lose_screen(owner, &card->sockets[0]);
        assert_true(fake_card_is_open(card));
        assert_null(display_surface(owner->display));
        const int modesets = card->modesets;
        card->sockets[0] = (FakeSocket){DRM_MODE_CONNECTOR_HDMIA, 1, DRM_MODE_CONNECTED,
                                        .modes = {while_waking[i]}};
        assert_plays(owner, card, 0, 320);
        assert_int_equal(card->modesets, modesets + 1);
    }
}

static void modes_that_come_late_or_change_are_followed(void **state)
{
    Owner *owner = *state;
    owner->options.tick_usec = 50 * USEC_PER_MSEC;
    FakeCard *card = fake_card_add(
        0, (FakeCard){.sockets = {{DRM_MODE_CONNECTOR_HDMIA, 1, DRM_MODE_CONNECTED}}});
    owner_start(owner, DISPLAY_AUTO);
    assert_contains(owner_status(owner, "reason"), "HDMI-A-1 has not yet said which modes");

    /* Neither of these is announced. */
    card->sockets[0].modes[0] = MODE(640, 480, 60);
    RUN_UNTIL(owner, owner->shown > 0);
    assert_int_equal(fake_card_signal(card, 0).mode.hdisplay, 640);
    card->sockets[0] = hdmi(1);
    assert_plays(owner, card, 0, 320);

    card->sockets[0].modes[0] = PREFERRED(400, 240, 60);
    display_rescan(owner->display);
    assert_plays(owner, card, 0, 400);
    assert_int_equal(card->blackouts, 0);
}

static void a_bad_link_is_trained_again(void **state)
{
    Owner *owner = *state;
    FakeCard *card = start_on(owner, (FakeCard){.sockets = {hdmi(1)}});
    card->sockets[0].link_is_bad = true;
    display_rescan(owner->display);
    RUN_UNTIL(owner, !card->sockets[0].link_is_bad);
    assert_plays(owner, card, 0, 320);
    assert_int_equal(card->modesets, 2);
    assert_int_equal(owner->panels, 1);
}

static void a_mode_that_is_refused_or_too_large_gives_way(void **state)
{
    Owner *owner = *state;
    const FakeCard models[] = {{{hdmi(1)}, .max_clock_khz = 3000},
                               {{hdmi(1)}, .max_clock_khz = 3000, .legacy = true},
                               {{hdmi(1)}, .memory_bytes = 400000}};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        FakeCard *card = start_on(owner, models[i]);
        assert_plays(owner, card, 0, 200);
        assert_int_equal(fake_card_object_count(card), 4);
        owner_stop(owner);
        fake_card_remove(card);
    }
}

static void a_panels_orientation_counts_unless_one_is_given(void **state)
{
    Owner *owner = *state;
    FakeCard *card = start_on(owner, (FakeCard){.sockets = {plugged(DRM_MODE_CONNECTOR_DSI, 1)}});
    const char *const clockwise[] = {"Normal", "Right Side Up", "Upside Down", "Left Side Up"};
    for (Rotation rotation = ROTATION_90; rotation <= ROTATION_270; rotation++) {
        card->sockets[0].orientation = clockwise[rotation];
        display_rescan(owner->display);
        RUN_UNTIL(owner, owner->panels == 1 + (int)rotation);
        assert_int_equal(display_panel(owner->display)->rotation, rotation);
    }
    owner->settings.rotation_given = true;
    owner_configure(owner);
    RUN_UNTIL(owner, display_panel(owner->display)->rotation == ROTATION_0);
    assert_plays(owner, card, 0, 320);
    assert_int_equal(card->modesets, 1);
}

static void a_new_mode_waits_for_its_first_frame(void **state)
{
    Owner *owner = *state;
    const FakeCard *card = start_on(owner, (FakeCard){.sockets = {hdmi(1)}});
    const int probes = card->probes;
    owner->frozen = true;
    owner->settings.mode = (Size){200, 120};
    owner_configure(owner);
    RUN_UNTIL(owner, owner->panels == 2);
    owner_idle(owner, 5);
    owner_assert_shows(owner, fake_card_signal(card, 0).picture);

    owner->frozen = false;
    owner_animate(owner, 1);
    assert_plays(owner, card, 0, 200);
    assert_int_equal(card->blackouts, 0);
    assert_int_equal(card->probes, probes);
    assert_int_equal(fake_card_object_count(card), 4);
}

static void a_held_card_is_waited_for(void **state)
{
    Owner *owner = *state;
    FakeCard *card = fake_card_add(0, (FakeCard){{hdmi(1)}, .held = true});
    owner_start(owner, DISPLAY_AUTO);
    owner_idle(owner, 25);
    assert_contains(owner_status(owner, "reason"), "another program");
    assert_false(display_is_stalled(owner->display));
    card->held = false;
    assert_plays(owner, card, 0, 320);
}

static void a_card_returns_under_another_number(void **state)
{
    Owner *owner = *state;
    FakeCard *card = start_on(owner, (FakeCard){.sockets = {hdmi(1)}});
    for (int number = 1; number <= 2; number++) {
        fake_card_remove(card);
        /* Once a flip finds out, once an event tells. */
        if (number == 1)
            owner_animate(owner, 1);
        else
            display_rescan(owner->display);
        RUN_UNTIL(owner, owner->losses == number);
        assert_false(fake_card_is_open(card));
        card = fake_card_add(number, (FakeCard){.sockets = {hdmi(1)}});
        assert_plays(owner, card, 0, 320);
    }
}

static void a_refused_flip_leaves_no_stale_pixel(void **state)
{
    Owner *owner = *state;
    FakeCard *card = start_on(owner, (FakeCard){.sockets = {hdmi(1)}});
    const int refusals[] = {EBUSY, EINVAL, ENOMEM, EACCES};
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        card->next_commit_errno = refusals[i];
        assert_plays(owner, card, 0, 320);
        assert_int_equal(card->next_commit_errno, 0);
    }
    assert_int_equal(owner->panels, 1);
    assert_false(display_is_stalled(owner->display));
}

static void flips_that_never_complete_are_a_stall(void **state)
{
    Owner *owner = *state;
    owner->options.tick_usec = 50 * USEC_PER_MSEC;
    FakeCard *card = start_on(owner, (FakeCard){{hdmi(1)}, .real_vblank = true});
    owner_animate(owner, 100000);
    RUN_UNTIL(owner, display_is_stalled(owner->display));
    assert_true(card->modesets > 1);

    card->real_vblank = false;
    owner->frames_owed = 0;
    assert_plays(owner, card, 0, 320);
    assert_false(display_is_stalled(owner->display));
}

static void a_screen_found_at_night_stays_dark(void **state)
{
    Owner *owner = *state;
    owner_start(owner, DISPLAY_AUTO);
    assert_string_equal(owner_status(owner, "reason"), "there is no graphics card");
    display_set_power(owner->display, false);
    owner_idle(owner, 3);
    const FakeCard *card = fake_card_add(0, (FakeCard){.sockets = {hdmi(1)}});
    RUN_UNTIL(owner, owner->panels == 1);
    assert_false(fake_card_signal(card, 0).on);
    display_set_power(owner->display, true);
    assert_plays(owner, card, 0, 320);
}

/* Whatever happens in whatever order, the show comes back whole and nothing is leaked. */
static void any_sequence_of_mishaps_heals(void **state)
{
    Owner *owner = *state;
    FakeCard *card = start_on(owner, (FakeCard){.sockets = {hdmi(1), hdmi(2)}});
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 12; round++) {
        for (int step = 0; step < 12; step++) {
            const int dice = g_rand_int_range(random, 0, 1 << 10);
            card->sockets[0] = dice & 3 ? hdmi(1) : unplugged(hdmi(1));
            card->sockets[1] = dice & 4 ? hdmi(2) : unplugged(hdmi(2));
            card->sockets[0].link_is_bad = dice & 8;
            card->next_commit_errno = dice & 48 ? 0 : EBUSY;
            owner->settings.mode = dice & 64 ? (Size){200, 120} : (Size){0};
            display_set_power(owner->display, dice & 384);
            owner_configure(owner);
            display_rescan(owner->display);
            owner_animate(owner, !owner->frames_owed);
            owner_idle(owner, dice >> 9);
        }
        card->sockets[0] = hdmi(1);
        owner->settings.mode = (Size){0};
        display_set_power(owner->display, true);
        owner_configure(owner);
        display_rescan(owner->display);
        owner_idle(owner, 2);
        assert_plays(owner, card, 0, 320);
        assert_int_equal(fake_card_object_count(card), 4);
        assert_int_equal(card->blackouts, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OWNER_TEST(atomic_card_plays_sleeps_and_is_restored),
        OWNER_TEST(legacy_card_plays_sleeps_and_is_restored),
        OWNER_TEST(the_consoles_cursor_and_rotation_are_not_inherited),
        OWNER_TEST(a_still_scene_causes_nothing),
        OWNER_TEST(a_real_refresh_paces_frames),
        OWNER_TEST(a_small_panel_gets_rgb565_clips_and_a_timer),
        OWNER_TEST(the_format_follows_the_card),
        OWNER_TEST(cards_are_chosen_by_what_is_on_them),
        OWNER_TEST(composite_is_used_until_something_is_plugged_in),
        OWNER_TEST(a_tv_that_wakes_slowly_keeps_its_mode),
        OWNER_TEST(modes_that_come_late_or_change_are_followed),
        OWNER_TEST(a_bad_link_is_trained_again),
        OWNER_TEST(a_mode_that_is_refused_or_too_large_gives_way),
        OWNER_TEST(a_panels_orientation_counts_unless_one_is_given),
        OWNER_TEST(a_new_mode_waits_for_its_first_frame),
        OWNER_TEST(a_held_card_is_waited_for),
        OWNER_TEST(a_card_returns_under_another_number),
        OWNER_TEST(a_refused_flip_leaves_no_stale_pixel),
        OWNER_TEST(flips_that_never_complete_are_a_stall),
        OWNER_TEST(a_screen_found_at_night_stays_dark),
        OWNER_TEST(any_sequence_of_mishaps_heals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
