/*
 * mtdev matches each frame's contacts to the last one's. It is given only whole frames of bare
 * positions, as it misreads a device that leaves out an axis that it declared.
 */
#include "input/protocol_a.h"

#include <glib.h>
#include <mtdev-plumbing.h>

/* mtdev has 32 slots, and needs room for one frame's contacts beside the last one's. */
#define MAX_CONTACTS 16

typedef struct {
    int32_t x, y;
    bool has_x, has_y, lifted;
} Listed;

struct ProtocolA {
    struct mtdev *mtdev;
    Listed contacts[MAX_CONTACTS], current;
    int count;
    bool listed;   /* this frame says which contacts there are, even if that is none */
    bool dropping; /* this frame is incomplete */
    bool sends_size, sends_pressure;
};

ProtocolA *protocol_a_new(void)
{
    ProtocolA *converter = g_new0(ProtocolA, 1);
    converter->mtdev = mtdev_new();
    if (!converter->mtdev || mtdev_init(converter->mtdev) < 0)
        g_error("out of memory");
    mtdev_set_mt_event(converter->mtdev, ABS_MT_POSITION_X, 1);
    mtdev_set_mt_event(converter->mtdev, ABS_MT_POSITION_Y, 1);
    return converter;
}

void protocol_a_free(ProtocolA *converter)
{
    if (!converter)
        return;
    mtdev_close_delete(converter->mtdev);
    g_free(converter);
}

static void pass_on(ProtocolA *converter, uint16_t type, uint16_t code, int32_t value)
{
    mtdev_put_event(converter->mtdev,
                    &(struct input_event){.type = type, .code = code, .value = value});
}

static void end_contact(ProtocolA *converter)
{
    const Listed contact = converter->current;
    if (contact.has_x && contact.has_y && !contact.lifted && converter->count < MAX_CONTACTS)
        converter->contacts[converter->count++] = contact;
    converter->current = (Listed){0};
}

static void end_frame(ProtocolA *converter)
{
    end_contact(converter);
    if ((converter->listed || converter->count) && !converter->dropping) {
        for (int i = 0; i < converter->count; i++) {
            pass_on(converter, EV_ABS, ABS_MT_POSITION_X, converter->contacts[i].x);
            pass_on(converter, EV_ABS, ABS_MT_POSITION_Y, converter->contacts[i].y);
            pass_on(converter, EV_SYN, SYN_MT_REPORT, 0);
        }
        if (converter->count == 0)
            pass_on(converter, EV_SYN, SYN_MT_REPORT, 0);
        pass_on(converter, EV_SYN, SYN_REPORT, 0);
    }
    converter->count = 0;
    converter->listed = converter->dropping = false;
}

static void put_axis(ProtocolA *converter, KernelEvent event)
{
    Listed *contact = &converter->current;
    if (event.code == ABS_MT_POSITION_X) {
        contact->x = event.value;
        contact->has_x = true;
    } else if (event.code == ABS_MT_POSITION_Y) {
        contact->y = event.value;
        contact->has_y = true;
    } else if (event.code == ABS_MT_TOUCH_MAJOR || event.code == ABS_MT_PRESSURE) {
        /* Some drivers list a contact once more as it lifts, at zero; others only ever send 0. */
        bool *measures =
            event.code == ABS_MT_PRESSURE ? &converter->sends_pressure : &converter->sends_size;
        contact->lifted |= *measures && event.value == 0;
        *measures |= event.value != 0;
    } else if (event.code == ABS_PRESSURE && event.value == 0) {
        converter->listed = true;
    }
}

void protocol_a_put(ProtocolA *converter, KernelEvent event)
{
    if (event.type == EV_ABS) {
        put_axis(converter, event);
    } else if (event.type == EV_KEY && event.code == BTN_TOUCH && event.value == 0) {
        converter->listed = true;
    } else if (event.type == EV_SYN && event.code == SYN_MT_REPORT) {
        converter->listed = true;
        end_contact(converter);
    } else if (event.type == EV_SYN && event.code == SYN_DROPPED) {
        converter->dropping = true;
    } else if (event.type == EV_SYN && event.code == SYN_REPORT) {
        end_frame(converter);
    }
}

bool protocol_a_get(ProtocolA *converter, KernelEvent *event)
{
    if (mtdev_empty(converter->mtdev))
        return false;
    struct input_event next;
    mtdev_get_event(converter->mtdev, &next);
    *event = (KernelEvent){.type = next.type, .code = next.code, .value = next.value};
    return true;
}
