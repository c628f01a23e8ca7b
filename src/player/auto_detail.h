/* Decides, for `detail = "auto"`, when to shed the high-detail layers and when to try them again.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool shed;
    uint64_t lateness; /* a bit for each of the last 64 frames */
    int64_t calm_since_usec;
    int64_t patience_usec; /* how long a calm must last; longer each time that it was wrong */
} AutoDetail;

/* Start from all zeros. Returns whether to shed. */
bool auto_detail_note_frame(AutoDetail *auto_detail, int64_t time_usec, bool late);
