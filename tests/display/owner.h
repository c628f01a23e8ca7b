/* Owns a Display as the daemon does, and draws no more than a surface's age demands. */
#pragma once

#include "../support/support.h"
#include "display/display.h"
#include "fake_kernel.h"

typedef struct {
    const char *root;
    sd_event *loop;
    Display *display;
    DisplayOptions options; /* to change before owner_start */
    DisplaySettings settings;
    Size stage;

    int panels, losses, shown; /* calls of the handlers */
    int64_t shown_usec, period_usec;

    bool frozen;     /* draws nothing, as while art is being baked */
    int frames_owed; /* each changes a random rectangle */
    GRand *random;
    Size size;
    uint32_t *picture; /* what should be on the glass */
    Rect changes[2];   /* newest first */
    int last_age;
} Owner;

int owner_setup(void **state);
int owner_teardown(void **state);
#define OWNER_TEST(test) cmocka_unit_test_setup_teardown(test, owner_setup, owner_teardown)

void owner_start(Owner *owner, DisplayKind kind);
void owner_stop(Owner *owner);
/* Hands over owner->settings and owner->stage, as at a reload. */
void owner_configure(Owner *owner);
void owner_animate(Owner *owner, int frames);

/* One turn of the loop; fails the test at `deadline_usec`. */
void owner_step(Owner *owner, int64_t deadline_usec, const char *awaited);
#define RUN_UNTIL(owner, condition)                                                                \
    for (const int64_t deadline = g_get_monotonic_time() + INT64_C(60) * G_USEC_PER_SEC;           \
         !(condition);)                                                                            \
    owner_step(owner, deadline, #condition)

/* Runs until every frame owed is on the glass. */
void owner_settle(Owner *owner);
/* Runs for that many of the display's ticks, and returns how often the loop had work. */
int owner_idle(Owner *owner, int ticks);

/* A field of display_status(), as text. Lives until the next call. */
const char *owner_status(const Owner *owner, const char *key);
void owner_assert_shows(const Owner *owner, Surface glass);
