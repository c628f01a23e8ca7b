/* Limits how often each client, or each name, may do something. Any thread. */
#pragma once

#include <pthread.h>

#include "console/call.h"

/* Keys share these by a secret hash, so no number of them takes more memory or resets another. */
#define ALLOWANCE_SLOTS 1024

typedef struct {
    int burst;           /* how many times at once */
    int64_t refill_usec; /* and then once in this time */
    pthread_mutex_t lock;
    char *secret;
    int64_t *full_usec; /* for each slot, when it has its whole burst again */
} Allowance;

#define ALLOWANCE(...)                                                                             \
    {                                                                                              \
        __VA_ARGS__, .lock = PTHREAD_MUTEX_INITIALIZER                                             \
    }

/* On false it has failed the call, saying how long to wait. */
bool allowance_spend(Allowance *allowance, const char *key, Call *call);
/* A guess is paid for before it is tried, so that many at once gain nothing. This one was right. */
void allowance_refund(Allowance *allowance, const char *key);
