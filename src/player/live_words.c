/* What live texts and QR codes say in a frame. */
#include "base/limits.h"
#include "player/baked_show_private.h"

/* Has the helper paint all of it: a QR code, or a text that cannot be typeset. */
static void bake_whole(BakedShow *baked, Slot *slot)
{
    g_clear_pointer(&slot->caption, caption_free);
    slot->art = art_get(recipe_for_words(slot->said_by->sprite, slot->text, baked->target));
    slot->frame.tiled = NULL;
    slot->held = true;
    art_hold_and_bake(slot->art, captions_painter(baked->captions));
    slot_fetch(slot);
}

static Slot *add_slot(BakedShow *baked, BakedSprite *own, const char *text)
{
    Slot *const slot = g_new(Slot, 1);
    *slot = (Slot){
        .frame = {.enlargement = 1, .sets_size = true}, .said_by = own, .text = g_strdup(text)};
    g_hash_table_insert(own->said, slot->text, slot);
    frame_art_list(baked, slot);
    if (own->sprite->kind == SPRITE_TEXT)
        slot->caption = caption_new(baked->captions);
    else
        bake_whole(baked, slot);
    return slot;
}

static Slot *find_slot(BakedShow *baked, BakedSprite *own, const char *text)
{
    for (int i = 0; i < own->slot_count; i++) {
        if (g_str_equal(own->sprite->samples[i], text))
            return &own->slots[i];
    }
    Slot *const slot = g_hash_table_lookup(own->said, text);
    if (slot || baked->left_out)
        return slot;
    /* Rather than hold up the frame while the helper starts, it says what it said before. */
    if (own->latest && own->latest_frame + 1 == baked->frames &&
        !captions_are_ready_for(baked->captions, &own->sprite->style, text)) {
        baked->incomplete = true;
        return own->latest;
    }
    return add_slot(baked, own, text);
}

static void prepare_caption(BakedShow *baked, Slot *slot, const Figure *figure)
{
    /* Tiles that were turned or scaled one by one would show their seams. */
    const bool may_tile =
        figure->angle == 0 && figure->scale == 1 && !figure->mirrored && !figure->scratched;
    Caption *const caption = slot->caption;
    bool tiled;
    if (!caption_prepare(caption, &slot->said_by->sprite->style, slot->text, may_tile, &tiled)) {
        /* Earlier figures of this frame may be drawing what it already has. */
        if (!slot->frame.image)
            bake_whole(baked, slot);
        return;
    }
    slot->bytes = caption->bytes;
    slot->frame.image = tiled ? caption->tiles[0] : caption->whole;
    slot->frame.tiled = tiled ? caption : NULL;
    slot->frame.size = (Extent){(float)caption->size.width, (float)caption->size.height};
}

const Slot *live_words_slot(BakedShow *baked, BakedSprite *own, const World *world,
                            const Figure *figure)
{
    if (own->differs_by_object || own->latest_pass != baked->pass) {
        char text[LIMIT_TEXT_BYTES];
        world_format_text(world, figure, text);
        own->latest = find_slot(baked, own, text);
        own->latest_pass = baked->pass;
        own->latest_frame = baked->frames;
        baked->steady_word_sprites += own->sprite->kind == SPRITE_TEXT && !own->differs_by_object;
    }
    Slot *const slot = own->latest;
    if (slot && slot->caption)
        prepare_caption(baked, slot, figure);
    if (!slot || (slot->said_by && !frame_art_admit(baked, slot))) {
        frame_art_leave_out(baked, own->sprite);
        return own->latest = NULL;
    }
    if (slot->held && !slot_is_ready(slot))
        baked->incomplete |= slot_fetch(slot) != ART_READY;
    return slot;
}

/*
 * The helper may rest only if every live text is on the screen, and so has words to keep while it
 * starts again. A prize counts as seen with its first frame, so its words must never lag.
 */
void live_words_end_frame(BakedShow *baked)
{
    captions_end_frame(baked->captions, baked->looks_ahead && !baked->show->pool_count &&
                                            baked->steady_word_sprites == baked->live_word_sprites);
    baked->steady_word_sprites = 0;
}
