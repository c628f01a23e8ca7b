#include "show/compile.h"

#include "art/font_name.h"
#include "show/cast.h"
#include "show/formulas.h"
#include "show/hit_masks.h"
#include "show/live_file.h"
#include "show/loops.h"
#include "show/paths.h"
#include "show/read_tables.h"
#include "show/references.h"
#include "show/sections.h"
#include "show/source.h"
#include "show/values.h"

static bool check_entries(Loader *loader, const Node *node)
{
    return node->type == NODE_GROUP ||
           loader_expected(loader, node, "a group of named entries, like { name = ...; }");
}

static bool read_entries(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED,
                         void *field)
{
    if (!check_entries(loader, node))
        return false;
    for (int i = 0; i < node->count; i++)
        catalog_put(field, loader_name(loader, node->items[i].key), node_single(&node->items[i]));
    return true;
}

static bool read_scene_entries(Loader *loader, const Node *node, const Key *key, void *field)
{
    for (int i = 0; node->type == NODE_GROUP && i < node->count; i++) {
        const Node *member = &node->items[i];
        if (member->type == NODE_LIST && g_ascii_strcasecmp(member->key, "layers") == 0) {
            loader_doubt(loader, node);
            return loader_fail(loader, member->origin,
                               "\"layers\" belongs in a scene with a name, like scenes = { shop = "
                               "{ layers = ( ... ); }; };");
        }
    }
    return read_entries(loader, node, key, field);
}

static bool read_counters(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED,
                          void *field G_GNUC_UNUSED)
{
    if (!check_entries(loader, node))
        return false;
    bool valid = true;
    for (int i = 0; i < node->count; i++) {
        const Node *member = node_single(&node->items[i]);
        const int index = counter_define(loader, member->key, member);
        valid &= index >= 0 && read_counter_start(loader, member, counter_get(loader, index));
    }
    return valid;
}

static bool read_kept(Loader *loader, const Node *node, const Key *key, void *field G_GNUC_UNUSED)
{
    const char *const *names;
    if (node->type == NODE_LIST && node->count == 0)
        return true;
    if (!read_strings(loader, node, key, &names))
        return false;
    for (int i = 0; names[i]; i++) {
        const int index = counter_refer(loader, names[i], node_item(node, i));
        if (index < 0)
            return false;
        counter_get(loader, index)->kept = true;
    }
    return true;
}

static const Key keys[] = {
    {"start", read_name_node, FIELD(Loader, start), .refers = "scene",
     .otherwise = "the first written", ABOUT(NAME, "The scene to begin with")},
    {"overlay", read_node, FIELD(Loader, overlay), .table = &layer_keys, .many = AS_LIST,
     ABOUT(GROUP, "Layers that lie over every scene, and run on when the scene changes")},
    {"idle", read_node, FIELD(Loader, idle), MIN_PERIOD_SECONDS, LIMIT_SECONDS, .unit = "seconds",
     .otherwise = "never", OR_FORMULA,
     ABOUT(NUMBER, "Every scene's `idle`, unless it has its own")},
    {"on_idle", read_node, FIELD(Loader, on_idle), .otherwise = "the starting scene",
     ABOUT(ACTIONS, "Every scene's `on_idle`, unless it has its own")},
    {"stage", read_subgroup, FIELD(Loader, show.stage), .table = &stage_keys,
     ABOUT(GROUP, "The size and pace of the picture")},
    {"display", read_subgroup, FIELD(Loader, show.display), .table = &display_keys,
     ABOUT(GROUP, "Which screen, and how it is set")},
    {"touch", read_subgroup, FIELD(Loader, show.touch), .table = &touch_keys,
     ABOUT(GROUP, "Which touch devices, and their calibration")},
    {"sound", read_subgroup, FIELD(Loader, show.sound), .table = &sound_keys,
     ABOUT(GROUP, "Where sound goes, and how loud")},
    {"hours", read_subgroup, FIELD(Loader, hours), .table = &hours_keys,
     ABOUT(GROUP, "Opening hours and campaigns")},
    {"counters", read_counters, .min = -LIMIT_WHOLE_NUMBER, .max = LIMIT_WHOLE_NUMBER,
     .many = BY_NAME,
     ABOUT(VALUE, "Starting numbers or texts. A counter also exists, from 0, once any action sets "
                  "it or adds to it")},
    {"keep", read_kept, .many = AS_LIST, .refers = "counter",
     ABOUT(NAME,
           "Counters that are [stored](promotion.md#kept-counters), and so outlast a restart")},
    {"tables", read_entries, FIELD(Loader, tables), .cancels = true, .many = BY_NAME,
     ABOUT(PATH, "[Tables](tables.md): a CSV or JSON file, a folder, or a list of groups")},
    {"sprites", read_entries, FIELD(Loader, sprites), .cancels = true, .many = BY_NAME,
     ABOUT(SPRITE, "Sprites that are used more than once")},
    {"actors", read_entries, FIELD(Loader, actors), .cancels = true, .table = &actor_keys,
     .many = BY_NAME, ABOUT(GROUP, "Kinds of object")},
    {"scenes", read_scene_entries, FIELD(Loader, scenes), .cancels = true, .table = &scene_keys,
     .many = BY_NAME, .required = true, ABOUT(GROUP, "The scenes")},
    {"prizes", read_entries, FIELD(Loader, pools), .cancels = true, .table = &prize_keys,
     .many = LISTS_BY_NAME, ABOUT(GROUP, "Pools of prizes")},
    {"sounds", read_entries, FIELD(Loader, sounds), .cancels = true, .many = BY_NAME,
     ABOUT(PATH, "WAV, Ogg, MP3 or M4A files, for `play` and `music`")},
};

const KeyTable top_keys = {.name = "top", .what = "the top level", KEYS(keys)};

void compile_add(Loader *loader, const char *path, const char *bytes, size_t size)
{
    const Node *root =
        source_parse(loader->scratch, paths_note(loader, path), bytes, size, loader->problems);
    if (root) {
        keys_read(loader, root, &top_keys, loader);
    } else {
        loader->mistake_count++;
        loader_doubt_text(loader, bytes);
    }
}

static void list_counters(Loader *loader)
{
    Show *show = &loader->show;
    Counter *counters = ARENA_NEW(loader->keep, Counter, catalog_count(&loader->counters));
    for (int i = 0; i < catalog_count(&loader->counters); i++)
        counters[i] = *counter_get(loader, i);
    show->counters = counters;
    show->counter_count = catalog_count(&loader->counters);
    show->language = catalog_find(&loader->counters, "language");
}

static void find_fonts(Loader *loader, const char *path)
{
    g_autofree char *show_folder = g_path_get_dirname(path);
    g_autofree char *folder = font_folder_find(show_folder);
    loader->font_folder = folder ? paths_note(loader, folder) : NULL;
    const GPtrArray *names = folder ? paths_list(loader, folder) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *font = g_build_filename(folder, names->pdata[i], NULL);
        paths_note(loader, font);
    }
}

static void list_files(Loader *loader)
{
    g_autoptr(GPtrArray) pictures = art_loader_list_files(loader->art);
    for (guint i = 0; i < pictures->len; i++)
        paths_note(loader, pictures->pdata[i]);
    loader->show.files =
        arena_adopt(loader->keep, g_hash_table_get_keys_as_array(loader->files, NULL), g_free);
}

void compile_finish(Loader *loader, const char *path)
{
    Show *show = &loader->show;
    if (catalog_count(&loader->scenes) == 0 && loader->mistake_count == 0)
        loader_fail(loader, (Origin){path, 1},
                    "a show needs a scene, like scenes = { hello = { layers = ({ sprite = "
                    "\"picture.png\"; }); }; };");
    if (loader->start)
        read_scene_name(loader, loader->start, NULL, &show->start);
    art_loader_free(loader->art);
    loader->art = art_loader_new((uint64_t)show->stage.art_megabytes << 20);
    find_fonts(loader, path);
    g_autofree char *folder = g_path_get_dirname(path);
    art_loader_set_show_folder(loader->art, folder);
    art_painter_set_scale(loader_painter(loader), (ArtScale){1, 1, show->stage.smooth});
    read_tables(loader);
    read_hours(loader);
    read_pools(loader);
    read_named_sprites(loader);
    read_named_actors(loader);
    read_scenes(loader);
    read_sounds(loader);
    cast_named_actors(loader);
    formulas_finish(loader);
    references_check(loader);
    tables_check(loader);
    if (loader->cast_size <= LIMIT_CAST_SIZE)
        loops_check(loader);
    live_files_finish(loader, folder);
    hit_masks_make(loader);
    if (loader->mistake_count == 0)
        prize_reach_find(loader);
    list_counters(loader);
    list_files(loader);
    show->flaws = loader->flaws;
}
