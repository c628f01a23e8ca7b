/* Says what is wrong with a kiosk, and what to do, to somebody who has no shell. */
#pragma once

#include <json.h>

/* The `problems` of docs/console-api.md. `prizes` is the store's list of them, and may be NULL. */
json_object *advice_list(json_object *status, json_object *prizes);
