/* What it costs to load, to compare and to filter a table, in processor time. */
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>

#include "cpu_time.h"
#include "table/compare.h"
#include "table/follower.h"
#include "world/world.h"

#define TRIES 9

typedef enum {
    JOB_LOAD_CSV,
    JOB_LOAD_JSON,
    JOB_COMPARE,
    JOB_FILTER,
    JOB_COUNT,
} Job;

static void write_stock(int rows)
{
    g_autoptr(GString) csv = g_string_new("Name,Shelf,Price (£),Note\r\n");
    g_autoptr(GString) json = g_string_new("[");
    for (int i = 0; i < rows; i++) {
        g_string_append_printf(csv, "Item %d,%d,%d.%02d,\"Café blend, no. %d\"\r\n", i, i % 7,
                               i % 40, i % 100, i);
        g_string_append_printf(json,
                               "%s{\"name\": \"Item %d\", \"shelf\": %d, \"price\": %d.%02d, "
                               "\"note\": \"Café blend, no. %d\"}\n",
                               i ? "," : "", i, i % 7, i % 40, i % 100, i);
    }
    g_file_set_contents("stock.csv", csv->str, -1, NULL);
    g_file_set_contents("stock.json", g_string_append_c(json, ']')->str, -1, NULL);
}

static Show *load(const char *file)
{
    g_autofree char *text = g_strdup_printf(
        "tables = { stock = \"%s\"; }; counters = { chosen = 0; }; scenes = { s = { layers = ({"
        " each = \"stock\"; where = \"{shelf == chosen %% 7 and price < 30}\"; grid = (6, 4); }); "
        "}; };",
        file);
    g_autoptr(Problems) problems = problems_new();
    Show *show = show_load_text("benchmark.conf", text, problems);
    problems_print(problems);
    if (!show)
        exit(EXIT_FAILURE);
    return show;
}

/* Keeps the least of each time in `best`. */
static void try_once(double best[JOB_COUNT])
{
    double marks[JOB_COUNT + 1] = {cpu_ms()};
    g_autoptr(Show) csv = load("stock.csv");
    marks[JOB_LOAD_CSV + 1] = cpu_ms();
    g_autoptr(Show) json = load("stock.json");
    marks[JOB_LOAD_JSON + 1] = cpu_ms();
    g_free(table_match_rows(csv->tables[0].first, json->tables[0].first));
    marks[JOB_COMPARE + 1] = cpu_ms();
    for (int job = 0; job < JOB_FILTER; job++)
        best[job] = MIN(best[job], marks[job + 1] - marks[job]);

    g_autoptr(World) world = world_new(csv, &(WorldOptions){0});
    g_autoptr(Action) choose = show_parse_action(csv, "add chosen 1", NULL);
    const double start = cpu_ms();
    for (int i = 0; i < TRIES; i++)
        world_perform(world, choose);
    const double filter = (cpu_ms() - start) / TRIES;
    best[JOB_FILTER] = MIN(best[JOB_FILTER], filter);
}

int main(void)
{
    static const char *const names[] = {"load CSV", "load JSON", "compare", "filter"};
    static const int sizes[] = {1000, 10000, 100000};
    double best[G_N_ELEMENTS(sizes)][JOB_COUNT];
    g_autofree char *folder = g_dir_make_tmp("diorama-XXXXXX", NULL);
    if (!folder || g_chdir(folder) < 0)
        return EXIT_FAILURE;
    for (size_t size = 0; size < G_N_ELEMENTS(sizes); size++) {
        write_stock(sizes[size]);
        for (int job = 0; job < JOB_COUNT; job++)
            best[size][job] = INFINITY;
        for (int i = 0; i < TRIES; i++)
            try_once(best[size]);
    }
    g_remove("stock.csv");
    g_remove("stock.json");
    g_rmdir(folder);

    puts("ms for       1,000 rows      10,000 rows          100,000 rows");
    for (int job = 0; job < JOB_COUNT; job++)
        printf("%-10s %10.3f %10.3f (%4.1fx) %12.3f (%4.1fx)\n", names[job], best[0][job],
               best[1][job], best[1][job] / best[0][job], best[2][job],
               best[2][job] / best[1][job]);
    return EXIT_SUCCESS;
}
