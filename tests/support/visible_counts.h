/*
 * Put before every file of the ThreadSanitizer build. GLib counts references with atomics of its
 * own, so without this the last holder's clean-up would seem to race with the other holders.
 */
#pragma once

#include <sanitizer/tsan_interface.h>

typedef void BoxFinisher(void *box);

void glib_release(void *box, BoxFinisher *finish) __asm__("g_atomic_rc_box_release_full");

static __thread BoxFinisher *box_finisher __attribute__((unused));

static inline void finish_visibly(void *box)
{
    __tsan_acquire(box);
    box_finisher(box);
}

static inline void release_visibly(void *box, BoxFinisher *finish)
{
    __tsan_release(box);
    box_finisher = finish;
    glib_release(box, finish_visibly);
}

#define g_atomic_rc_box_release_full release_visibly
