#include "base/clock.h"
#include "base/error.h"
#include "base/log.h"
#include "base/nearest.h"
#include "player/internal.h"
#include "player/local_clock.h"
#include "player/videos.h"
#include "world/tables.h"

#define ART_POLL_USEC (2 * USEC_PER_MSEC)
/* Art that is later than this is done without, until it comes. */
#define MAX_ART_WAIT_USEC (5 * USEC_PER_SEC)
/* A skimmed frame this long after the last is on the way to a later one. */
#define LEAP_USEC (USEC_PER_SEC / 2)
/* Fingers from devices count up from 0. */
#define PRETEND_FINGER UINT32_MAX

static void route_event(void *data, const Event *event)
{
    Player *const player = data;
    SoundPlayer *const sound = player->options.sound;
    if (sound && event->kind == EVENT_PLAY)
        sound_player_play(sound, event->index);
    if (sound && event->kind == EVENT_SCENE)
        sound_player_set_music(sound, baked_show_show(player->baked)->scenes[event->index].music);
    if (player->options.store)
        store_client_handle(player->options.store, event, player->now_usec);
    if (event->kind < EVENT_PLAY && player->options.on_event)
        player->options.on_event(player->options.event_data, event);
}

static World *world_at(Player *player, int64_t time_usec);

static void change_table(void *data, int index, Table *table, const int *earlier_rows)
{
    Player *const player = data;
    world_set_table(world_at(player, player->now_usec), index, table, earlier_rows);
}

void player_follow_tables(Player *player, int64_t now_usec)
{
    player->now_usec = MAX(player->now_usec, now_usec);
    table_watcher_poll(player->tables);
}

int player_tables_fd(const Player *player)
{
    return table_watcher_fd(player->tables);
}

static Extent measure_text(void *data, const Sprite *sprite, const char *text)
{
    return text_sizes_measure(((Player *)data)->text_sizes, sprite, text);
}

static void begin_world(Player *player, int scene)
{
    Show *const show = baked_show_show(player->baked);
    g_autoptr(World) predecessor = player->world;
    GHashTable *const kept =
        player->options.store ? store_client_set_show(player->options.store, show, player->now_usec)
                              : NULL;
    if (player->options.sound)
        sound_player_set_bank(player->options.sound, baked_show_sounds(player->baked));
    if (!player->options.rehearsal && predecessor)
        player->clock_usec = local_clock_now_usec() - world_status(predecessor).time_usec;
    text_sizes_free(player->text_sizes);
    player->text_sizes = text_sizes_new();
    player->world = world_new(show, &(WorldOptions){
                                        .seed = player->options.seed++,
                                        .scene = scene < 0 ? show->start : scene,
                                        .predecessor = predecessor,
                                        .kept = kept,
                                        .on_event = route_event,
                                        .measure_text = measure_text,
                                        .clock_usec = player->clock_usec,
                                        .event_data = player,
                                    });
    if (player->tables)
        table_watcher_follow(player->tables, show->tables, show->table_count, show_ref(show),
                             (GDestroyNotify)show_unref);
    player->auto_detail = (AutoDetail){0};
    player->logged_limit = NULL;
}

static bool refuse_scene(const Show *show, const char *name, GError **error)
{
    Nearest nearest = {.typed = name};
    for (int i = 0; i < show->scene_count; i++)
        nearest_offer(&nearest, show->scenes[i].name);
    if (nearest.best)
        return error_set(error, "there is no scene \"%s\"; did you mean \"%s\"?", name,
                         nearest.best);
    return error_set(error, "there is no scene \"%s\"; the show starts with \"%s\"", name,
                     show->scenes[show->start].name);
}

Player *player_new(BakedShow *baked, const PlayerOptions *options, int64_t now_usec, GError **error)
{
    const Show *const show = baked_show_show(baked);
    const int scene = options->scene ? show_find_scene(show, options->scene) : show->start;
    if (scene < 0) {
        refuse_scene(show, options->scene, error);
        baked_show_free(baked);
        return NULL;
    }

    Player *const player = g_new0(Player, 1);
    player->options = *options;
    player->baked = baked;
    player->renderer = renderer_new(baked_show_panel(baked), options->threads);
    player->now_usec = player->epoch_usec = now_usec;
    player->clock_usec = options->clock_usec ? *options->clock_usec : local_clock_now_usec();
    composer_init(&player->composer);
    player->tables = options->rehearsal ? NULL : table_watcher_new(change_table, player);
    tap_history_init(&player->tap_history);
    baked_show_preload(baked, &show->scenes[scene]);
    begin_world(player, scene);
    if (!options->rehearsal)
        baked_show_go_live(baked, player_scene(player));
    return player;
}

static void log_faults(Player *player)
{
    for (Fault fault; world_take_fault(player->world, &fault);) {
        const Formula *const formula = fault.formula;
        if (formula)
            log_warning("%s:%d: %s in \"%.80s\"; it gives 0 or an empty text", formula->file,
                        formula->line, fault.what, formula->text);
        else
            log_warning("%s in an action that was sent", fault.what);
    }
}

void player_free(Player *player)
{
    if (!player)
        return;
    log_faults(player);
    renderer_free(player->renderer);
    composer_finish(&player->composer);
    tap_history_finish(&player->tap_history);
    table_watcher_free(player->tables);
    text_sizes_free(player->text_sizes);
    world_free(player->world);
    baked_show_free(player->baked);
    g_free(player);
}

static void log_limits(Player *player)
{
    const char *const limit = world_status(player->world).last_limit;
    if (limit == player->logged_limit)
        return;
    player->logged_limit = limit;
    log_warning("scene \"%s\" went past the limit of %s; the excess is dropped",
                player_scene(player)->name, limit);
}

void player_poll(Player *player, int64_t now_usec)
{
    player->now_usec = MAX(player->now_usec, now_usec);
    if (player->options.store)
        store_client_poll(player->options.store, player->world, player->now_usec);
}

/* The frame last presented is on a screen, unless that is off or shows something else. */
static void note_seen(Player *player)
{
    if (player->paused)
        return;
    world_note_seen(player->world, tap_history_at(&player->tap_history, USEC_NEVER)->prize);
    if (player->options.store)
        store_client_set_lit(player->options.store, true);
}

void player_end_visit(Player *player)
{
    world_end_visit(player->world);
    if (player->options.store)
        store_client_end_visit(player->options.store);
    player->due_usec = 0;
}

bool player_owes_prize(const Player *player)
{
    return world_status(player->world).owes_prize;
}

/* Returns whether the frame can go ahead. If not, the last one stays, and show time waits. */
static bool gather_art(Player *player, const Snapshot *snapshot, bool may_block)
{
    if (baked_show_must_make_room(player->baked, snapshot->scene)) {
        composer_clear(&player->composer);
        player->planned = false;
        baked_show_make_room(player->baked);
    }
    if (!baked_show_begin_frame(player->baked, player->world, snapshot)) {
        const int64_t now_usec = g_get_monotonic_time();
        player->art_waits += !player->waiting_since_usec;
        player->waiting_since_usec = player->waiting_since_usec ?: now_usec;
        const int64_t deadline_usec = player->waiting_since_usec + MAX_ART_WAIT_USEC;
        if (!player->options.rehearsal && !may_block && now_usec < deadline_usec)
            return false;
        baked_show_wait(player->baked, player->options.rehearsal ? USEC_NEVER : deadline_usec);
    }
    player->waiting_since_usec = 0;
    return true;
}

void player_tell_soundtracks(Player *player)
{
    if (!player->options.sound)
        return;
    const int64_t shift_usec =
        player->options.has_own_clock ? g_get_monotonic_time() - player->now_usec : 0;
    const Soundtracks tracks =
        player->paused || player->waiting_since_usec
            ? (Soundtracks){0}
            : videos_soundtracks(baked_show_videos(player->baked), player->epoch_usec + shift_usec);
    sound_player_set_soundtracks(player->options.sound, &tracks);
}

static bool compose(Player *player, int64_t now_usec, bool may_block)
{
    if (player->tables)
        player_follow_tables(player, now_usec);
    player_catch_up(player, now_usec);
    log_limits(player);
    log_faults(player);
    const Snapshot snapshot = world_snapshot(player->world);
    if (!gather_art(player, &snapshot, may_block)) {
        player->due_usec = snapshot.time_usec + ART_POLL_USEC;
        player_tell_soundtracks(player);
        return false;
    }
    player->due_usec = composer_compose(&player->composer, player->baked, player->world, &snapshot,
                                        tap_history_prepare(&player->tap_history));
    if (!baked_show_end_frame(player->baked))
        player->due_usec = MIN(player->due_usec, snapshot.time_usec + SLOT_REVIEW_USEC);
    player->due_usec =
        MIN(player->due_usec, videos_steady_until_usec(baked_show_videos(player->baked)));
    player_tell_soundtracks(player);
    player->lacks_video = false;
    player->planned = false;
    return true;
}

static bool plan(Player *player)
{
    player->planned = true;
    return renderer_plan(player->renderer, &player->composer.list);
}

bool player_prepare(Player *player, int64_t now_usec)
{
    if (!compose(player, now_usec, false))
        return false;
    const bool changed = plan(player);
    if (!changed)
        tap_history_keep_picture(&player->tap_history, now_usec);
    if (!changed && !player->tap_history.in_flight)
        note_seen(player);
    return changed;
}

void player_skim(Player *player, int64_t now_usec)
{
    Videos *const videos = baked_show_videos(player->baked);
    const bool leaps = player->options.rehearsal && now_usec - player->now_usec > LEAP_USEC;
    videos_set_idle(videos, leaps);
    const bool composed = compose(player, now_usec, false);
    videos_set_idle(videos, false);
    player->lacks_video = leaps && videos_are_playing(videos);
    if (!composed)
        return;
    tap_history_draw(&player->tap_history);
    tap_history_present(&player->tap_history, now_usec);
    if (player->options.rehearsal)
        note_seen(player);
}

static void ensure_plan(Player *player, bool may_block)
{
    if (!player->composer.scene || player->lacks_video || (may_block && player->waiting_since_usec))
        compose(player, player->epoch_usec + world_status(player->world).time_usec, may_block);
    if (!player->planned)
        plan(player);
}

void player_draw(Player *player, const Surface *surface, Damage *damage)
{
    ensure_plan(player, false);
    const int64_t start_usec = thread_work_usec();
    renderer_draw(player->renderer, surface, damage);
    player->work_usec += thread_work_usec() - start_usec;
    tap_history_draw(&player->tap_history);
}

Picture *player_capture(Player *player)
{
    ensure_plan(player, true);
    return renderer_capture(player->renderer);
}

void player_presented(Player *player, int64_t time_usec, bool late)
{
    const bool was_shed = player->auto_detail.shed;
    tap_history_present(&player->tap_history, time_usec);
    note_seen(player);
    if (auto_detail_note_frame(&player->auto_detail, time_usec, late || player->overloaded) !=
        was_shed) {
        world_shed_detail(player->world, !was_shed);
        player->due_usec = 0;
    }
}

int64_t player_next_frame_usec(const Player *player)
{
    const StoreClient *const store = player->options.store;
    const int64_t frame_usec =
        player->due_usec >= USEC_NEVER / 2 ? USEC_NEVER : player->epoch_usec + player->due_usec;
    return store ? MIN(frame_usec, store_client_deadline_usec(store)) : frame_usec;
}

/* Brings the world to the moment of an input, which may change anything. */
static World *world_at(Player *player, int64_t time_usec)
{
    /* A queue of touches must not each wait for a step. */
    if (!player->overloaded)
        player_catch_up(player, time_usec);
    player->due_usec = 0;
    return player->world;
}

static void land_finger(Player *player, uint32_t finger, Point at, int64_t time_usec)
{
    world_finger_down(world_at(player, time_usec), finger, at,
                      tap_history_at(&player->tap_history, time_usec));
}

void player_finger(Player *player, TouchPhase phase, uint32_t finger, Point at, int64_t time_usec)
{
    if (phase == TOUCH_DOWN)
        land_finger(player, finger, at, time_usec);
    else if (phase == TOUCH_MOVE)
        world_finger_move(world_at(player, time_usec), finger, at);
    else
        world_finger_up(world_at(player, time_usec), finger);
}

void player_touch(Player *player, const Touch *touch)
{
    const Point on_screen = panel_fraction_to_screen(baked_show_panel(player->baked), touch->at);
    const Point at = framing_to_stage(baked_show_framing(player->baked), on_screen);
    if (touch->cancelled)
        world_finger_cancel(world_at(player, touch->time_usec), touch->finger);
    else
        player_finger(player, touch->phase, touch->finger, at, touch->time_usec);
}

void player_tap(Player *player, Point at, int64_t time_usec)
{
    land_finger(player, PRETEND_FINGER, at, time_usec);
    world_finger_up(player->world, PRETEND_FINGER);
}

Point player_stage_at(const Player *player, Point percent)
{
    const Size screen = panel_screen_size(baked_show_panel(player->baked));
    return framing_to_stage(
        baked_show_framing(player->baked),
        (Point){percent.x * (float)screen.width / 100, percent.y * (float)screen.height / 100});
}

void player_key(Player *player, int code, int64_t time_usec)
{
    world_key(world_at(player, time_usec), code);
}

void player_line(Player *player, const char *line, int64_t time_usec)
{
    world_line(world_at(player, time_usec), line);
}

bool player_send(Player *player, const char *action, int64_t time_usec, GError **error)
{
    g_autoptr(Action) parsed = show_parse_action(baked_show_show(player->baked), action, error);
    if (parsed)
        world_perform(world_at(player, time_usec), parsed);
    return parsed;
}

void player_skip_scene(Player *player, int step, int64_t time_usec)
{
    World *const world = world_at(player, time_usec);
    const int count = baked_show_show(player->baked)->scene_count;
    const int scene = (world_status(world).scene + step % count + count) % count;
    world_perform(world, &(Action){.verb = VERB_SCENE, .index = scene});
}

void player_set_start(Player *player, int scene, bool go, int64_t time_usec)
{
    world_set_start(player->world, scene);
    if (go)
        world_perform(world_at(player, time_usec), &(Action){.verb = VERB_SCENE, .index = -1});
}

PlayerEngagement player_engagement(const Player *player)
{
    const WorldStatus status = world_status(player->world);
    if (status.drawing_prize)
        return PLAYER_DRAWING_PRIZE;
    return status.in_round ? PLAYER_IN_ROUND : PLAYER_FREE;
}

BakedShow *player_adopt(Player *player, BakedShow *baked, int64_t now_usec)
{
    BakedShow *const old = player->baked;
    const Show *const show = baked_show_show(baked);
    /* Not advanced to `now_usec` first: that might begin a prize draw. */
    if (show != baked_show_show(old))
        player->epoch_usec = now_usec - world_status(player->world).time_usec;
    const Scene *const scene = player_scene(player);
    player->baked = baked;
    composer_forget(&player->composer);
    player->planned = false;
    if (!panel_equal(baked_show_panel(baked), baked_show_panel(old))) {
        composer_clear(&player->composer);
        renderer_free(player->renderer);
        player->renderer = renderer_new(baked_show_panel(baked), player->options.threads);
    }
    if (show != baked_show_show(old)) {
        tap_history_forget(&player->tap_history);
        begin_world(player, show_find_scene(show, scene->name));
    }
    if (!player->options.rehearsal)
        baked_show_go_live(baked, player_scene(player));
    player->due_usec = 0;
    return old;
}

void player_list_faults(const Player *player, Faults which, Problems *problems)
{
    baked_show_list_faults(player->baked, which, problems);
}

const BakedShow *player_baked_show(const Player *player)
{
    return player->baked;
}

const Scene *player_scene(const Player *player)
{
    return &baked_show_show(player->baked)->scenes[world_status(player->world).scene];
}

int player_object_count(const Player *player)
{
    return world_status(player->world).object_count;
}

const DrawList *player_draw_list(const Player *player)
{
    return &player->composer.list;
}

const Renderer *player_renderer(const Player *player)
{
    return player->renderer;
}
