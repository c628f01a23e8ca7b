/* diorama new: copies a shipped show, with its art, to a folder of the operator's. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/file.h"
#include "base/nearest.h"
#include "base/strings.h"
#include "cli/command.h"

#define SHOW_FILE "diorama.conf"
#define MAX_TEMPLATE_FILE_BYTES (64 << 20)

/* In order, and ending with NULL. */
static GStrv list_templates(const char *templates)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GDir) dir = g_dir_open(templates, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *show = g_build_filename(templates, name, SHOW_FILE, NULL);
        if (g_file_test(show, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, string_compare);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}

/* Each thing that a copy makes is added to `made`, so that it can be undone. */
static bool make_folder(const char *path, GPtrArray *made, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *parent = g_path_get_dirname(path);
    if (strcmp(parent, path) != 0 && !make_folder(parent, made, error))
        return false;
    if (mkdir(path, 0777) == 0)
        g_ptr_array_add(made, g_strdup(path));
    else if (errno != EEXIST)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    return g_file_test(path, G_FILE_TEST_IS_DIR) ||
           error_set(error, "%s: is a file, where a folder is needed", path);
}

static bool copy_file(const char *from, const char *to, GPtrArray *made, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(from, MAX_TEMPLATE_FILE_BYTES, error);
    if (!bytes)
        return false;
    FILE *file = fopen(to, "wxe");
    if (!file)
        return error_set(error, "%s: %s", to,
                         errno == EEXIST
                             ? "already exists, so nothing was copied; name a new folder"
                             : g_strerror(errno));
    g_ptr_array_add(made, g_strdup(to));
    gsize size;
    const void *data = g_bytes_get_data(bytes, &size);
    const bool written = fwrite(data, 1, size, file) == size;
    return (fclose(file) == 0 && written) || error_set(error, "%s: %s", to, g_strerror(errno));
}

static bool copy_tree(const char *from, const char *to, GPtrArray *made, GError **error)
{
    if (!g_file_test(from, G_FILE_TEST_IS_DIR))
        return copy_file(from, to, made, error);
    g_autoptr(GDir) dir = g_dir_open(from, 0, error);
    if (!dir || !make_folder(to, made, error))
        return false;
    for (const char *name; (name = g_dir_read_name(dir));) {
        g_autofree char *source = g_build_filename(from, name, NULL);
        g_autofree char *target = g_build_filename(to, name, NULL);
        if (!copy_tree(source, target, made, error))
            return false;
    }
    return true;
}

static int copy_template(const char *templates, const char *name, const char *folder)
{
    g_autofree char *source = g_build_filename(templates, name, NULL);
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    if (!copy_tree(source, folder, made, &error)) {
        for (guint i = made->len; i > 0; i--)
            remove(made->pdata[i - 1]);
        return command_fail(error);
    }
    g_autofree char *show = g_build_filename(folder, SHOW_FILE, NULL);
    g_autofree char *quoted = g_shell_quote(show);
    printf("Made %s and its art. To see it:\n  diorama preview %s\n", show, quoted);
    return EXIT_SUCCESS;
}

int command_new(int argc, char **argv)
{
    g_autofree char *templates = file_find_data("templates");
    g_auto(GStrv) names = list_templates(templates);
    g_autofree char *listed = g_strjoinv(", ", names);
    g_autofree char *summary = g_strconcat(
        "Copies a shipped show with its art, ready to edit. Never overwrites a file.\nTemplates: ",
        listed, NULL);
    const Usage usage = {
        .parameters = "TEMPLATE DIR",
        .summary = summary,
        .examples = "  diorama new rain my-show\n",
        .max_arguments = 2,
    };
    if (!command_parse(&usage, &argc, &argv))
        return EXIT_USAGE;
    if (!names[0]) {
        g_autoptr(GError) error = NULL;
        error_set(&error, "%s: holds no templates; install Diorama again", templates);
        return command_fail(error);
    }
    if (argc < 3 || !*argv[2])
        return command_misuse("name a template and a folder; the templates are %s", listed);

    Nearest nearest = {.typed = argv[1]};
    for (char **name = names; *name; name++) {
        if (g_ascii_strcasecmp(*name, argv[1]) == 0)
            return copy_template(templates, *name, argv[2]);
        nearest_offer(&nearest, *name);
    }
    if (nearest.best)
        return command_misuse("there is no template \"%s\"; did you mean \"%s\"? There are %s",
                              argv[1], nearest.best, listed);
    return command_misuse("there is no template \"%s\"; there are %s", argv[1], listed);
}
