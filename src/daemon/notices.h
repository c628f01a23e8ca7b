/* The daemon's own still pictures. Each is a small show, with a player of its own. */
#pragma once

#include "player/player.h"

/* `problems` is one a line. Each returns NULL, and logs why, if it cannot be drawn at all. */
Player *notice_new_problems(const char *problems, Panel panel);
/* `target` is in fractions of the screen. */
Player *notice_new_target(Point target, const char *caption, Panel panel);
/* `text` is a link to show as a QR code, or NO_LINK_YET, and then any words to go with it. */
#define NO_LINK_YET "-"
Player *notice_new_link(const char *text, Panel panel);
