#include "art/clip.h"

#include <inttypes.h>
#include <string.h>

#include "art/loader_private.h"
#include "base/error.h"
#include "base/limits.h"

#define PALETTE_LETTERS 128

struct ClipContent {
    GArray *cutouts; /* one for each frame, each holding a reference to its source */
    Picture **ahead; /* for each frame, what clip_paint_ahead left, or NULL */
    ArtScale ahead_scale;
};

static Cutout *cutout_at(GArray *cutouts, guint index)
{
    return &g_array_index(cutouts, Cutout, index);
}

static Source *source_from_rows(const ClipSpec *spec, GError **error)
{
    const size_t height = g_strv_length((char **)spec->rows);
    const size_t width = height ? strlen(spec->rows[0]) : 0;
    if (width < 1 || width > LIMIT_PICTURE_SIDE || height > LIMIT_PICTURE_SIDE) {
        error_set(error, "pixels: needs from 1 to %d rows of as many letters", LIMIT_PICTURE_SIDE);
        return NULL;
    }
    g_autoptr(Picture) picture = picture_new(width, height);
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            const char letter = spec->rows[y][x];
            if (letter != '.' && letter != ' ')
                *picture_at(picture, x, y) = pixel_premultiply(spec->palette[(uint8_t)letter]);
        }
    }
    Source *source = source_new_from_picture(picture);
    source->blocky = true;
    return source;
}

static bool too_many_frames(const Source *source, GError **error)
{
    return error_set(error, "%s: gives more than the limit of %d frames", source_name(source),
                     MAX_FRAMES);
}

static bool gather_files(ArtLoader *loader, const char *const *paths, GArray *pictures,
                         GError **error)
{
    for (; *paths; paths++) {
        Source *source = art_loader_source(loader, *paths, error);
        if (!source)
            return false;
        if (pictures->len + source->patches->len > MAX_FRAMES)
            return too_many_frames(source, error);
        for (guint i = 0; i < source->patches->len; i++) {
            const Cutout cutout = cutout_whole(source, i);
            g_array_append_val(pictures, cutout);
        }
    }
    return pictures->len > 0 || error_set(error, "files: names no picture");
}

/* Every picture that the spec names, before `cell` and `frames`. `written` is for the caller. */
static bool gather(ArtLoader *loader, const ClipSpec *spec, GArray *pictures, Source **written,
                   GError **error)
{
    if (spec->source == CLIP_SOURCE_FILES)
        return gather_files(loader, spec->paths, pictures, error);
    if (spec->source == CLIP_SOURCE_ATLAS) {
        const Atlas *atlas = art_loader_atlas(loader, spec->paths[0], error);
        return atlas && atlas_select(atlas, spec->tag, pictures, error);
    }
    *written = spec->source == CLIP_SOURCE_SVG ? source_new_from_svg(spec->svg, error)
                                               : source_from_rows(spec, error);
    if (!*written)
        return false;
    const Cutout cutout = cutout_whole(*written, 0);
    g_array_append_val(pictures, cutout);
    return true;
}

static Cutout cut_cell(Cutout picture, Size cell, int64_t index)
{
    const int columns = picture.size.width / cell.width;
    picture.content.x -= index % columns * cell.width;
    picture.content.y -= index / columns * cell.height;
    picture.size = cell;
    return picture;
}

/* Applies `cell`, then `frames`. A strip too narrow for a whole cell is left over. */
static bool pick_frames(GArray *pictures, const ClipSpec *spec, GArray *frames, GError **error)
{
    const int64_t first = spec->first_frame;
    const int64_t end = spec->frame_count > 0 ? first + spec->frame_count : INT64_MAX;
    int64_t total = 0;
    for (guint i = 0; i < pictures->len; i++) {
        const Cutout *picture = cutout_at(pictures, i);
        const Size size = picture->size;
        const Size cell = spec->cell.width > 0 && spec->cell.height > 0 ? spec->cell : size;
        const int64_t cells = (int64_t)(size.width / cell.width) * (size.height / cell.height);
        if (cells == 0)
            return error_set(error, "%s: is %d×%d pixels, too small for a cell of %d×%d",
                             source_name(picture->source), size.width, size.height, cell.width,
                             cell.height);
        for (int64_t n = MAX(first, total); n < MIN(end, total + cells); n++) {
            if (frames->len == MAX_FRAMES)
                return too_many_frames(picture->source, error);
            const Cutout frame = cut_cell(*picture, cell, n - total);
            g_array_append_val(frames, frame);
        }
        total += cells;
    }
    if (frames->len == 0 || (int)frames->len < spec->frame_count)
        return error_set(error,
                         "%s: has frames 0 to %" PRId64 ", but \"frames\" asks for frame %" PRId64,
                         source_name(cutout_at(pictures, 0)->source), total - 1,
                         first + MAX(spec->frame_count, 1) - 1);
    return true;
}

/* A size that gives only one side keeps the picture's shape. */
static Extent size_on_stage(const Cutout *cutout, Extent wanted)
{
    const Extent natural = {cutout->size.width, cutout->size.height};
    if (wanted.width > 0 && wanted.height > 0)
        return wanted;
    const float scale = fmaxf(wanted.width / natural.width, wanted.height / natural.height) ?: 1;
    return (Extent){natural.width * scale, natural.height * scale};
}

static bool admit(ArtLoader *loader, const Cutout *cutout, Extent size, GError **error)
{
    if (!(size.width <= LIMIT_PICTURE_SIDE && size.height <= LIMIT_PICTURE_SIDE))
        return error_set(error, "%s: would be %.0f×%.0f pixels, and the limit is %d a side",
                         source_name(cutout->source), size.width, size.height, LIMIT_PICTURE_SIDE);
    uint64_t pixels = (uint64_t)ceilf(size.width) * (uint64_t)ceilf(size.height);
    /* An atlas can pad a frame far beyond its picture, and that is decoded before it is scaled. */
    const Size sheet = cutout->source->size;
    if (cutout->size.width > sheet.width || cutout->size.height > sheet.height)
        pixels = MAX(pixels, (uint64_t)cutout->size.width * cutout->size.height);
    return art_loader_charge(loader, cutout->source, pixels, error);
}

static double frame_usec(const Cutout *cutout, float fps)
{
    if (fps <= 0 && cutout->duration_usec > 0)
        return cutout->duration_usec;
    return (double)G_USEC_PER_SEC / (fps > 0 ? CLAMP(fps, 1e-6, 1e6) : CLIP_DEFAULT_FPS);
}

static Clip *clip_new(ArtLoader *loader, const ClipSpec *spec, GArray *cutouts, GError **error)
{
    g_autoptr(Clip) clip = g_atomic_rc_box_new0(Clip);
    clip->frames = g_new(ClipFrame, cutouts->len);
    clip->content = g_new(struct ClipContent, 1);
    *clip->content = (struct ClipContent){.cutouts = g_array_ref(cutouts),
                                          .ahead = g_new0(Picture *, cutouts->len)};
    double end_usec = 0;
    for (guint i = 0; i < cutouts->len; i++) {
        const Cutout *cutout = cutout_at(cutouts, i);
        const Extent size = size_on_stage(cutout, spec->size);
        if (!admit(loader, cutout, size, error))
            return NULL;
        end_usec += frame_usec(cutout, spec->fps);
        clip->frames[clip->frame_count++] = (ClipFrame){size, llround(end_usec)};
        source_ref(cutout->source)->uses++;
    }
    return g_steal_pointer(&clip);
}

/* Equal for two specs exactly when they would give the same clip. */
static char *describe(const ClipSpec *spec)
{
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%d %d %d %d %d %a %a %a", spec->source, spec->cell.width,
                    spec->cell.height, spec->first_frame, spec->frame_count, spec->size.width,
                    spec->size.height, spec->fps);
    const char *const *lines = spec->source == CLIP_SOURCE_PIXELS ? spec->rows : spec->paths;
    for (; lines && *lines; lines++)
        g_string_append_printf(key, " %zu:%s", strlen(*lines), *lines);
    for (int i = 0; spec->source == CLIP_SOURCE_PIXELS && i < PALETTE_LETTERS; i++)
        g_string_append_printf(key, " %x", spec->palette[i]);
    const char *text = spec->source == CLIP_SOURCE_SVG ? spec->svg : spec->tag;
    if (text)
        g_string_append_printf(key, "=%s", text);
    return g_string_free(key, false);
}

Clip *clip_open(ArtLoader *loader, const ClipSpec *spec, GError **error)
{
    g_autofree char *key = describe(spec);
    Clip *clip = g_hash_table_lookup(art_loader_clips(loader), key);
    if (!clip) {
        g_autoptr(Source) written = NULL;
        g_autoptr(GArray) pictures = g_array_new(false, false, sizeof(Cutout));
        g_autoptr(GArray) frames = g_array_new(false, false, sizeof(Cutout));
        if (gather(loader, spec, pictures, &written, error) &&
            pick_frames(pictures, spec, frames, error))
            clip = clip_new(loader, spec, frames, error);
        if (!clip)
            return NULL;
        g_hash_table_insert(art_loader_clips(loader), g_steal_pointer(&key), clip);
    }
    return g_atomic_rc_box_acquire(clip);
}

static void clip_finish(void *data)
{
    Clip *clip = data;
    for (int i = 0; i < clip->frame_count; i++) {
        source_unref(cutout_at(clip->content->cutouts, i)->source);
        picture_free(clip->content->ahead[i]);
    }
    g_free(clip->content->ahead);
    g_array_unref(clip->content->cutouts);
    g_free(clip->content);
    g_free(clip->frames);
}

void clip_free(Clip *clip)
{
    if (clip)
        g_atomic_rc_box_release_full(clip, clip_finish);
}

const char *clip_path(const Clip *clip, int frame)
{
    return cutout_at(clip->content->cutouts, frame)->source->path;
}

Picture *clip_paint(const Clip *clip, int frame, ArtPainter *painter, GError **error)
{
    g_assert(frame >= 0 && frame < clip->frame_count);
    const ArtScale scale = art_painter_scale(painter), earlier = clip->content->ahead_scale;
    Picture *ahead = g_atomic_pointer_exchange(&clip->content->ahead[frame], NULL);
    if (ahead && scale.x == earlier.x && scale.y == earlier.y && scale.smooth == earlier.smooth)
        return ahead;
    picture_free(ahead);
    return cutout_paint(cutout_at(clip->content->cutouts, frame), clip->frames[frame].size, painter,
                        error);
}

const Picture *clip_paint_ahead(const Clip *clip, int frame, ArtPainter *painter, GError **error)
{
    Picture *picture = clip_paint(clip, frame, painter, error);
    clip->content->ahead_scale = art_painter_scale(painter);
    return clip->content->ahead[frame] = picture;
}
