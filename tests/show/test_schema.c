/* `diorama schema` describes every key, and the reference's tables say just what it does. */
#include <json.h>
#include <stdbool.h>

#include "../support/support.h"
#include "show/bounds.h"

/* With --write, as `make reference` gives, the reference is put right rather than checked. */
static bool rewrite;
static json_object *groups;

static const char *text_of(json_object *object, const char *name)
{
    return json_object_get_string(json_object_object_get(object, name));
}

#define FOR_EACH_ITEM(item, array)                                                                 \
    for (size_t item##_index = 0; item##_index < json_object_array_length(array); item##_index++)  \
        for (json_object *item = json_object_array_get_idx(array, item##_index); item; item = NULL)

static void append_words(GString *row, json_object *words, const char *last_joint)
{
    const size_t count = json_object_array_length(words);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(row, "%s`%s`",
                               i == 0          ? ""
                               : i + 1 < count ? ", "
                                               : last_joint,
                               json_object_get_string(json_object_array_get_idx(words, i)));
}

static const char *say_type(const char *type)
{
    static const char *const phrases[][2] = {
        {"boolean", "true or false"},
        {"whole", "whole number"},
        {"vector", "`(x, y)`, each a range"},
        {"color", "colour"},
        {"date", "`\"YYYY-MM-DD\"`"},
        {"rows", "rows of letters, all one length"},
        {"weighted_name", "name or `(name, weight)`"},
        {"timer", "`(seconds, actions)`"},
        {"watcher", "`(\"{TEST}\", actions)`"},
        {"value", "number or text"},
        {"formula", "live formula"},
        {"color_track", "track of colours"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
        if (g_str_equal(type, phrases[i][0]))
            return phrases[i][1];
    }
    return type;
}

/* The limits that every distance and time has are given once, above the tables. */
static void append_range(GString *row, json_object *key)
{
    const double min = json_object_get_double(json_object_object_get(key, "min"));
    const double max = json_object_get_double(json_object_object_get(key, "max"));
    const bool bounded = min < max && min > -LIMIT_DISTANCE;
    if (bounded && max >= LIMIT_DISTANCE)
        g_string_append_printf(row, ", from %g", min);
    else if (bounded)
        g_string_append_printf(row, ", %.10g to %.10g", min, max);
    if (text_of(key, "unit"))
        g_string_append_printf(row, "%s %s", bounded ? "" : ",", text_of(key, "unit"));
}

static void append_value(GString *row, json_object *key)
{
    const char *const many = text_of(key, "many") ?: "";
    const char *const refers = text_of(key, "refers");
    if (g_str_has_prefix(many, "list"))
        g_string_append(row, "list: ");
    if (text_of(key, "words"))
        append_words(row, json_object_object_get(key, "words"), " or ");
    else if (text_of(key, "group"))
        g_string_append_printf(row, "%s group", text_of(key, "group"));
    else if (refers && g_str_equal(text_of(key, "type"), "name"))
        g_string_append_printf(row, "%s's name", refers);
    else
        g_string_append(row, say_type(text_of(key, "type")));
    append_range(row, key);
    if (g_str_has_suffix(many, "by_name"))
        g_string_append_printf(row, ", by %s", refers ?: "name");
    else if (g_str_equal(many, "by_language"))
        g_string_append(row, ", or a list by language");
    if (text_of(key, "formula"))
        g_string_append(row, g_str_equal(text_of(key, "formula"), "live") ? "; live formula"
                                                                          : "; formula");
}

static void append_row(GString *table, json_object *key, bool say_variants)
{
    g_string_append_printf(table, "| `%s` | ", text_of(key, "name"));
    append_value(table, key);
    if (text_of(key, "default"))
        g_string_append_printf(table, " | `%s` | ", text_of(key, "default"));
    else if (json_object_get_boolean(json_object_object_get(key, "required")))
        g_string_append(table, " | required | ");
    else
        g_string_append_printf(table, " | %s | ", text_of(key, "otherwise") ?: "none");
    g_string_append(table, text_of(key, "help"));
    if (say_variants && text_of(key, "only")) {
        g_string_append(table, " (for ");
        append_words(table, json_object_object_get(key, "only"), " and ");
        g_string_append(table, ")");
    }
    g_string_append(table, " |\n");
}

/* A key of one variant alone goes in that variant's table, if the page has one. */
static char *marker_for(const char *page, const char *group, json_object *key)
{
    json_object *const only = json_object_object_get(key, "only");
    if (only && json_object_array_length(only) == 1) {
        g_autofree char *marker =
            g_strdup_printf("<!-- keys: %s %s -->", group,
                            json_object_get_string(json_object_array_get_idx(only, 0)));
        if (strstr(page, marker))
            return g_steal_pointer(&marker);
    }
    return g_strdup_printf("<!-- keys: %s -->", group);
}

static gboolean write_table(const GMatchInfo *match, GString *page, void *data G_GNUC_UNUSED)
{
    g_autofree char *marker = g_match_info_fetch(match, 1);
    g_autofree char *group = g_match_info_fetch(match, 2);
    g_autofree char *variant = g_match_info_fetch(match, 3);
    g_string_append_printf(page, "%s\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n",
                           marker);
    assert_non_null(json_object_object_get(groups, group));
    FOR_EACH_ITEM (key, json_object_object_get(json_object_object_get(groups, group), "keys")) {
        g_autofree char *home = marker_for(g_match_info_get_string(match), group, key);
        if (g_str_equal(home, marker))
            append_row(page, key, !variant || !*variant);
    }
    return FALSE;
}

TEST(every_key_has_help_and_a_place_in_the_reference)
{
    g_autofree char *page = NULL;
    assert_true(g_file_get_contents(source_path("docs/reference.md"), &page, NULL, NULL));
    json_object_object_foreach(groups, name, group)
    {
        FOR_EACH_ITEM (key, json_object_object_get(group, "keys")) {
            g_autofree char *marker = marker_for(page, name, key);
            if (!text_of(key, "help") || !strstr(page, marker))
                fail_msg("\"%s\" needs ABOUT(), and docs/reference.md the line %s",
                         text_of(key, "name"), marker);
            if (text_of(key, "group"))
                assert_non_null(json_object_object_get(groups, text_of(key, "group")));
        }
    }
}

TEST(the_reference_matches_the_schema)
{
    const char *const path = source_path("docs/reference.md");
    g_autofree char *page = NULL;
    assert_true(g_file_get_contents(path, &page, NULL, NULL));
    g_autoptr(GRegex) tables =
        g_regex_new("(<!-- keys: (\\w+) ?(\\w*) -->)\n(?:\n(?:\\|.*\n)+)?", 0, 0, NULL);
    g_autofree char *right = g_regex_replace_eval(tables, page, -1, 0, 0, write_table, NULL, NULL);
    if (rewrite)
        assert_true(g_file_set_contents(path, right, -1, NULL));
    else if (!g_str_equal(page, right))
        fail_msg("the tables of docs/reference.md are out of date; run `make reference`");
}

TEST(a_key_gives_its_type_unit_range_and_default)
{
    json_object *const layer = json_object_object_get(groups, "layer");
    g_autoptr(GString) counts = g_string_new(NULL);
    FOR_EACH_ITEM (key, json_object_object_get(layer, "keys")) {
        if (g_str_equal(text_of(key, "name"), "count"))
            g_string_append_printf(counts, "%s %s;", text_of(key, "only"),
                                   text_of(key, "default") ?: text_of(key, "otherwise"));
        if (g_str_equal(text_of(key, "name"), "interval"))
            g_string_append_printf(counts, "%s %s %s %s;", text_of(key, "type"),
                                   text_of(key, "min"), text_of(key, "max"), text_of(key, "unit"));
    }
    assert_string_equal(counts->str, "[ \"place\" ] 1;[ \"crowd\" ] 50;[ \"rain\" ] no cap;"
                                     "number 0.01 1000000 seconds;");
    assert_string_equal(text_of(layer, "also"), "actor");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_has_help_and_a_place_in_the_reference),
        cmocka_unit_test(the_reference_matches_the_schema),
        cmocka_unit_test(a_key_gives_its_type_unit_range_and_default),
    };
    rewrite = argc > 1 && g_str_equal(argv[1], "--write");
    json_object *const schema = json_tokener_parse(RUN_DIORAMA("schema").out);
    groups = json_object_object_get(schema, "groups");
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    json_object_put(schema);
    return failures;
}
