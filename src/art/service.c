/* diorama-art: the helper that decodes pictures and draws text. art/remote.c asks the questions. */
#include <pango/pango.h>
#include <string.h>

#include "art/cutout_paint.h"
#include "art/messages.h"
#include "art/qr.h"
#include "art/source_cache.h"
#include "base/error.h"
#include "base/helper.h"

/* Glyphs that take more than this are not worth sending apart from their picture. */
#define MAX_TYPESET_REPLY_BYTES (16 << 20)

typedef struct {
    SourceCache *sources;
    ArtPainter *painter;
    unsigned painter_serial;
} Service;

/* Every request begins with the painter that asks. Returns the rest. */
static GVariant *begin(Service *service, GVariant *arguments)
{
    unsigned serial;
    double x, y;
    gboolean smooth;
    GVariant *rest;
    g_variant_get(arguments, "(" PAINTER_TYPE "@*)", &serial, &x, &y, &smooth, &rest);
    const ArtScale now = art_painter_scale(service->painter);
    if (serial != service->painter_serial || now.x != x || now.y != y || now.smooth != smooth) {
        art_painter_free(service->painter);
        service->painter = art_painter_new((ArtScale){(float)x, (float)y, smooth});
        service->painter_serial = serial;
    }
    return rest;
}

/* Takes `picture`, which may be NULL. */
static bool give_picture(Picture *picture, HelperReply *reply)
{
    if (!picture)
        return false;
    *reply = (HelperReply){g_variant_new(PICTURE_TYPE, picture->width, picture->height),
                           g_steal_pointer(&picture->pixels),
                           sizeof(uint32_t) * picture->width * picture->height};
    picture_free(picture);
    return true;
}

static GVariant *pack_strings(const GPtrArray *strings)
{
    return g_variant_new_bytestring_array((const char *const *)strings->pdata, strings->len);
}

static uint64_t decoded_pixels(const Source *source)
{
    const uint64_t pixels = (uint64_t)source->size.width * source->size.height;
    if (source->codec == &codec_svg)
        return source->inner_pixels;
    /* A JPEG can be decoded at an eighth of its width and height. */
    return source->codec == &codec_jpeg ? pixels / 64 : pixels;
}

static bool answer_probe(void *service G_GNUC_UNUSED, GVariant *arguments, HelperReply *reply,
                         GError **error)
{
    g_autoptr(GVariant) address = g_variant_get_child_value(arguments, 1);
    g_autoptr(Source) source = source_open_address(address, (Size){0}, error);
    if (!source)
        return false;
    const guint count = source->patches->len;
    g_autofree int64_t *durations = g_new(int64_t, count);
    for (guint i = 0; i < count; i++)
        durations[i] = source_patch(source, i)->duration_usec;
    reply->value = g_variant_new(
        "(iibbt@ax@aay@aay)", source->size.width, source->size.height, source->codec == &codec_svg,
        source->opaque, decoded_pixels(source),
        g_variant_new_fixed_array(G_VARIANT_TYPE_INT64, durations, count, sizeof *durations),
        pack_strings(source->links), pack_strings(source->flaws));
    return true;
}

static bool answer_cutout(void *data, GVariant *arguments, HelperReply *reply, GError **error)
{
    Service *const service = data;
    const char *key;
    g_autoptr(GVariant) address = NULL;
    g_autoptr(GVariant) bytes = NULL;
    g_variant_get_child(arguments, 1, "(&s@" ADDRESS_TYPE "@ay)", &key, &address, &bytes);
    CutoutOrder order = {0};
    memcpy(&order, g_variant_get_data(bytes), MIN(sizeof order, g_variant_get_size(bytes)));
    SourceDecoder *const decoder =
        source_cache_get(service->sources, key, address, order.original_size, error);
    if (!decoder)
        return false;

    const Source *const source = source_decoder_source(decoder);
    const bool fits = source->size.width == order.original_size.width &&
                      source->size.height == order.original_size.height &&
                      (int)source->patches->len > order.cutout.original_frame;
    const bool painted =
        fits ? give_picture(cutout_paint(&order, decoder, error), reply)
             : error_set(error,
                         "%s: has changed its size or length since the show was loaded; "
                         "reload the show",
                         source_name(source));
    if (!painted || !order.shares_source)
        source_cache_drop_latest(service->sources);
    return painted;
}

static bool answer_text(void *data, GVariant *arguments, HelperReply *reply,
                        GError **error G_GNUC_UNUSED)
{
    Service *const service = data;
    g_autoptr(GVariant) text = begin(service, arguments);
    TextStyle style;
    const char *const string = text_unpack(text, &style);
    return give_picture(text_paint(&style, string, service->painter), reply);
}

static bool answer_typeset(void *data, GVariant *arguments, HelperReply *reply, GError **error)
{
    Service *const service = data;
    g_autoptr(GVariant) rest = begin(service, arguments);
    g_autoptr(GVariant) text = NULL;
    int likely_steps;
    gboolean any_digits, with_images;
    g_variant_get(rest, "(@ayibb)", &text, &likely_steps, &any_digits, &with_images);
    TextStyle style;
    const char *const string = text_unpack(text, &style);
    g_autofree Typeset *typeset = text_typeset(
        &style, string, (TypesetOrder){likely_steps, any_digits, with_images}, service->painter);

    g_autoptr(GByteArray) bytes = g_byte_array_set_size(g_byte_array_new(), typeset_bytes(typeset));
    g_autoptr(GHashTable) sent = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < typeset->glyph_count; i++) {
        GlyphImage *const image = typeset->glyphs[i].image;
        typeset->glyphs[i].key = image->key;
        if (!with_images || !g_hash_table_add(sent, image))
            continue;
        if (bytes->len + glyph_image_bytes(image) > MAX_TYPESET_REPLY_BYTES)
            return error_set(error, "its glyphs are too large to keep");
        g_byte_array_append(bytes, (const void *)image, glyph_image_bytes(image));
    }
    memcpy(bytes->data, typeset, typeset_bytes(typeset));
    reply->data = g_byte_array_steal(bytes, &reply->data_size);
    return true;
}

static bool answer_measure(void *data, GVariant *arguments, HelperReply *reply,
                           GError **error G_GNUC_UNUSED)
{
    Service *const service = data;
    g_autoptr(GVariant) text = begin(service, arguments);
    TextStyle style;
    const char *const string = text_unpack(text, &style);
    const Extent size = text_measure(&style, string, service->painter);
    reply->value = g_variant_new("(dd)", size.width, size.height);
    return true;
}

static bool answer_missing(void *data, GVariant *arguments, HelperReply *reply,
                           GError **error G_GNUC_UNUSED)
{
    Service *const service = data;
    g_autoptr(GVariant) text = begin(service, arguments);
    TextStyle style;
    const char *const string = text_unpack(text, &style);
    g_autofree char *missing = text_missing_characters(&style, string, service->painter);
    reply->value = g_variant_new("ms", missing);
    return true;
}

static bool answer_font_flaw(void *data, GVariant *arguments, HelperReply *reply,
                             GError **error G_GNUC_UNUSED)
{
    Service *const service = data;
    g_autoptr(GVariant) text = begin(service, arguments);
    TextStyle style;
    text_unpack(text, &style);
    g_autofree char *flaw = text_font_flaw(&style, service->painter);
    reply->value =
        g_variant_new("m@s", flaw ? g_variant_new_take_string(g_utf8_make_valid(flaw, -1)) : NULL);
    return true;
}

static bool answer_qr(void *data, GVariant *arguments, HelperReply *reply, GError **error)
{
    Service *const service = data;
    g_autoptr(GVariant) code = begin(service, arguments);
    const char *string;
    double width, height;
    g_variant_get(code, "(^&aydd)", &string, &width, &height);
    return give_picture(
        qr_paint(string, (Extent){(float)width, (float)height}, service->painter, error), reply);
}

static bool answer_font_size(void *service G_GNUC_UNUSED, GVariant *arguments, HelperReply *reply,
                             GError **error G_GNUC_UNUSED)
{
    const char *font;
    g_variant_get_child(arguments, 1, "^&ay", &font);
    PangoFontDescription *const description = pango_font_description_from_string(font);
    const bool sized = pango_font_description_get_set_fields(description) & PANGO_FONT_MASK_SIZE;
    reply->value = g_variant_new_double(
        sized ? (double)pango_font_description_get_size(description) / PANGO_SCALE : -1);
    pango_font_description_free(description);
    return true;
}

static bool answer_color(void *service G_GNUC_UNUSED, GVariant *arguments, HelperReply *reply,
                         GError **error)
{
    const char *name;
    g_variant_get_child(arguments, 1, "^&ay", &name);
    PangoColor rgb;
    if (!pango_color_parse(&rgb, name))
        return error_set(error, "there is no such colour");
    reply->value = g_variant_new_uint32(COLOR_BLACK | (Color)(rgb.red >> 8) << 16 |
                                        (rgb.green & 0xff00U) | (Color)(rgb.blue >> 8));
    return true;
}

#define TAKES(type) "(" PAINTER_TYPE type ")"

int main(void)
{
    static const HelperMethod methods[] = {
        {"probe", TAKES(ADDRESS_TYPE), answer_probe},
        {"cutout", TAKES("(s" ADDRESS_TYPE "ay)"), answer_cutout},
        {"text", TAKES("ay"), answer_text},
        {"typeset", TAKES(TYPESET_ORDER_TYPE), answer_typeset},
        {"measure", TAKES("ay"), answer_measure},
        {"missing", TAKES("ay"), answer_missing},
        {"font flaw", TAKES("ay"), answer_font_flaw},
        {"qr", TAKES("(aydd)"), answer_qr},
        {"font size", TAKES("ay"), answer_font_size},
        {"color", TAKES("ay"), answer_color},
    };
    Service service = {source_cache_new(), .painter = art_painter_new((ArtScale){1, 1, true})};
    const int status = helper_serve(methods, G_N_ELEMENTS(methods), &service);
    art_painter_free(service.painter);
    source_cache_free(service.sources);
    return status;
}
