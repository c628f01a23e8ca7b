#include "daemon/verbs.h"

#include "base/alarm.h"
#include "daemon/calibrator.h"
#include "daemon/reloader.h"
#include "daemon/schedule.h"
#include "daemon/screen.h"

/* A capture costs a whole frame. The client encodes it, and can have only so many a second. */
#define CAPTURE_GAP_USEC (200 * USEC_PER_MSEC)
/* If no frame comes in this time for a capture to follow, the scene is still. */
#define STILL_USEC (40 * USEC_PER_MSEC)

struct Verbs {
    Daemon *daemon;
    GPtrArray *settling; /* clients whose action or tap has yet to reach the glass */
    Alarm *settle_alarm;

    GPtrArray *viewers; /* clients that want a screenshot */
    Alarm *capture_alarm;
    Picture *capture; /* being sent; there is only ever one */
    int64_t next_capture_usec;
};

static const char *state_of(const Daemon *daemon)
{
    if (daemon->calibrator)
        return "calibrating";
    if (daemon->fault)
        return "error";
    return schedule_is_open(daemon->schedule) ? "playing" : "closed";
}

json_object *verbs_status(Daemon *daemon)
{
    frames_catch_up(daemon->frames);
    json_object *status = daemon->player ? player_status(daemon->player) : json_object_new_object();
    if (!daemon->player) {
        json_object_object_add(status, "scene", NULL);
        json_object_object_add(status, "counters", json_object_new_object());
    }
    g_autofree char *config = g_utf8_make_valid(daemon->options->config, -1);
    const int64_t uptime = (g_get_monotonic_time() - daemon->started_usec) / USEC_PER_SEC;
    json_object_object_add(status, "state", json_object_new_string(state_of(daemon)));
    json_object_object_add(status, "config", json_object_new_string(config));
    json_object_object_add(status, "uptime_seconds", json_object_new_int64(uptime));
    frames_describe(daemon->frames, status);
    json_object_object_add(status, "display", display_status(daemon->display));
    json_object_object_add(status, "devices", input_status(daemon->input));
    json_object_object_add(status, "hours", schedule_status(daemon->schedule));
    reloader_describe(daemon->reloader, status);
    return status;
}

static void send_status(Daemon *daemon, Client *client)
{
    json_object *answer = json_object_new_object();
    json_object_object_add(answer, "status", verbs_status(daemon));
    client_answer(client, answer, NULL);
}

static void await_capture(Verbs *verbs)
{
    if (verbs->viewers->len && !verbs->capture)
        alarm_set_sooner(verbs->capture_alarm,
                         MAX(g_get_monotonic_time(), verbs->next_capture_usec) + STILL_USEC);
}

static void on_capture_sent(void *data)
{
    Verbs *verbs = data;
    g_clear_pointer(&verbs->capture, picture_free);
    await_capture(verbs);
}

static void send_capture(void *data)
{
    Verbs *verbs = data;
    g_autoptr(GPtrArray) viewers = verbs->viewers;
    verbs->viewers = clients_new();
    alarm_set(verbs->capture_alarm, USEC_NEVER);
    verbs->next_capture_usec = g_get_monotonic_time() + CAPTURE_GAP_USEC;
    Player *player = screen_front(verbs->daemon);
    if (!player) {
        for (unsigned i = 0; i < viewers->len; i++)
            client_fail(viewers->pdata[i], "there is nothing on the screen");
        return;
    }

    player_prepare(player, g_get_monotonic_time());
    frames_wake(verbs->daemon->frames);
    const Picture *picture = verbs->capture = player_capture(player);
    const size_t size = sizeof *picture->pixels * picture->width * picture->height;
    g_autoptr(GBytes) pixels =
        g_bytes_new_with_free_func(picture->pixels, size, on_capture_sent, verbs);
    for (unsigned i = 0; i < viewers->len; i++) {
        json_object *answer = json_object_new_object();
        json_object_object_add(answer, "width", json_object_new_int(picture->width));
        json_object_object_add(answer, "height", json_object_new_int(picture->height));
        client_answer(viewers->pdata[i], answer, pixels);
    }
}

void verbs_after_step(Verbs *verbs)
{
    if (verbs->viewers->len && !verbs->capture &&
        g_get_monotonic_time() >= verbs->next_capture_usec)
        send_capture(verbs);
}

static void on_settled(void *data)
{
    Verbs *verbs = data;
    for (unsigned i = 0; i < verbs->settling->len; i++)
        client_succeed(verbs->settling->pdata[i], NULL);
    g_ptr_array_set_size(verbs->settling, 0);
}

/* It is answered once it shows, so that a tap which follows meets the new picture. */
static void play_request(Verbs *verbs, Client *client, const Request *request)
{
    const Daemon *daemon = verbs->daemon;
    const int64_t now_usec = g_get_monotonic_time();
    g_autoptr(GError) error = NULL;
    if (!daemon->player) {
        client_fail(client, "no show is playing; \"diorama ctl status\" says why");
        return;
    }
    if (request->kind == REQUEST_TAP) {
        player_tap(daemon->player, request->at, now_usec);
    } else if (!player_send(daemon->player, request->action, now_usec, &error)) {
        client_fail(client, error->message);
        return;
    }
    frames_wake(daemon->frames);
    g_ptr_array_add(verbs->settling, client_ref(client));
    alarm_set_sooner(verbs->settle_alarm, frames_settled_usec(daemon->frames));
}

void verbs_handle(Verbs *verbs, Client *client, const Request *request)
{
    switch (request->kind) {
    case REQUEST_STATUS:
        send_status(verbs->daemon, client);
        break;
    case REQUEST_RELOAD:
        reloader_request(verbs->daemon->reloader, client);
        break;
    case REQUEST_SCREENSHOT:
        g_ptr_array_add(verbs->viewers, client_ref(client));
        await_capture(verbs);
        break;
    case REQUEST_SEND:
    case REQUEST_TAP:
        play_request(verbs, client, request);
        break;
    case REQUEST_EVENTS:
        client_subscribe(client);
        break;
    case REQUEST_CALIBRATE:
        calibrator_start(verbs->daemon, client);
        break;
    }
}

Verbs *verbs_new(Daemon *daemon)
{
    Verbs *verbs = g_new(Verbs, 1);
    *verbs = (Verbs){.daemon = daemon,
                     .settling = clients_new(),
                     .settle_alarm = alarm_new(daemon->loop, on_settled, verbs),
                     .viewers = clients_new(),
                     .capture_alarm = alarm_new(daemon->loop, send_capture, verbs)};
    return verbs;
}

void verbs_free(Verbs *verbs)
{
    if (!verbs)
        return;
    g_ptr_array_unref(verbs->settling);
    g_ptr_array_unref(verbs->viewers);
    alarm_free(verbs->settle_alarm);
    alarm_free(verbs->capture_alarm);
    g_free(verbs);
}
