/* A real daemon whose tables change. An argument gives the seconds for which the till keeps saving.
 */
#include "../daemon/kiosk.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/random.h"

#define TILL_ROWS 1000
#define SHOWN_ROWS 20

static int soak_seconds = 4;

#define BOARD(table, layers)                                                                       \
    SMALL_STAGE "tables = { t = '" table "'; }; counters = { cell = ''; };"                        \
                "scenes = { shop = { on_enter = 'add starts 1'; layers = (" layers "); }; };"

static const char *path_in(const Kiosk *kiosk, const char *name)
{
    g_autofree char *path = g_build_filename(kiosk->folder, name, NULL);
    return g_intern_string(path);
}

/* In place, as tills do. */
static FILE *begin_saving(const Kiosk *kiosk, const char *name, const char *text, size_t length)
{
    FILE *file = fopen(path_in(kiosk, name), "we");
    assert_non_null(file);
    assert_int_equal(fwrite(text, 1, length, file), length);
    fflush(file);
    return file;
}

static void save(const Kiosk *kiosk, const char *name, const char *text)
{
    fclose(begin_saving(kiosk, name, text, strlen(text)));
}

static const char *first_cell(const Kiosk *kiosk, const char *column)
{
    g_autofree char *request = g_strdup_printf("send set cell {t[1].%s}", column);
    kiosk_ask(kiosk, request);
    return kiosk_status(kiosk, "/counters/cell");
}

static void a_sleeping_scene_follows_its_file(void **state)
{
    Kiosk *kiosk = *state;
    save(kiosk, "t.csv", "name,price\nTea,2\n");
    kiosk_start(
        kiosk,
        BOARD("t.csv", "{ each = 't'; grid = (1, 4); sprite = { text = '{name} {price:.2}'; }; }"));
    kiosk_await(kiosk, "/tables/t", "ok");
    save(kiosk, "t.csv", "name,price\nPie,3\nTea,2\n");
    kiosk_await(kiosk, "/objects", "2");

    save(kiosk, "t.csv", "name,price\nSoup,ask\n");
    await(
        strstr(kiosk_status(kiosk, "/tables/t"), "t.csv:2: the show reads \"price\" as a number"));
    assert_string_equal(first_cell(kiosk, "name"), "Pie");
    assert_contains(kiosk_log(kiosk), "the last good table stays");

    save(kiosk, "t.csv", "name,price\n");
    kiosk_await(kiosk, "/objects", "0");
    kiosk_await(kiosk, "/tables/t", "ok");
    assert_int_equal(kiosk_number(kiosk, "/counters/starts"), 1);

    assert_int_equal(CTL(kiosk, "reload").status, 0);
    save(kiosk, "t.csv", "name,price\nJam,1\n");
    kiosk_await(kiosk, "/objects", "1");
}

static void a_folder_gains_a_picture_once_it_is_whole(void **state)
{
    static const char picture[] = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'/>";
    Kiosk *kiosk = *state;
    g_mkdir_with_parents(path_in(kiosk, "photos"), 0700);
    save(kiosk, "photos/b.svg", picture);
    kiosk_start(kiosk, BOARD("photos/*", "{ each = 't'; sprite = { text = '{name}'; }; }"));
    save(kiosk, "photos/c.svg", picture);
    kiosk_await(kiosk, "/objects", "2");

    FILE *copy = begin_saving(kiosk, "photos/a.svg", picture, 10);
    g_usleep(500 * USEC_PER_MSEC);
    assert_string_equal(first_cell(kiosk, "name"), "b");
    fputs(picture + 10, copy);
    fclose(copy);
    kiosk_await(kiosk, "/objects", "3");
    assert_string_equal(first_cell(kiosk, "name"), "a");
}

static void a_show_starts_once_its_table_is_there(void **state)
{
    Kiosk *kiosk = *state;
    kiosk_start(kiosk, BOARD("t.csv", "{ each = 't'; sprite = { text = '{price}'; }; }"));
    kiosk_await(kiosk, "/state", "error");
    save(kiosk, "t.csv", "name,price\nTea,2\n");
    kiosk_await(kiosk, "/state", "playing");
    assert_string_equal(first_cell(kiosk, "name"), "Tea");
}

static char *till_export(int version)
{
    GString *text = g_string_new("name,price,version\n");
    for (int row = 0; row < TILL_ROWS; row++)
        g_string_append_printf(text, "Item %d,%d.%02d,%d\n", row, 1 + row % 9, version % 100,
                               version);
    return g_string_free(text, false);
}

static void watch_for_a_second(const Kiosk *kiosk)
{
    for (const int64_t end_usec = g_get_monotonic_time() + USEC_PER_SEC;
         g_get_monotonic_time() < end_usec; g_usleep(50 * USEC_PER_MSEC)) {
        assert_int_equal(kiosk_number(kiosk, "/objects"), SHOWN_ROWS + 1);
        assert_int_equal(kiosk_number(kiosk, "/counters/short"), 0);
    }
}

/* Every third save or so is cut off. One cut between lines is told only by its open file. */
static void save_version(const Kiosk *kiosk, int version, Random *random)
{
    g_autofree char *text = till_export(version);
    const size_t whole = strlen(text), header = strcspn(text, "\n") + 1;
    const size_t cuts[] = {0, header, random_below(random, (uint32_t)whole)};
    const bool is_cut = version % 3 == 2 || random_below(random, 8) == 0;
    const size_t length = is_cut ? cuts[random_below(random, G_N_ELEMENTS(cuts))] : whole;
    FILE *file = begin_saving(kiosk, "t.csv", text, length);
    const bool stays_open = is_cut && length > 0 && text[length - 1] == '\n';
    if (!stays_open)
        fclose(file);
    watch_for_a_second(kiosk);
    if (stays_open) {
        fputs(text + length, file);
        fclose(file);
    }
}

static void a_till_that_saves_every_second_disturbs_nothing(void **state)
{
    Kiosk *kiosk = *state;
    g_autofree char *first = till_export(0), *last = till_export(soak_seconds + 1);
    g_autofree char *last_version = g_strdup_printf("%d", soak_seconds + 1);
    save(kiosk, "t.csv", first);
    kiosk_start(kiosk, SMALL_STAGE
                "tables = { t = 't.csv'; }; counters = { cell = ''; short = 0; };"
                "scenes = { shop = { on_enter = 'add starts 1';"
                "  every = (0.02, 'if {count(t) != " G_STRINGIFY(
                    TILL_ROWS) " or t[1].version < 0} add short 1');"
                               "  layers = (" SPINNER
                               ", { each = 't'; grid = (2, 10); on_enter = 'add made 1';"
                               "            sprite = { text = '{name} {price:.2}'; font = 'Sans "
                               "8'; }; }); }; };");
    kiosk_await_frames(kiosk, 10);
    const int64_t late_at_first = kiosk_number(kiosk, "/late_frames");
    Random random = {1};
    for (int version = 1; version <= soak_seconds; version++)
        save_version(kiosk, version, &random);
    save(kiosk, "t.csv", last);
    await(strcmp(first_cell(kiosk, "version"), last_version) == 0);

    assert_int_equal(kiosk_number(kiosk, "/counters/starts"), 1);
    assert_int_equal(kiosk_number(kiosk, "/counters/made"), SHOWN_ROWS);
    print_message("%d saves: %s frames, %d late, the slowest of the latest %s ms; %d kB resident\n",
                  soak_seconds, kiosk_status(kiosk, "/frames"),
                  (int)(kiosk_number(kiosk, "/late_frames") - late_at_first),
                  kiosk_status(kiosk, "/frame_ms_max"), (int)kiosk_vital(kiosk, "VmRSS"));
}

int main(int argc, char **argv)
{
    if (argc > 1)
        soak_seconds = (int)g_ascii_strtoll(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        KIOSK_TEST(a_sleeping_scene_follows_its_file),
        KIOSK_TEST(a_folder_gains_a_picture_once_it_is_whole),
        KIOSK_TEST(a_show_starts_once_its_table_is_there),
        KIOSK_TEST(a_till_that_saves_every_second_disturbs_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
