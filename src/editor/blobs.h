/*
 * The content of every file in the draft and the earlier versions, kept once each in one folder
 * under its SHA-256, which is its id.
 */
#pragma once

#include <stdint.h>

#include "editor/tree.h"

/* Content on its way in. */
typedef struct BlobWriter BlobWriter;

BlobWriter *blob_writer_new(const char *blobs, GError **error);
bool blob_writer_add(BlobWriter *writer, const void *data, size_t length, GError **error);
/* Returns the id, once the content is safe on the disk. */
char *blob_writer_finish(BlobWriter *writer, GError **error);
void blob_writer_free(BlobWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BlobWriter, blob_writer_free)

/* Makes the folder, and clears away what was left half-written. */
bool blobs_open(const char *blobs, GError **error);
char *blobs_add_text(const char *blobs, const char *text, GError **error);
char *blobs_add_file(const char *blobs, const char *path, GError **error);
/* With no copying, for a file on the same disk that is open as `fd` and will not change. */
char *blobs_adopt(const char *blobs, const char *path, int fd, GError **error);
char *blobs_path(const char *blobs, const char *id);
/* -1 if there is none such. */
int64_t blobs_size(const char *blobs, const char *id);
/* The file at `path` in `tree`, if it is UTF-8 and small enough to edit. */
char *blobs_read_text(const char *blobs, Tree *tree, const char *path, GError **error);
/* The texts of a show's configuration and tables, joined, for finding what they mention. */
char *blobs_read_words(const char *blobs, Tree *tree);
/* Whether a show is within the limits. */
bool blobs_check_tree(const char *blobs, Tree *tree, GError **error);
bool blobs_check_totals(int files, int64_t bytes, GError **error);
/* Removes all whose ids are not keys of `wanted`. */
void blobs_sweep(const char *blobs, GHashTable *wanted);
