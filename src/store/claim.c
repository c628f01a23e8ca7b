#include "store/claim.h"

static const Prize *prize_at(const Claim *claim, int place)
{
    return &claim->request->show->pools[claim->request->pool].prizes[place];
}

static json_object *describe_prize(const Prize *prize)
{
    json_object *entry = json_object_new_object();
    json_add_text(entry, "key", prize->key);
    json_add_text(entry, "name", prize->name);
    json_add_text(entry, "label", prize->labels[0]);
    return entry;
}

static json_object *describe_wishes(const Claim *claim)
{
    json_object *wishes = json_object_new_array();
    for (unsigned i = 0; i < claim->wishes->len; i++) {
        const Prize *prize = prize_at(claim, g_array_index(claim->wishes, int, i));
        json_object *wish = describe_prize(prize);
        if (prize->stock != PRIZE_UNLIMITED)
            json_add_integer(wish, "stock", prize->stock);
        if (prize->per_day != PRIZE_UNLIMITED)
            json_add_integer(wish, "per_day", prize->per_day);
        json_add_flag(wish, "paced", prize->paced);
        json_object_array_add(wishes, wish);
    }
    return wishes;
}

static json_object *describe_win(const Claim *claim)
{
    const DrawRequest *request = claim->request;
    json_object *win = describe_prize(prize_at(claim, claim->otherwise));
    json_add_flag(win, "limited", prize_is_limited(prize_at(claim, claim->otherwise)));
    json_add_text(win, "code", claim->code.text);
    json_add_text(win, "pool", request->show->pools[request->pool].name);
    json_add_text(win, "once", claim->hash);
    json_add_integer(win, "won_at", request->now.unix_seconds);
    json_add_integer(win, "clock_day", request->now.day);
    json_add_integer(win, "hour", request->now.hour);
    return win;
}

static json_object *make_question(const Claim *claim)
{
    json_object *question = sync_question("draw");
    json_object_object_add(question, "win", describe_win(claim));
    json_object_object_add(question, "wishes", describe_wishes(claim));
    /* Pacing goes by the group's clock. The server checks that this is still what that says. */
    const int64_t clock =
        claim->request->now.unix_seconds + claim->membership->clock_offset_seconds;
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_utc(clock);
    const double progress = local ? hours_day_progress(&claim->request->show->hours, local) : 0;
    json_add_integer(question, "clock", clock);
    json_object_object_add(question, "progress", json_object_new_double(progress));
    return question;
}

ClaimAnswer claim_ask(Store *store, const Claim *claim)
{
    const int64_t began_usec = claim->request->began_usec ?: g_get_monotonic_time();
    g_autoptr(json_object) reply =
        group_ask(store, make_question(claim), began_usec + GROUP_WAIT_USEC, NULL);
    ClaimAnswer answer = {
        .outcome = !reply                           ? CLAIM_UNANSWERED
                   : json_flag_of(reply, "refused") ? CLAIM_REFUSED
                   : json_flag_of(reply, "taken")   ? CLAIM_CODE_TAKEN
                                                    : CLAIM_NOTED,
        .sure = json_flag_of(reply, "sure"),
        .granted = -1,
        .day = (Day)json_integer_of(reply, "day"),
    };
    for (unsigned i = 0; i < claim->wishes->len && answer.granted < 0; i++) {
        const int place = g_array_index(claim->wishes, int, i);
        if (g_str_equal(prize_at(claim, place)->key, json_text_of(reply, "key")))
            answer.granted = place;
    }
    return answer;
}
