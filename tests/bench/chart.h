/* The bar chart of docs/performance.md. */
#pragma once

#define CHART_SERIES 2

typedef struct {
    const char *name;
    double ratios[CHART_SERIES];
} ChartRow;

/* As SVG. */
char *chart_draw(const ChartRow *rows, int count, const char *const series[CHART_SERIES]);
