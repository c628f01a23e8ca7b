#include "player/costume.h"

#include "art/qr.h"
#include "art/resample.h"
#include "base/limits.h"
#include "base/log.h"

static bool has_part(const Sprite *sprite, bool (*matches)(PartKind kind))
{
    for (int i = 0; i < sprite->text_count; i++) {
        for (int j = 0; j < sprite->texts[i].part_count; j++) {
            if (matches(sprite->texts[i].parts[j].kind))
                return true;
        }
    }
    return false;
}

static bool is_value(PartKind kind)
{
    return kind != PART_LITERAL;
}

static bool is_own_value(PartKind kind)
{
    return kind == PART_OWN_HP;
}

bool sprite_is_live(const Sprite *sprite)
{
    return sprite->text_count > 1 || has_part(sprite, is_value);
}

static Cel bake(const Costume *costume, Picture *picture, const char *text)
{
    const Extent size = {(float)picture->width, (float)picture->height};
    return (Cel){image_bake(picture, costume->rotation), size, g_strdup(text), 0};
}

static void cel_finish(Cel *cel)
{
    image_unref(cel->image);
    g_free(cel->text);
}

/* A text with a `size` stands in a box of that size, and shrinks if it must. Takes `words`. */
static Picture *put_in_box(Picture *words, Size box, TextAlign align)
{
    g_autoptr(Picture) whole = words;
    const float scale = MIN(
        1, MIN((float)box.width / (float)whole->width, (float)box.height / (float)whole->height));
    const Size size = {MAX(1, (int)((float)whole->width * scale)),
                       MAX(1, (int)((float)whole->height * scale))};
    g_autoptr(Picture) fitted = resample(whole, size, true);
    const int spare = box.width - size.width;
    const int lefts[] = {
        [TEXT_ALIGN_LEFT] = 0, [TEXT_ALIGN_CENTER] = spare / 2, [TEXT_ALIGN_RIGHT] = spare};
    Picture *const picture = picture_new(box.width, box.height);
    picture_blend(picture, fitted, lefts[align], (box.height - size.height) / 2);
    return picture;
}

static Picture *paint_words(const Costume *costume, const char *text, GError **error)
{
    const Sprite *const sprite = costume->sprite;
    Size box = {0};
    if (sprite->kind == SPRITE_QR)
        return qr_paint(text, sprite->size, costume->painter, error);
    if (sprite->size_given && !art_painter_measure(costume->painter, sprite->size, &box, error)) {
        g_prefix_error(error, "the text ");
        return NULL;
    }
    Picture *const words = text_paint(&sprite->style, text, costume->painter);
    return sprite->size_given ? put_in_box(words, box, sprite->style.align) : words;
}

/* Painting each language once loads its fonts now, rather than in the middle of a frame. */
static char *sample_text(const Template *template)
{
    GString *const text = g_string_new(NULL);
    for (int i = 0; i < template->part_count; i++)
        g_string_append(text, is_value(template->parts[i].kind) ? "0" : template->parts[i].text);
    return g_string_free(text, FALSE);
}

bool costume_init(Costume *costume, const Sprite *sprite, ArtPainter *painter, Rotation rotation,
                  GError **error)
{
    const bool is_clip = sprite->kind == SPRITE_CLIP;
    const int count = is_clip ? sprite->clip->frame_count : sprite->text_count;
    *costume = (Costume){
        .sprite = sprite,
        .painter = is_clip ? NULL : painter,
        .rotation = rotation,
        .cels = g_new(Cel, count),
        .differs_by_user = has_part(sprite, is_own_value),
    };
    for (int i = 0; i < count; i++) {
        g_autofree char *text = is_clip ? NULL : sample_text(&sprite->texts[i]);
        Picture *const picture = is_clip ? clip_paint(sprite->clip, i, painter, error)
                                         : paint_words(costume, text, error);
        if (!picture)
            return false;
        costume->cels[costume->cel_count++] = bake(costume, picture, text);
    }
    return true;
}

void costume_init_like(Costume *costume, const Sprite *sprite, const Costume *twin)
{
    *costume = *twin;
    costume->sprite = sprite;
    costume->cels = g_memdup2(twin->cels, twin->cel_count * sizeof *twin->cels);
    for (int i = 0; i < costume->cel_count; i++)
        image_ref(costume->cels[i].image);
}

void costume_finish(Costume *costume)
{
    for (int i = 0; i < costume->cel_count; i++)
        cel_finish(&costume->cels[i]);
    g_free(costume->cels);
}

/* Takes the place of the text longest unused, unless this frame needs them all. */
static int add_words(Costume *costume, const char *text, uint64_t frame)
{
    g_autoptr(GError) error = NULL;
    Picture *picture = paint_words(costume, text, &error);
    if (error) {
        const Origin origin = costume->sprite->origin;
        log_warning("%s:%d: %s", origin.file, origin.line, error->message);
        picture = picture_new(1, 1);
    }

    int stalest = 0;
    for (int i = 1; i < costume->cel_count; i++) {
        if (costume->cels[i].last_frame < costume->cels[stalest].last_frame)
            stalest = i;
    }
    if (costume->cels[stalest].last_frame == frame) {
        stalest = costume->cel_count++;
        costume->cels = g_renew(Cel, costume->cels, costume->cel_count);
    } else {
        cel_finish(&costume->cels[stalest]);
    }
    costume->cels[stalest] = bake(costume, picture, text);
    return stalest;
}

const Cel *costume_say(Costume *costume, const World *world, const Figure *figure, uint64_t frame)
{
    if (costume->differs_by_user || costume->cels[costume->latest].last_frame != frame) {
        char text[LIMIT_TEXT_BYTES];
        world_format_text(world, figure, text);
        int index = 0;
        while (index < costume->cel_count && !g_str_equal(costume->cels[index].text, text))
            index++;
        costume->latest = index < costume->cel_count ? index : add_words(costume, text, frame);
        costume->cels[costume->latest].last_frame = frame;
    }
    return &costume->cels[costume->latest];
}
