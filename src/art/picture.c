#include "art/picture.h"

#include <png.h>

#include "base/error.h"

Picture *picture_new(int width, int height)
{
    Picture *picture = g_new(Picture, 1);
    *picture = (Picture){width, height, g_new0(uint32_t, (size_t)width * height)};
    return picture;
}

void picture_free(Picture *picture)
{
    if (!picture)
        return;
    g_free(picture->pixels);
    g_free(picture);
}

bool picture_save_png(const Picture *picture, const char *path, GError **error)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = picture->width,
                       .height = picture->height,
                       .format = PNG_FORMAT_BGRA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    if (!png_image_write_to_file(&image, path, 0, picture->pixels, 0, NULL))
        return error_set(error, "%s: %s", path, image.message);
    return true;
}
