/* Each mistake is named once, with its line, what is allowed and the nearest known word. */
#include "../world/rig.h"
#include "show_support.h"

typedef struct {
    const char *text, *message;
} Mistake;

/* The mistake is on line 2, and it is the only one reported. */
static void expect(const char *before, const char *after, const Mistake *mistakes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = g_strconcat(before, "\n", mistakes[i].text, "\n", after, NULL);
        g_autofree char *message = g_strdelimit(g_strdup(mistakes[i].message), "'", '"');
        const char *refusal = show_test_refusal(text);
        if (!g_str_has_prefix(refusal, "test.conf:2: ") || strchr(refusal, '\n') ||
            !strstr(refusal, message))
            fail_msg("%s\nshould give: %s\nbut gives: %s", text, message, refusal);
    }
}

TEST(the_traps_of_libconfig_get_plain_messages)
{
    static const Mistake mistakes[] = {
        {"stage = { size = (1, 2,); };", "remove the trailing comma"},
        {"stage = { size = [1, 2.5]; };", "use round brackets"},
        {"actors = { a = { animate = { tint = #ff0000; }; }; };", "a colour needs quotes"},
        {"/* forgotten", "never closed; end it with */"},
        {"/* forgotten\nstart = 'a'; /* a later one */", "never closed; end it with */"},
        {"' start = 1;", "a quote on this line is never closed"},
        {"start = 'a;\nstage = { fit = 'cover'; };", "a quote on this line is never closed"},
        {"@include 'other.conf'", ".d folder"},
        {"stage = { fit = cover; };", "write 'cover'"},
        {"stage = { smooth = Yes; };", "write true or false"},
        {"stage = { size = 800x480; };", "sizes like (800, 480)"},
        {"stage = { fps = 2,5; };", "a fraction needs a point"},
        {"stage = { fps = 1e999; };", "far too large"},
        {"stage = { fps = 4294967297; };", "not 4294967297"},
        {"stage = { fps = 1; fps = 2; };", "'fps' is written twice"},
        {"stage = { fps = 1; FPS = 2; };", "'fps' is written twice"},
        {"stage = {", "the { here is never closed"},
        {"};", "closes nothing"},
        {"start = “a”;", "does not work as a quote"},
        {"start = 'a'；", "type a plain ';'"},
        {"start = 'caf\xe9';", "save the file as UTF-8"},
        {"start = '\\u00e9';", "type the character itself"},
        {"\u200bstart = 'a';", "invisible character (U+200B)"},
        {"场景 = 1;", "cannot be a name"},
    };
    expect("scenes = { a = { }; };", "counters = { n = 1; };", mistakes, G_N_ELEMENTS(mistakes));
}

TEST(settings)
{
    static const Mistake mistakes[] = {
        {"stge = { };", "unknown key 'stge' in the top level; did you mean 'stage'?"},
        {"start = 'shpo';", "unknown scene 'shpo'; did you mean 'shop'?"},
        {"stage = { fit = 'covr'; };", "stretch, contain or cover, not 'covr'; did you mean"},
        {"stage = { size = (0, 5); };", "'size' must be a number from 1 to 16384, not 0"},
        {"stage = { smooth = 'false'; };", "true or false, without quotes"},
        {"display = { rotate = 45; };", "0, 90, 180 or 270"},
        {"display = { mode = 'big'; };", "like '1920x1080'"},
        {"touch = { calibration = (1, 0, 0); };", "six numbers"},
        {"touch = { calibration = (0, 0, 0, 0, 0, 0); };", "every touch on one line"},
        {"sound = { volume = 50; };", "'volume' must be a number from 0"},
        {"counters = { n = (1, 5); };", "'n' must be a number, or a text"},
        {"counters = { hp = 1; };", "built in"},
        {"sounds = { pop = 'pip.wav'; };", "did you mean 'pop.wav'?"},
        {"hours = { open = 'mon-fry 09:00-17:00'; };", "like 'mon-fri 09:00-18:00'"},
        {"hours = { open = 'mon 09:00-25:00'; };", "from 00:00 to 24:00"},
        {"hours = { campaigns = { from = '2027-02-30'; to = '2027-03-01'; start = 'shop'; }; };",
         "a real date"},
        {"hours = { campaigns = { from = '2027-02-03'; to = '2027-02-01'; start = 'shop'; }; };",
         "on or after 'from'"},
        {"prizes = { p = { name = 'a'; stock = 1; }; };", "needs an unlimited entry"},
        {"prizes = { p = ({ name = 'a'; }, { name = 'a'; }); };", "twice"},
        {"prizes = { p = { name = 'a'; weight = 0; }; };", "raise one"},
        {"prizes = { p = { name = 'a'; paced = true; }; };", "needs 'per_day'"},
        {"prizes = { p = { name = 'a'; scene = 'sho'; }; };", "did you mean 'shop'?"},
        {"sprites = { a = 'a'; };", "only leads on to other sprites"},
    };
    expect("scenes = { shop = { }; };", "", mistakes, G_N_ELEMENTS(mistakes));
    assert_contains(show_test_refusal("# nothing"), "test.conf:1: a show needs a scene");
    assert_contains(show_test_refusal("scenes = { layers = ({ }); };"), "a scene with a name");
}

TEST(scenes)
{
    static const Mistake mistakes[] = {
        {"background = 'turqoise';", "did you mean 'turquoise'?"},
        {"background = 'ff8800';", "did you mean '#ff8800'?"},
        {"background = '#12345';", "'#rgb', '#rrggbb', '#rrggbbaa' or a CSS name"},
        {"duration = -1;", "'duration' must be a number of seconds from 0"},
        {"duration = '5s';", "without quotes"},
        {"duration = 0;", "endless instant loop"},
        {"on_enter = 'scene shop';", "endless instant loop"},
        {"on_key = { KEY_ENTR = 'emit x'; };", "did you mean 'KEY_ENTER'?"},
        {"music = 'popp';", "did you mean 'pop'?"},
        {"on_tap = 'play pip';", "did you mean 'pop'?"},
        {"on_tap = 'remove';", "needs an object"},
        {"on_tap = ('draw lucky', 'emit x');", "must end its list"},
        {"on_tap = 'draw luky';", "did you mean 'lucky'?"},
        {"cues = ('emit x', 1);", "(seconds, ACTIONS)"},
        {"layers = ({ name = 'a'; }, { name = 'a'; });", "named 'a' too"},
        {"layers = ({ name = 'a'; }, { world = 'a'; });", "a layer of type 'map'"},
    };
    expect(
        "sounds = { pop = 'pop.wav'; }; prizes = { lucky = { name = 'a'; }; }; scenes = { shop = {",
        "}; };", mistakes, G_N_ELEMENTS(mistakes));
}

static const char layer_start[] =
    "counters = { score = 0; }; sprites = { ball = 'dot.png'; }; actors = { spark = { }; }; scenes "
    "= { shop = { layers = { name = 'own';";

TEST(layers_and_states)
{
    static const Mistake mistakes[] = {
        {"sprit = 'ball';", "unknown key 'sprit' in a layer; did you mean 'sprite'?"},
        {"text = 'Hi';", "it is a key of a sprite"},
        {"type = 'crwd'; interval = 1;", "did you mean 'crowd'?"},
        {"tpye = 'crowd'; interval = 1;", "did you mean 'type'?"},
        {"type = 'crowd'; spin = 3;", "it goes with rain"},
        {"type = 'rain'; speed = (5, 1);", "write (1, 5)"},
        {"count = 2.5;", "a whole number from 0 to 65536"},
        {"at = (1, 2, 3);", "two numbers, (x, y), not a list of 3"},
        {"viewport = (0, 0, 0, 5);", "must be 1 or more"},
        {"actor = 'spak';", "did you mean 'spark'?"},
        {"actor = (('spark', 0));", "raise one"},
        {"motion = { velocity = (1, 2); };", "needs 'type'"},
        {"motion = { type = 'fall'; gravity = 500; };", "must be (x, y)"},
        {"motion = { type = 'path'; };", "needs 'points'"},
        {"motion = { type = 'fall'; leg = 1; };", "it goes with wander"},
        {"animate = { alpha = ((1, 0), (0, 1)); };", "in rising order"},
        {"animate = { alpha = ((0, 0), (1, 1, 'easein')); };", "did you mean 'ease-in'?"},
        {"hit = { shape = 'circl'; };", "did you mean 'circle'?"},
        {"on_collide = { sparks = 'remove'; };", "did you mean 'spark'?"},
        {"states = { jump = { }; }; start = 'jmup';", "did you mean 'jump'?"},
        {"states = { a = { on_enter = 'state b'; }; b = { on_enter = 'state a'; }; };",
         "endless instant loop"},
        {"}; }; b = { layers = { type = 'map';", "needs 'file' (from Tiled), or 'cells'"},
        {"type = 'map'; cells = 'ab'; tiles = { a = 'ball'; };", "letter 'b' of 'cells'"},
        {"type = 'map'; cells = 'a'; tiles = { a = { text = 'x'; }; };", "must be a picture"},
        {"type = 'map'; cells = 'a'; tiles = { a = 'ball'; }; on_tap = 'remove';", "no objects"},
        {"type = 'map'; cells = 'a'; tiles = { a = 'ball'; }; camera = { drag = true; path = (1, "
         "2); };",
         "moves in one way"},
    };
    expect(layer_start, "}; }; };", mistakes, G_N_ELEMENTS(mistakes));
}

TEST(sprites)
{
    static const Mistake mistakes[] = {
        {"sprite = 'bal';", "unknown sprite 'bal'; did you mean 'ball'?"},
        {"sprite = 'dott.png';", "did you mean 'dot.png'?"},
        {"sprite = 'art\\\\dot.png';", "write / between folders"},
        {"sprite = 'pop.wav';", "is empty"},
        {"sprite = { files = 'x*.png'; };", "no file matches"},
        {"sprite = { size = 5; };", "needs a source"},
        {"sprite = { file = 'dot.png'; text = 'x'; };", "both 'file' and 'text'"},
        {"sprite = { file = 'dot.png'; font = 'Sans'; };", "it goes with text"},
        {"sprite = { file = 'dot.png'; cell = (9, 9); };", "too small for a cell"},
        {"sprite = { file = 'dot.png'; cell = (2, 2); frames = (1, 2); };", "has frames 0 to 1"},
        {"sprite = { pixels = ('..', '.'); };", "make all rows one length"},
        {"sprite = { pixels = 'r'; };", "is not in 'palette'; add it there"},
        {"sprite = { pixels = '#'; };", "use letters from a to z"},
        {"sprite = { svg = '<svg><g'; };", "cannot read this SVG"},
        {"sprite = { svg = ''; };", "cannot read this SVG"},
        {"sprite = { text = '{scor}'; };", "unknown counter 'scor'; did you mean 'score'?"},
        {"sprite = { text = '{score'; };", "{{ for a brace"},
        {"sprite = { text = '{score.11}'; };", "from {score.1} to {score.10}"},
        {"sprite = { text = '{onw.hp}'; };", "did you mean 'own'?"},
        {"sprite = { text = 'x'; size = 40; };", "belongs in the font"},
    };
    expect(layer_start, "}; }; };", mistakes, G_N_ELEMENTS(mistakes));
}

TEST(actions)
{
    static const Mistake mistakes[] = {
        {"on_tap = 'ad score 1';", "unknown action 'ad'; did you mean 'add'?"},
        {"on_tap = 'system reboot';", "unknown action"},
        {"on_tap = '';", "unknown action"},
        {"on_tap = 'add score';", "write 'add COUNTER N'"},
        {"on_tap = 'add score 1; remove';", "several actions make a list"},
        {"on_tap = 'add score 99999999999999999999';", "up to 18 digits"},
        {"on_tap = 'add score scoer';", "did you mean 'score'?"},
        {"on_tap = 'set time_left 3';", "can only be read"},
        {"on_tap = 'if score = 1 remove';", "<, <=, ==, !=, >= or >"},
        {"on_tap = 'if score > 1 scene shpo';", "did you mean 'shop'?"},
        {"on_tap = 'record best';", "unknown counter 'best'"},
        {"on_tap = 'spawn spork';", "did you mean 'spark'?"},
        {"states = { jump = { on_tap = 'state jmp'; }; };", "did you mean 'jump'?"},
        {"states = { jump = { on_tap = 'state own jmp'; }; };", "did you mean 'jump'?"},
        {"on_tap = 'state owl default';", "did you mean 'own'?"},
    };
    expect(layer_start, "}; }; };", mistakes, G_N_ELEMENTS(mistakes));
}

TEST(every_mistake_is_reported_in_the_order_of_its_line)
{
    g_auto(GStrv) lines = g_strsplit(show_test_refusal("scenes = { a = { layers = (\n"
                                                       " { sprite = { text = '{nothing}'; }; },\n"
                                                       " { count = -1;\n"
                                                       "   sprite = 'gone.png';\n"
                                                       "   on_tap = ('emit fine',\n"
                                                       "             'scene b'); }); }; };\n"
                                                       "actors = { unused = { hp = 'x'; }; };\n"
                                                       "stage = { fps = 0; };"),
                                     "\n", -1);
    const int expected[] = {2, 3, 4, 6, 7, 8};
    assert_int_equal(g_strv_length(lines), G_N_ELEMENTS(expected));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_int_equal(strtol(lines[i] + strlen("test.conf:"), NULL, 10), expected[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_traps_of_libconfig_get_plain_messages),
        cmocka_unit_test(settings),
        cmocka_unit_test(scenes),
        cmocka_unit_test(layers_and_states),
        cmocka_unit_test(sprites),
        cmocka_unit_test(actions),
        cmocka_unit_test(every_mistake_is_reported_in_the_order_of_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
