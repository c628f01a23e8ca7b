/* A whole show, as the id of the content at each path. Its main file is always SHOW_FILE. */
#pragma once

#include "base/json_text.h"
#include "editor/refusal.h"

#define SHOW_FILE "diorama.conf"
#define DROP_IN_FOLDER SHOW_FILE ".d/"
/* The link through which a show may borrow the templates' art. */
#define TEMPLATES_LINK "templates"

/* A table of strings, which it owns. */
typedef GHashTable Tree;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, g_hash_table_unref)

Tree *tree_new(void);
Tree *tree_copy(Tree *tree);
/* NULL where there is no such file. */
const char *tree_get(Tree *tree, const char *path);
void tree_set(Tree *tree, const char *path, const char *id);

/* These are sorted. */
GStrv tree_paths(Tree *tree);
GStrv tree_differences(Tree *a, Tree *b);

/* The same for two trees exactly when they are the same. */
char *tree_revision(Tree *tree);

json_object *tree_to_json(Tree *tree);
Tree *tree_from_json(json_object *files);

/* By its ending: show, table, picture, font, sound, video or data. NULL if shows use none such. */
const char *tree_path_kind(const char *path);
/* Whether a show may have a file there: inside its folder, not hidden, and of a known kind. */
bool tree_check_path(const char *path, GError **error);
/* The path of a main file, or of one in its .d folder, under another main name. Else NULL. */
char *tree_rename_main(const char *path, const char *from, const char *to);
