/* A world's life, and the order in which things happen in it. */
#include <string.h>

#include "world/internal.h"

#define ACTIONS_PER_INSTANT 1000000
/* A round that follows a countdown belongs to whoever touched the screen just before. */
#define ROUND_LEAD_USEC (10 * USEC_PER_SEC)

static int most_layers(const Show *show)
{
    int most = 1;
    for (int i = 0; i < show->scene_count; i++)
        most = MAX(most, show->scenes[i].layer_count);
    return most;
}

/* Returns the scene to begin in. */
static int inherit(World *world, const World *predecessor, int scene)
{
    world->now_usec = world->stepped_usec = predecessor->now_usec;
    world->last_id = predecessor->last_id;
    world->scene_serial = predecessor->scene_serial;
    world->dropped = predecessor->dropped;
    world->finger_count = predecessor->finger_count;
    memcpy(world->fingers, predecessor->fingers, sizeof world->fingers);
    memcpy(world->line, predecessor->line, sizeof world->line);
    records_inherit(world, predecessor);
    for (int i = 0; i < predecessor->earlier_count; i++) {
        const int earlier = show_find_scene(
            world->show, predecessor->show->scenes[predecessor->earlier_scenes[i]].name);
        if (earlier >= 0)
            world->earlier_scenes[world->earlier_count++] = earlier;
    }
    const int first = prize_inherit(world, predecessor, scene);
    const bool same = g_str_equal(world->show->scenes[first].name, predecessor->scene->name);
    const int64_t age_usec = same ? predecessor->replay.last_age_usec : 0;
    replay_begin(world, &world->show->scenes[first], age_usec,
                 age_usec >= predecessor->scene->duration_usec);
    return first;
}

World *world_new(const Show *show, const WorldOptions *options)
{
    World *const world = g_new(World, 1);
    /* The large arrays are not cleared, so the pages that a show never needs cost nothing. */
    *world = (World){
        .show = show,
        .on_event = options->on_event,
        .event_data = options->event_data,
        .measure_text = options->measure_text,
        .copies = copies_new(show),
        .random = {options->seed},
        .objects = g_new(Object, LIMIT_OBJECTS),
        .layers = g_new(LayerState, most_layers(show)),
        .next_scene = -1,
        .start_scene = show->start,
        .detail_shed = show->stage.detail == DETAIL_LOW,
        .last_input_usec = -USEC_NEVER,
        .clock_usec = options->clock_usec,
        .high_scores = g_new0(HighScores, show->counter_count + 1),
        .draws = {.drawn_usec = -USEC_NEVER, .drawn_in = -1},
        .replay = NO_REPLAY,
        .contacts = contacts_new(show),
        .crowds = crowds_new(),
        .scratch_pool = scratch_pool_new(),
        .snapshot_buffer = snapshot_buffer_new(),
    };
    agenda_init(&world->agenda, OWNER_SCENE + 1);
    counters_init(world);
    tables_init(world);
    rows_init(world);
    world->evaluator = evaluator_new(world);
    if (options->kept)
        records_load_kept(world, options->kept);
    const int scene = options->predecessor ? inherit(world, options->predecessor, options->scene)
                                           : options->scene;

    world_begin_turn(world);
    scene_enter(world, scene);
    world_end_turn(world);
    return world;
}

void world_free(World *world)
{
    if (!world)
        return;
    agenda_finish(&world->agenda);
    contacts_free(world->contacts);
    snapshot_buffer_free(world->snapshot_buffer);
    g_free(world->crowds);
    g_free(world->scratch_pool);
    g_free(world->objects);
    g_free(world->layers);
    counters_finish(world);
    copies_free(world->copies);
    tables_finish(world);
    rows_finish(world);
    evaluator_free(world->evaluator);
    g_free(world->high_scores);
    g_free(world);
}

void world_report(World *world, Event event)
{
    event.time_usec = world->now_usec;
    if (world->on_event)
        world->on_event(world->event_data, &event);
}

void world_drop(World *world, const char *limit)
{
    world->dropped++;
    world->last_limit = limit;
}

void world_note_change(World *world, uint64_t reads)
{
    world->watch.changed |= reads;
    rows_note_change(world, reads);
}

void world_begin_turn(World *world)
{
    world->actions_left = ACTIONS_PER_INSTANT;
    world->stirred = true;
}

void world_end_turn(World *world)
{
    watch_end_turn(world);
    rows_end_turn(world);
    if (world->now_usec >= world->flurry_end_usec)
        world->flurry_changes = 0;
    while (world->next_scene >= 0) {
        const int scene = world->next_scene;
        world->next_scene = -1;
        if (world->flurry_changes == LIMIT_ACTION_DEPTH) {
            world_drop(world, G_STRINGIFY(LIMIT_ACTION_DEPTH) " changes of scene in 10 ms");
            break;
        }
        if (world->flurry_changes++ == 0)
            world->flurry_end_usec = world->now_usec + LIMIT_MIN_PERIOD_USEC;
        if (!prize_follow(world, scene))
            break;
        world->stirred = true;
        scene_enter(world, scene);
        rows_end_turn(world);
    }
    world->draws.idling = false;
    pool_sweep(world);
}

static void keep_appointment(World *world, int owner)
{
    if (owner == OWNER_SCENE)
        scene_keep_appointment(world);
    else if (owner == OWNER_WATCH)
        watch_keep_appointment(world);
    else if (owner == OWNER_ROWS)
        rows_keep_appointment(world);
    else if (owner >= OWNER_FIRST_LAYER)
        emitter_keep_appointment(world, owner - OWNER_FIRST_LAYER);
    else
        object_keep_appointment(world, &world->objects[owner]);
}

void world_skip_steps(World *world, int64_t until_usec)
{
    world->stepped_usec = MAX(world->stepped_usec, until_usec);
}

bool world_advance(World *world, int64_t time_usec)
{
    while (!world->draws.begun) {
        const Appointment first = agenda_first(&world->agenda);
        const int64_t step_usec = step_next_usec(world);
        const int64_t next_usec = MIN(first.time_usec, step_usec);
        if (next_usec > time_usec) {
            world->now_usec = MAX(world->now_usec, time_usec);
            world_skip_steps(world, world->now_usec);
            return true;
        }
        world->now_usec = next_usec;
        world->stepped_usec = MAX(world->stepped_usec, next_usec - 1);
        world_begin_turn(world);
        if (first.time_usec <= step_usec)
            keep_appointment(world, first.owner);
        else
            step_run(world);
        world_end_turn(world);
    }
    world->draws.begun = false;
    return false;
}

void world_perform(World *world, const Action *action)
{
    world->flurry_changes = 0;
    world_begin_turn(world);
    world->replay.end_usec = -1;
    world->draws.insisting = true;
    actions_run(world, NULL, (Actions){action, 1});
    world_end_turn(world);
    world->draws.insisting = false;
}

void world_set_clock(World *world, int64_t clock_usec)
{
    world->clock_usec = clock_usec;
    watch_again(world);
    if (world->show->each_count)
        rows_look_again_by(world, step_after_usec(world->now_usec));
}

void world_set_start(World *world, int scene)
{
    world->start_scene = scene < 0 ? world->show->start : scene;
}

void world_shed_detail(World *world, bool shed)
{
    if (world->show->stage.detail == DETAIL_AUTO)
        world->detail_shed = shed;
}

WorldStatus world_status(const World *world)
{
    const bool played = world->last_input_usec >= world->scene_start_usec - ROUND_LEAD_USEC;
    return (WorldStatus){
        .time_usec = world->now_usec,
        .scene = (int)(world->written_scene - world->show->scenes),
        .object_count = world->object_count,
        .counters = world->counters,
        .dropped = world->dropped,
        .last_limit = world->last_limit,
        .in_round = (scene_seconds_left(world) > 0 && played) || prize_engages(world),
        .drawing_prize = world->draws.pending,
        .owes_prize = prize_is_owed(world),
        .detail_shed = world->detail_shed,
    };
}
