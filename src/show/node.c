#include "show/node.h"

#include <string.h>

#define EXCERPT_CHARACTERS 60

const Node *node_single(const Node *node)
{
    while (node->type == NODE_LIST && node->count == 1)
        node = &node->items[0];
    return node;
}

bool node_is_empty(const Node *node)
{
    return node->type == NODE_LIST && node->count == 0;
}

const Node *node_get(const Node *group, const char *key)
{
    for (int i = 0; group->type == NODE_GROUP && i < group->count; i++) {
        if (g_ascii_strcasecmp(group->items[i].key, key) == 0)
            return node_single(&group->items[i]);
    }
    return NULL;
}

int node_length(const Node *node)
{
    return node->type == NODE_LIST ? node->count : 1;
}

const Node *node_item(const Node *node, int index)
{
    return node->type == NODE_LIST ? node_single(&node->items[index]) : node;
}

static bool is_one_row(const Node *node)
{
    return node->type != NODE_LIST || (node->count > 0 && node->items[0].type != NODE_LIST);
}

int node_row_count(const Node *node)
{
    return is_one_row(node) ? 1 : node->count;
}

const Node *node_row(const Node *node, int index)
{
    return is_one_row(node) ? node : node_item(node, index);
}

char *quote_excerpt(const char *text)
{
    const char *end = text;
    for (int i = 0; i < EXCERPT_CHARACTERS && *end; i++)
        end = g_utf8_find_next_char(end, NULL);
    return g_strdup_printf("\"%.*s%s\"", (int)(end - text), text, *end ? "..." : "");
}

char *node_describe(const Node *node)
{
    switch (node->type) {
    case NODE_GROUP:
        return g_strdup("a group { ... }");
    case NODE_LIST:
        return node->count ? g_strdup_printf("a list of %d", node->count) : g_strdup("()");
    case NODE_STRING:
        return quote_excerpt(node->string);
    case NODE_NUMBER:
        return g_strdup_printf("%.15g", node->number);
    default:
        return g_strdup(node->number ? "true" : "false");
    }
}
