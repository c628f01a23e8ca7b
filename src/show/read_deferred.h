/* Makes the tags of show/deferred.h. */
#pragma once

#include "show/formulas.h"

/* Whether the node is a formula, and the key that is being read takes one. */
bool defers(const Loader *loader, const Node *node);

/* Each returns an index in Show.deferred, or -1 after reporting a mistake. */
int defer_number(Loader *loader, const Node *node, double min, double max);
int defer_color(Loader *loader, const Node *node);

/* These take a plain number or a tag. */
float deferred_multiply(Loader *loader, float number, float factor);
int64_t deferred_interval_usec(Loader *loader, double rate);
