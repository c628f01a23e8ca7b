#include "base/wall_clock.h"

#include <glib.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/timex.h>

#include "base/clock.h"

/* 1 January 2025. A clock that has lost its power starts again from 1970 or 2000. */
#define EARLIEST_SECONDS INT64_C(1735689600)
/* Between two looks, the clock moves this much more than the uptime only if it has been set. */
#define STEP_USEC (2 * USEC_PER_SEC)

bool wall_clock_judge(const ClockEvidence *evidence)
{
    return evidence->now_seconds >= EARLIEST_SECONDS &&
           (!evidence->restored || evidence->set || evidence->battery_seconds >= EARLIEST_SECONDS);
}

static bool exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static int64_t read_battery_clock(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/sys/class/rtc/rtc0/since_epoch", &text, NULL, NULL))
        return 0;
    return g_ascii_strtoll(text, NULL, 10);
}

/* timesyncd leaves a mark; the kernel knows of any other time service. */
static bool is_synchronised(void)
{
    struct timex state = {0};
    return exists("/run/systemd/timesync/synchronized") ||
           (adjtimex(&state) >= 0 && !(state.status & STA_UNSYNC));
}

bool wall_clock_is_trusted(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static ClockEvidence evidence;
    static int64_t first_offset_usec;
    static bool looked;

    pthread_mutex_lock(&mutex);
    const int64_t now_usec = g_get_real_time();
    const int64_t offset_usec = now_usec - g_get_monotonic_time();
    if (!looked) {
        looked = true;
        first_offset_usec = offset_usec;
        evidence.restored =
            exists("/etc/fake-hwclock.data") || exists("/var/lib/systemd/timesync/clock");
        evidence.battery_seconds = evidence.restored ? read_battery_clock() : 0;
    }
    evidence.now_seconds = now_usec / USEC_PER_SEC;
    /* Once set, it stays right, even if the network goes away again. */
    if (evidence.restored && !evidence.set)
        evidence.set = llabs(offset_usec - first_offset_usec) > STEP_USEC || is_synchronised();
    const bool trusted = wall_clock_judge(&evidence);
    pthread_mutex_unlock(&mutex);
    return trusted;
}
