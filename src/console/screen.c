#include "console/screen.h"

#include <pthread.h>

#include "art/jpeg_writer.h"
#include "base/limits.h"
#include "base/panel.h"
#include "console/daemon_link.h"

#define DEFAULT_WIDTH 960
#define MIN_WIDTH 64
/* A whole 4K picture would take more memory than all the rest of the console. */
#define MAX_PIXELS (1280 * 720)
#define CHANNELS 3

typedef struct {
    Size size;
    uint8_t *bytes;
} Image;

/* Where the panel's pixel is, in a picture that has been turned upright. */
static uint8_t *place_of(const Image *image, Rotation rotation, int x, int y)
{
    const int right = image->size.width - 1, bottom = image->size.height - 1;
    const int turned[][2] = {{x, y}, {y, bottom - x}, {right - x, bottom - y}, {right - y, x}};
    return image->bytes +
           CHANNELS * ((size_t)turned[rotation][1] * image->size.width + turned[rotation][0]);
}

static void average(const uint32_t *corner, int stride, int side, uint8_t *rgb)
{
    unsigned sums[CHANNELS] = {0};
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            for (int i = 0; i < CHANNELS; i++)
                sums[i] += corner[y * stride + x] >> (16 - 8 * i) & 0xff;
        }
    }
    for (int i = 0; i < CHANNELS; i++)
        rgb[i] = (uint8_t)(sums[i] / (side * side));
}

/* Shrinks the pixels as they come, a few rows at a time. No bytes if they are cut short. */
static Image read_shrunk(FILE *stream, Panel panel, int max_width)
{
    const Size screen = panel_screen_size(panel);
    int side = 1;
    while (side < MIN(screen.width, screen.height) &&
           (screen.width / side > max_width ||
            (screen.width / side) * (screen.height / side) > MAX_PIXELS))
        side++;
    Image image = {.size = {screen.width / side, screen.height / side}};
    image.bytes = g_malloc_n((size_t)image.size.width * image.size.height, CHANNELS);
    const size_t count = (size_t)panel.size.width * side;
    g_autofree uint32_t *rows = g_new(uint32_t, count);
    for (int y = 0; image.bytes && y < panel.size.height / side; y++) {
        if (fread(rows, sizeof *rows, count, stream) != count)
            g_clear_pointer(&image.bytes, g_free);
        for (int x = 0; image.bytes && x < panel.size.width / side; x++)
            average(rows + (size_t)x * side, panel.size.width, side,
                    place_of(&image, panel.rotation, x, y));
    }
    return image;
}

static int number_of(json_object *answer, const char *key, int min, int max)
{
    const int number = json_object_get_int(json_object_object_get(answer, key));
    return CLAMP(number, min, max);
}

static void capture(Call *call, int max_width)
{
    g_autoptr(FILE) stream = NULL;
    g_autoptr(json_object) answer =
        daemon_check(call, daemon_exchange(call, "screenshot", -1, &stream), SOUP_STATUS_CONFLICT);
    if (!answer)
        return;
    const Panel panel = {{number_of(answer, "width", 1, LIMIT_PICTURE_SIDE),
                          number_of(answer, "height", 1, LIMIT_PICTURE_SIDE)},
                         (Rotation)(number_of(answer, "rotate", 0, 270) / 90)};
    const Image image = read_shrunk(stream, panel, max_width);
    if (image.bytes)
        call_send(call, "image/jpeg", jpeg_encode(image.bytes, JPEG_FROM_RGB, image.size));
    else
        call_fail(call, SOUP_STATUS_SERVICE_UNAVAILABLE, "The picture was cut short.");
    g_free(image.bytes);
}

void screen_send(Call *call)
{
    /* One at a time, so that memory does not grow with the number of viewers. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int64_t width = DEFAULT_WIDTH;
    if (*call_text(call, "width") &&
        !call_integer(call, "width", MIN_WIDTH, LIMIT_PICTURE_SIDE, &width))
        return;
    pthread_mutex_lock(&lock);
    capture(call, (int)width);
    pthread_mutex_unlock(&lock);
}
