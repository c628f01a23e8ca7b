/* Any text as a show. It loads or says why not, and what loads can be played. */
#include <stdlib.h>
#include <string.h>

#include "../show/show_support.h"
#include "base/clock.h"
#include "world/world.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Keeps paths inside the scratch folder. Markup has a quote before a slash too, but then a >. */
static bool may_leave_folder(const char *text)
{
    return g_regex_match_simple("\"/(?!>)|\\.\\.|\\.\"\\s*\"|\\\\[xX]2", text, G_REGEX_RAW, 0);
}

static void ignore_event(void *data G_GNUC_UNUSED, const Event *event G_GNUC_UNUSED)
{
}

static void play(const Show *show, int scene)
{
    g_autoptr(World) world =
        world_new(show, &(WorldOptions){.scene = scene, .on_event = ignore_event});
    world_advance(world, 30 * USEC_PER_MSEC);
    world_snapshot(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    if (!text || may_leave_folder(text))
        return -1;
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load_text(show_test_path(), text, problems);
    if ((show == NULL) != (problems->len > 0))
        abort();
    for (guint i = 0; i < problems->len; i++) {
        if (!g_str_has_prefix(problems->pdata[i], show_test_path()))
            abort();
    }
    if (show)
        play(show, (int)(size % show->scene_count));
    return 0;
}
