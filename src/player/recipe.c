#include "player/recipe.h"

#include <stdatomic.h>

#include "art/remote.h"
#include "base/file.h"

#define LARGE_PIXELS 1000000

static GBytes *make_key(RecipeKind kind, BakeTarget target, const void *content, size_t length)
{
    const float head[] = {kind, target.scale.x, target.scale.y, target.scale.smooth,
                          target.rotation};
    GByteArray *const key = g_byte_array_sized_new(sizeof head + length);
    g_byte_array_append(key, (const guint8 *)head, sizeof head);
    if (kind == RECIPE_ORDER)
        g_byte_array_append(key, (const guint8 *)&target.fonts_version,
                            sizeof target.fonts_version);
    return g_byte_array_free_to_bytes(g_byte_array_append(key, content, length));
}

static size_t bytes_on_screen(Extent size, ArtScale scale)
{
    const double pixels = (double)size.width * scale.x * size.height * scale.y;
    return (size_t)MIN(pixels * sizeof(uint32_t), 1 << 30);
}

Recipe recipe_for_frame(const Clip *clip, int frame, BakeTarget target)
{
    const Original *const original = clip_original(clip, frame);
    g_autofree char *content = clip_frame_key(clip, frame);
    return (Recipe){
        .kind = RECIPE_FRAME,
        .key = make_key(RECIPE_FRAME, target, content, strlen(content)),
        .target = target,
        .bytes = bytes_on_screen(clip->frames[frame].size, target.scale),
        .path = g_strdup(original->path),
        .animated = original->frame_count > 1,
        .large = original->uses == 1 && original->frame_count == 1 &&
                 (int64_t)original->size.width * original->size.height >= LARGE_PIXELS,
        .clip = clip_ref(clip),
        .frame = frame,
    };
}

Recipe recipe_for_words(const Sprite *sprite, const char *text, BakeTarget target)
{
    GVariant *const order = sprite->kind == SPRITE_QR ? remote_order_qr(text, sprite->size)
                                                      : remote_order_text(&sprite->style, text);
    return (Recipe){
        .kind = RECIPE_ORDER,
        .key = make_key(RECIPE_ORDER, target, g_variant_get_data(order), g_variant_get_size(order)),
        .target = target,
        .bytes = bytes_on_screen(sprite->size, target.scale),
        .order = order,
    };
}

Recipe recipe_for_file(const Show *show, const Sprite *sprite, char *path, BakeTarget target)
{
    const LiveFile *const file = &sprite->file;
    g_autofree char *content =
        g_strdup_printf("%a %a %d %" G_GINT64_MODIFIER "x %s", file->size.width, file->size.height,
                        file->fit, file_version(path), path);
    return (Recipe){
        .kind = RECIPE_FILE,
        .key = make_key(RECIPE_FILE, target, content, strlen(content)),
        .target = target,
        .bytes = MAX(1, bytes_on_screen(sprite->size, target.scale)),
        .path = path,
        .large = true,
        .size = file->size,
        .fit = file->fit,
        .show_folder = g_strdup(file->show_folder),
        .art_megabytes = show->stage.art_megabytes,
    };
}

Recipe recipe_for_map(Show *show, const Layer *layer, BakeTarget target)
{
    static atomic_uint maps_made;
    const unsigned serial = maps_made++;
    const Extent whole = tilemap_size(layer->map);
    const Extent view = {MIN(layer->viewport.width, whole.width),
                         MIN(layer->viewport.height, whole.height)};
    return (Recipe){
        .kind = RECIPE_MAP,
        .key = make_key(RECIPE_MAP, target, &serial, sizeof serial),
        .target = target,
        /* The chunks in view, and as much again for the ring round them and for the tiles. */
        .bytes = 2 * bytes_on_screen(view, target.scale),
        .show = show_ref(show),
        .map = layer->map,
    };
}

void recipe_finish(Recipe *recipe)
{
    g_bytes_unref(recipe->key);
    g_free(recipe->path);
    g_free(recipe->show_folder);
    clip_free(recipe->clip);
    g_clear_pointer(&recipe->order, g_variant_unref);
    show_unref(recipe->show);
}

static Picture *paint_file(const Recipe *recipe, ArtPainter *painter, GError **error)
{
    g_autoptr(ArtLoader) loader = art_loader_new((uint64_t)recipe->art_megabytes << 20);
    art_loader_set_show_folder(loader, recipe->show_folder);
    art_loader_borrow_painter(loader, painter);
    const ClipSpec spec = {.paths = (const char *[]){recipe->path, NULL},
                           .frame_count = 1,
                           .size = recipe->size,
                           .fit = recipe->fit};
    g_autoptr(Clip) clip = clip_open(loader, &spec, error);
    return clip ? clip_paint(clip, 0, painter, error) : NULL;
}

static Picture *paint(const Recipe *recipe, ArtPainter *painter, GError **error)
{
    if (recipe->kind == RECIPE_FILE)
        return paint_file(recipe, painter, error);
    return recipe->kind == RECIPE_FRAME ? clip_paint(recipe->clip, recipe->frame, painter, error)
                                        : remote_paint(recipe->order, painter, error);
}

bool recipe_bake(const Recipe *recipe, ArtPainter *painter, Baked *baked, GError **error)
{
    art_painter_set_scale(painter, recipe->target.scale);
    if (recipe->kind == RECIPE_MAP) {
        g_autoptr(MapView) view =
            map_view_new(recipe->map, painter, recipe->target.rotation, error);
        const bool made = view;
        if (made && baked)
            *baked = (Baked){.map = g_steal_pointer(&view), .bytes = recipe->bytes};
        return made;
    }
    g_autoptr(Picture) picture = paint(recipe, painter, error);
    const bool painted = picture;
    if (painted && baked) {
        Image *const image = image_bake(g_steal_pointer(&picture), recipe->target.rotation);
        *baked = (Baked){.image = image, .bytes = image_bytes(image)};
    }
    return painted;
}

void baked_finish(Baked *baked)
{
    image_unref(baked->image);
    map_view_free(baked->map);
    *baked = (Baked){0};
}
