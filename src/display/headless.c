/* Two buffers in memory, so that a show costs what it would on a real screen. */
#include "display/backend.h"

/* As on a card. The renderer is slower on rows that are not aligned. */
#define BUFFER_ALIGNMENT 4096

typedef struct {
    Size size;
    uint32_t *buffers[2];
    int back;
} Headless;

static void *create(G_GNUC_UNUSED const BackendHost *host)
{
    return g_new0(Headless, 1);
}

static void destroy(void *backend)
{
    Headless *headless = backend;
    g_aligned_free(headless->buffers[0]);
    g_aligned_free(headless->buffers[1]);
    g_free(headless);
}

static bool search(void *backend, const Search *search, Finding *finding,
                   G_GNUC_UNUSED GError **error)
{
    Headless *headless = backend;
    const Size size = search->headless_size;
    finding->blank = size.width != headless->size.width || size.height != headless->size.height;
    for (int i = 0; i < 2 && finding->blank; i++) {
        g_aligned_free(headless->buffers[i]);
        headless->buffers[i] =
            g_aligned_alloc0((size_t)size.width * size.height, sizeof(uint32_t), BUFFER_ALIGNMENT);
    }
    headless->size = size;
    finding->screen = (Screen){
        .device = "memory",
        .connector = "headless",
        .size = size,
        .refresh_hz = search->settings->refresh_hz,
        .buffer_count = 2,
    };
    return true;
}

static Surface surface(void *backend)
{
    const Headless *headless = backend;
    return (Surface){.pixels = headless->buffers[headless->back],
                     .size = headless->size,
                     .stride_bytes = headless->size.width * 4};
}

static Presented present(void *backend, G_GNUC_UNUSED const Damage *damage,
                         G_GNUC_UNUSED GError **error)
{
    Headless *headless = backend;
    headless->back ^= 1;
    return PRESENT_DONE;
}

static bool power_off(G_GNUC_UNUSED void *backend, G_GNUC_UNUSED GError **error)
{
    return true;
}

const BackendOps headless_backend = {"headless", create,  destroy,  search,
                                     surface,    present, power_off};
