#include "daemon/playback.h"

#include "base/alarm.h"
#include "daemon/frames.h"

#define DEFAULT_STAGE ((Size){1920, 1080})

struct Playback {
    PlayerOptions options;
    PlaybackHandlers handlers;
    Display *display;
    Frames *frames;
    Alarm *alarm;
    sd_event_source *store_source, *tables_source;

    Player *player; /* the show's */
    Player *notice;
    bool plays_show;
};

static FrameTarget frame_target(const Playback *playback)
{
    Display *display = playback->display;
    return (FrameTarget){display_panel(display), display_surface(display),
                         display_period_usec(display), display_needs_frame(display),
                         display_has_refresh(display)};
}

/* A show that stands still has no frames, yet its store still has answers and deadlines. */
static int64_t serve_store_unplayed(const Playback *playback, int64_t now_usec)
{
    if (playback->plays_show || !playback->player)
        return USEC_NEVER;
    player_poll(playback->player, now_usec);
    return store_client_deadline_usec(playback->options.store);
}

static void run(void *data)
{
    Playback *playback = data;
    const int64_t now_usec = g_get_monotonic_time();
    FrameTarget target = frame_target(playback);
    Damage damage;
    const FrameOutcome outcome = frames_run(playback->frames, &target, now_usec, &damage);
    if (outcome != FRAME_NOT_DUE)
        frames_note_done(playback->frames, outcome, g_get_monotonic_time());
    if (outcome == FRAME_DRAWN) {
        display_present(playback->display, &damage);
        target.surface = NULL;
    }
    const int64_t frame_usec = frames_next_usec(playback->frames, &target);
    const int64_t store_usec = serve_store_unplayed(playback, now_usec);
    alarm_set(playback->alarm, MIN(frame_usec, store_usec));
    if (outcome != FRAME_NOT_DUE || !playback->plays_show)
        playback->handlers.on_step(playback->handlers.data);
}

void playback_wake(Playback *playback)
{
    const int64_t now_usec = g_get_monotonic_time();
    frames_wake(playback->frames, now_usec);
    alarm_set_sooner(playback->alarm, now_usec);
}

void playback_touch(Playback *playback, const Touch *touch)
{
    player_touch(playback->player, touch);
    frames_note_touch(playback->frames, touch);
    playback_wake(playback);
}

static void on_panel(void *data, const Panel *panel G_GNUC_UNUSED)
{
    Playback *playback = data;
    playback_wake(playback);
    playback->handlers.on_panel(playback->handlers.data);
}

static void on_lit(void *data, const char *connector)
{
    const Playback *playback = data;
    sound_player_note_screen(playback->options.sound, connector);
}

static void on_shown(void *data, int64_t time_usec, int64_t period_usec G_GNUC_UNUSED)
{
    const Playback *playback = data;
    frames_note_shown(playback->frames, time_usec);
}

static void on_ready(void *data)
{
    Playback *playback = data;
    frames_note_ready(playback->frames, g_get_monotonic_time());
    run(playback);
}

static int on_store_answer(sd_event_source *source G_GNUC_UNUSED, int fd G_GNUC_UNUSED,
                           uint32_t events G_GNUC_UNUSED, void *data)
{
    Playback *playback = data;
    player_poll(playback->player, g_get_monotonic_time());
    playback_wake(playback);
    return 0;
}

static int on_table_change(sd_event_source *source G_GNUC_UNUSED, int fd G_GNUC_UNUSED,
                           uint32_t events G_GNUC_UNUSED, void *data)
{
    Playback *playback = data;
    player_follow_tables(playback->player, g_get_monotonic_time());
    playback_wake(playback);
    return 0;
}

Playback *playback_new(sd_event *loop, const DaemonOptions *options, const Show *show,
                       StoreClient *store, SoundPlayer *sound, PlaybackHandlers handlers)
{
    Playback *playback = g_new(Playback, 1);
    *playback = (Playback){.options = options->player,
                           .handlers = handlers,
                           .frames = frames_new(),
                           .alarm = alarm_new(loop, run, playback)};
    playback->options.store = store;
    playback->options.sound = sound;
    playback->options.on_event = handlers.on_event;
    playback->options.event_data = handlers.data;
    sound_player_set_muted(sound, true);

    const int result = sd_event_add_io(loop, &playback->store_source, store_client_fd(store),
                                       EPOLLIN, on_store_answer, playback);
    if (result < 0)
        g_error("cannot watch the store: %s", g_strerror(-result));
    sd_event_source_set_enabled(playback->store_source, SD_EVENT_OFF);

    DisplayOptions display = options->display;
    display.on_panel = on_panel;
    display.on_lit = on_lit;
    display.on_shown = on_shown;
    display.on_ready = on_ready;
    display.data = playback;
    playback->display = display_new(loop, &display, show ? &show->display : &(DisplaySettings){0},
                                    show ? show->stage.size : DEFAULT_STAGE);
    return playback;
}

void playback_free(Playback *playback)
{
    if (!playback)
        return;
    display_free(playback->display);
    sd_event_source_disable_unref(playback->store_source);
    sd_event_source_disable_unref(playback->tables_source);
    alarm_free(playback->alarm);
    frames_free(playback->frames);
    player_free(playback->notice);
    player_free(playback->player);
    g_free(playback);
}

static void follow_show(Playback *playback)
{
    const Show *show = playback_show(playback);
    display_configure(playback->display, &show->display, show->stage.size);
    playback_wake(playback);
}

bool playback_begin(Playback *playback, BakedShow *baked, const char *scene, GError **error)
{
    const int64_t now_usec = g_get_monotonic_time();
    PlayerOptions options = playback->options;
    options.scene = scene;
    playback->player = player_new(baked, &options, now_usec, error);
    if (!playback->player)
        return false;
    player_set_paused(playback->player, true, now_usec);
    sd_event_source_set_enabled(playback->store_source, SD_EVENT_ON);
    const int result =
        sd_event_add_io(sd_event_source_get_event(playback->store_source), &playback->tables_source,
                        player_tables_fd(playback->player), EPOLLIN, on_table_change, playback);
    if (result < 0)
        g_error("cannot watch the tables: %s", g_strerror(-result));
    follow_show(playback);
    return true;
}

BakedShow *playback_replace(Playback *playback, BakedShow *baked)
{
    BakedShow *old = player_adopt(playback->player, baked, g_get_monotonic_time());
    follow_show(playback);
    return old;
}

/* `front` is the show's player, a notice to take, or NULL. */
static void put_in_front(Playback *playback, Player *front, bool powered)
{
    playback->plays_show = front && front == playback->player;
    frames_set_player(playback->frames, front);
    player_free(playback->notice);
    playback->notice = playback->plays_show ? NULL : front;
    if (playback->player)
        player_set_paused(playback->player, !playback->plays_show, g_get_monotonic_time());
    sound_player_set_muted(playback->options.sound, !playback->plays_show);
    display_set_power(playback->display, powered);
    playback_wake(playback);
}

void playback_play(Playback *playback)
{
    put_in_front(playback, playback->player, true);
}

void playback_show_notice(Playback *playback, Player *notice)
{
    put_in_front(playback, notice, true);
}

void playback_switch_off(Playback *playback)
{
    put_in_front(playback, NULL, false);
}

int64_t playback_settled_usec(const Playback *playback)
{
    /* One refresh for the frame in flight, and one for the next. */
    return g_get_monotonic_time() + display_period_usec(playback->display) * 17 / 8;
}

Player *playback_player(const Playback *playback)
{
    return playback->player;
}

Show *playback_show(const Playback *playback)
{
    return playback->player ? baked_show_show(player_baked_show(playback->player)) : NULL;
}

const Panel *playback_panel(const Playback *playback)
{
    return display_panel(playback->display);
}

bool playback_fits_screen(const Playback *playback)
{
    const Panel *panel = playback_panel(playback);
    return playback->player && panel &&
           panel_equal(*panel, baked_show_panel(player_baked_show(playback->player)));
}

bool playback_is_stalled(const Playback *playback)
{
    return display_is_stalled(playback->display) ||
           frames_are_stalled(playback->frames, g_get_monotonic_time());
}

/* Between frames. With no screen for it, a prize must not be taken for seen. */
static void bring_up_to_date(Playback *playback, Player *player)
{
    if (playback_fits_screen(playback))
        player_prepare(player, g_get_monotonic_time());
    else
        player_skim(player, g_get_monotonic_time());
    playback_wake(playback);
}

Picture *playback_capture(Playback *playback)
{
    Player *player = playback->notice ?: playback->player;
    if (!player)
        return NULL;
    bring_up_to_date(playback, player);
    return player_capture(player);
}

json_object *playback_status(Playback *playback)
{
    /* A still scene sleeps, and its clock with it. */
    if (playback->plays_show && player_next_frame_usec(playback->player) > g_get_monotonic_time())
        bring_up_to_date(playback, playback->player);
    json_object *status =
        playback->player ? player_status(playback->player) : json_object_new_object();
    if (!playback->player) {
        json_object_object_add(status, "scene", NULL);
        json_object_object_add(status, "counters", json_object_new_object());
    }
    frames_describe(playback->frames, status);
    json_object_object_add(status, "display", display_status(playback->display));
    return status;
}
