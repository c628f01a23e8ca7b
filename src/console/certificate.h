#pragma once

#include <gio/gio.h>

/* Reads the key and certificate in the state folder, first making them if there are none. */
GTlsCertificate *certificate_load(const char *state_dir, GError **error);
