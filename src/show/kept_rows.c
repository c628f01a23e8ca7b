#include "show/kept_rows.h"

#include "show/references.h"

static void link_actor(Loader *loader, const Actor *actor, Origin origin)
{
    for (int i = 0; i < actor->counters.count; i++) {
        Counter *const own = (Counter *)&actor->counters.items[i];
        const int index = catalog_find(&loader->counters, own->name);
        Counter *const tally = index < 0 ? NULL : counter_get(loader, index);
        if (!tally || !tally->kept ||
            (catalog_entry(&loader->counters, index)->node && !tally->is_tally))
            continue;
        if (own->type == FORMULA_TEXT)
            loader_fail(loader, origin,
                        "\"%s\" is kept for each row, so it must be a number; start it at 0",
                        own->name);
        const Node where = {NODE_STRING, .origin = origin};
        counter_define(loader, own->name, arena_copy(loader->scratch, &where, 1, sizeof where));
        *tally = (Counter){own->name, value_text(""), .type = FORMULA_TEXT, .kept = true,
                           .is_tally = true};
        own->tally = index + 1;
    }
}

void kept_rows_link(Loader *loader)
{
    const Show *const show = &loader->show;
    for (int i = 0; show->most_own_counters && i < show->scene_count; i++) {
        for (int j = 0; j < show->scenes[i].layer_count; j++) {
            const Layer *const layer = &show->scenes[i].layers[j];
            for (int k = 0; layer->each && k < layer->emitter.cast_count; k++)
                link_actor(loader, layer->emitter.cast[k].actor, layer->origin);
        }
    }
}
