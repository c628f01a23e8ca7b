#pragma once

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* A large picture is moved in steps of this, so that its two copies never both fill memory. */
#define MEMORY_STEP_BYTES (1 << 20)

#define MEMORY_HUGE_PAGE_BYTES ((size_t)2 << 20)

/* For pixels, each row of which would lie in another small page. `start` is on a huge one. */
static inline void memory_prefer_huge_pages(void *start, size_t bytes)
{
    madvise(start, bytes - bytes % MEMORY_HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

/* Gives back the whole pages in a part of a block whose contents are no longer needed. */
static inline void memory_discard(void *start, size_t bytes)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t lead = -(uintptr_t)start % page;
    if (bytes >= lead + page)
        madvise((char *)start + lead, (bytes - lead) / page * page, MADV_DONTNEED);
}
