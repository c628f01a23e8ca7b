/* Turns one device's kernel events into touches and key presses, live or from a recording. */
#pragma once

#include <libevdev/libevdev.h>

#include "base/touch.h"
#include "base/touch_settings.h"
#include "input/filter.h"
#include "input/kernel_event.h"

typedef struct libevdev Evdev;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evdev, libevdev_free)

/* Contacts in higher slots are ignored. */
#define DECODER_MAX_CONTACTS FILTER_MAX_CONTACTS

typedef enum {
    PROTOCOL_NONE,   /* it gives no positions, though it may have keys */
    PROTOCOL_SINGLE, /* one point and a button: resistive panels, pens, absolute mice */
    PROTOCOL_A,      /* each frame lists every contact */
    PROTOCOL_B,      /* contacts have slots, and only changes are sent */
} Protocol;

Protocol protocol_of(const Evdev *evdev);
/* Its positions are not places on a screen. */
bool is_touchpad(const Evdev *evdev);
/* Whether `touch.device` is given and matches its name. */
bool is_named_by(const Evdev *evdev, const char *pattern);

typedef struct {
    TouchHandler *on_touch;
    void (*on_key)(void *data, int code, bool pressed, int64_t time_usec); /* may be NULL */
    void *data;
} InputHandler;

typedef struct InputDecoder InputDecoder;

/*
 * Starts from the state that `evdev` holds; fingers that are already down are ignored. Fingers
 * are numbered from `first_finger`, for DECODER_MAX_CONTACTS.
 */
InputDecoder *input_decoder_new(const Evdev *evdev, Protocol protocol, uint32_t first_finger,
                                InputHandler handler);
void input_decoder_free(InputDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InputDecoder, input_decoder_free)

void input_decoder_set_calibration(InputDecoder *decoder, Calibration calibration);

void input_decoder_feed(InputDecoder *decoder, KernelEvent event);
/* Its touches pass through this, which must be advanced when it asks. */
TouchFilter *input_decoder_filter(const InputDecoder *decoder);
/* Cancels every finger. One that is really still down is ignored until it lands again. */
void input_decoder_cancel(InputDecoder *decoder, int64_t time_usec);
