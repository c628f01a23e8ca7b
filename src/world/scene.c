/* Entering a scene, and its countdown, idling and timers. */
#include <string.h>

#include "world/internal.h"

static int64_t end_usec(const World *world)
{
    return world->scene_start_usec + world->scene->duration_usec;
}

static int64_t seconds_left_at(const World *world, int64_t time_usec)
{
    if (world->scene->duration_usec >= USEC_NEVER)
        return 0;
    return MAX(end_usec(world) - time_usec + USEC_PER_SEC - 1, 0) / USEC_PER_SEC;
}

int64_t scene_seconds_left(const World *world)
{
    return seconds_left_at(world, world->now_usec);
}

void scene_schedule(World *world)
{
    const Scene *const scene = world->scene;
    const int64_t seconds_left = seconds_left_at(world, world->scene_timed_usec);
    const int64_t times[] = {
        cues_next_usec(scene->cues, world->next_scene_cue, world->scene_start_usec),
        every_next_usec(scene->every, world->scene_start_usec, world->scene_timed_usec),
        seconds_left ? end_usec(world) - (seconds_left - 1) * USEC_PER_SEC : USEC_NEVER,
        MIN(world->idle_usec, MAX(prize_expiry_usec(world), world->now_usec)),
    };
    const int64_t next_usec = MIN(MIN(times[0], times[1]), MIN(times[2], times[3]));
    agenda_set(&world->agenda, (Appointment){next_usec, RANK_OF_OWNER(OWNER_SCENE), OWNER_SCENE});
}

static void restart_idling(World *world)
{
    world->idle_usec =
        world->finger_count ? USEC_NEVER : world->now_usec + MAX(world->scene->idle_usec, 1);
    scene_schedule(world);
}

void scene_note_input(World *world)
{
    world->last_input_usec = world->now_usec;
    world->replay.end_usec = -1;
    restart_idling(world);
}

static void finish(World *world)
{
    world_report(world, (Event){.kind = EVENT_END, .name = world->scene->name});
    const bool was_insisting = world->draws.insisting;
    world->draws.insisting = true;
    actions_run(world, NULL, world->scene->on_end);
    world->draws.insisting = was_insisting;
}

void scene_keep_appointment(World *world)
{
    const Scene *const scene = world->scene;
    const int64_t age_usec = world->now_usec - world->scene_start_usec;
    const int64_t seconds_left = scene_seconds_left(world);
    const bool ticks = seconds_left != seconds_left_at(world, world->scene_timed_usec);
    world->scene_timed_usec = world->now_usec;

    if (prize_expiry_usec(world) <= world->now_usec)
        prize_let_go(world);
    if (ticks)
        world_report(world, (Event){.kind = EVENT_SECOND, .value = seconds_left});
    cues_run(world, NULL, cues_take_due(scene->cues, &world->next_scene_cue, age_usec));
    every_run_due(world, NULL, scene->every, world->scene_start_usec);
    if (world->idle_usec <= world->now_usec) {
        world->idle_usec = USEC_NEVER;
        actions_run(world, NULL, scene->on_idle);
        world->draws.idling = world->next_scene >= 0;
    }
    if (ticks && seconds_left == 0)
        finish(world);
    scene_schedule(world);
}

static void empty_stage(World *world)
{
    while (world->agenda.count)
        agenda_cancel(&world->agenda, world->agenda.heap[world->agenda.count - 1].owner);
    world->free_objects = world->doomed = NULL;
    world->slots_used = world->object_count = 0;
}

/* Removes all but the overlay, whose layers move to their places in the next scene. */
static void keep_overlay(World *world, const Scene *next, int64_t *intervals_usec)
{
    const int count = world->show->overlay_count;
    const int from = world->scene->layer_count - count, to = next->layer_count - count;
    for (int i = 0; i < from; i++) {
        FOR_EACH_OBJECT (object, &world->layers[i])
            object_remove(world, object);
    }
    pool_sweep(world);
    for (int i = 0; i < world->scene->layer_count; i++)
        agenda_cancel(&world->agenda, OWNER_FIRST_LAYER + i);
    for (int owner = OWNER_FIRST_LAYER + LIMIT_LAYERS; owner <= OWNER_SCENE; owner++)
        agenda_cancel(&world->agenda, owner);
    memmove(&world->layers[to], &world->layers[from], count * sizeof *world->layers);
    for (int i = 0; i < count; i++) {
        intervals_usec[i] = world->scene->layers[from + i].emitter.interval_usec;
        FOR_EACH_OBJECT (object, &world->layers[to + i]) {
            object->layer = to + i;
            object->is_waiting = false;
        }
    }
}

/* Returns how many layers, from the back, are to begin afresh. */
static int set_stage(World *world, const Scene *written)
{
    const int kept = world->scene ? world->show->overlay_count : 0;
    const int fresh = written->layer_count - kept;
    const bool is_first = !world->scene;
    int64_t intervals_usec[LIMIT_LAYERS];
    if (kept)
        keep_overlay(world, written, intervals_usec);
    else
        empty_stage(world);
    /* The scene's own formulas may count its rows. */
    world->scene = world->written_scene = written;
    world->rows.due_usec = USEC_NEVER;
    rows_note_change(world, READS_TIME); /* for the overlay, as `elapsed` starts again */
    for (int i = 0; i < fresh; i++) {
        world->layers[i] = (LayerState){0};
        if (written->layers[i].each)
            rows_reset(world, i);
    }
    const Scene *const scene = settle_scene(world, written);
    for (int i = 0; i < fresh; i++)
        world->layers[i].camera = scene->layers[i].camera.at;
    /* For the overlay, `elapsed` has begun again. */
    rows_note_change(world, READS_TIME);
    for (int i = 0; i < kept; i++)
        emitter_carry_on(world, fresh + i, intervals_usec[i]);
    world->transition_end_usec = world->now_usec + (is_first ? 0 : scene->transition_usec);
    return fresh;
}

void scene_request(World *world, int scene)
{
    world->goes_back = scene == SCENE_BACK;
    if (world->goes_back && world->earlier_count)
        world->next_scene = world->earlier_scenes[world->earlier_count - 1];
    else
        world->next_scene = scene < 0 ? world->start_scene : scene;
}

/* Going back again goes further back, as in a browser. A restart is no step forward. */
static void remember_scene(World *world, int next)
{
    const int current = world->scene ? world_status(world).scene : next;
    if (world->goes_back) {
        world->earlier_count = MAX(world->earlier_count - 1, 0);
    } else if (current != next) {
        if (world->earlier_count == LIMIT_SCENES_BACK)
            memmove(world->earlier_scenes, world->earlier_scenes + 1,
                    --world->earlier_count * sizeof *world->earlier_scenes);
        world->earlier_scenes[world->earlier_count++] = current;
    }
    world->goes_back = false;
}

void scene_enter(World *world, int scene)
{
    remember_scene(world, scene);
    replay_enter_scene(world);
    watch_pause(world);

    world->scene_serial++;
    world->scene_start_usec = world->scene_timed_usec = world->now_usec;
    world->next_scene_cue = 0;
    const int fresh = set_stage(world, &world->show->scenes[scene]);
    const Scene *const entered = world->scene;
    world_report(world, (Event){.kind = EVENT_SCENE, .index = scene, .name = entered->name});

    for (int i = 0; i < fresh; i++) {
        if (!entered->layers[i].high_detail || world->show->stage.detail != DETAIL_LOW)
            emitter_start(world, i);
    }
    for (int i = 0; i < fresh; i++) {
        if (entered->layers[i].mind)
            crowd_place_all(world, i);
    }
    actions_run(world, NULL, entered->on_enter);
    cues_run(world, NULL, cues_take_due(entered->cues, &world->next_scene_cue, 0));
    watch_begin_scene(world);
    if (entered->duration_usec == 0)
        finish(world);
    restart_idling(world);
}
