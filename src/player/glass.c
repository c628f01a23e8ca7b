#include "player/glass.h"

#include <string.h>

#include "base/limits.h"

static TapFrame tap_frame_new(void)
{
    return (TapFrame){.targets = g_new(Target, LIMIT_OBJECTS)};
}

void glass_init(Glass *glass)
{
    *glass = (Glass){.drawn = tap_frame_new(), .prepared = tap_frame_new()};
    for (int i = 0; i < GLASS_HISTORY; i++)
        glass->shown[i] = (GlassFrame){tap_frame_new(), INT64_MIN};
}

void glass_finish(Glass *glass)
{
    for (int i = 0; i < GLASS_HISTORY; i++)
        g_free(glass->shown[i].taps.targets);
    g_free(glass->drawn.targets);
    g_free(glass->prepared.targets);
}

void glass_forget(Glass *glass)
{
    for (int i = 0; i < GLASS_HISTORY; i++)
        glass->shown[i].taps.target_count = 0;
    glass->drawn.target_count = glass->prepared.target_count = 0;
}

TapFrame *glass_prepare(Glass *glass)
{
    glass->has_prepared = true;
    return &glass->prepared;
}

void glass_draw(Glass *glass)
{
    if (!glass->has_prepared)
        return;
    const TapFrame spare = glass->drawn;
    glass->drawn = glass->prepared;
    glass->prepared = spare;
    glass->has_prepared = false;
    glass->in_flight = true;
}

void glass_present(Glass *glass, int64_t time_usec)
{
    if (!glass->in_flight)
        return;
    const TapFrame spare = glass->shown[GLASS_HISTORY - 1].taps;
    memmove(&glass->shown[1], &glass->shown[0], (GLASS_HISTORY - 1) * sizeof *glass->shown);
    glass->shown[0] = (GlassFrame){glass->drawn, time_usec};
    glass->drawn = spare;
    glass->in_flight = false;
}

void glass_keep_picture(Glass *glass, int64_t time_usec)
{
    const bool is_on_glass = !glass->in_flight;
    glass_draw(glass);
    if (is_on_glass)
        glass_present(glass, time_usec);
}

const TapFrame *glass_at(const Glass *glass, int64_t time_usec)
{
    int i = 0;
    while (i + 1 < GLASS_HISTORY && glass->shown[i].time_usec > time_usec)
        i++;
    return &glass->shown[i].taps;
}

const TapFrame *glass_latest(const Glass *glass)
{
    if (glass->has_prepared)
        return &glass->prepared;
    return glass->in_flight ? &glass->drawn : &glass->shown[0].taps;
}
