/* A fake card's life, its buffers, and the questions that it answers. */
#include <drm_fourcc.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../support/support.h"
#include "fake_card_state.h"

#define ROW_PADDING_BYTES 24
#define OFFSET_PER_HANDLE 0x10000

static const char *const property_names[PROPERTY_LIMIT] = {
    "",         "CRTC_ID",        "link-status", "panel orientation",
    "ACTIVE",   "MODE_ID",        "type",        "FB_ID",
    "SRC_X",    "SRC_Y",          "SRC_W",       "SRC_H",
    "CRTC_X",   "CRTC_Y",         "CRTC_W",      "CRTC_H",
    "rotation", "FB_DAMAGE_CLIPS"};

static const struct drm_mode_property_enum orientations[] = {
    {0, "Normal"}, {1, "Upside Down"}, {2, "Left Side Up"}, {3, "Right Side Up"}};

static FakeCard cards[6];
static int card_count;

FakeCard *fake_card_add(int number, FakeCard model)
{
    FakeCard *card = &cards[card_count++];
    *card = model;
    FakeCardState *state = card->state = g_new0(FakeCardState, 1);
    state->path = fake_node_path("dri/card", number);
    state->blobs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    assert_int_equal(mkfifo(state->path, 0600), 0);
    state->fifo_fd = open(state->path, O_RDWR);
    struct stat status;
    assert_int_equal(fstat(state->fifo_fd, &status), 0);
    state->inode = status.st_ino;
    fake_commit_start_console(card);
    return card;
}

void fake_card_remove(FakeCard *card)
{
    unlink(card->state->path);
    card->state->gone = true;
}

static int destroy_buffer(FakeBuffer *buffer)
{
    if (!buffer->size_bytes)
        return ENOENT;
    munmap(buffer->picture.pixels, buffer->size_bytes);
    close(buffer->fd);
    buffer->size_bytes = 0;
    return 0;
}

void fake_cards_reset(void)
{
    while (card_count > 0) {
        FakeCardState *state = cards[--card_count].state;
        for (int i = 0; i < BUFFERS; i++)
            destroy_buffer(&state->buffers[i]);
        close(state->fifo_fd);
        g_hash_table_unref(state->blobs);
        g_free(state->path);
        g_free(state);
    }
}

FakeCard *fake_card_of(int fd)
{
    struct stat status;
    for (int i = 0; i < card_count; i++) {
        if (fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode) &&
            status.st_ino == cards[i].state->inode)
            return &cards[i];
    }
    return NULL;
}

bool fake_card_is_open(const FakeCard *card)
{
    for (int fd = 0; fd < 256; fd++) {
        if (fd != card->state->fifo_fd && fake_card_of(fd) == card)
            return true;
    }
    return false;
}

int fake_card_object_count(const FakeCard *card)
{
    int count = (int)g_hash_table_size(card->state->blobs);
    for (int i = 0; i < BUFFERS; i++)
        count += (card->state->buffers[i].size_bytes > 0) + card->state->buffers[i].has_fb;
    return count;
}

int fake_card_buffer_fd(const FakeCard *card, off_t offset)
{
    return card->state->buffers[offset / OFFSET_PER_HANDLE - 1].fd;
}

/* Only a descriptor opened on a free card is master, for good. Its I/O signal remembers which. */
static bool is_master(const FakeCard *card, int fd)
{
    if (fcntl(fd, F_GETSIG) == 0)
        fcntl(fd, F_SETSIG, card->held ? SIGUSR2 : SIGUSR1);
    return fcntl(fd, F_GETSIG) == SIGUSR1 && !card->held;
}

/* The kernel's way with lists: they are filled if there is room, and counted in any case. */
static void give(uint64_t address, uint32_t *room, const void *items, uint32_t count, size_t size)
{
    if (count > 0 && *room >= count)
        memcpy(USER_POINTER(address), items, count * size);
    *room = count;
}

static void give_ids(uint64_t address, uint32_t *room, uint32_t first, uint32_t count)
{
    const uint32_t ids[] = {first, first + 1, first + 2};
    give(address, room, ids, count, sizeof *ids);
}

static int get_resources(const FakeCard *card, struct drm_mode_card_res *out)
{
    uint32_t count = 0;
    while (count < FAKE_SOCKETS && card->sockets[count].type)
        count++;
    give_ids(out->connector_id_ptr, &out->count_connectors, FIRST_CONNECTOR, count);
    give_ids(out->encoder_id_ptr, &out->count_encoders, FIRST_ENCODER, count);
    give_ids(out->crtc_id_ptr, &out->count_crtcs, FIRST_CRTC, CRTCS);
    return count ? 0 : EOPNOTSUPP;
}

static int get_connector(FakeCard *card, struct drm_mode_get_connector *out)
{
    const uint32_t index = out->connector_id - FIRST_CONNECTOR;
    const FakeSocket *socket = &card->sockets[index];
    uint32_t count = 0;
    while (socket->connection != DRM_MODE_DISCONNECTED && socket->modes[count].clock)
        count++;
    card->probes += out->count_modes == 0;
    give(out->modes_ptr, &out->count_modes, socket->modes, count, sizeof *socket->modes);
    give_ids(out->encoders_ptr, &out->count_encoders, FIRST_ENCODER + index, 1);
    out->count_props = 0;
    out->encoder_id =
        card->state->setup.values[out->connector_id][CRTC_ID] ? FIRST_ENCODER + index : 0;
    out->connector_type = socket->type;
    out->connector_type_id = socket->number;
    out->connection = socket->connection;
    return 0;
}

static int get_encoder(const FakeCard *card, struct drm_mode_get_encoder *out)
{
    const uint32_t connector_id = out->encoder_id - FIRST_ENCODER + FIRST_CONNECTOR;
    out->crtc_id = card->state->setup.values[connector_id][CRTC_ID];
    out->possible_crtcs = (1 << CRTCS) - 1;
    return 0;
}

static int get_crtc(const FakeCard *card, struct drm_mode_crtc *out)
{
    const FakeSetup *setup = &card->state->setup;
    const uint32_t index = out->crtc_id - FIRST_CRTC;
    out->fb_id = setup->values[FIRST_PRIMARY_PLANE + index][FB_ID];
    out->mode_valid = setup->values[out->crtc_id][ACTIVE];
    memcpy(&out->mode, &setup->modes[index], sizeof out->mode);
    return 0;
}

static int get_plane(const FakeCard *card, struct drm_mode_get_plane *out)
{
    static const uint32_t formats[] = {DRM_FORMAT_RGB565, DRM_FORMAT_XRGB8888};
    give(out->format_type_ptr, &out->count_format_types, formats, card->only_rgb565 ? 1 : 2,
         sizeof *formats);
    out->crtc_id = card->state->setup.values[out->plane_id][CRTC_ID];
    out->possible_crtcs = out->plane_id == CURSOR_PLANE
                              ? (1 << CRTCS) - 1
                              : 1 << (out->plane_id - FIRST_PRIMARY_PLANE);
    return 0;
}

/* Also brings a connector's values up to date with what the test has made of its socket. */
static bool has_property(FakeCard *card, uint32_t object, FakeProperty property)
{
    if (object >= CURSOR_PLANE)
        return property == CRTC_ID || property >= PLANE_TYPE;
    if (object >= FIRST_CRTC)
        return property == ACTIVE || property == MODE_ID;
    const FakeSocket *socket = &card->sockets[object - FIRST_CONNECTOR];
    uint64_t *values = card->state->setup.values[object];
    values[LINK_STATUS] = socket->link_is_bad;
    for (size_t i = 0; i < G_N_ELEMENTS(orientations); i++) {
        if (g_strcmp0(socket->orientation, orientations[i].name) == 0)
            values[PANEL_ORIENTATION] = orientations[i].value;
    }
    return property <= LINK_STATUS || (property == PANEL_ORIENTATION && socket->orientation);
}

static int get_properties(FakeCard *card, struct drm_mode_obj_get_properties *out)
{
    uint32_t ids[PROPERTY_LIMIT], count = 0, room = out->count_props;
    uint64_t values[PROPERTY_LIMIT];
    for (FakeProperty property = CRTC_ID; property < PROPERTY_LIMIT; property++) {
        if (has_property(card, out->obj_id, property)) {
            ids[count] = property;
            values[count++] = card->state->setup.values[out->obj_id][property];
        }
    }
    give(out->props_ptr, &room, ids, count, sizeof *ids);
    give(out->prop_values_ptr, &out->count_props, values, count, sizeof *values);
    return 0;
}

static int get_property(struct drm_mode_get_property *out)
{
    g_strlcpy(out->name, property_names[out->prop_id], sizeof out->name);
    if (out->prop_id == PANEL_ORIENTATION) {
        out->flags = DRM_MODE_PROP_ENUM;
        give(out->enum_blob_ptr, &out->count_enum_blobs, orientations, G_N_ELEMENTS(orientations),
             sizeof *orientations);
    }
    return 0;
}

static int create_buffer(FakeCard *card, struct drm_mode_create_dumb *request)
{
    request->pitch = request->width * request->bpp / 8 + ROW_PADDING_BYTES;
    request->size = (uint64_t)request->pitch * request->height;
    FakeBuffer *buffer = NULL;
    size_t used_bytes = request->size;
    for (int i = 0; i < BUFFERS; i++) {
        used_bytes += card->state->buffers[i].size_bytes;
        if (!card->state->buffers[i].size_bytes)
            buffer = &card->state->buffers[i];
    }
    if (!buffer || (card->memory_bytes && used_bytes > card->memory_bytes))
        return ENOMEM;
    buffer->fd = memfd_create("dumb", 0);
    buffer->size_bytes = request->size;
    assert_int_equal(ftruncate(buffer->fd, (off_t)request->size), 0);
    buffer->picture.pixels = mmap(NULL, request->size, PROT_READ, MAP_SHARED, buffer->fd, 0);
    request->handle = buffer - card->state->buffers + 1;
    return 0;
}

static int add_fb(FakeCard *card, struct drm_mode_fb_cmd2 *request)
{
    const bool rgb565 = request->pixel_format == DRM_FORMAT_RGB565;
    if (card->only_rgb565 && !rgb565)
        return EINVAL;
    FakeBuffer *buffer = &card->state->buffers[request->handles[0] - 1];
    buffer->has_fb = true;
    buffer->picture.size = (Size){(int)request->width, (int)request->height};
    buffer->picture.stride_bytes = (int)request->pitches[0];
    buffer->picture.format = rgb565 ? PIXEL_FORMAT_RGB565 : PIXEL_FORMAT_XRGB8888;
    request->fb_id = FIRST_FB + request->handles[0] - 1;
    return 0;
}

static int create_blob(FakeCard *card, struct drm_mode_create_blob *request)
{
    request->blob_id = 1000 + ++card->state->last_blob_id;
    g_hash_table_insert(card->state->blobs, GUINT_TO_POINTER(request->blob_id),
                        g_bytes_new(USER_POINTER(request->data), request->length));
    return request->length ? 0 : EINVAL;
}

static int object_ioctl(FakeCard *card, unsigned long request, void *argument)
{
    /* Most of these requests begin with the id of their object. */
    const uint32_t id = *(const uint32_t *)argument;
    switch (request) {
    case DRM_IOCTL_MODE_CREATE_DUMB:
        return create_buffer(card, argument);
    case DRM_IOCTL_MODE_MAP_DUMB:
        ((struct drm_mode_map_dumb *)argument)->offset = (uint64_t)id * OFFSET_PER_HANDLE;
        return 0;
    case DRM_IOCTL_MODE_DESTROY_DUMB:
        return destroy_buffer(&card->state->buffers[id - 1]);
    case DRM_IOCTL_MODE_ADDFB2:
        return add_fb(card, argument);
    case DRM_IOCTL_MODE_RMFB:
        return fake_commit_remove_fb(card, id);
    case DRM_IOCTL_MODE_CREATEPROPBLOB:
        return create_blob(card, argument);
    case DRM_IOCTL_MODE_DESTROYPROPBLOB:
        return g_hash_table_remove(card->state->blobs, GUINT_TO_POINTER(id)) ? 0 : ENOENT;
    default:
        fail_msg("the fake card does not know ioctl %lx", request);
        return ENOTTY;
    }
}

int fake_card_ioctl(FakeCard *card, int fd, unsigned long request, void *argument)
{
    if (card->state->gone)
        return ENODEV;
    const bool master = is_master(card, fd);
    switch (request) {
    case DRM_IOCTL_AUTH_MAGIC:
        return master ? EINVAL : EACCES;
    case DRM_IOCTL_GET_CAP: {
        struct drm_get_cap *cap = argument;
        cap->value = cap->capability == DRM_CAP_DUMB_PREFERRED_DEPTH ? card->preferred_depth : 1;
        return 0;
    }
    case DRM_IOCTL_SET_CLIENT_CAP:
        return card->legacy ? EOPNOTSUPP : 0;
    case DRM_IOCTL_MODE_GETRESOURCES:
        return get_resources(card, argument);
    case DRM_IOCTL_MODE_GETCONNECTOR:
        return get_connector(card, argument);
    case DRM_IOCTL_MODE_GETENCODER:
        return get_encoder(card, argument);
    case DRM_IOCTL_MODE_GETCRTC:
        return get_crtc(card, argument);
    case DRM_IOCTL_MODE_GETPLANERESOURCES: {
        struct drm_mode_get_plane_res *planes = argument;
        give_ids(planes->plane_id_ptr, &planes->count_planes, CURSOR_PLANE, CRTCS + 1);
        return 0;
    }
    case DRM_IOCTL_MODE_GETPLANE:
        return get_plane(card, argument);
    case DRM_IOCTL_MODE_OBJ_GETPROPERTIES:
        return get_properties(card, argument);
    case DRM_IOCTL_MODE_GETPROPERTY:
        return get_property(argument);
    case DRM_IOCTL_MODE_ATOMIC:
        return master ? fake_commit_atomic(card, argument) : EACCES;
    case DRM_IOCTL_MODE_SETCRTC:
        return master ? fake_commit_set_crtc(card, argument) : EACCES;
    case DRM_IOCTL_MODE_PAGE_FLIP:
        return master ? fake_commit_page_flip(card, argument) : EACCES;
    default:
        return object_ioctl(card, request, argument);
    }
}
