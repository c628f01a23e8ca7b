/* Pieces of small shows, on a 64 by 48 stage. */
#pragma once

#define STAGE "stage = { size = (64, 48); };\n"
#define SQUARE "sprite = { pixels = \"a\"; palette = { a = \"#fff\"; }; size = (16, 16); };"
/* A white square in the top left corner. */
#define BUTTON "{ " SQUARE " at = (8, 8); on_tap = \"add score 1\"; }"
#define SPINNER                                                                                    \
    "{ " SQUARE " at = (48, 32); animate = { angle = ((0, 0), (1, 360)); repeat = true; }; }"

#define SCENE(name, color, more)                                                                   \
    name " = { background = \"" color "\"; layers = (" BUTTON "); " more " };"
#define STILL_SHOW(color)                                                                          \
    STAGE "scenes = { " SCENE("shop", color, "") SCENE("back", "#00f", "") " };\n"
#define MOVING_SCENES "scenes = { shop = { layers = (" BUTTON ", " SPINNER "); }; };\n"
#define BROKEN_SHOW STAGE "scenes = { shop = { backgrond = \"red\"; }; };\n"
