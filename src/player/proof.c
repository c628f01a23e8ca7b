/* Finds out which of a baked show's files cannot be drawn or played. */
#include <string.h>
#include <unistd.h>

#include "art/remote.h"
#include "player/baked_show_private.h"

typedef void SlotVisitor(const Slot *slot, Origin origin, void *data);

static void for_each_slot(const BakedShow *baked, SlotVisitor *visit, void *data)
{
    const Show *const show = baked->show;
    for (const BakedSprite *own = baked->sprites; own < baked->sprites + show->sprite_count;
         own++) {
        for (int i = 0; i < own->slot_count; i++)
            visit(&own->slots[i],
                  own->named ? own->sprite->file.named[i].origin : own->sprite->origin, data);
    }
    for (const Scene *scene = show->scenes; scene < show->scenes + show->scene_count; scene++) {
        for (const Layer *layer = scene->layers; layer < scene->layers + scene->layer_count;
             layer++) {
            if (layer->map)
                visit(&baked->maps[layer->map_index], layer->origin, data);
        }
    }
}

static void ask_for_proof(const Slot *slot, Origin origin G_GNUC_UNUSED, void *already_playing)
{
    art_prove(slot->art, *(bool *)already_playing);
}

static void add_fault(const Slot *slot, Origin origin, void *problems)
{
    g_autofree char *fault = art_fault(slot->art);
    if (fault)
        problems_add(problems, origin, "%s", fault);
}

static void await_proof(const Slot *slot, Origin origin, void *problems)
{
    art_wait_for_proof(slot->art);
    add_fault(slot, origin, problems);
}

static void review(const Slot *slot, Origin origin, void *problems)
{
    art_review(slot->art);
    /* Its table may have dropped it. If not, it is missed once a frame wants it. */
    if (slot->held || !art_is_of_missing_live_file(slot->art))
        add_fault(slot, origin, problems);
}

static void check_budget(const BakedShow *baked, const Scene *scene, Problems *problems)
{
    const size_t bytes = scene_plan_opening_bytes(baked, scene);
    const Size screen = panel_screen_size(baked->panel);
    if (bytes > baked->budget_bytes)
        problems_add(
            problems, scene->layers[0].origin,
            "the scene \"%s\" shows %zu MB of art at once on a %d×%d screen, and the limit "
            "is %zu MB; show fewer or smaller pictures, or raise stage.art_megabytes",
            scene->name, (bytes >> 20) + 1, screen.width, screen.height, baked->budget_bytes >> 20);
}

bool baked_show_prove(BakedShow *baked, Problems *problems)
{
    const unsigned known_problems = problems->len;
    for (int i = 0; i < baked->show->scene_count; i++)
        check_budget(baked, &baked->show->scenes[i], problems);
    if (problems->len > known_problems)
        return false;
    for_each_slot(baked, ask_for_proof, &(bool){false});
    baked_show_warm_fonts(baked);
    for_each_slot(baked, await_proof, problems);
    video_files_prove(baked, problems);
    sound_bank_prove(baked->sounds, baked->show, problems);
    return problems->len == known_problems;
}

void baked_show_go_live(BakedShow *baked, const Scene *scene)
{
    art_cache_work_in_background();
    baked->looks_ahead = true;
    video_files_accept(baked);
    scene_plan_make(baked, scene);
    for_each_slot(baked, ask_for_proof, &(bool){true});
}

static bool is_named(const Problems *problems, const char *path)
{
    for (guint i = 0; i < problems->len; i++) {
        if (strstr(problems->pdata[i], path))
            return true;
    }
    return false;
}

/* What is still in memory plays on, but would be lost at the next scene or restart. */
static void list_missing_files(const Show *show, Problems *problems)
{
    for (const char *const *path = show->files; *path; path++) {
        if (!g_str_has_suffix(*path, ".conf") && access(*path, F_OK) < 0 &&
            !is_named(problems, *path))
            problems_add(problems, (Origin){*path, 0}, "has been removed");
    }
}

/* The helper notices a font that has changed, and uses another until it is mended. */
static void list_font_faults(BakedShow *baked, Problems *problems)
{
    const Show *const show = baked->show;
    const uint64_t version = show_fonts_version(show);
    if (version != baked->checked_fonts_version) {
        baked->checked_fonts_version = version;
        captions_forget_fonts(baked->captions);
        g_ptr_array_set_size(baked->font_faults, 0);
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        for (int i = 0; i < show->sprite_count; i++) {
            const TextStyle *const style = &show->sprites[i]->style;
            if (show->sprites[i]->kind != SPRITE_TEXT ||
                !g_hash_table_add(seen, (void *)(style->font_file ?: style->font)))
                continue;
            g_autofree char *flaw = remote_text_font_flaw(style, captions_painter(baked->captions));
            if (flaw)
                problems_add(baked->font_faults, show->sprites[i]->origin, "%s", flaw);
        }
    }
    for (guint i = 0; i < baked->font_faults->len; i++)
        problems_add(problems, (Origin){0}, "%s", (const char *)baked->font_faults->pdata[i]);
}

void baked_show_list_faults(BakedShow *baked, Faults which, Problems *problems)
{
    for_each_slot(baked, review, problems);
    videos_list_faults(baked->videos, problems);
    sound_bank_prove(baked->sounds, baked->show, problems);
    if (which == FAULTS_OF_FILES)
        return;
    for (guint i = 0; i < baked->passing->len; i++) {
        const Slot *const slot = baked->passing->pdata[i];
        if (slot->said_by && slot->art)
            review(slot, slot->said_by->sprite->origin, problems);
    }
    if (baked->left_out)
        problems_add(problems, baked->left_out->origin,
                     "is left out, as the art on the screen is past the limit of %zu MB; show "
                     "fewer or smaller pictures, videos and texts, or raise stage.art_megabytes",
                     baked->budget_bytes >> 20);
    list_font_faults(baked, problems);
    list_missing_files(baked->show, problems);
}
