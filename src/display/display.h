/*
 * The screen, whichever kind it is and whether or not there is one just now. It finds, loses and
 * finds screens again by itself, on the owner's event loop. For each frame:
 *
 *     const Surface *surface = display_surface(display);
 *     if (surface && (scene_changed || display_needs_frame(display))) {
 *         ... draw into the surface ...
 *         display_present(display, &damage);
 *     }
 *     ... wait for on_ready, or for the scene to change ...
 *
 * While a screen works and nothing is presented, it keeps no timer and wakes nobody. Times are on
 * CLOCK_MONOTONIC. One thread makes all the calls.
 */
#pragma once

#include <glib.h>
#include <json.h>
#include <systemd/sd-event.h>

#include "base/display_settings.h"
#include "base/panel.h"
#include "base/surface.h"

typedef enum {
    DISPLAY_AUTO, /* DRM, or else the framebuffer until a card appears; never headless */
    DISPLAY_DRM,
    DISPLAY_FBDEV,
    DISPLAY_HEADLESS,
} DisplayKind;

/* "auto", "drm", "fbdev" or "headless", in any letter case. */
bool display_kind_parse(const char *word, DisplayKind *kind, GError **error);

/*
 * The handlers are called from the event loop, never from inside a display_ call. They may call
 * anything here but display_free.
 */
typedef struct {
    DisplayKind kind;
    Size size;           /* of a headless panel; 0: the stage's, turned by the rotation */
    bool rotation_given; /* from the command line: beats the settings and the panel's own */
    Rotation rotation;

    /* A screen has come, changed its size or rotation, or gone (NULL). */
    void (*on_panel)(void *data, const Panel *panel);
    /* The frame last presented reached the glass. Not called for one lost with its screen. */
    void (*on_shown)(void *data, int64_t time_usec, int64_t period_usec);
    /* Before on_shown, if that frame set a mode or woke the screen. May be NULL. */
    void (*on_lit)(void *data, const char *connector);
    /* There is a surface again: after each frame, after on_panel and after powering on. */
    void (*on_ready)(void *data);
    void *data;

    /* For tests; NULL and 0 otherwise. */
    const char *root;  /* where dev/ and sys/ are */
    int64_t tick_usec; /* the unit of every retry and timeout, in place of a second */
} DisplayOptions;

typedef struct Display Display;

/*
 * Having no screen is not a failure. The first search is done by the time this returns, so
 * display_panel() may be asked at once; on_panel reports that screen too. `settings` is copied.
 */
Display *display_new(sd_event *loop, const DisplayOptions *options, const DisplaySettings *settings,
                     Size stage);
/* Puts back whatever the screen showed before. */
void display_free(Display *display);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Display, display_free)

/*
 * For a reload; does nothing if nothing differs. The old picture stays up until a frame is
 * presented under the new settings.
 */
void display_configure(Display *display, const DisplaySettings *settings, Size stage);

/* Looks at the screens again shortly, as it does by itself on every hot-plug event. */
void display_rescan(Display *display);

/* NULL while there is no screen. A screen that is powered off still has its panel. */
const Panel *display_panel(const Display *display);
/* The time from one refresh to the next; a sixtieth of a second where the screen does not say. */
int64_t display_period_usec(const Display *display);
/* Whether a frame waits for a real refresh, rather than being shown as soon as it is presented. */
bool display_has_refresh(const Display *display);

/*
 * Where to draw the next frame. NULL while there is no screen, it is off, or the last frame is
 * still on its way. Asking commits to nothing, but whoever draws into it must present it before
 * returning to the loop.
 */
const Surface *display_surface(Display *display);
/* The glass does not hold the frame last presented, so even an unchanged one must be drawn. */
bool display_needs_frame(const Display *display);
/* `damage` may be NULL, for everything. A screen that refuses the frame is dealt with here. */
void display_present(Display *display, const Damage *damage);

/* Really off, so that a monitor sleeps. It holds for screens that are found later too. */
void display_set_power(Display *display, bool on);

/*
 * For the watchdog: a screen is there and on, yet the frames given to it have not been completing
 * for many seconds, in spite of opening it again. Waiting for a screen is not a stall.
 */
bool display_is_stalled(const Display *display);

/*
 * `state` ("on", "off" or "waiting") and `frames` (shown so far). While waiting, `reason`, for a
 * person to read. Otherwise `backend`, `device`, `connector`, `width`, `height`, `rotate`,
 * `refresh_hz`, `format` and `pacing` ("flips" or "timer").
 */
json_object *display_status(const Display *display);
