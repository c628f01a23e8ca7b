/* Any bytes as an atlas beside a small sheet: opened with and without tags, and painted. */
#include "../art/art_support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *path;
    if (!path) {
        art_save("sheet.png", LIST("rgb.rgb.", "gb.rgb.r", "b.rgb.rg", ".rgb.rgb"));
        path = scratch_path("sheet.json");
    }
    art_try_file(CLIP_SOURCE_ATLAS, path, data, size, LIST("walk", "idle.png"));
    return 0;
}
