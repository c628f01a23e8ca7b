#include "player/videos.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "player/baked_show_private.h"
#include "show/live_file.h"
#include "show/scene_contents.h"

#define MAX_PLAYING MAX_SOUNDTRACKS
/* How often to look for a frame that is late, and at a file that may have changed. */
#define POLL_USEC (2 * USEC_PER_MSEC)
#define REVIEW_USEC (2 * USEC_PER_SEC)

typedef struct {
    const Sprite *sprite;
    char *written, *path;
    uint64_t version; /* of the file, when the stream began */
    VideoStream *stream;
    size_t bytes;
    int64_t review_usec;

    uint64_t pass;             /* the last that wanted it */
    int64_t wanted_start_usec; /* the earliest of its figures', in that pass */
    int64_t start_usec;        /* in show time */
    BakedFrame frame;
    int64_t end_usec; /* of that frame, in the video's time; 0 before the first */
    uint64_t frames_shown;
    bool overdue; /* the show has stopped waiting for it */
    char *fault;
} Playing;

/* What a live `file` last said, if it says the same for every object. */
typedef struct {
    guint hash;
    int64_t since_usec;
    uint64_t pass;
} Naming;

struct Videos {
    BakedShow *baked;
    GPtrArray *playing;
    Playing *next; /* at its first frames, in the hope that it is wanted next */
    uint64_t next_plan;
    GPtrArray *retired; /* images that the last frame may still be drawn with */
    Naming *namings;    /* by Sprite.index */
    int64_t time_usec, waited_usec;
    bool idle;
};

VideoSpec videos_spec(const BakedShow *baked, const Sprite *sprite, const char *path)
{
    return (VideoSpec){
        path,           sprite->file.size,   sprite->file.fit,       sprite->loop,
        sprite->volume, baked->target.scale, baked->target.rotation, !baked->looks_ahead};
}

static void open_stream(const Videos *videos, Playing *playing)
{
    const Sprite *const sprite = playing->sprite;
    g_free(playing->path);
    playing->path =
        sprite->video ? g_strdup(sprite->video->path) : live_file_find(sprite, playing->written);
    playing->version = file_version(playing->path);
    playing->review_usec = g_get_monotonic_time() + REVIEW_USEC;
    playing->end_usec = 0;
    const VideoSpec spec = videos_spec(videos->baked, sprite, playing->path);
    video_stream_free(playing->stream);
    playing->stream = video_stream_new(&spec);
}

static Playing *playing_new(const Videos *videos, const Sprite *sprite, const char *written)
{
    Playing *const playing = g_new(Playing, 1);
    *playing = (Playing){sprite, g_strdup(written),
                         .bytes = videos->baked->sprites[sprite->index].video_bytes,
                         .frame = {.enlargement = 1, .sets_size = written != NULL}};
    return playing;
}

static void playing_free(void *data)
{
    Playing *const playing = data;
    if (!playing)
        return;
    image_unref(playing->frame.image);
    video_stream_free(playing->stream);
    g_free(playing->written);
    g_free(playing->path);
    g_free(playing->fault);
    g_free(playing);
}

Videos *videos_new(BakedShow *baked)
{
    Videos *const videos = g_new(Videos, 1);
    *videos = (Videos){baked, g_ptr_array_new_with_free_func(playing_free),
                       .retired = g_ptr_array_new_with_free_func((GDestroyNotify)image_unref),
                       .namings = g_new0(Naming, baked->show->sprite_count)};
    return videos;
}

void videos_free(Videos *videos)
{
    g_ptr_array_unref(videos->playing);
    g_ptr_array_unref(videos->retired);
    playing_free(videos->next);
    g_free(videos->namings);
    g_free(videos);
}

#define FOR_EACH_PLAYING(each, videos)                                                             \
    for (Playing **at = (Playing **)(videos)->playing->pdata, *each;                               \
         at && at < (Playing **)(videos)->playing->pdata + (videos)->playing->len && (each = *at); \
         at++)

void videos_set_idle(Videos *videos, bool idle)
{
    videos->idle = idle;
}

void videos_note_file(Videos *videos, const World *world, const Sprite *sprite, const char *written)
{
    Naming *const naming = &videos->namings[sprite->index];
    const guint hash = g_str_hash(written);
    if (videos->baked->sprites[sprite->index].differs_by_object)
        return;
    if (hash != naming->hash && naming->pass && naming->pass + 1 >= videos->baked->pass)
        naming->since_usec = world_status(world).time_usec;
    naming->hash = hash;
    naming->pass = videos->baked->pass;
}

static int64_t start_of(const Videos *videos, const World *world, const Figure *figure)
{
    const int64_t since_usec = videos->namings[figure->state->sprite->index].since_usec;
    const int64_t start_usec = world_clip_start_usec(world, figure);
    return since_usec ? MAX(start_usec, since_usec) : start_usec;
}

static bool plays(const Playing *playing, const Sprite *sprite, const char *written)
{
    return playing && playing->sprite == sprite && g_strcmp0(playing->written, written) == 0;
}

/* All the objects that wear one looping video share its frames. */
static Playing *find(const Videos *videos, const Sprite *sprite, const char *written,
                     int64_t start_usec)
{
    FOR_EACH_PLAYING (playing, videos) {
        if (plays(playing, sprite, written) && (sprite->loop || playing->start_usec == start_usec))
            return playing;
    }
    return NULL;
}

static int count_wanted(const Videos *videos)
{
    int count = 0;
    FOR_EACH_PLAYING (playing, videos)
        count += playing->pass == videos->baked->pass;
    return count;
}

void videos_need(Videos *videos, const World *world, const Figure *figure, const char *written)
{
    BakedShow *const baked = videos->baked;
    const Sprite *const sprite = figure->state->sprite;
    const int64_t start_usec = start_of(videos, world, figure);
    Playing *playing = find(videos, sprite, written, start_usec);
    if (!playing) {
        g_ptr_array_add(videos->playing, playing = playing_new(videos, sprite, written));
        playing->start_usec = start_usec;
    }
    if (playing->pass == baked->pass) {
        playing->wanted_start_usec = MIN(playing->wanted_start_usec, start_usec);
    } else if (count_wanted(videos) == MAX_PLAYING ||
               baked->plan_bytes + baked->pass_bytes + playing->bytes > baked->budget_bytes) {
        baked->left_out = baked->left_out ?: sprite;
    } else {
        baked->pass_bytes += playing->bytes;
        playing->pass = baked->pass;
        playing->wanted_start_usec = start_usec;
    }
}

static void begin(Videos *videos, Playing *playing)
{
    Playing *const next = videos->next;
    playing->start_usec = playing->wanted_start_usec;
    playing->overdue = false;
    videos->next_plan = 0;
    if (!plays(next, playing->sprite, playing->written) ||
        next->version != file_version(next->path)) {
        open_stream(videos, playing);
        return;
    }
    video_stream_free(playing->stream);
    g_free(playing->path);
    playing->stream = g_steal_pointer(&next->stream);
    playing->path = g_steal_pointer(&next->path);
    playing->version = next->version;
    playing->end_usec = 0;
    playing_free(g_steal_pointer(&videos->next));
}

/* Its last picture stays until the file is mended. A file that is only removed plays on. */
static void review(const Videos *videos, Playing *playing)
{
    const VideoStatus status = video_stream_status(playing->stream);
    playing->bytes = status.bytes ?: playing->bytes;
    if (status.fault && g_strcmp0(status.fault, playing->fault) != 0) {
        log_warning("%s", status.fault);
        g_free(playing->fault);
        playing->fault = g_strdup(status.fault);
    }
    playing->overdue |= status.fault != NULL;
    if (!videos->baked->looks_ahead || g_get_monotonic_time() < playing->review_usec)
        return;
    playing->review_usec = g_get_monotonic_time() + REVIEW_USEC;
    const uint64_t version = file_version(playing->path);
    if (status.fault || (version && version != playing->version)) {
        open_stream(videos, playing);
        playing->overdue = true;
    }
}

static void take_frame(Videos *videos, Playing *playing, int64_t deadline_usec)
{
    const VideoFrame frame =
        video_stream_take(playing->stream, videos->time_usec - playing->start_usec, deadline_usec);
    if (frame.image) {
        const Size size = image_size(frame.image);
        g_ptr_array_add(videos->retired, playing->frame.image);
        playing->frame.image = frame.image;
        playing->frame.size = (Extent){(float)size.width, (float)size.height};
        playing->frame.is_video = true;
        playing->end_usec = frame.end_usec;
        playing->frames_shown++;
        g_clear_pointer(&playing->fault, g_free);
    }
    review(videos, playing);
}

static bool is_awaited(const Videos *videos, const Playing *playing)
{
    if (playing->pass != videos->baked->pass || playing->overdue || videos->idle)
        return false;
    return videos->baked->looks_ahead
               ? playing->end_usec == 0
               : playing->start_usec + playing->end_usec <= videos->time_usec;
}

bool videos_fetch(Videos *videos, int64_t time_usec)
{
    const int64_t last_usec = videos->time_usec;
    bool ready = true;
    videos->time_usec = time_usec;
    FOR_EACH_PLAYING (playing, videos) {
        if (playing->pass != videos->baked->pass)
            continue;
        /* It is no new start when the oldest of those that share it has only gone. */
        if (!playing->stream || (playing->wanted_start_usec != playing->start_usec &&
                                 playing->wanted_start_usec >= last_usec))
            begin(videos, playing);
        if (!videos->idle)
            take_frame(videos, playing, 0);
        ready &= !is_awaited(videos, playing);
    }
    return ready;
}

void videos_wait(Videos *videos, int64_t deadline_usec)
{
    const int64_t start_usec = g_get_monotonic_time();
    FOR_EACH_PLAYING (playing, videos) {
        if (is_awaited(videos, playing))
            take_frame(videos, playing, deadline_usec);
        playing->overdue |= is_awaited(videos, playing);
    }
    videos->waited_usec += g_get_monotonic_time() - start_usec;
}

const BakedFrame *videos_frame(Videos *videos, const World *world, const Figure *figure,
                               const char *written)
{
    const Playing *const playing =
        find(videos, figure->state->sprite, written, start_of(videos, world, figure));
    return playing && playing->pass == videos->baked->pass && playing->frame.image ? &playing->frame
                                                                                   : NULL;
}

static void prepare_next(Videos *videos, const Sprite *sprite, const char *written)
{
    const BakedShow *const baked = videos->baked;
    if (plays(videos->next, sprite, written))
        return;
    playing_free(g_steal_pointer(&videos->next));
    if (sprite && baked->plan_bytes + baked->pass_bytes + ahead_share_bytes(baked) +
                          baked->sprites[sprite->index].video_bytes <=
                      baked->budget_bytes)
        open_stream(videos, videos->next = playing_new(videos, sprite, written));
}

static bool is_playing(const Videos *videos, const Sprite *sprite, const char *written)
{
    FOR_EACH_PLAYING (playing, videos) {
        if (plays(playing, sprite, written))
            return true;
    }
    return false;
}

void videos_foresee(Videos *videos, const Sprite *sprite, const char *written)
{
    if ((!videos->next || !videos->next->written) && !is_playing(videos, sprite, written))
        prepare_next(videos, sprite, written);
}

/* Another of this scene's, else one that a next scene opens with, else one that may be replayed. */
static const Sprite *guess_next(const Videos *videos)
{
    const BakedShow *const baked = videos->baked;
    const Sprite *replay = NULL;
    g_auto(SceneContents) own = scene_contents_find(baked->show, baked->scene);
    for (guint i = 0; i < own.sprites->len; i++) {
        const Sprite *const sprite = own.sprites->pdata[i];
        if (sprite->video && !is_playing(videos, sprite, NULL))
            return sprite;
        replay = replay ?: sprite->video && !sprite->loop ? sprite : NULL;
    }
    for (guint i = 0; i < own.next_scenes->len; i++) {
        g_auto(SceneContents) next = scene_contents_find(
            baked->show, &baked->show->scenes[g_array_index(own.next_scenes, int, i)]);
        for (guint j = 0; j < next.opening_count; j++) {
            if (((const Sprite *)next.sprites->pdata[j])->video)
                return next.sprites->pdata[j];
        }
    }
    return replay;
}

void videos_end_frame(Videos *videos)
{
    const BakedShow *const baked = videos->baked;
    g_ptr_array_set_size(videos->retired, 0);
    for (guint i = videos->playing->len; i-- > 0;) {
        if (((const Playing *)videos->playing->pdata[i])->pass != baked->pass)
            g_ptr_array_remove_index(videos->playing, i);
    }
    if (baked->looks_ahead && baked->has_video && baked->scene && baked->may_bake_ahead &&
        videos->next_plan != baked->plan) {
        videos->next_plan = baked->plan;
        prepare_next(videos, guess_next(videos), NULL);
    }
}

int64_t videos_steady_until_usec(const Videos *videos)
{
    int64_t until_usec = USEC_NEVER;
    FOR_EACH_PLAYING (playing, videos) {
        const int64_t end_usec = playing->start_usec + playing->end_usec;
        const int64_t retry_usec =
            videos->time_usec + (playing->fault ? SLOT_REVIEW_USEC : POLL_USEC);
        if (playing->end_usec < USEC_NEVER)
            until_usec = MIN(until_usec, end_usec > videos->time_usec ? end_usec : retry_usec);
    }
    return until_usec;
}

Soundtracks videos_soundtracks(const Videos *videos, int64_t epoch_usec)
{
    Soundtracks all = {0};
    int count = 0;
    FOR_EACH_PLAYING (playing, videos) {
        const VideoStatus status = video_stream_status(playing->stream);
        if (!status.soundtrack)
            continue;
        soundtrack_set_origin(status.soundtrack, epoch_usec + playing->start_usec);
        all.tracks[count++] = status.soundtrack;
    }
    return all;
}

bool videos_are_playing(const Videos *videos)
{
    return videos->playing->len > 0;
}

void videos_list_faults(const Videos *videos, Problems *problems)
{
    FOR_EACH_PLAYING (playing, videos) {
        if (playing->fault)
            problems_add(problems, playing->sprite->origin, "%s", playing->fault);
    }
}

size_t videos_bytes(const Videos *videos)
{
    size_t bytes = videos->next ? video_stream_status(videos->next->stream).bytes : 0;
    FOR_EACH_PLAYING (playing, videos)
        bytes += playing->stream ? playing->bytes : 0;
    return bytes;
}

int64_t videos_waited_usec(const Videos *videos)
{
    return videos->waited_usec;
}

json_object *videos_describe(const Videos *videos)
{
    json_object *const list = json_object_new_array();
    FOR_EACH_PLAYING (playing, videos) {
        if (!playing->stream)
            continue;
        const bool by_hardware = video_stream_status(playing->stream).by_hardware;
        g_autofree char *path = g_utf8_make_valid(playing->path, -1);
        json_object *const entry = json_object_new_object();
        json_object_object_add(entry, "file", json_object_new_string(path));
        json_object_object_add(entry, "decoder",
                               json_object_new_string(by_hardware ? "hardware" : "software"));
        json_object_object_add(entry, "frames", json_object_new_uint64(playing->frames_shown));
        json_object_array_add(list, entry);
    }
    return list;
}
