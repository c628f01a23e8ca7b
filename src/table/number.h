/* Numbers as spreadsheets and tills write them: 1,234.5 and 1.234,5 €, (12), 1E+3, TRUE. */
#pragma once

#include <stdbool.h>

typedef struct {
    double value;
    char decimal_mark; /* '.' or ',' if the text shows which its writer uses; else 0 */
    bool is_ambiguous; /* like 1,234: the value depends on the usual mark */
} CellNumber;

/* `text` is UTF-8. `usual_mark` is the decimal mark that settles what is ambiguous. */
bool cell_number_parse(const char *text, char usual_mark, CellNumber *number);
