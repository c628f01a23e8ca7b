/* The few keys of the live show that the Settings page changes. */
#pragma once

#include "editor/workspace.h"

/* revision, open, campaigns, rotate, volume and scenes. */
json_object *settings_read(const Workspace *workspace, GError **error);
/* `request` has the `revision` that was read, and those keys that are to change. */
bool settings_change(Workspace *workspace, json_object *request, const Publisher *publisher,
                     GError **error);
/* Gives another show whatever it does not say of this kiosk's screen, touch, sound and hours. */
void settings_carry_over(const Workspace *workspace, Tree *tree);
