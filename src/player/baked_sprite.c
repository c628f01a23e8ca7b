#include "player/baked_sprite.h"

#include "art/remote.h"
#include "base/limits.h"
#include "base/log.h"

static BakedFrame bake(const BakedSprite *baked, Picture *picture, const char *text)
{
    const Extent size = {(float)picture->width, (float)picture->height};
    return (BakedFrame){image_bake(picture, baked->rotation), size, g_strdup(text), 0};
}

static void frame_finish(BakedFrame *frame)
{
    image_unref(frame->image);
    g_free(frame->text);
}

static Picture *paint_words(const BakedSprite *baked, const char *text, GError **error)
{
    const Sprite *const sprite = baked->sprite;
    if (sprite->kind == SPRITE_QR) {
        g_autoptr(GVariant) order = remote_order_qr(text, sprite->size);
        return remote_paint(order, baked->painter, error);
    }
    return remote_text_paint(&sprite->style, text, baked->painter, error);
}

/* Painting each language once loads its fonts now, rather than in the middle of a frame. */
bool baked_sprite_init(BakedSprite *baked, const Sprite *sprite, ArtPainter *painter,
                       Rotation rotation, GError **error)
{
    const bool is_clip = sprite->kind == SPRITE_CLIP;
    const int count = is_clip ? sprite->clip->frame_count : sprite->text_count;
    *baked = (BakedSprite){
        .sprite = sprite,
        .painter = is_clip ? NULL : painter,
        .rotation = rotation,
        .frames = g_new(BakedFrame, count),
        .differs_by_user = sprite_reads(sprite) & READS_OWN,
    };
    for (int i = 0; i < count; i++) {
        const char *const text = is_clip ? NULL : sprite->samples[i];
        Picture *const picture =
            is_clip ? clip_paint(sprite->clip, i, painter, error) : paint_words(baked, text, error);
        if (!picture)
            return false;
        baked->frames[baked->frame_count++] = bake(baked, picture, text);
    }
    return true;
}

void baked_sprite_init_like(BakedSprite *baked, const Sprite *sprite, const BakedSprite *twin)
{
    *baked = *twin;
    baked->sprite = sprite;
    baked->frames = g_memdup2(twin->frames, twin->frame_count * sizeof *twin->frames);
    for (int i = 0; i < baked->frame_count; i++)
        image_ref(baked->frames[i].image);
}

void baked_sprite_finish(BakedSprite *baked)
{
    for (int i = 0; i < baked->frame_count; i++)
        frame_finish(&baked->frames[i]);
    g_free(baked->frames);
}

/* Takes the place of the text longest unused, unless this frame needs them all. */
static int add_words(BakedSprite *baked, const char *text, uint64_t frame)
{
    g_autoptr(GError) error = NULL;
    Picture *picture = paint_words(baked, text, &error);
    if (error) {
        const Origin origin = baked->sprite->origin;
        log_warning("%s:%d: %s", origin.file, origin.line, error->message);
        picture = picture_new(1, 1);
    }

    int stalest = 0;
    for (int i = 1; i < baked->frame_count; i++) {
        if (baked->frames[i].last_frame < baked->frames[stalest].last_frame)
            stalest = i;
    }
    if (baked->frames[stalest].last_frame == frame) {
        stalest = baked->frame_count++;
        baked->frames = g_renew(BakedFrame, baked->frames, baked->frame_count);
    } else {
        frame_finish(&baked->frames[stalest]);
    }
    baked->frames[stalest] = bake(baked, picture, text);
    return stalest;
}

const BakedFrame *baked_sprite_text_frame(BakedSprite *baked, const World *world,
                                          const Figure *figure, uint64_t frame)
{
    if (baked->differs_by_user || baked->frames[baked->latest].last_frame != frame) {
        char text[LIMIT_TEXT_BYTES];
        world_format_text(world, figure, text);
        int index = 0;
        while (index < baked->frame_count && !g_str_equal(baked->frames[index].text, text))
            index++;
        baked->latest = index < baked->frame_count ? index : add_words(baked, text, frame);
        baked->frames[baked->latest].last_frame = frame;
    }
    return &baked->frames[baked->latest];
}
