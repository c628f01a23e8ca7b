/* A show with its art baked for one panel and its sounds decoded: all the slow work, done. */
#pragma once

#include "backstage/backstage.h"
#include "map/map_view.h"
#include "player/costume.h"
#include "player/framing.h"

typedef struct Production Production;

/* Any thread. Refers to `show`. Returns NULL exactly when it adds to `problems`. */
Production *production_new(Show *show, Panel panel, Problems *problems);
/* Any thread. */
void production_free(Production *production);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Production, production_free)

Show *production_show(const Production *production);
Panel production_panel(const Production *production);
const Framing *production_framing(const Production *production);
SoundBank *production_sounds(const Production *production);
MapView *production_map(const Production *production, const Layer *layer);
/* By Sprite.index. */
Costume *production_costumes(const Production *production);
