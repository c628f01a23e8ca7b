#include "video/soundtrack.h"

#include <pthread.h>

#define RING_FRAMES (1 << 16)
/* Frames are laid out ahead of the clock, so the sound may yet be this far behind them. */
#define LAG_FRAMES (SOUND_RATE_HZ / 10)
/* For each 5 ms that it is out, a block is stretched by one frame, which nobody hears. */
#define ERROR_FRAMES_PER_STRETCH (SOUND_RATE_HZ / 200)
/* Further out than this, it jumps. */
#define MAX_ERROR_FRAMES (SOUND_RATE_HZ / 40)

struct Soundtrack {
    pthread_mutex_t lock;
    float volume;
    int64_t origin_usec;
    int64_t position;   /* the next frame to be mixed */
    int64_t first, end; /* the frames that are in the ring */
    SoundFrame ring[RING_FRAMES];
};

Soundtrack *soundtrack_new(float volume)
{
    Soundtrack *const track = g_atomic_rc_box_new0(Soundtrack);
    pthread_mutex_init(&track->lock, NULL);
    track->volume = volume;
    return track;
}

static void finish(void *track)
{
    pthread_mutex_destroy(&((Soundtrack *)track)->lock);
}

void soundtrack_unref(Soundtrack *track)
{
    if (track)
        g_atomic_rc_box_release_full(track, finish);
}

void soundtracks_assign(Soundtracks *to, const Soundtracks *from)
{
    for (Soundtrack *const *track = from->tracks; *track; track++)
        g_atomic_rc_box_acquire(*track);
    for (Soundtrack **track = to->tracks; *track; track++)
        soundtrack_unref(*track);
    *to = *from;
}

bool soundtrack_lacks(Soundtrack *track, int64_t time_usec, int64_t *position)
{
    pthread_mutex_lock(&track->lock);
    track->first = MAX(track->first, MAX(track->position, sound_frames_in(time_usec)) - LAG_FRAMES);
    *position = track->end = MAX(track->end, track->first);
    const bool has_room = track->end + SOUNDTRACK_CHUNK_FRAMES <= track->first + RING_FRAMES;
    pthread_mutex_unlock(&track->lock);
    return has_room;
}

void soundtrack_put(Soundtrack *track, const SoundFrame *frames, int count)
{
    pthread_mutex_lock(&track->lock);
    for (int i = 0; i < count; i++)
        track->ring[track->end++ % RING_FRAMES] = frames[i];
    pthread_mutex_unlock(&track->lock);
}

void soundtrack_set_origin(Soundtrack *track, int64_t origin_usec)
{
    pthread_mutex_lock(&track->lock);
    track->origin_usec = origin_usec;
    pthread_mutex_unlock(&track->lock);
}

static SoundFrame frame_at(const Soundtrack *track, int64_t position)
{
    return position >= track->first && position < track->end ? track->ring[position % RING_FRAMES]
                                                             : (SoundFrame){0};
}

void soundtrack_add(Soundtrack *track, int64_t heard_usec, float sum[][2], int count)
{
    pthread_mutex_lock(&track->lock);
    const int64_t due = sound_frames_in(heard_usec - track->origin_usec);
    if (ABS(due - track->position) > MAX_ERROR_FRAMES)
        track->position = due;
    const int used = count + (int)((due - track->position) / ERROR_FRAMES_PER_STRETCH);
    for (int i = 0; i < count; i++) {
        const SoundFrame before = frame_at(track, track->position + i * used / count);
        const SoundFrame after = frame_at(track, track->position + i * used / count + 1);
        const float share = (float)(i * used % count) / (float)count;
        sum[i][0] += track->volume * (before.left + share * (float)(after.left - before.left));
        sum[i][1] += track->volume * (before.right + share * (float)(after.right - before.right));
    }
    track->position += used;
    pthread_mutex_unlock(&track->lock);
}
