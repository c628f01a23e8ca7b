/* The window is a separate program, so that a kiosk needs no desktop libraries. */
#include "cli/preview.h"

bool preview_parse(PlayOptions *options, int *argc, char ***argv)
{
    const Usage usage = {
        .parameters = "[CONFIG]",
        .summary =
            "Plays a show in a desktop window. The mouse is a finger, and saving the show or\n"
            "its art reloads it. F1 lists the keys.",
        .examples = "  diorama preview my-show/diorama.conf\n"
                    "  diorama preview my-show/diorama.conf --scene round --size 800x480\n",
        .play = options,
        .max_arguments = 1,
    };
    return command_parse(&usage, argc, argv);
}

int command_preview(int argc, char **argv)
{
    g_autofree char **arguments = g_memdup2(argv, sizeof *argv * (argc + 1));
    g_auto(PlayOptions) options = {0};
    if (!preview_parse(&options, &argc, &argv))
        return EXIT_USAGE;
    return command_hand_over(
        "diorama-preview", arguments,
        "the preview window is not installed. Install the package diorama-preview, or "
        "make a picture with \"diorama render CONFIG -o show.png\".");
}
