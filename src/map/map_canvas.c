#include "map/map_canvas.h"

#include <pixman.h>

#include "base/clock.h"
#include "base/error.h"

/* Keeps every sum of two canvas or screen coordinates inside an int. */
#define MAX_SCALED_PIXELS (1 << 28)

struct MapCanvas {
    const TileMap *map;
    ArtScale scale;
    GPtrArray *sheets;     /* of GBytes, each holding a Picture */
    pixman_image_t **cuts; /* one for each of the map's frames, looking into its sheet */
};

/* One call of map_canvas_draw. */
typedef struct {
    const MapCanvas *canvas;
    Rect area;
    int64_t time_usec;
    GArray *animated;
    pixman_image_t *target;
    double origin_x, origin_y; /* where the layer's grid pixel (0, 0) is on the target */
    float opacity;
    bool drew;
} Pass;

static bool is_whole(float value)
{
    return fabsf(value - roundf(value)) < 1e-4F;
}

/*
 * A Tiled map is made of bitmaps, so it is put together at its own size and enlarged as a whole.
 * Sprites may be vector art, which deserves at least the screen's resolution.
 */
static float canvas_scale(const TileMap *map, float screen_scale, int cell_side)
{
    if (!map->of_sprites)
        return 1;
    const float step = (float)cell_side / (map->projection == PROJECTION_ISOMETRIC ? 2 : 1);
    if (is_whole(step * screen_scale) && step * screen_scale >= 1)
        return screen_scale;
    const float scale = ceilf(screen_scale);
    return is_whole(step * scale) ? scale : scale + 1;
}

static pixman_image_t *wrap(const Picture *picture, Rect part)
{
    return pixman_image_create_bits(PIXMAN_a8r8g8b8, part.width, part.height,
                                    picture->pixels + (size_t)part.y * picture->width + part.x,
                                    picture->width * (int)sizeof(uint32_t));
}

static Rect whole(const Picture *picture)
{
    return (Rect){0, 0, picture->width, picture->height};
}

/* Maps that share a tileset or a sprite share its picture, so each costs its memory once. */
static GBytes *paint_sheet(const Sheet *sheet, ArtPainter *painter, GError **error)
{
    if (sheet->painted)
        return g_bytes_new_static(sheet->painted, sizeof(Picture));
    const ArtScale scale = art_painter_scale(painter);
    g_autofree char *frame = clip_frame_key(sheet->clip, sheet->frame);
    g_autofree char *name =
        g_strdup_printf("%s %x %a %a %d", frame, sheet->key, scale.x, scale.y, scale.smooth);
    GBytes *shared = g_hash_table_lookup(art_painter_shared(painter), name);
    if (shared)
        return g_bytes_ref(shared);
    Picture *picture = clip_paint(sheet->clip, sheet->frame, painter, error);
    if (!picture)
        return NULL;
    for (int at = 0; sheet->key && at < picture->width * picture->height; at++) {
        if (picture->pixels[at] == sheet->key)
            picture->pixels[at] = 0;
    }
    shared =
        g_bytes_new_with_free_func(picture, sizeof *picture, (GDestroyNotify)picture_free, picture);
    g_hash_table_insert(art_painter_shared(painter), g_steal_pointer(&name), g_bytes_ref(shared));
    return shared;
}

static bool paint_sheets(MapCanvas *canvas, ArtPainter *painter, GError **error)
{
    for (guint i = 0; i < canvas->map->sheets->len; i++) {
        GBytes *sheet = paint_sheet(&g_array_index(canvas->map->sheets, Sheet, i), painter, error);
        if (!sheet)
            return false;
        g_ptr_array_add(canvas->sheets, sheet);
    }
    return true;
}

MapCanvas *map_canvas_new(const TileMap *map, ArtPainter *screen, GError **error)
{
    const ArtScale screen_scale = art_painter_scale(screen);
    const float most = ceilf(MAX(screen_scale.x, screen_scale.y)) + 1;
    if (MAX(map->painted.width, map->painted.height) * most > MAX_SCALED_PIXELS) {
        error_set(error, "on this screen the map is past the limit of %d pixels a side",
                  MAX_SCALED_PIXELS);
        return NULL;
    }
    MapCanvas *canvas = g_new(MapCanvas, 1);
    *canvas = (MapCanvas){
        .map = map,
        .scale = {canvas_scale(map, screen_scale.x, map->cell.width),
                  canvas_scale(map, screen_scale.y, map->cell.height), screen_scale.smooth},
        .sheets = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .cuts = g_new0(pixman_image_t *, map->frames->len + 1),
    };
    art_painter_set_scale(screen, canvas->scale);
    const bool painted = paint_sheets(canvas, screen, error);
    art_painter_set_scale(screen, screen_scale);
    if (!painted) {
        map_canvas_free(canvas);
        return NULL;
    }
    for (guint i = 0; i < map->frames->len; i++) {
        const TileFrame *frame = &g_array_index(map->frames, TileFrame, i);
        const Picture *sheet = g_bytes_get_data(canvas->sheets->pdata[frame->sheet], NULL);
        canvas->cuts[i] =
            wrap(sheet, rect_is_empty(frame->cut) ? whole(sheet)
                                                  : rect_intersect(frame->cut, whole(sheet)));
    }
    return canvas;
}

void map_canvas_free(MapCanvas *canvas)
{
    if (!canvas)
        return;
    for (pixman_image_t **cut = canvas->cuts; *cut; cut++)
        pixman_image_unref(*cut);
    g_free(canvas->cuts);
    g_ptr_array_unref(canvas->sheets);
    g_free(canvas);
}

Point map_canvas_scale(const MapCanvas *canvas)
{
    return (Point){canvas->scale.x, canvas->scale.y};
}

static int nearest_pixel(double place)
{
    return (int)floor(place + 0.5);
}

/* Rounds each edge by itself, so boxes that meet give rectangles that meet. */
static Rect snap(const MapCanvas *canvas, double origin_x, double origin_y, Point at, Box box)
{
    const double x = origin_x + ((double)at.x + box.x) * canvas->scale.x;
    const double y = origin_y + ((double)at.y + box.y) * canvas->scale.y;
    return (Rect){nearest_pixel(x), nearest_pixel(y),
                  nearest_pixel(x + (double)box.width * canvas->scale.x) - nearest_pixel(x),
                  nearest_pixel(y + (double)box.height * canvas->scale.y) - nearest_pixel(y)};
}

Rect map_canvas_bounds(const MapCanvas *canvas)
{
    const TileMap *map = canvas->map;
    return snap(canvas, 0, 0, (Point){-map->bounds.x, -map->bounds.y}, map->painted);
}

static Rect on_target(const Pass *pass, Point at, Box box)
{
    return snap(pass->canvas, pass->origin_x, pass->origin_y, at, box);
}

static Rect visible_part(const Pass *pass, Rect rect)
{
    return rect_intersect(rect, (Rect){0, 0, pass->area.width, pass->area.height});
}

/* The picture that a tile's art shows now. */
static pixman_image_t *use_tile_art(Pass *pass, TileArtId id)
{
    const TileArt *art = tilemap_tile_art(pass->canvas->map, id);
    bool listed = art->frame_count == 1;
    for (guint i = 0; !listed && i < pass->animated->len; i++)
        listed = g_array_index(pass->animated, TileArtId, i) == id;
    if (!listed)
        g_array_append_val(pass->animated, id);
    pass->drew = true;
    int64_t until_usec = USEC_NEVER;
    return pass->canvas
        ->cuts[tilemap_frame_at(pass->canvas->map, art, pass->time_usec, &until_usec)];
}

/*
 * Like "over", but two soft edges that meet are taken to cover different parts of the pixel. With
 * "over", half on half leaves a quarter open, and the background shows between diamonds.
 */
static uint32_t weld_pixel(uint32_t above, uint32_t below)
{
    const uint32_t room = 255 - (above >> 24);
    if (below >> 24 <= room)
        return above + below;
    const uint32_t share = (room << 8) / (below >> 24);
    const uint32_t red_blue = (below & 0xff00ff) * share >> 8 & 0xff00ff;
    const uint32_t green = (below & 0xff00) * share >> 8 & 0xff00;
    return (above + red_blue + green) | COLOR_BLACK;
}

/* Sprites are painted at the canvas scale, so they are only ever copied. */
static void weld(const Pass *pass, pixman_image_t *cut, Rect place)
{
    const int width = pixman_image_get_width(cut);
    const int height = pixman_image_get_height(cut);
    if (pass->canvas->map->projection == PROJECTION_ISOMETRIC)
        place.x += (place.width - width) / 2;
    place = (Rect){place.x, place.y + place.height - height, width, height};
    const Rect part = visible_part(pass, place);
    const uint32_t *source = pixman_image_get_data(cut);
    uint32_t *target = pixman_image_get_data(pass->target);
    for (int y = part.y; part.width > 0 && y < part.y + part.height; y++) {
        const uint32_t *from = source + (y - place.y) * width + (part.x - place.x);
        uint32_t *to = target + y * pass->area.width + part.x;
        for (int x = 0; x < part.width; x++) {
            if (from[x] >= COLOR_BLACK)
                to[x] = from[x];
            else if (from[x])
                to[x] = weld_pixel(from[x], to[x]);
        }
    }
}

static void blend(const Pass *pass, pixman_image_t *cut, int from_x, int from_y, Rect part,
                  float opacity)
{
    const pixman_color_t shade = {.alpha = (uint16_t)lroundf(opacity * UINT16_MAX)};
    pixman_image_t *mask = opacity < 1 ? pixman_image_create_solid_fill(&shade) : NULL;
    pixman_image_composite32(PIXMAN_OP_OVER, cut, mask, pass->target, from_x, from_y, 0, 0, part.x,
                             part.y, part.width, part.height);
    if (mask)
        pixman_image_unref(mask);
}

/* `to_unit` takes the pixels of `part` to the unit square that the flipped picture fills. */
static void blend_transformed(const Pass *pass, pixman_image_t *cut, unsigned flips,
                              struct pixman_f_transform to_unit, Rect part, float opacity)
{
    const double mirror_x = flips & FLIP_HORIZONTAL ? 1 : 0;
    const double mirror_y = flips & FLIP_VERTICAL ? 1 : 0;
    pixman_f_transform_scale(&to_unit, NULL, 1 - 2 * mirror_x, 1 - 2 * mirror_y);
    pixman_f_transform_translate(&to_unit, NULL, mirror_x, mirror_y);
    const struct pixman_f_transform transpose = {{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}};
    if (flips & FLIP_DIAGONAL)
        pixman_f_transform_multiply(&to_unit, &transpose, &to_unit);
    pixman_f_transform_scale(&to_unit, NULL, pixman_image_get_width(cut),
                             pixman_image_get_height(cut));
    pixman_transform_t fixed;
    if (!pixman_transform_from_pixman_f_transform(&fixed, &to_unit))
        return; /* Shrunk more than 32,767 times: far less than a pixel. */
    pixman_image_set_transform(cut, &fixed);
    pixman_image_set_filter(
        cut, pass->canvas->scale.smooth ? PIXMAN_FILTER_BILINEAR : PIXMAN_FILTER_NEAREST, NULL, 0);
    blend(pass, cut, 0, 0, part, opacity);
    pixman_image_set_transform(cut, NULL);
}

/* Fills `place`, right to its edges. */
static void draw_upright(Pass *pass, TileArtId id, Rect place, float opacity)
{
    const Rect part = visible_part(pass, place);
    if (rect_is_empty(part))
        return;
    pixman_image_t *cut = use_tile_art(pass, id);
    const unsigned flips = tilemap_tile_art(pass->canvas->map, id)->flips;
    if (pass->canvas->map->of_sprites) {
        weld(pass, cut, place);
        return;
    }
    pixman_image_set_repeat(cut, PIXMAN_REPEAT_PAD);
    if (!flips && place.width == pixman_image_get_width(cut) &&
        place.height == pixman_image_get_height(cut)) {
        blend(pass, cut, part.x - place.x, part.y - place.y, part, opacity);
        return;
    }
    struct pixman_f_transform to_unit;
    pixman_f_transform_init_translate(&to_unit, part.x - place.x, part.y - place.y);
    pixman_f_transform_scale(&to_unit, NULL, 1.0 / place.width, 1.0 / place.height);
    blend_transformed(pass, cut, flips, to_unit, part, opacity);
}

/* Only Tiled maps have props, so a canvas pixel is a map pixel here. */
static void draw_prop(Pass *pass, const Prop *prop)
{
    const float opacity = pass->opacity * prop->opacity;
    const Rect place = on_target(pass, prop->at, prop->box);
    const Rect part = visible_part(pass, on_target(pass, (Point){0, 0}, prop->bounds));
    if (prop->angle == 0 && !prop->repeat_x && !prop->repeat_y) {
        draw_upright(pass, prop->art, place, opacity);
        return;
    }
    if (rect_is_empty(part) || rect_is_empty(place))
        return;
    pixman_image_t *cut = use_tile_art(pass, prop->art);
    if (prop->angle == 0) {
        pixman_image_set_repeat(cut, PIXMAN_REPEAT_NORMAL);
        blend(pass, cut, (part.x - place.x) % place.width, (part.y - place.y) % place.height, part,
              opacity);
        return;
    }
    const Point unit = point_from_angle(-prop->angle);
    struct pixman_f_transform to_unit;
    pixman_f_transform_init_translate(&to_unit, part.x - pass->origin_x - prop->at.x,
                                      part.y - pass->origin_y - prop->at.y);
    pixman_f_transform_rotate(&to_unit, NULL, unit.x, unit.y);
    pixman_f_transform_translate(&to_unit, NULL, -prop->box.x, -prop->box.y);
    pixman_f_transform_scale(&to_unit, NULL, 1.0 / prop->box.width, 1.0 / prop->box.height);
    pixman_image_set_repeat(cut, PIXMAN_REPEAT_NONE);
    blend_transformed(pass, cut, tilemap_tile_art(pass->canvas->map, prop->art)->flips, to_unit,
                      part, opacity);
}

static void draw_cell(Pass *pass, const MapLayer *layer, int x, int y)
{
    const TileMap *map = pass->canvas->map;
    const TileArtId id = map_layer_get(layer, x, y);
    if (id != TILE_ART_NONE)
        draw_upright(pass, id,
                     on_target(pass, tilemap_cell_foot(map, x, y), tilemap_tile_art(map, id)->box),
                     pass->opacity);
}

/* The target in the layer's grid pixels, with a margin for rounding. */
static Box target_box(const Pass *pass)
{
    const ArtScale scale = pass->canvas->scale;
    return (Box){(float)(-(pass->origin_x + 1) / scale.x), (float)(-(pass->origin_y + 1) / scale.y),
                 (float)(pass->area.width + 2) / scale.x, (float)(pass->area.height + 2) / scale.y};
}

static void draw_cells(Pass *pass, const MapLayer *layer)
{
    const TileMap *map = pass->canvas->map;
    const bool isometric = map->projection == PROJECTION_ISOMETRIC;
    const Extent step = {(float)map->cell.width / (isometric ? 2 : 1),
                         (float)map->cell.height / (isometric ? 2 : 1)};
    /* The feet, in steps, from which a tile's art can reach the target. */
    const Box seen = target_box(pass);
    const Box reach = layer->reach;
    const int left = (int)ceilf((seen.x - reach.x - reach.width) / step.width);
    const int right = (int)floorf((seen.x + seen.width - reach.x) / step.width);
    const int top = (int)ceilf((seen.y - reach.y - reach.height) / step.height);
    const int bottom = (int)floorf((seen.y + seen.height - reach.y) / step.height);
    for (int row = top; row <= bottom; row++) {
        for (int column = left; column <= right; column++) {
            if (!isometric)
                draw_cell(pass, layer, map->leftward ? left + right - column : column,
                          (map->upward ? top + bottom - row : row) - 1);
            else if ((row + column) % 2 != 0)
                draw_cell(pass, layer, (row + column - 1) / 2, (row - column - 3) / 2);
        }
    }
}

static void draw_layer(Pass *pass, const MapLayer *layer)
{
    const MapCanvas *canvas = pass->canvas;
    const Box bounds = canvas->map->bounds;
    pass->origin_x = ((double)layer->offset.x - bounds.x) * canvas->scale.x - pass->area.x;
    pass->origin_y = ((double)layer->offset.y - bounds.y) * canvas->scale.y - pass->area.y;
    pass->opacity = layer->opacity;
    if (!rect_is_empty(layer->cells))
        draw_cells(pass, layer);
    const Box seen = target_box(pass);
    for (guint i = 0; i < layer->props->len; i++) {
        const Prop *prop = &g_array_index(layer->props, Prop, i);
        if (box_overlaps(prop->bounds, seen))
            draw_prop(pass, prop);
    }
}

static void draw_tinted_layer(Pass *pass, const MapLayer *layer)
{
    const Rect all = {0, 0, pass->area.width, pass->area.height};
    pixman_image_t *target = pass->target;
    pixman_image_t *alone =
        pixman_image_create_bits(PIXMAN_a8r8g8b8, all.width, all.height, NULL, 0);
    pass->target = alone;
    draw_layer(pass, layer);
    pass->target = target;

    const Color tint = layer->tint;
    const pixman_color_t color = {(tint >> 16 & 0xff) * 0x101, (tint >> 8 & 0xff) * 0x101,
                                  (tint & 0xff) * 0x101, UINT16_MAX};
    pixman_image_t *mask = pixman_image_create_solid_fill(&color);
    pixman_image_set_component_alpha(mask, true);
    pixman_image_composite32(PIXMAN_OP_SRC, alone, mask, alone, 0, 0, 0, 0, 0, 0, all.width,
                             all.height);
    blend(pass, alone, 0, 0, all, 1);
    pixman_image_unref(mask);
    pixman_image_unref(alone);
}

Picture *map_canvas_draw(const MapCanvas *canvas, Rect area, int64_t time_usec, GArray *animated)
{
    g_autoptr(Picture) picture = picture_new(area.width, area.height);
    Pass pass = {.canvas = canvas,
                 .area = area,
                 .time_usec = time_usec,
                 .animated = animated,
                 .target = wrap(picture, whole(picture))};
    for (guint i = 0; i < canvas->map->layers->len; i++) {
        const MapLayer *layer = canvas->map->layers->pdata[i];
        (layer->tint == COLOR_WHITE ? draw_layer : draw_tinted_layer)(&pass, layer);
    }
    pixman_image_unref(pass.target);
    return pass.drew ? g_steal_pointer(&picture) : NULL;
}
