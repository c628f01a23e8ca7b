#include "display/modes.h"

#include <string.h>

/* Past this, a small board spends its memory bandwidth on pixels that nobody sees from the street.
 */
#define LARGEST_NATIVE_AREA (2560 * 1440)
#define REDUCED_LINES 1080
#define SMOOTH_HZ 49

double mode_refresh_hz(const drmModeModeInfo *mode)
{
    const double fields = mode->flags & DRM_MODE_FLAG_INTERLACE ? 2 : 1;
    const double pixels = (double)mode->htotal * mode->vtotal;
    return pixels > 0 ? mode->clock * 1000.0 * fields / pixels : 0;
}

bool mode_equal(const drmModeModeInfo *a, const drmModeModeInfo *b)
{
    return memcmp(a, b, offsetof(drmModeModeInfo, vrefresh)) == 0 && a->flags == b->flags;
}

bool mode_has_size(const drmModeModeInfo *mode, Size size)
{
    return mode->hdisplay == size.width && mode->vdisplay == size.height;
}

static double area(const drmModeModeInfo *mode)
{
    return (double)mode->hdisplay * mode->vdisplay;
}

static double aspect(const drmModeModeInfo *mode)
{
    return (double)mode->hdisplay / mode->vdisplay;
}

/* video= on the kernel's command line beats what the screen prefers. */
static int authority(const drmModeModeInfo *mode)
{
    return mode->type & DRM_MODE_TYPE_USERDEF ? 2 : mode->type & DRM_MODE_TYPE_PREFERRED ? 1 : 0;
}

bool modes_are_described(const drmModeModeInfo *modes, int count)
{
    for (int i = 0; i < count; i++) {
        if (authority(&modes[i]) || area(&modes[i]) > 1024 * 768)
            return true;
    }
    return false;
}

/* A mode of the size to aim for. */
static const drmModeModeInfo *find_target(const drmModeModeInfo *modes, int count)
{
    const drmModeModeInfo *native = modes;
    for (const drmModeModeInfo *mode = modes; mode < modes + count; mode++) {
        if (authority(mode) > authority(native) ||
            (authority(mode) == authority(native) && area(mode) > area(native)))
            native = mode;
    }
    if (area(native) <= LARGEST_NATIVE_AREA)
        return native;

    const drmModeModeInfo *reduced = NULL;
    for (const drmModeModeInfo *mode = modes; mode < modes + count; mode++) {
        if (MIN(mode->hdisplay, mode->vdisplay) == REDUCED_LINES &&
            (!reduced ||
             fabs(aspect(mode) - aspect(native)) < fabs(aspect(reduced) - aspect(native))))
            reduced = mode;
    }
    return reduced ?: native;
}

/* Compared in order; higher is better. */
typedef struct {
    double points[9];
} Merit;

static Merit judge(const drmModeModeInfo *mode, const drmModeModeInfo *target,
                   const DisplaySettings *settings)
{
    const bool asked_for = mode_has_size(mode, settings->mode);
    const double hz = mode_refresh_hz(mode);
    const double wanted_hz = asked_for && settings->refresh_hz > 0 ? settings->refresh_hz : 60;
    return (Merit){{
        asked_for,
        !(mode->flags & DRM_MODE_FLAG_INTERLACE),
        mode_has_size(mode, (Size){target->hdisplay, target->vdisplay}),
        area(mode) <= area(target),
        fabs(aspect(mode) - aspect(target)) < 0.05,
        -fabs(area(mode) - area(target)),
        hz >= MIN(SMOOTH_HZ, wanted_hz - 1),
        -fabs(hz - wanted_hz),
        authority(mode),
    }};
}

static bool is_better(const Merit *a, const Merit *b)
{
    for (size_t i = 0; i < G_N_ELEMENTS(a->points); i++) {
        if (a->points[i] != b->points[i])
            return a->points[i] > b->points[i];
    }
    return false;
}

const drmModeModeInfo *modes_choose(const drmModeModeInfo *modes, int count,
                                    const DisplaySettings *settings, uint32_t limit_khz)
{
    if (count == 0)
        return NULL;
    const drmModeModeInfo *target = find_target(modes, count);
    const drmModeModeInfo *best = NULL;
    Merit best_merit = {0};
    for (const drmModeModeInfo *mode = modes; mode < modes + count; mode++) {
        const Merit merit = judge(mode, target, settings);
        if (mode->clock < limit_khz && (!best || is_better(&merit, &best_merit))) {
            best = mode;
            best_merit = merit;
        }
    }
    return best;
}
