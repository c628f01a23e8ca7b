#include "against.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>

#define TURNS 3
/* Enough for the caches of both programs to be full in most of them. */
#define TURN_FRAMES "240"

static double median_ms(const char *program, const char *config, Rotation rotation)
{
    g_autofree char *degrees = g_strdup_printf("%d", 90 * (int)rotation);
    const char *const command[] = {program,     "bench",  config,   "--frames", TURN_FRAMES,
                                   "--threads", "1",      "--seed", "1",        "--rotate",
                                   degrees,     "--json", NULL};
    g_autofree char *output = NULL;
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL,
                      &status, &error) ||
        !g_spawn_check_wait_status(status, &error)) {
        fprintf(stderr, "%s bench %s: %s\n", program, config, error->message);
        exit(EXIT_FAILURE);
    }
    json_object *figures = json_tokener_parse(output);
    const double median =
        json_object_get_double(json_object_object_get(figures, "frame_ms_median"));
    json_object_put(figures);
    return median;
}

Against against_run(const Load *load, const LoadArt *art, const char *other_program)
{
    g_autofree char *own_program =
        g_build_filename(g_getenv("DIORAMA_BUILD_DIR") ?: ".", "diorama", NULL);
    g_autofree char *text = load_describe(load, art);
    g_autofree char *config = NULL;
    g_autoptr(GError) error = NULL;
    const int fd = g_file_open_tmp("load-XXXXXX.conf", &config, &error);
    if (fd < 0 || !g_close(fd, &error) || !g_file_set_contents(config, text, -1, &error))
        g_error("%s", error->message);

    Against least = {INFINITY, INFINITY};
    for (int turn = 0; turn < TURNS; turn++) {
        least.other_ms = fmin(least.other_ms, median_ms(other_program, config, load->rotation));
        least.own_ms = fmin(least.own_ms, median_ms(own_program, config, load->rotation));
    }
    g_unlink(config);
    return least;
}
