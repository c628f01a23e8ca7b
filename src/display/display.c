/*
 * A frame goes READY -> FLIPPING -> LANDED -> RESTING -> READY; a backend that completes at once
 * skips FLIPPING. One that is refused, or never lands, ends in FAILED until the next search.
 * Searches and powering off wait for a frame in flight, so a flip always belongs to the screen in
 * use. Everything that calls a handler happens in advance(), from the loop.
 */
#include "display/display.h"

#include "base/alarm.h"
#include "base/error.h"
#include "base/hotplug.h"
#include "base/json_text.h"
#include "base/log.h"
#include "display/backend.h"
#include "display/pacer.h"

/* In ticks, which are seconds outside the tests. */
#define DEBOUNCE_TICKS 0.2 /* plugging in gives a burst of events */
#define FIRST_RETRY_TICKS 0.05
#define RETRY_TICKS 1
#define LAST_SECOND_LOOK_TICKS 64
#define FLIP_TIMEOUT_TICKS 5
#define STALL_TICKS 20

#define MAX_BACKENDS 2

static const struct {
    const char *word;
    const BackendOps *backends[MAX_BACKENDS]; /* the better one first */
} kinds[] = {
    [DISPLAY_AUTO] = {"auto", {&drm_backend, &fbdev_backend}},
    [DISPLAY_DRM] = {"drm", {&drm_backend}},
    [DISPLAY_FBDEV] = {"fbdev", {&fbdev_backend}},
    [DISPLAY_HEADLESS] = {"headless", {&headless_backend}},
};

typedef enum {
    FRAME_READY,
    FRAME_FLIPPING,
    FRAME_LANDED,
    FRAME_RESTING,
    FRAME_FAILED,
} FrameState;

typedef struct {
    const BackendOps *ops;
    void *state; /* NULL until it is searched */
} Backend;

struct Display {
    DisplayOptions options;
    DisplaySettings settings;
    char *connector; /* owns settings.connector */
    Size stage;
    BackendHost host;
    Alarm *timer;
    sd_device_monitor *monitor;

    Backend backends[MAX_BACKENDS];
    Backend *active; /* NULL while waiting for a screen */
    char *reason;    /* for waiting */
    Screen screen;
    Panel panel;
    bool panel_is_news, ready_is_news;
    bool on, must_power_off;

    int64_t search_due_usec;
    SearchCause search_cause;
    int second_look_ticks;

    FrameState frame;
    int64_t frame_due_usec; /* when that state ends by itself */
    int64_t flip_usec;
    unsigned refresh_count;
    Pacer pacer;
    Surface surface;
    int64_t frames_shown, frames_since_blank;
    int64_t first_failure_usec, last_failure_usec; /* of the present run of failures, or 0 */
};

bool display_kind_parse(const char *word, DisplayKind *kind, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_ascii_strcasecmp(word, kinds[i].word) == 0) {
            *kind = (DisplayKind)i;
            return true;
        }
    }
    return error_set(error, "\"%s\" is not a kind of display; use auto, drm, fbdev or headless",
                     word);
}

static int64_t ticks_to_usec(const Display *display, double ticks)
{
    return llround(ticks * (double)(display->options.tick_usec ?: USEC_PER_SEC));
}

static bool frame_in_flight(const Display *display)
{
    return display->frame == FRAME_FLIPPING || display->frame == FRAME_LANDED;
}

static void arm_timer(Display *display)
{
    int64_t due_usec = display->frame_due_usec;
    if (!frame_in_flight(display)) {
        const bool has_news = display->panel_is_news || display->must_power_off ||
                              (display->ready_is_news && display->frame == FRAME_READY);
        due_usec = has_news ? 0 : MIN(due_usec, display->search_due_usec);
    }
    alarm_set(display->timer, due_usec);
}

static void set_frame_state(Display *display, FrameState state, int64_t due_usec)
{
    display->frame = state;
    display->frame_due_usec = due_usec;
    display->ready_is_news = state == FRAME_READY;
}

static void schedule_search(Display *display, SearchCause cause, double ticks)
{
    const int64_t due_usec = g_get_monotonic_time() + ticks_to_usec(display, ticks);
    display->search_due_usec = MIN(display->search_due_usec, due_usec);
    display->search_cause = MAX(display->search_cause, cause);
}

static void close_backend(Backend *backend)
{
    if (backend->state)
        backend->ops->destroy(g_steal_pointer(&backend->state));
}

static Rotation choose_rotation(const Display *display, Rotation orientation)
{
    if (display->options.rotation_given)
        return display->options.rotation;
    return display->settings.rotation_given ? display->settings.rotation : orientation;
}

/* Asks each backend in turn. The reason for finding nothing is the first one's. */
static Backend *find_screen(Display *display, Finding *finding, GError **error)
{
    Search search = {display->search_cause, &display->settings, display->options.size, false};
    if (search.headless_size.width == 0)
        search.headless_size = size_turn(display->stage, choose_rotation(display, ROTATION_0));

    Backend *found = NULL;
    for (int i = 0; i < MAX_BACKENDS && display->backends[i].ops; i++) {
        Backend *backend = &display->backends[i];
        if (found) {
            close_backend(backend);
            continue;
        }
        if (!backend->state)
            backend->state = backend->ops->create(&display->host);
        if (backend->ops->search(backend->state, &search, finding, i == 0 ? error : NULL))
            found = backend;
        search.drm_was_tried = true;
    }
    return found;
}

static void wait_for_screen(Display *display, const char *reason)
{
    if (g_strcmp0(reason, display->reason) != 0)
        log_warning("waiting for a screen: %s", reason);
    g_free(display->reason);
    display->reason = g_strdup(reason);
    display->panel_is_news |= display->active != NULL;
    display->active = NULL;
    set_frame_state(display, FRAME_FAILED, USEC_NEVER);
    /* No event says that a boot splash has let go, and some sockets cannot sense a cable. */
    schedule_search(display, SEARCH_AFTER_HOTPLUG, RETRY_TICKS);
}

static void use_screen(Display *display, Backend *backend, const Finding *finding)
{
    const Screen *screen = &finding->screen;
    const Panel panel = {screen->size, choose_rotation(display, screen->orientation)};
    const bool new_panel = !display->active || !panel_equal(panel, display->panel);
    if (new_panel || finding->blank || display->frame == FRAME_FAILED) {
        pacer_init(&display->pacer, screen->refresh_hz);
        display->frames_since_blank = 0;
        display->must_power_off = !display->on;
        set_frame_state(display, FRAME_READY, USEC_NEVER);
        log_info("screen: %s on %s, %dx%d at %.0f Hz, turned %d degrees", screen->connector,
                 screen->device, screen->size.width, screen->size.height,
                 1 / usec_to_seconds(display->pacer.period_usec), (int)panel.rotation * 90);
    }
    g_clear_pointer(&display->reason, g_free);
    display->active = backend;
    display->screen = *screen;
    display->panel = panel;
    display->panel_is_news |= new_panel;

    if (finding->unsettled && display->second_look_ticks <= LAST_SECOND_LOOK_TICKS) {
        schedule_search(display, SEARCH_AFTER_HOTPLUG, display->second_look_ticks);
        display->second_look_ticks *= 2;
    }
}

static void search_now(Display *display)
{
    g_autoptr(GError) error = NULL;
    Finding finding = {0};
    Backend *backend = find_screen(display, &finding, &error);
    display->search_due_usec = USEC_NEVER;
    display->search_cause = SEARCH_AFTER_FAILURE;
    if (backend) {
        use_screen(display, backend, &finding);
    } else {
        g_assert(error);
        display->second_look_ticks = 1;
        wait_for_screen(display, error->message);
    }
}

static bool failed_lately(const Display *display)
{
    return display->first_failure_usec && g_get_monotonic_time() - display->last_failure_usec <
                                              ticks_to_usec(display, STALL_TICKS);
}

static void recover(Display *display, Presented outcome, const char *why)
{
    log_warning("trouble with %s: %s", display->screen.device, why);
    const bool again = failed_lately(display);
    display->last_failure_usec = g_get_monotonic_time();
    if (!again)
        display->first_failure_usec = display->last_failure_usec;
    if (outcome == PRESENT_LOST)
        close_backend(display->active);
    set_frame_state(display, FRAME_FAILED, USEC_NEVER);
    schedule_search(display, SEARCH_AFTER_FAILURE, again ? RETRY_TICKS : FIRST_RETRY_TICKS);
}

static void finish_frame(Display *display)
{
    display->frames_shown++;
    /* A card whose flips hang may still set a mode, so the first frame proves nothing. */
    if (++display->frames_since_blank > 1)
        display->first_failure_usec = 0;
    set_frame_state(display, FRAME_RESTING,
                    pacer_end_frame(&display->pacer, display->flip_usec, display->refresh_count));
    if (display->frames_since_blank == 1 && display->options.on_lit)
        display->options.on_lit(display->options.data, display->screen.connector);
    display->options.on_shown(display->options.data, display->flip_usec,
                              display->pacer.period_usec);
}

static void power_off(Display *display)
{
    display->must_power_off = false;
    display->frames_since_blank = 0;
    for (int i = 0; i < MAX_BACKENDS; i++) {
        const Backend *backend = &display->backends[i];
        g_autoptr(GError) error = NULL;
        if (backend->state && !backend->ops->power_off(backend->state, &error) &&
            backend == display->active)
            recover(display, PRESENT_REFUSED, error->message);
    }
}

static void advance(void *data)
{
    Display *display = data;
    const int64_t now_usec = g_get_monotonic_time();
    if (display->frame == FRAME_FLIPPING && now_usec >= display->frame_due_usec)
        recover(display, PRESENT_LOST, "a frame never reached the screen");
    if (display->frame == FRAME_LANDED)
        finish_frame(display);
    if (display->frame == FRAME_RESTING && now_usec >= display->frame_due_usec)
        set_frame_state(display, FRAME_READY, USEC_NEVER);

    if (!frame_in_flight(display)) {
        if (now_usec >= display->search_due_usec)
            search_now(display);
        if (display->must_power_off)
            power_off(display);
        if (display->panel_is_news) {
            display->panel_is_news = false;
            display->options.on_panel(display->options.data, display_panel(display));
        }
    }
    if (display->ready_is_news && display->frame == FRAME_READY) {
        display->ready_is_news = false;
        if (display->on)
            display->options.on_ready(display->options.data);
    }
    arm_timer(display);
}

static void land_frame(Display *display, int64_t time_usec, unsigned refresh_count)
{
    /* The kernel stamps a flip with the start of scan-out, which may be yet to come. */
    display->flip_usec = MIN(time_usec, g_get_monotonic_time());
    display->refresh_count = refresh_count;
    set_frame_state(display, FRAME_LANDED, 0);
}

static void on_flip(void *data, int64_t time_usec, unsigned refresh_count)
{
    Display *display = data;
    if (display->frame != FRAME_FLIPPING)
        return;
    land_frame(display, time_usec, refresh_count);
    /* Not advance(): that may close the backend that is calling. */
    arm_timer(display);
}

static int on_uevent(G_GNUC_UNUSED sd_device_monitor *monitor, G_GNUC_UNUSED sd_device *device,
                     void *data)
{
    display_rescan(data);
    return 0;
}

static void keep_settings(Display *display, const DisplaySettings *settings, Size stage)
{
    g_free(display->connector);
    display->settings = *settings;
    display->settings.connector = display->connector = g_strdup(settings->connector);
    display->stage = stage;
}

Display *display_new(sd_event *loop, const DisplayOptions *options, const DisplaySettings *settings,
                     Size stage)
{
    Display *display = g_new0(Display, 1);
    display->options = *options;
    display->host = (BackendHost){loop, options->root ?: "/", on_flip, display};
    display->on = true;
    display->search_cause = SEARCH_AFTER_HOTPLUG;
    display->second_look_ticks = 1;
    for (int i = 0; i < MAX_BACKENDS; i++)
        display->backends[i].ops = kinds[options->kind].backends[i];
    keep_settings(display, settings, stage);
    pacer_init(&display->pacer, 0);
    display->timer = alarm_new(loop, advance, display);

    /* Listening comes before searching, or a card could arrive in between. */
    if (options->kind != DISPLAY_HEADLESS)
        display->monitor =
            hotplug_listen(loop, (const char *[]){"drm", "graphics", NULL}, on_uevent, display);
    search_now(display);
    arm_timer(display);
    return display;
}

void display_free(Display *display)
{
    if (!display)
        return;
    for (int i = 0; i < MAX_BACKENDS; i++)
        close_backend(&display->backends[i]);
    sd_device_monitor_unref(display->monitor);
    alarm_free(display->timer);
    g_free(display->connector);
    g_free(display->reason);
    g_free(display);
}

static bool settings_equal(const DisplaySettings *a, const DisplaySettings *b)
{
    return g_strcmp0(a->connector, b->connector) == 0 && a->refresh_hz == b->refresh_hz &&
           a->rotation_given == b->rotation_given &&
           panel_equal((Panel){a->mode, a->rotation}, (Panel){b->mode, b->rotation});
}

void display_configure(Display *display, const DisplaySettings *settings, Size stage)
{
    const bool resized = display->options.kind == DISPLAY_HEADLESS &&
                         !panel_equal((Panel){.size = stage}, (Panel){.size = display->stage});
    if (!resized && settings_equal(settings, &display->settings))
        return;
    keep_settings(display, settings, stage);
    schedule_search(display, SEARCH_AFTER_RELOAD, 0);
    arm_timer(display);
}

void display_rescan(Display *display)
{
    display->second_look_ticks = 1;
    schedule_search(display, SEARCH_AFTER_HOTPLUG, DEBOUNCE_TICKS);
    arm_timer(display);
}

const Panel *display_panel(const Display *display)
{
    return display->active ? &display->panel : NULL;
}

int64_t display_period_usec(const Display *display)
{
    return display->pacer.period_usec;
}

bool display_has_refresh(const Display *display)
{
    return display->pacer.by_flips;
}

const Surface *display_surface(Display *display)
{
    if (display->frame != FRAME_READY || !display->on)
        return NULL;
    pacer_begin_frame(&display->pacer, g_get_monotonic_time());
    display->surface = display->active->ops->surface(display->active->state);
    if (display->frames_since_blank >= display->screen.buffer_count)
        display->surface.age = display->screen.buffer_count;
    return &display->surface;
}

bool display_needs_frame(const Display *display)
{
    return display->frames_since_blank == 0 && !frame_in_flight(display);
}

void display_present(Display *display, const Damage *damage)
{
    g_assert(display->frame == FRAME_READY && display->on);
    const Size size = display->screen.size;
    const Damage everything = {1, {{0, 0, size.width, size.height}}};
    if (!damage || display->frames_since_blank == 0)
        damage = &everything;

    g_autoptr(GError) error = NULL;
    const Presented outcome = display->active->ops->present(display->active->state, damage, &error);
    const int64_t now_usec = g_get_monotonic_time();
    if (outcome == PRESENT_DONE)
        land_frame(display, now_usec, 0);
    else if (outcome == PRESENT_PENDING)
        set_frame_state(display, FRAME_FLIPPING,
                        now_usec + ticks_to_usec(display, FLIP_TIMEOUT_TICKS));
    else
        recover(display, outcome, error->message);
    arm_timer(display);
}

void display_set_power(Display *display, bool on)
{
    if (on == display->on)
        return;
    display->on = on;
    display->must_power_off = !on;
    display->ready_is_news = on;
    arm_timer(display);
}

bool display_is_stalled(const Display *display)
{
    return display->active && display->on && failed_lately(display) &&
           display->last_failure_usec - display->first_failure_usec >
               ticks_to_usec(display, STALL_TICKS);
}

json_object *display_status(const Display *display)
{
    json_object *status = json_object_new_object();
    json_add_text(status, "state", !display->active ? "waiting" : display->on ? "on" : "off");
    json_add_integer(status, "frames", display->frames_shown);
    if (!display->active) {
        json_add_text(status, "reason", display->reason);
        return status;
    }
    const Screen *screen = &display->screen;
    json_add_text(status, "backend", display->active->ops->name);
    json_add_text(status, "device", screen->device);
    json_add_text(status, "connector", screen->connector);
    json_add_integer(status, "width", screen->size.width);
    json_add_integer(status, "height", screen->size.height);
    json_add_integer(status, "rotate", (int64_t)display->panel.rotation * 90);
    json_add_integer(status, "refresh_hz",
                     llround(1 / usec_to_seconds(display->pacer.period_usec)));
    json_add_text(status, "format", screen->format == PIXEL_FORMAT_RGB565 ? "RGB565" : "XRGB8888");
    json_add_text(status, "pacing", display->pacer.by_flips ? "flips" : "timer");
    return status;
}
