/* Splits the set of colours that has the most error at its mean, until there are enough sets. */
#include "art/palette.h"

/* Colours that agree in the top six bits of each channel count as one. */
#define BIN_COUNT (1 << 18)

struct Palette {
    int count;
    uint32_t colors[PALETTE_MAX_COLORS];
    uint8_t nearest[BIN_COUNT]; /* the index plus one; 0 until it is asked for */
};

typedef struct {
    uint32_t color, count;
} Bin;

typedef struct {
    Bin *bins;
    int count;
    int widest; /* channel */
    double mean[3];
    double error;
} Cluster;

static int bin_of(uint32_t pixel)
{
    return (pixel >> 6 & 0x3f000) | (pixel >> 4 & 0xfc0) | (pixel >> 2 & 0x3f);
}

static int channel(uint32_t color, int index)
{
    return color >> 8 * index & 0xff;
}

/* Gathers the bins in use at the front, and returns how many there are. */
static int count_colors(const Picture *picture, Bin *bins)
{
    uint32_t before = 0;
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++) {
        const uint32_t pixel = picture->pixels[i];
        Bin *bin = &bins[bin_of(pixel)];
        /* A flat colour speaks for its bin, rather than a soft edge that comes close to it. */
        if (bin->count++ == 0 || pixel == before)
            bin->color = pixel;
        before = pixel;
    }
    int used = 0;
    for (int i = 0; i < BIN_COUNT; i++) {
        if (bins[i].count)
            bins[used++] = bins[i];
    }
    return used;
}

static Cluster cluster_make(Bin *bins, int count)
{
    Cluster cluster = {.bins = bins, .count = count};
    double total = 0, sums[3] = {0}, squares[3] = {0};
    for (int i = 0; i < count; i++) {
        total += bins[i].count;
        for (int c = 0; c < 3; c++) {
            const double value = channel(bins[i].color, c);
            sums[c] += value * bins[i].count;
            squares[c] += value * value * bins[i].count;
        }
    }
    double widest_error = 0;
    for (int c = 0; c < 3; c++) {
        cluster.mean[c] = sums[c] / total;
        const double error =
            (squares[c] - sums[c] * cluster.mean[c]) * pixel_difference(1U << 8 * c, 0);
        /* Less than in proportion to area, so that a small sprite keeps its colours. */
        cluster.error += count > 1 ? error / cbrt(total) : 0;
        if (error > widest_error) {
            widest_error = error;
            cluster.widest = c;
        }
    }
    return cluster;
}

/* Leaves the lower part in `cluster` and returns the upper. */
static Cluster cluster_split(Cluster *cluster)
{
    const Cluster whole = *cluster;
    int lower = 0;
    for (int i = 0; i < whole.count; i++) {
        const Bin bin = whole.bins[i];
        if (channel(bin.color, whole.widest) < whole.mean[whole.widest]) {
            whole.bins[i] = whole.bins[lower];
            whole.bins[lower++] = bin;
        }
    }
    *cluster = cluster_make(whole.bins, lower);
    return cluster_make(whole.bins + lower, whole.count - lower);
}

Palette *palette_new(const Picture *picture)
{
    g_autofree Bin *bins = g_new0(Bin, BIN_COUNT);
    Cluster clusters[PALETTE_MAX_COLORS] = {cluster_make(bins, count_colors(picture, bins))};
    Palette *palette = g_new0(Palette, 1);
    for (palette->count = 1; palette->count < PALETTE_MAX_COLORS; palette->count++) {
        Cluster *worst = clusters;
        for (int i = 1; i < palette->count; i++)
            worst = clusters[i].error > worst->error ? &clusters[i] : worst;
        if (worst->error <= 0)
            break;
        clusters[palette->count] = cluster_split(worst);
    }
    for (int i = 0; i < palette->count; i++) {
        const double *mean = clusters[i].mean;
        palette->colors[i] =
            0xff000000 | lround(mean[2]) << 16 | lround(mean[1]) << 8 | lround(mean[0]);
    }
    return palette;
}

void palette_free(Palette *palette)
{
    g_free(palette);
}

int palette_find(Palette *palette, uint32_t pixel)
{
    uint8_t *nearest = &palette->nearest[bin_of(pixel)];
    for (int i = 0, least = *nearest ? 0 : INT_MAX; i < palette->count && least > 0; i++) {
        const int difference = pixel_difference(pixel, palette->colors[i]);
        if (difference < least) {
            least = difference;
            *nearest = i + 1;
        }
    }
    return *nearest - 1;
}

uint32_t palette_color(const Palette *palette, int index)
{
    return palette->colors[index];
}
