#include <stdio.h>
#include <string.h>

#include "show/sections.h"
#include "show/values.h"

void settings_set_defaults(Loader *loader)
{
    keys_set_defaults(loader, &stage_keys, ANY_VARIANT, &loader->show.stage);
    keys_set_defaults(loader, &sound_keys, ANY_VARIANT, &loader->show.sound);
}

static const Key stage_key_list[] = {
    {"size", read_size, FIELD(StageSettings, size), 1, LIMIT_PICTURE_SIDE, .unit = "px",
     .initial = "(1920, 1080)", ABOUT(SIZE, "The pixels that the show is written in")},
    {"fit", read_word, FIELD(StageSettings, fit), .words = WORDS("stretch", "contain", "cover"),
     .initial = "\"contain\"",
     ABOUT(WORD, "On a screen of another shape: add bars, crop or distort")},
    {"smooth", read_bool, FIELD(StageSettings, smooth), .initial = "true",
     ABOUT(BOOLEAN, "False enlarges with crisp pixels")},
    {"fps", read_float, FIELD(StageSettings, fps), 1, 1000, .unit = "frames a second",
     .otherwise = "the screen's", ABOUT(NUMBER, "A cap on the frame rate")},
    {"detail", read_word, FIELD(StageSettings, detail), .words = WORDS("auto", "high", "low"),
     .initial = "\"auto\"",
     ABOUT(WORD, "Whether high-detail layers show. `auto` sheds them while frames run late")},
    {"art_megabytes", read_int, FIELD(StageSettings, art_megabytes), 1, 65536, .unit = "MB",
     .initial = "256",
     ABOUT(WHOLE, "The most art [in memory](art.md#memory) at once, on a screen of up to 1080p. A "
                  "larger screen has more in proportion")},
};

const KeyTable stage_keys = {.name = "stage", .what = "\"stage\"", KEYS(stage_key_list)};

static bool parse_mode(const char *text, DisplaySettings *display)
{
    g_autoptr(GRegex) pattern = g_regex_new(
        "^ *([0-9]{1,5}) *[x×] *([0-9]{1,5}) *(?:@ *([0-9]{1,3}(?:\\.[0-9]+)?) *(?:hz)?)? *$",
        G_REGEX_CASELESS, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(pattern, text, 0);
    if (g_strv_length(parts) < 3)
        return false;
    display->mode =
        (Size){(int)g_ascii_strtoll(parts[1], NULL, 10), (int)g_ascii_strtoll(parts[2], NULL, 10)};
    display->refresh_hz = parts[3] ? (float)g_ascii_strtod(parts[3], NULL) : 0;
    return MIN(display->mode.width, display->mode.height) >= 1 &&
           MAX(display->mode.width, display->mode.height) <= LIMIT_PICTURE_SIDE;
}

static bool read_mode(Loader *loader, const Node *node, const Key *key, void *field)
{
    DisplaySettings *display = field;
    display->refresh_hz = 0;
    if (node->type == NODE_LIST)
        return read_size(loader, node, key, &display->mode);
    return (node->string && parse_mode(node->string, display)) ||
           loader_expected(loader, node, "like \"1920x1080\" or \"1920x1080@60\"");
}

static bool read_rotation(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED,
                          void *field)
{
    DisplaySettings *display = field;
    for (Rotation turn = ROTATION_0; node->type == NODE_NUMBER && turn <= ROTATION_270; turn++) {
        if (node->number == 90 * turn) {
            display->rotation = turn;
            display->rotation_given = true;
            return true;
        }
    }
    return loader_expected(loader, node, "0, 90, 180 or 270");
}

static const Key display_key_list[] = {
    {"connector", read_string, FIELD(DisplaySettings, connector), .otherwise = "a connected one",
     ABOUT(TEXT, "Which output to use, such as `\"HDMI-A-1\"`")},
    {"mode", read_mode, .min = 1, .max = LIMIT_PICTURE_SIDE,
     .otherwise = "the screen's own; 1080p on a 4K TV",
     ABOUT(TEXT, "The resolution and refresh rate: `\"1920x1080\"` or `\"1920x1080@60\"`")},
    {"rotate", read_rotation, .unit = "degrees", .otherwise = "what the panel reports",
     ABOUT(WHOLE, "Turns the picture, and touch with it, by 0, 90, 180 or 270")},
};

const KeyTable display_keys = {.name = "display", .what = "\"display\"", KEYS(display_key_list)};

static bool read_calibration(Loader *loader, const Node *node, const Key *key, void *field)
{
    static const char shape[] = "six numbers, like (1, 0, 0, 0, 1, 0)";
    TouchSettings *touch = field;
    float *matrix = touch->calibration.m;
    /* libinput's own form is one string. */
    if (!calibration_parse(node->string, &touch->calibration) &&
        !read_floats(loader, node, key, shape, matrix, CALIBRATION_NUMBERS))
        return false;
    if (matrix[0] * matrix[4] == matrix[1] * matrix[3])
        return loader_fail(loader, node->origin,
                           "this \"calibration\" puts every touch on one line; write %s", shape);
    touch->calibration_given = true;
    return true;
}

static const Key touch_key_list[] = {
    {"device", read_string, FIELD(TouchSettings, device), .otherwise = "every touch device",
     ABOUT(TEXT, "Uses only devices of that name; `*` and `?` stand for any letters")},
    {"calibration", read_calibration, .min = -CALIBRATION_LARGEST, .max = CALIBRATION_LARGEST,
     .many = AS_LIST, .otherwise = "the device's own",
     ABOUT(NUMBER, "libinput's six numbers, which correct where touches land")},
};

const KeyTable touch_keys = {.name = "touch", .what = "\"touch\"", KEYS(touch_key_list)};

static const Key sound_key_list[] = {
    {"device", read_string, FIELD(SoundSettings, device),
     .otherwise = "the screen, or ALSA's default",
     ABOUT(TEXT, "Where sound goes, by its ALSA name")},
    {"volume", read_float, FIELD(SoundSettings, volume), 0, 1, .initial = "1",
     ABOUT(NUMBER, "How loud")},
};

const KeyTable sound_keys = {.name = "sound", .what = "\"sound\"", KEYS(sound_key_list)};
