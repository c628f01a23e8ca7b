#include "show/hit_masks.h"

/* A show that is refused anyway gets this many pixels decoded, in search of further mistakes. */
#define PIXELS_AFTER_A_MISTAKE 16e6

static void settle_collides(const Loader *loader, Actor *actor)
{
    /* So far a named actor's flag says only that some on_collide names it; they are cast last. */
    actor->collides = actor->species >= 0 && loader->named_actors[actor->species].collides;
    for (int i = 0; i < actor->state_count; i++)
        actor->collides |= actor->states[i].collision_count > 0;
}

static void gather_sprites(const Loader *loader, const Actor *actor, GPtrArray *shown,
                           GHashTable *masked)
{
    const bool always_hit =
        actor->collides || actor_has_motion(actor, MOTION_DRAG) ||
        (actor->species >= 0 && loader->named_actors[actor->species].dropped_on);
    for (int i = 0; i < actor->state_count; i++) {
        const State *state = &actor->states[i];
        const bool is_hit = always_hit || state->on_tap.count > 0 || state->scratch_radius != 0;
        for (int j = 0; j < MAX(state->part_count, 1); j++) {
            const State *const looks = state->part_count ? &state->parts[j] : state;
            Sprite *sprite = (Sprite *)looks->sprite;
            if (sprite && sprite->index < 0) {
                sprite->index = (int)shown->len;
                g_ptr_array_add(shown, sprite);
            }
            if (sprite)
                sprite->is_scratched |= state->scratch_radius != 0;
            if (looks->hit.shape == HIT_PIXELS && is_hit)
                g_hash_table_add(masked, sprite);
        }
    }
}

static void decode(Loader *loader, Sprite *sprite, bool masked)
{
    const Clip *clip = sprite->clip;
    Mask **masks = masked ? ARENA_NEW(loader->keep, Mask *, clip->frame_count) : NULL;
    sprite->masks = masks;
    for (int i = 0; i < clip->frame_count; i++) {
        g_autoptr(GError) error = NULL;
        /* With no mask, a figure is hit as a box. */
        if (masked && clip_is_opaque(clip, i))
            continue;
        g_autoptr(Picture) picture = clip_paint(clip, i, loader_painter(loader), &error);
        if (!picture) {
            loader_fail(loader, sprite->origin, "%s", error->message);
            return;
        }
        if (masks)
            masks[i] = arena_adopt(loader->keep, mask_new(picture), g_free);
    }
}

static void decode_sprites(Loader *loader, GHashTable *masked)
{
    double allowance = loader->thorough ? PIXELS_AFTER_A_MISTAKE : 0;
    GPtrArray *sprites = loader->opened_sprites;
    for (guint i = 0; i < sprites->len && loader->mistake_count == 0; i++) {
        Sprite *sprite = sprites->pdata[i];
        const bool needs_masks = g_hash_table_contains(masked, sprite);
        if (sprite->clip && (needs_masks || sprite->index < 0))
            decode(loader, sprite, needs_masks);
    }
    for (guint i = 0; i < sprites->len && loader->mistake_count > 0; i++) {
        Sprite *sprite = sprites->pdata[i];
        const double pixels =
            sprite->clip ? sprite->size.width * sprite->size.height * sprite->clip->frame_count : 0;
        if (sprite->clip && pixels < allowance) {
            allowance -= pixels;
            decode(loader, sprite, false);
        }
    }
}

void hit_masks_make(Loader *loader)
{
    GPtrArray *shown = arena_new_list(loader->keep);
    g_autoptr(GHashTable) masked = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < loader->cast_actors->len; i++) {
        Actor *actor = loader->cast_actors->pdata[i];
        settle_collides(loader, actor);
        gather_sprites(loader, actor, shown, masked);
    }
    loader->show.sprites = (const Sprite *const *)shown->pdata;
    loader->show.sprite_count = (int)shown->len;
    decode_sprites(loader, masked);
}
