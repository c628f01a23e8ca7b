/* The subcommands, and the options and steps that they share. */
#pragma once

#include "player/player.h"

#define EXIT_USAGE 2
#define DEFAULT_CONFIG SYSCONFDIR "/diorama/diorama.conf"

/* Each gets the arguments from its own name on, and returns the exit status. */
int command_bench(int argc, char **argv);
int command_check(int argc, char **argv);
int command_console(int argc, char **argv);
int command_ctl(int argc, char **argv);
int command_new(int argc, char **argv);
int command_preview(int argc, char **argv);
int command_prizes(int argc, char **argv);
int command_publish(int argc, char **argv);
int command_render(int argc, char **argv);
int command_run(int argc, char **argv);
int command_schema(int argc, char **argv);
int command_sync(int argc, char **argv);

/* --scene, --seed, --threads, --rotate and --size. Zero means that none was given. */
typedef struct {
    char *scene;
    bool seed_given;
    uint64_t seed;
    int threads;
    bool rotation_given;
    Rotation rotation;
    Size size;
} PlayOptions;

void play_options_finish(PlayOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlayOptions, play_options_finish)

typedef struct {
    const char *parameters; /* such as "[CONFIG]" */
    const char *summary;
    const char *examples;
    const GOptionEntry *entries; /* may be NULL */
    PlayOptions *play;           /* NULL if the command plays nothing */
    bool only_screen;            /* of those options, only --rotate and --size */
    int min_arguments, max_arguments;
} Usage;

/* Leaves the other arguments from argv[1] on. On false it has said why: exit with EXIT_USAGE. */
bool command_parse(const Usage *usage, int *argc, char ***argv);

/* Each prints "diorama: ..." and returns the status to exit with. */
int command_fail(const GError *error);
int command_misuse(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Becomes one of our optional programs. Returns only if it cannot, having said why. */
int command_hand_over(const char *name, char **argv, const char *if_missing);

/* The panel that the options ask for, where there is no real screen. */
Panel play_options_panel(const PlayOptions *options, const Show *show);

/*
 * Loads `config` and starts a rehearsal of it at time 0. `extra` may be NULL, or gives the store
 * and the event handler. On NULL it has said why.
 */
Player *command_rehearse(const char *config, const PlayOptions *options,
                         const PlayerOptions *extra);
/* Prints them, and returns whether there were none. */
bool command_report_faults(Player *player, Faults which);
