#include "daemon/frames.h"

#include <stdlib.h>

#include "base/alarm.h"

/* A show that cannot be drawn is still stepped this often, or its time would slip. */
#define UNSEEN_STEP_USEC (200 * USEC_PER_MSEC)
/* Longer than the largest show takes to bake for a new screen, on the slowest Pi. */
#define MAX_BAKE_USEC (120 * USEC_PER_SEC)
#define RECENT_FRAMES 512

struct Frames {
    Display *display;
    Player *player;
    Alarm *alarm;
    void (*after_step)(void *data);
    void *data;

    int64_t wanted_usec;  /* when the picture may next differ */
    int64_t stepped_usec; /* when the player last ran */
    int64_t beat_usec;    /* the refresh at which the screen could take a frame after the last */
    int64_t cap_usec;     /* when `stage.fps` allows another */
    int64_t unfit_usec;   /* since when the art has been for another screen, or USEC_NEVER */
    int own_draws;        /* by this player; older buffers hold another's picture */

    bool in_flight;
    int64_t deadline_usec; /* shown after this, the frame in flight is late */

    uint64_t drawn, late;
    int32_t recent_usec[RECENT_FRAMES];
};

bool frames_are_visible(const Frames *frames)
{
    const Panel *panel = display_panel(frames->display);
    return frames->player && panel &&
           panel_equal(*panel, baked_show_panel(player_baked_show(frames->player)));
}

static const Surface *free_surface(const Frames *frames)
{
    return frames_are_visible(frames) ? display_surface(frames->display) : NULL;
}

/* 0 where the screen is the tighter limit. */
static int64_t cap_interval_usec(const Frames *frames)
{
    const float fps = baked_show_show(player_baked_show(frames->player))->stage.fps;
    const int64_t interval_usec = fps > 0 ? usec_from_seconds(1 / fps) : 0;
    return interval_usec > display_period_usec(frames->display) * 21 / 20 ? interval_usec : 0;
}

/* Under a cap, frames start at the refresh nearest to their turn, so that they come evenly. */
static int64_t due_usec(const Frames *frames)
{
    const int64_t period_usec = display_period_usec(frames->display);
    const int64_t wait_usec = cap_interval_usec(frames) ? frames->cap_usec - frames->beat_usec : 0;
    const int64_t refreshes = MAX(0, (wait_usec + period_usec / 2) / period_usec);
    return MAX(frames->wanted_usec, frames->beat_usec + refreshes * period_usec);
}

static int64_t unseen_step_usec(const Frames *frames)
{
    return MAX(player_next_frame_usec(frames->player), frames->stepped_usec + UNSEEN_STEP_USEC);
}

/* A frame begun at a refresh is meant for the next one; any other may fairly miss the first. */
static int64_t deadline_usec(const Frames *frames, int64_t start_usec)
{
    if (frames->own_draws == 0 || display_needs_frame(frames->display))
        return USEC_NEVER;
    const int64_t period_usec = display_period_usec(frames->display);
    const bool on_refresh = (start_usec - frames->beat_usec) % period_usec == 0;
    return start_usec + (on_refresh ? period_usec : 2 * period_usec) + period_usec / 8;
}

static void draw(Frames *frames, Surface surface)
{
    if (surface.age > frames->own_draws)
        surface.age = 0;
    Damage damage;
    player_draw(frames->player, &surface, &damage);
    frames->recent_usec[frames->drawn++ % RECENT_FRAMES] =
        (int32_t)MIN(g_get_monotonic_time() - frames->stepped_usec, INT32_MAX);
    display_present(frames->display, frames->own_draws ? &damage : NULL);
    frames->own_draws = MIN(frames->own_draws + 1, INT16_MAX);
    frames->in_flight = true;
}

static void play_frame(Frames *frames, const Surface *surface, int64_t now_usec)
{
    const int64_t period_usec = display_period_usec(frames->display);
    const int64_t start_usec = due_usec(frames);
    if (now_usec > frames->cap_usec + period_usec)
        frames->cap_usec = now_usec;
    frames->cap_usec += cap_interval_usec(frames);

    frames->stepped_usec = now_usec;
    const bool drawing = player_prepare(frames->player, now_usec) || frames->own_draws == 0 ||
                         display_needs_frame(frames->display);
    if (drawing) {
        frames->deadline_usec = deadline_usec(frames, start_usec);
        frames->beat_usec =
            (now_usec - start_usec > period_usec / 2 ? now_usec : start_usec) + period_usec;
        draw(frames, *surface);
    }
    /* Things may move too slowly to change a pixel. With no flip to wait for, wait as long. */
    frames->wanted_usec =
        MAX(player_next_frame_usec(frames->player), drawing ? now_usec : now_usec + period_usec);
}

static void run(void *data)
{
    Frames *frames = data;
    const int64_t now_usec = g_get_monotonic_time();
    const bool unfit =
        frames->player && display_panel(frames->display) && !frames_are_visible(frames);
    frames->unfit_usec = unfit ? MIN(frames->unfit_usec, now_usec) : USEC_NEVER;
    if (!frames->player)
        return;

    const Surface *surface = free_surface(frames);
    if (surface && now_usec >= due_usec(frames)) {
        play_frame(frames, surface, now_usec);
    } else if (now_usec >= unseen_step_usec(frames)) {
        frames->stepped_usec = now_usec;
        frames->wanted_usec = MIN(frames->wanted_usec, now_usec);
        if (frames_are_visible(frames))
            player_prepare(frames->player, now_usec);
        else
            player_skim(frames->player, now_usec);
    }
    alarm_set(frames->alarm,
              MIN(free_surface(frames) ? due_usec(frames) : USEC_NEVER, unseen_step_usec(frames)));
    if (frames->stepped_usec == now_usec)
        frames->after_step(frames->data);
}

Frames *frames_new(sd_event *loop, Display *display, void (*after_step)(void *data), void *data)
{
    Frames *frames = g_new0(Frames, 1);
    frames->display = display;
    frames->alarm = alarm_new(loop, run, frames);
    frames->after_step = after_step;
    frames->data = data;
    frames->unfit_usec = USEC_NEVER;
    return frames;
}

void frames_free(Frames *frames)
{
    if (!frames)
        return;
    alarm_free(frames->alarm);
    g_free(frames);
}

void frames_set_player(Frames *frames, Player *player)
{
    if (player != frames->player) {
        frames->player = player;
        frames->own_draws = 0;
        frames->cap_usec = 0;
        frames->in_flight = false;
    }
    frames_wake(frames);
}

void frames_wake(Frames *frames)
{
    const int64_t now_usec = g_get_monotonic_time();
    frames->wanted_usec = MIN(frames->wanted_usec, now_usec);
    alarm_set_sooner(frames->alarm, now_usec);
}

void frames_catch_up(Frames *frames)
{
    const int64_t now_usec = g_get_monotonic_time();
    if (!frames->player || now_usec - frames->stepped_usec < UNSEEN_STEP_USEC)
        return;
    player_prepare(frames->player, now_usec);
    frames_wake(frames);
}

int64_t frames_settled_usec(const Frames *frames)
{
    /* One refresh for the frame in flight, and one for the next. */
    return g_get_monotonic_time() + display_period_usec(frames->display) * 17 / 8;
}

void frames_on_shown(Frames *frames, int64_t time_usec)
{
    frames->beat_usec = MAX(frames->beat_usec, time_usec);
    if (!frames->in_flight)
        return;
    frames->in_flight = false;
    const bool late = time_usec > frames->deadline_usec;
    frames->late += late;
    player_presented(frames->player, time_usec, late);
}

void frames_on_ready(Frames *frames)
{
    const int64_t now_usec = g_get_monotonic_time();
    frames->beat_usec = MIN(frames->beat_usec, now_usec);
    if (display_needs_frame(frames->display))
        frames->wanted_usec = MIN(frames->wanted_usec, now_usec);
    run(frames);
}

bool frames_are_stalled(const Frames *frames)
{
    return display_is_stalled(frames->display) ||
           g_get_monotonic_time() - frames->unfit_usec > MAX_BAKE_USEC;
}

static int compare_times(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static json_object *milliseconds(int32_t usec)
{
    char text[16];
    g_snprintf(text, sizeof text, "%.3f", usec / 1000.0);
    return json_object_new_double_s(usec / 1000.0, text);
}

void frames_describe(const Frames *frames, json_object *status)
{
    const size_t count = MAX(1, MIN(frames->drawn, RECENT_FRAMES));
    g_autofree int32_t *sorted = g_memdup2(frames->recent_usec, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_times);
    const size_t median = count / 2, p99 = count * 99 / 100;
    json_object_object_add(status, "frames", json_object_new_uint64(frames->drawn));
    json_object_object_add(status, "late_frames", json_object_new_uint64(frames->late));
    json_object_object_add(status, "frame_ms_median", milliseconds(sorted[median]));
    json_object_object_add(status, "frame_ms_p99", milliseconds(sorted[p99]));
    json_object_object_add(status, "frame_ms_max", milliseconds(sorted[count - 1]));
}
