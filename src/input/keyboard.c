#include "input/keyboard.h"

#include <linux/input.h>

#include "base/file.h"
#include "base/log.h"

#define MAX_SETTINGS_BYTES (64 << 10)
/* X numbers keys from 8. */
#define XKB_CODE(linux_code) ((xkb_keycode_t)(linux_code) + 8)
#define LAST_CHARACTER 0x10ffff

typedef struct {
    xkb_keysym_t key;
    gunichar combining, alone;
} Accent;

struct Keyboard {
    struct xkb_state *state;
    bool is_down[KEY_CNT];
    Line line;
    const Accent *accent; /* from a dead key, waiting for its letter */
    gunichar alt_code;    /* typed on the keypad with Alt held, as some scanners send everything */
};

/* The file is a shell's: lines of NAME="value". */
static char *setting(const char *text, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("(?s:.*)^[ \\t]*%s=[\"']?([^\"'\\s#]*)", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

Keymap *keymap_load(const char *settings_path)
{
    g_autoptr(GBytes) bytes =
        g_getenv("XKB_DEFAULT_LAYOUT") ? NULL : file_read(settings_path, MAX_SETTINGS_BYTES, NULL);
    const size_t size = bytes ? g_bytes_get_size(bytes) : 0;
    g_autofree char *text =
        g_utf8_make_valid(size ? g_bytes_get_data(bytes, NULL) : "", (gssize)size);
    g_autofree char *model = setting(text, "XKBMODEL"), *layout = setting(text, "XKBLAYOUT");
    g_autofree char *variant = setting(text, "XKBVARIANT"), *options = setting(text, "XKBOPTIONS");
    const struct xkb_rule_names names = {NULL, model, layout, variant, options};

    struct xkb_context *const context = xkb_context_new(XKB_CONTEXT_NO_FLAGS);
    Keymap *const keymap =
        context ? xkb_keymap_new_from_names(context, &names, XKB_KEYMAP_COMPILE_NO_FLAGS) : NULL;
    xkb_context_unref(context);
    if (!keymap)
        log_warning("the keyboard layout is not installed, so no lines can be typed or scanned; "
                    "correct XKBLAYOUT in %s",
                    settings_path);
    return keymap;
}

static xkb_mod_mask_t modifier(Keymap *keymap, const char *name)
{
    return 1U << xkb_keymap_mod_get_index(keymap, name);
}

Keyboard *keyboard_new(Keymap *keymap, bool caps_locked)
{
    Keyboard *const keyboard = g_new0(Keyboard, 1);
    keyboard->state = xkb_state_new(keymap);
    if (!keyboard->state)
        g_error("out of memory");
    const xkb_mod_mask_t locked = modifier(keymap, XKB_MOD_NAME_NUM) |
                                  (caps_locked ? modifier(keymap, XKB_MOD_NAME_CAPS) : 0);
    xkb_state_update_mask(keyboard->state, 0, 0, locked, 0, 0, 0);
    return keyboard;
}

void keyboard_free(Keyboard *keyboard)
{
    if (keyboard)
        xkb_state_unref(keyboard->state);
    g_free(keyboard);
}

static const Accent accents[] = {
    {XKB_KEY_dead_grave, 0x300, '`'},      {XKB_KEY_dead_acute, 0x301, '\''},
    {XKB_KEY_dead_circumflex, 0x302, '^'}, {XKB_KEY_dead_tilde, 0x303, '~'},
    {XKB_KEY_dead_macron, 0x304, 0xaf},    {XKB_KEY_dead_breve, 0x306, 0x2d8},
    {XKB_KEY_dead_abovedot, 0x307, 0x2d9}, {XKB_KEY_dead_diaeresis, 0x308, '"'},
    {XKB_KEY_dead_abovering, 0x30a, 0xb0}, {XKB_KEY_dead_doubleacute, 0x30b, 0x2dd},
    {XKB_KEY_dead_caron, 0x30c, 0x2c7},    {XKB_KEY_dead_cedilla, 0x327, 0xb8},
    {XKB_KEY_dead_ogonek, 0x328, 0x2db},
};

static const Accent *accent_of(xkb_keysym_t key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(accents); i++) {
        if (accents[i].key == key)
            return &accents[i];
    }
    return NULL;
}

static const char *type(Keyboard *keyboard, gunichar character, int64_t time_usec)
{
    const Accent *const accent = g_steal_pointer(&keyboard->accent);
    gunichar composed;
    if (accent && time_usec - keyboard->line.typed_usec <= LINE_STALE_USEC) {
        if (g_unichar_compose(character, accent->combining, &composed))
            character = composed;
        else if (character == ' ')
            character = accent->alone;
        else
            line_type(&keyboard->line, accent->alone, time_usec);
    }
    return line_type(&keyboard->line, character, time_usec);
}

static const char *on_press(Keyboard *keyboard, int code, int64_t time_usec)
{
    const xkb_keysym_t key = xkb_state_key_get_one_sym(keyboard->state, XKB_CODE(code));
    const gunichar character = key == XKB_KEY_ISO_Left_Tab
                                   ? '\t'
                                   : xkb_state_key_get_utf32(keyboard->state, XKB_CODE(code));
    if (keyboard->is_down[KEY_LEFTALT] && key >= XKB_KEY_KP_0 && key <= XKB_KEY_KP_9) {
        keyboard->alt_code = MIN(keyboard->alt_code * 10 + key - XKB_KEY_KP_0, LAST_CHARACTER + 1);
    } else if (accent_of(key) && accent_of(key) == keyboard->accent) {
        type(keyboard, ' ', time_usec);
    } else if (accent_of(key)) {
        /* No character, but it keeps the line fresh. */
        type(keyboard, 0, time_usec);
        keyboard->accent = accent_of(key);
    } else if (character) {
        return type(keyboard, character, time_usec);
    }
    return NULL;
}

const char *keyboard_put(Keyboard *keyboard, int code, bool pressed, int64_t time_usec)
{
    /* There is no cursor for the keypad to move, so it always gives digits. */
    if (code < 0 || code >= KEY_CNT || code == KEY_NUMLOCK || keyboard->is_down[code] == pressed)
        return NULL;
    const char *line = NULL;
    if (pressed) {
        line = on_press(keyboard, code, time_usec);
    } else if (code == KEY_LEFTALT && keyboard->alt_code) {
        line = type(keyboard, keyboard->alt_code, time_usec);
        keyboard->alt_code = 0;
    }
    keyboard->is_down[code] = pressed;
    xkb_state_update_key(keyboard->state, XKB_CODE(code), pressed ? XKB_KEY_DOWN : XKB_KEY_UP);
    return line;
}

void keyboard_note_lost_keys(Keyboard *keyboard, int64_t time_usec)
{
    line_spoil(&keyboard->line, time_usec);
}

const char *keyboard_layout(const Keyboard *keyboard)
{
    return xkb_keymap_layout_get_name(xkb_state_get_keymap(keyboard->state), 0) ?: "unnamed";
}
