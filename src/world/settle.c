#include "world/settle.h"

#include "world/internal.h"

/* Actions that are still running, and the frame on the screen, may point into the one before. */
#define COPIES_PER_OBJECT 2
/* A state's cues and `every`, and its actor's `every`. */
#define TIMER_LISTS 3
#define SLOWEST_RATE 1e-6

struct Copies {
    Scene scene;
    Layer *layers;
    Mind *minds;
    Each *eaches;
    Timer *scene_timers;
    /* By copy_index, and as many for each as Show.settle_room says. Paths of cameras come last. */
    State *states;
    Motion *motions;
    Keyframe *keyframes;
    Timer *timers;
    Point *points;
    float *distances;
};

#define COPY_COUNT ((size_t)COPIES_PER_OBJECT * LIMIT_OBJECTS)

Copies *copies_new(const Show *show)
{
    const SettleRoom room = show->settle_room;
    const size_t states = room.states ? COPY_COUNT : 0;
    const size_t paths = room.points ? COPY_COUNT + LIMIT_LAYERS : 0;
    Copies *const copies = g_new(Copies, 1);
    *copies = (Copies){
        .layers = g_new(Layer, LIMIT_LAYERS),
        .minds = g_new(Mind, LIMIT_LAYERS),
        .eaches = g_new(Each, LIMIT_LAYERS),
        .scene_timers = g_new(Timer, (size_t)2 * room.timers),
        .states = g_new(State, states),
        .motions = g_new(Motion, states),
        .keyframes = g_new(Keyframe, states * room.keyframes),
        .timers = g_new(Timer, COPY_COUNT * TIMER_LISTS * room.timers),
        .points = g_new(Point, paths * room.points),
        .distances = g_new(float, paths *(room.points + 1)),
    };
    return copies;
}

void copies_free(Copies *copies)
{
    g_free(copies->layers);
    g_free(copies->minds);
    g_free(copies->eaches);
    g_free(copies->scene_timers);
    g_free(copies->states);
    g_free(copies->motions);
    g_free(copies->keyframes);
    g_free(copies->timers);
    g_free(copies->points);
    g_free(copies->distances);
    g_free(copies);
}

static double work_out(const World *world, Object *object, int index, int64_t *until_usec)
{
    const Deferred *const deferred = world->show->deferred[index];
    const double number = value_double(world_number(world, object, deferred->formula, until_usec));
    return CLAMP(number, deferred->min, deferred->max) * deferred->factor;
}

float settle_float(const World *world, Object *object, float number, int64_t *until_usec)
{
    const int index = deferred_in_float(number);
    return index < 0 ? number : (float)work_out(world, object, index, until_usec);
}

Color settle_color(const World *world, Object *object, Color color, int64_t *until_usec)
{
    const int index = deferred_in_color(color);
    if (index < 0)
        return color;
    const Formula *const formula = world->show->deferred[index]->formula;
    const char *const text = world_evaluate(world, object, formula, until_usec).text;
    if (text && color_parse(text, &color))
        return color;
    world_note_fault(world, formula, "something that is not a colour");
    return COLOR_WHITE;
}

int64_t settle_count(const World *world, Object *object, int64_t count, int64_t *until_usec)
{
    const int index = deferred_in_count(count);
    return index < 0 ? count : llround(work_out(world, object, index, until_usec));
}

int64_t settle_usec(const World *world, Object *object, int64_t usec, int64_t *until_usec)
{
    const int index = deferred_in_usec(usec);
    if (index < 0)
        return usec;
    const double number = work_out(world, object, index, until_usec);
    if (!world->show->deferred[index]->is_rate)
        return usec_from_seconds(number);
    return number > SLOWEST_RATE ? usec_from_seconds(1 / number) : USEC_NEVER;
}

Point settle_point(const World *world, Object *object, Point point, int64_t *until_usec)
{
    const float x = settle_float(world, object, point.x, until_usec);
    return (Point){x, settle_float(world, object, point.y, until_usec)};
}

Range settle_range(const World *world, Object *object, Range range)
{
    const int index = deferred_in_float(range.low);
    const float low = settle_float(world, object, range.low, NULL);
    const float high = index >= 0 && index == deferred_in_float(range.high)
                           ? low
                           : settle_float(world, object, range.high, NULL);
    return (Range){MIN(low, high), MAX(low, high)};
}

Box settle_box(const World *world, Object *object, Box box)
{
    const Point corner = settle_point(world, object, (Point){box.x, box.y}, NULL);
    const Point size = settle_point(world, object, (Point){box.width, box.height}, NULL);
    return (Box){corner.x, corner.y, size.x, size.y};
}

/* An empty cell must not make a loop of scenes or states that takes no time. */
static int64_t settle_duration(const World *world, Object *object, int64_t usec)
{
    if (deferred_in_usec(usec) < 0)
        return usec;
    const int64_t settled_usec = settle_usec(world, object, usec, NULL);
    return MAX(settled_usec, LIMIT_MIN_PERIOD_USEC);
}

/* Cues are put in order of time, and `every` stays as written. */
static Timers settle_timers(const World *world, Object *object, Timers timers, bool are_cues,
                            Timer *room, int place)
{
    if (!timers.settles)
        return timers;
    Timer *const items = room + (size_t)place * world->show->settle_room.timers;
    for (int i = 0; i < timers.count; i++) {
        const int64_t time_usec = settle_duration(world, object, timers.items[i].time_usec);
        int j = i;
        for (; are_cues && j > 0 && items[j - 1].time_usec > time_usec; j--)
            items[j] = items[j - 1];
        items[j] = (Timer){time_usec, timers.items[i].actions};
    }
    return (Timers){.items = items, .count = timers.count};
}

static void settle_path(const World *world, Object *object, Path *path, size_t place)
{
    if (!path->settles)
        return;
    const size_t room = world->show->settle_room.points;
    Point *const points = world->copies->points + place * room;
    for (int i = 0; i < path->point_count; i++)
        points[i] = settle_point(world, object, path->points[i], NULL);
    path->points = points;
    path_measure(path, world->copies->distances + place * (room + 1));
    path->repeat &= path->distances[path->point_count] > 0;
}

static void settle_layer(World *world, int index)
{
    Layer *const layer = &world->copies->layers[index];
    layer->viewport = settle_box(world, NULL, layer->viewport);
    layer->emitter.area = settle_box(world, NULL, layer->emitter.area);
    layer->camera.at = settle_point(world, NULL, layer->camera.at, NULL);
    layer->camera.speed = settle_float(world, NULL, layer->camera.speed, NULL);
    settle_path(world, NULL, &layer->camera.path, COPY_COUNT + index);
    if (layer->mind) {
        Mind *const mind = &world->copies->minds[index];
        *mind = *layer->mind;
        mind->spacing = settle_float(world, NULL, mind->spacing, NULL);
        layer->mind = mind;
    }
    Ticker *const ticker = &layer->emitter.ticker;
    ticker->velocity = settle_float(world, NULL, ticker->velocity, NULL);
    ticker->spacing = settle_float(world, NULL, ticker->spacing, NULL);
    if (layer->each) {
        Each *const each = &world->copies->eaches[index];
        *each = *layer->each;
        each->transition_usec = settle_usec(world, NULL, each->transition_usec, NULL);
        each->grid.width = (int)settle_count(world, NULL, each->grid.width, NULL);
        each->grid.height = (int)settle_count(world, NULL, each->grid.height, NULL);
        if (each->grid.width)
            each->page_rows =
                (int)MIN((int64_t)each->grid.width * each->grid.height, LIMIT_OBJECTS);
        layer->each = each;
    }
}

const Scene *settle_scene(World *world, const Scene *written)
{
    Copies *const copies = world->copies;
    Scene *const scene = &copies->scene;
    *scene = *written;
    for (int i = 0; i < scene->layer_count; i++)
        copies->layers[i] = written->layers[i];
    scene->layers = copies->layers;
    /* From here on it is the scene that formulas see, with no time left until that is known. */
    world->scene = scene;
    scene->duration_usec = USEC_NEVER;
    scene->duration_usec = settle_duration(world, NULL, written->duration_usec);
    scene->background = settle_color(world, NULL, scene->background, NULL);
    scene->idle_usec = settle_usec(world, NULL, scene->idle_usec, NULL);
    scene->transition_usec = settle_usec(world, NULL, scene->transition_usec, NULL);
    scene->cues = settle_timers(world, NULL, scene->cues, true, copies->scene_timers, 0);
    scene->every = settle_timers(world, NULL, scene->every, false, copies->scene_timers, 1);
    for (int i = 0; i < scene->layer_count; i++)
        settle_layer(world, i);
    return scene;
}

Emitter *settled_emitter(const World *world, int layer)
{
    return &world->copies->layers[layer].emitter;
}

static size_t copy_index(const World *world, const Object *object, bool second)
{
    return (size_t)(object - world->objects) * COPIES_PER_OBJECT + second;
}

/* Into whichever copy the object is not moving by, as that motion may run on. */
static const Motion *settle_motion(World *world, Object *object, const Motion *written)
{
    Motion *const motions = world->copies->motions;
    const size_t place = copy_index(
        world, object, object->mover.motion == &motions[copy_index(world, object, false)]);
    Motion *const motion = &motions[place];
    *motion = *written;
    motion->area = settle_box(world, object, motion->area);
    Range *const ranges[] = {&motion->velocity_x, &motion->velocity_y,  &motion->gravity_x,
                             &motion->gravity_y,  &motion->leg_seconds, &motion->speed,
                             &motion->zoom};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        *ranges[i] = settle_range(world, object, *ranges[i]);
    motion->drift = settle_float(world, object, motion->drift, NULL);
    settle_path(world, object, &motion->path, place);
    return motion;
}

static void settle_track(World *world, Object *object, Track *track, Keyframe *keys)
{
    for (int i = 0; i < track->key_count; i++) {
        const Keyframe *const written = &track->keys[i];
        const int64_t time_usec = settle_usec(world, object, written->time_usec, NULL);
        keys[i] = *written;
        keys[i].time_usec = i ? MAX(time_usec, keys[i - 1].time_usec) : time_usec;
        keys[i].value = settle_float(world, object, written->value, NULL);
        keys[i].color = settle_color(world, object, written->color, NULL);
    }
    track->keys = keys;
}

const State *settle_state(World *world, Object *object, const State *written)
{
    if (!written->settles)
        return written;
    Copies *const copies = world->copies;
    const size_t place = copy_index(world, object, object->state_serial % COPIES_PER_OBJECT);
    State *const state = &copies->states[place];
    Keyframe *keys = copies->keyframes + place * world->show->settle_room.keyframes;
    object->entering = written;
    *state = *written;
    for (int kind = 0; kind < TRACK_COUNT; kind++) {
        if (state->tracks[kind].settles) {
            settle_track(world, object, &state->tracks[kind], keys);
            keys += state->tracks[kind].key_count;
        }
    }
    if (state->duration_is_implied && deferred_in_usec(state->duration_usec) >= 0) {
        const int64_t implied_usec = state_implied_usec(state);
        state->duration_usec = MAX(implied_usec, LIMIT_MIN_PERIOD_USEC);
    }
    state->duration_usec = settle_duration(world, object, state->duration_usec);
    const int lists = (int)place * TIMER_LISTS;
    state->cues = settle_timers(world, object, state->cues, true, copies->timers, lists);
    state->every = settle_timers(world, object, state->every, false, copies->timers, lists + 1);
    state->hit.radius = settle_float(world, object, state->hit.radius, NULL);
    state->hit.slop = settle_float(world, object, state->hit.slop, NULL);
    state->scratch_radius = settle_float(world, object, state->scratch_radius, NULL);
    if (state->motion)
        state->motion = settle_motion(world, object, state->motion);
    object->entering = NULL;
    return state;
}

Timers settle_actor_every(World *world, Object *object)
{
    return settle_timers(world, object, object->actor->every, false, world->copies->timers,
                         (int)copy_index(world, object, false) * TIMER_LISTS + 2);
}
