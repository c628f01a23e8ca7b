#include "show/read_tracks.h"

#include "show/read_deferred.h"
#include "show/values.h"

static bool read_track(Loader *loader, const Node *node, const Key *key, void *field);

#define TRACK(kind) read_track, OR_LIVE_FORMULA, FIELD(Animation, tracks[kind])

static const Key keys[] = {
    [TRACK_ALPHA] = {"alpha", TRACK(TRACK_ALPHA), 0, 1, .otherwise = "opaque",
                     ABOUT(TRACK, "Opacity")},
    [TRACK_DX] = {"dx", TRACK(TRACK_DX), ANY_DISTANCE, .unit = "px",
                  ABOUT(TRACK, "Shifts it to the right of where its motion has it")},
    [TRACK_DY] = {"dy", TRACK(TRACK_DY), ANY_DISTANCE, .unit = "px",
                  ABOUT(TRACK, "Shifts it down")},
    [TRACK_ANGLE] = {"angle", TRACK(TRACK_ANGLE), ANY_DISTANCE, .unit = "degrees",
                     ABOUT(TRACK, "Turns it")},
    [TRACK_SCALE] = {"scale", TRACK(TRACK_SCALE), 0, LIMIT_SCALE, .otherwise = "its own size",
                     ABOUT(TRACK, "Enlarges it")},
    [TRACK_TINT] = {"tint", TRACK(TRACK_TINT),
                    ABOUT(COLOR_TRACK, "Multiplies the sprite's colours")},
    [TRACK_FRAME] = {"frame", TRACK(TRACK_FRAME), 0, 1e6, .otherwise = "the clip's own timing",
                     ABOUT(TRACK, "Picks the frame")},
    {"repeat", read_bool, FIELD(Animation, repeat), .initial = "false",
     ABOUT(BOOLEAN, "Each track starts again when it ends, after 0.01 s or more")},
};

const KeyTable animate_keys = {.name = "animate", .what = "\"animate\"", KEYS(keys)};

static const Key steps_key = {OR_FORMULA};
static const Key easing_key = {
    .words = WORDS("linear", "step", "ease-in", "ease-out", "ease-in-out", "bounce")};

static bool read_level(Loader *loader, const Node *node, const Key *key, Keyframe *keyframe)
{
    return key == &keys[TRACK_TINT] ? read_color(loader, node, key, &keyframe->color)
                                    : read_float(loader, node, key, &keyframe->value);
}

static bool read_keyframe(Loader *loader, const Node *row, const Key *key, Keyframe *keyframe)
{
    if (row->type != NODE_LIST || row->count < 2 || row->count > 3)
        return loader_expected(loader, row,
                               "one value, or a list of (seconds, value) and "
                               "(seconds, value, \"easing\")");
    bool valid = read_seconds(loader, node_item(row, 0), &(Key){0}, &keyframe->time_usec);
    valid &= read_level(loader, node_item(row, 1), key, keyframe);
    if (row->count == 3)
        valid &= read_word(loader, node_item(row, 2), &easing_key, &keyframe->easing);
    return valid;
}

static bool read_track(Loader *loader, const Node *node, const Key *key, void *field)
{
    const int count = node_row_count(node);
    Keyframe *keyframes = ARENA_NEW(loader->keep, Keyframe, count);
    bool valid = true;
    Track *const track = field;
    *track = (Track){keyframes, count, .is_live = defers(loader, node)};
    if (node->type != NODE_LIST)
        return read_level(loader, node, key, keyframes);
    const Key *const outer = loader->key;
    const guint deferred_before = loader->deferred->len;
    loader->key = &steps_key;
    for (int i = 0; i < count; i++) {
        const Node *row = node_row(node, i);
        if (!read_keyframe(loader, row, key, &keyframes[i]))
            valid = false;
        else if (i > 0 && keyframes[i].time_usec < keyframes[i - 1].time_usec &&
                 deferred_in_usec(keyframes[i - 1].time_usec) < 0)
            valid =
                loader_fail(loader, row->origin,
                            "the times of \"%s\" must be in rising order, but %g comes after %g",
                            node->key, usec_to_seconds(keyframes[i].time_usec),
                            usec_to_seconds(keyframes[i - 1].time_usec));
    }
    loader->key = outer;
    track->settles = loader->deferred->len > deferred_before;
    return valid;
}

bool read_animation(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    Animation *animation = field;
    bool valid = keys_read(loader, node, &animate_keys, animation);
    for (int kind = 0; kind < TRACK_COUNT; kind++) {
        Track *track = &animation->tracks[kind];
        track->repeat = animation->repeat && track_end_usec(track) > 0;
        if (track->repeat && track_end_usec(track) < LIMIT_MIN_PERIOD_USEC)
            valid =
                loader_fail(loader, node_get(node, keys[kind].name)->origin,
                            "\"%s\" repeats faster than the limit of %g ms; make it last longer",
                            keys[kind].name, MIN_PERIOD_SECONDS * 1000);
    }
    return valid;
}
