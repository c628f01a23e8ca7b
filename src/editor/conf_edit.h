/* Changes values in a configuration file, and leaves every other byte as it was. */
#pragma once

#include "base/json_text.h"
#include "editor/refusal.h"

/* Groups are objects and lists are arrays. NULL if the syntax is wrong. */
json_object *conf_values(const char *name, const char *text, GError **error);

/*
 * `edits` is an array, done in order. Each has a `path` of keys, spelt as in the file, and indexes:
 *
 *     {"path": ["stage", "fps"], "set": 30}          makes any groups that are missing
 *     {"path": ["stage", "fps"], "set": null}        removes it
 *     {"path": ["overlay", 0], "insert": {...}}
 *     {"path": ["overlay", 0], "move": 2}
 *
 * As in a show, what is not a list counts as a list of one.
 */
char *conf_edit(const char *name, const char *text, json_object *edits, GError **error);

/* The key of `group` that is `key` in any letter case; or `key` itself, if there is none. */
const char *conf_spelling(json_object *group, const char *key);
