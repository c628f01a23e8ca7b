#include "video/helper/converter.h"

#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
#include <libyuv/planar_functions.h>
#include <libyuv/rotate.h>
#include <libyuv/scale.h>

#include "video/helper/color.h"

#define ROW_ALIGNMENT 64

/* Each step that is needed writes to the buffer that the one before did not. */
struct Converter {
    struct SwsContext *swscale;
    uint8_t *buffers[2];
    unsigned buffer_bytes[2];
    int last_buffer;
};

Converter *converter_new(void)
{
    return g_new0(Converter, 1);
}

void converter_free(Converter *converter)
{
    sws_freeContext(converter->swscale);
    av_free(converter->buffers[0]);
    av_free(converter->buffers[1]);
    g_free(converter);
}

static Size plane_size(Size size, int plane)
{
    return plane ? (Size){(size.width + 1) / 2, (size.height + 1) / 2} : size;
}

/* One like `model`, in the spare buffer. */
static Yuv make_room(Converter *converter, Yuv model, Size size, bool is_deep)
{
    const int spare = converter->last_buffer ^= 1;
    const int stride_bytes = ((size.width << is_deep) / ROW_ALIGNMENT + 1) * ROW_ALIGNMENT;
    av_fast_mallocz(&converter->buffers[spare], &converter->buffer_bytes[spare],
                    (size_t)stride_bytes * (2 * size.height + 2));
    uint8_t *data = converter->buffers[spare];
    if (!data)
        g_error("out of memory");
    model.is_deep = is_deep;
    for (int i = 0; i < 3; i++) {
        model.planes[i] = (Plane){data, stride_bytes / (i ? 2 : 1), plane_size(size, i)};
        data += (size_t)model.planes[i].stride_bytes * model.planes[i].size.height;
    }
    return model;
}

/* Whatever is not 4:2:0 already, such as an editor's ProRes, is left to swscale. */
static bool take_in(Converter *converter, const AVFrame *frame, Yuv *yuv)
{
    const Size size = {frame->width, frame->height};
    const bool is_hdr = color_is_hdr(frame->color_trc);
    const bool is_plain =
        frame->format == AV_PIX_FMT_YUV420P || frame->format == AV_PIX_FMT_YUVJ420P;
    const bool is_rgb = av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_RGB;
    *yuv = (Yuv){.is_deep = !is_plain,
                 .is_full_range = frame->color_range == AVCOL_RANGE_JPEG,
                 .matrix = is_rgb ? AVCOL_SPC_BT470BG : frame->colorspace,
                 .transfer = frame->color_trc};
    if (frame->format == AV_PIX_FMT_YUV420P10 || (is_plain && !is_hdr)) {
        for (int i = 0; i < 3; i++)
            yuv->planes[i] = (Plane){frame->data[i], frame->linesize[i], plane_size(size, i)};
        return true;
    }
    *yuv = make_room(converter, *yuv, size, is_hdr);
    converter->swscale = sws_getCachedContext(
        converter->swscale, size.width, size.height, frame->format, size.width, size.height,
        is_hdr ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P, SWS_BILINEAR, NULL, NULL, NULL);
    if (!converter->swscale)
        return false;
    const int *const table = sws_getCoefficients(SWS_CS_ITU601);
    sws_setColorspaceDetails(converter->swscale, table, yuv->is_full_range, table,
                             yuv->is_full_range, 0, 1 << 16, 1 << 16);
    const Plane *const to = yuv->planes;
    return sws_scale(converter->swscale, (const uint8_t *const *)frame->data, frame->linesize, 0,
                     size.height, (uint8_t *[4]){to[0].data, to[1].data, to[2].data},
                     (int[4]){to[0].stride_bytes, to[1].stride_bytes, to[2].stride_bytes}) > 0;
}

/* About the middle, by whole samples of chroma. */
static void crop(Yuv *yuv, Extent kept)
{
    const Size whole = yuv->planes[0].size;
    const int left =
        MIN((int)lroundf((1 - kept.width) * (float)whole.width / 4), (whole.width - 1) / 4);
    const int top =
        MIN((int)lroundf((1 - kept.height) * (float)whole.height / 4), (whole.height - 1) / 4);
    for (int i = 0; i < 3; i++) {
        Plane *const plane = &yuv->planes[i];
        plane->data +=
            ((ptrdiff_t)top * plane->stride_bytes + (left << yuv->is_deep)) * (i ? 1 : 2);
        plane->size = plane_size((Size){whole.width - 4 * left, whole.height - 4 * top}, i);
    }
}

static Yuv narrow(Converter *converter, const Yuv *from)
{
    const Yuv to = make_room(converter, *from, from->planes[0].size, false);
    for (int i = 0; i < 3; i++)
        color_narrow(&from->planes[i], &to.planes[i]);
    return to;
}

static Yuv scale(Converter *converter, const Yuv *from, Size size)
{
    const Yuv to = make_room(converter, *from, size, from->is_deep);
    for (int i = 0; i < 3; i++) {
        const Plane a = from->planes[i], b = to.planes[i];
        /* A box is the mean of all that a pixel covers. Above half size, libyuv interpolates. */
        if (from->is_deep)
            ScalePlane_16((uint16_t *)a.data, a.stride_bytes / 2, a.size.width, a.size.height,
                          (uint16_t *)b.data, b.stride_bytes / 2, b.size.width, b.size.height,
                          kFilterBox);
        else
            ScalePlane(a.data, a.stride_bytes, a.size.width, a.size.height, b.data, b.stride_bytes,
                       b.size.width, b.size.height, kFilterBox);
    }
    return to;
}

static void flip_rows(Yuv *yuv)
{
    for (Plane *plane = yuv->planes; plane < yuv->planes + 3; plane++) {
        plane->data += (ptrdiff_t)(plane->size.height - 1) * plane->stride_bytes;
        plane->stride_bytes = -plane->stride_bytes;
    }
}

/* Reading the rows from the last costs nothing, and leaves at most a plain rotation to do. */
static Yuv turn(Converter *converter, Yuv from, Orientation orientation)
{
    if (orientation.transposed ^ orientation.flip_x ^ orientation.flip_y)
        flip_rows(&from);
    const enum RotationMode mode = orientation.transposed
                                       ? (orientation.flip_y ? kRotate270 : kRotate90)
                                       : (orientation.flip_x ? kRotate180 : kRotate0);
    if (mode == kRotate0)
        return from;
    const Yuv to = make_room(converter, from, orientation_size(orientation, from.planes[0].size),
                             from.is_deep);
    for (int i = 0; i < 3; i++) {
        const Plane a = from.planes[i], b = to.planes[i];
        if (from.is_deep)
            RotatePlane_16((uint16_t *)a.data, a.stride_bytes / 2, (uint16_t *)b.data,
                           b.stride_bytes / 2, a.size.width, a.size.height, mode);
        else
            RotatePlane(a.data, a.stride_bytes, b.data, b.stride_bytes, a.size.width, a.size.height,
                        mode);
    }
    return to;
}

bool converter_run(Converter *converter, const AVFrame *frame, Orientation orientation,
                   const FrameOrder *order, uint32_t *pixels)
{
    Yuv yuv;
    converter->last_buffer = 0;
    if (!take_in(converter, frame, &yuv))
        return false;
    const Extent kept = order->kept;
    crop(&yuv, orientation.transposed ? (Extent){kept.height, kept.width} : kept);
    if (yuv.is_deep && !color_is_hdr(yuv.transfer))
        yuv = narrow(converter, &yuv);
    const Size size = orientation_size(orientation, order->size);
    if (size.width != yuv.planes[0].size.width || size.height != yuv.planes[0].size.height)
        yuv = scale(converter, &yuv, size);
    for (Rotation quarters = ROTATION_0; quarters < order->rotation; quarters++)
        orientation =
            (Orientation){!orientation.transposed, !orientation.flip_y, orientation.flip_x};
    yuv = turn(converter, yuv, orientation);
    color_convert(&yuv, pixels, order->stride);
    return true;
}
