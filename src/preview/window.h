/* A resizable desktop window that shows pictures. */
#pragma once

#include <SDL.h>

#include "art/picture.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SDL_Window, SDL_DestroyWindow)

/* Unless `exact`, it is made smaller, in proportion, where the desktop has no room for `size`. */
SDL_Window *window_open(Size size, bool exact, GError **error);

Size window_size(SDL_Window *window);
int64_t window_refresh_usec(SDL_Window *window);
/* Stretched to fill the window. */
void window_show(SDL_Window *window, const Picture *picture);
