#include "drawn.h"

static const char *write_show(const char *sprite)
{
    g_autofree char *show = g_strdup_printf(
        "stage = { size = (200, 100); };\n"
        "scenes = { s = { background = `white`; layers = ({ sprite = { %s }; }); }; };",
        sprite);
    return scratch_write("show/show.conf", g_strdelimit(show, "`", '"'));
}

const Picture *drawn(const char *sprite)
{
    static GPtrArray *kept;
    const char *path = scratch_path("drawn.png");
    const Outcome outcome = RUN_DIORAMA("render", write_show(sprite), "-o", path);
    if (outcome.status != 0)
        fail_msg("%s: %s", sprite, outcome.err);
    g_autoptr(Clip) clip = art_open((ClipSpec){.paths = LIST(path)});
    kept = kept ?: g_ptr_array_new();
    g_ptr_array_add(kept, art_paint(clip, 0, 1));
    return kept->pdata[kept->len - 1];
}

const char *complaint(const char *sprite)
{
    const Outcome outcome = RUN_DIORAMA("check", write_show(sprite));
    assert_int_equal(outcome.status, *outcome.err != '\0');
    return outcome.err;
}

Rect drawn_bounds(const Picture *picture)
{
    Rect bounds = {0};
    for (int i = 0; i < picture->width * picture->height; i++) {
        if (picture->pixels[i] != COLOR_WHITE)
            bounds = rect_union(bounds, (Rect){i % picture->width, i / picture->width, 1, 1});
    }
    return bounds;
}

bool drawn_alike(const Picture *a, const Picture *b)
{
    assert_false(rect_is_empty(drawn_bounds(a)));
    return art_difference(a->pixels, b->pixels, (size_t)a->width * a->height) == 0;
}

GBytes *bytes_of_file(const char *path)
{
    char *data;
    size_t length;
    assert_true(g_file_get_contents(path, &data, &length, NULL));
    return g_bytes_new_take(data, length);
}

const char *scratch_save(const char *name, GBytes *bytes)
{
    const char *path = scratch_path(name);
    assert_true(
        g_file_set_contents(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL));
    return path;
}
