/* `make bench`: Diorama against pixman, Cairo and SDL2. It prints its tables as Markdown. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "against.h"
#include "chart.h"
#include "cli/timings.h"
#include "peer_pango.h"
#include "race.h"
#include "render/kernels.h"

/*
 * pixman and Cairo give our very bits, except where they filter: on the few walkers that are
 * leaving, and on all with an effect. One walker left out would be 0.05. SDL2 rounds every blend
 * down.
 */
#define MAX_ERROR 0.005
#define MAX_FILTERED_ERROR 1.0
#define MAX_INEXACT_ERROR 6.0
/* Each takes it tens of milliseconds. */
#define MAX_PANGO_FRAMES 30

static const Load nine_loads[] = {
    {"50 walkers", LOAD_CROWD, .count = 50},
    {"500 walkers", LOAD_CROWD, .count = 500},
    {"2,000 walkers", LOAD_CROWD, .count = 2000},
    {"10,000 walkers", LOAD_CROWD, .count = 10000},
    {"40 packets", LOAD_RAIN, .count = 40},
    {"1,000 packets", LOAD_RAIN, .count = 1000},
    {"500 spinning", LOAD_SPIN, .count = 500},
    {"Map, 300 walkers", LOAD_SCROLL, .count = 300},
    {"2,000 at 90 degrees", LOAD_CROWD, .count = 2000, .rotation = ROTATION_90},
};

static const Load effect_loads[] = {
    {"1,500 balls", LOAD_BALLS, .count = 1500},
    {"500 discs", LOAD_DISCS, .count = 500, .effect = ""},
    {"500 discs, scaled", LOAD_DISCS, .count = 500, .effect = "scale = (0.5, 1.5);"},
    {"500 discs, spinning", LOAD_DISCS, .count = 500, .effect = "spin = (60, 240);"},
    {"500 discs, fading", LOAD_DISCS, .count = 500,
     .effect = "animate = { alpha = ((0, 1), (4, 0.1)); };"},
    {"Zooming photo", LOAD_ZOOM, .count = 1},
};

static const Load text_loads[] = {
    {"Caption in a box", LOAD_CAPTION, .count = 1},
    {"100 live labels", LOAD_LABELS, .count = 100},
};

static const Load other_loads[] = {
    {"500, changing score", LOAD_SCORE, .count = 500},
    {"500, cross-fade", LOAD_CROSS_FADE, .count = 500},
    {"500, 720p stage", LOAD_CROWD, .count = 500, .small_stage = true},
    {"500, RGB565", LOAD_CROWD, .count = 500, .format = PIXEL_FORMAT_RGB565},
};

typedef struct {
    const char *title; /* of its race with the peers; NULL if they cannot draw it */
    const Load *loads;
    int count;
} LoadSet;

static const LoadSet load_sets[] = {
    {"Sprites", nine_loads, G_N_ELEMENTS(nine_loads)},
    {"Effects", effect_loads, G_N_ELEMENTS(effect_loads)},
    {NULL, text_loads, G_N_ELEMENTS(text_loads)},
    {NULL, other_loads, G_N_ELEMENTS(other_loads)},
};

static const Peer *const peers[] = {&peer_pixman, &peer_cairo, &peer_sdl, &peer_sdl_rle};
static const char *const peer_names[] = {"pixman", "Cairo", "SDL2"};

enum {
    WIDEST,
    NARROWEST,
    TWO_THREADS,
    SIDE_BY_SIDE,
    FIRST_PEER,
    ENTRANT_COUNT = FIRST_PEER + 2 * G_N_ELEMENTS(peers),
};

typedef struct {
    const Load *load;
    Entrant entrants[ENTRANT_COUNT];
    double simulate_ms;
} Row;

typedef struct {
    LoadArt art;
    char *only, *chart, *against; /* may be NULL */
    int frames;
} Options;

static void race(Row *row, const LoadArt *art, int frames)
{
    const Kernels *const *narrowest = kernels_available();
    while (narrowest[1] && strcmp((*narrowest)->name, "neon") != 0)
        narrowest++;
    const char *widest = kernels_choose()->name;
    row->entrants[WIDEST] = (Entrant){"Diorama", .simd = widest, .threads = 1};
    row->entrants[NARROWEST] = (Entrant){"Diorama", .simd = (*narrowest)->name, .threads = 1};
    row->entrants[TWO_THREADS] = (Entrant){"Diorama", .simd = widest, .threads = 2};
    row->entrants[SIDE_BY_SIDE] =
        (Entrant){"Diorama", .simd = widest, .threads = 1, .has_neighbour = true};
    for (int i = 0; i < ENTRANT_COUNT - FIRST_PEER; i++)
        row->entrants[FIRST_PEER + i] =
            (Entrant){peers[i / 2]->name, .peer = peers[i / 2], .dirty_rectangles = i % 2};
    fprintf(stderr, "%s...\n", row->load->name);
    row->simulate_ms = race_run(row->load, art, row->entrants, ENTRANT_COUNT, frames);
    g_setenv("DIORAMA_SIMD", widest, true);
}

static double allowed_error(const Load *load, const Peer *peer)
{
    if (peer == &peer_sdl || peer == &peer_sdl_rle)
        return MAX_INEXACT_ERROR;
    if (!peer)
        return 0;
    const bool has_effect =
        load->kind == LOAD_SPIN || load->kind == LOAD_ZOOM || (load->effect && *load->effect);
    return has_effect ? MAX_FILTERED_ERROR : MAX_ERROR;
}

static bool pictures_agree(const Row *row)
{
    bool agree = true;
    for (const Entrant *entrant = row->entrants; entrant < row->entrants + ENTRANT_COUNT;
         entrant++) {
        if (entrant->result.error <= allowed_error(row->load, entrant->peer))
            continue;
        fprintf(stderr, "%s: %s drew another picture (mean difference %.3f)\n", row->load->name,
                entrant->name, entrant->result.error);
        agree = false;
    }
    return agree;
}

/* The best case of one peer, or of all if `name` is NULL. */
static Result fastest(const Row *row, const char *name)
{
    Result best = {.median_ms = INFINITY};
    for (int i = FIRST_PEER; i < ENTRANT_COUNT; i++)
        if ((!name || strcmp(name, row->entrants[i].name) == 0) &&
            row->entrants[i].result.median_ms < best.median_ms)
            best = row->entrants[i].result;
    return best;
}

static void print_ratios(const Row *rows, int count, int entrant)
{
    printf("\nOne thread, %s (median ms a frame)\n\n| Load |", rows[0].entrants[entrant].simd);
    for (size_t i = 0; i < G_N_ELEMENTS(peer_names); i++)
        printf(" %s |", peer_names[i]);
    puts(" Diorama | p99 | Ratio | MB written | Peer's MB | Peer's error |\n"
         "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    double log_sum = 0;
    for (const Row *row = rows; row < rows + count; row++) {
        const Result ours = row->entrants[entrant].result;
        const Result best = fastest(row, NULL);
        printf("| %-19s |", row->load->name);
        for (size_t i = 0; i < G_N_ELEMENTS(peer_names); i++)
            printf(" %7.3f |", fastest(row, peer_names[i]).median_ms);
        printf(" %6.3f | %6.3f | %5.2f | %4.2f | %4.2f | %4.2f |\n", ours.median_ms, ours.p99_ms,
               best.median_ms / ours.median_ms, ours.megabytes, best.megabytes, best.error);
        log_sum += log(best.median_ms / ours.median_ms);
    }
    printf("\nGeometric mean of the ratios to the fastest peer: %.2f\n", exp(log_sum / count));
}

static void print_threads(const Row *rows, int count)
{
    puts("\nTwo threads, and the simulation (ms a frame)\n\n"
         "| Load | One thread | Two | Gain | Of two renderers | CPU, one | CPU, two | Simulating | "
         "Of drawing |\n"
         "|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (const Row *row = rows; row < rows + count; row++) {
        const Result one = row->entrants[WIDEST].result;
        const Result pair = row->entrants[SIDE_BY_SIDE].result;
        const Result two = row->entrants[TWO_THREADS].result;
        printf("| %-19s | %6.3f | %6.3f | %4.2f | %4.2f | %6.3f | %6.3f | %5.3f | %2.0f%% |\n",
               row->load->name, one.median_ms, two.median_ms, one.median_ms / two.median_ms,
               one.median_ms / pair.median_ms + one.median_ms / pair.neighbour_ms, one.cpu_ms,
               two.cpu_ms, row->simulate_ms, 100 * row->simulate_ms / one.median_ms);
    }
}

static bool is_chosen(const Load *load, const Options *options)
{
    return !options->only || strstr(load->name, options->only);
}

static void print_whole_frame(const Load *load, const Options *options)
{
    g_autoptr(Player) player = load_play(load, &options->art, 1);
    g_auto(FrameTimings) timings =
        frame_timings_measure(player, options->frames, LOAD_FPS, load->format);
    const double median = timings_percentile(timings.frame, 50);
    const double p99 = timings_percentile(timings.frame, 99);
    printf("| %-19s | %5.3f | %5.3f | %4.2f |\n", load->name, median, p99, p99 / median);
}

static void print_texts(const Options *options)
{
    puts("\nChanging text, on one thread (median ms a frame)\n\n"
         "| Load | Pango with Cairo | Diorama | Ratio |\n|---|--:|--:|--:|");
    for (const Load *load = text_loads; load < text_loads + G_N_ELEMENTS(text_loads); load++) {
        if (!is_chosen(load, options))
            continue;
        g_autoptr(Player) player = load_play(load, &options->art, 1);
        g_auto(FrameTimings) timings =
            frame_timings_measure(player, options->frames, LOAD_FPS, load->format);
        const double own_ms = timings_percentile(timings.frame, 50);
        const double peer_ms = peer_pango_frame_ms(load, MIN(options->frames, MAX_PANGO_FRAMES));
        printf("| %-19s | %7.3f | %6.3f | %5.1f |\n", load->name, peer_ms, own_ms,
               peer_ms / own_ms);
    }
}

static void print_speed_up(const Load *load, const Options *options)
{
    /* The command line cannot ask for another format. */
    if (load->format != PIXEL_FORMAT_XRGB8888)
        return;
    const Against times = against_run(load, &options->art, options->against);
    printf("| %-19s | %6.3f | %6.3f | %5.2f |\n", load->name, times.other_ms, times.own_ms,
           times.other_ms / times.own_ms);
    fflush(stdout);
}

static void print_each(void (*print)(const Load *, const Options *), const Options *options)
{
    for (const LoadSet *set = load_sets; set < load_sets + G_N_ELEMENTS(load_sets); set++)
        for (const Load *load = set->loads; load < set->loads + set->count; load++)
            if (is_chosen(load, options))
                print(load, options);
}

static bool write_chart(const Row *rows, int count, const char *path)
{
    ChartRow bars[G_N_ELEMENTS(nine_loads)];
    for (int i = 0; i < count; i++) {
        const double peer_ms = fastest(&rows[i], NULL).median_ms;
        bars[i] = (ChartRow){rows[i].load->name,
                             {peer_ms / rows[i].entrants[WIDEST].result.median_ms,
                              peer_ms / rows[i].entrants[NARROWEST].result.median_ms}};
    }
    const char *const series[] = {rows[0].entrants[WIDEST].simd, rows[0].entrants[NARROWEST].simd};
    g_autofree char *svg = chart_draw(bars, count, series);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, svg, -1, &error))
        fprintf(stderr, "%s\n", error->message);
    return !error;
}

/* Turns an option's path, or else the path of our own art, into a sprite's keys. */
static void choose_art(char **keys, const char *own, const char *own_keys)
{
    g_autofree char *given = *keys;
    g_autofree char *own_path =
        g_build_filename(g_getenv("DIORAMA_SOURCE_DIR") ?: ".", "conf", own, NULL);
    g_autofree char *path = g_canonicalize_filename(given ?: own_path, NULL);
    GString *text = g_string_new(path);
    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "\"", "\\\"", 0);
    g_string_prepend(text, strchr(path, '*') ? "files = \"" : "file = \"");
    g_string_append_printf(text, "\";%s", given ? "" : own_keys);
    *keys = g_string_free(text, false);
}

static bool race_set(const LoadSet *set, const Options *options)
{
    g_autofree Row *rows = g_new0(Row, set->count);
    int count = 0;
    bool good = true;
    for (const Load *load = set->loads; load < set->loads + set->count; load++) {
        if (!is_chosen(load, options))
            continue;
        rows[count].load = load;
        race(&rows[count], &options->art, options->frames);
        good &= pictures_agree(&rows[count++]);
    }
    if (!count)
        return true;
    printf("\n## %s\n", set->title);
    print_ratios(rows, count, WIDEST);
    print_ratios(rows, count, NARROWEST);
    print_threads(rows, count);
    if (options->chart && set->loads == nine_loads)
        good &= write_chart(rows, count, options->chart);
    return good;
}

static int run(const Options *options)
{
    const LoadArt *art = &options->art;
    printf("Walker: %s\nPacket: %s\nBackdrop: %s\n", art->walker, art->packet, art->backdrop);
    if (options->against) {
        printf("\nWhole frames on one thread, simulation included (ms)\n\n"
               "| Load | %s | This build | Speed-up |\n|---|--:|--:|--:|\n",
               options->against);
        print_each(print_speed_up, options);
        return EXIT_SUCCESS;
    }
    bool good = true;
    for (const LoadSet *set = load_sets; set->title; set++)
        good &= race_set(set, options);
    print_texts(options);
    puts("\nWhole frames on one thread, simulation included (ms)\n\n"
         "| Load | Median | p99 | p99 / median |\n|---|--:|--:|--:|");
    print_each(print_whole_frame, options);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static Options options = {.frames = 300};
    LoadArt *const art = &options.art;
    int crowd = 0;
    const GOptionEntry entries[] = {
        {"walkers", 0, 0, G_OPTION_ARG_FILENAME, &art->walker, "A walk cycle, such as walk*.png",
         "PATTERN"},
        {"packet", 0, 0, G_OPTION_ARG_FILENAME, &art->packet, "What falls", "FILE"},
        {"backdrop", 0, 0, G_OPTION_ARG_FILENAME, &art->backdrop, "An opaque picture", "FILE"},
        {"disc", 0, 0, G_OPTION_ARG_FILENAME, &art->disc, "What is scaled, spun and faded", "FILE"},
        {"against", 0, 0, G_OPTION_ARG_FILENAME, &options.against,
         "Compare with another diorama program, and not with the peers", "PROGRAM"},
        {"only", 0, 0, G_OPTION_ARG_STRING, &options.only, "Only loads with this in their name",
         "TEXT"},
        {"frames", 0, 0, G_OPTION_ARG_INT, &options.frames, "Time this many frames of each", "N"},
        {"chart", 0, 0, G_OPTION_ARG_FILENAME, &options.chart, "Draw the ratios as SVG", "FILE"},
        {"print-crowd", 0, 0, G_OPTION_ARG_INT, &crowd, "Print the show of N walkers", "N"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error) || options.frames < 1 || argc > 1) {
        fprintf(stderr, "%s\n",
                error ? error->message : "--frames must be at least 1, and a pattern needs quotes");
        return EXIT_FAILURE;
    }
    choose_art(&art->walker, "crowd/art/shopper.svg", " cell = (140, 230); fps = 12;");
    choose_art(&art->packet, "rain/art/packet.svg", "");
    choose_art(&art->backdrop, "crowd/art/street.svg", "");
    if (art->disc)
        choose_art(&art->disc, "", "");
    if (!crowd)
        return run(&options);
    g_autofree char *show = load_describe(&(Load){.kind = LOAD_CROWD, .count = crowd}, art);
    fputs(show, stdout);
    return EXIT_SUCCESS;
}
