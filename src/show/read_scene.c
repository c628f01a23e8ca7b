#include <libevdev/libevdev.h>

#include "show/overlay.h"
#include "show/read_action.h"
#include "show/read_layer.h"
#include "show/sections.h"
#include "show/settle_room.h"
#include "show/values.h"

static bool read_scene_layers(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED,
                              void *field)
{
    return read_layers(loader, node, field);
}

static bool read_music(Loader *loader, const Node *node, const Key *key, void *field)
{
    return read_name_node(loader, node, key, &node) &&
           (*(int *)field = sound_for_music(loader, node)) >= 0;
}

static int find_key_code(Loader *loader, const Node *member)
{
    g_autofree char *name = g_ascii_strup(member->key, -1);
    const int code = libevdev_event_code_from_name(EV_KEY, name);
    if (code >= 0)
        return code;
    g_autofree char *prefixed = g_strconcat("KEY_", name, NULL);
    Nearest nearest = {.typed = strchr(name, '_') ? name : prefixed};
    for (int known = 1; loader_wants_choices(loader) && known < KEY_MAX; known++) {
        if (libevdev_event_code_get_name(EV_KEY, known))
            nearest_offer(&nearest, libevdev_event_code_get_name(EV_KEY, known));
    }
    loader_fail(loader, member->origin, "unknown key name \"%s\" in \"on_key\"; %s \"%s\"%s",
                member->key, nearest.best ? "did you mean" : "use a Linux name, like",
                nearest.best ?: "KEY_ENTER", nearest.best ? "?" : "");
    return -1;
}

static bool read_key_bindings(Loader *loader, const Node *node, const Key *key, void *field)
{
    Scene *scene = field;
    if (node->type != NODE_GROUP)
        return loader_expected(loader, node,
                               "a group of keys, like { KEY_ENTER = \"scene game\"; }");
    KeyBinding *bindings = ARENA_NEW(loader->keep, KeyBinding, node->count);
    bool bound[KEY_CNT] = {0};
    bool valid = true;
    for (int i = 0; i < node->count; i++) {
        const Node *member = &node->items[i];
        const int code = bindings[i].code = find_key_code(loader, member);
        valid &= read_actions(loader, member, key, &bindings[i].actions) && code >= 0;
        if (code >= 0 && bound[code])
            valid = loader_fail(loader, member->origin,
                                "\"%s\" is the same key as one before it; remove one", member->key);
        if (code >= 0)
            bound[code] = true;
    }
    scene->keys = bindings;
    scene->key_count = node->count;
    return valid;
}

static const Key swipe_key_list[] = {
    {"left", read_actions, FIELD(Swipes, left), .objectless = true,
     ABOUT(ACTIONS, "The finger went to the left")},
    {"right", read_actions, FIELD(Swipes, right), .objectless = true,
     ABOUT(ACTIONS, "It went to the right")},
    {"up", read_actions, FIELD(Swipes, up), .objectless = true, ABOUT(ACTIONS, "It went up")},
    {"down", read_actions, FIELD(Swipes, down), .objectless = true, ABOUT(ACTIONS, "It went down")},
};

const KeyTable swipe_keys = {.name = "swipe", .what = "\"on_swipe\"", KEYS(swipe_key_list)};

static const Key keys[] = {
    {"background", read_color, FIELD(Scene, background),
     .otherwise = "a Tiled map's own, else black", .objectless = true, OR_FORMULA,
     ABOUT(COLOR, "What lies behind the layers")},
    {"layers", read_scene_layers, .table = &layer_keys, .many = AS_LIST,
     ABOUT(GROUP, "The layers, from back to front")},
    {"duration", read_seconds, FIELD(Scene, duration_usec), .cancels = true, .max = LIMIT_SECONDS,
     .unit = "seconds", .otherwise = "for ever", .objectless = true, OR_FORMULA,
     ABOUT(NUMBER, "When `on_end` runs")},
    {"idle", read_seconds, FIELD(Scene, idle_usec), MIN_PERIOD_SECONDS, .cancels = true,
     .max = LIMIT_SECONDS, .unit = "seconds", .otherwise = "the top level's; `()` is never",
     .objectless = true, OR_FORMULA,
     ABOUT(NUMBER, "How long with no finger down and no key pressed until `on_idle` runs")},
    {"transition", read_seconds, FIELD(Scene, transition_usec), .cancels = true,
     .max = LIMIT_SECONDS, .unit = "seconds", .initial = "0", .objectless = true, OR_FORMULA,
     ABOUT(NUMBER, "The cross-fade into this scene. Taps do nothing meanwhile")},
    {"music", read_music, FIELD(Scene, music), .cancels = true, .refers = "sound",
     ABOUT(NAME, "Loops while the scene plays. A path will do too")},
    {"cues", read_cues, FIELD(Scene, cues), .objectless = true, .many = AS_LIST, OR_FORMULA,
     ABOUT(TIMER, "Actions at those times in the scene")},
    {"every", read_every, FIELD(Scene, every), .objectless = true, .many = AS_LIST, OR_FORMULA,
     ABOUT(TIMER, "Actions again and again, 0.01 s apart or more")},
    {"on_enter", read_actions, FIELD(Scene, on_enter), .objectless = true,
     ABOUT(ACTIONS, "When the scene begins, once its layers are there")},
    {"on_end", read_actions, FIELD(Scene, on_end), .objectless = true,
     .otherwise = "the next scene, wrapping round", ABOUT(ACTIONS, "When its time is up")},
    {"on_idle", read_actions, FIELD(Scene, on_idle), .objectless = true,
     .otherwise = "the top level's", ABOUT(ACTIONS, "When nobody is playing")},
    {"on_tap", read_actions, FIELD(Scene, on_tap), .objectless = true,
     ABOUT(ACTIONS, "When a tap hits no object")},
    {"on_swipe", read_subgroup, FIELD(Scene, on_swipe), .cancels = true, .table = &swipe_keys,
     ABOUT(GROUP, "When a finger sweeps across the scene")},
    {"on_change", read_watchers, FIELD(Scene, on_change), .objectless = true, .many = AS_LIST,
     ABOUT(WATCHER, "Actions for each time that the test becomes true, or is true at the start")},
    {"on_line", read_actions, FIELD(Scene, on_line), .objectless = true,
     ABOUT(ACTIONS, "When a keyboard or barcode scanner sends a line, which reads as `line`")},
    {"on_refused", read_actions, FIELD(Scene, on_refused), .objectless = true,
     ABOUT(ACTIONS, "When the key of a `draw POOL once` has drawn before")},
    {"on_key", read_key_bindings, .cancels = true, .objectless = true, .many = BY_NAME,
     .refers = "Linux key name", ABOUT(ACTIONS, "For keyboards and GPIO buttons")},
};

const KeyTable scene_keys = {.name = "scene", .what = "a scene", KEYS(keys)};

/* That of the backmost Tiled map that has one, else black. */
static Color usual_background(const Scene *scene)
{
    for (int i = 0; i < scene->layer_count; i++) {
        if (scene->layers[i].map && tilemap_background(scene->layers[i].map) != COLOR_CLEAR)
            return tilemap_background(scene->layers[i].map);
    }
    return COLOR_BLACK;
}

/* What the top level gives to every scene. Its layers are the overlay. */
static Scene read_common(Loader *loader)
{
    const Action *const go_to_start = arena_copy(
        loader->keep, &(Action){.verb = VERB_SCENE, .index = SCENE_START}, 1, sizeof(Action));
    Scene common = {.idle_usec = USEC_NEVER, .on_idle = {go_to_start, 1}};
    Node *const members = ARENA_NEW(loader->scratch, Node, 2);
    Node group = {NODE_GROUP, .items = members};
    if (loader->idle)
        members[group.count++] = *loader->idle;
    if (loader->on_idle)
        members[group.count++] = *loader->on_idle;
    keys_read(loader, &group, &scene_keys, &common);
    if (loader->overlay)
        read_layers(loader, loader->overlay, &common);
    loader->show.overlay_count = common.layer_count;
    return common;
}

static void read_scene(Loader *loader, const Entry *entry, int next, const Scene *common,
                       Scene *scene)
{
    const Origin origin = (node_get(entry->node, "duration") ?: entry->node)->origin;
    const Action go_on = {VERB_SCENE, next, .origin = origin};
    *scene = (Scene){.name = entry->name,
                     .duration_usec = USEC_NEVER,
                     .idle_usec = USEC_NEVER,
                     .music = -1,
                     .on_end = {arena_copy(loader->keep, &go_on, 1, sizeof go_on), 1},
                     .on_idle = common->on_idle};
    keys_read(loader, entry->node, &scene_keys, scene);
    if (!node_get(entry->node, "background"))
        scene->background = usual_background(scene);
    if (!node_get(entry->node, "idle"))
        scene->idle_usec = common->idle_usec;
    settle_room_add_timers(loader, scene->cues, origin);
    settle_room_add_timers(loader, scene->every, origin);
    overlay_add(loader, common, scene);
}

void read_scenes(Loader *loader)
{
    const int count = catalog_count(&loader->scenes);
    Scene *scenes = ARENA_NEW(loader->keep, Scene, count);
    const Scene common = read_common(loader);
    for (int i = 0; i < count; i++) {
        loader->scene = i;
        read_scene(loader, catalog_entry(&loader->scenes, i), (i + 1) % count, &common, &scenes[i]);
    }
    loader->scene = -1;
    loader->show.scenes = scenes;
    loader->show.scene_count = count;
}
