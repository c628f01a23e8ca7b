#include "preview/window.h"

#include "base/clock.h"
#include "base/error.h"

/* Leaves room for the title bar. */
#define DESKTOP_SHARE 0.9
#define USUAL_REFRESH_HZ 60

static bool connect_to_desktop(GError **error)
{
    /* Left to itself, SDL would take over a free screen, or draw where nobody can see it. */
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, "x11,wayland", SDL_HINT_DEFAULT);
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    if (SDL_Init(SDL_INIT_VIDEO) < 0)
        return error_set(error,
                         "there is no desktop to open a window on (%s). Without one, use "
                         "\"diorama run\" or \"diorama render\".",
                         SDL_GetError());
    /* X11 takes pixels as they are; sending them through OpenGL only costs time. */
    if (g_str_equal(SDL_GetCurrentVideoDriver(), "x11"))
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    return true;
}

static Size fit_desktop(Size size)
{
    SDL_Rect desktop;
    if (SDL_GetDisplayUsableBounds(0, &desktop) < 0)
        return size;
    const double room =
        DESKTOP_SHARE * MIN((double)desktop.w / size.width, (double)desktop.h / size.height);
    /* A stage as small as an LED matrix is enlarged a whole number of times. */
    const double scale = room < 1 ? room : room >= 4 ? floor(room / 2) : 1;
    return (Size){MAX(1, lround(size.width * scale)), MAX(1, lround(size.height * scale))};
}

SDL_Window *window_open(Size size, bool exact, GError **error)
{
    if (!connect_to_desktop(error))
        return NULL;
    if (!exact)
        size = fit_desktop(size);
    SDL_Window *window = SDL_CreateWindow("Diorama", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                          size.width, size.height, SDL_WINDOW_RESIZABLE);
    if (!window)
        error_set(error, "cannot open a window: %s", SDL_GetError());
    return window;
}

Size window_size(SDL_Window *window)
{
    Size size;
    SDL_GetWindowSize(window, &size.width, &size.height);
    return size;
}

int64_t window_refresh_usec(SDL_Window *window)
{
    SDL_DisplayMode mode = {0};
    SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(window), &mode);
    return USEC_PER_SEC / (mode.refresh_rate > 0 ? mode.refresh_rate : USUAL_REFRESH_HZ);
}

void window_show(SDL_Window *window, const Picture *picture)
{
    SDL_Surface *from =
        SDL_CreateRGBSurfaceWithFormatFrom(picture->pixels, picture->width, picture->height, 32,
                                           picture->width * 4, SDL_PIXELFORMAT_XRGB8888);
    SDL_Surface *to = SDL_GetWindowSurface(window);
    if (from && to && SDL_BlitScaled(from, NULL, to, NULL) == 0)
        SDL_UpdateWindowSurface(window);
    SDL_FreeSurface(from);
}
