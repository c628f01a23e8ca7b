#include "show/read_motion.h"

#include "show/formulas.h"
#include "show/values.h"

typedef struct {
    Motion motion;
    Range velocity[2], gravity[2];
    int directions;
} MotionFields;

static bool read_vector(Loader *loader, const Node *node, const Key *key, void *field)
{
    Range *parts = field;
    if (node_length(node) != 2)
        return loader_expected(loader, node,
                               "(x, y), where each is a number or a range, like "
                               "(0, (100, 200))");
    const bool valid = read_range(loader, node_item(node, 0), key, &parts[0]);
    return read_range(loader, node_item(node, 1), key, &parts[1]) && valid;
}

static bool read_legs(Loader *loader, const Node *node, const Key *key, void *field)
{
    return (node_length(node) == 0 || node_has_formula(node_item(node, 0)) ||
            read_seconds(loader, node_item(node, 0), key, &(int64_t){0})) &&
           read_range(loader, node, key, field);
}

bool read_points(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    const int count = node_row_count(node);
    if (count == 0 || node->type != NODE_LIST)
        return loader_expected(loader, node, "a list of points, like ((0, 0), (100, 50))");
    Point *points = ARENA_NEW(loader->keep, Point, count);
    float *distances = ARENA_NEW(loader->keep, float, count + 1);
    const guint deferred_before = loader->deferred->len;
    bool valid = true;
    for (int i = 0; i < count; i++)
        valid &= read_point(loader, node_row(node, i), &(Key){ANY_DISTANCE}, &points[i]);
    Path *path = field;
    *path = (Path){points, NULL, count, path->repeat, loader->deferred->len > deferred_before};
    path_measure(path, distances);
    return valid;
}

void path_settle(Path *path)
{
    path->repeat &=
        path->settles || (path->point_count > 0 && path->distances[path->point_count] > 0);
}

static const Key keys[] = {
    {"type", NULL, .required = true, ABOUT(WORD, "How it moves")},
    {"area", read_box, FIELD(MotionFields, motion.area), .unit = "px",
     .otherwise = "none; for `wander`, the layer's area", OR_FORMULA,
     ABOUT(BOX, "Keeps the whole sprite inside. Along a side too short for that, the anchor is "
                "held in the middle, so a height of 0 makes a rail. A dragged sprite keeps a "
                "smaller area covered")},
    {"face", read_bool, FIELD(MotionFields, motion.face),
     .otherwise = "true for `wander`, else false",
     ABOUT(BOOLEAN, "Mirrors the art, which faces right, while it goes left")},
    {"velocity", read_vector, FIELD(MotionFields, velocity), ANY_DISTANCE, .only = BIT(MOTION_FALL),
     .unit = "px a second", .initial = "(0, 0)", OR_FORMULA, ABOUT(VECTOR, "How it starts")},
    {"gravity", read_vector, FIELD(MotionFields, gravity), ANY_DISTANCE, .only = BIT(MOTION_FALL),
     .unit = "px a second²", .initial = "(0, 0)", OR_FORMULA,
     ABOUT(VECTOR, "How its velocity changes")},
    {"speed", read_range, FIELD(MotionFields, motion.speed), 0, LIMIT_DISTANCE,
     .initial = WALKING_SPEED, .only = BIT(MOTION_WANDER), .unit = "px a second", OR_FORMULA,
     ABOUT(RANGE, "How fast")},
    {"speed", read_range, FIELD(MotionFields, motion.speed), 0, LIMIT_DISTANCE,
     .initial = PATH_SPEED, .only = BIT(MOTION_PATH), .unit = "px a second", OR_FORMULA,
     ABOUT(RANGE, "How fast")},
    {"speed", read_range, FIELD(MotionFields, motion.speed), 0, LIMIT_DISTANCE,
     .only = BIT(MOTION_FOLLOW), .unit = "px a second", .otherwise = "no limit", OR_FORMULA,
     ABOUT(RANGE, "How fast")},
    {"leg", read_legs, FIELD(MotionFields, motion.leg_seconds), MIN_PERIOD_SECONDS, LIMIT_SECONDS,
     .only = BIT(MOTION_WANDER), .unit = "seconds", .initial = "(1, 2.5)", OR_FORMULA,
     ABOUT(RANGE, "How long it keeps one direction. An edge ends the leg")},
    {"drift", read_float, FIELD(MotionFields, motion.drift), 0, LIMIT_DISTANCE,
     .only = BIT(MOTION_WANDER), .unit = "px", .initial = "1", OR_FORMULA,
     ABOUT(NUMBER, "Going sideways, a step up or down every 50 ms")},
    {"directions", read_word, FIELD(MotionFields, directions), .words = WORDS("sideways", "any"),
     .only = BIT(MOTION_WANDER), .initial = "\"sideways\"", ABOUT(WORD, "Where it may head")},
    {"finish", read_bool, FIELD(MotionFields, motion.finish), .only = BIT(MOTION_FOLLOW),
     .initial = "false",
     ABOUT(BOOLEAN, "With a `speed`, completes its trip to where the finger lifted")},
    {"zoom", read_range, FIELD(MotionFields, motion.zoom), 0.001, LIMIT_SCALE,
     .only = BIT(MOTION_DRAG), OR_FORMULA,
     ABOUT(RANGE, "Two fingers pinch it, between these multiples of its size")},
    {"points", read_points, FIELD(MotionFields, motion.path), .only = BIT(MOTION_PATH),
     .many = AS_LIST, .unit = "px", .required = true, OR_FORMULA, ABOUT(POINT, "Where it goes")},
    {"repeat", read_bool, FIELD(MotionFields, motion.path.repeat), .only = BIT(MOTION_PATH),
     .initial = "false", ABOUT(BOOLEAN, "Goes from the last point to the first, and round again")},
};

const KeyTable motion_keys = {
    .name = "motion",
    .what = "a motion",
    KEYS(keys),
    WORDS("still", "fall", "wander", "path", "follow", "ride", "drag", "return"),
    "of type"};

MotionSpec motion_defaults(Loader *loader, MotionType type)
{
    MotionFields fields = {.motion = {.type = type, .face = type == MOTION_WANDER}};
    keys_set_defaults(loader, &motion_keys, type, &fields);
    return (MotionSpec){.motion = fields.motion};
}

static bool read_group(Loader *loader, const Node *node, MotionSpec *spec)
{
    const int type = keys_read_type(loader, node, &motion_keys, ANY_VARIANT);
    MotionFields fields = {.motion = motion_defaults(loader, MAX(type, 0)).motion};
    if (!keys_read_all(loader, node, &(Reading){&motion_keys, &fields, type, 0}, 1) ||
        !keys_require(loader, node, &motion_keys, "type", "\"fall\"") || type == ANY_VARIANT)
        return false;
    if (type == MOTION_PATH &&
        !keys_require(loader, node, &motion_keys, "points", "((0, 0), (100, 50))"))
        return false;

    Motion *motion = &spec->motion;
    *spec = (MotionSpec){fields.motion, node_get(node, "speed") != NULL};
    motion->confined = node_get(node, "area") != NULL;
    motion->velocity_x = fields.velocity[0];
    motion->velocity_y = fields.velocity[1];
    motion->gravity_x = fields.gravity[0];
    motion->gravity_y = fields.gravity[1];
    motion->any_direction = fields.directions != 0;
    path_settle(&motion->path);
    return true;
}

bool read_motion(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    MotionSpec *spec = ARENA_NEW(loader->keep, MotionSpec, 1);
    *(const MotionSpec **)field = spec;
    /* Cancelled, it is still: with no motion at all it would carry on with the last. */
    if (node_is_empty(node))
        return true;
    if (node->type != NODE_STRING)
        return read_group(loader, node, spec);

    int type;
    if (!read_word(loader, node, &(Key){.words = motion_keys.variants}, &type))
        return false;
    if (type == MOTION_PATH)
        return loader_expected(loader, node, "{ type = \"path\"; points = ((0, 0), (100, 50)); }");
    *spec = motion_defaults(loader, type);
    return true;
}
