#include "render/variants.h"

#include <string.h>

#include "base/memory.h"
#include "render/kernels.h"

#define MAX_ENTRIES 2048
#define SLOT_COUNT (4 * MAX_ENTRIES)
#define SIGHTING_COUNT 4096
/* Making a variant costs about two draws without one. */
#define SIGHTINGS_TO_ADMIT 3
/* In a crowd that spins, each angle comes up a few times running by chance. */
#define FILTERED_SIGHTINGS_TO_ADMIT 8
/* No one frame is made late by filling the cache, or by closing its gaps. */
#define BYTES_PER_FRAME (512 << 10)
#define MOVED_BYTES_PER_FRAME (1 << 20)
#define NEAR_BYTES (1 << 20)
#define SWEEP_FRAMES 16
/* Longer than a walk cycle, whose pictures are each used only part of the time. */
#define STALE_FRAMES 90
#define MIN_SWEEP_BYTES (256 << 10)

typedef struct {
    uint64_t key;
    uint32_t used_frame;
    Variant variant;
    size_t offset, bytes;
} Entry;

typedef struct {
    uint32_t key;
    uint16_t frame, count;
} Sighting;

/* Entries lie end to end in one arena. Only the pages that have been filled take memory. */
struct Variants {
    const Kernels *kernels;
    char *arena;
    size_t budget_bytes, used_bytes, frame_bytes;
    uint32_t frame;
    bool has_gaps;
    int entry_count;
    uint16_t slots[SLOT_COUNT]; /* open addressing; an entry's index + 1 */
    Sighting sightings[SIGHTING_COUNT];
    Entry entries[MAX_ENTRIES];
};

Variants *variants_new(size_t budget_bytes)
{
    Variants *variants = g_new0(Variants, 1);
    variants->kernels = kernels_choose();
    variants->arena = g_aligned_alloc(1, budget_bytes, MEMORY_HUGE_PAGE_BYTES);
    /* A full cache is read all over, but most shows fill far less than one huge page. */
    if (budget_bytes > MEMORY_HUGE_PAGE_BYTES)
        memory_prefer_huge_pages(variants->arena + MEMORY_HUGE_PAGE_BYTES,
                                 budget_bytes - MEMORY_HUGE_PAGE_BYTES);
    variants->budget_bytes = budget_bytes;
    return variants;
}

void variants_free(Variants *variants)
{
    g_aligned_free(variants->arena);
    g_free(variants);
}

static uint16_t *find_slot(Variants *variants, uint64_t key)
{
    size_t slot = key % SLOT_COUNT;
    while (variants->slots[slot] && variants->entries[variants->slots[slot] - 1].key != key)
        slot = (slot + 1) % SLOT_COUNT;
    return &variants->slots[slot];
}

static Entry *append(Variants *variants, Entry entry)
{
    variants->entries[variants->entry_count++] = entry;
    *find_slot(variants, entry.key) = variants->entry_count;
    return &variants->entries[variants->entry_count - 1];
}

static bool is_stale(const Variants *variants, const Entry *entry)
{
    return variants->frame - entry->used_frame > STALE_FRAMES;
}

/* Closing the gaps moves every variant, so it waits until that frees a good share. */
static bool is_worth_sweeping(const Variants *variants)
{
    size_t stale_bytes = 0;
    int stale_count = 0;
    for (int i = 0; i < variants->entry_count; i++) {
        if (is_stale(variants, &variants->entries[i])) {
            stale_bytes += variants->entries[i].bytes;
            stale_count++;
        }
    }
    return stale_bytes > MAX(MIN_SWEEP_BYTES, variants->used_bytes / 4) ||
           stale_count > MAX_ENTRIES / 4;
}

static void drop_stale(Variants *variants)
{
    const int count = variants->entry_count;
    variants->entry_count = 0;
    memset(variants->slots, 0, sizeof variants->slots);
    for (int i = 0; i < count; i++)
        if (!is_stale(variants, &variants->entries[i]))
            append(variants, variants->entries[i]);
    variants->has_gaps = true;
}

/* Does a frame's share of that work. */
static void close_gaps(Variants *variants)
{
    size_t end = 0, moved_bytes = 0;
    for (int i = 0; i < variants->entry_count; end += variants->entries[i++].bytes) {
        Entry *const entry = &variants->entries[i];
        const size_t gap = entry->offset - end;
        if (!gap)
            continue;
        if (moved_bytes >= MOVED_BYTES_PER_FRAME)
            return;
        memmove(variants->arena + end, variants->arena + entry->offset, entry->bytes);
        moved_bytes += entry->bytes;
        entry->offset = end;
        entry->variant.raster.pixels -= gap / sizeof(uint32_t);
        entry->variant.raster.masks -= gap / sizeof(uint16_t);
    }
    memory_discard(variants->arena + end, variants->used_bytes - end);
    variants->used_bytes = end;
    variants->has_gaps = false;
}

void variants_begin_frame(Variants *variants)
{
    variants->frame_bytes = 0;
    if (++variants->frame % SWEEP_FRAMES == 0 && !variants->has_gaps && is_worth_sweeping(variants))
        drop_stale(variants);
    if (variants->has_gaps)
        close_gaps(variants);
}

const Variant *variants_find(Variants *variants, uint64_t key)
{
    const int slot = *find_slot(variants, key);
    if (!slot)
        return NULL;
    variants->entries[slot - 1].used_frame = variants->frame;
    return &variants->entries[slot - 1].variant;
}

/* Counts a sighting. Only those in unbroken frames add up: a chance repeat is not worth caching. */
static bool is_wanted_often(Variants *variants, uint64_t key, int sightings)
{
    Sighting *sighting = &variants->sightings[key % SIGHTING_COUNT];
    const uint16_t frames_ago = variants->frame - sighting->frame;
    const bool again = sighting->key == key >> 32 && frames_ago <= 1;
    *sighting =
        (Sighting){key >> 32, variants->frame, again ? MIN(sighting->count + 1, sightings) : 1};
    return sighting->count == sightings;
}

const Variant *variants_offer(Variants *variants, uint64_t key, const Warp *warp, uint32_t tint)
{
    const Size size = {warp->bounds.width, warp->bounds.height};
    const int sightings = warp->filtered ? FILTERED_SIGHTINGS_TO_ADMIT : SIGHTINGS_TO_ADMIT;
    if (!is_wanted_often(variants, key, sightings) || variants->frame_bytes >= BYTES_PER_FRAME ||
        variants->entry_count == MAX_ENTRIES ||
        (uint64_t)size.width * size.height * sizeof(uint32_t) > variants->budget_bytes / 4)
        return NULL;
    const size_t bytes = raster_bytes(size, false);
    if (bytes > variants->budget_bytes - variants->used_bytes)
        return NULL;

    const Variant variant = {raster_in(variants->arena + variants->used_bytes, size, false),
                             warp->bounds.x, warp->bounds.y, variants->used_bytes > NEAR_BYTES};
    variants->kernels->warp(&variant.raster, warp, tint);
    variants->kernels->find_masks(&variant.raster);
    variants->frame_bytes += bytes;
    const Entry entry = {.key = key,
                         .used_frame = variants->frame,
                         .variant = variant,
                         .offset = variants->used_bytes,
                         .bytes = bytes};
    variants->used_bytes += bytes;
    return &append(variants, entry)->variant;
}
