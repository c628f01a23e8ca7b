/*
 * One of Tiled's files (a map, a tileset or a template) as a tree in the shape of its JSON format,
 * whichever format it was saved in. Reading keeps the first mistake and goes on with harmless
 * values, so a caller reads a group of fields and then asks tiled_failed once.
 */
#pragma once

#include <json.h>

#include "base/color.h"
#include "base/geometry.h"

#define TILED_MAX_FILE_BYTES (64 << 20)
#define TILED_MAX_ELEMENTS 200000 /* in one file, not counting cells */
#define TILED_MAX_DEPTH 100
#define TILED_LINE_KEY "@line"

/* The files of one map. Each is read once. */
typedef struct {
    GHashTable *roots; /* by path */
    GError *error;
} TiledFiles;

void tiled_files_init(TiledFiles *files);
void tiled_files_finish(TiledFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TiledFiles, tiled_files_finish)

typedef struct {
    json_object *json; /* NULL where there is no such node; it then has no fields */
    const char *path;
    TiledFiles *files;
} TiledNode;

/* `type` is "map", "tileset" or "template". */
TiledNode tiled_load(TiledFiles *files, const char *path, const char *type);

/* Says where the node is, and returns false. */
bool tiled_fail(TiledNode node, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline bool tiled_failed(TiledNode node)
{
    return node.files->error != NULL;
}

TiledNode tiled_child(TiledNode node, const char *key);
/* A node that is not a list has no items. */
size_t tiled_count(TiledNode list);
TiledNode tiled_item(TiledNode list, size_t index);

/* A field that is absent or empty gives the fallback. */
const char *tiled_text(TiledNode node, const char *key, const char *fallback);
double tiled_number(TiledNode node, const char *key, double fallback, double min, double max);
int tiled_int(TiledNode node, const char *key, int fallback, int min, int max);
bool tiled_flag(TiledNode node, const char *key, bool fallback);
Color tiled_color(TiledNode node, const char *key, Color fallback);
/* The index of the field's word in `words`, which ends with NULL and starts with the default. */
int tiled_word(TiledNode node, const char *key, const char *const *words);
/* The file that a field names, or NULL. */
char *tiled_path(TiledNode node, const char *key);

#define TILED_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
