/*
 * What a map is made of, whichever way it was written. Places here are in *grid pixels*: cell
 * (0, 0) has its top left corner at the origin, or, if isometric, its top corner.
 */
#pragma once

#include "map/tilemap.h"

#define MAP_MAX_CELLS (1 << 25)  /* in all layers together */
#define MAP_MAX_PIXELS (1 << 22) /* a side */
#define MAP_MAX_LAYERS 256
#define MAP_MAX_TILE_ARTS UINT16_MAX
#define MAP_MAX_TILE_SPAN 256 /* cells that one tile may cover, each way */
#define MAP_MAX_OVERDRAW 256  /* tiles on top of each other, on average */

/* A picture that tiles are cut from. */
typedef struct {
    const Clip *clip;
    int frame;
    Color key;        /* pixels of this colour are clear */
    Picture *painted; /* in place of a clip; the map's own */
} Sheet;

typedef struct {
    int sheet;
    Rect cut; /* empty: the whole sheet */
    int64_t end_usec;
} TileFrame;

/* The diagonal flip comes first. */
typedef enum {
    FLIP_DIAGONAL = 1,
    FLIP_VERTICAL = 2,
    FLIP_HORIZONTAL = 4,
} Flip;

/* A tile as it is placed. Its frames are stretched over the box; a sprite's keep their size. */
typedef struct {
    int first_frame, frame_count;
    Box box; /* from the bottom left corner of a cell */
    unsigned flips;
} TileArt;

/* Counts from 1. */
typedef uint16_t TileArtId;
#define TILE_ART_NONE 0

/* Art that is not on the grid: a tile object, or the picture of an image layer. */
typedef struct {
    TileArtId art;
    Point at;
    Box box;     /* from `at` */
    float angle; /* about `at` */
    float opacity;
    bool repeat_x, repeat_y;
    Box bounds; /* of all that it covers, from the layer's offset; set by tilemap_finish */
} Prop;

typedef struct {
    Point offset;
    float opacity;
    Color tint;
    GHashTable *blocks; /* squares of cells, only where there is a tile */
    Rect cells;         /* those that hold a tile are all in here */
    Box reach;          /* around the boxes of their art */
    GArray *props;      /* of Prop, back to front */
} MapLayer;

struct TileMap {
    Projection projection;
    Size cell;
    bool leftward, upward; /* the order in which orthogonal cells are drawn */
    bool of_sprites;       /* written in the configuration */
    Color background;
    Box bounds;  /* the bounding box, whose corner is map pixel (0, 0) */
    Box painted; /* that, and whatever hangs over its edges */
    double covered_area;
    GPtrArray *owned_clips;
    GArray *sheets, *frames, *arts;
    GPtrArray *layers;
};

TileMap *tilemap_new(Projection projection, Size cell);
/* These return the new item's index, or TILE_ART_NONE or NULL past the limit. */
int tilemap_add_sheet(TileMap *map, Sheet sheet);
TileArtId tilemap_add_tile_art(TileMap *map, TileArt art);
MapLayer *tilemap_add_layer(TileMap *map);
void tilemap_put(TileMap *map, MapLayer *layer, int x, int y, TileArtId id);
/* Takes the bounding box, once all is added. Refuses a map that would be too much to draw. */
bool tilemap_finish(TileMap *map, Box bounds, GError **error);

/* The box around a block of cells. */
Box tilemap_cells_box(const TileMap *map, Rect cells);
/* The bottom left corner of the box around one cell. */
Point tilemap_cell_foot(const TileMap *map, int x, int y);
TileArtId map_layer_get(const MapLayer *layer, int x, int y);

static inline const TileArt *tilemap_tile_art(const TileMap *map, TileArtId id)
{
    return &g_array_index(map->arts, TileArt, id - 1);
}

/* The index in `frames` of what a tile's art shows. Lowers `until_usec` to when that changes. */
int tilemap_frame_at(const TileMap *map, const TileArt *art, int64_t time_usec,
                     int64_t *until_usec);

static inline Box box_union(Box a, Box b)
{
    if (a.width <= 0 || b.width <= 0)
        return a.width <= 0 ? b : a;
    const float x = MIN(a.x, b.x);
    const float y = MIN(a.y, b.y);
    return (Box){x, y, MAX(a.x + a.width, b.x + b.width) - x,
                 MAX(a.y + a.height, b.y + b.height) - y};
}

static inline Box box_move(Box box, Point by)
{
    return (Box){box.x + by.x, box.y + by.y, box.width, box.height};
}
