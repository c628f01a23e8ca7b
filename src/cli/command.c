#include "cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"

#define MAX_THREADS 64

void play_options_finish(PlayOptions *options)
{
    g_free(options->scene);
}

static gboolean parse_seed(const char *name, const char *value, void *data, GError **error)
{
    PlayOptions *options = data;
    guint64 seed;
    if (!g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT64, &seed, NULL))
        return error_set(error, "%s takes a whole number, not \"%s\"", name, value);
    options->seed = seed;
    options->seed_given = true;
    return true;
}

static gboolean parse_threads(const char *name, const char *value, void *data, GError **error)
{
    PlayOptions *options = data;
    guint64 threads;
    if (!g_ascii_string_to_unsigned(value, 10, 1, MAX_THREADS, &threads, NULL))
        return error_set(error, "%s takes 1 to %d, not \"%s\"", name, MAX_THREADS, value);
    options->threads = (int)threads;
    return true;
}

static gboolean parse_rotation(const char *name, const char *value, void *data, GError **error)
{
    PlayOptions *options = data;
    guint64 degrees;
    if (!g_ascii_string_to_unsigned(value, 10, 0, 270, &degrees, NULL) || degrees % 90)
        return error_set(error, "%s takes 0, 90, 180 or 270, not \"%s\"", name, value);
    options->rotation = (Rotation)(degrees / 90);
    options->rotation_given = true;
    return true;
}

static gboolean parse_size(const char *name, const char *value, void *data, GError **error)
{
    PlayOptions *options = data;
    g_auto(GStrv) sides = g_strsplit_set(value, "xX", 2);
    guint64 width, height;
    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_unsigned(sides[0], 10, 1, LIMIT_PICTURE_SIDE, &width, NULL) ||
        !g_ascii_string_to_unsigned(sides[1], 10, 1, LIMIT_PICTURE_SIDE, &height, NULL))
        return error_set(error, "%s takes a size like 800x480, up to %d a side, not \"%s\"", name,
                         LIMIT_PICTURE_SIDE, value);
    options->size = (Size){(int)width, (int)height};
    return true;
}

static void add_play_options(GOptionContext *context, PlayOptions *options, bool only_screen)
{
    const GOptionEntry playing[] = {
        {"scene", 0, 0, G_OPTION_ARG_FILENAME, &options->scene, "Start in this scene", "NAME"},
        {"seed", 0, 0, G_OPTION_ARG_CALLBACK, parse_seed, "The same seed gives the same show", "N"},
        {"threads", 0, 0, G_OPTION_ARG_CALLBACK, parse_threads,
         "Draw on this many threads (default: one a core)", "N"},
        {0},
    };
    const GOptionEntry screen[] = {
        {"rotate", 0, 0, G_OPTION_ARG_CALLBACK, parse_rotation,
         "Turn the picture clockwise: 0, 90, 180 or 270", "DEG"},
        {"size", 0, 0, G_OPTION_ARG_CALLBACK, parse_size,
         "The panel's pixels, off a real screen (default: the stage's)", "WxH"},
        {0},
    };
    if (!only_screen)
        g_option_context_add_main_entries(context, playing, NULL);
    g_option_context_add_main_entries(context, screen, NULL);
}

bool command_parse(const Usage *usage, int *argc, char ***argv)
{
    g_autofree char *name = g_strconcat("diorama ", (*argv)[0], NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", usage->examples, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(usage->parameters);
    g_autoptr(GError) error = NULL;
    g_set_prgname(name);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, examples);
    g_option_context_set_main_group(context,
                                    g_option_group_new(NULL, NULL, NULL, usage->play, NULL));
    if (usage->entries)
        g_option_context_add_main_entries(context, usage->entries, NULL);
    if (usage->play)
        add_play_options(context, usage->play, usage->only_screen);

    if (!g_option_context_parse(context, argc, argv, &error))
        command_misuse("%s", error->message);
    else if (*argc - 1 > usage->max_arguments)
        command_misuse("did not expect \"%s\"", (*argv)[usage->max_arguments + 1]);
    else if (*argc - 1 < usage->min_arguments)
        command_misuse("%s needs %s", name, usage->parameters);
    else
        return true;
    return false;
}

int command_fail(const GError *error)
{
    fprintf(stderr, "diorama: %s\n", error->message);
    return EXIT_FAILURE;
}

int command_misuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "diorama: %s\nTry \"%s --help\".\n", message, g_get_prgname());
    return EXIT_USAGE;
}

int command_hand_over(const char *name, char **argv, const char *if_missing)
{
    g_autofree char *program = file_find_program(name);
    g_autoptr(GError) error = NULL;
    argv[0] = program;
    execv(program, argv);
    if (errno == ENOENT)
        error_set(&error, "%s", if_missing);
    else
        error_set(&error, "%s: %s", program, g_strerror(errno));
    return command_fail(error);
}
