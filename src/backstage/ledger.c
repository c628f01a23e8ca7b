#include "backstage/ledger.h"

#include "backstage/clerk.h"
#include "backstage/scoreboard.h"
#include "base/clock.h"
#include "base/log.h"

/* A frame loop that is still turning this long after a prize's scene faded in has shown it. */
#define ON_GLASS_USEC (USEC_PER_SEC / 2)
/* How long a player waits for a disk that does not answer. */
#define DRAW_TIMEOUT_USEC (10 * USEC_PER_SEC)
#define ACTIVITY_BATCH_USEC (600 * USEC_PER_SEC)
/* Besides midnight, the date changes when the clock is set. */
#define DATE_CHECK_SECONDS 60
/* Taps that hit nothing in a shorter scene are impatience at a countdown. */
#define MIN_ROUND_USEC (5 * USEC_PER_SEC)

struct Ledger {
    Clerk *clerk;
    Show *show;
    bool rehearsal;

    /* The state of the store, as of the last errand. */
    struct {
        char *failure;
        const char *volatile_file_system;
        bool clock_doubted;
    } health;

    struct {
        const Errand *errand; /* the one that the world is waiting for, or NULL */
        int64_t deadline_usec;
        int pool;
        bool abandoned; /* one timed out, and the clerk has not been heard from since */
    } draw;

    /* The win last awarded, until it is marked as shown. */
    struct {
        int64_t id;            /* 0: none */
        int64_t fade_usec;     /* into its scene */
        int64_t faded_in_usec; /* USEC_NEVER until a screen has it */
        bool looked_for;       /* in the store, for one that the last run left */
    } unshown;

    Day today;
    int64_t date_check_usec;

    struct {
        Scoreboard *board; /* today's */
        bool wanted, loaded, unpublished;
    } scores;

    struct {
        Activity unsent; /* today's */
        int64_t deadline_usec;
        const Scene *scene;
        bool scene_played;
    } activity;
};

Ledger *ledger_new(const BackstageOptions *options)
{
    Ledger *ledger = g_new0(Ledger, 1);
    ledger->clerk = clerk_new(options->state_dir, options->rehearsal, options->seed);
    ledger->rehearsal = options->rehearsal;
    ledger->scores.board = scoreboard_new();
    ledger->today = DAY_NONE;
    ledger->draw.deadline_usec = USEC_NEVER;
    ledger->unshown.faded_in_usec = USEC_NEVER;
    ledger->activity.deadline_usec = USEC_NEVER;
    return ledger;
}

static void send_activity(Ledger *ledger)
{
    const Activity activity = ledger->activity.unsent;
    if ((activity.rounds || activity.taps) && clerk_store_path(ledger->clerk))
        clerk_send(ledger->clerk,
                   (Errand){ERRAND_ADD_ACTIVITY, .day = ledger->today, .activity = activity});
    ledger->activity.unsent = (Activity){0};
    ledger->activity.deadline_usec = USEC_NEVER;
}

static void mark_shown(Ledger *ledger)
{
    clerk_send(ledger->clerk, (Errand){ERRAND_MARK_SHOWN, .win.id = ledger->unshown.id});
    ledger->unshown.id = 0;
    ledger->unshown.faded_in_usec = USEC_NEVER;
}

void ledger_free(Ledger *ledger, int64_t now_usec)
{
    if (now_usec >= ledger->unshown.faded_in_usec)
        mark_shown(ledger);
    send_activity(ledger);
    clerk_free(ledger->clerk);
    scoreboard_free(ledger->scores.board);
    g_clear_pointer(&ledger->show, show_unref);
    g_free(ledger->health.failure);
    g_free(ledger);
}

/* The board is empty when this is sent, so what comes back and what is entered later add up. */
static void load_scores_once(Ledger *ledger)
{
    if (!ledger->scores.wanted || ledger->scores.loaded)
        return;
    ledger->scores.loaded = true;
    clerk_send(ledger->clerk, (Errand){ERRAND_LOAD_SCORES, .day = ledger->today});
}

static void check_date(Ledger *ledger, int64_t now_usec)
{
    if (now_usec < ledger->date_check_usec)
        return;
    g_autoptr(GDateTime) local = g_date_time_new_now_local();
    const Moment now = moment_now(local);
    /* A rehearsal takes no real time, so it stays in the day that it began. */
    ledger->date_check_usec =
        ledger->rehearsal
            ? USEC_NEVER
            : now_usec + MIN(now.seconds_to_midnight, DATE_CHECK_SECONDS) * USEC_PER_SEC;
    if (now.day == ledger->today)
        return;
    send_activity(ledger);
    ledger->today = now.day;
    scoreboard_clear(ledger->scores.board);
    ledger->scores.loaded = false;
    ledger->scores.unpublished = ledger->scores.wanted;
    load_scores_once(ledger);
}

/* Before this run's first draw, which would be the last win from then on. */
static void look_for_unshown_once(Ledger *ledger)
{
    if (ledger->unshown.looked_for || ledger->show->pool_count == 0)
        return;
    ledger->unshown.looked_for = true;
    clerk_send(ledger->clerk, (Errand){ERRAND_FIND_UNSHOWN, .show = ledger->show});
}

void ledger_set_show(Ledger *ledger, Show *show, int64_t now_usec)
{
    show_ref(show);
    g_clear_pointer(&ledger->show, show_unref);
    ledger->show = show;
    ledger->activity.scene = NULL;
    ledger->draw.errand = NULL;
    ledger->draw.deadline_usec = USEC_NEVER;
    ledger->scores.wanted = false;
    for (int i = 0; i < show->counter_count; i++)
        ledger->scores.wanted = ledger->scores.wanted || show->counters[i].recorded;
    ledger->scores.unpublished = ledger->scores.wanted;

    if (show->pool_count > 0)
        clerk_send(ledger->clerk, (Errand){ERRAND_SET_POOLS, .show = show});
    if (ledger->rehearsal)
        look_for_unshown_once(ledger);
    check_date(ledger, now_usec);
    load_scores_once(ledger);
}

static void count(Ledger *ledger, Activity more, int64_t now_usec)
{
    check_date(ledger, now_usec);
    ledger->activity.unsent.rounds += more.rounds;
    ledger->activity.unsent.taps += more.taps;
    ledger->activity.deadline_usec =
        MIN(ledger->activity.deadline_usec, now_usec + ACTIVITY_BATCH_USEC);
}

static void record(Ledger *ledger, const Event *event, int64_t now_usec)
{
    check_date(ledger, now_usec);
    const Score score = {g_intern_string(event->name), event->value};
    if (scoreboard_enter(ledger->scores.board, score))
        clerk_send(ledger->clerk, (Errand){ERRAND_ADD_SCORE, .day = ledger->today, .score = score});
}

static void begin_draw(Ledger *ledger, int pool, int64_t now_usec)
{
    look_for_unshown_once(ledger);
    ledger->draw.pool = pool;
    ledger->draw.deadline_usec = now_usec;
    /* Draws that queued behind a dead disk would spend stock on nobody if it came back. */
    if (ledger->draw.abandoned)
        return;
    ledger->draw.deadline_usec += DRAW_TIMEOUT_USEC;
    ledger->draw.errand =
        clerk_send(ledger->clerk, (Errand){ERRAND_DRAW, .show = ledger->show, .win.pool = pool});
}

void ledger_note_seen(Ledger *ledger, int64_t now_usec)
{
    look_for_unshown_once(ledger);
    if (ledger->unshown.id && ledger->unshown.faded_in_usec == USEC_NEVER)
        ledger->unshown.faded_in_usec = now_usec + ledger->unshown.fade_usec;
}

void ledger_handle(Ledger *ledger, const Event *event, int64_t now_usec)
{
    switch (event->kind) {
    case EVENT_SCENE:
        ledger->activity.scene = &ledger->show->scenes[event->index];
        ledger->activity.scene_played = false;
        break;
    case EVENT_TAP:
        if (event->id ||
            (ledger->activity.scene && ledger->activity.scene->duration_usec > MIN_ROUND_USEC))
            ledger->activity.scene_played = true;
        count(ledger, (Activity){.taps = 1}, now_usec);
        break;
    case EVENT_END:
        if (ledger->activity.scene_played)
            count(ledger, (Activity){.rounds = 1}, now_usec);
        break;
    case EVENT_RECORD:
        record(ledger, event, now_usec);
        break;
    case EVENT_DRAW:
        begin_draw(ledger, event->index, now_usec);
        break;
    case EVENT_PRIZE:
        if (ledger->rehearsal)
            ledger_note_seen(ledger, now_usec);
        break;
    default:
        break;
    }
}

static bool needs_store(const Ledger *ledger)
{
    return ledger->scores.wanted || (ledger->show && ledger->show->pool_count > 0);
}

/* NULL when all is well. Logs only a change. */
static void set_failure(Ledger *ledger, const char *failure)
{
    if (g_strcmp0(failure, ledger->health.failure) == 0)
        return;
    if (failure)
        log_error("no prizes are given and no scores kept: %s", failure);
    else
        log_info("the store works again");
    g_free(ledger->health.failure);
    ledger->health.failure = g_strdup(failure);
}

static void note_health(Ledger *ledger, const Errand *errand)
{
    ledger->draw.abandoned = false;
    if (!needs_store(ledger))
        return;
    /* The others may have had nothing to write, which works on a full disk too. */
    const bool wrote = errand->kind != ERRAND_SET_POOLS && errand->kind != ERRAND_FIND_UNSHOWN &&
                       errand->kind != ERRAND_LOAD_SCORES;
    if (errand->failure || wrote)
        set_failure(ledger, errand->failure);

    if (errand->volatile_file_system && !ledger->health.volatile_file_system)
        log_warning("%s is on a temporary file system (%s): a reboot that wipes it loses every "
                    "code and refills the stock",
                    clerk_store_path(ledger->clerk), errand->volatile_file_system);
    ledger->health.volatile_file_system = errand->volatile_file_system;

    if (errand->kind != ERRAND_DRAW || errand->failure)
        return;
    if (errand->win.clock_doubted && !ledger->health.clock_doubted)
        log_warning("the clock has jumped or is behind the last win: daily prize limits go on "
                    "from the day of that win");
    ledger->health.clock_doubted = errand->win.clock_doubted;
}

static void award(Ledger *ledger, World *world, const Win *win)
{
    if (ledger->unshown.faded_in_usec != USEC_NEVER)
        mark_shown(ledger);
    const int scene = ledger->show->pools[win->pool].prizes[win->prize].scene;
    ledger->unshown.id = win->id;
    ledger->unshown.fade_usec =
        scene < 0 || ledger->rehearsal ? 0 : ledger->show->scenes[scene].transition_usec;
    world_award(world, win->pool, win->prize, win->id ? win->code.text : NULL);
}

/* `win` is NULL if none could be stored. */
static void end_draw(Ledger *ledger, World *world, const Win *win)
{
    const Win fallback = {.pool = ledger->draw.pool,
                          .prize = ledger->show->pools[ledger->draw.pool].fallback};
    ledger->draw.errand = NULL;
    ledger->draw.deadline_usec = USEC_NEVER;
    award(ledger, world, win ?: &fallback);
}

static void take_answer(Ledger *ledger, World *world, const Errand *errand)
{
    note_health(ledger, errand);
    if (errand == ledger->draw.errand) {
        end_draw(ledger, world, errand->failure ? NULL : &errand->win);
    } else if (errand->kind == ERRAND_FIND_UNSHOWN && errand->win.id &&
               errand->show == ledger->show) {
        log_info("showing the last win again, as it may not have reached the screen");
        award(ledger, world, &errand->win);
    } else if (errand->scores && errand->day == ledger->today) {
        for (unsigned i = 0; i < errand->scores->len; i++)
            scoreboard_enter(ledger->scores.board, g_array_index(errand->scores, Score, i));
        ledger->scores.unpublished = true;
    }
}

static int64_t on_glass_usec(const Ledger *ledger)
{
    return ledger->unshown.faded_in_usec + (ledger->rehearsal ? 0 : ON_GLASS_USEC);
}

void ledger_poll(Ledger *ledger, World *world, int64_t now_usec)
{
    if (now_usec >= on_glass_usec(ledger))
        mark_shown(ledger);
    if (ledger->scores.wanted)
        check_date(ledger, now_usec);
    if (now_usec >= ledger->activity.deadline_usec)
        send_activity(ledger);

    for (Errand *errand = clerk_collect(ledger->clerk), *next; errand; errand = next) {
        next = errand->next;
        take_answer(ledger, world, errand);
        errand_free(errand);
    }
    if (now_usec >= ledger->draw.deadline_usec) {
        ledger->draw.abandoned = true;
        set_failure(ledger, "the disk does not answer");
        end_draw(ledger, world, NULL);
    }
    if (ledger->scores.unpublished)
        scoreboard_publish(ledger->scores.board, ledger->show, world);
    ledger->scores.unpublished = false;
}

int ledger_fd(const Ledger *ledger)
{
    return clerk_fd(ledger->clerk);
}

int64_t ledger_deadline_usec(const Ledger *ledger)
{
    if (ledger->scores.unpublished)
        return 0;
    const int64_t date_usec = ledger->scores.wanted ? ledger->date_check_usec : USEC_NEVER;
    return MIN(MIN(date_usec, ledger->activity.deadline_usec),
               MIN(on_glass_usec(ledger), ledger->draw.deadline_usec));
}

static void add_text(json_object *object, const char *key, const char *text)
{
    if (text)
        json_object_object_add(object, key, json_object_new_string(text));
}

json_object *ledger_describe(const Ledger *ledger)
{
    json_object *status = json_object_new_object();
    if (!needs_store(ledger)) {
        add_text(status, "state", "unused");
        return status;
    }
    add_text(status, "state", ledger->health.failure ? "failing" : "ok");
    add_text(status, "path", clerk_store_path(ledger->clerk));
    add_text(status, "error", ledger->health.failure);
    add_text(status, "temporary_file_system", ledger->health.volatile_file_system);
    add_text(status, "clock", ledger->health.clock_doubted ? "doubted" : NULL);
    return status;
}
