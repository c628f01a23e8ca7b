/* Inside a fake card. Socket i has encoder i, which can use either CRTC. */
#pragma once

#include "fake_kernel.h"

enum {
    FIRST_CONNECTOR = 10,
    FIRST_ENCODER = 20,
    FIRST_CRTC = 30,
    CURSOR_PLANE = 40,
    FIRST_PRIMARY_PLANE = 41,
    OBJECT_LIMIT = 43,
    CONSOLE_FB = 99,
    FIRST_FB = 100,
    CRTCS = 2,
    BUFFERS = 8,
};

typedef enum {
    NO_PROPERTY,
    CRTC_ID,
    LINK_STATUS,
    PANEL_ORIENTATION,
    ACTIVE,
    MODE_ID,
    PLANE_TYPE,
    FB_ID,
    SRC_X,
    SRC_Y,
    SRC_W,
    SRC_H,
    CRTC_X,
    CRTC_Y,
    CRTC_W,
    CRTC_H,
    PLANE_ROTATION,
    DAMAGE_CLIPS,
    PROPERTY_LIMIT,
} FakeProperty;

typedef struct {
    uint64_t values[OBJECT_LIMIT][PROPERTY_LIMIT];
    drmModeModeInfo modes[CRTCS];
} FakeSetup;

/* Its handle is its index + 1, and its framebuffer FIRST_FB + its index. */
typedef struct {
    int fd;
    size_t size_bytes; /* 0: unused */
    Surface picture;
    bool has_fb;
} FakeBuffer;

struct FakeCardState {
    char *path;
    int fifo_fd; /* the node; flip events are written to it */
    ino_t inode;
    bool gone;
    FakeSetup setup;
    FakeBuffer buffers[BUFFERS];
    GHashTable *blobs; /* id to GBytes */
    uint32_t last_blob_id, vblanks;
    bool flip_pending;
    uint64_t flip_data;
};

#define USER_POINTER(address) ((void *)(uintptr_t)(address))

/* fake_commit.c. Each returns 0 or an errno. */
int fake_commit_atomic(FakeCard *card, const struct drm_mode_atomic *request);
int fake_commit_set_crtc(FakeCard *card, const struct drm_mode_crtc *request);
int fake_commit_page_flip(FakeCard *card, const struct drm_mode_crtc_page_flip *request);
int fake_commit_remove_fb(FakeCard *card, uint32_t fb_id);
void fake_commit_start_console(FakeCard *card);
