/* Hashes passwords as the system does, with libcrypt's yescrypt. Any thread; each call is slow. */
#pragma once

#include <stdbool.h>

/* For g_free; NULL if the library fails. */
char *password_hash(const char *password);
/* A NULL `hash` takes as long to refuse, so that the time does not tell which names exist. */
bool password_matches(const char *password, const char *hash);
