#include "take.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

struct Take {
    json_object *dump;
    json_object *events; /* an array */
    GdkPixbuf *picture;
    Take *earlier;
};

static Take *latest_take;

static __attribute__((destructor)) void free_takes(void)
{
    while (latest_take) {
        Take *take = latest_take;
        latest_take = take->earlier;
        json_object_put(take->dump);
        json_object_put(take->events);
        g_clear_object(&take->picture);
        g_free(take);
    }
}

static json_object *parse_lines(const char *text)
{
    json_object *values = json_object_new_array();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (**line)
            json_object_array_add(values, json_tokener_parse(*line));
    }
    return values;
}

static const Take *render(const char *show, const char *options, bool with_picture)
{
    const char *dump = scratch_path("take.json"), *picture = take_picture_path();
    g_auto(GStrv) words = NULL;
    assert_true(g_shell_parse_argv(options, NULL, &words, NULL));
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, diorama_path(), "render", show, "--seed", "1", "--threads",
                            "1", "--dump", dump, "--events", "-", NULL);
    g_strv_builder_addv(command, (const char **)words);
    if (with_picture)
        g_strv_builder_add_many(command, "-o", picture, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(command);

    const Outcome outcome = run_program((const char *const *)argv);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);

    Take *take = g_new(Take, 1);
    *take = (Take){
        .dump = json_object_from_file(dump),
        .events = parse_lines(outcome.out),
        .picture = with_picture ? gdk_pixbuf_new_from_file(picture, NULL) : NULL,
        .earlier = latest_take,
    };
    latest_take = take;
    assert_non_null(take->dump);
    return take;
}

const Take *take_play(const char *show, const char *options, ...)
{
    va_list values;
    va_start(values, options);
    g_autofree char *line = g_strdup_vprintf(options, values);
    va_end(values);
    /* Nobody looks, so a small panel saves painting the art at full size. */
    g_autofree char *small = g_strconcat("--size 128x128 ", line, NULL);
    return render(show, small, false);
}

const Take *take_film(const char *show, const char *options, ...)
{
    va_list values;
    va_start(values, options);
    g_autofree char *line = g_strdup_vprintf(options, values);
    va_end(values);
    return render(show, line, true);
}

void take_assert_same_at_any_rate(const char *show, const char *options)
{
    const Take *usual = take_play(show, "--fps 60 %s", options);
    static const int other_rates[] = {24, 144};
    for (size_t i = 0; i < G_N_ELEMENTS(other_rates); i++) {
        const Take *other = take_play(show, "--fps %d %s", other_rates[i], options);
        assert_string_equal(json_object_get_string(other->dump),
                            json_object_get_string(usual->dump));
        assert_string_equal(json_object_get_string(other->events),
                            json_object_get_string(usual->events));
    }
}

const char *take_template(const char *name)
{
    g_autofree char *path = g_build_filename("conf", name, "diorama.conf", NULL);
    return source_path(path);
}

const char *take_extend_original(const char *name, const char *settings, ...)
{
    static int copies;
    g_autofree char *original = g_strdup_printf("tests/shows/original/%s.conf", name);
    g_autofree char *copy = g_strdup_printf("%s-%d.conf", name, ++copies);
    g_autofree char *drop_in = g_strconcat(copy, ".d/more.conf", NULL);
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(source_path(original), &text, NULL, NULL));

    va_list values;
    va_start(values, settings);
    g_autofree char *more = g_strdup_vprintf(settings, values);
    va_end(values);
    scratch_write(drop_in, more);
    return scratch_write(copy, text);
}

static const char *text_of(json_object *entry, const char *key)
{
    return json_object_get_string(json_object_object_get(entry, key));
}

static double number_of(json_object *entry, const char *key)
{
    json_object *value = json_object_object_get(entry, key);
    if (!value)
        fail_msg("no \"%s\" in %s", key, json_object_get_string(entry));
    return json_object_get_double(value);
}

/* The entries of `array` that have this `value` under `key`, and this `name` if one is given. */
static GPtrArray *select_entries(json_object *array, const char *key, const char *value,
                                 const char *name)
{
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; i < json_object_array_length(array); i++) {
        json_object *entry = json_object_array_get_idx(array, i);
        if (g_strcmp0(text_of(entry, key), value) == 0 &&
            (!name || g_strcmp0(text_of(entry, "name"), name) == 0))
            g_ptr_array_add(found, entry);
    }
    return found;
}

const char *take_scene(const Take *take)
{
    return text_of(take->dump, "scene");
}

int take_counter(const Take *take, const char *name)
{
    return (int)number_of(json_object_object_get(take->dump, "counters"), name);
}

static GPtrArray *select_objects(const Take *take, const char *key, const char *value)
{
    return select_entries(json_object_object_get(take->dump, "objects"), key, value, NULL);
}

TakeObject take_object_saying(const Take *take, const char *text, int index)
{
    json_object *const objects = json_object_object_get(take->dump, "objects");
    for (size_t i = 0; i < json_object_array_length(objects); i++) {
        json_object *const object = json_object_array_get_idx(objects, i);
        json_object *const parts = json_object_object_get(object, "parts");
        for (size_t j = 0; parts && j < json_object_array_length(parts); j++) {
            json_object *const said =
                json_object_object_get(json_object_array_get_idx(parts, j), "text");
            if (g_strcmp0(json_object_get_string(said), text) == 0 && index-- == 0)
                return take_object_with_id(
                    take, json_object_get_int(json_object_object_get(object, "id")));
        }
    }
    return (TakeObject){0};
}

int take_count_text(const Take *take, const char *text)
{
    g_autoptr(GPtrArray) found = select_objects(take, "text", text);
    return (int)found->len;
}

static TakeObject pick_object(const Take *take, const char *key, const char *value, int index)
{
    g_autoptr(GPtrArray) found = select_objects(take, key, value);
    if (index < 0 || index >= (int)found->len)
        fail_msg("only %u objects have %s %s", found->len, key, value);
    json_object *entry = found->pdata[index];
    return (TakeObject){
        .id = (int)number_of(entry, "id"),
        .frame = (int)number_of(entry, "frame"),
        .state = text_of(entry, "state"),
        .text = text_of(entry, "text"),
        .angle = number_of(entry, "angle"),
        .x = number_of(entry, "x"),
        .y = number_of(entry, "y"),
        .alpha = number_of(entry, "alpha"),
        .scale = number_of(entry, "scale"),
    };
}

int take_count(const Take *take, const char *actor)
{
    g_autoptr(GPtrArray) found = select_objects(take, "actor", actor);
    return (int)found->len;
}

TakeObject take_object(const Take *take, const char *actor, int index)
{
    return pick_object(take, "actor", actor, index);
}

TakeObject take_object_with_id(const Take *take, int id)
{
    g_autofree char *digits = g_strdup_printf("%d", id);
    return pick_object(take, "id", digits, 0);
}

int take_event_count(const Take *take, const char *kind, const char *name)
{
    g_autoptr(GPtrArray) found = select_entries(take->events, "event", kind, name);
    return (int)found->len;
}

TakeEvent take_event(const Take *take, const char *kind, const char *name, int index)
{
    g_autoptr(GPtrArray) found = select_entries(take->events, "event", kind, name);
    if (index >= (int)found->len)
        fail_msg("only %u events are %s %s", found->len, kind, name ?: "");
    json_object *entry = found->pdata[index];
    return (TakeEvent){number_of(entry, "time"), text_of(entry, "name"), text_of(entry, "code")};
}

const char *take_route(const Take *take)
{
    g_autoptr(GString) route = g_string_new(NULL);
    for (int i = 0; i < take_event_count(take, "scene", NULL); i++)
        g_string_append_printf(route, "%s%s", i ? " " : "",
                               take_event(take, "scene", NULL, i).name);
    return g_intern_string(route->str);
}

const char *take_picture_path(void)
{
    return scratch_path("take.png");
}

Size take_picture_size(const Take *take)
{
    assert_non_null(take->picture);
    return (Size){gdk_pixbuf_get_width(take->picture), gdk_pixbuf_get_height(take->picture)};
}

uint32_t take_pixel(const Take *take, int x, int y)
{
    const Size size = take_picture_size(take);
    assert_in_range(x, 0, size.width - 1);
    assert_in_range(y, 0, size.height - 1);
    const guint8 *rgb = gdk_pixbuf_read_pixels(take->picture) +
                        (ptrdiff_t)y * gdk_pixbuf_get_rowstride(take->picture) +
                        (ptrdiff_t)x * gdk_pixbuf_get_n_channels(take->picture);
    return (uint32_t)rgb[0] << 16 | (uint32_t)rgb[1] << 8 | rgb[2];
}

typedef struct {
    int count;
    Rect bounds;
} Patch;

/* The pixels that differ from `other`'s or, with no other, those of `color`. */
static Patch find_patch(const Take *take, const Take *other, uint32_t color)
{
    const Size size = take_picture_size(take);
    Patch patch = {0};
    for (int y = 0; y < size.height; y++) {
        for (int x = 0; x < size.width; x++) {
            const uint32_t pixel = take_pixel(take, x, y);
            if (other ? pixel != take_pixel(other, x, y) : pixel == color)
                patch = (Patch){patch.count + 1, rect_union(patch.bounds, (Rect){x, y, 1, 1})};
        }
    }
    return patch;
}

int take_count_pixels(const Take *take, uint32_t color)
{
    return find_patch(take, NULL, color).count;
}

Rect take_find_color(const Take *take, uint32_t color)
{
    return find_patch(take, NULL, color).bounds;
}

Rect take_find_change(const Take *before, const Take *after)
{
    return find_patch(before, after, 0).bounds;
}
