/* What the Now, Till, Prizes and Settings pages ask for. */
#include <qrencode.h>
#include <signal.h>
#include <sqlite3.h>
#include <string.h>

#include "console/advice.h"
#include "rig.h"

#define TILLS 20

static const char *code_body(const char *code, const char *more)
{
    g_autofree char *body = g_strdup_printf("{'code': '%s'%s}", code, more);
    return g_intern_string(body);
}

static const char *verdict(const Rig *rig, const char *path, const char *code, const char *more)
{
    return reply_part(ASK(rig, rig->till, "POST", path, .body = code_body(code, more)), "/verdict");
}
#define LOOK_UP(code) verdict(rig, "/api/codes/look-up", code, "")
#define REDEEM(code) verdict(rig, "/api/codes/redeem", code, "")

static void run_sql(const Rig *rig, const char *sql)
{
    g_autofree char *path = g_build_filename(rig->kiosk->state, "diorama.db", NULL);
    sqlite3 *database;
    sqlite3_open(path, &database);
    sqlite3_busy_timeout(database, KIOSK_PATIENCE_SECONDS * 1000);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

static void twenty_tills_redeem_one_code_once(void **state)
{
    const Rig *rig = *state;
    const char *body = code_body(rig_win(rig, "pens"), "");
    gnutls_session_t sessions[TILLS];
    const char *tills[TILLS];
    for (int i = 0; i < TILLS; i++) {
        tills[i] = rig_admit(rig, ROLE_TILL);
        sessions[i] = rig_connect(rig);
    }
    for (int i = 0; i < TILLS; i++)
        rig_send(rig, sessions[i], (Ask){tills[i], "POST", "/api/codes/redeem", .body = body});
    int successes = 0;
    for (int i = 0; i < TILLS; i++) {
        const Reply reply = rig_receive(sessions[i]);
        successes += reply.status == 200;
        assert_string_equal(reply_part(reply, "/verdict"),
                            reply.status == 200 ? "redeemed" : "used");
        rig_hang_up(sessions[i]);
    }
    assert_int_equal(successes, 1);
    assert_string_equal(reply_part(MANAGE(rig, "GET", "/api/prizes"), "/prizes/0/redeemed"), "1");
}

static void each_kind_of_code_has_its_verdict(void **state)
{
    const Rig *rig = *state;
    const char *pen = rig_win(rig, "pens"), *blank = rig_win(rig, "blanks");
    g_autofree char *typed = g_strdelimit(g_ascii_strdown(pen, -1), "-", ' ');
    const Reply found =
        ASK(rig, rig->till, "POST", "/api/codes/look-up", .body = code_body(typed, ""));
    assert_string_equal(reply_part(found, "/verdict"), "good");
    assert_string_equal(reply_part(found, "/label"), "A <b>pen</b>");
    assert_string_equal(REDEEM(pen), "redeemed");
    assert_string_equal(LOOK_UP(pen), "used");
    assert_string_equal(REDEEM(blank), "no_prize");
    assert_string_equal(verdict(rig, "/api/codes/redeem", blank, ", 'as_coupon': true"),
                        "redeemed");
    run_sql(rig, "INSERT INTO wins (code, prize, label, won_at, day, clock_day, returned_at)"
                 " VALUES ('33333-44444', 1, '', 1, 1, 1, 2)");
    assert_string_equal(REDEEM("33333-44444"), "void");
    assert_string_equal(REDEEM("33333-33333"), "unknown");
    assert_string_equal(LOOK_UP("x\\nreload"), "unknown");

    int guesses = 0;
    while (guesses < 100 && g_str_equal(LOOK_UP("33333-33333"), "unknown"))
        guesses++;
    assert_in_range(guesses, 18, 40);
    assert_status(MANAGE(rig, "POST", "/api/codes/look-up", .body = code_body(pen, "")), 200U);
}

static void a_camera_picture_gives_the_text_of_its_qr_code(void **state)
{
    enum {
        SIDE = 128,
        MODULE = 4,
        MARGIN = 20
    };
    const Rig *rig = *state;
    char grey[SIDE * SIDE];
    memset(grey, 200, sizeof grey);
    Ask ask = {rig->till, "POST", "/api/codes/scan?width=128", grey, .body_size = sizeof grey};
    assert_status(rig_ask(rig, ask), 200U);
    assert_string_equal(reply_part(rig_ask(rig, ask), "/text"), "null");

    QRcode *code = QRcode_encodeString8bit("K7M3P-XW94C", 0, QR_ECLEVEL_M);
    for (int y = 0; y < code->width * MODULE; y++) {
        for (int x = 0; x < code->width * MODULE; x++) {
            if (code->data[y / MODULE * code->width + x / MODULE] & 1)
                grey[(MARGIN + y) * SIDE + MARGIN + x] = 40;
        }
    }
    QRcode_free(code);
    assert_string_equal(reply_part(rig_ask(rig, ask), "/text"), "K7M3P-XW94C");
    ask.body_size--;
    assert_status(rig_ask(rig, ask), 400U);
    ask.path = "/api/codes/scan?width=1";
    ask.body_size = 1;
    assert_status(rig_ask(rig, ask), 200U);
}

static int64_t sum_of(Reply plays, const char *list, const char *count)
{
    int64_t sum = 0;
    for (int i = 0; i < 24; i++) {
        g_autofree char *pointer = g_strdup_printf("/%s/%d/%s", list, i, count);
        sum += g_ascii_strtoll(reply_part(plays, pointer), NULL, 10);
    }
    return sum;
}

static void stock_odds_and_plays_follow_the_wins(void **state)
{
    const Rig *rig = *state;
    rig_win(rig, "blanks");
    for (int i = 0; i < 3; i++)
        rig_win(rig, "pens");
    const Reply empty = MANAGE(rig, "GET", "/api/prizes");
    assert_string_equal(reply_part(empty, "/prizes/0/left"), "0");
    assert_string_equal(reply_part(empty, "/prizes/0/chance"), "0.0");
    assert_string_equal(reply_part(empty, "/prizes/2/chance"), "0.75");
    assert_string_equal(reply_part(empty, "/prizes/2/stock"), "null");
    assert_contains(MANAGE(rig, "GET", "/api/status").body, "has run out");

    const char *path = "/api/prizes/restock";
    assert_status(
        MANAGE(rig, "POST", path, .body = "{'pool': 'pens', 'name': 'pen', 'amount': -1}"), 400U);
    assert_status(MANAGE(rig, "POST", path, .body = "{'pool': 'pens', 'name': 'pin', 'amount': 1}"),
                  409U);
    const Reply added =
        MANAGE(rig, "POST", path, .body = "{'pool': 'pens', 'name': 'pen', 'amount': '5.0'}");
    assert_string_equal(reply_part(added, "/left"), "5");
    assert_null(strstr(MANAGE(rig, "GET", "/api/status").body, "has run out"));

    /* More than two batches, ten days back at five o'clock; every other one is a pen. */
    run_sql(rig, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000),"
                 " past(d) AS (SELECT unixepoch('now', 'localtime') / 86400 - 10)"
                 " INSERT INTO wins (code, prize, label, won_at, day, clock_day, hour)"
                 " SELECT 'c' || i, 1 + i % 2, '', 1, d, d, 5 FROM n, past");
    const Reply plays = MANAGE(rig, "GET", "/api/prizes/plays?days=12");
    assert_int_equal(sum_of(plays, "days", "draws"), 5004);
    assert_int_equal(sum_of(plays, "days", "wins"), 2503);
    assert_int_equal(sum_of(plays, "hours", "wins"), 2503);

    const Reply csv = MANAGE(rig, "GET", "/api/prizes/export?table=wins");
    assert_contains(csv.headers, "attachment");
    assert_string_equal(csv.body,
                        RUN_DIORAMA("prizes", "export", "--state", rig->kiosk->state).out);
    g_auto(GStrv) lines = g_strsplit(csv.body, "\r\n", -1);
    assert_int_equal(g_strv_length(lines), 1 + 5004 + 1);
}

static void a_backup_goes_out_and_comes_back(void **state)
{
    const Rig *rig = *state;
    const char *code = rig_win(rig, "pens");
    const Reply backup = MANAGE(rig, "GET", "/api/prizes/backup");
    assert_string_equal(backup.body, "SQLite format 3");
    assert_string_equal(REDEEM(code), "redeemed");

    assert_status(MANAGE(rig, "POST", "/api/prizes/restore", .body = "a letter"), 400U);
    assert_status(MANAGE(rig, "POST", "/api/prizes/restore?force=true", backup.body,
                         .body_size = backup.size / 2),
                  400U);
    const Reply refused =
        MANAGE(rig, "POST", "/api/prizes/restore", backup.body, .body_size = backup.size);
    assert_string_equal(reply_part(refused, "/needs_force"), "true");
    assert_string_equal(LOOK_UP(code), "used");
    assert_status(MANAGE(rig, "POST", "/api/prizes/restore?force=true", backup.body,
                         .body_size = backup.size),
                  200U);
    assert_string_equal(LOOK_UP(code), "good");
    assert_string_equal(LOOK_UP(rig_win(rig, "pens")), "good");
}

static void scenes_volume_and_the_clock_reach_the_daemon(void **state)
{
    const Rig *rig = *state;
    const Reply status = MANAGE(rig, "GET", "/api/status");
    assert_string_equal(reply_part(status, "/scenes/1"), "back");
    assert_status(MANAGE(rig, "POST", "/api/scene", .body = "{'name': 'shop; draw pens'}"), 400U);
    assert_status(MANAGE(rig, "POST", "/api/scene", .body = "{'name': 'attic'}"), 409U);
    assert_status(MANAGE(rig, "POST", "/api/scene", .body = "{'name': 'back'}"), 200U);
    assert_string_equal(kiosk_status(rig->kiosk, "/scene"), "back");
    assert_status(MANAGE(rig, "PUT", "/api/volume", .body = "{'percent': 40}"), 200U);
    assert_status(MANAGE(rig, "POST", "/api/tap", .body = "{'x': 1000, 'y': 0}"), 200U);
    assert_status(MANAGE(rig, "POST", "/api/tap", .body = "{'x': 1001, 'y': 0}"), 400U);
    assert_status(MANAGE(rig, "POST", "/api/calibrate"), 409U);

    /* With no timedated, a clock that is out cannot be set, and so must not be vouched for. */
    const Reply wrong = MANAGE(rig, "PUT", "/api/clock", .body = "{'now': 4000000000}");
    assert_contains(wrong.body, "no time service");

    kiosk_write(rig->kiosk, "scenes = 1;");
    assert_status(MANAGE(rig, "POST", "/api/reload"), 409U);
    assert_contains(MANAGE(rig, "GET", "/api/status").body, "show from before is still playing");
    kiosk_stop(rig->kiosk, SIGTERM);
    assert_string_equal(reply_part(MANAGE(rig, "GET", "/api/status"), "/state"), "stopped");
    assert_status(ASK(rig, rig->till, "POST", "/api/codes/redeem"), 503U);
    kiosk_start(rig->kiosk, NULL);
    const Reply broken = MANAGE(rig, "GET", "/api/status");
    assert_contains(reply_part(broken, "/problems/0/what"), "cannot start");
    assert_null(strstr(broken.body, "still playing"));
    assert_string_equal(reply_part(broken, "/volume"), "40");
}

static void the_screen_is_upright_however_the_panel_is_turned(void **state)
{
    const Rig *rig = *state;
    for (int degrees = 0; degrees < 360; degrees += 90) {
        g_autofree char *show = g_strdup_printf(
            SMALL_STAGE "display = { rotate = %d; }; scenes = { a = { layers = (" GIFT "); }; };",
            degrees);
        kiosk_stop(rig->kiosk, SIGTERM);
        kiosk_start(rig->kiosk, show);
        const Reply screen = MANAGE(rig, "GET", "/api/screen?width=100");
        assert_true(
            g_file_set_contents(scratch_path("s.jpg"), screen.body, (gssize)screen.size, NULL));
        const char *argv[] = {"identify", "-format",
                              "%w %h %[fx:p{25,20}.r>0.8] %[fx:p{75,20}.r>0.2]",
                              scratch_path("s.jpg"), NULL};
        assert_string_equal(run_program(argv).out, "100 50 1 0");
    }
}

TEST(each_trouble_in_a_status_gets_advice)
{
    static const char *const cases[][2] = {
        {"{'state': 'playing', 'flaws': [], 'store': {'temporary_file_system': null},"
         " 'tables': {'menu': 'ok'}, 'devices': [{'ignored': []}]}",
         "[ ]"},
        {"{'display': {'state': 'waiting', 'reason': 'unplugged'}}", "unplugged"},
        {"{'store': {'state': 'failing', 'error': 'full'}}", "No prizes can be won"},
        {"{'store': {'held_back': ['a', 'b']}}", "a\\nb"},
        {"{'store': {'group': {'state': 'online'}}}", "[ ]"},
        {"{'store': {'group': {'state': 'offline', 'error': 'cut'}}}", "out of reach"},
        {"{'store': {'group': {'state': 'none'}}}", "in no group"},
        {"{'hours': {'clock_doubted': true}}", "Set the clock"},
        {"{'tables': {'menu': 'menu.csv:3'}}", "menu.csv:3"},
        {"{'devices': [{}, {'ignored': ['a corner']}]}", "Clean and dry"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_object *status = json_tokener_parse(cases[i][0]), *advice = advice_list(status, NULL);
        assert_contains(json_object_to_json_string(advice), cases[i][1]);
        json_object_put(advice);
        json_object_put(status);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(twenty_tills_redeem_one_code_once),
        RIG_TEST(a_camera_picture_gives_the_text_of_its_qr_code),
        RIG_TEST(each_kind_of_code_has_its_verdict),
        RIG_TEST(stock_odds_and_plays_follow_the_wins),
        RIG_TEST(a_backup_goes_out_and_comes_back),
        RIG_TEST(scenes_volume_and_the_clock_reach_the_daemon),
        RIG_TEST(the_screen_is_upright_however_the_panel_is_turned),
        cmocka_unit_test(each_trouble_in_a_status_gets_advice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
