#include "art/svg/links.h"

#include <stdlib.h>
#include <string.h>

#include "art/resample.h"
#include "art/svg/css.h"
#include "art/svg/mend.h"
#include "base/error.h"
#include "base/file.h"
#include "base/file_name.h"

/* Of SVGs that show one another. */
#define MAX_NESTING 3
/* A picture that must be converted is made no larger than this. */
#define MAX_CONVERTED_SIDE 4096
/* Far past any budget, and safe to add to. */
#define MAX_INNER_PIXELS ((uint64_t)1 << 40)

static GBytes *decode_data(const char *link)
{
    const char *comma = strchr(link, ',') ?: "";
    if (!g_strstr_len(link, *comma ? comma - link : 0, "base64"))
        return *comma ? g_uri_unescape_bytes(comma + 1, -1, NULL, NULL)
                            ?: g_bytes_new(comma + 1, strlen(comma + 1))
                      : NULL;
    g_autofree char *unescaped = g_uri_unescape_string(comma + 1, NULL);
    gsize length;
    guchar *data = g_base64_decode(unescaped ?: comma + 1, &length);
    return g_bytes_new_take(data, length);
}

static bool is_within(const char *path, const char *folder)
{
    g_autofree char *real_path = realpath(path, NULL);
    g_autofree char *real_folder = folder ? realpath(folder, NULL) : NULL;
    if (!real_path || !real_folder || !g_str_has_prefix(real_path, real_folder))
        return false;
    return real_path[strlen(real_folder)] == '/';
}

/* Editors write a path on the designer's computer; the file then travels beside the SVG. */
static char *find_file(const Source *source, const char *link)
{
    g_autofree char *folder =
        source->path ? g_path_get_dirname(source->path) : g_strdup(source->show_folder);
    const char *rest = link + (g_str_has_prefix(link, "file:") ? strlen("file:") : 0);
    if (!folder || strstr(rest, "://"))
        return NULL;
    g_autofree char *written = g_uri_unescape_string(rest, NULL) ?: g_strdup(rest);
    g_autofree char *name = g_path_get_basename(g_strdelimit(written, "\\", '/'));
    const char *const tries[] = {written, name};
    for (size_t i = 0; i < G_N_ELEMENTS(tries); i++) {
        g_autofree char *joined = g_build_filename(*tries[i] == '/' ? "/" : folder, tries[i], NULL);
        g_autofree char *path = file_name_find(joined);
        if (is_within(path, folder) || is_within(path, source->show_folder))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* `path` is set if it is a file. */
static GBytes *fetch(SvgDocument *document, const char *link, char **path)
{
    link += strspn(link, SVG_BLANKS);
    if (g_ascii_strncasecmp(link, "data:", strlen("data:")) == 0)
        return decode_data(link);
    *path = find_file(document->source, link);
    if (*path && document->probed)
        g_ptr_array_add(document->probed->links, g_strdup(*path));
    return *path ? file_read(*path, MAX_FILE_BYTES, NULL) : NULL;
}

static GBytes *encode_png(const Picture *picture)
{
    char *data;
    size_t length;
    FILE *stream = open_memstream(&data, &length);
    picture_write_png(picture, stream);
    fclose(stream);
    return g_bytes_new_take(data, length);
}

static void set_data(SvgDocument *document, xmlNode *element, const char *type, GBytes *bytes,
                     const char *fragment)
{
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_autofree char *link = g_strconcat("data:image/", type, ";base64,", encoded, fragment, NULL);
    svg_set_attribute(document, element, "href", link);
}

void svg_links_set_picture(SvgDocument *document, xmlNode *image, const Picture *picture)
{
    g_autoptr(GBytes) png = encode_png(picture);
    set_data(document, image, "png", png, NULL);
}

static GBytes *convert_to_png(const Source *inner, const Picture *frame)
{
    g_autoptr(Picture) made = NULL;
    const Rect area = source_patch(inner, 0)->area;
    const int side = MAX(frame->width, frame->height);
    if (area.width != inner->size.width || area.height != inner->size.height) {
        made = picture_new(inner->size.width, inner->size.height);
        picture_blend(made, frame, area.x, area.y);
    } else if (side > MAX_CONVERTED_SIDE) {
        made = resample(frame,
                        (Size){MAX(1, frame->width * MAX_CONVERTED_SIDE / side),
                               MAX(1, frame->height * MAX_CONVERTED_SIDE / side)},
                        true);
    }
    return encode_png(made ?: frame);
}

/* librsvg knows few formats and no profiles, and leaves out a damaged picture without a word. */
static GBytes *make_drawable(SvgDocument *document, const Source *inner, GError **error)
{
    if (inner->codec == &codec_svg)
        return svg_mend(inner, NULL, document->fonts, error);
    const Size enough = inner->plain ? (Size){1, 1}
                                     : (Size){MIN(inner->size.width, MAX_CONVERTED_SIDE / 2),
                                              MIN(inner->size.height, MAX_CONVERTED_SIDE / 2)};
    g_autoptr(Picture) frame = inner->codec->decode(inner, source_patch(inner, 0), enough, error);
    if (!frame) {
        source_blame(inner, error);
        return NULL;
    }
    return inner->plain ? g_bytes_ref(inner->bytes) : convert_to_png(inner, frame);
}

static void embed(SvgDocument *document, xmlNode *element, const Source *inner,
                  const char *fragment)
{
    g_autoptr(GBytes) bytes =
        document->error ? NULL : make_drawable(document, inner, &document->error);
    if (!bytes)
        return;
    const char *type = inner->codec == &codec_svg                    ? "svg+xml"
                       : inner->codec == &codec_jpeg && inner->plain ? "jpeg"
                                                                     : "png";
    set_data(document, element, type, bytes, fragment);
}

static void report(SvgDocument *document, const Source *inner, const char *link)
{
    Source *outer = document->probed;
    for (guint i = 0; i < inner->flaws->len; i++)
        source_add_flaw(outer, "in a picture inside it, %s", (char *)inner->flaws->pdata[i]);
    for (guint i = 0; i < inner->links->len; i++)
        g_ptr_array_add(outer->links, g_strdup(inner->links->pdata[i]));
    const uint64_t pixels = inner->codec == &codec_svg
                                ? inner->inner_pixels
                                : (uint64_t)inner->size.width * inner->size.height;
    if (g_hash_table_add(document->seen, g_compute_checksum_for_string(G_CHECKSUM_MD5, link, -1)))
        outer->inner_pixels = MIN(outer->inner_pixels + pixels, MAX_INNER_PIXELS);
}

/* Browsers give a side that is left out from the picture's shape. */
static void complete_size(SvgDocument *document, xmlNode *image, Size natural)
{
    const char *const names[] = {"width", "height"};
    const double sides[] = {natural.width, natural.height};
    double given[2], scale = 0;
    for (SvgAxis axis = SVG_ACROSS; axis <= SVG_DOWN; axis++) {
        const char *text = svg_attribute(document, image, names[axis]);
        given[axis] = text && *text != 'a'
                          ? svg_length(text, 12, svg_viewport_side(document, image, axis))
                          : -1;
        scale = MAX(scale, given[axis] / sides[axis]);
    }
    for (SvgAxis axis = SVG_ACROSS; axis <= SVG_DOWN; axis++) {
        g_autoptr(GString) side = g_string_new(NULL);
        SVG_APPEND(side, sides[axis] * (scale ?: 1));
        if (given[axis] < 0)
            svg_set_attribute(document, image, names[axis], side->str + 1);
    }
}

static Source *open_link(SvgDocument *document, const char *link, bool too_deep)
{
    g_autofree char *path = NULL;
    g_autoptr(GBytes) bytes = fetch(document, link, &path);
    g_autoptr(GError) error = NULL;
    Source *inner =
        bytes && !too_deep ? source_open(path, bytes, document->source->show_folder, &error) : NULL;
    if (inner)
        return inner;
    if (too_deep)
        SVG_FLAW(document,
                 "pictures lie more than %d deep, or inside themselves; export it as a PNG",
                 MAX_NESTING);
    else if (path && error)
        SVG_FLAW(document, "it links to %s", error->message);
    else if (bytes || g_str_has_prefix(link, "data:"))
        SVG_FLAW(document, "an embedded picture is damaged or of an unknown kind; export it again "
                           "as a PNG or JPEG");
    else
        SVG_FLAW(document,
                 "it links to \"%.200s\", which is not in the show's folder; copy that there, or "
                 "export with pictures embedded",
                 link);
    return NULL;
}

void svg_links_mend(SvgDocument *document, xmlNode *element)
{
    static _Thread_local int nesting;
    const char *written = svg_attribute(document, element, "href");
    if (!written || !*written || *written == '#')
        return;
    const char *hash = g_str_has_prefix(written, "data:") && svg_is(element, "image")
                           ? NULL
                           : strrchr(written, '#');
    g_autofree char *link = g_strndup(written, hash ? (size_t)(hash - written) : strlen(written));
    nesting++;
    g_autoptr(Source) inner = open_link(document, link, nesting > MAX_NESTING);
    if (inner && document->probed)
        report(document, inner, link);
    else if (inner)
        embed(document, element, inner, svg_is(element, "image") ? NULL : hash);
    else
        svg_set_attribute(document, element, "href", NULL);
    if (inner && svg_is(element, "image"))
        complete_size(document, element, inner->size);
    nesting--;
}

void svg_links_add_font(SvgDocument *document, const char *family, const char *sources,
                        const char *weight, const char *style)
{
    g_autofree char *name = css_unquote(g_strdup(family));
    const int number =
        g_str_equal(weight, "bold") ? 700 : (int)CLAMP(svg_length(weight, 0, 0), 0, 1000);
    const bool italic = g_str_equal(style, "italic") || g_str_equal(style, "oblique");
    for (const char *url = sources; (url = strstr(url, "url("));) {
        url += strlen("url(");
        g_autofree char *link = css_unquote(g_strndup(url, css_find(url, ")") - url));
        g_autofree char *path = NULL;
        g_autoptr(GBytes) bytes = fetch(document, g_strdelimit(link, "?#", '\0'), &path);
        if (bytes && fonts_add(svg_fonts(document), bytes, name, number, italic))
            return;
    }
}
