/* Gathers scores, kept counters and play, and writes them seldom, to spare the SD card. */
#include "store/client_internal.h"

#define ACTIVITY_BATCH_USEC (600 * USEC_PER_SEC)
#define KEPT_BATCH_USEC (30 * USEC_PER_SEC)
/* Besides on the hour, the date changes when the clock is set. */
#define DATE_CHECK_SECONDS 60
#define SECONDS_PER_HOUR 3600
/* Taps that hit nothing in a shorter scene are impatience at a countdown. */
#define MIN_ROUND_USEC (5 * USEC_PER_SEC)

void client_records_init(ClientRecords *records)
{
    *records = (ClientRecords){.today = DAY_NONE,
                               .board = scoreboard_new(),
                               .activity_deadline_usec = USEC_NEVER,
                               .changed = kept_counters_new(),
                               .kept_deadline_usec = USEC_NEVER};
}

static void send_activity(StoreClient *client)
{
    ClientRecords *records = &client->records;
    const Activity activity = {records->today, records->hour, records->unsent.rounds,
                               records->unsent.taps};
    if ((activity.rounds || activity.taps) && client->state_dir)
        store_thread_send(client->thread,
                          (StoreRequest){REQUEST_ADD_ACTIVITY, .activity = activity});
    records->unsent = (Activity){0};
    records->activity_deadline_usec = USEC_NEVER;
}

/* Nothing is written over values that have not been read. */
static void sync_kept(StoreClient *client)
{
    ClientRecords *records = &client->records;
    records->kept_deadline_usec = USEC_NEVER;
    if (records->kept && g_hash_table_size(records->changed)) {
        store_thread_send(client->thread, (StoreRequest){REQUEST_KEEP, .table = records->changed});
        records->changed = kept_counters_new();
    } else if (!records->kept && records->kept_wanted && !records->kept_asked) {
        records->kept_asked = true;
        store_thread_send(client->thread, (StoreRequest){.kind = REQUEST_LOAD_KEPT});
    }
}

static void sync_kept_soon(StoreClient *client)
{
    client->records.kept_deadline_usec =
        MIN(client->records.kept_deadline_usec, client->now_usec + KEPT_BATCH_USEC);
}

void client_records_flush(StoreClient *client)
{
    send_activity(client);
    sync_kept(client);
}

void client_records_finish(StoreClient *client)
{
    client_records_flush(client);
    g_hash_table_unref(client->records.board);
    g_hash_table_unref(client->records.changed);
    g_clear_pointer(&client->records.kept, g_hash_table_unref);
}

/* The board is empty when this is sent, so what comes back and what is entered later add up. */
static void load_scores_once(StoreClient *client)
{
    ClientRecords *records = &client->records;
    if (!records->scores_wanted || records->scores_loaded)
        return;
    records->scores_loaded = true;
    store_thread_send(client->thread, (StoreRequest){REQUEST_LOAD_SCORES, .day = records->today});
}

static void check_date(StoreClient *client)
{
    ClientRecords *records = &client->records;
    if (client->now_usec < records->date_check_usec)
        return;
    g_autoptr(GDateTime) local = g_date_time_new_now_local();
    const Moment now = moment_now(local);
    const int64_t seconds_to_hour = (now.seconds_to_midnight - 1) % SECONDS_PER_HOUR + 1;
    /* A rehearsal takes no real time, so it stays in the hour that it began. */
    records->date_check_usec =
        client->rehearsal
            ? USEC_NEVER
            : client->now_usec + MIN(seconds_to_hour, DATE_CHECK_SECONDS) * USEC_PER_SEC;
    if (now.day != records->today || now.hour != records->hour)
        send_activity(client);
    records->hour = now.hour;
    if (now.day == records->today)
        return;
    records->today = now.day;
    g_hash_table_remove_all(records->board);
    records->scores_loaded = false;
    records->scores_unpublished = records->scores_wanted;
    load_scores_once(client);
}

void client_records_set_show(StoreClient *client)
{
    ClientRecords *records = &client->records;
    records->scores_wanted = records->kept_wanted = false;
    for (int i = 0; i < client->show->counter_count; i++) {
        records->scores_wanted |= client->show->counters[i].recorded;
        records->kept_wanted |= client->show->counters[i].kept;
    }
    records->scores_unpublished = records->scores_wanted;
    sync_kept(client);
    check_date(client);
    load_scores_once(client);
}

static void count(StoreClient *client, int rounds, int taps)
{
    ClientRecords *records = &client->records;
    check_date(client);
    records->unsent.rounds += rounds;
    records->unsent.taps += taps;
    records->activity_deadline_usec =
        MIN(records->activity_deadline_usec, client->now_usec + ACTIVITY_BATCH_USEC);
}

static void record(StoreClient *client, const Event *event)
{
    ClientRecords *records = &client->records;
    check_date(client);
    const Score score = score_of(event->amount, event->text);
    if (high_scores_enter(scoreboard_table(records->board, event->name), &score))
        store_thread_send(client->thread,
                          (StoreRequest){REQUEST_ADD_SCORE, .day = records->today,
                                         .counter = g_intern_string(event->name), .score = score});
}

static void keep(StoreClient *client, const char *counter, Value value)
{
    if (!client->records.kept)
        return;
    kept_counters_set(client->records.changed, counter, value);
    kept_counters_set(client->records.kept, counter, value);
    sync_kept_soon(client);
}

void client_records_handle(StoreClient *client, const Event *event)
{
    ClientRecords *records = &client->records;
    if (event->kind == EVENT_SCENE) {
        records->scene_played = false;
    } else if (event->kind == EVENT_TAP) {
        records->scene_played |= event->id || client->scene->duration_usec > MIN_ROUND_USEC;
        count(client, 0, 1);
    } else if (event->kind == EVENT_END && records->scene_played) {
        count(client, 1, 0);
    } else if (event->kind == EVENT_RECORD) {
        record(client, event);
    } else if (event->kind == EVENT_KEEP) {
        keep(client, event->name, event->amount);
    }
}

/* The stored ones came first, so they keep their places over equal scores entered since. */
static void take_scores(ClientRecords *records, Scoreboard *stored)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, records->board);
    for (void *counter, *data; g_hash_table_iter_next(&each, &counter, &data);) {
        const HighScores *since = data;
        for (int i = 0; i < since->count; i++)
            high_scores_enter(scoreboard_table(stored, counter), &since->ranks[i]);
    }
    g_hash_table_unref(records->board);
    records->board = stored;
    records->scores_unpublished = true;
}

static void keep_again(StoreClient *client, KeptCounters *unsaved)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, unsaved);
    for (void *counter; g_hash_table_iter_next(&each, &counter, NULL);)
        keep(client, counter, *(const Value *)g_hash_table_lookup(client->records.kept, counter));
}

void client_records_take(StoreClient *client, StoreRequest *request)
{
    ClientRecords *records = &client->records;
    if (request->kind == REQUEST_LOAD_SCORES && request->table && request->day == records->today) {
        take_scores(records, g_steal_pointer(&request->table));
    } else if (request->kind == REQUEST_KEEP && request->failure) {
        keep_again(client, request->table);
    } else if (request->kind == REQUEST_LOAD_KEPT) {
        records->kept = g_steal_pointer(&request->table);
        records->kept_asked = false;
        records->kept_unpublished = records->kept != NULL;
        if (!records->kept)
            sync_kept_soon(client);
    }
}

static void publish_scores(const StoreClient *client, World *world)
{
    for (int i = 0; i < client->show->counter_count; i++) {
        const Counter *counter = &client->show->counters[i];
        if (counter->recorded)
            world_set_high_scores(world, i, scoreboard_table(client->records.board, counter->name));
    }
}

void client_records_poll(StoreClient *client, World *world)
{
    ClientRecords *records = &client->records;
    if (records->scores_wanted)
        check_date(client);
    if (client->now_usec >= records->activity_deadline_usec)
        send_activity(client);
    if (client->now_usec >= records->kept_deadline_usec)
        sync_kept(client);
    if (records->scores_unpublished)
        publish_scores(client, world);
    if (records->kept_unpublished)
        world_restore_kept(world, records->kept);
    records->scores_unpublished = records->kept_unpublished = false;
}

int64_t client_records_deadline_usec(const ClientRecords *records)
{
    if (records->scores_unpublished || records->kept_unpublished)
        return 0;
    return MIN(MIN(records->activity_deadline_usec, records->kept_deadline_usec),
               records->scores_wanted ? records->date_check_usec : USEC_NEVER);
}
