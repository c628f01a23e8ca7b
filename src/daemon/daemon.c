/* The process: its event loop, its signals, systemd's watchdog and the control socket. */
#include "daemon/daemon.h"

#include <linux/input-event-codes.h>
#include <malloc.h>
#include <signal.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/alarm.h"
#include "base/error.h"
#include "base/log.h"
#include "base/wall_clock.h"
#include "daemon/listener.h"
#include "daemon/status.h"
#include "daemon/verbs.h"

/* One for the frame thread, and one that keeps the loader's short-lived blocks away from it. */
#define MALLOC_ARENAS 2
#define MALLOC_MAPPED_BYTES (1 << 20)

static const int handled_signals[] = {SIGHUP, SIGUSR1, SIGUSR2, SIGTERM, SIGINT};

typedef struct {
    const DaemonOptions *options;
    sd_event *loop;
    Listener *listener;
    Control *control;
    Machine *machine;
    Verbs *verbs;
    Alarm *watchdog;
    int64_t watchdog_period_usec;
    bool started_by_hand, ctrl_is_down;
} Daemon;

void daemon_block_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(handled_signals); i++)
        sigaddset(&signals, handled_signals[i]);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static void log_status(const Machine *machine)
{
    json_object *status = status_describe(machine);
    log_write(LOG_INFO, "status: %s", json_line(status));
    json_object_put(status);
}

static void skip_scene(const Machine *machine)
{
    if (!state_plays_show(machine_state(machine)))
        return;
    Playback *playback = machine_playback(machine);
    player_skip_scene(playback_player(playback), 1, g_get_monotonic_time());
    playback_wake(playback);
}

static int on_signal(sd_event_source *source G_GNUC_UNUSED, const struct signalfd_siginfo *signal,
                     void *data)
{
    const Daemon *daemon = data;
    if (signal->ssi_signo == SIGHUP)
        machine_reload(daemon->machine, NULL);
    else if (signal->ssi_signo == SIGUSR1)
        skip_scene(daemon->machine);
    else if (signal->ssi_signo == SIGUSR2)
        log_status(daemon->machine);
    else
        sd_event_exit(daemon->loop, 0);
    return 0;
}

/* The terminal cannot hear a grabbed keyboard, so Ctrl-C would otherwise do nothing. */
static void on_key(void *data, int code, bool pressed)
{
    Daemon *daemon = data;
    if (code == KEY_LEFTCTRL || code == KEY_RIGHTCTRL)
        daemon->ctrl_is_down = pressed;
    if (pressed && code == KEY_C && daemon->ctrl_is_down && daemon->started_by_hand)
        sd_event_exit(daemon->loop, 0);
}

static void on_step(void *data)
{
    const Daemon *daemon = data;
    verbs_after_step(daemon->verbs);
}

static void on_event(void *data, const Event *event)
{
    const Daemon *daemon = data;
    if (!control_has_subscribers(daemon->control))
        return;
    json_object *entry = player_describe_event(event);
    control_publish(daemon->control, json_line(entry));
    json_object_put(entry);
}

static void on_request(void *data, Client *client, const Request *request)
{
    const Daemon *daemon = data;
    verbs_handle(daemon->verbs, client, request);
}

static void feed_watchdog(void *data)
{
    const Daemon *daemon = data;
    if (playback_is_stalled(machine_playback(daemon->machine)))
        log_error("frames are not reaching the screen, or take over a second each; if this lasts, "
                  "systemd restarts Diorama");
    else
        sd_notify(0, "WATCHDOG=1");
    alarm_set(daemon->watchdog, g_get_monotonic_time() + daemon->watchdog_period_usec);
}

static void start_watchdog(Daemon *daemon)
{
    uint64_t timeout_usec;
    if (sd_watchdog_enabled(0, &timeout_usec) <= 0)
        return;
    daemon->watchdog_period_usec = (int64_t)(timeout_usec / 3);
    daemon->watchdog = alarm_new(daemon->loop, feed_watchdog, daemon);
    alarm_set(daemon->watchdog, 0);
}

static bool start_loop(Daemon *daemon, GError **error)
{
    int result = sd_event_new(&daemon->loop);
    for (size_t i = 0; result >= 0 && i < G_N_ELEMENTS(handled_signals); i++)
        result = sd_event_add_signal(daemon->loop, NULL, handled_signals[i], on_signal, daemon);
    return result >= 0 || error_set(error, "cannot start the event loop: %s", g_strerror(-result));
}

/* Before any device is touched, so that a second daemon leaves the first alone. */
static bool start_listening(Daemon *daemon, GError **error)
{
    const char *path = daemon->options->socket;
    g_autoptr(GError) refusal = NULL;
    bool taken = false;
    daemon->control = control_new(daemon->loop, on_request, daemon);
    daemon->listener = listener_new(path ?: DEFAULT_SOCKET, &taken, &refusal);
    if (daemon->listener)
        return control_listen(daemon->control, listener_fd(daemon->listener), error);
    if (path || taken)
        return error_set(error, "%s", refusal->message);
    log_warning("%s; \"diorama ctl\" will not work without a --socket", refusal->message);
    return true;
}

static bool start_machine(Daemon *daemon, GError **error)
{
    const DaemonOptions *options = daemon->options;
    /* Beside the socket, which is in memory for the service, and writable under a read-only root.
     */
    g_autofree char *clock_path = g_strconcat(options->socket ?: DEFAULT_SOCKET, ".clock", NULL);
    wall_clock_watch(daemon->listener ? clock_path : NULL);

    daemon->started_by_hand = options->display.kind != DISPLAY_HEADLESS && isatty(STDIN_FILENO) &&
                              !g_getenv("NOTIFY_SOCKET");
    daemon->machine = machine_new(daemon->loop, options,
                                  (MachineHandlers){on_step, on_event, on_key, daemon}, error);
    if (daemon->machine)
        daemon->verbs = verbs_new(daemon->loop, daemon->machine, options->state_dir, error);
    return daemon->verbs != NULL;
}

static bool serve(Daemon *daemon, GError **error)
{
    malloc_trim(0);
    start_watchdog(daemon);
    sd_notify(0, "READY=1");
    const int result = sd_event_loop(daemon->loop);
    sd_notify(0, "STOPPING=1");
    return result >= 0 || error_set(error, "the event loop failed: %s", g_strerror(-result));
}

static void daemon_finish(Daemon *daemon)
{
    alarm_free(daemon->watchdog);
    machine_free(daemon->machine);
    listener_free(daemon->listener);
    control_free(daemon->control);
    verbs_free(daemon->verbs);
    sd_event_unref(daemon->loop);
}

bool daemon_run(const DaemonOptions *options, GError **error)
{
    mallopt(M_ARENA_MAX, MALLOC_ARENAS);
    /* Left to itself, glibc raises this with use, and then never gives pictures back. */
    mallopt(M_MMAP_THRESHOLD, MALLOC_MAPPED_BYTES);
    Daemon daemon = {.options = options};
    const bool served = start_loop(&daemon, error) && start_listening(&daemon, error) &&
                        start_machine(&daemon, error) && serve(&daemon, error);
    daemon_finish(&daemon);
    return served;
}
