/*
 * The one draft that all editors share, and its way to the live folder. One thread at a time.
 *
 * Three trees meet here: `live` is the folder as last read, `draft` is what editors have made, and
 * `base` is what the draft was made from. A file that changes on one side alone takes that change.
 * One that changes on both is a conflict, which somebody must settle before publishing.
 */
#pragma once

#include <stdatomic.h>

#include "editor/draft_link.h"
#include "editor/folder.h"

/* Its name, in the console's state folder. */
#define WORKSPACE_FOLDER "console-show"

typedef struct {
    char *config, *folder, *blobs, *versions, *draft_folder, *templates;
    ShowFolder live_folder;
    Tree *live, *base, *draft;
    Tree *laid_out;         /* what draft_folder holds */
    int64_t revision;       /* rises whenever an editor changes the draft */
    GPtrArray *undo, *redo; /* of Tree */
    DraftLink *link;
    atomic_bool is_open;
    bool is_guest;
    int lock_fd;  /* of the folder, while it is this process's turn */
    int blobs_fd; /* which the console holds a lock on, as only it knows what its undo needs */
} Workspace;

/* Touches no file. `folder` is the workspace's own. */
Workspace *workspace_new(const char *config, const char *folder, const char *templates);
/*
 * For another program, beside the console or without it. It shares the versions, but its draft
 * starts as the live show and is not saved.
 */
Workspace *workspace_new_guest(const char *config, const char *folder, const char *templates);
/* Clears away a guest's draft, and whatever else no version needs. */
void workspace_leave(Workspace *workspace);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* Processes take turns: these go round all that follows. */
void workspace_lock(Workspace *workspace);
void workspace_unlock(Workspace *workspace);

/* Takes in what has changed in the live folder. All below need this to have succeeded once. */
bool workspace_refresh(Workspace *workspace, GError **error);
/* revision, content, files, changed, conflicts, can_undo and can_redo. */
json_object *workspace_describe(const Workspace *workspace);

/* These refuse a change that was made without seeing another. An id of "" is for no file. */
bool workspace_expect_revision(const Workspace *workspace, int64_t revision, GError **error);
bool workspace_expect_file(const Workspace *workspace, const char *path, const char *id,
                           GError **error);

bool workspace_set_draft(Workspace *workspace, Tree *tree, GError **error);
/* A NULL `id` removes the file. */
bool workspace_set_file(Workspace *workspace, const char *path, const char *id, GError **error);
bool workspace_undo(Workspace *workspace, bool redo, GError **error);
/* The id of a file of `tree` after conf_edit's changes. */
char *workspace_edit(const Workspace *workspace, Tree *tree, const char *path, json_object *edits,
                     GError **error);
/* `live_id` is the kiosk's file that the editor was told of. */
bool workspace_settle(Workspace *workspace, const char *path, const char *live_id, bool keep_draft,
                      GError **error);

typedef struct {
    const char *who, *note;
    /* Has the daemon play the live folder. On false, the folder is put back. */
    bool (*reload)(void *data, GError **error);
    void *data;
} Publisher;

/* Refuses a draft that has a mistake or a conflict. */
bool workspace_check(const Workspace *workspace, GError **error);
/* Checks the draft and makes it the live show. */
bool workspace_publish(Workspace *workspace, const Publisher *publisher, GError **error);
/* Publishes conf_edit's changes to live files, and nothing of the draft, which gains them too. */
bool workspace_edit_live(Workspace *workspace, json_object *edits_by_path,
                         const Publisher *publisher, GError **error);
