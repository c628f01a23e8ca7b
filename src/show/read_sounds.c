#include "show/paths.h"
#include "show/sections.h"
#include "show/values.h"

int sound_for_music(Loader *loader, const Node *node)
{
    if (catalog_find(&loader->sounds, node->string) >= 0 || !paths_is_meant(node))
        return catalog_require(loader, &loader->sounds, node->string, node->origin);
    const char *path = paths_find(loader, node);
    return path ? catalog_put(&loader->sounds, path, node) : -1;
}

void read_sounds(Loader *loader)
{
    const int count = catalog_count(&loader->sounds);
    SoundFile *sounds = ARENA_NEW(loader->keep, SoundFile, count);
    for (int i = 0; i < count; i++) {
        const Entry *entry = catalog_entry(&loader->sounds, i);
        sounds[i] = (SoundFile){entry->name, entry->node->origin, paths_find(loader, entry->node)};
    }
    loader->show.sounds = sounds;
    loader->show.sound_count = count;
}
