#include "show/read_video.h"

#include "show/paths.h"
#include "video/remote.h"
#include "video/stream.h"

Sprite *video_sprite(Loader *loader, const char *path, const Sprite *model, Origin origin)
{
    const LiveFile *const file = &model->file;
    loader->video_helper = loader->video_helper ?: video_helper_new();
    g_autoptr(GError) error = NULL;
    VideoFile video = {.path = paths_note(loader, path)};
    if (!video_probe(loader->video_helper, path, &video.header, &error)) {
        loader_fail(loader, origin, "%s", error->message);
        return NULL;
    }
    g_autofree char *recipe =
        g_strdup_printf("video %a %a %d %d %a %s", file->size.width, file->size.height, file->fit,
                        model->loop, model->volume, path);
    Sprite *const sprite = loader_sprite(loader, recipe, origin);
    sprite->kind = SPRITE_VIDEO;
    sprite->video = arena_copy(loader->keep, &video, 1, sizeof video);
    sprite->size = video_size(&video.header, file->size);
    sprite->file = *file;
    sprite->loop = model->loop;
    sprite->volume = model->volume;
    return sprite;
}
