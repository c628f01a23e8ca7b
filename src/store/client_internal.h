/* The store client's state, for the files that make it up. */
#pragma once

#include "base/clock.h"
#include "store/client.h"
#include "store/thread.h"

typedef struct {
    const StoreRequest *draw; /* the one that the world is waiting for, or NULL */
    int64_t draw_deadline_usec;
    int pool;
    bool stalled; /* a draw timed out, and the thread has not been heard from since */

    /* Of the win that the world holds; the codes begin with those of any that only led to it. */
    bool shown;
    GArray *codes;

    /* What the last run left on the screen. */
    const StoreRequest *reopening;
    OpenWin awaited;
    int64_t awaited_until_usec;
    bool reopened, lit;

    GArray *unsaved; /* WinNews that the store would not take */
    int64_t retry_usec;
} ClientWins;

typedef struct {
    Day today;
    int hour;
    int64_t date_check_usec;

    Scoreboard *board; /* today's */
    bool scores_wanted, scores_loaded, scores_unpublished;

    Activity unsent; /* this hour's */
    int64_t activity_deadline_usec;
    bool scene_played;

    KeptCounters *kept;    /* the latest values; NULL until the stored ones have come */
    KeptCounters *changed; /* those of them that are still to be stored */
    bool kept_wanted, kept_asked, kept_unpublished;
    int64_t kept_deadline_usec;
} ClientRecords;

struct StoreClient {
    StoreThread *thread;
    char *state_dir;
    bool rehearsal;
    Show *show;
    const Scene *scene;
    int64_t now_usec;
    GQueue early; /* requests that were done while there was no world to hear of them */

    /* The state of the store, as of the last request. */
    char *failure;
    const char *volatile_file_system;
    bool clock_doubted;
    Problems *doubts;
    json_object *group;       /* see group_status */
    int64_t group_check_usec; /* when to ask for that again */

    ClientWins wins;
    ClientRecords records;
};

/* client.c. NULL when all is well. */
void client_set_failure(StoreClient *client, const char *failure);

/* client_wins.c: draws, and what becomes of their wins. */
void client_wins_init(ClientWins *wins);
void client_wins_finish(StoreClient *client);
void client_wins_set_show(StoreClient *client);
void client_wins_handle(StoreClient *client, const Event *event);
void client_wins_take(StoreClient *client, World *world, const StoreRequest *request);
void client_wins_poll(StoreClient *client, World *world);
void client_wins_abandon_draw(StoreClient *client);
int64_t client_wins_deadline_usec(const ClientWins *wins);

/* client_records.c: scores, kept counters and how much is played. */
void client_records_init(ClientRecords *records);
void client_records_finish(StoreClient *client);
void client_records_set_show(StoreClient *client);
void client_records_handle(StoreClient *client, const Event *event);
void client_records_take(StoreClient *client, StoreRequest *request);
void client_records_poll(StoreClient *client, World *world);
/* Sends what it was holding back. */
void client_records_flush(StoreClient *client);
int64_t client_records_deadline_usec(const ClientRecords *records);
