/*
 * The daemon's state machine: see state.h. It owns the screen, the input devices, the store and
 * the sound, and alone decides what they do. All of it belongs to the event loop's thread.
 */
#pragma once

#include "daemon/control.h"
#include "daemon/playback.h"
#include "daemon/reloader.h"
#include "daemon/state.h"
#include "input/input.h"

/* In the log and in the status. */
#define MAX_FLAWS_LISTED 20

typedef struct {
    void (*on_step)(void *data); /* as in PlaybackHandlers */
    EventHandler *on_event;
    void (*on_key)(void *data, int code, bool pressed); /* whether or not the show takes it */
    void *data;
} MachineHandlers;

/* What the status tells of it. All is borrowed, until the event loop next runs. */
typedef struct {
    const char *config;
    int64_t started_usec;
    const Input *input;
    const Reloader *reloader;
    int volume_percent;
    bool open;
    bool doubts_clock;
    const char *campaign; /* its scene, or NULL */
} MachineView;

typedef struct Machine Machine;

/* Loads the first show and finds the devices. A broken show is not a failure. */
Machine *machine_new(sd_event *loop, const DaemonOptions *options, MachineHandlers handlers,
                     GError **error);
void machine_free(Machine *machine);

DaemonState machine_state(const Machine *machine);
Playback *machine_playback(const Machine *machine);
MachineView machine_view(const Machine *machine);

/* Each answers `client` when it is over. For a reload, that may be NULL. */
void machine_reload(Machine *machine, Client *client);
void machine_calibrate(Machine *machine, Client *client);
void machine_set_volume(Machine *machine, int percent, Client *client);
/* `text` is a link, and then any words. It is up until the screen is touched or `client` goes. */
void machine_show_link(Machine *machine, const char *text, Client *client);
/* Looks at the clock at once, rather than at the next second. */
void machine_read_clock(Machine *machine);
