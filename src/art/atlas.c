#include "art/atlas.h"

#include <string.h>

#include "art/loader_private.h"
#include "base/error.h"
#include "base/file_name.h"
#include "base/json_text.h"
#include "base/limits.h"
#include "base/nearest.h"

#define MAX_ATLAS_BYTES (16 << 20)
#define MAX_DURATION_MSEC 86400000
#define MAX_NAMES_LISTED 8

typedef struct {
    const char *name; /* in Atlas.root */
    Cutout cutout;
} Frame;

struct Atlas {
    char *path;
    json_object *root;
    GArray *frames;
    GHashTable *index_by_name;
};

/* These give NULL or 0 for whatever is absent or of another type. */

static json_object *member(json_object *object, const char *key, json_type type)
{
    json_object *value = json_object_object_get(object, key);
    return json_object_is_type(value, type) ? value : NULL;
}

static const char *string_member(json_object *object, const char *key)
{
    return json_object_get_string(member(object, key, json_type_string));
}

static size_t length_of(json_object *array)
{
    return array ? json_object_array_length(array) : 0;
}

/* Leaves `value` alone if the key is absent. */
static bool read_number(json_object *object, const char *key, int low, int high, int *value,
                        GError **error)
{
    json_object *found = json_object_object_get(object, key);
    if (!found)
        return true;
    const char *text = json_object_get_string(found);
    char *end;
    const double number = g_ascii_strtod(text, &end);
    if (end == text || *end || !(number >= low && number <= high))
        return error_set(error, "\"%s\" is %.40s, but must be a number from %d to %d", key, text,
                         low, high);
    *value = lround(number);
    return true;
}

static bool read_rect(json_object *frame, const char *key, Rect *rect, GError **error)
{
    json_object *object = member(frame, key, json_type_object);
    const int side = LIMIT_PICTURE_SIDE;
    return read_number(object, "x", -side, side, &rect->x, error) &&
           read_number(object, "y", -side, side, &rect->y, error) &&
           read_number(object, "w", 0, side, &rect->width, error) &&
           read_number(object, "h", 0, side, &rect->height, error);
}

static bool read_cutout(json_object *frame, Original *sheet, Cutout *cutout, GError **error)
{
    Rect packed = {-1, -1, -1, -1}, trim = {0}, whole = {0};
    int duration_msec = 0;
    if (!read_rect(frame, "frame", &packed, error) ||
        !read_rect(frame, "spriteSourceSize", &trim, error) ||
        !read_rect(frame, "sourceSize", &whole, error) ||
        !read_number(frame, "duration", 0, MAX_DURATION_MSEC, &duration_msec, error))
        return false;
    if (packed.x < 0 || packed.y < 0 || packed.width < 0 || packed.height < 0)
        return error_set(error, "needs a \"frame\" with x, y, w and h, none of them negative");

    const bool turned = json_object_get_boolean(json_object_object_get(frame, "rotated"));
    if (packed.x + (turned ? packed.height : packed.width) > sheet->size.width ||
        packed.y + (turned ? packed.width : packed.height) > sheet->size.height)
        return error_set(error, "lies outside %s, which is %d×%d; export the two together",
                         sheet->path, sheet->size.width, sheet->size.height);
    *cutout = (Cutout){
        .original = sheet,
        .size = {whole.width ?: MAX(1, trim.x + packed.width),
                 whole.height ?: MAX(1, trim.y + packed.height)},
        .content = {trim.x, trim.y, packed.width, packed.height},
        .x = packed.x,
        .y = packed.y,
        .turned = turned,
        .duration_usec = (int64_t)duration_msec * 1000,
    };
    return true;
}

static bool add_frame(Atlas *atlas, const char *name, json_object *object, Original *sheet,
                      GError **error)
{
    Frame frame = {.name = name ?: ""};
    if (!read_cutout(object, sheet, &frame.cutout, error)) {
        g_prefix_error(error, "frame %u (\"%s\"): ", atlas->frames->len, frame.name);
        return false;
    }
    g_hash_table_insert(atlas->index_by_name, (char *)frame.name,
                        GUINT_TO_POINTER(atlas->frames->len));
    g_array_append_val(atlas->frames, frame);
    return true;
}

/* Exporters write a path on the artist's computer, or none; the picture travels beside the JSON. */
static char *find_sheet(const char *atlas_path, const char *image)
{
    g_autofree char *folder = g_path_get_dirname(atlas_path);
    if (!image || !*image) {
        g_autofree char *name = g_path_get_basename(atlas_path);
        *(strrchr(name, '.') ?: strchr(name, '\0')) = '\0';
        return g_strconcat(folder, "/", name, ".png", NULL);
    }
    g_autofree char *written = g_strdelimit(g_strdup(image), "\\", '/');
    g_autofree char *joined = g_build_filename(folder, written, NULL);
    g_autofree char *relative = file_name_find(joined);
    if (g_file_test(relative, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&relative);
    g_autofree char *name = g_path_get_basename(written);
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    if (!g_file_test(beside, G_FILE_TEST_EXISTS) && g_path_is_absolute(written) &&
        g_file_test(written, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&written);
    return g_steal_pointer(&beside);
}

/* One picture and the frames on it. */
static bool read_page(Atlas *atlas, ArtLoader *loader, json_object *page, const char *image,
                      GError **error)
{
    json_object *list = member(page, "frames", json_type_array);
    json_object *hash = member(page, "frames", json_type_object);
    if (!list && !hash)
        return error_set(error, "has no \"frames\"; export it from Aseprite or TexturePacker as "
                                "JSON (hash or array)");
    if (image && g_str_has_prefix(image, "data:"))
        return error_set(error, "its picture is embedded in it; export it as JSON with a separate "
                                "PNG picture (turn off base64)");
    g_autofree char *written = find_sheet(atlas->path, image);
    g_autofree char *path = file_name_find(written);
    Original *sheet = art_loader_file(loader, path, error);
    if (!sheet) {
        g_prefix_error(error, "its picture: ");
        return false;
    }
    if (sheet->vector)
        return error_set(error, "its picture %s is an SVG; export it as a PNG", path);

    for (size_t i = 0; i < length_of(list); i++) {
        json_object *frame = json_object_array_get_idx(list, i);
        if (!add_frame(atlas, string_member(frame, "filename"), frame, sheet, error))
            return false;
    }
    if (hash) {
        json_object_iter entry;
        json_object_object_foreachC(hash, entry)
        {
            if (!add_frame(atlas, entry.key, entry.val, sheet, error))
                return false;
        }
    }
    return true;
}

static bool read_pages(Atlas *atlas, ArtLoader *loader, GError **error)
{
    json_object *meta = member(atlas->root, "meta", json_type_object);
    json_object *pages = member(atlas->root, "textures", json_type_array);
    if (!pages && !read_page(atlas, loader, atlas->root, string_member(meta, "image"), error))
        return false;
    for (size_t i = 0; i < length_of(pages); i++) {
        json_object *page = json_object_array_get_idx(pages, i);
        if (!read_page(atlas, loader, page, string_member(page, "image"), error))
            return false;
    }
    return atlas->frames->len > 0 || error_set(error, "has no frames");
}

Atlas *atlas_load(ArtLoader *loader, const char *path, GError **error)
{
    g_autoptr(Atlas) atlas = g_new(Atlas, 1);
    *atlas = (Atlas){
        .path = g_strdup(path),
        .root = json_text_read(path, MAX_ATLAS_BYTES, error),
        .frames = g_array_new(false, false, sizeof(Frame)),
        .index_by_name = g_hash_table_new(g_str_hash, g_str_equal),
    };
    if (!atlas->root)
        return NULL;
    if (!read_pages(atlas, loader, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    return g_steal_pointer(&atlas);
}

void atlas_free(Atlas *atlas)
{
    if (!atlas)
        return;
    g_hash_table_unref(atlas->index_by_name);
    g_array_unref(atlas->frames);
    json_object_put(atlas->root);
    g_free(atlas->path);
    g_free(atlas);
}

static const Frame *frame_at(const Atlas *atlas, guint index)
{
    return &g_array_index(atlas->frames, Frame, index);
}

static const Frame *frame_named(const Atlas *atlas, const char *name)
{
    void *index;
    if (!g_hash_table_lookup_extended(atlas->index_by_name, name, NULL, &index))
        return NULL;
    return frame_at(atlas, GPOINTER_TO_UINT(index));
}

/* Aseprite's animations: a range of frames and a direction. */
static json_object *frame_tags(const Atlas *atlas)
{
    return member(member(atlas->root, "meta", json_type_object), "frameTags", json_type_array);
}

/* TexturePacker's animations: lists of frames by name. */
static json_object *animations(const Atlas *atlas)
{
    return member(atlas->root, "animations", json_type_object);
}

static bool select_range(const Atlas *atlas, json_object *tag, GArray *cutouts, GError **error)
{
    static const char *const directions[] = {"forward", "reverse", "pingpong", "pingpong_reverse",
                                             NULL};
    const int last = (int)atlas->frames->len - 1;
    int from = 0, to = last;
    if (!read_number(tag, "from", 0, last, &from, error) ||
        !read_number(tag, "to", from, last, &to, error))
        return false;
    g_autofree char *direction = g_ascii_strdown(string_member(tag, "direction") ?: "forward", -1);
    if (!g_strv_contains(directions, direction))
        return error_set(error,
                         "its direction \"%s\" is not forward, reverse, pingpong or "
                         "pingpong_reverse",
                         direction);

    /* On the way back, a ping-pong leaves out both ends, so that it loops evenly. */
    const int span = to - from;
    const int count = g_str_has_prefix(direction, "pingpong") ? MAX(1, 2 * span) : span + 1;
    const bool reverse = g_str_has_suffix(direction, "reverse");
    for (int i = 0; i < count; i++) {
        const int step = i <= span ? i : 2 * span - i;
        g_array_append_val(cutouts, frame_at(atlas, reverse ? to - step : from + step)->cutout);
    }
    return true;
}

/* "sheet" for sheet.json, sheet-0.json and sheet_1.json. */
static size_t pack_name_length(const char *name)
{
    size_t length = (strrchr(name, '.') ?: strchr(name, '\0')) - name;
    while (length > 0 && strchr("0123456789-_ ", name[length - 1]))
        length--;
    return length;
}

static bool share_a_frame_name(const GPtrArray *pack, const Atlas *other)
{
    for (guint sheet = 0; sheet < pack->len; sheet++) {
        for (guint i = 0; i < other->frames->len; i++) {
            if (frame_named(pack->pdata[sheet], frame_at(other, i)->name))
                return true;
        }
    }
    return false;
}

/*
 * The atlas, then the other sheets that its packer spilled on to: nothing links those but their
 * names. One that repeats a frame's name is another set of art.
 */
static GPtrArray *find_pack(const Atlas *atlas, ArtLoader *loader)
{
    GPtrArray *pack = g_ptr_array_new();
    g_ptr_array_add(pack, (void *)atlas);
    g_autofree char *folder = g_path_get_dirname(atlas->path);
    g_autofree char *own = g_path_get_basename(atlas->path);
    const size_t length = pack_name_length(own);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (pack_name_length(name) != length || strncmp(name, own, length) != 0 ||
            !file_name_matches("*.json", name))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        const Atlas *other = art_loader_atlas(loader, path, NULL);
        if (other && !share_a_frame_name(pack, other))
            g_ptr_array_add(pack, (void *)other);
    }
    return pack;
}

static bool select_list(const GPtrArray *pack, json_object *names, GArray *cutouts, GError **error)
{
    for (size_t i = 0; i < length_of(names); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(names, i)) ?: "";
        const Frame *frame = NULL;
        for (guint sheet = 0; !frame && sheet < pack->len; sheet++)
            frame = frame_named(pack->pdata[sheet], name);
        if (!frame)
            return error_set(error, "it lists the frame \"%s\", which is not in the atlas", name);
        g_array_append_val(cutouts, frame->cutout);
    }
    return length_of(names) > 0 || error_set(error, "it lists no frames");
}

static bool is_extension(const char *text)
{
    return !*text || (*text == '.' && g_ascii_isalpha(text[1]) && !strchr(text + 1, '.'));
}

/* "walk" is the stem of "walk.png", and the numbered stem of "walk_07.png". */
static bool has_stem(const char *name, const char *stem, bool numbered)
{
    if (!g_str_has_prefix(name, stem))
        return false;
    const char *rest = name + strlen(stem);
    if (!numbered)
        return is_extension(rest);
    const size_t separators = strspn(rest, " _-/.");
    const size_t digits = strspn(rest + separators, "0123456789");
    const bool splits_number = !separators && rest > name && g_ascii_isdigit(rest[-1]);
    return digits && !splits_number && is_extension(rest + separators + digits);
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(((const Frame *)a)->name, ((const Frame *)b)->name);
}

static bool select_by_stem(const GPtrArray *pack, const char *stem, bool numbered, GArray *cutouts)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Frame));
    for (guint sheet = 0; sheet < pack->len; sheet++) {
        const Atlas *atlas = pack->pdata[sheet];
        for (guint i = 0; i < atlas->frames->len; i++) {
            if (has_stem(frame_at(atlas, i)->name, stem, numbered))
                g_array_append_vals(found, frame_at(atlas, i), 1);
        }
    }
    g_array_sort(found, compare_names);
    for (guint i = 0; i < found->len; i++)
        g_array_append_val(cutouts, g_array_index(found, Frame, i).cutout);
    return found->len > 0;
}

/* Animations first, then frames. */
static GPtrArray *known_names(const Atlas *atlas)
{
    GPtrArray *names = g_ptr_array_new();
    json_object *tags = frame_tags(atlas);
    for (size_t i = 0; i < length_of(tags); i++)
        g_ptr_array_add(names,
                        (char *)(string_member(json_object_array_get_idx(tags, i), "name") ?: ""));
    if (animations(atlas)) {
        json_object_iter entry;
        json_object_object_foreachC(animations(atlas), entry) g_ptr_array_add(names, entry.key);
    }
    for (guint i = 0; i < atlas->frames->len; i++)
        g_ptr_array_add(names, (char *)frame_at(atlas, i)->name);
    return names;
}

static bool refuse_tag(const Atlas *atlas, const char *tag, GError **error)
{
    g_autoptr(GPtrArray) names = known_names(atlas);
    g_autoptr(GString) listed = g_string_new(NULL);
    Nearest nearest = {.typed = tag};
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        nearest_offer(&nearest, name);
        if (i < MAX_NAMES_LISTED)
            g_string_append_printf(listed, "%s\"%s\"", i ? ", " : "", name);
    }
    if (nearest.best)
        return error_set(error, "there is no such animation or frame; did you mean \"%s\"?",
                         nearest.best);
    return error_set(error, "there is no such animation or frame; the atlas has %s%s", listed->str,
                     names->len > MAX_NAMES_LISTED ? " and more" : "");
}

static bool select_tag(const Atlas *atlas, ArtLoader *loader, const char *name, GArray *cutouts,
                       GError **error)
{
    json_object *tags = frame_tags(atlas);
    for (size_t i = 0; i < length_of(tags); i++) {
        json_object *tag = json_object_array_get_idx(tags, i);
        if (g_strcmp0(string_member(tag, "name"), name) == 0)
            return select_range(atlas, tag, cutouts, error);
    }
    json_object *list = member(animations(atlas), name, json_type_array);
    const Frame *frame = list ? NULL : frame_named(atlas, name);
    if (frame) {
        g_array_append_val(cutouts, frame->cutout);
        return true;
    }
    g_autoptr(GPtrArray) pack = find_pack(atlas, loader);
    if (list)
        return select_list(pack, list, cutouts, error);
    return select_by_stem(pack, name, false, cutouts) ||
           select_by_stem(pack, name, true, cutouts) || refuse_tag(atlas, name, error);
}

bool atlas_select(const Atlas *atlas, ArtLoader *loader, const char *tag, GArray *cutouts,
                  GError **error)
{
    for (guint i = 0; !tag && i < atlas->frames->len; i++)
        g_array_append_val(cutouts, frame_at(atlas, i)->cutout);
    if (!tag || select_tag(atlas, loader, tag, cutouts, error))
        return true;
    g_prefix_error(error, "%s: tag \"%s\": ", atlas->path, tag);
    return false;
}
