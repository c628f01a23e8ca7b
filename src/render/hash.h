/* Frames, tiles and variants are compared by 64-bit hashes of what they are made from. */
#pragma once

#include <stdint.h>

/* The order of the values matters. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static inline uint64_t hash_add_pair(uint64_t hash, uint32_t first, uint32_t second)
{
    return hash_add(hash, (uint64_t)first << 32 | second);
}
