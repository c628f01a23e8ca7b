/* What goes over a helper's socket: a header, a GVariant, and then any bulk data. */
#pragma once

#include "base/helper.h"

typedef struct {
    char name[16]; /* of the request; in a reply, WIRE_REFUSAL or nothing */
    char type[64]; /* of the value */
    int megabytes, seconds;
    uint32_t value_size, data_size;
} WireHeader;

/* The value is then the error's message, as a bytestring. */
#define WIRE_REFUSAL "refusal"

/* Fills in the type and sizes, and spoils the data. On failure errno is EAGAIN if time ran out. */
bool wire_send(int fd, WireHeader header, const HelperReply *message);
/* Finish `message` even on failure. */
bool wire_receive(int fd, WireHeader *header, HelperReply *message);
