#include "map/tiled_xml.h"

#include "base/error.h"
#include "map/tiled_file.h"

typedef enum {
    BECOMES_ITEM,   /* an object in the parent's list `key` */
    BECOMES_MEMBER, /* an object under `key` */
    BECOMES_PARENT, /* its attributes and children are the parent's */
    BECOMES_IMAGE,  /* fields of the parent, under other names */
    BECOMES_CELL,   /* a number in the parent's text */
} Becomes;

typedef struct {
    const char *element;
    const char *parents; /* each between spaces */
    Becomes becomes;
    const char *key, *type, *text_key;
} Rule;

/* Any other element says nothing about how the map looks, and is passed over. */
static const Rule rules[] = {
    {"tile", " data chunk ", BECOMES_CELL, NULL, NULL, NULL},
    {"tileset", " map ", BECOMES_ITEM, "tilesets", NULL, NULL},
    {"tileset", " template ", BECOMES_MEMBER, "tileset", NULL, NULL},
    {"tileoffset", " tileset ", BECOMES_MEMBER, "tileoffset", NULL, NULL},
    {"tile", " tileset ", BECOMES_ITEM, "tiles", NULL, NULL},
    {"animation", " tile ", BECOMES_PARENT, NULL, NULL, NULL},
    {"frame", " animation ", BECOMES_ITEM, "animation", NULL, NULL},
    {"image", " tileset tile imagelayer ", BECOMES_IMAGE, NULL, NULL, NULL},
    {"data", " image ", BECOMES_MEMBER, "embedded", NULL, NULL},
    {"layer", " map group ", BECOMES_ITEM, "layers", "tilelayer", NULL},
    {"objectgroup", " map group ", BECOMES_ITEM, "layers", "objectgroup", NULL},
    {"imagelayer", " map group ", BECOMES_ITEM, "layers", "imagelayer", NULL},
    {"group", " map group ", BECOMES_ITEM, "layers", "group", NULL},
    {"data", " layer ", BECOMES_PARENT, NULL, NULL, "data"},
    {"chunk", " data ", BECOMES_ITEM, "chunks", NULL, "data"},
    {"object", " objectgroup ", BECOMES_ITEM, "objects", NULL, NULL},
    {"object", " template ", BECOMES_MEMBER, "object", NULL, NULL},
    {"text", " object ", BECOMES_MEMBER, "text", NULL, "text"},
};

typedef struct {
    json_object *json; /* NULL in an element that is passed over */
    const char *text_key;
    GString *text;
    char name[16]; /* between spaces */
} Element;

typedef struct {
    json_object *root;
    Element open[TILED_MAX_DEPTH];
    int depth, element_count;
} Parser;

static const Rule *find_rule(const Element *parent, const char *name)
{
    for (size_t i = 0; parent->json && i < G_N_ELEMENTS(rules); i++) {
        if (strcmp(rules[i].element, name) == 0 && strstr(rules[i].parents, parent->name))
            return &rules[i];
    }
    return NULL;
}

static void set_text(json_object *json, const char *key, const char *text)
{
    json_object_object_add(json, key, json_object_new_string(text));
}

static const char *attribute(const char **names, const char **values, const char *name)
{
    for (int i = 0; names[i]; i++) {
        if (strcmp(names[i], name) == 0)
            return values[i];
    }
    return "";
}

static json_object *attach(json_object *parent, const Rule *rule)
{
    if (rule->becomes != BECOMES_ITEM && rule->becomes != BECOMES_MEMBER)
        return parent;
    json_object *child = json_object_new_object();
    if (rule->becomes == BECOMES_MEMBER) {
        json_object_object_add(parent, rule->key, child);
        return child;
    }
    json_object *list = json_object_object_get(parent, rule->key);
    if (!json_object_is_type(list, json_type_array)) {
        list = json_object_new_array();
        json_object_object_add(parent, rule->key, list);
    }
    json_object_array_add(list, child);
    return child;
}

/* GMarkup counts a line as soon as it looks at the newline that ends the one before. */
static int line_of(GMarkupParseContext *context)
{
    int line;
    int column;
    g_markup_parse_context_get_position(context, &line, &column);
    return line - (column == 1 && line > 1);
}

static void start_element(GMarkupParseContext *context, const char *name, const char **names,
                          const char **values, gpointer data, GError **error)
{
    Parser *parser = data;
    if (parser->depth == TILED_MAX_DEPTH || (parser->depth == 0 && parser->root)) {
        error_set(error, parser->depth ? "is nested too deeply" : "goes on after its end");
        return;
    }
    Element *element = &parser->open[parser->depth++];
    *element = (Element){0};
    const Rule root_rule = {.type = name};
    const Rule *rule = parser->root ? find_rule(element - 1, name) : &root_rule;
    /* Only a layer's <data> and <chunk> hold cells, not an embedded image's or the root. */
    if (!rule || (rule->becomes == BECOMES_CELL && !element[-1].text))
        return;
    if (rule->becomes == BECOMES_CELL) {
        const char *gid = attribute(names, values, "gid");
        g_string_append_c(g_string_append(element[-1].text, *gid ? gid : "0"), ',');
        return;
    }
    if (++parser->element_count > TILED_MAX_ELEMENTS) {
        error_set(error, "holds more than the limit of %d elements", TILED_MAX_ELEMENTS);
        return;
    }

    element->json =
        parser->root ? attach(element[-1].json, rule) : (parser->root = json_object_new_object());
    element->text_key = rule->text_key;
    element->text = rule->text_key ? g_string_new(NULL) : NULL;
    g_snprintf(element->name, sizeof(element->name), " %s ", name);
    if (rule->becomes == BECOMES_IMAGE) {
        set_text(element->json, "image", attribute(names, values, "source"));
        set_text(element->json, "transparentcolor", attribute(names, values, "trans"));
        return;
    }
    for (int i = 0; names[i]; i++)
        set_text(element->json, names[i], values[i]);
    if (rule->type)
        set_text(element->json, "type", rule->type);
    json_object_object_add(element->json, TILED_LINE_KEY, json_object_new_int(line_of(context)));
}

static void close_element(Parser *parser)
{
    const Element *element = &parser->open[--parser->depth];
    if (element->text) {
        set_text(element->json, element->text_key, element->text->str);
        g_string_free(element->text, true);
    }
}

static void end_element(G_GNUC_UNUSED GMarkupParseContext *context, G_GNUC_UNUSED const char *name,
                        gpointer data, G_GNUC_UNUSED GError **error)
{
    close_element(data);
}

static void add_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length,
                     gpointer data, G_GNUC_UNUSED GError **error)
{
    const Parser *parser = data;
    if (parser->depth > 0 && parser->open[parser->depth - 1].text)
        g_string_append_len(parser->open[parser->depth - 1].text, text, (gssize)length);
}

json_object *tiled_xml_parse(const char *path, const char *text, GError **error)
{
    static const GMarkupParser callbacks = {start_element, end_element, add_text, NULL, NULL};
    Parser parser = {0};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&callbacks, G_MARKUP_TREAT_CDATA_AS_TEXT, &parser, NULL);
    g_autoptr(GError) cause = NULL;
    if (g_markup_parse_context_parse(context, text, -1, &cause) &&
        g_markup_parse_context_end_parse(context, &cause) && parser.root)
        return parser.root;

    g_autofree char *reason = g_utf8_make_valid(cause ? cause->message : "holds no element", -1);
    /* GMarkup's own messages start with the place again. */
    const char *colon = cause && cause->domain == G_MARKUP_ERROR ? strstr(reason, ": ") : NULL;
    error_set(error, "%s:%d: %s%.300s", path, line_of(context), colon ? "is not valid XML" : "",
              colon ?: reason);
    while (parser.depth > 0)
        close_element(&parser);
    json_object_put(parser.root);
    return NULL;
}
