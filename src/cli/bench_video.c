#include "cli/bench_video.h"

#include <stdio.h>

#include "base/clock.h"
#include "player/videos.h"

#define MAX_VIDEO_USEC (10 * USEC_PER_SEC)
#define MAX_TRIAL_USEC (2 * USEC_PER_SEC)
/* The show has to be drawn too, and some stretches of a video are harder than others. */
#define ENOUGH_SPEED 1.3
#define ADVISED_SPEED 2.0
#define ADVISED_FPS 30

/* Seconds of video for each second of decoding. Starting up does not count. */
static double measure_speed(VideoStream *stream)
{
    VideoFrame frame = video_stream_take(stream, 0, USEC_NEVER);
    const int64_t start_usec = g_get_monotonic_time(), first_usec = frame.end_usec;
    while (frame.image && frame.end_usec < first_usec + MAX_VIDEO_USEC &&
           g_get_monotonic_time() < start_usec + MAX_TRIAL_USEC) {
        image_unref(frame.image);
        frame = video_stream_take(stream, frame.end_usec, USEC_NEVER);
    }
    image_unref(frame.image);
    return (double)MAX(0, frame.end_usec - first_usec) /
           (double)MAX(1, g_get_monotonic_time() - start_usec);
}

/* The work goes with the pixels a second. HDR and the newer codecs cost about twice as much. */
static char *advise(const VideoSpec *spec, const VideoHeader *header, double speed)
{
    const double fps = CLAMP(header->fps, 1, ADVISED_FPS);
    speed *= MAX(header->fps, 1) / fps;
    speed *= header->is_hdr || !g_str_equal(header->codec, "h264") ? 2 : 1;
    const Extent on_stage = video_size(header, spec->size);
    const float on_screen = MAX(on_stage.width * spec->scale.x / (float)header->size.width,
                                on_stage.height * spec->scale.y / (float)header->size.height);
    const double share = MIN(MIN(1, on_screen), sqrt(speed / ADVISED_SPEED));
    return g_strdup_printf("H.264, 8 bits, without HDR, %ldx%ld, at %.0f frames a second",
                           2 * MAX(1, lround(share * header->size.width / 2)),
                           2 * MAX(1, lround(share * header->size.height / 2)), fps);
}

static json_object *bench_video(const BakedShow *baked, const NamedVideo *video)
{
    VideoSpec spec = videos_spec(baked, video->sprite, video->path);
    spec.loop = true;
    spec.exact = false;
    g_autoptr(VideoStream) stream = video_stream_new(&spec);
    const double speed = measure_speed(stream);
    const VideoStatus status = video_stream_status(stream);
    g_autofree char *path = g_utf8_make_valid(video->path, -1);
    g_autofree char *advice =
        speed < ENOUGH_SPEED && !status.fault ? advise(&spec, &status.header, speed) : NULL;
    g_autofree char *fault = status.fault ? g_utf8_make_valid(status.fault, -1) : NULL;
    json_object *const object = json_object_new_object();
    json_object_object_add(object, "file", json_object_new_string(path));
    json_object_object_add(object, "speed", json_object_new_double(speed));
    json_object_object_add(object, "keeps_up", json_object_new_boolean(!advice && !fault));
    json_object_object_add(object, "decoder",
                           json_object_new_string(status.by_hardware ? "hardware" : "software"));
    if (advice)
        json_object_object_add(object, "export_as", json_object_new_string(advice));
    if (fault)
        json_object_object_add(object, "error", json_object_new_string(fault));
    return object;
}

json_object *bench_videos(const BakedShow *baked)
{
    g_autoptr(GArray) list = baked_show_list_videos(baked);
    json_object *const videos = json_object_new_array();
    for (guint i = 0; i < list->len; i++)
        json_object_array_add(videos, bench_video(baked, &g_array_index(list, NamedVideo, i)));
    return videos;
}

static json_object *member(json_object *videos, size_t index, const char *key)
{
    return json_object_object_get(json_object_array_get_idx(videos, index), key);
}

bool bench_videos_keep_up(json_object *videos)
{
    for (size_t i = 0; i < json_object_array_length(videos); i++) {
        if (!json_object_get_boolean(member(videos, i, "keeps_up")))
            return false;
    }
    return true;
}

void bench_videos_print(json_object *videos)
{
    for (size_t i = 0; i < json_object_array_length(videos); i++) {
        const char *const advice = json_object_get_string(member(videos, i, "export_as"));
        const char *const fault = json_object_get_string(member(videos, i, "error"));
        if (fault) {
            printf("A video does not play: %s\n", fault);
            continue;
        }
        printf("The video %s %s here: %s decodes it at %.1f times its own speed.\n",
               json_object_get_string(member(videos, i, "file")),
               advice ? "does not keep up" : "keeps up",
               json_object_get_string(member(videos, i, "decoder")),
               json_object_get_double(member(videos, i, "speed")));
        if (advice)
            printf("Export it as %s.\n", advice);
    }
}
