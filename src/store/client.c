#include "store/client.h"

#include "base/clock.h"
#include "base/log.h"
#include "store/scoreboard.h"
#include "store/thread.h"

/* A frame loop that is still turning this long after a prize's scene faded in has shown it. */
#define ON_GLASS_USEC (USEC_PER_SEC / 2)
/* How long a player waits for a disk that does not answer. */
#define DRAW_TIMEOUT_USEC (10 * USEC_PER_SEC)
#define ACTIVITY_BATCH_USEC (600 * USEC_PER_SEC)
/* Besides midnight, the date changes when the clock is set. */
#define DATE_CHECK_SECONDS 60
/* Taps that hit nothing in a shorter scene are impatience at a countdown. */
#define MIN_ROUND_USEC (5 * USEC_PER_SEC)

struct StoreClient {
    StoreThread *thread;
    Show *show;
    bool rehearsal;
    int64_t polled_usec;

    /* The state of the store, as of the last request. */
    struct {
        char *failure;
        const char *volatile_file_system;
        bool clock_doubted;
    } health;

    struct {
        const StoreRequest *request; /* the one that the world is waiting for, or NULL */
        int64_t deadline_usec;
        int pool;
        bool abandoned; /* one timed out, and the thread has not been heard from since */
    } draw;

    /* The win last awarded, until it is marked as shown. */
    struct {
        int64_t id;            /* 0: none */
        int64_t fade_usec;     /* into its scene */
        int64_t faded_in_usec; /* USEC_NEVER until a screen has it */
        bool looked_for;       /* in the store, for one that the last run left */
    } unshown;

    Day today;
    int64_t date_check_usec;

    struct {
        Scoreboard *board; /* today's */
        bool wanted, loaded, unpublished;
    } scores;

    struct {
        Activity unsent; /* today's */
        int64_t deadline_usec;
        const Scene *scene;
        bool scene_played;
    } activity;
};

StoreClient *store_client_new(const StoreClientOptions *options)
{
    StoreClient *client = g_new0(StoreClient, 1);
    client->thread = store_thread_new(options->state_dir, options->rehearsal, options->seed);
    client->rehearsal = options->rehearsal;
    client->scores.board = scoreboard_new();
    client->today = DAY_NONE;
    client->draw.deadline_usec = USEC_NEVER;
    client->unshown.faded_in_usec = USEC_NEVER;
    client->activity.deadline_usec = USEC_NEVER;
    return client;
}

static void send_activity(StoreClient *client)
{
    const Activity activity = client->activity.unsent;
    if ((activity.rounds || activity.taps) && store_thread_path(client->thread))
        store_thread_send(client->thread, (StoreRequest){REQUEST_ADD_ACTIVITY, .day = client->today,
                                                         .activity = activity});
    client->activity.unsent = (Activity){0};
    client->activity.deadline_usec = USEC_NEVER;
}

static void mark_shown(StoreClient *client)
{
    store_thread_send(client->thread,
                      (StoreRequest){REQUEST_MARK_SHOWN, .win.id = client->unshown.id});
    client->unshown.id = 0;
    client->unshown.faded_in_usec = USEC_NEVER;
}

void store_client_free(StoreClient *client)
{
    if (!client)
        return;
    if (client->polled_usec >= client->unshown.faded_in_usec)
        mark_shown(client);
    send_activity(client);
    store_thread_free(client->thread);
    scoreboard_free(client->scores.board);
    g_clear_pointer(&client->show, show_unref);
    g_free(client->health.failure);
    g_free(client);
}

/* The board is empty when this is sent, so what comes back and what is entered later add up. */
static void load_scores_once(StoreClient *client)
{
    if (!client->scores.wanted || client->scores.loaded)
        return;
    client->scores.loaded = true;
    store_thread_send(client->thread, (StoreRequest){REQUEST_LOAD_SCORES, .day = client->today});
}

static void check_date(StoreClient *client, int64_t now_usec)
{
    if (now_usec < client->date_check_usec)
        return;
    g_autoptr(GDateTime) local = g_date_time_new_now_local();
    const Moment now = moment_now(local);
    /* A rehearsal takes no real time, so it stays in the day that it began. */
    client->date_check_usec =
        client->rehearsal
            ? USEC_NEVER
            : now_usec + MIN(now.seconds_to_midnight, DATE_CHECK_SECONDS) * USEC_PER_SEC;
    if (now.day == client->today)
        return;
    send_activity(client);
    client->today = now.day;
    scoreboard_clear(client->scores.board);
    client->scores.loaded = false;
    client->scores.unpublished = client->scores.wanted;
    load_scores_once(client);
}

/* Before this run's first draw, which would be the last win from then on. */
static void look_for_unshown_once(StoreClient *client)
{
    if (client->unshown.looked_for || client->show->pool_count == 0)
        return;
    client->unshown.looked_for = true;
    store_thread_send(client->thread, (StoreRequest){REQUEST_FIND_UNSHOWN, .show = client->show});
}

void store_client_set_show(StoreClient *client, Show *show, int64_t now_usec)
{
    show_ref(show);
    g_clear_pointer(&client->show, show_unref);
    client->show = show;
    client->activity.scene = NULL;
    client->draw.request = NULL;
    client->draw.deadline_usec = USEC_NEVER;
    client->scores.wanted = false;
    for (int i = 0; i < show->counter_count; i++)
        client->scores.wanted = client->scores.wanted || show->counters[i].recorded;
    client->scores.unpublished = client->scores.wanted;

    if (show->pool_count > 0)
        store_thread_send(client->thread, (StoreRequest){REQUEST_SET_POOLS, .show = show});
    if (client->rehearsal)
        look_for_unshown_once(client);
    check_date(client, now_usec);
    load_scores_once(client);
}

static void count(StoreClient *client, Activity more, int64_t now_usec)
{
    check_date(client, now_usec);
    client->activity.unsent.rounds += more.rounds;
    client->activity.unsent.taps += more.taps;
    client->activity.deadline_usec =
        MIN(client->activity.deadline_usec, now_usec + ACTIVITY_BATCH_USEC);
}

static void record(StoreClient *client, const Event *event, int64_t now_usec)
{
    check_date(client, now_usec);
    const Score score = {g_intern_string(event->name), event->value};
    if (scoreboard_enter(client->scores.board, score))
        store_thread_send(client->thread,
                          (StoreRequest){REQUEST_ADD_SCORE, .day = client->today, .score = score});
}

static void begin_draw(StoreClient *client, int pool, int64_t now_usec)
{
    look_for_unshown_once(client);
    client->draw.pool = pool;
    client->draw.deadline_usec = now_usec;
    /* Draws that queued behind a dead disk would spend stock on nobody if it came back. */
    if (client->draw.abandoned)
        return;
    client->draw.deadline_usec += DRAW_TIMEOUT_USEC;
    client->draw.request = store_thread_send(
        client->thread, (StoreRequest){REQUEST_DRAW, .show = client->show, .win.pool = pool});
}

void store_client_note_seen(StoreClient *client, int64_t now_usec)
{
    look_for_unshown_once(client);
    if (client->unshown.id && client->unshown.faded_in_usec == USEC_NEVER)
        client->unshown.faded_in_usec = now_usec + client->unshown.fade_usec;
}

void store_client_handle(StoreClient *client, const Event *event, int64_t now_usec)
{
    switch (event->kind) {
    case EVENT_SCENE:
        client->activity.scene = &client->show->scenes[event->index];
        client->activity.scene_played = false;
        break;
    case EVENT_TAP:
        if (event->id ||
            (client->activity.scene && client->activity.scene->duration_usec > MIN_ROUND_USEC))
            client->activity.scene_played = true;
        count(client, (Activity){.taps = 1}, now_usec);
        break;
    case EVENT_END:
        if (client->activity.scene_played)
            count(client, (Activity){.rounds = 1}, now_usec);
        break;
    case EVENT_RECORD:
        record(client, event, now_usec);
        break;
    case EVENT_DRAW:
        begin_draw(client, event->index, now_usec);
        break;
    case EVENT_PRIZE:
        if (client->rehearsal)
            store_client_note_seen(client, now_usec);
        break;
    default:
        break;
    }
}

static bool needs_store(const StoreClient *client)
{
    return client->scores.wanted || (client->show && client->show->pool_count > 0);
}

/* NULL when all is well. Logs only a change. */
static void set_failure(StoreClient *client, const char *failure)
{
    if (g_strcmp0(failure, client->health.failure) == 0)
        return;
    if (failure)
        log_error("no prizes are given and no scores kept: %s", failure);
    else
        log_info("the store works again");
    g_free(client->health.failure);
    client->health.failure = g_strdup(failure);
}

static void note_health(StoreClient *client, const StoreRequest *request)
{
    client->draw.abandoned = false;
    if (!needs_store(client))
        return;
    /* The others may have had nothing to write, which works on a full disk too. */
    const bool wrote = request->kind != REQUEST_SET_POOLS &&
                       request->kind != REQUEST_FIND_UNSHOWN &&
                       request->kind != REQUEST_LOAD_SCORES;
    if (request->failure || wrote)
        set_failure(client, request->failure);

    if (request->volatile_file_system && !client->health.volatile_file_system)
        log_warning("%s is on a temporary file system (%s): a reboot that wipes it loses every "
                    "code and refills the stock",
                    store_thread_path(client->thread), request->volatile_file_system);
    client->health.volatile_file_system = request->volatile_file_system;

    if (request->kind != REQUEST_DRAW || request->failure)
        return;
    if (request->win.clock_doubted && !client->health.clock_doubted)
        log_warning("the clock has jumped or is behind the last win: daily prize limits go on "
                    "from the day of that win");
    client->health.clock_doubted = request->win.clock_doubted;
}

static void award(StoreClient *client, World *world, const Win *win)
{
    if (client->unshown.faded_in_usec != USEC_NEVER)
        mark_shown(client);
    const int scene = client->show->pools[win->pool].prizes[win->prize].scene;
    client->unshown.id = win->id;
    client->unshown.fade_usec =
        scene < 0 || client->rehearsal ? 0 : client->show->scenes[scene].transition_usec;
    world_award(world, win->pool, win->prize, win->id ? win->code.text : NULL);
}

/* `win` is NULL if none could be stored. */
static void end_draw(StoreClient *client, World *world, const Win *win)
{
    const Win fallback = {.pool = client->draw.pool,
                          .prize = client->show->pools[client->draw.pool].fallback};
    client->draw.request = NULL;
    client->draw.deadline_usec = USEC_NEVER;
    award(client, world, win ?: &fallback);
}

static void take_answer(StoreClient *client, World *world, const StoreRequest *request)
{
    note_health(client, request);
    if (request == client->draw.request) {
        end_draw(client, world, request->failure ? NULL : &request->win);
    } else if (request->kind == REQUEST_FIND_UNSHOWN && request->win.id &&
               request->show == client->show) {
        log_info("showing the last win again, as it may not have reached the screen");
        award(client, world, &request->win);
    } else if (request->scores && request->day == client->today) {
        for (unsigned i = 0; i < request->scores->len; i++)
            scoreboard_enter(client->scores.board, g_array_index(request->scores, Score, i));
        client->scores.unpublished = true;
    }
}

static int64_t on_glass_usec(const StoreClient *client)
{
    return client->unshown.faded_in_usec + (client->rehearsal ? 0 : ON_GLASS_USEC);
}

void store_client_poll(StoreClient *client, World *world, int64_t now_usec)
{
    client->polled_usec = now_usec;
    if (now_usec >= on_glass_usec(client))
        mark_shown(client);
    if (client->scores.wanted)
        check_date(client, now_usec);
    if (now_usec >= client->activity.deadline_usec)
        send_activity(client);

    for (StoreRequest *request; (request = store_thread_collect(client->thread));) {
        take_answer(client, world, request);
        store_request_free(request);
    }
    if (now_usec >= client->draw.deadline_usec) {
        client->draw.abandoned = true;
        set_failure(client, "the disk does not answer");
        end_draw(client, world, NULL);
    }
    if (client->scores.unpublished)
        scoreboard_publish(client->scores.board, client->show, world);
    client->scores.unpublished = false;
}

int store_client_fd(const StoreClient *client)
{
    return store_thread_fd(client->thread);
}

int64_t store_client_deadline_usec(const StoreClient *client)
{
    if (client->scores.unpublished)
        return 0;
    const int64_t date_usec = client->scores.wanted ? client->date_check_usec : USEC_NEVER;
    return MIN(MIN(date_usec, client->activity.deadline_usec),
               MIN(on_glass_usec(client), client->draw.deadline_usec));
}

static void add_text(json_object *object, const char *key, const char *text)
{
    if (text)
        json_object_object_add(object, key, json_object_new_string(text));
}

json_object *store_client_describe(const StoreClient *client)
{
    json_object *status = json_object_new_object();
    if (!needs_store(client)) {
        add_text(status, "state", "unused");
        return status;
    }
    add_text(status, "state", client->health.failure ? "failing" : "ok");
    add_text(status, "path", store_thread_path(client->thread));
    add_text(status, "error", client->health.failure);
    add_text(status, "temporary_file_system", client->health.volatile_file_system);
    add_text(status, "clock", client->health.clock_doubted ? "doubted" : NULL);
    return status;
}
