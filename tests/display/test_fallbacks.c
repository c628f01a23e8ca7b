/* The framebuffer and headless screens, and which of them is taken when. */
#include <linux/kd.h>
#include <string.h>

#include "owner.h"

#define WIDTH 101
#define HEIGHT 37
#define CANARY 0x5a

typedef struct {
    uint32_t bits;
    struct fb_bitfield red, green, blue, alpha;
} Format;

static const Format formats[] = {
    {32, {16, 8, 0}, {8, 8, 0}, {0, 8, 0}, {0}},
    {16, {11, 5, 0}, {5, 6, 0}, {0, 5, 0}, {0}},
    {32, {0, 8, 0}, {8, 8, 0}, {16, 8, 0}, {0}},
    {32, {16, 8, 0}, {8, 8, 0}, {0, 8, 0}, {24, 8, 0}},
    {32, {8, 8, 0}, {16, 8, 0}, {24, 8, 0}, {0, 8, 0}},
    {32, {20, 10, 0}, {10, 10, 0}, {0, 10, 0}, {0}},
    {24, {16, 8, 0}, {8, 8, 0}, {0, 8, 0}, {0}},
    {16, {0, 5, 0}, {5, 6, 0}, {11, 5, 0}, {0}},
    {15, {10, 5, 0}, {5, 5, 0}, {0, 5, 0}, {0}},
};

/* With padded rows, and panned down by three. */
static FakeFramebuffer *add_framebuffer(int number, const Format *format)
{
    const struct fb_var_screeninfo mode = {
        .xres = WIDTH,
        .yres = HEIGHT,
        .yoffset = 3,
        .bits_per_pixel = format->bits,
        .red = format->red,
        .green = format->green,
        .blue = format->blue,
        .transp = format->alpha,
    };
    FakeFramebuffer *framebuffer = fake_framebuffer_add(number, mode, WIDTH * 4 + 12);
    memset(framebuffer->memory, CANARY, framebuffer->fixed.smem_len);
    return framebuffer;
}

static void assert_channel(uint32_t pixel, struct fb_bitfield channel, uint32_t expected)
{
    const uint32_t value = pixel >> channel.offset & ((1U << channel.length) - 1);
    const uint32_t bits = MIN(channel.length, 8);
    assert_int_equal(value >> (channel.length - bits), (expected & 0xff) >> (8 - bits));
}

static void assert_plays(Owner *owner, const FakeFramebuffer *framebuffer)
{
    owner_animate(owner, 3);
    owner_settle(owner);
    const struct fb_var_screeninfo *mode = &framebuffer->mode;
    const size_t bytes = (mode->bits_per_pixel + 7) / 8;
    assert_int_equal(framebuffer->memory[0], CANARY);
    for (size_t y = 0; y < HEIGHT; y++) {
        const uint8_t *row =
            framebuffer->memory + (y + mode->yoffset) * framebuffer->fixed.line_length;
        assert_int_equal(row[WIDTH * bytes], CANARY);
        for (size_t x = 0; x < WIDTH; x++) {
            const uint32_t expected = owner->picture[y * WIDTH + x];
            uint32_t pixel = 0;
            memcpy(&pixel, row + x * bytes, bytes);
            assert_channel(pixel, mode->red, expected >> 16);
            assert_channel(pixel, mode->green, expected >> 8);
            assert_channel(pixel, mode->blue, expected);
            assert_channel(pixel, mode->transp, 0xff);
        }
    }
}

static FakeCard *add_card(drmModeConnection connection)
{
    const FakeSocket socket = {DRM_MODE_CONNECTOR_HDMIA, 1, connection,
                               .modes = {fake_mode(320, 200, 60, DRM_MODE_TYPE_PREFERRED, 0)}};
    return fake_card_add(0, (FakeCard){.sockets = {socket}});
}

static void every_layout_shows_the_right_colours(void **state)
{
    Owner *owner = *state;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        owner->options.root = fake_kernel_reset();
        const FakeFramebuffer *framebuffer = add_framebuffer(0, &formats[i]);
        owner_start(owner, DISPLAY_AUTO);
        assert_plays(owner, framebuffer);
        assert_int_equal(owner->last_age, 1);
        assert_int_equal(fake_console_mode(), KD_GRAPHICS);
        owner_stop(owner);
        assert_int_equal(fake_console_mode(), KD_TEXT);
    }
}

static void a_palette_is_refused_by_name(void **state)
{
    Owner *owner = *state;
    add_framebuffer(0, &(Format){.bits = 8})->fixed.visual = FB_VISUAL_PSEUDOCOLOR;
    owner_start(owner, DISPLAY_FBDEV);
    assert_contains(owner_status(owner, "reason"), "fb0 has 8 bits a pixel");
    assert_int_equal(fake_console_mode(), KD_TEXT);
}

static void off_is_blanked_and_black(void **state)
{
    Owner *owner = *state;
    const FakeFramebuffer *framebuffer = add_framebuffer(0, &formats[2]);
    owner_start(owner, DISPLAY_FBDEV);
    assert_plays(owner, framebuffer);
    display_set_power(owner->display, false);
    RUN_UNTIL(owner, framebuffer->blank == FB_BLANK_POWERDOWN);
    static const uint32_t black[WIDTH];
    for (size_t y = 3; y < HEIGHT + 3; y++)
        assert_memory_equal(framebuffer->memory + y * framebuffer->fixed.line_length, black,
                            sizeof black);
    display_set_power(owner->display, true);
    assert_plays(owner, framebuffer);
    assert_int_equal(framebuffer->blank, FB_BLANK_UNBLANK);
    assert_int_equal(owner_idle(owner, 20), 0);
}

static void a_card_takes_over_from_the_firmware(void **state)
{
    Owner *owner = *state;
    FakeFramebuffer *framebuffer = add_framebuffer(0, &formats[1]);
    owner_start(owner, DISPLAY_AUTO);
    assert_plays(owner, framebuffer);
    fake_framebuffer_remove(framebuffer);
    const FakeCard *card = add_card(DRM_MODE_CONNECTED);
    display_rescan(owner->display);
    RUN_UNTIL(owner, owner->panels == 2);
    owner_settle(owner);
    owner_assert_shows(owner, fake_card_signal(card, 0).picture);
    assert_int_equal(fake_console_mode(), KD_TEXT);
}

static void a_cards_own_framebuffer_is_no_fallback(void **state)
{
    Owner *owner = *state;
    add_card(DRM_MODE_DISCONNECTED);
    add_framebuffer(0, &formats[1]);
    g_autofree char *link =
        g_build_filename(owner->root, "sys/class/graphics/fb0/device/drm", NULL);
    g_mkdir_with_parents(link, 0700);
    owner_start(owner, DISPLAY_AUTO);
    assert_contains(owner_status(owner, "reason"), "HDMI-A-1 is empty");

    const FakeFramebuffer *spi_panel = add_framebuffer(1, &formats[1]);
    assert_plays(owner, spi_panel);
}

static void the_connector_setting_can_pick_a_framebuffer(void **state)
{
    Owner *owner = *state;
    const FakeCard *card = add_card(DRM_MODE_CONNECTED);
    add_framebuffer(0, &formats[0]);
    const FakeFramebuffer *second = add_framebuffer(1, &formats[1]);
    owner->settings.connector = "fb1";
    owner_start(owner, DISPLAY_AUTO);
    assert_plays(owner, second);
    assert_false(fake_card_is_open(card));
}

static void only_the_kind_asked_for_is_used(void **state)
{
    Owner *owner = *state;
    add_framebuffer(0, &formats[0]);
    owner_start(owner, DISPLAY_DRM);
    assert_null(display_panel(owner->display));
    owner_stop(owner);
    add_card(DRM_MODE_CONNECTED);
    owner_start(owner, DISPLAY_FBDEV);
    assert_string_equal(owner_status(owner, "backend"), "fbdev");

    DisplayKind kind;
    g_autoptr(GError) error = NULL;
    assert_true(display_kind_parse("HeadLess", &kind, NULL) && kind == DISPLAY_HEADLESS);
    assert_false(display_kind_parse("x11", &kind, &error));
    assert_contains(error->message, "auto, drm, fbdev or headless");
}

static void headless_follows_the_stage_and_the_rotation(void **state)
{
    Owner *owner = *state;
    owner_start(owner, DISPLAY_HEADLESS);
    assert_true(panel_equal(*display_panel(owner->display), (Panel){{64, 48}, ROTATION_0}));
    owner_animate(owner, 3);
    owner_settle(owner);
    assert_int_equal(owner->last_age, 2);
    assert_string_equal(owner_status(owner, "frames"), "3");

    owner->stage = (Size){30, 20};
    owner->settings = (DisplaySettings){.rotation_given = true, .rotation = ROTATION_90};
    owner_configure(owner);
    RUN_UNTIL(owner, owner->panels == 2);
    assert_true(panel_equal(*display_panel(owner->display), (Panel){{20, 30}, ROTATION_90}));
    owner_stop(owner);

    owner->options.size = (Size){11, 7};
    owner->options.rotation_given = true;
    owner->options.rotation = ROTATION_180;
    owner_start(owner, DISPLAY_HEADLESS);
    assert_true(panel_equal(*display_panel(owner->display), (Panel){{11, 7}, ROTATION_180}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OWNER_TEST(every_layout_shows_the_right_colours),
        OWNER_TEST(a_palette_is_refused_by_name),
        OWNER_TEST(off_is_blanked_and_black),
        OWNER_TEST(a_card_takes_over_from_the_firmware),
        OWNER_TEST(a_cards_own_framebuffer_is_no_fallback),
        OWNER_TEST(the_connector_setting_can_pick_a_framebuffer),
        OWNER_TEST(only_the_kind_asked_for_is_used),
        OWNER_TEST(headless_follows_the_stage_and_the_rotation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
