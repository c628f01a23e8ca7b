/* A fault in any process that a test starts must fail that test. This program plays every part. */
#include "support.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_REPORTED 99

static const char *const faults[] = {
#if defined(__SANITIZE_ADDRESS__)
    "overrun",
    "overflow",
    "leak",
#elif defined(__SANITIZE_THREAD__)
    "race",
#endif
    NULL,
};

static char shared_bytes[64];
static char *volatile block;
static volatile int number = sizeof shared_bytes;

/* The store is made inside libc. */
static void *fill(void *data)
{
    memset(shared_bytes, 1, (size_t)number);
    return data;
}

/* Then exits as bad input does. */
static int commit(const char *fault)
{
    if (g_str_equal(fault, "overrun")) {
        block = malloc((size_t)number);
        block[number] = 0;
    } else if (g_str_equal(fault, "overflow")) {
        number += INT_MAX;
    } else if (g_str_equal(fault, "leak")) {
        for (int i = 0; i < number; i++)
            block = malloc(1);
    } else if (g_str_equal(fault, "race")) {
        pthread_t threads[2];
        for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
            pthread_create(&threads[i], NULL, fill, NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
            pthread_join(threads[i], NULL);
    }
    return EXIT_FAILURE;
}

/* `script` is the test, in which "$@" is the program with the fault. */
static Outcome run_wrapped(const char *script, const char *fault)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    return run_program((const char *[]){source_path("tests/support/run"), "sh", "-c", script, "sh",
                                        self, fault, NULL});
}

TEST(with_no_report_a_test_keeps_its_own_status)
{
    assert_int_equal(run_wrapped("\"$@\"", "none").status, EXIT_FAILURE);
    assert_int_equal(run_wrapped("! \"$@\"", "none").status, EXIT_SUCCESS);
}

TEST(a_report_fails_a_test_that_looks_away)
{
    if (!faults[0])
        skip();
    for (const char *const *fault = faults; *fault; fault++) {
        const Outcome outcome = run_wrapped("\"$@\" 2>/dev/null; echo $?", *fault);
        assert_string_equal(outcome.out, G_STRINGIFY(EXIT_REPORTED) "\n");
        assert_int_equal(outcome.status, EXIT_REPORTED);
        assert_contains(outcome.err, "Sanitizer");
    }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return commit(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_report_a_test_keeps_its_own_status),
        cmocka_unit_test(a_report_fails_a_test_that_looks_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
