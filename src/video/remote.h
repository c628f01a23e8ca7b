/*
 * What diorama asks of the helper diorama-video, which alone links FFmpeg. Errors begin with the
 * path, and name the helper's package if that is missing.
 */
#pragma once

#include "base/helper.h"
#include "base/sound_frame.h"
#include "video/messages.h"

Helper *video_helper_new(void);

/* Reads only the file's two ends, which shows whether it is cut short. */
bool video_probe(Helper *helper, const char *path, VideoHeader *header, GError **error);
/* The same, but reads all of it, and refuses it if it is damaged. */
bool video_prove(Helper *helper, const char *path, VideoHeader *header, GError **error);
/* Fastest in rising order of time. */
bool video_decode_frame(Helper *helper, const char *path, const FrameOrder *order,
                        FrameReceipt *receipt, GError **error);

/* As video_probe, for a file that need have no picture. */
bool video_probe_sound(Helper *helper, const char *path, int64_t *length_usec, GError **error);
/* Returns how many frames there were, which is fewer at the end; or -1. The rest are silent. */
int video_decode_sound(Helper *helper, const char *path, SoundOrder order, SoundFrame *frames,
                       GError **error);
