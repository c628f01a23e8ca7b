#include "art/messages.h"

GVariant *text_pack(const TextStyle *style, const char *string)
{
    return g_variant_new("(^ay^ay^ay^ayuuudidddi)", string, style->font ?: "",
                         style->font_file ?: "", style->font_folder ?: "", style->color,
                         style->background, style->outline, style->outline_width, style->align,
                         style->width, style->box.width, style->box.height, style->valign);
}

const char *text_unpack(GVariant *packed, TextStyle *style)
{
    const char *string, *file, *folder;
    double outline_width, width, box_width, box_height;
    *style = (TextStyle){0};
    g_variant_get(packed, "(^&ay^&ay^&ay^&ayuuudidddi)", &string, &style->font, &file, &folder,
                  &style->color, &style->background, &style->outline, &outline_width, &style->align,
                  &width, &box_width, &box_height, &style->valign);
    style->font_file = *file ? file : NULL;
    style->font_folder = *folder ? folder : NULL;
    style->outline_width = (float)outline_width;
    style->width = (float)width;
    style->box = (Extent){(float)box_width, (float)box_height};
    return string;
}
