/* A baked show's state, for the files that make it up. */
#pragma once

#include "player/baked_show.h"
#include "player/videos.h"

typedef struct BakedSprite {
    const Sprite *sprite;
    Slot *slots; /* a clip's frames, a text's samples, or the files that a table names */
    int slot_count;
    int plan_count; /* those of them that a scene holds, if it has room */
    size_t bytes;
    size_t video_bytes; /* while it plays, if that is known beforehand */
    /* For one that its scene has no room to hold: the next such, which is baked ahead. */
    struct BakedSprite *successor;

    GHashTable *said;  /* for a live one: slots, by what they say */
    GHashTable *named; /* for a live file: `slots`, likewise */
    Slot *latest;      /* what it said in `latest_pass` */
    uint64_t latest_pass, latest_frame;
    bool differs_by_object;
} BakedSprite;

struct BakedShow {
    Show *show;
    Panel panel;
    Framing framing;
    BakeTarget target;
    size_t budget_bytes;
    BakedSprite *sprites; /* by Sprite.index */
    Slot *maps;           /* by Layer.map_index */
    SoundBank *sounds;
    Videos *videos;
    bool has_video; /* some sprite is one */
    Captions *captions;
    int live_word_sprites, steady_word_sprites; /* all, and those in this pass that can lag */
    bool fonts_are_warm;
    bool looks_ahead;
    Problems *font_faults; /* as they were at `checked_fonts_version` */
    uint64_t checked_fonts_version;

    /* The plan: what is held for as long as a scene lasts. */
    const Scene *scene, *scene_before;
    uint64_t plan;
    size_t plan_bytes;  /* for the scene itself */
    GPtrArray *planned; /* slots, with those of earlier plans until a frame has done without them */
    bool plan_is_new;
    bool ahead_is_due; /* the plan has yet to add what the next scenes lack */
    bool may_bake_ahead;

    /* A pass: what one frame wants beyond the plan. */
    uint64_t pass;
    size_t pass_bytes;
    GPtrArray *passing; /* slots, likewise */
    GPtrArray *awaited;
    uint64_t frames; /* passes that became frames */
    char *scratch;   /* for formulas */
    bool shows_files, incomplete;
    const Sprite *left_out; /* the first that the budget had no room for */
};

/* Starts the helper for live text and loads its fonts now, rather than in the middle of a frame. */
void baked_show_warm_fonts(BakedShow *baked);
/* Differs if a font of one name may now look different. */
uint64_t show_fonts_version(const Show *show);

/* Has a slot let go of when a frame no longer wants it. */
void frame_art_list(BakedShow *baked, Slot *slot);
/* Counts a slot against the budget for this frame. Returns false if there is no room. */
bool frame_art_admit(BakedShow *baked, Slot *slot);
void frame_art_leave_out(BakedShow *baked, const Sprite *sprite);
/* For this frame, and for one that is soon to come. */
void frame_art_need(BakedShow *baked, Slot *slot, const Sprite *sprite);
void frame_art_want(BakedShow *baked, Slot *slot);

void video_files_prove(const BakedShow *baked, Problems *problems);
/* They are playing, so a reload that keeps them makes nothing worse. */
void video_files_accept(const BakedShow *baked);

/* NULL unless it is baked, and counted for this frame. */
const BakedFrame *frame_art_of(const BakedShow *baked, const Slot *slot);

/* For a live text or QR code. NULL if the budget has no room for it. */
const Slot *live_words_slot(BakedShow *baked, BakedSprite *own, const World *world,
                            const Figure *figure);
void live_words_end_frame(BakedShow *baked);

void live_files_init(BakedShow *baked, BakedSprite *own);
void live_files_need(BakedShow *baked, BakedSprite *own, const World *world, const Figure *figure);
void live_files_want_next(BakedShow *baked, BakedSprite *own, const World *world,
                          const Figure *figure);
const BakedFrame *live_files_frame(BakedShow *baked, BakedSprite *own, const World *world,
                                   const Figure *figure);

/* Holds a scene's art, and with `looks_ahead` keeps what it already has for the next scenes. */
void scene_plan_make(BakedShow *baked, const Scene *scene);
/* Adds the next scenes' art, once. It waits until the last scene's has gone, to keep the peak low.
 */
void scene_plan_bake_ahead(BakedShow *baked);
/* Lets go of what only earlier plans held. */
void scene_plan_sweep(BakedShow *baked);
/* The least that a scene needs to begin; and what all of its art would take, up to the budget. */
size_t scene_plan_opening_bytes(const BakedShow *baked, const Scene *scene);
size_t scene_plan_all_bytes(const BakedShow *baked, const Scene *scene);

/* The shares of the budget for a scene's plan, and for those that may come next. */
static inline size_t scene_share_bytes(const BakedShow *baked)
{
    return baked->budget_bytes / 4;
}

static inline size_t ahead_share_bytes(const BakedShow *baked)
{
    return baked->budget_bytes / 8;
}
