/* The window is a separate program, so that a kiosk needs no desktop libraries. */
#include "cli/preview.h"

#include <errno.h>
#include <unistd.h>

#include "base/error.h"

#define PROGRAM "diorama-preview"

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

/* In a build folder it lies beside this program. */
static char *find_program(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ?: PKGLIBEXECDIR "/");
    g_autofree char *beside = g_build_filename(folder, PROGRAM, NULL);
    return g_strdup(access(beside, X_OK) == 0 ? beside : PKGLIBEXECDIR "/" PROGRAM);
}

int command_preview(int argc, char **argv)
{
    g_autofree char **arguments = g_memdup2(argv, sizeof *argv * (argc + 1));
    g_auto(PlayOptions) options = {0};
    if (!preview_parse(&options, &argc, &argv))
        return EXIT_USAGE;

    g_autofree char *program = find_program();
    g_autoptr(GError) error = NULL;
    arguments[0] = program;
    execv(program, arguments);
    if (errno == ENOENT)
        error_set(&error,
                  "the preview window is not installed. Install the package diorama-preview, or "
                  "make a picture with \"diorama render CONFIG -o show.png\".");
    else
        error_set(&error, "%s: %s", program, g_strerror(errno));
    return command_fail(error);
}
