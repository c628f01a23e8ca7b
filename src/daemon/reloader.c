#include "daemon/reloader.h"

#include <inttypes.h>
#include <string.h>
#include <systemd/sd-daemon.h>

#include "base/alarm.h"
#include "base/json_text.h"
#include "base/log.h"

#define MAX_LOGGED_PROBLEMS 20
#define MAX_KEPT_PROBLEMS 200

struct Reloader {
    Worker *worker;
    const DaemonOptions *options;
    const StoreClient *store;
    void (*on_change)(void *data);
    void *data;

    ReloadPhase phase;
    Loading job;         /* the worker's while LOADING or REFITTING */
    BakedShow *loaded;   /* waiting to take over */
    Problems *old_flaws; /* of the show that played as the load began; NULL if none did */
    Alarm *settle_alarm;

    bool wanted;       /* a load, for `queued` */
    bool owes_answers; /* a load has begun, for `waiting` */
    GPtrArray *queued, *waiting;

    uint64_t reloads, failures;
    char *last_error;
};

void reloader_report(Reloader *reloader, const Problems *problems)
{
    g_autofree char *previous = g_steal_pointer(&reloader->last_error);
    reloader->last_error = problems_join(problems, MAX_KEPT_PROBLEMS);
    /* Somebody who is mending a show must always see what is new. Only repeats are limited. */
    const bool is_repeat = g_strcmp0(previous, reloader->last_error) == 0;
    for (unsigned i = 0; i < MIN(problems->len, MAX_LOGGED_PROBLEMS); i++) {
        if (is_repeat)
            log_error("%s", (const char *)problems->pdata[i]);
        else
            log_write(LOG_ERR, "%s", (const char *)problems->pdata[i]);
    }
}

static BakedShow *end_job(Reloader *reloader)
{
    BakedShow *baked = g_steal_pointer(&reloader->job.baked);
    loading_finish(&reloader->job);
    reloader->phase = reloader->loaded ? RELOAD_LOADED : RELOAD_IDLE;
    return baked;
}

static void do_job(void *data)
{
    Reloader *reloader = data;
    Loading *job = &reloader->job;
    const bool is_reload = !job->show;
    loading_run(job);
    if (is_reload && job->baked && !store_client_vet(reloader->store, job->show, job->problems))
        g_clear_pointer(&job->baked, baked_show_free);
}

/* Whatever line each is on. */
static gboolean is_same_flaw(const void *a, const void *b)
{
    return g_strcmp0(strstr(a, ": "), strstr(b, ": ")) == 0;
}

/* A flawed show is better than none, but does not replace one that is without that flaw. */
static void refuse_new_flaws(Reloader *reloader)
{
    Loading *job = &reloader->job;
    for (guint i = 0; job->show && reloader->old_flaws && i < job->show->flaws->len; i++) {
        const char *flaw = job->show->flaws->pdata[i];
        if (g_ptr_array_find_with_equal_func(reloader->old_flaws, flaw, is_same_flaw, NULL))
            continue;
        problems_add(job->problems, (Origin){0}, "%s", flaw);
        loading_discard(reloader->worker, g_steal_pointer(&job->baked));
    }
}

static void conclude_job(void *data)
{
    Reloader *reloader = data;
    if (reloader->phase == RELOAD_LOADING)
        refuse_new_flaws(reloader);
    if (!reloader->job.baked)
        reloader_report(reloader, reloader->job.problems);
    if (reloader->phase == RELOAD_REFITTING) {
        reloader->phase = RELOAD_REFITTED;
    } else if (reloader->job.baked) {
        g_clear_pointer(&reloader->last_error, g_free);
        reloader->loaded = g_steal_pointer(&reloader->job.baked);
        end_job(reloader);
    } else {
        log_warning("the reload was refused, and nothing has changed");
        reloader->failures++;
        end_job(reloader);
    }
    reloader->on_change(reloader->data);
}

static bool can_begin_job(const Reloader *reloader)
{
    return reloader->phase == RELOAD_IDLE || reloader->phase == RELOAD_LOADED;
}

static void begin_job(Reloader *reloader, ReloadPhase phase, Show *show, const Panel *panel)
{
    reloader->job = loading_init(reloader->options, show, panel);
    reloader->phase = phase;
    worker_submit(reloader->worker, do_job, conclude_job, reloader);
}

static void begin_load(Reloader *reloader, const Show *playing, const Panel *panel)
{
    g_clear_pointer(&reloader->old_flaws, g_ptr_array_unref);
    reloader->old_flaws = playing ? problems_new() : NULL;
    for (guint i = 0; playing && i < playing->flaws->len; i++)
        g_ptr_array_add(reloader->old_flaws, g_strdup(playing->flaws->pdata[i]));
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRId64, g_get_monotonic_time());
    g_ptr_array_extend_and_steal(reloader->waiting, reloader->queued);
    reloader->queued = clients_new();
    reloader->wanted = false;
    reloader->owes_answers = true;
    loading_discard(reloader->worker, g_steal_pointer(&reloader->loaded));
    begin_job(reloader, RELOAD_LOADING, NULL, panel);
}

static void answer(Reloader *reloader)
{
    reloader->owes_answers = false;
    /* Even after a refusal, or systemd would go on waiting. */
    sd_notify(0, "READY=1");
    const char *message = reloader->phase == RELOAD_LOADED
                              ? "The show is loaded. It takes over when the round that is being "
                                "played ends, within two minutes."
                              : "Reloaded.";
    for (unsigned i = 0; i < reloader->waiting->len; i++) {
        if (reloader->last_error)
            client_fail(reloader->waiting->pdata[i], reloader->last_error);
        else
            client_succeed(reloader->waiting->pdata[i], message);
    }
    g_ptr_array_set_size(reloader->waiting, 0);
}

void reloader_proceed(Reloader *reloader, const Show *playing, const Panel *panel)
{
    if (!can_begin_job(reloader))
        return;
    if (reloader->owes_answers)
        answer(reloader);
    if (reloader->wanted)
        begin_load(reloader, playing, panel);
}

void reloader_refit(Reloader *reloader, Show *show, Panel panel)
{
    if (can_begin_job(reloader))
        begin_job(reloader, RELOAD_REFITTING, show, &panel);
}

void reloader_request(Reloader *reloader, Client *client)
{
    if (client)
        g_ptr_array_add(reloader->queued, client_ref(client));
    reloader->wanted = true;
}

BakedShow *reloader_take_loaded(Reloader *reloader)
{
    reloader->phase = RELOAD_IDLE;
    return g_steal_pointer(&reloader->loaded);
}

void reloader_refuse(Reloader *reloader, const char *reason)
{
    g_autoptr(Problems) problems = problems_new();
    problems_add(problems, (Origin){reloader->options->config, 0}, "%s", reason);
    reloader->failures++;
    reloader_report(reloader, problems);
}

void reloader_settle(Reloader *reloader, int64_t until_usec)
{
    log_info("reloaded %s", reloader->options->config);
    reloader->reloads++;
    reloader->phase = RELOAD_SETTLING;
    alarm_set(reloader->settle_alarm, until_usec);
}

static void on_settled(void *data)
{
    Reloader *reloader = data;
    reloader->phase = RELOAD_IDLE;
    reloader->on_change(reloader->data);
}

BakedShow *reloader_take_refitted(Reloader *reloader, Panel *panel)
{
    *panel = reloader->job.panel;
    return end_job(reloader);
}

Reloader *reloader_new(sd_event *loop, Worker *worker, const DaemonOptions *options,
                       const StoreClient *store, void (*on_change)(void *data), void *data)
{
    Reloader *reloader = g_new(Reloader, 1);
    *reloader = (Reloader){.worker = worker,
                           .options = options,
                           .store = store,
                           .on_change = on_change,
                           .data = data,
                           .queued = clients_new(),
                           .waiting = clients_new(),
                           .settle_alarm = alarm_new(loop, on_settled, reloader)};
    return reloader;
}

void reloader_free(Reloader *reloader)
{
    if (!reloader)
        return;
    loading_finish(&reloader->job);
    g_clear_pointer(&reloader->loaded, baked_show_free);
    g_clear_pointer(&reloader->old_flaws, g_ptr_array_unref);
    alarm_free(reloader->settle_alarm);
    g_ptr_array_unref(reloader->queued);
    g_ptr_array_unref(reloader->waiting);
    g_free(reloader->last_error);
    g_free(reloader);
}

ReloadPhase reloader_phase(const Reloader *reloader)
{
    return reloader->phase;
}

bool reloader_is_pending(const Reloader *reloader)
{
    return reloader->loaded != NULL;
}

const char *reloader_error(const Reloader *reloader)
{
    return reloader->last_error;
}

void reloader_describe(const Reloader *reloader, json_object *status)
{
    json_object_object_add(status, "reloads", json_object_new_uint64(reloader->reloads));
    json_object_object_add(status, "failed_reloads", json_object_new_uint64(reloader->failures));
    json_add_flag(status, "reload_pending", reloader_is_pending(reloader));
    json_add_text(status, "last_reload_error", reloader->last_error);
}
