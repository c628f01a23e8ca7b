/* A show as it lies on the disk: the live one, or a template. */
#pragma once

#include <sys/stat.h>

#include "editor/blobs.h"

typedef struct {
    char *path;      /* with no links in it */
    char *main_name; /* what SHOW_FILE is called here */
    const char *blobs;
    Tree *ids; /* by each file's stamp when last read, so that only changed files are read again */
} ShowFolder;

bool show_folder_init(ShowFolder *folder, const char *config, const char *blobs, GError **error);
void show_folder_finish(ShowFolder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShowFolder, show_folder_finish)

/* `name` is its path in the folder, and `real` is where that leads. */
typedef bool FileVisitor(void *data, const char *name, const char *real, const struct stat *status,
                         GError **error);
/* Passes over hidden files, links that lead out of the folder, and the folder of the blobs. */
bool show_folder_walk(const ShowFolder *folder, FileVisitor *visit, void *data, GError **error);

/*
 * Adds its files to the blobs. What the walk passes over or tree_check_path refuses is left out,
 * and is never changed.
 */
Tree *show_folder_read(ShowFolder *folder, GError **error);
/* At one stroke, and only if it still holds `old`. */
bool show_folder_write(ShowFolder *folder, Tree *old, Tree *new, GError **error);
