#include "player/art_cache.h"

#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/helper.h"
#include "base/log.h"
#include "base/thread.h"

/* Of art that nobody holds. */
#define SPARE_BYTES (2 << 20)
#define IDLE_SECONDS 2
#define BACKGROUND_NICENESS 5
#define BYTES_PER_EXTRA_BAKER (512 << 20)
/* A file that crashes its decoder is tried again after 1, 4, 16... seconds. */
#define MAX_RETRY_STEP 6

/*
 * Each baker is a thread with a helper. An animation has to be decoded in order and on time, so it
 * does not share a baker with photographs.
 */
enum {
    BAKER_STILLS,
    BAKER_ANIMATIONS,
    BAKER_FIRST_EXTRA,
    MAX_BAKERS = BAKER_FIRST_EXTRA + 3
};

struct Art {
    Recipe recipe;
    int references, holds;
    Urgency urgency; /* while it is held */
    Baked baked;
    GQueue *queue; /* the one that `link` is in: of work, or of spares */
    GList link;

    bool baking, proved, wants_proof, already_playing, wants_retry;
    uint64_t version; /* of its file, when it was last tried */
    char *fault;
    int failures;       /* in a row */
    int64_t retry_usec; /* when it is worth trying again with the same file */
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t work_added, work_done;
    GHashTable *by_key;
    GQueue work[BAKER_FIRST_EXTRA][URGENCY_COUNT];
    GQueue spares; /* the longest unused first */
    size_t baked_bytes, spare_bytes;
    bool running[MAX_BAKERS], dismissed[MAX_BAKERS];
    int extra_bakers;
    bool in_background;
    struct {
        uint64_t version; /* of the file */
        int frame;
        GError *error;
        int64_t until_usec;
    } last_failure;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER,
           .work_added = PTHREAD_COND_INITIALIZER,
           .work_done = PTHREAD_COND_INITIALIZER};

static void unlock(pthread_mutex_t **lock)
{
    pthread_mutex_unlock(*lock);
}

/* Until the end of the block. */
#define LOCK_CACHE                                                                                 \
    __attribute__((cleanup(unlock), unused)) pthread_mutex_t *locked =                             \
        (pthread_mutex_lock(&cache.lock), &cache.lock)

static bool is_baked(const Art *art)
{
    return art->baked.image || art->baked.map;
}

static bool is_pending(const Art *art)
{
    return art->holds > 0 && !is_baked(art) && !art->fault;
}

static bool needs_work(const Art *art)
{
    return art->wants_retry || is_pending(art) || (art->wants_proof && !art->proved && !art->fault);
}

static void leave_queue(Art *art)
{
    if (art->queue == &cache.spares)
        cache.spare_bytes -= art->baked.bytes;
    if (art->queue)
        g_queue_unlink(g_steal_pointer(&art->queue), &art->link);
}

static void unbake(Art *art)
{
    leave_queue(art);
    cache.baked_bytes -= art->baked.bytes;
    baked_finish(&art->baked);
}

static void *run_baker(void *index);

static void wake_baker(int index)
{
    cache.dismissed[index] = false;
    pthread_cond_broadcast(&cache.work_added);
    if (cache.running[index])
        return;
    thread_start_detached(run_baker, GINT_TO_POINTER(index));
    cache.running[index] = true;
}

/* Puts it in the queue that its state calls for, if any. */
static void place(Art *art)
{
    const bool held = art->holds > 0;
    const int baker = held && art->recipe.animated ? BAKER_ANIMATIONS : BAKER_STILLS;
    const Urgency proof =
        art->already_playing && !art->wants_retry ? URGENCY_LATE_PROOF : URGENCY_PROOF;
    GQueue *const work = &cache.work[baker][held ? art->urgency : proof];
    GQueue *const queue = art->baking              ? NULL
                          : needs_work(art)        ? work
                          : !held && is_baked(art) ? &cache.spares
                                                   : NULL;
    if (queue == art->queue)
        return;
    leave_queue(art);
    if (!queue)
        return;
    g_queue_push_tail_link(art->queue = queue, &art->link);
    if (queue == work) {
        wake_baker(baker);
        for (int i = 0; art->recipe.large && i < MIN(cache.extra_bakers, (int)work->length - 1);
             i++)
            wake_baker(BAKER_FIRST_EXTRA + i);
        return;
    }
    cache.spare_bytes += art->baked.bytes;
    while (cache.spare_bytes > SPARE_BYTES)
        unbake(cache.spares.head->data);
}

Art *art_get(Recipe recipe)
{
    LOCK_CACHE;
    if (!cache.by_key) {
        cache.by_key = g_hash_table_new(g_bytes_hash, g_bytes_equal);
        /* Left to adapt, malloc would never give back the room of a picture. */
        mallopt(M_MMAP_THRESHOLD, 1 << 20);
        mallopt(M_TRIM_THRESHOLD, 2 << 20);
        /* What a baker allocates, the frame thread frees. */
        mallopt(M_ARENA_MAX, 2);
    }
    Art *art = g_hash_table_lookup(cache.by_key, recipe.key);
    if (art) {
        recipe_finish(&recipe);
    } else {
        art = g_new(Art, 1);
        *art = (Art){.recipe = recipe, .link.data = art};
        g_hash_table_insert(cache.by_key, recipe.key, art);
    }
    art->references++;
    return art;
}

static void unref(Art *art)
{
    if (--art->references > 0)
        return;
    g_hash_table_remove(cache.by_key, art->recipe.key);
    unbake(art);
    recipe_finish(&art->recipe);
    g_free(art->fault);
    g_free(art);
}

void art_unref(Art *art)
{
    LOCK_CACHE;
    unref(art);
}

static void record_fault(Art *art, const GError *error)
{
    if (cache.in_background && g_strcmp0(art->fault, error->message) != 0)
        log_warning("%s", error->message);
    g_free(art->fault);
    art->fault = g_strdup(error->message);
    /* With no one file to watch, only time can tell. */
    const int step = MIN(art->failures, art->recipe.path ? MAX_RETRY_STEP : 1);
    art->failures++;
    art->retry_usec = art->recipe.path && error->domain != HELPER_LOST
                          ? USEC_NEVER
                          : g_get_monotonic_time() + ((int64_t)USEC_PER_SEC << 2 * step);
}

/* A file that hangs its decoder, or breaks off, would do so all over again for each later frame. */
static bool shares_last_failure(const Art *art, uint64_t version)
{
    const GError *const error = cache.last_failure.error;
    return version && version == cache.last_failure.version && art->failures == 0 &&
           g_get_monotonic_time() < cache.last_failure.until_usec &&
           (error->domain == HELPER_LOST ||
            (art->recipe.animated && art->recipe.frame > cache.last_failure.frame));
}

static void note_last_failure(const Art *art, const GError *error)
{
    g_clear_error(&cache.last_failure.error);
    cache.last_failure.version = art->version;
    cache.last_failure.frame = art->recipe.frame;
    cache.last_failure.error = g_error_copy(error);
    cache.last_failure.until_usec = g_get_monotonic_time() + USEC_PER_SEC;
}

/* Lets go of the lock meanwhile. A picture that is already baked stays, whatever comes of this. */
static void bake(Art *art, ArtPainter *painter)
{
    const bool keep = art->holds > 0 && !is_baked(art);
    art->references++;
    art->baking = true;
    art->wants_retry = false;
    leave_queue(art);
    pthread_mutex_unlock(&cache.lock);
    const uint64_t version = art->recipe.path ? file_version(art->recipe.path) : 0;
    g_autoptr(GError) error = NULL;
    Baked baked = {0};
    pthread_mutex_lock(&cache.lock);
    const bool shared = shares_last_failure(art, version);
    if (shared) {
        error = g_error_copy(cache.last_failure.error);
    } else {
        pthread_mutex_unlock(&cache.lock);
        recipe_bake(&art->recipe, painter, keep ? &baked : NULL, &error);
        pthread_mutex_lock(&cache.lock);
    }

    art->baking = false;
    art->version = version;
    art->proved = !error;
    if (error) {
        record_fault(art, error);
        /* A failure that renewed itself by being shared would outlast its cause. */
        if (!shared)
            note_last_failure(art, error);
    } else {
        g_clear_pointer(&art->fault, g_free);
        art->failures = 0;
    }
    if (keep && !error) {
        art->baked = baked;
        cache.baked_bytes += baked.bytes;
    }
    place(art);
    unref(art);
    pthread_cond_broadcast(&cache.work_done);
}

static Art *next_job(int baker)
{
    const bool extra = baker >= BAKER_FIRST_EXTRA;
    for (int urgency = 0; urgency < URGENCY_COUNT; urgency++) {
        const GQueue *const queue = &cache.work[extra ? BAKER_STILLS : baker][urgency];
        for (const GList *link = queue->head; link; link = link->next) {
            Art *const art = link->data;
            if (!extra || art->recipe.large)
                return art;
        }
    }
    return NULL;
}

static Art *wait_for_job(int baker, ArtPainter *painter)
{
    const int64_t deadline_usec = g_get_monotonic_time() + IDLE_SECONDS * USEC_PER_SEC;
    Art *art;
    while (!(art = next_job(baker)) && !cache.dismissed[baker]) {
        g_hash_table_remove_all(art_painter_shared(painter));
        if (!thread_wait_until(&cache.work_added, &cache.lock, deadline_usec))
            return next_job(baker);
    }
    /* Only the maps of one scene are baked in a row, and so share their tiles. */
    if (art && (art->recipe.kind != RECIPE_MAP || art->holds == 0))
        g_hash_table_remove_all(art_painter_shared(painter));
    return art;
}

static void *run_baker(void *index)
{
    const int baker = GPOINTER_TO_INT(index);
    ArtPainter *const painter = art_painter_new((ArtScale){1, 1, true});
    /* The small pictures of the last scene have left gaps in the heap. */
    malloc_trim(0);
    pthread_mutex_lock(&cache.lock);
    for (Art *art; (art = wait_for_job(baker, painter));) {
        if (cache.in_background)
            art_painter_give_way(painter, BACKGROUND_NICENESS);
        bake(art, painter);
    }
    cache.running[baker] = false;
    pthread_mutex_unlock(&cache.lock);
    art_painter_end_helper(painter);
    art_painter_free(painter);
    return NULL;
}

static void hurry(Art *art, Urgency urgency)
{
    art->urgency = MIN(art->urgency, urgency);
    place(art);
}

void art_hold(Art *art, Urgency urgency)
{
    LOCK_CACHE;
    if (art->holds++ == 0)
        art->urgency = urgency;
    hurry(art, urgency);
}

void art_hurry(Art *art, Urgency urgency)
{
    LOCK_CACHE;
    hurry(art, urgency);
}

void art_release(Art *art)
{
    LOCK_CACHE;
    art->holds--;
    place(art);
}

ArtState art_peek(Art *art, Baked *baked)
{
    LOCK_CACHE;
    *baked = art->baked;
    return is_baked(art) ? ART_READY : art->fault ? ART_FAILED : ART_PENDING;
}

void art_wait(Art *art, int64_t deadline_usec)
{
    LOCK_CACHE;
    while (is_pending(art) && thread_wait_until(&cache.work_done, &cache.lock, deadline_usec))
        continue;
}

void art_hold_and_bake(Art *art, ArtPainter *painter)
{
    {
        LOCK_CACHE;
        art->holds++;
        art->urgency = URGENCY_NOW;
        if (is_pending(art) && !art->baking)
            bake(art, painter);
        place(art);
    }
    art_wait(art, USEC_NEVER);
}

void art_prove(Art *art, bool already_playing)
{
    LOCK_CACHE;
    art->wants_proof = true;
    art->already_playing |= already_playing;
    art->wants_retry |= art->fault && !already_playing;
    place(art);
}

void art_wait_for_proof(Art *art)
{
    LOCK_CACHE;
    while ((art->baking || needs_work(art)) && (!art->already_playing || art->fault))
        pthread_cond_wait(&cache.work_done, &cache.lock);
}

void art_review(Art *art)
{
    const uint64_t version = art->recipe.path ? file_version(art->recipe.path) : 0;
    LOCK_CACHE;
    if (art->baking || !(art->proved || art->fault))
        return;
    art->wants_retry |=
        version != art->version || (art->fault && g_get_monotonic_time() >= art->retry_usec);
    place(art);
}

char *art_fault(Art *art)
{
    LOCK_CACHE;
    return g_strdup(art->fault);
}

bool art_is_of_missing_live_file(Art *art)
{
    LOCK_CACHE;
    return art->recipe.kind == RECIPE_FILE && !art->version;
}

void art_cache_use_all_cores(void)
{
    const int64_t memory_bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const int64_t room = MIN(g_get_num_processors() - 1, memory_bytes / BYTES_PER_EXTRA_BAKER);
    LOCK_CACHE;
    cache.extra_bakers = (int)MIN(room, MAX_BAKERS - BAKER_FIRST_EXTRA);
}

void art_cache_work_in_background(void)
{
    art_painter_end_spare_helper();
    LOCK_CACHE;
    cache.in_background = true;
    for (int i = 0; i < MAX_BAKERS; i++)
        cache.dismissed[i] = true;
    pthread_cond_broadcast(&cache.work_added);
}

size_t art_cache_bytes(void)
{
    LOCK_CACHE;
    return cache.baked_bytes;
}

void art_cache_count(ptrdiff_t bytes)
{
    LOCK_CACHE;
    cache.baked_bytes += (size_t)bytes;
}
