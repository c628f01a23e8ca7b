/* An ALSA device that is being played to. No call waits long, whatever the device does. */
#pragma once

#include "sound/decoder.h"

typedef struct Output Output;

Output *output_open(const char *device, GError **error);
void output_close(Output *output);

/* Waits until the device has room. After a failure, close it. */
bool output_write(Output *output, const SoundFrame *frames, int count, GError **error);
/* Stops the device, dropping what it has not played, until the next write. */
void output_rest(Output *output);
