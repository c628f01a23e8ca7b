/*
 * Each GIF frame holds only the pixels that changed, and the palette is kept for as long as it
 * serves. So the file is small, and a backdrop looks the same after a sprite has passed over it.
 */
#include "art/gif_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <gif_lib.h>
#include <glib/gstdio.h>
#include <string.h>

#include "art/palette.h"
#include "base/error.h"

#define USEC_PER_TICK 10000
/* Browsers play any shorter frame very slowly. */
#define MIN_TICKS 2
#define UNCHANGED PALETTE_MAX_COLORS
/* A pixel_difference of about 12 levels in each channel. */
#define VISIBLE_DIFFERENCE 1300

struct GifWriter {
    char *path, *draft_path;
    FILE *stream;
    GifFileType *gif;
    Picture *waiting;     /* the newest frame, which is written once its duration is known */
    int64_t waiting_tick; /* negative before the first */
    Picture *written;     /* the frame before, in its true colours */
    Picture *shown;       /* and as a viewer shows it */
    Palette *palette;
    double fresh_misfit; /* the share of pixels that it served badly when it was new */
    uint8_t *indices;
};

static size_t pixel_count(const GifWriter *writer)
{
    return (size_t)writer->waiting->width * writer->waiting->height;
}

static int write_bytes(GifFileType *gif, const GifByteType *bytes, int count)
{
    const GifWriter *writer = gif->UserData;
    return fwrite(bytes, 1, count, writer->stream);
}

static bool report(const GifWriter *writer, GError **error)
{
    return error_set(error, "%s: %s", writer->path, g_strerror(errno));
}

static bool write_header(GifWriter *writer, Size size)
{
    static const uint8_t loop_forever[] = {1, 0, 0};
    writer->gif = EGifOpen(writer, write_bytes, NULL);
    if (!writer->gif)
        return false;
    EGifSetGifVersion(writer->gif, true);
    return EGifPutScreenDesc(writer->gif, size.width, size.height, 8, 0, NULL) &&
           EGifPutExtensionLeader(writer->gif, APPLICATION_EXT_FUNC_CODE) &&
           EGifPutExtensionBlock(writer->gif, 11, "NETSCAPE2.0") &&
           EGifPutExtensionBlock(writer->gif, sizeof loop_forever, loop_forever) &&
           EGifPutExtensionTrailer(writer->gif);
}

GifWriter *gif_writer_new(const char *path, Size size, GError **error)
{
    g_autoptr(GifWriter) writer = g_new(GifWriter, 1);
    *writer = (GifWriter){
        .path = g_strdup(path),
        .draft_path = g_strconcat(path, ".XXXXXX", NULL),
        .waiting = picture_new(size.width, size.height),
        .waiting_tick = -1,
        .written = picture_new(size.width, size.height),
        .shown = picture_new(size.width, size.height),
        .indices = g_malloc_n(size.width, size.height),
    };
    const int fd = g_mkstemp_full(writer->draft_path, O_WRONLY | O_CLOEXEC, 0666);
    writer->stream = fd >= 0 ? fdopen(fd, "wb") : NULL;
    if (!writer->stream || !write_header(writer, size)) {
        report(writer, error);
        return NULL;
    }
    return g_steal_pointer(&writer);
}

void gif_writer_free(GifWriter *writer)
{
    if (!writer)
        return;
    if (writer->gif)
        EGifCloseFile(writer->gif, NULL);
    if (writer->stream) {
        fclose(writer->stream);
        g_unlink(writer->draft_path);
    }
    palette_free(writer->palette);
    picture_free(writer->shown);
    picture_free(writer->written);
    picture_free(writer->waiting);
    g_free(writer->indices);
    g_free(writer->draft_path);
    g_free(writer->path);
    g_free(writer);
}

/* The share of the changed pixels for which the palette has nothing close. */
static double measure_misfit(const GifWriter *writer)
{
    size_t changed = 0, misfits = 0;
    for (size_t i = 0; i < pixel_count(writer); i++) {
        const uint32_t pixel = writer->waiting->pixels[i];
        if (pixel == writer->written->pixels[i])
            continue;
        const uint32_t nearest =
            palette_color(writer->palette, palette_find(writer->palette, pixel));
        changed++;
        misfits += pixel_difference(pixel, nearest) > VISIBLE_DIFFERENCE;
    }
    return (double)misfits / MAX(changed, 1);
}

static void refresh_palette(GifWriter *writer)
{
    if (writer->palette && measure_misfit(writer) <= 1.5 * writer->fresh_misfit)
        return;
    palette_free(writer->palette);
    writer->palette = palette_new(writer->waiting);
    writer->fresh_misfit = measure_misfit(writer);
}

/* Fills in the indices, and returns the area in which any is not UNCHANGED. */
static Rect index_changes(GifWriter *writer)
{
    const int width = writer->waiting->width;
    Rect area = {0};
    for (size_t i = 0; i < pixel_count(writer); i++) {
        const uint32_t pixel = writer->waiting->pixels[i];
        uint32_t *shown = &writer->shown->pixels[i];
        writer->indices[i] = UNCHANGED;
        if (*shown && pixel == writer->written->pixels[i])
            continue;
        const int index = palette_find(writer->palette, pixel);
        const uint32_t color = palette_color(writer->palette, index);
        if (*shown && pixel_difference(pixel, *shown) <= pixel_difference(pixel, color))
            continue;
        *shown = color;
        writer->indices[i] = index;
        area = rect_union(area, (Rect){i % width, i / width, 1, 1});
    }
    return rect_is_empty(area) ? (Rect){0, 0, 1, 1} : area;
}

/* Renumbers the indices to leave out unused colours; UNCHANGED becomes 0. Returns the bits needed.
 */
static int compact_colors(GifWriter *writer, GifColorType colors[256])
{
    uint8_t renumbered[256] = {0};
    int count = 1;
    for (size_t i = 0; i < pixel_count(writer); i++) {
        const int index = writer->indices[i];
        if (index != UNCHANGED && !renumbered[index]) {
            const uint32_t color = palette_color(writer->palette, index);
            colors[count] = (GifColorType){color >> 16, color >> 8, color};
            renumbered[index] = count++;
        }
        writer->indices[i] = renumbered[index];
    }
    return GifBitSize(count);
}

static bool write_waiting(GifWriter *writer, int64_t ticks)
{
    refresh_palette(writer);
    const Rect area = index_changes(writer);
    GifColorType colors[256] = {{0}};
    const int bits = compact_colors(writer, colors);
    const ColorMapObject map = {.ColorCount = 1 << bits, .BitsPerPixel = bits, .Colors = colors};
    const GraphicsControlBlock control = {
        .DisposalMode = DISPOSE_DO_NOT,
        .DelayTime = CLAMP(ticks, MIN_TICKS, UINT16_MAX),
        .TransparentColor = 0,
    };
    GifByteType extension[4];
    const int length = EGifGCBToExtension(&control, extension);
    bool ok = EGifPutExtension(writer->gif, GRAPHICS_EXT_FUNC_CODE, length, extension) &&
              EGifPutImageDesc(writer->gif, area.x, area.y, area.width, area.height, false, &map);
    for (int y = area.y; ok && y < area.y + area.height; y++)
        ok = EGifPutLine(writer->gif, writer->indices + (size_t)y * writer->waiting->width + area.x,
                         area.width);

    Picture *spare = writer->written;
    writer->written = writer->waiting;
    writer->waiting = spare;
    return ok;
}

static int64_t tick_at(int64_t time_usec)
{
    return (time_usec + USEC_PER_TICK / 2) / USEC_PER_TICK;
}

bool gif_writer_add(GifWriter *writer, const Picture *frame, int64_t time_usec, GError **error)
{
    g_assert(frame->width == writer->waiting->width && frame->height == writer->waiting->height);
    const size_t bytes = pixel_count(writer) * sizeof(uint32_t);
    const int64_t tick = tick_at(time_usec);
    if (writer->waiting_tick < 0)
        writer->waiting_tick = tick;
    if (memcmp(frame->pixels, writer->waiting->pixels, bytes) == 0)
        return true;
    /* A frame that would be too short is replaced by this one. */
    if (tick - writer->waiting_tick >= MIN_TICKS) {
        if (!write_waiting(writer, tick - writer->waiting_tick))
            return report(writer, error);
        writer->waiting_tick = tick;
    }
    memcpy(writer->waiting->pixels, frame->pixels, bytes);
    return true;
}

bool gif_writer_finish(GifWriter *writer, int64_t end_usec, GError **error)
{
    if (!write_waiting(writer, tick_at(end_usec) - writer->waiting_tick) ||
        !EGifCloseFile(g_steal_pointer(&writer->gif), NULL) || fflush(writer->stream) != 0 ||
        ferror(writer->stream) || g_rename(writer->draft_path, writer->path) < 0)
        return report(writer, error);
    fclose(g_steal_pointer(&writer->stream));
    return true;
}
