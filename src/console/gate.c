#include "console/gate.h"

#include <string.h>

#include "console/allowance.h"

#define PAGE_POLICY                                                                                \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "        \
    "media-src 'self' blob:; font-src 'self'; connect-src 'self'; manifest-src 'self'; "           \
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
/* Whatever the interface returns, an uploaded SVG too, can run nothing if it is opened. */
#define DATA_POLICY "default-src 'none'; frame-ancestors 'none'; sandbox"

static Allowance strangers = ALLOWANCE(.burst = 600, .refill_usec = G_USEC_PER_SEC / 50);
static Allowance members = ALLOWANCE(.burst = 3000, .refill_usec = G_USEC_PER_SEC / 500);

static const char *header(const Call *call, const char *name)
{
    return soup_message_headers_get_list(soup_server_message_get_request_headers(call->message),
                                         name);
}

static void add_safeguards(SoupServerMessage *message, bool is_data)
{
    const char *const rows[][2] = {
        {"Content-Security-Policy", is_data ? DATA_POLICY : PAGE_POLICY},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"Cache-Control", "no-store"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        soup_message_headers_replace(soup_server_message_get_response_headers(message), rows[i][0],
                                     rows[i][1]);
}

/* Any name that a stranger's web site could have, and then point at this kiosk, is refused. */
static bool is_our_name(const Console *console, const char *host)
{
    static const char *const private_domains[] = {".local", ".lan", ".home.arpa", ".internal"};
    g_autoptr(GSocketConnectable) address = g_network_address_parse(host, 0, NULL);
    if (!address || host[strspn(host, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.:[]")])
        return false;
    g_autofree char *name =
        g_ascii_strdown(g_network_address_get_hostname(G_NETWORK_ADDRESS(address)), -1);
    bool ours = g_hostname_is_ip_address(name) || g_str_equal(name, "localhost") ||
                g_ascii_strcasecmp(name, g_get_host_name()) == 0;
    for (size_t i = 0; i < G_N_ELEMENTS(private_domains); i++)
        ours |= g_str_has_suffix(name, private_domains[i]);
    for (char **other = console->names; other && *other; other++)
        ours |= g_ascii_strcasecmp(name, *other) == 0;
    return ours;
}

/* A browser always says so with one of these headers. A script sends neither. */
static bool is_from_another_site(const Call *call)
{
    const char *origin = header(call, "Origin"), *site = header(call, "Sec-Fetch-Site");
    g_autofree char *own = g_strconcat("https://", call->host, NULL);
    return (origin && g_ascii_strcasecmp(origin, own) != 0) ||
           (site && !g_str_equal(site, "same-origin") && !g_str_equal(site, "none"));
}

static void identify(Call *call)
{
    g_autoptr(GHashTable) cookies = soup_header_parse_semi_param_list(header(call, "Cookie") ?: "");
    call->token = g_strdup(g_hash_table_lookup(cookies, SESSION_COOKIE));
    if (call->token)
        call->person = people_identify(call->console->people, call->token);
    GSocketAddress *address = soup_server_message_get_remote_address(call->message);
    call->address =
        g_inet_address_to_string(g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(address)));
}

static void ask_to_sign_in(Call *call)
{
    json_object *answer = json_object_new_object();
    json_add_text(answer, "error", "Please sign in.");
    json_add_flag(answer, "has_manager", people_have_manager(call->console->people));
    call_answer_with(call, SOUP_STATUS_UNAUTHORIZED, answer);
}

static void check_route(Call *call, const char *path, bool is_data)
{
    const Route *route = call->route;
    if (call->person.role == ROLE_STRANGER && (route ? route->role > ROLE_STRANGER : is_data))
        ask_to_sign_in(call);
    else if (!route && route_find(NULL, path))
        call_fail(call, SOUP_STATUS_METHOD_NOT_ALLOWED, "That cannot be done to this address.");
    else if (!route)
        call_fail(call, SOUP_STATUS_NOT_FOUND, "There is nothing at this address.");
    else if (call->person.role < route->role)
        call_fail(call, SOUP_STATUS_FORBIDDEN, "Only a manager can do that.");
    else
        gate_admit_size(call, soup_message_headers_get_content_length(
                                  soup_server_message_get_request_headers(call->message)));
}

bool gate_admit_size(Call *call, int64_t body_bytes)
{
    if (body_bytes <= call->route->max_body_bytes)
        return true;
    g_autofree char *limit = g_format_size(call->route->max_body_bytes);
    call_fail(call, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE, "That is too large: the limit is %s.",
              limit);
    return false;
}

bool gate_admit(Call *call)
{
    GUri *uri = soup_server_message_get_uri(call->message);
    g_autofree char *path = g_uri_unescape_string(g_uri_get_path(uri), NULL) ?: g_strdup("");
    const char *method = soup_server_message_get_method(call->message);
    const bool is_data = g_str_has_prefix(path, "/api/");
    add_safeguards(call->message, is_data);
    identify(call);
    call->host = header(call, "Host") ?: "";
    call->route = route_find(method, path);

    if (!is_our_name(call->console, call->host))
        call_fail(call, SOUP_STATUS_MISDIRECTED_REQUEST,
                  "The console does not answer to that name. Use its .local name or its address.");
    else if (is_data && is_from_another_site(call))
        call_fail(call, SOUP_STATUS_FORBIDDEN, "Another web site may not use the console.");
    else if (allowance_spend(call->person.id ? &members : &strangers, call->address, call))
        check_route(call, path, is_data);
    if (call->status)
        return false;

    call->rest = g_strdup(path + strcspn(call->route->path, "*"));
    call->query = soup_form_decode(g_uri_get_query(uri) ?: "");
    return true;
}
