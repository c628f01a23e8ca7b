/*
 * The daemon's state machine: see state.h. It owns the screen, the input devices, the store and
 * the sound, and alone decides what they do. All of it belongs to the event loop's thread.
 */
#pragma once

#include "daemon/control.h"
#include "daemon/playback.h"
#include "daemon/state.h"

typedef struct {
    void (*on_step)(void *data); /* as in PlaybackHandlers */
    EventHandler *on_event;
    void (*on_key)(void *data, int code, bool pressed); /* whether or not the show takes it */
    void *data;
} MachineHandlers;

typedef struct Machine Machine;

/* Loads the first show and finds the devices. A broken show is not a failure. */
Machine *machine_new(sd_event *loop, const DaemonOptions *options, MachineHandlers handlers,
                     GError **error);
void machine_free(Machine *machine);

DaemonState machine_state(const Machine *machine);
Playback *machine_playback(const Machine *machine);
json_object *machine_status(Machine *machine);

/* Each answers `client` when it is over. For a reload, that may be NULL. */
void machine_reload(Machine *machine, Client *client);
void machine_calibrate(Machine *machine, Client *client);
void machine_set_volume(Machine *machine, int percent, Client *client);
/* `text` is a link, and then any words. It is up until the screen is touched or `client` goes. */
void machine_show_link(Machine *machine, const char *text, Client *client);
/* Looks at the clock at once, rather than at the next second. */
void machine_read_clock(Machine *machine);
