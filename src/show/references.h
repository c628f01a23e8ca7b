/* Counters, layers and their states, which may be named before they are defined. */
#pragma once

#include "show/loader.h"

typedef struct {
    Origin origin;
    int counter;       /* an index, or -1 for a layer */
    int scene;         /* where the layer must be; -1 for anywhere */
    Name layer, state; /* state may be NULL */
} Reference;

/* Each of these reports a mistake if it returns false. */
bool counter_check_name(Loader *loader, const char *name, Origin origin);
bool counter_refuse_unknown(Loader *loader, const char *name, Origin origin);

/* Each returns the counter's index, or -1 after reporting that this cannot be a counter's name. */
int counter_define(Loader *loader, const char *name, const Node *where);
int counter_refer(Loader *loader, const char *name, const Node *where);
/* Valid while loading. */
Counter *counter_get(const Loader *loader, int index);

void layer_refer(Loader *loader, Name layer, Name state, const Node *where);

/* Once every scene has been read. */
void references_check(Loader *loader);
