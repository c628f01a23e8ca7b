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

static void clear_stage(World *world)
{
    while (world->agenda.count)
        agenda_cancel(&world->agenda, world->agenda.heap[world->agenda.count - 1].owner);
    world->free_objects = world->doomed = NULL;
    world->slots_used = world->object_count = 0;
    world->rows.due_usec = USEC_NEVER;
    for (int i = 0; i < world->scene->layer_count; i++) {
        world->layers[i] = (LayerState){.camera = world->scene->layers[i].camera.at};
        if (world->scene->layers[i].each)
            rows_reset(world, i);
    }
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
    const Scene *const entered = &world->show->scenes[scene];
    remember_scene(world, scene);
    replay_enter_scene(world);
    watch_pause(world);
    world->transition_end_usec = world->now_usec + (world->scene ? entered->transition_usec : 0);
    world->scene = entered;
    world->scene_serial++;
    world->scene_start_usec = world->scene_timed_usec = world->now_usec;
    world->next_scene_cue = 0;
    clear_stage(world);
    world_report(world, (Event){.kind = EVENT_SCENE, .index = scene, .name = entered->name});

    for (int i = 0; i < entered->layer_count; i++) {
        if (!entered->layers[i].high_detail || world->show->stage.detail != DETAIL_LOW)
            emitter_start(world, i);
    }
    for (int i = 0; i < entered->layer_count; i++) {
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
