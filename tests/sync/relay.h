/* The network between a kiosk and the test's server, which the test breaks. Lives to the end. */
#pragma once

typedef enum {
    RELAY_PASS,
    RELAY_CUT,  /* closes every connection */
    RELAY_HANG, /* accepts them, and passes nothing on */
    /* These wait for a draw or a redemption, and lose its reply. They need it in plain text. */
    RELAY_LOSE_THEN_PASS,
    RELAY_LOSE_THEN_CUT,
} RelayMode;

typedef struct Relay Relay;

Relay *relay_new(void);
int relay_port(const Relay *relay);
void relay_set(Relay *relay, RelayMode mode);
/* By all relays. */
int relay_replies_lost(void);
