/* Finds the scenes in which a win can be shown, and those that lead to them. */
#include "show/formulas.h"
#include "show/sections.h"
#include "show/walk.h"

typedef struct {
    SceneReach *reaches;
    GArray **sources; /* for each scene, the indexes of those that go straight to it */
    int scene;        /* being walked */
} Search;

static bool reads(const Formula *formula, Meaning meaning)
{
    for (int i = 0; i < formula->lookup_count; i++) {
        if (formula->lookups[i]->meaning == (int)meaning)
            return true;
    }
    return false;
}

PrizeParts sprite_prize_parts(const Sprite *sprite)
{
    PrizeParts parts = PRIZE_NOTHING;
    for (int i = 0; i < sprite->text_count; i++) {
        if (reads(sprite->texts[i], MEANING_PRIZE) || reads(sprite->texts[i], MEANING_PRIZE_NAME))
            parts |= PRIZE_NAME;
        if (reads(sprite->texts[i], MEANING_PRIZE_CODE))
            parts |= PRIZE_CODE;
    }
    return parts;
}

static void note_sprite(void *data, const Sprite *sprite)
{
    Search *search = data;
    search->reaches[search->scene].shows |= sprite_prize_parts(sprite);
}

static void note_action(void *data, const Action *action)
{
    Search *search = data;
    search->reaches[search->scene].draws |= action->verb == VERB_DRAW;
    if (action->verb == VERB_SCENE && action->index >= 0)
        g_array_append_val(search->sources[action->index], search->scene);
}

/* A visit begins at the start or where a draw is made, so nothing beyond those lies ahead. */
static void spread(const Show *show, const Search *search, PrizeParts part)
{
    g_autoptr(GArray) reached = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < show->scene_count; i++) {
        search->reaches[i].ahead |= search->reaches[i].shows & part;
        if (search->reaches[i].shows & part)
            g_array_append_val(reached, i);
    }
    for (unsigned i = 0; i < reached->len; i++) {
        const GArray *sources = search->sources[g_array_index(reached, int, i)];
        for (unsigned j = 0; j < sources->len; j++) {
            const int source = g_array_index(sources, int, j);
            SceneReach *reach = &search->reaches[source];
            if (!(reach->ahead & part) && !reach->draws && source != show->start)
                g_array_append_val(reached, source);
            reach->ahead |= part;
        }
    }
}

/* A named actor's formula may be worked out in any scene. */
static void find_deciders(Loader *loader, SceneReach *reaches)
{
    bool everywhere = false;
    for (unsigned i = 0; i < loader->formulas->len; i++) {
        const FormulaUse *use = loader->formulas->pdata[i];
        if (!reads(use->formula, MEANING_PRIZE_INDEX) && !reads(use->formula, MEANING_PRIZE_NAME))
            continue;
        loader->show.prize_reach.any_decides = true;
        *(use->scene < 0 ? &everywhere : &reaches[use->scene].decides) = true;
    }
    for (int i = 0; i < loader->show.scene_count; i++)
        reaches[i].decides |= everywhere;
}

void prize_reach_find(Loader *loader)
{
    Show *show = &loader->show;
    if (show->pool_count == 0)
        return;
    Search search = {ARENA_NEW(loader->keep, SceneReach, show->scene_count),
                     ARENA_NEW(loader->scratch, GArray *, show->scene_count), 0};
    for (int i = 0; i < show->scene_count; i++)
        search.sources[i] = arena_adopt(loader->scratch, g_array_new(false, false, sizeof(int)),
                                        (GDestroyNotify)g_array_unref);
    for (; search.scene < show->scene_count; search.scene++) {
        const Scene *scene = &show->scenes[search.scene];
        SceneReach *reach = &search.reaches[search.scene];
        scene_walk(show, scene, &(SceneVisitor){note_sprite, note_action, &search});
        for (int i = 0; i < scene->on_enter.count; i++)
            reach->draws_on_entry |= action_outcome(&scene->on_enter.items[i])->verb == VERB_DRAW;
        show->prize_reach.any_shows |= reach->shows != PRIZE_NOTHING;
    }
    spread(show, &search, PRIZE_NAME);
    spread(show, &search, PRIZE_CODE);
    find_deciders(loader, search.reaches);
    show->prize_reach.scenes = search.reaches;
}
