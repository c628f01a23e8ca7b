/* What is due next: a heap in which each owner, a small integer, has at most one entry. */
#pragma once

#include <stdint.h>

typedef struct {
    int64_t time_usec;
    uint64_t rank; /* breaks ties, lowest first */
    int owner;
} Appointment;

typedef struct {
    Appointment *heap;
    int *positions; /* by owner; -1 for none */
    int count;
} Agenda;

void agenda_init(Agenda *agenda, int owner_count);
void agenda_finish(Agenda *agenda);

/* Replaces the owner's entry. A time of USEC_NEVER or later only removes it. */
void agenda_set(Agenda *agenda, Appointment appointment);
void agenda_cancel(Agenda *agenda, int owner);

/* Its time is USEC_NEVER if there is none. */
Appointment agenda_first(const Agenda *agenda);
