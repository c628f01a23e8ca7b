/* What a live formula on each object adds, against the time that it takes to draw the objects. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cli/timings.h"

#define FRAMES 120
#define ROUNDS 5
#define FPS 60

/* Milliseconds a frame of this thread's own time: the least of several rounds. */
typedef struct {
    double prepare, draw;
} Cost;

static double cpu_ms(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}

static Player *start(int count, const char *keys)
{
    g_autofree char *text = g_strdup_printf(
        "counters = { score = 1; }; sprites = {"
        " walker = { svg = \"<svg viewBox='0 0 49 83'><circle cx='25' cy='13' r='12' fill='tan'/>"
        "<rect x='6' y='24' width='37' height='58' rx='12' fill='teal'/></svg>\"; }; };"
        "scenes = { s = { every = (0.01, \"add score 1\"); layers = { count = %d;"
        " motion = { type = \"wander\"; speed = 90; }; counters = { n = \"{random(1, 9)}\"; }; %s "
        "}; }; };",
        count, keys);
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load_text("benchmark.conf", text, problems);
    const Panel panel = {{1920, 1080}, ROTATION_0};
    BakedShow *const baked = show ? baked_show_new(show, panel, problems) : NULL;
    if (!baked) {
        problems_print(problems);
        exit(EXIT_FAILURE);
    }
    return player_new(baked, &(PlayerOptions){.seed = 1, .threads = 1, .rehearsal = true}, 0, NULL);
}

static Cost measure(int count, const char *keys)
{
    g_autoptr(Player) player = start(count, keys);
    g_auto(Buffers) buffers;
    buffers_init(&buffers, (Size){1920, 1080}, PIXEL_FORMAT_XRGB8888);
    Cost least = {INFINITY, INFINITY};
    for (int round = 0; round < ROUNDS; round++) {
        Cost sum = {0, 0};
        for (int frame = 1; frame <= FRAMES; frame++) {
            Damage damage;
            const double begun = cpu_ms();
            player_prepare(player, timings_frame_usec(round * FRAMES + frame, FPS));
            const double prepared = cpu_ms();
            player_draw(player, buffers_next(&buffers), &damage);
            sum.draw += cpu_ms() - prepared;
            sum.prepare += prepared - begun;
        }
        least =
            (Cost){MIN(least.prepare, sum.prepare / FRAMES), MIN(least.draw, sum.draw / FRAMES)};
    }
    return least;
}

int main(void)
{
#define WALKER "sprite = \"walker\"; "
    /* Each is set against the same picture with no live formula. */
    static const char *const loads[][3] = {
        {"visible", WALKER, WALKER "visible = \"{score * 2 + n > 0 and hp == 1}\";"},
        {"animate", WALKER "animate = { dy = 4; };",
         WALKER "animate = { dy = \"{(score + n) % 8 / 2}\"; };"},
        {"elapsed", WALKER "animate = { dy = 4; };",
         WALKER "animate = { dy = \"{(elapsed * 3 + n) % 8}\"; };"},
        {"on_change", WALKER, WALKER "on_change = (\"{score + n < 0}\", \"remove\");"},
        {"text", "sprite = { text = \"No. 50\"; };", "sprite = { text = \"No. {n * 10}\"; };"},
    };
    puts("formula    objects  draw ms  added ms  added / draw");
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
        for (int count = 1000; count <= 10000; count *= 10) {
            const Cost plain = measure(count, loads[i][1]), live = measure(count, loads[i][2]);
            const double added = live.prepare - plain.prepare;
            printf("%-10s %7d %8.3f %9.3f %13.3f\n", loads[i][0], count, plain.draw, added,
                   added / plain.draw);
        }
    }
    return EXIT_SUCCESS;
}
