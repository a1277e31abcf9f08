/* A drift-free interval: waits end on a fixed grid, and missed ones are not made up for. */
#pragma once

#include "common/clock.h"
#include "reporter/model/run.h"

typedef struct {
    int64_t interval_ns;
    int64_t due_ns; /* on CLOCK_MONOTONIC */
} Pacer;

/* The grid begins now. */
Pacer pacer_start(int64_t interval_ns);

/* Whether a wait is over at `present_ns`. If so, moves on to the next. */
bool pacer_due(Pacer *pacer, int64_t present_ns);

/* NEXT_READY, NEXT_WOKEN or NEXT_STOPPED. `wake_fd` may be -1. */
Next pacer_wait(Pacer *pacer, int wake_fd);
