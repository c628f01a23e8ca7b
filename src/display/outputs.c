#include "display/outputs.h"

#include <string.h>

#include "base/error.h"
#include "display/nodes.h"

void output_finish(Output *output)
{
    g_clear_pointer(&output->connector, drmModeFreeConnector);
    g_clear_pointer(&output->card, card_unref);
}

static int type_rank(uint32_t type)
{
    switch (type) {
    /* Built in, so most likely the one with the touch panel on it. */
    case DRM_MODE_CONNECTOR_DSI:
    case DRM_MODE_CONNECTOR_DPI:
    case DRM_MODE_CONNECTOR_eDP:
    case DRM_MODE_CONNECTOR_LVDS:
    case DRM_MODE_CONNECTOR_SPI:
        return 2;
    /* These say "connected" with nothing on them, or are the firmware's stand-in for a card. */
    case DRM_MODE_CONNECTOR_Composite:
    case DRM_MODE_CONNECTOR_SVIDEO:
    case DRM_MODE_CONNECTOR_TV:
    case DRM_MODE_CONNECTOR_Unknown:
        return 0;
    default:
        return 1;
    }
}

static int rank(const drmModeConnector *connector)
{
    return (connector->count_modes > 0) * 8 + (connector->connection == DRM_MODE_CONNECTED) * 4 +
           type_rank(connector->connector_type);
}

/* The same screens give the same choice, in whatever order they were plugged in. */
static bool is_better(const Output *a, const Output *b)
{
    if (!b->connector)
        return true;
    if (rank(a->connector) != rank(b->connector))
        return rank(a->connector) > rank(b->connector);
    return strverscmp(a->name, b->name) < 0;
}

/* Adds the card's sockets to `seen`, for the message that none would do. */
static void consider_card(Card *card, bool probe, const char *wanted, Output *best, GString *seen)
{
    g_autoptr(drmModeRes) resources = drmModeGetResources(card->fd);
    for (int i = 0; resources && i < resources->count_connectors; i++) {
        const uint32_t id = resources->connectors[i];
        g_auto(Output) output = {
            .card = card_ref(card),
            .connector = (probe ? drmModeGetConnector : drmModeGetConnectorCurrent)(card->fd, id),
        };
        const drmModeConnector *connector = output.connector;
        if (!connector || connector->connector_type == DRM_MODE_CONNECTOR_WRITEBACK)
            continue;
        g_snprintf(output.name, sizeof output.name, "%s-%u",
                   drmModeGetConnectorTypeName(connector->connector_type) ?: "Unknown",
                   connector->connector_type_id);
        const bool usable = connector->connection != DRM_MODE_DISCONNECTED;
        g_string_append_printf(seen, "%s%s %s", seen->len ? ", " : "", output.name,
                               usable ? "has a screen" : "is empty");
        if (usable && (!wanted || g_ascii_strcasecmp(wanted, output.name) == 0) &&
            is_better(&output, best)) {
            output_finish(best);
            *best = output;
            output = (Output){0};
        }
    }
}

bool outputs_choose(const char *root, Card *held, const Search *search, Output *best,
                    bool *unsettled, GError **error)
{
    const char *wanted = search->settings->connector;
    g_auto(GStrv) paths = nodes_find(root, "dev/dri/card[0-9]*");
    g_autoptr(GString) seen = g_string_new(NULL);
    g_autoptr(GError) obstacle = NULL;
    for (char **path = paths; *path; path++) {
        const bool is_held = held && strcmp(*path, held->path) == 0;
        g_autoptr(Card) card =
            is_held ? card_ref(held) : card_open(*path, obstacle ? NULL : &obstacle);
        if (card)
            consider_card(card, !is_held || search->cause == SEARCH_AFTER_HOTPLUG, wanted, best,
                          seen);
    }
    *unsettled = obstacle != NULL;

    if (best->connector)
        return true;
    if (obstacle)
        return error_set(error, "%s", obstacle->message);
    if (seen->len == 0)
        return error_set(error, "there is no graphics card");
    if (wanted)
        return error_set(error, "the show asks for connector \"%s\", but %s", wanted, seen->str);
    return error_set(error, "nothing is plugged in or switched on: %s", seen->str);
}
