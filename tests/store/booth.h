/*
 * A real player, store thread and SQLite file, on clocks that the test moves and a disk that it
 * breaks. It takes the place of the C library's clocks, so it is linked only where it is named.
 */
#pragma once

#include "base/clock.h"
#include "player/player.h"
#include "shop.h"

typedef struct Booth Booth;

struct Booth {
    const char *folder;
    StoreClient *store;
    Player *player; /* NULL while it is stopped */
    int64_t now_usec;
    bool dark;
    char text[1024];                /* of the last lit frame, each object's after a space */
    void (*on_frame)(Booth *booth); /* after each lit frame; may be NULL */
};

/* With a new store, at noon on a trusted clock. Shows are written with ' for ". */
void booth_open(Booth *booth, const char *show);
void booth_start(Booth *booth, const char *show);
void booth_stop(Booth *booth);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Booth, booth_stop)
/* The store is left as it is at this instant. */
void booth_kill(Booth *booth);
/* Returns false if the store's history refuses it. */
bool booth_reload(Booth *booth, const char *show);

/* Frames come ten times a second, or as seldom as the show allows. */
void booth_pass(Booth *booth, double seconds);
/* So many fingers land at once, and lift. No frame follows. */
void booth_touch(Booth *booth, int fingers);
void booth_send(Booth *booth, const char *action);
/* Waits until the store has done all that it was asked, unless its disk is stalled. */
void booth_settle(Booth *booth);

const char *booth_scene(const Booth *booth);
/* The code in the last lit frame, or "". Interned, as is the next. */
const char *booth_code(const Booth *booth);
const char *booth_status(const Booth *booth);
int64_t booth_count(Booth *booth, const char *from_where);

/* There is one machine. */
void booth_set_disk(bool stalled, int write_error);
void booth_jump_clock(int64_t seconds);
void booth_trust_clock(bool trusted);
void booth_reboot(void);
