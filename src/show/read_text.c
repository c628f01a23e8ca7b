#include "show/read_text.h"

#include <pango/pango.h>
#include <string.h>

#include "show/references.h"
#include "show/values.h"

#define DEFAULT_FONT "Sans"
/* 48 pixels on a stage 1080 high. */
#define FONT_SIZE_PER_STAGE_SIDE (48.0 / 1080)
#define SMALLEST_DEFAULT_FONT_SIZE 8
#define DEFAULT_QR_SIDE 256

static int shorter_side(const Loader *loader)
{
    return MIN(loader->show.stage.size.width, loader->show.stage.size.height);
}

static Name with_default_size(Loader *loader, const char *font)
{
    const int size = (int)lround(shorter_side(loader) * FONT_SIZE_PER_STAGE_SIDE);
    g_autofree char *sized = g_strdup_printf("%s %d", font, MAX(size, SMALLEST_DEFAULT_FONT_SIZE));
    return loader_name(loader, sized);
}

bool read_font(Loader *loader, const Node *node, const Key *key, void *field)
{
    Name font;
    if (!read_string(loader, node, key, &font))
        return false;
    PangoFontDescription *description = pango_font_description_from_string(font);
    const bool sized = pango_font_description_get_set_fields(description) & PANGO_FONT_MASK_SIZE;
    const int size = pango_font_description_get_size(description);
    pango_font_description_free(description);
    if (sized && (size < PANGO_SCALE || size > LIMIT_FONT_SIZE * PANGO_SCALE))
        return loader_expected(loader, node,
                               "like \"Sans Bold 64\", with a size from 1 up to the "
                               "limit of %d",
                               LIMIT_FONT_SIZE);
    *(Name *)field = sized ? font : with_default_size(loader, font);
    return true;
}

/* {LAYER.hp} or {COUNTER.RANK} */
static bool parse_qualified(Loader *loader, const Node *node, const char *owner, const char *member,
                            TemplatePart *part)
{
    guint64 rank;
    if (builtin_named(member) == BUILTIN_HP) {
        *part = (TemplatePart){PART_LAYER_HP, .text = loader_name(loader, owner)};
        layer_refer(loader, part->text, NULL, node);
        return true;
    }
    if (!g_ascii_string_to_unsigned(member, 10, 1, HIGH_SCORE_RANKS, &rank, NULL))
        return loader_fail(
            loader, node->origin,
            "unknown value {%s.%s}; write {LAYER.hp}, or a high score from {%s.1} to "
            "{%s.%d}",
            owner, member, owner, owner, HIGH_SCORE_RANKS);
    *part =
        (TemplatePart){PART_HIGH_SCORE, NULL, counter_refer(loader, owner, node), (int)rank - 1};
    if (part->counter >= 0)
        counter_get(loader, part->counter)->recorded = true;
    return part->counter >= 0;
}

static bool parse_value(Loader *loader, const Node *node, char *name, TemplatePart *part)
{
    static const PartKind kinds[] = {
        [BUILTIN_NONE] = PART_COUNTER,          [BUILTIN_HP] = PART_OWN_HP,
        [BUILTIN_TIME_LEFT] = PART_TIME_LEFT,   [BUILTIN_PRIZE] = PART_PRIZE,
        [BUILTIN_PRIZE_CODE] = PART_PRIZE_CODE,
    };
    char *dot = strrchr(name, '.');
    if (dot) {
        *dot = '\0';
        return parse_qualified(loader, node, name, dot + 1, part);
    }
    *part = (TemplatePart){.kind = kinds[builtin_named(name)]};
    if (part->kind == PART_COUNTER)
        part->counter = counter_refer(loader, name, node);
    return part->counter >= 0;
}

/* Up to the next {value} or the end, with doubled braces made single. */
static const char *take_literal(Loader *loader, const char *text, GArray *parts)
{
    g_autoptr(GString) literal = g_string_new(NULL);
    while (*text && (*text != '{' || text[1] == '{')) {
        g_string_append_c(literal, *text);
        text += strchr("{}", *text) && text[1] == *text ? 2 : 1;
    }
    const TemplatePart part = {PART_LITERAL, .text = loader_name(loader, literal->str)};
    if (literal->len > 0)
        g_array_append_val(parts, part);
    return text;
}

static bool parse_template(Loader *loader, const Node *node, Template *template)
{
    if (strlen(node->string) > LIMIT_TEXT_BYTES)
        return loader_expected(loader, node, "within the limit of %d bytes", LIMIT_TEXT_BYTES);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(TemplatePart));
    bool valid = true;
    for (const char *text = node->string; *(text = take_literal(loader, text, parts));) {
        const size_t length = strcspn(text + 1, "{}");
        g_autofree char *name = g_strstrip(g_strndup(text + 1, length));
        TemplatePart part = {0};
        if (text[1 + length] != '}' || !*name)
            return loader_fail(loader, node->origin,
                               "a { in \"%s\" starts no value; write {name} for a counter, or {{ "
                               "for a brace",
                               node->key);
        valid &= parse_value(loader, node, name, &part);
        g_array_append_val(parts, part);
        text += length + 2;
    }
    *template = (Template){arena_copy(loader->keep, parts->data, parts->len, sizeof(TemplatePart)),
                           (int)parts->len};
    return valid;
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
    Template *texts = ARENA_NEW(loader->keep, Template, node_length(node));
    bool valid = true;
    for (int i = 0; i < node_length(node); i++)
        valid &= parse_template(loader, node_item(node, i), &texts[i]);
    text_note_languages(loader, node);
    spec->texts = texts;
    spec->text_count = node_length(node);
    return valid;
}

void text_check_characters(Loader *loader, const TextStyle *style, const Node *text)
{
    if (!loader->thorough)
        return;
    const TextStyle plain = {.font = DEFAULT_FONT};
    g_autofree char *missing =
        text_missing_characters(style ?: &plain, text->string, loader_painter(loader));
    if (!missing)
        return;
    g_autofree char *quoted = quote_excerpt(missing);
    loader_fail(loader, text->origin,
                "no installed font has %s (U+%04X%s); install a font that does, such as "
                "fonts-noto-core, fonts-noto-cjk or fonts-noto-color-emoji",
                quoted, g_utf8_get_char(missing), *g_utf8_next_char(missing) ? " and on" : "");
}

/* A text as it reads when the show starts. */
static Extent measure_text(Loader *loader, const TextStyle *style, const Template *template)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < template->part_count; i++) {
        const TemplatePart *part = &template->parts[i];
        if (part->kind == PART_LITERAL)
            g_string_append(text, part->text);
        else
            g_string_append_printf(
                text, "%" G_GINT64_FORMAT,
                part->kind == PART_COUNTER ? counter_get(loader, part->counter)->start : 0);
    }
    return text_measure(style, text->str, loader_painter(loader));
}

/* Finds the sprite's size, and counts its picture in each language as art. */
static bool measure_sprite(Loader *loader, Sprite *sprite, Extent asked)
{
    const bool is_text = sprite->kind == SPRITE_TEXT;
    const float side = MAX(asked.width, asked.height) ?: MIN(DEFAULT_QR_SIDE, shorter_side(loader));
    sprite->size_given = asked.width > 0 && asked.height > 0;
    sprite->size = sprite->size_given ? asked : (Extent){side, side};
    for (int i = 0; i < sprite->text_count; i++) {
        const Extent drawn =
            is_text ? measure_text(loader, &sprite->style, &sprite->texts[i]) : sprite->size;
        if (i == 0 && !sprite->size_given)
            sprite->size = drawn;
        const float pixels = MAX(drawn.width * drawn.height, asked.width * asked.height);
        g_autoptr(GError) error = NULL;
        if (!art_loader_spend(loader->art, is_text ? "text" : "qr", (uint64_t)pixels, &error))
            return loader_fail(loader, sprite->origin, "%s", error->message);
    }
    return true;
}

static char *describe_text(SpriteKind kind, const TextStyle *style, Extent size, const Node *texts)
{
    GString *recipe = g_string_new(NULL);
    g_string_printf(recipe, "%d %p %x %x %x %a %d %a %a %a", kind, (void *)style->font,
                    style->color, style->background, style->outline, style->outline_width,
                    style->align, style->width, size.width, size.height);
    /* Strings are interned, so their addresses stand for them. */
    for (int i = 0; i < node_length(texts); i++)
        g_string_append_printf(recipe, " %p", (void *)node_item(texts, i)->string);
    return g_string_free(recipe, FALSE);
}

Sprite *text_sprite(Loader *loader, SpriteKind kind, const TextSpec *spec, Extent size,
                    const Node *where)
{
    TextStyle style = spec->style;
    style.font = style.font ?: with_default_size(loader, DEFAULT_FONT);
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
    sprite->style = style;
    return measure_sprite(loader, sprite, size) ? sprite : NULL;
}
