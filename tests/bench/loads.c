#include "loads.h"

#include <stdlib.h>

#define MAP_COLUMNS 120
#define MAP_ROWS 60

static const char ground_tile[] =
    "{ svg = \"<svg xmlns='http://www.w3.org/2000/svg' width='64' height='64'>"
    "<rect width='64' height='64' fill='COLOR'/><circle cx='24' cy='30' r='17' fill='#0003'/>"
    "</svg>\"; }";

static const char ball[] =
    "svg = \"<svg viewBox='0 0 2 2'><circle cx='1' cy='1' r='1' fill='gold'/></svg>\";";
static const char soft_disc[] =
    "svg = \"<svg viewBox='0 0 2 2'><radialGradient id='g'><stop offset='0.8' stop-color='gold'/>"
    "<stop offset='1' stop-color='red' stop-opacity='0'/></radialGradient>"
    "<circle cx='1' cy='1' r='1' fill='url(#g)'/></svg>\";";

static void add_sprite(GString *text, const char *name, const char *source, Size size)
{
    g_string_append_printf(text, "  %s = { size = (%d, %d); %s };\n", name, size.width, size.height,
                           source);
}

/* At two pixels a frame, every walker moves in every frame. */
static void add_crowd(GString *text, int count)
{
    g_string_append_printf(
        text, "{ type = \"crowd\"; sprite = \"walker\"; count = %d; filled = true; speed = 120; }",
        count);
}

static void add_rain(GString *text, int count, const char *more)
{
    g_string_append_printf(text,
                           "{ type = \"rain\"; sprite = \"packet\"; count = %d; rate = %g; "
                           "filled = true; speed = (240, 360); gravity = 0; %s }",
                           count, count / 3.9, more);
}

static void add_map(GString *text)
{
    const char *const colors[] = {"#5a4", "#6b5", "#a85", "#48c"};
    g_string_append(text, "{ type = \"map\"; cell = (64, 64); tiles = {");
    for (int i = 0; i < 4; i++) {
        g_string_append_printf(text, " %c = %s;", 'a' + i, ground_tile);
        g_string_replace(text, "COLOR", colors[i], 0);
    }
    g_string_append(text, " };\n  camera = { path = { points = ((1000, 600), (6600, 3200)); "
                          "speed = 240; repeat = true; }; };\n  cells = (");
    Random random = {1};
    for (int y = 0; y < MAP_ROWS; y++) {
        g_string_append(text, y ? ",\n\"" : "\"");
        for (int x = 0; x < MAP_COLUMNS; x++)
            g_string_append_c(text, (char)('a' + random_below(&random, 4)));
        g_string_append_c(text, '"');
    }
    g_string_append(text, "); }");
}

static void add_backdrop_and_more(GString *text, const Load *load)
{
    if (load->kind == LOAD_SCROLL)
        add_map(text);
    else
        g_string_append(text, "{ sprite = \"backdrop\"; }");
    g_string_append(text, ",\n");
    if (load->kind == LOAD_RAIN)
        add_rain(text, load->count, "spin = 0; scale = 1;");
    else if (load->kind == LOAD_DISCS)
        add_rain(text, load->count, load->effect);
    else if (load->kind == LOAD_SPIN)
        add_rain(text, load->count,
                 "spin = (60, 240); animate = { repeat = true; "
                 "scale = ((0, 0.6), (0.7, 1.4), (1.4, 0.6)); "
                 "alpha = ((0, 0.95), (0.7, 0.3), (1.4, 0.95)); };");
    else
        add_crowd(text, load->count);
    if (load->kind == LOAD_SCORE)
        g_string_append(text, ",\n{ sprite = { text = \"Score {score}\"; font = \"Sans Bold 64\"; "
                              "outline = \"black\"; }; at = (960, 80); }");
}

static void add_texts(GString *text, const Load *load)
{
    g_string_append(text, "{ sprite = \"backdrop\"; }");
    if (load->kind == LOAD_CAPTION)
        g_string_append_printf(text,
                               ",\n{ sprite = { text = \"%s{score}%s\"; font = \"Sans %d\"; "
                               "outline = \"black\"; size = (%d, %d); }; }",
                               CAPTION_BEFORE, CAPTION_AFTER, CAPTION_FONT_SIZE, CAPTION_BOX.width,
                               CAPTION_BOX.height);
    for (int i = 0; load->kind == LOAD_LABELS && i < load->count; i++)
        g_string_append_printf(text,
                               ",\n{ sprite = { text = \"%d: {score}\"; font = \"Sans %d\"; "
                               "outline = \"black\"; }; at = (%g, %g); }",
                               i, LABEL_FONT_SIZE, label_place(i).x, label_place(i).y);
}

static bool is_of_texts(const Load *load)
{
    return load->kind == LOAD_CAPTION || load->kind == LOAD_LABELS;
}

static void add_layers(GString *text, const Load *load)
{
    g_string_append(text, "layers = (\n");
    if (load->kind == LOAD_BALLS)
        g_string_append_printf(text, "{ actor = \"ball\"; count = %d; }", load->count);
    else if (load->kind == LOAD_ZOOM)
        g_string_append(text,
                        "{ sprite = \"backdrop\"; animate = { scale = ((0, 1), (60, 2.2)); }; }");
    else if (is_of_texts(load))
        add_texts(text, load);
    else
        add_backdrop_and_more(text, load);
    g_string_append(text, ");\n");
}

static void add_moving_sprite(GString *text, const Load *load, const LoadArt *art)
{
    if (load->kind == LOAD_RAIN || load->kind == LOAD_SPIN)
        add_sprite(text, "packet", art->packet, (Size){96, 128});
    else if (load->kind == LOAD_DISCS)
        add_sprite(text, "packet", art->disc ?: soft_disc, (Size){128, 128});
    else if (load->kind == LOAD_BALLS)
        add_sprite(text, "ball", ball, (Size){64, 64});
    else if (load->kind != LOAD_ZOOM && !is_of_texts(load))
        add_sprite(text, "walker", art->walker, (Size){49, 83});
}

char *load_describe(const Load *load, const LoadArt *art)
{
    const Size stage = load->small_stage ? (Size){1280, 720} : LOAD_SCREEN;
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "stage = { size = (%d, %d); detail = \"high\"; };\nsprites = {\n",
                           stage.width, stage.height);
    add_moving_sprite(text, load, art);
    if (load->kind == LOAD_BALLS)
        g_string_append(
            text,
            "};\nactors = {\n  ball = { sprite = \"ball\"; on_collide = { ball = \"add hits 1\"; "
            "};\n"
            "    motion = { type = \"wander\"; directions = \"any\"; speed = (60, 200); }; };\n");
    else
        add_sprite(text, "backdrop", art->backdrop, stage);
    g_string_append(text, "};\nscenes = {\nfirst = {\n");
    if (load->kind == LOAD_SCORE || is_of_texts(load))
        g_string_append(text, "every = (0.01, \"add score 7\");\n");
    if (load->kind == LOAD_CROSS_FADE) {
        g_string_append(text, "duration = 0.1;\n");
        add_layers(text, load);
        g_string_append(text, "};\nsecond = {\ntransition = 10;\n");
    }
    add_layers(text, load);
    g_string_append(text, "};\n};\n");
    return g_string_free(text, false);
}

Player *load_play(const Load *load, const LoadArt *art, int threads)
{
    g_autofree char *text = load_describe(load, art);
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load_text("benchmark.conf", text, problems);
    const Panel panel = {size_turn(LOAD_SCREEN, load->rotation), load->rotation};
    BakedShow *baked = show ? baked_show_new(show, panel, problems) : NULL;
    if (!baked) {
        problems_print(problems);
        exit(EXIT_FAILURE);
    }
    g_autoptr(GError) error = NULL;
    const PlayerOptions options = {.seed = 1, .threads = threads, .rehearsal = true};
    Player *player = player_new(baked, &options, 0, &error);
    if (!player)
        g_error("%s", error->message);
    return player;
}
