#include "console/route.h"

#include <string.h>

extern const RouteGroup now_routes;
extern const RouteGroup prize_routes;
extern const RouteGroup scan_routes;
extern const RouteGroup settings_routes;
extern const RouteGroup show_routes;
extern const RouteGroup people_routes;
extern const RouteGroup page_routes;

const RouteGroup *const route_groups[] = {
    &now_routes,  &prize_routes,  &scan_routes, &settings_routes,
    &show_routes, &people_routes, &page_routes, /* last, as it takes any path */
    NULL,
};

static bool matches(const char *pattern, const char *path)
{
    if (g_str_has_prefix(pattern, "/api/") != g_str_has_prefix(path, "/api/"))
        return false;
    return g_str_has_suffix(pattern, "*") ? strncmp(pattern, path, strlen(pattern) - 1) == 0
                                          : g_str_equal(pattern, path);
}

const Route *route_find(const char *method, const char *path)
{
    for (const RouteGroup *const *group = route_groups; *group; group++) {
        for (const Route *route = (*group)->routes; route->path; route++) {
            if ((!method || g_str_equal(route->method, method)) && matches(route->path, path))
                return route;
        }
    }
    return NULL;
}
