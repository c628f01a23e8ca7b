#include <errno.h>

#include "display/commit.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeAtomicReq, drmModeAtomicFree)

/* A property that the object lacks is left out: the kernel refuses a request that needed it. */
static void set(drmModeAtomicReq *request, const Card *card, uint32_t object_id, const char *name,
                uint64_t value)
{
    const uint32_t property = card_property(card, object_id, name, NULL);
    if (property)
        drmModeAtomicAddProperty(request, object_id, property, value);
}

/* Whatever the console or a boot splash left on: other screens, a cursor, an overlay. */
static int clear_all_but(drmModeAtomicReq *request, const Card *card, const Route *kept)
{
    g_autoptr(drmModeRes) resources = drmModeGetResources(card->fd);
    g_autoptr(drmModePlaneRes) planes = resources ? drmModeGetPlaneResources(card->fd) : NULL;
    if (!planes)
        return -errno;
    for (int i = 0; i < resources->count_connectors; i++) {
        if (resources->connectors[i] != kept->connector_id)
            set(request, card, resources->connectors[i], "CRTC_ID", 0);
    }
    for (int i = 0; i < resources->count_crtcs; i++) {
        if (resources->crtcs[i] != kept->crtc_id) {
            set(request, card, resources->crtcs[i], "ACTIVE", 0);
            set(request, card, resources->crtcs[i], "MODE_ID", 0);
        }
    }
    for (uint32_t i = 0; i < planes->count_planes; i++) {
        g_autoptr(drmModePlane) plane = drmModeGetPlane(card->fd, planes->planes[i]);
        if (plane && plane->crtc_id && plane->plane_id != kept->plane_id) {
            set(request, card, plane->plane_id, "FB_ID", 0);
            set(request, card, plane->plane_id, "CRTC_ID", 0);
        }
    }
    return 0;
}

static void fill_screen(drmModeAtomicReq *request, const Card *card, const Route *route,
                        const drmModeModeInfo *mode, uint32_t fb_id)
{
    const struct {
        const char *name;
        uint64_t value;
    } values[] = {
        {"FB_ID", fb_id},
        {"CRTC_ID", route->crtc_id},
        {"SRC_X", 0},
        {"SRC_Y", 0},
        {"SRC_W", (uint64_t)mode->hdisplay << 16},
        {"SRC_H", (uint64_t)mode->vdisplay << 16},
        {"CRTC_X", 0},
        {"CRTC_Y", 0},
        {"CRTC_W", mode->hdisplay},
        {"CRTC_H", mode->vdisplay},
        /* The console leaves this at 180 degrees after video=...,rotate=180. */
        {"rotation", DRM_MODE_ROTATE_0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        set(request, card, route->plane_id, values[i].name, values[i].value);
}

static int set_mode(const Card *card, const Route *route, const drmModeModeInfo *mode,
                    uint32_t fb_id)
{
    g_autoptr(drmModeAtomicReq) request = drmModeAtomicAlloc();
    uint32_t mode_id = 0;
    int result = clear_all_but(request, card, route)
                     ?: drmModeCreatePropertyBlob(card->fd, mode, sizeof *mode, &mode_id);
    if (result < 0)
        return result;
    set(request, card, route->connector_id, "CRTC_ID", route->crtc_id);
    set(request, card, route->connector_id, "link-status", DRM_MODE_LINK_STATUS_GOOD);
    set(request, card, route->crtc_id, "MODE_ID", mode_id);
    set(request, card, route->crtc_id, "ACTIVE", 1);
    fill_screen(request, card, route, mode, fb_id);
    result = drmModeAtomicCommit(card->fd, request, DRM_MODE_ATOMIC_ALLOW_MODESET, NULL);
    drmModeDestroyPropertyBlob(card->fd, mode_id);
    return result;
}

/* Returns 0 where clips cannot be had; the kernel then sends the whole frame. */
static uint32_t create_clips(const Card *card, const Damage *damage)
{
    struct drm_mode_rect clips[DAMAGE_MAX_RECTS];
    for (int i = 0; i < damage->count; i++) {
        const Rect rect = damage->rects[i];
        clips[i] =
            (struct drm_mode_rect){rect.x, rect.y, rect.x + rect.width, rect.y + rect.height};
    }
    uint32_t blob_id = 0;
    if (damage->count > 0)
        drmModeCreatePropertyBlob(card->fd, clips, damage->count * sizeof *clips, &blob_id);
    return blob_id;
}

static int flip(const Card *card, const Route *route, uint32_t fb_id, const Damage *damage,
                void *data)
{
    g_autoptr(drmModeAtomicReq) request = drmModeAtomicAlloc();
    drmModeAtomicAddProperty(request, route->plane_id, route->fb_property, fb_id);
    const uint32_t clips_id = route->damage_property ? create_clips(card, damage) : 0;
    if (clips_id)
        drmModeAtomicAddProperty(request, route->plane_id, route->damage_property, clips_id);
    const int result = drmModeAtomicCommit(
        card->fd, request, DRM_MODE_ATOMIC_NONBLOCK | DRM_MODE_PAGE_FLIP_EVENT, data);
    if (clips_id)
        drmModeDestroyPropertyBlob(card->fd, clips_id);
    return result;
}

static int switch_off(const Card *card)
{
    g_autoptr(drmModeAtomicReq) request = drmModeAtomicAlloc();
    return clear_all_but(request, card, &(Route){0})
               ?: drmModeAtomicCommit(card->fd, request, DRM_MODE_ATOMIC_ALLOW_MODESET, NULL);
}

const CommitOps commit_atomic = {set_mode, flip, switch_off};
