/*
 * These loops are written for the compiler to vectorise. libyuv's conversion is no faster, and cuts
 * BT.709's blue short by up to 13 levels.
 */
#include "video/helper/color.h"

#define INLINE static inline __attribute__((always_inline))

/* Pixels are worked out in 16 bits, with this many after the point. */
#define FRACTION_BITS 5
#define DEEP_LEVELS 1024

/* Of the diffuse white in HDR (ITU-R BT.2408), which becomes the screen's, and of the brightest. */
#define WHITE_NITS 203.0F
#define PEAK_NITS 1000.0F
/* Light up to this share of white is kept as it is, and the rest is squeezed in above it. */
#define KNEE 0.5F
#define SCREEN_GAMMA 2.4F
#define CURVE_STEPS 4096
#define RUN_PIXELS 256

/* What one level of each sample adds to a channel that runs from 0 to 1. */
typedef struct {
    float black, luma, red_v, green_u, green_v, blue_u;
} Matrix;

static Matrix find_matrix(const Yuv *yuv)
{
    /* One that does not say is taken as BT.601, as FFmpeg does. */
    const bool is_709 = yuv->matrix == AVCOL_SPC_BT709 || yuv->matrix == AVCOL_SPC_SMPTE240M;
    const bool is_2020 = yuv->matrix == AVCOL_SPC_BT2020_NCL || yuv->is_deep;
    const float red = is_709 ? 0.2126F : is_2020 ? 0.2627F : 0.299F;
    const float blue = is_709 ? 0.0722F : is_2020 ? 0.0593F : 0.114F;
    const float depth = yuv->is_deep ? 4 : 1, green = 1 - red - blue;
    const float chroma = 2 / (yuv->is_full_range ? 256 * depth - 1 : 224 * depth);
    return (Matrix){.black = yuv->is_full_range ? 0 : 16 * depth,
                    .luma = 1 / (yuv->is_full_range ? 256 * depth - 1 : 219 * depth),
                    .red_v = chroma * (1 - red),
                    .green_u = -chroma * (1 - blue) * blue / green,
                    .green_v = -chroma * (1 - red) * red / green,
                    .blue_u = chroma * (1 - blue)};
}

static inline void *row_of(const Plane *plane, int y)
{
    return plane->data + (ptrdiff_t)y * plane->stride_bytes;
}

/* For a sample that is in the upper byte of 16 bits. */
static int16_t fix(float factor)
{
    return (int16_t)lroundf(factor * 255 * (256 << FRACTION_BITS));
}

INLINE int16_t multiply(int16_t a, int16_t b)
{
    return (int16_t)(a * b >> 16);
}

INLINE uint16_t level(int16_t luma, int16_t chroma)
{
    int16_t value = (int16_t)((int16_t)(luma + chroma) >> FRACTION_BITS);
    value = value < 0 ? 0 : value;
    return (uint16_t)(value > 255 ? 255 : value);
}

typedef uint16_t __attribute__((may_alias, aligned(1))) Pair;

/* Two pixels at a time, since they share their chroma. */
INLINE void convert_plain(const Yuv *yuv, uint32_t *pixels, int stride)
{
    const Matrix matrix = find_matrix(yuv);
    const int16_t luma = fix(matrix.luma), red_v = fix(matrix.red_v), blue_u = fix(matrix.blue_u);
    const int16_t green_u = fix(matrix.green_u), green_v = fix(matrix.green_v);
    /* Luma is centred like chroma. This undoes that, and rounds. */
    const int16_t middle =
        (int16_t)lroundf(((128 - matrix.black) * matrix.luma * 255 + 0.5F) * (1 << FRACTION_BITS)) +
        1;
    const Size size = yuv->planes[0].size;
    const int pairs = (size.width + 1) / 2;
    for (int y = 0; y < size.height; y++) {
        const Pair *const lumas = row_of(&yuv->planes[0], y);
        const uint8_t *const us = row_of(&yuv->planes[1], y / 2);
        const uint8_t *const vs = row_of(&yuv->planes[2], y / 2);
        Pair *const out = (Pair *)(pixels + (ptrdiff_t)y * stride);
#pragma omp simd
        for (ptrdiff_t i = 0; i < pairs; i++) {
            const int16_t u = (int16_t)(us[i] << 8 ^ 0x8000), v = (int16_t)(vs[i] << 8 ^ 0x8000);
            const int16_t red = (int16_t)(multiply(v, red_v) + middle);
            const int16_t green = (int16_t)(multiply(u, green_u) + multiply(v, green_v) + middle);
            const int16_t blue = (int16_t)(multiply(u, blue_u) + middle);
            const int16_t left = multiply((int16_t)(lumas[i] << 8 ^ 0x8000), luma);
            const int16_t right = multiply((int16_t)((lumas[i] & 0xff00) ^ 0x8000), luma);
            out[4 * i] = (uint16_t)(level(left, blue) | level(left, green) << 8);
            out[4 * i + 1] = level(left, red) | 0xff00;
            out[4 * i + 2] = (uint16_t)(level(right, blue) | level(right, green) << 8);
            out[4 * i + 3] = level(right, red) | 0xff00;
        }
        pixels[(ptrdiff_t)y * stride + size.width] = 0;
    }
}

/* The light that a signal stands for, where white is 1 (ITU-R BT.2100). */
static float hdr_light(float signal, enum AVColorTransferCharacteristic transfer)
{
    if (transfer == AVCOL_TRC_SMPTE2084) {
        const float root = powf(signal, 1 / 78.84375F);
        return 10000 / WHITE_NITS *
               powf(MAX(root - 0.8359375F, 0) / (18.8515625F - 18.6875F * root), 1 / 0.15930176F);
    }
    const float scene = signal <= 0.5F
                            ? signal * signal / 3
                            : (expf((signal - 0.55991073F) / 0.17883277F) + 0.28466892F) / 12;
    return PEAK_NITS / WHITE_NITS * powf(scene, 1.2F);
}

typedef struct {
    enum AVColorTransferCharacteristic transfer;
    float light[CURVE_STEPS];   /* by signal */
    uint8_t level[CURVE_STEPS]; /* by the square root of light */
} Curves;

static const Curves *find_curves(enum AVColorTransferCharacteristic transfer)
{
    static Curves curves;
    for (int i = 0; i < CURVE_STEPS && curves.transfer != transfer; i++) {
        const float share = (float)i / (CURVE_STEPS - 1);
        curves.light[i] = hdr_light(share, transfer);
        curves.level[i] = (uint8_t)lroundf(255 * powf(share, 2 / SCREEN_GAMMA));
    }
    curves.transfer = transfer;
    return &curves;
}

INLINE int curve_step(float share)
{
    const int step = (int)(share * (CURVE_STEPS - 1) + 0.5F);
    return CLAMP(step, 0, CURVE_STEPS - 1);
}

/* From BT.2020's light to steps of the screen's curve. One gain for all three keeps the hue. */
INLINE void tone_map(float light[3][RUN_PIXELS], int steps[3][RUN_PIXELS], int count)
{
    /* A Möbius curve, which leaves the knee with a slope of 1 and reaches 1 at the peak. */
    const float bend = 1 / (1 - KNEE) - 1 / (PEAK_NITS / WHITE_NITS - KNEE);
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const float red = 1.6605F * light[0][i] - 0.5876F * light[1][i] - 0.0728F * light[2][i];
        const float green = -0.1246F * light[0][i] + 1.1329F * light[1][i] - 0.0083F * light[2][i];
        const float blue = -0.0182F * light[0][i] - 0.1006F * light[1][i] + 1.1187F * light[2][i];
        const float above = MAX(MAX(red, green), MAX(blue, KNEE)) - KNEE;
        const float gain =
            (KNEE + above * (1 + KNEE * bend)) / ((KNEE + above) * (1 + above * bend));
        steps[0][i] = curve_step(sqrtf(MAX(red * gain, 0)));
        steps[1][i] = curve_step(sqrtf(MAX(green * gain, 0)));
        steps[2][i] = curve_step(sqrtf(MAX(blue * gain, 0)));
    }
}

INLINE void convert_hdr_run(const Yuv *yuv, const Matrix *matrix, const Curves *curves, Rect run,
                            uint32_t *out)
{
    const uint16_t *const lumas = (uint16_t *)row_of(&yuv->planes[0], run.y) + run.x;
    const uint16_t *const us = (uint16_t *)row_of(&yuv->planes[1], run.y / 2) + run.x / 2;
    const uint16_t *const vs = (uint16_t *)row_of(&yuv->planes[2], run.y / 2) + run.x / 2;
    const Matrix m = *matrix;
    int steps[3][RUN_PIXELS] = {0};
    float light[3][RUN_PIXELS];
#pragma omp simd
    for (ptrdiff_t i = 0; i < (run.width + 1) / 2; i++) {
        const float u = us[i] - DEEP_LEVELS / 2.0F, v = vs[i] - DEEP_LEVELS / 2.0F;
        const float left = (lumas[2 * i] - m.black) * m.luma;
        const float right = (lumas[2 * i + 1] - m.black) * m.luma;
        steps[0][2 * i] = curve_step(left + m.red_v * v);
        steps[0][2 * i + 1] = curve_step(right + m.red_v * v);
        steps[1][2 * i] = curve_step(left + (m.green_u * u + m.green_v * v));
        steps[1][2 * i + 1] = curve_step(right + (m.green_u * u + m.green_v * v));
        steps[2][2 * i] = curve_step(left + m.blue_u * u);
        steps[2][2 * i + 1] = curve_step(right + m.blue_u * u);
    }
    for (int i = 0; i < run.width; i++) {
        light[0][i] = curves->light[steps[0][i]];
        light[1][i] = curves->light[steps[1][i]];
        light[2][i] = curves->light[steps[2][i]];
    }
    tone_map(light, steps, run.width);
    for (int i = 0; i < run.width; i++)
        out[i] = 0xff000000 | (uint32_t)curves->level[steps[0][i]] << 16 |
                 (uint32_t)curves->level[steps[1][i]] << 8 | curves->level[steps[2][i]];
}

INLINE void convert(const Yuv *yuv, uint32_t *pixels, int stride)
{
    if (!yuv->is_deep) {
        convert_plain(yuv, pixels, stride);
        return;
    }
    const Matrix matrix = find_matrix(yuv);
    const Curves *const curves = find_curves(yuv->transfer);
    const Size size = yuv->planes[0].size;
    for (int y = 0; y < size.height; y++) {
        for (int x = 0; x < size.width; x += RUN_PIXELS)
            convert_hdr_run(yuv, &matrix, curves, (Rect){x, y, MIN(RUN_PIXELS, size.width - x), 1},
                            pixels + (ptrdiff_t)y * stride + x);
    }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void convert_avx2(const Yuv *yuv, uint32_t *pixels,
                                                         int stride)
{
    convert(yuv, pixels, stride);
}
#endif

void color_convert(const Yuv *yuv, uint32_t *pixels, int stride)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        convert_avx2(yuv, pixels, stride);
        return;
    }
#endif
    convert(yuv, pixels, stride);
}

void color_narrow(const Plane *from, const Plane *to)
{
    const Size size = to->size;
    for (int y = 0; y < size.height; y++) {
        const int16_t *const deep = row_of(from, y);
        uint8_t *const out = row_of(to, y);
#pragma omp simd
        for (int x = 0; x < size.width; x++) {
            const int16_t rounded = (int16_t)((int16_t)(deep[x] + 2) >> 2);
            out[x] = (uint8_t)(rounded > 255 ? 255 : rounded);
        }
    }
}
