/*
 * The one table of all that the console serves. A row's role and limits are enforced before its
 * body is read, so a handler checks neither.
 */
#pragma once

#include "console/console.h"

/* Enough for any form. */
#define FORM_BYTES 4096

typedef struct Call Call;

typedef enum {
    BODY_JSON,  /* an object, in Call.json; no body is an empty one */
    BODY_BYTES, /* in Call.body */
    BODY_FILE,  /* never in memory: in the file Call.body_path */
} BodyKind;

typedef struct {
    const char *method;
    const char *path; /* a final * matches anything, which is then Call.rest */
    Role role;        /* the least that may use it */
    int64_t max_body_bytes;
    void (*handle)(Call *call); /* answers with call.h before it returns */
    BodyKind body;
    bool waits; /* so it runs on a thread of its own, and not on the main loop */
} Route;

/* What one file serves. */
typedef struct {
    const Route *routes; /* ends with an empty row */
    /* Each may be NULL. They run before the first call and after the last. */
    bool (*start)(const Console *console, GError **error);
    void (*stop)(void);
} RouteGroup;

/* Ends with NULL. The first row that matches is taken. */
extern const RouteGroup *const route_groups[];

/* With a NULL `method`, any will do. */
const Route *route_find(const char *method, const char *path);
