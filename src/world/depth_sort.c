#include "world/depth_sort.h"

#define DIGIT_BITS 8
#define DIGITS (1 << DIGIT_BITS)

static void sort_by_digit(const Depth *from, Depth *to, int count, int shift)
{
    uint32_t starts[DIGITS + 1] = {0};
    for (int i = 0; i < count; i++)
        starts[(from[i].key >> shift) % DIGITS + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (int i = 0; i < count; i++)
        to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
}

void depth_sort(Depth *depths, Depth *spare, int count, uint32_t *order)
{
    /* Most walkers stand on whole pixels, so most bits are the same in all and need no pass. */
    uint32_t unsorted_bits = 0;
    for (int i = 0; i < count; i++)
        unsorted_bits |= depths[i].key ^ depths[0].key;
    while (unsorted_bits) {
        const int shift = __builtin_ctz(unsorted_bits);
        Depth *const sorted = spare;
        sort_by_digit(depths, sorted, count, shift);
        spare = depths;
        depths = sorted;
        unsorted_bits &= ~((uint32_t)(DIGITS - 1) << shift);
    }
    for (int i = 0; i < count; i++)
        order[i] = depths[i].index;
}
