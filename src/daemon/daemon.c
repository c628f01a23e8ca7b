#include "daemon/daemon.h"

#include <malloc.h>
#include <signal.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/alarm.h"
#include "base/error.h"
#include "base/log.h"
#include "daemon/calibrator.h"
#include "daemon/listener.h"
#include "daemon/reloader.h"
#include "daemon/schedule.h"
#include "daemon/screen.h"
#include "daemon/verbs.h"

#define DEFAULT_STAGE ((Size){1920, 1080})
/* One for the frame thread, and one that keeps the loader's short-lived blocks away from it. */
#define MALLOC_ARENAS 2
#define MALLOC_MAPPED_BYTES (1 << 20)

static const int handled_signals[] = {SIGHUP, SIGUSR1, SIGUSR2, SIGTERM, SIGINT};

/* The daemon, and what only this file needs of it. */
typedef struct {
    Daemon daemon;
    Listener *listener;
    Alarm *watchdog;
    int64_t watchdog_period_usec;
    bool started_by_hand, ctrl_is_down;
} Service;

void daemon_block_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(handled_signals); i++)
        sigaddset(&signals, handled_signals[i]);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static void log_status(Daemon *daemon)
{
    json_object *status = verbs_status(daemon);
    log_write(LOG_INFO, "status: %s", json_line(status));
    json_object_put(status);
}

static int on_signal(sd_event_source *source G_GNUC_UNUSED, const struct signalfd_siginfo *signal,
                     void *data)
{
    Daemon *daemon = data;
    if (signal->ssi_signo == SIGHUP) {
        reloader_request(daemon->reloader, NULL);
    } else if (signal->ssi_signo == SIGUSR2) {
        log_status(daemon);
    } else if (signal->ssi_signo != SIGUSR1) {
        sd_event_exit(daemon->loop, 0);
    } else if (daemon->player) {
        player_skip_scene(daemon->player, 1, g_get_monotonic_time());
        frames_wake(daemon->frames);
    }
    return 0;
}

/* Nobody can mean to press what they cannot see. */
static bool show_is_seen(const Daemon *daemon)
{
    return !daemon->card && frames_are_visible(daemon->frames);
}

static void on_touch(void *data, const Touch *touch)
{
    Service *service = data;
    Daemon *daemon = &service->daemon;
    if (daemon->stopping)
        return;
    if (daemon->player && (touch->phase == TOUCH_UP || show_is_seen(daemon))) {
        player_touch(daemon->player, touch);
        frames_wake(daemon->frames);
    }
    if (daemon->calibrator)
        calibrator_touch(daemon->calibrator, touch);
}

static void on_key(void *data, int code, bool pressed, int64_t time_usec)
{
    Service *service = data;
    Daemon *daemon = &service->daemon;
    if (code == KEY_LEFTCTRL || code == KEY_RIGHTCTRL)
        service->ctrl_is_down = pressed;
    /* The terminal cannot hear a grabbed keyboard, so Ctrl-C would otherwise do nothing. */
    if (pressed && code == KEY_C && service->ctrl_is_down && service->started_by_hand) {
        sd_event_exit(daemon->loop, 0);
    } else if (pressed && show_is_seen(daemon)) {
        player_key(daemon->player, code, time_usec);
        frames_wake(daemon->frames);
    }
}

static void on_panel(void *data, const Panel *panel G_GNUC_UNUSED)
{
    Daemon *daemon = data;
    screen_refresh(daemon);
    reloader_advance(daemon->reloader);
}

static void on_shown(void *data, int64_t time_usec, int64_t period_usec G_GNUC_UNUSED)
{
    const Daemon *daemon = data;
    frames_on_shown(daemon->frames, time_usec);
}

static void on_ready(void *data)
{
    const Daemon *daemon = data;
    frames_on_ready(daemon->frames);
}

static void after_step(void *data)
{
    const Daemon *daemon = data;
    verbs_after_step(daemon->verbs);
    reloader_advance(daemon->reloader);
}

static void on_request(void *data, Client *client, const Request *request)
{
    const Daemon *daemon = data;
    verbs_handle(daemon->verbs, client, request);
}

static void feed_watchdog(void *data)
{
    const Service *service = data;
    if (frames_are_stalled(service->daemon.frames))
        log_error("frames are not reaching the screen; if this lasts, systemd restarts Diorama");
    else
        sd_notify(0, "WATCHDOG=1");
    alarm_set(service->watchdog, g_get_monotonic_time() + service->watchdog_period_usec);
}

static void start_watchdog(Service *service)
{
    uint64_t timeout_usec;
    if (sd_watchdog_enabled(0, &timeout_usec) <= 0)
        return;
    service->watchdog_period_usec = (int64_t)(timeout_usec / 3);
    service->watchdog = alarm_new(service->daemon.loop, feed_watchdog, service);
    alarm_set(service->watchdog, 0);
}

static bool start_loop(Daemon *daemon, GError **error)
{
    int result = sd_event_new(&daemon->loop);
    for (size_t i = 0; result >= 0 && i < G_N_ELEMENTS(handled_signals); i++)
        result = sd_event_add_signal(daemon->loop, NULL, handled_signals[i], on_signal, daemon);
    if (result < 0)
        return error_set(error, "cannot start the event loop: %s", g_strerror(-result));
    daemon->reloader = reloader_new(daemon);
    daemon->schedule = schedule_new(daemon);
    daemon->verbs = verbs_new(daemon);
    daemon->control = control_new(daemon->loop, on_request, daemon);
    daemon->store =
        store_client_new(&(StoreClientOptions){.state_dir = daemon->options->state_dir});
    daemon->sound = sound_player_new();
    daemon->worker = worker_new("loader", WORKER_BACKGROUND);
    return worker_attach(daemon->worker, daemon->loop, error);
}

/* Before any device is touched, so that a second daemon leaves the first alone. */
static bool start_listening(Service *service, GError **error)
{
    const char *path = service->daemon.options->socket;
    g_autoptr(GError) refusal = NULL;
    bool taken = false;
    service->listener = listener_new(path ?: DEFAULT_SOCKET, &taken, &refusal);
    if (service->listener)
        return control_listen(service->daemon.control, listener_fd(service->listener), error);
    if (path || taken)
        return error_set(error, "%s", refusal->message);
    log_warning("%s; \"diorama ctl\" will not work without a --socket", refusal->message);
    return true;
}

/* `show` may be NULL. */
static void start_devices(Service *service, const Show *show)
{
    Daemon *daemon = &service->daemon;
    DisplayOptions display = daemon->options->display;
    display.on_panel = on_panel;
    display.on_shown = on_shown;
    display.on_ready = on_ready;
    display.data = daemon;
    daemon->display =
        display_new(daemon->loop, &display, show ? &show->display : &(DisplaySettings){0},
                    show ? show->stage.size : DEFAULT_STAGE);
    daemon->frames = frames_new(daemon->loop, daemon->display, after_step, daemon);

    /* With no screen of its own, it may be on a desktop, whose keyboard is not ours to take. */
    const InputOptions input = {.folder = daemon->options->input_folder,
                                .state_dir = daemon->options->state_dir,
                                .grab = display.kind != DISPLAY_HEADLESS,
                                .handler = {on_touch, on_key, service}};
    service->started_by_hand = input.grab && isatty(STDIN_FILENO) && !g_getenv("NOTIFY_SOCKET");
    daemon->input = input_new(daemon->loop, &input, show ? &show->touch : &(TouchSettings){0});
}

/* Nothing is playing yet, so the first load is quickest on this thread. */
static bool start_playing(Service *service, GError **error)
{
    Daemon *daemon = &service->daemon;
    const DaemonOptions *options = daemon->options;
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load(options->config, problems);
    start_devices(service, show);
    BakedShow *baked = NULL;
    if (show)
        baked = baked_show_new(
            show, screen_likely_panel(options, display_panel(daemon->display), show), problems);
    if (!baked) {
        reloader_report(daemon->reloader, problems);
        log_error("the show cannot start; waiting for it to be corrected and reloaded");
        return true;
    }
    if (!screen_start_show(daemon, baked, error))
        return false;
    log_info("playing %s", options->config);
    return true;
}

static bool serve(Service *service, GError **error)
{
    malloc_trim(0);
    start_watchdog(service);
    sd_notify(0, "READY=1");
    const int result = sd_event_loop(service->daemon.loop);
    sd_notify(0, "STOPPING=1");
    return result >= 0 || error_set(error, "the event loop failed: %s", g_strerror(-result));
}

static void service_finish(Service *service)
{
    Daemon *daemon = &service->daemon;
    daemon->stopping = true;
    alarm_free(service->watchdog);
    calibrator_free(daemon->calibrator);
    input_free(daemon->input);
    frames_free(daemon->frames);
    g_clear_pointer(&daemon->display, display_free);
    worker_free(daemon->worker);
    screen_finish(daemon);
    sound_player_free(daemon->sound);
    store_client_free(daemon->store);
    listener_free(service->listener);
    control_free(daemon->control);
    verbs_free(daemon->verbs);
    schedule_free(daemon->schedule);
    reloader_free(daemon->reloader);
    sd_event_unref(daemon->loop);
}

bool daemon_run(const DaemonOptions *options, GError **error)
{
    mallopt(M_ARENA_MAX, MALLOC_ARENAS);
    /* Left to itself, glibc raises this with use, and then never gives pictures back. */
    mallopt(M_MMAP_THRESHOLD, MALLOC_MAPPED_BYTES);
    Service service = {.daemon = {.options = options, .started_usec = g_get_monotonic_time()}};
    const bool served = start_loop(&service.daemon, error) && start_listening(&service, error) &&
                        start_playing(&service, error) && serve(&service, error);
    service_finish(&service);
    return served;
}
