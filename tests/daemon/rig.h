/* A real headless daemon in a folder of its own, with this process as its systemd. */
#pragma once

#include "../support/support.h"

#include <stdbool.h>

typedef struct {
    const char *program;      /* default: the built diorama */
    const char *arguments[6]; /* more for "run" */
    const char *environment[3];
} RigOptions;

typedef struct {
    const char *folder, *config, *socket, *state, *log;
    GPid pid;
    int notify_fd;
} Rig;

/* For cmocka. A daemon that is still running at the end must stop cleanly on TERM. */
int rig_set_up(void **state);
int rig_tear_down(void **state);
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_set_up, rig_tear_down)

void rig_write(const Rig *rig, const char *show);
/* Returns once it says that it is ready. `show` and `options` may be NULL. */
void rig_start(Rig *rig, const char *show, const RigOptions *options);
/* Returns its status, as in Outcome. */
int rig_stop(Rig *rig, int signal);

#define RIG_CTL(rig, ...) RUN_DIORAMA("ctl", __VA_ARGS__, "--socket", (rig)->socket)
/* A blocking connection that has sent `request`, which may be NULL. */
int rig_connect(const Rig *rig, const char *request);
/* Without its newline; NULL at the end of the stream. Lives until the program ends. */
const char *rig_read_line(int fd);
/* The first line of the answer. */
const char *rig_ask(const Rig *rig, const char *request);

/* One value of the status, by a JSON pointer such as "/counters/score"; "null" if there is none. */
const char *rig_status(const Rig *rig, const char *pointer);
double rig_number(const Rig *rig, const char *pointer);

/* These fail only after a wait that is long even on a loaded machine. */
void rig_await(const Rig *rig, const char *pointer, const char *value);
void rig_await_number(const Rig *rig, const char *pointer, double at_least);
void rig_await_log(const Rig *rig, const char *part);
void rig_await_notice(const Rig *rig, const char *part);

/* Takes a screenshot, and returns a pixel of it as 0xRRGGBB. */
uint32_t rig_pixel(const Rig *rig, int x, int y);

/* A number from a process's status, such as "Threads". */
int64_t rig_process_figure(GPid pid, const char *name);
int rig_count_descriptors(GPid pid);
