/* Serves the pages, which are the same for everybody and hold nothing of the kiosk's. */
#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "console/call.h"

static const char *find_type(const char *name)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".webmanifest", "application/manifest+json"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_str_has_suffix(name, types[i][0]))
            return types[i][1];
    }
    return NULL;
}

/* `folder` holds only what packages have put there. */
static void send_from(Call *call, const char *folder)
{
    const char *name = *call->rest ? call->rest : "index.html";
    g_autofree char *path = g_build_filename(folder, name, NULL);
    const char *type = find_type(name);
    const int fd = type && !strstr(name, "..") && g_file_test(path, G_FILE_TEST_IS_REGULAR)
                       ? open(path, O_RDONLY | O_CLOEXEC)
                       : -1;
    if (fd < 0) {
        call_fail(call, SOUP_STATUS_NOT_FOUND, "There is nothing at this address.");
        return;
    }
    call_send_file(call, type, fd);
}

static void send_page(Call *call)
{
    g_autofree char *folder = file_find_data("pages");
    send_from(call, folder);
}

static void send_codemirror(Call *call)
{
    send_from(call, "/usr/share/javascript/codemirror");
}

static const Route routes[] = {
    {"GET", "/codemirror/*", ROLE_STRANGER, .handle = send_codemirror},
    {"GET", "/*", ROLE_STRANGER, .handle = send_page},
    {0},
};

const RouteGroup page_routes = {.routes = routes};
