/* The Now page. */
#include <string.h>

#include "console/advice.h"
#include "console/daemon_link.h"
#include "console/screen.h"
#include "daemon/volume.h"

static json_object *ask_scenes(Call *call)
{
    g_autoptr(json_object) answer = daemon_ask(call, "scenes");
    g_auto(GStrv) names = g_strsplit(json_text_of(answer, "message"), "\n", -1);
    json_object *list = json_object_new_array();
    for (char **name = names; *name; name++)
        json_object_array_add(list, json_object_new_string(*name));
    return list;
}

/* A daemon that is not there is news to report, and no failure. */
static void get_status(Call *call)
{
    g_autoptr(json_object) answer = daemon_ask(call, "status");
    g_autoptr(json_object) stock = answer ? daemon_ask(call, "prizes {\"do\": \"list\"}") : NULL;
    json_object *status = json_object_get(json_object_object_get(answer, "status"));
    if (!status) {
        status = json_object_new_object();
        json_add_text(status, "state", "stopped");
    }
    json_object_object_add(status, "scenes", answer ? ask_scenes(call) : json_object_new_array());
    json_object_object_add(status, "problems",
                           advice_list(status, json_object_object_get(stock, "prizes")));
    call_answer(call, status);
}

static void go_to_scene(Call *call)
{
    const char *name = call_text(call, "name");
    g_autofree char *request = g_strconcat("send scene ", name, NULL);
    /* More than a name would be more than this one action. */
    if (*name && !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-*")])
        daemon_relay(call, request);
    else
        call_fail(call, SOUP_STATUS_BAD_REQUEST, "That is not the name of a scene.");
}

static void tap(Call *call)
{
    int64_t x, y;
    if (!call_integer(call, "x", 0, 1000, &x) || !call_integer(call, "y", 0, 1000, &y))
        return;
    g_autofree char *request =
        g_strdup_printf("tap %d.%d%% %d.%d%%", (int)x / 10, (int)x % 10, (int)y / 10, (int)y % 10);
    daemon_relay(call, request);
}

static void set_volume(Call *call)
{
    int64_t percent;
    if (!call_integer(call, "percent", 0, FULL_VOLUME, &percent))
        return;
    g_autofree char *request = g_strdup_printf("volume %d", (int)percent);
    daemon_relay(call, request);
}

static void reload(Call *call)
{
    daemon_relay(call, "reload");
}

static const Route routes[] = {
    {"GET", "/api/status", ROLE_MANAGER, 0, get_status, .waits = true},
    {"GET", "/api/screen", ROLE_MANAGER, 0, screen_send, .waits = true},
    {"POST", "/api/scene", ROLE_MANAGER, FORM_BYTES, go_to_scene, .waits = true},
    {"POST", "/api/tap", ROLE_MANAGER, FORM_BYTES, tap, .waits = true},
    {"PUT", "/api/volume", ROLE_MANAGER, FORM_BYTES, set_volume, .waits = true},
    {"POST", "/api/reload", ROLE_MANAGER, FORM_BYTES, reload, .waits = true},
    {0},
};

const RouteGroup now_routes = {.routes = routes};
