/*
 * Whatever happens only changes a condition; advance() then reloads, changes state and follows the
 * hours, in that order. It runs from the event loop alone, so nothing here is entered twice.
 *
 * It never works out when the hours next change. It looks at the clock each second, which is right
 * through daylight saving, a new time zone and any jump of the clock alike.
 */
#include "daemon/machine.h"

#include "base/alarm.h"
#include "base/log.h"
#include "base/wall_clock.h"
#include "daemon/calibrator.h"
#include "daemon/notices.h"
#include "daemon/patience.h"
#include "daemon/schedule.h"
#include "daemon/volume.h"
#include "table/source.h"

/* For a screenshot of a notice while there is no screen. */
#define NOTICE_PANEL ((Panel){.size = {1280, 720}})
/* While waiting for what announces nothing, such as a client that has gone. */
#define RECHECK_USEC (250 * USEC_PER_MSEC)

struct Machine {
    const DaemonOptions *options;
    MachineHandlers handlers;
    int64_t started_usec;
    Alarm *alarm; /* for advance() */
    Alarm *clock_alarm;

    Worker *worker;
    StoreClient *store;
    SoundPlayer *sound;
    Playback *playback;
    Input *input;
    Reloader *reloader;
    TableStamps *first_tables; /* of the show as it was at the start */
    Calibrator *calibrator;    /* while CALIBRATING */
    Client *inviter;           /* who wants `invitation` on the screen; or NULL */
    char *invitation;
    int volume_percent;

    DaemonState state;
    bool notice_is_stale;
    Panel refused_panel; /* the show cannot be baked for this */

    Plan plan; /* as of the last look at the clock */
    bool doubts_clock;
    char *campaign;   /* the scene of the one that is followed, by a name that outlives reloads */
    bool day_is_over; /* so the show is to begin again when it next plays */
    int64_t wanted_usec; /* since when some change has waited for the visitor, or USEC_NEVER */
    int64_t prize_usec;  /* when one was last awarded */
};

static void advance_soon(void *data)
{
    const Machine *machine = data;
    alarm_set(machine->alarm, 0);
}

static void refresh_notice_soon(void *data)
{
    Machine *machine = data;
    machine->notice_is_stale = true;
    advance_soon(machine);
}

static void read_clock(Machine *machine)
{
    const Show *show = playback_show(machine->playback);
    if (!show)
        return;
    const bool needs_clock = schedule_needs_clock(show);
    const bool doubts_clock = needs_clock && !wall_clock_is_trusted();
    if (doubts_clock && !machine->doubts_clock)
        log_warning("the date cannot be trusted, so opening hours and campaigns are ignored and a "
                    "daily limit may last several days; set the clock, or if it is right, run "
                    "\"diorama ctl trust-clock\"");
    machine->doubts_clock = doubts_clock;
    machine->plan = schedule_plan_now(show);
    const int64_t to_next_second_usec = USEC_PER_SEC - g_get_real_time() % USEC_PER_SEC;
    alarm_set(machine->clock_alarm,
              needs_clock ? g_get_monotonic_time() + to_next_second_usec : USEC_NEVER);
}

void machine_read_clock(Machine *machine)
{
    read_clock(machine);
    advance_soon(machine);
}

/* A till may write its file late, or again after a power cut, and nobody is there to reload. */
static void wait_for_tables(Machine *machine)
{
    if (table_stamps_refresh(machine->first_tables))
        machine_reload(machine, NULL);
    if (g_hash_table_size(machine->first_tables))
        alarm_set(machine->clock_alarm, g_get_monotonic_time() + USEC_PER_SEC);
}

static void on_second(void *data)
{
    Machine *machine = data;
    if (playback_show(machine->playback))
        machine_read_clock(machine);
    else
        wait_for_tables(machine);
}

static const char *planned_campaign(const Machine *machine)
{
    return schedule_campaign(playback_show(machine->playback), machine->plan);
}

static bool campaign_differs(const Machine *machine)
{
    return g_strcmp0(planned_campaign(machine), machine->campaign) != 0;
}

static bool has_visitor(const Machine *machine)
{
    const Player *player = playback_player(machine->playback);
    if (!player)
        return false;
    const PlayerEngagement engagement = player_engagement(player);
    if (machine->state == STATE_CLOSED || machine->state == STATE_BROKEN)
        return engagement == PLAYER_DRAWING_PRIZE;
    const int64_t now_usec = g_get_monotonic_time();
    return patience_holds(engagement, MIN(machine->wanted_usec, now_usec), machine->prize_usec,
                          now_usec);
}

/* Each day and each campaign begins at its start, not where the last one was left. */
static void follow_campaign(Machine *machine, bool restart)
{
    const char *campaign = planned_campaign(machine);
    if (campaign_differs(machine))
        log_info("%s%s", campaign ? "a campaign starts the show at " : "the campaign is over",
                 campaign ?: "");
    g_free(machine->campaign);
    machine->campaign = g_strdup(campaign);
    player_set_start(playback_player(machine->playback), machine->plan.campaign_scene, restart,
                     g_get_monotonic_time());
    playback_wake(machine->playback);
}

static void follow_new_show(Machine *machine)
{
    machine->refused_panel = (Panel){.size = {0}};
    input_configure(machine->input, &playback_show(machine->playback)->touch);
    read_clock(machine);
}

static bool begin_first_show(Machine *machine, BakedShow *baked, GError **error)
{
    const Show *show = baked_show_show(baked);
    const char *scene =
        machine->options->player.scene ?: schedule_campaign(show, schedule_plan_now(show));
    if (!playback_begin(machine->playback, baked, scene, error))
        return false;
    follow_new_show(machine);
    follow_campaign(machine, false);
    return true;
}

static void replace_show(Machine *machine, BakedShow *baked)
{
    const char *scene = player_scene(playback_player(machine->playback))->name;
    const bool keeps_scene = show_find_scene(baked_show_show(baked), scene) >= 0;
    loading_discard(machine->worker, playback_replace(machine->playback, baked));
    follow_new_show(machine);
    const bool restart =
        keeps_scene ? campaign_differs(machine) : machine->plan.campaign_scene >= 0;
    follow_campaign(machine, restart && !machine->day_is_over);
}

static void take_loaded_show(Machine *machine)
{
    BakedShow *baked = reloader_take_loaded(machine->reloader);
    g_autoptr(GError) error = NULL;
    if (playback_player(machine->playback))
        replace_show(machine, baked);
    else
        begin_first_show(machine, baked, &error);
    if (error)
        reloader_refuse(machine->reloader, error->message);
    else
        reloader_settle(machine->reloader, playback_settled_usec(machine->playback));
}

static void take_refitted_show(Machine *machine)
{
    Panel panel;
    BakedShow *baked = reloader_take_refitted(machine->reloader, &panel);
    if (baked)
        loading_discard(machine->worker, playback_replace(machine->playback, baked));
    else
        machine->refused_panel = panel;
}

static bool has_playable_show(const Machine *machine)
{
    const Panel *panel = playback_panel(machine->playback);
    return playback_player(machine->playback) &&
           !(panel && panel_equal(*panel, machine->refused_panel));
}

static void advance_reload(Machine *machine)
{
    Reloader *reloader = machine->reloader;
    if (reloader_phase(reloader) == RELOAD_REFITTED)
        take_refitted_show(machine);
    if (reloader_phase(reloader) == RELOAD_LOADED && !has_visitor(machine))
        take_loaded_show(machine);
    const Panel *panel = playback_panel(machine->playback);
    if (panel && has_playable_show(machine) && !playback_fits_screen(machine->playback))
        reloader_refit(reloader, playback_show(machine->playback), *panel);
    reloader_proceed(reloader, playback_show(machine->playback), panel);
}

static void put_up_notice(Machine *machine)
{
    const Panel *real = playback_panel(machine->playback);
    const Panel panel = real ? *real : NOTICE_PANEL;
    if (machine->state == STATE_CALIBRATING)
        playback_show_notice(machine->playback, calibrator_new_notice(machine->calibrator, panel));
    else if (machine->state == STATE_INVITING)
        playback_show_notice(machine->playback, notice_new_link(machine->invitation, panel));
    else if (machine->state == STATE_BROKEN && reloader_error(machine->reloader))
        playback_show_notice(machine->playback,
                             notice_new_problems(reloader_error(machine->reloader), panel));
}

/* Whoever is at the screen when the show comes back must not find another's prize. */
static void end_visit(Machine *machine)
{
    if (playback_player(machine->playback))
        player_end_visit(playback_player(machine->playback));
}

static void close_for_the_day(Machine *machine)
{
    log_info("closed: the screen is off");
    playback_switch_off(machine->playback);
    end_visit(machine);
    machine->day_is_over = true;
}

static void resume_show(Machine *machine)
{
    if (machine->day_is_over) {
        log_info("open: the screen is on");
        end_visit(machine);
        follow_campaign(machine, true);
        machine->day_is_over = false;
    }
    playback_play(machine->playback);
}

static void enter(Machine *machine, DaemonState state)
{
    machine->state = state;
    switch (state) {
    case STATE_PLAYING:
        resume_show(machine);
        break;
    case STATE_CLOSED:
        close_for_the_day(machine);
        break;
    case STATE_BROKEN:
    case STATE_CALIBRATING:
    case STATE_INVITING:
        end_visit(machine);
        machine->notice_is_stale = true;
        break;
    case STATE_STARTING:
    case STATE_CLOSING:
    case STATE_STOPPING:
        break;
    }
}

static void end_invitation(Machine *machine)
{
    if (machine->inviter)
        client_succeed(machine->inviter, NULL);
    g_clear_pointer(&machine->inviter, client_unref);
    g_clear_pointer(&machine->invitation, g_free);
}

/* Returns whether closing or a campaign is waiting for the visitor. */
static bool advance_state(Machine *machine)
{
    if (machine->calibrator && calibrator_is_over(machine->calibrator, g_get_monotonic_time()))
        calibrator_free(g_steal_pointer(&machine->calibrator));
    if (machine->inviter && !client_is_connected(machine->inviter))
        end_invitation(machine);
    const DaemonState next =
        state_next(machine->state, (Conditions){.has_show = has_playable_show(machine),
                                                .open = machine->plan.open,
                                                .has_visitor = has_visitor(machine),
                                                .calibrating = machine->calibrator != NULL,
                                                .inviting = machine->inviter != NULL});
    if (next != machine->state)
        enter(machine, next);
    if (machine->notice_is_stale)
        put_up_notice(machine);
    machine->notice_is_stale = false;

    const bool plays = machine->state == STATE_PLAYING;
    if ((plays || machine->state == STATE_CLOSED) && campaign_differs(machine) &&
        !has_visitor(machine))
        follow_campaign(machine, plays);
    return machine->state == STATE_CLOSING || (plays && campaign_differs(machine));
}

static void advance(void *data)
{
    Machine *machine = data;
    advance_reload(machine);
    const bool waits = advance_state(machine) || reloader_is_pending(machine->reloader);
    const int64_t now_usec = g_get_monotonic_time();
    machine->wanted_usec = waits ? MIN(machine->wanted_usec, now_usec) : USEC_NEVER;
    if (waits || machine->calibrator || machine->inviter)
        alarm_set_sooner(machine->alarm, now_usec + RECHECK_USEC);
}

static void on_step(void *data)
{
    Machine *machine = data;
    machine->handlers.on_step(machine->handlers.data);
    /* Not later: the next round may begin at any moment. */
    if (machine->wanted_usec < USEC_NEVER)
        advance(machine);
}

static void on_event(void *data, const Event *event)
{
    Machine *machine = data;
    if (event->kind == EVENT_PRIZE)
        machine->prize_usec = g_get_monotonic_time();
    machine->handlers.on_event(machine->handlers.data, event);
}

/* Nobody can mean to press what they cannot see. */
static bool show_is_seen(const Machine *machine)
{
    return state_plays_show(machine->state) && playback_fits_screen(machine->playback);
}

static void on_touch(void *data, const Touch *touch)
{
    Machine *machine = data;
    if (machine->state == STATE_STOPPING)
        return;
    Player *player = playback_player(machine->playback);
    if (player && (touch->phase == TOUCH_UP || show_is_seen(machine))) {
        playback_touch(machine->playback, touch);
    }
    if (machine->state == STATE_INVITING && touch->phase == TOUCH_UP) {
        end_invitation(machine);
        advance_soon(machine);
    }
    if (machine->calibrator &&
        calibrator_touch(machine->calibrator, touch, playback_panel(machine->playback)))
        refresh_notice_soon(machine);
}

static void on_key(void *data, int code, bool pressed, int64_t time_usec)
{
    const Machine *machine = data;
    machine->handlers.on_key(machine->handlers.data, code, pressed);
    if (pressed && show_is_seen(machine)) {
        player_key(playback_player(machine->playback), code, time_usec);
        playback_wake(machine->playback);
    }
}

static void on_line(void *data, const char *line, int64_t time_usec)
{
    Machine *machine = data;
    if (show_is_seen(machine)) {
        player_line(playback_player(machine->playback), line, time_usec);
        playback_wake(machine->playback);
    }
}

/* `show` may be NULL. */
static void find_devices(Machine *machine, sd_event *loop, const Show *show)
{
    const DaemonOptions *options = machine->options;
    machine->playback =
        playback_new(loop, options, show, machine->store, machine->sound,
                     (PlaybackHandlers){on_step, refresh_notice_soon, on_event, machine});
    /* With no screen of its own, it may be on a desktop, whose keyboard is not ours to take. */
    const InputOptions input = {.folder = options->input_folder,
                                .state_dir = options->state_dir,
                                .grab = options->display.kind != DISPLAY_HEADLESS,
                                .handler = {on_touch, on_key, machine},
                                .on_line = on_line};
    machine->input = input_new(loop, &input, show ? &show->touch : &(TouchSettings){0});
}

/* Nothing is playing yet, so the first load is quickest on this thread. */
static bool start(Machine *machine, sd_event *loop, GError **error)
{
    const DaemonOptions *options = machine->options;
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load_stamping(options->config, machine->first_tables, problems);
    find_devices(machine, loop, show);
    g_auto(Loading) loading = loading_init(options, show, playback_panel(machine->playback));
    if (show)
        loading_run(&loading);
    if (!loading.baked) {
        reloader_report(machine->reloader, show ? loading.problems : problems);
        log_error("the show cannot start; waiting for it to be corrected and reloaded");
        wait_for_tables(machine);
    } else if (begin_first_show(machine, g_steal_pointer(&loading.baked), error)) {
        log_info("playing %s", options->config);
        for (guint i = 0; i < MIN(show->flaws->len, MAX_FLAWS_LISTED); i++)
            log_write(LOG_WARNING, "%s", (const char *)show->flaws->pdata[i]);
    } else {
        return false;
    }
    advance(machine);
    return true;
}

Machine *machine_new(sd_event *loop, const DaemonOptions *options, MachineHandlers handlers,
                     GError **error)
{
    Machine *machine = g_new(Machine, 1);
    *machine = (Machine){
        .options = options,
        .handlers = handlers,
        .started_usec = g_get_monotonic_time(),
        .alarm = alarm_new(loop, advance, machine),
        .clock_alarm = alarm_new(loop, on_second, machine),
        .worker = worker_new("loader", WORKER_BACKGROUND),
        .store = store_client_new(&(StoreClientOptions){.state_dir = options->state_dir}),
        .sound = sound_player_new(),
        .first_tables = table_stamps_new(),
        .volume_percent = volume_load(options->state_dir),
        .state = STATE_STARTING,
        .plan = {.open = true, .campaign_scene = -1},
        .wanted_usec = USEC_NEVER,
        .prize_usec = -USEC_NEVER,
    };
    sound_player_set_volume(machine->sound, (float)machine->volume_percent / FULL_VOLUME);
    machine->reloader =
        reloader_new(loop, machine->worker, options, machine->store, refresh_notice_soon, machine);
    if (!worker_attach(machine->worker, loop, error) || !start(machine, loop, error))
        g_clear_pointer(&machine, machine_free);
    return machine;
}

void machine_free(Machine *machine)
{
    if (!machine)
        return;
    enter(machine, state_next(machine->state, (Conditions){.stopping = true}));
    end_invitation(machine);
    calibrator_free(machine->calibrator);
    input_free(machine->input);
    playback_free(machine->playback);
    worker_free(machine->worker);
    reloader_free(machine->reloader);
    sound_player_free(machine->sound);
    store_client_free(machine->store);
    alarm_free(machine->clock_alarm);
    alarm_free(machine->alarm);
    g_hash_table_unref(machine->first_tables);
    g_free(machine->campaign);
    g_free(machine);
}

void machine_reload(Machine *machine, Client *client)
{
    reloader_request(machine->reloader, client);
    advance_soon(machine);
}

void machine_calibrate(Machine *machine, Client *client)
{
    const Show *show = playback_show(machine->playback);
    if (machine->calibrator)
        client_fail(client, "the screen is being calibrated already");
    else if (!playback_panel(machine->playback))
        client_fail(client, "there is no screen to show the targets on");
    else if (!input_has_touch(machine->input))
        client_fail(client, "there is no touch screen to calibrate; \"diorama ctl status\" lists "
                            "the devices");
    else
        machine->calibrator = calibrator_new(&(CalibratorOptions){
            client, machine->input, machine->worker, machine->options->state_dir,
            .is_overridden = show && show->touch.calibration_given});
    advance_soon(machine);
}

void machine_set_volume(Machine *machine, int percent, Client *client)
{
    machine->volume_percent = percent;
    sound_player_set_volume(machine->sound, (float)percent / FULL_VOLUME);
    volume_store(machine->worker, machine->options->state_dir, percent, client);
}

void machine_show_link(Machine *machine, const char *text, Client *client)
{
    end_invitation(machine);
    machine->inviter = client_ref(client);
    machine->invitation = g_strdup(text);
    refresh_notice_soon(machine);
}

DaemonState machine_state(const Machine *machine)
{
    return machine->state;
}

Playback *machine_playback(const Machine *machine)
{
    return machine->playback;
}

MachineView machine_view(const Machine *machine)
{
    return (MachineView){.config = machine->options->config,
                         .started_usec = machine->started_usec,
                         .input = machine->input,
                         .reloader = machine->reloader,
                         .volume_percent = machine->volume_percent,
                         .open = machine->plan.open || machine->state == STATE_CLOSING,
                         .doubts_clock = machine->doubts_clock,
                         .campaign = machine->campaign};
}
