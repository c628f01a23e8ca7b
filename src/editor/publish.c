/* diorama-publish: the console's Publish, for a show that is in a folder or a zip. */
#include <fcntl.h>
#include <linux/capability.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/file_name.h"
#include "cli/command.h"
#include "cli/console.h"
#include "daemon/asking.h"
#include "daemon/request.h"
#include "editor/disk.h"
#include "editor/import.h"
#include "editor/owner.h"
#include "editor/settings.h"
#include "editor/zip.h"

/* Holds the revision of the show that was last published with --once. */
#define ONCE_RECORD "published-once"
/* A reload waits for a winner to leave the screen. */
#define RELOAD_SECONDS 600

typedef struct {
    const char *source;
    char *config, *state_dir, *socket, *note;
    gboolean dry_run, once, keep_settings;
} Options;

static void options_finish(Options *options)
{
    g_free(options->config);
    g_free(options->state_dir);
    g_free(options->socket);
    g_free(options->note);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_finish)

static bool parse(Options *options, int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &options->dry_run,
         "Check it, and say whether it differs from the kiosk's show", NULL},
        {"once", 0, 0, G_OPTION_ARG_NONE, &options->once,
         "Do nothing if it is as it was at the last --once, so that later edits stay", NULL},
        {"keep-settings", 0, 0, G_OPTION_ARG_NONE, &options->keep_settings,
         "Keep the kiosk's screen, touch, sound and hours where it gives none", NULL},
        {"note", 0, 0, G_OPTION_ARG_STRING, &options->note,
         "What the console's list of versions says of it", "TEXT"},
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &options->config,
         "The show to replace (default: " DEFAULT_CONFIG ")", "FILE"},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &options->state_dir,
         "Where the console keeps versions (default: " DEFAULT_CONSOLE_STATE ")", "DIR"},
        {"socket", 0, 0, G_OPTION_ARG_FILENAME, &options->socket,
         "The daemon's socket (default: " DEFAULT_SOCKET ")", "PATH"},
        {0},
    };
    const Usage usage = {
        .parameters = "FOLDER|ZIP",
        .summary =
            "Checks a show, puts it in place of the kiosk's at one stroke, and reloads.\n"
            "If anything fails the old show plays on. It stays among the console's versions.",
        .examples = "  sudo diorama publish my-show\n",
        .entries = entries,
        .min_arguments = 1,
        .max_arguments = 1,
    };
    if (!command_parse(&usage, &argc, &argv))
        return false;
    options->source = argv[1];
    options->config = options->config ?: g_strdup(DEFAULT_CONFIG);
    options->state_dir = options->state_dir ?: g_strdup(DEFAULT_CONSOLE_STATE);
    options->socket = options->socket ?: g_strdup(DEFAULT_SOCKET);
    options->note = options->note ?: g_strdup("Published by a command");
    return true;
}

/* As diorama-console.service does at each start, which may be yet to come. */
static bool let_write(uid_t user, const char *config, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(config);
    g_autofree char *rules = g_strdup_printf("u:%u:rwX,d:u:%u:rwX", user, user);
    const char *argv[] = {"setfacl", "--recursive", "--physical", "--modify",
                          rules,     "--",          folder,       NULL};
    int status;
    return g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                        &status, error) &&
           (status == 0 || error_set(error, "%s: cannot let the console write there", folder));
}

/* Of root's powers it keeps only reading, as the show may lie in a private folder. */
static bool become_the_console(const Options *options, GError **error)
{
    struct stat status;
    if (geteuid() != 0 || stat(options->state_dir, &status) < 0 || status.st_uid == 0)
        return owner_become(options->state_dir, error);
    if (!options->dry_run && !let_write(status.st_uid, options->config, error))
        return false;
    prctl(PR_SET_KEEPCAPS, 1);
    const unsigned reading = CAP_TO_MASK(CAP_DAC_READ_SEARCH);
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    const struct __user_cap_data_struct kept[_LINUX_CAPABILITY_U32S_3] = {{reading, reading, 0}};
    return owner_become(options->state_dir, error) &&
           (syscall(SYS_capset, &header, kept) == 0 || disk_fail("giving up root", error));
}

static bool reload(void *socket, GError **error)
{
    g_autoptr(GError) absence = NULL;
    g_autoptr(FILE) stream = asking_send(socket, "reload", -1, RELOAD_SECONDS, &absence);
    if (!stream) {
        fprintf(stderr, "diorama: not reloaded: %s\n", absence->message);
        return true;
    }
    g_autoptr(json_object) answer = asking_read_answer(stream);
    const char *const problem = answer ? json_text_of(answer, "error") : "It did not answer.";
    return !*problem ||
           error_set(error, "The kiosk refused the show, and plays on as before.\n%s", problem);
}

/* A folder that holds nothing but a zip stands for that zip. */
static char *find_zip(const char *source)
{
    g_autoptr(GDir) dir = g_dir_open(source, 0, NULL);
    if (!dir)
        return g_str_has_suffix(source, ".conf") ? NULL : g_strdup(source);
    g_autofree char *zip = NULL;
    for (const char *name; (name = g_dir_read_name(dir));) {
        if (*name == '.' || g_ascii_strcasecmp(name, "desktop.ini") == 0)
            continue;
        if (zip || !file_name_has_ending(name, (const char *[]){"zip", NULL}))
            return NULL;
        zip = g_build_filename(source, name, NULL);
    }
    return g_steal_pointer(&zip);
}

static Tree *read_source(const Workspace *workspace, const char *source, GError **error)
{
    struct stat status;
    if (stat(source, &status) < 0) {
        disk_fail(source, error);
        return NULL;
    }
    g_autofree char *zip = find_zip(source);
    if (zip)
        return zip_read(zip, workspace->blobs, workspace->templates, error);
    if (S_ISDIR(status.st_mode))
        return import_folder(source, workspace->blobs, workspace->templates, error);
    error_set(error, "%s: give the folder that holds the show, and not its file", source);
    return NULL;
}

/* Returns what to tell the user. */
static const char *replace_show(Workspace *workspace, Tree *tree, const Options *options,
                                GError **error)
{
    if (options->keep_settings)
        settings_carry_over(workspace, tree);
    g_auto(GStrv) changed = tree_differences(workspace->live, tree);
    if (!*changed)
        return "unchanged: the kiosk has this show already";
    if (!workspace_set_draft(workspace, tree, error))
        return NULL;
    if (options->dry_run)
        return workspace_check(workspace, error) ? "would publish: the show has no mistake" : NULL;
    const Publisher publisher = {NULL, options->note, reload, options->socket};
    return workspace_publish(workspace, &publisher, error) ? "published" : NULL;
}

static const char *publish(Workspace *workspace, const Options *options, GError **error)
{
    g_autoptr(Tree) tree = read_source(workspace, options->source, error);
    if (!tree)
        return NULL;
    g_autofree char *revision = tree_revision(tree), *last = NULL;
    g_autofree char *record = g_build_filename(workspace->folder, ONCE_RECORD, NULL);
    if (options->once && g_file_get_contents(record, &last, NULL, NULL) &&
        g_str_equal(last, revision))
        return "unchanged: this show has been published before";
    const char *const outcome = replace_show(workspace, tree, options, error);
    /* After a power cut just here, the next try finds the show in place and only notes that. */
    const GFileSetContentsFlags safely =
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE;
    if (outcome && options->once && !options->dry_run &&
        !g_file_set_contents_full(record, revision, -1, safely, 0600, error))
        return NULL;
    return outcome;
}

static bool run(const Options *options, GError **error)
{
    g_autofree char *templates = file_find_data("templates");
    g_autofree char *folder = g_build_filename(options->state_dir, WORKSPACE_FOLDER, NULL);
    if (!become_the_console(options, error))
        return false;
    if (faccessat(AT_FDCWD, options->state_dir, W_OK, AT_EACCESS) < 0)
        return error_set(error, "%s: cannot write there; use sudo", options->state_dir);
    g_autoptr(Workspace) workspace = workspace_new_guest(options->config, folder, templates);
    workspace_lock(workspace);
    if (!workspace_refresh(workspace, error))
        return false;
    const char *const outcome = publish(workspace, options, error);
    workspace_leave(workspace);
    if (outcome)
        puts(outcome);
    return outcome != NULL;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_set_prgname("diorama");
    /* The daemon must be able to read what is published. */
    umask(022);
    argv[0] = (char *)"publish";
    g_auto(Options) options = {0};
    if (!parse(&options, argc, argv))
        return EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    return run(&options, &error) ? EXIT_SUCCESS : command_fail(error);
}
