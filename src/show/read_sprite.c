#include "show/read_sprite.h"

#include <string.h>

#include "base/file_name.h"
#include "show/live_file.h"
#include "show/paths.h"
#include "show/read_font.h"
#include "show/read_text.h"
#include "show/read_video.h"
#include "show/values.h"

#define MAX_ALIASES 16
#define DEFAULT_BOX_OUTLINE_WIDTH 4

typedef enum {
    SOURCE_FILE,
    SOURCE_FILES,
    SOURCE_ATLAS,
    SOURCE_PIXELS,
    SOURCE_SVG,
    SOURCE_TEXT,
    SOURCE_QR,
    SOURCE_BOX,
    SOURCE_COUNT,
} SpriteSource;

#define PICTURES (BIT(SOURCE_TEXT) - 1)

typedef struct {
    ClipSpec clip;
    TextSpec text;
    BoxStyle box; /* but for its outline, whose keys are the text's */
    bool loop;
    float volume;
    Point anchor;
} SpriteSpec;

static bool read_paths(Loader *loader, const Node *node, const Key *key, void *field)
{
    const char *const *strings;
    if (!read_strings(loader, node, key, &strings))
        return false;
    if (node_length(node) > key->max)
        return loader_expected(loader, node, "one path (several go in \"files\")");
    GPtrArray *paths = arena_new_list(loader->scratch);
    bool valid = true;
    for (int i = 0; i < node_length(node); i++) {
        valid &= paths_expand(loader, node_item(node, i), paths);
        if (paths->len > LIMIT_SPRITE_FILES)
            return loader_expected(loader, node, "within the limit of %d files",
                                   LIMIT_SPRITE_FILES);
    }
    g_ptr_array_add(paths, NULL);
    *(void **)field = paths->pdata;
    return valid;
}

/* A formula is left for open_source. */
static bool read_file(Loader *loader, const Node *node, const Key *key, void *field)
{
    return live_file_is_meant(node) || read_paths(loader, node, key, field);
}

static bool read_palette(Loader *loader, const Node *node, const Key *key, void *field)
{
    if (node->type != NODE_GROUP)
        return loader_expected(loader, node, "a group of letters, like { r = \"#f00\"; }");
    Color *palette = ARENA_NEW(loader->scratch, Color, 128);
    bool valid = true;
    for (int i = 0; i < node->count; i++) {
        const int letter = read_letter(loader, &node->items[i]);
        valid &= letter && read_color(loader, node_single(&node->items[i]), key, &palette[letter]);
    }
    *(const Color **)field = palette;
    return valid;
}

static bool read_frames(Loader *loader, const Node *node, const Key *key, void *field)
{
    ClipSpec *clip = field;
    int first, last;
    if (node_length(node) != 1 && node_length(node) != 2)
        return loader_expected(loader, node, "(first, last), counting from 0");
    if (!read_int(loader, node_item(node, 0), key, &first) ||
        !read_int(loader, node_item(node, node_length(node) - 1), key, &last))
        return false;
    if (last < first)
        return loader_fail(loader, node->origin, "\"frames\" must be (first, last); write (%d, %d)",
                           last, first);
    clip->first_frame = first;
    clip->frame_count = last - first + 1;
    return true;
}

/* Long markup may be a list of lines. */
static bool read_markup(Loader *loader, const Node *node, const Key *key, void *field)
{
    char **lines;
    if (!read_strings(loader, node, key, &lines))
        return false;
    *(const char **)field = arena_adopt(loader->scratch, g_strjoinv("\n", lines), g_free);
    return true;
}

/* The sources come first, in the order of SpriteSource. */
static const Key keys[] = {
    {"file", read_file, FIELD(SpriteSpec, clip.paths), .max = 1,
     ABOUT(PATH, "PNG, JPEG, GIF, WebP, HEIC, AVIF, TIFF, BMP or SVG. An animated PNG, GIF or WebP "
                 "plays with its own timing. MP4, MOV and WebM are [video](video.md)")},
    {"files", read_paths, FIELD(SpriteSpec, clip.paths), .max = G_MAXINT, .many = AS_LIST,
     ABOUT(PATH, "One frame each. A pattern such as `\"walk-*.png\"` is taken in natural order, 2 "
                 "before 10")},
    {"atlas", read_paths, FIELD(SpriteSpec, clip.paths), .max = 1,
     ABOUT(
         PATH,
         "Aseprite or TexturePacker JSON, hash or array, in UTF-8. Its picture may lie beside it")},
    {"pixels", read_rows, FIELD(SpriteSpec, clip.rows),
     ABOUT(ROWS, "A small bitmap. `.` and space are clear")},
    {"svg", read_markup, FIELD(SpriteSpec, clip.svg), .many = AS_LIST,
     ABOUT(TEXT, "SVG markup, whole or as lines")},
    {"text", read_texts, FIELD(SpriteSpec, text), .many = BY_LANGUAGE, ABOUT(TEXT, "Words")},
    {"qr", read_texts, FIELD(SpriteSpec, text), .many = BY_LANGUAGE,
     ABOUT(TEXT, "A QR code, with values as in a text. An empty one is invisible")},
    {"box", read_color, FIELD(SpriteSpec, box.color), OR_LIVE_FORMULA,
     ABOUT(COLOR, "A plain panel of `size`")},
    {"tag", read_string, FIELD(SpriteSpec, clip.tag), .only = BIT(SOURCE_ATLAS),
     .otherwise = "every frame",
     ABOUT(
         TEXT,
         "An animation, a frame, or numbered frames (`\"walk\"` for `walk_1.png`, `walk_2.png`)")},
    {"palette", read_palette, FIELD(SpriteSpec, clip.palette), .only = BIT(SOURCE_PIXELS),
     .many = BY_NAME, .refers = "letter", ABOUT(COLOR, "The colour of each letter")},
    {"cell", read_size, FIELD(SpriteSpec, clip.cell), 1, LIMIT_PICTURE_SIDE, .only = PICTURES,
     .unit = "of the picture's pixels", .otherwise = "the whole",
     ABOUT(SIZE, "Cuts a picture into frames, in reading order")},
    {"frames", read_frames, FIELD(SpriteSpec, clip), 0, 1e6, .only = PICTURES, .otherwise = "all",
     ABOUT(RANGE, "Picks the frames from the first to the last")},
    {"font", read_font, FIELD(SpriteSpec, text.style), .only = BIT(SOURCE_TEXT),
     .otherwise = "`Sans`, at 48 px when the stage's shorter side is 1080, and in proportion",
     ABOUT(TEXT, "Family or file, style and size (1 to 4,096 px), such as `\"Sans Bold 64\"` or "
                 "`\"fonts/brand.ttf 64\"`")},
    {"color", read_color, FIELD(SpriteSpec, text.style.color), .only = BIT(SOURCE_TEXT),
     .initial = "\"white\"", OR_LIVE_FORMULA, ABOUT(COLOR, "The letters")},
    {"background", read_color, FIELD(SpriteSpec, text.style.background), .only = BIT(SOURCE_TEXT),
     ABOUT(COLOR, "A rounded plate behind the words, which grows with them or fills their `size`")},
    {"outline", read_color, FIELD(SpriteSpec, text.style.outline), .only = BIT(SOURCE_TEXT),
     ABOUT(COLOR, "A line round the letters")},
    {"outline", read_color, FIELD(SpriteSpec, text.style.outline), .only = BIT(SOURCE_BOX),
     OR_LIVE_FORMULA, ABOUT(COLOR, "A line just inside its edge")},
    {"outline_width", read_float, FIELD(SpriteSpec, text.style.outline_width), 0, 256,
     .only = BIT(SOURCE_TEXT) | BIT(SOURCE_BOX), .unit = "px",
     .otherwise = "6% of the font's size; 4 for a box", ABOUT(NUMBER, "How thick that is")},
    {"radius", read_float, FIELD(SpriteSpec, box.radius), 0, LIMIT_PICTURE_SIDE,
     .only = BIT(SOURCE_BOX), .unit = "px", .initial = "0",
     ABOUT(NUMBER, "Rounds its corners. Half its height or more gives round ends")},
    {"align", read_word, FIELD(SpriteSpec, text.style.align),
     .words = WORDS("center", "left", "right", "start"), .only = BIT(SOURCE_TEXT),
     .initial = "\"center\"",
     ABOUT(WORD, "How lines sit under each other, and within `width` or `size`. `start` is the "
                 "side on which the script starts")},
    {"valign", read_word, FIELD(SpriteSpec, text.style.valign),
     .words = WORDS("middle", "top", "bottom"), .only = BIT(SOURCE_TEXT), .initial = "\"middle\"",
     ABOUT(WORD, "Where the words sit within `size`")},
    {"width", read_float, FIELD(SpriteSpec, text.style.width), 0, LIMIT_PICTURE_SIDE,
     .only = BIT(SOURCE_TEXT), .unit = "px", .otherwise = "as wide as the words",
     ABOUT(NUMBER, "Longer lines wrap")},
    {"size", read_extent, FIELD(SpriteSpec, clip.size), 0, LIMIT_PICTURE_SIDE,
     .only = BIT(SOURCE_BOX), .unit = "px", .required = true, OR_LIVE_FORMULA,
     ABOUT(SIZE, "Its width and height")},
    {"size", read_extent, FIELD(SpriteSpec, clip.size), 0, LIMIT_PICTURE_SIDE,
     .only = (BIT(SOURCE_COUNT) - 1) & ~BIT(SOURCE_BOX), .unit = "px",
     .otherwise = "the picture's own; 256 for a QR code",
     ABOUT(SIZE, "The size of one frame. A side of 0 keeps the shape")},
    {"fit", read_word, FIELD(SpriteSpec, clip.fit), .words = WORDS("stretch", "contain", "cover"),
     .only = PICTURES, .initial = "\"stretch\"",
     ABOUT(WORD, "In a `size` of another shape, `contain` shows it whole and `cover` crops it to "
                 "its middle")},
    {"fps", read_float, FIELD(SpriteSpec, clip.fps), 0.001, 1000, .unit = "frames a second",
     .otherwise = "the file's timing, else 16", ABOUT(NUMBER, "How fast it plays")},
    {"loop", read_bool, FIELD(SpriteSpec, loop), .initial = "true",
     ABOUT(BOOLEAN, "If not, the last frame stays")},
    {"volume", read_float, FIELD(SpriteSpec, volume), 0, 1, .only = BIT(SOURCE_FILE),
     .initial = "1", ABOUT(NUMBER, "How loud a video's own sound is")},
    {"anchor", read_point, FIELD(SpriteSpec, anchor), -100, 100, .unit = "times its size",
     .otherwise = "`(0.5, 0.5)`; in a crowd `(0.5, 1)`",
     ABOUT(POINT, "The point that is placed, and that it turns and scales about")},
};

const KeyTable sprite_keys = {.name = "sprite",
                              .what = "a sprite",
                              KEYS(keys),
                              WORDS("file", "files", "atlas", "pixels", "svg", "text", "qr", "box"),
                              "made from"};

static Sprite *open_clip(Loader *loader, const SpriteSpec *spec, const Node *where)
{
    g_autoptr(GError) error = NULL;
    Clip *clip = clip_open(loader->art, &spec->clip, &error);
    if (!clip) {
        loader_fail(loader, where->origin, "%s", error->message);
        return NULL;
    }
    arena_adopt(loader->keep, clip, (GDestroyNotify)clip_free);
    g_autofree char *recipe = g_strdup_printf("%p %d", (void *)clip, spec->loop);
    Sprite *sprite = loader_sprite(loader, recipe, where->origin);
    for (int i = 0; !sprite->clip && i < clip->frame_count; i++) {
        const Original *original = clip_original(clip, i);
        for (char **flaw = original->flaws; flaw && *flaw; flaw++)
            loader_flaw(loader, where->origin, "%s: %s", original_name(original), *flaw);
        if (clip_path(clip, i))
            paths_note(loader, clip_path(clip, i));
    }
    sprite->clip = clip;
    sprite->size = clip->frames[0].size;
    sprite->loop = spec->loop;
    return sprite;
}

/* What a video or a live file takes from its keys. */
static Sprite model_of(const SpriteSpec *spec)
{
    return (Sprite){.file = {.size = spec->clip.size, .fit = spec->clip.fit},
                    .loop = spec->loop,
                    .volume = spec->volume};
}

/* `group` is NULL for a bare path. */
static Sprite *open_file(Loader *loader, const SpriteSpec *spec, const Node *where,
                         const Node *group)
{
    const char *const *const paths = spec->clip.paths;
    if (!paths[0] || paths[1] || !file_name_is_video(paths[0]))
        return open_clip(loader, spec, where);
    const Node *const cut =
        group ? node_get(group, "cell") ?: node_get(group, "frames") ?: node_get(group, "fps") : NULL;
    if (cut) {
        loader_fail(loader, cut->origin, "a video plays whole, at its own speed; remove \"%s\"",
                    cut->key);
        return NULL;
    }
    const Sprite model = model_of(spec);
    return video_sprite(loader, paths[0], &model, where->origin);
}

static Sprite *open_box(Loader *loader, const SpriteSpec *spec, const Node *where, const Node *size)
{
    if (!size) {
        loader_fail(loader, where->origin, "a box needs a size, like size = (400, 80);");
        return NULL;
    }
    BoxStyle box = spec->box;
    box.outline = spec->text.style.outline;
    box.outline_width = spec->text.style.outline_width ?: DEFAULT_BOX_OUTLINE_WIDTH;
    const Extent extent = spec->clip.size;
    g_autoptr(GError) error = NULL;
    if (extent.width > 0 && extent.height > 0 &&
        !art_loader_admit(loader->art, "box", (double)extent.width * extent.height, &error)) {
        loader_fail(loader, size->origin, "%s", error->message);
        return NULL;
    }
    /* Boxes that look alike share their image as they are drawn. */
    g_autofree char *recipe = g_strdup_printf("box %p", (void *)where);
    Sprite *sprite = loader_sprite(loader, recipe, where->origin);
    sprite->kind = SPRITE_BOX;
    sprite->box = box;
    sprite->box_size = extent;
    sprite->size = (Extent){fmaxf(extent.width, 0), fmaxf(extent.height, 0)};
    sprite->loop = true;
    return sprite;
}

/* A SpriteSource, ANY_VARIANT with none, or SOURCE_COUNT after reporting two. */
static int find_source(Loader *loader, const Node *group)
{
    int source = ANY_VARIANT;
    for (int i = 0; i < SOURCE_COUNT; i++) {
        const Node *node = node_get(group, keys[i].name);
        if (node && source != ANY_VARIANT) {
            loader_fail(loader, node->origin,
                        "a sprite has one source, but this has both \"%s\" and \"%s\"; remove one",
                        keys[source].name, keys[i].name);
            return SOURCE_COUNT;
        }
        source = node ? i : source;
    }
    return source;
}

static Sprite *open_live_file(Loader *loader, const Node *group, const SpriteSpec *spec)
{
    const Node *const cut = node_get(group, "cell") ?: node_get(group, "frames");
    const Sprite model = model_of(spec);
    if (!cut)
        return live_file_sprite(loader, node_get(group, "file"), &model);
    loader_fail(loader, cut->origin,
                "a \"file\" with a {formula} is one whole picture; remove \"%s\"", cut->key);
    return NULL;
}

static Sprite *open_source(Loader *loader, const Node *group, SpriteSource source, SpriteSpec *spec)
{
    static const ClipSource clip_sources[] = {CLIP_SOURCE_FILES, CLIP_SOURCE_FILES,
                                              CLIP_SOURCE_ATLAS, CLIP_SOURCE_PIXELS,
                                              CLIP_SOURCE_SVG};
    static const Color no_palette[128];
    const Node *where = node_get(group, keys[source].name);
    const Node *size = node_get(group, "size");
    if (source == SOURCE_TEXT && size && size->type == NODE_NUMBER) {
        loader_fail(loader, size->origin,
                    "the size of the letters belongs in the font; write font = \"Sans %g\";",
                    size->number);
        return NULL;
    }
    if (source == SOURCE_BOX)
        return open_box(loader, spec, where, size);
    const Node *fit = node_get(group, "fit");
    if (fit && !size) {
        loader_fail(loader, fit->origin, "\"fit\" needs a size to fit in, like size = (400, 300);");
        return NULL;
    }
    if (source == SOURCE_FILE && live_file_is_meant(where))
        return open_live_file(loader, group, spec);
    if (source >= SOURCE_TEXT)
        return text_sprite(loader, source == SOURCE_TEXT ? SPRITE_TEXT : SPRITE_QR, &spec->text,
                           spec->clip.size, where);
    if (source == SOURCE_PIXELS) {
        if (!check_letters(loader, where, node_get(group, "palette"), "palette"))
            return NULL;
        spec->clip.palette = spec->clip.palette ?: no_palette;
    }
    spec->clip.source = clip_sources[source];
    return source == SOURCE_FILE ? open_file(loader, spec, where, group)
                                 : open_clip(loader, spec, where);
}

/* Such a text is painted white, and tinted as it is drawn, so that changing it costs nothing. */
static bool take_live_color(Loader *loader, const Node *group, TextStyle *style, Color *color)
{
    if (deferred_in_color(style->color) < 0)
        return true;
    *color = style->color;
    style->color = COLOR_WHITE;
    return !((style->background | style->outline) & ~COLOR_BLACK) ||
           loader_fail(loader, node_get(group, "color")->origin,
                       "a text whose \"color\" is a formula can have only black for its outline "
                       "and background; put a box behind it, with \"parts\"");
}

static bool read_group(Loader *loader, const Node *group, SpriteUse *use)
{
    SpriteSpec spec = {0};
    keys_set_defaults(loader, &sprite_keys, ANY_VARIANT, &spec);
    const int source = find_source(loader, group);
    Reading reading = {&sprite_keys, &spec, source == SOURCE_COUNT ? ANY_VARIANT : source, 0};
    if (!keys_read_all(loader, group, &reading, 1) || source == SOURCE_COUNT)
        return false;
    if (source == ANY_VARIANT)
        return loader_fail(loader, group->origin,
                           "a sprite needs a source: file, files, atlas, "
                           "pixels, svg, text, qr or box");
    Color live_color = 0;
    if (!take_live_color(loader, group, &spec.text.style, &live_color))
        return false;
    *use = (SpriteUse){open_source(loader, group, source, &spec), node_get(group, "anchor") != NULL,
                       .anchor = spec.anchor, .live_color = live_color};
    return use->sprite != NULL;
}

/* Anything but a sprite's name. */
static bool read_definition(Loader *loader, const Node *node, SpriteUse *use)
{
    SpriteSpec spec = {0};
    keys_set_defaults(loader, &sprite_keys, SOURCE_FILE, &spec);
    if (node->type == NODE_GROUP)
        return read_group(loader, node, use);
    if (node->type != NODE_STRING || !*node->string)
        return loader_expected(loader, node,
                               "a sprite's name, a file's path, or a group like "
                               "{ files = (\"a.png\", \"b.png\"); }");
    const Sprite model = model_of(&spec);
    if (live_file_is_meant(node))
        return (use->sprite = live_file_sprite(loader, node, &model)) != NULL;
    if (!paths_is_meant(node)) {
        catalog_require(loader, &loader->sprites, node->string, node->origin);
        return false;
    }
    if (!read_paths(loader, node, &keys[SOURCE_FILE], &spec.clip.paths))
        return false;
    use->sprite = open_file(loader, &spec, node, NULL);
    return use->sprite != NULL;
}

static int named_by(const Loader *loader, const Node *node)
{
    return node->string ? catalog_find(&loader->sprites, node->string) : -1;
}

bool read_sprite(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    const Origin origin = node->origin;
    SpriteUse *use = field;
    if (named_by(loader, node) < 0)
        return read_definition(loader, node, use);
    for (int aliases = 0; aliases < MAX_ALIASES; aliases++) {
        const Entry *entry = catalog_entry(&loader->sprites, named_by(loader, node));
        if (entry->value) {
            *use = *(const SpriteUse *)entry->value;
            formulas_repeat(loader, use->formulas);
            return use->sprite != NULL;
        }
        node = entry->node;
    }
    return loader_fail(loader, origin,
                       "\"%s\" only leads on to other sprites' names; give it a "
                       "file's path or a group",
                       node->string);
}

void read_named_sprites(Loader *loader)
{
    const int count = catalog_count(&loader->sprites);
    SpriteUse *uses = ARENA_NEW(loader->scratch, SpriteUse, count);
    for (int i = 0; i < count; i++) {
        Entry *entry = catalog_entry(&loader->sprites, i);
        if (named_by(loader, entry->node) < 0) {
            const int first = (int)loader->formulas->len;
            read_definition(loader, entry->node, &uses[i]);
            uses[i].formulas = formulas_since(loader, first);
            entry->value = &uses[i];
        }
    }
    for (int i = 0; i < count; i++) {
        Entry *entry = catalog_entry(&loader->sprites, i);
        if (!entry->value) {
            read_sprite(loader, entry->node, NULL, &uses[i]);
            entry->value = &uses[i];
        }
    }
}
