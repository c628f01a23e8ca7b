/* Signing in and out, one-time links, and the list of people. */
#include <qrencode.h>
#include <string.h>

#include "base/log.h"
#include "base/strings.h"
#include "console/allowance.h"
#include "console/gate.h"
#include "console/password.h"

#define MIN_PASSWORD_LETTERS 8
#define MAX_PASSWORD_LETTERS 100
#define INVITATION_SECONDS 900
/* The longest that browsers keep a cookie. Each visit renews it. */
#define COOKIE_SECONDS (400 * 24 * 3600)
#define QUIET_ZONE 4

/* A name has the larger allowance, so that one address cannot lock its owner out. */
static Allowance guesses_by_address = ALLOWANCE(.burst = 5, .refill_usec = 60LL * G_USEC_PER_SEC);
static Allowance guesses_by_name = ALLOWANCE(.burst = 20, .refill_usec = 20LL * G_USEC_PER_SEC);

/* NULL takes it away. */
static void set_cookie(Call *call, const char *token)
{
    g_autofree char *cookie =
        g_strdup_printf(SESSION_COOKIE "=%s; Path=/; Max-Age=%d; Secure; HttpOnly; SameSite=Lax",
                        token ?: "", token ? COOKIE_SECONDS : 0);
    soup_message_headers_replace(call->headers, "Set-Cookie", cookie);
}

static void send_session(Call *call, const char *token)
{
    const Person person = people_identify(call->console->people, token);
    json_object *answer = json_object_new_object();
    json_add_integer(answer, "id", person.id);
    json_add_text(answer, "role", role_name(person.role));
    json_add_text(answer, "name", person.name);
    json_add_flag(answer, "has_password", person.has_password);
    json_add_text(answer, "kiosk", g_get_host_name());
    set_cookie(call, token);
    call_answer(call, answer);
}

static void get_session(Call *call)
{
    send_session(call, call->token);
}

static void join(Call *call)
{
    g_autofree char *token = people_invitation_stands(call->console->people, call->rest)
                                 ? people_join(call->console->people, call->rest, NULL)
                                 : NULL;
    if (token) {
        log_info("%s joined by a link", call->address);
        set_cookie(call, token);
    }
    call->status = SOUP_STATUS_SEE_OTHER;
    soup_message_headers_replace(call->headers, "Location",
                                 token || call->person.id ? "/" : "/?link=used");
}

/* Returns whose it is. On 0 it has failed the call, with `status` if the guess was wrong. */
static int64_t try_password(Call *call, const char *name, const char *password, unsigned status)
{
    g_autofree char *key = string_fold(name);
    if (!allowance_spend(&guesses_by_address, call->address, call) ||
        !allowance_spend(&guesses_by_name, key, call))
        return 0;
    int64_t id = 0;
    g_autofree char *hash = people_find_password(call->console->people, name, &id);
    if (!password_matches(password, hash)) {
        log_warning("a wrong password came from %s", call->address);
        call_fail(call, status, "That name and password do not match.");
        return 0;
    }
    allowance_refund(&guesses_by_address, call->address);
    allowance_refund(&guesses_by_name, key);
    return id;
}

static void sign_in(Call *call)
{
    const int64_t id = try_password(call, call_text(call, "name"), call_text(call, "password"),
                                    SOUP_STATUS_UNAUTHORIZED);
    g_autoptr(GError) error = NULL;
    g_autofree char *token = id ? people_sign_in(call->console->people, id, &error) : NULL;
    if (token)
        send_session(call, token);
    else if (error)
        call_fail(call, SOUP_STATUS_INTERNAL_SERVER_ERROR, "%s", error->message);
}

static void sign_out(Call *call)
{
    g_autoptr(GError) error = NULL;
    if (!people_sign_out(call->console->people, call->token, &error)) {
        call_fail(call, SOUP_STATUS_INTERNAL_SERVER_ERROR, "%s", error->message);
        return;
    }
    set_cookie(call, NULL);
    call_answer(call, NULL);
}

/* On NULL it has failed the call. */
static char *take_name(Call *call, const char *otherwise)
{
    g_autofree char *typed = g_strstrip(g_strdup(call_text(call, "name")));
    const char *name = *typed ? typed : otherwise;
    if (g_utf8_strlen(name, -1) <= MAX_NAME_LETTERS && !g_regex_match_simple("\\p{Cc}", name, 0, 0))
        return g_strdup(name);
    call_fail(call, SOUP_STATUS_BAD_REQUEST, "A name is one line of up to %d letters.",
              MAX_NAME_LETTERS);
    return NULL;
}

static void set_account(Call *call)
{
    const Person *person = &call->person;
    const char *password = call_text(call, "password");
    const long letters = g_utf8_strlen(password, -1);
    if (letters < MIN_PASSWORD_LETTERS || letters > MAX_PASSWORD_LETTERS) {
        call_fail(call, SOUP_STATUS_BAD_REQUEST, "A password needs %d to %d characters.",
                  MIN_PASSWORD_LETTERS, MAX_PASSWORD_LETTERS);
        return;
    }
    g_autofree char *name = take_name(call, person->name);
    if (!name ||
        (person->has_password &&
         !try_password(call, person->name, call_text(call, "old_password"), SOUP_STATUS_CONFLICT)))
        return;
    g_autofree char *hash = password_hash(password);
    g_autoptr(GError) error = NULL;
    if (!hash)
        call_fail(call, SOUP_STATUS_BAD_REQUEST, "That password cannot be used.");
    else if (people_set_password(call->console->people, person->id, name, hash, call->token,
                                 &error))
        send_session(call, call->token);
    else
        call_fail(call, SOUP_STATUS_CONFLICT, "%s", error->message);
}

static void list_people(Call *call)
{
    json_object *answer = json_object_new_object();
    json_object_object_add(answer, "people", people_list(call->console->people));
    call_answer(call, answer);
}

static void remove_person(Call *call)
{
    gint64 id;
    g_autoptr(GError) error = NULL;
    if (!g_ascii_string_to_signed(call->rest, 10, 1, G_MAXINT64, &id, NULL))
        call_fail(call, SOUP_STATUS_NOT_FOUND, "There is no such person.");
    else if (!people_remove(call->console->people, id, &error))
        call_fail(call, SOUP_STATUS_CONFLICT, "%s", error->message);
    else
        list_people(call);
}

/* An SVG, as a data: address. */
static char *draw_qr(const char *text)
{
    QRcode *code = QRcode_encodeString8bit(text, 0, QR_ECLEVEL_M);
    if (!code)
        return NULL;
    const int side = code->width + 2 * QUIET_ZONE;
    g_autoptr(GString) svg = g_string_new(NULL);
    g_string_printf(svg,
                    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' "
                    "shape-rendering='crispEdges'><rect width='%d' height='%d' fill='#fff'/>"
                    "<path d='",
                    side, side, side, side);
    for (int i = 0; i < code->width * code->width; i++) {
        if (code->data[i] & 1)
            g_string_append_printf(svg, "M%d %dh1v1h-1z", QUIET_ZONE + i % code->width,
                                   QUIET_ZONE + i / code->width);
    }
    g_string_append(svg, "'/></svg>");
    QRcode_free(code);
    g_autofree char *encoded = g_base64_encode((const guchar *)svg->str, svg->len);
    return g_strconcat("data:image/svg+xml;base64,", encoded, NULL);
}

static void invite(Call *call)
{
    const char *role = call_text(call, "role");
    const bool is_till = g_str_equal(role, role_name(ROLE_TILL));
    if (!is_till && !g_str_equal(role, role_name(ROLE_MANAGER))) {
        call_fail(call, SOUP_STATUS_BAD_REQUEST, "The role must be \"till\" or \"manager\".");
        return;
    }
    g_autofree char *name = take_name(call, is_till ? "Till" : "Manager");
    if (!name)
        return;
    const Invitation invitation = {is_till ? ROLE_TILL : ROLE_MANAGER, name, call->person.id,
                                   .seconds = INVITATION_SECONDS};
    g_autoptr(GError) error = NULL;
    g_autofree char *token = people_invite(call->console->people, &invitation, &error);
    if (!token) {
        call_fail(call, SOUP_STATUS_INTERNAL_SERVER_ERROR, "%s", error->message);
        return;
    }
    g_autofree char *link = g_strconcat("https://", call->host, JOIN_PATH, token, NULL);
    g_autofree char *qr = draw_qr(link);
    json_object *answer = json_object_new_object();
    json_add_text(answer, "link", link);
    json_add_text(answer, "qr", qr);
    json_add_integer(answer, "seconds", INVITATION_SECONDS);
    call_answer(call, answer);
}

static const Route routes[] = {
    {"GET", JOIN_PATH "*", ROLE_STRANGER, .handle = join},
    {"POST", "/api/sign-in", ROLE_STRANGER, FORM_BYTES, sign_in, .waits = true},
    {"GET", "/api/session", ROLE_TILL, .handle = get_session},
    {"POST", "/api/sign-out", ROLE_TILL, FORM_BYTES, .handle = sign_out},
    {"PUT", "/api/account", ROLE_MANAGER, FORM_BYTES, set_account, .waits = true},
    {"GET", "/api/people", ROLE_MANAGER, .handle = list_people},
    {"DELETE", "/api/people/*", ROLE_MANAGER, FORM_BYTES, .handle = remove_person},
    {"POST", "/api/invitations", ROLE_MANAGER, FORM_BYTES, .handle = invite},
    {0},
};

const RouteGroup people_routes = {.routes = routes};
