/* The console is a separate program, so that the daemon has nothing to do with the network. */
#include "cli/console.h"

#include "cli/command.h"
#include "daemon/request.h"

bool console_parse(ConsoleOptions *options, int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"listen", 0, 0, G_OPTION_ARG_STRING, &options->listen,
         "Where to listen (default: " DEFAULT_LISTEN ")", "ADDRESS:PORT"},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &options->state_dir,
         "Where people and drafts are kept (default: " DEFAULT_CONSOLE_STATE ")", "DIR"},
        {"socket", 0, 0, G_OPTION_ARG_FILENAME, &options->socket,
         "The daemon's socket (default: " DEFAULT_SOCKET ")", "PATH"},
        {"name", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->names,
         "Also answer to this host name; may be repeated", "NAME"},
        {"screen", 0, 0, G_OPTION_ARG_NONE, &options->on_screen,
         "With invite: if there is no manager, show the link on the kiosk's screen", NULL},
        {0},
    };
    const Usage usage = {
        .parameters = "[CONFIG | invite]",
        .summary = "Serves the pages that run a kiosk from a phone or a laptop, over HTTPS.\n"
                   "\"invite\" prints a link that signs one browser in as a new manager.",
        .examples = "  sudo diorama console invite\n"
                    "  diorama console my-show/diorama.conf --listen 127.0.0.1:8443 \\\n"
                    "      --state state --socket show.sock\n",
        .entries = entries,
        .max_arguments = 1,
    };
    g_autofree char **words = g_memdup2(argv, sizeof *argv * (argc + 1));
    if (!command_parse(&usage, &argc, &words))
        return false;
    options->invites = argc > 1 && g_ascii_strcasecmp(words[1], "invite") == 0;
    if (options->on_screen && !options->invites) {
        command_misuse("--screen goes with \"diorama console invite\"");
        return false;
    }
    options->config = g_canonicalize_filename(argc > 1 ? words[1] : DEFAULT_CONFIG, NULL);
    options->state_dir = options->state_dir ?: g_strdup(DEFAULT_CONSOLE_STATE);
    options->socket = options->socket ?: g_strdup(DEFAULT_SOCKET);
    return true;
}

void console_options_finish(ConsoleOptions *options)
{
    g_free(options->config);
    g_free(options->state_dir);
    g_free(options->socket);
    g_free(options->listen);
    g_strfreev(options->names);
}

int command_console(int argc, char **argv)
{
    g_auto(ConsoleOptions) options = {0};
    if (!console_parse(&options, argc, argv))
        return EXIT_USAGE;
    return command_hand_over("diorama-console", argv,
                             "the console is not installed. Install the package diorama-console.");
}

int command_publish(int argc G_GNUC_UNUSED, char **argv)
{
    return command_hand_over("diorama-publish", argv,
                             "publishing is the console's. Install the package diorama-console.");
}
