/*
 * The worker has one job at a time: a load, or a bake of the playing show for another panel. A
 * loaded show is `pending` until nobody is in a round. It was baked for the panel of the time, so
 * one that changes the mode or the rotation is baked again after it takes over, behind the old
 * picture; those who asked for the reload hear of it only then.
 */
#include "daemon/reloader.h"

#include <inttypes.h>
#include <systemd/sd-daemon.h>

#include "base/alarm.h"
#include "base/log.h"
#include "daemon/screen.h"

#define MAX_LOGGED_PROBLEMS 20
#define MAX_KEPT_PROBLEMS 200

struct Reloader {
    Daemon *daemon;
    bool busy;
    bool wanted;       /* a load, for `queued` */
    bool owes_answers; /* a load has begun, for `waiting` */
    GPtrArray *queued, *waiting;

    BakedShow *pending;
    int64_t pending_since_usec;
    int64_t settled_usec; /* when the display will have taken up the new settings */
    Alarm *alarm;         /* for that, and for a round that goes on too long */
    Panel refused_panel;  /* the playing show cannot be baked for this */

    uint64_t reloads, failures;
    char *last_error; /* NULL once a load has succeeded */
};

typedef struct {
    Reloader *reloader;
    const DaemonOptions *options;
    Show *show; /* to bake again; NULL to load one */
    bool has_panel;
    Panel panel;
    Problems *problems;
    BakedShow *baked;
} Job;

static char *join_problems(const Problems *problems)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(problems->len, MAX_KEPT_PROBLEMS); i++)
        g_string_append_printf(text, "%s%s", i ? "\n" : "", (const char *)problems->pdata[i]);
    if (problems->len > MAX_KEPT_PROBLEMS)
        g_string_append_printf(text, "\nand %u more, which \"diorama check\" lists",
                               problems->len - MAX_KEPT_PROBLEMS);
    return g_string_free(text, false);
}

void reloader_report(Reloader *reloader, const Problems *problems)
{
    g_autofree char *previous = g_steal_pointer(&reloader->last_error);
    reloader->last_error = join_problems(problems);
    /* Somebody who is mending a show must always see what is new. Only repeats are limited. */
    const bool is_repeat = g_strcmp0(previous, reloader->last_error) == 0;
    for (unsigned i = 0; i < MIN(problems->len, MAX_LOGGED_PROBLEMS); i++) {
        if (is_repeat)
            log_error("%s", (const char *)problems->pdata[i]);
        else
            log_write(LOG_ERR, "%s", (const char *)problems->pdata[i]);
    }
    if (!reloader->daemon->player || reloader->daemon->fault)
        screen_set_fault(reloader->daemon, reloader->last_error);
}

static void do_job(void *data)
{
    Job *job = data;
    g_autoptr(Show) show =
        job->show ? show_ref(job->show) : show_load(job->options->config, job->problems);
    if (!show)
        return;
    const Panel panel =
        screen_likely_panel(job->options, job->has_panel ? &job->panel : NULL, show);
    job->baked = baked_show_new(show, panel, job->problems);
}

static void conclude_load(Reloader *reloader, Job *job)
{
    if (!job->baked) {
        reloader->failures++;
        reloader_report(reloader, job->problems);
        log_warning("the reload was refused, and nothing has changed");
        return;
    }
    g_clear_pointer(&reloader->last_error, g_free);
    if (!reloader->pending)
        reloader->pending_since_usec = g_get_monotonic_time();
    alarm_set(reloader->alarm, reloader->pending_since_usec + ROUND_PATIENCE_USEC);
    screen_retire(reloader->daemon, reloader->pending);
    reloader->pending = g_steal_pointer(&job->baked);
}

static void conclude_bake(Reloader *reloader, Job *job)
{
    Daemon *daemon = reloader->daemon;
    if (job->show != screen_show(daemon)) {
        screen_retire(daemon, g_steal_pointer(&job->baked));
    } else if (job->baked) {
        screen_refit_show(daemon, g_steal_pointer(&job->baked));
    } else {
        reloader->refused_panel = job->panel;
        reloader_report(reloader, job->problems);
        screen_set_fault(daemon, reloader->last_error);
    }
}

static void conclude_job(void *data)
{
    Job *job = data;
    Reloader *reloader = job->reloader;
    reloader->busy = false;
    if (!reloader->daemon->stopping) {
        (job->show ? conclude_bake : conclude_load)(reloader, job);
        reloader_advance(reloader);
    }
    g_clear_pointer(&job->baked, baked_show_free);
    g_clear_pointer(&job->show, show_unref);
    g_ptr_array_unref(job->problems);
    g_free(job);
}

static void start_job(Reloader *reloader, Show *show)
{
    const Daemon *daemon = reloader->daemon;
    const Panel *panel = display_panel(daemon->display);
    Job *job = g_new(Job, 1);
    *job = (Job){.reloader = reloader,
                 .options = daemon->options,
                 .show = show ? show_ref(show) : NULL,
                 .has_panel = panel != NULL,
                 .panel = panel ? *panel : (Panel){.size = {0}},
                 .problems = problems_new()};
    reloader->busy = true;
    worker_submit(daemon->worker, do_job, conclude_job, job);
}

static void start_load(Reloader *reloader)
{
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRId64, g_get_monotonic_time());
    g_ptr_array_extend_and_steal(reloader->waiting, reloader->queued);
    reloader->queued = clients_new();
    reloader->wanted = false;
    reloader->owes_answers = true;
    start_job(reloader, NULL);
}

static void take_over(Reloader *reloader)
{
    const char *config = reloader->daemon->options->config;
    reloader->refused_panel = (Panel){.size = {0}};
    g_autoptr(GError) error = NULL;
    if (screen_start_show(reloader->daemon, g_steal_pointer(&reloader->pending), &error)) {
        reloader->settled_usec = frames_settled_usec(reloader->daemon->frames);
        alarm_set(reloader->alarm, reloader->settled_usec);
        reloader->reloads++;
        log_info("reloaded %s", config);
        return;
    }
    g_autoptr(Problems) problems = problems_new();
    problems_add(problems, (Origin){config, 0}, "%s", error->message);
    reloader->failures++;
    reloader_report(reloader, problems);
}

static void answer(Reloader *reloader)
{
    reloader->owes_answers = false;
    /* Even after a refusal, or systemd would go on waiting. */
    sd_notify(0, "READY=1");
    const char *message = reloader->pending ? "The show is loaded. It takes over when the round "
                                              "that is being played ends, within a minute."
                                            : "Reloaded.";
    for (unsigned i = 0; i < reloader->waiting->len; i++) {
        if (reloader->last_error)
            client_fail(reloader->waiting->pdata[i], reloader->last_error);
        else
            client_succeed(reloader->waiting->pdata[i], message);
    }
    g_ptr_array_set_size(reloader->waiting, 0);
}

static bool needs_bake(Reloader *reloader)
{
    Daemon *daemon = reloader->daemon;
    const Panel *panel = display_panel(daemon->display);
    if (!daemon->player || !panel || panel_equal(*panel, reloader->refused_panel))
        return false;
    if (!panel_equal(*panel, baked_show_panel(player_baked_show(daemon->player))))
        return true;
    /* The screen that it could not be baked for has given way to the old one again. */
    if (daemon->fault)
        screen_set_fault(daemon, NULL);
    reloader->refused_panel = (Panel){.size = {0}};
    return false;
}

void reloader_advance(Reloader *reloader)
{
    if (reloader->pending && screen_may_interrupt(reloader->daemon, reloader->pending_since_usec))
        take_over(reloader);
    if (reloader->busy)
        return;
    if (needs_bake(reloader)) {
        start_job(reloader, screen_show(reloader->daemon));
        return;
    }
    if (g_get_monotonic_time() < reloader->settled_usec)
        return;
    if (reloader->owes_answers)
        answer(reloader);
    if (reloader->wanted)
        start_load(reloader);
}

void reloader_request(Reloader *reloader, Client *client)
{
    if (client)
        g_ptr_array_add(reloader->queued, client_ref(client));
    reloader->wanted = true;
    reloader_advance(reloader);
}

static void on_alarm(void *reloader)
{
    reloader_advance(reloader);
}

Reloader *reloader_new(Daemon *daemon)
{
    Reloader *reloader = g_new(Reloader, 1);
    *reloader = (Reloader){.daemon = daemon,
                           .queued = clients_new(),
                           .waiting = clients_new(),
                           .alarm = alarm_new(daemon->loop, on_alarm, reloader)};
    return reloader;
}

void reloader_free(Reloader *reloader)
{
    if (!reloader)
        return;
    g_clear_pointer(&reloader->pending, baked_show_free);
    alarm_free(reloader->alarm);
    g_ptr_array_unref(reloader->queued);
    g_ptr_array_unref(reloader->waiting);
    g_free(reloader->last_error);
    g_free(reloader);
}

void reloader_describe(const Reloader *reloader, json_object *status)
{
    json_object_object_add(status, "reloads", json_object_new_uint64(reloader->reloads));
    json_object_object_add(status, "failed_reloads", json_object_new_uint64(reloader->failures));
    json_object_object_add(status, "reload_pending", json_object_new_boolean(!!reloader->pending));
    json_object_object_add(status, "last_reload_error",
                           reloader->last_error ? json_object_new_string(reloader->last_error)
                                                : NULL);
}
