/*
 * The frame thread's side of the store: turns a world's events into errands for the clerk, and
 * finished errands into answers. It never waits. Times are on the monotonic clock.
 */
#pragma once

#include "backstage/backstage.h"

typedef struct Ledger Ledger;

Ledger *ledger_new(const BackstageOptions *options);
/* Writes what it was holding back, and waits for that. */
void ledger_free(Ledger *ledger, int64_t now_usec);

void ledger_set_show(Ledger *ledger, Show *show, int64_t now_usec);
void ledger_handle(Ledger *ledger, const Event *event, int64_t now_usec);
void ledger_note_seen(Ledger *ledger, int64_t now_usec);

/* Needed when the descriptor is readable, and at the deadline, which may be USEC_NEVER. */
void ledger_poll(Ledger *ledger, World *world, int64_t now_usec);
int ledger_fd(const Ledger *ledger);
int64_t ledger_deadline_usec(const Ledger *ledger);

json_object *ledger_describe(const Ledger *ledger);
