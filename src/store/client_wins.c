/* Carries each step of a win's life (see world/prize.c) between the world and the store. */
#include "base/log.h"
#include "store/client_internal.h"

/* How long a player waits for a disk that does not answer. */
#define DRAW_TIMEOUT_USEC (10 * USEC_PER_SEC)
#define RETRY_USEC (5 * USEC_PER_SEC)

void client_wins_init(ClientWins *wins)
{
    *wins = (ClientWins){.draw_deadline_usec = USEC_NEVER,
                         .codes = g_array_new(false, false, sizeof(Code)),
                         .unsaved = g_array_new(false, false, sizeof(WinNews)),
                         .retry_usec = USEC_NEVER};
}

static void send_news(StoreClient *client, WinNews news)
{
    store_thread_send(client->thread, (StoreRequest){REQUEST_NOTE_WIN, .news = news});
}

/* `scene` is NULL if the win has gone. */
static void report_held(StoreClient *client, const Scene *scene)
{
    ClientWins *wins = &client->wins;
    for (unsigned i = 0; i < wins->codes->len; i++)
        send_news(client, (WinNews){g_array_index(wins->codes, Code, i), wins->shown,
                                    scene ? g_intern_string(scene->name) : NULL});
    if (!scene) {
        g_array_set_size(wins->codes, 0);
        wins->shown = false;
    }
}

static void retry(StoreClient *client)
{
    ClientWins *wins = &client->wins;
    for (unsigned i = 0; i < wins->unsaved->len; i++)
        send_news(client, g_array_index(wins->unsaved, WinNews, i));
    g_array_set_size(wins->unsaved, 0);
    wins->retry_usec = USEC_NEVER;
}

/* A rehearsal has nobody to come back to. */
void client_wins_finish(StoreClient *client)
{
    retry(client);
    report_held(client, client->rehearsal ? NULL : client->scene);
    g_array_unref(client->wins.codes);
    g_array_unref(client->wins.unsaved);
}

void client_wins_abandon_draw(StoreClient *client)
{
    if (client->wins.draw)
        store_thread_send(client->thread, (StoreRequest){.kind = REQUEST_UNDO_DRAW});
    client->wins.draw = NULL;
    client->wins.draw_deadline_usec = USEC_NEVER;
}

/* A rehearsal leaves alone the open wins of a show that may be running beside it. */
static void reopen(StoreClient *client)
{
    ClientWins *wins = &client->wins;
    if (wins->reopened || client->rehearsal)
        return;
    wins->awaited = (OpenWin){0};
    wins->reopening =
        store_thread_send(client->thread, (StoreRequest){REQUEST_REOPEN, .show = client->show});
}

void client_wins_set_show(StoreClient *client)
{
    client_wins_abandon_draw(client);
    if (client->show->pool_count > 0) {
        store_thread_send(client->thread, (StoreRequest){REQUEST_SET_POOLS, .show = client->show});
        reopen(client);
    } else {
        client->wins.reopening = NULL;
        client->wins.awaited = (OpenWin){0};
    }
}

static void give_up_awaited(StoreClient *client)
{
    if (*client->wins.awaited.win.code.text)
        send_news(client, (WinNews){.code = client->wins.awaited.win.code});
    client->wins.awaited = (OpenWin){0};
}

static void begin_draw(StoreClient *client, const Event *event)
{
    ClientWins *wins = &client->wins;
    give_up_awaited(client);
    wins->reopened = true;
    wins->pool = event->index;
    wins->draw_deadline_usec = client->now_usec;
    /* Each draw that queued behind a dead disk would make another visitor wait. */
    if (wins->stalled)
        return;
    wins->draw_deadline_usec += DRAW_TIMEOUT_USEC;
    wins->draw = store_thread_send(
        client->thread,
        (StoreRequest){REQUEST_DRAW, .show = client->show, .win.pool = event->index,
                       .scene = g_intern_string(event->name), .once = g_strdup(event->text)});
}

void client_wins_handle(StoreClient *client, const Event *event)
{
    if (event->kind == EVENT_DRAW) {
        begin_draw(client, event);
    } else if (event->kind == EVENT_PRIZE_SEEN && !client->wins.shown) {
        client->wins.shown = true;
        report_held(client, client->scene);
    } else if (event->kind == EVENT_PRIZE_GONE) {
        report_held(client, NULL);
    }
}

static void hold(StoreClient *client, const Code *code)
{
    if (*code->text)
        g_array_append_val(client->wins.codes, *code);
}

/* `win` is NULL if none could be stored. */
static void end_draw(StoreClient *client, World *world, const Win *win)
{
    ClientWins *wins = &client->wins;
    wins->draw = NULL;
    wins->draw_deadline_usec = USEC_NEVER;
    if (!win) {
        /* Wins that were to lead to this one have led nowhere. */
        report_held(client, NULL);
        world_award(world, wins->pool, client->show->pools[wins->pool].fallback, NULL);
    } else if (*win->code.text) {
        hold(client, &win->code);
        world_award(world, win->pool, win->prize, win->code.text);
    } else {
        world_refuse_draw(world);
    }
}

static void take_reopened(StoreClient *client, const StoreRequest *request)
{
    ClientWins *wins = &client->wins;
    wins->reopening = NULL;
    wins->awaited = request->open;
    wins->awaited_until_usec = client->now_usec + request->open.seconds_left * USEC_PER_SEC;
    if (wins->reopened)
        give_up_awaited(client);
    else if (request->failure)
        wins->retry_usec = client->now_usec + RETRY_USEC;
    else
        wins->reopened = !*wins->awaited.win.code.text;
}

void client_wins_take(StoreClient *client, World *world, const StoreRequest *request)
{
    ClientWins *wins = &client->wins;
    wins->stalled = false;
    if (request == wins->draw) {
        end_draw(client, world, request->failure ? NULL : &request->win);
    } else if (request == wins->reopening) {
        take_reopened(client, request);
    } else if (request->failure && *request->news.code.text) {
        g_array_append_val(wins->unsaved, request->news);
        wins->retry_usec = MIN(wins->retry_usec, client->now_usec + RETRY_USEC);
    }
}

/* Only on a lit screen, or its time would pass while a television woke. */
static void resume(StoreClient *client, World *world)
{
    ClientWins *wins = &client->wins;
    const OpenWin open = wins->awaited;
    wins->reopened = true;
    if (client->now_usec >= wins->awaited_until_usec) {
        give_up_awaited(client);
        return;
    }
    log_info("showing the last win again, as the show stopped while its winner was there");
    wins->awaited = (OpenWin){0};
    hold(client, &open.win.code);
    wins->shown = open.shown;
    const int own_scene = client->show->pools[open.win.pool].prizes[open.win.prize].scene;
    const bool had_moved_on = open.shown && open.scene >= 0;
    world_resume_award(world, open.win.pool, open.win.prize, open.win.code.text,
                       had_moved_on || own_scene < 0 ? open.scene : own_scene);
}

static int64_t resume_usec(const ClientWins *wins)
{
    return !*wins->awaited.win.code.text ? USEC_NEVER : wins->lit ? 0 : wins->awaited_until_usec;
}

void client_wins_poll(StoreClient *client, World *world)
{
    ClientWins *wins = &client->wins;
    if (client->now_usec >= wins->draw_deadline_usec) {
        client_wins_abandon_draw(client);
        wins->stalled = true;
        client_set_failure(client, "the disk does not answer");
        end_draw(client, world, NULL);
    }
    if (client->now_usec >= resume_usec(wins))
        resume(client, world);
    if (client->now_usec >= wins->retry_usec) {
        retry(client);
        reopen(client);
    }
}

int64_t client_wins_deadline_usec(const ClientWins *wins)
{
    return MIN(MIN(wins->draw_deadline_usec, wins->retry_usec), resume_usec(wins));
}
