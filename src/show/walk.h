/* Visits all that a scene can come to show or do, including through the actors that it spawns. */
#pragma once

#include "show/show.h"

typedef struct {
    void (*on_sprite)(void *data, const Sprite *sprite);
    void (*on_action)(void *data, const Action *action); /* with its conditions taken off */
    void *data;
} SceneVisitor;

/* The same sprite or action may come more than once. */
void scene_walk(const Show *show, const Scene *scene, const SceneVisitor *visitor);
