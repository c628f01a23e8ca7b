/* How an object looks where formulas decide that, and what formulas can ask about its looks. */
#include "world/internal.h"

/* Places that follow places that follow places: each asks twice, for x and for y. */
#define MAX_MEASURING_DEPTH 4

bool object_is_visible(const World *world, Object *object)
{
    return !object->state->visible || world_holds(world, object, object->state->visible, NULL);
}

/* The player works texts out as it draws them; here they count only for when they will change. */
bool state_shows(const World *world, Object *object, const State *state, int64_t *until_usec)
{
    char room[VALUE_NUMBER_BYTES];
    if (state->visible && !world_holds(world, object, state->visible, until_usec))
        return false;
    if (state->sprite && sprite_reads(state->sprite) & READS_TIME)
        world_spell_text(world, object, state->sprite, room, until_usec);
    return true;
}

void object_settle_live_tracks(const World *world, Object *object, Track tracks[TRACK_COUNT],
                               Keyframe keys[TRACK_COUNT], int64_t *until_usec)
{
    object->is_measured = true;
    for (int kind = 0; kind < TRACK_COUNT; kind++) {
        tracks[kind] = object->state->tracks[kind];
        if (!tracks[kind].is_live)
            continue;
        keys[kind] = tracks[kind].keys[0];
        if (kind == TRACK_TINT)
            keys[kind].color = settle_color(world, object, keys[kind].color, until_usec);
        else
            keys[kind].value = settle_float(world, object, keys[kind].value, until_usec);
        tracks[kind].keys = &keys[kind];
    }
    object->is_measured = false;
}

void object_pose_live_sprite(const World *world, Object *object, Figure *figure,
                             int64_t *until_usec)
{
    const State *const state = figure->state;
    const Sprite *const sprite = state->sprite;
    object->is_measured = true;
    if (sprite->kind == SPRITE_BOX) {
        figure->is_live_box = true;
        figure->box_size.width = settle_float(world, object, sprite->box_size.width, until_usec);
        figure->box_size.height = settle_float(world, object, sprite->box_size.height, until_usec);
        figure->box_color = settle_color(world, object, sprite->box.color, until_usec);
        figure->box_outline = settle_color(world, object, sprite->box.outline, until_usec);
    } else {
        figure->tint = color_multiply(figure->tint,
                                      settle_color(world, object, state->live_color, until_usec));
    }
    object->is_measured = false;
}

static Extent measure_sprite(World *world, Object *object, const State *state, int64_t *until_usec)
{
    const Sprite *const sprite = state->sprite;
    if (!sprite)
        return state->parts_size;
    if (sprite->kind == SPRITE_BOX && !object->is_measured) {
        Figure figure = {.state = state};
        object_pose_live_sprite(world, object, &figure, until_usec);
        return figure.box_size;
    }
    if (sprite->kind != SPRITE_TEXT || sprite->size_given || !sprite_is_live(sprite) ||
        !world->measure_text || object->is_measured)
        return sprite->size;
    char room[VALUE_NUMBER_BYTES];
    object->is_measured = true;
    const char *const text = world_spell_text(world, object, sprite, room, until_usec);
    object->is_measured = false;
    return world->measure_text(world->event_data, sprite, text);
}

Box object_measure(World *world, Object *object, bool sized, int64_t *until_usec)
{
    const State *const state = object->entering ?: object->state;
    if (!state || world->measuring_depth == MAX_MEASURING_DEPTH)
        return (Box){0};
    world->measuring_depth++;
    /* A track that asks is told where the object is without its tracks. */
    Figure figure = {.at = mover_place(&object->mover, world->now_usec), .scale = object->scale};
    int64_t pose_usec =
        mover_is_moving(&object->mover, world->now_usec) ? world->now_usec : USEC_NEVER;
    if (!object->entering && !object->is_measured)
        pose_usec = object_pose(world, object, &figure);
    *until_usec = MIN(*until_usec, pose_usec);
    const Extent size = sized ? measure_sprite(world, object, state, until_usec) : (Extent){0};
    world->measuring_depth--;
    return (Box){figure.at.x, figure.at.y, size.width * figure.scale, size.height * figure.scale};
}

bool object_pose_part(const World *world, Object *object, const Figure *whole, const State *part,
                      Figure *figure, int64_t *until_usec)
{
    if (part->is_live && !state_shows(world, object, part, until_usec))
        return false;
    Point shift = point_scale(settle_point(world, object, part->part_at, until_usec), whole->scale);
    shift.x = whole->mirrored ? -shift.x : shift.x;
    if (whole->angle != 0)
        shift = point_turn(shift, point_from_angle(whole->angle));
    const bool is_clip = part->sprite->kind == SPRITE_CLIP;
    *figure = *whole;
    figure->state = part;
    figure->at = (Point){whole->at.x + shift.x, whole->at.y + shift.y};
    figure->mirrored = whole->mirrored && is_clip;
    figure->frame = 0;
    if (part->has_live_sprite)
        object_pose_live_sprite(world, object, figure, until_usec);
    if (is_clip && part->tracks[TRACK_FRAME].key_count)
        figure->frame = MIN(whole->frame, part->sprite->clip->frame_count - 1);
    else if (is_clip)
        figure->frame =
            sprite_frame_at(part->sprite, world->now_usec, object->clip_start_usec, until_usec);
    return true;
}
