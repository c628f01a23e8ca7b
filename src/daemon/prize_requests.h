/* What each `prizes` request does to the store. Its answers are those of docs/console-api.md. */
#pragma once

#include <json.h>

#include "show/show.h"
#include "store/calendar.h"
#include "store/store.h"

typedef struct {
    Store *store;
    const char *state_dir;
    Show *show; /* may be NULL */
    Moment now;
    json_object *arguments;
    int file_fd; /* that came with it, to read or to fill; or -1 */
    json_object *answer;
} PrizeRequest;

typedef struct {
    const char *name;
    bool (*answer)(const PrizeRequest *request, GError **error);
    bool is_slow, takes_file, reads_show;
} PrizeRequestKind;

/* NULL if there is none of that name. */
const PrizeRequestKind *prize_request_kind(const char *name);
