/* A drift-free interval: waits end on a fixed grid, and missed ones are not made up for. */
#pragma once

#include "common/clock.h"
#include "reporter/model/run.h"

#include <poll.h>

typedef struct {
    int64_t interval_ns;
    int64_t due_ns; /* on CLOCK_MONOTONIC */
} Pacer;

/* The grid begins now. */
Pacer pacer_start(int64_t interval_ns);

/* Whether a wait is over at `present_ns`. If so, moves on to the next. */
bool pacer_due(Pacer *pacer, int64_t present_ns);

/* What else ends a wait. Starts zeroed. */
typedef struct {
    struct pollfd fds[4];
    nfds_t count;
    int64_t at_ns; /* on CLOCK_MONOTONIC; 0 for never */
    bool came;     /* the wait ended for one of these */
} Wake;

/* A negative `fd` takes a place, and never wakes. */
static inline void wake_on(Wake *wake, int fd, short events)
{
    wake->fds[wake->count++] = (struct pollfd){fd, events, 0};
}

static inline void wake_at(Wake *wake, int64_t at_ns)
{
    wake->at_ns = wake->at_ns ? MIN(wake->at_ns, at_ns) : at_ns;
}

/* Until `due_ns` at the latest. It also ends for a signal, and now and then to look around. */
void wake_sleep(Wake *wake, int64_t due_ns);

/* NEXT_READY, NEXT_WOKEN or NEXT_STOPPED. */
Next pacer_wait(Pacer *pacer, Wake *wake);
