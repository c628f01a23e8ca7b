#include "preview/draft.h"

#include <stdio.h>

#include "base/clock.h"

#define MAX_MISTAKES_SHOWN 8

static void set_mistakes(Draft *draft, const Problems *problems)
{
    char *text = problems_join(problems, MAX_MISTAKES_SHOWN);
    if (g_strcmp0(text, draft->mistakes) != 0)
        problems_print(problems);
    g_free(draft->mistakes);
    draft->mistakes = text;
}

/* The drop-in folder counts before it exists, too. */
static void watch_show(Draft *draft)
{
    g_autofree char *drop_ins = g_strconcat(draft->config, ".d", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)draft->show->files);
    g_strv_builder_add(builder, drop_ins);
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    watch_set_paths(&draft->watch, (const char *const *)paths);
}

/*
 * A broken show cannot say which files it wants, such as a picture that is still to be drawn. So it
 * is also tried again from time to time, seldom enough that the window stays lively.
 */
static bool load(Draft *draft)
{
    const int64_t start_usec = g_get_monotonic_time();
    g_autoptr(Problems) problems = problems_new();
    watch_mark(&draft->watch);
    Show *show = show_load(draft->config, problems);
    if (!show) {
        const int64_t now_usec = g_get_monotonic_time();
        draft->retry_usec = now_usec + MAX(USEC_PER_SEC / 2, 10 * (now_usec - start_usec));
        set_mistakes(draft, problems);
        return false;
    }
    g_clear_pointer(&draft->show, show_unref);
    draft->show = show;
    draft->retry_usec = USEC_NEVER;
    watch_show(draft);
    return true;
}

void draft_init(Draft *draft, const char *config, const PlayOptions *options)
{
    *draft = (Draft){.config = config, .options = options, .sound = sound_player_new()};
    watch_set_paths(&draft->watch, (const char *[]){config, NULL});
    load(draft);
}

void draft_finish(Draft *draft)
{
    player_free(draft->player);
    store_client_free(draft->store);
    sound_player_free(draft->sound);
    g_clear_pointer(&draft->show, show_unref);
    watch_finish(&draft->watch);
    g_free(draft->mistakes);
}

bool draft_follow_files(Draft *draft)
{
    const int64_t now_usec = g_get_monotonic_time();
    return (watch_changed(&draft->watch, now_usec) || now_usec >= draft->retry_usec) && load(draft);
}

static void start_player(Draft *draft, BakedShow *baked, int64_t show_usec, Problems *problems)
{
    const PlayOptions *play = draft->options;
    player_free(draft->player);
    store_client_free(draft->store);
    draft->store = store_client_new(&(StoreClientOptions){0});
    const PlayerOptions options = {
        .scene = play->scene,
        .seed = play->seed_given ? play->seed : g_random_int(),
        .threads = play->threads,
        .store = draft->store,
        .sound = draft->sound,
        .has_own_clock = true,
    };
    g_autoptr(GError) error = NULL;
    draft->player = player_new(baked, &options, show_usec, &error);
    if (!draft->player)
        problems_add(problems, (Origin){0}, "%s", error->message);
}

void draft_stage(Draft *draft, Size size, bool restart, int64_t show_usec)
{
    if (!draft->show)
        return;
    /* The show's own `rotate` is for how its screen is mounted, which a window never needs. */
    const Panel panel = {size, draft->options->rotation};
    g_autoptr(Problems) problems = problems_new();
    BakedShow *baked = baked_show_new(draft->show, panel, problems);
    const bool is_new =
        !draft->player || baked_show_show(player_baked_show(draft->player)) != draft->show;
    if (baked && is_new && !baked_show_prove(baked, problems))
        g_clear_pointer(&baked, baked_show_free);
    if (baked && draft->player && !restart)
        baked_show_free(player_adopt(draft->player, baked, show_usec));
    else if (baked)
        start_player(draft, baked, show_usec, problems);

    const bool files_are_broken = draft->retry_usec != USEC_NEVER;
    if (!files_are_broken)
        set_mistakes(draft, problems);
}
