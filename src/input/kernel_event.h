#pragma once

#include <linux/input.h>
#include <stdint.h>

/* A struct input_event, with its time as one number. */
typedef struct {
    int64_t time_usec;
    uint16_t type, code;
    int32_t value;
} KernelEvent;
