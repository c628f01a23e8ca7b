/* JSON as people save it. Errors begin with the path, and the line where there is one. */
#pragma once

#include <glib.h>
#include <json.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* One value in UTF-8, with or without a byte order mark. A NUL must follow the `length` bytes. */
json_object *json_text_parse(const char *path, const char *text, size_t length, GError **error);
json_object *json_text_read(const char *path, size_t max_bytes, GError **error);

/* Each adds a member to `object`. A NULL text is null, and one that is not UTF-8 is mended. */
void json_add_text(json_object *object, const char *key, const char *text);
void json_add_integer(json_object *object, const char *key, int64_t number);
void json_add_flag(json_object *object, const char *key, bool flag);
/* A member as text; "" if it, or `object`, is missing or null. */
const char *json_text_of(const json_object *object, const char *key);
/* Likewise 0, and false. */
int64_t json_integer_of(const json_object *object, const char *key);
bool json_flag_of(const json_object *object, const char *key);
