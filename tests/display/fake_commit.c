/* The requests that change what a fake card shows, with the checks that the kernel makes. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "../support/support.h"
#include "base/clock.h"
#include "fake_card_state.h"

static void send_flip_event(FakeCard *card, int64_t time_usec, uint32_t sequence)
{
    const struct drm_event_vblank event = {
        .base = {DRM_EVENT_FLIP_COMPLETE, sizeof event},
        .user_data = card->state->flip_data,
        .tv_sec = time_usec / USEC_PER_SEC,
        .tv_usec = time_usec % USEC_PER_SEC,
        .sequence = sequence,
    };
    assert_true(card->state->flip_pending);
    card->state->flip_pending = false;
    assert_int_equal(write(card->state->fifo_fd, &event, sizeof event), sizeof event);
}

void fake_card_vblank(FakeCard *card, int64_t time_usec)
{
    send_flip_event(card, time_usec, ++card->state->vblanks);
}

static int sockets_on(const FakeSetup *setup, uint32_t crtc_id)
{
    int mask = 0;
    for (int i = 0; i < FAKE_SOCKETS; i++)
        mask |= (setup->values[FIRST_CONNECTOR + i][CRTC_ID] == crtc_id) << i;
    return mask;
}

static bool crtc_is_valid(const FakeCard *card, const FakeSetup *setup, int crtc)
{
    const uint32_t id = FIRST_CRTC + crtc;
    const uint64_t *plane = setup->values[FIRST_PRIMARY_PLANE + crtc];
    const drmModeModeInfo *mode = &setup->modes[crtc];
    if (!setup->values[id][ACTIVE])
        return !sockets_on(setup, id) && !plane[FB_ID] && !plane[CRTC_ID] &&
               setup->values[CURSOR_PLANE][CRTC_ID] != id;
    if (plane[FB_ID] == CONSOLE_FB)
        return true;
    if (plane[FB_ID] < FIRST_FB || (card->max_clock_khz && mode->clock > card->max_clock_khz))
        return false;
    const FakeBuffer *buffer = &card->state->buffers[plane[FB_ID] - FIRST_FB];
    const Size size = buffer->picture.size;
    return buffer->has_fb && sockets_on(setup, id) && plane[CRTC_ID] == id &&
           size.width == mode->hdisplay && size.height == mode->vdisplay &&
           plane[CRTC_W] == mode->hdisplay && plane[CRTC_H] == mode->vdisplay &&
           plane[SRC_W] == plane[CRTC_W] << 16 && plane[SRC_H] == plane[CRTC_H] << 16;
}

static bool is_modeset(const FakeSetup *old, const FakeSetup *next)
{
    bool differs = memcmp(old->modes, next->modes, sizeof old->modes) != 0;
    for (uint32_t id = FIRST_CRTC; id < FIRST_CRTC + CRTCS; id++)
        differs |= old->values[id][ACTIVE] != next->values[id][ACTIVE] ||
                   sockets_on(old, id) != sockets_on(next, id);
    return differs;
}

/* `mended` has a bit for each socket whose link the request calls good. */
static int apply(FakeCard *card, const FakeSetup *next, uint32_t flags, int mended, uint64_t data)
{
    FakeCardState *state = card->state;
    const int injected = card->next_commit_errno;
    card->next_commit_errno = 0;
    if (injected)
        return injected;
    bool modeset = is_modeset(&state->setup, next);
    for (int i = 0; i < FAKE_SOCKETS; i++)
        modeset |= card->sockets[i].link_is_bad && mended & 1 << i;
    const bool wants_event = flags & DRM_MODE_PAGE_FLIP_EVENT;
    const bool lit = next->values[FIRST_CRTC][ACTIVE] || next->values[FIRST_CRTC + 1][ACTIVE];
    if (!crtc_is_valid(card, next, 0) || !crtc_is_valid(card, next, 1) || (wants_event && !lit) ||
        (modeset && !(flags & DRM_MODE_ATOMIC_ALLOW_MODESET)))
        return EINVAL;
    if (state->flip_pending && wants_event)
        return EBUSY;

    state->setup = *next;
    card->modesets += modeset && lit;
    for (int i = 0; i < FAKE_SOCKETS; i++)
        card->sockets[i].link_is_bad &= !(mended & 1 << i);
    state->flip_pending = wants_event;
    state->flip_data = data;
    card->flips += wants_event;
    if (wants_event && !card->real_vblank)
        send_flip_event(card, g_get_monotonic_time(), 0);
    return 0;
}

static void read_clips(GBytes *blob, Damage *clips)
{
    size_t size;
    const struct drm_mode_rect *rects = g_bytes_get_data(blob, &size);
    clips->count = (int)(size / sizeof *rects);
    for (int i = 0; i < clips->count; i++)
        clips->rects[i] =
            (Rect){rects[i].x1, rects[i].y1, rects[i].x2 - rects[i].x1, rects[i].y2 - rects[i].y1};
}

int fake_commit_atomic(FakeCard *card, const struct drm_mode_atomic *request)
{
    const uint32_t *objects = USER_POINTER(request->objs_ptr);
    const uint32_t *counts = USER_POINTER(request->count_props_ptr);
    const uint32_t *property = USER_POINTER(request->props_ptr);
    const uint64_t *value = USER_POINTER(request->prop_values_ptr);
    FakeSetup next = card->state->setup;
    int mended = 0;
    card->clips.count = 0;
    for (uint32_t i = 0; i < request->count_objs; i++) {
        for (uint32_t n = 0; n < counts[i]; n++, property++, value++) {
            GBytes *blob = g_hash_table_lookup(card->state->blobs, GUINT_TO_POINTER(*value));
            next.values[objects[i]][*property] = *value;
            if ((*property == MODE_ID || *property == DAMAGE_CLIPS) && *value && !blob)
                return EINVAL;
            if (*property == MODE_ID)
                next.modes[objects[i] - FIRST_CRTC] =
                    blob ? *(const drmModeModeInfo *)g_bytes_get_data(blob, NULL)
                         : (drmModeModeInfo){0};
            if (*property == DAMAGE_CLIPS && blob)
                read_clips(blob, &card->clips);
            if (*property == LINK_STATUS && *value == DRM_MODE_LINK_STATUS_GOOD)
                mended |= 1 << (objects[i] - FIRST_CONNECTOR);
        }
    }
    return card->legacy ? EINVAL : apply(card, &next, request->flags, mended, request->user_data);
}

static void switch_off(FakeSetup *setup, uint32_t crtc_id)
{
    for (int object = 0; object < OBJECT_LIMIT; object++) {
        if (setup->values[object][CRTC_ID] == crtc_id)
            setup->values[object][CRTC_ID] = setup->values[object][FB_ID] = 0;
    }
    setup->values[crtc_id][ACTIVE] = 0;
    setup->modes[crtc_id - FIRST_CRTC] = (drmModeModeInfo){0};
}

static void switch_on(FakeSetup *setup, uint32_t crtc_id, uint32_t connector_id, uint32_t fb_id,
                      const drmModeModeInfo *mode)
{
    uint64_t *plane = setup->values[FIRST_PRIMARY_PLANE + crtc_id - FIRST_CRTC];
    setup->values[connector_id][CRTC_ID] = plane[CRTC_ID] = crtc_id;
    setup->values[crtc_id][ACTIVE] = 1;
    setup->modes[crtc_id - FIRST_CRTC] = *mode;
    plane[FB_ID] = fb_id;
    plane[CRTC_W] = mode->hdisplay;
    plane[CRTC_H] = mode->vdisplay;
    plane[SRC_W] = plane[CRTC_W] << 16;
    plane[SRC_H] = plane[CRTC_H] << 16;
}

int fake_commit_set_crtc(FakeCard *card, const struct drm_mode_crtc *request)
{
    FakeSetup next = card->state->setup;
    int mended = 0;
    switch_off(&next, request->crtc_id);
    if (request->mode_valid) {
        const uint32_t connector_id = *(const uint32_t *)USER_POINTER(request->set_connectors_ptr);
        drmModeModeInfo mode;
        memcpy(&mode, &request->mode, sizeof mode);
        switch_on(&next, request->crtc_id, connector_id, request->fb_id, &mode);
        mended = 1 << (connector_id - FIRST_CONNECTOR);
    }
    return apply(card, &next, DRM_MODE_ATOMIC_ALLOW_MODESET, mended, 0);
}

int fake_commit_page_flip(FakeCard *card, const struct drm_mode_crtc_page_flip *request)
{
    FakeSetup next = card->state->setup;
    next.values[FIRST_PRIMARY_PLANE + request->crtc_id - FIRST_CRTC][FB_ID] = request->fb_id;
    return apply(card, &next, request->flags, 0, request->user_data);
}

int fake_commit_remove_fb(FakeCard *card, uint32_t fb_id)
{
    card->state->buffers[fb_id - FIRST_FB].has_fb = false;
    for (int crtc = 0; crtc < CRTCS; crtc++) {
        if (card->state->setup.values[FIRST_PRIMARY_PLANE + crtc][FB_ID] == fb_id) {
            switch_off(&card->state->setup, FIRST_CRTC + crtc);
            card->blackouts++;
        }
    }
    return 0;
}

void fake_commit_start_console(FakeCard *card)
{
    FakeSetup *setup = &card->state->setup;
    const drmModeModeInfo mode = fake_mode(640, 400, 70, 0, 0);
    switch_on(setup, FIRST_CRTC + 1, FIRST_CONNECTOR, CONSOLE_FB, &mode);
    setup->values[CURSOR_PLANE][PLANE_TYPE] = DRM_PLANE_TYPE_CURSOR;
    setup->values[CURSOR_PLANE][CRTC_ID] = FIRST_CRTC + 1;
    setup->values[CURSOR_PLANE][FB_ID] = CONSOLE_FB;
    for (int crtc = 0; crtc < CRTCS; crtc++) {
        setup->values[FIRST_PRIMARY_PLANE + crtc][PLANE_TYPE] = DRM_PLANE_TYPE_PRIMARY;
        setup->values[FIRST_PRIMARY_PLANE + crtc][PLANE_ROTATION] = DRM_MODE_ROTATE_180;
    }
}

FakeSignal fake_card_signal(const FakeCard *card, int socket)
{
    const FakeSetup *setup = &card->state->setup;
    const uint64_t crtc_id = setup->values[FIRST_CONNECTOR + socket][CRTC_ID];
    if (!crtc_id)
        return (FakeSignal){0};
    const uint64_t *plane = setup->values[FIRST_PRIMARY_PLANE + crtc_id - FIRST_CRTC];
    FakeSignal signal = {
        .on = true,
        .shows_console = plane[FB_ID] == CONSOLE_FB,
        .has_cursor = setup->values[CURSOR_PLANE][CRTC_ID] == crtc_id,
        .turned = plane[PLANE_ROTATION] != DRM_MODE_ROTATE_0,
        .mode = setup->modes[crtc_id - FIRST_CRTC],
    };
    if (!signal.shows_console)
        signal.picture = card->state->buffers[plane[FB_ID] - FIRST_FB].picture;
    return signal;
}
