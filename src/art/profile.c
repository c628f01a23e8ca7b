#include "art/profile.h"

#include <lcms2.h>
#include <math.h>
#include <stdlib.h>

#include "art/picture.h"

#define OPAQUE 0xff000000U
#define LEVELS 256

enum {
    PRIMARIES_BT2020 = 9,
    PRIMARIES_DCI_P3 = 11,
    PRIMARIES_DISPLAY_P3 = 12
};
enum {
    TRANSFER_LINEAR = 8,
    TRANSFER_PQ = 16,
    TRANSFER_HLG = 18
};

struct Profile {
    cmsHTRANSFORM transform; /* NULL for a grey profile */
    uint32_t greys[LEVELS];
};

static cmsHTRANSFORM to_srgb(cmsHPROFILE from, cmsUInt32Number format)
{
    cmsHPROFILE srgb = cmsCreate_sRGBProfile();
    cmsHTRANSFORM transform =
        cmsCreateTransform(from, format, srgb, TYPE_BGRA_8, INTENT_PERCEPTUAL, 0);
    cmsCloseProfile(srgb);
    return transform;
}

static bool fill_greys(Profile *profile, cmsHPROFILE from)
{
    cmsHTRANSFORM transform = to_srgb(from, TYPE_GRAY_8);
    if (!transform)
        return false;
    for (int level = 0; level < LEVELS; level++)
        cmsDoTransform(transform, &(uint8_t){level}, &profile->greys[level], 1);
    cmsDeleteTransform(transform);
    return true;
}

/* Most profiles are some copy of sRGB, whose rounding would only move colours off the show's. */
static bool changes_colors(const Profile *profile)
{
    static const uint32_t colors[] = {0x101010, 0x404040, 0x808080, 0xc0c0c0, 0xffffff, 0xc04040,
                                      0x40c040, 0x4040c0, 0xc0c040, 0x40c0c0, 0xc040c0};
    for (size_t i = 0; i < G_N_ELEMENTS(colors); i++) {
        const uint32_t color = profile->transform ? colors[i] : (colors[i] & 0xff) * 0x010101;
        uint32_t converted = color;
        profile_apply(profile, SAMPLES_RGB, &converted, 1);
        for (int shift = 0; shift < 24; shift += 8) {
            if (abs((int)(converted >> shift & 0xff) - (int)(color >> shift & 0xff)) > 1)
                return true;
        }
    }
    return false;
}

/* Takes `from`. */
static Profile *profile_new(cmsHPROFILE from, Samples samples)
{
    static const cmsUInt32Number formats[] = {[SAMPLES_RGB] = TYPE_BGRA_8,
                                              [SAMPLES_INKS] = TYPE_CMYK_8,
                                              [SAMPLES_INVERTED_INKS] = TYPE_CMYK_8_REV};
    if (!from)
        return NULL;
    g_autoptr(Profile) profile = g_new0(Profile, 1);
    const bool grey = samples == SAMPLES_RGB && cmsGetColorSpace(from) == cmsSigGrayData;
    if (!grey)
        profile->transform = to_srgb(from, formats[samples]);
    const bool usable = grey ? fill_greys(profile, from) : profile->transform != NULL;
    cmsCloseProfile(from);
    return usable && (samples != SAMPLES_RGB || changes_colors(profile)) ? g_steal_pointer(&profile)
                                                                         : NULL;
}

Profile *profile_from_icc(const void *icc, size_t length, Samples samples)
{
    return icc ? profile_new(cmsOpenProfileFromMem(icc, length), samples) : NULL;
}

/* Highlights of high dynamic range pass paper white, which is 1, and are rolled off below it. */
static double roll_off(double light)
{
    const double knee = 0.7;
    return light < knee ? light : 1 - (1 - knee) * exp((knee - light) / (1 - knee));
}

/* The curves of ITU-R BT.2100, with paper white at 203 cd/m² or a signal of 75%; else sRGB's. */
static double light_of(int transfer, double signal)
{
    switch (transfer) {
    case TRANSFER_LINEAR:
        return signal;
    case TRANSFER_PQ: {
        const double root = pow(signal, 1 / 78.84375);
        const double ratio = fmax(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root);
        return roll_off(pow(ratio, 1 / 0.1593017578125) * 10000 / 203);
    }
    case TRANSFER_HLG: {
        const double scene = signal <= 0.5
                                 ? signal * signal / 3
                                 : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
        return roll_off(pow(scene / 0.265, 1.2));
    }
    default:
        return signal <= 0.04045 ? signal / 12.92 : pow((signal + 0.055) / 1.055, 2.4);
    }
}

Profile *profile_from_codes(int primaries, int transfer)
{
    static const cmsCIExyY d65 = {0.3127, 0.3290, 1};
    static const cmsCIExyYTRIPLE srgb = {{0.64, 0.33, 1}, {0.30, 0.60, 1}, {0.15, 0.06, 1}};
    static const cmsCIExyYTRIPLE p3 = {{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}};
    static const cmsCIExyYTRIPLE bt2020 = {{0.708, 0.292, 1}, {0.17, 0.797, 1}, {0.131, 0.046, 1}};
    const bool is_p3 = primaries == PRIMARIES_DCI_P3 || primaries == PRIMARIES_DISPLAY_P3;
    const cmsCIExyYTRIPLE *corners = is_p3 ? &p3 : primaries == PRIMARIES_BT2020 ? &bt2020 : &srgb;
    cmsUInt16Number lights[LEVELS];
    for (int level = 0; level < LEVELS; level++)
        lights[level] = lround(light_of(transfer, level / (LEVELS - 1.0)) * UINT16_MAX);
    cmsToneCurve *curve = cmsBuildTabulatedToneCurve16(NULL, LEVELS, lights);
    cmsHPROFILE from = cmsCreateRGBProfile(&d65, corners, (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return profile_new(from, SAMPLES_RGB);
}

void profile_free(Profile *profile)
{
    if (profile && profile->transform)
        cmsDeleteTransform(profile->transform);
    g_free(profile);
}

void profile_apply(const Profile *profile, Samples samples, uint32_t *pixels, size_t count)
{
    if (profile && profile->transform) {
        /* This leaves the fourth byte as it was. */
        cmsDoTransform(profile->transform, pixels, pixels, count);
        for (size_t i = 0; samples != SAMPLES_RGB && i < count; i++)
            pixels[i] |= OPAQUE;
    } else if (profile) {
        for (size_t i = 0; i < count; i++)
            pixels[i] = (pixels[i] & OPAQUE) | profile->greys[pixels[i] & 0xff];
    } else if (samples != SAMPLES_RGB) {
        for (size_t i = 0; i < count; i++) {
            const uint32_t paper =
                GUINT32_SWAP_LE_BE(samples == SAMPLES_INKS ? ~pixels[i] : pixels[i]);
            pixels[i] = pixel_multiply(paper >> 8, paper & 0xff) | OPAQUE;
        }
    }
}
