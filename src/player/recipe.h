/* All that is needed to bake one picture, or one map, for one panel. */
#pragma once

#include "map/map_view.h"
#include "show/show.h"

/* What is being baked for. */
typedef struct {
    ArtScale scale;
    Rotation rotation;
    uint64_t fonts_version; /* differs if a font of one name may now look different */
} BakeTarget;

typedef enum {
    RECIPE_FRAME, /* of a clip */
    RECIPE_ORDER, /* a text or a QR code */
    RECIPE_FILE,  /* the first frame of a picture that has not been opened */
    RECIPE_MAP,
} RecipeKind;

typedef struct {
    RecipeKind kind;
    GBytes *key; /* equal for two recipes only if they bake alike */
    BakeTarget target;
    size_t bytes;  /* that the result will take, roughly */
    char *path;    /* the file that it is made from, if there is just one */
    bool animated; /* decoding it means decoding the frames before it */
    bool large;    /* a photograph: worth a core of its own */

    Clip *clip;
    int frame;
    GVariant *order;
    Extent size;
    Fit fit;
    char *show_folder;
    int art_megabytes;
    Show *show; /* which holds the map */
    const TileMap *map;
} Recipe;

Recipe recipe_for_frame(const Clip *clip, int frame, BakeTarget target);
/* For a text or QR sprite that says `text`. */
Recipe recipe_for_words(const Sprite *sprite, const char *text, BakeTarget target);
/* For a sprite whose `file` is a formula. Takes `path`. */
Recipe recipe_for_file(const Show *show, const Sprite *sprite, char *path, BakeTarget target);
/* A view keeps track of a camera, so no two of these are equal. */
Recipe recipe_for_map(Show *show, const Layer *layer, BakeTarget target);
void recipe_finish(Recipe *recipe);

typedef struct {
    Image *image;
    MapView *map;
    size_t bytes;
} Baked;

/* With no `baked`, only proves that it can be done. */
bool recipe_bake(const Recipe *recipe, ArtPainter *painter, Baked *baked, GError **error);
void baked_finish(Baked *baked);
