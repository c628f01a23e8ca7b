/* What a configuration file says, as a tree. Every number is a double, so 3 and 3.0 are one. */
#pragma once

#include <stdbool.h>

#include "show/problems.h"

typedef enum {
    NODE_GROUP,
    NODE_LIST,
    NODE_STRING,
    NODE_NUMBER,
    NODE_BOOL,
} NodeType;

typedef struct Node {
    NodeType type;
    int count;       /* of items */
    const char *key; /* an item of a list has its list's */
    Origin origin;
    const struct Node *items;
    const char *string; /* valid UTF-8 */
    double number;      /* finite; 0 or 1 for a bool */
} Node;

/* What is inside a list of one, as the two mean the same. */
const Node *node_single(const Node *node);
/* Whether it is `()`. */
bool node_is_empty(const Node *node);
/* A group's value for a key in any letter case, or NULL. */
const Node *node_get(const Node *group, const char *key);

/* These take what is not a list for a list of one. */
int node_length(const Node *node);
const Node *node_item(const Node *node, int index);

/* These read a list of lists, and take `(1, 2)` for `((1, 2))`. */
int node_row_count(const Node *node);
const Node *node_row(const Node *node, int index);

/* A few words for a message: the value itself, or "a list of 3". */
char *node_describe(const Node *node);
/* The start of a text, in quotes. */
char *quote_excerpt(const char *text);
