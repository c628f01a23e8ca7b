/* An ALSA device that is being played to. No call waits long, whatever the device does. */
#pragma once

#include "sound/decoder.h"

typedef struct SoundOutput SoundOutput;

SoundOutput *sound_output_open(const char *device, GError **error);
void sound_output_close(SoundOutput *output);

/* Waits until the device has room. After a failure, close it. */
bool sound_output_write(SoundOutput *output, const SoundFrame *frames, int count, GError **error);
/* The monotonic time at which what is written next will be heard. */
int64_t sound_output_heard_usec(SoundOutput *output);
/* Stops the device, dropping what it has not played, until the next write. */
void sound_output_rest(SoundOutput *output);
