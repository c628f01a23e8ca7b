#include "input/calibration.h"

#include <string.h>

#include "base/file.h"

#define FILE_NAME "calibration"
#define MAX_FILE_BYTES (1 << 20)
#define KEY "matrix"

/* How far from its target the fit may leave a touch, as a fraction of the panel. */
#define MAX_MISS 0.04F

bool calibration_from_show(const TouchSettings *settings, Calibration *calibration)
{
    if (settings->calibration_given)
        memcpy(calibration->m, settings->calibration, sizeof calibration->m);
    return settings->calibration_given;
}

Point calibration_apply(Calibration calibration, Point point)
{
    const float *m = calibration.m;
    return (Point){m[0] * point.x + m[1] * point.y + m[2], m[3] * point.x + m[4] * point.y + m[5]};
}

static Point mean_of(const Point *points, int count)
{
    Point mean = {0};
    for (int i = 0; i < count; i++)
        mean = (Point){mean.x + points[i].x / (float)count, mean.y + points[i].y / (float)count};
    return mean;
}

/* Least squares, about the means. A determinant of zero gives a fit that misses everything. */
static Calibration fit(const Point *touched, const Point *targets, int count)
{
    const Point from = mean_of(touched, count), to = mean_of(targets, count);
    float xx = 0, xy = 0, yy = 0, xu = 0, yu = 0, xv = 0, yv = 0;
    for (int i = 0; i < count; i++) {
        const float x = touched[i].x - from.x, y = touched[i].y - from.y;
        const float u = targets[i].x - to.x, v = targets[i].y - to.y;
        xx += x * x;
        xy += x * y;
        yy += y * y;
        xu += x * u;
        yu += y * u;
        xv += x * v;
        yv += y * v;
    }
    const float determinant = xx * yy - xy * xy;
    const float scale = determinant > 1e-8F ? 1 / determinant : 0;
    const float a = (xu * yy - yu * xy) * scale, b = (yu * xx - xu * xy) * scale;
    const float d = (xv * yy - yv * xy) * scale, e = (yv * xx - xv * xy) * scale;
    return (Calibration){
        {a, b, to.x - a * from.x - b * from.y, d, e, to.y - d * from.x - e * from.y}};
}

bool calibration_solve(const Point *touched, const Point *targets, int count,
                       Calibration *calibration)
{
    const Calibration best = fit(touched, targets, count);
    for (int i = 0; i < count; i++) {
        const Point at = calibration_apply(best, touched[i]);
        if (hypotf(at.x - targets[i].x, at.y - targets[i].y) > MAX_MISS)
            return false;
    }
    *calibration = best;
    return true;
}

bool calibration_parse(const char *text, Calibration *calibration)
{
    if (!text)
        return false;
    Calibration parsed;
    for (size_t i = 0; i < G_N_ELEMENTS(parsed.m); i++) {
        char *end;
        const double number = g_ascii_strtod(text, &end);
        if (end == text || !(fabs(number) < 1e6))
            return false;
        parsed.m[i] = (float)number;
        text = end;
    }
    if (text[strspn(text, " \t")])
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

GKeyFile *calibrations_load(const char *state_dir)
{
    GKeyFile *calibrations = g_key_file_new();
    g_autofree char *path = g_build_filename(state_dir, FILE_NAME, NULL);
    g_autoptr(GBytes) bytes = file_read(path, MAX_FILE_BYTES, NULL);
    if (bytes && g_bytes_get_size(bytes))
        g_key_file_load_from_bytes(calibrations, bytes, G_KEY_FILE_NONE, NULL);
    return calibrations;
}

/* A device's name may hold anything, and a group's may not. */
static char *group_of(const char *device)
{
    g_autofree char *escaped = g_uri_escape_string(device, " ", true);
    return g_strconcat("device ", escaped, NULL);
}

bool calibrations_get(GKeyFile *calibrations, const char *device, Calibration *calibration)
{
    g_autofree char *group = group_of(device);
    g_autofree char *text = g_key_file_get_value(calibrations, group, KEY, NULL);
    return calibration_parse(text, calibration);
}

void calibrations_set(GKeyFile *calibrations, const char *device, Calibration calibration)
{
    g_autofree char *group = group_of(device);
    g_autofree char *text = calibration_format(calibration, " ");
    g_key_file_set_value(calibrations, group, KEY, text);
}

bool calibrations_store(const char *state_dir, const char *device, Calibration calibration,
                        GError **error)
{
    g_autoptr(GKeyFile) calibrations = calibrations_load(state_dir);
    calibrations_set(calibrations, device, calibration);
    g_autofree char *text = g_key_file_to_data(calibrations, NULL, NULL);
    g_autofree char *path = g_build_filename(state_dir, FILE_NAME, NULL);
    g_mkdir_with_parents(state_dir, 0770);
    return g_file_set_contents_full(
        path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0644, error);
}
