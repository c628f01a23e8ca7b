/* diorama-video: the helper that decodes video and AAC. video/remote.c asks the questions. */
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/helper.h"
#include "video/helper/converter.h"
#include "video/helper/frames.h"
#include "video/helper/samples.h"

/* Over two minutes of 1080p. Past this a proof still reads all, but decodes only key frames. */
#define PROOF_PIXELS 1e10
#define MAX_OPEN_SOUNDS 8

typedef struct {
    Frames *frames;
    Converter *converter;
    GHashTable *sounds; /* Samples, by path */
    char *shared;
} Service;

/* Much damage is only logged, by any of FFmpeg's threads. */
static atomic_bool error_logged;

/* An H.264 video that was trimmed without being encoded again refers to frames that have gone. */
static bool is_harmless(const char *format)
{
    static const char *const words[] = {"mmco", "co located", "number of reference", "SEI"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strstr(format, words[i]))
            return true;
    }
    return false;
}

static void note_log(void *context G_GNUC_UNUSED, int level, const char *format,
                     va_list arguments G_GNUC_UNUSED)
{
    if (level <= AV_LOG_ERROR ? !is_harmless(format) : g_str_has_prefix(format, "concealing"))
        error_logged = true;
}

/* Returns the path. */
static const char *unpack(GVariant *arguments, void *order, size_t order_bytes)
{
    const char *path;
    g_autoptr(GVariant) bytes = NULL;
    g_variant_get(arguments, "(^&ay@ay)", &path, &bytes);
    if (order_bytes && order_bytes == g_variant_get_size(bytes))
        memcpy(order, g_variant_get_data(bytes), order_bytes);
    return path;
}

static bool give(HelperReply *reply, const void *answer, size_t bytes)
{
    *reply = (HelperReply){.data = g_memdup2(answer, bytes), .data_size = bytes};
    return true;
}

static bool answer_probe(void *data, GVariant *arguments, HelperReply *reply, GError **error)
{
    Service *const service = data;
    frames_free(service->frames);
    service->frames = frames_open(unpack(arguments, NULL, 0), error);
    VideoHeader header;
    return service->frames && frames_read_header(service->frames, &header, error) &&
           give(reply, &header, sizeof header);
}

static bool prove_track(const char *path, enum AVMediaType type, GError **error)
{
    g_autoptr(Track) track = track_open(path, type, error);
    g_autoptr(AVFrame) frame = av_frame_alloc();
    if (!track || !track_open_decoder(track, NULL, error))
        return false;
    error_logged = false;
    double pixels = 0;
    int64_t count = 0;
    for (; !track->saw_damage && !error_logged && track_decode(track, frame); count++) {
        if ((pixels += (double)frame->width * frame->height) > PROOF_PIXELS)
            track->decoder->skip_frame = AVDISCARD_NONKEY;
    }
    return (count > 0 && !track->saw_damage && !error_logged) ||
           error_set(error, "%s: is damaged about %.0f seconds in; copy or export it again", path,
                     (double)MAX(track->read_usec, 0) / G_USEC_PER_SEC);
}

static bool answer_prove(void *data, GVariant *arguments, HelperReply *reply, GError **error)
{
    const Service *const service = data;
    const char *const path = unpack(arguments, NULL, 0);
    return answer_probe(data, arguments, reply, error) &&
           prove_track(path, AVMEDIA_TYPE_VIDEO, error) &&
           (!service->frames->track->has_sound || prove_track(path, AVMEDIA_TYPE_AUDIO, error));
}

static bool map_shared(Service *service, const char *path, GError **error)
{
    struct stat status;
    void *const memory = fstat(HELPER_SHARED_FD, &status) < 0
                             ? MAP_FAILED
                             : mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE,
                                    MAP_SHARED, HELPER_SHARED_FD, 0);
    if (memory == MAP_FAILED)
        return error_set(error, "%s: has no memory to play in: %s", path, g_strerror(errno));
    service->shared = memory;
    return true;
}

/* A helper plays one video in its life. */
static bool answer_frame(void *data, GVariant *arguments, HelperReply *reply, GError **error)
{
    Service *const service = data;
    FrameOrder order = {0};
    FrameReceipt receipt;
    const char *const path = unpack(arguments, &order, sizeof order);
    if ((!service->shared && !map_shared(service, path, error)) ||
        (!service->frames && !(service->frames = frames_open(path, error))) ||
        !frames_find(service->frames, &order, &receipt, error))
        return false;
    if (!converter_run(service->converter, service->frames->current, service->frames->orientation,
                       &order, (uint32_t *)(service->shared + order.offset_bytes)))
        return error_set(error, "%s: its colours cannot be read; export it as H.264", path);
    return give(reply, &receipt, sizeof receipt);
}

static bool answer_probe_sound(void *data, GVariant *arguments, HelperReply *reply, GError **error)
{
    const Service *const service = data;
    const char *const path = unpack(arguments, NULL, 0);
    g_hash_table_remove(service->sounds, path);
    g_autoptr(Track) track = track_open(path, AVMEDIA_TYPE_AUDIO, error);
    int64_t length_usec;
    return track && track_measure(track, &length_usec, error) &&
           give(reply, &length_usec, sizeof length_usec);
}

static bool answer_sound(void *data, GVariant *arguments, HelperReply *reply, GError **error)
{
    const Service *const service = data;
    SoundOrder order = {0};
    const char *const path = unpack(arguments, &order, sizeof order);
    Samples *samples = g_hash_table_lookup(service->sounds, path);
    if (!samples) {
        if (g_hash_table_size(service->sounds) == MAX_OPEN_SOUNDS)
            g_hash_table_remove_all(service->sounds);
        if (!(samples = samples_open(path, error)))
            return false;
        g_hash_table_insert(service->sounds, g_strdup(path), samples);
    }
    reply->data = g_new0(SoundFrame, order.count);
    reply->data_size = samples_read(samples, order, reply->data) * sizeof(SoundFrame);
    return true;
}

int main(void)
{
    static const HelperMethod methods[] = {
        {"probe", VIDEO_REQUEST_TYPE, answer_probe},
        {"prove", VIDEO_REQUEST_TYPE, answer_prove},
        {"frame", VIDEO_REQUEST_TYPE, answer_frame},
        {"probe sound", VIDEO_REQUEST_TYPE, answer_probe_sound},
        {"sound", VIDEO_REQUEST_TYPE, answer_sound},
    };
    av_log_set_callback(note_log);
    Service service = {.converter = converter_new(),
                       .sounds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                       (GDestroyNotify)samples_free)};
    const int status = helper_serve(methods, G_N_ELEMENTS(methods), &service);
    frames_free(service.frames);
    converter_free(service.converter);
    g_hash_table_unref(service.sounds);
    return status;
}
