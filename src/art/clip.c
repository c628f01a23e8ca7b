#include "art/clip.h"

#include <inttypes.h>
#include <string.h>

#include "art/loader_private.h"
#include "art/remote.h"
#include "base/error.h"
#include "base/limits.h"

#define PALETTE_LETTERS 128

struct ClipContent {
    GArray *cutouts; /* one for each frame, each holding a reference to its original */
};

static Cutout *cutout_at(GArray *cutouts, guint index)
{
    return &g_array_index(cutouts, Cutout, index);
}

static Original *open_rows(ArtLoader *loader, const ClipSpec *spec, GError **error)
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
    return art_loader_open_pixels(loader, picture);
}

static bool too_many_frames(const Original *original, GError **error)
{
    return error_set(error, "%s: gives more than the limit of %d frames", original_name(original),
                     MAX_CLIP_FRAMES);
}

static bool gather_files(ArtLoader *loader, const char *const *paths, GArray *pictures,
                         GError **error)
{
    for (; *paths; paths++) {
        Original *original = art_loader_file(loader, *paths, error);
        if (!original)
            return false;
        if (pictures->len + original->frame_count > MAX_CLIP_FRAMES)
            return too_many_frames(original, error);
        for (int i = 0; i < original->frame_count; i++) {
            const Cutout cutout = cutout_whole(original, i);
            g_array_append_val(pictures, cutout);
        }
    }
    return pictures->len > 0 || error_set(error, "files: names no picture");
}

/* Every picture that the spec names, before `cell` and `frames`. `written` is for the caller. */
static bool gather(ArtLoader *loader, const ClipSpec *spec, GArray *pictures, Original **written,
                   GError **error)
{
    if (spec->source == CLIP_SOURCE_FILES)
        return gather_files(loader, spec->paths, pictures, error);
    if (spec->source == CLIP_SOURCE_ATLAS) {
        const Atlas *atlas = art_loader_atlas(loader, spec->paths[0], error);
        return atlas && atlas_select(atlas, loader, spec->tag, pictures, error);
    }
    *written = spec->source == CLIP_SOURCE_SVG ? art_loader_open_svg(loader, spec->svg, error)
                                               : open_rows(loader, spec, error);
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
                             original_name(picture->original), size.width, size.height, cell.width,
                             cell.height);
        for (int64_t n = MAX(first, total); n < MIN(end, total + cells); n++) {
            if (frames->len == MAX_CLIP_FRAMES)
                return too_many_frames(picture->original, error);
            Cutout frame = cut_cell(*picture, cell, n - total);
            frame.fit = spec->fit;
            g_array_append_val(frames, frame);
        }
        total += cells;
    }
    if (frames->len == 0 || (int)frames->len < spec->frame_count)
        return error_set(error,
                         "%s: has frames 0 to %" PRId64 ", but \"frames\" asks for frame %" PRId64,
                         original_name(cutout_at(pictures, 0)->original), total - 1,
                         first + MAX(spec->frame_count, 1) - 1);
    return true;
}

static bool admit(ArtLoader *loader, const Cutout *cutout, Extent size, GError **error)
{
    if (!(size.width <= LIMIT_PICTURE_SIDE && size.height <= LIMIT_PICTURE_SIDE))
        return error_set(error, "%s: would be %.0f×%.0f pixels, and the limit is %d a side",
                         original_name(cutout->original), size.width, size.height,
                         LIMIT_PICTURE_SIDE);
    return art_loader_admit(loader, original_name(cutout->original),
                            (double)ceilf(size.width) * ceilf(size.height), error);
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
    *clip->content = (struct ClipContent){.cutouts = g_array_ref(cutouts)};
    double end_usec = 0;
    for (guint i = 0; i < cutouts->len; i++) {
        const Cutout *cutout = cutout_at(cutouts, i);
        const Extent size =
            extent_complete(spec->size, (Extent){cutout->size.width, cutout->size.height});
        if (!admit(loader, cutout, size, error))
            return NULL;
        end_usec += frame_usec(cutout, spec->fps);
        clip->frames[clip->frame_count++] = (ClipFrame){size, llround(end_usec)};
        original_ref(cutout->original)->uses++;
    }
    return g_steal_pointer(&clip);
}

/* Equal for two specs exactly when they would give the same clip. */
static char *describe(const ClipSpec *spec)
{
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%d %d %d %d %d %d %a %a %a", spec->source, spec->fit, spec->cell.width,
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
        g_autoptr(Original) written = NULL;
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

Clip *clip_ref(const Clip *clip)
{
    return g_atomic_rc_box_acquire((Clip *)clip);
}

static void clip_finish(void *data)
{
    Clip *clip = data;
    for (int i = 0; i < clip->frame_count; i++) {
        original_unref(cutout_at(clip->content->cutouts, i)->original);
    }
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
    return cutout_at(clip->content->cutouts, frame)->original->path;
}

const Original *clip_original(const Clip *clip, int frame)
{
    return cutout_at(clip->content->cutouts, frame)->original;
}

Size clip_natural_size(const Clip *clip, int frame)
{
    return cutout_at(clip->content->cutouts, frame)->size;
}

bool clip_is_opaque(const Clip *clip, int frame)
{
    const Cutout *cutout = cutout_at(clip->content->cutouts, frame);
    const Rect whole = {0, 0, cutout->size.width, cutout->size.height};
    const Rect covered = rect_intersect(cutout->content, whole);
    return cutout->original->opaque && cutout->fit != FIT_CONTAIN && covered.width == whole.width &&
           covered.height == whole.height;
}

char *clip_frame_key(const Clip *clip, int frame)
{
    const Cutout *cutout = cutout_at(clip->content->cutouts, frame);
    const Rect content = cutout->content;
    const Extent size = clip->frames[frame].size;
    return g_strdup_printf("%s %d %d %d %d %d %d %d %d %d %d %d %a %a", cutout->original->key,
                           cutout->fit, cutout->original_frame, cutout->size.width,
                           cutout->size.height, content.x, content.y, content.width, content.height,
                           cutout->x, cutout->y, cutout->turned, size.width, size.height);
}

Picture *clip_paint(const Clip *clip, int frame, ArtPainter *painter, GError **error)
{
    g_assert(frame >= 0 && frame < clip->frame_count);
    return remote_cutout_paint(cutout_at(clip->content->cutouts, frame), clip->frames[frame].size,
                               painter, error);
}
