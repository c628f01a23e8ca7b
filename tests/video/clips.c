#include "clips.h"

#include <string.h>

const char *clip_make(const char *name, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    g_autofree char *arguments = g_strdup_vprintf(format, list);
    va_end(list);
    const char *const path = scratch_path(name);
    g_autofree char *line = g_strdup_printf("ffmpeg -nostdin -v error -y %s '%s'", arguments, path);
    g_auto(GStrv) argv = NULL;
    assert_true(g_shell_parse_argv(line, NULL, &argv, NULL));
    const Outcome outcome = run_program((const char *const *)argv);
    if (outcome.status != 0)
        fail_msg("%s: %s", line, outcome.err);
    return path;
}

Picture *clip_decode(const char *path, const char *filter, int width)
{
    const char *const raw =
        clip_make("frames.raw", "-i '%s' -vf %s -fps_mode passthrough -pix_fmt bgra -f rawvideo",
                  path, filter);
    char *pixels;
    gsize bytes;
    assert_true(g_file_get_contents(raw, &pixels, &bytes, NULL));
    const Picture strip = {width, (int)(bytes / sizeof(uint32_t) / width), (uint32_t *)pixels};
    return g_memdup2(&strip, sizeof strip);
}

double clip_difference(const Picture *picture, const Picture *strip, int index)
{
    assert_int_equal(picture->width, strip->width);
    assert_true((index + 1) * picture->height <= strip->height);
    const uint32_t *const theirs = picture_at(strip, 0, index * picture->height);
    const int count = picture->width * picture->height;
    double sum = 0;
    for (int i = 0; i < count; i++) {
        for (int shift = 0; shift < 24; shift += 8)
            sum += abs((int)(picture->pixels[i] >> shift & 255) - (int)(theirs[i] >> shift & 255));
    }
    return sum / 3 / count;
}

const char *clip_cut(const char *path, const char *name, double share)
{
    g_autofree char *data = NULL;
    gsize bytes;
    assert_true(g_file_get_contents(path, &data, &bytes, NULL));
    assert_true(
        g_file_set_contents(scratch_path(name), data, (gssize)((double)bytes * share), NULL));
    return scratch_path(name);
}

const char *clip_damage(const char *path, const char *name)
{
    g_autofree char *data = NULL;
    gsize bytes;
    assert_true(g_file_get_contents(path, &data, &bytes, NULL));
    memset(data + bytes / 2, 0, bytes / 8);
    assert_true(g_file_set_contents(scratch_path(name), data, (gssize)bytes, NULL));
    return scratch_path(name);
}
