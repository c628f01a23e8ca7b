/* Who gets through to which route, and what is refused on the way. */
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "console/route.h"
#include "rig.h"

/* Written apart from the route table, so that a row with too low a role fails here. */
static Role least_role(const char *path)
{
    if (g_strv_contains((const char *[]){"/*", "/codemirror/*", "/join/*", "/api/sign-in", NULL},
                        path))
        return ROLE_STRANGER;
    return g_str_has_prefix(path, "/api/codes/") || g_str_equal(path, "/api/session") ||
                   g_str_equal(path, "/api/sign-out")
               ? ROLE_TILL
               : ROLE_MANAGER;
}

static Reply try_route(const Rig *rig, const Route *route, const char *token, const char *headers)
{
    g_autofree char *path = g_strdelimit(g_strdup(route->path), "*", 'x');
    return ASK(rig, token, route->method, path, .headers = headers);
}

static void expect(const Route *route, const char *who, Reply reply, bool is_right)
{
    if (!is_right)
        fail_msg("%s %s gave %s %u: %.200s", route->method, route->path, who, reply.status,
                 reply.body);
}

static void for_each_route(Rig *rig, void (*check)(Rig *rig, const Route *route))
{
    int count = 0;
    for (const RouteGroup *const *group = route_groups; *group; group++) {
        for (const Route *route = (*group)->routes; route->path; route++, count++)
            check(rig, route);
    }
    assert_true(count > 25);
}

static void check_roles(Rig *rig, const Route *route)
{
    for (Role role = ROLE_STRANGER; role <= ROLE_MANAGER; role++) {
        const char **token =
            (const char **[]){&(const char *){NULL}, &rig->till, &rig->manager}[role];
        const Reply reply = try_route(rig, route, *token, NULL);
        const bool was_stopped =
            reply.status == 403 || (reply.status == 401 && strstr(reply.body, "has_manager"));
        if (role < least_role(route->path))
            expect(route, role_name(role), reply, reply.status == (role ? 403 : 401));
        else
            expect(route, role_name(role), reply,
                   reply.status && !was_stopped && reply.status != 405 && reply.status != 500);
        assert_contains(reply.headers, "default-src 'none'");
        assert_contains(reply.headers, "nosniff");
        if (g_str_has_prefix(route->path, "/api/"))
            assert_contains(reply.headers, "sandbox");
        if (role && !people_identify(rig->people, *token).id)
            *token = rig_admit(rig, role);
    }
}

static void every_route_is_tried_as_a_stranger_a_till_and_a_manager(void **state)
{
    for_each_route(*state, check_roles);
}

static void check_refusals(Rig *rig, const Route *route)
{
    Reply reply = try_route(rig, route, rig->manager, "Host: shop.example.com\r\n");
    expect(route, "a strange name", reply, reply.status == 421);
    /* No byte of the body is sent, so the answer cannot have waited for it. */
    g_autofree char *length = g_strdup_printf("Content-Length: %" G_GINT64_FORMAT "\r\n",
                                              route->max_body_bytes + (1 << 20));
    reply = try_route(rig, route, rig->manager, length);
    expect(route, "a large body", reply, reply.status == 413);
    if (!g_str_has_prefix(route->path, "/api/"))
        return;
    reply = try_route(rig, route, rig->manager, "Origin: https://shop.example.com\r\n");
    expect(route, "another site", reply, reply.status == 403);
}

static void every_route_refuses_other_sites_and_large_bodies(void **state)
{
    for_each_route(*state, check_refusals);
}

static void hosts_and_origins_are_judged_exactly(void **state)
{
    const Rig *rig = *state;
    static const struct {
        const char *headers;
        unsigned status;
    } cases[] = {
        {"Host: Shop-2.LOCAL\r\nOrigin: https://shop-2.local\r\n", 200},
        {"Host: [::1]:8443\r\nOrigin: https://[::1]:8443\r\n", 200},
        {"Host: localhost:8443\r\nSec-Fetch-Site: same-origin\r\n", 200},
        {"Host: till.example\r\n", 200},
        {"Host: shop.local.example.com\r\n", 421},
        {"Host: 127.0.0.1.example.com\r\n", 421},
        {"Host: example.com?.local\r\n", 421},
        {"Host: shop.local\r\nOrigin: http://shop.local\r\n", 403},
        {"Host: shop.local\r\nOrigin: https://shop.local:8443\r\n", 403},
        {"Origin: null\r\n", 403},
        {"Sec-Fetch-Site: same-site\r\n", 403},
        {"Sec-Fetch-Site: cross-site\r\n", 403},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const unsigned status =
            MANAGE(rig, "GET", "/api/session", .headers = cases[i].headers).status;
        if (status != cases[i].status)
            fail_msg("%sgave %u", cases[i].headers, status);
    }
}

static void odd_requests_get_a_refusal_and_do_no_harm(void **state)
{
    const Rig *rig = *state;
    assert_status(ASK(rig, NULL, "GET", "/api/nothing"), 401U);
    assert_status(ASK(rig, "0123", "GET", "/api/status"), 401U);
    assert_status(ASK(rig, NULL, "GET", "/%61pi/status"), 401U);
    assert_status(MANAGE(rig, "GET", "/api/nothing"), 404U);
    assert_status(MANAGE(rig, "DELETE", "/api/status"), 405U);
    assert_status(ASK(rig, NULL, "GET", "/"), 200U);
    /* Each leads to a real file, of a kind that is served. */
    assert_status(ASK(rig, NULL, "GET", "/%2e%2e%2fdocs/shows.png"), 404U);
    assert_status(ASK(rig, NULL, "GET", "/../docs/shows.png"), 404U);
    assert_int_not_equal(ASK(rig, NULL, "GET", "/index.html%00.js").status, 200);

    const char *const bodies[] = {"[]",
                                  "{",
                                  "null",
                                  "{'percent': 'loud'}",
                                  "{'percent': 1e99}",
                                  "{'percent': 0.5}",
                                  "{'percent': '\xff'}"};
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++)
        assert_status(MANAGE(rig, "PUT", "/api/volume", .body = bodies[i]), 400U);

    g_autofree char *filler = g_strnfill(0x2000, ' ');
    g_autofree char *endless = g_strconcat("2000\r\n", filler, "\r\n", NULL);
    assert_status(MANAGE(rig, "PUT", "/api/volume", .body = endless,
                         .headers = "Transfer-Encoding: chunked\r\n"),
                  413U);
    g_autofree char *long_value = g_strnfill(1 << 20, 'x');
    g_autofree char *long_header = g_strconcat("Filler: ", long_value, "\r\n", NULL);
    assert_int_not_equal(MANAGE(rig, "GET", "/api/session", .headers = long_header).status, 200);

    /* Those who leave in mid-request, and before their answer. */
    const Ask leavers[] = {
        {rig->manager, "POST", "/api/prizes/restore", "half", .headers = "Content-Length: 99\r\n"},
        {rig->manager, "GET", .path = "/api/screen"},
        {rig->manager, "GET", .path = "/api/prizes/backup"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(leavers); i++) {
        gnutls_session_t session = rig_connect(rig);
        rig_send(rig, session, leavers[i]);
        rig_hang_up(session);
    }
    assert_status(MANAGE(rig, "GET", "/api/screen"), 200U);
    g_autofree char *uploads = g_build_filename(rig->state, UPLOADS, NULL);
    await(!*run_program((const char *[]){"ls", uploads, NULL}).out);
}

static void connections_are_limited_and_given_back(void **state)
{
    const Rig *rig = *state;
    /* Silent, and then not TLS, as when a browser is given http:// or distrusts the certificate. */
    for (int round = 0; round < 2; round++) {
        int fds[70];
        for (size_t i = 0; i < G_N_ELEMENTS(fds); i++)
            fds[i] = rig_open_socket(rig);
        assert_int_equal(read(fds[G_N_ELEMENTS(fds) - 1], &(char){0}, 1), 0);
        for (size_t i = 0; i < G_N_ELEMENTS(fds); i++) {
            if (round)
                send(fds[i], "GET / HTTP/1.1\r\n\r\n", 18, MSG_NOSIGNAL);
            shutdown(fds[i], SHUT_WR);
        }
        g_autofree char *folder = g_strdup_printf("/proc/%d/fd", rig->pid);
        await(close(rig_open_socket(rig)) == 0 &&
              strlen(run_program((const char *[]){"ls", folder, NULL}).out) < 60);
        for (size_t i = 0; i < G_N_ELEMENTS(fds); i++)
            close(fds[i]);
    }
    assert_status(MANAGE(rig, "GET", "/api/session"), 200U);
}

static void a_flood_from_a_stranger_is_refused_and_a_till_goes_on(void **state)
{
    const Rig *rig = *state;
    gnutls_session_t session = rig_connect(rig);
    Reply reply = {0};
    for (int i = 0; i < 5000 && reply.status != 429; i++) {
        rig_send(rig, session, (Ask){NULL, "GET", .path = "/api/status"});
        reply = rig_receive(session);
    }
    rig_hang_up(session);
    assert_contains(reply.headers, "Retry-After: ");
    assert_status(ASK(rig, rig->till, "GET", "/api/session"), 200U);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(every_route_is_tried_as_a_stranger_a_till_and_a_manager),
        RIG_TEST(every_route_refuses_other_sites_and_large_bodies),
        RIG_TEST(hosts_and_origins_are_judged_exactly),
        RIG_TEST(odd_requests_get_a_refusal_and_do_no_harm),
        RIG_TEST(connections_are_limited_and_given_back),
        RIG_TEST(a_flood_from_a_stranger_is_refused_and_a_till_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
