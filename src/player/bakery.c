#include "player/bakery.h"

#include <stdatomic.h>

#include "render/crew.h"

/* Each holds a decoded original while it works, so more would cost a small board its memory. */
#define MAX_BAKERS 4

typedef struct {
    ArtPainter *painter;
    Rotation rotation;
    Costume *costumes;
    GError **errors; /* by Sprite.index */
    /*
     * Arrays of sprites, each for one thread. The first has all that need fonts. The others have
     * those that are cut from one file, which is thus decoded once and let go at once.
     */
    GPtrArray *batches;
    atomic_uint next_batch;
} Bakery;

static GPtrArray *add_batch(Bakery *bakery)
{
    GPtrArray *const batch = g_ptr_array_new();
    g_ptr_array_add(bakery->batches, batch);
    return batch;
}

/* Returns the first sprite of each clip, which is the one to bake. */
static GHashTable *sort_into_batches(Bakery *bakery, const Show *show)
{
    GHashTable *const first_by_clip = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) batch_by_path = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *const words = add_batch(bakery);
    for (int i = 0; i < show->sprite_count; i++) {
        const Sprite *const sprite = show->sprites[i];
        if (sprite->kind != SPRITE_CLIP) {
            g_ptr_array_add(words, (void *)sprite);
        } else if (!g_hash_table_contains(first_by_clip, sprite->clip)) {
            const char *const path = clip_path(sprite->clip, 0);
            GPtrArray *const batch =
                (path ? g_hash_table_lookup(batch_by_path, path) : NULL) ?: add_batch(bakery);
            g_ptr_array_add(batch, (void *)sprite);
            g_hash_table_insert(first_by_clip, (void *)sprite->clip, (void *)sprite);
            if (path)
                g_hash_table_insert(batch_by_path, (void *)path, batch);
        }
    }
    return first_by_clip;
}

static void bake_batches(void *data, int member G_GNUC_UNUSED)
{
    Bakery *const bakery = data;
    g_autoptr(ArtPainter) own = art_painter_new(art_painter_scale(bakery->painter));
    for (unsigned next; (next = bakery->next_batch++) < bakery->batches->len;) {
        const GPtrArray *const batch = bakery->batches->pdata[next];
        for (unsigned i = 0; i < batch->len; i++) {
            const Sprite *const sprite = batch->pdata[i];
            costume_init(&bakery->costumes[sprite->index], sprite, next ? own : bakery->painter,
                         bakery->rotation, &bakery->errors[sprite->index]);
        }
        art_painter_trim(own);
    }
}

void bakery_bake(const Show *show, ArtPainter *painter, Rotation rotation, Costume *costumes,
                 Problems *problems)
{
    g_autoptr(GPtrArray) batches =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autofree GError **errors = g_new0(GError *, show->sprite_count);
    Bakery bakery = {painter, rotation, costumes, errors, batches, 0};
    g_autoptr(GHashTable) first_by_clip = sort_into_batches(&bakery, show);
    Crew *const crew = crew_new();
    crew_run(crew, (int)MIN(MIN(g_get_num_processors(), MAX_BAKERS), batches->len), bake_batches,
             &bakery);
    crew_free(crew);

    for (int i = 0; i < show->sprite_count; i++) {
        const Sprite *const sprite = show->sprites[i];
        const Sprite *const twin = g_hash_table_lookup(first_by_clip, sprite->clip);
        if (twin && twin != sprite)
            costume_init_like(&costumes[i], sprite, &costumes[twin->index]);
        if (errors[i])
            problems_add(problems, sprite->origin, "%s", errors[i]->message);
        g_clear_error(&errors[i]);
    }
}
