/* Starts a show with no screen, for the commands that play one. */
#include "cli/command.h"

Panel play_options_panel(const PlayOptions *options, const Show *show)
{
    const Rotation rotation = options->rotation_given ? options->rotation : show->display.rotation;
    return (Panel){options->size.width ? options->size : size_turn(show->stage.size, rotation),
                   rotation};
}

Player *command_rehearse(const char *config, const PlayOptions *options, const PlayerOptions *extra)
{
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load(config, problems);
    BakedShow *baked =
        show ? baked_show_new(show, play_options_panel(options, show), problems) : NULL;
    if (!baked) {
        problems_print(problems);
        return NULL;
    }

    problems_print(show->flaws);

    PlayerOptions player_options = extra ? *extra : (PlayerOptions){0};
    player_options.scene = options->scene;
    player_options.seed = options->seed;
    player_options.threads = options->threads;
    player_options.rehearsal = true;
    g_autoptr(GError) error = NULL;
    art_cache_use_all_cores();
    Player *player = player_new(baked, &player_options, 0, &error);
    if (!player) {
        command_fail(error);
        return NULL;
    }
    if (!command_report_faults(player, FAULTS_OF_FILES))
        g_clear_pointer(&player, player_free);
    return player;
}

bool command_report_faults(Player *player, Faults which)
{
    g_autoptr(Problems) problems = problems_new();
    player_list_faults(player, which, problems);
    problems_print(problems);
    return problems->len == 0;
}
