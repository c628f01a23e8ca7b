/* An object's life: its states, and their timers. */
#include "world/internal.h"

const State *actor_find_state(const Actor *actor, Name name)
{
    for (int i = 0; i < actor->state_count; i++) {
        if (actor->states[i].name == name)
            return &actor->states[i];
    }
    return NULL;
}

Box object_outline(const Object *object, const State *state)
{
    if (!state->sprite && !state->parts)
        return (Box){0};
    const Track *const scaling = &state->tracks[TRACK_SCALE];
    const float scale =
        object->scale *
        (scaling->key_count == 1 && !isnan(scaling->keys[0].value) ? scaling->keys[0].value : 1);
    const Extent whole = state->sprite ? state->sprite->size : state->parts_size;
    const Extent size = {whole.width * scale, whole.height * scale};
    Box outline = {-state->anchor.x * size.width, -state->anchor.y * size.height, size.width,
                   size.height};
    if (state->motion && state->motion->face) {
        const float reach = MAX(-outline.x, outline.x + outline.width);
        outline.x = -reach;
        outline.width = 2 * reach;
    }
    return outline;
}

static void schedule(World *world, const Object *object)
{
    if (object->removed)
        return;
    const State *const state = object->state;
    const int64_t start_usec = object->state_start_usec;
    const int64_t end_usec = start_usec + state->duration_usec;
    const int64_t times[] = {
        cues_next_usec(state->cues, object->next_cue, start_usec),
        every_next_usec(state->every, start_usec, MAX(object->timed_usec, start_usec)),
        /* From timed_usec: one that is due at this very instant survives a change of state. */
        every_next_usec(object->every, object->birth_usec, object->timed_usec),
        end_usec > MAX(object->timed_usec, start_usec) ? end_usec : USEC_NEVER,
    };
    const int64_t next_usec = MIN(MIN(times[0], times[1]), MIN(times[2], times[3]));
    agenda_set(&world->agenda,
               (Appointment){next_usec, object->id, (int)(object - world->objects)});
}

static bool shares_motion(const Actor *actor, const State *state)
{
    for (int i = 0; i < actor->state_count; i++) {
        if (&actor->states[i] != state && actor->states[i].motion == state->motion)
            return true;
    }
    return false;
}

/* A motion runs on through states that inherit it, but restarts with the one state that has it. */
static bool starts_motion(const Object *object, const State *state)
{
    return state->motion &&
           (state->motion != object->written_motion ||
            (state == object->written_state && !shares_motion(object->actor, state)));
}

static void mount(World *world, Object *rider)
{
    if (!rider->parent)
        return;
    if (rider->parent->id == rider->parent_id && !rider->parent->removed) {
        rider->parent->has_riders = true;
    } else {
        rider->parent = NULL;
        object_remove(world, rider);
    }
}

Limits object_limits(const World *world, const Object *object, const State *state,
                     const Motion *motion)
{
    if (!motion->confined)
        return LIMITS_NONE;
    const Box area = motion->in_layer_area ? layer_region(world, object->layer) : motion->area;
    const Box outline = object_outline(object, state);
    return motion->type == MOTION_DRAG ? limits_covering(area, outline)
                                       : limits_inside(area, outline);
}

static void start_motion(World *world, Object *object, const State *state)
{
    Mover *const mover = &object->mover;
    const Motion *const motion = state->motion;
    Point at = mover_place(mover, world->now_usec);
    if (mover->type == MOTION_RIDE && object->parent) {
        Figure carrier;
        object_pose(world, object->parent, &carrier);
        at = carrier.at;
    }
    if (object->state) {
        /* Spin belongs to the motion that it was born with. */
        object->angle = object_angle(object, world->now_usec);
        object->spin = 0;
    }
    world->layers[object->layer].stepped_count +=
        motion_needs_steps(motion->type) - motion_needs_steps(mover->type);
    object->scale = object_scale(object, world->now_usec);
    mover->limits = object_limits(world, object, state, motion);
    if (mover->type == MOTION_DRAG && motion->type != MOTION_DRAG)
        drag_let_go(world, object);
    const bool leftward = mover->mirrored;
    mover_start(mover, motion, at, object->turn, world->now_usec);
    /* One that steers waits until it has looked where it is going. */
    if (motion->type == MOTION_WANDER && !object->spawned &&
        world->scene->layers[object->layer].mind)
        mover_steer(mover, mover->origin, (Point){0, 0}, leftward, world->now_usec);
    if (motion->type == MOTION_RIDE)
        mount(world, object);
    if (motion->type == MOTION_RETURN)
        mover_return(mover, object->home, state->duration_usec);
}

static bool keeps_clip(const State *from, const State *to)
{
    if (from && from != to && from->parts && to->parts)
        return keeps_clip(from->parts, to->parts);
    return from && from != to && from->sprite && to->sprite && from->sprite->loop &&
           to->sprite->loop && from->sprite->clip == to->sprite->clip &&
           from->sprite->video == to->sprite->video;
}

void object_enter_state(World *world, Object *object, const State *written)
{
    const State *const state = settle_state(world, object, written);
    if (starts_motion(object, written)) {
        start_motion(world, object, state);
        object->written_motion = written->motion;
    }
    if (!keeps_clip(object->written_state, written))
        object->clip_start_usec = world->now_usec;
    object->frame_end_usec = INT64_MIN;
    /* Tests that the states inherit run on through them, so that one may lead to a state. */
    if (!object->state || object->state->on_change.items != state->on_change.items ||
        (object->written_state == written && !world->watch.paused))
        object->truths = 0;
    world->layers[object->layer].has_watchers |= state->on_change.count > 0;
    world->layers[object->layer].has_parts |= state->part_count > 0;
    object->state = state;
    object->written_state = written;
    object->state_start_usec = world->now_usec;
    object->next_cue = 0;
    const uint32_t serial = ++object->state_serial;
    const Timers opening_cues = cues_take_due(state->cues, &object->next_cue, 0);
    schedule(world, object);

    watch_note_object(world, object);
    actions_run(world, object, state->on_enter);
    cues_run(world, object, opening_cues);
    if (state->duration_usec == 0 && object->state_serial == serial)
        actions_run(world, object, state->on_end);
}

void object_begin(World *world, Object *object, const State *state, Point at)
{
    mover_init(&object->mover, at, random_next(&world->random));
    object->home = at;
    object->home_scale = object->scale;
    object->timed_usec = world->now_usec;
    object_enter_state(world, object, state);
}

void object_backdate(World *world, Object *object, int64_t age_usec)
{
    /* A state that would be over by now ends at once, so that its end is not skipped. */
    const int64_t state_age_usec = CLAMP(age_usec, 0, MAX(object->state->duration_usec - 1, 0));
    object->birth_usec -= age_usec;
    object->clip_start_usec -= age_usec;
    object->frame_end_usec = INT64_MIN;
    object->state_start_usec -= state_age_usec;
    if (object->mover.type == MOTION_FALL)
        object->mover.start_usec -= age_usec;
    cues_take_due(object->state->cues, &object->next_cue, state_age_usec);
    schedule(world, object);
}

void object_keep_appointment(World *world, Object *object)
{
    const State *const state = object->state;
    const uint32_t serial = object->state_serial;
    const int64_t start_usec = object->state_start_usec;
    const int64_t age_usec = world->now_usec - start_usec;
    object->timed_usec = world->now_usec;

    cues_run(world, object, cues_take_due(state->cues, &object->next_cue, age_usec));
    every_run_due(world, object, state->every, start_usec);
    if (!state->hides_actor_every)
        every_run_due(world, object, object->every, object->birth_usec);
    if (age_usec > 0 && age_usec == state->duration_usec && object->state_serial == serial)
        actions_run(world, object, state->on_end);
    schedule(world, object);
}

void object_spawn(World *world, Object *parent, const Actor *actor, int count)
{
    Figure here;
    object_pose(world, parent, &here);
    for (int i = 0; i < count; i++) {
        Object *const object = object_new(world, actor, parent->layer, true);
        if (!object)
            return;
        object->row = parent->row;
        if (i > 0)
            object->turn = point_from_angle(360.0F * (float)i / (float)count);
        /* A chain of riders is followed each frame, so it is kept short. */
        const int ride_depth =
            actor_has_motion(parent->actor, MOTION_RIDE) ? parent->ride_depth + 1 : 0;
        if (ride_depth < LIMIT_ACTION_DEPTH) {
            object->parent = parent;
            object->parent_id = parent->id;
            object->ride_depth = (uint8_t)ride_depth;
        }
        object_start_counters(world, object);
        object_begin(world, object, &actor->states[actor->start], here.at);
    }
}
