#include "fake_kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/kd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../support/support.h"

static char root_name[32];
static FakeFramebuffer framebuffers[2];
static ino_t console_inode;
static int console_mode;

static ino_t inode_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? status.st_ino : 0;
}

char *fake_node_path(const char *stem, int number)
{
    g_autofree char *name = g_strdup_printf("%s/dev/%s%d", root_name, stem, number);
    return g_strdup(scratch_path(name));
}

const char *fake_kernel_reset(void)
{
    static int generation;
    g_snprintf(root_name, sizeof root_name, "root%d", generation++);
    fake_cards_reset();
    for (size_t i = 0; i < G_N_ELEMENTS(framebuffers); i++) {
        if (framebuffers[i].memory)
            munmap(framebuffers[i].memory, framebuffers[i].fixed.smem_len);
        g_free(framebuffers[i].path);
        framebuffers[i] = (FakeFramebuffer){0};
    }
    g_autofree char *console = fake_node_path("tty", 0);
    const int fd = creat(console, 0600);
    console_inode = inode_of(fd);
    console_mode = KD_TEXT;
    close(fd);
    return scratch_path(root_name);
}

int fake_console_mode(void)
{
    return console_mode;
}

FakeFramebuffer *fake_framebuffer_add(int number, struct fb_var_screeninfo mode, int stride_bytes)
{
    FakeFramebuffer *framebuffer = &framebuffers[number];
    *framebuffer = (FakeFramebuffer){
        .mode = mode,
        .fixed = {.visual = FB_VISUAL_TRUECOLOR,
                  .line_length = stride_bytes,
                  .smem_len = stride_bytes * (mode.yoffset + mode.yres)},
        .path = fake_node_path("fb", number),
    };
    const int fd = open(framebuffer->path, O_RDWR | O_CREAT, 0600);
    assert_int_equal(ftruncate(fd, framebuffer->fixed.smem_len), 0);
    framebuffer->memory =
        mmap(NULL, framebuffer->fixed.smem_len, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    framebuffer->inode = inode_of(fd);
    close(fd);
    return framebuffer;
}

void fake_framebuffer_remove(FakeFramebuffer *framebuffer)
{
    unlink(framebuffer->path);
    framebuffer->inode = 0;
}

static int framebuffer_ioctl(FakeFramebuffer *framebuffer, unsigned long request, void *argument)
{
    if (request == FBIOGET_VSCREENINFO)
        *(struct fb_var_screeninfo *)argument = framebuffer->mode;
    else if (request == FBIOGET_FSCREENINFO)
        *(struct fb_fix_screeninfo *)argument = framebuffer->fixed;
    else if (request == FBIOBLANK)
        framebuffer->blank = GPOINTER_TO_INT(argument);
    else
        return EINVAL;
    return 0;
}

static int answer(int error_number)
{
    errno = error_number;
    return error_number ? -1 : 0;
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    FakeCard *card = fake_card_of(fd);
    if (card)
        return answer(fake_card_ioctl(card, fd, request, argument));
    const ino_t inode = inode_of(fd);
    for (size_t i = 0; i < G_N_ELEMENTS(framebuffers); i++) {
        if (inode && inode == framebuffers[i].inode)
            return answer(framebuffer_ioctl(&framebuffers[i], request, argument));
    }
    if (request == KDSETMODE && inode == console_inode) {
        console_mode = GPOINTER_TO_INT(argument);
        return 0;
    }
    /* Whoever runs the tests at a real console keeps it. */
    if (request == KDGETMODE)
        return answer(ENOTTY);
    return (int)syscall(SYS_ioctl, fd, request, argument);
}

/* The linker's --wrap, which leaves the sanitizers their own mmap. */
#if defined(_FILE_OFFSET_BITS) && _FILE_OFFSET_BITS == 64
#define MMAP(prefix) prefix##mmap64
#else
#define MMAP(prefix) prefix##mmap
#endif
void *MMAP(__real_)(void *address, size_t size, int protection, int flags, int fd, off_t offset);
void *MMAP(__wrap_)(void *address, size_t size, int protection, int flags, int fd, off_t offset);

void *MMAP(__wrap_)(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    const FakeCard *card = fake_card_of(fd);
    return MMAP(__real_)(address, size, protection, flags,
                         card ? fake_card_buffer_fd(card, offset) : fd, card ? 0 : offset);
}

drmModeModeInfo fake_mode(int width, int height, int hz, uint32_t type, uint32_t flags)
{
    const int htotal = (width / 100 + 1) * 100;
    const int vtotal = (height / 20 + 1) * 20;
    return (drmModeModeInfo){
        .clock = htotal * vtotal / 1000 * hz / (flags & DRM_MODE_FLAG_INTERLACE ? 2 : 1),
        .hdisplay = width,
        .htotal = htotal,
        .vdisplay = height,
        .vtotal = vtotal,
        .vrefresh = hz,
        .type = type,
        .flags = flags,
    };
}
