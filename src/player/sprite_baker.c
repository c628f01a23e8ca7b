#include "player/sprite_baker.h"

#include <stdatomic.h>

#include "render/thread_pool.h"

/* Each holds a decoded original while it works, so more would cost a small board its memory. */
#define MAX_BAKERS 4

typedef struct {
    ArtPainter *painter;
    Rotation rotation;
    BakedSprite *sprites;
    GError **errors; /* by Sprite.index */
    /*
     * Arrays of sprites, each for one thread. The first has all that need fonts. The others have
     * those that are cut from one file, which is thus decoded once and let go at once.
     */
    GPtrArray *batches;
    atomic_uint next_batch;
} SpriteBaker;

static GPtrArray *add_batch(SpriteBaker *baker)
{
    GPtrArray *const batch = g_ptr_array_new();
    g_ptr_array_add(baker->batches, batch);
    return batch;
}

/* Returns the first sprite of each clip, which is the one to bake. */
static GHashTable *sort_into_batches(SpriteBaker *baker, const Show *show)
{
    GHashTable *const first_by_clip = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) batch_by_path = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *const words = add_batch(baker);
    for (int i = 0; i < show->sprite_count; i++) {
        const Sprite *const sprite = show->sprites[i];
        if (sprite->kind == SPRITE_BOX)
            continue;
        if (sprite->kind != SPRITE_CLIP) {
            g_ptr_array_add(words, (void *)sprite);
        } else if (!g_hash_table_contains(first_by_clip, sprite->clip)) {
            const char *const path = clip_path(sprite->clip, 0);
            GPtrArray *const batch =
                (path ? g_hash_table_lookup(batch_by_path, path) : NULL) ?: add_batch(baker);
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
    SpriteBaker *const baker = data;
    g_autoptr(ArtPainter) own = art_painter_new(art_painter_scale(baker->painter));
    for (unsigned next; (next = baker->next_batch++) < baker->batches->len;) {
        const GPtrArray *const batch = baker->batches->pdata[next];
        for (unsigned i = 0; i < batch->len; i++) {
            const Sprite *const sprite = batch->pdata[i];
            baked_sprite_init(&baker->sprites[sprite->index], sprite, next ? own : baker->painter,
                              baker->rotation, &baker->errors[sprite->index]);
        }
    }
}

void sprite_baker_run(const Show *show, ArtPainter *painter, Rotation rotation,
                      BakedSprite *sprites, Problems *problems)
{
    g_autoptr(GPtrArray) batches =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autofree GError **errors = g_new0(GError *, show->sprite_count);
    SpriteBaker baker = {painter, rotation, sprites, errors, batches, 0};
    g_autoptr(GHashTable) first_by_clip = sort_into_batches(&baker, show);
    ThreadPool *const pool = thread_pool_new();
    thread_pool_run(pool, (int)MIN(MIN(g_get_num_processors(), MAX_BAKERS), batches->len),
                    bake_batches, &baker);
    thread_pool_free(pool);

    for (int i = 0; i < show->sprite_count; i++) {
        const Sprite *const sprite = show->sprites[i];
        const Sprite *const twin = g_hash_table_lookup(first_by_clip, sprite->clip);
        if (twin && twin != sprite)
            baked_sprite_init_like(&sprites[i], sprite, &sprites[twin->index]);
        if (errors[i])
            problems_add(problems, sprite->origin, "%s", errors[i]->message);
        g_clear_error(&errors[i]);
    }
}
