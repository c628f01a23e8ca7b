#include "daemon/screen.h"

#include "base/error.h"
#include "daemon/calibrator.h"
#include "daemon/cards.h"
#include "daemon/reloader.h"
#include "daemon/schedule.h"

/* For a screenshot of a card while there is no screen. */
#define CARD_PANEL ((Panel){.size = {1280, 720}})

Show *screen_show(const Daemon *daemon)
{
    return daemon->player ? baked_show_show(player_baked_show(daemon->player)) : NULL;
}

Player *screen_front(const Daemon *daemon)
{
    return daemon->card ?: daemon->player;
}

Panel screen_likely_panel(const DaemonOptions *options, const Panel *real, const Show *show)
{
    if (real)
        return *real;
    const Rotation rotation =
        options->display.rotation_given ? options->display.rotation : show->display.rotation;
    return (Panel){size_turn(show->stage.size, rotation), rotation};
}

void screen_refresh(Daemon *daemon)
{
    const Panel *real = display_panel(daemon->display);
    const Panel panel = real ? *real : CARD_PANEL;
    g_autoptr(Player) old_card G_GNUC_UNUSED = g_steal_pointer(&daemon->card);
    if (daemon->calibrator)
        daemon->card = calibrator_new_card(daemon->calibrator, panel);
    else if (daemon->fault)
        daemon->card = card_new_problems(daemon->fault, panel);

    const bool open = schedule_is_open(daemon->schedule);
    const bool lit = open || daemon->calibrator;
    sound_player_set_muted(daemon->sound, !open || daemon->card);
    display_set_power(daemon->display, lit);
    frames_set_player(daemon->frames, lit ? screen_front(daemon) : NULL);
}

void screen_set_fault(Daemon *daemon, const char *problems)
{
    g_free(daemon->fault);
    daemon->fault = g_strdup(problems);
    screen_refresh(daemon);
}

bool screen_may_interrupt(const Daemon *daemon, int64_t since_usec)
{
    const PlayerEngagement engagement =
        daemon->player ? player_engagement(daemon->player) : PLAYER_FREE;
    if (engagement == PLAYER_IN_ROUND)
        return daemon->fault || !schedule_is_open(daemon->schedule) ||
               g_get_monotonic_time() - since_usec >= ROUND_PATIENCE_USEC;
    return engagement == PLAYER_FREE;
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

/* Also while the show is paused: a prize that is being drawn must still be handed over. */
static int on_player_readable(sd_event_source *source G_GNUC_UNUSED, int fd G_GNUC_UNUSED,
                              uint32_t events G_GNUC_UNUSED, void *data)
{
    Daemon *daemon = data;
    player_poll(daemon->player, g_get_monotonic_time());
    frames_wake(daemon->frames);
    reloader_advance(daemon->reloader);
    return 0;
}

static bool start_player(Daemon *daemon, BakedShow *baked, GError **error)
{
    PlayerOptions options = daemon->options->player;
    options.scene = options.scene ?: schedule_campaign_scene(baked_show_show(baked));
    options.store = daemon->store;
    options.sound = daemon->sound;
    options.on_event = on_event;
    options.event_data = daemon;
    g_autoptr(Player) player = player_new(baked, &options, g_get_monotonic_time(), error);
    if (!player)
        return false;
    const int result =
        sd_event_add_io(daemon->loop, &daemon->player_source, store_client_fd(daemon->store),
                        EPOLLIN, on_player_readable, daemon);
    if (result < 0)
        return error_set(error, "cannot watch the show: %s", g_strerror(-result));
    daemon->player = g_steal_pointer(&player);
    return true;
}

static void free_baked_show(void *baked)
{
    baked_show_free(baked);
}

void screen_retire(Daemon *daemon, BakedShow *baked)
{
    if (baked)
        worker_submit(daemon->worker, free_baked_show, NULL, baked);
}

static void adopt(Daemon *daemon, BakedShow *baked)
{
    screen_retire(daemon, player_adopt(daemon->player, baked, g_get_monotonic_time()));
}

bool screen_start_show(Daemon *daemon, BakedShow *baked, GError **error)
{
    const Show *show = baked_show_show(baked);
    const bool is_first = !daemon->player;
    const bool keeps_scene =
        !is_first && show_find_scene(show, player_scene(daemon->player)->name) >= 0;
    if (!is_first)
        adopt(daemon, baked);
    else if (!start_player(daemon, baked, error))
        return false;

    schedule_set_show(daemon->schedule, is_first      ? ARRIVAL_FIRST
                                        : keeps_scene ? ARRIVAL_SAME_SCENE
                                                      : ARRIVAL_AT_START);
    display_configure(daemon->display, &show->display, show->stage.size);
    input_configure(daemon->input, &show->touch);
    screen_set_fault(daemon, NULL);
    return true;
}

void screen_refit_show(Daemon *daemon, BakedShow *baked)
{
    adopt(daemon, baked);
    screen_set_fault(daemon, NULL);
}

void screen_finish(Daemon *daemon)
{
    sd_event_source_disable_unref(daemon->player_source);
    g_clear_pointer(&daemon->card, player_free);
    g_clear_pointer(&daemon->player, player_free);
    g_free(daemon->fault);
}
