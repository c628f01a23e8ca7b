/* A real console beside a real daemon, and an HTTPS client that sends exactly what it is told. */
#pragma once

#include <gnutls/gnutls.h>

#include "../daemon/kiosk.h"
#include "console/people.h"

/* Each "draw pens" wins a pen until they run out; "draw blanks" never does. */
#define PRIZE_SHOW                                                                                 \
    SMALL_STAGE                                                                                    \
    "prizes = { pens = ({ name = 'pen'; label = 'A <b>pen</b>'; stock = 3; weight = 1; },"         \
    " { name = 'none'; weight = 0; });"                                                            \
    " blanks = ({ name = 'blank'; label = 'Try again'; weight = 3; }, { name = 'sorry'; weight = " \
    "1; }); };"                                                                                    \
    "scenes = { shop = { layers = (" GIFT "); }; back = { background = 'blue'; }; };"

typedef struct {
    Kiosk *kiosk;
    const char *state;
    GPid pid;
    int port;
    People *people;             /* the console's own file */
    const char *manager, *till; /* their sessions' tokens */
} Rig;

/* cmocka fixtures. The daemon plays PRIZE_SHOW, and the console must stop cleanly. */
int rig_set_up(void **state);
int rig_tear_down(void **state);
#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, rig_set_up, rig_tear_down)

void rig_restart_console(Rig *rig);

/* The strings below live until the test program ends. */

/* What the console has printed since it last started. */
const char *rig_output(const Rig *rig);
/* A new person's session. */
const char *rig_admit(const Rig *rig, Role role);
/* Draws from a pool of PRIZE_SHOW, and returns the code. */
const char *rig_win(const Rig *rig, const char *pool);

typedef struct {
    const char *token; /* NULL for a stranger */
    const char *method, *path;
    const char *body; /* ' stands for ", unless there is a body_size */
    size_t body_size;
    const char *headers; /* each with its CRLF. They replace a Host or a Content-Length */
} Ask;

typedef struct {
    unsigned status;
    const char *headers, *body;
    size_t size;
} Reply;

int rig_open_socket(const Rig *rig);
/* In steps, so that many can be under way at once. */
gnutls_session_t rig_connect(const Rig *rig);
void rig_send(const Rig *rig, gnutls_session_t session, Ask ask);
Reply rig_receive(gnutls_session_t session);
void rig_hang_up(gnutls_session_t session);

Reply rig_ask(const Rig *rig, Ask ask);
#define ASK(rig, ...) rig_ask(rig, (Ask){.token = __VA_ARGS__})
#define MANAGE(rig, ...) ASK(rig, (rig)->manager, __VA_ARGS__)

/* A part of a JSON body, such as "/prizes/0/left", as text; "null" if there is none. */
const char *reply_part(Reply reply, const char *pointer);
/* The session that it sets. */
const char *reply_token(Reply reply);

#define assert_status(reply, expected)                                                             \
    do {                                                                                           \
        const Reply got = (reply);                                                                 \
        if (got.status != (expected))                                                              \
            fail_msg("status %u, not %u: %.300s", got.status, (expected), got.body);               \
    } while (0)
