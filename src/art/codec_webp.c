/* WebP, still or animated. */
#include <string.h>
#include <webp/decode.h>
#include <webp/demux.h>

#include "art/profile.h"
#include "art/source.h"
#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(WebPDemuxer, WebPDemuxDelete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WebPIterator, WebPDemuxReleaseIterator)

static bool probe(Source *source, GError **error)
{
    const WebPData data = {source->data, source->length};
    WebPDemuxState state = WEBP_DEMUX_PARSE_ERROR;
    g_autoptr(WebPDemuxer) demuxer = WebPDemuxPartial(&data, &state);
    if (!demuxer || state != WEBP_DEMUX_DONE)
        return error_set(error,
                         state == WEBP_DEMUX_PARSE_ERROR ? "it is damaged" : SOURCE_CUT_SHORT);
    source->size = (Size){WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_WIDTH),
                          WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_HEIGHT)};

    g_auto(WebPIterator) frame = {0};
    for (bool more = WebPDemuxGetFrame(demuxer, 1, &frame); more;
         more = WebPDemuxNextFrame(&frame)) {
        const Patch patch = {
            .area = {frame.x_offset, frame.y_offset, frame.width, frame.height},
            .duration_usec = (int64_t)frame.duration * 1000,
            .blend = frame.blend_method == WEBP_MUX_BLEND,
            .disposal = frame.dispose_method == WEBP_MUX_DISPOSE_BACKGROUND ? DISPOSAL_CLEAR
                                                                            : DISPOSAL_KEEP,
            .offset = frame.fragment.bytes - source->data,
            .length = frame.fragment.size,
        };
        source->opaque = frame.num_frames == 1 && !frame.has_alpha &&
                         frame.width == source->size.width && frame.height == source->size.height;
        if (!source_add_patch(source, patch, error))
            return false;
    }
    return true;
}

static Profile *find_profile(const Source *source)
{
    /* The profile follows the extended header at once, or there is none. */
    enum {
        CHUNK_AT = 30,
        LENGTH_AT = 34,
        DATA_AT = 38
    };
    uint32_t length;
    if (source->length < DATA_AT || memcmp(source->data + CHUNK_AT, "ICCP", 4) != 0)
        return NULL;
    memcpy(&length, source->data + LENGTH_AT, sizeof length);
    return profile_from_icc(source->data + DATA_AT,
                            MIN(GUINT32_FROM_LE(length), source->length - DATA_AT), SAMPLES_RGB);
}

static Picture *decode(const Source *source, const Patch *patch, G_GNUC_UNUSED Size enough,
                       GError **error)
{
    g_autoptr(Picture) picture = picture_new(patch->area.width, patch->area.height);
    const size_t count = (size_t)picture->width * picture->height;
    if (!WebPDecodeBGRAInto(source->data + patch->offset, patch->length, (uint8_t *)picture->pixels,
                            count * 4, picture->width * 4)) {
        error_set(error, "it is damaged");
        return NULL;
    }
    g_autoptr(Profile) profile = find_profile(source);
    profile_apply(profile, SAMPLES_RGB, picture->pixels, count);
    pixels_premultiply(picture->pixels, count);
    return g_steal_pointer(&picture);
}

const Codec codec_webp = {"WebP", probe, decode};
