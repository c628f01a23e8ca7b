#include "art/remote.h"

#include <string.h>

#include "art/messages.h"
#include "art/painter_state.h"
#include "base/error.h"
#include "base/log.h"

#define TEXT_MEGABYTES (DECODER_OWN_MEGABYTES + 160)

/* `subject` starts an error that would not otherwise say what it is about. */
static bool ask(ArtPainter *painter, const char *subject, HelperRequest request, HelperReply *reply,
                GError **error)
{
    const ArtScale scale = painter->scale;
    request.arguments = g_variant_new("(" PAINTER_TYPE "@*)", painter->serial, scale.x, scale.y,
                                      scale.smooth, request.arguments);
    request.megabytes = request.megabytes ?: TEXT_MEGABYTES;
    request.seconds = painter->patience_seconds;
    if (helper_call(art_painter_helper(painter), request, reply, error))
        return true;
    if (error && (*error)->domain == HELPER_LOST)
        g_prefix_error(error, "%s: ", subject);
    return false;
}

static Picture *ask_for_picture(ArtPainter *painter, const char *subject, HelperRequest request,
                                GError **error)
{
    g_auto(HelperReply) reply = {0};
    request.reply_type = PICTURE_TYPE;
    if (!ask(painter, subject, request, &reply, error))
        return NULL;
    Picture picture;
    g_variant_get(reply.value, PICTURE_TYPE, &picture.width, &picture.height);
    if (picture.width < 1 || picture.height < 1 ||
        (uint64_t)picture.width * picture.height * sizeof(uint32_t) != reply.data_size) {
        error_set(error, "%s: confuses its decoder", subject);
        return NULL;
    }
    picture.pixels = g_steal_pointer(&reply.data);
    return g_memdup2(&picture, sizeof picture);
}

bool remote_probe(Original *original, ArtPainter *painter, GError **error)
{
    g_auto(HelperReply) reply = {0};
    if (!ask(painter, original_name(original),
             (HelperRequest){"probe", original->address, HEADER_TYPE,
                             .megabytes = original->decoder_megabytes},
             &reply, error))
        return false;
    gboolean vector, opaque;
    g_autoptr(GVariant) durations = NULL;
    g_variant_get(reply.value, "(iibbt@ax^aay^aay)", &original->size.width, &original->size.height,
                  &vector, &opaque, &original->decoded_pixels, &durations, &original->links,
                  &original->flaws);
    gsize count;
    const int64_t *const times = g_variant_get_fixed_array(durations, &count, sizeof *times);
    original->durations_usec = g_memdup2(times, count * sizeof *times);
    original->frame_count = (int)count;
    original->vector = vector;
    original->opaque = opaque;
    return true;
}

Picture *remote_cutout_paint(const Cutout *cutout, Extent on_stage, ArtPainter *painter,
                             GError **error)
{
    const Original *const original = cutout->original;
    CutoutOrder order = {*cutout, original->size, on_stage, .smooth = painter->scale.smooth,
                         .shares_source = original->uses > 1};
    order.cutout.original = NULL;
    if (!art_painter_measure(painter, on_stage, &order.size, error)) {
        g_prefix_error(error, "%s: ", original_name(original));
        return NULL;
    }
    GVariant *const arguments =
        g_variant_new("(s@" ADDRESS_TYPE "@ay)", original->key, original->address,
                      g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, &order, sizeof order, 1));
    return ask_for_picture(
        painter, original_name(original),
        (HelperRequest){"cutout", arguments, .megabytes = original->decoder_megabytes}, error);
}

GVariant *remote_order_text(const TextStyle *style, const char *string)
{
    return g_variant_ref_sink(g_variant_new("(sv)", "text", text_pack(style, string)));
}

GVariant *remote_order_qr(const char *string, Extent size)
{
    return g_variant_ref_sink(
        g_variant_new("(sv)", "qr", g_variant_new("(^aydd)", string, size.width, size.height)));
}

Picture *remote_paint(GVariant *order, ArtPainter *painter, GError **error)
{
    const char *name;
    g_autoptr(GVariant) arguments = NULL;
    g_variant_get(order, "(&sv)", &name, &arguments);
    return ask_for_picture(painter, name, (HelperRequest){name, .arguments = arguments}, error);
}

Picture *remote_text_paint(const TextStyle *style, const char *string, ArtPainter *painter,
                           GError **error)
{
    g_autoptr(GVariant) order = remote_order_text(style, string);
    return remote_paint(order, painter, error);
}

static bool is_size_of_picture(int width, int height)
{
    return width >= 1 && height >= 1 && MAX(width, height) <= LIMIT_PICTURE_SIDE;
}

static bool is_whole_typeset(const Typeset *typeset, size_t bytes, const char *string)
{
    if (bytes < sizeof *typeset || !is_size_of_picture(typeset->size.width, typeset->size.height) ||
        (size_t)typeset->glyph_count > (bytes - sizeof *typeset) / sizeof *typeset->glyphs ||
        (size_t)typeset->shift_count > LIMIT_TEXT_BYTES || typeset_bytes(typeset) > bytes)
        return false;
    const size_t length = strlen(string);
    for (int i = 0; i < typeset->glyph_count; i++) {
        if (typeset->glyphs[i].digit_at > length)
            return false;
    }
    for (int i = 0; i < typeset->shift_count; i++) {
        const DigitShift *const shift = &typeset_shifts(typeset)[i];
        if ((shift->left_at != NO_DIGIT && shift->left_at > length) ||
            (shift->right_at != NO_DIGIT && shift->right_at > length))
            return false;
    }
    return true;
}

Typeset *remote_typeset(const TextStyle *style, const char *string, TypesetOrder order,
                        ArtPainter *painter, void (*take)(void *data, const GlyphImage *image),
                        void *data)
{
    g_auto(HelperReply) reply = {0};
    GVariant *const arguments =
        g_variant_new("(@ayibb)", text_pack(style, string), order.likely_steps, order.any_digits,
                      order.with_images);
    if (!ask(painter, "text", (HelperRequest){"typeset", arguments, .reply_type = "()"}, &reply,
             NULL) ||
        !is_whole_typeset(reply.data, reply.data_size, string))
        return NULL;
    const size_t bytes = typeset_bytes(reply.data);
    for (size_t at = bytes; at + sizeof(GlyphImage) <= reply.data_size;) {
        const GlyphImage *const image = (const void *)((const char *)reply.data + at);
        if (!is_size_of_picture(image->ink.width, image->ink.height) ||
            (at += glyph_image_bytes(image)) > reply.data_size)
            return NULL;
        take(data, image);
    }
    return g_memdup2(reply.data, bytes);
}

bool remote_text_measure(const TextStyle *style, const char *string, ArtPainter *painter,
                         Extent *size, GError **error)
{
    g_auto(HelperReply) reply = {0};
    if (!ask(painter, "text",
             (HelperRequest){"measure", text_pack(style, string), .reply_type = "(dd)"}, &reply,
             error))
        return false;
    double width, height;
    g_variant_get(reply.value, "(dd)", &width, &height);
    *size = (Extent){(float)width, (float)height};
    return true;
}

static char *ask_about_text(const char *question, const TextStyle *style, const char *string,
                            ArtPainter *painter)
{
    g_auto(HelperReply) reply = {0};
    char *answer = NULL;
    if (ask(painter, "text",
            (HelperRequest){question, text_pack(style, string), .reply_type = "ms"}, &reply, NULL))
        g_variant_get(reply.value, "ms", &answer);
    return answer;
}

char *remote_text_missing_characters(const TextStyle *style, const char *string,
                                     ArtPainter *painter)
{
    return ask_about_text("missing", style, string, painter);
}

char *remote_text_font_flaw(const TextStyle *style, ArtPainter *painter)
{
    return ask_about_text("font flaw", style, "", painter);
}

double remote_font_size(const char *font, ArtPainter *painter)
{
    g_auto(HelperReply) reply = {0};
    const HelperRequest request = {"font size", g_variant_new_bytestring(font), .reply_type = "d"};
    return ask(painter, font, request, &reply, NULL) ? g_variant_get_double(reply.value) : -1;
}

bool remote_color_named(const char *name, ArtPainter *painter, Color *color)
{
    g_auto(HelperReply) reply = {0};
    const HelperRequest request = {"color", g_variant_new_bytestring(name), .reply_type = "u"};
    g_autoptr(GError) error = NULL;
    if (!ask(painter, name, request, &reply, &error)) {
        if (error->domain == HELPER_LOST)
            log_error("%s", error->message);
        return false;
    }
    *color = g_variant_get_uint32(reply.value);
    return true;
}
