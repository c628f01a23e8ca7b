/*
 * What display.c asks of one kind of screen. A backend knows devices and buffers; when to search,
 * pacing, buffer ages and recovery are the same for all and are not its business. While a flip is
 * pending, nothing is called but `destroy`.
 */
#pragma once

#include <glib.h>
#include <systemd/sd-event.h>

#include "base/display_settings.h"
#include "base/panel.h"
#include "base/surface.h"

typedef struct {
    sd_event *loop;
    const char *root; /* where dev/ and sys/ are */
    /* Ends a PRESENT_PENDING. `refresh_count` is 0 on a device that has no real refresh. */
    void (*on_flip)(void *data, int64_t time_usec, unsigned refresh_count);
    void *data;
} BackendHost;

typedef struct {
    char device[64];
    char connector[32];
    Size size;
    Rotation orientation; /* the turn that makes a picture upright, as the panel is mounted */
    PixelFormat format;
    double refresh_hz; /* 0 if the device does not say */
    int buffer_count;
} Screen;

/* In rising order of thoroughness. */
typedef enum {
    SEARCH_AFTER_FAILURE,
    SEARCH_AFTER_RELOAD,
    SEARCH_AFTER_HOTPLUG, /* the only one that may probe a working screen, which can flicker */
} SearchCause;

typedef struct {
    SearchCause cause;
    const DisplaySettings *settings;
    Size headless_size;
    bool drm_was_tried;
} Search;

typedef struct {
    Screen screen;
    bool blank;     /* what was presented before is not on it */
    bool unsettled; /* a better answer may come without any event; also set on failure */
} Finding;

typedef enum {
    PRESENT_DONE,
    PRESENT_PENDING,
    PRESENT_REFUSED, /* search again, and present again */
    PRESENT_LOST,    /* as above, with a new backend */
} Presented;

typedef struct {
    const char *name;
    void *(*create)(const BackendHost *host);
    /* Gives the screen back as it was found. */
    void (*destroy)(void *backend);
    /* Takes the best screen there is, without disturbing one that stays the best. */
    bool (*search)(void *backend, const Search *search, Finding *finding, GError **error);
    /* The buffer that is not on the glass, if there are two. Its age is left 0. */
    Surface (*surface)(void *backend);
    /* Also turns the screen on. */
    Presented (*present)(void *backend, const Damage *damage, GError **error);
    /* May be called with no screen found. The buffers' contents are lost. */
    bool (*power_off)(void *backend, GError **error);
} BackendOps;

extern const BackendOps drm_backend, fbdev_backend, headless_backend;

static inline int pixel_format_bits(PixelFormat format)
{
    return format == PIXEL_FORMAT_RGB565 ? 16 : 32;
}
