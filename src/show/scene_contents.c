#include "show/scene_contents.h"

#include "base/clock.h"
#include "show/walk.h"

typedef struct {
    const Show *show;
    SceneContents found;
    GHashTable *seen; /* sprites and scenes */
} Search;

static void add_sprite(void *data, const Sprite *sprite)
{
    Search *const search = data;
    if (sprite && g_hash_table_add(search->seen, (void *)sprite))
        g_ptr_array_add(search->found.sprites, (void *)sprite);
}

static void add_first_looks(Search *search, const Actor *actor)
{
    const State *const state = &actor->states[actor->start];
    /* What may be hidden is no part of the least that the scene needs. */
    if (state->visible)
        return;
    add_sprite(search, state->sprite);
    for (int i = 0; i < state->part_count; i++)
        add_sprite(search, state->parts[i].visible ? NULL : state->parts[i].sprite);
}

static void add_scene(Search *search, int index)
{
    if (index >= 0 && g_hash_table_add(search->seen, (void *)&search->show->scenes[index]))
        g_array_append_val(search->found.next_scenes, index);
}

static void follow(void *data, const Action *action)
{
    Search *const search = data;
    const Show *const show = search->show;
    search->found.goes_back |= action->verb == VERB_SCENE && action->index == SCENE_BACK;
    if (action->verb == VERB_SCENE)
        add_scene(search, action->index == SCENE_START ? show->start : action->index);
    for (int i = 0; action->verb == VERB_DRAW && i < show->pools[action->index].prize_count; i++)
        add_scene(search, show->pools[action->index].prizes[i].scene);
}

SceneContents scene_contents_find(const Show *show, const Scene *scene)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Search search = {
        show,
        {.sprites = g_ptr_array_new(), .next_scenes = g_array_new(false, false, sizeof(int))},
        seen};
    g_hash_table_add(seen, (void *)scene);
    for (int i = 0; i < scene->layer_count; i++) {
        const Emitter *const emitter = &scene->layers[i].emitter;
        for (int j = 0; j < MIN(emitter->cast_count, emitter->count); j++)
            add_first_looks(&search, emitter->cast[j].actor);
    }
    search.found.opening_count = search.found.sprites->len;
    for (int i = 0; scene->duration_usec < USEC_NEVER && i < scene->on_end.count; i++)
        follow(&search, action_outcome(&scene->on_end.items[i]));
    scene_walk(show, scene, &(SceneVisitor){add_sprite, follow, &search});
    return search.found;
}

void scene_contents_finish(SceneContents *contents)
{
    g_ptr_array_unref(contents->sprites);
    g_array_unref(contents->next_scenes);
}
