#include "show/settle_room.h"

#include "show/bounds.h"

static bool any_deferred(const float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (deferred_in_float(numbers[i]) >= 0)
            return true;
    }
    return false;
}

#define ANY_DEFERRED(...)                                                                          \
    any_deferred((const float[]){__VA_ARGS__}, G_N_ELEMENTS(((const float[]){__VA_ARGS__})))
#define ENDS(range) (range).low, (range).high

static void make_room(Loader *loader, int *most, int count, const char *what, Origin origin)
{
    if (count > LIMIT_SETTLED_ITEMS)
        loader_fail(loader, origin,
                    "there are %d %s here, past the limit of %d for lists with formulas in them; "
                    "use fewer",
                    count, what, LIMIT_SETTLED_ITEMS);
    *most = MAX(*most, count);
}

void settle_room_add_path(Loader *loader, const Path *path, Origin origin)
{
    if (path->settles)
        make_room(loader, &loader->show.settle_room.points, path->point_count, "points", origin);
}

void settle_room_add_timers(Loader *loader, Timers timers, Origin origin)
{
    if (timers.settles)
        make_room(loader, &loader->show.settle_room.timers, timers.count, "times", origin);
}

static bool motion_settles(const Motion *motion)
{
    const Box area = motion->area;
    return motion->path.settles ||
           ANY_DEFERRED(area.x, area.y, area.width, area.height, ENDS(motion->velocity_x),
                        ENDS(motion->velocity_y), ENDS(motion->gravity_x), ENDS(motion->gravity_y),
                        ENDS(motion->speed), ENDS(motion->leg_seconds), ENDS(motion->zoom),
                        motion->drift);
}

void settle_room_add_state(Loader *loader, State *state, Origin origin)
{
    int keyframes = 0;
    for (int kind = 0; kind < TRACK_COUNT; kind++)
        keyframes += state->tracks[kind].settles ? state->tracks[kind].key_count : 0;
    make_room(loader, &loader->show.settle_room.keyframes, keyframes, "steps of tracks", origin);
    settle_room_add_timers(loader, state->cues, origin);
    settle_room_add_timers(loader, state->every, origin);
    if (state->motion)
        settle_room_add_path(loader, &state->motion->path, origin);
    state->settles = keyframes || state->cues.settles || state->every.settles ||
                     deferred_in_usec(state->duration_usec) >= 0 ||
                     (state->motion && motion_settles(state->motion)) ||
                     ANY_DEFERRED(state->hit.radius, state->hit.slop, state->scratch_radius);
    loader->show.settle_room.states |= state->settles;
}
