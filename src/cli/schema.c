/* diorama schema: prints every key of the language. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "show/schema.h"

int command_schema(int argc, char **argv)
{
    const Usage usage = {
        .parameters = "",
        .summary = "Prints each key's type, unit, range, default and help as JSON, for editors.",
        .examples = "  diorama schema\n",
    };
    if (!command_parse(&usage, &argc, &argv))
        return EXIT_USAGE;
    json_object *const schema = schema_describe();
    puts(json_object_to_json_string_ext(schema, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                    JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(schema);
    return EXIT_SUCCESS;
}
