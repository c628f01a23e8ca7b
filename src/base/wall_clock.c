#include "base/wall_clock.h"

#include <glib.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/timex.h>
#include <time.h>

#include "base/clock.h"
#include "base/log.h"

/* The time of boot, as the clock has it, moves this much only if the clock is set. */
#define STEP_USEC (2 * USEC_PER_SEC)
/* Two clocks that started together drift this far apart in months. */
#define AGREEMENT_SECONDS 600

/* There is one clock, so there is one record of it. */
static struct {
    pthread_mutex_t mutex;
    char *path;
    int64_t boot_usec; /* when the clock first said that the machine had booted; 0: not watched */
    bool confirmed;
} known = {.mutex = PTHREAD_MUTEX_INITIALIZER};

bool wall_clock_judge(const ClockEvidence *evidence)
{
    const int64_t lead_seconds = evidence->battery_seconds - evidence->now_seconds;
    return evidence->now_seconds >= WALL_CLOCK_EARLIEST_SECONDS &&
           (evidence->confirmed || llabs(lead_seconds) <= AGREEMENT_SECONDS ||
            llabs(lead_seconds - evidence->utc_offset_seconds) <= AGREEMENT_SECONDS);
}

static char *read_word(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

static char *read_boot_id(void)
{
    return read_word("/proc/sys/kernel/random/boot_id");
}

uint32_t wall_clock_boot(void)
{
    g_autofree char *boot = read_boot_id();
    return g_str_hash(boot);
}

/* Read again if the thread was held up between the two clocks, which would look like a step. */
static int64_t boot_time_usec(void)
{
    for (;;) {
        const int64_t before_usec = clock_read_usec(CLOCK_BOOTTIME);
        const int64_t now_usec = g_get_real_time();
        if (clock_read_usec(CLOCK_BOOTTIME) - before_usec < STEP_USEC / 4)
            return now_usec - before_usec;
    }
}

/* timesyncd leaves a mark; the kernel knows of any other time service. */
static bool is_synchronised(void)
{
    struct timex state = {0};
    return g_file_test("/run/systemd/timesync/synchronized", G_FILE_TEST_EXISTS) ||
           (adjtimex(&state) >= 0 && !(state.status & STA_UNSYNC));
}

/* The file's one group is the boot's id, so that what an earlier boot left says nothing. */
static void recall(void)
{
    g_autofree char *boot = read_boot_id();
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!known.path || !g_key_file_load_from_file(file, known.path, G_KEY_FILE_NONE, NULL))
        return;
    known.boot_usec = g_key_file_get_int64(file, boot, "boot_usec", NULL) ?: known.boot_usec;
    known.confirmed = g_key_file_get_boolean(file, boot, "confirmed", NULL);
}

static void remember(void)
{
    g_autofree char *boot = read_boot_id();
    g_autofree char *text =
        g_strdup_printf("[%s]\nboot_usec=%" G_GINT64_FORMAT "\nconfirmed=%s\n", boot,
                        known.boot_usec, known.confirmed ? "true" : "false");
    g_autoptr(GError) error = NULL;
    if (known.path && !g_file_set_contents_full(known.path, text, -1,
                                                G_FILE_SET_CONTENTS_CONSISTENT, 0640, &error))
        log_warning("a restart will forget whether the clock has been set: %s", error->message);
}

static void confirm(void)
{
    known.confirmed = true;
    remember();
}

static bool judge_now(void)
{
    /* Once set, it stays right, even if the network goes away again. */
    if (!known.confirmed &&
        (is_synchronised() ||
         (known.boot_usec && llabs(boot_time_usec() - known.boot_usec) > STEP_USEC)))
        confirm();
    ClockEvidence evidence = {g_get_real_time() / USEC_PER_SEC, .confirmed = known.confirmed};
    if (!evidence.confirmed) {
        g_autofree char *battery = read_word("/sys/class/rtc/rtc0/since_epoch");
        g_autoptr(GDateTime) local = g_date_time_new_now_local();
        evidence.battery_seconds = g_ascii_strtoll(battery, NULL, 10);
        evidence.utc_offset_seconds = g_date_time_get_utc_offset(local) / USEC_PER_SEC;
    }
    return wall_clock_judge(&evidence);
}

void wall_clock_watch(const char *path)
{
    pthread_mutex_lock(&known.mutex);
    g_free(known.path);
    known.path = g_strdup(path);
    known.boot_usec = boot_time_usec();
    known.confirmed = false;
    recall();
    judge_now();
    /* So that the next run notices a clock that was set while none was running. */
    if (!known.confirmed)
        remember();
    pthread_mutex_unlock(&known.mutex);
}

bool wall_clock_is_trusted(void)
{
    pthread_mutex_lock(&known.mutex);
    const bool trusted = judge_now();
    pthread_mutex_unlock(&known.mutex);
    return trusted;
}

char *wall_clock_describe(void)
{
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(g_get_real_time() / USEC_PER_SEC);
    return g_date_time_format(local, "%F %T %Z");
}

bool wall_clock_vouch(void)
{
    if (g_get_real_time() / USEC_PER_SEC < WALL_CLOCK_EARLIEST_SECONDS)
        return false;
    pthread_mutex_lock(&known.mutex);
    confirm();
    pthread_mutex_unlock(&known.mutex);
    return true;
}
