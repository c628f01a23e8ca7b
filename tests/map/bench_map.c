/*
 * bench_map MAP [SCALE]: scrolls a 1080p screen over a Tiled map on one thread, and prints the
 * processor time of its frames and the memory that it took.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include "map_rig.h"
#include "render/renderer.h"

#define FRAMES 1200
#define FRAME_USEC 16667
#define RADIUS 500

static double processor_msec(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_times(const char *name, double *msec)
{
    qsort(msec + 1, FRAMES, sizeof(*msec), compare_times);
    printf("%-7s first %6.2f  median %5.2f  p99 %5.2f  worst %5.2f ms\n", name, msec[0],
           msec[FRAMES / 2], msec[FRAMES * 99 / 100], msec[FRAMES]);
}

/* Circles the middle of the map at 600 pixels a second. */
static void play(MapView *view, Point middle)
{
    static double baking[FRAMES + 1];
    static double whole[FRAMES + 1];
    const Size screen = {1920, 1080};
    g_autoptr(Renderer) renderer = renderer_new((Panel){screen, ROTATION_0}, 1);
    g_autoptr(Picture) buffer = picture_new(screen.width, screen.height);
    DrawList list;
    draw_list_init(&list);
    list.stage = (Rect){0, 0, screen.width, screen.height};
    list.background = COLOR_BLACK;
    for (int frame = 0; frame <= FRAMES; frame++) {
        const Point turn = point_from_angle((float)frame * 10 / RADIUS / RADIANS_PER_DEGREE);
        const double start = processor_msec();
        list.item_count = list.group_count = 0;
        draw_list_begin_group(&list, list.stage);
        map_view_emit(view, screen.width / 2 - (int)(middle.x + RADIUS * turn.x),
                      screen.height / 2 - (int)(middle.y + RADIUS * turn.y), frame * FRAME_USEC,
                      &list);
        baking[frame] = processor_msec() - start;
        renderer_plan(renderer, &list);
        const Surface surface = {buffer->pixels, screen, screen.width * 4, PIXEL_FORMAT_XRGB8888,
                                 frame > 0};
        renderer_draw(renderer, &surface, NULL);
        whole[frame] = processor_msec() - start;
    }
    draw_list_finish(&list);
    print_times("baking", baking);
    print_times("frame", whole);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: bench_map MAP [SCALE]\n", stderr);
        return 2;
    }
    const float scale = argc > 2 ? (float)g_ascii_strtod(argv[2], NULL) : 1;
    const double start = processor_msec();
    g_autoptr(TileMap) map = map_rig_open(argv[1]);
    g_autoptr(MapView) view = map_rig_view(map, (ArtScale){scale, scale, true});
    printf("loading %.0f ms\n", processor_msec() - start);
    play(view, (Point){tilemap_size(map).width * scale / 2, tilemap_size(map).height * scale / 2});
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("peak memory %.1f MB\n", (double)usage.ru_maxrss / 1024);
    return 0;
}
