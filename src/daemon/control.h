/*
 * Serves the control socket. Nothing here blocks, and each turn of the loop does a bounded piece
 * of work for one client, so that no client can delay a frame.
 */
#pragma once

#include <systemd/sd-event.h>

#include "daemon/request.h"

typedef struct Control Control;
typedef struct Client Client;

/* Must answer the client, now or (holding a reference) later. */
typedef void RequestHandler(void *data, Client *client, const Request *request);

Control *control_new(sd_event *loop, RequestHandler *handler, void *data);
void control_free(Control *control);

/* Accepts clients on a listening socket, which the caller may close. */
bool control_listen(Control *control, int fd, GError **error);
/* Takes a connected, non-blocking socket. */
void control_add_client(Control *control, int fd);

bool control_has_subscribers(const Control *control);
/* A subscriber that falls too far behind is cut off. */
void control_publish(Control *control, const char *line);

/* A reference outlives the connection, and the Control; answering then does nothing. */
Client *client_ref(Client *client);
void client_unref(Client *client);
bool client_is_connected(const Client *client);

/* Each of these is the one answer. `message` and `payload` may be NULL; `answer` is taken. */
void client_succeed(Client *client, const char *message);
void client_fail(Client *client, const char *error);
void client_answer(Client *client, json_object *answer, GBytes *payload);
void client_subscribe(Client *client);

/* An array that holds references. */
GPtrArray *clients_new(void);
