/* The manual's examples load, its links lead somewhere, and its reference has every action. */
#include <unistd.h>

#include "../world/rig.h"
#include "show/keys.h"
#include "show/read_action.h"
#include "show_support.h"

static char *read_page(const char *path)
{
    char *text;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

/* The first group of each match. */
static GPtrArray *find_all(const char *pattern, const char *text)
{
    GPtrArray *found = g_ptr_array_new_null_terminated(1, g_free, true);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(found, g_match_info_fetch(match, 1));
    return found;
}

/* The fenced blocks that are tagged conf, or that are not shell and look like a show. */
static GPtrArray *find_examples(const char *page)
{
    g_autofree char *text = read_page(page);
    g_autoptr(GPtrArray) blocks = find_all("^ *```(.*?)^ *```$", text);
    GPtrArray *examples = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < blocks->len; i++) {
        const char *block = blocks->pdata[i];
        const bool looks_so = g_regex_match_simple("^ *\\w+ = [{(]", block, G_REGEX_MULTILINE, 0);
        if (g_str_has_prefix(block, "conf\n") || (looks_so && !g_str_has_prefix(block, "sh\n")))
            g_ptr_array_add(examples, g_strdup(strchr(block, '\n') + 1));
    }
    return examples;
}

/* A picture is known by its content, and sounds are not decoded at this stage. */
static void make_stand_ins(const char *folder, const char *example)
{
    g_autoptr(Picture) blank = picture_new(240, 120);
    /* A table with no header may have any column. */
    g_autoptr(GPtrArray) tables = find_all("\"([\\w/-]+(?:\\.csv|/\\*))\"", example);
    for (guint i = 0; i < tables->len; i++) {
        g_autofree char *name = g_build_filename(folder, tables->pdata[i], NULL);
        scratch_write(name, "");
    }
    g_autoptr(GPtrArray) videos = find_all("\"([\\w/-]+\\.(?:mp4|mov))\"", example);
    for (guint i = 0; i < videos->len; i++) {
        g_autofree char *name = g_build_filename(folder, videos->pdata[i], NULL);
        assert_int_equal(symlink(source_path("conf/gallery/art/attract.mp4"), scratch_path(name)),
                         0);
    }
    g_autoptr(GPtrArray) names =
        find_all("\"([\\w/*-]+\\.(?:png|jpg|gif|webp|svg|json|tmx|wav|ogg|mp3))\"", example);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name =
            g_strdelimit(g_build_filename(folder, names->pdata[i], NULL), "*", '1');
        assert_true(picture_save_png(blank, scratch_path(name), NULL));
        if (g_str_has_suffix(name, ".tmx"))
            show_test_write(name, "<map width='9' height='9' tilewidth='9' tileheight='9'/>");
        if (!g_str_has_suffix(name, ".json"))
            continue;
        show_test_write(name,
                        "{ 'frames': { 'run': { 'frame': { 'x': 0, 'y': 0, 'w': 9, 'h': 9 } } } }");
        g_autofree char *sheet =
            g_strdup_printf("%.*spng", (int)(strlen(name) - strlen("json")), name);
        assert_true(picture_save_png(blank, scratch_path(sheet), NULL));
    }
}

/* Each example is a drop-in over those before it on its page. Returns how many there are. */
static guint load_examples(const char *page)
{
    g_autoptr(GPtrArray) examples = find_examples(page);
    g_autofree char *name = g_path_get_basename(page);
    g_autofree char *base = g_strconcat(name, "/x.conf", NULL);
    g_autofree char *folder = g_strconcat(base, ".d", NULL);
    const char *path = scratch_write(base, "scenes = { empty_scene = { }; };");
    for (guint i = 0; i < examples->len; i++) {
        g_autofree char *file = g_strdup_printf("%s/%02u.conf", folder, i);
        scratch_write(file, examples->pdata[i]);
        make_stand_ins(folder, examples->pdata[i]);
        g_autoptr(Problems) problems = problems_new();
        g_autoptr(Show) show = show_load(path, problems);
        assert_string_equal(show_test_join(problems), "");
    }
    return examples->len;
}

/* Returns the sum of what `visit` gives for each page's path. */
static guint visit_pages(guint (*visit)(const char *path))
{
    guint count = visit(source_path("README.md"));
    g_autoptr(GDir) docs = g_dir_open(source_path("docs"), 0, NULL);
    for (const char *name; (name = g_dir_read_name(docs));) {
        g_autofree char *page = g_build_filename(source_path("docs"), name, NULL);
        count += g_str_has_suffix(name, ".md") ? visit(page) : 0;
    }
    return count;
}

TEST(every_example_loads)
{
    assert_true(visit_pages(load_examples) >= 10);
}

static bool has_heading(const char *path, const char *anchor)
{
    g_autofree char *page = read_page(path);
    g_autoptr(GPtrArray) headings = find_all("^#+ ([^\\n]*)", page);
    for (guint i = 0; i < headings->len; i++) {
        g_autoptr(GString) slug = g_string_new(NULL);
        for (const char *letter = headings->pdata[i]; *letter; letter++) {
            if (g_ascii_isalnum(*letter) || strchr(" -_", *letter))
                g_string_append_c(slug, *letter == ' ' ? '-' : g_ascii_tolower(*letter));
        }
        if (g_str_equal(slug->str, anchor))
            return true;
    }
    return false;
}

static guint follow_links(const char *path)
{
    g_autofree char *page = read_page(path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) links = find_all("\\]\\(([\\w./#-]+)\\)", page);
    for (guint i = 0; i < links->len; i++) {
        g_auto(GStrv) parts = g_strsplit(links->pdata[i], "#", 2);
        g_autofree char *target =
            *parts[0] ? g_build_filename(folder, parts[0], NULL) : g_strdup(path);
        if (!g_file_test(target, G_FILE_TEST_EXISTS) ||
            (parts[1] && !has_heading(target, parts[1])))
            fail_msg("%s: the link %s leads nowhere", path, (const char *)links->pdata[i]);
    }
    return links->len;
}

TEST(every_link_leads_somewhere)
{
    assert_true(visit_pages(follow_links) + follow_links(source_path("CHANGELOG.md")) >= 100);
}

/* The first tap starts a round, and in so many more some bubble is hit. Gives events and dump. */
static const char *tap_through(const char *path, const char *seconds)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, diorama_path(), "render", path, "--at", seconds, "--fps", "2",
                            "--size", "64x36", "--seed", "1", "--events", "-", "--dump", "-", NULL);
    for (int i = 0; i < 100; i++) {
        g_autofree char *tap = g_strdup_printf("%d,%d,540", 1 + i / 10, 100 + i % 10 * 190);
        g_strv_builder_add_many(command, "--tap", tap, NULL);
    }
    g_auto(GStrv) arguments = g_strv_builder_end(command);
    const char *out = run_program((const char *const *)arguments).out;
    assert_true(g_regex_match_simple("\"score\": [1-9]", out, 0, 0));
    return out;
}

TEST(the_tutorial_does_what_it_says)
{
    g_autofree char *page = read_page(source_path("docs/tutorial.md"));
    g_autoptr(GPtrArray) steps = find_examples(source_path("docs/tutorial.md"));
    g_autoptr(GString) text = g_string_new(steps->pdata[1]);
    g_string_replace(text, "rate =", "rat =", 1);
    assert_contains(
        page, strstr(RUN_DIORAMA("check", scratch_write("bubbles/diorama.conf", text->str)).err,
                     "bubbles/"));

    g_string_truncate(text, strstr(text->str, "scenes =") - text->str);
    g_string_append(text, steps->pdata[2]);
    assert_contains(tap_through(scratch_write("bubbles/diorama.conf", text->str), "12"),
                    "\"text\": \"Popped: ");
    g_string_truncate(text, strstr(text->str, "scenes =") - text->str);
    g_string_append(text, steps->pdata[3]);
    const char *path = scratch_write("bubbles/diorama.conf", text->str);
    const char *out = tap_through(path, "27");
    assert_contains(out, "\"time\": 21, \"event\": \"scene\", \"name\": \"result\"");
    assert_contains(out, "\"time\": 26, \"event\": \"scene\", \"name\": \"welcome\"");

    g_autoptr(GPtrArray) tables = find_all("^```csv\n(.*?)^```", page);
    scratch_write("bubbles/diorama.conf.d/rewards.csv", tables->pdata[0]);
    scratch_write("bubbles/diorama.conf.d/rewards.conf", steps->pdata[4]);
    out = tap_through(path, "23");
    assert_contains(out, "\"A bubble wand\"");
    assert_contains(out, "\"Yours!\"");
}

/* The rows of the tables with that first column, under any of those headings of the reference. */
static GPtrArray *find_rows(const char *headings, const char *column)
{
    g_autofree char *page = read_page(source_path("docs/reference.md"));
    g_autofree char *pattern = g_strdup_printf(
        "^#+ (?:%s)\n(?:(?!^#).)*?^\\| %s \\|[^\n]*\n[^\n]*\n(.*?\n)\n", headings, column);
    g_autoptr(GPtrArray) tables = find_all(pattern, page);
    g_autofree char *all = g_strjoinv("", (char **)tables->pdata);
    return find_all("^\\| ([^\n]*)", all);
}

TEST(every_action_is_in_the_reference)
{
    g_autoptr(GPtrArray) rows = find_rows("Actions", "Action");
    for (guint i = 0; i < rows->len; i++) {
        const char *row = (const char *)rows->pdata[i] + strlen("`");
        g_autofree char *verb = g_strndup(row, strcspn(row, " `"));
        assert_true(g_strv_contains(verb_words, verb));
    }
    g_autofree char *all = g_strjoinv("\n", (char **)rows->pdata);
    for (const char *const *verb = verb_words; *verb; verb++) {
        g_autofree char *pattern = g_strdup_printf("^`%s\\b", *verb);
        assert_true(g_regex_match_simple(pattern, all, G_REGEX_MULTILINE, 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_example_loads),
        cmocka_unit_test(every_link_leads_somewhere),
        cmocka_unit_test(the_tutorial_does_what_it_says),
        cmocka_unit_test(every_action_is_in_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
