/* The program behind `diorama preview`: the window's events and the clock. */
#include <locale.h>

#include "base/clock.h"
#include "base/error.h"
#include "cli/preview.h"
#include "input/line.h"
#include "preview/keyboard.h"
#include "preview/view.h"

#define STEP_USEC (USEC_PER_SEC / 60 + 1)
/* The longest wait, so that saved files and drawn prizes are noticed. */
#define IDLE_USEC (50 * USEC_PER_MSEC)
/* Art is painted again only when the window's edge has come to rest. */
#define RESIZE_REST_USEC (150 * USEC_PER_MSEC)
#define MOUSE_FINGER 1

typedef struct {
    Draft draft;
    View view;
    Line line;
    bool paused, restart, finger_down, quit;
    int64_t show_usec;  /* the player's clock, which stands still while paused */
    int64_t real_usec;  /* when that was last brought up to date */
    int64_t stage_usec; /* when to stage the show again, or USEC_NEVER */
} Preview;

static void advance_clock(Preview *preview)
{
    const int64_t now_usec = g_get_monotonic_time();
    if (!preview->paused)
        preview->show_usec += now_usec - preview->real_usec;
    preview->real_usec = now_usec;
}

/* Time moves on by a frame even while paused, so that a key or a click has its effect. */
static void nudge(Preview *preview)
{
    if (preview->paused)
        preview->show_usec += STEP_USEC;
}

static void set_paused(Preview *preview, bool paused)
{
    preview->paused = paused;
    sound_player_set_muted(preview->draft.sound, paused);
}

static void type(Preview *preview, gunichar character)
{
    const char *line = line_type(&preview->line, character, preview->real_usec);
    if (line && preview->draft.player && !preview->paused)
        player_line(preview->draft.player, line, preview->show_usec);
}

/* The desktop has applied its own layout. */
static void on_text(Preview *preview, const char *text)
{
    for (; *text; text = g_utf8_next_char(text))
        type(preview, g_utf8_get_char(text));
}

static void on_key(Preview *preview, const SDL_KeyboardEvent *event)
{
    const SDL_Keycode key = event->keysym.sym;
    Player *player = preview->draft.player;
    View *view = &preview->view;
    if (event->repeat && key != SDLK_F7)
        return;
    /* These keys send no text, and SDL numbers them by their control characters. */
    if (key == SDLK_RETURN || key == SDLK_TAB || key == SDLK_BACKSPACE || key == SDLK_ESCAPE)
        type(preview, (gunichar)key);
    else if (key == SDLK_KP_ENTER)
        type(preview, SDLK_RETURN);
    const int code = keyboard_linux_code(event->keysym.scancode);
    if (player && code >= 0 && !preview->paused)
        player_key(player, code, preview->show_usec);

    view->stale = true;
    view->show_keys = key == SDLK_F1 && !view->show_keys;
    if (key == SDLK_F2) {
        view->show_times = !view->show_times;
    } else if (key == SDLK_F3) {
        view->show_hit_shapes = !view->show_hit_shapes;
    } else if (key == SDLK_F5) {
        preview->restart = true;
        preview->stage_usec = 0;
    } else if (key == SDLK_F6) {
        set_paused(preview, !preview->paused);
    } else if (key == SDLK_F7) {
        set_paused(preview, true);
        nudge(preview);
    } else if ((key == SDLK_F8 || key == SDLK_F9) && player) {
        player_skip_scene(player, key == SDLK_F8 ? -1 : 1, preview->show_usec);
        nudge(preview);
    } else if (key == SDLK_q && (event->keysym.mod & KMOD_CTRL)) {
        preview->quit = true;
    }
}

static void on_mouse(Preview *preview, TouchPhase phase, int x, int y)
{
    if (!preview->draft.player || preview->finger_down == (phase == TOUCH_DOWN))
        return;
    const Size size = window_size(preview->view.window);
    const Point at = {(CLAMP(x, 0, size.width - 1) + 0.5f) / size.width,
                      (CLAMP(y, 0, size.height - 1) + 0.5f) / size.height};
    player_touch(preview->draft.player, &(Touch){.phase = phase,
                                                 .finger = MOUSE_FINGER,
                                                 .at = at,
                                                 .time_usec = preview->show_usec});
    preview->finger_down = phase != TOUCH_UP;
    if (phase == TOUCH_DOWN)
        nudge(preview);
}

static void on_event(Preview *preview, const SDL_Event *event)
{
    switch (event->type) {
    case SDL_QUIT:
        preview->quit = true;
        break;
    case SDL_WINDOWEVENT:
        preview->view.stale = true;
        if (event->window.event == SDL_WINDOWEVENT_SIZE_CHANGED)
            preview->stage_usec = preview->real_usec + RESIZE_REST_USEC;
        break;
    case SDL_KEYDOWN:
        on_key(preview, &event->key);
        break;
    case SDL_TEXTINPUT:
        on_text(preview, event->text.text);
        break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        if (event->button.button == SDL_BUTTON_LEFT)
            on_mouse(preview, event->button.state ? TOUCH_DOWN : TOUCH_UP, event->button.x,
                     event->button.y);
        break;
    case SDL_MOUSEMOTION:
        on_mouse(preview, TOUCH_MOVE, event->motion.x, event->motion.y);
        break;
    default:
        break;
    }
}

static void stage_when_due(Preview *preview)
{
    Draft *draft = &preview->draft;
    if (draft_follow_files(draft))
        preview->stage_usec = 0;
    if (preview->real_usec < preview->stage_usec ||
        (draft->player && player_engagement(draft->player) == PLAYER_DRAWING_PRIZE &&
         !preview->restart))
        return;
    draft_stage(draft, window_size(preview->view.window), preview->restart, preview->show_usec);
    set_paused(preview, preview->paused);
    preview->stage_usec = USEC_NEVER;
    preview->restart = false;
    preview->view.stale = true;
    /* The show does not run while it loads. */
    preview->real_usec = g_get_monotonic_time();
}

/* Handles events until the next frame is due. */
static void wait_for_frame(Preview *preview)
{
    const Player *player = preview->draft.player;
    const int64_t frame_usec = preview->real_usec;
    const int64_t refresh_usec = window_refresh_usec(preview->view.window);
    const int64_t wanted_usec = player && !preview->paused
                                    ? player_next_frame_usec(player) - preview->show_usec
                                    : IDLE_USEC;
    int64_t due_usec = frame_usec + MAX(refresh_usec, MIN(wanted_usec, IDLE_USEC));
    for (bool more = true; more && !preview->quit;) {
        SDL_Event event;
        more = SDL_WaitEventTimeout(&event,
                                    MAX(0, (due_usec - g_get_monotonic_time()) / USEC_PER_MSEC));
        advance_clock(preview);
        if (more) {
            on_event(preview, &event);
            due_usec = frame_usec + refresh_usec;
        }
    }
}

/* What the panel's pixels come to in a window, which shows a turned screen upright. */
static Size wanted_size(const Draft *draft)
{
    const PlayOptions *options = draft->options;
    if (!draft->show)
        return options->size.width ? options->size : (Size){960, 540};
    const Panel panel = play_options_panel(options, draft->show);
    return options->rotation_given ? panel.size : panel_screen_size(panel);
}

/* A mistake in the show can be mended while the window is open; these cannot. */
static bool check_arguments(const Draft *draft, GError **error)
{
    const char *scene = draft->options->scene;
    if (scene && draft->show && show_find_scene(draft->show, scene) < 0)
        return error_set(error, "%s has no scene \"%s\"", draft->config, scene);
    return true;
}

static int play(Preview *preview)
{
    Draft *draft = &preview->draft;
    g_autoptr(GError) error = NULL;
    if (!g_file_test(draft->config, G_FILE_TEST_IS_REGULAR))
        return EXIT_FAILURE; /* Loading it has said why. */
    if (!check_arguments(draft, &error))
        return command_fail(error);
    g_autoptr(SDL_Window) window =
        window_open(wanted_size(draft), draft->options->size.width > 0, &error);
    if (!window)
        return command_fail(error);

    view_init(&preview->view, window);
    while (!preview->quit) {
        stage_when_due(preview);
        view_update(&preview->view, draft, preview->show_usec, preview->paused);
        wait_for_frame(preview);
    }
    view_finish(&preview->view);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_auto(PlayOptions) options = {0};
    if (!preview_parse(&options, &argc, &argv))
        return EXIT_USAGE;

    Preview preview = {0};
    draft_init(&preview.draft, argc > 1 ? argv[1] : DEFAULT_CONFIG, &options);
    const int status = play(&preview);
    draft_finish(&preview.draft);
    SDL_Quit();
    return status;
}
