#include "player/slot.h"

Slot slot_make(Recipe recipe, float enlargement, bool sets_size)
{
    return (Slot){.bytes = recipe.bytes,
                  .art = art_get(recipe),
                  .frame = {.enlargement = enlargement, .sets_size = sets_size}};
}

void slot_finish(Slot *slot)
{
    slot_release(slot);
    if (slot->art)
        art_unref(slot->art);
    caption_free(slot->caption);
    g_free(slot->text);
}

void slot_replace(Slot *slot, Recipe recipe)
{
    Art *const art = art_get(recipe);
    const bool was_held = slot->held;
    if (art != slot->art)
        slot_release(slot);
    art_unref(slot->art);
    slot->art = art;
    if (was_held && !slot->held)
        slot_hold(slot, URGENCY_SCENE);
}

void slot_hold(Slot *slot, Urgency urgency)
{
    if (!slot->held)
        art_hold(slot->art, urgency);
    else if (!slot_is_ready(slot))
        art_hurry(slot->art, urgency);
    slot->held = true;
}

void slot_release(Slot *slot)
{
    if (!slot->held)
        return;
    if (slot->map)
        map_view_rest(slot->map);
    art_release(slot->art);
    slot->frame.image = NULL;
    slot->map = NULL;
    slot->held = slot->overdue = false;
}

ArtState slot_fetch(Slot *slot)
{
    Baked baked;
    const ArtState state = art_peek(slot->art, &baked);
    slot->frame.image = baked.image;
    slot->map = baked.map;
    if (state == ART_READY)
        slot->bytes = baked.bytes;
    if (baked.image) {
        const Size size = image_size(baked.image);
        slot->frame.size = (Extent){(float)size.width, (float)size.height};
    }
    if (state == ART_FAILED && g_get_monotonic_time() >= slot->review_usec) {
        slot->review_usec = g_get_monotonic_time() + SLOT_REVIEW_USEC;
        art_review(slot->art);
    }
    return state;
}
