#include "show/schema.h"

#include "show/keys.h"

static const struct {
    const char *name;
    bool numeric; /* so that the key's min and max are a range */
} types[] = {
    [TAKES_BOOLEAN] = {"boolean", false},
    [TAKES_NUMBER] = {"number", true},
    [TAKES_WHOLE] = {"whole", true},
    [TAKES_RANGE] = {"range", true},
    [TAKES_POINT] = {"point", true},
    [TAKES_VECTOR] = {"vector", true},
    [TAKES_SIZE] = {"size", true},
    [TAKES_BOX] = {"box", false},
    [TAKES_COLOR] = {"color", false},
    [TAKES_WORD] = {"word", false},
    [TAKES_TEXT] = {"text", false},
    [TAKES_DATE] = {"date", false},
    [TAKES_ROWS] = {"rows", false},
    [TAKES_PATH] = {"path", false},
    [TAKES_NAME] = {"name", false},
    [TAKES_WEIGHTED_NAME] = {"weighted_name", false},
    [TAKES_FORMULA] = {"formula", false},
    [TAKES_ACTIONS] = {"actions", false},
    [TAKES_WATCHER] = {"watcher", false},
    [TAKES_VALUE] = {"value", true},
    [TAKES_TIMER] = {"timer", false},
    [TAKES_TRACK] = {"track", true},
    [TAKES_COLOR_TRACK] = {"color_track", false},
    [TAKES_SPRITE] = {"sprite", false},
    [TAKES_GROUP] = {"group", false},
};

static const char *const many_names[] = {
    [JUST_ONE] = NULL,
    [AS_LIST] = "list",
    [BY_LANGUAGE] = "by_language",
    [BY_NAME] = "by_name",
    [LISTS_BY_NAME] = "lists_by_name",
};

/* Left out if NULL. */
static void add_text(json_object *object, const char *name, const char *text)
{
    if (text)
        json_object_object_add(object, name, json_object_new_string(text));
}

static void add_number(json_object *object, const char *name, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.16g", number);
    json_object_object_add(object, name, json_object_new_double_s(number, text));
}

static void add_words(json_object *object, const char *name, const char *const *words,
                      uint64_t chosen)
{
    if (!words || !chosen)
        return;
    json_object *const list = json_object_new_array();
    for (int i = 0; words[i]; i++) {
        if (chosen & BIT(i))
            json_object_array_add(list, json_object_new_string(words[i]));
    }
    json_object_object_add(object, name, list);
}

static json_object *describe_key(const KeyTable *table, const Key *key)
{
    json_object *const object = json_object_new_object();
    add_text(object, "name", key->name);
    add_text(object, "type", types[key->takes].name);
    add_text(object, "many", many_names[key->many]);
    add_text(object, "group", key->table ? key->table->name : NULL);
    add_text(object, "refers", key->refers);
    add_words(object, "words", key->read ? key->words : table->variants, UINT64_MAX);
    add_words(object, "only", table->variants, key->only);
    add_text(object, "unit", key->unit);
    if (types[key->takes].numeric && key->min < key->max) {
        add_number(object, "min", key->min);
        add_number(object, "max", key->max);
    }
    add_text(object, "formula", (const char *[]){NULL, "once", "live"}[key->formula]);
    add_text(object, "default", key->initial);
    add_text(object, "otherwise", key->otherwise);
    json_object_object_add(object, "required", json_object_new_boolean(key->required));
    add_text(object, "help", key->help);
    return object;
}

static json_object *describe_table(const KeyTable *table)
{
    json_object *const object = json_object_new_object();
    json_object *const keys = json_object_new_array();
    add_text(object, "also", table->also ? table->also->name : NULL);
    add_words(object, "variants", table->variants, UINT64_MAX);
    for (int i = 0; i < table->count; i++)
        json_object_array_add(keys, describe_key(table, &table->keys[i]));
    json_object_object_add(object, "keys", keys);
    return object;
}

json_object *schema_describe(void)
{
    json_object *const schema = json_object_new_object();
    json_object *const groups = json_object_new_object();
    for (const KeyTable *const *table = key_tables; *table; table++)
        json_object_object_add(groups, (*table)->name, describe_table(*table));
    add_text(schema, "version", PACKAGE_VERSION);
    add_text(schema, "root", top_keys.name);
    json_object_object_add(schema, "groups", groups);
    return schema;
}
