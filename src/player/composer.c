#include "player/composer.h"

#include <string.h>

#include "base/clock.h"

/* One layer's way from its own pixels to the stage and to the screen. */
typedef struct {
    const LayerView *view;
    Point stage_offset;
    Point screen_offset, scale;
    Rotation rotation;
    bool crisp;  /* objects stand on whole stage pixels */
    bool pinned; /* objects stand on whole screen pixels of a map, so they do not shiver on it */
} Placing;

void composer_init(Composer *composer)
{
    *composer = (Composer){.scratch_tiles = scratch_tiles_new()};
    composer->boxes = boxes_new();
    draw_list_init(&composer->list);
    draw_list_init(&composer->outgoing);
}

static void drop_outgoing(Composer *composer)
{
    for (int i = 0; i < composer->outgoing.item_count; i++)
        image_unref(composer->outgoing.items[i].image);
    composer->outgoing.item_count = composer->outgoing.group_count = 0;
    composer->list.fading_out = NULL;
}

static void drop_kept(Composer *composer)
{
    for (int i = 0; composer->list_is_kept && i < composer->list.item_count; i++)
        image_unref(composer->list.items[i].image);
    composer->list_is_kept = false;
}

void composer_finish(Composer *composer)
{
    drop_outgoing(composer);
    drop_kept(composer);
    scratch_tiles_free(composer->scratch_tiles);
    boxes_free(composer->boxes);
    draw_list_finish(&composer->list);
    draw_list_finish(&composer->outgoing);
}

void composer_forget(Composer *composer)
{
    drop_outgoing(composer);
    composer->scene = NULL;
    for (int i = 0; !composer->list_is_kept && i < composer->list.item_count; i++)
        image_ref(composer->list.items[i].image);
    composer->list_is_kept = true;
}

void composer_clear(Composer *composer)
{
    composer_forget(composer);
    drop_kept(composer);
    composer->list.item_count = composer->list.group_count = composer->list.still_group_count = 0;
}

static void keep_for_fading(Composer *composer)
{
    DrawItem *const spare_items = composer->outgoing.items;
    composer->outgoing = composer->list;
    composer->list.items = spare_items;
    composer->list.fading_out = &composer->outgoing;
    for (int i = 0; i < composer->outgoing.item_count; i++)
        image_ref(composer->outgoing.items[i].image);
}

static bool layer_is_still(const Layer *layer)
{
    const Emitter *const emitter = &layer->emitter;
    if (layer->map || layer->world >= 0 || layer->high_detail || emitter->cast_count != 1 ||
        emitter->interval_usec < USEC_NEVER)
        return false;
    const Actor *const actor = emitter->cast[0].actor;
    const State *const state = actor->states;
    const Sprite *const sprite = state->sprite;
    for (int i = 0; i < TRACK_COUNT; i++) {
        if (state->tracks[i].key_count > 1)
            return false;
    }
    return actor->state_count == 1 && !actor->every.count && !actor->collides &&
           !state->on_tap.count && !state->on_enter.count && !state->on_end.count &&
           state->scratch_radius == 0 && !state->is_live && !state->has_live_tracks &&
           !state->has_live_sprite && !state->parts && !state->on_change.count &&
           !state->cues.count && !state->every.count &&
           (!state->motion || state->motion->type == MOTION_STILL) &&
           (!sprite || sprite->kind != SPRITE_CLIP || sprite->clip->frame_count == 1);
}

static void change_scene(Composer *composer, const BakedShow *baked, const Snapshot *snapshot)
{
    const Scene *const old = composer->scene;
    const Scene *const scene = snapshot->scene;
    drop_outgoing(composer);
    drop_kept(composer);
    if (old && snapshot->fade < 1) {
        keep_for_fading(composer);
        composer->outgoing_own_groups = old->layer_count - baked_show_show(baked)->overlay_count;
    }
    composer->scene = scene;
    composer->scene_serial = snapshot->scene_serial;

    DrawList *const list = &composer->list;
    list->stage = baked_show_framing(baked)->visible;
    list->background = snapshot->background | COLOR_BLACK;
    list->smooth = baked_show_show(baked)->stage.smooth;
    list->still_group_count = 0;
    while (list->still_group_count < scene->layer_count &&
           layer_is_still(&scene->layers[list->still_group_count]))
        list->still_group_count++;
}

static Point round_point(Point point)
{
    return (Point){floorf(point.x + 0.5F), floorf(point.y + 0.5F)};
}

static Point scale_point(Point point, Point scale)
{
    return (Point){point.x * scale.x, point.y * scale.y};
}

static Placing place_layer(const BakedShow *baked, const Snapshot *snapshot, int index)
{
    const Framing *const framing = baked_show_framing(baked);
    const Layer *const layer = &snapshot->scene->layers[snapshot->layers[index].layer];
    const bool crisp = !baked_show_show(baked)->stage.smooth;
    LayerView view = snapshot->layers[index];
    if (crisp) {
        view.pin = round_point(view.pin);
        view.camera = round_point(view.camera);
    }
    /* Rounded apart, so that a followed object, rounded like the camera, stays on one pixel. */
    const Point pin = round_point(framing_to_screen(framing, view.pin));
    const Point camera = round_point(scale_point(view.camera, framing->scale));
    return (Placing){
        .view = &snapshot->layers[index],
        .stage_offset = layer_view_offset(&view),
        .screen_offset = {pin.x - camera.x, pin.y - camera.y},
        .scale = framing->scale,
        .rotation = baked_show_panel(baked).rotation,
        .crisp = crisp,
        .pinned = layer->world >= 0,
    };
}

/* Moves the anchor so that the sprite's corner is on a whole stage pixel. */
static Point snap_to_stage(const Placing *placing, const Figure *figure, Extent size)
{
    const Point anchor = figure->state->anchor;
    const Point pivot = {(figure->mirrored ? 1 - anchor.x : anchor.x) * size.width,
                         anchor.y * size.height};
    /* Sparks of odd sizes stand exactly between pixels; a sine's rounding must not tip them. */
    const float nudge = 1.0F / 256;
    const Point at = placing->pinned ? round_point(figure->at) : figure->at;
    const Point corner = round_point((Point){at.x - pivot.x + nudge, at.y - pivot.y + nudge});
    return (Point){corner.x + pivot.x, corner.y + pivot.y};
}

static Extent size_on_stage(const Placing *placing, const Figure *figure, const BakedFrame *frame)
{
    if (frame && frame->sets_size)
        return (Extent){frame->size.width / placing->scale.x,
                        frame->size.height / placing->scale.y};
    return figure_size(figure);
}

/* Where a figure lies about the anchor of its whole object, in that object's own pixels. */
static Box outline_in_whole(const Figure *figure, Extent size, const Figure *whole)
{
    const Shape anchor = shape_of(whole, (Extent){0, 0}, (Point){0, 0});
    const Point at = shape_to_sprite(&anchor, figure->at);
    return (Box){at.x - figure->state->anchor.x * size.width,
                 at.y - figure->state->anchor.y * size.height, size.width, size.height};
}

static void add_tiles(DrawList *list, DrawItem item, const Caption *caption)
{
    const Point corner = round_point(point_subtract(item.at, item.pivot));
    item.pivot = (Point){0, 0};
    for (int i = 0; i < caption->columns * caption->rows; i++) {
        const int x = i % caption->columns * CAPTION_TILE.width;
        const int y = i / caption->columns * CAPTION_TILE.height;
        item.image = caption->tiles[i];
        item.at = point_add(corner, (Point){(float)x, (float)y});
        draw_list_add(list, item);
    }
}

/* It has no image, and no size if it is too thin to see. */
static BakedFrame box_frame(const Placing *placing, const Figure *figure)
{
    const Extent on_stage = figure_size(figure);
    const Extent size = {roundf(MIN(on_stage.width * placing->scale.x, LIMIT_PICTURE_SIDE)),
                         roundf(MIN(on_stage.height * placing->scale.y, LIMIT_PICTURE_SIDE))};
    if (!(size.width >= 1 && size.height >= 1))
        return (BakedFrame){0};
    return (BakedFrame){.size = size, .enlargement = 1};
}

static BoxLooks box_looks(const Placing *placing, const Figure *figure, Extent size)
{
    BoxLooks looks = {figure->state->sprite->box,
                      {(int)size.width, (int)size.height},
                      MIN(placing->scale.x, placing->scale.y),
                      placing->rotation};
    if (figure->is_live_box) {
        looks.style.color = figure->box_color;
        looks.style.outline = figure->box_outline;
    }
    return looks;
}

static void add_item(Composer *composer, const World *world, const Placing *placing,
                     const Figure *figure, const Figure *whole, const BakedFrame *frame, Point at)
{
    Color tint = figure->tint;
    if (figure->alpha < 1)
        tint = (tint & 0xffffff) | (Color)((float)(tint >> 24) * MAX(figure->alpha, 0) + 0.5F)
                                       << 24;
    if (tint >> 24 == 0 || figure->scale <= 0)
        return;
    at = scale_point(at, placing->scale);
    if (placing->pinned)
        at = round_point(at);
    DrawItem item = {
        .image = frame->image,
        .at = {at.x + placing->screen_offset.x, at.y + placing->screen_offset.y},
        .pivot = {figure->state->anchor.x * frame->size.width,
                  figure->state->anchor.y * frame->size.height},
        .angle = figure->angle,
        .scale = figure->scale * frame->enlargement,
        .tint = tint,
        .mirrored = figure->mirrored,
    };
    if (frame->tiled) {
        add_tiles(&composer->list, item, frame->tiled);
        return;
    }
    if (figure->state->sprite && figure->state->sprite->kind == SPRITE_BOX) {
        const BoxLooks looks = box_looks(placing, figure, frame->size);
        if (!figure->scratched) {
            boxes_add(composer->boxes, &composer->list, &looks, item);
            return;
        }
        item.image = boxes_image(composer->boxes, &looks);
    }
    if (!figure->scratched) {
        draw_list_add(&composer->list, item);
        return;
    }
    const Box outline = outline_in_whole(figure, size_on_stage(placing, figure, frame), whole);
    scratch_tiles_add(
        composer->scratch_tiles, &composer->list, item,
        &(Scratched){figure->id, world_scratches_of(world, figure), outline, placing->rotation});
}

static void add_figures(Composer *composer, BakedShow *baked, const World *world,
                        const Snapshot *snapshot, const Placing *placing, TapFrame *taps)
{
    const LayerView view = *placing->view;
    const Figure *whole = NULL;
    for (int i = view.first; i < view.first + view.count; i++) {
        const Figure *const figure = &snapshot->figures[snapshot->order[i]];
        const Sprite *const sprite = figure->state->sprite;
        if (!whole || !figure->state->is_part)
            whole = figure;
        const BakedFrame *frame = NULL;
        BakedFrame box;
        if (sprite && sprite->kind == SPRITE_BOX)
            frame = (box = box_frame(placing, figure)).size.width > 0 ? &box : NULL;
        else
            frame = baked_show_frame(baked, world, figure);

        const Point at = placing->crisp
                             ? snap_to_stage(placing, figure, size_on_stage(placing, figure, frame))
                             : figure->at;
        if (frame)
            add_item(composer, world, placing, figure, whole, frame, at);
        /* Only now is it known whether a live `file` moves. */
        if (frame && frame->is_video)
            composer->list.still_group_count = MIN(composer->list.still_group_count, view.layer);
        if (figure_takes_fingers(figure)) {
            Target *const target = &taps->targets[taps->target_count++];
            *target = (Target){*figure, size_on_stage(placing, figure, frame), view.layer};
            target->figure.at =
                (Point){at.x + placing->stage_offset.x, at.y + placing->stage_offset.y};
        }
    }
}

/* The scene that fades out gets the overlay as it now is, so that the overlay does not fade. */
static void renew_fading_overlay(Composer *composer, const Snapshot *snapshot, int overlay_count)
{
    DrawList *const outgoing = &composer->outgoing;
    const DrawList *const list = &composer->list;
    const int kept_groups = composer->outgoing_own_groups;
    const int kept_items = kept_groups < outgoing->group_count ? outgoing->groups[kept_groups].first
                                                               : outgoing->item_count;
    while (outgoing->item_count > kept_items)
        image_unref(outgoing->items[--outgoing->item_count].image);
    outgoing->group_count = kept_groups;
    outgoing->still_group_count = MIN(outgoing->still_group_count, kept_groups);
    for (int i = snapshot->scene->layer_count - overlay_count; i < snapshot->scene->layer_count;
         i++) {
        draw_list_begin_group(outgoing, list->groups[i].clip);
        for (int j = 0; j < list->groups[i].count; j++)
            draw_list_add(outgoing, list->items[list->groups[i].first + j]);
    }
    for (int i = kept_items; i < outgoing->item_count; i++)
        image_ref(outgoing->items[i].image);
}

static bool has_picture(void *baked, const World *world, const Figure *figure)
{
    return baked_show_frame(baked, world, figure) != NULL;
}

int64_t composer_compose(Composer *composer, BakedShow *baked, const World *world,
                         const Snapshot *snapshot, TapFrame *taps)
{
    DrawList *const list = &composer->list;
    if (!composer->scene || composer->scene_serial != snapshot->scene_serial)
        change_scene(composer, baked, snapshot);
    else if (snapshot->fade >= 1)
        drop_outgoing(composer);
    boxes_begin_frame(composer->boxes);
    scratch_tiles_sweep(composer->scratch_tiles);
    list->fade = list->fading_out ? snapshot->fade : 1;
    list->item_count = list->group_count = 0;
    taps->scene_serial = snapshot->scene_serial;
    taps->target_count = 0;
    taps->prize = world_find_prize(world, snapshot, has_picture, baked);

    int64_t steady_until_usec = snapshot->steady_until_usec;
    for (int i = 0; i < snapshot->view_count; i++) {
        const Layer *const layer = &snapshot->scene->layers[snapshot->layers[i].layer];
        draw_list_begin_group(
            list, framing_clip(baked_show_framing(baked), snapshot->layers[i].viewport));
        if (!snapshot->layers[i].shown)
            continue;
        const Placing placing = place_layer(baked, snapshot, i);
        if (layer->map && baked_show_map(baked, layer)) {
            const int64_t change_usec = map_view_emit(
                baked_show_map(baked, layer), framing_whole_pixel(placing.screen_offset.x),
                framing_whole_pixel(placing.screen_offset.y), snapshot->time_usec, list);
            steady_until_usec = MIN(steady_until_usec, change_usec);
        }
        add_figures(composer, baked, world, snapshot, &placing, taps);
    }
    if (list->fading_out && baked_show_show(baked)->overlay_count)
        renew_fading_overlay(composer, snapshot, baked_show_show(baked)->overlay_count);
    return steady_until_usec;
}
