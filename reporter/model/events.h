/* What happens between readings: long interruptions, and phases that end. */
#pragma once

#include "reporter/model/who.h"

enum {
    SPIKE_CAUSES = 8,
    SPIKE_LIMIT = 16384, /* in one reading; then the shorter half count as missed */
    PHASE_NAME_SIZE = 128,
    PHASE_LIMIT = 1000, /* in one reading, and names in the totals */
    PHASE_WHO_ROWS = 16,
};

/* The name under which phases beyond the limit are summed. */
#define PHASE_OVERFLOW "(too many marks)"

typedef struct {
    WhoKind kind;
    int32_t pid;   /* or 0 */
    char name[48]; /* printable */
    double us;
} Cause;

typedef struct {
    int64_t time_ns, start_ns; /* its start, on CLOCK_REALTIME and CLOCK_MONOTONIC */
    uint32_t cpu, cause_count;
    double length_us;
    Cause causes[SPIKE_CAUSES]; /* in the order in which they began */
} Spike;

typedef struct {
    char name[PHASE_NAME_SIZE]; /* printable */
    int64_t time_ns, start_ns;  /* as for a spike */
    int64_t elapsed_ns;
    uint64_t count;           /* of the phases that are summed in it */
    double cpu_s, max_gap_us; /* NAN where unknown */
    WhoList who;
} Phase;

/* Starts zeroed. */
typedef struct {
    Spike *spikes;
    Phase *phases;
    uint32_t spike_count, phase_count;
    uint64_t spikes_missed;
    double unread_gap_us; /* after a live run's last reading: the longest gap, and its CPU */
    uint32_t unread_gap_cpu;
} Events;

void events_clear(Events *events);
void events_add_spike(Events *events, const Spike *spike);
void events_add_phase(Events *events, const Phase *phase);
void events_add_all(Events *events, const Events *more);
/* Replaces `events`, and leaves `from` empty. */
void events_move(Events *events, Events *from);
void events_sort_spikes(Events *events);

/* Adds each phase to the one of its name in `totals`. */
void events_sum_phases(Events *totals, const Events *events);

/* Adds to the cause of that name. One that finds no room adds to "other", which the last becomes if
 * there is none. */
void spike_add_cause(Spike *spike, WhoKind kind, int32_t pid, const char *name, double us);
