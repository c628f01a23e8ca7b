/*
 * Prepares shows beside the one that is playing, one job at a time, and answers those who asked.
 *
 *     IDLE -> LOADING -> LOADED -> SETTLING -> IDLE      a reload; a refusal ends it at LOADING
 *     IDLE -> REFITTING -> REFITTED -> IDLE              the same show, for another panel
 *
 * A show stays LOADED for as long as a visitor holds it up. Another load drops it first, so there
 * are never more than two shows. A show is baked for the panel of the time, so one that changes the
 * mode or the rotation is refitted after it takes over, and those who asked hear only then.
 */
#pragma once

#include "daemon/control.h"
#include "daemon/loading.h"

typedef enum {
    RELOAD_IDLE,
    RELOAD_LOADING,
    RELOAD_LOADED,
    RELOAD_SETTLING,
    RELOAD_REFITTING,
    RELOAD_REFITTED,
} ReloadPhase;

typedef struct Reloader Reloader;

/* `on_change` is called from the event loop when the phase has changed by itself. */
Reloader *reloader_new(sd_event *loop, Worker *worker, const DaemonOptions *options,
                       const StoreClient *store, void (*on_change)(void *data), void *data);
/* After the worker has stopped. */
void reloader_free(Reloader *reloader);

ReloadPhase reloader_phase(const Reloader *reloader);
/* A show is waiting to take over. */
bool reloader_is_pending(const Reloader *reloader);

/* `client` may be NULL. It is answered by a load that begins after this call. */
void reloader_request(Reloader *reloader, Client *client);
/* If no job is under way, answers those who are waiting and begins any load that is wanted. */
void reloader_proceed(Reloader *reloader, const Show *playing, const Panel *panel);
/* Begins a refit, unless a job is under way. A show that is LOADED is so again afterwards. */
void reloader_refit(Reloader *reloader, Show *show, Panel panel);

/* When LOADED. The caller puts the show on, and then says how that went. */
BakedShow *reloader_take_loaded(Reloader *reloader);
void reloader_refuse(Reloader *reloader, const char *reason);
void reloader_settle(Reloader *reloader, int64_t until_usec);
/* When REFITTED. NULL if the show cannot fit `panel`, which is set to the one that was tried. */
BakedShow *reloader_take_refitted(Reloader *reloader, Panel *panel);

/* Logs why a show cannot be played, and keeps that for reloader_error. */
void reloader_report(Reloader *reloader, const Problems *problems);
/* A problem a line; NULL once a load has succeeded. */
const char *reloader_error(const Reloader *reloader);

/* Adds `reloads`, `failed_reloads`, `reload_pending` and `last_reload_error` to a status object. */
void reloader_describe(const Reloader *reloader, json_object *status);
