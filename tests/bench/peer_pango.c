#include "peer_pango.h"

#include <pango/pangocairo.h>

#include "art/canvas.h"
#include "cli/timings.h"

#define OUTLINE_PER_FONT_SIZE 0.06

static void set_size(PangoLayout *layout, int size)
{
    g_autoptr(PangoFontDescription) font = pango_font_description_from_string("Sans");
    pango_font_description_set_absolute_size(font, size * PANGO_SCALE);
    pango_layout_set_font_description(layout, font);
}

/* Never timed, though Diorama has to find it. */
static int shrink_to_box(PangoLayout *layout)
{
    pango_layout_set_width(layout, CAPTION_BOX.width * PANGO_SCALE);
    pango_layout_set_alignment(layout, PANGO_ALIGN_CENTER);
    pango_layout_set_text(layout, CAPTION_BEFORE "0" CAPTION_AFTER, -1);
    for (int size = CAPTION_FONT_SIZE, height;; size--) {
        set_size(layout, size);
        pango_layout_get_pixel_size(layout, NULL, &height);
        if (height <= CAPTION_BOX.height)
            return size;
    }
}

static void draw(cairo_t *canvas, PangoLayout *layout, const char *text, Point at)
{
    pango_layout_set_text(layout, text, -1);
    PangoRectangle lines;
    pango_layout_get_pixel_extents(layout, NULL, &lines);
    canvas_set_color(canvas, 0xff406080);
    cairo_rectangle(canvas, (double)at.x + lines.x, at.y, lines.width, lines.height);
    cairo_fill(canvas);
    cairo_move_to(canvas, at.x, at.y);
    pango_cairo_layout_path(canvas, layout);
    canvas_set_color(canvas, COLOR_BLACK);
    cairo_stroke(canvas);
    cairo_move_to(canvas, at.x, at.y);
    canvas_set_color(canvas, 0xffffffff);
    pango_cairo_show_layout(canvas, layout);
    cairo_new_path(canvas);
}

double peer_pango_frame_ms(const Load *load, int frames)
{
    g_autoptr(Picture) shadow = picture_new(LOAD_SCREEN.width, LOAD_SCREEN.height);
    g_autoptr(cairo_t) canvas = canvas_new(shadow);
    g_autoptr(PangoLayout) layout = pango_cairo_create_layout(canvas);
    const bool boxed = load->kind == LOAD_CAPTION;
    const int size = boxed ? shrink_to_box(layout) : LABEL_FONT_SIZE;
    set_size(layout, size);
    cairo_set_line_width(canvas, 2 * OUTLINE_PER_FONT_SIZE * size);
    cairo_set_line_join(canvas, CAIRO_LINE_JOIN_ROUND);
    g_autoptr(GArray) timings = timings_new();
    for (int frame = 0; frame < frames; frame++) {
        const double start = timings_now_ms();
        for (int i = 0; i < load->count; i++) {
            g_autofree char *text =
                boxed ? g_strdup_printf(CAPTION_BEFORE "%d" CAPTION_AFTER, 7 * frame)
                      : g_strdup_printf("%d: %d", i, 7 * frame);
            draw(canvas, layout, text, label_place(i));
        }
        timings_add(timings, timings_now_ms() - start);
    }
    return timings_percentile(timings, 50);
}
