#include "show/read_font.h"

#include "art/font_name.h"
#include "art/remote.h"
#include "show/paths.h"
#include "show/values.h"

#define DEFAULT_FONT "Sans"
/* 48 pixels on a stage 1080 high. */
#define FONT_SIZE_PER_STAGE_SIDE (48.0 / 1080)
#define SMALLEST_DEFAULT_FONT_SIZE 8

static Name with_default_size(Loader *loader, const char *font)
{
    const Size stage = loader->show.stage.size;
    const int size = (int)lround(MIN(stage.width, stage.height) * FONT_SIZE_PER_STAGE_SIDE);
    g_autofree char *sized = g_strdup_printf("%s %d", font, MAX(size, SMALLEST_DEFAULT_FONT_SIZE));
    return loader_name(loader, sized);
}

void font_complete(Loader *loader, TextStyle *style)
{
    style->font = style->font ?: with_default_size(loader, DEFAULT_FONT);
    style->font_folder = loader->font_folder;
}

/* A bare name may also be that of a file in the folder of fonts. One that is missing is a flaw. */
static Name find_file(Loader *loader, const Node *node, const char *written)
{
    g_autofree char *path = paths_resolve(node->origin, written);
    g_autofree char *shelved =
        loader->font_folder ? g_build_filename(loader->font_folder, written, NULL) : NULL;
    if (shelved && !g_file_test(path, G_FILE_TEST_EXISTS) &&
        g_file_test(shelved, G_FILE_TEST_EXISTS))
        return paths_note(loader, shelved);
    return paths_note(loader, path);
}

bool read_font(Loader *loader, const Node *node, const Key *key, void *field)
{
    TextStyle *style = field;
    Name font;
    if (!read_string(loader, node, key, &font))
        return false;
    g_autofree char *file = g_strndup(font, font_name_path_length(font));
    font += strlen(file);
    const double size = remote_font_size(font, loader_painter(loader));
    const bool sized = size >= 0;
    if (sized && (size < 1 || size > LIMIT_FONT_SIZE))
        return loader_expected(loader, node,
                               "like \"Sans Bold 64\", with a size from 1 up to the "
                               "limit of %d",
                               LIMIT_FONT_SIZE);
    style->font = sized ? loader_name(loader, font) : with_default_size(loader, font);
    style->font_file = *file ? find_file(loader, node, file) : NULL;
    font_complete(loader, style);

    g_autofree char *seen =
        g_strdup_printf("font %p %p", (void *)style->font, (void *)style->font_file);
    g_autofree char *flaw = loader_first_time(loader, seen)
                                ? remote_text_font_flaw(style, loader_painter(loader))
                                : NULL;
    if (flaw)
        loader_flaw(loader, node->origin, "%s", flaw);
    return true;
}
