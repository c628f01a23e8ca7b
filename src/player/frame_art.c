/* The art for one frame: what it wants beyond its scene's plan is held for just that frame. */
#include "player/baked_show_private.h"

/* How far ahead a streamed clip is baked: at least one frame, and no more than either of these. */
#define STREAM_FRAMES 8
#define STREAM_BYTES (16 << 20)
#define SHORT_SCENE_USEC (5 * G_USEC_PER_SEC)

static bool is_admitted(const BakedShow *baked, const Slot *slot)
{
    return slot->plan == baked->plan || slot->pass == baked->pass;
}

void frame_art_list(BakedShow *baked, Slot *slot)
{
    if (!slot->listed)
        g_ptr_array_add(baked->passing, slot);
    slot->listed = true;
}

bool frame_art_admit(BakedShow *baked, Slot *slot)
{
    if (is_admitted(baked, slot))
        return true;
    /* What a live text said in the last frame goes only when this one is done. */
    const size_t bytes = slot->said_by && !slot->said_by->named ? 2 * slot->bytes : slot->bytes;
    if (baked->plan_bytes + baked->pass_bytes + captions_bytes(baked->captions) + bytes >
        baked->budget_bytes)
        return false;
    baked->pass_bytes += bytes;
    slot->pass = baked->pass;
    frame_art_list(baked, slot);
    return true;
}

void frame_art_leave_out(BakedShow *baked, const Sprite *sprite)
{
    baked->left_out = baked->left_out ?: sprite;
}

void frame_art_need(BakedShow *baked, Slot *slot, const Sprite *sprite)
{
    if (!frame_art_admit(baked, slot)) {
        frame_art_leave_out(baked, sprite);
        return;
    }
    if (slot_is_ready(slot))
        return;
    slot_hold(slot, URGENCY_NOW);
    const ArtState state = slot_fetch(slot);
    if (state == ART_PENDING && !slot->overdue)
        g_ptr_array_add(baked->awaited, slot);
    else if (state != ART_READY)
        baked->incomplete = true;
}

void frame_art_want(BakedShow *baked, Slot *slot)
{
    if (frame_art_admit(baked, slot) && !slot->held)
        slot_hold(slot, URGENCY_SCENE);
}

static void stream_ahead(BakedShow *baked, BakedSprite *sprite, int frame)
{
    size_t bytes = 0;
    for (int step = 1; step <= STREAM_FRAMES && step < sprite->slot_count; step++) {
        const int next = (frame + step) % sprite->slot_count;
        bytes += sprite->slots[next].bytes;
        if ((step > 1 && bytes > STREAM_BYTES) || (next == 0 && !sprite->sprite->loop))
            break;
        frame_art_want(baked, &sprite->slots[next]);
    }
    if (sprite->successor && sprite->successor->slot_count)
        frame_art_want(baked, sprite->successor->slots);
}

static void need_figure(BakedShow *baked, const World *world, const Figure *figure)
{
    const Sprite *const sprite = figure->state->sprite;
    BakedSprite *const own = &baked->sprites[sprite->index];
    if (sprite->kind == SPRITE_CLIP) {
        Slot *const slot = &own->slots[figure->frame];
        if (G_UNLIKELY(slot->plan != baked->plan || !slot->frame.image))
            frame_art_need(baked, slot, sprite);
        return;
    }
    if (sprite->kind == SPRITE_VIDEO) {
        videos_need(baked->videos, world, figure, NULL);
        return;
    }
    if (sprite->kind == SPRITE_FILE) {
        baked->shows_files = true;
        live_files_need(baked, own, world, figure);
        return;
    }
    /* With its samples baked, a caption changes language at no cost. */
    for (int i = 0; i < own->slot_count; i++)
        frame_art_need(baked, &own->slots[i], sprite);
}

static void for_each_figure(BakedShow *baked, const World *world, const Snapshot *snapshot,
                            void (*visit)(BakedShow *baked, const World *world,
                                          const Figure *figure))
{
    for (int i = 0; i < snapshot->view_count; i++) {
        const LayerView view = snapshot->layers[i];
        for (int j = view.first; view.shown && j < view.first + view.count; j++) {
            const Figure *const figure = &snapshot->figures[snapshot->order[j]];
            if (figure->state->sprite)
                visit(baked, world, figure);
        }
    }
}

static void want_next_frames(BakedShow *baked, const World *world, const Figure *figure)
{
    const Sprite *const sprite = figure->state->sprite;
    BakedSprite *const own = &baked->sprites[sprite->index];
    if (sprite->kind == SPRITE_CLIP && own->slots[figure->frame].plan != baked->plan)
        stream_ahead(baked, own, figure->frame);
    else if (sprite->kind == SPRITE_FILE)
        live_files_want_next(baked, own, world, figure);
}

bool baked_show_must_make_room(BakedShow *baked, const Scene *scene)
{
    const size_t held_bytes = baked->plan_bytes + baked->pass_bytes;
    return scene != baked->scene && held_bytes > scene_share_bytes(baked) &&
           held_bytes + MAX(scene_share_bytes(baked), scene_plan_opening_bytes(baked, scene)) >
               baked->budget_bytes;
}

void baked_show_make_room(BakedShow *baked)
{
    scene_plan_make(baked, NULL);
    baked->pass++;
    baked->pass_bytes = 0;
    baked_show_end_frame(baked);
}

bool baked_show_begin_frame(BakedShow *baked, const World *world, const Snapshot *snapshot)
{
    if (snapshot->scene != baked->scene)
        scene_plan_make(baked, snapshot->scene);
    baked->pass++;
    baked->pass_bytes = 0;
    baked->incomplete = baked->shows_files = false;
    baked->left_out = NULL;
    /* A cross-fade keeps the last scene's art, but a short scene has no time to lose. */
    baked->may_bake_ahead =
        snapshot->fade >= 1 || snapshot->scene->duration_usec < SHORT_SCENE_USEC;
    g_ptr_array_set_size(baked->awaited, 0);
    for (int i = 0; i < snapshot->scene->layer_count; i++) {
        if (snapshot->scene->layers[i].map)
            frame_art_need(baked, &baked->maps[snapshot->scene->layers[i].map_index], NULL);
    }
    for_each_figure(baked, world, snapshot, need_figure);
    if (baked->pass_bytes > 0 || baked->shows_files)
        for_each_figure(baked, world, snapshot, want_next_frames);

    return videos_fetch(baked->videos, snapshot->time_usec) && baked->awaited->len == 0;
}

void baked_show_wait(BakedShow *baked, int64_t deadline_usec)
{
    videos_wait(baked->videos, deadline_usec);
    for (guint i = 0; i < baked->awaited->len; i++) {
        Slot *const slot = baked->awaited->pdata[i];
        art_wait(slot->art, deadline_usec);
        slot->overdue = slot_fetch(slot) == ART_PENDING;
        baked->incomplete |= !slot_is_ready(slot);
    }
}

const BakedFrame *frame_art_of(const BakedShow *baked, const Slot *slot)
{
    return slot && slot->frame.image && is_admitted(baked, slot) ? &slot->frame : NULL;
}

const BakedFrame *baked_show_frame(BakedShow *baked, const World *world, const Figure *figure)
{
    const Sprite *const sprite = figure->state->sprite;
    if (!sprite)
        return NULL;
    BakedSprite *const own = &baked->sprites[sprite->index];
    if (own->named)
        return live_files_frame(baked, own, world, figure);
    if (sprite->kind == SPRITE_VIDEO)
        return videos_frame(baked->videos, world, figure, NULL);
    return frame_art_of(baked, own->said
                                   ? live_words_slot(baked, own, world, figure)
                                   : &own->slots[sprite->kind == SPRITE_CLIP ? figure->frame : 0]);
}

MapView *baked_show_map(const BakedShow *baked, const Layer *layer)
{
    return baked->maps[layer->map_index].map;
}

bool baked_show_end_frame(BakedShow *baked)
{
    for (guint i = baked->passing->len; i-- > 0;) {
        Slot *const slot = baked->passing->pdata[i];
        if (slot->pass == baked->pass)
            continue;
        g_ptr_array_remove_index_fast(baked->passing, i);
        slot->listed = false;
        if (slot->said_by)
            g_hash_table_remove(slot->said_by->said, slot->text);
        else if (!slot->ahead)
            slot_release(slot);
    }
    scene_plan_sweep(baked);
    live_words_end_frame(baked);
    videos_end_frame(baked->videos);
    if (baked->may_bake_ahead)
        scene_plan_bake_ahead(baked);
    baked->frames++;
    return !baked->incomplete;
}
