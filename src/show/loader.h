/* What the readers share while they turn trees into a show: memory, names and complaints. */
#pragma once

#include "base/helper.h"
#include "base/nearest.h"
#include "show/arena.h"
#include "show/node.h"
#include "show/show.h"

typedef struct {
    Name name;
    const Node *node; /* NULL for a counter that is only mentioned so far */
    void *value;      /* its reader's */
} Entry;

/* The named entries of one kind, in the order first written. */
typedef struct {
    const char *kind;
    GArray *entries;
    GHashTable *positions;
} Catalog;

typedef struct {
    const Node *open, *campaigns;
} HoursNodes;

typedef struct {
    Show show;
    Arena *keep;    /* the show's */
    Arena *scratch; /* goes when loading ends */
    Problems *problems;
    GHashTable *table_stamps; /* may be NULL */
    Problems *flaws;          /* Show.flaws */
    int mistake_count;
    /* Also look for what need not stop a show, and go on decoding art after a mistake. */
    bool thorough;

    /* These are read once every file has had its say. */
    const Node *start, *overlay, *idle, *on_idle;
    HoursNodes hours;
    Catalog counters, sprites, actors, scenes, pools, sounds, tables;
    /* Those of the show that an action from outside is for. It cannot define a counter. */
    const Arena *finished_names;
    const struct Key *key;               /* the innermost being read */
    GPtrArray *formulas, *formula_gifts; /* see formulas.h */
    GPtrArray *deferred;                 /* Show.deferred */
    GHashTable *plain_formulas;
    Actor *named_actors; /* Show.actors */
    int scene;           /* the one being read, or -1 */
    /* Words in whatever could not be read. It may define them, so they are never "unknown". */
    GHashTable *doubtful_words;
    bool doubts_everything; /* a whole file is unread */
    GHashTable *seen;       /* see loader_first_time */
    GArray *references;     /* Reference: names that can be checked only at the end */
    GPtrArray *cast_actors; /* every Actor made, named or on a layer */
    int64_t cast_size;      /* their states and actions; see LIMIT_CAST_SIZE */

    ArtLoader *art;
    Helper *video_helper;      /* NULL until there is a video */
    GPtrArray *opened_sprites; /* every Sprite, shown or not */
    GHashTable *sprites_by_recipe;
    GHashTable *initial_nodes; /* by Key */
    GHashTable *maps_by_path;
    const char *font_folder; /* NULL if the show has none */
    GHashTable *listings;    /* a folder's sorted names */
    GHashTable *files;       /* the set for Show.files */
} Loader;

void loader_init(Loader *loader, Arena *keep, Problems *problems);
void loader_finish(Loader *loader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loader, loader_finish)

/* At a scale of 1. */
ArtPainter *loader_painter(Loader *loader);
Name loader_name(Loader *loader, const char *name);
/* The one Sprite for a description of its looks. It is blank when that is new. */
Sprite *loader_sprite(Loader *loader, const char *recipe, Origin origin);
/* True the first time that it is asked about a string. */
bool loader_first_time(Loader *loader, const char *key);

/* Each of these reports a mistake and returns false. */
bool loader_fail(Loader *loader, Origin origin, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* "KEY" must be ..., not VALUE */
bool loader_expected(Loader *loader, const Node *node, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Adds to Show.flaws; if the loader is thorough, it is a mistake instead. */
#define loader_flaw(loader, ...)                                                                   \
    ((loader)->thorough ? (void)loader_fail(loader, __VA_ARGS__)                                   \
                        : problems_add((loader)->flaws, __VA_ARGS__))

void loader_doubt_text(Loader *loader, const char *text);
void loader_doubt(Loader *loader, const Node *node);
bool loader_doubts(const Loader *loader, const char *word);

/* Gathers the words that would have been right. Start from `(Choices){.nearest.typed = word}`. */
#define CHOICES_LISTED 40
typedef struct {
    Nearest nearest;
    const char *words[CHOICES_LISTED];
    int count;
} Choices;

void choices_offer(Choices *choices, const char *word);
/* "a, b or c" */
char *choices_list(const Choices *choices);
/* Whether a search through every name is still worth its time. */
bool loader_wants_choices(const Loader *loader);
/* Reports an unknown name with the nearest choice, unless it is in doubt. `where` may be "". */
bool loader_unknown(Loader *loader, Origin origin, const char *kind, const char *where,
                    const Choices *choices);

/* It lives as long as `arena`. */
void catalog_init(Catalog *catalog, Arena *arena, const char *kind);
/* Adds an entry, or replaces the node of the one with that name. Returns its index. */
int catalog_put(Catalog *catalog, Name name, const Node *node);
/* An index, or -1. */
int catalog_find(const Catalog *catalog, const char *name);
/* As catalog_find, but an unknown name is a mistake. */
int catalog_require(Loader *loader, const Catalog *catalog, const char *name, Origin origin);

static inline int catalog_count(const Catalog *catalog)
{
    return (int)catalog->entries->len;
}

/* Valid until the next catalog_put. */
static inline Entry *catalog_entry(const Catalog *catalog, int index)
{
    return &g_array_index(catalog->entries, Entry, index);
}
