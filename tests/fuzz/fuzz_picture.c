/* Any bytes as a picture file, opened and painted. */
#include "../art/art_support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *path;
    if (!path)
        path = scratch_path("picture");
    art_try_file(CLIP_SOURCE_FILES, path, data, size, (const char *[]){NULL});
    return 0;
}
