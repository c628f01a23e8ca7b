/* What a scene can show, and where it can lead, as far as its actions tell. */
#pragma once

#include "show/show.h"

typedef struct {
    GPtrArray *sprites;  /* each once, in the order written; the first `opening_count` ... */
    guint opening_count; /* ... are those that its layers begin with */
    GArray *next_scenes; /* indexes, each once, the likeliest first */
    bool goes_back;      /* to whichever scene came before */
} SceneContents;

SceneContents scene_contents_find(const Show *show, const Scene *scene);
void scene_contents_finish(SceneContents *contents);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SceneContents, scene_contents_finish)
