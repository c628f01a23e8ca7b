#include "art_support.h"

#include <glib/gstdio.h>
#include <stdlib.h>

static const Color letters[128] = {['r'] = ART_RED, ['g'] = ART_GREEN, ['b'] = ART_BLUE};

static const char *keep(char **slot, char *text)
{
    g_free(*slot);
    return *slot = text;
}

static Clip *try_open(ClipSpec spec, GError **error)
{
    g_autoptr(ArtLoader) loader = art_loader_new(ART_BUDGET);
    if (spec.rows) {
        spec.source = CLIP_SOURCE_PIXELS;
        spec.palette = spec.palette ?: letters;
    } else if (spec.svg) {
        spec.source = CLIP_SOURCE_SVG;
    } else if (spec.paths && g_str_has_suffix(spec.paths[0], ".json")) {
        spec.source = CLIP_SOURCE_ATLAS;
    }
    return clip_open(loader, &spec, error);
}

Clip *art_open(ClipSpec spec)
{
    g_autoptr(GError) error = NULL;
    Clip *clip = try_open(spec, &error);
    g_assert_no_error(error);
    return clip;
}

const char *art_refusal(ClipSpec spec)
{
    static char *message;
    g_autoptr(GError) error = NULL;
    g_autoptr(Clip) clip = try_open(spec, &error);
    g_autoptr(ArtPainter) painter = art_painter_new((ArtScale){1, 1, true});
    for (int i = 0; !error && i < clip->frame_count; i++)
        picture_free(clip_paint(clip, i, painter, &error));
    assert_non_null(error);
    return keep(&message, g_strdup(error ? error->message : ""));
}

Picture *art_paint(const Clip *clip, int frame, float scale)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ArtPainter) painter = art_painter_new((ArtScale){scale, scale, true});
    Picture *picture = clip_paint(clip, frame, painter, &error);
    g_assert_no_error(error);
    return picture;
}

const char *art_save(const char *name, const char *const *rows)
{
    g_autoptr(Clip) clip = art_open((ClipSpec){.rows = rows});
    g_autoptr(Picture) picture = art_paint(clip, 0, 1);
    const char *path = scratch_path(name);
    assert_true(picture_save_png(picture, path, NULL));
    return path;
}

const char *art_spell(const Picture *picture)
{
    static char *spelled;
    GString *text = g_string_new(NULL);
    for (int i = 0; i < picture->width * picture->height; i++) {
        char letter = '?';
        for (const char *known = ".rgb"; *known; known++)
            letter = letters[(int)*known] == picture->pixels[i] ? *known : letter;
        g_string_append_printf(text, "%s%c", i && i % picture->width == 0 ? "/" : "", letter);
    }
    return keep(&spelled, g_string_free(text, false));
}

const char *art_spell_clip(ClipSpec spec)
{
    static char *spelled;
    g_autoptr(Clip) clip = art_open(spec);
    GString *text = g_string_new(NULL);
    for (int i = 0; i < clip->frame_count; i++) {
        g_autoptr(Picture) picture = art_paint(clip, i, 1);
        g_string_append_printf(text, "%s%s", i ? " " : "", art_spell(picture));
    }
    return keep(&spelled, g_string_free(text, false));
}

int art_difference(const uint32_t *a, const uint32_t *b, size_t count)
{
    int largest = 0;
    for (size_t i = 0; i < count; i++) {
        for (int shift = 0; a[i] != b[i] && shift < 32; shift += 8)
            largest = MAX(largest, abs((int)(a[i] >> shift & 0xff) - (int)(b[i] >> shift & 0xff)));
    }
    return largest;
}

void art_reference(const char *verb, const char *folder, const char *const *files)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "/usr/bin/python3", source_path("tests/art/reference.py"),
                            verb, folder, NULL);
    for (; files && *files; files++)
        g_strv_builder_add(builder, *files);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_mkdir_with_parents(folder, 0700);
    const Outcome outcome = run_program((const char *const *)argv);
    if (outcome.status != 0)
        fail_msg("%s", outcome.err);
}

void art_try_file(ClipSource source, const char *path, const uint8_t *data, size_t size,
                  const char *const *tags)
{
    g_unlink(path);
    g_file_set_contents_full(path, (const char *)data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    g_autoptr(ArtLoader) loader = art_loader_new(1 << 20);
    g_autoptr(ArtPainter) painter = art_painter_new((ArtScale){0.7f, 1.3f, size % 2});
    do {
        const int side = size % 3 ? 0 : 3;
        const ClipSpec spec = {source, LIST(path), *tags, .cell = {side, side}};
        g_autoptr(GError) error = NULL;
        g_autoptr(Clip) clip = clip_open(loader, &spec, &error);
        g_assert(!clip != !error);
        for (int i = 0; !error && i < MIN(clip->frame_count, 20); i++) {
            g_autoptr(Picture) picture = clip_paint(clip, i, painter, &error);
            g_assert(!picture != !error);
            g_assert(clip->frames[i].end_usec > (i ? clip->frames[i - 1].end_usec : 0));
        }
    } while (*tags++);
}
