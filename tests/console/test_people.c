/* Links, passwords, tills, and the limit on guesses. */
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "rig.h"

#define ZOE "{'name': 'Zoë', 'password': 'crème brûlée'}"

static const char *link_in(const char *text)
{
    assert_contains(text, JOIN_PATH);
    const char *start = strstr(text, JOIN_PATH);
    g_autofree char *path = g_strndup(start, strcspn(start, "\n\""));
    return g_intern_string(path);
}

static bool link_works(const Rig *rig, const char *link)
{
    return strstr(ASK(rig, NULL, "GET", link).headers, "Set-Cookie") != NULL;
}

static Reply sign_in(const Rig *rig, const char *body)
{
    return ASK(rig, NULL, "POST", "/api/sign-in", .body = body);
}

static void the_first_link_works_once_and_only_until_there_is_a_manager(void **state)
{
    Rig *rig = *state;
    const char *first = link_in(rig_output(rig));
    assert_string_equal(reply_part(ASK(rig, NULL, "GET", "/api/session"), "/has_manager"), "false");
    assert_status(sign_in(rig, "{'name': 'manager', 'password': ''}"), 401U);
    rig_restart_console(rig);
    const char *second = link_in(rig_output(rig));

    const Reply joined = ASK(rig, NULL, "GET", second);
    assert_status(joined, 303U);
    assert_contains(joined.headers, "Secure; HttpOnly; SameSite=Lax");
    assert_contains(ASK(rig, NULL, "GET", second).headers, "Location: /?link=used");
    assert_status(ASK(rig, reply_token(joined), "PUT", "/api/account", .body = ZOE), 200U);
    assert_false(link_works(rig, first));

    rig_restart_console(rig);
    assert_null(strstr(rig_output(rig), JOIN_PATH));
    assert_status(ASK(rig, reply_token(joined), "GET", "/api/status"), 200U);
    const Outcome invited = RUN_DIORAMA("console", "invite", "--state", rig->state);
    g_autofree char *origin = g_strdup_printf("https://127.0.0.1:%d/", rig->port);
    assert_contains(invited.out, origin);
    assert_true(link_works(rig, link_in(invited.out)));

    g_autofree char *old =
        people_invite(rig->people, &(Invitation){ROLE_TILL, "Late", .seconds = -1}, NULL);
    assert_null(people_join(rig->people, old, NULL));
}

static void passwords_are_hashed_changed_and_hard_to_guess(void **state)
{
    const Rig *rig = *state;
    assert_status(MANAGE(rig, "PUT", "/api/account", .body = "{'password': 'short'}"), 400U);
    assert_status(MANAGE(rig, "PUT", "/api/account", .body = ZOE), 200U);
    assert_status(ASK(rig, rig_admit(rig, ROLE_MANAGER), "PUT", "/api/account", .body = ZOE), 409U);
    /* As another keyboard might spell them. */
    const char *laptop =
        reply_token(sign_in(rig, "{'name': ' ZOE\\u0308 ', 'password': 'cre\\u0300me brûlée'}"));
    assert_string_equal(reply_part(ASK(rig, laptop, "GET", "/api/session"), "/name"), "Zoë");

    const char *const secrets[] = {"brûlée", laptop, link_in(rig_output(rig)) + strlen(JOIN_PATH)};
    for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++)
        assert_int_equal(
            run_program((const char *[]){"grep", "-r", secrets[i], rig->state, NULL}).status, 1);
    assert_string_equal(run_program((const char *[]){"find", rig->state, "-name", "console.*",
                                                     "-perm", "/77", NULL})
                            .out,
                        "");

    assert_status(MANAGE(rig, "PUT", "/api/account", .body = "{'password': 'a new one'}"), 409U);
    assert_status(MANAGE(rig, "PUT", "/api/account",
                         .body = "{'password': 'a new one', 'old_password': 'crème brûlée'}"),
                  200U);
    assert_status(ASK(rig, laptop, "GET", "/api/session"), 401U);

    /* At once, so that none is tried before an earlier one has been counted. */
    gnutls_session_t guesses[12];
    for (size_t i = 0; i < G_N_ELEMENTS(guesses); i++)
        guesses[i] = rig_connect(rig);
    for (size_t i = 0; i < G_N_ELEMENTS(guesses); i++)
        rig_send(rig, guesses[i], (Ask){NULL, "POST", "/api/sign-in", .body = ZOE});
    int tried = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(guesses); i++) {
        tried += rig_receive(guesses[i]).status != 429;
        rig_hang_up(guesses[i]);
    }
    assert_in_range(tried, 4, 5);
    assert_status(MANAGE(rig, "GET", "/api/status"), 200U);
}

static void a_till_joins_by_its_qr_code_and_is_revoked(void **state)
{
    const Rig *rig = *state;
    assert_status(MANAGE(rig, "PUT", "/api/account", .body = ZOE), 200U);
    assert_status(MANAGE(rig, "POST", "/api/invitations", .body = "{'role': 'owner'}"), 400U);
    const Reply invitation =
        MANAGE(rig, "POST", "/api/invitations", .body = "{'role': 'till', 'name': 'Door; --'}");
    gsize size;
    g_autofree guchar *bytes =
        g_base64_decode(strchr(reply_part(invitation, "/qr"), ',') + 1, &size);
    g_autofree char *svg = g_strndup((const char *)bytes, size);
    scratch_write("qr.svg", svg);
    const char *show = scratch_write(
        "qr.conf", "stage = { size = (400, 400); }; scenes = { a = { layers = ({ sprite = "
                   "{ file = \"qr.svg\"; size = (400, 400); }; }); }; };");
    assert_int_equal(RUN_DIORAMA("render", show, "-o", scratch_path("qr.png")).status, 0);
    const char *scanned =
        run_program((const char *[]){"zbarimg", "--nodbus", scratch_path("qr.png"), NULL}).out;
    assert_contains(scanned, reply_part(invitation, "/link"));

    const char *till = reply_token(ASK(rig, NULL, "GET", link_in(scanned)));
    const Reply session = ASK(rig, till, "GET", "/api/session");
    assert_string_equal(reply_part(session, "/role"), "till");
    assert_contains(MANAGE(rig, "GET", "/api/people").body, "Door; --");
    g_autofree char *path = g_strconcat("/api/people/", reply_part(session, "/id"), NULL);
    assert_status(MANAGE(rig, "DELETE", path), 200U);
    assert_status(ASK(rig, till, "POST", "/api/codes/redeem"), 401U);
    assert_status(MANAGE(rig, "DELETE", "/api/people/1"), 409U);

    /* A manager who is removed cannot come back by a link that they made earlier. */
    const char *other = rig_admit(rig, ROLE_MANAGER);
    const Reply spare = ASK(rig, other, "POST", "/api/invitations", .body = "{'role': 'manager'}");
    assert_true(people_remove(rig->people, people_identify(rig->people, other).id, NULL));
    assert_false(link_works(rig, link_in(spare.body)));
}

static void a_new_kiosk_shows_its_link_until_it_is_used(void **state)
{
    const Rig *rig = *state;
    kiosk_write(rig->kiosk, "stage = { size = (800, 480); }; scenes = { shop = {}; };");
    kiosk_stop(rig->kiosk, SIGTERM);
    kiosk_start(rig->kiosk, NULL);
    const char *argv[] = {diorama_path(), "console",  "invite",           "--screen", "--state",
                          rig->state,     "--socket", rig->kiosk->socket, NULL};
    GPid pid;
    assert_true(g_spawn_async(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                              &pid, NULL));
    kiosk_await(rig->kiosk, "/state", "inviting");
    assert_int_equal(CTL(rig->kiosk, "screenshot", scratch_path("link.png")).status, 0);
    const Outcome scanned =
        run_program((const char *[]){"zbarimg", "--nodbus", scratch_path("link.png"), NULL});
    const char *manager = reply_token(ASK(rig, NULL, "GET", link_in(scanned.out)));
    int status;
    waitpid(pid, &status, 0);
    assert_int_equal(status, 0);
    kiosk_await(rig->kiosk, "/state", "playing");

    assert_status(ASK(rig, manager, "PUT", "/api/account", .body = ZOE), 200U);
    assert_contains(run_program(argv).out, "nothing is shown");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_first_link_works_once_and_only_until_there_is_a_manager),
        RIG_TEST(passwords_are_hashed_changed_and_hard_to_guess),
        RIG_TEST(a_till_joins_by_its_qr_code_and_is_revoked),
        RIG_TEST(a_new_kiosk_shows_its_link_until_it_is_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
