#include "world/agenda.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#include "base/clock.h"

void agenda_init(Agenda *agenda, int owner_count)
{
    *agenda = (Agenda){g_new(Appointment, owner_count), g_new(int, owner_count), 0};
    memset(agenda->positions, -1, owner_count * sizeof *agenda->positions);
}

void agenda_finish(Agenda *agenda)
{
    g_free(agenda->heap);
    g_free(agenda->positions);
}

static bool precedes(const Appointment *a, const Appointment *b)
{
    return a->time_usec != b->time_usec ? a->time_usec < b->time_usec : a->rank < b->rank;
}

static void put(Agenda *agenda, int position, Appointment appointment)
{
    agenda->heap[position] = appointment;
    agenda->positions[appointment.owner] = position;
}

/* Fills the hole at `position`, moving it up or down to where the appointment belongs. */
static void sift(Agenda *agenda, int position, Appointment appointment)
{
    while (position > 0 && precedes(&appointment, &agenda->heap[(position - 1) / 2])) {
        put(agenda, position, agenda->heap[(position - 1) / 2]);
        position = (position - 1) / 2;
    }
    for (int child; (child = 2 * position + 1) < agenda->count; position = child) {
        if (child + 1 < agenda->count && precedes(&agenda->heap[child + 1], &agenda->heap[child]))
            child++;
        if (!precedes(&agenda->heap[child], &appointment))
            break;
        put(agenda, position, agenda->heap[child]);
    }
    put(agenda, position, appointment);
}

void agenda_cancel(Agenda *agenda, int owner)
{
    const int position = agenda->positions[owner];
    if (position < 0)
        return;
    agenda->positions[owner] = -1;
    if (position < --agenda->count)
        sift(agenda, position, agenda->heap[agenda->count]);
}

void agenda_set(Agenda *agenda, Appointment appointment)
{
    const int position = agenda->positions[appointment.owner];
    if (appointment.time_usec >= USEC_NEVER)
        agenda_cancel(agenda, appointment.owner);
    else
        sift(agenda, position < 0 ? agenda->count++ : position, appointment);
}

Appointment agenda_first(const Agenda *agenda)
{
    return agenda->count ? agenda->heap[0] : (Appointment){.time_usec = USEC_NEVER};
}
