#include "render/renderer.h"

#include "base/clock.h"
#include "render/compose.h"
#include "render/hash.h"
#include "render/image_private.h"
#include "render/thread_pool.h"

/* The oldest surface that is brought up to date rather than repainted. */
#define MAX_AGE 3
#define HISTORY_LENGTH (MAX_AGE + 1)
/* With less than this to do, a thread is not worth waking. */
#define USEC_PER_THREAD 450
#define VARIANT_BUDGET_BYTES (22 << 20)

typedef struct {
    bool drawn;
    uint64_t hash;
    /* Frames with the same one differ only where their regions' records do. */
    uint64_t base_hash;
    RegionRecord *regions;
} FrameRecord;

/* Stamps as one picture, where that saves time. */
typedef struct {
    uint64_t hash;
    Image *image; /* may be NULL */
} Fold;

struct Renderer {
    Panel panel;
    const Kernels *kernels;
    int thread_count;
    ThreadPool *pool;
    ThreadScratch *scratches[THREAD_POOL_MAX_THREADS];
    Variants *variants;

    /* The planned frame. */
    Layout layout, fading_layout;
    bool fading;
    int share;
    uint64_t hash;

    Fold backdrop; /* the still stamps */
    Fold leaving;  /* all that is fading out */

    FrameRecord history[HISTORY_LENGTH]; /* by age; the first is for the frame being drawn */
    Rect *changes;
    int64_t busy_usec; /* what the heavier of the last few draws would take one thread */
    int64_t bytes_written;
};

Renderer *renderer_new(Panel panel, int threads)
{
    Renderer *renderer = g_new0(Renderer, 1);
    renderer->panel = panel;
    renderer->kernels = kernels_choose();
    renderer->thread_count =
        MIN(threads > 0 ? threads : (int)g_get_num_processors(), THREAD_POOL_MAX_THREADS);
    renderer->pool = thread_pool_new();
    renderer->variants = variants_new(VARIANT_BUDGET_BYTES);
    layout_init(&renderer->layout, panel);
    layout_init(&renderer->fading_layout, panel);
    for (int age = 0; age < HISTORY_LENGTH; age++)
        renderer->history[age].regions = g_new0(RegionRecord, renderer->layout.region_count);
    renderer->changes = g_new0(Rect, renderer->layout.region_count);
    return renderer;
}

void renderer_free(Renderer *renderer)
{
    if (!renderer)
        return;
    thread_pool_free(renderer->pool);
    for (int i = 0; i < THREAD_POOL_MAX_THREADS; i++)
        thread_scratch_free(renderer->scratches[i]);
    variants_free(renderer->variants);
    layout_finish(&renderer->layout);
    layout_finish(&renderer->fading_layout);
    image_unref(renderer->backdrop.image);
    image_unref(renderer->leaving.image);
    for (int age = 0; age < HISTORY_LENGTH; age++)
        g_free(renderer->history[age].regions);
    g_free(renderer->changes);
    g_free(renderer);
}

typedef struct {
    int64_t busy_usec, pixels_written;
} Effort;

/* One thread's stretch of the regions. Neighbours share stamps and pages, so they stay together. */
typedef struct {
    _Alignas(CACHE_LINE_BYTES) atomic_int next;
    int end;
    Effort effort;
} Stretch;

typedef struct {
    Stretch stretches[THREAD_POOL_MAX_THREADS];
    int threads;
    const Composition *composition;
    ThreadScratch *const *scratches;
} Job;

/* An atomic addition waits for the last region's pixels to reach memory, so one thread avoids it.
 */
static int take_region(const Job *job, Stretch *stretch)
{
    if (job->threads > 1)
        return atomic_fetch_add_explicit(&stretch->next, 1, memory_order_relaxed);
    const int region = atomic_load_explicit(&stretch->next, memory_order_relaxed);
    atomic_store_explicit(&stretch->next, region + 1, memory_order_relaxed);
    return region;
}

/* Each thread draws its own stretch, and then helps with the others. */
static void draw_regions(void *data, int member)
{
    Job *job = data;
    const int64_t start_usec = thread_work_usec();
    int64_t pixels = 0;
    for (int i = 0; i < job->threads; i++) {
        Stretch *stretch = &job->stretches[(member + i) % job->threads];
        for (int region; (region = take_region(job, stretch)) < stretch->end;)
            pixels += thread_scratch_draw(job->scratches[member], job->composition, region);
    }
    job->composition->kernels->flush();
    job->stretches[member].effort = (Effort){thread_work_usec() - start_usec, pixels};
}

static Effort compose(Renderer *renderer, const Composition *composition)
{
    /* A frame is usually no heavier than the last few, unless all of it is to be repainted. */
    const int64_t wanted = composition->held ? renderer->busy_usec / USEC_PER_THREAD : INT_MAX;
    const int threads = (int)CLAMP(wanted, 1, renderer->thread_count);
    const int regions = composition->layout->region_count;
    Job job = {.threads = threads, .composition = composition, .scratches = renderer->scratches};
    for (int i = 0; i < threads; i++) {
        if (!renderer->scratches[i])
            renderer->scratches[i] = thread_scratch_new();
        thread_scratch_prepare(renderer->scratches[i], composition);
        atomic_init(&job.stretches[i].next, regions * i / threads);
        job.stretches[i].end = regions * (i + 1) / threads;
    }

    thread_pool_run(renderer->pool, threads, draw_regions, &job);
    Effort total = {0};
    for (int i = 0; i < threads; i++) {
        total.busy_usec += job.stretches[i].effort.busy_usec;
        total.pixels_written += job.stretches[i].effort.pixels_written;
    }
    /* Threads that share the memory slow each other a little. */
    if (threads > 1)
        total.busy_usec -= total.busy_usec / 8;
    return total;
}

/*
 * Still stamps cost time only under moving ones, and a single opaque layer of them costs no more
 * than a backdrop would. So the memory is spent only if much has to be blended.
 */
static bool is_worth_folding(const Layout *layout)
{
    int64_t blended_pixels = 0;
    for (const Stamp *stamp = layout->stamps; stamp < layout->stamps + layout->count; stamp++)
        if (stamp->warp || stamp->raster->masks || stamp->tint != TINT_NONE)
            blended_pixels += (int64_t)(stamp->right - stamp->left) * (stamp->bottom - stamp->top);
    return blended_pixels > (int64_t)layout->panel.size.width * layout->panel.size.height * 3 / 4;
}

static Surface surface_over(void *pixels, Size size, int stride_pixels)
{
    return (Surface){.pixels = pixels,
                     .size = size,
                     .stride_bytes = stride_pixels * (int)sizeof(uint32_t),
                     .format = PIXEL_FORMAT_XRGB8888};
}

/* Folds the stamps placed so far, once they have lasted a frame. */
static void update_fold(Renderer *renderer, Fold *fold, Layout *layout)
{
    if (fold->hash != layout->hash) {
        g_clear_pointer(&fold->image, image_unref);
        fold->hash = layout->hash;
    } else if (!fold->image && is_worth_folding(layout)) {
        const Size size = renderer->panel.size;
        fold->image = image_new((Rect){0, 0, size.width, size.height}, true);
        const Raster *raster = &fold->image->raster;
        const Surface surface = surface_over(raster->pixels, size, raster->stride);
        layout_fill_bins(layout);
        compose(renderer, &(Composition){
                              .kernels = renderer->kernels, .surface = &surface, .layout = layout});
    }
}

static void use_fold(const Fold *fold, Layout *layout)
{
    if (fold->image && fold->hash == layout->hash)
        layout_replace_all(layout, &fold->image->raster);
}

static void lay_out(Renderer *renderer, Layout *layout, const DrawList *list)
{
    layout_place_still(layout, list, renderer->variants);
    /* During a cross-fade the scene that is leaving keeps its backdrop. */
    if (!renderer->fading)
        update_fold(renderer, &renderer->backdrop, layout);
    use_fold(&renderer->backdrop, layout);
    layout_place_moving(layout, list, renderer->variants);
}

bool renderer_plan(Renderer *renderer, const DrawList *list)
{
    renderer->share = (int)lrintf(CLAMP(list->fade, 0, 1) * MIX_WHOLE);
    renderer->fading = list->fading_out && renderer->share % MIX_WHOLE != 0;
    if (list->fading_out && renderer->share == 0)
        list = list->fading_out;
    variants_begin_frame(renderer->variants);
    lay_out(renderer, &renderer->layout, list);
    layout_fill_bins(&renderer->layout);
    renderer->hash = renderer->layout.hash;
    if (renderer->fading) {
        lay_out(renderer, &renderer->fading_layout, list->fading_out);
        update_fold(renderer, &renderer->leaving, &renderer->fading_layout);
        use_fold(&renderer->leaving, &renderer->fading_layout);
        layout_fill_bins(&renderer->fading_layout);
        renderer->hash =
            hash_add(hash_add(renderer->hash, renderer->share), renderer->fading_layout.hash);
    } else {
        g_clear_pointer(&renderer->leaving.image, image_unref);
    }
    return !renderer->history[1].drawn || renderer->history[1].hash != renderer->hash;
}

static Composition planned_frame(const Renderer *renderer, const Surface *surface)
{
    return (Composition){.kernels = renderer->kernels,
                         .surface = surface,
                         .layout = &renderer->layout,
                         .fading_out = renderer->fading ? &renderer->fading_layout : NULL,
                         .share = renderer->share};
}

/* The records of the frame of this age, if the planned frame can be compared with them. */
static const RegionRecord *comparable_records(const Renderer *renderer, int age)
{
    if (age < 1 || age > MAX_AGE || renderer->fading)
        return NULL;
    const FrameRecord *frame = &renderer->history[age];
    return frame->drawn && frame->base_hash == renderer->layout.still_hash ? frame->regions : NULL;
}

static int64_t rect_area(Rect rect)
{
    return (int64_t)rect.width * rect.height;
}

/* Joins `rect` to whichever that wastes least on, if it wastes nothing or there is no room. */
static void add_damage(Damage *damage, Rect rect)
{
    Rect *best = NULL;
    int64_t least_waste = damage->count < DAMAGE_MAX_RECTS ? 1 : INT64_MAX;
    for (Rect *other = damage->rects; other < damage->rects + damage->count; other++) {
        const int64_t waste =
            rect_area(rect_union(*other, rect)) - rect_area(*other) - rect_area(rect);
        if (waste < least_waste) {
            least_waste = waste;
            best = other;
        }
    }
    if (best)
        *best = rect_union(*best, rect);
    else
        damage->rects[damage->count++] = rect;
}

static void report_damage(const Renderer *renderer, bool compared, Damage *damage)
{
    damage->count = 0;
    if (!compared)
        add_damage(damage, (Rect){0, 0, renderer->panel.size.width, renderer->panel.size.height});
    for (int region = 0; compared && region < renderer->layout.region_count; region++)
        if (!rect_is_empty(renderer->changes[region]))
            add_damage(damage, renderer->changes[region]);
}

void renderer_draw(Renderer *renderer, const Surface *surface, Damage *damage)
{
    g_assert(renderer->layout.count > 0);
    g_assert(surface->size.width == renderer->panel.size.width &&
             surface->size.height == renderer->panel.size.height);
    Composition composition = planned_frame(renderer, surface);
    composition.held = comparable_records(renderer, surface->age);
    composition.previous = damage ? comparable_records(renderer, 1) : NULL;
    composition.record = renderer->history[0].regions;
    composition.changes = renderer->changes;
    const Effort effort = compose(renderer, &composition);
    renderer->busy_usec = MAX(effort.busy_usec, renderer->busy_usec * 7 / 8);
    renderer->bytes_written += effort.pixels_written * pixel_format_bytes(surface->format);
    if (damage)
        report_damage(renderer, composition.previous, damage);

    RegionRecord *spare = renderer->history[MAX_AGE].regions;
    for (int age = MAX_AGE; age > 1; age--)
        renderer->history[age] = renderer->history[age - 1];
    renderer->history[1] =
        (FrameRecord){.drawn = true,
                      .hash = renderer->hash,
                      .base_hash = renderer->fading ? renderer->hash : renderer->layout.still_hash,
                      .regions = composition.record};
    renderer->history[0].regions = spare;
}

Picture *renderer_capture(Renderer *renderer)
{
    g_assert(renderer->layout.count > 0);
    const Size size = renderer->panel.size;
    Picture *picture = picture_new(size.width, size.height);
    const Surface surface = surface_over(picture->pixels, size, size.width);
    const Composition composition = planned_frame(renderer, &surface);
    compose(renderer, &composition);
    return picture;
}

int renderer_thread_count(const Renderer *renderer)
{
    return renderer->thread_count;
}

const char *renderer_simd_name(const Renderer *renderer)
{
    return renderer->kernels->name;
}

int64_t renderer_bytes_written(const Renderer *renderer)
{
    return renderer->bytes_written;
}
