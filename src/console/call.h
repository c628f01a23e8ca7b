/* One request and its answer, as a route's handler sees them. */
#pragma once

#include <libsoup/soup.h>

#include "base/json_text.h"
#include "console/route.h"

#define STATUS_TOO_MANY_REQUESTS 429

struct Call {
    const Console *console;
    const Route *route;
    SoupServerMessage *message; /* a route that waits may only read its request's headers */
    Person person;
    char *token;      /* from the cookie; may be NULL */
    char *address;    /* of the client */
    const char *host; /* as the client wrote it, with any port */
    char *rest;       /* of the path, decoded; it may hold anything, such as ".." */
    GHashTable *query;

    json_object *json;
    GByteArray *body;
    char *body_path; /* in the state folder; removed afterwards, unless it has been renamed */
    int body_fd;
    int64_t body_bytes;

    /* The answer. A handler that sets no status has answered through `message` itself. */
    unsigned status;
    SoupMessageHeaders *headers;
    GBytes *content;
    int content_fd;
};

Call *call_new(const Console *console, SoupServerMessage *message);
void call_free(Call *call);

/* A text from the JSON body, or else from the query. "" if there is none. */
const char *call_text(const Call *call, const char *name);
/* The same for a whole number. On false it has failed the call. */
bool call_integer(Call *call, const char *name, int64_t min, int64_t max, int64_t *number);
/* Whether that is "true". */
bool call_flag(const Call *call, const char *name);

/* Each of these is the answer. Takes `answer`; NULL is {}. */
void call_answer(Call *call, json_object *answer);
void call_answer_with(Call *call, unsigned status, json_object *answer);
/* {"error": "..."}, in words for the person at the page. */
void call_fail(Call *call, unsigned status, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Takes `content`. */
void call_send(Call *call, const char *type, GBytes *content);
/* Takes `fd`, a regular file, and sends all of it a piece at a time. */
void call_send_file(Call *call, const char *type, int fd);

/* Has the browser save the answer. */
void call_name_download(Call *call, const char *file_name);
/* An empty file with no name, in the state folder. On -1 it has failed the call. */
int call_scratch_file(Call *call);

/* Copies the answer to the message. On the main loop. */
void call_deliver(Call *call);
