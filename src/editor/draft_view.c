#include "editor/draft_view.h"

#include "input/line.h"
#include "player/internal.h"

/* The same every time, so that what is scattered stays put from one edit to the next. */
#define SEED 1
#define MAX_FINGERS 10
#define MAX_THINGS_OF_A_LAYER 64

void draft_view_finish(DraftView *view)
{
    g_clear_pointer(&view->player, player_free);
    g_clear_pointer(&view->store, store_client_free);
}

bool draft_view_start(DraftView *view, Show *show, const char *scene, int side, Problems *problems)
{
    const Size stage = show->stage.size;
    const int longer = MAX(stage.width, stage.height);
    const Size size = {MAX(1, stage.width * side / longer), MAX(1, stage.height * side / longer)};
    BakedShow *const baked = baked_show_new(show, (Panel){size, ROTATION_0}, problems);
    if (!baked)
        return false;
    g_autoptr(StoreClient) store =
        store_client_new(&(StoreClientOptions){.rehearsal = true, .seed = g_random_int()});
    const PlayerOptions options = {
        .scene = show_find_scene(show, scene) >= 0 ? scene : NULL,
        .seed = SEED,
        .threads = 1,
        .rehearsal = true,
        .store = store,
    };
    g_autoptr(GError) error = NULL;
    /* While the old one still holds the art that they share. */
    Player *const player = player_new(baked, &options, 0, &error);
    if (!player) {
        problems_add(problems, (Origin){0}, "%s", error->message);
        return false;
    }
    draft_view_finish(view);
    *view = (DraftView){player, g_steal_pointer(&store), side, 0, view->asked_usec};
    return true;
}

bool draft_view_advance(DraftView *view, int64_t usec)
{
    view->show_usec += usec;
    const bool changed = player_prepare(view->player, view->show_usec);
    /* So that it counts as seen, and fingers land on it. */
    player_skim(view->player, view->show_usec);
    return changed;
}

static float coordinate(json_object *number)
{
    return (float)fmin(fmax(json_object_get_double(number), -1e6), 1e6);
}

void draft_view_scan(DraftView *view, const char *text)
{
    g_autofree char *line = g_strdup(text);
    if (*line && line_clean(line, NULL))
        player_line(view->player, line, view->show_usec);
}

void draft_view_touch(DraftView *view, json_object *touches)
{
    if (!json_object_is_type(touches, json_type_array))
        return;
    for (size_t i = 0; i < json_object_array_length(touches); i++) {
        json_object *const touch = json_object_array_get_idx(touches, i);
        if (!json_object_is_type(touch, json_type_array))
            continue;
        const int phase = json_object_get_int(json_object_array_get_idx(touch, 0));
        const uint32_t finger = json_object_get_int(json_object_array_get_idx(touch, 1));
        const Point at = {coordinate(json_object_array_get_idx(touch, 2)),
                          coordinate(json_object_array_get_idx(touch, 3))};
        player_finger(view->player, CLAMP(phase, TOUCH_DOWN, TOUCH_UP), finger % MAX_FINGERS, at,
                      view->show_usec);
    }
}

static json_object *whole_numbers(const float *numbers, size_t count)
{
    json_object *const list = json_object_new_array();
    for (size_t i = 0; i < count; i++)
        json_object_array_add(list, json_object_new_int(framing_whole_pixel(numbers[i])));
    return list;
}

static void add_thing(json_object *things, const LayerView *layer, const Figure *figure)
{
    const Shape shape = shape_of(figure, figure_size(figure), layer_view_offset(layer));
    const Box box = shape_sprite_bounds(&shape), clip = layer->viewport;
    const float left = MAX(box.x, clip.x), right = MIN(box.x + box.width, clip.x + clip.width);
    const float top = MAX(box.y, clip.y), bottom = MIN(box.y + box.height, clip.y + clip.height);
    if (right <= left || bottom <= top)
        return;
    json_object *const thing = json_object_new_object();
    json_add_integer(thing, "layer", layer->layer);
    json_object_object_add(thing, "box",
                           whole_numbers((float[]){left, top, right - left, bottom - top}, 4));
    json_object_object_add(thing, "at", whole_numbers((float[]){figure->at.x, figure->at.y}, 2));
    json_object_array_add(things, thing);
}

void draft_view_describe(const DraftView *view, json_object *answer)
{
    const Size stage = baked_show_show(player_baked_show(view->player))->stage.size;
    const Snapshot snapshot = world_snapshot(view->player->world);
    json_object *const things = json_object_new_array();
    for (const LayerView *layer = snapshot.layers; layer < snapshot.layers + snapshot.view_count;
         layer++) {
        for (int i = 0, added = 0; i < layer->count && added < MAX_THINGS_OF_A_LAYER; i++) {
            const Figure *const figure = &snapshot.figures[snapshot.order[layer->first + i]];
            if (!figure->state->is_part) {
                add_thing(things, layer, figure);
                added++;
            }
        }
    }
    json_object_object_add(answer, "stage",
                           whole_numbers((float[]){(float)stage.width, (float)stage.height}, 2));
    json_add_text(answer, "scene", player_scene(view->player)->name);
    json_object_object_add(answer, "things", things);
}
