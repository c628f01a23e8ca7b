#include "console/allowance.h"

#include <stdio.h>

static int64_t *find_slot(Allowance *allowance, const char *key)
{
    if (!allowance->secret) {
        allowance->secret = g_uuid_string_random();
        allowance->full_usec = g_new0(int64_t, ALLOWANCE_SLOTS);
    }
    g_autofree char *text = g_strconcat(allowance->secret, key, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return &allowance->full_usec[g_str_hash(hash) % ALLOWANCE_SLOTS];
}

bool allowance_spend(Allowance *allowance, const char *key, Call *call)
{
    const int64_t now_usec = g_get_monotonic_time();
    pthread_mutex_lock(&allowance->lock);
    int64_t *full_usec = find_slot(allowance, key);
    const int64_t after_usec = MAX(*full_usec, now_usec) + allowance->refill_usec;
    const int64_t wait_usec = after_usec - now_usec - allowance->burst * allowance->refill_usec;
    if (wait_usec <= 0)
        *full_usec = after_usec;
    pthread_mutex_unlock(&allowance->lock);
    if (wait_usec <= 0)
        return true;

    char seconds[24];
    snprintf(seconds, sizeof seconds, "%d", (int)(wait_usec / G_USEC_PER_SEC) + 2);
    soup_message_headers_replace(call->headers, "Retry-After", seconds);
    call_fail(call, STATUS_TOO_MANY_REQUESTS, "Too many tries. Wait %s seconds, then try again.",
              seconds);
    return false;
}

void allowance_refund(Allowance *allowance, const char *key)
{
    pthread_mutex_lock(&allowance->lock);
    *find_slot(allowance, key) -= allowance->refill_usec;
    pthread_mutex_unlock(&allowance->lock);
}
