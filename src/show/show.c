#include "show/show.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "show/compile.h"
#include "show/formulas.h"
#include "show/paths.h"
#include "show/read_action.h"
#include "show/read_tables.h"
#include "show/references.h"
#include "show/sections.h"

/* In one reference-counted block. */
typedef struct {
    Show show;
    Arena *arena;
} OwnedShow;

static void begin(Loader *loader, Problems *problems)
{
    loader_init(loader, arena_new(), problems);
    settings_set_defaults(loader);
}

static Show *conclude(Loader *loader, const char *path)
{
    compile_finish(loader, path);
    OwnedShow *owned = g_atomic_rc_box_new(OwnedShow);
    *owned = (OwnedShow){loader->show, loader->keep};
    const bool valid = loader->mistake_count == 0;
    loader_finish(loader);
    if (valid)
        return &owned->show;
    show_unref(&owned->show);
    return NULL;
}

static bool check_total_size(Loader *loader, const char *path, size_t total_bytes)
{
    return total_bytes <= LIMIT_CONFIG_BYTES ||
           loader_fail(loader, (Origin){path, 0},
                       "with this file the configuration is past the limit of %d MB; move art "
                       "written in place into files of its own",
                       LIMIT_CONFIG_BYTES >> 20);
}

/* Returns false if there is no point in reading further files. */
static bool add_file(Loader *loader, const char *path, size_t *total_bytes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = file_read(path, LIMIT_CONFIG_BYTES, &error);
    if (!bytes) {
        loader->doubts_everything = true;
        loader_fail(loader, (Origin){0}, "%s", error->message);
        return *total_bytes > 0;
    }
    *total_bytes += MAX(g_bytes_get_size(bytes), 1);
    if (!check_total_size(loader, path, *total_bytes)) {
        loader->doubts_everything = true;
        return false;
    }
    compile_add(loader, path, g_bytes_get_data(bytes, NULL) ?: "", g_bytes_get_size(bytes));
    return true;
}

static void add_drop_ins(Loader *loader, const char *path, size_t *total_bytes)
{
    g_autofree char *folder = g_strconcat(path, ".d", NULL);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return;
    if (access(folder, R_OK | X_OK) < 0)
        loader_fail(loader, (Origin){folder, 0}, "%s", g_strerror(errno));
    const GPtrArray *names = paths_list(loader, paths_note(loader, folder));
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *file = g_build_filename(folder, name, NULL);
        /* Editors and macOS leave hidden files that end in .conf too. */
        if (*name != '.' && g_str_has_suffix(name, ".conf") && !add_file(loader, file, total_bytes))
            return;
    }
}

static Show *load(const char *path, bool thorough, TableStamps *table_stamps, Problems *problems)
{
    Loader loader;
    size_t total_bytes = 0;
    begin(&loader, problems);
    loader.thorough = thorough;
    loader.table_stamps = table_stamps;
    if (add_file(&loader, path, &total_bytes))
        add_drop_ins(&loader, path, &total_bytes);
    return conclude(&loader, path);
}

Show *show_load(const char *path, Problems *problems)
{
    return load(path, false, NULL, problems);
}

Show *show_load_stamping(const char *path, TableStamps *table_stamps, Problems *problems)
{
    return load(path, false, table_stamps, problems);
}

Show *show_check(const char *path, Problems *problems)
{
    return load(path, true, NULL, problems);
}

Show *show_load_text(const char *path, const char *text, Problems *problems)
{
    Loader loader;
    begin(&loader, problems);
    if (check_total_size(&loader, path, strlen(text)))
        compile_add(&loader, path, text, strlen(text));
    return conclude(&loader, path);
}

Show *show_ref(Show *show)
{
    return g_atomic_rc_box_acquire(show);
}

static void free_arena(void *owned)
{
    arena_free(((OwnedShow *)owned)->arena);
}

void show_unref(Show *show)
{
    if (show)
        g_atomic_rc_box_release_full(show, free_arena);
}

int show_find_scene(const Show *show, const char *name)
{
    for (int i = 0; i < show->scene_count; i++) {
        if (strcmp(show->scenes[i].name, name) == 0)
            return i;
    }
    return -1;
}

int show_find_counter(const Show *show, const char *name)
{
    for (int i = 0; i < show->counter_count; i++) {
        if (strcmp(show->counters[i].name, name) == 0)
            return i;
    }
    return -1;
}

/* Makes a loader know the names that it knew when it had read `show`. */
static void recall_names(Loader *loader, const Show *show, const Node *where)
{
    loader->show = *show;
    loader->finished_names = ((const OwnedShow *)show)->arena;
    for (int i = 0; i < show->counter_count; i++)
        *counter_get(loader, counter_define(loader, show->counters[i].name, where)) =
            show->counters[i];
    for (int i = 0; i < show->scene_count; i++)
        catalog_put(&loader->scenes, show->scenes[i].name, where);
    for (int i = 0; i < show->sound_count; i++)
        catalog_put(&loader->sounds, show->sounds[i].name, where);
    for (int i = 0; i < show->table_count; i++)
        catalog_put(&loader->tables, show->tables[i].name, where);
    for (int i = 0; i < show->pool_count; i++)
        catalog_put(&loader->pools, show->pools[i].name, where);
}

typedef struct {
    Action action;
    Arena *arena;
} OwnedAction;

void action_free(Action *action)
{
    if (!action)
        return;
    arena_free(((OwnedAction *)action)->arena);
    g_free(action);
}

Action *show_parse_action(const Show *show, const char *text, GError **error)
{
    if (strlen(text) > LIMIT_TEXT_BYTES || !g_utf8_validate(text, -1, NULL)) {
        error_set(error, "an action is UTF-8 text within the limit of %d bytes", LIMIT_TEXT_BYTES);
        return NULL;
    }
    const Node node = {NODE_STRING, .key = "send", .string = text};
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Arena) arena = arena_new();
    g_auto(Loader) loader;
    Actions actions;
    loader_init(&loader, arena, problems);
    recall_names(&loader, show, &node);
    const Key key = {.objectless = true};
    loader.key = &key;
    read_actions(&loader, &node, &key, &actions);
    formulas_finish(&loader);
    references_check(&loader);
    if (problems->len == 0) {
        const OwnedAction owned = {actions.items[0], g_steal_pointer(&arena)};
        return g_memdup2(&owned, sizeof owned);
    }
    error_set(error, "%s", (const char *)problems->pdata[0]);
    return NULL;
}
