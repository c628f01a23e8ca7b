#include "show/read_layer.h"

#include "show/emitter.h"
#include "show/paths.h"
#include "show/read_each.h"
#include "show/read_map.h"
#include "show/values.h"

#define PLACE BIT(LAYER_PLACE)
#define CROWD BIT(LAYER_CROWD)
#define RAIN BIT(LAYER_RAIN)
#define TICKER BIT(LAYER_TICKER)
#define MAP BIT(LAYER_MAP)

enum {
    SHOWN_ALWAYS,
    SHOWN_AT_HIGH_DETAIL,
};

static bool read_weighted_actor(Loader *loader, const Node *row, WeightedActor *weighted_actor)
{
    *weighted_actor = (WeightedActor){-1, 1};
    if (node_length(row) < 1 || node_length(row) > 2 || !node_item(row, 0)->string)
        return loader_expected(loader, row,
                               "an actor's name, or a list like ((\"packet\", 9), "
                               "(\"bomb\", 1))");
    weighted_actor->species =
        catalog_require(loader, &loader->actors, node_item(row, 0)->string, row->origin);
    return (node_length(row) == 1 ||
            read_float(loader, node_item(row, 1), &(Key){.max = LIMIT_WEIGHT},
                       &weighted_actor->weight)) &&
           weighted_actor->species >= 0;
}

static bool read_weighted_actors(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED,
                                 void *field)
{
    const bool one_pair = node_length(node) == 2 && (node_item(node, 1)->type == NODE_NUMBER ||
                                                     node_has_formula(node_item(node, 1)));
    const int count = one_pair ? 1 : node_length(node);
    WeightedActor *items = ARENA_NEW(loader->scratch, WeightedActor, count);
    bool valid = true, possible = false;
    for (int i = 0; i < count; i++) {
        valid &= read_weighted_actor(loader, one_pair ? node : node_item(node, i), &items[i]);
        possible |= items[i].weight != 0;
    }
    *(WeightedActors *)field = (WeightedActors){items, count};
    if (!possible)
        return loader_fail(loader, node->origin, "every weight in \"actor\" is 0; raise one");
    return valid;
}

static bool read_path(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    *(const char **)field = paths_find(loader, node);
    return *(const char **)field != NULL;
}

static const Key keys[] = {
    {"type", NULL, .initial = "\"place\"", ABOUT(WORD, "How its objects come on")},
    {"name", read_string, FIELD(LayerSpec, name),
     ABOUT(TEXT,
           "For `state LAYER NAME`, `{LAYER.hp}`, `world` and a camera. Unique in its scene")},
    {"actor", read_weighted_actors, FIELD(LayerSpec, weighted_actors), .cancels = true,
     .many = AS_LIST, .refers = "actor", .objectless = true, OR_FORMULA,
     ABOUT(WEIGHTED_NAME,
           "The kind of its objects, chosen by weight: `((\"packet\", 9), (\"bomb\", 1))`")},
    {"viewport", read_box, FIELD(LayerSpec, viewport), .min = 1, .unit = "px",
     .otherwise = "the stage, or that of its `world`", .objectless = true, OR_FORMULA,
     ABOUT(BOX, "A clipped panel, with (0, 0) at its own top left. A finger belongs to the panel "
                "that it lands in")},
    {"detail", read_word, FIELD(LayerSpec, detail), .words = WORDS("low", "high"),
     .initial = "\"low\"",
     ABOUT(WORD, "A `high` layer is left out while the stage's detail is low")},
    {"world", read_string, FIELD(LayerSpec, world), .only = PLACE | CROWD | RAIN, .refers = "layer",
     ABOUT(NAME, "Stands the layer on that map. Its places are then in map pixels")},
    {"each", read_name_node, FIELD(LayerSpec, each), .only = PLACE | CROWD | RAIN | TICKER,
     .refers = "table",
     ABOUT(NAME,
           "An object for each row of that [table](tables.md). Arrivals in a crowd, rain or ticker "
           "take the rows in turn")},
    {"where", read_node, FIELD(LayerSpec, where), .only = PLACE | CROWD | RAIN | TICKER,
     .otherwise = "every row", ABOUT(FORMULA, "With `each`: picks the rows, live")},
    {"grid", read_size, FIELD(LayerSpec, grid), 1, LIMIT_OBJECTS, .only = PLACE, .unit = "cells",
     .objectless = true, OR_FORMULA,
     ABOUT(SIZE, "With `each`: columns and rows. Objects stand in reading order, each at the "
                 "centre of its cell of `area`")},
    {"page", read_node, FIELD(LayerSpec, page), .only = PLACE, .otherwise = "the first",
     ABOUT(FORMULA, "With `each`: which gridful, or with no `grid` which row, from 1 and wrapping "
                    "round. Live")},
    {"transition", read_seconds, FIELD(LayerSpec, transition_usec), .only = PLACE,
     .unit = "seconds", .initial = "0", .objectless = true, OR_FORMULA,
     ABOUT(NUMBER, "With `each`: the cross-fade from rows that go to rows that come")},
    {"at", read_point, FIELD(LayerSpec, at), ANY_DISTANCE, .only = PLACE, .unit = "px",
     .otherwise = "the centre of the space, or the start of its path", OR_FORMULA,
     ABOUT(POINT, "Where the anchor goes")},
    {"area", read_box, FIELD(LayerSpec, area), .only = PLACE, .unit = "px",
     .otherwise = "the space", OR_FORMULA,
     ABOUT(BOX, "What they are scattered in, each wholly inside")},
    {"area", read_box, FIELD(LayerSpec, area), .only = CROWD, .unit = "px",
     .otherwise = "the space below its top tenth", OR_FORMULA,
     ABOUT(BOX, "Where they walk, each wholly inside")},
    {"area", read_box, FIELD(LayerSpec, area), .only = RAIN, .unit = "px", .otherwise = "the space",
     OR_FORMULA, ABOUT(BOX, "They start along its top or bottom edge")},
    {"count", read_int, FIELD(LayerSpec, count), 0, LIMIT_OBJECTS, .only = PLACE, .initial = "1",
     .objectless = true, OR_FORMULA,
     ABOUT(WHOLE, "How many. With `count` or `area` and no `at`, they are scattered")},
    {"count", read_int, FIELD(LayerSpec, count), 0, LIMIT_OBJECTS, .only = CROWD, .initial = "50",
     .objectless = true, OR_LIVE_FORMULA,
     ABOUT(WHOLE, "When an arrival takes the crowd past this, the oldest leaves")},
    {"count", read_int, FIELD(LayerSpec, count), 0, LIMIT_OBJECTS, .only = RAIN,
     .otherwise = "no cap", .objectless = true, OR_LIVE_FORMULA,
     ABOUT(WHOLE, "Nothing arrives while there are this many")},
    {"interval", read_seconds, FIELD(LayerSpec, interval_usec), MIN_PERIOD_SECONDS, 1e6,
     .only = CROWD, .unit = "seconds", .initial = "0.5", .objectless = true, OR_LIVE_FORMULA,
     ABOUT(NUMBER, "Between arrivals. Nobody arrives while one is leaving")},
    {"rate", read_double, FIELD(LayerSpec, rate), 1e-6, 1 / MIN_PERIOD_SECONDS, .only = CROWD,
     .unit = "a second", .otherwise = "by `interval`", .objectless = true, OR_LIVE_FORMULA,
     ABOUT(NUMBER, "How many arrive, in place of `interval`")},
    {"filled", read_bool, FIELD(LayerSpec, filled), .only = CROWD, .initial = "false",
     ABOUT(BOOLEAN, "Start with the crowd full")},
    {"filled", read_bool, FIELD(LayerSpec, filled), .only = RAIN, .initial = "false",
     ABOUT(BOOLEAN, "Start as if it had long been raining, with `count` objects if that is given")},
    {"speed", read_range, FIELD(LayerSpec, speed), 0, LIMIT_DISTANCE, .initial = WALKING_SPEED,
     .only = CROWD, .unit = "px a second", OR_FORMULA, ABOUT(RANGE, "How fast they walk")},
    {"spacing", read_float, FIELD(LayerSpec, mind.spacing), 0, LIMIT_PICTURE_SIDE, .only = CROWD,
     .unit = "px", .otherwise = "none; with `avoid` or `finger`, 0.6 of a walker's width",
     .objectless = true, OR_FORMULA, ABOUT(NUMBER, "They keep about this far between their feet")},
    {"avoid", read_node, FIELD(LayerSpec, avoid), .only = CROWD, .cancels = true, .many = AS_LIST,
     .refers = "layer", ABOUT(NAME, "Layers whose objects they walk round")},
    {"finger", read_word, FIELD(LayerSpec, mind.finger),
     .words = WORDS("ignore", "gather", "scatter"), .only = CROWD, .initial = "\"ignore\"",
     ABOUT(WORD, "They gather round each finger, or scatter from it, and stroll on when it lifts")},
    {"speed", read_range, FIELD(LayerSpec, speed), 0, LIMIT_DISTANCE, .only = RAIN,
     .unit = "px a second",
     .otherwise = "0.15 to 0.3 heights of the area; a fountain reaches 65% to 95% of it",
     OR_FORMULA, ABOUT(RANGE, "Starting speed, away from the edge")},
    {"from", read_word, FIELD(LayerSpec, from), .words = WORDS("top", "bottom"), .only = RAIN,
     .initial = "\"top\"", ABOUT(WORD, "From the bottom it is a fountain")},
    {"rate", read_double, FIELD(LayerSpec, rate), 1e-6, LIMIT_RATE, .only = RAIN,
     .unit = "a second", .initial = "4", .objectless = true, OR_LIVE_FORMULA,
     ABOUT(NUMBER, "How many arrive")},
    {"gravity", read_range, FIELD(LayerSpec, gravity), ANY_DISTANCE, .only = RAIN,
     .unit = "px a second²", .otherwise = "0.15 heights of the area; 0.7 for a fountain",
     OR_FORMULA, ABOUT(RANGE, "Downward")},
    {"drift", read_range, FIELD(LayerSpec, drift), ANY_DISTANCE, .only = RAIN,
     .unit = "px a second", .initial = "0", OR_FORMULA, ABOUT(RANGE, "Sideways speed")},
    {"spin", read_range, FIELD(LayerSpec, spin), ANY_DISTANCE, .only = RAIN,
     .unit = "degrees a second", .initial = "0", OR_FORMULA, ABOUT(RANGE, "Turning")},
    {"scale", read_range, FIELD(LayerSpec, scale), 0, LIMIT_SCALE, .only = RAIN, .initial = "1",
     OR_FORMULA, ABOUT(RANGE, "Size")},
    {"area", read_box, FIELD(LayerSpec, area), .only = TICKER, .unit = "px",
     .otherwise = "the space", OR_FORMULA,
     ABOUT(BOX, "They run along its middle. A `viewport` cuts them off at its edges")},
    {"from", read_word, FIELD(LayerSpec, from), .words = WORDS("right", "left"), .only = TICKER,
     .initial = "\"right\"",
     ABOUT(WORD, "The edge at which they come on: `left` for Arabic or Hebrew")},
    {"speed", read_float, FIELD(LayerSpec, ticker_speed), 1, LIMIT_PICTURE_SIDE, .only = TICKER,
     .unit = "px a second", .initial = "120", .objectless = true, OR_FORMULA,
     ABOUT(NUMBER, "How fast they run")},
    {"spacing", read_float, FIELD(LayerSpec, ticker_spacing), 1, LIMIT_PICTURE_SIDE, .only = TICKER,
     .unit = "px", .initial = "60", .objectless = true, OR_FORMULA,
     ABOUT(NUMBER, "Between one and the next")},
    {"file", read_path, FIELD(LayerSpec, file), .only = MAP,
     ABOUT(PATH, "A Tiled map, TMX or JSON")},
    {"cells", read_rows, FIELD(LayerSpec, cells.rows), .only = MAP,
     ABOUT(ROWS, "The grid. `.` and space are empty")},
    {"tiles", read_tiles, FIELD(LayerSpec, cells.tiles), .only = MAP, .many = BY_NAME,
     .refers = "letter", ABOUT(SPRITE, "The picture for each letter of `cells`")},
    {"cell", read_size, FIELD(LayerSpec, cells.cell), 1, LIMIT_PICTURE_SIDE, .only = MAP,
     .unit = "px", .otherwise = "the size of the first tile",
     ABOUT(SIZE, "One cell; for an isometric map, the box round its diamond")},
    {"projection", read_word, FIELD(LayerSpec, cells.projection),
     .words = WORDS("orthogonal", "isometric"), .only = MAP, .initial = "\"orthogonal\"",
     ABOUT(WORD, "For `cells`")},
    {"camera", read_camera, FIELD(LayerSpec, camera), .only = MAP, .table = &camera_keys,
     .otherwise = "the map's centre", ABOUT(GROUP, "What is in view")},
};

const KeyTable layer_keys = {.name = "layer",
                             .also = &actor_keys,
                             .what = "a layer",
                             KEYS(keys),
                             WORDS("place", "crowd", "rain", "ticker", "map"),
                             "of type"};

static void read_spec(Loader *loader, const Node *node, LayerSpec *spec)
{
    *spec =
        (LayerSpec){.node = node, .type = keys_read_type(loader, node, &layer_keys, LAYER_PLACE)};
    keys_set_defaults(loader, &layer_keys, spec->type, spec);
    const Reading reading = {&layer_keys, spec, spec->type, 0};
    spec->valid = read_actor(loader, node, &reading, &spec->actor);
    spec->rows = read_each(loader, spec);
}

/* The index of the layer that a string names, or -1 after reporting it. */
static int find_layer(Loader *loader, const Catalog *names, const LayerSpec *specs,
                      const Node *node)
{
    const int index = catalog_require(loader, names, node->string, node->origin);
    return index < 0 ? -1 : (int)((const LayerSpec *)catalog_entry(names, index)->value - specs);
}

static void name_layer(Loader *loader, Catalog *names, LayerSpec *spec)
{
    const Node *node = node_get(spec->node, "name");
    const int earlier = catalog_find(names, spec->name);
    if (earlier >= 0) {
        loader_fail(loader, node->origin,
                    "the layer on line %d is named \"%s\" too; give each layer of a scene its own "
                    "name",
                    catalog_entry(names, earlier)->node->origin.line, spec->name);
        return;
    }
    const int index = catalog_put(names, spec->name, node);
    catalog_entry(names, index)->value = spec;
}

static const Mind *link_mind(Loader *loader, const Catalog *names, const LayerSpec *specs,
                             int index)
{
    const Node *avoid = specs[index].avoid;
    Mind mind = specs[index].mind;
    int *avoided = ARENA_NEW(loader->keep, int, avoid ? node_length(avoid) : 0);
    mind.avoided = avoided;
    for (int i = 0; avoid && i < node_length(avoid); i++) {
        const Node *name = node_item(avoid, i);
        const int layer = name->string ? find_layer(loader, names, specs, name) : index;
        if (layer == index || (layer >= 0 && specs[layer].type == LAYER_MAP))
            loader_expected(loader, name, "the name of another layer of objects");
        avoided[mind.avoided_count++] = layer;
    }
    const bool heeds = mind.spacing != 0 || mind.avoided_count || mind.finger != FINGER_IGNORE;
    return heeds ? arena_copy(loader->keep, &mind, 1, sizeof mind) : NULL;
}

static void link_layer(Loader *loader, const Catalog *names, const LayerSpec *specs, int index,
                       Layer *layers)
{
    const LayerSpec *spec = &specs[index];
    Layer *layer = &layers[index];
    layer->mind = link_mind(loader, names, specs, index);
    if (spec->camera.follow) {
        layer->camera.follow = find_layer(loader, names, specs, spec->camera.follow);
        if (layer->camera.follow >= 0 && specs[layer->camera.follow].type == LAYER_MAP)
            loader_expected(loader, spec->camera.follow, "the name of a layer of objects");
    }
    if (!spec->world)
        return;
    const Node *world = node_get(spec->node, "world");
    layer->world = find_layer(loader, names, specs, world);
    if (layer->world < 0 || specs[layer->world].type == ANY_VARIANT)
        return;
    if (specs[layer->world].type != LAYER_MAP)
        loader_expected(loader, world, "the name of a layer of type \"map\"");
    else if (!node_get(spec->node, "viewport"))
        layer->viewport = layers[layer->world].viewport;
}

static void check_population(Loader *loader, const LayerSpec *specs, const Layer *layers, int count)
{
    int population = 0;
    for (int i = 0; i < count; i++) {
        population += specs[i].type == LAYER_RAIN ? 0 : MAX(layers[i].emitter.count, 0);
        if (population > LIMIT_OBJECTS) {
            loader_fail(loader, layers[i].origin,
                        "with this layer the scene has %d objects, past the limit of %d; lower "
                        "\"count\"",
                        population, LIMIT_OBJECTS);
            return;
        }
    }
}

static Layer start_layer(const Loader *loader, const LayerSpec *spec)
{
    const Size stage = loader->show.stage.size;
    return (Layer){
        .name = spec->name,
        .origin = spec->node->origin,
        .viewport =
            spec->viewport.width != 0 ? spec->viewport : (Box){0, 0, stage.width, stage.height},
        .high_detail = spec->detail == SHOWN_AT_HIGH_DETAIL,
        .by_depth = spec->type == LAYER_CROWD,
        .each = spec->rows,
        .world = -1,
    };
}

bool read_layers(Loader *loader, const Node *node, Scene *scene)
{
    const int count = node_length(node);
    const int mistakes_before = loader->mistake_count;
    if (count > LIMIT_LAYERS)
        return loader_expected(loader, node, "within the limit of %d layers", LIMIT_LAYERS);
    g_autofree LayerSpec *specs = g_new(LayerSpec, count);
    g_autoptr(Arena) arena = arena_new();
    Layer *layers = ARENA_NEW(loader->keep, Layer, count);
    Catalog names;
    catalog_init(&names, arena, "layer name");
    for (int i = 0; i < count; i++) {
        read_spec(loader, node_item(node, i), &specs[i]);
        layers[i] = start_layer(loader, &specs[i]);
        if (specs[i].name)
            name_layer(loader, &names, &specs[i]);
        if (specs[i].type == LAYER_MAP)
            map_open(loader, &specs[i], &layers[i]);
    }
    for (int i = 0; i < count; i++) {
        link_layer(loader, &names, specs, i, layers);
        const TileMap *ground = layers[i].world < 0 ? NULL : layers[layers[i].world].map;
        const Extent view = {layers[i].viewport.width, layers[i].viewport.height};
        if (specs[i].type != LAYER_MAP)
            emitter_make(loader, &specs[i], ground ? tilemap_size(ground) : view,
                         &layers[i].emitter);
    }
    check_population(loader, specs, layers, count);
    scene->layers = layers;
    scene->layer_count = count;
    return loader->mistake_count == mistakes_before;
}
