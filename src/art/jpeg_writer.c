#include "art/jpeg_writer.h"

#include <stdio.h>

#include <jpeglib.h> /* after stdio.h */

#define QUALITY 85

GBytes *jpeg_encode(const void *pixels, JpegInput input, Size size)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long length = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &length);
    jpeg.image_width = size.width;
    jpeg.image_height = size.height;
    jpeg.input_components = input;
    jpeg.in_color_space = input == JPEG_FROM_RGB ? JCS_RGB : JCS_EXT_BGRX;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, QUALITY, true);
    jpeg_start_compress(&jpeg, true);
    for (size_t y = 0; y < (size_t)size.height; y++)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPLE *)pixels + y * size.width * input}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return g_bytes_new_take(bytes, length);
}
