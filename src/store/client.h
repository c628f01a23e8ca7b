/*
 * The frame thread's side of the store: turns a world's events into requests for the store's
 * thread, and finished requests into answers. It waits only once, at the start, for
 * kept counters. Times are on the player's clock.
 */
#pragma once

#include <json.h>

#include "world/event.h"
#include "world/outside.h"

typedef struct {
    const char *state_dir; /* NULL: a throw-away store */
    /* A rehearsal draws from `seed`, and has its answers ready at the next poll. */
    bool rehearsal;
    uint64_t seed;
} StoreClientOptions;

typedef struct StoreClient StoreClient;

/* Never fails: a broken store costs only prizes and scores, and the status says so. */
StoreClient *store_client_new(const StoreClientOptions *options);
/* Writes what it was holding back, and waits for that. */
void store_client_free(StoreClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoreClient, store_client_free)

/* Readable when there are answers, for player_poll. */
int store_client_fd(const StoreClient *client);
json_object *store_client_describe(const StoreClient *client);

/*
 * Whether each prize of `show` is plainly new or plainly one in the store. If not, it adds how to
 * settle that to `problems`. Waits for the disk. Any thread.
 */
bool store_client_vet(const StoreClient *client, const Show *show, Problems *problems);

/* The rest is for the player. */

/* Before each new world. Takes a reference of its own, and returns WorldOptions.kept. */
GHashTable *store_client_set_show(StoreClient *client, Show *show, int64_t now_usec);
/* Sees every event of the world. */
void store_client_handle(StoreClient *client, const Event *event, int64_t now_usec);
/* Whether a screen is showing the world. Until one is, no win is shown again after a restart. */
void store_client_set_lit(StoreClient *client, bool lit);
/* With world_end_visit. Gives up a draw that is under way, and writes what it was holding back. */
void store_client_end_visit(StoreClient *client);

/* Hands `world` the answers that are ready. Cheap when there are none. */
void store_client_poll(StoreClient *client, World *world, int64_t now_usec);
/* When to poll even if the descriptor is not readable. May be USEC_NEVER. */
int64_t store_client_deadline_usec(const StoreClient *client);
