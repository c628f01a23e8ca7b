#include "player/tap_history.h"

#include <string.h>

#include "base/limits.h"

static TapFrame tap_frame_new(void)
{
    return (TapFrame){.targets = g_new(Target, LIMIT_OBJECTS)};
}

void tap_history_init(TapHistory *history)
{
    *history = (TapHistory){.drawn = tap_frame_new(), .prepared = tap_frame_new()};
    for (int i = 0; i < TAP_HISTORY_FRAMES; i++)
        history->shown[i] = (ShownFrame){tap_frame_new(), INT64_MIN};
}

void tap_history_finish(TapHistory *history)
{
    for (int i = 0; i < TAP_HISTORY_FRAMES; i++)
        g_free(history->shown[i].taps.targets);
    g_free(history->drawn.targets);
    g_free(history->prepared.targets);
}

void tap_history_forget(TapHistory *history)
{
    for (int i = 0; i < TAP_HISTORY_FRAMES; i++)
        history->shown[i].taps.target_count = 0;
    history->drawn.target_count = history->prepared.target_count = 0;
}

TapFrame *tap_history_prepare(TapHistory *history)
{
    history->has_prepared = true;
    return &history->prepared;
}

void tap_history_draw(TapHistory *history)
{
    if (!history->has_prepared)
        return;
    const TapFrame spare = history->drawn;
    history->drawn = history->prepared;
    history->prepared = spare;
    history->has_prepared = false;
    history->in_flight = true;
}

void tap_history_present(TapHistory *history, int64_t time_usec)
{
    if (!history->in_flight)
        return;
    const TapFrame spare = history->shown[TAP_HISTORY_FRAMES - 1].taps;
    memmove(&history->shown[1], &history->shown[0],
            (TAP_HISTORY_FRAMES - 1) * sizeof *history->shown);
    history->shown[0] = (ShownFrame){history->drawn, time_usec};
    history->drawn = spare;
    history->in_flight = false;
}

void tap_history_keep_picture(TapHistory *history, int64_t time_usec)
{
    const bool is_on_glass = !history->in_flight;
    tap_history_draw(history);
    if (is_on_glass)
        tap_history_present(history, time_usec);
}

const TapFrame *tap_history_at(const TapHistory *history, int64_t time_usec)
{
    int i = 0;
    while (i + 1 < TAP_HISTORY_FRAMES && history->shown[i].time_usec > time_usec)
        i++;
    return &history->shown[i].taps;
}

const TapFrame *tap_history_latest(const TapHistory *history)
{
    if (history->has_prepared)
        return &history->prepared;
    return history->in_flight ? &history->drawn : &history->shown[0].taps;
}
