/*
 * Changes several files of a folder at one stroke. Whenever the power is cut, a reader that knows
 * nothing of this finds them all old or all new.
 *
 * 1. .publishing/old and .publishing/new are made, and .publishing/current leads to `old`.
 * 2. Each top-level NAME that is to change moves into `old`, in exchange for a link to
 *    .publishing/current/NAME. Nothing reads differently yet.
 * 3. One rename makes `current` lead to `new`.
 * 4. Each link is exchanged for what it leads to, and .publishing goes.
 *
 * Inside `old` and `new`, .publishing/current leads back to the folder itself. So that same link
 * stands there for whatever is not there, and a path such as ../art works at every step.
 */
#pragma once

#include "editor/refusal.h"

/* The last word, just before the stroke. */
typedef bool SwapGuard(void *data, GError **error);

/* `changes` maps each path in `folder` to the file to copy there, or to NULL to remove it. */
bool swap_files(const char *folder, GHashTable *changes, SwapGuard *guard, void *data,
                GError **error);

/* Does step 4, if a swap was cut short. */
bool swap_settle(const char *folder, GError **error);
