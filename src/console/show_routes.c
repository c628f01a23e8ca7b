/* The Show page's routes, and the settings that live in the show. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "console/daemon_link.h"
#include "editor/conf_edit.h"
#include "editor/disk.h"
#include "editor/history.h"
#include "editor/settings.h"
#include "editor/sheet.h"
#include "editor/templates.h"
#include "editor/zip.h"
#include "show/schema.h"

#define NICENESS 10
#define REST_CHECK_SECONDS 2
#define EDITS_BYTES (64 << 10)
/* JSON's escapes and quotes make a text longer. */
#define TEXT_BYTES (2 * LIMIT_EDITED_TEXT_BYTES)

static Workspace *workspace;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static guint rest_timer;

static void fail(Call *call, const GError *error)
{
    call_fail(call, error->domain == REFUSAL ? error->code : SOUP_STATUS_INTERNAL_SERVER_ERROR,
              "%s", error->message);
}

/* Takes `answer`, and returns whether there is one. */
static bool give(Call *call, json_object *answer)
{
    if (answer)
        call_answer(call, answer);
    return answer != NULL;
}

/* If it succeeds without answering, the answer is the draft's state. */
typedef bool Task(Call *call, GError **error);

/* The call has a thread to itself, whose low priority counts for the disk too. */
static void run(Call *call, Task *task)
{
    g_autoptr(GError) error = NULL;
    setpriority(PRIO_PROCESS, gettid(), NICENESS);
    pthread_mutex_lock(&lock);
    workspace_lock(workspace);
    if (workspace_refresh(workspace, &error) && task(call, &error) && !call->status)
        call_answer(call, workspace_describe(workspace));
    workspace_unlock(workspace);
    pthread_mutex_unlock(&lock);
    if (error)
        fail(call, error);
}

/* Defines a route's handler, whose body is a Task. */
#define HANDLER(name)                                                                              \
    static Task name##_task;                                                                       \
    static void name(Call *call)                                                                   \
    {                                                                                              \
        run(call, name##_task);                                                                    \
    }                                                                                              \
    static bool name##_task(Call *call G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)

static bool has_seen_draft(Call *call, GError **error)
{
    int64_t revision;
    return call_integer(call, "revision", 0, G_MAXINT64, &revision) &&
           workspace_expect_revision(workspace, revision, error);
}

static bool has_seen_file(const Call *call, GError **error)
{
    return workspace_expect_file(workspace, call->rest, call_text(call, "id"), error);
}

/* Each takes what it is given, which is NULL after a failure. */
static bool take_file(const Call *call, char *id, GError **error)
{
    g_autofree char *taken = id;
    return taken && workspace_set_file(workspace, call->rest, taken, error);
}

static bool take_draft(Tree *tree, GError **error)
{
    g_autoptr(Tree) taken = tree;
    return taken && workspace_set_draft(workspace, taken, error);
}

static bool take_other_show(Tree *tree, GError **error)
{
    if (tree)
        settings_carry_over(workspace, tree);
    return take_draft(tree, error);
}

HANDLER(get_state)
{
    return true;
}

/* Never as what it is, so that no browser runs an SVG. */
HANDLER(get_file)
{
    const char *const id = tree_get(workspace->draft, call->rest);
    if (!id)
        return refuse(error, REFUSAL_MISSING, "The show has no such file.");
    g_autofree char *path = blobs_path(workspace->blobs, id);
    g_autofree char *name = g_path_get_basename(call->rest);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return disk_fail(path, error);
    call_send_file(call, "application/octet-stream", fd);
    call_name_download(call, name);
    return true;
}

HANDLER(put_file)
{
    return has_seen_file(call, error) &&
           take_file(call, blobs_adopt(workspace->blobs, call->body_path, call->body_fd, error),
                     error);
}

HANDLER(delete_file)
{
    return has_seen_file(call, error) && workspace_set_file(workspace, call->rest, NULL, error);
}

HANDLER(get_text)
{
    g_autofree char *text = blobs_read_text(workspace->blobs, workspace->draft, call->rest, error);
    if (!text)
        return false;
    json_object *const answer = json_object_new_object();
    json_add_text(answer, "id", tree_get(workspace->draft, call->rest));
    json_add_text(answer, "text", text);
    if (g_str_equal(tree_path_kind(call->rest), "show"))
        json_object_object_add(answer, "values", conf_values(call->rest, text, NULL));
    return give(call, answer);
}

static bool set_text(const Call *call, const char *text, GError **error)
{
    if (strlen(text) > LIMIT_EDITED_TEXT_BYTES)
        return refuse(error, REFUSAL_TOO_LARGE, "That is past the limit of %d kB for editing here.",
                      LIMIT_EDITED_TEXT_BYTES >> 10);
    return take_file(call, blobs_add_text(workspace->blobs, text, error), error);
}

HANDLER(put_text)
{
    if (!json_object_is_type(json_object_object_get(call->json, "text"), json_type_string))
        return refuse(error, REFUSAL_INVALID, "Send the file's \"text\".");
    return has_seen_file(call, error) && set_text(call, call_text(call, "text"), error);
}

HANDLER(post_edits)
{
    json_object *const edits = json_object_object_get(call->json, "edits");
    return has_seen_file(call, error) &&
           take_file(call, workspace_edit(workspace, workspace->draft, call->rest, edits, error),
                     error);
}

HANDLER(get_table)
{
    g_autofree char *text = blobs_read_text(workspace->blobs, workspace->draft, call->rest, error);
    json_object *const sheet = text ? sheet_read(call->rest, text, error) : NULL;
    if (sheet)
        json_add_text(sheet, "id", tree_get(workspace->draft, call->rest));
    return give(call, sheet);
}

HANDLER(put_table)
{
    if (!has_seen_file(call, error))
        return false;
    g_autofree char *old = blobs_read_text(workspace->blobs, workspace->draft, call->rest, NULL);
    g_autofree char *text =
        sheet_write(json_object_object_get(call->json, "rows"), old ?: "", error);
    return text && set_text(call, text, error);
}

HANDLER(post_undo)
{
    return has_seen_draft(call, error) && workspace_undo(workspace, false, error);
}

HANDLER(post_redo)
{
    return has_seen_draft(call, error) && workspace_undo(workspace, true, error);
}

HANDLER(post_discard)
{
    return has_seen_draft(call, error) && workspace_set_draft(workspace, workspace->live, error) &&
           workspace_refresh(workspace, error);
}

HANDLER(post_settle)
{
    return workspace_settle(workspace, call->rest, call_text(call, "id"),
                            call_flag(call, "keep_draft"), error);
}

static bool give_list(Call *call, const char *name, json_object *list)
{
    json_object *const answer = json_object_new_object();
    json_object_object_add(answer, name, list);
    return give(call, answer);
}

HANDLER(get_templates)
{
    return give_list(call, "templates", templates_list(workspace));
}

HANDLER(post_template)
{
    return has_seen_draft(call, error) &&
           take_other_show(templates_read(workspace, call->rest, error), error);
}

HANDLER(get_zip)
{
    int64_t bytes = 0;
    g_auto(GStrv) paths = tree_paths(workspace->draft);
    for (char **path = paths; *path; path++)
        bytes += blobs_size(workspace->blobs, tree_get(workspace->draft, *path));
    const int fd = disk_check_room(workspace->blobs, bytes, error) ? call_scratch_file(call) : -1;
    if (fd < 0)
        return false;
    if (!zip_write(fd, workspace->blobs, workspace->draft, workspace->templates, error)) {
        close(fd);
        return false;
    }
    call_send_file(call, "application/zip", fd);
    call_name_download(call, "show.zip");
    return true;
}

HANDLER(put_zip)
{
    return has_seen_draft(call, error) &&
           take_other_show(zip_read(call->body_path, workspace->blobs, workspace->templates, error),
                           error);
}

typedef struct {
    Call *call;
    char *said; /* by the daemon; NULL if it is not running, and so will play the show later */
} Reload;

static bool reload(void *data, GError **error)
{
    Reload *const asked = data;
    g_autoptr(json_object) answer = daemon_ask(asked->call, "reload");
    g_free(asked->said);
    asked->said = answer ? g_strdup(json_text_of(answer, "message")) : NULL;
    return !*json_text_of(answer, "error") ||
           refuse(error, REFUSAL_INVALID, "The kiosk refused that, and plays on as before. %s",
                  json_text_of(answer, "error"));
}

static bool publish(Call *call, const char *note, GError **error)
{
    Reload asked = {call, NULL};
    const bool published =
        workspace_publish(workspace, &(Publisher){call->person.name, note, reload, &asked}, error);
    g_autofree char *said = asked.said;
    json_object *const answer = published ? workspace_describe(workspace) : NULL;
    if (answer)
        json_add_text(answer, "daemon", said);
    return give(call, answer);
}

HANDLER(post_publish)
{
    return has_seen_draft(call, error) && publish(call, call_text(call, "note"), error);
}

HANDLER(get_versions)
{
    return give_list(call, "versions", history_list(workspace->versions));
}

HANDLER(post_restore)
{
    int64_t number;
    if (!has_seen_draft(call, error) || !call_integer(call, "number", 1, G_MAXINT, &number))
        return false;
    g_autofree char *note = g_strdup_printf("Brought back version %d", (int)number);
    return take_draft(history_read(workspace->versions, (int)number, error), error) &&
           publish(call, note, error);
}

HANDLER(get_settings)
{
    return give(call, settings_read(workspace, error));
}

HANDLER(put_settings)
{
    Reload asked = {call, NULL};
    const Publisher publisher = {call->person.name, "Changed the settings", reload, &asked};
    const bool changed = settings_change(workspace, call->json, &publisher, error);
    g_free(asked.said);
    return changed && give(call, settings_read(workspace, error));
}

/* The draft plays on while another call has the workspace, once that has been opened. */
static void ask_draft(Call *call, const char *method)
{
    g_autoptr(GError) error = NULL;
    if (!workspace->is_open)
        get_state(call);
    if (!workspace->is_open)
        return;
    if (!give(call, method ? draft_link_ask(workspace->link, method, call->json, &error)
                           : templates_strip(workspace, call->rest, &error)))
        fail(call, error);
}

static void post_frame(Call *call)
{
    ask_draft(call, "frame");
}

static void post_check(Call *call)
{
    ask_draft(call, "check");
}

static void get_strip(Call *call)
{
    ask_draft(call, NULL);
}

static void get_schema(Call *call)
{
    call_answer(call, schema_describe());
}

static gboolean rest(void *data G_GNUC_UNUSED)
{
    draft_link_rest(workspace->link);
    return G_SOURCE_CONTINUE;
}

static bool start(const Console *console, GError **error G_GNUC_UNUSED)
{
    g_autofree char *folder = g_build_filename(console->state_dir, WORKSPACE_FOLDER, NULL);
    g_autofree char *templates = file_find_data("templates");
    workspace = workspace_new(console->config, folder, templates);
    rest_timer = g_timeout_add_seconds(REST_CHECK_SECONDS, rest, NULL);
    return true;
}

static void stop(void)
{
    g_clear_handle_id(&rest_timer, g_source_remove);
    g_clear_pointer(&workspace, workspace_free);
}

#define ROUTE(method, path, bytes, handler, body)                                                  \
    {                                                                                              \
        method, "/api/show" path, ROLE_MANAGER, bytes, handler, body, true                         \
    }

static const Route routes[] = {
    ROUTE("GET", "", 0, get_state, BODY_JSON),
    ROUTE("GET", "/schema", 0, get_schema, BODY_JSON),
    ROUTE("GET", "/files/*", 0, get_file, BODY_JSON),
    ROUTE("PUT", "/files/*", (int64_t)LIMIT_SHOW_FILE_MEGABYTES << 20, put_file, BODY_FILE),
    ROUTE("DELETE", "/files/*", FORM_BYTES, delete_file, BODY_JSON),
    ROUTE("GET", "/text/*", 0, get_text, BODY_JSON),
    ROUTE("PUT", "/text/*", TEXT_BYTES, put_text, BODY_JSON),
    ROUTE("POST", "/edits/*", EDITS_BYTES, post_edits, BODY_JSON),
    ROUTE("GET", "/table/*", 0, get_table, BODY_JSON),
    ROUTE("PUT", "/table/*", TEXT_BYTES, put_table, BODY_JSON),
    ROUTE("POST", "/undo", FORM_BYTES, post_undo, BODY_JSON),
    ROUTE("POST", "/redo", FORM_BYTES, post_redo, BODY_JSON),
    ROUTE("POST", "/discard", FORM_BYTES, post_discard, BODY_JSON),
    ROUTE("POST", "/settle/*", FORM_BYTES, post_settle, BODY_JSON),
    ROUTE("POST", "/frame", EDITS_BYTES, post_frame, BODY_JSON),
    ROUTE("POST", "/check", FORM_BYTES, post_check, BODY_JSON),
    ROUTE("GET", "/templates", 0, get_templates, BODY_JSON),
    ROUTE("GET", "/templates/*", 0, get_strip, BODY_JSON),
    ROUTE("POST", "/templates/*", FORM_BYTES, post_template, BODY_JSON),
    ROUTE("GET", "/zip", 0, get_zip, BODY_JSON),
    ROUTE("PUT", "/zip", (int64_t)LIMIT_SHOW_MEGABYTES << 20, put_zip, BODY_FILE),
    ROUTE("POST", "/publish", FORM_BYTES, post_publish, BODY_JSON),
    ROUTE("GET", "/versions", 0, get_versions, BODY_JSON),
    ROUTE("POST", "/restore", FORM_BYTES, post_restore, BODY_JSON),
    ROUTE("GET", "/settings", 0, get_settings, BODY_JSON),
    ROUTE("PUT", "/settings", EDITS_BYTES, put_settings, BODY_JSON),
    {0},
};

const RouteGroup show_routes = {routes, start, stop};
