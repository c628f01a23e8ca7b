/* A sound file's samples, at its own rate and with its own channels. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct SampleFile SampleFile;

typedef struct {
    int rate_hz, channels;
    double seconds; /* as far as the header tells */
} SampleFormat;

/* Refuses a file that would not play to its end. Errors begin with the path. */
SampleFile *sample_file_open(const char *path, SampleFormat *format, GError **error);
void sample_file_free(SampleFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SampleFile, sample_file_free)

/* Returns how many frames there were; 0 at the end. */
int sample_file_read(SampleFile *file, float *samples, int frame_count);
bool sample_file_rewind(SampleFile *file);
