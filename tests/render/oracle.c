#include "oracle.h"

#include "render/warp.h"

static GHashTable *originals;

Image *oracle_bake(Picture *picture, Rotation rotation)
{
    if (!originals)
        originals = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)image_unref,
                                          (GDestroyNotify)picture_free);
    Image *image = image_bake(oracle_turn(picture, ROTATION_0), rotation);
    g_hash_table_insert(originals, image, picture);
    return image;
}

void oracle_forget_images(void)
{
    g_clear_pointer(&originals, g_hash_table_unref);
}

static uint32_t pixel_at(const Picture *picture, int64_t x, int64_t y)
{
    const bool inside = x >= 0 && y >= 0 && x < picture->width && y < picture->height;
    return inside ? picture->pixels[y * picture->width + x] : 0;
}

static uint32_t channel(uint32_t pixel, int index)
{
    return pixel >> 8 * index & 0xff;
}

typedef struct {
    int x, y;
} Place;

static Place turn_place(Place place, Size size, Rotation rotation)
{
    for (int turns = 0; turns < (int)rotation; turns++) {
        place = (Place){size.height - 1 - place.y, place.x};
        size = (Size){size.height, size.width};
    }
    return place;
}

Picture *oracle_turn(const Picture *picture, Rotation rotation)
{
    const Size size = {picture->width, picture->height};
    const Size turned_size = size_turn(size, rotation);
    Picture *turned = picture_new(turned_size.width, turned_size.height);
    for (int y = 0; y < size.height; y++) {
        for (int x = 0; x < size.width; x++) {
            const Place to = turn_place((Place){x, y}, size, rotation);
            turned->pixels[to.y * turned->width + to.x] = pixel_at(picture, x, y);
        }
    }
    return turned;
}

/* Takes `picture`. */
static Picture *halve(Picture *picture)
{
    Picture *half = picture_new((picture->width + 1) / 2, (picture->height + 1) / 2);
    for (int i = 0; i < half->width * half->height; i++) {
        for (int c = 0; c < 4; c++) {
            uint32_t sum = 2;
            for (int corner = 0; corner < 4; corner++)
                sum += channel(pixel_at(picture, i % half->width * 2 + corner % 2,
                                        i / half->width * 2 + corner / 2),
                               c);
            half->pixels[i] |= sum / 4 << 8 * c;
        }
    }
    picture_free(picture);
    return half;
}

static uint32_t mix(uint32_t from, uint32_t to, uint32_t share)
{
    uint32_t mixed = 0;
    for (int c = 0; c < 4; c++)
        mixed |= (channel(from, c) * (256 - share) + channel(to, c) * share + 128) / 256 << 8 * c;
    return mixed;
}

static uint32_t sample(const Picture *source, const Warp *warp, Place place)
{
    const int64_t u = warp_axis_at(warp->u, place.x, place.y);
    const int64_t v = warp_axis_at(warp->v, place.x, place.y);
    if (!warp->filtered)
        return pixel_at(source, (u + WARP_ONE / 2) >> WARP_BITS, (v + WARP_ONE / 2) >> WARP_BITS);
    const int64_t x = u >> WARP_BITS;
    const int64_t y = v >> WARP_BITS;
    const int across = (int)(u >> (WARP_BITS - 6) & 63);
    const int down = (int)(v >> (WARP_BITS - 15) & 32767);
    uint32_t pixel = 0;
    for (int c = 0; c < 4; c++) {
        int rows[2];
        for (int row = 0; row < 2; row++)
            rows[row] = (int)channel(pixel_at(source, x, y + row), c) * (64 - across) +
                        (int)channel(pixel_at(source, x + 1, y + row), c) * across;
        pixel |= (uint32_t)((rows[0] * (32768 - down) + rows[1] * down) / 32768 + 32) / 64 << 8 * c;
    }
    return pixel;
}

static uint32_t times(uint32_t a, uint32_t b)
{
    return (a * b + 127) / 255;
}

static uint32_t blend(uint32_t under, uint32_t over, Color tint)
{
    const uint32_t opacity = channel(tint, 3);
    const uint32_t alpha = times(channel(over, 3), opacity);
    uint32_t result = 0xff000000;
    for (int c = 0; c < 3; c++) {
        const uint32_t weight = times(channel(tint, c), opacity);
        const uint32_t top = channel(over, c) * weight, rest = channel(under, c) * (255 - alpha);
        /* What is faded is rounded once, and anything else as pixman does it. */
        result |=
            (opacity < 255 ? (top + rest + 127) / 255 : (top + 127) / 255 + (rest + 127) / 255)
            << 8 * c;
    }
    return result;
}

/*
 * Only the matrix of a turned or scaled item is taken from the renderer, as its rounding decides
 * the last bit. test_geometry checks that matrix against exact arithmetic.
 */
static void paint_item(Picture *screen, const DrawItem *item, Rect clip, Rotation rotation,
                       bool smooth)
{
    const Picture *picture = g_hash_table_lookup(originals, item->image);
    const Size size = {picture->width, picture->height};
    const float pivot_x = item->mirrored ? (float)size.width - item->pivot.x : item->pivot.x;
    const double left = floor((double)(item->at.x - pivot_x) + 0.5);
    const double top = floor((double)(item->at.y - item->pivot.y) + 0.5);
    const bool warped = item->angle != 0 || item->scale != 1;
    Warp warp = {0};
    if (!(fabs(left) + fabs(top) < 1e7) ||
        (warped && !warp_for_item(&warp, item, warp_rounded_axis(item), rotation, smooth)))
        return;

    g_autoptr(Picture) source = warped ? oracle_turn(picture, rotation) : NULL;
    for (int i = 0; warped && i < warp.halvings; i++)
        source = halve(source);
    if (!warped)
        clip = rect_intersect(clip, (Rect){(int)left, (int)top, size.width, size.height});
    for (int y = clip.y; y < clip.y + clip.height; y++) {
        for (int x = clip.x; x < clip.x + clip.width; x++) {
            const Place at = {x - (int)left, y - (int)top};
            const uint32_t over =
                warped ? sample(source, &warp, turn_place(at, size, rotation))
                       : pixel_at(picture, item->mirrored ? size.width - 1 - at.x : at.x, at.y);
            uint32_t *under = &screen->pixels[y * screen->width + x];
            if (over)
                *under = blend(*under, over, item->tint);
        }
    }
}

static Picture *paint_list(const DrawList *list, Panel panel)
{
    const Size size = panel_screen_size(panel);
    const Rect stage = rect_intersect(list->stage, (Rect){0, 0, size.width, size.height});
    g_autoptr(Picture) screen = picture_new(size.width, size.height);
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++)
            screen->pixels[y * size.width + x] =
                rect_is_empty(rect_intersect(stage, (Rect){x, y, 1, 1})) ? COLOR_BLACK
                                                                         : list->background;
    for (const DrawGroup *group = list->groups; group < list->groups + list->group_count; group++)
        for (int i = group->first; i < group->first + group->count; i++)
            paint_item(screen, &list->items[i], rect_intersect(group->clip, stage), panel.rotation,
                       list->smooth);
    return oracle_turn(screen, panel.rotation);
}

Picture *oracle_paint(const DrawList *list, Panel panel)
{
    Picture *frame = paint_list(list, panel);
    if (!list->fading_out)
        return frame;
    g_autoptr(Picture) leaving = paint_list(list->fading_out, panel);
    const uint32_t share = (uint32_t)lrintf(list->fade * 256);
    for (int i = 0; i < frame->width * frame->height; i++)
        frame->pixels[i] = mix(leaving->pixels[i], frame->pixels[i], share);
    return frame;
}
