#include "show/source.h"

#include <libconfig.h>
#include <string.h>

#include "base/strings.h"
#include "show/syntax.h"

typedef struct {
    Arena *arena;
    const char *file;
    Problems *problems;
    const int *next_line;
    bool failed;
} Conversion;

static void convert(Conversion *conversion, const config_setting_t *setting, Node *node);

static bool is_subgroup(const config_setting_t *setting)
{
    const char *name = config_setting_name(setting);
    return name && g_str_has_prefix(name, SYNTAX_SUBGROUP_PREFIX);
}

static int count_items(const config_setting_t *setting)
{
    int count = 0;
    for (int i = 0; i < config_setting_length(setting); i++) {
        const config_setting_t *item = config_setting_get_elem(setting, i);
        count += is_subgroup(item) ? config_setting_length(item) : 1;
    }
    return count;
}

static void convert_items(Conversion *conversion, const config_setting_t *setting, Node *parent,
                          Node *items)
{
    for (int i = 0; i < config_setting_length(setting); i++) {
        const config_setting_t *item = config_setting_get_elem(setting, i);
        if (is_subgroup(item)) {
            convert_items(conversion, item, parent, items);
            continue;
        }
        const char *name = config_setting_name(item);
        Node *node = &items[parent->count++];
        node->key = name ? arena_intern(conversion->arena, name) : parent->key;
        node->origin = (Origin){conversion->file, *conversion->next_line++};
        convert(conversion, item, node);
    }
}

static void convert_string(Conversion *conversion, const char *string, Node *node)
{
    node->type = NODE_STRING;
    node->string = arena_intern(conversion->arena, string);
    if (!conversion->failed && !g_utf8_validate(string, -1, NULL)) {
        problems_add(conversion->problems, node->origin,
                     "the text of \"%s\" is not UTF-8; save the file as UTF-8", node->key);
        conversion->failed = true;
    }
}

static void convert(Conversion *conversion, const config_setting_t *setting, Node *node)
{
    switch (config_setting_type(setting)) {
    case CONFIG_TYPE_STRING:
        convert_string(conversion, config_setting_get_string(setting), node);
        break;
    case CONFIG_TYPE_BOOL:
        node->type = NODE_BOOL;
        node->number = config_setting_get_bool(setting);
        break;
    case CONFIG_TYPE_INT:
        node->type = NODE_NUMBER;
        node->number = config_setting_get_int(setting);
        break;
    case CONFIG_TYPE_FLOAT:
        node->type = NODE_NUMBER;
        node->number = config_setting_get_float(setting);
        break;
    default: {
        Node *items = ARENA_NEW(conversion->arena, Node, count_items(setting));
        node->type = config_setting_is_group(setting) ? NODE_GROUP : NODE_LIST;
        node->items = items;
        convert_items(conversion, setting, node, items);
    }
    }
}

static const char *word_processor_format(const char *bytes, size_t size)
{
    static const char *const formats[][2] = {
        {"{\\rtf", "rich text (RTF)"},
        {"PK\3\4", "a word processor's document or a zip file"},
        {"\xd0\xcf\x11\xe0", "a Word document"},
        {"%PDF", "a PDF"},
        {"<!DOCTYPE html", "a web page"},
        {"<html", "a web page"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const size_t length = strlen(formats[i][0]);
        if (size >= length && g_ascii_strncasecmp(bytes, formats[i][0], length) == 0)
            return formats[i][1];
    }
    return NULL;
}

/* Without a byte order mark, and with LF ending each line. NULL after adding a problem. */
static char *plain_text(const char *file, const char *bytes, size_t size, Problems *problems)
{
    const char *const kind = word_processor_format(bytes, size);
    if (kind) {
        problems_add(problems, (Origin){file, 1},
                     "this is %s; save it as plain text, in UTF-8 (in TextEdit, choose Format > "
                     "Make Plain Text first)",
                     kind);
        return NULL;
    }
    g_autoptr(GString) text = g_string_sized_new(size);
    int line = 1;
    for (size_t i = 0; i < size; i++) {
        if (!bytes[i]) {
            problems_add(problems, (Origin){file, line},
                         "this is not plain text (it has a NUL byte, as UTF-16 does); save the "
                         "file as UTF-8");
            return NULL;
        }
        if (bytes[i] == '\r' && i + 1 < size && bytes[i + 1] == '\n')
            continue;
        const char byte = bytes[i] == '\r' ? '\n' : bytes[i];
        line += byte == '\n';
        g_string_append_c(text, byte);
    }
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, strlen(BYTE_ORDER_MARK));
    return g_string_free(g_steal_pointer(&text), FALSE);
}

const Node *source_parse(Arena *arena, const char *file, const char *bytes, size_t size,
                         Problems *problems)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(int));
    g_autofree char *text = plain_text(file, bytes, size, problems);
    g_autofree char *screened = text ? syntax_screen(file, text, lines, problems) : NULL;
    if (!screened)
        return NULL;

    Conversion conversion = {arena, file, problems, (const int *)lines->data, false};
    Node *root = ARENA_NEW(arena, Node, 1);
    *root = (Node){.key = "", .origin = {file, 1}};
    config_t config;
    config_init(&config);
    if (config_read_string(&config, screened)) {
        convert(&conversion, config_root_setting(&config), root);
    } else {
        problems_add(problems, (Origin){file, 0}, "%s", config_error_text(&config));
        conversion.failed = true;
    }
    config_destroy(&config);
    return conversion.failed ? NULL : root;
}
