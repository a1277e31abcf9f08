/* A drift-free interval: waits end on a fixed grid, and missed ones are not made up for. */
#pragma once

#include <stdint.h>

typedef struct {
    int64_t interval_ns;
    int64_t due_ns; /* on CLOCK_MONOTONIC */
} Pacer;

typedef enum {
    PACE_DUE,
    PACE_STOP,  /* a signal asks us to finish */
    PACE_WOKEN, /* by the descriptor, another signal, or to look around in a long wait */
} Pace;

/* The grid begins now. */
Pacer pacer_start(int64_t interval_ns);

/* `wake_fd` may be -1. */
Pace pacer_wait(Pacer *pacer, int wake_fd);
