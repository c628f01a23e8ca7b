#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "art/painter_state.h"
#include "base/error.h"
#include "base/limits.h"

/* 256 MB, or eight 4K screens. */
#define MAX_ENLARGED_PIXELS (64 << 20)
#define HELPER_PROGRAM "diorama-art"
#define DEFAULT_PATIENCE_SECONDS 60
/* An older helper might not know of a font that has since been installed. */
#define SPARE_HELPER_USEC (2 * G_USEC_PER_SEC)

/* Loading a show and then baking it would otherwise start a process each. */
static struct {
    pthread_mutex_t lock;
    Helper *helper;
    int64_t left_usec;
} spare = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Returns the spare that there was, if it is still of use. */
static Helper *swap_spare(Helper *helper)
{
    const int64_t now_usec = g_get_monotonic_time();
    pthread_mutex_lock(&spare.lock);
    g_autoptr(Helper) earlier = spare.helper;
    const bool fresh = now_usec - spare.left_usec < SPARE_HELPER_USEC;
    spare.helper = helper;
    spare.left_usec = now_usec;
    pthread_mutex_unlock(&spare.lock);
    return fresh ? g_steal_pointer(&earlier) : NULL;
}

void art_painter_end_spare_helper(void)
{
    helper_free(swap_spare(NULL));
}

Helper *art_painter_helper(ArtPainter *painter)
{
    if (!painter->helper) {
        painter->helper = swap_spare(NULL) ?: helper_new(HELPER_PROGRAM);
        helper_share_priority(painter->helper);
    }
    return painter->helper;
}

void art_painter_use_new_helper(ArtPainter *painter)
{
    painter->helper = helper_new(HELPER_PROGRAM);
}

void art_painter_end_helper(ArtPainter *painter)
{
    g_clear_pointer(&painter->helper, helper_free);
}

void art_painter_give_way(ArtPainter *painter, int niceness)
{
    if (getpriority(PRIO_PROCESS, 0) >= niceness)
        return;
    setpriority(PRIO_PROCESS, 0, niceness);
    helper_share_priority(art_painter_helper(painter));
}

ArtPainter *art_painter_new(ArtScale scale)
{
    static atomic_uint painters_made;
    ArtPainter *painter = g_new(ArtPainter, 1);
    *painter = (ArtPainter){
        .scale = scale,
        .shared =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref),
        .serial = ++painters_made,
        .patience_seconds = DEFAULT_PATIENCE_SECONDS,
    };
    return painter;
}

void art_painter_free(ArtPainter *painter)
{
    if (!painter)
        return;
    if (painter->helper)
        helper_free(swap_spare(painter->helper));
    if (painter->fonts)
        painter->free_fonts(painter->fonts);
    g_hash_table_unref(painter->shared);
    g_free(painter);
}

ArtScale art_painter_scale(const ArtPainter *painter)
{
    return painter->scale;
}

void art_painter_set_scale(ArtPainter *painter, ArtScale scale)
{
    painter->scale = scale;
}

void art_painter_set_patience(ArtPainter *painter, int seconds)
{
    painter->patience_seconds = seconds;
}

GHashTable *art_painter_shared(ArtPainter *painter)
{
    return painter->shared;
}

bool art_scale_measure(ArtScale scale, Extent extent, Size *size, GError **error)
{
    const float width = fmaxf(1, roundf(extent.width * scale.x));
    const float height = fmaxf(1, roundf(extent.height * scale.y));
    /* Up to its size on the stage, it has been judged against the show's own budget. */
    const float max_pixels = fmaxf(MAX_ENLARGED_PIXELS, ceilf(extent.width) * ceilf(extent.height));
    if (width > LIMIT_PICTURE_SIDE || height > LIMIT_PICTURE_SIDE || width * height > max_pixels)
        return error_set(error,
                         "would be %.0f×%.0f pixels on this screen, and the limit is %d a side and "
                         "%d million in all; give it a smaller size",
                         width, height, LIMIT_PICTURE_SIDE, MAX_ENLARGED_PIXELS / 1000000);
    *size = (Size){(int)width, (int)height};
    return true;
}

bool art_painter_measure(const ArtPainter *painter, Extent extent, Size *size, GError **error)
{
    return art_scale_measure(painter->scale, extent, size, error);
}
