/*
 * The Linux framebuffer. Panning and waiting for a refresh are missing or wrong on most drivers, so
 * frames go straight into the visible page; the renderer writes each pixel once, so nothing
 * flickers. A layout that the renderer does not write goes through a copy in ordinary memory.
 */
#include <errno.h>
#include <linux/fb.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "display/backend.h"
#include "display/nodes.h"
#include "display/terminal.h"

/* What decides where a pixel is and what it means. Has no padding, so memcmp compares it. */
typedef struct {
    Size size;
    uint32_t stride_bytes, pixel_bytes;
    uint32_t origin_bytes; /* of the visible page, from the start of the mapping */
    struct fb_bitfield red, green, blue, alpha;
} Layout;

typedef struct {
    const char *root;
    char *path; /* NULL while none is open */
    int fd, terminal_fd;
    Layout layout;
    uint8_t *mapping;
    uint32_t *shadow; /* NULL if the renderer writes the layout itself */
    bool lit;
} Fbdev;

static size_t mapping_bytes(const Layout *layout)
{
    return layout->origin_bytes + (size_t)layout->stride_bytes * (layout->size.height - 1) +
           (size_t)layout->pixel_bytes * layout->size.width;
}

static uint8_t *pixel_at(const Fbdev *fbdev, int x, int y)
{
    const Layout *layout = &fbdev->layout;
    return fbdev->mapping + layout->origin_bytes + (size_t)layout->stride_bytes * y +
           (size_t)layout->pixel_bytes * x;
}

static uint32_t channel_mask(struct fb_bitfield channel)
{
    return (uint32_t)(((UINT64_C(1) << channel.length) - 1) << channel.offset);
}

static bool layout_is(const Layout *layout, uint32_t bytes, uint32_t red, uint32_t green,
                      uint32_t blue)
{
    return layout->pixel_bytes == bytes && layout->alpha.length == 0 &&
           channel_mask(layout->red) == red && channel_mask(layout->green) == green &&
           channel_mask(layout->blue) == blue;
}

static bool layout_is_rgb565(const Layout *layout)
{
    return layout_is(layout, 2, 0xf800, 0x07e0, 0x001f);
}

static bool read_layout(int fd, const char *path, Layout *layout, GError **error)
{
    struct fb_fix_screeninfo fixed;
    struct fb_var_screeninfo mode;
    if (ioctl(fd, FBIOGET_FSCREENINFO, &fixed) < 0 || ioctl(fd, FBIOGET_VSCREENINFO, &mode) < 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    const uint32_t bytes = (mode.bits_per_pixel + 7) / 8;
    if (fixed.type != FB_TYPE_PACKED_PIXELS || bytes < 2 || bytes > 4 || mode.grayscale ||
        (fixed.visual != FB_VISUAL_TRUECOLOR && fixed.visual != FB_VISUAL_DIRECTCOLOR))
        return error_set(error,
                         "%s has %u bits a pixel, but 16, 24 or 32 bits of colour are needed", path,
                         mode.bits_per_pixel);

    const uint32_t stride = fixed.line_length ?: mode.xres_virtual * bytes;
    /* The mapping starts on a page boundary, even if the framebuffer does not. */
    const uint32_t lead = fixed.smem_start % (unsigned long)sysconf(_SC_PAGESIZE);
    *layout = (Layout){
        .size = {(int)mode.xres, (int)mode.yres},
        .stride_bytes = stride,
        .pixel_bytes = bytes,
        .origin_bytes = lead + mode.yoffset * stride + mode.xoffset * bytes,
        .red = mode.red,
        .green = mode.green,
        .blue = mode.blue,
        .alpha = mode.transp,
    };
    if (mode.xres == 0 || mode.yres == 0 || mapping_bytes(layout) - lead > fixed.smem_len)
        return error_set(error, "%s has no usable mode", path);
    return true;
}

static void close_framebuffer(Fbdev *fbdev)
{
    if (fbdev->mapping)
        munmap(g_steal_pointer(&fbdev->mapping), mapping_bytes(&fbdev->layout));
    if (fbdev->fd >= 0) {
        ioctl(fbdev->fd, FBIOBLANK, FB_BLANK_UNBLANK);
        close(fbdev->fd);
    }
    terminal_restore(fbdev->terminal_fd);
    g_free(fbdev->shadow);
    g_free(fbdev->path);
    *fbdev = (Fbdev){.root = fbdev->root, .fd = -1, .terminal_fd = -1};
}

static bool open_framebuffer(Fbdev *fbdev, const char *path, GError **error)
{
    const Layout *layout = &fbdev->layout;
    fbdev->fd = nodes_open(path, error);
    if (fbdev->fd < 0 || !read_layout(fbdev->fd, path, &fbdev->layout, error))
        return false;
    void *mapping =
        mmap(NULL, mapping_bytes(layout), PROT_READ | PROT_WRITE, MAP_SHARED, fbdev->fd, 0);
    if (mapping == MAP_FAILED)
        return error_set(error, "cannot map %s: %s", path, g_strerror(errno));
    fbdev->mapping = mapping;
    if (!layout_is_rgb565(layout) && !layout_is(layout, 4, 0xff0000, 0x00ff00, 0x0000ff))
        fbdev->shadow = g_new0(uint32_t, (size_t)layout->size.width * layout->size.height);
    fbdev->path = g_strdup(path);
    fbdev->terminal_fd = terminal_silence(fbdev->root);
    return true;
}

/* Such a one shows nothing while its card has no screen, or while another program has the card. */
static bool belongs_to_a_card(const Fbdev *fbdev, const char *name)
{
    g_autofree char *card =
        g_build_filename(fbdev->root, "sys/class/graphics", name, "device/drm", NULL);
    return g_file_test(card, G_FILE_TEST_EXISTS);
}

static bool is_unchanged(const Fbdev *fbdev, const char *path)
{
    Layout layout;
    return g_strcmp0(path, fbdev->path) == 0 && read_layout(fbdev->fd, path, &layout, NULL) &&
           memcmp(&layout, &fbdev->layout, sizeof layout) == 0;
}

/* The setting `connector` may pick a framebuffer, as "fb1". A socket's name means nothing here. */
static bool is_wanted(const Fbdev *fbdev, const Search *search, const char *name)
{
    const char *wanted = search->settings->connector;
    if (wanted && g_ascii_strncasecmp(wanted, "fb", 2) == 0)
        return g_ascii_strcasecmp(wanted, name) == 0;
    return !search->drm_was_tried || !belongs_to_a_card(fbdev, name);
}

static void describe(const Fbdev *fbdev, const char *name, Screen *screen)
{
    *screen = (Screen){
        .size = fbdev->layout.size,
        .format = layout_is_rgb565(&fbdev->layout) ? PIXEL_FORMAT_RGB565 : PIXEL_FORMAT_XRGB8888,
        .buffer_count = 1,
    };
    g_strlcpy(screen->device, fbdev->path, sizeof screen->device);
    g_strlcpy(screen->connector, name, sizeof screen->connector);
}

static bool search(void *backend, const Search *search, Finding *finding, GError **error)
{
    Fbdev *fbdev = backend;
    g_auto(GStrv) paths = nodes_find(fbdev->root, "dev/fb[0-9]*");
    g_autoptr(GError) problem = NULL;
    for (char **path = paths; *path; path++) {
        g_autofree char *name = g_path_get_basename(*path);
        if (!is_wanted(fbdev, search, name))
            continue;
        finding->blank = !is_unchanged(fbdev, *path);
        if (finding->blank)
            close_framebuffer(fbdev);
        if (!finding->blank || open_framebuffer(fbdev, *path, problem ? NULL : &problem)) {
            describe(fbdev, name, &finding->screen);
            return true;
        }
    }
    close_framebuffer(fbdev);
    return error_set(error, "%s", problem ? problem->message : "there is no framebuffer");
}

static Surface surface(void *backend)
{
    const Fbdev *fbdev = backend;
    const Layout *layout = &fbdev->layout;
    if (fbdev->shadow)
        return (Surface){fbdev->shadow, layout->size, layout->size.width * 4, PIXEL_FORMAT_XRGB8888,
                         0};
    return (Surface){pixel_at(fbdev, 0, 0), layout->size, (int)layout->stride_bytes,
                     layout_is_rgb565(layout) ? PIXEL_FORMAT_RGB565 : PIXEL_FORMAT_XRGB8888, 0};
}

static uint32_t place_channel(uint32_t value, struct fb_bitfield channel)
{
    /* Repeating the byte makes white white in channels of more than eight bits too. */
    return (value & 0xff) * 0x101 >> (16 - channel.length) << channel.offset;
}

static inline void convert_row(uint8_t *to, const uint32_t *from, int count, Layout layout,
                               size_t pixel_bytes)
{
    const uint32_t opaque = channel_mask(layout.alpha);
    for (int x = 0; x < count; x++) {
        const uint32_t pixel = GUINT32_TO_LE(opaque | place_channel(from[x] >> 16, layout.red) |
                                             place_channel(from[x] >> 8, layout.green) |
                                             place_channel(from[x], layout.blue));
        memcpy(to + x * pixel_bytes, &pixel, pixel_bytes);
    }
}

static void copy_out(const Fbdev *fbdev, Rect rect)
{
    const Layout layout = fbdev->layout;
    for (int y = rect.y; y < rect.y + rect.height; y++) {
        uint8_t *to = pixel_at(fbdev, rect.x, y);
        const uint32_t *from = fbdev->shadow + (size_t)y * layout.size.width + rect.x;
        /* A constant size turns each memcpy into a store. */
        if (layout.pixel_bytes == 4)
            convert_row(to, from, rect.width, layout, 4);
        else if (layout.pixel_bytes == 3)
            convert_row(to, from, rect.width, layout, 3);
        else
            convert_row(to, from, rect.width, layout, 2);
    }
}

static Presented present(void *backend, const Damage *damage, G_GNUC_UNUSED GError **error)
{
    Fbdev *fbdev = backend;
    for (int i = 0; i < damage->count && fbdev->shadow; i++)
        copy_out(fbdev, damage->rects[i]);
    if (!fbdev->lit)
        ioctl(fbdev->fd, FBIOBLANK, FB_BLANK_UNBLANK);
    fbdev->lit = true;
    return PRESENT_DONE;
}

static void paint_black(const Fbdev *fbdev)
{
    for (int y = 0; y < fbdev->layout.size.height; y++)
        memset(pixel_at(fbdev, 0, y), 0,
               (size_t)fbdev->layout.size.width * fbdev->layout.pixel_bytes);
}

static bool power_off(void *backend, G_GNUC_UNUSED GError **error)
{
    Fbdev *fbdev = backend;
    if (!fbdev->path)
        return true;
    /* A firmware's framebuffer cannot be switched off, and black is the next best thing. */
    paint_black(fbdev);
    ioctl(fbdev->fd, FBIOBLANK, FB_BLANK_POWERDOWN);
    fbdev->lit = false;
    return true;
}

static void *create(const BackendHost *host)
{
    Fbdev *fbdev = g_new(Fbdev, 1);
    *fbdev = (Fbdev){.root = host->root, .fd = -1, .terminal_fd = -1};
    return fbdev;
}

static void destroy(void *backend)
{
    Fbdev *fbdev = backend;
    /* The memory of a framebuffer that has gone is a card's by now. */
    if (fbdev->path && is_unchanged(fbdev, fbdev->path))
        paint_black(fbdev);
    close_framebuffer(fbdev);
    g_free(fbdev);
}

const BackendOps fbdev_backend = {"fbdev", create, destroy, search, surface, present, power_off};
