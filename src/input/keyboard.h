/* Turns one keyboard's or barcode scanner's keys into lines of text. */
#pragma once

#include <xkbcommon/xkbcommon.h>

#include "input/line.h"

#define KEYBOARD_SETTINGS "/etc/default/keyboard"

typedef struct xkb_keymap Keymap;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Keymap, xkb_keymap_unref)

/*
 * The layout that XKB_DEFAULT_LAYOUT names, or else the file, or else the US one. NULL, with a
 * warning, if that is not installed.
 */
Keymap *keymap_load(const char *settings_path);

typedef struct Keyboard Keyboard;

Keyboard *keyboard_new(Keymap *keymap, bool caps_locked);
void keyboard_free(Keyboard *keyboard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Keyboard, keyboard_free)

/* `code` is Linux's. Returns the line that this key ends, valid until the next call, or NULL. */
const char *keyboard_put(Keyboard *keyboard, int code, bool pressed, int64_t time_usec);
void keyboard_note_lost_keys(Keyboard *keyboard, int64_t time_usec);
/* Its name, such as "English (UK)". */
const char *keyboard_layout(const Keyboard *keyboard);
