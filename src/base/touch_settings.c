#include "base/touch_settings.h"

#include <string.h>

Point calibration_apply(Calibration calibration, Point point)
{
    const float *m = calibration.m;
    return (Point){m[0] * point.x + m[1] * point.y + m[2], m[3] * point.x + m[4] * point.y + m[5]};
}

bool calibration_parse(const char *text, Calibration *calibration)
{
    if (!text)
        return false;
    Calibration parsed;
    for (size_t i = 0; i < G_N_ELEMENTS(parsed.m); i++) {
        char *end;
        const double number = g_ascii_strtod(text, &end);
        if (end == text || !(fabs(number) <= CALIBRATION_LARGEST))
            return false;
        parsed.m[i] = (float)number;
        text = end + strspn(end, ", \t");
    }
    if (*text)
        return false;
    *calibration = parsed;
    return true;
}

char *calibration_format(Calibration calibration, const char *separator)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(calibration.m); i++)
        g_string_append_printf(text, "%s%.5f", i ? separator : "", calibration.m[i]);
    return g_string_free(text, false);
}
