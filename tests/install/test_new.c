#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../support/support.h"

static bool exists(const char *name)
{
    g_autofree char *path = g_build_filename(scratch_path("."), name, NULL);
    return access(path, F_OK) == 0;
}

static void test_copies_a_show_with_its_art(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = g_build_filename(scratch_path("."), "my shows/红包/", NULL);
    const Outcome outcome = RUN_DIORAMA("new", "Rain", folder);
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "my shows/红包/diorama.conf");
    const char *compare[] = {"diff", "-r", source_path("conf/rain"), folder, NULL};
    assert_int_equal(run_program(compare).status, 0);

    struct stat status;
    assert_int_equal(stat(scratch_path("my shows/红包/diorama.conf"), &status), 0);
    assert_true(status.st_mode & S_IWUSR);
}

static void test_never_overwrites(G_GNUC_UNUSED void **state)
{
    const char *mine = scratch_write("taken/diorama.conf", "mine");
    const Outcome outcome = RUN_DIORAMA("new", "crowd", scratch_path("taken"));
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "taken/diorama.conf: already exists");
    assert_string_equal(run_program((const char *[]){"cat", mine, NULL}).out, "mine");
    assert_false(exists("taken/art"));
    assert_contains(RUN_DIORAMA("new", "crowd", mine).err, "is a file");
}

static void test_shares_a_folder_with_other_files(G_GNUC_UNUSED void **state)
{
    scratch_write("mixed/art/my-logo.png", "");
    assert_int_equal(RUN_DIORAMA("new", "crowd", scratch_path("mixed")).status, 0);
    assert_true(exists("mixed/art/my-logo.png") && exists("mixed/diorama.conf"));
}

static void test_lists_and_suggests_templates(G_GNUC_UNUSED void **state)
{
    const Outcome bare = RUN_DIORAMA("new");
    assert_int_equal(bare.status, 2);
    assert_contains(bare.err, "the templates are aquarium, ball, basket, crowd, ");
    assert_contains(RUN_DIORAMA("new", "crwod", scratch_path("typo")).err,
                    "did you mean \"crowd\"");
    assert_int_equal(RUN_DIORAMA("new", "rain/art", scratch_path("typo")).status, 2);
    assert_false(exists("typo"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_copies_a_show_with_its_art),
        cmocka_unit_test(test_never_overwrites),
        cmocka_unit_test(test_shares_a_folder_with_other_files),
        cmocka_unit_test(test_lists_and_suggests_templates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
