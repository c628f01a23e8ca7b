/* A real daemon on a headless screen, with a stand-in for systemd's end of the notify socket. */
#pragma once

#include "../support/support.h"

#include <json.h>
#include <stdbool.h>

/* In shows, ' stands for ". */
#define SMALL_STAGE "stage = { size = (200, 100); };\n"
#define RED_BLOCK "{ pixels = 'r'; palette = { r = 'red'; }; size = (20, 20); }"
#define GIFT "{ sprite = " RED_BLOCK "; at = (50, 40); on_tap = 'add score 1'; }"
#define SPINNER                                                                                    \
    "{ sprite = " RED_BLOCK "; animate = { angle = ((0, 0), (1, 360)); repeat = true; }; }"
#define STILL_SHOW                                                                                 \
    SMALL_STAGE "scenes = { shop = { layers = (" GIFT "); }; back = { background = 'blue'; }; };"
#define MOVING_SHOW SMALL_STAGE "scenes = { shop = { layers = (" GIFT ", " SPINNER "); }; };"

typedef struct {
    const char *folder, *config, *socket, *state;
    const char *program; /* diorama, unless it is changed before the start */
    GPid pid;            /* 0 while it is not running */
    int notify_fd;
    GString *notices; /* all that it has told systemd */
} Kiosk;

/* cmocka fixtures: the state is a Kiosk that has not started. A running one must stop cleanly. */
int kiosk_set_up(void **state);
int kiosk_tear_down(void **state);
#define KIOSK_TEST(name) cmocka_unit_test_setup_teardown(name, kiosk_set_up, kiosk_tear_down)

void kiosk_write(const Kiosk *kiosk, const char *show);
/* Returns once it has reported ready. */
void kiosk_start(Kiosk *kiosk, const char *show);
/*
 * The same, but the daemon is this very program, so that a test can stand in for system calls. Its
 * main() must hand any arguments to kiosk_be_the_daemon. Input devices are in the kiosk's folder.
 */
void kiosk_start_self(Kiosk *kiosk, const char *show);
int kiosk_be_the_daemon(char **argv);
/* Returns the exit status. */
int kiosk_stop(Kiosk *kiosk, int signal_number);

#define CTL(kiosk, ...) RUN_DIORAMA("ctl", "--socket", (kiosk)->socket, __VA_ARGS__)

/* The strings below live until the test program ends. */

/* A connection that has sent `text`, and the next line that comes over one ("" at its end). */
int kiosk_connect(const Kiosk *kiosk, const char *text);
const char *kiosk_read_line(int fd);
/* Reads events until one contains `part`, and returns its time. */
double kiosk_await_event(int fd, const char *part);
/* One request, with no program started for it. Returns the line that answers it. */
const char *kiosk_ask(const Kiosk *kiosk, const char *request);

/* A part of the status, such as "/counters/score", as text; "null" if there is none. */
const char *kiosk_status(const Kiosk *kiosk, const char *pointer);
int64_t kiosk_number(const Kiosk *kiosk, const char *pointer);
const char *kiosk_log(const Kiosk *kiosk);
const char *kiosk_notices(Kiosk *kiosk);
/* A number from /proc/PID/status, such as "Threads". */
int64_t kiosk_vital(const Kiosk *kiosk, const char *name);

/* The wait is long enough for any machine, however busy: nothing here is a test of speed. */
#define KIOSK_PATIENCE_SECONDS 60
#define await(condition)                                                                           \
    for (const int64_t deadline_usec =                                                             \
             g_get_monotonic_time() + (int64_t)KIOSK_PATIENCE_SECONDS * G_USEC_PER_SEC;            \
         !(condition); g_usleep(2000))                                                             \
        if (g_get_monotonic_time() > deadline_usec)                                                \
    fail_msg("it never came true that %s", #condition)

void kiosk_await(const Kiosk *kiosk, const char *pointer, const char *expected);
void kiosk_await_frames(const Kiosk *kiosk, int count);
