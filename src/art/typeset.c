#include "art/typeset.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "art/box.h"
#include "base/limits.h"

#define LANES (GLYPH_ROW_PADDING + 1)

typedef uint16_t Words __attribute__((vector_size(LANES * sizeof(uint16_t))));

typedef uint8_t Bytes __attribute__((vector_size(sizeof(Words))));

/* Of all the outlines and all the fills in a part, laid out as in a glyph's image. */
typedef struct {
    uint16_t *words;
    int stride;
    Rect part;
} Coverage;

/* Premultiplied channels from blue to alpha, each in every lane. */
typedef struct {
    Words fill[4], outline[4];
    bool translucent, plated;
} Inks;

static inline Words load(const void *from)
{
    Words words;
    memcpy(&words, from, sizeof words);
    return words;
}

static inline Words divide_by_255(Words product)
{
    product += 0x80;
#ifdef __SSE2__
    return (Words)_mm_mulhi_epu16((__m128i)product, _mm_set1_epi16(0x101));
#else
    return (product + (product >> 8)) >> 8;
#endif
}

/* Each byte by a factor of its own, in the same place. */
static inline Words multiply_bytes(Words a, Words b)
{
    return divide_by_255((a & 0xff) * (b & 0xff)) | divide_by_255((a >> 8) * (b >> 8)) << 8;
}

static void cover(const Coverage *coverage, const PlacedGlyph *glyph)
{
    const Rect whole = glyph_bounds(glyph), shown = rect_intersect(whole, coverage->part);
    if (rect_is_empty(shown))
        return;
    const size_t from_stride = whole.width + GLYPH_ROW_PADDING, to_stride = coverage->stride;
    const uint16_t *from = (const void *)glyph->image->data;
    from += (shown.y - whole.y) * from_stride + (shown.x - whole.x);
    uint16_t *to =
        coverage->words + (shown.y - coverage->part.y) * to_stride + (shown.x - coverage->part.x);
    for (int y = 0; y < shown.height; y++) {
        for (int x = 0; x < shown.width; x += LANES) {
            /* Added, so that letters which join show no seam. */
            const Bytes own = (Bytes)load(from + y * from_stride + x);
            Bytes sum = own + (Bytes)load(to + y * to_stride + x);
            sum |= (Bytes)(sum < own);
            memcpy(to + y * to_stride + x, &sum, sizeof sum);
        }
    }
}

/* Up to LANES pixels, which hold the plate if there is one. */
G_ALWAYS_INLINE static inline void color_span(const Inks *inks, Words covered, Words pixels[2])
{
    const Words fill = covered >> 8;
    Words outline = divide_by_255((covered & 0xff) * (0xff - fill));
    /* The inner half of the stroke must not show through translucent letters. */
    if (inks->translucent)
        outline = divide_by_255(outline * (0xff - divide_by_255(fill * inks->fill[3])));
    Words channels[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        channels[i] = divide_by_255(inks->fill[i] * fill + inks->outline[i] * outline);
    const Words low = channels[0] | channels[1] << 8, high = channels[2] | channels[3] << 8;
    Words first = __builtin_shufflevector(low, high, 0, 8, 1, 9, 2, 10, 3, 11);
    Words second = __builtin_shufflevector(low, high, 4, 12, 5, 13, 6, 14, 7, 15);
    if (inks->plated) {
        const Words rest = ~(channels[3] | channels[3] << 8);
        first +=
            multiply_bytes(pixels[0], __builtin_shufflevector(rest, rest, 0, 0, 1, 1, 2, 2, 3, 3));
        second +=
            multiply_bytes(pixels[1], __builtin_shufflevector(rest, rest, 4, 4, 5, 5, 6, 6, 7, 7));
    }
    pixels[0] = first;
    pixels[1] = second;
}

static void color_any_span(const Inks *inks, Words covered, uint32_t *row, int count)
{
    Words pixels[2] = {0};
    if (count == LANES)
        memcpy(pixels, row, sizeof pixels);
    else if (inks->plated)
        memcpy(pixels, row, count * sizeof *row);
    color_span(inks, covered, pixels);
    if (count == LANES)
        memcpy(row, pixels, sizeof pixels);
    else
        memcpy(row, pixels, count * sizeof *row);
}

static void color_all(const Typeset *typeset, const Coverage *coverage, Picture *picture)
{
    Inks inks = {.translucent = typeset->color >> 24 < 0xff, .plated = typeset->plate >> 24};
    for (int i = 0; i < 4; i++) {
        inks.fill[i] += (uint16_t)(pixel_premultiply(typeset->color) >> 8 * i & 0xff);
        inks.outline[i] += (uint16_t)(pixel_premultiply(typeset->outline) >> 8 * i & 0xff);
    }
    const int width = picture->width;
    for (int y = 0; y < picture->height; y++) {
        const uint16_t *const covered = coverage->words + (size_t)y * coverage->stride;
        uint32_t *const row = picture_at(picture, 0, y);
        for (int x = 0; x < width; x += LANES) {
            uint64_t halves[2];
            memcpy(halves, covered + x, sizeof halves);
            if (!(halves[0] | halves[1]))
                continue;
            if (G_LIKELY(x + LANES <= width && !inks.plated)) {
                Words pixels[2] = {0};
                color_span(&inks, load(covered + x), pixels);
                memcpy(row + x, &pixels[0], sizeof *pixels);
                memcpy(row + x + LANES / 2, &pixels[1], sizeof *pixels);
            } else {
                color_any_span(&inks, load(covered + x), row + x, MIN(LANES, width - x));
            }
        }
    }
}

Picture *typeset_paint(const Typeset *typeset, const char *text, Rect part)
{
    const BoxStyle plate = {.color = typeset->plate, .radius = typeset->plate_radius};
    Picture *const picture = plate.color >> 24 ? box_paint_part(&plate, typeset->size, 1, part)
                                               : picture_new(part.width, part.height);
    const int stride = part.width + GLYPH_ROW_PADDING;
    g_autofree uint16_t *words = g_new0(uint16_t, (size_t)stride * part.height);
    const Coverage coverage = {words, stride, part};
    const PlacedGlyph *const end = typeset->glyphs + typeset->glyph_count;
    bool any_colored = false;
    for (const PlacedGlyph *glyph = typeset->glyphs; glyph < end; glyph++) {
        if (!glyph_is_in(glyph, text))
            continue;
        any_colored |= glyph->image->colored;
        if (!glyph->image->colored)
            cover(&coverage, glyph);
    }
    color_all(typeset, &coverage, picture);
    for (const PlacedGlyph *glyph = typeset->glyphs; any_colored && glyph < end; glyph++) {
        const Rect at = glyph_bounds(glyph);
        if (glyph->image->colored && glyph_is_in(glyph, text))
            picture_blend(picture, &(Picture){at.width, at.height, (void *)glyph->image->data},
                          at.x - part.x, at.y - part.y);
    }
    return picture;
}

Typeset *typeset_shift(const Typeset *typeset, const char *text)
{
    Typeset *const own = g_malloc(sizeof *own + typeset->glyph_count * sizeof *own->glyphs);
    memcpy(own, typeset, sizeof *own);
    own->glyph_count = own->shift_count = 0;
    const DigitShift *shift = typeset_shifts(typeset), *const end = shift + typeset->shift_count;
    int units = 0;
    for (int i = 0; i <= typeset->glyph_count; i++) {
        for (; shift < end && shift->first_glyph == i; shift++)
            units +=
                shift->units[digit_value(text, shift->left_at)][digit_value(text, shift->right_at)];
        if (i == typeset->glyph_count || !glyph_is_in(&typeset->glyphs[i], text))
            continue;
        PlacedGlyph glyph = typeset->glyphs[i];
        glyph.x =
            (int)lround(((double)(glyph.pen + units) / TYPESET_UNITS + own->margin) * own->scale);
        own->glyphs[own->glyph_count++] = glyph;
    }
    const float width = ceilf((float)(own->line_units + units) / TYPESET_UNITS) + 2 * own->margin;
    own->size.width = (int)lroundf(CLAMP(width * own->scale, 1, LIMIT_PICTURE_SIDE));
    return own;
}
