#include "base/log.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

static void write_line(int priority, unsigned suppressed, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);

static void write_line(int priority, unsigned suppressed, const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autoptr(GString) line = g_string_new(NULL);
    if (g_log_writer_is_journald(STDERR_FILENO))
        g_string_append_printf(line, "<%d>", priority);
    for (const char *c = message; *c; c++) {
        if (g_ascii_iscntrl(*c))
            g_string_append_printf(line, "\\x%02x", *c);
        else
            g_string_append_c(line, *c);
    }
    if (suppressed)
        g_string_append_printf(line, " (%u like this were not logged)", suppressed);
    fprintf(stderr, "%s\n", line->str);
}

void log_write(int priority, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(priority, 0, format, arguments);
    va_end(arguments);
}

static bool admit(LogLimit *limit, unsigned *suppressed)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    const int64_t now_usec = g_get_monotonic_time();
    pthread_mutex_lock(&mutex);
    if (now_usec - limit->window_start_usec > LOG_WINDOW_SECONDS * USEC_PER_SEC) {
        limit->window_start_usec = now_usec;
        limit->written = 0;
    }
    const bool admitted = limit->written < LOG_BURST;
    *suppressed = limit->suppressed;
    limit->written += admitted;
    limit->suppressed = admitted ? 0 : limit->suppressed + 1;
    pthread_mutex_unlock(&mutex);
    return admitted;
}

void log_limited(LogLimit *limit, int priority, const char *format, ...)
{
    unsigned suppressed;
    if (!admit(limit, &suppressed))
        return;
    va_list arguments;
    va_start(arguments, format);
    write_line(priority, suppressed, format, arguments);
    va_end(arguments);
}
