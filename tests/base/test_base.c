#include "../support/support.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/nearest.h"
#include "base/panel.h"

static const char *nearest_to(const char *typed)
{
    static const char *const known[] = {"sprite", "speed", "count", "color", "at"};
    Nearest nearest = {.typed = typed};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        nearest_offer(&nearest, known[i]);
    return nearest.best;
}

static void suggests_only_near_words(void **state G_GNUC_UNUSED)
{
    assert_string_equal(nearest_to("spirte"), "sprite");
    assert_string_equal(nearest_to("Colour"), "color");
    assert_null(nearest_to("xylophone"));
}

static void reads_only_regular_files_within_the_limit(void **state G_GNUC_UNUSED)
{
    const char *path = scratch_write("five", "12345");
    g_autoptr(GBytes) bytes = file_read(path, 5, NULL);
    assert_string_equal(g_bytes_get_data(bytes, NULL), "12345");

    g_autoptr(GError) too_large = NULL;
    assert_int_equal(truncate(path, (4 << 20) + 1), 0);
    assert_null(file_read(path, 4 << 20, &too_large));
    assert_contains(too_large->message, "limit of 4 MB");

    g_autoptr(GError) a_pipe = NULL;
    assert_int_equal(mkfifo(scratch_path("pipe"), 0600), 0);
    assert_null(file_read(scratch_path("pipe"), 4, &a_pipe));
    assert_contains(a_pipe->message, "not a file");
}

static void a_repeated_message_is_held_back(void **state G_GNUC_UNUSED)
{
    LogLimit limit = {0};
    for (int i = 0; i < LOG_BURST + 7; i++)
        log_limited(&limit, LOG_INFO, "again");
    assert_int_equal(limit.written, LOG_BURST);
    assert_int_equal(limit.suppressed, 7);
}

static void a_quarter_turn_puts_the_top_left_at_the_top_right(void **state G_GNUC_UNUSED)
{
    const Point at = panel_fraction_to_screen((Panel){{800, 400}, ROTATION_90}, (Point){1, 0.25F});
    assert_float_equal(at.x, 100, 0);
    assert_float_equal(at.y, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(suggests_only_near_words),
        cmocka_unit_test(reads_only_regular_files_within_the_limit),
        cmocka_unit_test(a_repeated_message_is_held_back),
        cmocka_unit_test(a_quarter_turn_puts_the_top_left_at_the_top_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
