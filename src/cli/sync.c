/* Sync is a separate program, so that the daemon has nothing to do with the network. */
#include "cli/sync.h"

#include "cli/command.h"
#include "store/store.h"

#define MAX_NAME_LENGTH 64

static bool is_fit_name(const char *name)
{
    return g_utf8_validate(name, -1, NULL) &&
           g_regex_match_simple("^\\P{Cc}{1," G_STRINGIFY(MAX_NAME_LENGTH) "}\\z", name, 0, 0);
}

bool sync_parse(SyncOptions *options, int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"name", 0, 0, G_OPTION_ARG_FILENAME, &options->name,
         "What reports call this kiosk (default: its host name)", "KIOSK"},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &options->state_dir,
         "The show's state folder (default: " STORE_DEFAULT_FOLDER ")", "DIR"},
        {"database", 0, 0, G_OPTION_ARG_FILENAME, &options->database,
         "The group's PostgreSQL database", "URI"},
        {0},
    };
    const Usage usage = {
        .parameters = "--database URI",
        .summary = "Joins this kiosk to a group that shares prizes, codes and figures.\n"
                   "The password is the file \"password\" in $CREDENTIALS_DIRECTORY.",
        .examples = "  diorama sync --name door --database postgresql://kiosk@office/prizes\n",
        .entries = entries,
    };
    g_autofree char **words = g_memdup2(argv, sizeof *argv * (argc + 1));
    if (!command_parse(&usage, &argc, &words))
        return false;
    if (!options->name || !*g_strstrip(options->name)) {
        g_free(options->name);
        options->name = g_strdup(g_get_host_name());
    }
    options->state_dir = options->state_dir ?: g_strdup(store_default_folder());
    if (!options->database)
        command_misuse("sync needs --database, such as postgresql://USER@HOST/DATABASE");
    else if (!is_fit_name(options->name))
        command_misuse("--name takes one line of up to %d characters", MAX_NAME_LENGTH);
    return options->database && is_fit_name(options->name);
}

void sync_options_finish(SyncOptions *options)
{
    g_free(options->name);
    g_free(options->state_dir);
    g_free(options->database);
}

int command_sync(int argc, char **argv)
{
    g_auto(SyncOptions) options = {0};
    if (!sync_parse(&options, argc, argv))
        return EXIT_USAGE;
    return command_hand_over("diorama-sync", argv,
                             "sync is not installed. Install the package diorama-sync.");
}
