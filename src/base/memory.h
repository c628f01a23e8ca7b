#pragma once

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* A large picture is moved in steps of this, so that its two copies never both fill memory. */
#define MEMORY_STEP_BYTES (1 << 20)

/* Gives back the whole pages in a part of a block that will not be read again before it is freed.
 */
static inline void memory_discard(void *start, size_t bytes)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t lead = -(uintptr_t)start % page;
    if (bytes >= lead + page)
        madvise((char *)start + lead, (bytes - lead) / page * page, MADV_DONTNEED);
}
