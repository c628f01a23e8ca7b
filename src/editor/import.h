/*
 * Finds the show among files as people hand them over: in a folder or a zip, perhaps a level or two
 * down, and with what a Mac or Windows has added to them or to their names.
 */
#pragma once

#include "editor/blobs.h"

/* Every file is surveyed, and only then is each given its place. */
typedef struct {
    const char *blobs, *templates;
    char *main_file; /* the least deep file that can be a show's main one */
    char *rival;     /* another with as good a claim */
    int main_rank, files;
    int64_t bytes;
    Tree *tree;
} Import;

void import_finish(Import *import);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Import, import_finish)

bool import_survey(Import *import, const char *name, int64_t bytes, GError **error);
/* Refuses unless there is just one show, and room for it. `holder` is "zip" or "folder". */
bool import_end_survey(const Import *import, const char *holder, GError **error);
/* The file's path in the show. NULL if no show can use it, or the templates supply it. */
char *import_place(const Import *import, const char *name);

/* Links that lead out of the folder are passed over. */
Tree *import_folder(const char *path, const char *blobs, const char *templates, GError **error);
