/*
 * What `diorama ctl` and the daemon say to each other. A client sends one line, such as
 * "tap 100 200", and gets one line of JSON. That has `error` if the request failed, and otherwise
 * may have a `message`, a `status`, or a `width` and `height` that are followed by so many
 * pixels. After the answer to "events" come the events, one a line. A request may come
 * with a file, which "prizes" reads or fills.
 */
#pragma once

#include <json.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/geometry.h"

#define DEFAULT_SOCKET "/run/diorama/control"
#define MAX_REQUEST_BYTES 4096

typedef enum {
    REQUEST_STATUS,
    REQUEST_METRICS,
    REQUEST_RELOAD,
    REQUEST_SCREENSHOT,
    REQUEST_SEND,
    REQUEST_TAP,
    REQUEST_LINE,
    REQUEST_EVENTS,
    REQUEST_CALIBRATE,
    REQUEST_TRUST_CLOCK,
    REQUEST_SCENES,
    REQUEST_VOLUME,
    REQUEST_SHOW_LINK,
    REQUEST_PRIZES,
} RequestKind;

typedef struct {
    RequestKind kind;
    const char *text; /* what follows the verb; points into the request */
    Point at;         /* to tap */
    bool on_screen;   /* `at` is in percent of the upright screen, and not in stage pixels */
    int percent;      /* of the volume */
    int file_fd;      /* a regular file that came with it, open until its handler returns; or -1 */
} Request;

/* How that file travels. */
typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} FileMessage;

bool request_kind_parse(const char *word, RequestKind *kind, GError **error);
/* `line` has no newline, and is cut up. */
bool request_parse(char *line, Request *request, GError **error);

bool socket_address(const char *path, struct sockaddr_un *address, GError **error);

/* On one line, and valid until `object` changes or goes. */
const char *json_line(json_object *object);
