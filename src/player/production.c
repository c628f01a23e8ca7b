#include "player/production.h"

#include "player/bakery.h"

struct Production {
    Show *show;
    Panel panel;
    Framing framing;
    ArtPainter *painter;
    Costume *costumes;
    MapView **maps;
    SoundBank *sounds;
};

static void bake_maps(Production *production, const Scene *scene, Problems *problems)
{
    for (int i = 0; i < scene->layer_count; i++) {
        const Layer *const layer = &scene->layers[i];
        g_autoptr(GError) error = NULL;
        if (!layer->map)
            continue;
        production->maps[layer->map_index] =
            map_view_new(layer->map, production->painter, production->panel.rotation, &error);
        if (error)
            problems_add(problems, layer->origin, "%s", error->message);
    }
}

Production *production_new(Show *show, Panel panel, Problems *problems)
{
    const Framing framing = framing_new(&show->stage, panel_screen_size(panel));
    g_autoptr(Production) production = g_new(Production, 1);
    *production = (Production){
        .show = show_ref(show),
        .panel = panel,
        .framing = framing,
        .painter =
            art_painter_new((ArtScale){framing.scale.x, framing.scale.y, show->stage.smooth}),
        .costumes = g_new0(Costume, show->sprite_count),
        .maps = g_new0(MapView *, show->map_count),
    };
    const unsigned known_problems = problems->len;
    bakery_bake(show, production->painter, panel.rotation, production->costumes, problems);
    for (int i = 0; i < show->scene_count; i++)
        bake_maps(production, &show->scenes[i], problems);
    art_painter_trim(production->painter);
    production->sounds = sound_bank_new(show, problems);
    return problems->len == known_problems && production->sounds ? g_steal_pointer(&production)
                                                                 : NULL;
}

void production_free(Production *production)
{
    if (!production)
        return;
    for (int i = 0; i < production->show->sprite_count; i++)
        costume_finish(&production->costumes[i]);
    for (int i = 0; i < production->show->map_count; i++)
        map_view_free(production->maps[i]);
    g_free(production->costumes);
    g_free(production->maps);
    g_clear_pointer(&production->sounds, sound_bank_unref);
    art_painter_free(production->painter);
    show_unref(production->show);
    g_free(production);
}

Show *production_show(const Production *production)
{
    return production->show;
}

Panel production_panel(const Production *production)
{
    return production->panel;
}

const Framing *production_framing(const Production *production)
{
    return &production->framing;
}

SoundBank *production_sounds(const Production *production)
{
    return production->sounds;
}

MapView *production_map(const Production *production, const Layer *layer)
{
    return production->maps[layer->map_index];
}

Costume *production_costumes(const Production *production)
{
    return production->costumes;
}
