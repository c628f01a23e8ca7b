/* The parser and the evaluator, with a few names of their own. */
#include <math.h>
#include <string.h>

#include "../support/support.h"
#include "formula/formula.h"

#define FEBRUARY_6_2027_AT_14_05 1801922700

static double clock_seconds;
static Random stream;

static Value read_name(Evaluation *evaluation G_GNUC_UNUSED, const Lookup *lookup, int64_t row)
{
    static const char *const cells[][2] = {
        {"code", "007"}, {"price", "3,50"}, {"blank", ""}, {"word", "tea"}, {"sold", "TRUE"}};
    if (lookup->kind == LOOKUP_CELL)
        return value_whole(100 + row);
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        if (g_str_equal(lookup->name, cells[i][0]))
            return value_written(cells[i][1], ',');
    }
    if (!g_str_equal(lookup->name, "t"))
        return value_whole((int64_t)strlen(lookup->name));
    Value time = value_number(clock_seconds);
    time.rate = 1;
    return time;
}

typedef struct {
    char text[LIMIT_TEXT_BYTES];
    const char *fault;
    double steady_seconds;
} Result;

static Result run(const Formula *formula)
{
    static char scratch[FORMULA_SCRATCH_BYTES];
    char room[VALUE_NUMBER_BYTES];
    Evaluation evaluation = {read_name, .random = &stream, .scratch = scratch,
                             .scratch_end = scratch + sizeof scratch, .steady_seconds = INFINITY};
    Result result;
    text_copy(result.text, sizeof result.text,
              value_spell(formula_evaluate(formula, &evaluation), room));
    result.fault = evaluation.fault;
    result.steady_seconds = evaluation.steady_seconds;
    return result;
}

static Result work_out(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Formula) formula = formula_parse_text(text, &error);
    if (!formula)
        fail_msg("%s: %s", text, error->message);
    return run(formula);
}

TEST(gives_what_a_spreadsheet_would)
{
    static const char *const cases[][2] = {
        {"{1 + 2 * 3} {(1 + 2) * 3} {10 - 4 - 3} {7 / 2} {-abc} {2 * -3}", "7 9 3 3.5 -3 -6"},
        {"{7 % 3} {-1 % 5} {5.5 % 2} {0.3 % 0.1}", "1 4 1.5 0"},
        {"{0.1 + 0.2} {0.1 + 0.2 == 0.3} {1.1 - 1} {floor(1.15 * 100)} {1 / 3 * 3}",
         "0.3 1 0.1 115 1"},
        {"{9007199254740993 + 2} {9223372036854775807 * 2}",
         "9007199254740995 9223372036854775807"},
        {"{1 < 2}{2 <= 2}{3 == 3.0}{1 != 1}{1 >= 2}{2 > 1}", "111001"},
        {"{'Forêt' == 'FORÊT'}{'a' < 'B'}{'ab' == 'A'}{'' < 'a'}{'é' != 'e'}", "11011"},
        {"{1 and 0}{0 or 5}{not 1 > 2}{1 or 0 and 0}{NOT 0 AND 1}", "01111"},
        {"{a-b} {a - b} {10-a}", "3 0 9"},
        {"{not} {and} {min} {count + or}", "3 3 3 7"},
        {"{'it''s {' & 1 + 1 & '}'} {{a}}", "it's {2} {a}"},
        {"{code} {code + 1} {code == 7} {code == '7'} {code & 1} {len(code)}", "007 8 1 0 0071 3"},
        {"{price} {price * 2:.2} {blank + 1} [{blank:.2}] {word:.2} {sold + 0}",
         "3,50 7.00 1 [] tea 1"},
        {"{if(0, 'a', 'b')} {min(3, 1, 2)} {max(3, 9.5)} {abs(-2)} {number('12') + 1}",
         "b 1 9.5 2 13"},
        {"{choose(2, 'a', 'b', 'c')}", "b"},
        {"{round(2.5)} {round(-2.5)} {round(1.005, 2)} {round(1250, -2)} {floor(-0.5)}",
         "3 -3 1.01 1300 -1"},
        {"{len('héllo')} {left('héllo', 2)} [{left('a', -1)}] {left(1234, 9)}", "5 hé [] 1234"},
        {"{5:02} {-5:03} {2.675:.2} {3.14159:05.1} {-0.001:.2} {2.5:.0}",
         "05 -05 2.68 003.1 0.00 3"},
        {"{'£' & (2.5:.2)} {menu[1 + 1].price}", "£2.50 102"},
        {"{t:%H:%M} {t:%A %-d %B} {(t:%H%M) >= 1400}", "14:05 Saturday 6 February 1"},
    };
    clock_seconds = FEBRUARY_6_2027_AT_14_05;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Result result = work_out(cases[i][0]);
        assert_string_equal(result.text, cases[i][1]);
        assert_null(result.fault);
    }
}

TEST(a_fault_gives_zero_and_only_what_is_needed_is_worked_out)
{
    assert_string_equal(work_out("{5 + 1 / 0} {1 % 0} {word * 2}").text, "5 0 0");
    assert_contains(work_out("{1 / 0}").fault, "zero");
    assert_contains(work_out("{word * 2}").fault, "text");
    assert_null(work_out("{if(1, 2, 1 / 0)}{0 and 1 / 0}{1 or 1 / 0}").fault);
}

TEST(each_mistake_comes_with_its_cure)
{
    static const char *const cases[][2] = {
        {"{a = 1}", "write == in place of ="},
        {"{a && b}", "write and"},
        {"{1 +}", "ends too soon"},
        {"{(1}", "an operator or )"},
        {"{'a}", "closing quote"},
        {"{1 < 2 < 3}", "do not chain"},
        {"{flor(1)}", "mean \"floor\""},
        {"{if(1, 2)}", "if(test, a, b)"},
        {"{min(1; 2)}", "write , in place"},
        {"{menu[1]}", "needs its column"},
        {"{a:2d}", "unknown format"},
        {"{t:%Q}", "stands for nothing"},
        {"{}", "{{ for a brace"},
        {"{a b}", "out of place"},
        {"{‘a’}", "write ' in place"},
        {"{1.2.3}", "not a number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(formula_parse_text(cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
    g_autofree char *deep = g_strnfill(LIMIT_TEXT_BYTES, '(');
    g_autoptr(GError) error = NULL;
    assert_null(formula_parse(deep, &error));
    assert_contains(error->message, "limit of 32");
}

TEST(random_reaches_both_ends_and_no_further)
{
    int seen[3] = {0};
    for (int i = 0; i < 300; i++) {
        const Result result = work_out("{random(1, 3)}");
        assert_in_range(result.text[0], '1', '3');
        seen[result.text[0] - '1']++;
    }
    for (int i = 0; i < 3; i++)
        assert_in_range(seen[i], 70, 130);
}

TEST(a_long_text_is_cut_between_characters)
{
    g_autoptr(GString) text = g_string_new("{'x'");
    for (int i = 0; i < 300; i++)
        g_string_append(text, "&(1:064)&'é'");
    const Result result = work_out(g_string_append_c(text, '}')->str);
    assert_in_range(strlen(result.text), LIMIT_TEXT_BYTES - 2, LIMIT_TEXT_BYTES - 1);
    assert_true(g_utf8_validate(result.text, -1, NULL));
}

/* Writes a sum of whole numbers with only the brackets that it needs, and returns its value. */
static int64_t invent_sum(Random *random, GString *text, int depth, int tightness)
{
    if (depth == 0) {
        const int number = (int)random_below(random, 19) - 9;
        g_string_append_printf(text, "%d", number);
        return number;
    }
    static const struct {
        const char *mark;
        int tightness;
    } operators[] = {{"or", 0}, {"and", 1}, {"<", 2}, {"==", 2}, {"+", 4}, {"-", 4}, {"*", 5}};
    const int which = (int)random_below(random, G_N_ELEMENTS(operators));
    const int own = operators[which].tightness;
    g_string_append(text, own < tightness ? "(" : "");
    const int64_t a = invent_sum(random, text, depth - 1, own == 2 ? 3 : own);
    g_string_append_printf(text, " %s ", operators[which].mark);
    const int64_t b = invent_sum(random, text, (int)random_below(random, depth), own + 1);
    g_string_append(text, own < tightness ? ")" : "");
    return (const int64_t[]){a || b, a && b, a < b, a == b, a + b, a - b, a * b}[which];
}

TEST(any_sum_of_whole_numbers_comes_out_as_in_c)
{
    for (uint64_t seed = 0; seed < 3000; seed++) {
        g_autoptr(GString) text = g_string_new("{");
        const int64_t expected = invent_sum(&(Random){seed}, text, 4, 0);
        const Result result = work_out(g_string_append_c(text, '}')->str);
        if (g_ascii_strtoll(result.text, NULL, 10) != expected)
            fail_msg("seed %d: %s gives %s", (int)seed, text->str, result.text);
    }
}

TEST(any_sum_of_prices_is_exact_to_the_penny)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        Random random = {seed};
        Value total = value_whole(0);
        int64_t pennies = 0;
        for (int i = 0; i < 200; i++) {
            const int price = (int)random_below(&random, 20000) - 9000;
            total = value_add(total, value_multiply(value_number(price / 100.0), value_whole(3)));
            pennies += INT64_C(3) * price;
        }
        if (!value_same(total, value_number((double)pennies / 100)))
            fail_msg("seed %d: %.17g", (int)seed, value_double(total));
    }
}

static void invent_timed(Random *random, GString *text, int depth)
{
    static const char *const forms[] = {
        "(@ + @)",   "(@ - @)",  "(@ * @)", "(@ / @)",   "(@ % @)",   "floor(@)",    "round(@)",
        "(@ > @)",   "(@ == @)", "abs(@)",  "min(@, @)", "max(@, @)", "if(@, @, @)", "(@:.1)",
        "(not (@))", "(-@)",     "len(@)",  "m[@].c",    "(@ and @)"};
    static const char *const leaves[] = {"t", "t", "3", "0.5", "-7", "20"};
    if (depth == 0) {
        g_string_append(text, leaves[random_below(random, G_N_ELEMENTS(leaves))]);
        return;
    }
    for (const char *form = forms[random_below(random, G_N_ELEMENTS(forms))]; *form; form++) {
        if (*form == '@')
            invent_timed(random, text, (int)random_below(random, depth));
        else
            g_string_append_c(text, *form);
    }
}

TEST(any_result_holds_for_as_long_as_is_promised)
{
    int promises = 0;
    for (uint64_t seed = 0; seed < 5000; seed++) {
        Random random = {seed};
        g_autoptr(GString) text = g_string_new(NULL);
        invent_timed(&random, text, 4);
        g_autoptr(Formula) formula = formula_parse(text->str, NULL);
        const double start = clock_seconds = random_below(&random, 3000) / 100.0;
        const Result first = run(formula);
        if (first.steady_seconds < 1e-3)
            continue;
        promises += isfinite(first.steady_seconds);
        for (int i = 1; i <= 4; i++) {
            clock_seconds = start + MIN(first.steady_seconds, 100) * 0.249 * i;
            const Result later = run(formula);
            if (fabs(g_ascii_strtod(later.text, NULL) - g_ascii_strtod(first.text, NULL)) > 1e-9)
                fail_msg("seed %d: %s is %s at %g, but %s at %g", (int)seed, text->str, first.text,
                         start, later.text, clock_seconds);
        }
    }
    assert_true(promises > 500);
}

TEST(and_is_promised_for_as_long_as_it_holds)
{
    static const struct {
        const char *text;
        float seconds;
    } cases[] = {{"{t:%H:%M}", 50}, {"{floor(t / 8) % 3}", 6},
                 {"{t > 25}", 15},  {"{30 - t * 2:.0}", 0.25F},
                 {"{t}", 0},        {"{min(t, 5)}", 1e6F}};
    clock_seconds = 10;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Result result = work_out(cases[i].text);
        assert_float_equal((float)MIN(result.steady_seconds, 1e6), cases[i].seconds, 1e-3F);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_what_a_spreadsheet_would),
        cmocka_unit_test(a_fault_gives_zero_and_only_what_is_needed_is_worked_out),
        cmocka_unit_test(each_mistake_comes_with_its_cure),
        cmocka_unit_test(random_reaches_both_ends_and_no_further),
        cmocka_unit_test(a_long_text_is_cut_between_characters),
        cmocka_unit_test(any_sum_of_whole_numbers_comes_out_as_in_c),
        cmocka_unit_test(any_sum_of_prices_is_exact_to_the_penny),
        cmocka_unit_test(any_result_holds_for_as_long_as_is_promised),
        cmocka_unit_test(and_is_promised_for_as_long_as_it_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
