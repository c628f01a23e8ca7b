#pragma once

#include <SDL.h>

/* The code that Linux gives the same key on a kiosk, or -1. */
int keyboard_linux_code(SDL_Scancode scancode);
