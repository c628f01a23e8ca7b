#include "base/clock.h"
#include "base/file.h"
#include "player/baked_show_private.h"

/* The budget is stated for 1080p, and grows with a larger panel. */
#define BUDGET_PANEL_PIXELS (1920.0 * 1080)
/* Below this, pixel art is quicker to draw from an enlarged copy and costs little. */
#define MAX_ENLARGED_CRISP_BYTES (4 << 20)
#define MIN_ENLARGEMENT 1.5F
#define LIVE_TEXT_PATIENCE_SECONDS 10
#define MAX_WARMED_FONTS 8

/* How many times over the screen shows each of a bitmap's pixels; 1 unless alike both ways. */
static float find_enlargement(const Clip *clip, int frame, ArtScale scale, Size on_screen)
{
    const Original *const original = clip_original(clip, frame);
    const Size natural = clip_natural_size(clip, frame);
    const float enlargement = (float)on_screen.width / (float)natural.width;
    const bool plain = !original->vector && !(original->kind == ORIGINAL_PIXELS && scale.smooth);
    return plain && enlargement >= MIN_ENLARGEMENT &&
                   fabsf((float)natural.height * enlargement - (float)on_screen.height) <= 0.5F
               ? enlargement
               : 1;
}

/*
 * The renderer enlarges crisp pixels exactly, but softens a smooth picture's edges, so that is left
 * to it only for a clip that could not otherwise be held.
 */
static bool may_keep_small(const BakedShow *baked, const Clip *clip)
{
    const ArtScale scale = baked->target.scale;
    double bytes = 0;
    for (int i = 0; i < clip->frame_count; i++)
        bytes += 4.0 * clip->frames[i].size.width * scale.x * clip->frames[i].size.height * scale.y;
    return scale.smooth ? clip->frame_count > 1 && bytes > (double)scene_share_bytes(baked)
                        : bytes > MAX_ENLARGED_CRISP_BYTES;
}

static void add_clip_slots(BakedShow *baked, BakedSprite *own, Problems *problems)
{
    const Clip *const clip = own->sprite->clip;
    /* Scratches are cut out of the picture, and would be as coarse as it is. */
    const bool may_be_small = !own->sprite->is_scratched && may_keep_small(baked, clip);
    own->slots = g_new0(Slot, clip->frame_count);
    for (int i = 0; i < clip->frame_count; i++) {
        BakeTarget target = baked->target;
        const Extent on_stage = clip->frames[i].size;
        g_autoptr(GError) error = NULL;
        Size on_screen;
        if (!art_scale_measure(target.scale, on_stage, &on_screen, &error)) {
            problems_add(problems, own->sprite->origin, "%s: %s",
                         original_name(clip_original(clip, i)), error->message);
            return;
        }
        const float enlargement =
            may_be_small ? find_enlargement(clip, i, target.scale, on_screen) : 1;
        if (enlargement != 1) {
            target.scale.x = (float)clip_natural_size(clip, i).width / on_stage.width;
            target.scale.y = (float)clip_natural_size(clip, i).height / on_stage.height;
        }
        own->slots[own->slot_count++] =
            slot_make(recipe_for_frame(clip, i, target), enlargement, false);
    }
}

static void free_slot(void *slot)
{
    slot_finish(slot);
    g_free(slot);
}

static void add_sample_slots(BakedShow *baked, BakedSprite *own)
{
    const Sprite *const sprite = own->sprite;
    own->slots = g_new0(Slot, sprite->text_count);
    for (int i = 0; i < sprite->text_count; i++)
        own->slots[own->slot_count++] =
            slot_make(recipe_for_words(sprite, sprite->samples[i], baked->target), 1, true);
}

static void init_video(BakedShow *baked, BakedSprite *own)
{
    const VideoSpec spec = videos_spec(baked, own->sprite, own->sprite->video->path);
    own->video_bytes = video_bytes(&spec, &own->sprite->video->header);
    baked->has_video = true;
}

static void init_sprite(BakedShow *baked, const Sprite *sprite, Problems *problems)
{
    BakedSprite *const own = &baked->sprites[sprite->index];
    own->sprite = sprite;
    if (sprite->kind == SPRITE_CLIP)
        add_clip_slots(baked, own, problems);
    else if (sprite->kind == SPRITE_FILE)
        live_files_init(baked, own);
    else if (sprite->kind == SPRITE_VIDEO)
        init_video(baked, own);
    else
        add_sample_slots(baked, own);
    own->plan_count = own->named ? sprite->file.opening_count : own->slot_count;
    uint64_t bytes = 0;
    for (int i = 0; i < own->plan_count; i++)
        bytes += own->slots[i].bytes;
    own->bytes = (size_t)MIN(bytes, SIZE_MAX);
    if (own->named || sprite_is_live(sprite))
        own->said = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_slot);
    baked->live_word_sprites += own->said && !own->named;
    own->differs_by_object = sprite_reads(sprite) & READS_OWN;
}

void baked_show_warm_fonts(BakedShow *baked)
{
    if (baked->fonts_are_warm)
        return;
    baked->fonts_are_warm = true;
    g_autoptr(GHashTable) fonts = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < baked->show->sprite_count; i++) {
        const Sprite *const sprite = baked->show->sprites[i];
        for (int j = 0; sprite->kind != SPRITE_FILE && j < sprite->text_count; j++) {
            if (formula_constant(sprite->texts[j]) ||
                g_hash_table_size(fonts) == MAX_WARMED_FONTS ||
                !g_hash_table_add(fonts, (void *)sprite->style.font))
                continue;
            if (sprite->kind == SPRITE_TEXT) {
                captions_warm(baked->captions, &sprite->style, sprite->samples[j]);
                continue;
            }
            Recipe recipe = recipe_for_words(sprite, sprite->samples[j], baked->target);
            recipe_bake(&recipe, captions_painter(baked->captions), NULL, NULL);
            recipe_finish(&recipe);
        }
    }
    art_painter_set_patience(captions_painter(baked->captions), LIVE_TEXT_PATIENCE_SECONDS);
}

uint64_t show_fonts_version(const Show *show)
{
    /* A font that has been installed shows only as one flaw fewer. */
    uint64_t version = show->flaws->len;
    for (const char *const *path = show->files; *path; path++) {
        g_autofree char *extension = g_ascii_strdown(strrchr(*path, '.') ?: "", -1);
        if (g_strv_contains(
                (const char *[]){".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2", NULL},
                extension))
            version += file_version(*path);
    }
    return version;
}

static size_t find_budget_bytes(const Show *show, Panel panel)
{
    const double growth =
        MAX(1, panel.size.width * (double)panel.size.height / BUDGET_PANEL_PIXELS);
    return (size_t)MIN(growth * show->stage.art_megabytes * (1 << 20), (double)(SIZE_MAX / 4));
}

BakedShow *baked_show_new(Show *show, Panel panel, Problems *problems)
{
    const Framing framing = framing_new(&show->stage, panel_screen_size(panel));
    const ArtScale scale = {framing.scale.x, framing.scale.y, show->stage.smooth};
    g_autoptr(BakedShow) baked = g_new(BakedShow, 1);
    *baked = (BakedShow){
        .show = show_ref(show),
        .panel = panel,
        .framing = framing,
        .target = {scale, panel.rotation, show_fonts_version(show)},
        .budget_bytes = find_budget_bytes(show, panel),
        .sprites = g_new0(BakedSprite, show->sprite_count),
        .maps = g_new0(Slot, show->map_count),
        .sounds = sound_bank_new(show),
        .captions = captions_new(scale, panel.rotation, find_budget_bytes(show, panel) / 16),
        .font_faults = problems_new(),
        .plan = 1,
        .planned = g_ptr_array_new(),
        .pass = 1,
        .passing = g_ptr_array_new(),
        .awaited = g_ptr_array_new(),
    };
    baked->videos = videos_new(baked);
    baked->checked_fonts_version = baked->target.fonts_version;
    const unsigned known_problems = problems->len;
    for (int i = 0; i < show->sprite_count; i++)
        init_sprite(baked, show->sprites[i], problems);
    for (const Scene *scene = show->scenes; scene < show->scenes + show->scene_count; scene++) {
        for (const Layer *layer = scene->layers; layer < scene->layers + scene->layer_count;
             layer++) {
            if (layer->map && !baked->maps[layer->map_index].art)
                baked->maps[layer->map_index] =
                    slot_make(recipe_for_map(show, layer, baked->target), 1, false);
        }
    }
    if (problems->len > known_problems)
        return NULL;
    return g_steal_pointer(&baked);
}

void baked_show_free(BakedShow *baked)
{
    if (!baked)
        return;
    for (BakedSprite *own = baked->sprites; own < baked->sprites + baked->show->sprite_count;
         own++) {
        for (int i = 0; i < own->slot_count; i++)
            slot_finish(&own->slots[i]);
        g_free(own->slots);
        g_clear_pointer(&own->named, g_hash_table_unref);
        g_clear_pointer(&own->said, g_hash_table_unref);
    }
    for (int i = 0; i < baked->show->map_count; i++)
        slot_finish(&baked->maps[i]);
    videos_free(baked->videos);
    g_free(baked->sprites);
    g_free(baked->maps);
    g_free(baked->scratch);
    g_ptr_array_unref(baked->font_faults);
    g_ptr_array_unref(baked->planned);
    g_ptr_array_unref(baked->passing);
    g_ptr_array_unref(baked->awaited);
    sound_bank_unref(baked->sounds);
    captions_free(baked->captions);
    show_unref(baked->show);
    g_free(baked);
}

void baked_show_preload(BakedShow *baked, const Scene *scene)
{
    scene_plan_make(baked, scene);
    baked_show_warm_fonts(baked);
    for (guint i = 0; i < baked->planned->len; i++) {
        const Slot *const slot = baked->planned->pdata[i];
        if (slot->plan == baked->plan)
            art_wait(slot->art, USEC_NEVER);
    }
}

Show *baked_show_show(const BakedShow *baked)
{
    return baked->show;
}

Panel baked_show_panel(const BakedShow *baked)
{
    return baked->panel;
}

const Framing *baked_show_framing(const BakedShow *baked)
{
    return &baked->framing;
}

SoundBank *baked_show_sounds(const BakedShow *baked)
{
    return baked->sounds;
}

Videos *baked_show_videos(const BakedShow *baked)
{
    return baked->videos;
}
