#include "sync/inbox.h"

#include "store/database.h"

/* clang-format off */
static const struct {
    const char *part, *sql;
} steps[] = {
    {"kiosks", "REPLACE INTO group_kiosks SELECT value ->> 'id', value ->> 'name' FROM json_each(?)"},
    {"kiosks", "DELETE FROM group_kiosks"
               " WHERE id IN (SELECT value ->> 'id' FROM json_each(?) WHERE value ->> 'retired')"},
    {"wins", "REPLACE INTO group_wins"
             " SELECT value ->> 'code', value ->> 'pool', value ->> 'once' FROM json_each(?)"},
    {"redeemed", "UPDATE wins SET redeemed_at = value ->> 'at' FROM json_each(?)"
                 " WHERE code = value ->> 'code' AND redeemed_at ISNULL"},
    {"prizes", "DELETE FROM group_prizes WHERE key NOT IN (SELECT value ->> 'key' FROM json_each(?))"},
    {"prizes", "REPLACE INTO group_prizes SELECT value ->> 'key', value ->> 'family',"
               " value ->> 'pool', value ->> 'name', value ->> 'label', value ->> 'offered',"
               " value ->> 'shared', value ->> 'stock', value ->> 'per_day', value ->> 'won',"
               " value ->> 'redeemed', value ->> 'day', value ->> 'won_today' FROM json_each(?)"
               " EXCEPT SELECT * FROM group_prizes"},
    {"cursor", "UPDATE kiosk SET cursor = ?1 WHERE cursor != ?1"},
};
/* clang-format on */

void inbox_keep(Store *store, json_object *news)
{
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (json_object_object_get(news, steps[i].part))
            SQL_RUN(store, steps[i].sql, SQL_TEXT(json_text_of(news, steps[i].part)));
    }
}
