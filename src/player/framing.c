#include "player/framing.h"

/* Far off any screen, yet safe to add to as an int. */
#define FARTHEST_PIXEL 1e9

int framing_whole_pixel(double position)
{
    return (int)lrint(CLAMP(position, -FARTHEST_PIXEL, FARTHEST_PIXEL));
}

Framing framing_new(const StageSettings *stage, Size screen)
{
    const double across = (double)screen.width / stage->size.width;
    const double down = (double)screen.height / stage->size.height;
    const double scale = stage->fit == FIT_COVER ? MAX(across, down) : MIN(across, down);
    const Size size = stage->fit == FIT_STRETCH
                          ? screen
                          : (Size){MAX(framing_whole_pixel(stage->size.width * scale), 1),
                                   MAX(framing_whole_pixel(stage->size.height * scale), 1)};
    const Rect rect = {(screen.width - size.width) / 2, (screen.height - size.height) / 2,
                       size.width, size.height};
    /* From the rounded size, so that a backdrop as large as the stage covers it exactly. */
    return (Framing){
        .stage = rect,
        .visible = rect_intersect(rect, (Rect){0, 0, screen.width, screen.height}),
        .scale = {(float)size.width / (float)stage->size.width,
                  (float)size.height / (float)stage->size.height},
    };
}

Rect framing_clip(const Framing *framing, Box box)
{
    const Point near = framing_to_screen(framing, (Point){box.x, box.y});
    const Point far = framing_to_screen(framing, (Point){box.x + box.width, box.y + box.height});
    const int x = framing_whole_pixel(near.x);
    const int y = framing_whole_pixel(near.y);
    return rect_intersect(framing->visible, (Rect){x, y, framing_whole_pixel(far.x) - x,
                                                   framing_whole_pixel(far.y) - y});
}
