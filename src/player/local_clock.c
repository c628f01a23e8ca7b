#include "player/local_clock.h"

#include <glib.h>
#include <time.h>

#include "base/clock.h"

int64_t local_clock_now_usec(void)
{
    const int64_t usec = g_get_real_time();
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(usec / USEC_PER_SEC);
    return usec + g_date_time_get_utc_offset(local);
}

bool local_clock_parse(const char *text, int64_t *usec)
{
    static const char *const forms[] = {" %Y-%m-%d %H:%M:%S ", " %Y-%m-%d %H:%M ", " %Y-%m-%d ",
                                        " %Y-%m-%dT%H:%M:%S ", " %Y-%m-%dT%H:%M "};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        struct tm fields = {0};
        const char *const rest = strptime(text, forms[i], &fields);
        const int day = fields.tm_mday;
        if (!rest || *rest)
            continue;
        *usec = timegm(&fields) * USEC_PER_SEC;
        /* timegm takes 30 February for a day in March. */
        return *usec >= 0 && fields.tm_mday == day;
    }
    return false;
}
