/*
 * Cards and framebuffers that are files in a scratch folder, answered by this program's own
 * ioctl(). The real libdrm runs on top, and requests that a kernel would refuse are refused.
 */
#pragma once

#include <linux/fb.h>
#include <sys/types.h>
#include <xf86drmMode.h>

#include "base/surface.h"

#define FAKE_SOCKETS 3
#define FAKE_MODES 12

typedef struct {
    uint32_t type; /* the first of 0 ends the list */
    uint32_t number;
    drmModeConnection connection;
    drmModeModeInfo modes[FAKE_MODES]; /* the first with no clock ends the list */
    const char *orientation;           /* NULL: no such property */
    bool link_is_bad;
} FakeSocket;

typedef struct FakeCardState FakeCardState;

typedef struct {
    /* What the hardware is like; tests change these as they go. */
    FakeSocket sockets[FAKE_SOCKETS]; /* none: a GPU */
    bool legacy;
    bool held;        /* by another master */
    bool real_vblank; /* flips complete only on fake_card_vblank() */
    bool only_rgb565;
    int preferred_depth;
    uint32_t max_clock_khz; /* 0: any */
    size_t memory_bytes;    /* 0: plenty */
    int next_commit_errno;

    /* What has happened to it. */
    int probes, modesets, flips, blackouts;
    Damage clips; /* of the last flip */
    FakeCardState *state;
} FakeCard;

/* What a socket sends to its screen. */
typedef struct {
    bool on, shows_console, has_cursor, turned;
    drmModeModeInfo mode;
    Surface picture;
} FakeSignal;

typedef struct {
    struct fb_var_screeninfo mode;
    struct fb_fix_screeninfo fixed;
    int blank;
    uint8_t *memory;
    char *path;
    ino_t inode;
} FakeFramebuffer;

/* Starts afresh with no devices, and returns the folder that stands for "/". */
const char *fake_kernel_reset(void);
/* Of the console: KD_TEXT or KD_GRAPHICS. */
int fake_console_mode(void);

/* The console is on its first socket, upside down and with a cursor, until someone sets a mode. */
FakeCard *fake_card_add(int number, FakeCard model);
void fake_card_remove(FakeCard *card);
/* Completes the pending flip, which there must be. */
void fake_card_vblank(FakeCard *card, int64_t time_usec);
FakeSignal fake_card_signal(const FakeCard *card, int socket);
bool fake_card_is_open(const FakeCard *card);
/* Buffers, framebuffers and blobs that have not been destroyed. */
int fake_card_object_count(const FakeCard *card);

FakeFramebuffer *fake_framebuffer_add(int number, struct fb_var_screeninfo mode, int stride_bytes);
void fake_framebuffer_remove(FakeFramebuffer *framebuffer);

drmModeModeInfo fake_mode(int width, int height, int hz, uint32_t type, uint32_t flags);

/* Between fake_kernel.c and fake_card.c. The ioctl returns 0 or an errno. */
char *fake_node_path(const char *stem, int number);
FakeCard *fake_card_of(int fd);
int fake_card_ioctl(FakeCard *card, int fd, unsigned long request, void *argument);
int fake_card_buffer_fd(const FakeCard *card, off_t offset);
void fake_cards_reset(void);
