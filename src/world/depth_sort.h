/* Orders a crowd from the back to the front, in time proportional to its size. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t key; /* from depth_key */
    uint32_t index;
} Depth;

/* An integer that sorts as `y` does. */
static inline uint32_t depth_key(float y)
{
    const union {
        float value;
        uint32_t bits;
    } number = {y + 0.0F};
    return number.bits >> 31 ? ~number.bits : number.bits | UINT32_C(1) << 31;
}

/* Writes the indexes by rising key, ties as they came. Overwrites `depths` and `spare`. */
void depth_sort(Depth *depths, Depth *spare, int count, uint32_t *order);
