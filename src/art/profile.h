/* Colour profiles: from a file's own colours to sRGB, which a show's colours and screens use. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Profile Profile;

typedef enum {
    SAMPLES_RGB,           /* 0xAARRGGBB, not premultiplied; grey has the three equal */
    SAMPLES_INKS,          /* the bytes C, M, Y and K */
    SAMPLES_INVERTED_INKS, /* the same, with 255 for no ink */
} Samples;

/* NULL if it would change nothing, is damaged, or does not suit the samples. */
Profile *profile_from_icc(const void *icc, size_t length, Samples samples);
/* From the code points of ITU-T H.273, which HEIF and PNG may hold instead. NULL as above. */
Profile *profile_from_codes(int primaries, int transfer);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Converts to SAMPLES_RGB in place. Without a profile, inks are converted by arithmetic alone. */
void profile_apply(const Profile *profile, Samples samples, uint32_t *pixels, size_t count);
