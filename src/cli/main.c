#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "cli/command.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"new", command_new, "Copy a shipped show with its art, ready to edit"},
    {"preview", command_preview, "Play a show in a desktop window"},
    {"check", command_check, "Report every mistake in a show"},
    {"render", command_render, "Play a show with no screen, to a picture or to JSON"},
    {"bench", command_bench, "Say whether a show holds its frame rate on this machine"},
    {"schema", command_schema, "Describe every key of the language as JSON, for editors"},
    {"run", command_run, "Play a show on the screen"},
    {"publish", command_publish, "Check a show and put it on the screen, keeping the old one"},
    {"ctl", command_ctl, "Talk to the running show"},
    {"prizes", command_prizes, "List, export, redeem and restock prizes"},
    {"console", command_console, "Serve the pages that run a kiosk from a phone"},
    {"sync", command_sync, "Share prizes with other kiosks, through PostgreSQL"},
};

static void print_help(FILE *stream)
{
    fputs("Usage: diorama COMMAND [OPTION...]\n\n"
          "Turns a screen into an animated, playable display.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-9s%s\n", commands[i].name, commands[i].summary);
    fputs("\nExamples:\n"
          "  diorama new rain my-show\n"
          "  diorama preview my-show/diorama.conf\n"
          "  diorama render --help\n",
          stream);
}

int main(int argc, char **argv)
{
    /* Only the character set: numbers in files and JSON always have a decimal point. */
    setlocale(LC_CTYPE, "C.UTF-8");
    g_set_prgname("diorama");
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("diorama " PACKAGE_VERSION);
        return EXIT_SUCCESS;
    }

    Nearest nearest = {.typed = argv[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_ascii_strcasecmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
        nearest_offer(&nearest, commands[i].name);
    }
    if (nearest.best)
        return command_misuse("there is no command \"%s\"; did you mean \"%s\"?", argv[1],
                              nearest.best);
    return command_misuse("there is no command \"%s\"", argv[1]);
}
