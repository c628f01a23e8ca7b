#include "editor/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "editor/conf_edit.h"
#include "editor/disk.h"
#include "editor/history.h"
#include "editor/swap.h"

#define RECORD "draft.json"
#define MAX_RECORD_BYTES (8 << 20)
/* Each step holds a list of the files, so a show of many has fewer. */
#define MAX_UNDO_STEPS 100
#define MAX_UNDO_FILES 20000

static Workspace *create(const char *config, const char *folder, const char *templates,
                         bool is_guest)
{
    Workspace *const workspace = g_new(Workspace, 1);
    *workspace = (Workspace){
        .config = g_strdup(config),
        .folder = g_canonicalize_filename(folder, NULL),
        .templates = g_canonicalize_filename(templates, NULL),
        .undo = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
        .redo = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
        .live = tree_new(),
        .base = tree_new(),
        .draft = tree_new(),
        .laid_out = tree_new(),
        .is_guest = is_guest,
        .lock_fd = -1,
        .blobs_fd = -1,
    };
    workspace->blobs = g_build_filename(workspace->folder, "blobs", NULL);
    workspace->versions = g_build_filename(workspace->folder, "versions", NULL);
    workspace->draft_folder =
        g_build_filename(workspace->folder, is_guest ? "guest-draft" : "draft", NULL);
    workspace->link = draft_link_new(workspace->draft_folder);
    return workspace;
}

Workspace *workspace_new(const char *config, const char *folder, const char *templates)
{
    return create(config, folder, templates, false);
}

Workspace *workspace_new_guest(const char *config, const char *folder, const char *templates)
{
    return create(config, folder, templates, true);
}

static void release(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Takes a lock of flock's on a folder, until `*fd` is released. */
static bool hold(int *fd, const char *folder, int kind)
{
    release(fd);
    *fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return *fd >= 0 && TEMP_FAILURE_RETRY(flock(*fd, kind)) == 0;
}

/* If the folder cannot be made, the refresh that follows says so. */
void workspace_lock(Workspace *workspace)
{
    g_mkdir_with_parents(workspace->folder, 0700);
    hold(&workspace->lock_fd, workspace->folder, LOCK_EX);
}

void workspace_unlock(Workspace *workspace)
{
    release(&workspace->lock_fd);
}

void workspace_free(Workspace *workspace)
{
    release(&workspace->blobs_fd);
    workspace_unlock(workspace);
    draft_link_free(workspace->link);
    show_folder_finish(&workspace->live_folder);
    g_hash_table_unref(workspace->live);
    g_hash_table_unref(workspace->base);
    g_hash_table_unref(workspace->draft);
    g_hash_table_unref(workspace->laid_out);
    g_ptr_array_unref(workspace->undo);
    g_ptr_array_unref(workspace->redo);
    g_free(workspace->config);
    g_free(workspace->folder);
    g_free(workspace->blobs);
    g_free(workspace->versions);
    g_free(workspace->draft_folder);
    g_free(workspace->templates);
    g_free(workspace);
}

static void replace(Tree **place, Tree *tree)
{
    Tree *const copy = tree_copy(tree);
    g_hash_table_unref(*place);
    *place = copy;
}

static bool lay_out_file(Workspace *workspace, const char *name, const char *id, GError **error)
{
    g_autofree char *path = g_build_filename(workspace->draft_folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *blob = id ? blobs_path(workspace->blobs, id) : NULL;
    unlink(path);
    if (!id)
        disk_prune(workspace->draft_folder, path);
    else if (g_mkdir_with_parents(parent, 0700) < 0 || link(blob, path) < 0)
        return disk_fail(path, error);
    tree_set(workspace->laid_out, name, id);
    return true;
}

/* The draft's folder is only links to blobs, for the engine to read. What goes is first to go. */
static bool lay_out(Workspace *workspace, GError **error)
{
    g_auto(GStrv) paths = tree_differences(workspace->laid_out, workspace->draft);
    g_autofree char *content = tree_revision(workspace->draft);
    bool done = true;
    draft_link_begin_change(workspace->link);
    for (char **path = paths; *path; path++)
        lay_out_file(workspace, *path, NULL, NULL);
    for (char **path = paths; done && *path; path++)
        done = lay_out_file(workspace, *path, tree_get(workspace->draft, *path), error);
    draft_link_end_change(workspace->link, content);
    return done;
}

static bool save(Workspace *workspace, GError **error)
{
    if (workspace->is_guest)
        return lay_out(workspace, error);
    g_autoptr(json_object) record = json_object_new_object();
    json_add_integer(record, "revision", workspace->revision);
    json_object_object_add(record, "base", tree_to_json(workspace->base));
    json_object_object_add(record, "draft", tree_to_json(workspace->draft));
    json_object_object_add(record, "stamps", tree_to_json(workspace->live_folder.ids));
    g_autofree char *path = g_build_filename(workspace->folder, RECORD, NULL);
    return lay_out(workspace, error) &&
           g_file_set_contents_full(path, json_object_to_json_string(record), -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

static void want_all(void *tree, void *wanted)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, tree);
    for (void *id; g_hash_table_iter_next(&each, NULL, &id);)
        g_hash_table_add(wanted, g_strdup(id));
}

static void remove_unwanted(const Workspace *workspace)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    want_all(workspace->live, wanted);
    want_all(workspace->draft, wanted);
    history_trim(workspace->versions, workspace->blobs, wanted);
    g_ptr_array_foreach(workspace->undo, want_all, wanted);
    g_ptr_array_foreach(workspace->redo, want_all, wanted);
    blobs_sweep(workspace->blobs, wanted);
}

static void sweep(const Workspace *workspace)
{
    if (!workspace->is_guest)
        remove_unwanted(workspace);
}

static json_object *read_record(const Workspace *workspace)
{
    g_autofree char *path = g_build_filename(workspace->folder, RECORD, NULL);
    return json_text_read(path, MAX_RECORD_BYTES, NULL);
}

static void read_tree(json_object *record, const char *key, Tree **place)
{
    g_hash_table_unref(*place);
    *place = tree_from_json(json_object_object_get(record, key));
}

/* A console that is running sweeps for itself. One that is not has left its draft in the record. */
void workspace_leave(Workspace *workspace)
{
    disk_remove(workspace->draft_folder);
    if (!hold(&workspace->blobs_fd, workspace->blobs, LOCK_EX | LOCK_NB))
        return;
    g_autoptr(json_object) record = read_record(workspace);
    read_tree(record, "draft", &workspace->draft);
    g_ptr_array_set_size(workspace->undo, 0);
    remove_unwanted(workspace);
    release(&workspace->blobs_fd);
}

static bool open_folders(Workspace *workspace, GError **error)
{
    g_autofree char *link = g_build_filename(workspace->draft_folder, TEMPLATES_LINK, NULL);
    show_folder_finish(&workspace->live_folder);
    disk_remove(workspace->draft_folder);
    g_hash_table_remove_all(workspace->laid_out);
    if (!blobs_open(workspace->blobs, error) ||
        !show_folder_init(&workspace->live_folder, workspace->config, workspace->blobs, error))
        return false;
    if (g_mkdir_with_parents(workspace->draft_folder, 0700) < 0 ||
        symlink(workspace->templates, link) < 0)
        return disk_fail(link, error);
    swap_settle(workspace->live_folder.path, NULL);
    g_autoptr(json_object) record = read_record(workspace);
    read_tree(record, "stamps", &workspace->live_folder.ids);
    if (workspace->is_guest)
        return true;
    hold(&workspace->blobs_fd, workspace->blobs, LOCK_SH);
    workspace->revision = json_object_get_int64(json_object_object_get(record, "revision"));
    read_tree(record, "base", &workspace->base);
    read_tree(record, "draft", &workspace->draft);
    return true;
}

/* In the steps to undo too, or undoing would take it away unnoticed. */
static void take_from_kiosk(Workspace *workspace, const char *path)
{
    const char *const id = tree_get(workspace->live, path);
    tree_set(workspace->draft, path, id);
    for (guint i = 0; i < workspace->undo->len; i++)
        tree_set(workspace->undo->pdata[i], path, id);
    for (guint i = 0; i < workspace->redo->len; i++)
        tree_set(workspace->redo->pdata[i], path, id);
}

bool workspace_refresh(Workspace *workspace, GError **error)
{
    if (!workspace->is_open && !open_folders(workspace, error))
        return false;
    g_autoptr(Tree) live = show_folder_read(&workspace->live_folder, error);
    if (!live)
        return false;
    replace(&workspace->live, live);
    bool changed = !workspace->is_open;
    g_auto(GStrv) paths = tree_differences(workspace->base, live);
    for (char **path = paths; *path; path++) {
        if (g_strcmp0(tree_get(workspace->draft, *path), tree_get(workspace->base, *path)) == 0)
            take_from_kiosk(workspace, *path);
        if (g_strcmp0(tree_get(workspace->draft, *path), tree_get(live, *path)) == 0) {
            tree_set(workspace->base, *path, tree_get(live, *path));
            changed = true;
        }
    }
    if (changed && !save(workspace, error))
        return false;
    if (changed)
        sweep(workspace);
    workspace->is_open = true;
    return true;
}

static json_object *describe_files(const Workspace *workspace, Tree *tree, char **paths)
{
    json_object *const files = json_object_new_array();
    for (char **path = paths; *path; path++) {
        const char *const id = tree_get(tree, *path);
        json_object *const file = json_object_new_object();
        json_add_text(file, "path", *path);
        json_add_text(file, "id", id ?: "");
        json_add_text(file, "kind", tree_path_kind(*path));
        json_add_integer(file, "bytes", id ? blobs_size(workspace->blobs, id) : 0);
        json_object_array_add(files, file);
    }
    return files;
}

json_object *workspace_describe(const Workspace *workspace)
{
    g_auto(GStrv) paths = tree_paths(workspace->draft);
    g_auto(GStrv) changed = tree_differences(workspace->live, workspace->draft);
    g_auto(GStrv) conflicts = tree_differences(workspace->base, workspace->live);
    g_autofree char *content = tree_revision(workspace->draft);
    g_autofree char *live = tree_revision(workspace->live);
    json_object *const state = json_object_new_object();
    json_add_integer(state, "revision", workspace->revision);
    json_add_text(state, "content", content);
    json_add_text(state, "live_content", live);
    json_object_object_add(state, "files", describe_files(workspace, workspace->draft, paths));
    json_object_object_add(state, "changed", describe_files(workspace, workspace->draft, changed));
    json_object_object_add(state, "conflicts",
                           describe_files(workspace, workspace->live, conflicts));
    json_add_flag(state, "can_undo", workspace->undo->len);
    json_add_flag(state, "can_redo", workspace->redo->len);
    return state;
}

bool workspace_expect_revision(const Workspace *workspace, int64_t revision, GError **error)
{
    return revision == workspace->revision ||
           refuse(error, REFUSAL_STALE,
                  "Somebody else has just changed the draft. Look at it, then try again.");
}

bool workspace_expect_file(const Workspace *workspace, const char *path, const char *id,
                           GError **error)
{
    if (!tree_check_path(path, error))
        return false;
    return g_str_equal(id, tree_get(workspace->draft, path) ?: "") ||
           refuse(error, REFUSAL_STALE,
                  *id ? "Somebody else has just changed %s, so your change was not saved."
                      : "The show already has a file %s.",
                  path);
}

static bool step_to(Workspace *workspace, Tree *tree, GPtrArray *steps, GError **error)
{
    g_ptr_array_add(steps, workspace->draft);
    workspace->draft = tree_copy(tree);
    workspace->revision++;
    const bool saved = save(workspace, error);
    if (steps->len > MIN(MAX_UNDO_STEPS, 2 + MAX_UNDO_FILES / (g_hash_table_size(tree) + 1))) {
        g_ptr_array_remove_range(steps, 0, steps->len / 4 + 1);
        sweep(workspace);
    }
    return saved;
}

bool workspace_set_draft(Workspace *workspace, Tree *tree, GError **error)
{
    g_auto(GStrv) changed = tree_differences(workspace->draft, tree);
    if (!*changed)
        return true;
    if (!blobs_check_tree(workspace->blobs, tree, error)) {
        sweep(workspace);
        return false;
    }
    g_ptr_array_set_size(workspace->redo, 0);
    return step_to(workspace, tree, workspace->undo, error);
}

bool workspace_set_file(Workspace *workspace, const char *path, const char *id, GError **error)
{
    if (!id && g_str_equal(path, SHOW_FILE))
        return refuse(error, REFUSAL_INVALID, "A show cannot do without " SHOW_FILE ".");
    g_autoptr(Tree) tree = tree_copy(workspace->draft);
    tree_set(tree, path, id);
    return workspace_set_draft(workspace, tree, error);
}

bool workspace_undo(Workspace *workspace, bool redo, GError **error)
{
    GPtrArray *const from = redo ? workspace->redo : workspace->undo;
    if (!from->len)
        return refuse(error, REFUSAL_STALE, "There is nothing to %s.", redo ? "redo" : "undo");
    g_autoptr(Tree) tree = g_ptr_array_steal_index(from, from->len - 1);
    return step_to(workspace, tree, redo ? workspace->undo : workspace->redo, error);
}

bool workspace_settle(Workspace *workspace, const char *path, const char *live_id, bool keep_draft,
                      GError **error)
{
    const char *const id = tree_get(workspace->live, path);
    if (!tree_check_path(path, error))
        return false;
    if (!g_str_equal(live_id, id ?: ""))
        return refuse(error, REFUSAL_STALE, "%s has changed on the kiosk again.", path);
    tree_set(workspace->base, path, id);
    return (keep_draft || workspace_set_file(workspace, path, id, error)) && save(workspace, error);
}

bool workspace_check(const Workspace *workspace, GError **error)
{
    g_auto(GStrv) conflicts = tree_differences(workspace->base, workspace->live);
    if (*conflicts)
        return refuse(error, REFUSAL_STALE,
                      "%s has been changed on the kiosk too. Choose which to keep.", *conflicts);
    g_autoptr(json_object) request = json_object_new_object();
    g_autoptr(json_object) answer = draft_link_ask(workspace->link, "check", request, error);
    if (!answer)
        return false;
    json_object *const mistakes = json_object_object_get(answer, "mistakes");
    const size_t count = json_object_array_length(mistakes);
    /* The console lists the rest beside the text. */
    g_autoptr(GString) listed = g_string_new(NULL);
    for (size_t i = 0; i < (workspace->is_guest ? count : MIN(count, 1)); i++)
        g_string_append_printf(listed, "%c%s", workspace->is_guest ? '\n' : ' ',
                               json_object_get_string(json_object_array_get_idx(mistakes, i)));
    return !count || refuse(error, REFUSAL_INVALID,
                            "The show has a mistake, so it was not published.%s", listed->str);
}

/* Whatever is there under that name stays, and the daemon then has the last word. */
static bool lend_templates(const Workspace *workspace, Tree *tree, GError **error)
{
    g_autofree char *words = blobs_read_words(workspace->blobs, tree);
    g_autofree char *link = g_build_filename(workspace->live_folder.path, TEMPLATES_LINK, NULL);
    return !strstr(words, TEMPLATES_LINK "/") || symlink(workspace->templates, link) == 0 ||
           errno == EEXIST || disk_fail(link, error);
}

static bool make_live(Workspace *workspace, Tree *tree, const Publisher *publisher, GError **error)
{
    ShowFolder *const folder = &workspace->live_folder;
    if (!history_add(workspace->versions, workspace->live, NULL, "As found on the kiosk", error) ||
        !lend_templates(workspace, tree, error) ||
        !show_folder_write(folder, workspace->live, tree, error))
        return false;
    if (!publisher->reload(publisher->data, error)) {
        if (show_folder_write(folder, tree, workspace->live, NULL))
            publisher->reload(publisher->data, NULL);
        return false;
    }
    replace(&workspace->live, tree);
    return history_add(workspace->versions, tree, publisher->who, publisher->note, error);
}

bool workspace_publish(Workspace *workspace, const Publisher *publisher, GError **error)
{
    return workspace_refresh(workspace, error) && workspace_check(workspace, error) &&
           make_live(workspace, workspace->draft, publisher, error) &&
           workspace_refresh(workspace, error);
}

char *workspace_edit(const Workspace *workspace, Tree *tree, const char *path, json_object *edits,
                     GError **error)
{
    g_autofree char *text = blobs_read_text(workspace->blobs, tree, path, error);
    g_autofree char *edited = text ? conf_edit(path, text, edits, error) : NULL;
    return edited ? blobs_add_text(workspace->blobs, edited, error) : NULL;
}

/* If the draft's own file cannot take them, it is left to be a conflict. */
static void edit_draft_too(Workspace *workspace, Tree *was_live, const char *path,
                           json_object *edits)
{
    g_autofree char *id = workspace_edit(workspace, workspace->draft, path, edits, NULL);
    if (!id || g_strcmp0(tree_get(workspace->base, path), tree_get(was_live, path)) != 0)
        return;
    tree_set(workspace->base, path, tree_get(workspace->live, path));
    tree_set(workspace->draft, path, id);
    g_ptr_array_set_size(workspace->undo, 0);
    g_ptr_array_set_size(workspace->redo, 0);
}

bool workspace_edit_live(Workspace *workspace, json_object *edits_by_path,
                         const Publisher *publisher, GError **error)
{
    g_autoptr(Tree) was_live = tree_copy(workspace->live);
    g_autoptr(Tree) tree = tree_copy(was_live);
    json_object_object_foreach(edits_by_path, path, edits)
    {
        g_autofree char *id = workspace_edit(workspace, was_live, path, edits, error);
        if (!id)
            return false;
        tree_set(tree, path, id);
    }
    if (!make_live(workspace, tree, publisher, error))
        return false;
    json_object_object_foreach(edits_by_path, edited_path, made_edits)
    {
        edit_draft_too(workspace, was_live, edited_path, made_edits);
    }
    return save(workspace, error) && workspace_refresh(workspace, error);
}
