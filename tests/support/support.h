/* cmocka, and what every test needs: scratch files, paths and running the program. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

/* The strings below live until the test program ends. */

/* In a folder that is removed at exit. The folders in `name` are created. */
const char *scratch_path(const char *name);
const char *scratch_write(const char *name, const char *text);
/* From the top of the checkout. */
const char *source_path(const char *name);
/* In ../shared/samples. Skips the test where that is absent. */
const char *sample_path(const char *name);

typedef struct {
    int status; /* 128 + the signal, if it was killed */
    const char *out, *err;
} Outcome;

/* Runs a program from PATH; the list ends with NULL. */
Outcome run_program(const char *const *argv);
const char *diorama_path(void);
#define RUN_DIORAMA(...) run_program((const char *[]){diorama_path(), __VA_ARGS__, NULL})

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole_text = (text);                                                           \
        if (!g_strrstr(whole_text, (part)))                                                        \
            fail_msg("\"%s\" is not in \"%s\"", (part), whole_text);                               \
    } while (0)

#define TEST(name) static void name(void **state G_GNUC_UNUSED)
