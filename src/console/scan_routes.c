/* Reads a QR code for a till's camera, since Safari and Firefox have no decoder of their own. */
#include <zbar.h>

#include "console/allowance.h"

#define MAX_SIDE 640
#define MAX_PIXELS ((int64_t)MAX_SIDE * MAX_SIDE)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zbar_image_t, zbar_image_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zbar_image_scanner_t, zbar_image_scanner_destroy)

static Allowance pictures = ALLOWANCE(.burst = 30, .refill_usec = G_USEC_PER_SEC / 10);

/* NULL if there is none. For g_free. */
static char *read_qr(const GByteArray *grey, unsigned width)
{
    g_autoptr(zbar_image_scanner_t) scanner = zbar_image_scanner_create();
    zbar_image_scanner_set_config(scanner, ZBAR_NONE, ZBAR_CFG_ENABLE, false);
    zbar_image_scanner_set_config(scanner, ZBAR_QRCODE, ZBAR_CFG_ENABLE, true);
    /* A show may draw it light on dark. */
    zbar_image_scanner_set_config(scanner, ZBAR_NONE, ZBAR_CFG_TEST_INVERTED, true);
    g_autoptr(zbar_image_t) image = zbar_image_create();
    zbar_image_set_format(image, zbar_fourcc('Y', '8', '0', '0'));
    zbar_image_set_size(image, width, grey->len / width);
    zbar_image_set_data(image, grey->data, grey->len, NULL);
    zbar_scan_image(scanner, image);
    const zbar_symbol_t *symbol = zbar_image_first_symbol(image);
    return symbol ? g_utf8_make_valid(zbar_symbol_get_data(symbol), -1) : NULL;
}

static void scan(Call *call)
{
    int64_t width;
    g_autofree char *person = g_strdup_printf("%" G_GINT64_FORMAT, call->person.id);
    if (!allowance_spend(&pictures, person, call) ||
        !call_integer(call, "width", 1, MAX_SIDE, &width))
        return;
    if (call->body->len != width * width) {
        call_fail(call, SOUP_STATUS_BAD_REQUEST, "The picture must be square, a byte a pixel.");
        return;
    }
    g_autofree char *text = read_qr(call->body, (unsigned)width);
    json_object *answer = json_object_new_object();
    json_add_text(answer, "text", text);
    call_answer(call, answer);
}

static const Route routes[] = {
    {"POST", "/api/codes/scan", ROLE_TILL, MAX_PIXELS, scan, BODY_BYTES, .waits = true},
    {0},
};

const RouteGroup scan_routes = {.routes = routes};
