/* `diorama render`: plays a show on a virtual clock. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "art/gif_writer.h"
#include "base/clock.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/script.h"
#include "player/local_clock.h"

#define DEFAULT_FPS 60
#define DEFAULT_GIF_FPS 25
#define MAX_FPS 1000
#define JSON_FORMAT (JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE)

typedef struct {
    PlayOptions play;
    char *at, *now, *output, *dump, *events, *touch, *state_dir;
    char **taps, **drags, **lines, **sends;
    double fps;

    int64_t end_usec, clock_usec;
    int64_t watched_from_usec; /* earlier frames count only as what an input lands on */
    Script *script;
    GString *early_events; /* those of the first instant, until their file is open */
    FILE *events_file;
    StoreClient *store;
    Player *player;
    GifWriter *gif;
} Render;

static void render_finish(Render *render)
{
    gif_writer_free(render->gif);
    player_free(render->player);
    store_client_free(render->store);
    script_free(render->script);
    g_string_free(render->early_events, TRUE);
    if (render->events_file && render->events_file != stdout)
        fclose(render->events_file);
    g_strfreev(render->taps);
    g_strfreev(render->drags);
    g_strfreev(render->lines);
    g_strfreev(render->sends);
    g_free(render->at);
    g_free(render->now);
    g_free(render->output);
    g_free(render->dump);
    g_free(render->events);
    g_free(render->touch);
    g_free(render->state_dir);
    play_options_finish(&render->play);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Render, render_finish)

static bool parse_arguments(Render *render, int *argc, char ***argv)
{
    const GOptionEntry entries[] = {
        {"at", 0, 0, G_OPTION_ARG_STRING, &render->at, "When to stop (default: 0)", "SECONDS"},
        {"now", 0, 0, G_OPTION_ARG_STRING, &render->now,
         "The clock at the start (default: the real one)", "\"YYYY-MM-DD HH:MM\""},
        {"fps", 0, 0, G_OPTION_ARG_DOUBLE, &render->fps,
         "Frames a second (default: 60, or 25 for a GIF)", "N"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &render->output,
         "The last frame as a .png, or the whole run as a .gif", "FILE"},
        {"tap", 0, 0, G_OPTION_ARG_STRING_ARRAY, &render->taps,
         "Tap a stage pixel at a time; may be repeated", "T,X,Y"},
        {"drag", 0, 0, G_OPTION_ARG_STRING_ARRAY, &render->drags,
         "Drag a finger between stage pixels; may be repeated", "T,X1,Y1,X2,Y2,SECONDS"},
        {"line", 0, 0, G_OPTION_ARG_STRING_ARRAY, &render->lines,
         "Send a line at a time, as a barcode scanner would; may be repeated", "T,TEXT"},
        {"send", 0, 0, G_OPTION_ARG_STRING_ARRAY, &render->sends,
         "Run an action at a time; may be repeated", "T,ACTION"},
        {"touch", 0, 0, G_OPTION_ARG_FILENAME, &render->touch, "Play an evemu recording", "FILE"},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &render->state_dir,
         "Keep prizes and scores here (default: nowhere)", "DIR"},
        {"dump", 0, 0, G_OPTION_ARG_FILENAME, &render->dump,
         "Write the last frame's objects as JSON; - is standard output", "FILE"},
        {"events", 0, 0, G_OPTION_ARG_FILENAME, &render->events,
         "Write each event as a line of JSON; - is standard output", "FILE"},
        {0},
    };
    const Usage usage = {
        .parameters = "[CONFIG]",
        .summary = "Plays a show with no screen, as fast as it can.",
        .examples = "  diorama render my-show/diorama.conf --at 3 -o frame.png\n"
                    "  diorama render my-show/diorama.conf --at 8 --size 640x360 -o show.gif\n"
                    "  diorama render my-show/diorama.conf --at 2 --tap 1.5,400,300 --events -\n",
        .entries = entries,
        .play = &render->play,
        .max_arguments = 1,
    };
    return command_parse(&usage, argc, argv);
}

static bool has_extension(const char *path, const char *extension)
{
    g_autofree char *lower = path ? g_ascii_strdown(path, -1) : NULL;
    return lower && g_str_has_suffix(lower, extension);
}

static bool add_each(Script *script, bool (*add)(Script *, const char *, GError **), char **texts,
                     GError **error)
{
    for (char **text = texts; text && *text; text++) {
        if (!add(script, *text, error))
            return false;
    }
    return true;
}

static bool check_arguments(Render *render, GError **error)
{
    if (render->at && !script_parse_seconds(render->at, &render->end_usec))
        return error_set(error, "--at takes 0 or more seconds, not \"%s\"", render->at);
    if (render->now && !local_clock_parse(render->now, &render->clock_usec))
        return error_set(error, "--now takes a date and time like \"2027-02-06 14:05\", not \"%s\"",
                         render->now);
    if (render->fps != INFINITY && !(render->fps >= 1 && render->fps <= MAX_FPS))
        return error_set(error, "--fps takes 1 to %d", MAX_FPS);
    if (render->output && !has_extension(render->output, ".png") &&
        !has_extension(render->output, ".gif"))
        return error_set(error, "-o takes a name that ends in .png or .gif, not \"%s\"",
                         render->output);
    return add_each(render->script, script_add_tap, render->taps, error) &&
           add_each(render->script, script_add_drag, render->drags, error) &&
           add_each(render->script, script_add_line, render->lines, error) &&
           add_each(render->script, script_add_action, render->sends, error);
}

static void write_event(void *data, const Event *event)
{
    Render *const render = data;
    json_object *const object = player_describe_event(event);
    const char *const line = json_object_to_json_string_ext(object, JSON_FORMAT);
    if (render->events_file)
        fprintf(render->events_file, "%s\n", line);
    else
        g_string_append_printf(render->early_events, "%s\n", line);
    json_object_put(object);
}

static FILE *open_output(const char *path, GError **error)
{
    FILE *const file = g_str_equal(path, "-") ? stdout : fopen(path, "we");
    if (!file)
        error_set(error, "%s: %s", path, g_strerror(errno));
    return file;
}

static bool close_output(FILE *file, const char *path, GError **error)
{
    const bool failed = ferror(file);
    if ((file == stdout ? fflush(file) : fclose(file)) != 0 || failed)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    return true;
}

static int64_t longest_transition_usec(const Show *show)
{
    int64_t longest_usec = 0;
    for (int i = 0; i < show->scene_count; i++)
        longest_usec = MAX(longest_usec, show->scenes[i].transition_usec);
    return longest_usec;
}

/* No file is touched until the show and the inputs have proved good. */
static bool get_ready(Render *render, GError **error)
{
    const BakedShow *const baked = player_baked_show(render->player);
    const Show *const show = baked_show_show(baked);
    if ((render->touch && !script_add_recording(render->script, render->touch, show, error)) ||
        !script_settle(render->script, show, error))
        return false;

    const bool wants_gif = has_extension(render->output, ".gif");
    /* The last picture may be fading from an earlier one. */
    if (render->fps == INFINITY && !wants_gif)
        render->watched_from_usec = render->end_usec - longest_transition_usec(show);
    if (render->fps == INFINITY)
        render->fps = MIN(wants_gif ? DEFAULT_GIF_FPS : DEFAULT_FPS,
                          show->stage.fps > 0 ? show->stage.fps : DEFAULT_FPS);
    if (wants_gif) {
        render->gif = gif_writer_new(render->output, baked_show_panel(baked).size, error);
        if (!render->gif)
            return false;
    }
    if (render->events) {
        render->events_file = open_output(render->events, error);
        if (!render->events_file)
            return false;
        fputs(render->early_events->str, render->events_file);
    }
    return true;
}

/* An input at the very time of a frame sees that frame, and shows in it. */
static void play_frame(Render *render, int64_t time_usec)
{
    script_play(render->script, render->player, time_usec - 1);
    player_skim(render->player, time_usec);
    if (script_play(render->script, render->player, time_usec))
        player_skim(render->player, time_usec);
}

/* Leaves out frames that change nothing in the results, a second's worth at a time. */
static int64_t next_frame(const Render *render, int64_t frame)
{
    if (player_owes_prize(render->player))
        return frame + 1;
    const int64_t needed_usec = MIN(render->watched_from_usec, script_next_usec(render->script));
    const int64_t frame_before = (int64_t)(usec_to_seconds(needed_usec) * render->fps) - 1;
    return MAX(frame + 1, MIN(frame_before, frame + (int64_t)render->fps));
}

static bool play(Render *render, GError **error)
{
    Progress progress = progress_begin(render->events_file != stdout || !isatty(STDOUT_FILENO));
    bool good = true;
    for (int64_t frame = 0, time_usec = -1; good && time_usec < render->end_usec;
         frame = next_frame(render, frame)) {
        time_usec = MIN(usec_from_seconds((double)frame / render->fps), render->end_usec);
        play_frame(render, time_usec);
        if (render->gif && (time_usec < render->end_usec || frame == 0)) {
            g_autoptr(Picture) picture = player_capture(render->player);
            good = gif_writer_add(render->gif, picture, time_usec, error);
        }
        progress_update(&progress, (double)time_usec / (double)MAX(render->end_usec, 1));
    }
    progress_end(&progress);
    return good;
}

static bool write_dump(const Render *render, GError **error)
{
    FILE *const file = open_output(render->dump, error);
    if (!file)
        return false;
    json_object *const dump = player_dump(render->player);
    fprintf(file, "%s\n", json_object_to_json_string_ext(dump, JSON_FORMAT));
    json_object_put(dump);
    return close_output(file, render->dump, error);
}

static bool write_results(Render *render, GError **error)
{
    if (render->events &&
        !close_output(g_steal_pointer(&render->events_file), render->events, error))
        return false;
    if (render->dump && !write_dump(render, error))
        return false;
    if (render->gif)
        return gif_writer_finish(render->gif, render->end_usec, error);
    g_autoptr(Picture) picture = render->output ? player_capture(render->player) : NULL;
    return !picture || picture_save_png(picture, render->output, error);
}

int command_render(int argc, char **argv)
{
    g_auto(Render) render = {
        .fps = INFINITY, .script = script_new(), .early_events = g_string_new(NULL)};
    g_autoptr(GError) error = NULL;
    if (!parse_arguments(&render, &argc, &argv))
        return EXIT_USAGE;
    if (!check_arguments(&render, &error))
        return command_misuse("%s", error->message);

    render.store = store_client_new(&(StoreClientOptions){
        .state_dir = render.state_dir, .rehearsal = true, .seed = render.play.seed});
    const PlayerOptions options = {.store = render.store,
                                   .clock_usec = render.now ? &render.clock_usec : NULL,
                                   .on_event = render.events ? write_event : NULL,
                                   .event_data = &render};
    render.player = command_rehearse(argc > 1 ? argv[1] : DEFAULT_CONFIG, &render.play, &options);
    if (!render.player)
        return EXIT_FAILURE;
    if (!get_ready(&render, &error) || !play(&render, &error) || !write_results(&render, &error))
        return command_fail(error);
    if (!command_report_faults(render.player, FAULTS_OF_FILES))
        return EXIT_FAILURE;
    command_report_faults(render.player, FAULTS_ALL);
    if (!render.output && !render.dump && !render.events)
        fputs("The show played. To see it, add -o FILE.png, --dump - or --events -.\n", stderr);
    return EXIT_SUCCESS;
}
