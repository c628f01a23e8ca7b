/* The videos that a show names, whether or not they are playing. */
#include <pthread.h>

#include "base/file.h"
#include "player/baked_show_private.h"
#include "show/live_file.h"
#include "video/remote.h"

/* The versions of files that have been proved, or were playing already: a reload spares them. */
static GHashTable *accepted;
static pthread_mutex_t accepted_lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_accepted(uint64_t version, bool from_now_on)
{
    pthread_mutex_lock(&accepted_lock);
    accepted = accepted ?: g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    const bool was = g_hash_table_contains(accepted, &version);
    if (from_now_on && version)
        g_hash_table_add(accepted, g_memdup2(&version, sizeof version));
    pthread_mutex_unlock(&accepted_lock);
    return was;
}

static void named_video_finish(void *video)
{
    g_free(((NamedVideo *)video)->path);
}

GArray *baked_show_list_videos(const BakedShow *baked)
{
    GArray *const list = g_array_new(false, false, sizeof(NamedVideo));
    g_array_set_clear_func(list, named_video_finish);
    for (int i = 0; i < baked->show->sprite_count; i++) {
        const Sprite *const sprite = baked->show->sprites[i];
        if (sprite->video)
            g_array_append_vals(
                list, &(NamedVideo){sprite, g_strdup(sprite->video->path), sprite->origin}, 1);
        for (int j = 0; j < sprite->file.video_count; j++) {
            const NamedFile file = sprite->file.videos[j];
            g_array_append_vals(
                list, &(NamedVideo){sprite, live_file_find(sprite, file.written), file.origin}, 1);
        }
    }
    return list;
}

void video_files_accept(const BakedShow *baked)
{
    g_autoptr(GArray) list = baked_show_list_videos(baked);
    for (guint i = 0; i < list->len; i++)
        is_accepted(file_version(g_array_index(list, NamedVideo, i).path), true);
}

void video_files_prove(const BakedShow *baked, Problems *problems)
{
    g_autoptr(GArray) list = baked_show_list_videos(baked);
    g_autoptr(Helper) helper = video_helper_new();
    for (guint i = 0; i < list->len; i++) {
        const NamedVideo video = g_array_index(list, NamedVideo, i);
        const uint64_t version = file_version(video.path);
        const VideoSpec spec = videos_spec(baked, video.sprite, video.path);
        g_autoptr(GError) error = NULL;
        VideoHeader header;
        if (is_accepted(version, false))
            continue;
        if (!video_prove(helper, video.path, &header, &error))
            problems_add(problems, video.origin, "%s", error->message);
        else if (video_bytes(&spec, &header) > baked->budget_bytes)
            problems_add(problems, video.origin,
                         "%s: would take %zu MB to play, and the limit is %zu MB; export it "
                         "smaller, or raise stage.art_megabytes",
                         video.path, video_bytes(&spec, &header) >> 20, baked->budget_bytes >> 20);
        else
            is_accepted(version, true);
    }
}
