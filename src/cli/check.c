/* diorama check: loads a show as `run` would, and reports every mistake. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"

static void print_count(const char *before, int count, const char *noun)
{
    printf("%s%d %s%s", before, count, noun, count == 1 ? "" : "s");
}

int command_check(int argc, char **argv)
{
    g_auto(PlayOptions) screen = {0};
    const Usage usage = {
        .parameters = "[CONFIG]",
        .summary = "Loads a show, its .d folder and its art, and reports every mistake.\n"
                   "CONFIG defaults to " DEFAULT_CONFIG ".",
        .examples = "  diorama check\n"
                    "  diorama check my-show/diorama.conf --size 1920x1080\n",
        .play = &screen,
        .only_screen = true,
        .max_arguments = 1,
    };
    if (!command_parse(&usage, &argc, &argv))
        return EXIT_USAGE;

    const char *config = argc > 1 ? argv[1] : DEFAULT_CONFIG;
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_check(config, problems);
    g_autoptr(BakedShow) baked =
        show ? baked_show_new(show, play_options_panel(&screen, show), problems) : NULL;
    art_cache_use_all_cores();
    if (!baked || !baked_show_prove(baked, problems)) {
        problems_print(problems);
        return EXIT_FAILURE;
    }
    printf("%s: OK", config);
    print_count(" (", show->scene_count, "scene");
    print_count(", ", show->sprite_count, "sprite");
    puts(")");
    return EXIT_SUCCESS;
}
