/* A real PostgreSQL of the test's own, on 127.0.0.1 and a Unix socket. It ends with the program. */
#pragma once

#include "../support/support.h"

#include <stdbool.h>

#define POSTGRES_PASSWORD "s3cret 'pass"

/* `settings` are more lines for postgresql.conf. Its certificate is for 127.0.0.1. */
void postgres_create(const char *settings);
void postgres_start(void);
/* As a crash would. */
void postgres_stop(void);
int postgres_port(void);

/* The strings below live until the program ends. */

/* In its folder, which also has its socket, `server.crt`, and an unrelated `other.crt`. */
const char *postgres_path(const char *name);
/* The name of a new one, which the user "kiosk" owns. */
const char *postgres_new_database(void);
/* As its superuser. Gives the first value of the last statement, or "". */
const char *postgres_sql(const char *database, const char *sql);
/* One of PostgreSQL's programs, or any by its full path, as the server's user. Must succeed. */
void postgres_run(const char *const *argv);
GPid postgres_spawn(const char *const *argv);

/* A socket that listens on 127.0.0.1, at a port that was free. */
int listen_on_loopback(int *port);
