#include "chart.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

#define WIDTH 720
#define LEFT 160
#define RIGHT 50
#define TOP 64
#define BAR_HEIGHT 13
#define ROW_HEIGHT 38

static const char *const colors[CHART_SERIES] = {"#b8232f", "#e9a23b"};

static void add_box(GString *svg, int x, int y, int width, int height, const char *color)
{
    g_string_append_printf(svg, "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>\n", x, y,
                           width, height, color);
}

static void add_text(GString *svg, int x, int y, const char *anchor, const char *text)
{
    g_autofree char *element = g_markup_printf_escaped(
        "<text x='%d' y='%d' text-anchor='%s'>%s</text>\n", x, y, anchor, text);
    g_string_append(svg, element);
}

static void add_row(GString *svg, const ChartRow *row, int y, double unit)
{
    add_text(svg, LEFT - 10, y + BAR_HEIGHT + 4, "end", row->name);
    for (int i = 0; i < CHART_SERIES; i++, y += BAR_HEIGHT + 1) {
        const int width = (int)lround(row->ratios[i] * unit);
        g_autofree char *label = g_strdup_printf("%.1f×", row->ratios[i]);
        add_box(svg, LEFT, y, width, BAR_HEIGHT, colors[i]);
        add_text(svg, LEFT + width + 5, y + BAR_HEIGHT - 2, "start", label);
    }
}

char *chart_draw(const ChartRow *rows, int count, const char *const series[CHART_SERIES])
{
    double most = 1;
    for (int i = 0; i < count * CHART_SERIES; i++)
        most = fmax(most, rows[i / CHART_SERIES].ratios[i % CHART_SERIES]);
    const double unit = (WIDTH - LEFT - RIGHT) / most;
    const int bottom = TOP + count * ROW_HEIGHT;

    GString *svg = g_string_new(NULL);
    g_string_printf(svg,
                    "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                    "font-family='sans-serif' font-size='13'>\n",
                    WIDTH, bottom + 28);
    add_box(svg, 0, 0, WIDTH, bottom + 28, "#fff");
    add_text(svg, LEFT, 22, "start",
             "Speed on one thread, as a multiple of the fastest of pixman, Cairo and SDL2");
    for (int i = 0; i < CHART_SERIES; i++) {
        add_box(svg, LEFT + 90 * i, 35, BAR_HEIGHT, BAR_HEIGHT, colors[i]);
        add_text(svg, LEFT + 90 * i + 18, 46, "start", series[i]);
    }
    for (int i = 0; i < count; i++)
        add_row(svg, &rows[i], TOP + i * ROW_HEIGHT, unit);
    add_box(svg, LEFT + (int)unit, TOP - 6, 1, bottom - TOP + 6, "#333");
    add_text(svg, LEFT + (int)unit, bottom + 16, "middle", "the fastest peer");
    g_string_append(svg, "</svg>\n");
    return g_string_free(svg, false);
}
