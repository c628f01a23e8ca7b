#include <errno.h>

#include "display/commit.h"

static int switch_off_all_but(const Card *card, uint32_t kept_crtc_id)
{
    g_autoptr(drmModeRes) resources = drmModeGetResources(card->fd);
    int result = resources ? 0 : -errno;
    for (int i = 0; resources && i < resources->count_crtcs && result == 0; i++) {
        if (resources->crtcs[i] != kept_crtc_id)
            result = drmModeSetCrtc(card->fd, resources->crtcs[i], 0, 0, 0, NULL, 0, NULL);
    }
    return result;
}

static int set_mode(const Card *card, const Route *route, const drmModeModeInfo *mode,
                    uint32_t fb_id)
{
    uint32_t connector_id = route->connector_id;
    drmModeModeInfo wanted = *mode;
    return switch_off_all_but(card, route->crtc_id)
               ?: drmModeSetCrtc(card->fd, route->crtc_id, fb_id, 0, 0, &connector_id, 1, &wanted);
}

static int flip(const Card *card, const Route *route, uint32_t fb_id,
                G_GNUC_UNUSED const Damage *damage, void *data)
{
    return drmModePageFlip(card->fd, route->crtc_id, fb_id, DRM_MODE_PAGE_FLIP_EVENT, data);
}

static int switch_off(const Card *card)
{
    return switch_off_all_but(card, 0);
}

const CommitOps commit_legacy = {set_mode, flip, switch_off};
