/*
 * Every protocol comes down to a table of contacts. A contact lifts as soon as the device says so,
 * but lands and moves only at SYN_REPORT, when both of its coordinates are known. After
 * SYN_DROPPED, the events up to the next SYN_REPORT correct the table and report nothing, since a
 * guess could become a tap that nobody made.
 */
#include "input/decoder.h"

#include <float.h>

#include "input/protocol_a.h"

#define NO_ID (-1)

typedef enum {
    CONTACT_ABSENT,
    CONTACT_LANDING,
    CONTACT_DOWN,
    CONTACT_IGNORED, /* down, but its landing was not seen */
} ContactState;

typedef struct {
    ContactState state;
    int32_t id;
    Point at; /* uncalibrated; kept after a lift, as the next contact sends only what differs */
    bool moved;
} Contact;

/* What can press the one point of PROTOCOL_SINGLE. */
enum {
    PRESSED_BY_TOUCH = 1 << 0,
    PRESSED_BY_BUTTON = 1 << 1,
};

struct InputDecoder {
    Protocol protocol;
    InputHandler handler;
    TouchFilter *filter;
    struct input_absinfo axes[ABS_CNT];
    Calibration calibration;
    ProtocolA *converter;

    Contact contacts[DECODER_MAX_CONTACTS];
    int contact_count; /* how many have ever been used */
    int32_t slot;
    unsigned pressed_by;
    bool pressure_presses; /* it has no button to say that it is touched */
    bool sends_x_and_y;
    bool in_frame, dropping;
    int64_t frame_usec;
};

static bool has_range(const Evdev *evdev, unsigned code)
{
    const struct input_absinfo *axis = libevdev_get_abs_info(evdev, code);
    return axis && axis->maximum > axis->minimum;
}

static bool has_key(const Evdev *evdev, unsigned code)
{
    return libevdev_has_event_code(evdev, EV_KEY, code);
}

static bool has_press_button(const Evdev *evdev)
{
    return has_key(evdev, BTN_TOUCH) || has_key(evdev, BTN_LEFT);
}

Protocol protocol_of(const Evdev *evdev)
{
    /* Devices with very many axes run on through ABS_RESERVED into the multi-touch codes. */
    if (has_range(evdev, ABS_MT_POSITION_X) && has_range(evdev, ABS_MT_POSITION_Y) &&
        !libevdev_has_event_code(evdev, EV_ABS, ABS_RESERVED)) {
        if (!libevdev_has_event_code(evdev, EV_ABS, ABS_MT_SLOT))
            return PROTOCOL_A;
        if (libevdev_has_event_code(evdev, EV_ABS, ABS_MT_TRACKING_ID))
            return PROTOCOL_B;
    }
    if (has_range(evdev, ABS_X) && has_range(evdev, ABS_Y) &&
        (has_press_button(evdev) || has_range(evdev, ABS_PRESSURE)))
        return PROTOCOL_SINGLE;
    return PROTOCOL_NONE;
}

bool is_touchpad(const Evdev *evdev)
{
    return has_key(evdev, BTN_TOOL_FINGER) && !has_key(evdev, BTN_TOOL_PEN) &&
           !libevdev_has_property(evdev, INPUT_PROP_DIRECT) &&
           (has_key(evdev, BTN_LEFT) || libevdev_has_property(evdev, INPUT_PROP_POINTER));
}

bool is_named_by(const Evdev *evdev, const char *pattern)
{
    if (!pattern)
        return false;
    g_autofree char *name = g_utf8_make_valid(libevdev_get_name(evdev), -1);
    g_autofree char *folded_name = g_utf8_casefold(g_strstrip(name), -1);
    g_autofree char *folded_pattern = g_utf8_casefold(pattern, -1);
    return g_pattern_match_simple(g_strstrip(folded_pattern), folded_name);
}

/* As libinput scales, so that its calibration numbers mean the same here. */
static float axis_fraction(const InputDecoder *decoder, unsigned code, int32_t value)
{
    const struct input_absinfo *axis = &decoder->axes[code];
    return (float)(((double)value - axis->minimum) / ((double)axis->maximum - axis->minimum + 1));
}

/* The kernel never clamps, and a finger on the rim is meant for what is drawn there. */
static float onto_panel(float fraction)
{
    return fminf(fmaxf(fraction, 0), 1 - FLT_EPSILON);
}

static void report(const InputDecoder *decoder, const Contact *contact, Touch touch)
{
    const Point at = calibration_apply(decoder->calibration, contact->at);
    touch.finger = (uint32_t)(contact - decoder->contacts);
    touch.at = (Point){onto_panel(at.x), onto_panel(at.y)};
    touch.time_usec = decoder->frame_usec;
    touch_filter_put(decoder->filter, &touch);
}

static void lift(const InputDecoder *decoder, Contact *contact)
{
    if (contact->state == CONTACT_LANDING)
        report(decoder, contact, (Touch){.phase = TOUCH_DOWN});
    if (contact->state == CONTACT_LANDING || contact->state == CONTACT_DOWN)
        report(decoder, contact, (Touch){.phase = TOUCH_UP});
    contact->state = CONTACT_ABSENT;
    contact->id = NO_ID;
}

static void set_id(const InputDecoder *decoder, Contact *contact, int32_t id)
{
    if (contact->state != CONTACT_ABSENT && id == contact->id)
        return;
    lift(decoder, contact);
    if (id >= 0) {
        contact->id = id;
        contact->state = decoder->dropping ? CONTACT_IGNORED : CONTACT_LANDING;
    }
}

static void move(const InputDecoder *decoder, Contact *contact, float *coordinate,
                 KernelEvent event)
{
    *coordinate = axis_fraction(decoder, event.code, event.value);
    contact->moved = true;
}

static void feed_slots(InputDecoder *decoder, KernelEvent event)
{
    if (event.type != EV_ABS)
        return;
    if (event.code == ABS_MT_SLOT)
        decoder->slot = event.value;
    if (decoder->slot < 0 || decoder->slot >= DECODER_MAX_CONTACTS)
        return;
    decoder->contact_count = MAX(decoder->contact_count, decoder->slot + 1);
    Contact *contact = &decoder->contacts[decoder->slot];
    if (event.code == ABS_MT_TRACKING_ID)
        set_id(decoder, contact, event.value);
    else if (event.code == ABS_MT_POSITION_X)
        move(decoder, contact, &contact->at.x, event);
    else if (event.code == ABS_MT_POSITION_Y)
        move(decoder, contact, &contact->at.y, event);
}

static void press(InputDecoder *decoder, unsigned cause, bool pressed)
{
    decoder->pressed_by = pressed ? decoder->pressed_by | cause : decoder->pressed_by & ~cause;
    set_id(decoder, &decoder->contacts[0], decoder->pressed_by ? 0 : NO_ID);
}

static void feed_single_axis(InputDecoder *decoder, KernelEvent event)
{
    Contact *contact = &decoder->contacts[0];
    /* Some eGalax panels declare X and Y, and then send their positions as Z and RX. */
    const bool stands_in = !decoder->sends_x_and_y && decoder->axes[ABS_Z].maximum > 0 &&
                           decoder->axes[ABS_RX].maximum > 0;
    decoder->sends_x_and_y |= event.code == ABS_X || event.code == ABS_Y;
    if (event.code == ABS_X || (event.code == ABS_Z && stands_in))
        move(decoder, contact, &contact->at.x, event);
    else if (event.code == ABS_Y || (event.code == ABS_RX && stands_in))
        move(decoder, contact, &contact->at.y, event);
    else if (event.code == ABS_PRESSURE && decoder->pressure_presses)
        press(decoder, PRESSED_BY_TOUCH, event.value > decoder->axes[ABS_PRESSURE].minimum);
}

static void feed_single(InputDecoder *decoder, KernelEvent event)
{
    if (event.type == EV_ABS) {
        feed_single_axis(decoder, event);
    } else if (event.type == EV_KEY && (event.code == BTN_TOUCH || event.code == BTN_LEFT)) {
        /* The kernel never repeats a press, so the lift before this one was among those lost. */
        if (event.value == 1 && decoder->contacts[0].state == CONTACT_IGNORED)
            lift(decoder, &decoder->contacts[0]);
        press(decoder, event.code == BTN_TOUCH ? PRESSED_BY_TOUCH : PRESSED_BY_BUTTON,
              event.value != 0);
    }
}

static void feed_key(const InputDecoder *decoder, KernelEvent event)
{
    const bool is_repeat = event.value == 2;
    const bool is_tool = event.code >= BTN_DIGI && event.code <= BTN_TOOL_QUADTAP;
    const bool is_tap = event.code == BTN_LEFT && decoder->protocol != PROTOCOL_NONE;
    const bool is_guess = decoder->dropping && event.value;
    if (decoder->handler.on_key && !is_repeat && !is_tool && !is_tap && !is_guess)
        decoder->handler.on_key(decoder->handler.data, event.code, event.value != 0,
                                decoder->frame_usec);
}

static void end_frame(InputDecoder *decoder)
{
    for (int i = 0; i < decoder->contact_count; i++) {
        Contact *contact = &decoder->contacts[i];
        if (contact->state == CONTACT_LANDING) {
            contact->state = CONTACT_DOWN;
            report(decoder, contact, (Touch){.phase = TOUCH_DOWN});
        } else if (contact->state == CONTACT_DOWN && contact->moved) {
            report(decoder, contact, (Touch){.phase = TOUCH_MOVE});
        }
        contact->moved = false;
    }
    decoder->in_frame = decoder->dropping = false;
}

void input_decoder_feed(InputDecoder *decoder, KernelEvent event)
{
    if (!decoder->in_frame)
        decoder->frame_usec = event.time_usec;
    decoder->in_frame = true;
    if (event.type == EV_SYN && event.code == SYN_DROPPED) {
        input_decoder_cancel(decoder, event.time_usec);
        decoder->dropping = true;
    }

    if (event.type == EV_KEY)
        feed_key(decoder, event);
    if (decoder->protocol == PROTOCOL_SINGLE) {
        feed_single(decoder, event);
    } else if (decoder->protocol == PROTOCOL_B) {
        feed_slots(decoder, event);
    } else if (decoder->protocol == PROTOCOL_A) {
        protocol_a_put(decoder->converter, event);
        for (KernelEvent slotted; protocol_a_get(decoder->converter, &slotted);)
            feed_slots(decoder, slotted);
    }
    if (event.type == EV_SYN && event.code == SYN_REPORT)
        end_frame(decoder);
}

void input_decoder_cancel(InputDecoder *decoder, int64_t time_usec)
{
    decoder->frame_usec = time_usec;
    for (int i = 0; i < decoder->contact_count; i++) {
        Contact *contact = &decoder->contacts[i];
        if (contact->state == CONTACT_DOWN)
            report(decoder, contact, (Touch){.phase = TOUCH_UP, .cancelled = true});
        if (contact->state != CONTACT_ABSENT)
            contact->state = CONTACT_IGNORED;
    }
    touch_filter_advance(decoder->filter, USEC_NEVER);
}

TouchFilter *input_decoder_filter(const InputDecoder *decoder)
{
    return decoder->filter;
}

static Sensor sensor_of(const Evdev *evdev, Protocol protocol)
{
    if (protocol != PROTOCOL_SINGLE)
        return SENSOR_MULTI_TOUCH;
    /* Some resistive panels' drivers declare a pen, but only a true one has buttons on it. */
    const bool is_pen = has_key(evdev, BTN_TOOL_PEN) && has_key(evdev, BTN_STYLUS);
    const bool is_mouse = !has_key(evdev, BTN_TOUCH) && !has_range(evdev, ABS_PRESSURE);
    return is_pen || is_mouse ? SENSOR_POINTER : SENSOR_RESISTIVE;
}

static void start_slots(InputDecoder *decoder, const Evdev *evdev)
{
    const int count = MIN(libevdev_get_num_slots(evdev), DECODER_MAX_CONTACTS);
    for (int i = 0; i < count; i++) {
        const int x = libevdev_get_slot_value(evdev, i, ABS_MT_POSITION_X);
        const int y = libevdev_get_slot_value(evdev, i, ABS_MT_POSITION_Y);
        decoder->contacts[i].at = (Point){axis_fraction(decoder, ABS_MT_POSITION_X, x),
                                          axis_fraction(decoder, ABS_MT_POSITION_Y, y)};
    }
    decoder->slot = MAX(libevdev_get_current_slot(evdev), 0);
}

static void start_single(InputDecoder *decoder, const Evdev *evdev)
{
    decoder->contact_count = 1;
    decoder->contacts[0].at = (Point){axis_fraction(decoder, ABS_X, decoder->axes[ABS_X].value),
                                      axis_fraction(decoder, ABS_Y, decoder->axes[ABS_Y].value)};
    decoder->pressure_presses = !has_press_button(evdev);
}

InputDecoder *input_decoder_new(const Evdev *evdev, Protocol protocol, uint32_t first_finger,
                                InputHandler handler)
{
    InputDecoder *decoder = g_new0(InputDecoder, 1);
    decoder->protocol = protocol;
    decoder->handler = handler;
    decoder->filter = touch_filter_new(libevdev_get_name(evdev), sensor_of(evdev, protocol),
                                       first_finger, handler.on_touch, handler.data);
    decoder->calibration = CALIBRATION_NONE;
    for (unsigned code = 0; code < ABS_CNT; code++)
        if (has_range(evdev, code))
            decoder->axes[code] = *libevdev_get_abs_info(evdev, code);

    if (protocol == PROTOCOL_SINGLE)
        start_single(decoder, evdev);
    else if (protocol == PROTOCOL_B)
        start_slots(decoder, evdev);
    else if (protocol == PROTOCOL_A)
        decoder->converter = protocol_a_new();
    return decoder;
}

void input_decoder_free(InputDecoder *decoder)
{
    if (!decoder)
        return;
    protocol_a_free(decoder->converter);
    touch_filter_free(decoder->filter);
    g_free(decoder);
}

void input_decoder_set_calibration(InputDecoder *decoder, Calibration calibration)
{
    decoder->calibration = calibration;
}
