/*
 * A recording describes its device (N: name, P: property bits, B: type and code bits, A: an axis)
 * and then lists events (E: seconds, type, code, value). Codes and bits are hexadecimal.
 */
#include "input/recording.h"

#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/strings.h"
#include "input/decoder.h"

#define MAX_RECORDING_BYTES (64 << 20)
#define MAX_SECONDS 1e11
#define SPACES " \t"

typedef struct {
    const TouchSettings *settings;
    Evdev *evdev;
    unsigned property_bytes, key_bytes; /* read so far; the bits run on from line to line */
    InputDecoder *decoder;              /* from the first event on */
    int64_t first_usec, last_usec;
    GArray *touches;
} Reader;

static char *take_word(char **rest)
{
    return strtok_r(NULL, SPACES, rest);
}

static bool take_number(char **rest, unsigned base, int64_t low, int64_t high, int32_t *number)
{
    const char *word = take_word(rest);
    gint64 value;
    if (!word || !g_ascii_string_to_signed(word, base, low, high, &value, NULL))
        return false;
    *number = (int32_t)value;
    return true;
}

static bool take_value(char **rest, int32_t *value)
{
    return take_number(rest, 10, INT32_MIN, INT32_MAX, value);
}

static bool take_time(char **rest, int64_t *time_usec)
{
    const char *word = take_word(rest);
    char *end = NULL;
    const double seconds = word ? g_ascii_strtod(word, &end) : NAN;
    if (!(seconds >= 0 && seconds < MAX_SECONDS) || *end)
        return false;
    *time_usec = usec_from_seconds(seconds);
    return true;
}

static int enable_key(Evdev *evdev, unsigned code)
{
    return libevdev_enable_event_code(evdev, EV_KEY, code, NULL);
}

static bool read_bits(Reader *reader, char *rest, unsigned *bytes_read,
                      int (*enable)(Evdev *, unsigned), GError **error)
{
    while (rest[strspn(rest, SPACES)]) {
        int32_t byte;
        if (!take_number(&rest, 16, 0, UINT8_MAX, &byte))
            return error_set(error, "expected bytes in hexadecimal, such as \"00 04 00\"");
        for (unsigned bit = 0; bit < 8; bit++)
            if (byte >> bit & 1)
                enable(reader->evdev, *bytes_read * 8 + bit);
        ++*bytes_read;
    }
    return true;
}

static bool read_codes(Reader *reader, char *rest, GError **error)
{
    int32_t type;
    if (!take_number(&rest, 16, 0, UINT8_MAX, &type))
        return error_set(error, "expected \"B: type bytes\", in hexadecimal");
    /* Axes are known from their own lines, and no other type matters. */
    return type != EV_KEY || read_bits(reader, rest, &reader->key_bytes, enable_key, error);
}

static bool read_axis(Reader *reader, char *rest, GError **error)
{
    int32_t code;
    struct input_absinfo axis = {0};
    if (!take_number(&rest, 16, 0, ABS_MAX, &code) || !take_value(&rest, &axis.minimum) ||
        !take_value(&rest, &axis.maximum))
        return error_set(error, "expected \"A: code minimum maximum\", such as \"A: 35 0 799\"");
    /* libevdev would allocate as many slots as the file asks for. */
    if (code == ABS_MT_SLOT)
        axis = (struct input_absinfo){.maximum = CLAMP(axis.maximum, 0, DECODER_MAX_CONTACTS - 1)};
    if (!libevdev_has_event_code(reader->evdev, EV_ABS, code))
        libevdev_enable_event_code(reader->evdev, EV_ABS, code, &axis);
    return true;
}

static void collect(void *touches, const Touch *touch)
{
    g_array_append_vals(touches, touch, 1);
}

static bool start_decoding(Reader *reader, GError **error)
{
    const Protocol protocol = protocol_of(reader->evdev);
    if (!*libevdev_get_name(reader->evdev) && !libevdev_has_event_type(reader->evdev, EV_ABS))
        return error_set(error, "no device is described; a recording made by evemu-record has "
                                "N:, B: and A: lines before its events");
    if (protocol == PROTOCOL_NONE)
        return error_set(error, "the device is not a touch screen: it needs X and Y axes, each "
                                "with a maximum above its minimum, and a way to press");
    if (is_touchpad(reader->evdev) && !is_named_by(reader->evdev, reader->settings->device))
        return error_set(error, "the device is a touchpad, not a touch screen; to use it "
                                "anyway, give its name as touch.device");
    reader->decoder = input_decoder_new(
        reader->evdev, protocol, 0, (InputHandler){.on_touch = collect, .data = reader->touches});
    if (reader->settings->calibration_given)
        input_decoder_set_calibration(reader->decoder, reader->settings->calibration);
    return true;
}

static bool read_event(Reader *reader, char *rest, GError **error)
{
    int64_t time_usec;
    int32_t type, code, value;
    if (!take_time(&rest, &time_usec) || !take_number(&rest, 16, 0, UINT16_MAX, &type) ||
        !take_number(&rest, 16, 0, UINT16_MAX, &code) || !take_value(&rest, &value) ||
        take_word(&rest))
        return error_set(error, "expected \"E: seconds type code value\", such as "
                                "\"E: 0.250000 0003 0035 400\"");
    if (!reader->decoder) {
        if (!start_decoding(reader, error))
            return false;
        reader->first_usec = time_usec;
    }
    /* Old recordings use the wall clock, which can be set back. What follows keeps its pace. */
    if (time_usec - reader->first_usec < reader->last_usec - USEC_PER_SEC)
        reader->first_usec = time_usec - reader->last_usec;
    reader->last_usec = MAX(reader->last_usec, time_usec - reader->first_usec);
    if (reader->last_usec > usec_from_seconds(MAX_SECONDS))
        return error_set(error, "the times add up to thousands of years");
    input_decoder_feed(reader->decoder, (KernelEvent){reader->last_usec, type, code, value});
    return true;
}

static bool read_line(Reader *reader, char *line, GError **error)
{
    line += strspn(line, SPACES);
    if (!*line || *line == '#')
        return true;
    const char kind = line[1] == ':' ? g_ascii_toupper(line[0]) : '?';
    if (!strchr("NIPBALSE", kind))
        return error_set(error, "not a line of an evemu recording, which would start with N:, "
                                "I:, P:, B:, A: or E:");
    char *rest = line + 2;
    if (reader->decoder && kind != 'E')
        return error_set(error, "a device is described after the events; a recording holds one "
                                "device, described first");
    if (kind != 'N')
        rest[strcspn(rest, "#")] = '\0';

    switch (kind) {
    case 'N':
        libevdev_set_name(reader->evdev, g_strstrip(rest));
        return true;
    case 'P':
        return read_bits(reader, rest, &reader->property_bytes, libevdev_enable_property, error);
    case 'B':
        return read_codes(reader, rest, error);
    case 'A':
        return read_axis(reader, rest, error);
    case 'E':
        return read_event(reader, rest, error);
    default: /* its ids, lights and switches */
        return true;
    }
}

/* Lines end in LF, CRLF or CR. `*text` becomes NULL after the last. */
static char *take_line(char **text)
{
    const bool is_crlf = strncmp(*text + strcspn(*text, "\r\n"), "\r\n", 2) == 0;
    char *line = strsep(text, "\r\n");
    if (is_crlf)
        ++*text;
    return line;
}

static bool read_lines(Reader *reader, const char *path, char *text, GError **error)
{
    text = string_skip_mark(text);
    int number = 0;
    while (text) {
        char *line = take_line(&text);
        number++;
        if (!read_line(reader, line, error)) {
            g_prefix_error(error, "%s:%d: ", path, number);
            return false;
        }
    }
    if (!reader->decoder && !start_decoding(reader, error)) {
        g_prefix_error(error, "%s:1: ", path);
        return false;
    }
    touch_filter_advance(input_decoder_filter(reader->decoder), USEC_NEVER);
    return true;
}

GArray *recording_parse(const char *path, const char *text, size_t size,
                        const TouchSettings *settings, GError **error)
{
    if (memchr(text, '\0', size)) {
        error_set(error, "%s:1: is not plain text; save the recording as UTF-8", path);
        return NULL;
    }
    g_autofree char *copy = g_strndup(text, size);
    g_autoptr(Evdev) evdev = libevdev_new();
    g_autoptr(GArray) touches = g_array_new(false, false, sizeof(Touch));
    Reader reader = {.settings = settings, .evdev = evdev, .touches = touches};
    const bool read = read_lines(&reader, path, copy, error);
    input_decoder_free(reader.decoder);
    return read ? g_steal_pointer(&touches) : NULL;
}

GArray *recording_load(const char *path, const TouchSettings *settings, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, MAX_RECORDING_BYTES, error);
    if (!bytes)
        return NULL;
    return recording_parse(path, g_bytes_get_data(bytes, NULL) ?: "", g_bytes_get_size(bytes),
                           settings, error);
}
