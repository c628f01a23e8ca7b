#include "owner.h"

#include <string.h>

#include "base/clock.h"

#define TICK_USEC (4 * USEC_PER_MSEC)

static uint16_t to_rgb565(uint32_t pixel)
{
    return (pixel >> 8 & 0xf800) | (pixel >> 5 & 0x07e0) | (pixel >> 3 & 0x001f);
}

static void paint(const Owner *owner, const Surface *surface, Rect rect)
{
    for (int y = rect.y; y < rect.y + rect.height; y++) {
        uint8_t *row = (uint8_t *)surface->pixels + (size_t)y * surface->stride_bytes;
        const uint32_t *from = owner->picture + (size_t)y * owner->size.width;
        if (surface->format == PIXEL_FORMAT_XRGB8888)
            memcpy(row + (size_t)rect.x * 4, from + rect.x, (size_t)rect.width * 4);
        for (int x = rect.x; surface->format == PIXEL_FORMAT_RGB565 && x < rect.x + rect.width; x++)
            ((uint16_t *)row)[x] = to_rgb565(from[x]);
    }
}

static Rect change_picture(Owner *owner)
{
    const Size size = owner->size;
    const Rect rect = rect_intersect((Rect){g_rand_int_range(owner->random, 0, size.width),
                                            g_rand_int_range(owner->random, 0, size.height),
                                            g_rand_int_range(owner->random, 1, 90),
                                            g_rand_int_range(owner->random, 1, 90)},
                                     (Rect){0, 0, size.width, size.height});
    for (int y = rect.y; y < rect.y + rect.height; y++) {
        for (int x = rect.x; x < rect.x + rect.width; x++)
            owner->picture[y * size.width + x] = g_rand_int(owner->random) & 0xffffff;
    }
    return rect;
}

static void draw(void *data)
{
    Owner *owner = data;
    const Surface *surface = display_surface(owner->display);
    if (!surface || owner->frozen || (!owner->frames_owed && !display_needs_frame(owner->display)))
        return;
    if (surface->size.width != owner->size.width || surface->size.height != owner->size.height) {
        assert_int_equal(surface->age, 0);
        owner->size = surface->size;
        g_free(owner->picture);
        owner->picture = g_new0(uint32_t, (size_t)owner->size.width * owner->size.height);
    }
    owner->frames_owed -= owner->frames_owed > 0;
    owner->changes[1] = owner->changes[0];
    owner->changes[0] = change_picture(owner);
    owner->last_age = surface->age;
    if (surface->age == 0)
        paint(owner, surface, (Rect){0, 0, owner->size.width, owner->size.height});
    for (int i = 0; i < surface->age; i++)
        paint(owner, surface, owner->changes[i]);
    display_present(owner->display, &(Damage){1, {owner->changes[0]}});
}

static void on_panel(void *data, const Panel *panel)
{
    Owner *owner = data;
    owner->panels += panel != NULL;
    owner->losses += panel == NULL;
}

static void on_shown(void *data, int64_t time_usec, int64_t period_usec)
{
    Owner *owner = data;
    owner->shown++;
    owner->shown_usec = time_usec;
    owner->period_usec = period_usec;
}

int owner_setup(void **state)
{
    Owner *owner = *state = g_new0(Owner, 1);
    owner->root = fake_kernel_reset();
    owner->stage = (Size){64, 48};
    owner->random = g_rand_new_with_seed(1);
    owner->options = (DisplayOptions){
        .on_panel = on_panel,
        .on_shown = on_shown,
        .on_ready = draw,
        .data = owner,
        .root = owner->root,
        .tick_usec = TICK_USEC,
    };
    return sd_event_new(&owner->loop);
}

int owner_teardown(void **state)
{
    Owner *owner = *state;
    owner_stop(owner);
    sd_event_unref(owner->loop);
    g_rand_free(owner->random);
    g_free(owner->picture);
    g_free(owner);
    return 0;
}

void owner_start(Owner *owner, DisplayKind kind)
{
    owner->options.kind = kind;
    owner->display = display_new(owner->loop, &owner->options, &owner->settings, owner->stage);
    assert_non_null(owner->display);
}

void owner_stop(Owner *owner)
{
    g_clear_pointer(&owner->display, display_free);
}

void owner_configure(Owner *owner)
{
    display_configure(owner->display, &owner->settings, owner->stage);
}

void owner_animate(Owner *owner, int frames)
{
    owner->frames_owed += frames;
    draw(owner);
}

void owner_step(Owner *owner, int64_t deadline_usec, const char *awaited)
{
    if (g_get_monotonic_time() > deadline_usec)
        fail_msg("gave up waiting for %s", awaited);
    assert_true(sd_event_run(owner->loop, TICK_USEC) >= 0);
}

void owner_settle(Owner *owner)
{
    RUN_UNTIL(owner, !owner->frames_owed && display_surface(owner->display) &&
                         !display_needs_frame(owner->display));
}

int owner_idle(Owner *owner, int ticks)
{
    int wakeups = 0;
    const int64_t end_usec = g_get_monotonic_time() + ticks * TICK_USEC;
    while (g_get_monotonic_time() < end_usec)
        wakeups += sd_event_run(owner->loop, TICK_USEC);
    /* However late this process was scheduled, whatever was due by now gets its turn. */
    return wakeups + sd_event_run(owner->loop, 0);
}

const char *owner_status(const Owner *owner, const char *key)
{
    static char text[256];
    json_object *status = display_status(owner->display);
    g_strlcpy(text, json_object_get_string(json_object_object_get(status, key)) ?: "", sizeof text);
    json_object_put(status);
    return text;
}

void owner_assert_shows(const Owner *owner, Surface glass)
{
    assert_non_null(glass.pixels);
    assert_memory_equal(&glass.size, &owner->size, sizeof glass.size);
    const size_t row_bytes = (size_t)glass.size.width * (glass.format ? 2 : 4);
    g_autofree uint8_t *expected = g_malloc(row_bytes * glass.size.height);
    paint(owner, &(Surface){expected, glass.size, (int)row_bytes, glass.format, 0},
          (Rect){0, 0, glass.size.width, glass.size.height});
    for (int y = 0; y < glass.size.height; y++) {
        if (memcmp((uint8_t *)glass.pixels + (size_t)y * glass.stride_bytes,
                   expected + y * row_bytes, row_bytes) != 0)
            fail_msg("row %d on the glass is not what was last drawn", y);
    }
}
