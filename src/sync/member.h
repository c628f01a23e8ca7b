/* One kiosk's side of the exchange with its group's server. One thread at a time. */
#pragma once

#include "store/store.h"
#include "sync/server.h"

typedef struct Member Member;

/* It borrows `store` and `server`. */
Member *member_new(const char *name, Store *store, Server *server);
void member_free(Member *member);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Member, member_free)

typedef enum {
    EXCHANGE_IF_NEEDED, /* only if there is a question, or something to send */
    EXCHANGE_WITH_NEWS,
} ExchangeKind;

/*
 * Connects and joins if need be, sends a batch of what waits, and puts `question`, which may be
 * NULL. It asks again if a connection breaks before the deadline. Gives the answer, or an empty
 * one.
 */
json_object *member_exchange(Member *member, ExchangeKind kind, json_object *question,
                             int64_t deadline_usec, GError **error);

/* As of the last exchange. */
typedef struct {
    bool behind;       /* there is more to send or to hear */
    bool has_namesake; /* another kiosk goes by its name */
    char *awaited;     /* the kiosks that a server which lost data still waits for, or NULL */
} Standing;

const Standing *member_standing(const Member *member);
