/* Tiled's XML formats, turned into the tree that its JSON formats give. */
#pragma once

#include <glib.h>
#include <json.h>

/* Every value is a string, and each object has its line under TILED_LINE_KEY. */
json_object *tiled_xml_parse(const char *path, const char *text, GError **error);
