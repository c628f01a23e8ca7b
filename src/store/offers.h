/*
 * Which stored prize each entry of a show is. A prize is its name, so entries with one key share
 * one history, in any pool and at any time. A rename joins two names into one `family`.
 */
#pragma once

#include "show/show.h"
#include "store/store.h"

/*
 * Notes the pools of a show, so that `diorama prizes` needs no configuration. Writes only what
 * changed. A limited entry that may or may not be an old prize is held back from every draw, and
 * `doubts` says how to settle it.
 */
bool store_set_pools(Store *store, const Show *show, Problems *doubts, GError **error);
/* Only adds those doubts. A store that cannot be read has none. */
void store_vet_pools(Store *store, const Show *show, Problems *doubts);

/* As store_set_pools, inside a transaction. */
void offers_note(Store *store, const Show *show, Problems *doubts);
