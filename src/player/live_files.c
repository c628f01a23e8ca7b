/* The pictures of sprites whose `file` is a formula. */
#include "base/file_name.h"
#include "base/limits.h"
#include "player/baked_show_private.h"
#include "show/live_file.h"
#include "world/foresight.h"

/* A pinched picture is baked again at twice its size, and then at four times, within this. */
#define MAX_ZOOMED_BYTES (48 << 20)
#define MAX_ZOOM 4
/* How far it may be enlarged before that is worth doing. */
#define ZOOM_SLACK 1.2F

static Recipe make_recipe(const BakedShow *baked, const Sprite *sprite, const char *written,
                          int zoom)
{
    BakeTarget target = baked->target;
    target.scale.x *= (float)zoom;
    target.scale.y *= (float)zoom;
    return recipe_for_file(baked->show, sprite, live_file_find(sprite, written), target);
}

void live_files_init(BakedShow *baked, BakedSprite *own)
{
    const LiveFile *const file = &own->sprite->file;
    own->slots = g_new(Slot, file->named_count);
    own->named = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < file->named_count; i++) {
        Slot *const slot = &own->slots[own->slot_count++];
        *slot = slot_make(make_recipe(baked, own->sprite, file->named[i].written, 1), 1, true);
        g_hash_table_insert(own->named, (void *)file->named[i].written, slot);
    }
}

/* A file may have been replaced since it was last on the screen, or have turned up. */
static void look_again(BakedShow *baked, BakedSprite *own, Slot *slot, const char *written,
                       int zoom)
{
    const bool is_new = !slot->held || (slot->frame.image && slot->used_frame < baked->frames);
    const bool is_lacking =
        slot->held && !slot->frame.image && g_get_monotonic_time() >= slot->review_usec;
    if (is_new || is_lacking)
        slot_replace(slot, make_recipe(baked, own->sprite, written, zoom));
}

/* NULL for no file, for a video, and if the budget has no room. */
static Slot *find_slot(BakedShow *baked, BakedSprite *own, const char *written, int zoom)
{
    if (!written || !*written || file_name_is_video(written))
        return NULL;
    g_autofree char *zoomed = zoom > 1 ? g_strdup_printf("%d\n%s", zoom, written) : NULL;
    const char *const key = zoomed ?: written;
    Slot *slot = g_hash_table_lookup(own->named, key) ?: g_hash_table_lookup(own->said, key);
    if (slot)
        return slot;
    slot = g_new(Slot, 1);
    *slot = slot_make(make_recipe(baked, own->sprite, written, zoom), 1 / (float)zoom, zoom == 1);
    slot->said_by = own;
    slot->text = g_strdup(key);
    g_hash_table_insert(own->said, slot->text, slot);
    /* So that it is freed even if the budget turns it away. */
    frame_art_list(baked, slot);
    return slot;
}

static int choose_zoom(const Figure *figure, const Slot *plain)
{
    int zoom = 1;
    while (figure->draggable && figure->state->sprite->size_given && zoom < MAX_ZOOM &&
           figure->scale > ZOOM_SLACK * (float)zoom &&
           plain->bytes <= MAX_ZOOMED_BYTES / (size_t)(4 * zoom * zoom))
        zoom *= 2;
    return zoom;
}

void live_files_need(BakedShow *baked, BakedSprite *own, const World *world, const Figure *figure)
{
    char written[LIMIT_TEXT_BYTES];
    world_format_text(world, figure, written);
    videos_note_file(baked->videos, world, own->sprite, written);
    if (file_name_is_video(written))
        videos_need(baked->videos, world, figure, written);
    Slot *const slot = find_slot(baked, own, written, 1);
    if (!slot)
        return;
    look_again(baked, own, slot, written, 1);
    slot->used_frame = baked->frames + 1;
    frame_art_need(baked, slot, own->sprite);
    const int zoom = choose_zoom(figure, slot);
    /* On a screen the fingers must not wait for it, but a rehearsal is to be exact. */
    if (zoom > 1 && baked->looks_ahead)
        frame_art_want(baked, find_slot(baked, own, written, zoom));
    else if (zoom > 1)
        frame_art_need(baked, find_slot(baked, own, written, zoom), own->sprite);
}

void live_files_want_next(BakedShow *baked, BakedSprite *own, const World *world,
                          const Figure *figure)
{
    if (!baked->looks_ahead)
        return;
    baked->scratch = baked->scratch ?: g_malloc(FORMULA_SCRATCH_BYTES);
    for (int step = 1; step >= -1; step -= 2) {
        const char *const written = world_foresee_text(world, figure, step, baked->scratch);
        if (step > 0 && written && file_name_is_video(written))
            videos_foresee(baked->videos, own->sprite, written);
        Slot *const slot = find_slot(baked, own, written, 1);
        if (!slot ||
            baked->pass_bytes + slot->bytes > scene_share_bytes(baked) + ahead_share_bytes(baked))
            continue;
        if (!slot->held)
            look_again(baked, own, slot, written, 1);
        frame_art_want(baked, slot);
    }
}

const BakedFrame *live_files_frame(BakedShow *baked, BakedSprite *own, const World *world,
                                   const Figure *figure)
{
    char written[LIMIT_TEXT_BYTES];
    world_format_text(world, figure, written);
    if (file_name_is_video(written))
        return videos_frame(baked->videos, world, figure, written);
    const Slot *const plain = find_slot(baked, own, written, 1);
    const int zoom = plain ? choose_zoom(figure, plain) : 1;
    Slot *const sharp = zoom > 1 ? find_slot(baked, own, written, zoom) : NULL;
    if (!sharp || !sharp->held || sharp->pass != baked->pass)
        return frame_art_of(baked, plain);
    baked->incomplete |= !slot_is_ready(sharp) && slot_fetch(sharp) == ART_PENDING;
    return frame_art_of(baked, slot_is_ready(sharp) ? sharp : plain);
}
