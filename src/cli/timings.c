#include "cli/timings.h"

#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "player/videos.h"
#include "render/raster.h"

double timings_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

GArray *timings_new(void)
{
    return g_array_new(false, false, sizeof(double));
}

void timings_add(GArray *timings, double ms)
{
    g_array_append_val(timings, ms);
}

static int compare_times(const void *a, const void *b)
{
    const double difference = *(const double *)a - *(const double *)b;
    return (difference > 0) - (difference < 0);
}

double timings_percentile(GArray *timings, double percent)
{
    if (!timings->len)
        return 0;
    g_array_sort(timings, compare_times);
    return g_array_index(timings, double, lround((timings->len - 1) * percent / 100));
}

void buffers_init(Buffers *buffers, Size size, PixelFormat format)
{
    const int row_bytes = size.width * pixel_format_bytes(format);
    const int stride = divide_up(row_bytes, CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
    *buffers = (Buffers){0};
    for (int i = 0; i < 2; i++)
        buffers->surfaces[i] =
            (Surface){.pixels = g_aligned_alloc0(size.height, stride, sysconf(_SC_PAGESIZE)),
                      .size = size,
                      .stride_bytes = stride,
                      .format = format};
}

void buffers_finish(Buffers *buffers)
{
    for (int i = 0; i < 2; i++)
        g_aligned_free(buffers->surfaces[i].pixels);
}

const Surface *buffers_next(Buffers *buffers)
{
    Surface *surface = &buffers->surfaces[buffers->draws % 2];
    surface->age = buffers->draws++ < 2 ? 0 : 2;
    return surface;
}

int64_t timings_frame_usec(int frame, double fps)
{
    return usec_from_seconds(frame / fps);
}

FrameTimings frame_timings_measure(Player *player, int frames, double fps, PixelFormat format)
{
    FrameTimings timings = {timings_new(), timings_new(), timings_new(), 0};
    g_auto(Buffers) buffers;
    buffers_init(&buffers, baked_show_panel(player_baked_show(player)).size, format);
    player_prepare(player, 0);
    for (int i = 0; i < 2; i++)
        player_draw(player, buffers_next(&buffers), NULL);

    const Videos *const videos = baked_show_videos(player_baked_show(player));
    for (int frame = 1; frame <= frames; frame++) {
        const int64_t now_usec = timings_frame_usec(frame, fps);
        const int64_t waited_usec = videos_waited_usec(videos);
        double start = timings_now_ms();
        const bool changed = player_prepare(player, now_usec);
        /* On a screen no frame waits for a video's next one. */
        start += (double)(videos_waited_usec(videos) - waited_usec) / 1000;
        const double prepared = timings_now_ms();
        if (changed) {
            Damage damage;
            player_draw(player, buffers_next(&buffers), &damage);
            player_presented(player, now_usec, false);
        }
        const double end = timings_now_ms();
        timings_add(timings.frame, end - start);
        timings_add(timings.prepare, prepared - start);
        if (changed)
            timings_add(timings.draw, end - prepared);
        timings.most_objects = MAX(timings.most_objects, player_object_count(player));
    }
    return timings;
}

void frame_timings_finish(FrameTimings *timings)
{
    g_array_unref(timings->frame);
    g_array_unref(timings->prepare);
    g_array_unref(timings->draw);
}
