#include "show/values.h"

#include <string.h>

#include "art/remote.h"
#include "show/read_deferred.h"

bool read_node(Loader *loader G_GNUC_UNUSED, const Node *node, const Key *key G_GNUC_UNUSED,
               void *field)
{
    *(const Node **)field = node;
    return true;
}

bool read_subgroup(Loader *loader, const Node *node, const Key *key, void *field)
{
    return keys_read(loader, node, key->table, field);
}

bool read_name_node(Loader *loader, const Node *node, const Key *key, void *field)
{
    Name name = NULL;
    return read_string(loader, node, key, &name) && read_node(loader, node, key, field);
}

bool read_bool(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    if (node->type != NODE_BOOL)
        return loader_expected(loader, node, "true or false, without quotes");
    *(bool *)field = node->number != 0;
    return true;
}

bool read_string(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    if (node->type != NODE_STRING || !*node->string)
        return loader_expected(loader, node, "some text in quotes");
    *(Name *)field = loader_name(loader, node->string);
    return true;
}

bool read_word(Loader *loader, const Node *node, const Key *key, void *field)
{
    for (int i = 0; node->string && key->words[i]; i++) {
        if (g_ascii_strcasecmp(node->string, key->words[i]) == 0) {
            *(int *)field = i;
            return true;
        }
    }
    Choices choices = {.nearest.typed = node->string};
    for (int i = 0; key->words[i]; i++)
        choices_offer(&choices, key->words[i]);
    g_autofree char *list = choices_list(&choices);
    g_autofree char *found = node_describe(node);
    if (!choices.nearest.best)
        return loader_expected(loader, node, "%s%s", list, node->string ? "" : ", in quotes");
    return loader_fail(loader, node->origin, "\"%s\" must be %s, not %s; did you mean \"%s\"?",
                       node->key, list, found, choices.nearest.best);
}

static bool parse_color(Loader *loader, const char *text, Color *color)
{
    if (!color_parse(text, color))
        return *text != '#' && strlen(text) <= 32 &&
               remote_color_named(text, loader_painter(loader), color);
    if (deferred_in_color(*color) >= 0)
        *color |= DEFERRED_INDEX_BITS + 1;
    return true;
}

bool read_color(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    static const char *const common[] = {
        "aqua",     "beige",       "black",     "blue",   "brown",  "coral",   "crimson",
        "cyan",     "gold",        "gray",      "green",  "indigo", "ivory",   "khaki",
        "lavender", "lime",        "magenta",   "maroon", "navy",   "olive",   "orange",
        "pink",     "purple",      "red",       "salmon", "silver", "skyblue", "teal",
        "tomato",   "transparent", "turquoise", "violet", "white",  "yellow"};
    static const char forms[] = "a colour: \"#rgb\", \"#rrggbb\", \"#rrggbbaa\" or a CSS name";
    if (defers(loader, node)) {
        const int index = defer_color(loader, node);
        *(Color *)field = index < 0 ? COLOR_CLEAR : DEFERRED_COLOR | (Color)index;
        return index >= 0;
    }
    if (node_has_formula(node))
        return loader_expected(loader, node,
                               "a plain colour (to change one, use a \"tint\" in \"animate\")");
    if (node->string && parse_color(loader, node->string, field))
        return true;
    Nearest nearest = {.typed = node->string};
    for (size_t i = 0; node->string && i < G_N_ELEMENTS(common); i++)
        nearest_offer(&nearest, common[i]);
    g_autofree char *marked = g_strconcat("#", node->string, NULL);
    if (color_parse(marked, &(Color){0}))
        nearest.best = marked;
    if (!nearest.best)
        return loader_expected(loader, node, "%s", forms);
    g_autofree char *found = node_describe(node);
    return loader_fail(loader, node->origin, "\"%s\" must be %s, not %s; did you mean \"%s\"?",
                       node->key, forms, found, nearest.best);
}

static bool check_number(Loader *loader, const Node *node, const Key *key, const char *kind,
                         bool whole)
{
    if (node_has_formula(node))
        return loader_expected(loader, node, "%s (it cannot be a formula)", kind);
    if (node->type != NODE_NUMBER)
        return loader_expected(loader, node, "%s%s", kind, node->string ? ", without quotes" : "");
    if (node->number > key->max)
        return loader_expected(loader, node, "%s from %.16g up to the limit of %.16g", kind,
                               key->min, key->max);
    if (node->number < key->min || (whole && node->number != trunc(node->number)))
        return loader_expected(loader, node, "%s from %.16g to %.16g", kind, key->min, key->max);
    return true;
}

bool read_double(Loader *loader, const Node *node, const Key *key, void *field)
{
    if (defers(loader, node))
        return (*(double *)field = deferred_count(defer_number(loader, node, key->min, key->max))) <
               0;
    if (!check_number(loader, node, key, "a number", false))
        return false;
    *(double *)field = node->number;
    return true;
}

bool read_float(Loader *loader, const Node *node, const Key *key, void *field)
{
    if (defers(loader, node)) {
        const int index = defer_number(loader, node, key->min, key->max);
        *(float *)field = index < 0 ? 0 : deferred_float(index);
        return index >= 0;
    }
    if (!check_number(loader, node, key, "a number", false))
        return false;
    *(float *)field = (float)node->number;
    return true;
}

bool read_int64(Loader *loader, const Node *node, const Key *key, void *field)
{
    if (defers(loader, node))
        return (*(int64_t *)field =
                    deferred_count(defer_number(loader, node, key->min, key->max))) < 0;
    if (!check_number(loader, node, key, "a whole number", true))
        return false;
    *(int64_t *)field = (int64_t)node->number;
    return true;
}

bool read_int(Loader *loader, const Node *node, const Key *key, void *field)
{
    int64_t number;
    if (!read_int64(loader, node, key, &number))
        return false;
    *(int *)field = (int)number;
    return true;
}

bool read_seconds(Loader *loader, const Node *node, const Key *key, void *field)
{
    if (defers(loader, node)) {
        const int index = defer_number(loader, node, key->min, key->max ?: LIMIT_SECONDS);
        *(int64_t *)field = index < 0 ? USEC_NEVER : DEFERRED_USEC + index;
        return index >= 0;
    }
    if (node->type == NODE_NUMBER && key->min > 0 && node->number < key->min)
        return loader_expected(loader, node, "at least %g seconds (the limit is %g ms)", key->min,
                               key->min * 1000);
    if (!check_number(loader, node, &(Key){.min = key->min, .max = key->max ?: LIMIT_SECONDS},
                      "a number of seconds", false))
        return false;
    *(int64_t *)field = usec_from_seconds(node->number);
    return true;
}

bool read_floats(Loader *loader, const Node *node, const Key *key, const char *shape,
                 float *numbers, int count)
{
    if (node_length(node) != count)
        return loader_expected(loader, node, "%s", shape);
    for (int i = 0; i < count; i++) {
        if (!read_float(loader, node_item(node, i), key, &numbers[i]))
            return false;
    }
    return true;
}

/* One number stands for both. */
static bool read_one_or_two(Loader *loader, const Node *node, const Key *key, const char *shape,
                            float pair[2])
{
    const int count = node->type == NODE_NUMBER || node_has_formula(node) ? 1 : 2;
    if (!read_floats(loader, node, key, shape, pair, count))
        return false;
    pair[1] = pair[count - 1];
    return true;
}

bool read_range(Loader *loader, const Node *node, const Key *key, void *field)
{
    float ends[2] = {0};
    if (!read_one_or_two(loader, node, key, "a number or a range, (low, high)", ends))
        return false;
    if (ends[0] > ends[1])
        return loader_fail(loader, node->origin,
                           "the range of \"%s\" must be (low, high); write (%g, %g)", node->key,
                           ends[1], ends[0]);
    *(Range *)field = (Range){ends[0], ends[1]};
    return true;
}

bool read_point(Loader *loader, const Node *node, const Key *key, void *field)
{
    float xy[2] = {0};
    if (!read_floats(loader, node, key, "two numbers, (x, y)", xy, 2))
        return false;
    *(Point *)field = (Point){xy[0], xy[1]};
    return true;
}

bool read_extent(Loader *loader, const Node *node, const Key *key, void *field)
{
    float sides[2] = {0};
    if (!read_one_or_two(loader, node, key, "two numbers, (width, height)", sides))
        return false;
    *(Extent *)field = (Extent){sides[0], sides[1]};
    return true;
}

bool read_size(Loader *loader, const Node *node, const Key *key, void *field)
{
    Extent extent;
    Size size;
    if (!read_extent(loader, node, key, &extent) ||
        !read_int(loader, node_item(node, 0), key, &size.width) ||
        !read_int(loader, node_item(node, node_length(node) - 1), key, &size.height))
        return false;
    *(Size *)field = size;
    return true;
}

bool read_box(Loader *loader, const Node *node, const Key *key, void *field)
{
    float box[4] = {0};
    if (node_length(node) != 4)
        return loader_expected(loader, node, "four numbers, (x, y, width, height)");
    for (int i = 0; i < 4; i++) {
        const Node *const item = node_item(node, i);
        const double least = i >= 2 && defers(loader, item) ? key->min : -LIMIT_DISTANCE;
        if (!read_float(loader, item, &(Key){.min = least, .max = LIMIT_DISTANCE}, &box[i]))
            return false;
    }
    if (box[2] < key->min || box[3] < key->min)
        return loader_fail(loader, node->origin,
                           "the width and height of \"%s\" must be %g or more, not %g and %g",
                           node->key, key->min, box[2], box[3]);
    *(Box *)field = (Box){box[0], box[1], box[2], box[3]};
    return true;
}

bool read_strings(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    const int count = node_length(node);
    const char **strings = ARENA_NEW(loader->scratch, const char *, count + 1);
    for (int i = 0; i < MAX(count, 1); i++) {
        const Node *item = count ? node_item(node, i) : node;
        if (item->type != NODE_STRING) {
            loader_expected(loader, item, "text in quotes, or a list of such");
            return false;
        }
        strings[i] = item->string;
    }
    *(const char ***)field = strings;
    return true;
}

bool read_rows(Loader *loader, const Node *node, const Key *key, void *field)
{
    const char **rows;
    if (!read_strings(loader, node, key, &rows))
        return false;
    const size_t width = strlen(rows[0]);
    for (int i = 0; rows[i]; i++) {
        const Node *row = node_item(node, i);
        if (!*rows[i] || !g_str_is_ascii(rows[i]) || strchr(rows[i], '\n'))
            return loader_expected(loader, row, "a list of rows of letters from a to z");
        if (strlen(rows[i]) != width)
            return loader_fail(loader, row->origin,
                               "row %d of \"%s\" is %zu long, but the first is %zu; make all "
                               "rows one length, with commas between them",
                               i + 1, node->key, strlen(rows[i]), width);
    }
    *(const char ***)field = rows;
    return true;
}

int read_letter(Loader *loader, const Node *member)
{
    if (!member->key[1])
        return (unsigned char)member->key[0];
    return loader_fail(loader, member->origin, "\"%s\" must be a single letter, like \"%c\"",
                       member->key, member->key[0]);
}

bool check_letters(Loader *loader, const Node *rows, const Node *legend, const char *legend_name)
{
    bool known[128] = {['.'] = true, [' '] = true};
    bool valid = true;
    for (int i = 0; legend && legend->type == NODE_GROUP && i < legend->count; i++)
        known[(int)legend->items[i].key[0]] = true;
    for (int i = 0; i < node_length(rows); i++) {
        const Node *row = node_item(rows, i);
        for (const char *letter = row->string; *letter; letter++) {
            if (!known[(int)*letter])
                valid = loader_fail(
                    loader, row->origin,
                    "the letter \"%c\" of \"%s\" is not in \"%s\"; %s, or write . for nothing",
                    *letter, rows->key, legend_name,
                    g_ascii_isalpha(*letter) ? "add it there" : "use letters from a to z");
            known[(int)*letter] = true;
        }
    }
    return valid;
}

bool read_scene_name(Loader *loader, const Node *node, const Key *key, void *field)
{
    Name name = NULL;
    if (!read_string(loader, node, key, &name))
        return false;
    *(int *)field = catalog_require(loader, &loader->scenes, name, node->origin);
    return *(int *)field >= 0;
}
