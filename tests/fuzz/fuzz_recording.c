#include "input/decoder.h"
#include "input/recording.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const TouchSettings settings = {.device = "*pad*"};
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) touches =
        recording_parse("fuzz", (const char *)data, size, &settings, &error);
    g_assert((touches == NULL) == (error != NULL));

    bool down[DECODER_MAX_CONTACTS] = {0};
    for (unsigned i = 0; touches && i < touches->len; i++) {
        const Touch *touch = &g_array_index(touches, Touch, i);
        g_assert(down[touch->finger] == (touch->phase != TOUCH_DOWN));
        g_assert(box_contains((Box){0, 0, 1, 1}, touch->at));
        g_assert(touch->time_usec >= (i ? touch[-1].time_usec : 0));
        down[touch->finger] = touch->phase != TOUCH_UP;
    }
    return 0;
}
