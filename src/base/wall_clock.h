/* Whether the date can be believed. Most Pis have no clock that runs while the power is off. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What is known about the system's clock. */
typedef struct {
    int64_t now_seconds;     /* since 1970, like the next */
    int64_t battery_seconds; /* what a hardware clock says; 0 if there is none */
    bool restored;           /* booting sets it to the last time that was saved, however old */
    bool set;                /* the network or a person has set it since */
} ClockEvidence;

/* Believed, unless it is older than this program or is only the time of the last shutdown. */
bool wall_clock_judge(const ClockEvidence *evidence);

/* The judgement on this machine, now. Any thread. It looks at a few files: not for every frame. */
bool wall_clock_is_trusted(void);
