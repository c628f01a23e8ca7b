#include "daemon/frames.h"

#include <stdlib.h>

#include "base/clock.h"

/* A show that cannot be drawn is still stepped this often, or its time would slip. */
#define UNSEEN_STEP_USEC (200 * USEC_PER_MSEC)
/* Longer than the largest show takes to bake for a new screen, on the slowest Pi. */
#define MAX_BAKE_USEC (120 * USEC_PER_SEC)
/* Frames this slow, one after another for so long, are no longer a show. */
#define CRAWL_FRAME_USEC USEC_PER_SEC
#define MAX_CRAWL_USEC (10 * USEC_PER_SEC)
/* After a frame this slow the loop is left free for a while, as a request takes several turns. */
#define SLOW_FRAME_USEC (100 * USEC_PER_MSEC)
#define REST_USEC (10 * USEC_PER_MSEC)
/* Frames start late for this long after a finger has moved. */
#define DRAG_USEC (250 * USEC_PER_MSEC)
/* A late start leaves time for the slowest of this many frames, and half as much again. */
#define TELLING_FRAMES 64
/* It also leaves this for waking and presenting. A miss adds to it, for a minute or so. */
#define MARGIN_USEC 2000
#define MARGIN_FOR_MISS_USEC 2000
#define MARGIN_REGAINED_USEC 1 /* by each frame that is on time */
#define RECENT_COUNT 512
#define MAX_TOUCHES_A_FRAME 64

/* The latest of some lengths of time. */
typedef struct {
    uint64_t count; /* ever */
    int32_t usec[RECENT_COUNT];
} Recent;

/* When touches happened. */
typedef struct {
    int count;
    int64_t usec[MAX_TOUCHES_A_FRAME];
} TouchTimes;

struct Frames {
    Player *player;

    int64_t wanted_usec;  /* when the picture may next differ */
    int64_t stepped_usec; /* when the player last ran */
    int64_t beat_usec;    /* the refresh at which the screen could take a frame after the last */
    int64_t cap_usec;     /* when `stage.fps` allows another */
    int64_t unfit_usec;   /* since when the art has been for another screen, or USEC_NEVER */
    int64_t crawl_usec;   /* spent in slow frames since the last quick one, or rest */
    int64_t rested_usec;  /* nothing is due before this */
    int own_draws;        /* by this player; older buffers hold another's picture */

    bool in_flight;
    int64_t deadline_usec; /* shown after this, the frame in flight is late */

    int64_t drag_end_usec; /* a finger counts as moving until then */
    int64_t extra_margin_usec;
    bool started_late; /* the frame in flight, on purpose */
    TouchTimes undrawn_touches, touches_in_flight;

    uint64_t late;
    Recent costs;      /* of the frames drawn */
    Recent touch_lags; /* from a touch to the flip that showed it */
};

static void recent_add(Recent *recent, int64_t usec)
{
    recent->usec[recent->count++ % RECENT_COUNT] = (int32_t)CLAMP(usec, 0, INT32_MAX);
}

static int64_t recent_longest(const Recent *recent, unsigned count)
{
    int32_t longest = 0;
    for (uint64_t i = recent->count - MIN(recent->count, count); i < recent->count; i++)
        longest = MAX(longest, recent->usec[i % RECENT_COUNT]);
    return longest;
}

static bool fits(const Frames *frames, const FrameTarget *target)
{
    return target->panel &&
           panel_equal(*target->panel, baked_show_panel(player_baked_show(frames->player)));
}

static bool can_draw(const Frames *frames, const FrameTarget *target)
{
    return target->surface && fits(frames, target);
}

/* 0 where the screen is the tighter limit. */
static int64_t cap_interval_usec(const Frames *frames, int64_t period_usec)
{
    const float fps = baked_show_show(player_baked_show(frames->player))->stage.fps;
    const int64_t interval_usec = fps > 0 ? usec_from_seconds(1 / fps) : 0;
    return interval_usec > period_usec * 21 / 20 ? interval_usec : 0;
}

/* How long after a refresh the frame for the next one begins. */
static int64_t delay_usec(const Frames *frames, const FrameTarget *target)
{
    if (!target->has_refresh || frames->beat_usec >= frames->drag_end_usec || !frames->own_draws)
        return 0;
    const int64_t needed_usec = recent_longest(&frames->costs, TELLING_FRAMES) * 3 / 2 +
                                MARGIN_USEC + frames->extra_margin_usec;
    return MAX(0, target->period_usec - needed_usec);
}

/* Under a cap, frames start at the refresh nearest to their turn, so that they come evenly. */
static int64_t due_usec(const Frames *frames, const FrameTarget *target)
{
    const int64_t period_usec = target->period_usec;
    const int64_t wait_usec =
        cap_interval_usec(frames, period_usec) ? frames->cap_usec - frames->beat_usec : 0;
    const int64_t refreshes = MAX(0, (wait_usec + period_usec / 2) / period_usec);
    return MAX(frames->wanted_usec,
               frames->beat_usec + refreshes * period_usec + delay_usec(frames, target));
}

static int64_t unseen_step_usec(const Frames *frames)
{
    return MAX(player_next_frame_usec(frames->player), frames->stepped_usec + UNSEEN_STEP_USEC);
}

/* A frame begun at a refresh is meant for the next one; any other may fairly miss the first. */
static int64_t deadline_usec(const Frames *frames, int64_t period_usec, int64_t start_usec)
{
    const bool on_refresh = (start_usec - frames->beat_usec) % period_usec == 0;
    return start_usec + (on_refresh ? period_usec : 2 * period_usec) + period_usec / 8;
}

static void draw(Frames *frames, Surface surface, Damage *damage)
{
    if (surface.age > frames->own_draws)
        surface.age = 0;
    player_draw(frames->player, &surface, damage);
    if (frames->own_draws == 0)
        *damage = (Damage){1, {{0, 0, surface.size.width, surface.size.height}}};
    frames->own_draws = MIN(frames->own_draws + 1, INT16_MAX);
    frames->in_flight = true;
}

static FrameOutcome play_frame(Frames *frames, const FrameTarget *target, int64_t now_usec,
                               Damage *damage)
{
    const int64_t period_usec = target->period_usec;
    /* The beat and the cap go by when the frame would have begun with no delay. */
    const int64_t delayed_usec = delay_usec(frames, target);
    const int64_t start_usec = due_usec(frames, target) - delayed_usec;
    const int64_t begun_usec = now_usec - delayed_usec;
    if (begun_usec > frames->cap_usec + period_usec)
        frames->cap_usec = begun_usec;
    frames->cap_usec += cap_interval_usec(frames, period_usec);

    frames->stepped_usec = now_usec;
    const bool is_first = frames->own_draws == 0 || target->is_blank;
    const bool drawing = player_prepare(frames->player, now_usec) || is_first;
    if (drawing) {
        frames->deadline_usec =
            is_first ? USEC_NEVER : deadline_usec(frames, period_usec, start_usec);
        frames->beat_usec =
            (begun_usec - start_usec > period_usec / 2 ? begun_usec : start_usec) + period_usec;
        frames->started_late = delayed_usec > 0;
        frames->touches_in_flight = frames->undrawn_touches;
        draw(frames, *target->surface, damage);
    }
    frames->undrawn_touches.count = 0;
    /* Things may move too slowly to change a pixel. With no flip to wait for, wait as long. */
    frames->wanted_usec =
        MAX(player_next_frame_usec(frames->player), drawing ? now_usec : now_usec + period_usec);
    return drawing ? FRAME_DRAWN : FRAME_STEPPED;
}

FrameOutcome frames_run(Frames *frames, const FrameTarget *target, int64_t now_usec, Damage *damage)
{
    const bool unfit = frames->player && target->panel && !fits(frames, target);
    frames->unfit_usec = unfit ? MIN(frames->unfit_usec, now_usec) : USEC_NEVER;
    if (!frames->player || now_usec < frames->rested_usec)
        return FRAME_NOT_DUE;
    if (target->is_blank && target->surface)
        frames_wake(frames, now_usec);
    if (can_draw(frames, target) && now_usec >= due_usec(frames, target))
        return play_frame(frames, target, now_usec, damage);
    if (now_usec < unseen_step_usec(frames))
        return FRAME_NOT_DUE;

    frames->stepped_usec = now_usec;
    frames_wake(frames, now_usec);
    if (fits(frames, target))
        player_prepare(frames->player, now_usec);
    else
        player_skim(frames->player, now_usec);
    return FRAME_STEPPED;
}

void frames_note_done(Frames *frames, FrameOutcome outcome, int64_t now_usec)
{
    const int64_t cost_usec = now_usec - frames->stepped_usec;
    const bool crawls =
        cost_usec > CRAWL_FRAME_USEC && player_next_frame_usec(frames->player) <= now_usec;
    frames->crawl_usec = crawls ? frames->crawl_usec + cost_usec : 0;
    if (cost_usec > SLOW_FRAME_USEC)
        frames->rested_usec = now_usec + REST_USEC;
    if (outcome == FRAME_DRAWN)
        recent_add(&frames->costs, cost_usec);
}

int64_t frames_next_usec(const Frames *frames, const FrameTarget *target)
{
    if (!frames->player)
        return USEC_NEVER;
    const int64_t draw_usec = can_draw(frames, target) ? due_usec(frames, target) : USEC_NEVER;
    const int64_t step_usec = unseen_step_usec(frames);
    return MAX(MIN(draw_usec, step_usec), frames->rested_usec);
}

Frames *frames_new(void)
{
    Frames *frames = g_new0(Frames, 1);
    frames->unfit_usec = USEC_NEVER;
    return frames;
}

void frames_free(Frames *frames)
{
    g_free(frames);
}

void frames_set_player(Frames *frames, Player *player)
{
    if (player == frames->player)
        return;
    frames->player = player;
    frames->own_draws = 0;
    frames->cap_usec = frames->crawl_usec = 0;
    frames->in_flight = false;
}

void frames_wake(Frames *frames, int64_t now_usec)
{
    frames->wanted_usec = MIN(frames->wanted_usec, now_usec);
}

void frames_note_touch(Frames *frames, const Touch *touch)
{
    /* Landing and lifting run actions, so the frame after them may cost anything. */
    frames->drag_end_usec = touch->phase == TOUCH_MOVE ? touch->time_usec + DRAG_USEC : 0;
    TouchTimes *const touches = &frames->undrawn_touches;
    if (touches->count < MAX_TOUCHES_A_FRAME)
        touches->usec[touches->count++] = touch->time_usec;
}

void frames_note_shown(Frames *frames, int64_t time_usec)
{
    frames->beat_usec = MAX(frames->beat_usec, time_usec);
    if (!frames->in_flight)
        return;
    frames->in_flight = false;
    const bool late = time_usec > frames->deadline_usec;
    frames->late += late;
    if (!late)
        frames->extra_margin_usec = MAX(0, frames->extra_margin_usec - MARGIN_REGAINED_USEC);
    else if (frames->started_late)
        frames->extra_margin_usec += MARGIN_FOR_MISS_USEC;
    for (int i = 0; i < frames->touches_in_flight.count; i++)
        recent_add(&frames->touch_lags, time_usec - frames->touches_in_flight.usec[i]);
    /* A frame that was held back too long is no sign that the show needs less detail. */
    player_presented(frames->player, time_usec, late && !frames->started_late);
}

void frames_note_ready(Frames *frames, int64_t now_usec)
{
    frames->beat_usec = MIN(frames->beat_usec, now_usec);
}

bool frames_are_stalled(const Frames *frames, int64_t now_usec)
{
    return frames->crawl_usec > MAX_CRAWL_USEC || now_usec - frames->unfit_usec > MAX_BAKE_USEC;
}

static int compare_times(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* In milliseconds; 0 if there are none. */
static json_object *percentile(const Recent *recent, size_t percent)
{
    const size_t count = MAX(1, MIN(recent->count, RECENT_COUNT));
    g_autofree int32_t *sorted = g_memdup2(recent->usec, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_times);
    const int32_t usec = sorted[MIN(count * percent / 100, count - 1)];
    char text[16];
    g_snprintf(text, sizeof text, "%.3f", usec / 1000.0);
    return json_object_new_double_s(usec / 1000.0, text);
}

void frames_describe(const Frames *frames, json_object *status)
{
    json_object_object_add(status, "frames", json_object_new_uint64(frames->costs.count));
    json_object_object_add(status, "late_frames", json_object_new_uint64(frames->late));
    json_object_object_add(status, "frame_ms_median", percentile(&frames->costs, 50));
    json_object_object_add(status, "frame_ms_p99", percentile(&frames->costs, 99));
    json_object_object_add(status, "frame_ms_max", percentile(&frames->costs, 100));
    json_object_object_add(status, "touch_ms_median", percentile(&frames->touch_lags, 50));
}
