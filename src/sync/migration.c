#include "sync/migration.h"

#include "sync/server.h"

#define EMBED_SQL(name)                                                                            \
    __asm__(".pushsection .rodata\n" #name "_sql: .incbin \"sync/sql/" #name ".sql\"\n"            \
            ".byte 0\n.popsection");                                                               \
    extern const char name##_sql[] __attribute__((visibility("hidden")))

EMBED_SQL(tables);
EMBED_SQL(intake);
EMBED_SQL(answers);
EMBED_SQL(exchange);

char *migration_script(void)
{
    /* Each brings the tables from the format before. The functions are then all replaced. */
    static const char *const steps[SERVER_FORMAT] = {tables_sql};
    GString *script = g_string_new(
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL search_path = diorama;"
        "SELECT pg_advisory_xact_lock(x'44696f72'::int);"
        "DO $migrate$ DECLARE format int := 0; BEGIN"
        " IF current_setting('server_encoding') NOT IN ('UTF8', 'SQL_ASCII') THEN"
        "  RAISE 'the database cannot hold every language; create it with the encoding UTF8';"
        " END IF;"
        " IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'diorama') THEN"
        "  CREATE SCHEMA diorama;"
        " ELSIF EXISTS (SELECT FROM pg_tables"
        "               WHERE (schemaname, tablename) = ('diorama', 'settings')) THEN"
        "  format := diorama.format_version();"
        " END IF;");
    for (int i = 0; i < SERVER_FORMAT; i++)
        g_string_append_printf(script, " IF format <= %d THEN EXECUTE $sql$%s$sql$; END IF;", i,
                               steps[i]);
    g_string_append_printf(script,
                           " IF format < %d THEN EXECUTE $sql$CREATE OR REPLACE FUNCTION"
                           "  format_version() RETURNS int LANGUAGE sql AS 'SELECT %d';"
                           "  %s%s%s$sql$; END IF;"
                           "END $migrate$; SELECT diorama.format_version()",
                           SERVER_FORMAT, SERVER_FORMAT, intake_sql, answers_sql, exchange_sql);
    return g_string_free(script, false);
}
