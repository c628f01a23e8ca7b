/* An object's motion, clip and tracks, put together as a figure. */
#include "world/seating.h"
#include "world/track.h"

float object_angle(const Object *object, int64_t now_usec)
{
    if (object->spin == 0)
        return object->angle;
    return (float)fmod(object->spin * usec_to_seconds(now_usec - object->birth_usec), 360);
}

float object_scale(const Object *object, int64_t now_usec)
{
    if (object->mover.type != MOTION_RETURN)
        return object->scale;
    return object->home_scale +
           (object->scale - object->home_scale) * (1 - mover_progress(&object->mover, now_usec));
}

int sprite_frame_at(const Sprite *sprite, int64_t now_usec, int64_t start_usec, int64_t *until_usec)
{
    const Clip *const clip = sprite->clip;
    if (clip->frame_count == 1)
        return 0;
    const int last = clip->frame_count - 1;
    int64_t age_usec = now_usec - start_usec;
    if (sprite->loop)
        age_usec %= clip->frames[last].end_usec;
    /* Frames are mostly of one length, so this guess is seldom out. */
    int frame = (int)MIN(age_usec / clip->frames[0].end_usec, last);
    while (frame > 0 && clip->frames[frame - 1].end_usec > age_usec)
        frame--;
    while (frame < last && clip->frames[frame].end_usec <= age_usec)
        frame++;
    if (sprite->loop || frame < last)
        *until_usec = MIN(*until_usec, now_usec + clip->frames[frame].end_usec - age_usec);
    return frame;
}

static void find_frame(Object *object, int64_t now_usec)
{
    const Sprite *const sprite = object->state->sprite;
    object->frame = 0;
    object->frame_end_usec = USEC_NEVER;
    if (sprite && sprite->kind == SPRITE_CLIP && !object->state->tracks[TRACK_FRAME].key_count)
        object->frame =
            sprite_frame_at(sprite, now_usec, object->clip_start_usec, &object->frame_end_usec);
}

/* Returns how long the tracks will hold. */
static int64_t apply_tracks(const Object *object, const Track *tracks, int64_t now_usec,
                            Figure *figure)
{
    const Sprite *const sprite = object->state->sprite;
    const int64_t age_usec = now_usec - object->state_start_usec;
    int64_t steady_usec = USEC_NEVER;

    const float dx = track_value(&tracks[TRACK_DX], 0, age_usec, &steady_usec);
    const float dy = track_value(&tracks[TRACK_DY], 0, age_usec, &steady_usec);
    const Point shift = point_turn((Point){dx, dy}, object->turn);
    figure->at.x += shift.x;
    figure->at.y += shift.y;
    figure->alpha = track_value(&tracks[TRACK_ALPHA], 1, age_usec, &steady_usec);
    figure->angle += track_value(&tracks[TRACK_ANGLE], 0, age_usec, &steady_usec);
    figure->scale *= track_value(&tracks[TRACK_SCALE], 1, age_usec, &steady_usec);
    figure->tint = track_color(&tracks[TRACK_TINT], age_usec, &steady_usec);
    if (tracks[TRACK_FRAME].key_count && sprite && sprite->kind == SPRITE_CLIP) {
        const float frame = track_value(&tracks[TRACK_FRAME], 0, age_usec, &steady_usec);
        figure->frame = (int)CLAMP(frame, 0, (float)(sprite->clip->frame_count - 1));
    } else if (object->state->parts) {
        figure->frame = (int)MAX(track_value(&tracks[TRACK_FRAME], 0, age_usec, &steady_usec), 0);
    }
    return steady_usec;
}

/* Apart, so that objects with no formulas do not pay for its stack. */
G_GNUC_NO_INLINE static int64_t apply_live_tracks(const World *world, Object *object,
                                                  Figure *figure)
{
    Track tracks[TRACK_COUNT];
    Keyframe keys[TRACK_COUNT];
    int64_t until_usec = USEC_NEVER;
    object_settle_live_tracks(world, object, tracks, keys, &until_usec);
    const int64_t steady_usec = apply_tracks(object, tracks, world->now_usec, figure);
    return until_usec >= USEC_NEVER ? steady_usec : MIN(steady_usec, until_usec - world->now_usec);
}

int64_t object_pose(const World *world, Object *object, Figure *figure)
{
    const int64_t now_usec = world->now_usec;
    const State *const state = object->state;
    const Point at = mover_place(&object->mover, now_usec);
    if (now_usec >= object->frame_end_usec)
        find_frame(object, now_usec);
    *figure = (Figure){
        .id = object->id,
        .state = state,
        .at = at,
        .angle = object_angle(object, now_usec),
        .scale = object_scale(object, now_usec),
        .alpha = 1,
        .tint = COLOR_WHITE,
        .frame = object->frame,
        .slot = (uint16_t)(object - world->objects),
        .mirrored = object->mover.mirrored &
                    (state->sprite ? state->sprite->kind == SPRITE_CLIP : state->part_count > 0),
        .draggable = object->mover.type == MOTION_DRAG,
        .scratched = object->scratches && object->scratches->sprite == state_first_sprite(state),
    };
    int64_t until_usec = mover_is_moving(&object->mover, now_usec) || object->spin != 0
                             ? now_usec
                             : object->frame_end_usec;

    if (object->mover.type == MOTION_RIDE && object->parent) {
        Figure carrier;
        const int64_t carrier_usec = object_pose(world, object->parent, &carrier);
        until_usec = MIN(until_usec, carrier_usec);
        figure->at = carrier.at;
    }
    if (state->has_tracks) {
        const int64_t steady_usec = state->has_live_tracks
                                        ? apply_live_tracks(world, object, figure)
                                        : apply_tracks(object, state->tracks, now_usec, figure);
        until_usec = MIN(until_usec, now_usec + steady_usec);
    }
    if (object->fades_in | object->departs) {
        const int64_t faded_usec = seating_fade(world, object, &figure->alpha);
        until_usec = MIN(until_usec, faded_usec);
        figure->departs = object->departs;
    }
    if (G_UNLIKELY(state->has_live_sprite))
        object_pose_live_sprite(world, object, figure, &until_usec);
    return until_usec;
}

int64_t world_clip_start_usec(const World *world, const Figure *figure)
{
    return world->objects[figure->slot].clip_start_usec;
}

Shape object_shape(const World *world, Object *object, Point offset)
{
    Figure figure;
    object_pose(world, object, &figure);
    Shape shape = shape_of(&figure, figure_size(&figure), offset);
    if (!object_is_visible(world, object))
        shape.kind = HIT_NONE;
    return shape;
}
