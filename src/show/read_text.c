#include "show/read_text.h"

#include <string.h>

#include "art/remote.h"
#include "show/formulas.h"
#include "show/read_font.h"
#include "show/references.h"
#include "show/values.h"

#define DEFAULT_QR_SIDE 256

static int shorter_side(const Loader *loader)
{
    return MIN(loader->show.stage.size.width, loader->show.stage.size.height);
}

void text_note_languages(Loader *loader, const Node *texts)
{
    if (node_length(texts) > 1)
        counter_define(loader, "language", texts);
}

bool read_texts(Loader *loader, const Node *node, const Key *key, void *field)
{
    TextSpec *spec = field;
    const char *const *strings;
    if (!read_strings(loader, node, key, &strings))
        return false;
    const Formula **texts = ARENA_NEW(loader->keep, const Formula *, node_length(node));
    bool valid = true;
    for (int i = 0; i < node_length(node); i++) {
        texts[i] =
            formulas_read_text(loader, (FormulaUse){.node = node_item(node, i), .live = true});
        valid &= texts[i] != NULL;
    }
    text_note_languages(loader, node);
    spec->texts = texts;
    spec->text_count = node_length(node);
    return valid;
}

void text_check_characters(Loader *loader, const TextStyle *style, const Node *text)
{
    if (!loader->thorough)
        return;
    TextStyle plain = {0};
    font_complete(loader, &plain);
    g_autofree char *missing =
        remote_text_missing_characters(style ?: &plain, text->string, loader_painter(loader));
    if (!missing)
        return;
    g_autofree char *quoted = quote_excerpt(missing);
    loader_fail(loader, text->origin,
                "no installed font has %s (U+%04X%s); put a font that does in the show's fonts "
                "folder, or install one such as "
                "fonts-noto-core, fonts-noto-cjk or fonts-noto-color-emoji",
                quoted, g_utf8_get_char(missing), *g_utf8_next_char(missing) ? " and on" : "");
}

/* Finds the sprite's size, in its first language. */
static bool measure_sprite(Loader *loader, Sprite *sprite, Extent asked)
{
    const bool is_text = sprite->kind == SPRITE_TEXT;
    const float side = MAX(asked.width, asked.height) ?: MIN(DEFAULT_QR_SIDE, shorter_side(loader));
    sprite->size_given = asked.width > 0 && asked.height > 0;
    sprite->size = sprite->size_given ? asked : (Extent){side, side};
    g_autoptr(GError) error = NULL;
    if (is_text && !sprite->size_given)
        remote_text_measure(&sprite->style, sprite->samples[0], loader_painter(loader),
                            &sprite->size, &error);
    if (MAX(sprite->size.width, sprite->size.height) > LIMIT_PICTURE_SIDE) {
        loader_flaw(loader, sprite->origin,
                    "this text is %.0f×%.0f pixels, and is shrunk to the limit of %d a side; give "
                    "it a width to wrap at, or cut it into several",
                    sprite->size.width, sprite->size.height, LIMIT_PICTURE_SIDE);
        sprite->size = text_within_limits(sprite->size);
    }
    if (!error)
        art_loader_admit(loader->art, is_text ? "text" : "qr",
                         (double)sprite->size.width * sprite->size.height, &error);
    return !error || loader_fail(loader, sprite->origin, "%s", error->message);
}

static char *describe_text(SpriteKind kind, const TextStyle *style, Extent size, const Node *texts)
{
    GString *recipe = g_string_new(NULL);
    g_string_printf(recipe, "%d %p %p %d %x %x %x %a %d %a %a %a", kind, (void *)style->font,
                    (void *)style->font_file, style->valign, style->color, style->background,
                    style->outline, style->outline_width, style->align, style->width, size.width,
                    size.height);
    /* Strings are interned, so their addresses stand for them. */
    for (int i = 0; i < node_length(texts); i++)
        g_string_append_printf(recipe, " %p", (void *)node_item(texts, i)->string);
    return g_string_free(recipe, FALSE);
}

Sprite *text_sprite(Loader *loader, SpriteKind kind, const TextSpec *spec, Extent size,
                    const Node *where)
{
    TextStyle style = spec->style;
    font_complete(loader, &style);
    if (size.width > 0 && size.height > 0)
        style.box = size;
    else
        style.width = style.width ?: size.width;
    for (int i = 0; kind == SPRITE_TEXT && i < spec->text_count; i++)
        text_check_characters(loader, &style, node_item(where, i));

    g_autofree char *recipe = describe_text(kind, &style, size, where);
    Sprite *sprite = loader_sprite(loader, recipe, where->origin);
    if (sprite->texts)
        return sprite;
    sprite->kind = kind;
    sprite->loop = true;
    sprite->texts = spec->texts;
    sprite->text_count = spec->text_count;
    const char **samples = ARENA_NEW(loader->keep, const char *, spec->text_count);
    for (int i = 0; i < spec->text_count; i++)
        samples[i] = formulas_sample(loader, spec->texts[i]);
    sprite->samples = samples;
    sprite->style = style;
    return measure_sprite(loader, sprite, size) ? sprite : NULL;
}
