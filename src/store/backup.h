/* Whole copies of a store, out and in. Both are safe while a show runs. */
#pragma once

#include "store/store.h"

/* Writes `path` whole or not at all, for its owner's eyes only: it holds unused codes. */
bool store_backup(Store *store, const char *path, GError **error);

/*
 * Puts a sound backup in the place of the store in `folder`. Unless `force`, it refuses to forget
 * wins or redemptions that the store can still tell of. What was there is renamed, and `*aside` is
 * set to its new path, for g_free.
 */
bool store_restore(const char *folder, const char *path, bool force, char **aside, GError **error);
/* The domain of that refusal. */
#define RESTORE_WOULD_FORGET g_quark_from_static_string("restore-would-forget")
