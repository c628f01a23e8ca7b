/* The Till and Prizes pages. The daemon does the work: see daemon/prize_requests.c. */
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "console/allowance.h"
#include "console/daemon_link.h"
#include "store/export.h"
#include "store/plays.h"
#include "store/stock.h"

#define DEFAULT_DAYS 30
#define MAX_BACKUP_BYTES 1000000000
/* Longer than any code, however it is typed. */
#define MAX_CODE_BYTES 200

/* With 100,000 wins stored, a till that guesses at this pace hits one in about thirty years. */
static Allowance unknown_codes = ALLOWANCE(.burst = 20, .refill_usec = 10LL * G_USEC_PER_SEC);

/* Takes `arguments`, which may be NULL. */
static json_object *ask_store(Call *call, const char *what, json_object *arguments, int file_fd)
{
    g_autoptr(json_object) all = arguments ?: json_object_new_object();
    json_add_text(all, "do", what);
    g_autofree char *request = g_strconcat("prizes ", json_object_to_json_string(all), NULL);
    return daemon_exchange(call, request, file_fd, NULL);
}

static void relay(Call *call, const char *what, json_object *arguments, unsigned status)
{
    json_object *answer = daemon_check(call, ask_store(call, what, arguments, -1), status);
    if (answer)
        call_answer(call, answer);
}

/* On NULL it has failed the call. */
static json_object *check_code(Call *call, const char *what)
{
    /* In turn, as the store takes them anyway, so that many right ones at once cost nothing. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const char *code = call_text(call, "code");
    g_autofree char *person = g_strdup_printf("%" G_GINT64_FORMAT, call->person.id);
    json_object *answer = NULL;
    pthread_mutex_lock(&lock);
    if (allowance_spend(&unknown_codes, person, call)) {
        json_object *arguments = json_object_new_object();
        json_add_text(arguments, "code", strlen(code) <= MAX_CODE_BYTES ? code : "");
        json_add_flag(arguments, "as_coupon", call_flag(call, "as_coupon"));
        answer = daemon_check(call, ask_store(call, what, arguments, -1),
                              SOUP_STATUS_SERVICE_UNAVAILABLE);
        if (!g_str_equal(json_text_of(answer, "verdict"), "unknown"))
            allowance_refund(&unknown_codes, person);
    }
    pthread_mutex_unlock(&lock);
    return answer;
}

static void look_up(Call *call)
{
    json_object *answer = check_code(call, "look-up");
    if (answer)
        call_answer(call, answer);
}

static void redeem(Call *call)
{
    json_object *answer = check_code(call, "redeem");
    if (!answer)
        return;
    const bool done = g_str_equal(json_text_of(answer, "verdict"), "redeemed");
    if (done)
        log_write(LOG_INFO, "%s redeemed %s", call->person.name, json_text_of(answer, "code"));
    else
        json_add_text(answer, "error", "That code was not redeemed.");
    call_answer_with(call, done ? SOUP_STATUS_OK : SOUP_STATUS_CONFLICT, answer);
}

static void list(Call *call)
{
    relay(call, "list", NULL, SOUP_STATUS_SERVICE_UNAVAILABLE);
}

static void restock(Call *call)
{
    int64_t amount;
    if (!call_integer(call, "amount", 1, MAX_RESTOCK, &amount))
        return;
    json_object *arguments = json_object_new_object();
    json_add_text(arguments, "pool", call_text(call, "pool"));
    json_add_text(arguments, "name", call_text(call, "name"));
    json_add_integer(arguments, "amount", amount);
    relay(call, "restock", arguments, SOUP_STATUS_CONFLICT);
}

static void count_plays(Call *call)
{
    int64_t days = DEFAULT_DAYS;
    if (*call_text(call, "days") && !call_integer(call, "days", 1, MAX_PLAYS_DAYS, &days))
        return;
    json_object *arguments = json_object_new_object();
    json_add_integer(arguments, "days", days);
    relay(call, "plays", arguments, SOUP_STATUS_SERVICE_UNAVAILABLE);
}

/* The daemon fills a file, so that a slow download holds nothing of its up. */
static void download(Call *call, const char *what, const char *table, const char *type,
                     const char *extension)
{
    const int fd = call_scratch_file(call);
    if (fd < 0)
        return;
    json_object *arguments = json_object_new_object();
    json_add_text(arguments, "table", table);
    g_autoptr(json_object) answer =
        daemon_check(call, ask_store(call, what, arguments, fd), SOUP_STATUS_CONFLICT);
    if (!answer) {
        close(fd);
        return;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%F");
    g_autofree char *name =
        g_strdup_printf("%s-%s-%s%s.%s", g_get_host_name(), table ?: what, date,
                        *json_text_of(answer, "caveat") ? "-incomplete" : "", extension);
    call_name_download(call, name);
    call_send_file(call, type, fd);
}

static void export(Call *call)
{
    const char *table = *call_text(call, "table") ? call_text(call, "table") : "wins";
    if (export_table_parse(table, &(ExportTable){0}))
        download(call, "export", table, "text/csv; charset=utf-8", "csv");
    else
        call_fail(call, SOUP_STATUS_BAD_REQUEST, "The table must be wins, days or hours.");
}

static void backup(Call *call)
{
    download(call, "backup", NULL, "application/vnd.sqlite3", "db");
}

static void restore(Call *call)
{
    json_object *arguments = json_object_new_object();
    json_add_flag(arguments, "force", call_flag(call, "force"));
    json_object *answer = ask_store(call, "restore", arguments, call->body_fd);
    if (json_object_get_boolean(json_object_object_get(answer, "needs_force"))) {
        json_add_text(answer, "error",
                      "Prizes have been won or redeemed since this backup was made. Restoring it "
                      "forgets them, so they could be given twice.");
        call_answer_with(call, SOUP_STATUS_CONFLICT, answer);
    } else if (json_object_get_boolean(json_object_object_get(answer, "bad_file"))) {
        json_object_put(answer);
        call_fail(call, SOUP_STATUS_BAD_REQUEST,
                  "That file is not a backup that this Diorama can read. Nothing has changed.");
    } else if (daemon_check(call, answer, SOUP_STATUS_CONFLICT)) {
        /* The backup may be of another show's prizes. This need not be waited for. */
        FILE *reload = asking_send(call->console->socket, "reload", -1, 0, NULL);
        if (reload)
            fclose(reload);
        log_write(LOG_INFO, "%s restored a backup", call->person.name);
        call_answer(call, answer);
    }
}

static const Route routes[] = {
    {"POST", "/api/codes/look-up", ROLE_TILL, FORM_BYTES, look_up, .waits = true},
    {"POST", "/api/codes/redeem", ROLE_TILL, FORM_BYTES, redeem, .waits = true},
    {"GET", "/api/prizes", ROLE_MANAGER, 0, list, .waits = true},
    {"POST", "/api/prizes/restock", ROLE_MANAGER, FORM_BYTES, restock, .waits = true},
    {"GET", "/api/prizes/plays", ROLE_MANAGER, 0, count_plays, .waits = true},
    {"GET", "/api/prizes/export", ROLE_MANAGER, 0, export, .waits = true},
    {"GET", "/api/prizes/backup", ROLE_MANAGER, 0, backup, .waits = true},
    {"POST", "/api/prizes/restore", ROLE_MANAGER, MAX_BACKUP_BYTES, restore, BODY_FILE,
     .waits = true},
    {0},
};

const RouteGroup prize_routes = {.routes = routes};
