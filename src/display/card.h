/* One DRM card that we are master of, and what can be read from it. */
#pragma once

#include <xf86drm.h>
#include <xf86drmMode.h>

#include "base/panel.h"
#include "base/surface.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeRes, drmModeFreeResources)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeConnector, drmModeFreeConnector)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeEncoder, drmModeFreeEncoder)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeCrtc, drmModeFreeCrtc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModePlaneRes, drmModeFreePlaneResources)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModePlane, drmModeFreePlane)

typedef struct {
    char *path;
    int fd;
    bool atomic;
    GArray *earlier; /* what each screen showed before us */
} Card;

/* The way from a buffer to a socket. */
typedef struct {
    uint32_t connector_id, crtc_id;
    uint32_t plane_id, fb_property, damage_property; /* 0 on a legacy card; the last is optional */
    PixelFormat format;
} Route;

/* Shared by reference. NULL without an error means a card that has no outputs, such as a GPU. */
Card *card_open(const char *path, GError **error);
Card *card_ref(Card *card);
void card_unref(Card *card);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Card, card_unref)

/* False once the card has gone, or another program has taken it. */
bool card_is_ours(const Card *card);

/* Notes what the card's screens show, and puts that back. */
void card_remember(Card *card);
void card_restore(Card *card);

/* The id of an object's property, or 0. `value` may be NULL. */
uint32_t card_property(const Card *card, uint32_t object_id, const char *name, uint64_t *value);

bool card_find_route(const Card *card, const drmModeConnector *connector, Route *route);
Rotation card_panel_orientation(const Card *card, uint32_t connector_id);
bool card_link_is_bad(const Card *card, uint32_t connector_id);
