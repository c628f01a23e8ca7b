/* The key tables as JSON, for editors. docs/commands.md describes the format. */
#pragma once

#include <json.h>

json_object *schema_describe(void);
