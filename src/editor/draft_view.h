/* A show playing for one browser, on a clock that runs only while it asks for frames. */
#pragma once

#include "base/clock.h"
#include "base/json_text.h"
#include "player/player.h"

#define DRAFT_UNWATCHED_USEC (10 * USEC_PER_SEC)

/* Starts as zeros. */
typedef struct {
    Player *player;
    StoreClient *store; /* in memory, so that no real stock is spent */
    int side;           /* the picture's longer one */
    int64_t show_usec, asked_usec;
} DraftView;

void draft_view_finish(DraftView *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DraftView, draft_view_finish)

/* Begins afresh, in `scene` if the show has one of that name. On false what played plays on. */
bool draft_view_start(DraftView *view, Show *show, const char *scene, int side, Problems *problems);
/* Returns whether the picture has changed. */
bool draft_view_advance(DraftView *view, int64_t usec);
/* Each is [phase, finger, x, y], with a TouchPhase and stage pixels. */
void draft_view_touch(DraftView *view, json_object *touches);
/* As a barcode scanner would. What is not one line, or is empty, is passed over. */
void draft_view_scan(DraftView *view, const char *text);
/* Adds `stage`, `scene` and `things`. */
void draft_view_describe(const DraftView *view, json_object *answer);
