#include "input/calibration.h"

#include "base/file.h"
#include "base/touch.h"

#define FILE_NAME "calibration"
#define MAX_FILE_BYTES (1 << 20)
#define KEY "matrix"

/* How far from its target the fit may leave a touch, as a fraction of the panel. */
#define MAX_MISS 0.04F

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
        if (point_distance(at, targets[i]) > MAX_MISS)
            return false;
    }
    *calibration = best;
    return true;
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

/*
 * An I2C panel's name has its bus and a firmware number in it, as in "10-0038 generic ft5x06 (79)".
 * Both change with the kernel, and the number even from one boot to the next.
 */
static char *lasting_part(const char *group)
{
    g_autoptr(GRegex) varying =
        g_regex_new("(?<=^device )[0-9]+-[0-9a-f]{4} | %28[0-9a-f]{2}%29$", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(varying, group, -1, 0, "", 0, NULL);
}

static bool is_same_panel(const char *group, const char *other_group)
{
    g_autofree char *name = lasting_part(group), *other_name = lasting_part(other_group);
    return g_str_equal(name, other_name);
}

bool calibrations_get(GKeyFile *calibrations, const char *device, Calibration *calibration)
{
    g_autofree char *own_group = group_of(device);
    g_autofree char *text = g_key_file_get_value(calibrations, own_group, KEY, NULL);
    gsize count;
    g_auto(GStrv) groups = g_key_file_get_groups(calibrations, &count);
    /* Failing its very name, the newest. */
    while (!text && count--) {
        if (is_same_panel(groups[count], own_group))
            text = g_key_file_get_value(calibrations, groups[count], KEY, NULL);
    }
    return calibration_parse(text, calibration);
}

void calibrations_set(GKeyFile *calibrations, const char *device, Calibration calibration)
{
    g_autofree char *group = group_of(device);
    g_auto(GStrv) groups = g_key_file_get_groups(calibrations, NULL);
    for (char **old = groups; *old; old++) {
        if (is_same_panel(*old, group))
            g_key_file_remove_group(calibrations, *old, NULL);
    }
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
