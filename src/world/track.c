#include "world/track.h"

#include "base/clock.h"

typedef struct {
    const Keyframe *from, *to;
    float progress;
} Segment;

/* A fall and three ever smaller bounces, each a parabola that lands on 1. */
static float bounce(float t)
{
    static const struct {
        float end, middle, height;
    } arcs[] = {{1, 0, 1}, {2, 1.5F, 0.25F}, {2.5F, 2.25F, 0.0625F}, {2.75F, 2.625F, 0.015625F}};
    const float x = t * arcs[G_N_ELEMENTS(arcs) - 1].end;
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(arcs) && x > arcs[i].end)
        i++;
    return 1 - arcs[i].height + (x - arcs[i].middle) * (x - arcs[i].middle);
}

static float ease(Easing easing, float t)
{
    switch (easing) {
    case EASING_LINEAR:
        return t;
    case EASING_STEP:
        return 0;
    case EASING_IN:
        return t * t;
    case EASING_OUT:
        return t * (2 - t);
    case EASING_IN_OUT:
        return t * t * (3 - 2 * t);
    case EASING_BOUNCE:
        return bounce(t);
    }
    g_assert_not_reached();
}

static Segment find_segment(const Track *track, int64_t age_usec, int64_t *steady_usec)
{
    const Keyframe *const last = &track->keys[track->key_count - 1];
    if (track->repeat && last->time_usec > 0)
        age_usec %= last->time_usec;
    if (age_usec >= last->time_usec)
        return (Segment){last, last, 0};

    const Keyframe *to = track->keys;
    while (to->time_usec <= age_usec)
        to++;
    const Keyframe *const from = to == track->keys ? to : to - 1;
    if (to->easing == EASING_STEP || (from->value == to->value && from->color == to->color)) {
        *steady_usec = MIN(*steady_usec, to->time_usec - age_usec);
        return (Segment){from, from, 0};
    }
    *steady_usec = 0;
    const float t = (float)(age_usec - from->time_usec) / (float)(to->time_usec - from->time_usec);
    return (Segment){from, to, ease(to->easing, t)};
}

float track_value(const Track *track, float unset, int64_t age_usec, int64_t *steady_usec)
{
    if (!track->key_count)
        return unset;
    const Segment segment = find_segment(track, age_usec, steady_usec);
    return segment.from->value + (segment.to->value - segment.from->value) * segment.progress;
}

Color track_color(const Track *track, int64_t age_usec, int64_t *steady_usec)
{
    if (!track->key_count)
        return COLOR_WHITE;
    const Segment segment = find_segment(track, age_usec, steady_usec);
    Color color = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        const float from = (float)(segment.from->color >> shift & 0xff);
        const float to = (float)(segment.to->color >> shift & 0xff);
        color |= (Color)lrintf(from + (to - from) * segment.progress) << shift;
    }
    return color;
}
