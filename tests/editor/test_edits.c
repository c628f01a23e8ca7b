/* Edits of a show's text and of its tables. */
#include <string.h>

#include "../support/support.h"
#include "editor/conf_edit.h"
#include "editor/sheet.h"

static char *edit(const char *text, const char *edits, GError **error)
{
    g_autoptr(json_object) list = json_tokener_parse(edits);
    return conf_edit("show.conf", text, list, error);
}

TEST(an_edit_touches_only_its_own_place)
{
    static const char *const cases[][3] = {
        {"a = 1; # one\n", "[{'path':['a'],'set':2.5}]", "a = 2.5; # one\n"},
        {"\ufeffa = 1\r\n", "[{'path':['b','c'],'set':true}]",
         "\ufeffa = 1\r\nb = { c = true; };\r\n"},
        {"# a\ra = \"x\"\r  \"y\";", "[{'path':['a'],'set':'\\\"\\\\\\n'}]",
         "# a\ra = \"\\\"\\\\\\n\";"},
        {"g = {\n\tw = 1 # w\n};", "[{'path':['g','W'],'set':2}]",
         "g = {\n\tw = 1; # w\n\tW = 2;\n};"},
        {"g = {\n  a = 1;\n  b = 2;\n};", "[{'path':['g','a'],'set':null}]", "g = {\n  b = 2;\n};"},
        {"l = (1, 2);", "[{'path':['l',1],'set':null}]", "l = (1);"},
        {"l = [1, 2];", "[{'path':['l',1],'set':'x'}]", "l = (1, \"x\");"},
        {"l = { a = 1; };", "[{'path':['l',1],'insert':{}}]", "l = ({ a = 1; }, { });"},
        {"l = { a = 1; };", "[{'path':['l',0,'a'],'set':2}]", "l = { a = 2; };"},
        {"l = (\n  1, # x\n  2 # y\n);", "[{'path':['l'],'set':[3,4,5]}]",
         "l = (\n  3, # x\n  4, # y\n  5\n);"},
        {"l = (\n  1,\n  # two\n  2\n);", "[{'path':['l',1],'insert':9}]",
         "l = (\n  1,\n  9,\n  # two\n  2\n);"},
        {"l = ({ /* k */ }, 2);", "[{'path':['l',0],'move':1}]", "l = (2, { /* k */ });"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *edited = edit(cases[i][0], cases[i][1], NULL);
        assert_string_equal(edited ?: "refused", cases[i][2]);
    }
}

TEST(a_wrong_edit_is_refused)
{
    static const char *const cases[][3] = {
        {"a = ;", "[]", "show.conf:1:"},
        {"a = 1;", "{}", "list of up to"},
        {"a = 1;", "[{'path':[],'set':1}]", "no such place"},
        {"a = 1;", "[{'path':['a','b'],'set':1}]", "no such place"},
        {"a = (1);", "[{'path':['a',3],'insert':1}]", "no such place"},
        {"a = (1);", "[{'path':['a',0],'move':2}]", "no such place"},
        {"a = 1;", "[{'path':['b = 1; c'],'set':1}]", "cannot be a name"},
        {"a = 1;", "[{'path':['a'],'set':[null]}]", "is missing"},
        {"a = 1;", "[{'path':['a']}]", "needs"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(edit(cases[i][0], cases[i][1], &error));
        assert_contains(error->message, cases[i][2]);
    }
}

#define PICK(random, ...)                                                                          \
    ((const char *[]){                                                                             \
        __VA_ARGS__})[g_rand_int_range(random, 0, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))]

static const char *pick_string(GRand *random)
{
    return PICK(random, "", "a b", "# no", "/* x", "\"q\"", "back\\", "\\u1234", "l1\nl2\r\t",
                "é;中,)");
}

static json_object *make_value(GRand *random, int depth)
{
    const int kind = g_rand_int_range(random, 0, depth ? 6 : 3);
    if (kind < 3)
        return kind == 0   ? json_object_new_double(g_rand_int_range(random, -999, 999) / 4.0)
               : kind == 1 ? json_object_new_string(pick_string(random))
                           : json_object_new_boolean(g_rand_boolean(random));
    json_object *const whole = kind == 3 ? json_object_new_array() : json_object_new_object();
    for (int count = g_rand_int_range(random, 0, 4); count > 0; count--) {
        if (kind == 3)
            json_object_array_add(whole, make_value(random, depth - 1));
        else
            json_object_object_add(whole, PICK(random, "a", "A", "b-1", "c_d"),
                                   make_value(random, depth - 1));
    }
    return whole;
}

typedef struct {
    GRand *random;
    GString *text;
    int comments;
} Writing;

static void write_gap(Writing *writing)
{
    const char *const gap =
        PICK(writing->random, "", " ", " ", "\n  ", "\r\n\t", " # @\n", "/*@*/", " // @;)\r\n");
    for (const char *letter = gap; *letter; letter++) {
        if (*letter == '@')
            g_string_append_printf(writing->text, "<%d>", writing->comments++);
        else
            g_string_append_c(writing->text, *letter);
    }
}

static void write_word(Writing *writing, const char *word)
{
    write_gap(writing);
    g_string_append(writing->text, word);
}

static void write_messy(Writing *writing, int depth, bool is_group)
{
    const int count = g_rand_int_range(writing->random, 0, 4);
    for (int i = 0; i < count; i++) {
        if (is_group) {
            write_word(writing, i == 0 ? " a" : i == 1 ? " A" : " k");
            write_word(writing, PICK(writing->random, "=", ":"));
        }
        const int kind = g_rand_int_range(writing->random, 0, depth ? 4 : 1);
        write_word(writing,
                   kind == 0 ? PICK(writing->random, "1", "-2.50", "TRUE", "\"#;\"", "\"a\" \"b\"")
                   : kind == 1 ? "("
                               : "{");
        if (kind) {
            write_messy(writing, depth - 1, kind > 1);
            write_word(writing, kind == 1 ? ")" : "}");
        }
        if (is_group || i < count - 1)
            write_word(writing, is_group ? PICK(writing->random, ";", ";", ",", " ") : ",");
    }
    write_gap(writing);
}

static bool is_whole(json_object *value)
{
    return json_object_is_type(value, json_type_array) ||
           json_object_is_type(value, json_type_object);
}

/* Does to the values what `change` is to do to the text. Returns what was there before. */
static json_object *change_at_random(GRand *random, json_object *whole, json_object *change)
{
    json_object *const path = json_object_object_get(change, "path");
    const bool is_list = json_object_is_type(whole, json_type_array);
    const int length = is_list ? (int)json_object_array_length(whole) : 0;
    const int index = g_rand_int_range(random, 0, length + 1);
    const char *const key = PICK(random, "a", "A", "k", "new");
    json_object *const old =
        is_list ? json_object_array_get_idx(whole, index) : json_object_object_get(whole, key);
    json_object_array_add(path, is_list ? json_object_new_int(index) : json_object_new_string(key));
    if (is_whole(old) && g_rand_int_range(random, 0, 4))
        return change_at_random(random, old, change);

    json_object_get(old);
    const int kind = g_rand_int_range(random, 0, 4);
    json_object *const value = old && kind == 0 ? NULL : make_value(random, 2);
    const bool inserts = is_list && (!old || kind == 1);
    json_object_object_add(change, inserts ? "insert" : "set", value);
    if (!is_list && value) {
        json_object_object_add(whole, key, json_object_get(value));
    } else if (!is_list) {
        json_object_object_del(whole, key);
    } else if (!value) {
        json_object_array_del_idx(whole, index, 1);
    } else {
        for (int i = length; inserts && i > index; i--)
            json_object_array_put_idx(whole, i,
                                      json_object_get(json_object_array_get_idx(whole, i - 1)));
        json_object_array_put_idx(whole, index, json_object_get(value));
    }
    return old;
}

TEST(random_edits_give_the_right_values_and_keep_the_comments)
{
    for (int seed = 0; seed < 1500; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new(NULL);
        Writing writing = {random, text, 0};
        write_messy(&writing, 3, true);
        g_autoptr(json_object) values = conf_values("", text->str, NULL);
        assert_non_null(values);
        bool keeps_all = true;
        for (int step = 0; step < 4; step++) {
            g_autoptr(json_object) edits = json_tokener_parse("[{'path':[]}]");
            g_autoptr(json_object) old =
                change_at_random(random, values, json_object_array_get_idx(edits, 0));
            g_autofree char *edited = conf_edit("", text->str, edits, NULL);
            g_autoptr(json_object) found = edited ? conf_values("", edited, NULL) : NULL;
            /* A comment inside what has gone may go with it. */
            keeps_all =
                keeps_all && !is_whole(old) &&
                !(old && !json_object_object_get(json_object_array_get_idx(edits, 0), "set"));
            bool kept = true;
            for (int i = 0; edited && keeps_all && i < writing.comments; i++) {
                g_autofree char *comment = g_strdup_printf("<%d>", i);
                kept = kept && strstr(edited, comment);
            }
            if (!kept || !json_object_equal(found, values))
                fail_msg("seed %d: %s\nturned\n%s\ninto\n%s", seed,
                         json_object_to_json_string(edits), text->str, edited ?: "nothing");
            g_string_assign(text, edited);
        }
    }
}

TEST(a_table_keeps_the_way_it_was_saved)
{
    static const char *const texts[] = {
        "name,price\n\"Tea, hot\",2\n",
        "\ufeffname;price\r\nTea;2,50\r\nPie;3,10\r\n",
        "name\tnote\nTea\t\"two\nlines\"\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(json_object) sheet = sheet_read("t.csv", texts[i], NULL);
        json_object *const rows = json_object_object_get(sheet, "rows");
        g_autofree char *written = sheet_write(rows, texts[i], NULL);
        assert_int_equal(json_object_array_length(json_object_array_get_idx(rows, 1)), 2);
        assert_string_equal(written, texts[i]);
    }
}

TEST(random_cells_come_back_as_they_were_typed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autoptr(json_object) rows = json_tokener_parse("[['name','note']]");
        for (int i = 0; i < 3; i++) {
            json_object *const row = json_object_new_array();
            json_object_array_add(row, json_object_new_string(PICK(random, "Tea", " x ", "a|b")));
            json_object_array_add(row, json_object_new_string(pick_string(random)));
            json_object_array_add(rows, row);
        }
        g_autofree char *text =
            sheet_write(rows, PICK(random, "", "a;b\r\n1;2\r\n", "a\tb\n1\t2\n"), NULL);
        g_autoptr(json_object) sheet = sheet_read("t.csv", text, NULL);
        if (!json_object_equal(json_object_object_get(sheet, "rows"), rows))
            fail_msg("round %d: %s", round, text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_touches_only_its_own_place),
        cmocka_unit_test(a_wrong_edit_is_refused),
        cmocka_unit_test(random_edits_give_the_right_values_and_keep_the_comments),
        cmocka_unit_test(a_table_keeps_the_way_it_was_saved),
        cmocka_unit_test(random_cells_come_back_as_they_were_typed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
