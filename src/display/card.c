#include "display/card.h"

#include <drm_fourcc.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "display/nodes.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeObjectProperties, drmModeFreeObjectProperties)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModePropertyRes, drmModeFreeProperty)

typedef struct {
    uint32_t connector_id;
    drmModeCrtc crtc;
} EarlierPicture;

Card *card_open(const char *path, GError **error)
{
    const int fd = nodes_open(path, error);
    if (fd < 0)
        return NULL;
    g_autoptr(Card) card = g_rc_box_new0(Card);
    *card = (Card){.path = g_strdup(path), .fd = fd};
    card->earlier = g_array_new(false, false, sizeof(EarlierPicture));

    uint64_t has_dumb_buffers = 0;
    g_autoptr(drmModeRes) resources = drmModeGetResources(fd);
    if (!resources || drmGetCap(fd, DRM_CAP_DUMB_BUFFER, &has_dumb_buffers) || !has_dumb_buffers)
        return NULL;
    /* Without privileges, opening a free card is the only way to become its master. */
    if (!drmIsMaster(fd)) {
        error_set(error, "another program, such as a desktop or a boot splash, is using %s", path);
        return NULL;
    }
    card->atomic = drmSetClientCap(fd, DRM_CLIENT_CAP_ATOMIC, 1) == 0;
    return g_steal_pointer(&card);
}

Card *card_ref(Card *card)
{
    return g_rc_box_acquire(card);
}

static void close_card(void *data)
{
    Card *card = data;
    g_array_unref(card->earlier);
    close(card->fd);
    g_free(card->path);
}

void card_unref(Card *card)
{
    g_rc_box_release_full(card, close_card);
}

bool card_is_ours(const Card *card)
{
    g_autoptr(drmModeRes) resources = drmModeGetResources(card->fd);
    return resources && drmIsMaster(card->fd);
}

/* 0 if nothing drives the connector. */
static uint32_t bound_crtc(const Card *card, const drmModeConnector *connector)
{
    g_autoptr(drmModeEncoder) encoder =
        connector->encoder_id ? drmModeGetEncoder(card->fd, connector->encoder_id) : NULL;
    return encoder ? encoder->crtc_id : 0;
}

void card_remember(Card *card)
{
    g_autoptr(drmModeRes) resources = drmModeGetResources(card->fd);
    for (int i = 0; resources && i < resources->count_connectors; i++) {
        g_autoptr(drmModeConnector) connector =
            drmModeGetConnectorCurrent(card->fd, resources->connectors[i]);
        const uint32_t crtc_id = connector ? bound_crtc(card, connector) : 0;
        g_autoptr(drmModeCrtc) crtc = crtc_id ? drmModeGetCrtc(card->fd, crtc_id) : NULL;
        if (crtc && crtc->mode_valid) {
            const EarlierPicture earlier = {connector->connector_id, *crtc};
            g_array_append_val(card->earlier, earlier);
        }
    }
}

void card_restore(Card *card)
{
    for (guint i = 0; i < card->earlier->len; i++) {
        EarlierPicture *earlier = &g_array_index(card->earlier, EarlierPicture, i);
        drmModeCrtc *crtc = &earlier->crtc;
        /* This fails if that picture's owner has gone; closing then brings the console back. */
        drmModeSetCrtc(card->fd, crtc->crtc_id, crtc->buffer_id, crtc->x, crtc->y,
                       &earlier->connector_id, 1, &crtc->mode);
    }
}

uint32_t card_property(const Card *card, uint32_t object_id, const char *name, uint64_t *value)
{
    g_autoptr(drmModeObjectProperties) all =
        drmModeObjectGetProperties(card->fd, object_id, DRM_MODE_OBJECT_ANY);
    for (uint32_t i = 0; all && i < all->count_props; i++) {
        g_autoptr(drmModePropertyRes) property = drmModeGetProperty(card->fd, all->props[i]);
        if (property && strcmp(property->name, name) == 0) {
            if (value)
                *value = all->prop_values[i];
            return property->prop_id;
        }
    }
    return 0;
}

/* The index of the CRTC that drives the connector now, or else of the first that could; or -1. */
static int choose_crtc(const Card *card, const drmModeRes *resources,
                       const drmModeConnector *connector)
{
    const uint32_t bound = bound_crtc(card, connector);
    for (int i = 0; i < resources->count_crtcs; i++) {
        if (resources->crtcs[i] == bound)
            return i;
    }
    uint32_t possible = 0;
    for (int i = 0; i < connector->count_encoders; i++) {
        g_autoptr(drmModeEncoder) encoder = drmModeGetEncoder(card->fd, connector->encoders[i]);
        possible |= encoder ? encoder->possible_crtcs : 0;
    }
    const int first = g_bit_nth_lsf(possible, -1);
    return first < resources->count_crtcs ? first : -1;
}

static drmModePlane *find_primary_plane(const Card *card, int crtc_index)
{
    g_autoptr(drmModePlaneRes) planes = drmModeGetPlaneResources(card->fd);
    for (uint32_t i = 0; planes && i < planes->count_planes; i++) {
        g_autoptr(drmModePlane) plane = drmModeGetPlane(card->fd, planes->planes[i]);
        uint64_t type;
        if (plane && plane->possible_crtcs & 1U << crtc_index &&
            card_property(card, plane->plane_id, "type", &type) && type == DRM_PLANE_TYPE_PRIMARY)
            return g_steal_pointer(&plane);
    }
    return NULL;
}

static bool plane_takes(const drmModePlane *plane, uint32_t fourcc)
{
    for (uint32_t i = 0; i < plane->count_formats; i++) {
        if (plane->formats[i] == fourcc)
            return true;
    }
    return false;
}

bool card_find_route(const Card *card, const drmModeConnector *connector, Route *route)
{
    g_autoptr(drmModeRes) resources = drmModeGetResources(card->fd);
    const int crtc_index = resources ? choose_crtc(card, resources, connector) : -1;
    if (crtc_index < 0)
        return false;
    *route =
        (Route){.connector_id = connector->connector_id, .crtc_id = resources->crtcs[crtc_index]};

    /* A 16-bit panel would take 32 bits too, but the kernel would convert every frame. */
    uint64_t depth = 0;
    drmGetCap(card->fd, DRM_CAP_DUMB_PREFERRED_DEPTH, &depth);
    bool sixteen_bits = depth == 16 || connector->connector_type == DRM_MODE_CONNECTOR_SPI;
    if (card->atomic) {
        g_autoptr(drmModePlane) plane = find_primary_plane(card, crtc_index);
        if (!plane)
            return false;
        route->plane_id = plane->plane_id;
        route->fb_property = card_property(card, plane->plane_id, "FB_ID", NULL);
        route->damage_property = card_property(card, plane->plane_id, "FB_DAMAGE_CLIPS", NULL);
        sixteen_bits = plane_takes(plane, DRM_FORMAT_RGB565) &&
                       (sixteen_bits || !plane_takes(plane, DRM_FORMAT_XRGB8888));
    }
    route->format = sixteen_bits ? PIXEL_FORMAT_RGB565 : PIXEL_FORMAT_XRGB8888;
    return true;
}

Rotation card_panel_orientation(const Card *card, uint32_t connector_id)
{
    /* The side of the panel that is up is where the top of the picture has to go. */
    static const char *const names[] = {[ROTATION_0] = "Normal",
                                        [ROTATION_90] = "Right Side Up",
                                        [ROTATION_180] = "Upside Down",
                                        [ROTATION_270] = "Left Side Up"};
    uint64_t value = 0;
    const uint32_t id = card_property(card, connector_id, "panel orientation", &value);
    g_autoptr(drmModePropertyRes) property = id ? drmModeGetProperty(card->fd, id) : NULL;
    for (int i = 0; property && i < property->count_enums; i++) {
        for (Rotation rotation = ROTATION_0; rotation <= ROTATION_270; rotation++) {
            if (property->enums[i].value == value &&
                strcmp(property->enums[i].name, names[rotation]) == 0)
                return rotation;
        }
    }
    return ROTATION_0;
}

bool card_link_is_bad(const Card *card, uint32_t connector_id)
{
    uint64_t status;
    return card_property(card, connector_id, "link-status", &status) &&
           status == DRM_MODE_LINK_STATUS_BAD;
}
