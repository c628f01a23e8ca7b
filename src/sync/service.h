/*
 * The life of `diorama sync`. One thread takes questions from the socket, and answers at once while
 * the server is known to be out of reach. The other, which may be held up, talks to the server.
 */
#pragma once

#include "sync/member.h"

/* Serves the store in `folder` until SIGTERM or SIGINT. Returns false if it cannot start. */
bool service_run(const char *folder, Member *member, GError **error);
