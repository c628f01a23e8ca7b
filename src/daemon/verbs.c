#include "daemon/verbs.h"

#include "base/alarm.h"
#include "base/json_text.h"
#include "base/wall_clock.h"
#include "daemon/prize_desk.h"
#include "daemon/status.h"

/* A capture costs a whole frame. The client encodes it, and can have only so many a second. */
#define CAPTURE_GAP_USEC (200 * USEC_PER_MSEC)
/* If no frame comes in this time for a capture to follow, the scene is still. */
#define STILL_USEC (40 * USEC_PER_MSEC)

struct Verbs {
    Machine *machine;
    PrizeDesk *prize_desk;
    GPtrArray *settling; /* clients whose action or tap has yet to reach the screen */
    Alarm *settle_alarm;

    GPtrArray *viewers; /* clients that want a screenshot */
    Alarm *capture_alarm;
    Picture *capture; /* being sent; there is only ever one */
    int64_t next_capture_usec;
};

static void send_status(const Machine *machine, Client *client)
{
    json_object *answer = json_object_new_object();
    json_object_object_add(answer, "status", status_describe(machine));
    client_answer(client, answer, NULL);
}

static void send_scenes(const Show *show, Client *client)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; show && i < show->scene_count; i++)
        g_string_append_printf(names, "%s%s", i ? "\n" : "", show->scenes[i].name);
    client_succeed(client, show ? names->str : NULL);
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
    const Picture *picture = verbs->capture = playback_capture(machine_playback(verbs->machine));
    if (!picture) {
        for (unsigned i = 0; i < viewers->len; i++)
            client_fail(viewers->pdata[i], "there is nothing on the screen");
        return;
    }

    const Panel *panel = playback_panel(machine_playback(verbs->machine));
    const size_t size = sizeof *picture->pixels * picture->width * picture->height;
    g_autoptr(GBytes) pixels =
        g_bytes_new_with_free_func(picture->pixels, size, on_capture_sent, verbs);
    for (unsigned i = 0; i < viewers->len; i++) {
        json_object *answer = json_object_new_object();
        json_add_integer(answer, "width", picture->width);
        json_add_integer(answer, "height", picture->height);
        json_add_integer(answer, "rotate", panel ? (int)panel->rotation * 90 : 0);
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
    Playback *playback = machine_playback(verbs->machine);
    Player *player = playback_player(playback);
    const int64_t now_usec = g_get_monotonic_time();
    g_autoptr(GError) error = NULL;
    if (!player ||
        (request->kind != REQUEST_SEND && !state_plays_show(machine_state(verbs->machine)))) {
        client_fail(client, "no show is playing; \"diorama ctl status\" says why");
        return;
    }
    if (request->kind == REQUEST_TAP) {
        player_tap(player, request->on_screen ? player_stage_at(player, request->at) : request->at,
                   now_usec);
    } else if (request->kind == REQUEST_LINE) {
        player_line(player, request->text, now_usec);
    } else if (!player_send(player, request->text, now_usec, &error)) {
        client_fail(client, error->message);
        return;
    }
    playback_wake(playback);
    g_ptr_array_add(verbs->settling, client_ref(client));
    alarm_set_sooner(verbs->settle_alarm, playback_settled_usec(playback));
}

static void trust_clock(Machine *machine, Client *client)
{
    const bool accepted = wall_clock_vouch();
    g_autofree char *clock = wall_clock_describe();
    g_autofree char *text = g_strdup_printf(
        accepted ? "The clock says %s, and is trusted until the next boot."
                 : "the clock says %s, which cannot be right; set it with \"sudo date --set\"",
        clock);
    (accepted ? client_succeed : client_fail)(client, text);
    machine_read_clock(machine);
}

void verbs_handle(Verbs *verbs, Client *client, const Request *request)
{
    Show *show = playback_show(machine_playback(verbs->machine));
    switch (request->kind) {
    case REQUEST_STATUS:
    case REQUEST_METRICS: /* which the client makes from the status */
        send_status(verbs->machine, client);
        break;
    case REQUEST_RELOAD:
        machine_reload(verbs->machine, client);
        break;
    case REQUEST_SCREENSHOT:
        g_ptr_array_add(verbs->viewers, client_ref(client));
        await_capture(verbs);
        break;
    case REQUEST_SEND:
    case REQUEST_TAP:
    case REQUEST_LINE:
        play_request(verbs, client, request);
        break;
    case REQUEST_EVENTS:
        client_subscribe(client);
        break;
    case REQUEST_CALIBRATE:
        machine_calibrate(verbs->machine, client);
        break;
    case REQUEST_TRUST_CLOCK:
        trust_clock(verbs->machine, client);
        break;
    case REQUEST_SCENES:
        send_scenes(show, client);
        break;
    case REQUEST_VOLUME:
        machine_set_volume(verbs->machine, request->percent, client);
        break;
    case REQUEST_SHOW_LINK:
        machine_show_link(verbs->machine, request->text, client);
        break;
    case REQUEST_PRIZES:
        prize_desk_handle(verbs->prize_desk, client, request, show);
        break;
    }
}

Verbs *verbs_new(sd_event *loop, Machine *machine, const char *state_dir, GError **error)
{
    PrizeDesk *prize_desk = prize_desk_new(loop, state_dir, error);
    if (!prize_desk)
        return NULL;
    Verbs *verbs = g_new(Verbs, 1);
    *verbs = (Verbs){.machine = machine,
                     .prize_desk = prize_desk,
                     .settling = clients_new(),
                     .settle_alarm = alarm_new(loop, on_settled, verbs),
                     .viewers = clients_new(),
                     .capture_alarm = alarm_new(loop, send_capture, verbs)};
    return verbs;
}

void verbs_free(Verbs *verbs)
{
    if (!verbs)
        return;
    prize_desk_free(verbs->prize_desk);
    g_ptr_array_unref(verbs->settling);
    g_ptr_array_unref(verbs->viewers);
    alarm_free(verbs->settle_alarm);
    alarm_free(verbs->capture_alarm);
    g_free(verbs);
}
