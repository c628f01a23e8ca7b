/* Gives slots and tracking ids to the anonymous contacts of multi-touch protocol A. */
#pragma once

#include <stdbool.h>

#include "input/kernel_event.h"

typedef struct ProtocolA ProtocolA;

ProtocolA *protocol_a_new(void);
void protocol_a_free(ProtocolA *converter);

/* After each put, get protocol B's events until there are none. They carry no time. */
void protocol_a_put(ProtocolA *converter, KernelEvent event);
bool protocol_a_get(ProtocolA *converter, KernelEvent *event);
