/* One line a message on standard error, which systemd sends to the journal. Thread-safe. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <syslog.h>

typedef struct {
    int64_t window_start_usec;
    unsigned written, suppressed;
} LogLimit;

/* Writes at once. Control characters are escaped, so users' text cannot forge a line. */
void log_write(int priority, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* As log_write, but at most LOG_BURST times in LOG_WINDOW_SECONDS for one `limit`. */
void log_limited(LogLimit *limit, int priority, const char *format, ...) G_GNUC_PRINTF(3, 4);

#define LOG_BURST 20
#define LOG_WINDOW_SECONDS 600

/* Each place that logs has its own allowance, so one failing device cannot drown the rest. */
#define LOG_HERE(priority, ...)                                                                    \
    do {                                                                                           \
        static LogLimit limit_here;                                                                \
        log_limited(&limit_here, priority, __VA_ARGS__);                                           \
    } while (0)

#define log_info(...) LOG_HERE(LOG_INFO, __VA_ARGS__)
#define log_warning(...) LOG_HERE(LOG_WARNING, __VA_ARGS__)
#define log_error(...) LOG_HERE(LOG_ERR, __VA_ARGS__)
