/* diorama publish, beside a real daemon and a real console. */
#include <signal.h>

#include "../console/rig.h"

#define SCENE(name) ("scenes = { " name " = {}; };\n")
#define SQUARE "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>"
/* What a Mac writes beside each file on a card. */
#define APPLE_DOUBLE "\x01\x05\x16\x07 Mac OS X"

/* Takes names and texts in turn, and returns a new folder that holds those files. */
#define FOLDER(...) make_folder((const char *[]){__VA_ARGS__, NULL})
static const char *make_folder(const char *const *files)
{
    static int count;
    g_autofree char *folder = g_strdup_printf("given-%d", ++count);
    for (; *files; files += 2) {
        g_autofree char *name = g_build_filename(folder, files[0], NULL);
        scratch_write(name, files[1]);
    }
    return scratch_path(folder);
}

#define PUBLISH(rig, ...)                                                                          \
    RUN_DIORAMA("publish", "--config", (rig)->kiosk->config, "--state", (rig)->state, "--socket",  \
                (rig)->kiosk->socket, __VA_ARGS__)

static void assert_outcome(Outcome outcome, const char *start)
{
    if (outcome.status != 0 || !g_str_has_prefix(outcome.out, start))
        fail_msg("not \"%s\", but %d: %s%s", start, outcome.status, outcome.out, outcome.err);
}

/* Each reload tells systemd, whose stand-in must be read or the daemon would wait for it. */
static const char *scene(const Rig *rig)
{
    kiosk_notices(rig->kiosk);
    return kiosk_status(rig->kiosk, "/scene");
}

static bool kiosk_has(const Rig *rig, const char *name)
{
    g_autofree char *path = g_build_filename(rig->kiosk->folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void it_replaces_the_show_and_the_console_can_bring_the_old_one_back(void **state)
{
    const Rig *rig = *state;
    assert_status(MANAGE(rig, "GET", "/api/show"), 200U);
    const char *first = FOLDER("diorama.conf", SCENE("first"), "art/a.svg", SQUARE);
    assert_outcome(PUBLISH(rig, "--dry-run", first), "would publish");
    assert_string_equal(scene(rig), "shop");
    assert_outcome(PUBLISH(rig, first), "published");
    assert_string_equal(scene(rig), "first");
    assert_true(kiosk_has(rig, "art/a.svg"));
    assert_outcome(PUBLISH(rig, first), "unchanged");
    assert_outcome(PUBLISH(rig, "--note=Second", FOLDER("diorama.conf", SCENE("b"))), "published");
    assert_false(kiosk_has(rig, "art"));

    assert_string_equal(reply_part(MANAGE(rig, "GET", "/api/show/versions"), "/versions/0/note"),
                        "Second");
    g_autofree char *body = g_strdup_printf(
        "{'number': 1, 'revision': %s}", reply_part(MANAGE(rig, "GET", "/api/show"), "/revision"));
    assert_status(MANAGE(rig, "POST", "/api/show/restore", .body = body), 200U);
    assert_string_equal(scene(rig), "shop");
}

static void a_show_is_found_however_a_mac_or_windows_wrote_it(void **state)
{
    const Rig *rig = *state;
    const char *const plain =
        "scenes = { a = {}; b = { layers = ({ sprite = \"art/logo.svg\"; }); }; };";
    const char *const notepad = "\xef\xbb\xbfscenes = { a = {};\r\n"
                                "b = { layers = ({ sprite = \"art/logo.svg\"; }); }; };\r\n";
    const char *const start = "start = \"b\";";
    const char *const folders[] = {
        FOLDER("diorama.conf", plain, "._diorama.conf", APPLE_DOUBLE, ".DS_Store", "Bud1",
               "art/logo.svg", SQUARE, "art/._logo.svg", APPLE_DOUBLE, "diorama.conf.d/x.conf",
               start, "diorama.conf.d/._x.conf", APPLE_DOUBLE, "diorama copy.conf", "wrong"),
        FOLDER("Diorama.conf.txt", notepad, "Art/Logo.SVG", SQUARE, "Art/Thumbs.db", "x",
               "desktop.ini", "x", "diorama.conf.d/x.conf.txt", start),
        FOLDER("DIORAMA.CONF", notepad, "ART/LOGO.SVG", SQUARE, "DIORAMA.CONF.D/X.CONF", start),
        FOLDER("diorama/My show/shop.conf", plain, "diorama/My show/art/logo.svg", SQUARE,
               "diorama/My show/shop.conf.d/x.conf", start, "__MACOSX/diorama.conf", "wrong"),
    };
    const char *const other = FOLDER("diorama.conf", SCENE("other"));
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        assert_outcome(PUBLISH(rig, other), "published");
        assert_outcome(PUBLISH(rig, folders[i]), "published");
        assert_string_equal(scene(rig), "b");
    }
    const char *const zipped = FOLDER("._Show.ZIP", APPLE_DOUBLE);
    g_autofree char *zip = g_build_filename(zipped, "Show.ZIP", NULL);
    run_program((const char *[]){"python3", "-m", "zipfile", "-c", zip, other, NULL});
    assert_outcome(PUBLISH(rig, zipped), "published");
    assert_string_equal(scene(rig), "other");
    assert_outcome(PUBLISH(rig, zip), "unchanged");
}

static void a_bad_show_is_refused_with_its_reasons_and_the_old_one_plays_on(void **state)
{
    const Rig *rig = *state;
    const char *const two_mistakes =
        FOLDER("diorama.conf", "scenes = { a = {}; };\nstage = { sise = 1; };\nstrat = \"a\";");
    const char *const cases[][2] = {
        {two_mistakes, "\ndiorama.conf:2:"},
        {two_mistakes, "\ndiorama.conf:3:"},
        {FOLDER("diorama.conf", "scenes = { a = { layers = ({ sprite = \"a.png\"; }); }; };"),
         "a.png"},
        {FOLDER("diorama.conf.rtf", "{\\rtf1\\ansi scenes}"), "lain"},
        {FOLDER("logo.svg", SQUARE), "holds no show"},
        {FOLDER("diorama.conf", SCENE("a"), "diorama.conf.txt", SCENE("b")), "two shows"},
        {FOLDER("a/diorama.conf", SCENE("a"), "b/diorama.conf", SCENE("b")), "two shows"},
        {FOLDER("diorama.conf", SCENE("a"), "diorama.conf.d/x.conf", "",
                "diorama.conf.d/x.conf.txt", ""),
         "both stand for"},
        {scratch_path("nowhere"), "No such file"},
        {rig->kiosk->config, "give the folder"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Outcome outcome = PUBLISH(rig, cases[i][0]);
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.err, cases[i][1]);
    }
    assert_int_equal(PUBLISH(rig, "--dry-run", two_mistakes).status, 1);
    assert_int_equal(CTL(rig->kiosk, "reload").status, 0);
    assert_string_equal(scene(rig), "shop");
}

static void once_leaves_later_edits_alone_until_the_show_itself_changes(void **state)
{
    const Rig *rig = *state;
    kiosk_write(rig->kiosk, "sound = { volume = 0.25; }; scenes = { shop = {}; };");
    kiosk_stop(rig->kiosk, SIGTERM);
    assert_outcome(PUBLISH(rig, "--once", "--keep-settings", FOLDER("diorama.conf", SCENE("a"))),
                   "published");
    assert_contains(run_program((const char *[]){"cat", rig->kiosk->config, NULL}).out, "0.25");

    kiosk_start(rig->kiosk, SCENE("edited"));
    const char *const looked_at =
        FOLDER("diorama.conf", SCENE("a"), ".DS_Store", "Bud1", "notes.docx", "x");
    assert_outcome(PUBLISH(rig, "--once", looked_at), "unchanged");
    assert_int_equal(PUBLISH(rig, "--once", FOLDER("diorama.conf", "wrong")).status, 1);
    assert_outcome(PUBLISH(rig, "--once", looked_at), "unchanged");
    assert_string_equal(scene(rig), "edited");
    assert_outcome(PUBLISH(rig, "--once", FOLDER("diorama.conf", SCENE("b"))), "published");
    assert_string_equal(scene(rig), "b");
}

static bool is_kept(const Rig *rig, const char *text)
{
    g_autofree char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_autofree char *path = g_build_filename(rig->state, "console-show/blobs", id, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void it_clears_up_after_itself_and_spares_the_consoles_draft_and_undo(void **state)
{
    Rig *rig = *state;
    assert_status(MANAGE(rig, "PUT", "/api/show/files/a.txt?id=", .body = "undone"), 200U);
    g_autofree char *body = g_strdup_printf(
        "{'revision': %s}", reply_part(MANAGE(rig, "GET", "/api/show"), "/revision"));
    assert_status(MANAGE(rig, "POST", "/api/show/undo", .body = body), 200U);
    assert_outcome(PUBLISH(rig, FOLDER("diorama.conf", SCENE("a"))), "published");
    assert_true(is_kept(rig, "undone"));

    assert_status(MANAGE(rig, "PUT", "/api/show/files/b.txt?id=", .body = "drafted"), 200U);
    rig_restart_console(rig);
    assert_int_equal(PUBLISH(rig, FOLDER("diorama.conf", "refused")).status, 1);
    assert_false(is_kept(rig, "refused"));
    assert_false(is_kept(rig, "undone"));
    assert_string_equal(MANAGE(rig, "GET", "/api/show/files/b.txt").body, "drafted");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(it_replaces_the_show_and_the_console_can_bring_the_old_one_back),
        RIG_TEST(a_show_is_found_however_a_mac_or_windows_wrote_it),
        RIG_TEST(a_bad_show_is_refused_with_its_reasons_and_the_old_one_plays_on),
        RIG_TEST(once_leaves_later_edits_alone_until_the_show_itself_changes),
        RIG_TEST(it_clears_up_after_itself_and_spares_the_consoles_draft_and_undo),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
