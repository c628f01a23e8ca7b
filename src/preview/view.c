#include "preview/view.h"

#include "base/clock.h"

#define TIMES_EVERY_USEC (USEC_PER_SEC / 2)

static const char keys[] = "F1\tthese keys\n"
                           "F2\tframe times\n"
                           "F3\thit shapes\n"
                           "F5\tstart again\n"
                           "F6\tpause or play\n"
                           "F7\tstep one frame\n"
                           "F8\tprevious scene\n"
                           "F9\tnext scene";

void view_init(View *view, SDL_Window *window)
{
    *view = (View){
        .window = window,
        .stale = true,
        .mistakes = {.edge = OVERLAY_TOP, .background = 0xeea01818},
        .aids = {.edge = OVERLAY_BOTTOM, .background = 0xcc101018},
    };
}

void view_finish(View *view)
{
    overlay_finish(&view->aids);
    overlay_finish(&view->mistakes);
    picture_free(view->frame);
}

/* Returns whether the frame is a new one. */
static bool size_frame(View *view, Size size)
{
    if (view->frame && view->frame->width == size.width && view->frame->height == size.height)
        return false;
    picture_free(view->frame);
    view->frame = picture_new(size.width, size.height);
    return true;
}

static void draw_frame(View *view, Player *player, int64_t show_usec)
{
    const Size size = baked_show_panel(player_baked_show(player)).size;
    const bool blank = size_frame(view, size) || view->stale;
    const int64_t start_usec = g_get_monotonic_time();
    if (!player_prepare(player, show_usec) && !blank)
        return;
    const Surface surface = {view->frame->pixels, size, size.width * 4, PIXEL_FORMAT_XRGB8888,
                             .age = !blank};
    player_draw(player, &surface, NULL);
    player_presented(player, show_usec, false);

    const int64_t took_usec = g_get_monotonic_time() - start_usec;
    view->times.frames++;
    view->times.total_usec += took_usec;
    view->times.worst_usec = MAX(view->times.worst_usec, took_usec);
    view->stale = true;
}

static void sum_up_times(View *view, const Player *player)
{
    const int64_t now_usec = g_get_monotonic_time();
    const int64_t span_usec = now_usec - view->times.since_usec;
    if (span_usec < TIMES_EVERY_USEC)
        return;
    g_snprintf(view->times.summary, sizeof view->times.summary,
               "%.0f frames a second, %.2f ms each, %.2f ms at worst, %d objects",
               view->times.frames / usec_to_seconds(span_usec),
               (double)view->times.total_usec / MAX(view->times.frames, 1) / USEC_PER_MSEC,
               (double)view->times.worst_usec / USEC_PER_MSEC, player_object_count(player));
    view->times.since_usec = now_usec;
    view->times.frames = view->times.total_usec = view->times.worst_usec = 0;
    view->stale |= view->show_times;
}

static void set_title(View *view, const Draft *draft, bool paused)
{
    g_autofree char *file = g_filename_display_name(draft->config);
    g_autofree char *title =
        g_strdup_printf("%s%s - %s - Diorama (F1 lists the keys)",
                        draft->player ? player_scene(draft->player)->name : "no show",
                        paused ? " (paused)" : "", file);
    if (!g_str_equal(title, SDL_GetWindowTitle(view->window)))
        SDL_SetWindowTitle(view->window, title);
}

static void show_frame(View *view, const Draft *draft)
{
    if (!draft->mistakes && !view->show_hit_shapes && !view->show_keys && !view->show_times) {
        window_show(view->window, view->frame);
        return;
    }
    g_autoptr(Picture) marked = picture_copy(view->frame);
    if (view->show_hit_shapes && draft->player)
        player_mark_hit_shapes(draft->player, marked);
    if (view->show_keys || view->show_times)
        overlay_draw(&view->aids, view->show_keys ? keys : view->times.summary, marked);
    if (draft->mistakes)
        overlay_draw(&view->mistakes, draft->mistakes, marked);
    window_show(view->window, marked);
}

void view_update(View *view, const Draft *draft, int64_t show_usec, bool paused)
{
    if (draft->player) {
        draw_frame(view, draft->player, show_usec);
        sum_up_times(view, draft->player);
    } else {
        view->stale |= size_frame(view, window_size(view->window));
    }
    set_title(view, draft, paused);
    /* Hit shapes move with invisible objects too. */
    if (view->stale || view->show_hit_shapes ||
        (draft->mistakes && g_strcmp0(draft->mistakes, view->mistakes.text) != 0))
        show_frame(view, draft);
    view->stale = false;
}
