/*
 * Brings the world up to the caller's time. A live show that cannot keep up gives way by degrees:
 * it leaves out steps, then lets show time slip, and at last loses some of what it has spawned. A
 * rehearsal does none of that, so that a seed gives one show on any machine.
 */
#include <time.h>

#include "base/clock.h"
#include "base/log.h"
#include "player/internal.h"
#include "player/local_clock.h"

#define MAX_CATCH_UP_USEC (250 * USEC_PER_MSEC)
/* Frames are laid out a little ahead of the clock, and touches arrive a little behind it. */
#define CLOCK_SLACK_USEC (100 * USEC_PER_MSEC)
/* Of work on the simulation for one frame, looked at after each slice of show time. */
#define WORK_BUDGET_USEC (50 * USEC_PER_MSEC)
#define SLICE_USEC (USEC_PER_SEC / WORLD_STEPS_PER_SECOND)
/* A frame that takes more work than this, with its drawing, has far too many objects. */
#define MAX_FRAME_WORK_USEC (250 * USEC_PER_MSEC)

static void advance_to(Player *player, int64_t show_usec, int64_t now_usec)
{
    do
        player_poll(player, now_usec);
    while (!world_advance(player->world, show_usec));
}

/* Returns whether it got there. */
static bool advance_within_budget(Player *player, int64_t now_usec)
{
    const int64_t goal_usec = now_usec - player->epoch_usec;
    const int64_t start_usec = thread_work_usec();
    int64_t reached_usec = world_status(player->world).time_usec;
    int64_t work_usec = 0;
    while (reached_usec < goal_usec && work_usec < WORK_BUDGET_USEC) {
        reached_usec = MIN(reached_usec + SLICE_USEC, goal_usec);
        advance_to(player, reached_usec, now_usec);
        work_usec = thread_work_usec() - start_usec;
    }
    player->work_usec += work_usec;
    return reached_usec >= goal_usec;
}

/* Aims well under the limit, so that it need not be done again and again. */
static void thin_out_if_crawling(Player *player)
{
    if (player->work_usec > MAX_FRAME_WORK_USEC)
        world_thin_out(player->world, (double)WORK_BUDGET_USEC / (double)player->work_usec);
    player->work_usec = 0;
}

/* Show time slips, so that it goes on from where it is. */
static void hold_time(Player *player, int64_t now_usec)
{
    player->epoch_usec = MAX(player->epoch_usec, now_usec - world_status(player->world).time_usec);
}

/* Sleeping until a frame is due is no stall; only what comes after that is. */
static void keep_up(Player *player, int64_t now_usec)
{
    const int64_t awake_usec = MAX(player->due_usec, world_status(player->world).time_usec);
    player->epoch_usec = MAX(player->epoch_usec, now_usec - awake_usec - MAX_CATCH_UP_USEC);
    thin_out_if_crawling(player);
    advance_to(player, MIN(awake_usec, now_usec - player->epoch_usec), now_usec);
    player->overloaded = !advance_within_budget(player, now_usec);
    if (!player->overloaded)
        return;
    if (player->overloaded_frames++ == 0)
        log_warning("scene \"%s\" has too much going on to keep up, with %d objects",
                    player_scene(player)->name, player_object_count(player));
    thin_out_if_crawling(player);
    /* Without its steps the show may yet keep time, so that its rounds end and it recovers. */
    world_skip_steps(player->world, now_usec - player->epoch_usec);
    if (!advance_within_budget(player, now_usec))
        hold_time(player, now_usec);
}

/* Show time slips, and the clock gets set. */
static void follow_clock(Player *player)
{
    if (player->options.rehearsal || !baked_show_show(player->baked)->reads_clock)
        return;
    const int64_t clock_usec = local_clock_now_usec() - world_status(player->world).time_usec;
    if (ABS(clock_usec - player->clock_usec) > CLOCK_SLACK_USEC)
        world_set_clock(player->world, player->clock_usec = clock_usec);
}

void player_catch_up(Player *player, int64_t now_usec)
{
    const bool held = player->paused || player->waiting_since_usec;
    if (held)
        hold_time(player, now_usec);
    if (held || player->options.rehearsal)
        advance_to(player, now_usec - player->epoch_usec, now_usec);
    else
        keep_up(player, now_usec);
    follow_clock(player);
}

void player_set_paused(Player *player, bool paused, int64_t now_usec)
{
    if (player->paused)
        hold_time(player, now_usec);
    player->paused = paused;
    player_tell_soundtracks(player);
    if (paused && player->options.store)
        store_client_set_lit(player->options.store, false);
}
