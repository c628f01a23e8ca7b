#include "display/swapchain.h"

#include <drm_fourcc.h>
#include <sys/mman.h>

#include "display/backend.h"

static bool create_buffer(int fd, Size size, PixelFormat format, DumbBuffer *buffer)
{
    uint64_t size_bytes, offset;
    if (drmModeCreateDumbBuffer(fd, size.width, size.height, pixel_format_bits(format), 0,
                                &buffer->handle, &buffer->stride_bytes, &size_bytes) != 0)
        return false;
    const uint32_t fourcc = format == PIXEL_FORMAT_RGB565 ? DRM_FORMAT_RGB565 : DRM_FORMAT_XRGB8888;
    if (drmModeAddFB2(fd, size.width, size.height, fourcc, (uint32_t[4]){buffer->handle},
                      (uint32_t[4]){buffer->stride_bytes}, (uint32_t[4]){0}, &buffer->fb_id, 0) ||
        drmModeMapDumbBuffer(fd, buffer->handle, &offset))
        return false;
    void *pixels = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
    if (pixels == MAP_FAILED)
        return false;
    buffer->pixels = pixels;
    buffer->size_bytes = size_bytes;
    return true;
}

Swapchain *swapchain_new(Card *card, Size size, PixelFormat format)
{
    g_autoptr(Swapchain) swapchain = g_rc_box_new0(Swapchain);
    *swapchain = (Swapchain){.card = card_ref(card), .size = size, .format = format};
    for (size_t i = 0; i < G_N_ELEMENTS(swapchain->buffers); i++) {
        if (!create_buffer(card->fd, size, format, &swapchain->buffers[i]))
            return NULL;
    }
    return g_steal_pointer(&swapchain);
}

Swapchain *swapchain_ref(Swapchain *swapchain)
{
    return g_rc_box_acquire(swapchain);
}

static void destroy_buffers(void *data)
{
    Swapchain *swapchain = data;
    for (size_t i = 0; i < G_N_ELEMENTS(swapchain->buffers); i++) {
        const DumbBuffer *buffer = &swapchain->buffers[i];
        if (buffer->pixels)
            munmap(buffer->pixels, buffer->size_bytes);
        if (buffer->fb_id)
            drmModeRmFB(swapchain->card->fd, buffer->fb_id);
        if (buffer->handle)
            drmModeDestroyDumbBuffer(swapchain->card->fd, buffer->handle);
    }
    card_unref(swapchain->card);
}

void swapchain_unref(Swapchain *swapchain)
{
    g_rc_box_release_full(swapchain, destroy_buffers);
}
