/* diorama bench: says whether a show holds its frame rate here, and which layer costs most. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/bench_video.h"
#include "cli/command.h"
#include "cli/timings.h"

#define DEFAULT_FRAMES 600
#define MAX_FRAMES 1000000
#define DEFAULT_FPS 60
/* Each layer is drawn alone for a turn of a few frames. The first ones erase the layer before. */
#define TURN_FRAMES 6
#define TURN_WARM_FRAMES 3
#define LAYERS_LISTED 5

typedef struct {
    const Scene *scene;
    int index;
    GArray *timings;
    double ms; /* the median */
    int most_items;
} LayerCost;

typedef struct {
    int frames, frames_drawn, late_frames;
    double fps;
    Size size;
    int objects, threads;
    const char *simd;
    double frame_median, frame_p99, prepare_median, draw_median;
    GArray *layers; /* of LayerCost, costliest first */
    json_object *videos;
} Report;

static void layer_cost_finish(void *cost)
{
    g_array_unref(((LayerCost *)cost)->timings);
}

static int costliest_first(const void *a, const void *b)
{
    const double difference = ((const LayerCost *)b)->ms - ((const LayerCost *)a)->ms;
    return (difference > 0) - (difference < 0);
}

static void time_frames(Report *report, Player *player)
{
    g_auto(FrameTimings) timings =
        frame_timings_measure(player, report->frames, report->fps, PIXEL_FORMAT_XRGB8888);
    report->size = baked_show_panel(player_baked_show(player)).size;
    report->threads = renderer_thread_count(player_renderer(player));
    report->simd = renderer_simd_name(player_renderer(player));
    report->objects = timings.most_objects;
    report->frames_drawn = (int)timings.draw->len;
    report->frame_median = timings_percentile(timings.frame, 50);
    report->frame_p99 = timings_percentile(timings.frame, 99);
    report->prepare_median = timings_percentile(timings.prepare, 50);
    report->draw_median = timings_percentile(timings.draw, 50);
    for (int i = 0; i < report->frames; i++)
        report->late_frames += g_array_index(timings.frame, double, i) > 1000 / report->fps;
}

static LayerCost *find_layer(GArray *layers, const Scene *scene, int index)
{
    for (guint i = 0; i < layers->len; i++) {
        LayerCost *cost = &g_array_index(layers, LayerCost, i);
        if (cost->scene == scene && cost->index == index)
            return cost;
    }
    const LayerCost cost = {.scene = scene, .index = index, .timings = timings_new()};
    g_array_append_val(layers, cost);
    return &g_array_index(layers, LayerCost, layers->len - 1);
}

/* Draws one layer of `list` over its still ones, and returns how long that took. */
static double time_alone(Renderer *renderer, Buffers *buffers, const DrawList *list, int layer)
{
    DrawList alone = *list;
    alone.fading_out = NULL;
    alone.groups[alone.still_group_count] = list->groups[layer];
    alone.group_count = alone.still_group_count + 1;
    const double start = timings_now_ms();
    if (renderer_plan(renderer, &alone))
        renderer_draw(renderer, buffers_next(buffers), NULL);
    return timings_now_ms() - start;
}

/* Plays the show again. Still layers are left out: they are drawn once. */
static void time_layers(Report *report, Player *player)
{
    const Panel panel = baked_show_panel(player_baked_show(player));
    g_autoptr(Renderer) renderer = renderer_new(panel, report->threads);
    g_auto(Buffers) buffers;
    buffers_init(&buffers, panel.size, PIXEL_FORMAT_XRGB8888);
    const int frames = MAX(report->frames, TURN_FRAMES * player_scene(player)->layer_count);
    for (int frame = 0; frame < frames; frame++) {
        player_prepare(player, timings_frame_usec(frame, report->fps));
        const DrawList *list = player_draw_list(player);
        const int moving_count = list->group_count - list->still_group_count;
        if (moving_count <= 0)
            continue;
        const int layer = list->still_group_count + frame / TURN_FRAMES % moving_count;
        const double ms = time_alone(renderer, &buffers, list, layer);
        if (frame % TURN_FRAMES < TURN_WARM_FRAMES || !list->groups[layer].count)
            continue;
        LayerCost *cost = find_layer(report->layers, player_scene(player), layer);
        timings_add(cost->timings, ms);
        cost->most_items = MAX(cost->most_items, list->groups[layer].count);
    }
    for (guint i = 0; i < report->layers->len; i++) {
        LayerCost *cost = &g_array_index(report->layers, LayerCost, i);
        cost->ms = timings_percentile(cost->timings, 50);
    }
    g_array_sort(report->layers, costliest_first);
}

static bool holds_frame_rate(const Report *report)
{
    return report->frame_p99 <= 1000 / report->fps;
}

static void add_ms(json_object *object, const char *key, double ms)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    json_object_object_add(
        object, key, json_object_new_double_s(ms, g_ascii_formatd(text, sizeof text, "%.6f", ms)));
}

static json_object *describe_layer(const LayerCost *cost)
{
    const Layer *layer = &cost->scene->layers[cost->index];
    json_object *object = json_object_new_object();
    json_object_object_add(object, "scene", json_object_new_string(cost->scene->name));
    json_object_object_add(object, "layer", json_object_new_int(cost->index + 1));
    json_object_object_add(object, "name",
                           layer->name ? json_object_new_string(layer->name) : NULL);
    json_object_object_add(object, "pictures", json_object_new_int(cost->most_items));
    add_ms(object, "draw_ms_median", cost->ms);
    return object;
}

static void print_json(const Report *report)
{
    json_object *object = json_object_new_object();
    add_ms(object, "frame_ms_median", report->frame_median);
    add_ms(object, "frame_ms_p99", report->frame_p99);
    add_ms(object, "prepare_ms_median", report->prepare_median);
    add_ms(object, "draw_ms_median", report->draw_median);
    json_object_object_add(object, "objects", json_object_new_int(report->objects));
    json_object_object_add(object, "threads", json_object_new_int(report->threads));
    json_object_object_add(object, "simd", json_object_new_string(report->simd));
    json_object_object_add(object, "width", json_object_new_int(report->size.width));
    json_object_object_add(object, "height", json_object_new_int(report->size.height));
    json_object_object_add(object, "frames", json_object_new_int(report->frames));
    json_object_object_add(object, "frames_drawn", json_object_new_int(report->frames_drawn));
    json_object_object_add(object, "late_frames", json_object_new_int(report->late_frames));
    json_object_object_add(object, "fps", json_object_new_double(report->fps));
    json_object_object_add(
        object, "holds_fps",
        json_object_new_boolean(holds_frame_rate(report) && bench_videos_keep_up(report->videos)));
    json_object_object_add(object, "videos", json_object_get(report->videos));
    json_object *layers = json_object_new_array();
    for (guint i = 0; i < report->layers->len; i++)
        json_object_array_add(layers, describe_layer(&g_array_index(report->layers, LayerCost, i)));
    json_object_object_add(object, "layers", layers);
    puts(json_object_to_json_string_ext(object, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED));
    json_object_put(object);
}

static void print_layer(const LayerCost *cost)
{
    const Layer *layer = &cost->scene->layers[cost->index];
    if (layer->name)
        printf("layer \"%s\"", layer->name);
    else
        printf("layer %d", cost->index + 1);
    printf(" of scene \"%s\" (%s:%d)", cost->scene->name, layer->origin.file, layer->origin.line);
}

static void print_layers(const Report *report)
{
    if (!report->frames_drawn || !report->layers->len) {
        puts("No layer costs anything: nothing on the screen moved.");
        return;
    }
    fputs("The one that costs most is ", stdout);
    print_layer(&g_array_index(report->layers, LayerCost, 0));
    puts(".\n\nTime to draw each layer alone:");
    for (guint i = 0; i < MIN(report->layers->len, LAYERS_LISTED); i++) {
        const LayerCost *cost = &g_array_index(report->layers, LayerCost, i);
        printf("  %7.2f ms  ", cost->ms);
        print_layer(cost);
        printf(", up to %d picture%s\n", cost->most_items, cost->most_items == 1 ? "" : "s");
    }
}

static void print_words(const Report *report)
{
    const double allowed_ms = 1000 / report->fps;
    bench_videos_print(report->videos);
    if (holds_frame_rate(report))
        printf("%s holds %g frames a second here: slow frames use %.0f%% of the %.1f ms "
               "that each has.\n",
               bench_videos_keep_up(report->videos) ? "This show" : "The rest of this show",
               report->fps, ceil(100 * report->frame_p99 / allowed_ms), allowed_ms);
    else
        printf("This show does not hold %g frames a second here: %d of %d frames took over "
               "%.1f ms.\nTry fewer or smaller objects, less turning and scaling, or "
               "detail = \"high\" on a layer that it can do without.\n",
               report->fps, report->late_frames, report->frames, allowed_ms);
    print_layers(report);
    printf("\n%d frames at %dx%d, up to %d objects, %d thread%s, %s:\n", report->frames,
           report->size.width, report->size.height, report->objects, report->threads,
           report->threads == 1 ? "" : "s", report->simd);
    printf("  %7.2f ms  a usual frame (the median)\n", report->frame_median);
    printf("  %7.2f ms  a slow frame (the 99th percentile)\n", report->frame_p99);
    printf("  %7.2f ms  to simulate and lay out a usual frame\n", report->prepare_median);
    printf("  %7.2f ms  to draw one\n", report->draw_median);
}

static int bench(const char *config, const PlayOptions *play, int frames, bool json)
{
    const StoreClientOptions throw_away = {.rehearsal = true, .seed = play->seed};
    g_autoptr(StoreClient) store = store_client_new(&throw_away);
    g_autoptr(Player) player = command_rehearse(config, play, &(PlayerOptions){.store = store});
    if (!player)
        return EXIT_FAILURE;
    const float cap = baked_show_show(player_baked_show(player))->stage.fps;
    g_autoptr(GArray) layers = g_array_new(false, false, sizeof(LayerCost));
    g_array_set_clear_func(layers, layer_cost_finish);
    Report report = {.frames = frames, .fps = cap > 0 ? cap : DEFAULT_FPS, .layers = layers};
    time_frames(&report, player);

    player_free(player);
    store_client_free(store);
    store = store_client_new(&throw_away);
    player = command_rehearse(config, play, &(PlayerOptions){.store = store});
    if (!player)
        return EXIT_FAILURE;
    time_layers(&report, player);
    report.videos = bench_videos(player_baked_show(player));
    if (json)
        print_json(&report);
    else
        print_words(&report);
    json_object_put(report.videos);
    return EXIT_SUCCESS;
}

int command_bench(int argc, char **argv)
{
    g_auto(PlayOptions) play = {0};
    int frames = DEFAULT_FRAMES;
    gboolean json = false;
    const GOptionEntry entries[] = {
        {"frames", 0, 0, G_OPTION_ARG_INT, &frames,
         "Time this many frames (default: " G_STRINGIFY(DEFAULT_FRAMES) ")", "N"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the figures as JSON", NULL},
        {0},
    };
    const Usage usage = {
        .parameters = "[CONFIG]",
        .summary =
            "Says whether a show holds its frame rate on this machine, and which layer "
            "costs most.\nIt needs no screen. Stop the running show first, for true figures.",
        .examples = "  diorama bench my-show/diorama.conf\n"
                    "  diorama bench --scene round --size 1280x720 --json\n",
        .entries = entries,
        .play = &play,
        .max_arguments = 1};
    if (!command_parse(&usage, &argc, &argv))
        return EXIT_USAGE;
    if (frames < 1 || frames > MAX_FRAMES)
        return command_misuse("--frames takes a number from 1 to %d", MAX_FRAMES);
    return bench(argc > 1 ? argv[1] : DEFAULT_CONFIG, &play, frames, json);
}
