#include "daemon/prize_requests.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/error.h"
#include "base/json_text.h"
#include "store/backup.h"
#include "store/export.h"
#include "store/group.h"
#include "store/plays.h"
#include "store/redeem.h"
#include "store/stock.h"

/* For a backup on its way in or out. */
static char *passing_path(const PrizeRequest *request)
{
    return g_strconcat(store_path(request->store), ".passing", NULL);
}

/* Only a show that has prizes, scores or kept counters makes one. */
static bool has_store(const PrizeRequest *request)
{
    return g_file_test(store_path(request->store), G_FILE_TEST_EXISTS);
}

static bool need_store(const PrizeRequest *request, GError **error)
{
    return has_store(request) || error_set(error, "no show with prizes has played here yet");
}

static int64_t number_of(const PrizeRequest *request, const char *name, int64_t max)
{
    const int64_t number = json_integer_of(request->arguments, name);
    return CLAMP(number, 1, max);
}

static bool flag_of(const PrizeRequest *request, const char *name)
{
    return json_flag_of(request->arguments, name);
}

static void add_unless(json_object *object, const char *key, int64_t number, bool is_null)
{
    json_object_object_add(object, key, is_null ? NULL : json_object_new_int64(number));
}

/* Takes `caveat`, which may be NULL. */
static void add_caveat(const PrizeRequest *request, char *caveat)
{
    if (caveat)
        json_add_text(request->answer, "caveat", caveat);
    g_free(caveat);
}

static bool check_code(const PrizeRequest *request, TillAction action, GError **error)
{
    g_auto(CodeReport) report = {VERDICT_UNKNOWN};
    if (has_store(request) &&
        !store_check_code(request->store, json_text_of(request->arguments, "code"), action,
                          &request->now, &report, error))
        return false;
    json_add_text(request->answer, "verdict", verdict_name(report.verdict));
    if (report.doubt)
        json_add_text(request->answer, "doubt", report.doubt);
    if (report.verdict == VERDICT_UNKNOWN || report.verdict == VERDICT_UNSURE)
        return true;
    json_add_text(request->answer, "code", report.code.text);
    json_add_text(request->answer, "label", report.label);
    json_add_text(request->answer, "pool", report.pool);
    json_add_text(request->answer, "name", report.name);
    json_add_integer(request->answer, "won_at", report.won_at);
    add_unless(request->answer, "redeemed_at", report.redeemed_at, !report.redeemed_at);
    return true;
}

static bool look_up(const PrizeRequest *request, GError **error)
{
    return check_code(request, TILL_LOOK_UP, error);
}

static bool redeem(const PrizeRequest *request, GError **error)
{
    return check_code(request, flag_of(request, "as_coupon") ? TILL_REDEEM_ANY : TILL_REDEEM_PRIZE,
                      error);
}

/* 0 if the show does not offer it. */
static double weight_of(const Show *show, const StockLine *line)
{
    for (int i = 0; show && i < show->pool_count; i++) {
        const PrizePool *pool = &show->pools[i];
        for (int j = 0; g_str_equal(pool->name, line->pool) && j < pool->prize_count; j++) {
            if (g_str_equal(pool->prizes[j].name, line->name))
                return pool->prizes[j].weight;
        }
    }
    return 0;
}

/* `in_touch`: with its group's server, if it has one. */
static bool is_in_play(const StockLine *line, bool in_touch)
{
    return line->offered && (!line->shared || (in_touch && line->group_won >= 0)) &&
           (line->stock == PRIZE_UNLIMITED || line->won < line->stock) &&
           (line->per_day == PRIZE_UNLIMITED || line->won_today < line->per_day);
}

static json_object *describe_line(const StockLine *line, double weight, double chance)
{
    json_object *entry = json_object_new_object();
    json_add_text(entry, "pool", line->pool);
    json_add_text(entry, "name", line->name);
    json_add_text(entry, "label", line->label);
    json_add_flag(entry, "offered", line->offered);
    json_add_flag(entry, "shared", line->shared);
    json_add_flag(entry, "elsewhere", line->elsewhere);
    add_unless(entry, "group_won", line->group_won, line->group_won < 0);
    add_unless(entry, "group_redeemed", line->group_redeemed, line->group_won < 0);
    json_add_integer(entry, "won", line->won);
    json_add_integer(entry, "won_today", line->won_today);
    json_add_integer(entry, "redeemed", line->redeemed);
    add_unless(entry, "stock", line->stock, line->stock == PRIZE_UNLIMITED);
    add_unless(entry, "left", MAX(line->stock - line->won, 0), line->stock == PRIZE_UNLIMITED);
    add_unless(entry, "per_day", line->per_day, line->per_day == PRIZE_UNLIMITED);
    json_object_object_add(entry, "weight", json_object_new_double(weight));
    json_object_object_add(entry, "chance", json_object_new_double(chance));
    return entry;
}

static void describe_pool(const Show *show, const StockLine *lines, unsigned count, bool in_touch,
                          json_object *prizes)
{
    double total = 0;
    for (unsigned i = 0; i < count; i++)
        total += is_in_play(&lines[i], in_touch) ? weight_of(show, &lines[i]) : 0;
    for (unsigned i = 0; i < count; i++) {
        const double weight = weight_of(show, &lines[i]);
        const double chance = is_in_play(&lines[i], in_touch) && total > 0 ? weight / total : 0;
        json_object_array_add(prizes, describe_line(&lines[i], weight, chance));
    }
}

static bool list(const PrizeRequest *request, GError **error)
{
    json_object *prizes = json_object_new_array();
    json_object_object_add(request->answer, "prizes", prizes);
    if (!has_store(request))
        return true;
    char *caveat = group_refresh(request->store);
    const bool in_touch = !caveat;
    add_caveat(request, caveat);
    g_autoptr(GArray) array = store_list(request->store, &request->now, error);
    if (!array)
        return false;
    const StockLine *lines = (const StockLine *)array->data;
    for (unsigned first = 0, end = 0; first < array->len; first = end) {
        while (end < array->len && g_str_equal(lines[end].pool, lines[first].pool))
            end++;
        describe_pool(request->show, lines + first, end - first, in_touch, prizes);
    }
    return true;
}

static bool restock(const PrizeRequest *request, GError **error)
{
    int64_t left;
    if (!need_store(request, error) ||
        !store_restock(request->store, json_text_of(request->arguments, "pool"),
                       json_text_of(request->arguments, "name"),
                       number_of(request, "amount", MAX_RESTOCK), &request->now, &left, error))
        return false;
    json_add_integer(request->answer, "left", MAX(left, 0));
    add_caveat(request, group_refresh(request->store));
    return true;
}

static json_object *add_counts(json_object *array, const PlayCounts *counts)
{
    json_object *entry = json_object_new_object();
    json_add_integer(entry, "rounds", counts->rounds);
    json_add_integer(entry, "taps", counts->taps);
    json_add_integer(entry, "draws", counts->draws);
    json_add_integer(entry, "wins", counts->wins);
    json_object_array_add(array, entry);
    return entry;
}

static bool count_plays(const PrizeRequest *request, GError **error)
{
    const int count = (int)number_of(request, "days", MAX_PLAYS_DAYS);
    const Day first = request->now.day - count + 1;
    g_autofree Plays *plays = g_new0(Plays, 1);
    g_autofree char *caveat = NULL;
    if (has_store(request) &&
        !store_count_plays(request->store, first, count, plays, &caveat, error))
        return false;
    add_caveat(request, g_steal_pointer(&caveat));
    json_object *days = json_object_new_array(), *hours = json_object_new_array();
    for (int i = 0; i < count; i++) {
        g_autoptr(GDateTime) day =
            g_date_time_new_from_unix_utc((int64_t)(first + i) * SECONDS_PER_DAY);
        g_autofree char *date = g_date_time_format(day, "%F");
        json_add_text(add_counts(days, &plays->days[i]), "date", date);
    }
    for (int i = 0; i < HOURS_PER_DAY; i++)
        json_add_integer(add_counts(hours, &plays->hours[i]), "hour", i);
    json_object_object_add(request->answer, "days", days);
    json_object_object_add(request->answer, "hours", hours);
    return true;
}

static bool export(const PrizeRequest *request, GError **error)
{
    ExportTable table;
    if (!export_table_parse(json_text_of(request->arguments, "table"), &table))
        return error_set(error, "the table must be \"wins\", \"days\" or \"hours\"");
    char *caveat = NULL;
    const bool done = need_store(request, error) &&
                      store_export(request->store, table, request->file_fd, &caveat, error);
    add_caveat(request, caveat);
    return done;
}

/* Takes `own_fd`, which is one of the two. */
static bool copy_file(int from_fd, int to_fd, int own_fd, GError **error)
{
    ssize_t copied = -1;
    for (off_t offset = 0;
         own_fd >= 0 && (copied = sendfile(to_fd, from_fd, &offset, 4 << 20)) > 0;)
        sync_file_range(to_fd, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE);
    if (copied < 0)
        error_set(error, "cannot copy the backup: %s", g_strerror(errno));
    if (own_fd >= 0)
        close(own_fd);
    return copied == 0;
}

static bool backup(const PrizeRequest *request, GError **error)
{
    g_autofree char *path = passing_path(request);
    if (!need_store(request, error) || !store_backup(request->store, path, error))
        return false;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    unlink(path);
    return copy_file(fd, request->file_fd, fd, error);
}

static bool restore(const PrizeRequest *request, GError **error)
{
    g_autofree char *path = passing_path(request);
    g_autofree char *aside = NULL;
    g_mkdir_with_parents(request->state_dir, 0770);
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const bool done =
        copy_file(request->file_fd, fd, fd, error) &&
        store_restore(request->state_dir, path, flag_of(request, "force"), &aside, error);
    unlink(path);
    if (!done) {
        json_add_flag(request->answer, "needs_force", (*error)->domain == RESTORE_WOULD_FORGET);
        json_add_flag(request->answer, "bad_file", g_str_has_prefix((*error)->message, path));
    }
    return done;
}

const PrizeRequestKind *prize_request_kind(const char *name)
{
    static const PrizeRequestKind kinds[] = {
        {"look-up", .answer = look_up},
        {"redeem", .answer = redeem},
        {"restock", .answer = restock},
        {"list", list, .reads_show = true},
        {"plays", count_plays, .is_slow = true},
        {"export", export, .is_slow = true, .takes_file = true},
        {"backup", backup, .is_slow = true, .takes_file = true},
        {"restore", restore, .is_slow = true, .takes_file = true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_equal(name, kinds[i].name))
            return &kinds[i];
    }
    return NULL;
}
