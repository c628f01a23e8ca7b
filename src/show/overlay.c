#include "show/overlay.h"

#include "show/bounds.h"

/* Its links to other layers are indexes, which now start from `first`. */
static Layer move_layer(Loader *loader, Layer layer, int first)
{
    layer.world += layer.world < 0 ? 0 : first;
    layer.camera.follow += layer.camera.type == CAMERA_FOLLOW ? first : 0;
    if (layer.mind) {
        Mind *const mind = arena_copy(loader->keep, layer.mind, 1, sizeof *mind);
        int *const avoided = ARENA_NEW(loader->keep, int, mind->avoided_count);
        for (int i = 0; i < mind->avoided_count; i++)
            avoided[i] = mind->avoided[i] + first;
        mind->avoided = avoided;
        layer.mind = mind;
    }
    return layer;
}

static void check_name(Loader *loader, const Scene *overlay, const Layer *layer)
{
    for (int i = 0; layer->name && i < overlay->layer_count; i++) {
        if (overlay->layers[i].name == layer->name)
            loader_fail(loader, layer->origin,
                        "the overlay's layer on line %d is named \"%s\" too; give this one another "
                        "name",
                        overlay->layers[i].origin.line, layer->name);
    }
}

void overlay_add(Loader *loader, const Scene *overlay, Scene *scene)
{
    const int first = scene->layer_count, count = first + overlay->layer_count;
    if (!overlay->layer_count || loader->cast_size > LIMIT_CAST_SIZE)
        return;
    loader->cast_size += overlay->layer_count;
    if (count > LIMIT_LAYERS || loader->cast_size > LIMIT_CAST_SIZE) {
        loader_fail(loader, overlay->layers[0].origin,
                    "with the overlay, the scene \"%s\" is past the limit of %d layers, or the "
                    "show past that of %d in all; use fewer",
                    scene->name, LIMIT_LAYERS, LIMIT_CAST_SIZE);
        return;
    }
    Layer *const layers = ARENA_NEW(loader->keep, Layer, count);
    for (int i = 0; i < first; i++) {
        layers[i] = scene->layers[i];
        check_name(loader, overlay, &layers[i]);
    }
    for (int i = first; i < count; i++)
        layers[i] = move_layer(loader, overlay->layers[i - first], first);
    scene->layers = layers;
    scene->layer_count = count;
}
