/* What is past a limit is refused by name, under a cap on memory and processor time. */
#include <png.h>
#include <zlib.h>

#include "../world/rig.h"
#include "show_support.h"

/* The sanitizers reserve terabytes of addresses. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define MEMORY_CAP "--as=unlimited"
#else
#define MEMORY_CAP "--as=700000000"
#endif

static Outcome check(const char *text)
{
    return run_program((const char *[]){"prlimit", MEMORY_CAP, "--cpu=60", diorama_path(), "check",
                                        show_test_write("limits.conf", text), NULL});
}

static void assert_refused(const char *text, const char *limit)
{
    const Outcome outcome = check(text);
    assert_contains(outcome.err, limit);
    assert_int_equal(outcome.status, 1);
}

static void assert_loads(const char *text)
{
    const Outcome outcome = check(text);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
}

/* Each @ in `item` becomes its number. The result lives until the next call. */
static const char *repeat(const char *before, const char *item, int count, const char *after)
{
    static GString *text;
    text = g_string_assign(text ?: g_string_new(NULL), before);
    for (int i = 0; i < count; i++) {
        for (const char *letter = item; *letter; letter++) {
            if (*letter == '@')
                g_string_append_printf(text, "%d", i);
            else
                g_string_append_c(text, *letter);
        }
    }
    return g_string_append(text, after)->str;
}

#define A_SCENE "scenes = { a = { }; };"
#define LAYERS_START "scenes = { a = { layers = ("
#define LAYERS_END "{ }); }; };"

TEST(the_size_of_the_configuration)
{
    assert_loads(repeat(A_SCENE "#", "xxxx", 1000000, ""));
    assert_refused(repeat(A_SCENE "#", "xxxx", 1100000, ""), "limit of 4");
    assert_refused(repeat("a = ", "(", 100000, ""), "limit of 32 deep");
    assert_refused(repeat(A_SCENE, "k@ = 1;", 40000, ""), "more than 1000 mistakes");
    assert_loads(repeat(A_SCENE "counters = {", "c@ = 1;", 40000, "};"));

    const char *large = repeat(A_SCENE "#", "xxxx", 600000, "");
    const char *path = scratch_write("sum.conf", large);
    scratch_write("sum.conf.d/more.conf", large);
    assert_contains(RUN_DIORAMA("check", path).err,
                    "more.conf: with this file the configuration is past the limit of 4 MB");
}

TEST(counts)
{
    assert_loads(WITH_LAYERS("{ count = 65536; }"));
    assert_refused(WITH_LAYERS("{ count = 65537; }"), "limit of 65536");
    assert_refused(WITH_LAYERS("{ count = 40000; }, { type = 'crowd'; count = 40000; }"),
                   "limit of 65536");
    assert_loads("actors = { a = { on_tap = 'burst a 256'; }; };" A_SCENE);
    assert_refused("actors = { a = { on_tap = 'burst a 257'; }; };" A_SCENE, "limit of 256");
    assert_refused(repeat(LAYERS_START, "{ },", 1024, LAYERS_END), "limit of 1024 layers");
    assert_refused(repeat(A_SCENE "actors = { a = { states = {", "s@ = { };", 1025, "}; }; };"),
                   "limit of 1024 states");
    assert_refused(repeat(LAYERS_START "{ sprite = { text = '", "x", 4097, "'; }; }," LAYERS_END),
                   "limit of 4096 bytes");
}

TEST(periods)
{
    static const char *const too_short[] = {
        WITH_LAYERS("{ every = (0.009, 'emit x'); }"),
        WITH_LAYERS("{ type = 'crowd'; interval = 0.009; }"),
        WITH_LAYERS("{ motion = { type = 'wander'; leg = (0.009, 1); }; }"),
        WITH_LAYERS("{ animate = { dx = ((0, 0), (0.009, 1)); repeat = true; }; }"),
        WITH_LAYERS("{ duration = 0.009; on_end = 'state default'; }"),
        "scenes = { a = { duration = 0.004; }; b = { duration = 0.004; }; };",
        "scenes = { a = { every = (0, 'emit x'); }; };",
        "actors = { a = { on_enter = 'spawn a'; }; };" A_SCENE,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(too_short); i++)
        assert_refused(too_short[i], "10 ms");
    assert_loads(
        WITH_LAYERS("{ every = (0.01, 'emit x'); duration = 0.01; on_end = 'state default'; }"));
}

TEST(the_depth_of_actions)
{
    assert_loads(repeat(LAYERS_START "{ on_tap = '", "if hp > 0 ", 16, "remove'; }," LAYERS_END));
    assert_refused(repeat(LAYERS_START "{ on_tap = '", "if hp > 0 ", 17, "remove'; }," LAYERS_END),
                   "limit of 16 deep");
    assert_refused(
        repeat(A_SCENE "actors = { first = {", "on_enter = 'spawn a@'; }; a@ = {", 20, "}; };"),
        "limit of 16 deep");
    assert_loads(WITH_LAYERS("{ on_enter = 'if hp > 0 state default'; }"));
}

/* A PNG whose header claims that size. Decoding it would fail with another message. */
static void write_claim(const char *name, uint32_t width, uint32_t height)
{
    g_autofree char *bytes = NULL;
    gsize size;
    show_test_path();
    assert_true(g_file_get_contents(scratch_path("dot.png"), &bytes, &size, NULL));
    png_save_uint_32((uint8_t *)bytes + 16, width);
    png_save_uint_32((uint8_t *)bytes + 20, height);
    assert_true(g_file_set_contents(scratch_path(name), bytes, (gssize)size, NULL));
}

TEST(art_is_judged_before_it_is_decoded)
{
    write_claim("wide.png", 16385, 1);
    write_claim("vast.png", 16000, 16000);
    assert_refused(WITH_LAYERS("{ sprite = 'wide.png'; }"), "limit is 16384 a side");
    scratch_write("links.svg", "<svg width='9' height='9'><image href='vast.png'/></svg>");
    static const char *const too_much[] = {
        WITH_LAYERS("{ sprite = 'vast.png'; }"),
        WITH_LAYERS("{ sprite = { file = 'vast.png'; size = 8; }; }"),
        WITH_LAYERS("{ sprite = { file = 'dot.png'; size = 16000; }; }"),
        WITH_LAYERS("{ sprite = { qr = 'x'; size = 16000; }; }"),
        WITH_LAYERS("{ sprite = 'links.svg'; }"),
        "stage = { art_megabytes = 1; }; sprites = { a = { file = 'dot.png'; size = 513; }; "
        "};" A_SCENE,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(too_much); i++)
        assert_refused(too_much[i], "stage.art_megabytes");
    assert_refused(repeat(LAYERS_START, "{ sprite = { text = 'WWWW@'; font = 'Sans 2000'; }; },",
                          100, LAYERS_END),
                   "stage.art_megabytes");
    assert_loads("stage = { art_megabytes = 1; }; sprites = { a = { file = 'dot.png'; size = 512; "
                 "}; };" A_SCENE);
}

TEST(an_svg_is_judged_by_what_it_holds)
{
    write_claim("vast.png", 16000, 16000);
    g_autofree char *png = NULL;
    gsize size;
    assert_true(g_file_get_contents(scratch_path("vast.png"), &png, &size, NULL));
    g_autofree char *digits = g_base64_encode((guchar *)png, size);
    scratch_write("holds.svg",
                  repeat("<svg width='9' height='9'><image href='data:image/png;base64,", digits, 1,
                         "'/></svg>"));
    assert_refused(WITH_LAYERS("{ sprite = 'holds.svg'; }"), "stage.art_megabytes");

    scratch_write("long.svg",
                  repeat("<svg width='9' height='9' id='", "xxxxxxxxxx", 1100000, "'/>"));
    assert_loads(WITH_LAYERS("{ sprite = 'long.svg'; }"));

    const int counts[] = {1, 200000};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        gzFile file = gzopen(scratch_path("zipped.svgz"), "wb");
        gzputs(file, repeat("<svg width='9' height='9'>", "<g/>", counts[i], "</svg>"));
        assert_int_equal(gzclose(file), Z_OK);
        if (i == 0)
            assert_loads(WITH_LAYERS("{ sprite = 'zipped.svgz'; }"));
        else
            assert_refused(WITH_LAYERS("{ sprite = 'zipped.svgz'; }"), "200000 tags");
    }
}

TEST(maps_share_their_tiles)
{
    show_test_path();
    assert_loads(repeat(LAYERS_START,
                        "{ type = 'map'; viewport = (0, 0, 90, 90); cells = 'a'; "
                        "tiles = { a = { file = 'dot.png'; size = 1000; }; }; },",
                        300, LAYERS_END));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_size_of_the_configuration),
        cmocka_unit_test(counts),
        cmocka_unit_test(periods),
        cmocka_unit_test(the_depth_of_actions),
        cmocka_unit_test(art_is_judged_before_it_is_decoded),
        cmocka_unit_test(an_svg_is_judged_by_what_it_holds),
        cmocka_unit_test(maps_share_their_tiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
