/*
 * The SQLite file that holds wins, scores and daily counts. Each operation on a store is one
 * transaction, which opens the file if need be, so a store that failed works again once its cause
 * is gone. They all may wait for the disk. One thread at a time.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define STORE_FILE_NAME "diorama.db"
#define STORE_DEFAULT_FOLDER "/var/lib/diorama"

typedef enum {
    STORE_READ, /* leaves a file of an older format as it is */
    STORE_WRITE,
    STORE_CREATE, /* writes, and makes the folder and the file where there are none */
} StoreAccess;

typedef struct Store Store;

/* The one that systemd names, or else STORE_DEFAULT_FOLDER. */
const char *store_default_folder(void);

/* Touches nothing yet. With no `folder`, the store lives in memory. */
Store *store_new(const char *folder, StoreAccess access);
/* One in a file of any name. */
Store *store_new_at(const char *path, StoreAccess access);
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

/* NULL for one in memory. */
const char *store_path(const Store *store);
/* The kind of its file system if a reboot is likely to wipe that, or else NULL. */
const char *store_volatile_file_system(const Store *store);
