#include "race.h"

#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "cli/timings.h"
#include "rival.h"

/* A turn is long enough for each entrant to have the caches to itself, as it would in a kiosk. */
#define TURN_FRAMES 24
#define WARM_FRAMES 4
/* A peer this slow skips to the last frames of its turn. */
#define SLOW_MS 40
#define SLOW_TURN_FRAMES 3
/* After its first turn, a peer this much slower than the fastest one is not timed again. */
#define HOPELESS 1.4
/* Nor is one that has taken this long in all. */
#define ENOUGH_MS 1000

typedef struct {
    Entrant *entrant;
    Renderer *renderer;
    Rival *rival;
    Buffers buffers;
    const Surface *last;
    GArray *timings, *plan_timings;
    double cpu_ms;
    int64_t bytes;
    bool retired;
} Runner;

/* Draws the same frames on the other core, by itself, to show what two cores can give. */
typedef struct {
    Runner runner;
    const DrawList *lists;
    atomic_bool stop;
} Neighbour;

static Runner new_runner(Entrant *entrant, Panel panel)
{
    Runner runner = {.entrant = entrant, .timings = timings_new(), .plan_timings = timings_new()};
    entrant->result = (Result){0};
    buffers_init(&runner.buffers, panel.size, PIXEL_FORMAT_XRGB8888);
    if (entrant->peer) {
        runner.rival = rival_new(entrant->peer, panel, entrant->dirty_rectangles);
    } else {
        g_setenv("DIORAMA_SIMD", entrant->simd, true);
        runner.renderer = renderer_new(panel, entrant->threads);
        g_unsetenv("DIORAMA_SIMD");
    }
    return runner;
}

static void finish_runner(Runner *runner)
{
    Result *result = &runner->entrant->result;
    result->median_ms = timings_percentile(runner->timings, 50);
    result->p99_ms = timings_percentile(runner->timings, 99);
    result->cpu_ms = runner->cpu_ms / runner->timings->len;
    result->megabytes = (double)runner->bytes / runner->timings->len / 1e6;
    g_array_unref(runner->timings);
    g_array_unref(runner->plan_timings);
    buffers_finish(&runner->buffers);
    renderer_free(runner->renderer);
    g_clear_pointer(&runner->rival, rival_free);
}

static void copy_list(DrawList *to, const DrawList *from)
{
    DrawItem *items = to->items;
    *to = *from;
    to->items = memcpy(items, from->items, from->item_count * sizeof *items);
}

static void keep_list(DrawList *kept, const DrawList *list)
{
    for (int i = 0; i < kept->item_count; i++)
        image_unref(kept->items[i].image);
    copy_list(kept, list);
    for (int i = 0; i < kept->item_count; i++)
        image_ref(kept->items[i].image);
}

static double cpu_now_ms(void)
{
    return 1e3 * (double)clock() / CLOCKS_PER_SEC;
}

/* Returns how long it took. */
static double run_frame(Runner *runner, const DrawList *list, bool counted)
{
    runner->last = buffers_next(&runner->buffers);
    if (runner->rival)
        rival_plan(runner->rival, list);
    int64_t bytes = 0;
    const double cpu_start = cpu_now_ms();
    const double start = timings_now_ms();
    double planned = start;
    if (runner->rival) {
        bytes = rival_draw(runner->rival, runner->last);
    } else {
        bytes = -renderer_bytes_written(runner->renderer);
        renderer_plan(runner->renderer, list);
        planned = timings_now_ms();
        renderer_draw(runner->renderer, runner->last, NULL);
        bytes += renderer_bytes_written(runner->renderer);
    }
    const double end = timings_now_ms();
    if (!counted)
        return end - start;
    runner->cpu_ms += cpu_now_ms() - cpu_start;
    runner->bytes += bytes;
    timings_add(runner->timings, end - start);
    timings_add(runner->plan_timings, planned - start);
    return end - start;
}

static double mean_difference(const Surface *a, const Surface *b)
{
    int64_t sum = 0;
    for (int y = 0; y < a->size.height; y++) {
        const uint8_t *row_a = (const uint8_t *)a->pixels + y * a->stride_bytes;
        const uint8_t *row_b = (const uint8_t *)b->pixels + y * b->stride_bytes;
        for (int i = 0; i < 4 * a->size.width; i++)
            sum += i % 4 == 3 ? 0 : abs(row_a[i] - row_b[i]);
    }
    return (double)sum / (3.0 * a->size.width * a->size.height);
}

static void take_turn(Runner *runner, const Runner *reference, const DrawList *lists,
                      DrawList *fresh)
{
    for (int i = 0; i < TURN_FRAMES; i++) {
        /* The simulation leaves its list in the cache. */
        copy_list(fresh, &lists[i]);
        if (run_frame(runner, fresh, i >= WARM_FRAMES) > SLOW_MS && runner->rival)
            i = MAX(i, TURN_FRAMES - 1 - SLOW_TURN_FRAMES);
    }
    Result *result = &runner->entrant->result;
    result->error = fmax(result->error, mean_difference(runner->last, reference->last));
}

static void *keep_drawing(void *data)
{
    Neighbour *neighbour = data;
    for (int i = 0; i < TURN_FRAMES || !neighbour->stop; i++)
        run_frame(&neighbour->runner, &neighbour->lists[i % TURN_FRAMES], true);
    return NULL;
}

static void take_turn_beside(Neighbour *neighbour, Runner *runner, const Runner *reference,
                             DrawList *lists)
{
    neighbour->stop = false;
    GThread *thread =
        runner->entrant->has_neighbour ? g_thread_new("neighbour", keep_drawing, neighbour) : NULL;
    take_turn(runner, reference, lists, &lists[TURN_FRAMES]);
    neighbour->stop = true;
    g_clear_pointer(&thread, g_thread_join);
}

static void retire_the_hopeless(Runner *runners, int count)
{
    double best_ms = INFINITY;
    for (Runner *runner = runners; runner < runners + count; runner++)
        if (runner->rival)
            best_ms = fmin(best_ms, timings_percentile(runner->timings, 50));
    for (Runner *runner = runners; runner < runners + count; runner++)
        runner->retired =
            runner->rival && (timings_percentile(runner->timings, 0) > HOPELESS * best_ms ||
                              runner->cpu_ms > ENOUGH_MS);
}

double race_run(const Load *load, const LoadArt *art, Entrant *entrants, int count, int frames)
{
    g_autoptr(Player) player = load_play(load, art, 1);
    const Panel panel = baked_show_panel(player_baked_show(player));
    g_autofree Runner *runners = g_new(Runner, count);
    for (int i = 0; i < count; i++)
        runners[i] = new_runner(&entrants[i], panel);
    g_autofree DrawList *lists = g_new(DrawList, TURN_FRAMES + 1);
    for (int i = 0; i <= TURN_FRAMES; i++)
        draw_list_init(&lists[i]);
    Entrant twin = entrants[0];
    Neighbour neighbour = {.runner = new_runner(&twin, panel), .lists = lists};

    g_autoptr(GArray) prepare_timings = timings_new();
    for (int frame = 0; (int)runners[0].timings->len < frames;) {
        for (int i = 0; i < TURN_FRAMES; i++) {
            const double start = timings_now_ms();
            player_prepare(player, timings_frame_usec(frame++, LOAD_FPS));
            timings_add(prepare_timings, timings_now_ms() - start);
            keep_list(&lists[i], player_draw_list(player));
        }
        for (int i = 0; i < count; i++)
            if (!runners[i].retired)
                take_turn_beside(&neighbour, &runners[i], &runners[0], lists);
        retire_the_hopeless(runners, count);
    }

    /* Preparing includes the player's own renderer_plan, which is counted as drawing. */
    const double simulate_ms =
        timings_percentile(prepare_timings, 50) - timings_percentile(runners[0].plan_timings, 50);
    for (int i = 0; i < count; i++)
        finish_runner(&runners[i]);
    finish_runner(&neighbour.runner);
    for (int i = 0; i < count; i++)
        if (entrants[i].has_neighbour)
            entrants[i].result.neighbour_ms = twin.result.median_ms;
    for (int i = 0; i < TURN_FRAMES; i++)
        keep_list(&lists[i], &(DrawList){.items = lists[TURN_FRAMES].items});
    for (int i = 0; i <= TURN_FRAMES; i++)
        draw_list_finish(&lists[i]);
    return simulate_ms;
}
