#include "art/messages.h"

GVariant *text_pack(const TextStyle *style, const char *string)
{
    return g_variant_new("(^ay^ayuuudid)", string, style->font ?: "", style->color,
                         style->background, style->outline, style->outline_width, style->align,
                         style->width);
}

const char *text_unpack(GVariant *packed, TextStyle *style)
{
    const char *string;
    double outline_width, width;
    *style = (TextStyle){0};
    g_variant_get(packed, "(^&ay^&ayuuudid)", &string, &style->font, &style->color,
                  &style->background, &style->outline, &outline_width, &style->align, &width);
    style->outline_width = (float)outline_width;
    style->width = (float)width;
    return string;
}
