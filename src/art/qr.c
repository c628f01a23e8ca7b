#include "art/qr.h"

#include <qrencode.h>
#include <string.h>

#include "art/painter_private.h"
#include "base/color.h"
#include "base/error.h"

#define QUIET_MODULES 4
#define ECI_UTF8 26

G_DEFINE_AUTOPTR_CLEANUP_FUNC(QRcode, QRcode_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(QRinput, QRinput_free)

/*
 * Middling error correction copes with glare on the glass. Scanners guess the character set unless
 * it is marked, but some tills trip over the mark, so plain ASCII goes without.
 */
static QRcode *encode(const char *string)
{
    if (g_str_is_ascii(string))
        return QRcode_encodeString(string, 0, QR_ECLEVEL_M, QR_MODE_8, true);
    g_autoptr(QRinput) input = QRinput_new2(0, QR_ECLEVEL_M);
    if (QRinput_appendECIheader(input, ECI_UTF8) < 0 ||
        QRinput_append(input, QR_MODE_8, (int)strlen(string), (const unsigned char *)string) < 0)
        return NULL;
    return QRcode_encodeInput(input);
}

static Picture *paint_code(const QRcode *code, Size size, int module)
{
    Picture *picture = picture_new(size.width, size.height);
    const int left = (size.width - code->width * module) / 2;
    const int top = (size.height - code->width * module) / 2;
    picture_fill(picture, picture_bounds(picture), COLOR_WHITE);
    for (int y = 0; y < code->width; y++) {
        for (int x = 0; x < code->width; x++) {
            if (code->data[y * code->width + x] & 1)
                picture_fill(picture, (Rect){left + x * module, top + y * module, module, module},
                             COLOR_BLACK);
        }
    }
    return picture;
}

Picture *qr_paint(const char *string, Extent size, const ArtPainter *painter, GError **error)
{
    Size pixels;
    if (!art_painter_measure(painter, size, &pixels, error)) {
        g_prefix_error(error, "the QR code ");
        return NULL;
    }
    if (!*string)
        return picture_new(pixels.width, pixels.height);

    g_autoptr(QRcode) code = encode(string);
    if (!code) {
        error_set(error, "%zu bytes are too many for a QR code, which holds about 2,300",
                  strlen(string));
        return NULL;
    }
    const int modules = code->width + 2 * QUIET_MODULES;
    const int side = MIN(pixels.width, pixels.height);
    if (side < modules) {
        error_set(error,
                  "this QR code needs at least %d pixels a side, but has %d on this screen; "
                  "give it a larger size or a shorter text",
                  modules, side);
        return NULL;
    }
    return paint_code(code, pixels, side / modules);
}
