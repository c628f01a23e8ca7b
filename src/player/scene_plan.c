/*
 * A scene holds its sprites whole, the smallest first, within its share of the budget. Those that
 * do not fit are streamed: baked a few frames ahead of need (player/frame_art.c).
 */
#include "player/baked_show_private.h"
#include "show/scene_contents.h"

static BakedSprite *baked_sprite_at(const BakedShow *baked, const GPtrArray *sprites, guint index)
{
    return &baked->sprites[((const Sprite *)sprites->pdata[index])->index];
}

static int compare_bytes(const void *a, const void *b)
{
    const size_t left = (*(BakedSprite *const *)a)->bytes,
                 right = (*(BakedSprite *const *)b)->bytes;
    return (left > right) - (left < right);
}

/* The set of sprites that fit in the scene's share. */
static GHashTable *choose_whole(const BakedShow *baked, const SceneContents *contents)
{
    g_autoptr(GPtrArray) by_size = g_ptr_array_new();
    for (guint i = 0; i < contents->sprites->len; i++)
        g_ptr_array_add(by_size, baked_sprite_at(baked, contents->sprites, i));
    g_ptr_array_sort(by_size, compare_bytes);
    GHashTable *const whole = g_hash_table_new(NULL, NULL);
    size_t room = scene_share_bytes(baked);
    for (guint i = 0; i < by_size->len; i++) {
        BakedSprite *const sprite = by_size->pdata[i];
        if (sprite->bytes > room)
            break;
        room -= sprite->bytes;
        g_hash_table_add(whole, sprite);
    }
    return whole;
}

/* Returns the bytes that it adds. */
static size_t add_to_plan(BakedShow *baked, Slot *slot, Urgency urgency)
{
    if (slot->ahead == baked->plan)
        return 0;
    if (!slot->ahead)
        g_ptr_array_add(baked->planned, slot);
    slot->ahead = baked->plan;
    if (urgency == URGENCY_SCENE)
        slot->plan = baked->plan;
    slot_hold(slot, urgency);
    return slot->bytes;
}

/* A scene's slots in the order that they will be wanted: its maps, then each sprite's. */
static GPtrArray *list_slots(BakedShow *baked, const Scene *scene, const SceneContents *contents)
{
    GPtrArray *const slots = g_ptr_array_new();
    for (int i = 0; i < scene->layer_count; i++) {
        if (scene->layers[i].map)
            g_ptr_array_add(slots, &baked->maps[scene->layers[i].map_index]);
    }
    g_autoptr(GHashTable) whole = choose_whole(baked, contents);
    BakedSprite *last_streamed = NULL;
    for (guint i = 0; i < contents->sprites->len; i++) {
        BakedSprite *const sprite = baked_sprite_at(baked, contents->sprites, i);
        const bool streamed = !g_hash_table_contains(whole, sprite);
        /* A streamed sprite's first frame serves only to begin with, so only a later scene needs
         * it. */
        const int count =
            !streamed ? sprite->plan_count : scene != baked->scene && i < contents->opening_count;
        for (int j = 0; j < MIN(count, sprite->plan_count); j++)
            g_ptr_array_add(slots, &sprite->slots[j]);
        if (!streamed || scene != baked->scene)
            continue;
        sprite->successor = NULL;
        if (last_streamed)
            last_streamed->successor = sprite;
        last_streamed = sprite;
    }
    return slots;
}

static void look_ahead(BakedShow *baked, bool only_held)
{
    g_auto(SceneContents) own = scene_contents_find(baked->show, baked->scene);
    GArray *const next_scenes = own.next_scenes;
    if (own.goes_back && baked->scene_before)
        g_array_prepend_vals(next_scenes, &(int){(int)(baked->scene_before - baked->show->scenes)},
                             1);
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    const size_t left = baked->budget_bytes - scene_plan_all_bytes(baked, baked->scene);
    /* The likeliest may also have what this scene has left of its share. */
    const size_t share = scene_share_bytes(baked);
    size_t limit = MIN(left, ahead_share_bytes(baked) + share - MIN(share, baked->plan_bytes));
    size_t bytes = 0;
    for (guint i = 0; i < next_scenes->len; i++) {
        const Scene *const scene = &baked->show->scenes[g_array_index(next_scenes, int, i)];
        g_auto(SceneContents) contents = scene_contents_find(baked->show, scene);
        g_autoptr(GPtrArray) slots = list_slots(baked, scene, &contents);
        for (guint j = 0; j < slots->len; j++) {
            Slot *const slot = slots->pdata[j];
            if (slot->plan == baked->plan || !g_hash_table_add(counted, slot))
                continue;
            if ((bytes += slot->bytes) > limit)
                return;
            if (slot->held || !only_held)
                add_to_plan(baked, slot, URGENCY_AHEAD);
        }
        limit = MIN(left, ahead_share_bytes(baked));
    }
}

void scene_plan_make(BakedShow *baked, const Scene *scene)
{
    if (baked->scene && scene != baked->scene)
        baked->scene_before = baked->scene;
    baked->scene = scene;
    baked->ahead_is_due = scene && baked->looks_ahead;
    baked->plan++;
    baked->plan_bytes = 0;
    baked->plan_is_new = true;
    if (!scene)
        return;
    g_auto(SceneContents) contents = scene_contents_find(baked->show, scene);
    g_autoptr(GPtrArray) slots = list_slots(baked, scene, &contents);
    for (guint i = 0; i < slots->len; i++)
        baked->plan_bytes += add_to_plan(baked, slots->pdata[i], URGENCY_SCENE);
    if (baked->looks_ahead)
        look_ahead(baked, true);
}

void scene_plan_bake_ahead(BakedShow *baked)
{
    if (baked->ahead_is_due)
        look_ahead(baked, false);
    baked->ahead_is_due = false;
}

void scene_plan_sweep(BakedShow *baked)
{
    for (guint i = baked->plan_is_new ? baked->planned->len : 0; i-- > 0;) {
        Slot *const slot = baked->planned->pdata[i];
        if (slot->map && slot->plan != baked->plan)
            map_view_rest(slot->map);
        if (slot->ahead == baked->plan)
            continue;
        slot->ahead = 0;
        g_ptr_array_remove_index_fast(baked->planned, i);
        if (!slot->listed)
            slot_release(slot);
    }
    baked->plan_is_new = false;
}

static size_t add_up(const BakedShow *baked, const Scene *scene, bool all)
{
    g_auto(SceneContents) contents = scene_contents_find(baked->show, scene);
    uint64_t bytes = 0;
    for (int i = 0; i < scene->layer_count; i++)
        bytes += scene->layers[i].map ? baked->maps[scene->layers[i].map_index].bytes : 0;
    for (guint i = 0; i < (all ? contents.sprites->len : contents.opening_count); i++) {
        const BakedSprite *const sprite = baked_sprite_at(baked, contents.sprites, i);
        bytes += all || !sprite->plan_count ? sprite->bytes : sprite->slots[0].bytes;
        bytes += sprite->video_bytes;
    }
    return (size_t)MIN(bytes, all ? baked->budget_bytes : SIZE_MAX);
}

size_t scene_plan_opening_bytes(const BakedShow *baked, const Scene *scene)
{
    return add_up(baked, scene, false);
}

size_t scene_plan_all_bytes(const BakedShow *baked, const Scene *scene)
{
    return add_up(baked, scene, true);
}
