/* Any text as a formula, and as a text with formulas in it. Whatever parses is then worked out. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formula/formula.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A name's first letter picks its value. */
static Value read_name(Evaluation *evaluation G_GNUC_UNUSED, const Lookup *lookup, int64_t row)
{
    static char long_text[2 * LIMIT_TEXT_BYTES];
    for (size_t i = 0; !long_text[i] && i + 2 < sizeof long_text; i += 2)
        g_strlcpy(&long_text[i], "é", sizeof "é");
    const Value values[] = {
        value_whole(row),          value_whole(INT64_MIN), value_whole(INT64_MAX),
        value_number(1e308),       value_number(-1e-308),  value_text(""),
        value_written("007", '.'), value_text(long_text),  {VALUE_DECIMAL, 1, .decimal = 2.5},
    };
    return values[(unsigned char)lookup->name[0] % G_N_ELEMENTS(values)];
}

static FormulaType type_of(void *data G_GNUC_UNUSED, const Lookup *lookup)
{
    return (FormulaType)((unsigned char)lookup->name[0] % (FORMULA_TEXT + 1));
}

static void try(Formula *(*parse)(const char *, GError **), const char *text)
{
    static char scratch[FORMULA_SCRATCH_BYTES];
    g_autoptr(GError) error = NULL;
    g_autoptr(Formula) formula = parse(text, &error);
    if ((formula == NULL) != (error != NULL))
        abort();
    if (!formula)
        return;
    formula_check(formula, FORMULA_NUMBER, type_of, NULL, &error);
    /* Little room as well as plenty: texts must then be cut, never overrun. */
    for (size_t room = 1; room <= sizeof scratch; room *= 64) {
        Evaluation evaluation = {
            read_name, .random = &(Random){1}, .scratch = scratch + sizeof scratch - room,
            .scratch_end = scratch + sizeof scratch, .steady_seconds = INFINITY};
        const Value value = formula_evaluate(formula, &evaluation);
        if (!isfinite(value_double(value)) || !(evaluation.steady_seconds >= 0) ||
            (value.text && !g_utf8_validate(value.text, -1, NULL)))
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    try(formula_parse, text);
    try(formula_parse_text, text);
    return 0;
}
