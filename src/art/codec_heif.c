/* HEIC and AVIF: the main picture of the file. libheif turns and crops it. */
#include <libheif/heif.h>
#include <pthread.h>
#include <string.h>

#include "art/profile.h"
#include "art/source.h"
#include "base/error.h"

typedef struct heif_context HeifContext;
typedef struct heif_image_handle HeifHandle;
typedef struct heif_image HeifImage;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeifContext, heif_context_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeifHandle, heif_image_handle_release)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeifImage, heif_image_release)

static bool succeeded(struct heif_error outcome, GError **error)
{
    if (outcome.code == heif_error_Ok)
        return true;
    if (outcome.subcode == heif_suberror_End_of_data)
        return error_set(error, SOURCE_CUT_SHORT);
    g_autofree char *message = g_strchomp(g_strdup(outcome.message));
    return error_set(error, "%s; export it again, or as a JPEG", message);
}

static void load_plugins(void)
{
    heif_init(NULL);
}

static HeifHandle *open_main_picture(HeifContext *context, const Source *source, GError **error)
{
    HeifHandle *handle = NULL;
    if (succeeded(
            heif_context_read_from_memory_without_copy(context, source->data, source->length, NULL),
            error))
        succeeded(heif_context_get_primary_image_handle(context, &handle), error);
    return handle;
}

static HeifContext *context_new(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_plugins);
    return heif_context_alloc();
}

static bool probe(Source *source, GError **error)
{
    g_autoptr(HeifContext) context = context_new();
    g_autoptr(HeifHandle) handle = open_main_picture(context, source, error);
    if (!handle)
        return false;
    source->size =
        (Size){heif_image_handle_get_width(handle), heif_image_handle_get_height(handle)};
    source->opaque = !heif_image_handle_has_alpha_channel(handle);
    if (memcmp(source->data + 8, "avis", 4) == 0)
        source_add_flaw(source, "only the first frame of an animated AVIF is shown; export it as "
                                "an animated WebP, PNG or GIF");
    return source_add_still(source, error);
}

static Profile *find_profile(const HeifHandle *handle, const HeifImage *image)
{
    const size_t length = heif_image_handle_get_raw_color_profile_size(handle);
    g_autofree void *icc = g_malloc(length);
    if (length > 0 && !heif_image_handle_get_raw_color_profile(handle, icc).code)
        return profile_from_icc(icc, length, SAMPLES_RGB);
    /* An iPhone's picture is a grid of tiles, and may give the profile only for those. */
    const size_t tile_length = heif_image_get_raw_color_profile_size(image);
    icc = g_realloc(icc, tile_length);
    if (tile_length > 0 && !heif_image_get_raw_color_profile(image, icc).code)
        return profile_from_icc(icc, tile_length, SAMPLES_RGB);
    struct heif_color_profile_nclx *codes = NULL;
    if (heif_image_handle_get_nclx_color_profile(handle, &codes).code)
        return NULL;
    Profile *profile = profile_from_codes(codes->color_primaries, codes->transfer_characteristics);
    heif_nclx_color_profile_free(codes);
    return profile;
}

static Picture *decode(const Source *source, G_GNUC_UNUSED const Patch *patch,
                       G_GNUC_UNUSED Size enough, GError **error)
{
    g_autoptr(HeifContext) context = context_new();
    g_autoptr(HeifHandle) handle = open_main_picture(context, source, error);
    g_autoptr(HeifImage) image = NULL;
    if (!handle || !succeeded(heif_decode_image(handle, &image, heif_colorspace_RGB,
                                                heif_chroma_interleaved_RGBA, NULL),
                              error))
        return NULL;
    int stride;
    const uint8_t *bytes = heif_image_get_plane_readonly(image, heif_channel_interleaved, &stride);
    if (!bytes || heif_image_get_width(image, heif_channel_interleaved) < source->size.width ||
        heif_image_get_height(image, heif_channel_interleaved) < source->size.height) {
        error_set(error, "it is not the size that its header gives");
        return NULL;
    }
    g_autoptr(Profile) profile = find_profile(handle, image);
    const bool straight = !source->opaque && !heif_image_handle_is_premultiplied_alpha(handle);
    Picture *picture = picture_new(source->size.width, source->size.height);
    for (int y = 0; y < picture->height; y++) {
        uint32_t *row = picture_at(picture, 0, y);
        pixels_from_bytes(row, bytes + (size_t)y * stride, 4, picture->width);
        profile_apply(profile, SAMPLES_RGB, row, picture->width);
        if (straight)
            pixels_premultiply(row, picture->width);
        else if (!source->opaque)
            pixels_limit_to_alpha(row, picture->width);
    }
    return picture;
}

const Codec codec_heif = {"HEIC or AVIF", probe, decode};
