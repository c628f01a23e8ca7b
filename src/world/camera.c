/* Where each layer's own pixels lie on the stage. */
#include "world/internal.h"

/* The index of the map layer that gives a layer its pixels, or -1. */
static int ground_of(const World *world, int layer)
{
    return world->scene->layers[layer].map ? layer : world->scene->layers[layer].world;
}

static float keep_axis_on_map(float at, float view, float map)
{
    return map <= view ? map / 2 : CLAMP(at, view / 2, map - view / 2);
}

static Point keep_on_map(const Layer *ground, Point at)
{
    const Extent map = tilemap_size(ground->map);
    return (Point){keep_axis_on_map(at.x, ground->viewport.width, map.width),
                   keep_axis_on_map(at.y, ground->viewport.height, map.height)};
}

/* A followed object keeps the picture moving by itself, so only a path sets `moving`. */
static Point camera_place(const World *world, int ground, bool *moving)
{
    const Layer *const layer = &world->scene->layers[ground];
    const Camera *const camera = &layer->camera;
    if (camera->type == CAMERA_PATH) {
        const double distance =
            camera->speed * usec_to_seconds(world->now_usec - world->scene_start_usec);
        *moving = camera->path.repeat || distance < path_length(&camera->path);
        return path_place(&camera->path, distance, NULL);
    }
    Object *const followed =
        camera->type == CAMERA_FOLLOW ? layer_oldest(&world->layers[camera->follow]) : NULL;
    /* Its motion alone: the view should not bob with its dx and dy. */
    return followed ? keep_on_map(layer, mover_place(&followed->mover, world->now_usec))
                    : world->layers[ground].camera;
}

bool layer_find_view(const World *world, int layer, LayerView *view)
{
    const int ground = ground_of(world, layer);
    const Box viewport = world->scene->layers[ground < 0 ? layer : ground].viewport;
    bool moving = false;
    view->pin = (Point){viewport.x, viewport.y};
    view->camera = (Point){0, 0};
    if (ground >= 0) {
        view->pin.x += viewport.width / 2;
        view->pin.y += viewport.height / 2;
        view->camera = camera_place(world, ground, &moving);
    }
    return moving;
}

Point layer_offset(const World *world, int layer)
{
    LayerView view;
    layer_find_view(world, layer, &view);
    return layer_view_offset(&view);
}

Box layer_region(const World *world, int layer)
{
    const int ground = ground_of(world, layer);
    const Box viewport = world->scene->layers[layer].viewport;
    const Extent size = ground < 0 ? (Extent){viewport.width, viewport.height}
                                   : tilemap_size(world->scene->layers[ground].map);
    return (Box){0, 0, size.width, size.height};
}

void cameras_hold(World *world, int followed_layer)
{
    for (int i = 0; world->show->map_count && i < world->scene->layer_count; i++) {
        const Layer *const layer = &world->scene->layers[i];
        bool moving;
        if (layer->map && layer->camera.type == CAMERA_FOLLOW &&
            layer->camera.follow == followed_layer)
            world->layers[i].camera = camera_place(world, i, &moving);
    }
}

bool cameras_drag(World *world, const Finger *finger, Point to)
{
    bool moved = false;
    for (int i = 0; i < world->scene->layer_count; i++) {
        const Layer *const layer = &world->scene->layers[i];
        Point *const camera = &world->layers[i].camera;
        const Point before = *camera;
        if (layer->map && layer->camera.type == CAMERA_DRAG && newest_finger_in(world, i) == finger)
            *camera = keep_on_map(
                layer, (Point){camera->x + finger->at.x - to.x, camera->y + finger->at.y - to.y});
        moved |= camera->x != before.x || camera->y != before.y;
    }
    return moved;
}
