/* The part of a draw that a group's server decides: shared prizes, and whether a key has drawn. */
#pragma once

#include "store/draw.h"
#include "store/group.h"

typedef struct {
    const DrawRequest *request;
    const Membership *membership;
    GArray
        *wishes; /* shared prizes, as places in the pool, of which it gets the first that is left */
    int otherwise; /* the kiosk's own prize that it gets if none is */
    Code code;
    const char *hash; /* of its key, or NULL */
} Claim;

typedef enum {
    CLAIM_UNANSWERED,
    CLAIM_NOTED,
    CLAIM_REFUSED,    /* its key has drawn before */
    CLAIM_CODE_TAKEN, /* by a win from before some kiosk joined */
} ClaimOutcome;

typedef struct {
    ClaimOutcome outcome;
    bool sure;   /* the server knows of every key that has drawn */
    int granted; /* one of the wishes, or -1 */
    Day day;     /* whose limit that came from */
} ClaimAnswer;

/* Asking twice for one code changes nothing. */
ClaimAnswer claim_ask(Store *store, const Claim *claim);
