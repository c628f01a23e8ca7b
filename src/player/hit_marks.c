/* Outlines hit shapes on a captured frame, by asking the same shapes that taps and contacts do. */
#include "player/internal.h"

#define TAP_MARK 0xff00ff66U
#define CONTACT_MARK 0xffff00ccU

typedef struct {
    const Framing *framing;
    Panel panel;
    Picture *capture;
} Canvas;

static bool covers(const Canvas *canvas, const Shape *shape, int x, int y)
{
    const Point middle = {(float)x + 0.5F, (float)y + 0.5F};
    return shape_reaches(shape, framing_to_stage(canvas->framing, middle), 0);
}

static void plot(const Canvas *canvas, int x, int y, Color color)
{
    const int right = canvas->capture->width - 1;
    const int bottom = canvas->capture->height - 1;
    const int turned[][2] = {{x, y}, {right - y, x}, {right - x, bottom - y}, {y, bottom - x}};
    const int *const pixel = turned[canvas->panel.rotation];
    canvas->capture->pixels[pixel[1] * canvas->capture->width + pixel[0]] = color;
}

static void outline(const Canvas *canvas, const Shape *shape, Rect clip, Color color)
{
    const Rect area = rect_intersect(clip, framing_clip(canvas->framing, shape_bounds(shape)));
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            if (covers(canvas, shape, x, y) &&
                !(covers(canvas, shape, x - 2, y) && covers(canvas, shape, x + 2, y) &&
                  covers(canvas, shape, x, y - 2) && covers(canvas, shape, x, y + 2)))
                plot(canvas, x, y, color);
        }
    }
}

void player_mark_hit_shapes(const Player *player, Picture *capture)
{
    const Canvas canvas = {baked_show_framing(player->baked), baked_show_panel(player->baked),
                           capture};
    const Snapshot snapshot = world_snapshot(player->world);
    for (const LayerView *view = snapshot.layers; view < snapshot.layers + snapshot.view_count;
         view++) {
        const Rect clip = framing_clip(canvas.framing, view->viewport);
        for (int i = view->first; i < view->first + view->count; i++) {
            const Figure *const figure = &snapshot.figures[snapshot.order[i]];
            if (world_actor_of(player->world, figure)->collides && !figure_takes_fingers(figure)) {
                const Shape shape = shape_of(figure, figure_size(figure), layer_view_offset(view));
                outline(&canvas, &shape, clip, CONTACT_MARK);
            }
        }
    }

    const TapFrame *const taps = tap_history_latest(&player->tap_history);
    for (int i = 0; i < taps->target_count; i++) {
        const Target *const target = &taps->targets[i];
        const Shape shape = shape_of(&target->figure, target->size, (Point){0, 0});
        outline(&canvas, &shape, canvas.framing->visible, TAP_MARK);
    }
}
