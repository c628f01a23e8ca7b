#include "player/baked_show.h"

#include "player/sprite_baker.h"

struct BakedShow {
    Show *show;
    Panel panel;
    Framing framing;
    ArtPainter *painter;
    BakedSprite *sprites;
    MapView **maps;
    SoundBank *sounds;
};

static void bake_maps(BakedShow *baked, const Scene *scene, Problems *problems)
{
    for (int i = 0; i < scene->layer_count; i++) {
        const Layer *const layer = &scene->layers[i];
        g_autoptr(GError) error = NULL;
        if (!layer->map)
            continue;
        baked->maps[layer->map_index] =
            map_view_new(layer->map, baked->painter, baked->panel.rotation, &error);
        if (error)
            problems_add(problems, layer->origin, "%s", error->message);
    }
}

BakedShow *baked_show_new(Show *show, Panel panel, Problems *problems)
{
    const Framing framing = framing_new(&show->stage, panel_screen_size(panel));
    g_autoptr(BakedShow) baked = g_new(BakedShow, 1);
    *baked = (BakedShow){
        .show = show_ref(show),
        .panel = panel,
        .framing = framing,
        .painter =
            art_painter_new((ArtScale){framing.scale.x, framing.scale.y, show->stage.smooth}),
        .sprites = g_new0(BakedSprite, show->sprite_count),
        .maps = g_new0(MapView *, show->map_count),
    };
    const unsigned known_problems = problems->len;
    sprite_baker_run(show, baked->painter, panel.rotation, baked->sprites, problems);
    for (int i = 0; i < show->scene_count; i++)
        bake_maps(baked, &show->scenes[i], problems);
    g_hash_table_remove_all(art_painter_shared(baked->painter));
    baked->sounds = sound_bank_new(show);
    sound_bank_prove(baked->sounds, show, problems);
    return problems->len == known_problems ? g_steal_pointer(&baked) : NULL;
}

void baked_show_free(BakedShow *baked)
{
    if (!baked)
        return;
    for (int i = 0; i < baked->show->sprite_count; i++)
        baked_sprite_finish(&baked->sprites[i]);
    for (int i = 0; i < baked->show->map_count; i++)
        map_view_free(baked->maps[i]);
    g_free(baked->sprites);
    g_free(baked->maps);
    g_clear_pointer(&baked->sounds, sound_bank_unref);
    art_painter_free(baked->painter);
    show_unref(baked->show);
    g_free(baked);
}

Show *baked_show_show(const BakedShow *baked)
{
    return baked->show;
}

Panel baked_show_panel(const BakedShow *baked)
{
    return baked->panel;
}

const Framing *baked_show_framing(const BakedShow *baked)
{
    return &baked->framing;
}

SoundBank *baked_show_sounds(const BakedShow *baked)
{
    return baked->sounds;
}

MapView *baked_show_map(const BakedShow *baked, const Layer *layer)
{
    return baked->maps[layer->map_index];
}

BakedSprite *baked_show_sprites(const BakedShow *baked)
{
    return baked->sprites;
}
