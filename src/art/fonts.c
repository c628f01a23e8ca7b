#include "art/fonts.h"

#include <fontconfig/fontconfig.h>
#include <pango/pangofc-font.h>
#include <pango/pangofc-fontmap.h>

#include "art/font_copy.h"
#include "art/font_name.h"
#include "base/file.h"
#include "base/nearest.h"
#include "base/random.h"

#define MAX_FONT_BYTES (64 << 20)
/* Each copy holds a descriptor. */
#define MAX_FILES 256
#define MAX_FOLDER_DEPTH 4
/* The package manager replaces these by renaming, which is safe, and some are very large. */
#define PACKAGED_FONTS "/usr/share/fonts/"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FcPattern, FcPatternDestroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FcFontSet, FcFontSetDestroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FcObjectSet, FcObjectSetDestroy)

struct Fonts {
    FcConfig *config; /* NULL, which is the process's default, until a font is added */
    PangoContext *context;
    char *folder;
    GPtrArray *copies;
    GHashTable *versions;     /* the file_version of each file and folder read, by path */
    GHashTable *descriptions; /* by file and font */
};

Fonts *fonts_new(void)
{
    Fonts *fonts = g_new0(Fonts, 1);
    fonts->copies = g_ptr_array_new_with_free_func((GDestroyNotify)font_copy_free);
    fonts->versions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    fonts->descriptions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                (GDestroyNotify)pango_font_description_free);
    return fonts;
}

static void forget(Fonts *fonts)
{
    g_clear_object(&fonts->context);
    g_clear_pointer(&fonts->config, FcConfigDestroy);
    g_clear_pointer(&fonts->folder, g_free);
    g_ptr_array_set_size(fonts->copies, 0);
    g_hash_table_remove_all(fonts->versions);
    g_hash_table_remove_all(fonts->descriptions);
}

void fonts_free(Fonts *fonts)
{
    if (!fonts)
        return;
    forget(fonts);
    g_ptr_array_unref(fonts->copies);
    g_hash_table_unref(fonts->versions);
    g_hash_table_unref(fonts->descriptions);
    g_free(fonts);
}

static const char *string_of(const FcPattern *face, const char *property)
{
    FcChar8 *string;
    return FcPatternGetString(face, property, 0, &string) == FcResultMatch ? (char *)string : "";
}

static void drop_installed_twins(FcConfig *config, const FcPattern *face)
{
    FcFontSet *installed = FcConfigGetFonts(config, FcSetSystem);
    const char *family = string_of(face, FC_FAMILY), *style = string_of(face, FC_STYLE);
    int kept = 0;
    for (int i = 0; installed && i < installed->nfont; i++) {
        FcPattern *other = installed->fonts[i];
        if (g_str_equal(string_of(other, FC_FAMILY), family) &&
            g_str_equal(string_of(other, FC_STYLE), style))
            FcPatternDestroy(other);
        else
            installed->fonts[kept++] = other;
    }
    if (installed)
        installed->nfont = kept;
}

static void add_family(FcPattern *face, const char *family)
{
    if (*family)
        FcPatternAddString(face, FC_FAMILY, (const FcChar8 *)family);
}

bool fonts_add(Fonts *fonts, GBytes *bytes, const char *family, int weight, bool italic)
{
    FontCopy *copy = fonts->copies->len < MAX_FILES ? font_copy_new(bytes) : NULL;
    if (!copy)
        return false;
    g_ptr_array_add(fonts->copies, copy);
    g_clear_object(&fonts->context);
    fonts->config = fonts->config ?: FcInitLoadConfigAndFonts();
    const FcFontSet *own = FcConfigGetFonts(fonts->config, FcSetApplication);
    const int first = own ? own->nfont : 0;
    FcConfigAppFontAddFile(fonts->config, (const FcChar8 *)copy->path);
    own = FcConfigGetFonts(fonts->config, FcSetApplication);
    for (int i = first; own && i < own->nfont; i++) {
        FcPattern *face = own->fonts[i];
        drop_installed_twins(fonts->config, face);
        add_family(face, family);
        /* Illustrator names fonts so. */
        add_family(face, string_of(face, FC_POSTSCRIPT_NAME));
        if (weight && own->nfont == first + 1) {
            FcPatternDel(face, FC_WEIGHT);
            FcPatternAddDouble(face, FC_WEIGHT, FcWeightFromOpenTypeDouble(weight));
        }
        if (italic) {
            FcPatternDel(face, FC_SLANT);
            FcPatternAddInteger(face, FC_SLANT, FC_SLANT_ITALIC);
        }
    }
    return own && own->nfont > first;
}

/* False if it has been read before. */
static bool remember(Fonts *fonts, const char *path)
{
    return !g_hash_table_contains(fonts->versions, path) &&
           g_hash_table_insert(fonts->versions, g_strdup(path),
                               g_memdup2(&(uint64_t){file_version(path)}, sizeof(uint64_t)));
}

/* A family that only this file has. */
static char *family_of_file(const char *path)
{
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, canonical, -1);
}

static void add_file(Fonts *fonts, const char *written)
{
    g_autofree char *path = g_canonicalize_filename(written, NULL);
    g_autoptr(GBytes) bytes = remember(fonts, path) ? file_read(path, MAX_FONT_BYTES, NULL) : NULL;
    g_autofree char *family = family_of_file(path);
    if (bytes)
        fonts_add(fonts, bytes, family, 0, false);
}

static void add_folder(Fonts *fonts, const char *folder, int depth)
{
    remember(fonts, folder);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name;
         dir && g_hash_table_size(fonts->versions) < MAX_FILES && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name != '.' && font_name_path_length(name) == strlen(name))
            add_file(fonts, path);
        else if (*name != '.' && depth < MAX_FOLDER_DEPTH && g_file_test(path, G_FILE_TEST_IS_DIR))
            add_folder(fonts, path, depth + 1);
    }
}

static gboolean has_changed(void *path, void *version, G_GNUC_UNUSED void *data)
{
    return file_version(path) != *(uint64_t *)version;
}

void fonts_use_folder(Fonts *fonts, const char *folder)
{
    if ((folder && g_strcmp0(folder, fonts->folder) != 0) ||
        g_hash_table_find(fonts->versions, has_changed, NULL))
        forget(fonts);
    if (folder && !fonts->folder) {
        fonts->folder = g_strdup(folder);
        add_folder(fonts, folder, 0);
    }
}

void fonts_list_files(const Fonts *fonts, GPtrArray *paths)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, fonts->versions);
    for (void *path; g_hash_table_iter_next(&iter, &path, NULL);)
        g_ptr_array_add(paths, g_strdup(path));
}

/* With NULL, of every family. */
static FcFontSet *list_faces(const Fonts *fonts, const char *family)
{
    g_autoptr(FcPattern) wanted = FcPatternCreate();
    g_autoptr(FcObjectSet) properties = FcObjectSetBuild(FC_FAMILY, FC_FILE, NULL);
    add_family(wanted, family ?: "");
    return FcFontList(fonts->config, wanted, properties);
}

static bool is_present(const Fonts *fonts, const char *family)
{
    g_autoptr(FcFontSet) faces = list_faces(fonts, family);
    return *family && faces && faces->nfont > 0;
}

bool fonts_have_family(Fonts *fonts, const char *family)
{
    static const char *const generic[] = {"sans",      "sans-serif", "sans serif", "serif",
                                          "mono",      "monospace",  "cursive",    "fantasy",
                                          "system-ui", "emoji",      "math",       NULL};
    g_autofree char *lower = g_ascii_strdown(family, -1);
    if (g_strv_contains(generic, lower) || is_present(fonts, family))
        return true;
    g_autoptr(FcPattern) wanted = FcPatternCreate();
    add_family(wanted, family);
    FcConfigSubstitute(fonts->config, wanted, FcMatchPattern);
    FcValue name;
    FcValueBinding binding;
    for (int i = 0; FcPatternGetWithBinding(wanted, FC_FAMILY, i, &name, &binding) == FcResultMatch;
         i++) {
        if (binding != FcValueBindingWeak && is_present(fonts, (const char *)name.u.s))
            return true;
    }
    return false;
}

static void copy_installed(Fonts *fonts, const char *family)
{
    g_autoptr(FcFontSet) faces = *family ? list_faces(fonts, family) : NULL;
    for (int i = 0; faces && i < faces->nfont; i++) {
        const char *path = string_of(faces->fonts[i], FC_FILE);
        if (!g_str_has_prefix(path, "/proc/") &&
            (!g_str_has_prefix(path, PACKAGED_FONTS) || strcasestr(path, ".woff")))
            add_file(fonts, path);
    }
}

/* Pango takes any last word that could be a style for one, as in "Archivo Black". */
static PangoFontDescription *parse(Fonts *fonts, const char *font)
{
    PangoFontDescription *description = pango_font_description_from_string(font);
    const size_t shortest = strlen(pango_font_description_get_family(description) ?: "");
    for (size_t end = strlen(font); end > shortest && !strchr(font, ','); end--) {
        g_autofree char *family = g_strndup(font, end);
        if ((font[end] && font[end] != ' ') || !is_present(fonts, family))
            continue;
        g_autofree char *closed = g_strconcat(family, ",", font + end, NULL);
        pango_font_description_free(description);
        return pango_font_description_from_string(closed);
    }
    return description;
}

static char **families_of(const PangoFontDescription *description)
{
    char **families = g_strsplit(pango_font_description_get_family(description), ",", -1);
    for (char **family = families; *family; family++)
        g_strstrip(*family);
    return families;
}

PangoFontDescription *fonts_describe(Fonts *fonts, const char *font, const char *file)
{
    g_autofree char *key = g_strconcat(file ?: "", "\n", font, NULL);
    PangoFontDescription *description = g_hash_table_lookup(fonts->descriptions, key);
    if (description)
        return pango_font_description_copy(description);
    description = parse(fonts, font);
    if (file) {
        g_autofree char *family = family_of_file(file);
        add_file(fonts, file);
        pango_font_description_set_family(description, family);
    } else if (!pango_font_description_get_family(description)) {
        pango_font_description_set_family(description, "Sans");
    }
    g_auto(GStrv) families = families_of(description);
    for (char **family = families; *family; family++)
        copy_installed(fonts, *family);
    g_hash_table_insert(fonts->descriptions, g_steal_pointer(&key), description);
    return pango_font_description_copy(description);
}

static char *describe_missing(Fonts *fonts, const char *family)
{
    g_autoptr(FcFontSet) faces = list_faces(fonts, NULL);
    Nearest nearest = {.typed = family};
    for (int i = 0; faces && i < faces->nfont; i++)
        nearest_offer(&nearest, string_of(faces->fonts[i], FC_FAMILY));
    g_autofree char *guess =
        nearest.best ? g_strdup_printf(" (did you mean \"%s\"?)", nearest.best) : NULL;
    return g_strdup_printf("the font \"%s\" is missing%s; put its file in a folder called fonts "
                           "beside the show, or use Sans, Serif or Monospace",
                           family, guess ?: "");
}

char *fonts_find_flaw(Fonts *fonts, const char *font, const char *file)
{
    if (!FcConfigUptoDate(fonts->config)) { /* A font has been installed or removed. */
        g_autofree char *folder = g_strdup(fonts->folder);
        forget(fonts);
        fonts->config = FcInitLoadConfigAndFonts();
        fonts_use_folder(fonts, folder);
    }
    g_autoptr(PangoFontDescription) description = fonts_describe(fonts, font, file);
    g_auto(GStrv) families = families_of(description);
    for (char **family = families; *family; family++) {
        if (fonts_have_family(fonts, *family))
            return NULL;
    }
    if (file)
        return g_strdup_printf("the font %s is missing, or is not a whole TrueType, OpenType or "
                               "WOFF font of up to %d MB; "
                               "copy it there again",
                               file, MAX_FONT_BYTES >> 20);
    return describe_missing(fonts, families[0] ?: "");
}

PangoContext *fonts_context(Fonts *fonts)
{
    if (fonts->context)
        return fonts->context;
    /* The default font map belongs to one thread, and painters move between threads. */
    g_autoptr(PangoFontMap) map = pango_cairo_font_map_new();
    if (fonts->config)
        pango_fc_font_map_set_config(PANGO_FC_FONT_MAP(map), fonts->config);
    fonts->context = pango_font_map_create_context(map);
    pango_cairo_context_set_resolution(fonts->context, 72);
    /* With any other direction, "left" would mean right for Arabic and Hebrew. */
    pango_context_set_base_dir(fonts->context, PANGO_DIRECTION_NEUTRAL);

    /* Nothing is fitted to the pixel grid, so a text has one size and shape on every screen. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(fonts->context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(fonts->context, false);
    return fonts->context;
}

uint64_t fonts_identify(PangoFont *font)
{
    const GQuark quark = g_quark_from_static_string("diorama-identity");
    const uint64_t *const known = g_object_get_qdata(G_OBJECT(font), quark);
    if (known)
        return *known;
    /* The pattern has the file, the size and any made-up slant; the header has its checksum. */
    g_autofree char *pattern =
        (char *)FcNameUnparse(pango_fc_font_get_pattern(PANGO_FC_FONT(font)));
    hb_blob_t *const header = hb_face_reference_table(
        hb_font_get_face(pango_font_get_hb_font(font)), HB_TAG('h', 'e', 'a', 'd'));
    unsigned length;
    const char *const bytes = hb_blob_get_data(header, &length);
    uint64_t identity = 0;
    for (const char *at = pattern; at && *at; at++)
        identity = random_next(&(Random){identity + (uint8_t)*at});
    for (unsigned i = 0; i < length; i++)
        identity = random_next(&(Random){identity + (uint8_t)bytes[i]});
    hb_blob_destroy(header);
    g_object_set_qdata_full(G_OBJECT(font), quark, g_memdup2(&identity, sizeof identity), g_free);
    return identity;
}
