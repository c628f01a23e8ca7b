/* What steering and scratching cost, in this thread's own time, at 1080p and 60 frames a second. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "cli/timings.h"
#include "cpu_time.h"

#define FRAMES 600
#define FPS 60

/* Milliseconds a frame, as a mean, so that the frames in which walkers steer count in full. */
typedef struct {
    double simulate, prepare, draw;
} Cost;

typedef enum {
    NO_FINGER,
    RESTING_FINGER,
    RUBBING_FINGER,
} Touching;

static Point finger_at(Touching touching, int frame)
{
    const float turn = touching == RUBBING_FINGER ? (float)frame : 0;
    return (Point){960 + 900 * sinf(turn / 23), 540 + 500 * sinf(turn / 131)};
}

static double time_world(const Show *show, Touching touching)
{
    g_autoptr(World) world = world_new(show, &(WorldOptions){.seed = 1});
    if (touching != NO_FINGER)
        world_finger_down(world, 1, finger_at(touching, 0), &(TapFrame){0});
    const double start = cpu_ms();
    for (int frame = 1; frame <= FRAMES; frame++) {
        world_advance(world, timings_frame_usec(frame, FPS));
        world_finger_move(world, 1, finger_at(touching, frame));
        world_snapshot(world);
    }
    return (cpu_ms() - start) / FRAMES;
}

static Cost measure(const char *layers, Touching touching, Rotation rotation)
{
    g_autofree char *text = g_strdup_printf(
        "stage = { detail = \"high\"; }; sprites = {"
        " walker = { svg = \"<svg viewBox='0 0 49 83'><circle cx='25' cy='13' r='12' fill='tan'/>"
        "<rect x='6' y='24' width='37' height='58' rx='12' fill='teal'/></svg>\"; };"
        " sheet = { svg = \"<svg viewBox='0 0 1920 1080'><rect width='1920' height='1080' "
        "fill='silver'/></svg>\"; }; };"
        "scenes = { s = { layers = ({ sprite = \"sheet\"; animate = { tint = \"peru\"; }; }, %s); "
        "}; };",
        layers);
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load_text("benchmark.conf", text, problems);
    const Panel panel = {size_turn((Size){1920, 1080}, rotation), rotation};
    BakedShow *const baked = show ? baked_show_new(show, panel, problems) : NULL;
    if (!baked) {
        problems_print(problems);
        exit(EXIT_FAILURE);
    }
    const PlayerOptions options = {.seed = 1, .threads = 1, .rehearsal = true};
    g_autoptr(Player) player = player_new(baked, &options, 0, NULL);
    g_auto(Buffers) buffers;
    buffers_init(&buffers, panel.size, PIXEL_FORMAT_XRGB8888);
    Cost cost = {.simulate = time_world(show, touching)};
    for (int frame = 0; frame < FRAMES; frame++) {
        const int64_t now_usec = timings_frame_usec(frame, FPS);
        const double start = cpu_ms();
        if (touching != NO_FINGER && frame > 0)
            player_finger(player, frame == 1 ? TOUCH_DOWN : TOUCH_MOVE, 1,
                          finger_at(touching, frame), now_usec);
        const bool changed = player_prepare(player, now_usec);
        const double prepared = cpu_ms();
        if (changed) {
            player_draw(player, buffers_next(&buffers), NULL);
            player_presented(player, now_usec, false);
        }
        cost.prepare += (prepared - start) / FRAMES;
        cost.draw += (cpu_ms() - prepared) / FRAMES;
    }
    return cost;
}

static Cost measure_crowd(int count, const char *keys, Touching touching)
{
    g_autofree char *layers = g_strdup_printf(
        "{ name = \"trees\"; sprite = \"walker\"; count = 12; },"
        "{ type = \"crowd\"; sprite = \"walker\"; count = %d; filled = true; speed = 60; %s }",
        count, keys);
    return measure(layers, touching, ROTATION_0);
}

static void compare_crowds(const char *name, const char *keys, Touching touching)
{
    const Cost few = measure_crowd(2000, keys, touching);
    const Cost many = measure_crowd(10000, keys, touching);
    printf("| %s | %.3f | %.3f | %.2f | %.3f | %.1f |\n", name, few.simulate, few.draw,
           few.simulate / few.draw, many.simulate, many.simulate / few.simulate);
}

static void time_scratching(const char *name, Rotation rotation)
{
    const Cost rubbed = measure("{ sprite = \"sheet\"; scratch = 50; }", RUBBING_FINGER, rotation);
    const Cost moved =
        measure("{ sprite = \"sheet\"; motion = \"drag\"; }", RUBBING_FINGER, rotation);
    printf("| %s | %.3f | %.3f |\n", name, rubbed.prepare + rubbed.draw,
           moved.prepare + moved.draw);
}

int main(void)
{
    const char *const steers = "spacing = 20; avoid = \"trees\"; finger = \"gather\";";
    puts("| Crowd, ms a frame | Simulate 2,000 | Draw 2,000 | Ratio | Simulate 10,000 | Over 2,000 "
         "|\n"
         "|---|--:|--:|--:|--:|--:|");
    compare_crowds("Heeding nothing", "", NO_FINGER);
    compare_crowds("Strolling round 12 obstacles", steers, NO_FINGER);
    compare_crowds("Gathering at a finger", steers, RESTING_FINGER);

    puts("\n| A full-screen picture, ms a frame | Scratched | Dragged |\n|---|--:|--:|");
    time_scratching("Upright screen", ROTATION_0);
    time_scratching("Turned screen", ROTATION_90);
    return EXIT_SUCCESS;
}
