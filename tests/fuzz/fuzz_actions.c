/* Any text as an action from outside, and in an actor. Whatever is accepted is then performed. */
#include <stdlib.h>

#include "../show/show_support.h"
#include "world/world.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char show_format[] =
    "counters = { score = 3; best = 0; };\n"
    "sounds = { pop = \"pop.wav\"; };\n"
    "prizes = { lucky = { name = \"nothing\"; }; };\n"
    "actors = { spark = { }; ball = { states = { roll = { on_enter = \"%s\"; }; stop = { }; }; }; "
    "};\n"
    "scenes = { play = { layers = { name = \"balls\"; actor = \"ball\"; }; }; won = { }; };\n";

static void ignore_event(void *data G_GNUC_UNUSED, const Event *event G_GNUC_UNUSED)
{
}

static Show *load_with(const char *action)
{
    g_autoptr(GString) escaped = g_string_new(action);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_autofree char *text = g_strdup_printf(show_format, escaped->str);
    g_autoptr(Problems) problems = problems_new();
    Show *show = show_load_text(show_test_path(), text, problems);
    if ((show == NULL) != (problems->len > 0))
        abort();
    return show;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const WorldOptions options = {.on_event = ignore_event};
    static Show *plain;
    static World *world;
    if (!plain) {
        plain = load_with("emit rolling");
        world = world_new(plain, &options);
    }
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Action) action = show_parse_action(plain, text, &error);
    if ((action == NULL) != (error != NULL))
        abort();
    if (action)
        world_perform(world, action);

    g_autoptr(Show) show = load_with(text);
    if (show)
        world_free(world_new(show, &options));
    return 0;
}
