/* What a visitor could read of their win in one frame. */
#include <string.h>

#include "world/internal.h"

#define MIN_FADE 0.5F
#define MIN_ALPHA 0.1F
/* Of the stage. A text's anchor may lie a little outside it. */
#define MARGIN_SHARE 0.1F

static bool is_in_sight(const World *world, const LayerView *view, const Figure *figure)
{
    const Size stage = world->show->stage.size;
    const float margin = MARGIN_SHARE * (float)MAX(stage.width, stage.height);
    const Box around = {-margin, -margin, (float)stage.width + 2 * margin,
                        (float)stage.height + 2 * margin};
    return view->shown && figure->alpha >= MIN_ALPHA && figure->scale != 0 &&
           box_contains(around, point_add(figure->at, layer_view_offset(view)));
}

/* Whether a foil that nobody has begun to rub lies over a point, from `first` in the order on. */
static bool is_under_foil(const Snapshot *snapshot, int first, Point at)
{
    for (int i = 0; i < snapshot->view_count; i++) {
        const LayerView *const view = &snapshot->layers[i];
        for (int j = MAX(view->first, first); view->shown && j < view->first + view->count; j++) {
            const Figure *const foil = &snapshot->figures[snapshot->order[j]];
            if (!(foil->state->scratch_radius > 0) || foil->scratched || foil->alpha < 1)
                continue;
            const Shape shape = shape_of(foil, figure_size(foil), layer_view_offset(view));
            if (shape_reaches(&shape, at, 0))
                return true;
        }
    }
    return false;
}

/* A formula that reads the prize may say something else for now, such as "Good luck". */
static PrizeParts parts_said(const World *world, const Figure *figure)
{
    const Award *const award = &world->draws.award;
    char text[LIMIT_TEXT_BYTES];
    world_format_text(world, figure, text);
    const bool names = strstr(text, award->name) || strstr(text, prize_label(world));
    return (names ? PRIZE_NAME : PRIZE_NOTHING) |
           (strstr(text, award->code) ? PRIZE_CODE : PRIZE_NOTHING);
}

static void read_texts(const World *world, const Snapshot *snapshot, FigureTest *is_drawn,
                       void *data, PrizeSighting *sighting)
{
    bool is_covered = false;
    for (int i = 0; i < snapshot->view_count; i++) {
        const LayerView *const view = &snapshot->layers[i];
        for (int j = view->first; j < view->first + view->count; j++) {
            const Figure *const figure = &snapshot->figures[snapshot->order[j]];
            const Sprite *const sprite = figure->state->sprite;
            const PrizeParts read = sprite ? sprite_prize_parts(sprite) : PRIZE_NOTHING;
            if (!read || !is_in_sight(world, view, figure))
                continue;
            if (!is_drawn(data, world, figure) ||
                is_under_foil(snapshot, j + 1, point_add(figure->at, layer_view_offset(view)))) {
                is_covered = true;
                continue;
            }
            sighting->parts |= read & parts_said(world, figure);
            sighting->glimpse = true;
        }
    }
    sighting->glimpse &= !is_covered;
}

PrizeSighting world_find_prize(const World *world, const Snapshot *snapshot, FigureTest *is_drawn,
                               void *data)
{
    if (!prize_is_owed(world) || snapshot->fade < MIN_FADE)
        return (PrizeSighting){0};
    const PrizeReach *const whole = &world->show->prize_reach;
    const SceneReach reach = prize_reach(world);
    PrizeSighting sighting = {world->draws.serial, PRIZE_NOTHING, reach.shows && reach.decides};
    if (reach.shows)
        read_texts(world, snapshot, is_drawn, data, &sighting);
    else if (!reach.ahead &&
             (prize_is_in_own_scene(world) || whole->any_decides || !whole->any_shows))
        sighting.parts = PRIZE_SCENE;
    return sighting;
}
