/* The draft, the live folder and the real diorama-draft together. */
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

#include "../support/support.h"
#include "editor/history.h"
#include "editor/settings.h"
#include "editor/zip.h"

#define PLAIN "scenes = { a = {}; };\n"
#define SQUARE                                                                                     \
    "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><rect width='9' "                \
    "height='9'/></svg>"
#define LAYER(text) "scenes = { a = { layers = ({ " text " }); }; };"

static Workspace *workspace;
static GError *error;
static bool daemon_refuses;
static int test_number;

static const char *place(const char *name)
{
    g_autofree char *path = g_strdup_printf("%d/%s", test_number, name);
    return scratch_path(path);
}

static void put(const char *name, const char *text)
{
    assert_true(g_file_set_contents(place(name), text, -1, NULL));
}

static void assert_holds(const char *name, const char *expected)
{
    g_autofree char *text = NULL;
    g_file_get_contents(place(name), &text, NULL, NULL);
    assert_string_equal(text ?: "missing", expected);
}

static void assert_refused(bool done, const char *words)
{
    assert_false(done);
    assert_contains(error->message, words);
    g_clear_error(&error);
}

static void open_workspace(void)
{
    g_clear_pointer(&workspace, workspace_free);
    workspace = workspace_new(place("show/shop.conf"), place("state"), source_path("conf"));
    assert_true(workspace_refresh(workspace, NULL));
}

static void begin(const char *show)
{
    test_number++;
    daemon_refuses = false;
    put("show/shop.conf", show);
    put("outside/secret.svg", SQUARE);
    put("outside/secret.csv", "n\n1\n");
    open_workspace();
}

static void draft(const char *path, const char *text)
{
    g_autofree char *id = text ? blobs_add_text(workspace->blobs, text, NULL) : NULL;
    assert_true(workspace_set_file(workspace, path, id, NULL));
}

static bool reload(void *data G_GNUC_UNUSED, GError **refusal)
{
    return !daemon_refuses || refuse(refusal, REFUSAL_INVALID, "the daemon says no");
}

static const Publisher publisher = {"Manager", "", reload, NULL};

static bool publish(void)
{
    return workspace_publish(workspace, &publisher, &error);
}

TEST(a_draft_outlasts_a_restart_and_is_published_under_the_kiosks_names)
{
    begin(PLAIN);
    put("show/prizes.db", "not the show's");
    draft(SHOW_FILE, LAYER("sprite = \"art/a.svg\";"));
    assert_refused(publish(), "diorama.conf:1: art/a.svg");
    draft("art/a.svg", SQUARE);
    draft(DROP_IN_FOLDER "b.conf", "start = \"a\";");
    open_workspace();
    daemon_refuses = true;
    assert_refused(publish(), "says no");
    assert_holds("show/shop.conf", PLAIN);
    assert_holds("show/art/a.svg", "missing");
    daemon_refuses = false;
    assert_true(publish());
    assert_holds("show/art/a.svg", SQUARE);
    assert_holds("show/shop.conf.d/b.conf", "start = \"a\";");

    g_autoptr(Tree) first = history_read(workspace->versions, 1, NULL);
    assert_true(workspace_set_draft(workspace, first, NULL) && publish());
    assert_holds("show/shop.conf", PLAIN);
    assert_false(g_file_test(place("show/art"), G_FILE_TEST_EXISTS));
    assert_holds("show/prizes.db", "not the show's");
}

TEST(an_edit_by_hand_is_taken_in_or_else_is_a_conflict)
{
    begin(PLAIN);
    g_autofree char *seen = g_strdup(tree_get(workspace->draft, SHOW_FILE));
    draft(SHOW_FILE, PLAIN "# draft");
    assert_refused(workspace_expect_file(workspace, SHOW_FILE, seen, &error), "Somebody else");
    assert_refused(workspace_expect_revision(workspace, 0, &error), "Somebody else");
    put("show/till.csv", "n\n1\n");
    assert_true(publish() && workspace_undo(workspace, false, NULL));
    assert_holds("show/till.csv", "n\n1\n");
    assert_non_null(tree_get(workspace->draft, "till.csv"));

    put("show/shop.conf", PLAIN "# hand");
    assert_refused(publish(), "on the kiosk too");
    assert_refused(workspace_settle(workspace, SHOW_FILE, seen, true, &error), "again");
    assert_holds("show/shop.conf", PLAIN "# hand");
    g_autofree char *by_hand = g_strdup(tree_get(workspace->live, SHOW_FILE));
    assert_true(workspace_settle(workspace, SHOW_FILE, by_hand, true, NULL) && publish());
    assert_holds("show/shop.conf", PLAIN);
    g_autoptr(Tree) kept = history_read(workspace->versions, 3, NULL);
    assert_string_equal(tree_get(kept, SHOW_FILE), by_hand);

    put("show/till.csv", "n\n2\n");
    assert_refused(show_folder_write(&workspace->live_folder, workspace->live, kept, &error),
                   "just now");
    assert_holds("show/shop.conf", PLAIN);
}

TEST(no_name_leads_outside)
{
    static const char *const names[] = {"",
                                        "../a.png",
                                        "/a.png",
                                        "a/../../b.png",
                                        "a//b.png",
                                        ".publishing/a.png",
                                        "a\\b.png",
                                        "a\n.png",
                                        "templates/a.png",
                                        "page.html",
                                        "other.conf",
                                        "\xff.png",
                                        "a/b/c/d/e/f/g/h/i.png"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_false(tree_check_path(names[i], NULL));
    assert_true(tree_check_path("art/Café (1).JPG", NULL));
}

TEST(no_path_in_a_show_leads_outside)
{
    /* Each would work without the fence: the draft lies in state/draft. */
    static const char *const cases[][2] = {
        {LAYER("sprite = \"../../outside/secret.svg\";"), "outside the show"},
        {LAYER("sprite = \"@/secret.svg\";"), "outside the show"},
        {LAYER("sprite = \"../draft/in.svg\";"), "outside the show"},
        {LAYER("sprite = \"templates/../docs/shows.png\";"), "outside the show"},
        {LAYER("sprite = { files = \"@/*.svg\"; };"), "outside the show"},
        {LAYER("sprite = { file = \"@/{n}.svg\"; size = 9; };") "counters = { n = 1; };",
         "outside the show"},
        {PLAIN "tables = { t = \"@/secret.csv\"; };", "outside the show"},
        {PLAIN "tables = { t = \"@/*\"; };", "outside the show"},
        {LAYER("each = \"t\"; sprite = { file = \"{photo}\"; size = 9; };") "tables = { t = "
                                                                            "\"cells.csv\"; };",
         "outside the show"},
        {LAYER("sprite = \"links.svg\";"), "secret.svg"},
        {LAYER("sprite = \"link.svg\";"), "No such file"},
        {LAYER("sprite = \"door/secret.svg\";"), "No such file"},
    };
    begin(PLAIN);
    assert_int_equal(symlink(place("outside/secret.svg"), place("show/link.svg")), 0);
    assert_int_equal(symlink(place("outside"), place("show/door")), 0);
    draft("in.svg", SQUARE);
    draft("cells.csv", "photo\n../../outside/secret.svg\n");
    draft("links.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'>"
                       "<image width='9' height='9' href='../../outside/secret.svg'/></svg>");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) show = g_string_new(cases[i][0]);
        g_string_replace(show, "@", place("outside"), 0);
        draft(SHOW_FILE, show->str);
        assert_refused(publish(), cases[i][1]);
    }
    draft(SHOW_FILE, PLAIN);
    draft("door/new.svg", SQUARE);
    assert_refused(publish(), "is a link");
    assert_holds("outside/new.svg", "missing");
}

TEST(a_name_that_is_worked_out_while_playing_leads_nowhere_outside)
{
    begin(LAYER("sprite = { file = \"{n}\"; size = 9; };") "counters = { n = "
                                                           "\"../outside/secret.svg\"; };");
    assert_contains(RUN_DIORAMA("render", place("show/shop.conf"), "-o", place("out.png")).err,
                    "outside the show's folder");
}

TEST(a_show_that_borrows_art_is_published_and_travels_whole)
{
    begin(PLAIN);
    draft(SHOW_FILE, LAYER("sprite = \"templates/rain/art/packet.svg\";"));
    draft("art/Café.svg", SQUARE);
    assert_true(publish());
    assert_int_equal(RUN_DIORAMA("check", place("show/shop.conf")).status, 0);
    assert_int_equal(g_hash_table_size(workspace->live), 2);

    const int fd = open(place("show.zip"), O_WRONLY | O_CREAT, 0600);
    assert_true(zip_write(fd, workspace->blobs, workspace->draft, workspace->templates, NULL));
    close(fd);
    run_program((const char *[]){"python3", "-m", "zipfile", "-e", place("show.zip"),
                                 place("unpacked"), NULL});
    assert_int_equal(RUN_DIORAMA("check", place("unpacked/diorama.conf")).status, 0);
    g_autoptr(Tree) tree =
        zip_read(place("show.zip"), workspace->blobs, workspace->templates, NULL);
    g_auto(GStrv) differences = tree_differences(tree, workspace->draft);
    assert_null(*differences);
}

static Tree *unzip(const char *statements)
{
    g_autofree char *script = g_strdup_printf(
        "import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], 'w') as z:\n w = z.writestr; %s",
        statements);
    assert_int_equal(
        run_program((const char *[]){"python3", "-c", script, place("in.zip"), NULL}).status, 0);
    return zip_read(place("in.zip"), workspace->blobs, workspace->templates, &error);
}

TEST(a_zip_is_taken_as_people_make_it_and_refused_if_it_reaches_out)
{
    static const char *const cases[][2] = {
        {"w('diorama.conf', ''); w('../a.png', '')", "leads outside"},
        {"w('diorama.conf', ''); w('a\\\\..\\\\..\\\\a.png', '')", "leads outside"},
        {"w('diorama.conf', ''); w('/a.png', '')", "leads outside"},
        {"i = zipfile.ZipInfo('a.png'); i.external_attr = 0o120777 << 16; w(i, '../b')",
         "is a link"},
        {"w('diorama.conf', ''); w('templates/rain/new.png', '')", "Diorama's own"},
        {"w('a.png', '')", "holds no show"},
        {"[w(f'{i}.png', '') for i in range(5001)]", "past the limit"},
    };
    begin(PLAIN);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(unzip(cases[i][0]) != NULL, cases[i][1]);
    assert_refused(zip_read(place("outside/secret.svg"), workspace->blobs, "", &error) != NULL,
                   "not a zip");
    g_autoptr(Tree) tree =
        unzip("w('My show/art/', ''); w('My show/art/a.PNG', 'a'); w('My show/x.conf', '');"
              "w('My show/x.conf.d/y.conf', ''); w('__MACOSX/My show/._x.conf', '');"
              "w('My show/.DS_Store', ''); w('My show/Thumbs.db', '')");
    g_auto(GStrv) paths = tree_paths(tree);
    g_autofree char *listed = g_strjoinv(" ", paths);
    assert_string_equal(listed, "art/a.PNG diorama.conf diorama.conf.d/y.conf");
}

static bool change_settings(const char *changes)
{
    g_autoptr(json_object) before = settings_read(workspace, NULL);
    g_autoptr(json_object) request = json_tokener_parse(changes);
    if (!json_object_object_get(request, "revision"))
        json_add_text(request, "revision", json_text_of(before, "revision"));
    return settings_change(workspace, request, &publisher, &error);
}

TEST(settings_change_the_live_show_and_publish_nothing_of_the_draft)
{
    begin(PLAIN "Display = { Rotate = 0; }; # upright\n");
    put("show/shop.conf.d/site.conf", "sound = { volume = 1; };\n");
    draft(SHOW_FILE, "# draft\n" PLAIN "Display = { Rotate = 0; };\n");
    assert_true(workspace_refresh(workspace, NULL));
    assert_refused(change_settings("{'rotate': 45}"), "0, 90, 180 or 270");
    assert_refused(change_settings("{'open': ['whenever']}"), "whenever");
    assert_refused(change_settings("{'rotate': 90, 'revision': 'old'}"), "Somebody else");
    assert_true(change_settings("{'rotate': 90, 'volume': 0.5, 'open': []}"));
    assert_holds("show/shop.conf", PLAIN "Display = { Rotate = 90; }; # upright\n");
    assert_holds("show/shop.conf.d/site.conf", "sound = { volume = 0.5; };\n");
    assert_true(publish());
    assert_holds("show/shop.conf", "# draft\n" PLAIN "Display = { Rotate = 90; };\n");
}

TEST(opening_hours_are_given_as_rows_too)
{
    begin(PLAIN "hours = { open = (\"Sat – mon 9:00-12:00, 20:00-02:00\", \"tue 0:00-24:00\"); };");
    g_autoptr(json_object) settings = settings_read(workspace, NULL);
    assert_string_equal(json_object_to_json_string_ext(json_object_object_get(settings, "openings"),
                                                       JSON_C_TO_STRING_PLAIN),
                        "[{\"days\":[0,5,6],\"from\":\"09:00\",\"to\":\"12:00\"},"
                        "{\"days\":[0,5,6],\"from\":\"20:00\",\"to\":\"02:00\"},"
                        "{\"days\":[1],\"from\":\"00:00\",\"to\":\"00:00\"}]");
}

TEST(another_show_keeps_the_kiosks_own_settings)
{
    begin(PLAIN "display = { rotate = 90; }; sound = { volume = 0.5; };");
    put("show/shop.conf.d/site.conf", "hours = { open = \"09:00-17:00\"; };");
    assert_true(workspace_refresh(workspace, NULL));
    g_autoptr(Tree) tree = unzip("w('diorama.conf', 'sound = { volume = 1; };')");
    settings_carry_over(workspace, tree);
    g_autofree char *text = blobs_read_text(workspace->blobs, tree, SHOW_FILE, NULL);
    assert_string_equal(text, "sound = { volume = 1; };\ndisplay = { rotate = 90; };\n"
                              "hours = { open = \"09:00-17:00\"; };\n");
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_draft_outlasts_a_restart_and_is_published_under_the_kiosks_names),
        cmocka_unit_test(an_edit_by_hand_is_taken_in_or_else_is_a_conflict),
        cmocka_unit_test(no_name_leads_outside),
        cmocka_unit_test(no_path_in_a_show_leads_outside),
        cmocka_unit_test(a_name_that_is_worked_out_while_playing_leads_nowhere_outside),
        cmocka_unit_test(a_show_that_borrows_art_is_published_and_travels_whole),
        cmocka_unit_test(a_zip_is_taken_as_people_make_it_and_refused_if_it_reaches_out),
        cmocka_unit_test(settings_change_the_live_show_and_publish_nothing_of_the_draft),
        cmocka_unit_test(opening_hours_are_given_as_rows_too),
        cmocka_unit_test(another_show_keeps_the_kiosks_own_settings),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    g_clear_pointer(&workspace, workspace_free);
    return failures;
}
