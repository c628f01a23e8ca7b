/*
 * The screen's view of a map is cut into square chunks, each baked to one image. Those in view are
 * baked at once if they are missing, so the picture never depends on what was done ahead. But they
 * seldom are: every frame also bakes a few of the ring around the view, and of the next step of
 * any animation. Chunks live in a table that wraps round, just big enough for view and ring.
 */
#include "map/map_view.h"

#include "art/resample.h"
#include "base/clock.h"
#include "base/random.h"
#include "map/map_canvas.h"

#define CHUNK_SIDE 128
/* A chunk with animated tiles keeps each way it has looked, within these. */
#define MAX_LOOKS 32
#define SPARE_LOOKS_BYTES (48 << 20)

typedef struct {
    uint64_t frames_hash; /* of the frames that the chunk's animated tiles show */
    Image *image;         /* NULL where the chunk is empty */
} Look;

typedef struct {
    int x, y;
    GArray *animated; /* of TileArtId */
    GArray *looks;    /* empty until it is baked */
} Chunk;

struct MapView {
    const TileMap *map;
    MapCanvas *canvas;
    Scaling scaling;
    Rotation rotation;
    int side;    /* of a chunk, in screen pixels */
    Rect bounds; /* in screen pixels from the map's corner, like `last_view` */
    Chunk *chunks;
    Size table;
    int spare_look_count; /* those after each chunk's first */
    uint64_t baked_count;
    Rect last_view;
    int64_t last_time_usec;
};

MapView *map_view_new(const TileMap *map, ArtPainter *painter, Rotation rotation, GError **error)
{
    const ArtScale scale = art_painter_scale(painter);
    MapCanvas *canvas = map_canvas_new(map, painter, error);
    if (!canvas)
        return NULL;
    const Point canvas_scale = map_canvas_scale(canvas);
    const Rect source = map_canvas_bounds(canvas);
    const double x = (double)scale.x / canvas_scale.x;
    const double y = (double)scale.y / canvas_scale.y;
    const int left = (int)lround(source.x * x);
    const int top = (int)lround(source.y * y);
    MapView *view = g_new(MapView, 1);
    *view = (MapView){
        .map = map,
        .canvas = canvas,
        .scaling = {x, y, scale.smooth, source},
        .rotation = rotation,
        /* A shrunken map has smaller chunks, so that each is still little work. */
        .side = CLAMP((int)(2 * CHUNK_SIDE * MIN(x, y)), 8, CHUNK_SIDE),
        .bounds = {left, top, (int)lround((source.x + source.width) * x) - left,
                   (int)lround((source.y + source.height) * y) - top},
    };
    return view;
}

static void look_clear(gpointer data)
{
    Look *look = data;
    g_clear_pointer(&look->image, image_unref);
}

void map_view_rest(MapView *view)
{
    for (int i = 0; i < view->table.width * view->table.height; i++) {
        g_array_unref(view->chunks[i].animated);
        g_array_unref(view->chunks[i].looks);
    }
    g_clear_pointer(&view->chunks, g_free);
    view->table = (Size){0};
    view->spare_look_count = 0;
    view->last_view = (Rect){0};
}

void map_view_free(MapView *view)
{
    if (!view)
        return;
    map_view_rest(view);
    map_canvas_free(view->canvas);
    g_free(view);
}

static int floor_divide(int value, int divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* The chunks that `area` touches. */
static Rect chunks_in(const MapView *view, Rect area)
{
    area = rect_intersect(area, view->bounds);
    if (rect_is_empty(area))
        return (Rect){0};
    const int x = floor_divide(area.x, view->side);
    const int y = floor_divide(area.y, view->side);
    return (Rect){x, y, floor_divide(area.x + area.width - 1, view->side) + 1 - x,
                  floor_divide(area.y + area.height - 1, view->side) + 1 - y};
}

static Rect chunk_area(const MapView *view, const Chunk *chunk)
{
    return rect_intersect(
        (Rect){chunk->x * view->side, chunk->y * view->side, view->side, view->side}, view->bounds);
}

static void make_room(MapView *view, Rect clip)
{
    /* One more at each end for a part of a chunk, and one for the ring. */
    const Size table = {MIN(clip.width, view->bounds.width) / view->side + 4,
                        MIN(clip.height, view->bounds.height) / view->side + 4};
    if (table.width <= view->table.width && table.height <= view->table.height)
        return;
    map_view_rest(view);
    view->table = table;
    const int count = table.width * table.height;
    g_assert(count > 0);
    view->chunks = g_new(Chunk, count);
    for (int i = 0; i < count; i++) {
        view->chunks[i] = (Chunk){.animated = g_array_new(false, false, sizeof(TileArtId)),
                                  .looks = g_array_new(false, false, sizeof(Look))};
        g_array_set_clear_func(view->chunks[i].looks, look_clear);
    }
}

/* The `index`th chunk of `range`, which takes its place in the table from any other. */
static Chunk *chunk_at(MapView *view, Rect range, int index)
{
    const int x = range.x + index % range.width;
    const int y = range.y + index / range.width;
    const Size table = view->table;
    Chunk *chunk = &view->chunks[(y - floor_divide(y, table.height) * table.height) * table.width +
                                 x - floor_divide(x, table.width) * table.width];
    if (chunk->x != x || chunk->y != y) {
        view->spare_look_count -= MAX(0, (int)chunk->looks->len - 1);
        g_array_set_size(chunk->looks, 0);
        g_array_set_size(chunk->animated, 0);
        chunk->x = x;
        chunk->y = y;
    }
    return chunk;
}

/* Lowers `until_usec` to when the hash next changes. */
static uint64_t hash_frames(const MapView *view, const Chunk *chunk, int64_t time_usec,
                            int64_t *until_usec)
{
    uint64_t hash = 0;
    for (guint i = 0; i < chunk->animated->len; i++) {
        const TileArt *art =
            tilemap_tile_art(view->map, g_array_index(chunk->animated, TileArtId, i));
        const int frame = tilemap_frame_at(view->map, art, time_usec, until_usec);
        hash = random_next(&(Random){hash + (uint64_t)frame});
    }
    return hash;
}

static const Look *find_look(const MapView *view, const Chunk *chunk, int64_t time_usec)
{
    const uint64_t hash = hash_frames(view, chunk, time_usec, &(int64_t){USEC_NEVER});
    for (guint i = 0; i < chunk->looks->len; i++) {
        if (g_array_index(chunk->looks, Look, i).frames_hash == hash)
            return &g_array_index(chunk->looks, Look, i);
    }
    return NULL;
}

/* Past the budget, a new look replaces the newest that is not on show; the older ones recur. */
static void drop_spare_look(MapView *view, Chunk *chunk)
{
    const int look_bytes = view->side * view->side * (int)sizeof(uint32_t);
    if (chunk->looks->len < 2 ||
        (chunk->looks->len < MAX_LOOKS && view->spare_look_count < SPARE_LOOKS_BYTES / look_bytes))
        return;
    guint index = chunk->looks->len - 1;
    if (find_look(view, chunk, view->last_time_usec) == &g_array_index(chunk->looks, Look, index))
        index--;
    g_array_remove_index(chunk->looks, index);
    view->spare_look_count--;
}

static const Look *bake(MapView *view, Chunk *chunk, int64_t time_usec)
{
    view->baked_count++;
    drop_spare_look(view, chunk);
    const Rect area = chunk_area(view, chunk);
    g_autoptr(Picture) drawn = map_canvas_draw(view->canvas, scaling_source(&view->scaling, area),
                                               time_usec, chunk->animated);
    const Look look = {
        hash_frames(view, chunk, time_usec, &(int64_t){USEC_NEVER}),
        drawn ? image_bake(scaling_apply(&view->scaling, drawn, area), view->rotation) : NULL,
    };
    view->spare_look_count += chunk->looks->len > 0;
    g_array_append_val(chunk->looks, look);
    return &g_array_index(chunk->looks, Look, chunk->looks->len - 1);
}

/* Returns what is left of `allowance`, a count of chunks. */
static int bake_missing(MapView *view, Rect area, int allowance)
{
    const Rect range = chunks_in(view, area);
    for (int i = 0; allowance > 0 && i < range.width * range.height; i++) {
        Chunk *chunk = chunk_at(view, range, i);
        if (chunk->looks->len == 0) {
            bake(view, chunk, view->last_time_usec);
            allowance--;
        }
    }
    return allowance;
}

static Rect widen(Rect rect, int margin)
{
    return (Rect){rect.x - margin, rect.y - margin, rect.width + 2 * margin,
                  rect.height + 2 * margin};
}

/* Bakes the ring a little faster than the camera uses it up, and the side ahead first. */
static void bake_ring(MapView *view, Rect seen)
{
    const int side = view->side;
    int dx = seen.x - view->last_view.x;
    int dy = seen.y - view->last_view.y;
    if (rect_is_empty(view->last_view) || abs(dx) > side || abs(dy) > side) {
        /* The camera has jumped here. A head start saves a second slow frame when it moves on. */
        bake_missing(view, widen(seen, side / 3), INT_MAX);
        return;
    }
    const int allowance = 1 + (abs(dx) * view->table.height + abs(dy) * view->table.width) / side;
    const Rect ahead = {seen.x - (dx < 0) * side, seen.y - (dy < 0) * side,
                        seen.width + (dx != 0) * side, seen.height + (dy != 0) * side};
    bake_missing(view, widen(seen, side), bake_missing(view, ahead, allowance));
}

/* Shares the baking of each chunk's next look among the frames before it is due. */
static void bake_next_looks(MapView *view, Rect range, int64_t frame_usec)
{
    const int64_t now_usec = view->last_time_usec;
    double owed = 0;
    for (int i = 0; i < range.width * range.height; i++) {
        Chunk *chunk = chunk_at(view, range, i);
        int64_t due_usec = USEC_NEVER;
        hash_frames(view, chunk, now_usec, &due_usec);
        if (due_usec == USEC_NEVER || find_look(view, chunk, due_usec))
            continue;
        owed += (double)frame_usec / (double)(due_usec - now_usec + frame_usec);
        if (owed >= 1) {
            bake(view, chunk, due_usec);
            owed--;
        }
    }
}

int64_t map_view_emit(MapView *view, int x, int y, int64_t time_usec, DrawList *list)
{
    const Rect clip = list->groups[list->group_count - 1].clip;
    const Rect seen = {clip.x - x, clip.y - y, clip.width, clip.height};
    make_room(view, clip);
    const int64_t frame_usec =
        rect_is_empty(view->last_view) ? 0 : time_usec - view->last_time_usec;
    view->last_time_usec = time_usec;

    int64_t until_usec = USEC_NEVER;
    const Rect range = chunks_in(view, seen);
    for (int i = 0; i < range.width * range.height; i++) {
        Chunk *chunk = chunk_at(view, range, i);
        const Look *look = find_look(view, chunk, time_usec);
        if (!look)
            look = bake(view, chunk, time_usec);
        hash_frames(view, chunk, time_usec, &until_usec);
        const Rect area = chunk_area(view, chunk);
        if (look->image)
            draw_list_add(list, (DrawItem){.image = look->image,
                                           .at = {(float)(x + area.x), (float)(y + area.y)},
                                           .scale = 1,
                                           .tint = COLOR_WHITE});
    }
    bake_ring(view, seen);
    if (until_usec != USEC_NEVER && frame_usec > 0)
        bake_next_looks(view, range, frame_usec);
    view->last_view = seen;
    return until_usec;
}

MapViewCounts map_view_counts(const MapView *view)
{
    MapViewCounts counts = {.baked = view->baked_count};
    for (int i = 0; i < view->table.width * view->table.height; i++)
        counts.held += (int)view->chunks[i].looks->len;
    return counts;
}
