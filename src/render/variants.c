#include "render/variants.h"

#include <string.h>

#include "render/kernels.h"

#define MAX_ENTRIES 2048
#define SLOT_COUNT (4 * MAX_ENTRIES)
#define SIGHTING_COUNT 4096
/* Making a variant costs about two draws without one. */
#define SIGHTINGS_TO_ADMIT 3
/* No one frame is made late by filling the cache. */
#define BYTES_PER_FRAME (256 << 10)
/* Past what a processor's caches hold, it is quicker to scale again than to read a variant. */
#define CACHED_BYTES (512 << 10)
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
    int entry_count;
    uint16_t slots[SLOT_COUNT]; /* open addressing; an entry's index + 1 */
    Sighting sightings[SIGHTING_COUNT];
    Entry entries[MAX_ENTRIES];
};

Variants *variants_new(size_t budget_bytes)
{
    Variants *variants = g_new0(Variants, 1);
    variants->kernels = kernels_choose();
    variants->arena = g_aligned_alloc(1, budget_bytes, CACHE_LINE_BYTES);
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
    entry.offset = variants->used_bytes;
    variants->used_bytes += entry.bytes;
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

static void sweep(Variants *variants)
{
    const int count = variants->entry_count;
    variants->entry_count = 0;
    variants->used_bytes = 0;
    memset(variants->slots, 0, sizeof variants->slots);
    for (int i = 0; i < count; i++) {
        Entry entry = variants->entries[i];
        if (is_stale(variants, &entry))
            continue;
        const size_t gap = entry.offset - variants->used_bytes;
        memmove(variants->arena + variants->used_bytes, variants->arena + entry.offset,
                entry.bytes);
        entry.variant.raster.pixels -= gap / sizeof(uint32_t);
        entry.variant.raster.masks -= gap / sizeof(uint16_t);
        append(variants, entry);
    }
}

void variants_begin_frame(Variants *variants)
{
    variants->frame_bytes = 0;
    if (++variants->frame % SWEEP_FRAMES == 0 && is_worth_sweeping(variants))
        sweep(variants);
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
static bool is_wanted_often(Variants *variants, uint64_t key)
{
    Sighting *sighting = &variants->sightings[key % SIGHTING_COUNT];
    const uint16_t frames_ago = variants->frame - sighting->frame;
    const bool again = sighting->key == key >> 32 && frames_ago <= 1;
    *sighting = (Sighting){key >> 32, variants->frame,
                           again ? MIN(sighting->count + 1, SIGHTINGS_TO_ADMIT) : 1};
    return sighting->count == SIGHTINGS_TO_ADMIT;
}

const Variant *variants_offer(Variants *variants, uint64_t key, const Warp *warp, uint32_t tint)
{
    const Size size = {warp->bounds.width, warp->bounds.height};
    if ((warp_only_scales(warp) && variants->used_bytes > CACHED_BYTES) ||
        !is_wanted_often(variants, key) || variants->frame_bytes >= BYTES_PER_FRAME ||
        variants->entry_count == MAX_ENTRIES ||
        (uint64_t)size.width * size.height * sizeof(uint32_t) > variants->budget_bytes / 4)
        return NULL;
    const size_t bytes = raster_bytes(size, false);
    if (bytes > variants->budget_bytes - variants->used_bytes)
        return NULL;

    const Variant variant = {raster_in(variants->arena + variants->used_bytes, size, false),
                             warp->bounds.x, warp->bounds.y};
    variants->kernels->warp(&variant.raster, warp, tint);
    variants->kernels->find_masks(&variant.raster);
    variants->frame_bytes += bytes;
    const Entry entry = {
        .key = key, .used_frame = variants->frame, .variant = variant, .bytes = bytes};
    return &append(variants, entry)->variant;
}
