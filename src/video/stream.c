#include "video/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/thread.h"
#include "video/remote.h"

/* One on the screen, and enough in hand to cover a key frame or the way back to the start. */
#define BUFFER_COUNT 4
/* What a decoder usually holds: the frames that others refer to, and those under way. */
#define DECODER_FRAMES 6
#define SOUND_POLL_USEC (250 * USEC_PER_MSEC)

typedef struct {
    VideoStream *stream;
    bool in_use;
} Buffer;

typedef struct {
    VideoFrame frame;
    int64_t start_usec;
} ReadyFrame;

/* Its owner, its thread and each of its images hold a reference. */
struct VideoStream {
    VideoSpec spec;
    pthread_mutex_t lock;
    pthread_cond_t wanted, done;

    /* Under the lock. */
    VideoStatus status;
    Buffer buffers[BUFFER_COUNT];
    ReadyFrame ready[BUFFER_COUNT]; /* in order */
    int ready_count;
    int64_t asked_usec; /* the time last asked for */
    int64_t next_usec;  /* the end of the last frame decoded */
    bool ended;

    /* The thread's own. */
    Helper *helper;
    char *memory;
    size_t buffer_bytes;
    Size whole;
    Rect part; /* of that, which the picture covers */
    FrameOrder order;
};

Extent video_size(const VideoHeader *header, Extent wanted)
{
    return extent_complete(wanted, (Extent){(float)header->size.width, (float)header->size.height});
}

size_t video_bytes(const VideoSpec *spec, const VideoHeader *header)
{
    const Extent size = video_size(header, spec->size);
    const double pixels = (double)size.width * spec->scale.x * size.height * spec->scale.y;
    const double bytes =
        BUFFER_COUNT * sizeof(uint32_t) * pixels + DECODER_FRAMES * (double)header->frame_bytes;
    return (size_t)MIN(bytes, 1 << 30);
}

static void finish(void *data)
{
    VideoStream *const stream = data;
    if (stream->memory)
        munmap(stream->memory, BUFFER_COUNT * stream->buffer_bytes);
    soundtrack_unref(stream->status.soundtrack);
    g_free((char *)stream->status.fault);
    g_free((char *)stream->spec.path);
    pthread_cond_destroy(&stream->wanted);
    pthread_cond_destroy(&stream->done);
    pthread_mutex_destroy(&stream->lock);
}

static void release_buffer(void *data)
{
    Buffer *const buffer = data;
    VideoStream *const stream = buffer->stream;
    pthread_mutex_lock(&stream->lock);
    buffer->in_use = false;
    pthread_cond_signal(&stream->wanted);
    pthread_mutex_unlock(&stream->lock);
    g_atomic_rc_box_release_full(stream, finish);
}

static bool lay_out(VideoStream *stream, const VideoHeader *header, GError **error)
{
    const VideoSpec *const spec = &stream->spec;
    const Extent size = video_size(header, spec->size);
    if (!art_scale_measure(spec->scale, size, &stream->whole, error)) {
        g_prefix_error(error, "%s: ", spec->path);
        return false;
    }
    /* How much wider the picture is than its space. */
    const float excess =
        (float)header->size.width / (float)header->size.height * size.height / size.width;
    const Extent shown = {MIN(1, 1 / excess), MIN(1, excess)};
    const Extent kept = spec->fit == FIT_COVER ? shown : (Extent){1, 1};
    const Extent filled =
        spec->fit == FIT_CONTAIN ? (Extent){shown.height, shown.width} : (Extent){1, 1};
    const Size whole = stream->whole;
    const Size part = {MAX(1, (int)lroundf(filled.width * (float)whole.width)),
                       MAX(1, (int)lroundf(filled.height * (float)whole.height))};
    stream->part = (Rect){(whole.width - part.width) / 2, (whole.height - part.height) / 2,
                          part.width, part.height};
    stream->order = (FrameOrder){
        .kept = kept, .size = part, .rotation = spec->rotation, .may_use_hardware = !spec->exact};
    stream->buffer_bytes = image_opaque_bytes(size_turn(part, spec->rotation));
    return true;
}

/* Sealed, so that the helper cannot take the memory from under the renderer. */
static bool map_buffers(VideoStream *stream, int fd, GError **error)
{
    const size_t bytes = BUFFER_COUNT * stream->buffer_bytes;
    void *const memory =
        ftruncate(fd, (off_t)bytes) < 0 || fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) < 0
            ? MAP_FAILED
            : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        return error_set(error, "%s: has no memory to play in: %s", stream->spec.path,
                         g_strerror(errno));
    stream->memory = memory;
    return true;
}

static bool begin(VideoStream *stream, GError **error)
{
    const VideoSpec *const spec = &stream->spec;
    const int fd = memfd_create("video", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    helper_share_file(stream->helper, fd);
    VideoHeader header;
    if (!video_probe(stream->helper, spec->path, &header, error) ||
        !lay_out(stream, &header, error) || !map_buffers(stream, fd, error))
        return false;
    pthread_mutex_lock(&stream->lock);
    stream->status.header = header;
    stream->status.bytes = video_bytes(spec, &header);
    if (header.has_sound && spec->volume > 0)
        stream->status.soundtrack = soundtrack_new(spec->volume);
    pthread_mutex_unlock(&stream->lock);
    return true;
}

/* Each loop's sound starts with its picture, so that rounding never adds up. */
static bool feed_soundtrack(VideoStream *stream, int64_t asked_usec, GError **error)
{
    Soundtrack *const track = stream->status.soundtrack;
    const int64_t length_usec = stream->status.header.length_usec;
    for (int64_t position; track && soundtrack_lacks(track, asked_usec, &position);) {
        int64_t loops =
            stream->spec.loop ? position * USEC_PER_SEC / SOUND_RATE_HZ / length_usec : 0;
        loops += stream->spec.loop && sound_frames_in((loops + 1) * length_usec) <= position;
        const int64_t left = sound_frames_in((loops + 1) * length_usec) - position;
        const SoundOrder order = {position - sound_frames_in(loops * length_usec),
                                  (int)MIN(left, SOUNDTRACK_CHUNK_FRAMES)};
        SoundFrame frames[SOUNDTRACK_CHUNK_FRAMES];
        if (left <= 0)
            break;
        if (video_decode_sound(stream->helper, stream->spec.path, order, frames, error) < 0)
            return false;
        soundtrack_put(track, frames, order.count);
    }
    return true;
}

static bool decode(VideoStream *stream, Buffer *buffer, int64_t time_usec, GError **error)
{
    const VideoSpec *const spec = &stream->spec;
    const int64_t length_usec = stream->status.header.length_usec;
    FrameOrder *const order = &stream->order;
    order->time_usec = spec->loop ? time_usec % length_usec : MIN(time_usec, length_usec - 1);
    order->in_hurry = !spec->exact && time_usec > stream->next_usec;
    buffer->stream = g_atomic_rc_box_acquire(stream);
    g_autoptr(Image) image =
        image_new_in(stream->memory + (buffer - stream->buffers) * stream->buffer_bytes,
                     stream->whole, stream->part, spec->rotation, release_buffer, buffer);
    order->offset_bytes = (char *)image_pixels(image, &order->stride) - stream->memory;

    FrameReceipt receipt;
    bool decoded = video_decode_frame(stream->helper, spec->path, order, &receipt, error);
    /* A driver may hang or crash, where the helper can do nothing about it. */
    if (!decoded && order->may_use_hardware && (*error)->domain == HELPER_LOST) {
        g_clear_error(error);
        order->may_use_hardware = false;
        decoded = video_decode_frame(stream->helper, spec->path, order, &receipt, error);
    }
    if (!decoded)
        return false;
    const int64_t end_usec =
        receipt.end_usec >= length_usec && !spec->loop
            ? USEC_NEVER
            : time_usec + MAX(1, MIN(receipt.end_usec, length_usec) - order->time_usec);
    pthread_mutex_lock(&stream->lock);
    stream->ready[stream->ready_count++] =
        (ReadyFrame){{g_steal_pointer(&image), end_usec}, time_usec};
    stream->next_usec = end_usec;
    stream->status.by_hardware = receipt.by_hardware;
    pthread_cond_signal(&stream->done);
    pthread_mutex_unlock(&stream->lock);
    return true;
}

static Buffer *find_work(VideoStream *stream)
{
    for (int i = 0; i < BUFFER_COUNT && stream->next_usec < USEC_NEVER; i++) {
        if (!stream->buffers[i].in_use)
            return &stream->buffers[i];
    }
    return NULL;
}

/* Returns false when there is no more to do. */
static bool work(VideoStream *stream, GError **error)
{
    pthread_mutex_lock(&stream->lock);
    if (!stream->ended && !find_work(stream))
        thread_wait_until(&stream->wanted, &stream->lock,
                          stream->status.soundtrack ? g_get_monotonic_time() + SOUND_POLL_USEC
                                                    : USEC_NEVER);
    const bool ended = stream->ended;
    const int64_t asked_usec = stream->asked_usec;
    Buffer *const buffer = find_work(stream);
    if (buffer)
        buffer->in_use = true;
    pthread_mutex_unlock(&stream->lock);
    return !ended && feed_soundtrack(stream, asked_usec, error) &&
           (!buffer || decode(stream, buffer, MAX(asked_usec, stream->next_usec), error));
}

/* Takes the first `count` out of the queue. The lock must be let go before they are dropped. */
static void dequeue(VideoStream *stream, int count, ReadyFrame taken[BUFFER_COUNT])
{
    memcpy(taken, stream->ready, count * sizeof *taken);
    stream->ready_count -= count;
    memmove(stream->ready, stream->ready + count, stream->ready_count * sizeof *taken);
}

static void *run(void *data)
{
    VideoStream *const stream = data;
    g_autoptr(GError) error = NULL;
    stream->helper = video_helper_new();
    for (bool going = begin(stream, &error); going;)
        going = work(stream, &error);
    helper_free(stream->helper);

    ReadyFrame unused[BUFFER_COUNT];
    pthread_mutex_lock(&stream->lock);
    stream->status.fault = error ? g_strdup(error->message) : NULL;
    const int count = stream->ready_count;
    dequeue(stream, count, unused);
    pthread_cond_signal(&stream->done);
    pthread_mutex_unlock(&stream->lock);
    for (int i = 0; i < count; i++)
        image_unref(unused[i].frame.image);
    g_atomic_rc_box_release_full(stream, finish);
    return NULL;
}

VideoStream *video_stream_new(const VideoSpec *spec)
{
    VideoStream *const stream = g_atomic_rc_box_new(VideoStream);
    *stream = (VideoStream){.spec = *spec,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .wanted = PTHREAD_COND_INITIALIZER,
                            .done = PTHREAD_COND_INITIALIZER};
    stream->spec.path = g_strdup(spec->path);
    thread_start_detached(run, g_atomic_rc_box_acquire(stream));
    return stream;
}

void video_stream_free(VideoStream *stream)
{
    if (!stream)
        return;
    pthread_mutex_lock(&stream->lock);
    stream->ended = true;
    pthread_cond_signal(&stream->wanted);
    pthread_mutex_unlock(&stream->lock);
    g_atomic_rc_box_release_full(stream, finish);
}

VideoFrame video_stream_take(VideoStream *stream, int64_t time_usec, int64_t deadline_usec)
{
    VideoFrame latest = {0};
    for (bool waiting = true; waiting;) {
        pthread_mutex_lock(&stream->lock);
        stream->asked_usec = time_usec;
        waiting =
            deadline_usec && stream->next_usec <= time_usec && !stream->status.fault &&
            (stream->ready_count || thread_wait_until(&stream->done, &stream->lock, deadline_usec));
        int count = 0;
        while (count < stream->ready_count && stream->ready[count].start_usec <= time_usec)
            count++;
        ReadyFrame taken[BUFFER_COUNT];
        dequeue(stream, count, taken);
        pthread_mutex_unlock(&stream->lock);
        for (int i = 0; i < count; i++) {
            image_unref(latest.image);
            latest = taken[i].frame;
        }
    }
    return latest;
}

VideoStatus video_stream_status(VideoStream *stream)
{
    pthread_mutex_lock(&stream->lock);
    const VideoStatus status = stream->status;
    pthread_mutex_unlock(&stream->lock);
    return status;
}
