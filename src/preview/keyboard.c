#include "preview/keyboard.h"

#include <glib.h>
#include <libevdev/libevdev.h>

/* The keys that SDL and Linux name differently. */
static const uint16_t renamed[SDL_NUM_SCANCODES] = {
    [SDL_SCANCODE_RETURN] = KEY_ENTER,
    [SDL_SCANCODE_ESCAPE] = KEY_ESC,
    [SDL_SCANCODE_MINUS] = KEY_MINUS,
    [SDL_SCANCODE_EQUALS] = KEY_EQUAL,
    [SDL_SCANCODE_LEFTBRACKET] = KEY_LEFTBRACE,
    [SDL_SCANCODE_RIGHTBRACKET] = KEY_RIGHTBRACE,
    [SDL_SCANCODE_BACKSLASH] = KEY_BACKSLASH,
    [SDL_SCANCODE_SEMICOLON] = KEY_SEMICOLON,
    [SDL_SCANCODE_APOSTROPHE] = KEY_APOSTROPHE,
    [SDL_SCANCODE_GRAVE] = KEY_GRAVE,
    [SDL_SCANCODE_COMMA] = KEY_COMMA,
    [SDL_SCANCODE_PERIOD] = KEY_DOT,
    [SDL_SCANCODE_SLASH] = KEY_SLASH,
    [SDL_SCANCODE_KP_DIVIDE] = KEY_KPSLASH,
    [SDL_SCANCODE_KP_MULTIPLY] = KEY_KPASTERISK,
    [SDL_SCANCODE_KP_MINUS] = KEY_KPMINUS,
    [SDL_SCANCODE_KP_PLUS] = KEY_KPPLUS,
    [SDL_SCANCODE_KP_PERIOD] = KEY_KPDOT,
    [SDL_SCANCODE_LGUI] = KEY_LEFTMETA,
    [SDL_SCANCODE_RGUI] = KEY_RIGHTMETA,
};

int keyboard_linux_code(SDL_Scancode scancode)
{
    if (renamed[scancode])
        return renamed[scancode];
    g_autoptr(GString) name = g_string_ascii_up(g_string_new(SDL_GetScancodeName(scancode)));
    g_string_replace(name, "KEYPAD", "KP", 1);
    g_string_replace(name, " ", "", 0);
    return libevdev_event_code_from_name(EV_KEY, g_string_prepend(name, "KEY_")->str);
}
