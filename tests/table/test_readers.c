/* CSV, JSON and folders, as people really save them. */
#include "tables.h"

#include <json.h>
#include <math.h>
#include <string.h>

#include "base/limits.h"
#include "base/random.h"
#include "table/source.h"

#define REFUSAL(name, literal) tables_refusal(name, literal, sizeof(literal) - 1)

TEST(every_way_of_saving_gives_the_same_rows)
{
    static const char *const files[] = {
        "name,price\nTea,2.5\nCake,3\n",
        "name,price\nTea,2.5\nCake,3",
        "\ufeffname,price\r\nTea,2.5\r\nCake,3\r\n",
        "name,price\rTea,2.5\rCake,3\r",
        "name,price\r\r\nTea,2.5\r\r\nCake,3\r\r\n",
        "name;price\nTea;2,5\nCake;3\n",
        "name;price\nTea;2.5\nCake;3\n",
        "name\tprice\nTea\t2,50 €\nCake\t3 €\n",
        "name,price\nTea,\"2,50\"\nCake,3\n",
        "sep=|\nname|price\nTea|2.5\nCake|3\n",
        "\"NAME \", \"Price (£)\"\n \" Tea\" , £2.50\nCake , £3.00 \n",
        "price,name,\n2.5,Tea,\n\n   \n3,Cake,\n,,\n,,\n",
        "Today's menu\n\nname,price\nTea,2.5\nCake,3\n",
        "Menu, week 12;\n;\nname;price\nTea;2,5\nCake;3\n",
        "# Exported: Jan 4, 2027\n# Till 2\nname,size,price\nTea,,2.5\nCake,,3\n",
        "Exported,2027-01-04,,\nname,size,price,notes\nTea,s,2.5,hot\nCake,l,3,\n",
        "Details,,Values\nname,size,price\nTea,s,2.5\nCake,l,3\n",
        ",,\n,name,price\n,Tea,2.5\n,Cake,3\n",
        ",name,price\n0,Tea,2.5\n1,Cake,3\n",
        "name,price,,\nTea,2.5,,ask Sam\nCake,3,,\n,,,checked\n",
        "name,price,notes\nTea,2.5\nCake,3\n",
        "name,price\nTea,2.5\nCake,3\nTotal,5.5\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(Table) table = tables_parse("menu.csv", files[i]);
        if (strcmp(tables_spell(table, "name"), "Tea;Cake") != 0 ||
            value_double(*tables_cell(table, 0, "price")) != 2.5 ||
            value_double(*tables_cell(table, 1, "price")) != 3)
            fail_msg("%s\nreads as %s", files[i], tables_spell(table, "name price"));
    }
}

TEST(cells_keep_their_text)
{
    g_autoptr(Table) table = tables_parse("a.csv", "code,note\n"
                                                   "007,\"two\r\nlines, \"\"quoted\"\"\"\n"
                                                   "{x},12\" pizza\n"
                                                   "Total,cafe\u0301\n");
    assert_string_equal(tables_spell(table, "code note"),
                        "007|two\nlines, \"quoted\";{x}|12\" pizza;Total|caf\u00e9");
    assert_int_equal(tables_cell(table, 0, "code")->whole, 7);
    assert_int_equal(table->lines[1], 4);
}

TEST(one_column_is_a_table_too)
{
    g_autoptr(Table) plain = tables_parse("a.csv", "line\n\"Fish, chips\"\n\nTea\n");
    g_autoptr(Table) titled = tables_parse("a.csv", "News\n\nline\nOpen late\nClosed; sorry\n");
    assert_string_equal(tables_spell(plain, "line"), "Fish, chips;Tea");
    assert_string_equal(tables_spell(titled, "line"), "Open late;Closed; sorry");
}

TEST(numbers_read_as_their_writer_meant)
{
    static const struct {
        const char *rows; /* under a header; the first cell is judged */
        double number;    /* NAN: only a text */
    } cases[] = {
        {"a,b\n\"1,234\",x", 1234},
        {"a,b\n1.234,x", 1.234},
        {"a;b\n1,234;x", 1.234},
        {"a;b\n1.234;x", 1234},
        {"a;b\n1.234;2.5", 1.234},
        {"a;b\n0.125;x", 0.125},
        {"a\tb\n1,234\tx", NAN},
        {"a\tb\n1,234\t2,5", 1.234},
        {"a;b\n1.234.567,5;x", 1234567.5},
        {"a,b\n\"1,234.5\",x", 1234.5},
        {"a;b\n1\u00a0234,5 €;x", 1234.5},
        {"a;b\n1'234.50;x", 1234.5},
        {"a,b\n($3.50),x", -3.5},
        {"a,b\n3.5-,x", -3.5},
        {"a,b\n\u22123,x", -3},
        {"a,b\n-£3,x", -3},
        {"a,b\n1.5E+3,x", 1500},
        {"a,b\n１．５,x", 1.5},
        {"a,b\n.5,x", 0.5},
        {"a,b\nTRUE,x", 1},
        {"a,b\nno,x", 0},
        {"a,b\n2027-01-04,x", NAN},
        {"a,b\n4.1.2027,x", NAN},
        {"a,b\n020 7946 0000,x", NAN},
        {"a,b\n1e999,x", NAN},
        {"a,b\nNaN,x", NAN},
        {"a,b\n-,x", NAN},
        {"a,b\n12 kg,x", NAN},
        {"a,b\n--3,x", NAN},
        {"a,b\n123456789012345678901,x", NAN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Table) table = tables_parse("a.csv", cases[i].rows);
        const Cell *cell = tables_cell(table, 0, "a");
        if (isnan(cases[i].number)
                ? cell_is_number(cell)
                : !cell_is_number(cell) || value_double(*cell) != cases[i].number)
            fail_msg("%s\nreads as %g", cases[i].rows, value_double(*cell));
    }
    g_autoptr(Table) codes = tables_parse("a.csv", "a\n9007199254740993\n");
    assert_int_equal(tables_cell(codes, 0, "a")->whole, 9007199254740993);
}

TEST(numbered_columns_are_one_by_language)
{
    g_autoptr(Table) csv = tables_parse("a.csv", "Title 0,Title 1,Title 3,tag_1\nCat,Chat,,x\n");
    g_autoptr(Table) json = tables_parse("a.json", "[{\"title\": [\"Cat\", \"Chat\"]}]");
    static const char *const titles[] = {"Cat", "Chat", "Cat", "Cat", "Cat"};
    for (int language = 0; language < 5; language++) {
        assert_string_equal(table_cell(csv, 0, table_find_column(csv, "title"), language)->text,
                            titles[language]);
        assert_string_equal(table_cell(json, 0, table_find_column(json, "title"), language)->text,
                            titles[language]);
    }
    assert_string_equal(tables_spell(csv, "title_1"), "Chat");
    assert_null(table_find_column(csv, "tag"));
    g_autoptr(Table) mixed =
        tables_parse("a.json", "[{\"a\": \"Taxi\"}, {\"a\": [\"Cat\", \"Chat\"]}]");
    assert_string_equal(tables_spell(mixed, "a"), "Taxi;Cat");
}

TEST(json_rows_may_differ_and_nest)
{
    g_autoptr(Table) table = tables_parse(
        "a.json",
        "\ufeff{\"till\": 2, \"items\": [{\"Name\": \"Tea\", \"price\": {\"small\": 2.50}},"
        "{\"name\": \"Cake\", \"sold out\": true, \"price\": {\"small\": \"3\"}},"
        "{\"name\": null, \"price\": {\"small\": 1.234}}]}");
    assert_string_equal(tables_spell(table, "name price_small sold_out"),
                        "Tea|2.50|;Cake|3|true;|1.234|");
    assert_true(value_double(*tables_cell(table, 2, "price_small")) == 1.234);
    assert_int_equal(tables_cell(table, 1, "sold_out")->whole, 1);
}

TEST(an_empty_table_is_no_mistake)
{
    static const char *const files[][2] = {
        {"a.csv", ""}, {"a.csv", "\r\n,,\r\n"}, {"a.csv", "name,price\n"}, {"a.json", "[]"}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(Table) table = tables_parse(files[i][0], files[i][1]);
        assert_int_equal(table->row_count, 0);
        assert_true(table_check_use(table, (ColumnUse){.name = "price", .as_number = true}, NULL));
    }
}

TEST(what_cannot_be_read_is_explained)
{
    assert_contains(REFUSAL("a.csv", "name\nTea\nCaf\xe9\n"), "a.csv:3: is not UTF-8");
    assert_contains(REFUSAL("a.csv", "\xff\xfen\0a\0"), "CSV UTF-8");
    assert_contains(REFUSAL("a.xlsx", "PK\3\4\0\0"), "is a workbook");
    assert_contains(REFUSAL("a.xls", "\xd0\xcf\x11\xe0\xa1"), "is a workbook");
    assert_contains(REFUSAL("a.csv", "a,b\n1,2\n\"3,4\n5,6\n"), "a.csv:3: a cell that starts");
    assert_contains(REFUSAL("a.csv", "a,b\n\"Big\" one,2\n\"x\",3\n"), "a.csv:2: a cell that");
    assert_contains(REFUSAL("a.csv", "a,b\nTea,2\nFish, chips,4\n"), "a.csv:3: has more cells");
    assert_contains(REFUSAL("a.json", "[\n{\"a\": 1},\n{\"a\""), "a.json:3: is not valid JSON");
    assert_contains(REFUSAL("a.json", "[{}, 3]"), "row 2 must be an object");
    assert_contains(REFUSAL("a.json", "{\"a\": [], \"b\": []}"), "one list of objects");
}

TEST(a_table_is_held_to_what_the_show_reads)
{
    g_autoptr(Table) table =
        tables_parse("a.csv", "name,Price £,Price €,size\nTea,1,2,\nPie,3,4,big\n");
    static const struct {
        ColumnUse use;
        const char *message;
    } cases[] = {
        {{.name = "cost"}, "no column \"cost\", which the show reads; it has name, price and size"},
        {{.name = "price"}, "two headers both read as \"price\""},
        {{.name = "size", .as_number = true}, "a.csv:3: the show reads \"size\" as a number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_false(table_check_use(table, cases[i].use, &error));
        assert_contains(error->message, cases[i].message);
    }
}

static const char *refuse_repeated(const char *header, const char *piece, int count)
{
    g_autoptr(GString) text = g_string_new(header);
    for (int i = 0; i < count; i++)
        g_string_append(text, piece);
    return tables_refusal("a.csv", text->str, text->len);
}

TEST(each_limit_is_named)
{
    assert_contains(refuse_repeated("a\n", "x\n", LIMIT_TABLE_ROWS + 1), "100000 rows");
    assert_contains(refuse_repeated("a", ",a", LIMIT_TABLE_COLUMNS), "256 columns");
    assert_contains(refuse_repeated("a,b,c,d,e,f,g,h,i,j,k\n", "1,2,3,4,5,6\n", LIMIT_TABLE_ROWS),
                    "1000000 cells");
    assert_contains(refuse_repeated("a\n", "x", LIMIT_TEXT_BYTES), "a.csv:2: a cell is past");
}

TEST(a_folder_lists_its_pictures_as_a_file_manager_would)
{
    static const char *const names[] = {"img10.jpg", "IMG2.JPG",   "a.b.png",   ".hidden.png",
                                        "Thumbs.db", "x.jpg.part", "sub/y.png", "notes.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename("photos", names[i], NULL);
        scratch_write(path, "bytes");
    }
    scratch_write("photos/begun.png", "");
    TableSource source = {scratch_path("photos"), "*", "show", "photos"};
    g_autoptr(Table) all = table_source_read(&source, NULL);
    assert_string_equal(tables_spell(all, "file name"),
                        "photos/a.b.png|a.b;photos/IMG2.JPG|IMG2;photos/img10.jpg|img10");
    source.pattern = "*.jpg";
    g_autoptr(Table) some = table_source_read(&source, NULL);
    assert_string_equal(tables_spell(some, "name"), "IMG2;img10");
}

static char *random_cell(Random *random)
{
    static const char *const pieces[] = {"a",  "Z",  "é",  "猫", ",", ";",
                                         "\t", "\"", "\n", " ",  "7", "\\"};
    GString *cell = g_string_new(NULL);
    for (uint32_t count = random_below(random, 6); count > 0; count--)
        g_string_append(cell, pieces[random_below(random, G_N_ELEMENTS(pieces))]);
    return g_strstrip(g_string_free(cell, false));
}

static void write_field(GString *csv, const char *cell, char separator, Random *random)
{
    g_autoptr(GString) field = g_string_new(cell);
    const bool quoted =
        strpbrk(cell, "\"\n") || strchr(cell, separator) || !random_below(random, 4);
    g_string_replace(field, "\"", "\"\"", 0);
    g_string_append_printf(csv, quoted ? "%c\"%s\"" : "%c%s", separator, field->str);
}

/* Writes one random table in both formats, and returns how it should be spelled. */
static char *write_random_table(Random *random, GString *csv, json_object *json)
{
    const char separator = ",;\t"[random_below(random, 3)];
    const char *line_end = (const char *[]){"\n", "\r\n", "\r"}[random_below(random, 3)];
    GString *spelled = g_string_new(NULL);
    g_string_append_printf(csv, "%s%s", random_below(random, 2) ? "\ufeff" : "",
                           random_below(random, 2) ? "Stock list\n\n" : "");
    g_string_append_printf(csv, "Name%cA%cB%s", separator, separator, line_end);
    for (uint32_t row = 0, count = random_below(random, 60); row < count; row++) {
        json_object *object = json_object_new_object();
        g_string_append_printf(csv, "%sitem %u", random_below(random, 8) ? "" : line_end, row);
        for (const char *const *key = (const char *[]){"a", "b", NULL}; *key; key++) {
            g_autofree char *cell = random_cell(random);
            write_field(csv, cell, separator, random);
            json_object_object_add(object, *key, json_object_new_string(cell));
            g_string_append_printf(spelled, "%s%s", **key == 'b' ? "|" : row ? ";" : "", cell);
        }
        g_string_append(csv, line_end);
        json_object_array_add(json, object);
    }
    return g_string_free(spelled, false);
}

TEST(any_table_reads_back_as_it_was_written)
{
    for (uint64_t seed = 1; seed <= 1000; seed++) {
        g_autoptr(GString) csv = g_string_new(NULL);
        json_object *json = json_object_new_array();
        g_autofree char *expected = write_random_table(&(Random){seed}, csv, json);
        g_autoptr(Table) from_csv = tables_parse("a.csv", csv->str);
        g_autoptr(Table) from_json = tables_parse("a.json", json_object_to_json_string(json));
        json_object_put(json);
        if (strcmp(tables_spell(from_csv, "a b"), expected) != 0 ||
            strcmp(tables_spell(from_json, "a b"), expected) != 0)
            fail_msg("seed %d is misread:\n%s", (int)seed, csv->str);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_the_same_rows),
        cmocka_unit_test(cells_keep_their_text),
        cmocka_unit_test(one_column_is_a_table_too),
        cmocka_unit_test(numbers_read_as_their_writer_meant),
        cmocka_unit_test(numbered_columns_are_one_by_language),
        cmocka_unit_test(json_rows_may_differ_and_nest),
        cmocka_unit_test(an_empty_table_is_no_mistake),
        cmocka_unit_test(what_cannot_be_read_is_explained),
        cmocka_unit_test(a_table_is_held_to_what_the_show_reads),
        cmocka_unit_test(each_limit_is_named),
        cmocka_unit_test(a_folder_lists_its_pictures_as_a_file_manager_would),
        cmocka_unit_test(any_table_reads_back_as_it_was_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
