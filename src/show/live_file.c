#include "show/live_file.h"

#include <string.h>
#include <unistd.h>

#include "base/fence.h"
#include "base/file_name.h"
#include "show/formulas.h"
#include "show/paths.h"
#include "show/read_tables.h"
#include "show/walk.h"

/* Stands for a value that only the playing show knows. No path holds it. */
#define UNKNOWN "\x01"

bool live_file_is_meant(const Node *node)
{
    if (!node->string || !strchr(node->string, '{'))
        return false;
    /* Its folder may have the braces, and a pattern follow. */
    g_autofree char *path = paths_resolve(node->origin, node->string);
    g_autofree char *folder = g_path_get_dirname(path);
    return access(path, F_OK) < 0 &&
           (strchr(strrchr(path, '/') ?: path, '{') || access(folder, F_OK) < 0);
}

/* The folder that is written out before the first value. */
static char *find_written_folder(Origin origin, const char *text)
{
    g_autofree char *start = g_strndup(text, strcspn(text, "{"));
    g_autofree char *folder = g_path_get_dirname(g_strdelimit(g_strchug(start), "\\", '/'));
    return paths_resolve(origin, folder);
}

Sprite *live_file_sprite(Loader *loader, const Node *node, const Sprite *model)
{
    const Extent size = model->file.size;
    const Formula *const formula =
        formulas_read_text(loader, (FormulaUse){.node = node, .live = true});
    if (!formula)
        return NULL;
    g_autofree char *folder = find_written_folder(node->origin, formula->text);
    if (!fence_allows(folder)) {
        loader_fail(loader, node->origin, "%s: " FENCE_REASON, folder);
        return NULL;
    }
    g_autofree char *recipe = g_strdup_printf("file %p", (void *)formula);
    Sprite *const sprite = loader_sprite(loader, recipe, node->origin);
    const float side = MAX(size.width, size.height);
    sprite->kind = SPRITE_FILE;
    sprite->loop = model->loop;
    sprite->volume = model->volume;
    sprite->texts = arena_copy(loader->keep, &formula, 1, sizeof(const Formula *));
    sprite->text_count = 1;
    sprite->size_given = size.width > 0 && size.height > 0;
    sprite->size = sprite->size_given ? size : (Extent){side, side};
    sprite->file = model->file;
    return sprite;
}

static char *look_for(const Sprite *sprite, const char *written)
{
    g_autofree char *name = g_strdelimit(g_strstrip(g_strdup(written)), "\\", '/');
    if (g_path_is_absolute(name))
        return file_name_find(name);
    for (const char *const *folder = sprite->file.folders; *folder; folder++) {
        g_autofree char *joined = g_build_filename(*folder, name, NULL);
        g_autofree char *path = file_name_find(joined);
        if (access(path, F_OK) == 0)
            return g_steal_pointer(&path);
    }
    return g_build_filename(sprite->file.folders[0], name, NULL);
}

static bool is_under(const char *path, const char *folder)
{
    g_autofree char *plain_path = g_canonicalize_filename(path, NULL);
    g_autofree char *plain_folder = g_canonicalize_filename(folder, NULL);
    return path_is_within(plain_path, plain_folder);
}

/* A name that only the playing show knows leads nowhere that a check of the show has not seen. */
static bool is_foreseen(const Sprite *sprite, const char *path)
{
    const LiveFile *const file = &sprite->file;
    g_autofree char *written = find_written_folder(sprite->origin, sprite->texts[0]->text);
    bool foreseen = is_under(path, file->show_folder) || is_under(path, written);
    for (const char *const *folder = file->folders; !foreseen && *folder; folder++)
        foreseen = is_under(path, *folder);
    for (int i = 0; !foreseen && i < file->named_count; i++) {
        g_autofree char *named = look_for(sprite, file->named[i].written);
        g_autofree char *folder = g_path_get_dirname(named);
        foreseen = is_under(path, folder);
    }
    return foreseen;
}

char *live_file_find(const Sprite *sprite, const char *written)
{
    g_autofree char *path = look_for(sprite, written);
    return is_foreseen(sprite, path) ? g_steal_pointer(&path)
                                     : g_strconcat(path, " (outside the show's folder)", NULL);
}

/* Works out a formula as if every cell that it reads were in one row. */
typedef struct {
    const Table *table;
    int table_index, row, language;
    const Each *each; /* whose objects have the row; or NULL */
    const char *cell; /* the last that was read */
    bool read_unknown, read_by_index;
    int language_count;
    char *scratch;
} Trial;

static Value read_in_trial(Evaluation *evaluation, const Lookup *lookup, int64_t row G_GNUC_UNUSED)
{
    Trial *const trial = evaluation->data;
    const bool by_index = lookup->meaning == MEANING_CELL && lookup->index == trial->table_index;
    const bool is_own = trial->each && lookup->kind == LOOKUP_NAME && lookup->own;
    g_autofree char *name =
        by_index || is_own ? table_column_name(lookup->member ?: lookup->name) : NULL;
    const Column *const column = name ? table_find_column(trial->table, name) : NULL;
    trial->read_unknown |= !column;
    if (!column)
        return value_text(UNKNOWN);
    const Cell *const cell = table_cell(trial->table, trial->row, column, trial->language);
    trial->read_by_index |= by_index;
    trial->language_count = MAX(trial->language_count, column->language_count);
    trial->cell = cell->text;
    return *cell;
}

/* NULL unless the row alone decides it, and is sure to mean a file by it. */
static const char *try_row(Loader *loader, const Formula *formula, Trial *trial)
{
    char room[VALUE_NUMBER_BYTES];
    Evaluation evaluation = {read_in_trial, trial, .scratch = trial->scratch,
                             .scratch_end = trial->scratch + FORMULA_SCRATCH_BYTES};
    trial->cell = NULL;
    const char *const written = value_spell(formula_evaluate(formula, &evaluation), room);
    if (!trial->cell || !*trial->cell || !*written || strstr(written, UNKNOWN) ||
        (trial->read_unknown && !trial->read_by_index))
        return NULL;
    /* A name that is put together may be meant only for the rows that `where` picks. */
    const bool may_be_unused =
        trial->each && trial->each->where && !g_str_equal(written, trial->cell);
    return may_be_unused ? NULL : loader_name(loader, written);
}

typedef struct {
    Sprite *sprite;
    GArray *named, *videos;
    GHashTable *seen;
    GPtrArray *folders;
} Finding;

static void add_folder(Finding *finding, const char *folder)
{
    if (folder && !g_ptr_array_find_with_equal_func(finding->folders, folder, g_str_equal, NULL))
        g_ptr_array_add(finding->folders, (void *)folder);
}

static void try_table(Loader *loader, Finding *finding, int index, const Each *each)
{
    const Formula *const formula = finding->sprite->texts[0];
    const Table *const table = loader->show.tables[index].first;
    g_autofree char *scratch = g_malloc(FORMULA_SCRATCH_BYTES);
    Trial trial = {table, index, .each = each, .language_count = 1, .scratch = scratch};
    if (!table)
        return;
    /* "{photo}" is a path in a cell; "art/{name}.png" is a path in the show. */
    if (formula->text[0] == '{')
        add_folder(finding, table->folder);
    for (; trial.language < trial.language_count; trial.language++) {
        for (trial.row = 0; trial.row < table->row_count; trial.row++) {
            const char *const written = try_row(loader, formula, &trial);
            const int line = table->lines ? table->lines[trial.row] : 0;
            const NamedFile file = {written,
                                    line ? (Origin){table->path, line} : finding->sprite->origin};
            if (written && g_hash_table_add(finding->seen, (void *)written))
                g_array_append_val(file_name_is_video(written) ? finding->videos : finding->named,
                                   file);
        }
    }
    const bool size_unknown = each && each->page && each->page_rows == LIMIT_OBJECTS;
    const int opening = !each || size_unknown ? 1 : each->arrives ? 2 : each->page_rows;
    finding->sprite->file.opening_count = MIN(opening, (int)finding->named->len);
}

typedef struct {
    const Each *each;
    GHashTable *eaches_by_sprite;
} Pairing;

static void pair_sprite(void *data, const Sprite *sprite)
{
    const Pairing *const pairing = data;
    if (sprite->kind != SPRITE_FILE)
        return;
    GPtrArray *eaches = g_hash_table_lookup(pairing->eaches_by_sprite, sprite);
    if (!eaches)
        g_hash_table_insert(pairing->eaches_by_sprite, (void *)sprite, eaches = g_ptr_array_new());
    if (!g_ptr_array_find(eaches, pairing->each, NULL))
        g_ptr_array_add(eaches, (void *)pairing->each);
}

static void skip_action(void *data G_GNUC_UNUSED, const Action *action G_GNUC_UNUSED)
{
}

/* For each sprite, the layers with `each` whose objects may wear it. */
static GHashTable *find_eaches(const Show *show)
{
    Pairing pairing = {.eaches_by_sprite = g_hash_table_new_full(
                           NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    for (const Scene *scene = show->scenes; scene < show->scenes + show->scene_count; scene++) {
        for (int i = 0; i < scene->layer_count; i++) {
            const Scene alone = {.layers = &scene->layers[i], .layer_count = 1};
            if ((pairing.each = scene->layers[i].each))
                scene_walk(show, &alone, &(SceneVisitor){pair_sprite, skip_action, &pairing});
        }
    }
    return pairing.eaches_by_sprite;
}

/* The simulation needs one size for it, and the first picture's is the best guess. */
static void guess_size(Loader *loader, Sprite *sprite)
{
    const LiveFile *const file = &sprite->file;
    if (sprite->size_given || !file->named_count)
        return;
    g_autofree char *path = live_file_find(sprite, file->named[0].written);
    const ClipSpec spec = {
        .paths = (const char *[]){path, NULL}, .frame_count = 1, .size = file->size};
    g_autoptr(Clip) clip = clip_open(loader->art, &spec, NULL);
    if (clip)
        sprite->size = clip->frames[0].size;
}

static void finish_sprite(Loader *loader, Sprite *sprite, const GPtrArray *eaches)
{
    const Formula *const formula = sprite->texts[0];
    g_autoptr(GArray) named = g_array_new(false, false, sizeof(NamedFile));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) videos = g_array_new(false, false, sizeof(NamedFile));
    Finding finding = {sprite, named, videos, seen, arena_new_list(loader->keep)};
    for (int i = 0; i < formula->lookup_count; i++) {
        if (formula->lookups[i]->meaning == MEANING_CELL)
            try_table(loader, &finding, formula->lookups[i]->index, NULL);
    }
    for (guint i = 0; eaches && i < eaches->len; i++) {
        const Each *const each = eaches->pdata[i];
        try_table(loader, &finding, each->table, each);
    }
    g_autofree char *own_folder = g_path_get_dirname(sprite->origin.file);
    add_folder(&finding, loader_name(loader, own_folder));
    /* A cell may have been copied to a counter. */
    for (int i = 0; i < loader->show.table_count; i++)
        add_folder(&finding,
                   loader->show.tables[i].first ? loader->show.tables[i].first->folder : NULL);
    g_ptr_array_add(finding.folders, NULL);
    sprite->file.folders = (const char *const *)finding.folders->pdata;
    sprite->file.named = arena_copy(loader->keep, named->data, named->len, sizeof(NamedFile));
    sprite->file.named_count = (int)named->len;
    sprite->file.videos = arena_copy(loader->keep, videos->data, videos->len, sizeof(NamedFile));
    sprite->file.video_count = (int)videos->len;
    guess_size(loader, sprite);
}

void live_files_finish(Loader *loader, const char *show_folder)
{
    g_autoptr(GHashTable) eaches = NULL;
    for (guint i = 0; i < loader->opened_sprites->len && loader->mistake_count == 0; i++) {
        Sprite *const sprite = loader->opened_sprites->pdata[i];
        if (sprite->kind != SPRITE_FILE)
            continue;
        eaches = eaches ?: find_eaches(&loader->show);
        sprite->file.show_folder = loader_name(loader, show_folder);
        finish_sprite(loader, sprite, g_hash_table_lookup(eaches, sprite));
    }
}
