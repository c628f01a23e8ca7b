#include <stdlib.h>

#include "cli/command.h"
#include "daemon/daemon.h"
#include "daemon/request.h"
#include "input/input.h"
#include "store/store.h"

static int run(const DaemonOptions *options)
{
    g_autoptr(GError) error = NULL;
    return daemon_run(options, &error) ? EXIT_SUCCESS : command_fail(error);
}

int command_run(int argc, char **argv)
{
    daemon_block_signals();
    g_autofree char *display = NULL, *state = NULL, *socket = NULL;
    g_auto(PlayOptions) play = {0};
    const GOptionEntry entries[] = {
        {"display", 0, 0, G_OPTION_ARG_STRING, &display,
         "auto (the default), drm, fbdev or headless", "KIND"},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &state,
         "Keep prizes, scores and calibration here (default: " STORE_DEFAULT_FOLDER ")", "DIR"},
        {"socket", 0, 0, G_OPTION_ARG_FILENAME, &socket,
         "Listen for \"diorama ctl\" here (default: " DEFAULT_SOCKET ")", "PATH"},
        {0},
    };
    const Usage usage = {
        .parameters = "[CONFIG]",
        .summary = "Plays a show on the screen until it is stopped.",
        .examples = "  diorama run my-show/diorama.conf --rotate 90\n"
                    "  diorama run my-show/diorama.conf --display headless --state state "
                    "--socket show.sock\n",
        .entries = entries,
        .play = &play,
        .max_arguments = 1,
    };
    if (!command_parse(&usage, &argc, &argv))
        return EXIT_USAGE;
    DisplayKind kind;
    g_autoptr(GError) error = NULL;
    if (!display_kind_parse(display ?: "auto", &kind, &error))
        return command_misuse("%s", error->message);
    if (play.size.width && kind != DISPLAY_HEADLESS)
        return command_misuse("--size is for --display headless; a real screen's size is chosen "
                              "by display.mode in the show");

    return run(&(DaemonOptions){
        .config = argc > 1 ? argv[1] : DEFAULT_CONFIG,
        .socket = socket,
        .input_folder = INPUT_FOLDER,
        .state_dir = state ?: store_default_folder(),
        .display = {.kind = kind,
                    .size = play.size,
                    .rotation_given = play.rotation_given,
                    .rotation = play.rotation},
        .player = {.scene = play.scene,
                   .seed = play.seed_given ? play.seed
                                           : (uint64_t)g_random_int() << 32 | g_random_int(),
                   .threads = play.threads},
    });
}
