#include "art/glyphs.h"

#include "art/canvas.h"

#define MAX_IMAGE_BYTES (2 << 20)

struct Glyphs {
    ArtScale scale;
    GHashTable *images;
    size_t image_bytes;
};

/* A glyph, and where it goes in the picture. */
typedef struct {
    PangoFont *font;
    PangoGlyphInfo info;
    int x, y;
    Rect ink; /* from x and y, outline included */
} Placed;

/* The stroke around one glyph. */
typedef struct {
    PangoFont *font;
    PangoGlyph glyph;
    float outline_width, zoom;
    cairo_surface_t *mask;
} GlyphImage;

static guint image_hash(const void *key)
{
    const GlyphImage *image = key;
    return g_direct_hash(image->font) ^ image->glyph;
}

static gboolean image_equal(const void *left, const void *right)
{
    const GlyphImage *a = left, *b = right;
    return a->font == b->font && a->glyph == b->glyph && a->outline_width == b->outline_width &&
           a->zoom == b->zoom;
}

static void image_free(void *data)
{
    GlyphImage *image = data;
    g_object_unref(image->font);
    cairo_surface_destroy(image->mask);
    g_free(image);
}

Glyphs *glyphs_new(ArtScale scale)
{
    Glyphs *glyphs = g_new(Glyphs, 1);
    *glyphs = (Glyphs){scale, g_hash_table_new_full(image_hash, image_equal, image_free, NULL), 0};
    return glyphs;
}

void glyphs_free(Glyphs *glyphs)
{
    if (!glyphs)
        return;
    g_hash_table_unref(glyphs->images);
    g_free(glyphs);
}

static Rect find_ink(PangoFont *font, PangoGlyph glyph, float outline_width, ArtScale scale)
{
    PangoRectangle ink;
    pango_font_get_glyph_extents(font, glyph, &ink, NULL);
    if (ink.width == 0)
        return (Rect){0};
    const float margin = outline_width + 1;
    const int left = (int)floorf(((float)ink.x / PANGO_SCALE - margin) * scale.x);
    const int top = (int)floorf(((float)ink.y / PANGO_SCALE - margin) * scale.y);
    const int right = (int)ceilf(((float)(ink.x + ink.width) / PANGO_SCALE + margin) * scale.x);
    const int bottom = (int)ceilf(((float)(ink.y + ink.height) / PANGO_SCALE + margin) * scale.y);
    return (Rect){left, top, right - left, bottom - top};
}

/* The glyphs that leave a mark on the picture. */
static GArray *place(PangoLayout *layout, const GlyphPaint *paint, ArtScale scale, Rect bounds)
{
    GArray *all = g_array_new(false, false, sizeof(Placed));
    g_autoptr(PangoLayoutIter) iter = pango_layout_get_iter(layout);
    do {
        const PangoLayoutRun *run = pango_layout_iter_get_run_readonly(iter);
        const int baseline = pango_layout_iter_get_run_baseline(iter);
        PangoRectangle pen;
        pango_layout_iter_get_run_extents(iter, NULL, &pen);
        for (int i = 0; run && run->item->analysis.font && i < run->glyphs->num_glyphs; i++) {
            Placed placed = {.font = run->item->analysis.font, .info = run->glyphs->glyphs[i]};
            PangoGlyphGeometry *geometry = &placed.info.geometry;
            placed.x = lround(
                (pango_units_to_double(pen.x + geometry->x_offset) - paint->origin.x) * scale.x);
            placed.y = lround(
                (pango_units_to_double(baseline + geometry->y_offset) - paint->origin.y) * scale.y);
            geometry->x_offset = geometry->y_offset = 0;
            pen.x += geometry->width;
            const Rect ink = placed.ink =
                find_ink(placed.font, placed.info.glyph, paint->outline_width, scale);
            if (!rect_is_empty(rect_intersect(
                    bounds, (Rect){placed.x + ink.x, placed.y + ink.y, ink.width, ink.height})))
                g_array_append_val(all, placed);
        }
    } while (pango_layout_iter_next_run(iter));
    return all;
}

typedef void GlyphPainter(cairo_t *canvas, PangoFont *font, PangoGlyphString *string);

static void put_glyph(cairo_t *canvas, GlyphPainter *put, const Placed *placed, int x, int y,
                      ArtScale scale)
{
    PangoGlyphInfo info = placed->info;
    PangoGlyphString string = {.num_glyphs = 1, .glyphs = &info, .log_clusters = (int[]){0}};
    cairo_set_matrix(canvas, &(cairo_matrix_t){.xx = scale.x, .yy = scale.y, .x0 = x, .y0 = y});
    cairo_move_to(canvas, 0, 0);
    put(canvas, placed->font, &string);
}

static cairo_surface_t *stroke(const Placed *placed, float outline_width, ArtScale scale)
{
    const Rect ink = placed->ink;
    cairo_surface_t *mask = cairo_image_surface_create(CAIRO_FORMAT_A8, ink.width, ink.height);
    g_autoptr(cairo_t) canvas = cairo_create(mask);
    put_glyph(canvas, pango_cairo_glyph_string_path, placed, -ink.x, -ink.y, scale);
    cairo_set_line_width(canvas, 2 * outline_width);
    cairo_set_line_join(canvas, CAIRO_LINE_JOIN_ROUND);
    cairo_stroke(canvas);
    return mask;
}

static ArtScale zoomed(const Glyphs *glyphs, const GlyphPaint *paint)
{
    return (ArtScale){.x = glyphs->scale.x * paint->zoom, .y = glyphs->scale.y * paint->zoom};
}

static const GlyphImage *find_image(Glyphs *glyphs, const Placed *placed, const GlyphPaint *paint)
{
    const GlyphImage key = {placed->font, placed->info.glyph, paint->outline_width, paint->zoom,
                            NULL};
    GlyphImage *image = g_hash_table_lookup(glyphs->images, &key);
    if (image)
        return image;
    if (glyphs->image_bytes > MAX_IMAGE_BYTES) {
        g_hash_table_remove_all(glyphs->images);
        glyphs->image_bytes = 0;
    }
    image = g_memdup2(&key, sizeof key);
    g_object_ref(image->font);
    image->mask = stroke(placed, paint->outline_width, zoomed(glyphs, paint));
    glyphs->image_bytes += (size_t)placed->ink.width * placed->ink.height;
    g_hash_table_add(glyphs->images, image);
    return image;
}

static void fill_all(cairo_t *canvas, const GArray *all, ArtScale scale)
{
    for (guint i = 0; i < all->len; i++) {
        const Placed *placed = &g_array_index(all, Placed, i);
        put_glyph(canvas, pango_cairo_show_glyph_string, placed, placed->x, placed->y, scale);
    }
}

static void outline_all(cairo_t *canvas, Glyphs *glyphs, const GArray *all, const GlyphPaint *paint)
{
    cairo_push_group_with_content(canvas, CAIRO_CONTENT_ALPHA);
    for (guint i = 0; i < all->len; i++) {
        const Placed *placed = &g_array_index(all, Placed, i);
        if (!placed->info.attr.is_color) /* An emoji is a picture, with no curve to follow. */
            cairo_mask_surface(canvas, find_image(glyphs, placed, paint)->mask,
                               placed->x + placed->ink.x, placed->y + placed->ink.y);
    }
    /* The inner half of the stroke must not show through translucent letters. */
    if (paint->color >> 24 < 0xff) {
        cairo_set_operator(canvas, CAIRO_OPERATOR_DEST_OUT);
        fill_all(canvas, all, zoomed(glyphs, paint));
    }
    cairo_pattern_t *mask = cairo_pop_group(canvas);
    canvas_set_color(canvas, paint->outline);
    cairo_mask(canvas, mask);
    cairo_pattern_destroy(mask);
}

void glyphs_draw(Glyphs *glyphs, PangoLayout *layout, const GlyphPaint *paint, Picture *picture)
{
    g_autoptr(GArray) all = place(layout, paint, zoomed(glyphs, paint), picture_bounds(picture));
    g_autoptr(cairo_t) canvas = canvas_new(picture);
    if (paint->outline_width > 0)
        outline_all(canvas, glyphs, all, paint);
    canvas_set_color(canvas, paint->color);
    fill_all(canvas, all, zoomed(glyphs, paint));
}
