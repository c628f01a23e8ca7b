#include "daemon/notices.h"

#include <string.h>

#include "base/log.h"

/* The shorter side of a notice's stage, which its sizes are chosen for. */
#define SHORT_SIDE 480
#define MARGIN 28
#define PROBLEMS_TOP 92
#define FOOT_HEIGHT 76
#define PROBLEM_FONT_SIZE 19
#define MAX_PROBLEM_LETTERS 260
#define MAX_PROBLEMS_BYTES 2000

#define TARGET_SVG                                                                                 \
    "<svg xmlns='http://www.w3.org/2000/svg' width='64' height='64' fill='none' stroke-width='2'>" \
    "<circle cx='32' cy='32' r='20' stroke='#ffc94d' stroke-width='4'/>"                           \
    "<path d='M32 0V64M0 32H64' stroke='#fff'/></svg>"

/* The shape of the screen, so that there are no bars. */
static Size stage_for(Panel panel)
{
    const Size screen = panel_screen_size(panel);
    const int shorter = MIN(screen.width, screen.height);
    return (Size){MIN(screen.width * SHORT_SIDE / shorter, 8 * SHORT_SIDE),
                  MIN(screen.height * SHORT_SIDE / shorter, 8 * SHORT_SIDE)};
}

/* Whatever `text` holds is shown as it is, and never read as configuration or as a {value}. */
static char *quote(const char *text)
{
    GString *quoted = g_string_new(text);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    g_string_replace(quoted, "\n", "\\n", 0);
    g_string_replace(quoted, "{", "{{", 0);
    return g_string_free(quoted, false);
}

static void add_text(GString *layers, const char *text, const char *style, Rect place)
{
    g_autofree char *quoted = quote(text);
    g_string_append_printf(layers,
                           ", { at = (%d, %d); sprite = { text = \"%s\"; width = %d; %s }; }",
                           place.x, place.y, quoted, place.width, style);
}

static Player *play(const char *name, const char *layers, Panel panel)
{
    const Size stage = stage_for(panel);
    g_autofree char *text =
        g_strdup_printf("stage = { size = (%d, %d); fit = \"stretch\"; };\n"
                        "scenes = { %s = { background = \"#1b2233\"; layers = (%s); }; };\n",
                        stage.width, stage.height, name, layers);
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load_text(name, text, problems);
    BakedShow *baked = show ? baked_show_new(show, panel, problems) : NULL;
    g_autoptr(GError) error = NULL;
    Player *player =
        baked ? player_new(baked, &(PlayerOptions){.threads = 1}, g_get_monotonic_time(), &error)
              : NULL;
    if (!player)
        log_warning("cannot draw a notice: %s",
                    error ? error->message : (const char *)problems->pdata[0]);
    return player;
}

/* As many whole problems as surely fit, and a count of the rest. */
static char *first_problems(const char *problems, Size room)
{
    const int columns = room.width * 5 / (PROBLEM_FONT_SIZE * 3);
    int rows_left = room.height * 3 / (PROBLEM_FONT_SIZE * 4);
    g_auto(GStrv) lines = g_strsplit(problems, "\n", -1);
    GString *text = g_string_new(NULL);
    char **line = lines;
    for (; *line && text->len < MAX_PROBLEMS_BYTES; line++) {
        const long letters = MIN(g_utf8_strlen(*line, -1), MAX_PROBLEM_LETTERS);
        const char *end = g_utf8_offset_to_pointer(*line, letters);
        rows_left -= (int)letters / columns + 2;
        if (rows_left < 1 && line > lines)
            break;
        g_string_append_printf(text, "%.*s%s\n\n", (int)(end - *line), *line, *end ? "..." : "");
    }
    if (*line)
        g_string_append_printf(text, "... and %u more", g_strv_length(line));
    return g_strchomp(g_string_free(text, false));
}

static Player *play_problems(const char *problems, Panel panel)
{
    const Size stage = stage_for(panel);
    const int width = stage.width - 2 * MARGIN;
    g_autofree char *text =
        first_problems(problems, (Size){width, stage.height - PROBLEMS_TOP - FOOT_HEIGHT});
    g_autoptr(GString) layers = g_string_new(NULL);
    g_string_printf(layers,
                    "{ at = (0, 0); sprite = { pixels = \"a\"; palette = { a = \"#ffc94d\"; }; "
                    "size = (%d, 8); anchor = (0, 0); }; }",
                    stage.width);
    add_text(layers, "The show cannot start",
             "font = \"Sans Bold 32\"; color = \"#ffc94d\"; align = \"left\"; anchor = (0, 0);",
             (Rect){MARGIN, MARGIN, width, 0});
    add_text(layers, text,
             "font = \"Sans " G_STRINGIFY(PROBLEM_FONT_SIZE) "\"; color = \"#fff\"; "
                                                             "align = \"left\"; anchor = (0, 0);",
             (Rect){MARGIN, PROBLEMS_TOP, width, 0});
    add_text(layers, "Correct this, then run: sudo systemctl reload diorama",
             "font = \"Sans 18\"; color = \"#a9b4cc\"; align = \"left\"; anchor = (0, 1);",
             (Rect){MARGIN, stage.height - MARGIN, width, 0});
    return play("error", layers->str, panel);
}

Player *notice_new_problems(const char *problems, Panel panel)
{
    Player *player = play_problems(problems, panel);
    if (player)
        return player;
    /* The problem may be that no font has the letters which it quotes. */
    g_autofree char *plain = g_str_to_ascii(problems, "C");
    return play_problems(plain, panel);
}

Player *notice_new_target(Point target, const char *caption, Panel panel)
{
    const Size stage = stage_for(panel);
    g_autoptr(GString) layers = g_string_new(NULL);
    g_string_printf(layers, "{ at = (%.2f, %.2f); sprite = { svg = \"" TARGET_SVG "\"; }; }",
                    target.x * (float)stage.width, target.y * (float)stage.height);
    add_text(layers, caption, "font = \"Sans 24\"; color = \"#fff\"; align = \"center\";",
             (Rect){stage.width / 2, stage.height * 3 / 10, stage.width - 2 * MARGIN, 0});
    return play("calibrate", layers->str, panel);
}

Player *notice_new_link(const char *text, Panel panel)
{
    const Size stage = stage_for(panel);
    const int width = stage.width - 2 * MARGIN, x = stage.width / 2, y = stage.height / 2;
    g_auto(GStrv) parts = g_strsplit(text, " ", 2);
    g_autofree char *link = quote(parts[0]);
    g_autoptr(GString) layers = g_string_new(NULL);
    const bool has_link = !g_str_equal(parts[0], NO_LINK_YET);
    if (has_link)
        g_string_printf(layers,
                        ", { at = (%d, %d); sprite = { qr = \"%s\"; size = (240, 240); }; }", x,
                        y - 55, link);
    add_text(layers, has_link ? "Scan to set up this kiosk" : "This kiosk is waiting for a network",
             "font = \"Sans Bold 28\"; color = \"#ffc94d\"; align = \"center\";",
             (Rect){x, has_link ? y - 206 : y - 60, width, 0});
    if (has_link)
        add_text(layers, parts[0], "font = \"Sans 14\"; color = \"#fff\"; align = \"center\";",
                 (Rect){x, y + 88, width, 0});
    g_autofree char *words =
        g_strconcat(parts[1] ?: "", "\nTouch the screen to see the show.", NULL);
    add_text(layers, words,
             "font = \"Sans 15\"; color = \"#a9b4cc\"; align = \"center\"; anchor = (0.5, 0);",
             (Rect){x, has_link ? y + 112 : y, width, 0});
    /* Each layer begins with a comma. */
    return play("invitation", layers->str + 1, panel);
}
