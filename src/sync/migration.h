#pragma once

/*
 * SQL that brings a database up to SERVER_FORMAT in one transaction, however many run it at once,
 * and gives the format that it then has. It leaves a newer one alone. For g_free.
 */
char *migration_script(void);
