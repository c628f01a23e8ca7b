/* Follows one table's file or folder through its changes, and tells good versions from bad. */
#pragma once

#include "table/source.h"

/* A table as a show declares it. */
typedef struct TableSpec {
    const char *name;
    Table *first;       /* as it was when the show was read */
    TableSource source; /* its path is NULL for rows that are written in the show */
    uint64_t fingerprint;
    const ColumnUse *uses;
    int use_count;
} TableSpec;

typedef enum {
    WRITER_UNKNOWN,
    WRITER_BUSY, /* it has written, and not closed the file */
    WRITER_DONE,
} WriterState;

typedef struct {
    const TableSpec *spec;
    Table *good;
    char *problem;      /* why the file is not what `good` holds; NULL if it is */
    WriterState writer; /* for the owner to set, where the system says */

    uint64_t seen, read; /* fingerprints */
    Table *doubted;      /* the newest version, if it may be half-written */
    int64_t doubted_usec, same_length_usec, first_doubt_usec; /* since when */
} TableFollower;

void table_follower_init(TableFollower *follower, const TableSpec *spec);
void table_follower_finish(TableFollower *follower);

/* Looks at the file, and may read it. If `good` changes, returns the one before, to unref. */
Table *table_follower_look(TableFollower *follower, int64_t now_usec);
/* Whether a change is under way, so that the next look should come soon. */
bool table_follower_is_unsettled(const TableFollower *follower);
