/* Lets the program link while some commands are still being written. */
#include "cli/command.h"

static int pending(int argc G_GNUC_UNUSED, char **argv)
{
    return command_misuse("\"%s\" is not built yet", argv[0]);
}

int command_bench(int argc, char **argv) __attribute__((weak, alias("pending")));
int command_ctl(int argc, char **argv) __attribute__((weak, alias("pending")));
int command_preview(int argc, char **argv) __attribute__((weak, alias("pending")));
int command_run(int argc, char **argv) __attribute__((weak, alias("pending")));
