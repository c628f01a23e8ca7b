/* A show with its art baked for one panel and its sounds decoded: all the slow work, done. */
#pragma once

#include "map/map_view.h"
#include "player/baked_sprite.h"
#include "player/framing.h"
#include "sound/sound_bank.h"

typedef struct BakedShow BakedShow;

/* Any thread. Refers to `show`. Returns NULL exactly when it adds to `problems`. */
BakedShow *baked_show_new(Show *show, Panel panel, Problems *problems);
/* Any thread. */
void baked_show_free(BakedShow *baked);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BakedShow, baked_show_free)

Show *baked_show_show(const BakedShow *baked);
Panel baked_show_panel(const BakedShow *baked);
const Framing *baked_show_framing(const BakedShow *baked);
SoundBank *baked_show_sounds(const BakedShow *baked);
MapView *baked_show_map(const BakedShow *baked, const Layer *layer);
/* By Sprite.index. */
BakedSprite *baked_show_sprites(const BakedShow *baked);
