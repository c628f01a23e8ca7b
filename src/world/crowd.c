/* Crowds with a mind: what each walker wants and sees, and where a newcomer finds room. */
#include <float.h>

#include "world/grid.h"
#include "world/internal.h"
#include "world/steering.h"

#define MAX_NEIGHBOURS 64
#define MAX_NEAR_OBSTACLES 16
/* Of a walker's width. */
#define USUAL_SPACING 0.6F
#define BERTH 0.3F
/* The least ground, in square spacings, that leaves each walker room to walk. */
#define GROUND_EACH 1.5F
/* Of the stage's shorter side. */
#define SCATTER_RADIUS 0.3F
/* Of its own speed: a walker stands rather than go slower, and waits until it can go faster. */
#define STOPPING_PACE 0.12F
#define STARTING_PACE 0.15F
/* Having turned round it keeps to that for a while. Standing, it only now and then looks to go. */
#define TURN_USEC (700 * USEC_PER_MSEC)
#define PAUSE_USEC (300 * USEC_PER_MSEC)
#define TRIES_FOR_ROOM 40

/* What a walker remembers from one steering to the next. */
typedef struct {
    uint64_t id;
    int64_t steered_usec;
    Point stroll; /* its velocity on this leg, were it alone */
    int64_t leg_end_usec, next_turn_usec, pause_end_usec;
    bool leftward, standing;
} Intent;

typedef struct {
    Point at, velocity;
} Place;

typedef struct {
    Grid grid;
    int count;
    GridEntry entries[LIMIT_OBJECTS], sorted[LIMIT_OBJECTS];
    int cell_starts[GRID_CELL_ROOM(LIMIT_OBJECTS)];
} Index;

/* But for `intents`, this describes the one crowd that was last surveyed. */
struct Crowds {
    Intent intents[LIMIT_OBJECTS]; /* by slot */
    Object *members[LIMIT_OBJECTS];
    Place places[LIMIT_OBJECTS];
    Obstacle obstacles[LIMIT_OBJECTS];
    Index member_index, obstacle_index;
    int found[LIMIT_OBJECTS];
    Point fingers[LIMIT_FINGERS];
    int finger_count;
    const Mind *mind;
    float spacing, farthest_sight, berth, scatter_radius;
};

Crowds *crowds_new(void)
{
    /* Fresh pages are clear already, so a show with no such crowd never touches these. */
    return g_new0(Crowds, 1);
}

static void index_build(Index *index)
{
    index->grid = grid_build(index->entries, index->count, index->sorted, index->cell_starts);
}

static int index_find(const Index *index, Point at, float reach, int *found)
{
    return grid_find(&index->grid, (Box){at.x - reach, at.y - reach, 2 * reach, 2 * reach}, found);
}

static void add_obstacles(World *world, int layer, Point offset)
{
    Crowds *const crowds = world->crowds;
    Index *const index = &crowds->obstacle_index;
    FOR_EACH_OBJECT (object, &world->layers[layer]) {
        const Shape shape = object_shape(world, object, offset);
        const Box box = shape_bounds(&shape);
        if (object->removed || box.width <= 0 || !object_is_visible(world, object) ||
            index->count == LIMIT_OBJECTS)
            continue;
        crowds->obstacles[index->count] =
            shape.kind == HIT_CIRCLE
                ? (Obstacle){shape.middle, shape.middle, shape.radius}
                : (Obstacle){{box.x, box.y}, {box.x + box.width, box.y + box.height}, 0};
        index->entries[index->count] = (GridEntry){box, index->count};
        index->count++;
    }
}

/* The spacing at which `count` walkers have room, each with its square, on ground of that size. */
static float roomy_spacing(Point ground, int count)
{
    const float squares = GROUND_EACH * (float)count - 1;
    const float rim = ground.x + ground.y;
    return (rim + sqrtf(rim * rim + 4 * squares * ground.x * ground.y)) / (2 * squares);
}

static void survey_members(World *world, int layer)
{
    Crowds *const crowds = world->crowds;
    Index *const index = &crowds->member_index;
    index->count = 0;
    for (Object *object = world->layers[layer].lists[false].first; object; object = object->next) {
        if (object->removed)
            continue;
        Mover *const mover = &object->mover;
        const Point at = mover_place(mover, world->now_usec);
        crowds->members[index->count] = object;
        crowds->places[index->count] =
            (Place){at, mover->type == MOTION_WANDER ? mover->velocity : (Point){0, 0}};
        index->entries[index->count] = (GridEntry){{at.x, at.y, 0, 0}, index->count};
        index->count++;
    }
    index_build(index);
}

static Limits ground_of(const World *world, const Object *object)
{
    if (object->mover.type == MOTION_WANDER)
        return object->mover.limits;
    return limits_inside(world->scene->layers[object->layer].emitter.area,
                         object_outline(object, object->state));
}

/* Returns whether there is anybody in the crowd. */
static bool survey(World *world, int layer)
{
    Crowds *const crowds = world->crowds;
    const Mind *const mind = crowds->mind = world->scene->layers[layer].mind;
    survey_members(world, layer);
    if (!crowds->member_index.count)
        return false;

    const Object *const oldest = crowds->members[0];
    const Limits ground = ground_of(world, oldest);
    const float width = MAX(object_outline(oldest, oldest->state).width, 1);
    const Size stage = world->show->stage.size;
    const float widest =
        roomy_spacing(point_subtract(ground.high, ground.low), crowds->member_index.count);
    crowds->spacing = MIN(mind->spacing ?: USUAL_SPACING * width, widest);
    /* So each sees only a few others, however many there are. */
    crowds->farthest_sight = STEERING_SIGHT * widest;
    crowds->berth = BERTH * width;
    crowds->scatter_radius = SCATTER_RADIUS * (float)MIN(stage.width, stage.height);

    const Point offset = layer_offset(world, layer);
    crowds->obstacle_index.count = 0;
    for (int i = 0; i < mind->avoided_count; i++)
        add_obstacles(world, mind->avoided[i],
                      point_subtract(layer_offset(world, mind->avoided[i]), offset));
    index_build(&crowds->obstacle_index);

    crowds->finger_count = 0;
    for (int i = 0; mind->finger != FINGER_IGNORE && i < world->finger_count; i++) {
        if (finger_is_in(world, &world->fingers[i], layer))
            crowds->fingers[crowds->finger_count++] = point_subtract(world->fingers[i].at, offset);
    }
    return true;
}

static int find_neighbours(Crowds *crowds, int member, float speed, Neighbour *neighbours)
{
    const Point at = crowds->places[member].at;
    const float two_steps = 2 * STEERING_HURRY * speed / STEERINGS_PER_SECOND;
    const float sight = CLAMP(crowds->spacing + two_steps, STEERING_SIGHT * crowds->spacing,
                              crowds->farthest_sight);
    const int found = sight > 0 ? index_find(&crowds->member_index, at, sight, crowds->found) : 0;
    int count = 0;
    /* With no branch: those out of sight are overwritten, and so is the walker itself. */
    for (int i = 0; i < found && count < MAX_NEIGHBOURS; i++) {
        const Place *const other = &crowds->places[crowds->found[i]];
        const Point apart = point_subtract(other->at, at);
        const float distance = point_length(apart);
        neighbours[count] =
            (Neighbour){point_scale(apart, 1 / (distance + FLT_MIN)), distance, other->velocity};
        count += (distance > 0) & (distance < sight);
    }
    return count;
}

/* `obstacles` has room for MAX_NEAR_OBSTACLES and the fingers. */
static int find_obstacles(Crowds *crowds, const Walker *walker, Obstacle *obstacles)
{
    const float reach = steering_foresight(walker->speed, walker->berth) + walker->berth;
    const int found = index_find(&crowds->obstacle_index, walker->at, reach, crowds->found);
    int count = 0;
    for (; count < MIN(found, MAX_NEAR_OBSTACLES); count++)
        obstacles[count] = crowds->obstacles[crowds->found[count]];
    for (int i = 0; crowds->mind->finger == FINGER_SCATTER && i < crowds->finger_count; i++) {
        obstacles[count] =
            (Obstacle){crowds->fingers[i], crowds->fingers[i], crowds->scatter_radius};
        count += obstacle_distance(&obstacles[count], walker->at) < reach;
    }
    return count;
}

/* To the nearest finger, or to the nearest place to it that the walker can reach. */
static Point way_to_finger(const Crowds *crowds, const Walker *walker)
{
    Point nearest = {INFINITY, INFINITY};
    for (int i = 0; i < crowds->finger_count; i++) {
        const Point way =
            point_subtract(limits_confine(&walker->limits, crowds->fingers[i]), walker->at);
        if (point_dot(way, way) < point_dot(nearest, nearest))
            nearest = way;
    }
    return nearest;
}

/* It slows down as it comes to a ring round the finger. */
static Point wish_to_gather(const Walker *walker, Point way)
{
    const float distance = point_length(way);
    const float pace = MIN(2 * (distance - walker->spacing), STEERING_HURRY * walker->speed);
    return pace > 0 ? point_scale(way, pace / distance) : (Point){0, 0};
}

static void turn_round(Intent *intent, int64_t now_usec)
{
    intent->leftward = !intent->leftward;
    intent->next_turn_usec = now_usec + TURN_USEC;
}

/* The legs are those of the walker's own wandering, begun from wherever steering has led it. */
static Intent *update_intent(World *world, Object *object, Point at)
{
    Mover *const mover = &object->mover;
    Intent *const intent = &world->crowds->intents[object - world->objects];
    if (intent->id != object->id || intent->steered_usec != mover->start_usec)
        *intent = (Intent){.id = object->id, .leftward = mover->mirrored};
    if (world->now_usec >= MAX(intent->leg_end_usec, intent->pause_end_usec)) {
        mover_start(mover, mover->motion, at, object->turn, world->now_usec);
        intent->stroll = mover->velocity;
        intent->leg_end_usec = mover->end_usec;
    }
    return intent;
}

/* Nobody walks backwards, shuffles, or turns to and fro. */
static Point make_natural(Intent *intent, const Walker *walker, Point velocity, int64_t now_usec)
{
    const float backward = intent->leftward ? velocity.x : -velocity.x;
    const bool turns =
        backward > STOPPING_PACE * walker->speed && now_usec >= intent->next_turn_usec;
    if (backward > 0 && !turns)
        velocity.x = 0;
    velocity = steering_brake(walker, velocity);

    const float pace = point_length(velocity);
    const bool stands = intent->standing ? pace <= STARTING_PACE * walker->speed
                                         : MAX(pace, point_length(walker->velocity)) <=
                                               STOPPING_PACE * walker->speed;
    if (stands) {
        intent->pause_end_usec = now_usec + PAUSE_USEC;
        intent->standing = true;
        return (Point){0, 0};
    }
    intent->standing = false;
    if (turns)
        turn_round(intent, now_usec);
    return velocity;
}

/* So that it does not walk on the spot, its clip waits at the first frame while it stands. */
static void rest_clip(Object *object, bool standing, int64_t now_usec)
{
    if (!object->state->sprite || !object->state->sprite->loop)
        return;
    object->clip_start_usec = now_usec;
    object->frame = 0;
    object->frame_end_usec = standing ? USEC_NEVER : INT64_MIN;
}

static void steer(World *world, int member)
{
    Crowds *const crowds = world->crowds;
    Object *const object = crowds->members[member];
    const Place place = crowds->places[member];
    Intent *const intent = update_intent(world, object, place.at);
    if (world->now_usec < intent->pause_end_usec)
        return;
    Neighbour neighbours[MAX_NEIGHBOURS];
    Obstacle obstacles[MAX_NEAR_OBSTACLES + LIMIT_FINGERS];
    Walker walker = {
        .at = place.at,
        .velocity = place.velocity,
        .wish = intent->stroll,
        .speed = point_length(intent->stroll),
        .spacing = crowds->spacing,
        .berth = crowds->berth,
        .limits = object->mover.limits,
        .neighbours = neighbours,
        .obstacles = obstacles,
    };
    walker.neighbour_count = find_neighbours(crowds, member, walker.speed, neighbours);
    walker.obstacle_count = find_obstacles(crowds, &walker, obstacles);
    const bool gathers = crowds->mind->finger == FINGER_GATHER && crowds->finger_count;
    const Point way = gathers ? way_to_finger(crowds, &walker) : (Point){0, 0};
    if (gathers)
        walker.wish = wish_to_gather(&walker, way);

    const bool stood = intent->standing;
    const Point velocity = make_natural(intent, &walker, steering_choose(&walker), world->now_usec);
    const bool has_its_back_to_finger = (intent->leftward ? way.x : -way.x) > walker.spacing / 4;
    if (stood && intent->standing && has_its_back_to_finger &&
        world->now_usec >= intent->next_turn_usec)
        turn_round(intent, world->now_usec);
    mover_steer(&object->mover, place.at, velocity, intent->leftward, world->now_usec);
    intent->steered_usec = world->now_usec;
    if (stood || intent->standing)
        rest_clip(object, intent->standing, world->now_usec);
}

void crowd_steer(World *world, int layer)
{
    if (!survey(world, layer))
        return;
    for (int i = 0; i < world->crowds->member_index.count; i++) {
        if (world->crowds->members[i]->mover.type == MOTION_WANDER)
            steer(world, i);
    }
}

/* The share of its spacing that a member would have at `at`; negative in an obstacle. */
static float room_at(Crowds *crowds, int member, Point at)
{
    const int obstacles = index_find(&crowds->obstacle_index, at, crowds->berth, crowds->found);
    for (int i = 0; i < obstacles; i++) {
        if (obstacle_distance(&crowds->obstacles[crowds->found[i]], at) < crowds->berth)
            return -1;
    }
    float room = 1;
    const int others = crowds->spacing > 0
                           ? index_find(&crowds->member_index, at, crowds->spacing, crowds->found)
                           : 0;
    for (int i = 0; i < others; i++) {
        const Point apart = point_subtract(crowds->places[crowds->found[i]].at, at);
        if (crowds->found[i] != member)
            room = MIN(room, point_length(apart) / crowds->spacing);
    }
    return room;
}

/* Tries other places at random, and takes the best. Returns whether it moved. */
static bool find_room(World *world, int member, int tries)
{
    Crowds *const crowds = world->crowds;
    Object *const object = crowds->members[member];
    const Limits ground = ground_of(world, object);
    Point *const at = &crowds->places[member].at;
    const float first_room = room_at(crowds, member, *at);
    float room = first_room;
    for (int i = 0; i < tries && room < 1; i++) {
        const float x = random_in(&world->random, (Range){ground.low.x, ground.high.x});
        const Point other = {x, random_in(&world->random, (Range){ground.low.y, ground.high.y})};
        const float other_room = room_at(crowds, member, other);
        if (other_room > room) {
            room = other_room;
            *at = other;
        }
    }
    if (room > first_room && object->mover.motion && object->mover.type != MOTION_WANDER)
        mover_start(&object->mover, object->mover.motion, *at, object->turn, world->now_usec);
    else if (room > first_room)
        object->mover.origin = *at;
    if (room > first_room)
        object->home = *at;
    return room > first_room;
}

void crowd_place_newest(World *world, int layer)
{
    if (survey(world, layer))
        find_room(world, world->crowds->member_index.count - 1, TRIES_FOR_ROOM);
}

void crowd_place_all(World *world, int layer)
{
    /* Those that move in one round cannot see each other's new places, so it takes several. */
    const int rounds = 8;
    bool moved = true;
    for (int round = 0; round < rounds && moved && survey(world, layer); round++) {
        moved = false;
        for (int i = 0; i < world->crowds->member_index.count; i++)
            moved |= find_room(world, i, TRIES_FOR_ROOM / rounds);
    }
    crowd_steer(world, layer);
}
