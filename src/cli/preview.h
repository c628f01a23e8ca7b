/* The command line that `diorama preview` and the program behind it share. */
#pragma once

#include "cli/command.h"

/* As command_parse. */
bool preview_parse(PlayOptions *options, int *argc, char ***argv);
