/*
 * A search only decides and allocates. The mode is set together with the first frame, and the old
 * buffers live until then, so no change ever shows a black one. The card is kept while its screen
 * is away: otherwise the console would take it, and pick a mode of its own when the TV wakes.
 */
#include <errno.h>
#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/log.h"
#include "display/backend.h"
#include "display/commit.h"
#include "display/modes.h"
#include "display/outputs.h"
#include "display/swapchain.h"

#define NO_LIMIT UINT32_MAX
#define LAST_FLIP_WAIT_MSEC 250

typedef enum {
    SIGNAL_GOOD,
    SIGNAL_NEEDS_MODE,
    SIGNAL_NEEDS_RESTART, /* the kernel would skip setting a mode that it believes is set */
} SignalState;

typedef struct {
    const BackendHost *host;
    Card *card;
    sd_event_source *events;
    Route route;
    drmModeModeInfo mode;
    drmModeModeInfo last_good_mode; /* zero until this socket has shown one that it described */
    bool mode_is_described;
    uint32_t clock_limit_khz; /* this socket failed at such a pixel clock */
    Swapchain *drawn, *on_glass;
    SignalState signal;
    bool flip_pending;
} Drm;

static const CommitOps *commit_ops(const Drm *drm)
{
    return drm->card->atomic ? &commit_atomic : &commit_legacy;
}

static void on_flip(G_GNUC_UNUSED int fd, unsigned sequence, unsigned seconds, unsigned usec,
                    void *data)
{
    Drm *drm = data;
    if (drm->flip_pending)
        drm->host->on_flip(drm->host->data, seconds * USEC_PER_SEC + usec, sequence);
    drm->flip_pending = false;
}

/* A failure switches this source off; the flip then times out and the card is opened again. */
static int on_readable(G_GNUC_UNUSED sd_event_source *source, int fd, G_GNUC_UNUSED uint32_t events,
                       G_GNUC_UNUSED void *data)
{
    drmEventContext context = {.version = 2, .page_flip_handler = on_flip};
    return drmHandleEvent(fd, &context) == 0 || errno == EAGAIN ? 0 : -EIO;
}

static void release_card(Drm *drm)
{
    if (drm->card && drm->flip_pending)
        poll(&(struct pollfd){.fd = drm->card->fd, .events = POLLIN}, 1, LAST_FLIP_WAIT_MSEC);
    sd_event_source_disable_unref(drm->events);
    if (drm->card)
        card_restore(drm->card);
    g_clear_pointer(&drm->drawn, swapchain_unref);
    g_clear_pointer(&drm->on_glass, swapchain_unref);
    g_clear_pointer(&drm->card, card_unref);
    *drm = (Drm){.host = drm->host};
}

static bool take_card(Drm *drm, Card *card, GError **error)
{
    if (drm->card && card == drm->card)
        return true;
    release_card(drm);
    const int result =
        sd_event_add_io(drm->host->loop, &drm->events, card->fd, EPOLLIN, on_readable, NULL);
    if (result < 0)
        return error_set(error, "cannot watch %s: %s", card->path, g_strerror(-result));
    /* After a stall, a flip that has completed must be seen before its timeout. */
    sd_event_source_set_priority(drm->events, SD_EVENT_PRIORITY_NORMAL - 1);
    drm->card = card_ref(card);
    card_remember(card);
    return true;
}

static void need(Drm *drm, SignalState state)
{
    drm->signal = MAX(drm->signal, state);
}

static bool take_route(Drm *drm, const Output *output, GError **error)
{
    if (output->connector->connector_id == drm->route.connector_id)
        return true;
    Route route;
    if (!card_find_route(drm->card, output->connector, &route))
        return error_set(error, "%s cannot drive %s", drm->card->path, output->name);
    drm->route = route;
    drm->last_good_mode = (drmModeModeInfo){0};
    drm->clock_limit_khz = NO_LIMIT;
    need(drm, SIGNAL_NEEDS_MODE);
    return true;
}

static const drmModeModeInfo *choose_mode(const Drm *drm, const drmModeConnector *connector,
                                          const DisplaySettings *settings)
{
    const drmModeModeInfo *listed =
        modes_choose(connector->modes, connector->count_modes, settings, drm->clock_limit_khz);
    /* A TV that is waking up says that it is there some time before it says what it is. */
    const drmModeModeInfo *known = &drm->last_good_mode;
    const bool asked_for = listed && mode_has_size(listed, settings->mode);
    if (!drm->mode_is_described && !asked_for && known->clock > 0 &&
        known->clock < drm->clock_limit_khz)
        return known;
    return listed;
}

static bool take_buffers(Drm *drm, const drmModeModeInfo *mode)
{
    if (drm->drawn && mode_has_size(mode, drm->drawn->size) &&
        drm->drawn->format == drm->route.format)
        return true;
    const Size size = {mode->hdisplay, mode->vdisplay};
    g_clear_pointer(&drm->drawn, swapchain_unref);
    drm->drawn = swapchain_new(drm->card, size, drm->route.format);
    if (!drm->drawn && drm->on_glass) {
        /* A moment of black is better than a wrong size for good. */
        g_clear_pointer(&drm->on_glass, swapchain_unref);
        drm->drawn = swapchain_new(drm->card, size, drm->route.format);
    }
    need(drm, SIGNAL_NEEDS_MODE);
    return drm->drawn != NULL;
}

static bool take_mode(Drm *drm, const Output *output, const DisplaySettings *settings,
                      GError **error)
{
    const drmModeConnector *connector = output->connector;
    drm->mode_is_described = modes_are_described(connector->modes, connector->count_modes);
    const drmModeModeInfo *mode;
    while ((mode = choose_mode(drm, connector, settings)) && !take_buffers(drm, mode)) {
        log_warning("%s has no memory for %ux%u", drm->card->path, mode->hdisplay, mode->vdisplay);
        drm->clock_limit_khz = mode->clock;
    }
    if (!mode)
        return error_set(error, "%s %s", output->name,
                         connector->count_modes ? "works in none of its modes"
                                                : "has not yet said which modes it has");
    if (!mode_equal(mode, &drm->mode))
        need(drm, SIGNAL_NEEDS_MODE);
    drm->mode = *mode;
    return true;
}

static void warn_of_missing_mode(const Drm *drm, const Output *output, Size wanted)
{
    if (wanted.width == 0 || mode_has_size(&drm->mode, wanted))
        return;
    g_autoptr(GString) sizes = g_string_new(NULL);
    const drmModeModeInfo *modes = output->connector->modes;
    for (int i = 0; i < output->connector->count_modes; i++) {
        if (i == 0 || !mode_has_size(&modes[i - 1], (Size){modes[i].hdisplay, modes[i].vdisplay}))
            g_string_append_printf(sizes, " %ux%u", modes[i].hdisplay, modes[i].vdisplay);
    }
    log_warning("%s cannot show the mode %dx%d; it offers%s", output->name, wanted.width,
                wanted.height, sizes->str);
}

static void describe(const Drm *drm, const Output *output, Screen *screen)
{
    *screen = (Screen){
        .size = drm->drawn->size,
        .orientation = card_panel_orientation(drm->card, drm->route.connector_id),
        .format = drm->drawn->format,
        .refresh_hz = mode_refresh_hz(&drm->mode),
        .buffer_count = G_N_ELEMENTS(drm->drawn->buffers),
    };
    g_strlcpy(screen->device, drm->card->path, sizeof screen->device);
    g_strlcpy(screen->connector, output->name, sizeof screen->connector);
}

static bool search(void *backend, const Search *search, Finding *finding, GError **error)
{
    Drm *drm = backend;
    if (drm->card && !card_is_ours(drm->card))
        release_card(drm);
    if (search->cause == SEARCH_AFTER_RELOAD)
        drm->clock_limit_khz = NO_LIMIT;

    g_auto(Output) output = {0};
    if (!outputs_choose(drm->host->root, drm->card, search, &output, &finding->unsettled, error) ||
        !take_card(drm, output.card, error) || !take_route(drm, &output, error) ||
        !take_mode(drm, &output, search->settings, error)) {
        need(drm, SIGNAL_NEEDS_RESTART);
        drm->clock_limit_khz = NO_LIMIT;
        return false;
    }
    if (card_link_is_bad(drm->card, drm->route.connector_id))
        need(drm, SIGNAL_NEEDS_MODE);
    if (drm->signal != SIGNAL_GOOD || search->cause == SEARCH_AFTER_RELOAD)
        warn_of_missing_mode(drm, &output, search->settings->mode);
    describe(drm, &output, &finding->screen);
    finding->blank = drm->signal != SIGNAL_GOOD;
    finding->unsettled |= !drm->mode_is_described;
    return true;
}

static Surface surface(void *backend)
{
    const Swapchain *swapchain = ((const Drm *)backend)->drawn;
    const DumbBuffer *buffer = &swapchain->buffers[swapchain->back];
    return (Surface){buffer->pixels, swapchain->size, (int)buffer->stride_bytes, swapchain->format,
                     0};
}

static bool power_off(void *backend, GError **error)
{
    Drm *drm = backend;
    const int result = drm->card ? commit_ops(drm)->switch_off(drm->card) : 0;
    if (result < 0)
        return error_set(error, "it cannot be switched off: %s", g_strerror(-result));
    drm->signal = SIGNAL_NEEDS_MODE;
    return true;
}

static int set_mode(Drm *drm, uint32_t fb_id)
{
    if (drm->signal == SIGNAL_NEEDS_RESTART)
        power_off(drm, NULL);
    const int result = commit_ops(drm)->set_mode(drm->card, &drm->route, &drm->mode, fb_id);
    if (result == -EINVAL || result == -ERANGE || result == -ENOSPC || result == -ENOMEM)
        drm->clock_limit_khz = drm->mode.clock;
    if (result < 0)
        return result;
    drm->signal = SIGNAL_GOOD;
    g_clear_pointer(&drm->on_glass, swapchain_unref);
    drm->on_glass = swapchain_ref(drm->drawn);
    return 0;
}

static Presented present(void *backend, const Damage *damage, GError **error)
{
    Drm *drm = backend;
    const uint32_t fb_id = drm->drawn->buffers[drm->drawn->back].fb_id;
    const bool flips = drm->signal == SIGNAL_GOOD;
    const int result = flips ? commit_ops(drm)->flip(drm->card, &drm->route, fb_id, damage, drm)
                             : set_mode(drm, fb_id);
    if (result < 0) {
        error_set(error, "a frame was refused: %s at %ux%u", g_strerror(-result),
                  drm->mode.hdisplay, drm->mode.vdisplay);
        need(drm, SIGNAL_NEEDS_MODE);
        return result == -ENODEV || result == -EACCES ? PRESENT_LOST : PRESENT_REFUSED;
    }
    if (drm->mode_is_described)
        drm->last_good_mode = drm->mode;
    drm->drawn->back ^= 1;
    drm->flip_pending = flips;
    return flips ? PRESENT_PENDING : PRESENT_DONE;
}

static void *create(const BackendHost *host)
{
    Drm *drm = g_new0(Drm, 1);
    drm->host = host;
    return drm;
}

static void destroy(void *backend)
{
    release_card(backend);
    g_free(backend);
}

const BackendOps drm_backend = {"drm", create, destroy, search, surface, present, power_off};
