/* Two dumb buffers that take turns on the glass. */
#pragma once

#include "display/card.h"

typedef struct {
    uint32_t handle, fb_id, stride_bytes;
    void *pixels;
    size_t size_bytes;
} DumbBuffer;

typedef struct {
    Card *card;
    Size size;
    PixelFormat format;
    DumbBuffer buffers[2];
    int back;
} Swapchain;

/* Shared by reference. NULL if the card has no memory for that size. */
Swapchain *swapchain_new(Card *card, Size size, PixelFormat format);
Swapchain *swapchain_ref(Swapchain *swapchain);
/* The last one blanks a screen that is still showing one of the buffers. */
void swapchain_unref(Swapchain *swapchain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Swapchain, swapchain_unref)
