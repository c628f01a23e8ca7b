/* The command line of `diorama console`, which both it and the console's own program read. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define DEFAULT_CONSOLE_STATE "/var/lib/diorama-console"
#define DEFAULT_LISTEN "0.0.0.0:443"

typedef struct {
    bool invites;
    gboolean on_screen;
    char *config, *state_dir, *socket;
    char *listen; /* NULL if it was not given */
    char **names;
} ConsoleOptions;

/* On false it has said why. */
bool console_parse(ConsoleOptions *options, int argc, char **argv);
void console_options_finish(ConsoleOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ConsoleOptions, console_options_finish)
