/* The three things that are asked of a card, atomically or the legacy way. 0 or a negative errno.
 */
#pragma once

#include "display/card.h"

typedef struct {
    /* Shows the buffer on this route and nothing on any other. Returns once that is so. */
    int (*set_mode)(const Card *card, const Route *route, const drmModeModeInfo *mode,
                    uint32_t fb_id);
    /* Returns at once; a flip event that carries `data` follows. */
    int (*flip)(const Card *card, const Route *route, uint32_t fb_id, const Damage *damage,
                void *data);
    /* Stops the signal on every socket. */
    int (*switch_off)(const Card *card);
} CommitOps;

extern const CommitOps commit_atomic, commit_legacy;
